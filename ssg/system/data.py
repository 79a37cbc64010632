"""Where ssg keeps what it cannot make again."""

import os
from pathlib import Path


def data_folder() -> Path:
    """`SSG_DATA_DIR`, or the platform's folder for a user's data. It may not exist yet."""
    if chosen := os.environ.get("SSG_DATA_DIR"):
        return Path(chosen)
    from platformdirs import user_data_path

    return user_data_path("transcript-ssg", appauthor=False)


def private_folder() -> Path:
    """That folder, made if it is new."""
    folder = data_folder()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def drafts_folder() -> Path:
    """Where a site's files are drafted. It is swept at any time, so nothing else may be kept or drafted there."""
    folder = private_folder() / "drafts"
    folder.mkdir(exist_ok=True)
    return folder


def private_file(name: str) -> Path:
    """A file in that folder, made empty if it is new, that only the user can read."""
    file = private_folder() / name
    if not file.exists():
        file.touch(mode=0o600)
    return file

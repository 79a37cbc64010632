"""Where ssg keeps what it can make again."""

import os
from pathlib import Path


def cache_folder(name: str) -> Path:
    """The folder for one kind of cached data, under `SSG_CACHE_DIR` or the platform's. It may not exist yet."""
    if chosen := os.environ.get("SSG_CACHE_DIR"):
        return Path(chosen) / name
    from platformdirs import user_cache_path

    return user_cache_path("transcript-ssg", appauthor=False) / name

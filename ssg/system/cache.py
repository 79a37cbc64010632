"""Where ssg keeps what it can make again."""

import errno
import os
import threading
from pathlib import Path

# Names the cache that was found unusable. It is kept in the environment, so that worker processes do not say it again.
_MENTIONED = "SSG_CACHE_MENTIONED"
_lock = threading.Lock()


def cache_folder(name: str) -> Path:
    """The private folder for one kind of cached data, under `SSG_CACHE_DIR` or the platform's.

    If it cannot be made or written, the user is told so here, once. A caller need only carry on after an OSError.
    """
    folder = _root() / name
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not os.access(folder, os.W_OK | os.X_OK):
            raise OSError(errno.EACCES, os.strerror(errno.EACCES))
    except OSError as error:
        _mention(str(folder.parent), error)
    return folder


def _root() -> Path:
    if chosen := os.environ.get("SSG_CACHE_DIR"):
        return Path(chosen)
    from platformdirs import user_cache_path

    return user_cache_path("transcript-ssg", appauthor=False)


def _mention(root: str, error: OSError) -> None:
    import logging

    with _lock:
        if os.environ.get(_MENTIONED) == root:
            return
        os.environ[_MENTIONED] = root
    logging.getLogger("ssg").warning(
        "warning: %s: the cache cannot be written (%s), so each run repeats some work. "
        "Set SSG_CACHE_DIR to a folder that can be.",
        root,
        error.strerror,
    )

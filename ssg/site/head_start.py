"""Starting a first build's worker before the builder runs. Nothing heavy may be imported at the top."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext, suppress
from itertools import islice
from pathlib import Path

from ssg.settings import MANIFEST, Settings
from ssg.system.cache import cache_folder
from ssg.system.pool import process_count, worker_ahead

_FILES_LOOKED_AT = 100


def head_start(settings: Settings, jobs: int | None) -> AbstractContextManager[None]:
    """Build within this. With no site yet, every log is work, so a glance tells whether a worker will be wanted."""
    if os.path.lexists(Path(settings.output, MANIFEST)):
        return nullcontext()
    if process_count(list(islice(_sizes(settings.content), _FILES_LOOKED_AT)), jobs) < 2:
        return nullcontext()
    cache_folder("sites")  # If it cannot be used, that is said now, and so the worker does not say it too.
    return worker_ahead(_load, _begin)


def _load() -> None:
    """What any page needs, but not the scanner, whose native code each process loads for itself."""
    import pygments.lexers  # noqa: F401

    from ssg import outcome  # noqa: F401
    from ssg.gate import load_own_rules
    from ssg.readers import common  # noqa: F401
    from ssg.rendering import renderer, text  # noqa: F401
    from ssg.rendering.text import lexing  # noqa: F401
    from ssg.site import maker  # noqa: F401

    load_own_rules()
    text.warm_up()


def _begin() -> None:
    from ssg.gate import warm_up

    warm_up()


def _sizes(content: str) -> Iterator[int]:
    for folder, _, names in os.walk(content):
        for name in names:
            with suppress(OSError):
                yield Path(folder, name).stat().st_size

"""Starting a first build's worker before the builder runs. Nothing heavy may be imported at the top."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext, suppress
from importlib import import_module
from itertools import islice
from pathlib import Path

from ssg.cache import cache_folder
from ssg.pool import process_count, worker_ahead
from ssg.settings import MANIFEST, Settings

_FILES_LOOKED_AT = 100
_NEEDED_FOR_ANY_PAGE = (
    *("ssg.site.maker", "ssg.readers.common", "ssg.redact.growth", "ssg.redact.walk", "ssg.group.outcome"),
    *("ssg.rendering.renderer", "ssg.rendering.text.blocks", "ssg.rendering.text.lexing", "pygments.lexers"),
)
"""Not the scanner, whose native code each process loads for itself."""


def head_start(settings: Settings, jobs: int | None) -> AbstractContextManager[None]:
    """Build within this. With no site yet, every log is work, so a glance tells whether a worker will be wanted."""
    if os.path.lexists(Path(settings.output, MANIFEST)):
        return nullcontext()
    if process_count(list(islice(_sizes(settings.content), _FILES_LOOKED_AT)), jobs) < 2:
        return nullcontext()
    cache_folder("sites")  # If it cannot be used, that is said now, and so the worker does not say it too.
    return worker_ahead(_load, _begin)


def _load() -> None:
    for module in _NEEDED_FOR_ANY_PAGE:
        import_module(module)


def _begin() -> None:
    from ssg.gate import warm_up

    warm_up()


def _sizes(content: str) -> Iterator[int]:
    for folder, _, names in os.walk(content):
        for name in names:
            with suppress(OSError):
                yield Path(folder, name).stat().st_size

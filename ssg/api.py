"""The Python API: what the commands do, as functions. Keyword settings are those of `ssg.toml`."""

import warnings
from collections.abc import Iterator
from os import PathLike
from pathlib import Path
from typing import Any

from ssg import site
from ssg.errors import SourceError
from ssg.gate import clear, count_turns, missed_turns, public_settings
from ssg.model import Transcript
from ssg.readers import read
from ssg.readers.stored import dumps
from ssg.settings import load_settings, page_settings

__all__ = ["build", "dumps", "load", "load_all", "render"]

StrPath = str | PathLike[str]


def load(path: StrPath, *, format: str = "", system_prompt: bool = False) -> Transcript:
    """The one conversation in a log, not yet redacted. Raises `SourceError` if there is none or more than one."""
    transcripts = load_all(path, format=format, system_prompt=system_prompt)
    first = next(transcripts, None)
    if first is None:
        raise SourceError("holds no conversation of its own.", path)
    if next(transcripts, None) is not None:
        raise SourceError("holds several conversations. Use ssg.load_all.", path)
    return first


def load_all(path: StrPath, *, format: str = "", system_prompt: bool = False) -> Iterator[Transcript]:
    """Each conversation in a log or export, read as it is needed. Skipped content is told through `warnings`."""
    reading = read(Path(path), format=format, system_prompt=system_prompt)
    yield from reading.transcripts
    for problem in reading.warnings:
        warnings.warn(str(problem), stacklevel=2)


def render(transcript: Transcript, *, config: StrPath | None = None, **settings: Any) -> str:
    """One self-contained HTML page, redacted. It also takes a page's `cut`, `turns`, `notes` and `facts`."""
    from ssg.rendering import Renderer, load_theme

    own = page_settings(**{key: settings.pop(key, None) for key in ("cut", "turns", "notes", "facts")})
    loaded = public_settings(load_settings(Path(config) if config else None, **settings))[0]
    cleared = clear(transcript, loaded, own)
    for problem in (*cleared.warnings, *missed_turns(loaded.omit_turns, count_turns(transcript))):
        warnings.warn(f"The transcript {problem}", stacklevel=2)
    return Renderer(load_theme(loaded.theme, loaded.theme_options), loaded).single_file(cleared)


def build(
    content: StrPath | None = None,
    output: StrPath | None = None,
    *,
    config: StrPath | None = None,
    all: bool = False,
    format: str = "",
    jobs: int | None = None,
    **settings: Any,
) -> site.BuildResult:
    """Build a site. A log that cannot be read does not raise: it is among the result's `problems`."""
    loaded = load_settings(Path(config) if config else None, content=content, output=output, **settings)
    return site.build(loaded, all=all, format=format, jobs=jobs)

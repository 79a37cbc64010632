"""The Python API: what the commands do, as functions of their arguments alone. Nothing is remembered."""

from __future__ import annotations

import json
import re
import threading
import warnings
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Unpack, get_args

import msgspec

from ssg.arguments import PageArguments, SiteArguments, StrPath
from ssg.errors import SettingsError, SourceError, UsageError, suggest
from ssg.model import Transcript
from ssg.readers import Reading, read
from ssg.readers.stored import dumps
from ssg.settings import PageSettings, Settings, load_settings, page_settings
from ssg.settings.parsing import key_of
from ssg.system.garbage import rare_collections

if TYPE_CHECKING:
    from ssg.gate import Cleared
    from ssg.site import BuildResult

__all__ = ["build", "dumps", "load", "load_all", "loads", "render", "stylesheet"]

Format = Literal["html", "fragment", "markdown", "embed"]

_OF_THE_PAGE = ("title", "description", "tags", "date", "unlisted", "facts", "notes", "turns", "cut")
"""The arguments of `render` that are a page's settings. The others are laid over the site's."""
_WITHOUT_EFFECT: dict[Format, tuple[str, ...]] = {
    "html": ("max_chars", "id_prefix"),
    "fragment": ("max_chars", "unlisted", "copy_buttons"),
    "markdown": ("id_prefix", "unlisted", "theme", "theme_options", "language", "thoughts", "long_thought_lines"),
    "embed": ("max_chars", "id_prefix", "unlisted", "copy_buttons"),
}
_lock = threading.RLock()


def load(path: StrPath, *, format: str = "", system_prompt: bool = False) -> Transcript:
    """The one conversation in a log, not yet redacted. Raises `SourceError` if there is none or more than one."""
    with _one_at_a_time():
        return _only(read(Path(path), format=format, system_prompt=system_prompt), path)


def loads(
    data: bytes | str | Sequence[Any] | Mapping[str, Any], *, format: str = "", system_prompt: bool = False
) -> Transcript:
    """As `load`, for the bytes or text of a log, or for parsed messages. It reads no other file that a log names."""
    name = Path("<data>")
    with _one_at_a_time():
        return _only(read(name, data=_as_bytes(data), format=format, system_prompt=system_prompt), name)


def load_all(path: StrPath, *, format: str = "", system_prompt: bool = False) -> Iterator[Transcript]:
    """Each conversation in a log or export, read as it is needed. Skipped content is told through `warnings`."""
    with _one_at_a_time():
        reading = read(Path(path), format=format, system_prompt=system_prompt)
    while True:
        with _one_at_a_time():
            transcript = next(reading.transcripts, None)
        if transcript is None:
            break
        yield transcript
    for problem in reading.warnings:
        warnings.warn(str(problem), stacklevel=2)


def render(
    transcript: Transcript,
    *,
    format: Format = "html",
    config: StrPath | None = None,
    max_chars: int | None = None,
    id_prefix: str | None = None,
    **settings: Unpack[PageArguments],
) -> str:
    """The transcript, redacted: as a page that needs no other file, a fragment for your own, Markdown, or an embed.

    `max_chars` shortens Markdown to fit. `id_prefix` starts each id in a fragment.
    """
    if not isinstance(transcript, Transcript):
        raise UsageError("ssg.render takes a transcript. Make one with ssg.loads(messages) or ssg.load(path).")
    if format not in get_args(Format):
        raise UsageError(f"There is no format '{format}'. {suggest(str(format), get_args(Format))}")
    if id_prefix is not None and not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]*", id_prefix):
        raise UsageError("id_prefix must be made of letters, digits, - and _, and start with a letter or digit.")
    given = _checked(settings, PageArguments.__annotations__, "ssg.render")
    with _one_at_a_time():
        from ssg.gate import clear, count_turns, missed_turns, public_settings

        own = page_settings(**{key: value for key, value in given.items() if key in _OF_THE_PAGE})
        site = _settings(config, **{key: value for key, value in given.items() if key not in _OF_THE_PAGE})
        asked = {**given.get("theme_options", {}), **given, "max_chars": max_chars, "id_prefix": id_prefix}
        for key in _WITHOUT_EFFECT[format]:
            if asked.get(key):
                raise SettingsError(f"'{key}' has no effect on the format '{format}'. Leave it out.")
        cleared = clear(transcript, public_settings(site)[0], own)
        text = _written(cleared, format, max_chars, id_prefix)
    for problem in (*cleared.warnings, *missed_turns(site.omit_turns, count_turns(transcript))):
        warnings.warn(f"The transcript {problem}", stacklevel=2)
    return text


def stylesheet(theme: StrPath | None = None, *, config: StrPath | None = None) -> str:
    """The CSS for fragments in a theme. It styles nothing outside them."""
    with _one_at_a_time():
        from ssg.rendering import load_theme
        from ssg.rendering.fragment import fragment_css

        return fragment_css(load_theme(_settings(config, theme=theme).theme))


def build(
    content: StrPath | None = None,
    output: StrPath | None = None,
    *,
    config: StrPath | None = None,
    all: bool = False,
    format: str = "",
    jobs: int | None = None,
    **settings: Unpack[SiteArguments],
) -> BuildResult:
    """Build a site. A log that cannot be read does not raise: it is among the result's `problems`."""
    given = _checked(settings, SiteArguments.__annotations__, "ssg.build")
    with _one_at_a_time():
        from ssg import site

        return site.build(_settings(config, content=content, output=output, **given), all=all, format=format, jobs=jobs)


@contextmanager
def _one_at_a_time() -> Iterator[None]:
    """Threads take turns, since markdown-it and Pygments fill shared tables on first use, without a lock."""
    with _lock, rare_collections():
        yield


def _as_bytes(data: object) -> bytes:
    if isinstance(data, bytes | bytearray | memoryview):
        return bytes(data)
    if isinstance(data, str):
        return data.encode(errors="surrogatepass")
    try:
        return json.dumps(data, default=_as_json).encode()
    except (TypeError, ValueError, RecursionError) as error:
        raise UsageError(f"ssg.loads takes bytes, text or parsed JSON, and ssg.load a path. {error}.") from error


def _as_json(value: Any) -> Any:
    """The SDKs of most models give their messages as Pydantic objects."""
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json", by_alias=True)
    return dict(value) if isinstance(value, Mapping) else msgspec.to_builtins(value)


def _only(reading: Reading, name: StrPath) -> Transcript:
    first = next(reading.transcripts, None)
    if first is None:
        raise SourceError("holds no conversation of its own.", name)
    if next(reading.transcripts, None) is not None:
        raise SourceError("holds several conversations. Pass one at a time, or use ssg.load_all on a file.", name)
    for problem in reading.warnings:
        warnings.warn(str(problem), stacklevel=3)
    return first


def _checked(settings: Mapping[str, Any], known: Collection[str], function: str) -> dict[str, Any]:
    """The settings that are not None. One that `function` would ignore is refused."""
    given = {key_of(key): value for key, value in settings.items()}
    for key in given:
        if key in known:
            continue
        if key in Settings.__struct_fields__ + PageSettings.__struct_fields__:
            raise SettingsError(f"'{key}' has no effect on {function}. Leave it out.")
        raise SettingsError(f"unknown setting '{key}'. {suggest(key, known)}")
    return {key: value for key, value in given.items() if value is not None}


def _settings(config: StrPath | None, **given: Any) -> Settings:
    return load_settings(Path(config) if config else None, **given)


def _written(cleared: Cleared, format: Format, max_chars: int | None, id_prefix: str | None) -> str:
    if format == "markdown":
        from ssg.rendering.markdown import to_markdown

        text, _ = to_markdown(cleared, max_chars)
        return text
    from ssg.rendering import Renderer, load_theme
    from ssg.rendering.embed import to_embed
    from ssg.rendering.fragment import to_fragment

    theme = load_theme(cleared.settings.theme, cleared.settings.theme_options)
    if format == "fragment":
        return to_fragment(cleared, theme, id_prefix)
    if format == "embed":
        return to_embed(cleared, theme)
    return Renderer(theme, cleared.settings).single_file(cleared)

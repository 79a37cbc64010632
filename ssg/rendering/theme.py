"""Finds a theme and its parents. A theme is a folder with `theme.toml`, `templates/` and `static/`."""

import re
from collections.abc import Mapping
from hashlib import blake2s
from pathlib import Path
from typing import Any

import msgspec

from ssg.errors import SettingsError, ThemeError, UsageError, suggest
from ssg.settings import Settings, read_toml
from ssg.settings.parsing import line_of

THEME_FILE = "theme.toml"
_PACKAGE = Path(__file__).parent.parent
SHIPPED = _PACKAGE / "themes" if (_PACKAGE / "themes").is_dir() else _PACKAGE.parent / "themes"
"""A wheel has the themes inside the package; a checkout, beside it."""


class ThemeFile(msgspec.Struct, frozen=True, kw_only=True):
    """`theme.toml`."""

    description: str = ""
    extends: str = "default"
    options: dict[str, Any] = {}
    csp: dict[str, list[str] | str] = {}


class Theme(msgspec.Struct, frozen=True):
    """A theme merged with its parents."""

    name: str
    description: str
    folders: tuple[Path, ...]
    """Its own, then its parents'."""
    options: dict[str, Any]
    csp: dict[str, list[str]]
    """Sources to allow beyond the usual ones, by directive."""
    stylesheets: tuple[Path, ...]
    """Each `static/*.css`, the parents' first."""
    static: dict[str, Path]
    """All other static files by relative name, a child's hiding its parent's."""
    page_fingerprint: str
    """Changes with anything that can change a transcript's page."""
    fingerprint: str
    """Changes with the content of static files too."""
    static_fingerprint: str = ""
    """Changes with the static files that are not stylesheets."""


def load_theme(
    name: str = "default", options: Mapping[str, Any] | None = None, *, named_in: Path | None = None
) -> Theme:
    """A shipped theme by its name or any theme by its folder, with `options` laid over its own.

    `named_in` is the settings file that they may come from, in which to place a fault.
    """
    chain = _chain(name, named_in)
    stylesheets: list[Path] = []
    static: dict[str, Path] = {}
    templates: list[Path] = []
    merged: dict[str, Any] = {}
    csp: dict[str, list[str]] = {}
    for folder, file in reversed(chain.items()):
        files = _files(folder / "static")
        stylesheets += [files.pop(key) for key in list(files) if "/" not in key and key.lower().endswith(".css")]
        static |= files
        templates += _files(folder / "templates").values()
        merged |= file.options
        for directive, sources in file.csp.items():
            csp.setdefault(directive, []).extend(_sources(directive, sources, folder / THEME_FILE))
    merged |= _checked_options(options or {}, merged, named_in)
    page_fingerprint = _fingerprint(repr((list(chain), merged, csp, list(static))), templates)
    static_fingerprint = _fingerprint("", list(static.values()))
    folder, file = next(iter(chain.items()))
    return Theme(
        name=folder.name,
        description=file.description,
        folders=tuple(chain),
        options=merged,
        csp=csp,
        stylesheets=tuple(stylesheets),
        static=static,
        page_fingerprint=page_fingerprint,
        fingerprint=_fingerprint(page_fingerprint + static_fingerprint, stylesheets),
        static_fingerprint=static_fingerprint,
    )


def options_for(name: str, options: Mapping[str, Any], *, written_for: str) -> dict[str, Any]:
    """`options` without those that only the theme they were `written_for` has. A misspelt one stays, to be told."""
    foreign = load_theme(written_for).options.keys() - load_theme(name).options.keys()
    return {key: value for key, value in options.items() if key not in foreign}


def themes_in(folder: Path) -> dict[str, Path]:
    """The themes that are folders of `folder`, by name."""
    return {file.parent.name: file.parent for file in sorted(folder.glob(f"*/{THEME_FILE}"))}


def read_file(file: Path) -> bytes:
    """The bytes of a theme's file."""
    try:
        return file.read_bytes()
    except OSError as error:
        raise ThemeError(f"cannot be read: {error.strerror}", file) from error


def _chain(name: str, named_in: Path | None) -> dict[Path, ThemeFile]:
    chain: dict[Path, ThemeFile] = {}
    child: Path | None = None
    while name or not child:
        folder = _find(name, child, named_in)
        if folder in chain:
            names = " extends ".join(link.name for link in [*chain, folder])
            place = _place((child or folder) / THEME_FILE, "extends")
            raise ThemeError(f"themes extend each other in a circle: {names}.", *place)
        chain[folder] = _read(folder / THEME_FILE)
        child, name = folder, chain[folder].extends
    return chain


def _find(name: str, child: Path | None, named_in: Path | None) -> Path:
    """A parent is a path from its child, a folder beside it, or shipped. A theme never takes itself for its parent."""
    shipped = themes_in(SHIPPED)
    places = [child / name, child.parent / name] if child else [Path(name)]
    places += [shipped[name.lower()]] if name.lower() in shipped else []
    found = [place.resolve() for place in places if (place / THEME_FILE).is_file()]
    if found:
        return next((folder for folder in found if folder != child), found[0])
    if child:
        hint = suggest(name, {*shipped, *themes_in(child.parent)} - {child.name})
        raise ThemeError(
            f"extends '{name}', but there is no such theme. {hint}", *_place(child / THEME_FILE, "extends")
        )
    place = _place(named_in, "theme", saying=Path(name).name)
    if name and Path(name).is_dir():
        cause = f"is not a theme: it has no {THEME_FILE}. `ssg theme new NAME` makes one."
        raise ThemeError(f"'{name}' {cause}", *place) if place[0] else ThemeError(cause, name)
    own = themes_in((named_in.parent if named_in else Path()) / "themes")
    raise UsageError(f"there is no theme '{name}'. {suggest(name, {*shipped, *own})}", *place)


def _place(file: Path | None, *path: str, saying: str = "") -> tuple[Path | str, int | None]:
    """The file and line of a key. Nothing if that line is not `saying` this, as when a flag overrules it."""
    text = read_toml(file)[1] if file and file.is_file() else ""
    line = line_of(text, *path)
    return (file, line) if file and line and saying in text.split("\n")[line - 1] else ("", None)


def _read(file: Path) -> ThemeFile:
    try:
        values, text = read_toml(file)
    except SettingsError as error:
        raise ThemeError(error.problem.message, file, error.problem.line) from error
    for key, value in values.items():
        if key not in ThemeFile.__struct_fields__:
            hint = suggest(key, ThemeFile.__struct_fields__)
            raise ThemeError(f"unknown key '{key}'. {hint}", file, line_of(text, key))
        try:
            msgspec.convert({key: value}, ThemeFile)
        except msgspec.ValidationError as error:
            raise ThemeError(str(error), file, line_of(text, key)) from error
    return msgspec.convert(values, ThemeFile)


def _sources(directive: str, sources: list[str] | str, file: Path) -> list[str]:
    words = (sources if isinstance(sources, str) else " ".join(sources)).split()
    if not re.fullmatch(r"[a-z-]+", directive) or any(";" in word or "," in word for word in words):
        advice = f"csp: write '{directive}' as in: font-src = [\"https://fonts.example.org\"]"
        raise ThemeError(advice, file, line_of(read_toml(file)[1], "csp", directive))
    return words


def _checked_options(given: Mapping[str, Any], defaults: Mapping[str, Any], named_in: Path | None) -> Mapping[str, Any]:
    for key, value in given.items():
        if fault := _option_fault(key, value, defaults):
            raise SettingsError(f"theme_options: {fault}", *_place(named_in, "theme_options", key))
    return given


def _option_fault(key: str, value: Any, defaults: Mapping[str, Any]) -> str:
    if key not in defaults and key in Settings.__struct_fields__:
        return f"'{key}' belongs above the first [table] of the file. Move it up."
    if key not in defaults:
        return f"the theme has no option '{key}'. {suggest(key, defaults)}"
    if len({float if type(each) is int else type(each) for each in (value, defaults[key])}) > 1:
        return f"'{key}' takes a value such as {msgspec.json.encode(defaults[key]).decode()}."
    return ""


def _files(folder: Path) -> dict[str, Path]:
    """The files under `folder`, but for hidden ones and editors' backups."""
    names = {file.relative_to(folder).as_posix(): file for file in folder.rglob("*") if file.is_file()}
    return {name: names[name] for name in sorted(names) if not re.search(r"(^|/)[.#]|(~|\.tmp|\.sw[a-px])$", name)}


def _fingerprint(start: str, files: list[Path]) -> str:
    digest = blake2s(start.encode(errors="replace"))
    for file in files:
        digest.update(bytes(file) + blake2s(read_file(file)).digest())
    return digest.hexdigest()

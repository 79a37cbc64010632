"""Finds a theme and its parents. A theme is a folder with `theme.toml`, `templates/` and `static/`."""

import re
from collections.abc import Mapping
from hashlib import blake2s
from pathlib import Path
from typing import Any

import msgspec

from ssg.errors import SettingsError, ThemeError, UsageError, suggest
from ssg.settings import Settings, read_toml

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


def load_theme(name: str = "default", options: Mapping[str, Any] | None = None) -> Theme:
    """A shipped theme by its name or any theme by its folder, with `options` laid over its own."""
    chain = _chain(name)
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
    merged |= _checked_options(options or {}, merged)
    page_fingerprint = _fingerprint(repr((list(chain), merged, csp, list(static))), templates)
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
        fingerprint=_fingerprint(page_fingerprint, [*stylesheets, *static.values()]),
    )


def themes_in(folder: Path) -> dict[str, Path]:
    """The themes that are folders of `folder`, by name."""
    return {file.parent.name: file.parent for file in sorted(folder.glob(f"*/{THEME_FILE}"))}


def read_file(file: Path) -> bytes:
    """The bytes of a theme's file."""
    try:
        return file.read_bytes()
    except OSError as error:
        raise ThemeError(f"cannot be read: {error.strerror}", file) from error


def _chain(name: str) -> dict[Path, ThemeFile]:
    chain: dict[Path, ThemeFile] = {}
    child: Path | None = None
    while name or not child:
        folder = _find(name, child)
        if folder in chain:
            names = " extends ".join(link.name for link in [*chain, folder])
            raise ThemeError(f"themes extend each other in a circle: {names}.", (child or folder) / THEME_FILE)
        chain[folder] = _read(folder / THEME_FILE)
        child, name = folder, chain[folder].extends
    return chain


def _find(name: str, child: Path | None) -> Path:
    """A parent is a path from its child, a folder beside it, or shipped. A theme never takes itself for its parent."""
    shipped = themes_in(SHIPPED)
    places = [child / name, child.parent / name] if child else [Path(name)]
    places += [shipped[name.lower()]] if name.lower() in shipped else []
    found = [place.resolve() for place in places if (place / THEME_FILE).is_file()]
    if found:
        return next((folder for folder in found if folder != child), found[0])
    if child:
        hint = suggest(name, {*shipped, *themes_in(child.parent)} - {child.name})
        raise ThemeError(f"extends '{name}', but there is no such theme. {hint}", child / THEME_FILE)
    if name and Path(name).is_dir():
        raise ThemeError(f"is not a theme: it has no {THEME_FILE}. `ssg theme new NAME` makes one.", name)
    raise UsageError(f"there is no theme '{name}'. {suggest(name, {*shipped, *themes_in(Path('themes'))})}")


def _read(file: Path) -> ThemeFile:
    try:
        values, _ = read_toml(file)
        for key in values.keys() - set(ThemeFile.__struct_fields__):
            raise ThemeError(f"unknown key '{key}'. {suggest(key, ThemeFile.__struct_fields__)}", file)
        return msgspec.convert(values, ThemeFile)
    except SettingsError as error:
        raise ThemeError(error.problem.message, file, error.problem.line) from error
    except msgspec.ValidationError as error:
        raise ThemeError(str(error), file) from error


def _sources(directive: str, sources: list[str] | str, file: Path) -> list[str]:
    words = (sources if isinstance(sources, str) else " ".join(sources)).split()
    if not re.fullmatch(r"[a-z-]+", directive) or any(";" in word or "," in word for word in words):
        raise ThemeError(f"csp: write '{directive}' as in: font-src = [\"https://fonts.example.org\"]", file)
    return words


def _checked_options(given: Mapping[str, Any], defaults: Mapping[str, Any]) -> Mapping[str, Any]:
    for key, value in given.items():
        if key not in defaults and key in Settings.__struct_fields__:
            raise SettingsError(f"theme_options: '{key}' belongs above the first [table] of the file. Move it up.")
        if key not in defaults:
            raise SettingsError(f"theme_options: the theme has no option '{key}'. {suggest(key, defaults)}")
        kinds = {float if type(each) is int else type(each) for each in (value, defaults[key])}
        if len(kinds) > 1:
            example = msgspec.json.encode(defaults[key]).decode()
            raise SettingsError(f"theme_options: '{key}' takes a value such as {example}.")
    return given


def _files(folder: Path) -> dict[str, Path]:
    """The files under `folder`, but for hidden ones and editors' backups."""
    names = {file.relative_to(folder).as_posix(): file for file in folder.rglob("*") if file.is_file()}
    return {name: names[name] for name in sorted(names) if not re.search(r"(^|/)[.#]|(~|\.tmp|\.sw[a-px])$", name)}


def _fingerprint(start: str, files: list[Path]) -> str:
    digest = blake2s(start.encode(errors="replace"))
    for file in files:
        digest.update(bytes(file) + blake2s(read_file(file)).digest())
    return digest.hexdigest()

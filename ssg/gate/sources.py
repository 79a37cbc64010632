"""Finding the logs in a content folder, and whether it is clear which settings are meant for each."""

# ruff: noqa: PTH100, PTH113, PTH118, PTH120, PTH122
# Paths are strings here: each build handles thousands, and pathlib would take longer than the disk.

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from ssg.errors import Problem, SettingsError, UsageError
from ssg.gate.names import split_extension
from ssg.readers import SOURCE_SUFFIXES, session_folder
from ssg.readers.rollout_names import replaced_rollouts
from ssg.settings import MANIFEST, SITE_FILE, PageSettings, Settings, page_settings_file, read_toml
from ssg.system.stamps import is_inside

_NOT_OF_A_PAGE = (SITE_FILE, "theme.toml")


@dataclass(frozen=True, slots=True)
class Source:
    """A file that may give pages."""

    name: str
    """Its path in the content folder, with forward slashes."""
    path: str
    size: int = 0
    modified: float = 0
    has_settings: bool = False
    fault: Problem | None = None
    """Why it is held back, if it is."""
    held_back: tuple[str, ...] = ()
    """The paths of the folder's logs that are held back, the same for all. This may be a subagent's of one of them."""


def find_sources(content: Path, output: Path | None = None) -> list[Source]:
    """The sources in a folder, in the order of their names. A settings file with no log is one with a fault."""
    sources: list[Source] = []
    strays: dict[str, str] = {}
    for prefix, entries in _folders(content, output, sources):
        beside = _Neighbours(entries)
        found = filter(None, (_source(prefix + name, entry, content) for name, entry in entries.items()))
        sources += map(beside.applied, found)
        for name in beside.without_log():
            strays[_stem(name.lower().removesuffix(".txt").removesuffix(".toml"))] = prefix + name
            message = "has no log of the same name beside it, so it does nothing. Move it with its log, or delete it."
            sources.append(Source(prefix + name, entries[name].path, fault=Problem(message, about_settings=True)))

    def unless_left_behind(source: Source) -> Source:
        stray = not (source.has_settings or source.fault) and strays.get(_stem(source.name.rpartition("/")[2]).lower())
        return _held_back(source, stray, "Move that beside it, or delete it.") if stray else source

    sources = _unless_replaced(_unless_parted(list(map(unless_left_behind, sources)) if strays else sources))
    sources.sort(key=lambda source: source.name)
    held = tuple(
        os.path.abspath(it.path) for it in sources if it.fault and it.fault.about_settings and _is_log(it.name)
    )
    return [replace(source, held_back=held) for source in sources] if held else sources


def lone_source(log: Path) -> Source:
    """One log that the user named, held back wherever a build of its folder would hold it back."""
    return LoneSources().of(log)


class LoneSources:
    """As `lone_source`, for many logs. Each folder is looked through once."""

    def __init__(self) -> None:
        self._neighbours = cache(lambda folder: _Neighbours(_listing(str(folder))))
        self._faults = cache(lambda content: {source.name: source.fault for source in find_sources(content)})

    def of(self, log: Path) -> Source:
        info = log.stat()
        source = Source(log.name, str(log), info.st_size, info.st_mtime, page_settings_file(log).is_file())
        if os.access(log.parent, os.R_OK):
            source = self._neighbours(log.parent).applied(source)
        if not (source.has_settings or source.fault) and (content := _content_around(log)):
            fault = self._faults(content).get(Path(os.path.abspath(log)).relative_to(content).as_posix())
            source = replace(source, fault=fault if fault and fault.about_settings else None)
        return source


class _Neighbours:
    """The settings files in one folder. One that was not applied could publish a draft, so a near miss counts."""

    def __init__(self, entries: dict[str, os.DirEntry[str]]) -> None:
        self._entries = entries
        self._by_spelling: dict[str, list[str]] = {}
        for name in entries:
            if name.lower().endswith((".toml", ".toml.txt")) and name != SITE_FILE:
                self._by_spelling.setdefault(name.lower().removesuffix(".txt"), []).append(name)
        self._logs = [name for name in entries if _is_log(name)] if self._by_spelling else []
        self._proper = {f"{_stem(log)}.toml" for log in self._logs}

    def applied(self, source: Source) -> Source:
        log = source.name.rpartition("/")[2]
        if source.fault or not (found := self._meant_for(log)):
            return source
        proper = page_settings_file(Path(log)).name
        if not os.path.lexists(os.path.join(os.path.dirname(source.path), proper)):
            return _held_back(source, found[0], f"Rename that to {proper}.")
        if others := [name for name in found if name not in self._proper and name != proper and len(found) > 1]:
            return _held_back(source, others[0], f"Move its settings into {proper}, and delete it.")
        return replace(source, has_settings=True)

    def without_log(self) -> list[str]:
        claimed = {name for log in self._logs for name in self._meant_for(log)}
        names = (name for names in self._by_spelling.values() for name in names if name not in claimed)
        return [name for name in names if name not in _NOT_OF_A_PAGE and _is_of_a_page(self._entries[name])]

    def _meant_for(self, log: str) -> list[str]:
        stems = dict.fromkeys(stem.lower() for stem in (split_extension(log)[0], os.path.splitext(log)[0], log))
        return [name for stem in stems for name in self._by_spelling.get(f"{stem}.toml", ())]


def _unless_parted(sources: list[Source]) -> list[Source]:
    """With the subagents held back whose session lies elsewhere and has settings, as those are meant for them too."""
    with_settings = {_stem(it.name.rpartition("/")[2]): it.name for it in sources if it.has_settings}
    stems = {_stem(source.name) for source in sources} if with_settings else set()

    def checked(source: Source) -> Source:
        folder = session_folder(source.name)
        session = with_settings.get(name := folder.rpartition("/")[2])
        if not session or source.has_settings or source.fault or not stems.isdisjoint((folder, f"{folder}/{name}")):
            return source
        return _held_back(source, f"{_stem(session)}.toml", f"Move the folder {name} along with its session's log.")

    return list(map(checked, sources)) if with_settings else sources


def _unless_replaced(sources: list[Source]) -> list[Source]:
    """Without the logs that their agent replaced when a prompt was edited. Their settings are meant for the new log."""
    replaced = replaced_rollouts(source.name for source in sources)
    left_behind = {
        replaced[old.name]: old.name
        for old in sources
        if old.name in replaced and (old.has_settings or (old.fault and old.fault.about_settings))
    }

    def checked(source: Source) -> Source:
        if source.has_settings or source.fault or source.name not in left_behind:
            return source
        advice = f"This log replaces that one, so move the settings to {_stem(source.name)}.toml."
        advice += " Its anchors differ, so copy those in `cut` again."
        return _held_back(source, f"{_stem(left_behind[source.name])}.toml", advice)

    return [checked(source) for source in sources if source.name not in replaced] if replaced else sources


def _held_back(source: Source, settings: str, advice: str) -> Source:
    message = f"is held back, as {settings} seems meant for it. {advice}"
    return replace(source, fault=Problem(message, about_settings=True))


def _is_of_a_page(entry: os.DirEntry[str]) -> bool:
    """Other tools keep their own TOML files beside logs."""
    try:
        keys = read_toml(Path(entry.path))[0] if entry.is_file() else ()
    except SettingsError:
        return True
    return any(key.lower().replace("-", "_") in PageSettings.__struct_fields__ for key in keys)


def _content_around(log: Path) -> Path | None:
    """The folder, directly in a site's own, that holds `log`."""
    for folder in Path(os.path.abspath(log)).parents:
        if folder.name.startswith("."):
            break
        if folder.name == Settings().content or os.path.isfile(folder.parent / SITE_FILE):
            return folder
    return None


def _folders(
    content: Path, output: Path | None, faulty: list[Source]
) -> Iterator[tuple[str, dict[str, os.DirEntry[str]]]]:
    """The listing of each folder, but for built sites. Those that cannot be listed are added to `faulty`."""
    root, site = content.resolve(), os.path.realpath(output) if output else ""
    folders = [("", str(content))]
    while folders:
        prefix, folder = folders.pop()
        try:
            entries = _listing(folder)
        except OSError as error:
            if not prefix:
                raise UsageError(f"cannot be read: {error.strerror}.", content) from error
            if not isinstance(error, FileNotFoundError):
                faulty.append(Source(prefix[:-1], folder, fault=Problem(f"cannot be read: {error.strerror}.")))
            continue
        if prefix and os.path.lexists(os.path.join(folder, MANIFEST)):
            continue
        for name, entry in entries.items():
            if entry.is_dir(follow_symlinks=False) and os.path.join(root, *prefix.split("/")[:-1], name) != site:
                folders.append((f"{prefix}{name}/", entry.path))
        yield prefix, entries


def _listing(folder: str) -> dict[str, os.DirEntry[str]]:
    with os.scandir(folder) as listing:
        return {entry.name: entry for entry in listing if not entry.name.startswith(".")}


def _source(name: str, entry: os.DirEntry[str], root: Path) -> Source | None:
    fault = "is not an ordinary file."
    try:
        if entry.is_symlink() and (_is_log(name) or entry.is_dir()) and not is_inside(entry.path, root):
            fault = "is a link out of the content folder. Copy it in, or use `ssg add`."
        elif not _is_log(name) or entry.is_dir():
            return None
        elif (info := entry.stat()) and entry.is_file():
            return Source(name, entry.path, info.st_size, info.st_mtime)
    except OSError as error:
        if not entry.is_symlink():
            return None
        fault = f"cannot be read: {error.strerror}."
    return Source(name, entry.path, fault=Problem(fault))


def _is_log(name: str) -> bool:
    return os.path.splitext(name)[1].lower() in SOURCE_SUFFIXES


def _stem(log: str) -> str:
    return split_extension(log)[0] if _is_log(log) else log

"""Finding the logs in a content folder."""

# ruff: noqa: PTH118, PTH120, PTH122
# Paths are strings here: each build handles thousands, and pathlib would take longer than the disk.

import os
from dataclasses import dataclass
from pathlib import Path

from ssg.errors import UsageError
from ssg.readers import SOURCE_SUFFIXES
from ssg.settings import SITE_FILE, Settings, page_settings_file
from ssg.site.output import MANIFEST
from ssg.site.stamps import is_inside


@dataclass(frozen=True, slots=True)
class Source:
    """A file that may give pages."""

    name: str
    """Its path in the content folder, with forward slashes."""
    path: str
    size: int = 0
    modified: float = 0
    has_settings: bool = False
    fault: str = ""
    """Why it is passed over, if it is."""


def content_and_output(settings: Settings) -> tuple[Path, Path]:
    """The two ends of a build, once it is clear that writing the one cannot harm the other."""
    content, output = Path(settings.content), Path(settings.output)
    if not content.exists():
        raise UsageError(
            "does not exist. Name a folder of logs or one log, or run `ssg init` to start a site.", content
        )
    if not (content.is_dir() or content.is_file()):
        raise UsageError("is not a folder or an ordinary file. Save the log to a file first.", content)
    if output.exists():
        if not output.is_dir():
            raise UsageError("is a file, and a site needs a folder. For a single file, use `ssg page`.", output)
        places = (content.resolve(), content.absolute().parent.resolve() if content.is_file() else content.resolve())
        if any(output.samefile(folder) for place in places for folder in (place, *place.parents)):
            raise UsageError(
                f"is or holds the content ({content}), so publishing it would publish the raw logs. "
                "Choose another folder with -o.",
                output,
            )
    return content, output


def find_sources(content: Path, output: Path) -> list[Source]:
    """The sources, in the order of their names."""
    if not content.is_dir():
        info = content.stat()
        return [Source(content.name, str(content), info.st_size, info.st_mtime, page_settings_file(content).is_file())]
    root, site = content.resolve(), os.path.realpath(output)
    sources: list[Source] = []
    folders = [("", str(content))]
    while folders:
        prefix, folder = folders.pop()
        try:
            with os.scandir(folder) as listing:
                entries = {entry.name: entry for entry in listing}
        except OSError as error:
            if not prefix:
                raise UsageError(f"cannot be read: {error.strerror}.", content) from error
            if not isinstance(error, FileNotFoundError):
                sources.append(Source(prefix[:-1], folder, fault=f"cannot be read: {error.strerror}."))
            continue
        if prefix and MANIFEST in entries:
            continue
        tomls = {name.lower(): name for name in entries if name.lower().endswith(".toml") and name != SITE_FILE}
        for name, entry in entries.items():
            if name.startswith("."):
                continue
            if entry.is_dir(follow_symlinks=False):
                if os.path.join(root, *prefix.split("/")[:-1], name) != site:
                    folders.append((f"{prefix}{name}/", entry.path))
            elif source := _source(prefix + name, entry, root, tomls):
                sources.append(source)
    return sorted(sources, key=lambda source: source.name)


def _source(name: str, entry: os.DirEntry[str], root: Path, tomls: dict[str, str]) -> Source | None:
    is_log = os.path.splitext(name)[1].lower() in SOURCE_SUFFIXES
    try:
        if entry.is_symlink() and (is_log or entry.is_dir()) and not is_inside(entry.path, root):
            return Source(name, entry.path, fault="is a link out of the content folder. Copy it in, or use `ssg add`.")
        if not is_log or entry.is_dir():
            return None
        info = entry.stat()
    except OSError as error:
        return Source(name, entry.path, fault=f"cannot be read: {error.strerror}.") if entry.is_symlink() else None
    if not entry.is_file():
        return Source(name, entry.path, fault="is not an ordinary file.")
    has_settings, fault = False, ""
    if tomls:
        # Settings that were not applied could publish a draft, so a near miss holds the log back.
        proper = page_settings_file(Path(entry.name)).name
        found = tomls.get(proper.lower()) or tomls.get(f"{entry.name}.toml".lower())
        has_settings = bool(found) and os.path.lexists(os.path.join(os.path.dirname(entry.path), proper))
        if found and not has_settings:
            fault = f"was not built, as {found} seems meant for it. Rename that to {proper}."
    return Source(name, entry.path, info.st_size, info.st_mtime, has_settings, fault)

"""The settings of one log: those beside it, and those of the session that it belongs to.

A subagent's log that no call names takes its session's `draft`, `unlisted`, `omit` and `[redact]`, and a link takes
those of the file that it leads to. Turns and cuts cannot be carried over, so there the log is held back.
"""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from ssg.errors import SettingsError, SourceError
from ssg.gate.choice import Choice
from ssg.gate.exclusions import Exclusions
from ssg.gate.inputs import Inputs
from ssg.gate.sources import LoneSources, Source
from ssg.readers import Reading, read
from ssg.settings import PageSettings, Settings, combined, load_page_settings, page_settings_file
from ssg.system.stamps import is_inside

RENUMBERED = (
    "is held back, as an earlier ssg gave its turns other numbers, so a setting that names turns could take the wrong "
    "ones. Use `cut` in its place, or the flags --omit-turns and --turns."
)
_OF_TWIN = (
    "is held back, as {} holds the same conversation, and its settings leave out parts. "
    "Keep all settings beside one of the two, and name that. Their anchors may differ, so copy those in `cut` again."
)
OF_UNKNOWN_TURN = (
    "is held back, as it may come from a part of {} that is left out. "
    "To publish it, put a .toml file of its own name beside it."
)
_OF_SUBAGENT = (
    "is held back, as its page shows {0}, and {1} asks to keep something back of that. "
    "Move those settings beside this log, or use `cut` and delete that file."
)
_OF_UNCLEAR_SUBAGENT = (
    "is held back, as its page shows {0}, and a misnamed or stray .toml file seems meant for that. "
    "Move its settings beside this log, and delete it."
)


class HeldBackError(SourceError):
    """It is not clear what the user keeps back of a log, so none of it leaves."""


class SettingsFiles:
    """Reads them, and notes each among `inputs`."""

    def __init__(self, source: Source, root: Path | None, inputs: Inputs) -> None:
        self._source, self._root, self._inputs = source, root, inputs
        self._lone = LoneSources()

    def own(self) -> PageSettings:
        """A link keeps back all that the settings of the log at its end do, and of each link on the way."""
        log = Path(self._source.path)
        own = self._beside(log) if self._source.has_settings else PageSettings()
        for end in links_from(log):
            is_same = page_settings_file(log).resolve() == page_settings_file(end).resolve()
            if not is_same and (not self._root or is_inside(end.parent, self._root)):
                own = self.shared_with(own, (), end)
        return own

    def shared_with(self, own: PageSettings, parents: Sequence[Path], twin: Path | None) -> PageSettings:
        """`own`, keeping back all that the settings of a subagent's session do, or of the same conversation's twin."""
        source = self._source
        for parent in (*parents, *filter(None, [twin])):
            if self._is_held_back(parent):
                raise HeldBackError(f"is held back with {parent.name}, which it belongs to.", source.path)
            theirs = self._beside(parent)
            has_parts = theirs.omit_turns or theirs.turns or theirs.cut or Choice.listed(theirs.conversations).narrows
            if has_parts and (parent == twin or not source.has_settings):
                raise HeldBackError((_OF_TWIN if parent == twin else OF_UNKNOWN_TURN).format(parent.name), source.path)
            own = combined(own, PageSettings(omit=theirs.omit, redact=theirs.redact))
            own = replace(own, draft=own.draft or theirs.draft, unlisted=own.unlisted or theirs.unlisted)
        return own

    def require_none_within(
        self, reading: Reading, in_force: Settings, draft: bool, is_heeded: Callable[[Path], bool]
    ) -> None:
        """A subagent that is shown within its session cannot be kept back by settings of its own."""
        applied = {page_settings_file(Path(log)) for log in (self._source.path, *reading.parents, reading.twin) if log}
        for log in reading.within:
            if (file := page_settings_file(log)) in applied:
                continue
            is_unclear = self._is_held_back(log)
            asks_more = not is_unclear and _keeps_more_back(self._beside(log), in_force, draft) and not is_heeded(log)
            if (is_unclear or asks_more) and self._has_no_page(log):
                message = _OF_UNCLEAR_SUBAGENT if is_unclear else _OF_SUBAGENT
                raise HeldBackError(message.format(log.name, file.name), self._source.path)

    def _is_held_back(self, log: Path) -> bool:
        if self._root:
            return os.path.abspath(log) in self._source.held_back  # noqa: PTH100
        return log.is_file() and bool(self._lone.of(log).fault)

    def _has_no_page(self, log: Path) -> bool:
        with suppress(SourceError):
            return next(read(log, root=self._root or Path(self._source.path).parent).transcripts, None) is None
        return True

    def _beside(self, log: Path) -> PageSettings:
        file = page_settings_file(log)
        if self._root and not is_inside(file, self._root):
            raise SettingsError("is a link out of the content folder. Copy it in.", file)
        self._inputs.add(file)
        settings = load_page_settings(log)
        for listed in settings.redact.from_file:
            self._inputs.add(listed)
        return settings


def links_from(log: Path) -> Iterator[Path]:
    """The file that a link names, and so on to the end. Nothing for any other file."""
    while log.is_symlink() and log.exists():  # A loop of links does not exist.
        target = log.parent / log.readlink()
        yield (log := target.parent.resolve() / target.name)


def _keeps_more_back(own: PageSettings, session: Settings, is_draft: bool) -> bool:
    kept_back = Exclusions.of(session).only("omit", "strings", "patterns") | Exclusions(draft=is_draft)
    return bool(own.turns or Exclusions.of(own) - kept_back)

"""A content folder, and putting one conversation into it."""

import json
import os
import re
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Literal

from msgspec.structs import replace

from ssg.add.copy_settings import page_table, revision, setting
from ssg.add.history import History
from ssg.add.updating import copy_changes, is_taken, numbered, update_copies
from ssg.errors import OutputError
from ssg.gate import Cleared, Conversation, Finding
from ssg.gate.copies import Copies, Copy, files_under, is_continued_by
from ssg.gate.exclusions import NOTHING, Exclusions
from ssg.gate.fingerprint import Fingerprint
from ssg.gate.memory import Memory, Place
from ssg.gate.names import TOKEN_BYTES
from ssg.gate.receipt import Receipt, is_untouched, read_receipt, with_receipt
from ssg.gate.versions import hidden_in, no_longer_hidden, texts_in
from ssg.settings import PageSettings, Settings, combined, load_page_settings, page_settings_file, turn_ranges
from ssg.system.changes import Change, apply
from ssg.system.data import drafts_folder, private_file
from ssg.system.files import locked, remove_drafts, writing
from ssg.system.stamps import Stamp, digest_of, is_inside, name_digest
from ssg.urls import fold


class KeptError(OutputError):
    """An earlier copy holds something that a new one would not, or lacks something that it would have."""

    def __init__(self, cause: str, copy: Copy) -> None:
        super().__init__(f"{cause}, so it was kept. --force replaces it.", copy.file)
        self.copy = copy


@dataclass(frozen=True, slots=True)
class Added:
    """What became of one conversation."""

    file: Path
    change: Literal["added", "updated", "unchanged"]
    moved: bool
    findings: tuple[Finding, ...]
    still_withheld: Exclusions
    """What is left out only because it was before."""
    remarks: tuple[str, ...] = ()


class ContentFolder(ExitStack):
    """Stores in `to`, or else in the site's content folder. A site has one copy of a conversation, in any subfolder.

    From the first conversation to the end of the `with` block, other commands that add to it must wait.
    """

    def __init__(
        self,
        settings: Settings,
        site_file: Path | None = None,
        to: Path | None = None,
        *,
        unlisted: bool = False,
        force: bool = False,
        on_wait: Callable[[], None] = lambda: None,
        on_update: Callable[[list[Change]], None] = lambda changes: None,
    ) -> None:
        super().__init__()
        self._unlisted, self._force, self._on_wait, self._on_update = unlisted, force, on_wait, on_update
        self._to = to or Path(settings.content)
        self.root = Path(settings.content) if is_inside(self._to, settings.content) else self._to
        """The folder to build."""
        self.place = Place.of(self.root, site_file)
        self.memory = Memory(self.place)
        self._sources: dict[Path, Path] = {}
        self._names_like = cache(numbered)

    @cached_property
    def _copies(self) -> Copies:
        with writing(self.root):
            self.root.mkdir(parents=True, exist_ok=True)
        # The lock is not in the folder, where a command that is killed would leave it to be committed.
        lock = private_file(f"adding-{name_digest(str(self.root.resolve()))}.lock")
        self.enter_context(locked(lock.parent, self._on_wait, lock.name))
        remove_drafts([*drafts_folder().iterdir(), *files_under(self.root)])
        return Copies(self.root)

    @cached_property
    def _stems(self) -> set[str]:
        return {fold(file.name.partition(".")[0]) for file in files_under(self.root)}

    @cached_property
    def _history(self) -> History:
        history = History(self.root, self._copies.receipts())
        self.callback(lambda: history.save(self._copies.receipts()))
        return history

    def is_up_to_date(self, conversation: Conversation) -> bool:
        """Whether storing it again would change nothing. This is far quicker than to clear it and compare."""
        here = [(copy, place) for copy, place in conversation.withheld.copies if place.folder == self.place.folder]
        is_current = any(place.made_from == self._made_from(conversation, copy.file) for copy, place in here)
        return is_current and not (self._force or self._unlisted)

    def had_copy(self, fingerprint: Fingerprint) -> bool:
        """Whether the user has deleted a copy of this conversation."""
        return bool(self._history.deleted(fingerprint))

    def add(self, conversation: Conversation, *, discovered: bool = False) -> Added | None:
        """Store a cleared copy, or bring the earlier one up to date. What was withheld stays out.

        If it was `discovered`, with all of a folder or a project, a copy that was deleted stays so, and the result is
        None unless something changed.
        """
        fingerprint = conversation.fingerprint
        try:
            earlier = self._earlier(conversation)
            if self.had_copy(fingerprint) and discovered and not earlier:
                return None
            added = self._store(conversation, earlier)
            self._history.forget(fingerprint)
            self._on_update(update_copies(self.memory, fingerprint, conversation.raw))
        except KeptError as kept:
            self._withhold_from(kept.copy, conversation)
            if discovered and kept.copy.receipt.outline == fingerprint.outline:
                return None
            raise
        except (OSError, OutputError) as error:
            if not (cause := getattr(error.__cause__ or error, "strerror", None)):
                raise
            message = f"cannot be written: {cause}. Put that right, or choose another folder with --to."
            raise OutputError(message, self._to) from error
        return None if discovered and added.change == "unchanged" else added

    def _earlier(self, conversation: Conversation) -> Copy | None:
        """The copy that this log may replace. Two conversations of one file never share a copy."""
        fingerprint, source = conversation.fingerprint, conversation.log.path
        free = [it for it in self._copies.of(fingerprint, conversation.raw) if self._sources.get(it.file) != source]
        free = [copy for copy in free if copy.file.is_file()]
        grown = [copy for copy in free if is_continued_by(copy, fingerprint, conversation.raw)]
        copy = max(grown or free, key=lambda copy: copy.receipt.passages, default=None)
        if copy and copy.file.samefile(source):
            raise OutputError("is itself the copy, and a source is never changed. Add the original log.", copy.file)
        if copy and not self._force:
            if not grown:
                raise KeptError("holds messages that the log no longer has, as after a rewind", copy)
            if not is_untouched(*copy):
                raise KeptError("was edited after it was added", copy)
        return copy

    def _withhold_from(self, kept: Copy, conversation: Conversation) -> None:
        """A copy that is not replaced still loses all that is now asked."""
        conversation.remember(conversation.clear())
        beside, settings = load_page_settings(kept.file), {}
        if (self._unlisted or self._is_newly_unlisted(conversation, kept)) and not beside.unlisted:
            settings["unlisted"] = True
        has = combined(beside, PageSettings(turns=kept.receipt.turns))
        if turn_ranges(due := combined(has, conversation.log.asked()).turns) != turn_ranges(has.turns):
            settings["turns"] = due
        changes = [setting(kept.file, settings)] if settings else []
        apply(changes)
        self._on_update(changes + update_copies(self.memory, conversation.fingerprint, conversation.raw))

    def _store(self, conversation: Conversation, earlier: Copy | None) -> Added:
        fingerprint, withheld = conversation.fingerprint, conversation.withheld
        if not self._force:
            conversation.require_no_lost_edits()
        beside = load_page_settings(earlier.file) if earlier else PageSettings()
        # A copy may have come since the log was opened, and one in doubt is in no record.
        receipts = [copy.receipt for copy in ([earlier] if earlier else self._copies.in_doubt(fingerprint))]
        lacks = NOTHING
        for receipt in receipts:
            conversation.require_same_numbers(receipt)
            lacks |= conversation.applicable(receipt.lacks - withheld.forgotten)
        excerpts = [PageSettings(turns=receipt.turns) for receipt in receipts]
        cleared = conversation.clear(beside, (lacks | self.memory.rules_of(self.place)).as_settings(), *excerpts)
        receipt = Receipt.of(fingerprint, cleared, conversation.receipt)
        data = with_receipt(cleared, receipt, is_edited=conversation.is_edited_copy)
        if earlier and not (self._force or withheld.forgotten.hidden) and _shows_more(earlier.file, data):
            raise KeptError(
                "hides a string that no setting on this machine names, and a new copy would show it", earlier
            )

        target, remarks = self._place(conversation, cleared, earlier, beside), []
        if earlier:
            settings = revision(conversation, cleared, beside)
            if self._is_newly_unlisted(conversation, earlier) and not beside.unlisted:
                settings["unlisted"] = True
            remarks = [f"The copy's settings now have `{key}`." for key in ("draft", "unlisted") if key in settings]
        else:
            settings = {} if page_settings_file(target).is_file() else page_table(cleared, conversation.log)
        if self._unlisted:  # A slug could be guessed.
            settings |= {"slug": None, "unlisted": True}
        if cleared.turns and cleared.turns != conversation.log.asked(beside).turns:
            remarks.append(f"It is an excerpt of turns {cleared.turns}, as before. For another, delete the copy first.")
        conversation.remember(cleared)
        changes = copy_changes(target, earlier.file if earlier else None, data, settings, cleared)
        apply(changes)

        self._copies.replace(earlier, Copy(target, read_receipt(target) or receipt))
        self._sources[target] = conversation.log.path
        place = replace(self.place, made_from=self._made_from(conversation, target))
        self.memory.remember_copy(fingerprint, target, place, replaces_edits=self._force)
        change = "added" if not earlier else "updated" if changes else "unchanged"
        moved = earlier is not None and earlier.file != target
        return Added(target, change, moved, cleared.findings, conversation.still_withheld(), tuple(remarks))

    def _made_from(self, conversation: Conversation, copy: Path) -> str:
        """By what the files hold, and never by their times alone, which a checkout changes."""
        log, withheld = conversation.log, self.memory.recall(conversation.fingerprint, conversation.raw)
        contents = [Stamp.take(str(file)).content for file in (copy, page_settings_file(copy))]
        return digest_of(contents, conversation.raw, ascii((log.in_force(), log.asked(), withheld.everything)))

    def _is_newly_unlisted(self, conversation: Conversation, copy: Copy) -> bool:
        """Only once, so that the user can list the copy again."""
        return conversation.log.own.unlisted and "unlisted" not in copy.receipt.holds

    def _place(self, conversation: Conversation, cleared: Cleared, earlier: Copy | None, beside: PageSettings) -> Path:
        """An earlier copy keeps its place, unless it is wanted elsewhere or its name tells what is now left out."""
        folder = earlier.file.parent if earlier and is_inside(earlier.file, self._to) else self._to
        stem = conversation.copy_name(cleared, earlier.file.stem if earlier else "", beside.title)
        is_in_the_way = earlier and folder != earlier.file.parent and is_taken(folder / f"{stem}.json")
        if not earlier or stem != earlier.file.stem or is_in_the_way:
            stem = self._free_name(stem)
        if self._unlisted and not re.search(rf"-[0-9a-f]{{{2 * TOKEN_BYTES}}}$", stem):
            stem += f"-{os.urandom(TOKEN_BYTES).hex()}"
        return folder / (stem + (earlier.file.suffix if earlier else ".json"))

    def _free_name(self, name: str) -> str:
        """`name`, or that with a number."""
        name = next(name for name in self._names_like(name) if fold(name) not in self._stems and name != "ssg")
        self._stems.add(fold(name))
        return name


def _shows_more(old: Path, new: bytes) -> bool:
    """Whether a new copy shows what the earlier one hides, as when that was stored on another machine."""
    with suppress(ValueError, RecursionError):  # An edit may have broken it.
        if b"[redacted:custom]" in (data := old.read_bytes()) and data != new:
            before, now = (hidden_in(texts_in(json.loads(each))) for each in (data, new))
            return bool(no_longer_hidden(before, now))
    return False

"""A content folder, and putting one conversation into it."""

import json
import re
import secrets
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

from ssg.add.copies import Copies, Copy, KeptError
from ssg.add.copy_settings import holds_remark, new_holds, page_table, revision, write_settings
from ssg.add.history import History
from ssg.errors import OutputError
from ssg.gate import Cleared, Conversation, Finding
from ssg.gate.names import TOKEN_BYTES
from ssg.gate.own_settings import links_from
from ssg.gate.receipt import Fingerprint, is_untouched, read_receipt, with_receipt
from ssg.gate.versions import no_longer_redacted, redactions, texts_in
from ssg.settings import PageSettings, Settings, combined, load_page_settings, page_settings_file
from ssg.settings.parsing import listed_files
from ssg.system.files import locked, patiently, write_file
from ssg.system.stamps import is_inside

Change = Literal["added", "updated", "unchanged"]
_FALLS_SHORT = "It still has parts that the log's settings or the flags now leave out."
_UNLISTED = "It is now unlisted, but its URL is as before."
_SHOWS_MORE = "It now has text that was redacted before. If the log has moved, its .toml file must too."


@dataclass(frozen=True, slots=True)
class Added:
    """What became of one conversation."""

    file: Path
    change: Change
    moved: bool
    findings: tuple[Finding, ...]
    still_omitted: tuple[str, ...]
    """What is left out only because an earlier `add` left it out."""
    remarks: tuple[str, ...] = ()


class ContentFolder(ExitStack):
    """Stores in `to`, or else in the site's content folder. A site has one copy of a conversation, in any subfolder.

    From the first conversation to the end of the `with` block, other commands that add to it must wait.
    """

    def __init__(
        self,
        settings: Settings,
        to: Path | None = None,
        *,
        unlisted: bool = False,
        force: bool = False,
        on_wait: Callable[[], None] = lambda: None,
    ) -> None:
        super().__init__()
        self._settings, self._unlisted, self._force, self._on_wait = settings, unlisted, force, on_wait
        self._to = to or Path(settings.content)
        self.root = Path(settings.content) if is_inside(self._to, settings.content) else self._to
        """The folder to build."""

    @cached_property
    def _copies(self) -> Copies:
        self.enter_context(locked(self.root, self._on_wait))
        return Copies(self.root)

    @cached_property
    def _history(self) -> History:
        history = History(self.root, self._copies.receipts())
        self.callback(lambda: history.save(self._copies.receipts()))
        return history

    def may_be_out_of_date(self, conversation: Conversation, site_file: Path | None) -> bool:
        """Whether it or any of its settings may have changed. This is far quicker than to clear it and compare."""
        log = conversation.log.path
        own = [file for file in map(page_settings_file, (log, *links_from(log))) if file.exists()]

        def is_current(copy: Copy) -> bool:
            files = [*own, page_settings_file(copy.file), *filter(None, [site_file])]
            files += [log, *(listed for file in files for listed in listed_files(file))]
            is_newest = all(copy.file.stat().st_mtime_ns > file.stat().st_mtime_ns for file in files if file.exists())
            return is_newest and (not own or is_untouched(*copy))  # An edit makes it newer, and applies nothing.

        return not any(map(is_current, self._copies.current(conversation.fingerprint)))

    def add(self, conversation: Conversation, *, discovered: bool = False) -> Added | None:
        """Store a cleared copy, or bring the earlier one up to date. What that left out stays out.

        If it comes `discovered`, with all of a folder or a project, a copy that was deleted stays so, and the result is
        None unless something changed.
        """
        fingerprint = conversation.fingerprint
        try:
            earlier = self._copies.earlier(fingerprint, conversation.log.path, force=self._force)
            if self._history.deleted(fingerprint) and discovered and not earlier:
                return None
            added = self._store(conversation, fingerprint, earlier)
            self._history.forget(fingerprint)
        except KeptError as kept:
            if remark := self._update_kept_copy(kept.copy, conversation):
                raise KeptError(kept.cause, kept.copy, remark) from None
            if discovered and self._copies.current(fingerprint):
                return None
            raise
        except (OSError, OutputError) as error:
            if not (cause := getattr(error.__cause__ or error, "strerror", None)):
                raise
            message = f"cannot be written: {cause}. Put that right, or choose another folder with --to."
            raise OutputError(message, self._to) from error
        return None if discovered and added.change == "unchanged" else added

    def _update_kept_copy(self, kept: Copy, conversation: Conversation) -> str:
        """Hold back a copy that is kept as far as is asked, and say what was done and what could not be."""
        asked, beside = conversation.log.asked(), load_page_settings(kept.file)
        holds = new_holds(asked, kept.receipt, beside)
        changes, remarks = dict.fromkeys(holds, True), [holds_remark(holds)] if holds else []
        if self._unlisted and not beside.unlisted and "unlisted" not in holds:
            changes["unlisted"] = True
            remarks.append(_UNLISTED)
        write_settings(kept.file, kept.file, changes, unlisted=False)
        if kept.receipt.falls_short_of(asked, beside) or conversation.finds_hidden(kept.file, beside):
            remarks.append(_FALLS_SHORT)
        return "".join(f" {remark}" for remark in remarks)

    def _store(self, conversation: Conversation, fingerprint: Fingerprint, earlier: Copy | None) -> Added:
        beside = load_page_settings(earlier.file) if earlier else PageSettings()
        receipts = [copy.receipt for copy in ([earlier] if earlier else self._copies.in_doubt(fingerprint))]
        if any(receipt.is_old for receipt in receipts):
            left_out = combined(beside, *(receipt.left_out for receipt in receipts))
            conversation.require_same_numbers(left_out, "Delete its earlier copy first.")
        cleared = conversation.clear(beside, *(receipt.left_out for receipt in receipts))
        receipt = fingerprint.receipt(cleared)
        still_omitted = tuple(receipt.beyond(conversation.log.in_force(beside), conversation.log.asked(beside)))

        target = self._place(conversation, cleared, earlier, beside)
        data = with_receipt(cleared, receipt)
        # The settings go first: a copy without them would be listed, or built although it is a draft.
        holds: tuple[str, ...] = ()
        if earlier:
            holds = new_holds(conversation.log.own, earlier.receipt, beside)
            changes = revision(conversation, cleared, beside, self._settings) | dict.fromkeys(holds, True)
        else:
            changes = {} if page_settings_file(target).is_file() else page_table(cleared, conversation.log)
        write_settings(target, earlier.file if earlier else target, changes, unlisted=self._unlisted)
        old = earlier.file.read_bytes().replace(b"\r\n", b"\n") if earlier else b""
        remarks = tuple(filter(None, (holds_remark(holds), _regained(old, data))))
        moved_from = earlier.file if earlier and earlier.file != target else None
        if not moved_from and old == data:
            change = "updated" if changes else "unchanged"
        else:
            change = "updated" if earlier else "added"
            write_file(target, data)
        if moved_from:
            patiently(Path.unlink, moved_from)
            page_settings_file(moved_from).unlink(missing_ok=True)
        self._copies.stored(Copy(target, read_receipt(target) or receipt), conversation.log.path, earlier)
        return Added(target, change, bool(moved_from), cleared.findings, still_omitted, remarks)

    def _place(self, conversation: Conversation, cleared: Cleared, earlier: Copy | None, beside: PageSettings) -> Path:
        """An earlier copy keeps its place, unless it is wanted elsewhere or its name tells what is now left out."""
        folder = earlier.file.parent if earlier and is_inside(earlier.file, self._to) else self._to
        stem = conversation.copy_name(cleared, earlier.file.stem if earlier else "", beside.title)
        if not earlier or stem != earlier.file.stem or (folder != earlier.file.parent and _is_taken(folder, stem)):
            stem = self._copies.free_name(stem)
        if self._unlisted and not re.search(rf"-[0-9a-f]{{{2 * TOKEN_BYTES}}}$", stem):
            stem += f"-{secrets.token_hex(TOKEN_BYTES)}"
        return folder / (stem + (earlier.file.suffix if earlier else ".json"))


def _regained(old: bytes, new: bytes) -> str:
    """A remark if a new copy shows what the earlier one had redacted."""
    with suppress(ValueError, RecursionError):  # An edit may have broken it.
        if old != new and b"[redacted:" in old:
            before, now = (redactions(texts_in(json.loads(each))) for each in (old, new))
            return _SHOWS_MORE if no_longer_redacted(before, now) else ""
    return ""


def _is_taken(folder: Path, stem: str) -> bool:
    return any((folder / f"{stem}{suffix}").exists() for suffix in (".json", ".toml"))

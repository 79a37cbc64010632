"""Taking out of a conversation's copies what has been withheld since they were stored. It needs no log."""

from collections.abc import Iterator
from itertools import count, filterfalse
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from ssg.add.copy_settings import revision, settings_change
from ssg.errors import OutputError, SourceError
from ssg.gate import Choice, Cleared, OpenLog, Source
from ssg.gate.copies import Copy
from ssg.gate.exclusions import Exclusions
from ssg.gate.fingerprint import Fingerprint
from ssg.gate.memory import Memory, Place, Withheld
from ssg.gate.receipt import Receipt, with_receipt
from ssg.model import Transcript
from ssg.settings import Settings, load_page_settings, page_settings_file
from ssg.system.changes import Change, apply, change_to


def update_copies(memory: Memory, fingerprint: Fingerprint, transcript: Transcript | None = None) -> list[Change]:
    """Bring its copies and those of its relatives up to date with what is withheld, and return what was changed."""
    return update_copies_to(memory.recall(fingerprint, transcript), memory, fingerprint)


def update_copies_to(withheld: Withheld, memory: Memory, fingerprint: Fingerprint) -> list[Change]:
    """The same, for a caller that has just recalled what is `withheld`."""
    done = _update_own(memory, fingerprint, withheld)
    for relative in memory.relatives_that_lack(fingerprint, withheld.exclusions):
        done += _update_own(memory, relative, memory.recall(relative))
    return done


def _update_own(memory: Memory, fingerprint: Fingerprint, withheld: Withheld) -> list[Change]:
    done: list[Change] = []
    for copy, place in withheld.copies:
        site = memory.settings_of(place)
        due = withheld.exclusions | Exclusions.of(site).hidden
        files = (copy.file, page_settings_file(copy.file))
        if not (due - copy.receipt.lacks) or memory.knows(*files, note=repr(due)):
            continue
        memory.remember(fingerprint, due - withheld.stand_ins)
        target, changes = _update(copy, site, due)
        apply(changes)
        if not changes:
            memory.know(*files, note=repr(due))
        elif target != copy.file:
            memory.remember_copy(fingerprint, target, Place(place.folder, place.site_file))
        done += changes
    return done


def copy_changes(
    target: Path, earlier: Path | None, data: bytes, settings: dict[str, Any], cleared: Cleared
) -> list[Change]:
    """What puts a copy and its settings in place. Stopped at any point, they leave a site that shows no more."""
    beside = settings_change(target, earlier or target, settings, cleared)
    copy = change_to(target, data)
    if copy.before is not None and copy.before.replace(b"\r\n", b"\n") == data:
        return list(filter(None, [beside]))
    if earlier == target:  # The settings may stop naming a string that the old copy has.
        return list(filter(None, [copy, beside]))
    # A copy without its settings would be listed, or built although it is a draft.
    old = [change_to(file, None) for file in (earlier, page_settings_file(earlier)) if file.exists()] if earlier else []
    return [*filter(None, [beside]), copy, *old]


def _update(copy: Copy, site: Settings, due: Exclusions) -> tuple[Path, list[Change]]:
    """The site's own omissions and an excerpt beside the copy are left to the build, so that they can be lifted."""
    beside = load_page_settings(copy.file)
    log = OpenLog(
        Source(copy.file.name, str(copy.file)),
        Settings(redact=site.redact),
        trial=replace(beside, turns="", system_prompt=True),
    )
    try:
        conversation = log.one(Choice(), lambda _rows: [0])
        cleared = conversation.clear(conversation.applicable(due).as_settings())
    except SourceError as error:
        cause = f"may still hold what you withheld, and cannot be cleaned: it {error.problem.message}"
        raise OutputError(f"{cause} Or delete the copy.", copy.file, error.problem.line) from error
    receipt = Receipt.of(copy.receipt, cleared, copy.receipt)
    data = with_receipt(cleared, receipt, is_edited=conversation.is_edited_copy)
    if (cleared.transcript, receipt.lacks) == (conversation.raw, copy.receipt.lacks):
        data = copy.file.read_bytes().replace(b"\r\n", b"\n")
    stem = conversation.copy_name(cleared, copy.file.stem, beside.title)
    target = copy.file
    if stem != copy.file.stem:
        target = next(filterfalse(is_taken, map(copy.file.with_stem, numbered(stem))))
    return target, copy_changes(target, copy.file, data, revision(conversation, cleared, beside), cleared)


def numbered(name: str) -> Iterator[str]:
    """`name`, then `name-2` and so on."""
    yield name
    yield from (f"{name}-{number}" for number in count(2))


def is_taken(copy: Path) -> bool:
    """Whether there is such a copy, or settings for one."""
    return copy.exists() or page_settings_file(copy).exists()

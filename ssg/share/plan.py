"""What a share of one conversation would send, given what its link has shown before."""

from collections.abc import Iterator

import msgspec

from ssg.errors import Problem, SourceError
from ssg.gate import Conversation
from ssg.gate.receipt import Fingerprint, Receipt, is_untouched, read_receipt
from ssg.gate.sent import SentRecord
from ssg.settings import PageSettings, load_page_settings, page_settings_file
from ssg.share.destination import Destination, Parcel
from ssg.share.share_list import shares
from ssg.share.sharing import Sent, prepare, send


def require_no_draft(conversation: Conversation) -> None:
    log = conversation.log
    if log.own.draft:
        is_own = load_page_settings(log.path).draft
        file = page_settings_file(log.path).name if is_own else "the settings of the log that it stands for"
        raise SourceError(f"is a draft, so it is held back. Take `draft` out of {file} to share it.", log.path)


class SharePlan:
    """What the last version left out stays out. Only a `new_excerpt` can choose other turns."""

    def __init__(self, conversation: Conversation, destination: Destination, *, new_excerpt: bool) -> None:
        self._log = log = conversation.log
        self._added = added = read_receipt(log.path) if log.is_stored else None
        self.offer = prepare(destination, _key(conversation.fingerprint, added))
        self.before = SentRecord.read(self.offer.earlier.record) if self.offer.earlier else None
        left_out = PageSettings()
        if self.before:
            left_out = self.before.receipt.left_out
            if self.before.receipt.is_old:
                conversation.require_same_numbers(left_out, "Unshare its copy first.")
        if new_excerpt:
            left_out = msgspec.structs.replace(left_out, turns="")
        self.cleared = conversation.clear(left_out).unlisted()
        self._receipt = conversation.fingerprint.receipt(self.cleared)
        if added:
            self._receipt = self._receipt.within(added)

    def warnings(self) -> Iterator[Problem]:
        """Of what the link has kept back by means that the list of shares cannot repeat."""
        if not self.before:
            return
        file = str(self._log.folder / self.cleared.name)
        if number := self.before.no_longer_redacted(self.cleared):
            things = "1 thing" if number == 1 else f"{number:,} things"
            advice = "Unless you meant that, share it with the same ssg.toml, and the same .toml file beside it."
            yield Problem(f"shows {things} that the shared version has redacted. {advice}", file)
        if self.before.edited and not self._added:
            advice = "To keep them, share that copy."
            yield Problem(f"lacks your edits to the copy that the shared version was made from. {advice}", file)

    def still_left_out(self) -> list[str]:
        """In words, what stays out only because an earlier version lacked it."""
        lacking = self._added.left_out if self._added else PageSettings()
        return list(self._receipt.beyond(self._log.in_force(lacking), self._log.asked(lacking)))

    def needs_fresh_link(self) -> bool:
        """Whether an earlier revision, which stays readable, may show what this version leaves out."""
        if not (self.offer.earlier and self.offer.outlook.keeps_revisions):
            return False
        return self.before is None or bool(self.before.withdrawn(self.cleared))

    def send(self, title: str, texts: dict[str, str], *, fresh: bool) -> Sent:
        kept = [self.before] if self.before and self.offer.outlook.keeps_revisions and not fresh else []
        is_edited = self._added is not None and not is_untouched(self._log.path, self._added)
        record = SentRecord.of(self._receipt, self.cleared, *kept, edited=is_edited)
        return send(self.offer, Parcel(title, record=msgspec.to_builtins(record), **texts), fresh=fresh)


def _key(fingerprint: Fingerprint, added: Receipt | None) -> str:
    """What the list of shares knows this conversation by, however it has grown. A copy goes by its log's."""
    if fingerprint.id:
        return (added or fingerprint).conversation
    records = ((out.key, SentRecord.read(out.record)) for out in shares())
    grown = (key for key, it in records if it and fingerprint.is_grown_from(it.receipt))
    return next(grown, added.outline if added else fingerprint.whole)

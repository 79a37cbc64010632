"""Whether a site that was just built may be published, and what must go with it."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from ssg.add.updating import update_copies_to
from ssg.check import check
from ssg.gate import Source, without_hidden_text
from ssg.gate.copies import Copy
from ssg.gate.exclusions import NOTHING, Exclusions
from ssg.gate.fingerprint import Fingerprint
from ssg.gate.memory import Memory, Place
from ssg.gate.receipt import read_receipt
from ssg.gate.sent import SentRecord
from ssg.rendering.readable import readable_text
from ssg.settings import Settings, rules_for_check
from ssg.share.errors import ShareError
from ssg.share.pages import path_of
from ssg.share.share_list import Share, amend, shares
from ssg.share.site import SitePlan, publish_site
from ssg.site import BuildResult
from ssg.system.changes import Change


def require_publishable(
    result: BuildResult, settings: Settings, skip: Sequence[str], on_finding: Callable[[object], None]
) -> None:
    """Refuse after an error, a warning about a page's settings, or a failed check."""
    if not result.ok:
        raise refusal("the build had an error")
    if any(problem.about_settings for problem in result.problems):
        raise refusal("a page's settings or its name may not do what you meant")
    output, jobs = Path(settings.output), os.cpu_count() or 1
    report = check(
        output, skip=skip, redact=rules_for_check(settings), base_url=settings.base_url, jobs=jobs, cached=True
    )
    for finding in report.findings:
        on_finding(finding)
    if not report.ok:
        raise refusal("the site does not pass `ssg check`")


def require_seen(plan: SitePlan) -> None:
    """Refuse to undo what was published from another checkout."""
    if plan.unseen:
        pages = ", ".join(plan.unseen[:5]) + (f" and {len(plan.unseen) - 5:,} more" if plan.unseen[5:] else "")
        raise ShareError(
            f"Nothing was published, as {plan.branch} was last published from somewhere that this checkout has not "
            f"seen, and this would add, change or remove {pages}. Pull those changes into your content, or add --force."
        )


def refusal(cause: str) -> ShareError:
    return ShareError(f"Nothing was published, as {cause}. Put that right, and run this again.")


def sources_to_review(built: Sequence[tuple[Source, Sequence[str]]], plan: SitePlan) -> list[Source]:
    """Of the sources, each with the URLs of its pages, those that have a new or changed page."""
    first_pages = {re.sub(r"~\d+(?=\.html$)", "", path) for path in (*plan.new, *plan.changed)}
    return [source for source, urls in built if not first_pages.isdisjoint(urls)]


def stale_shares(plan: SitePlan, settings: Settings, memory: Memory) -> Iterator[Share]:
    """The pages that were shared on this branch, and that show something which has been withheld since."""
    branch = plan.branch
    for share in shares():
        file = branch.tip.files.get(path_of(share.name)) if share.place == branch.place else None
        if not file or not (record := SentRecord.read(share.record)):
            continue
        fingerprint = Fingerprint.at(record.receipt, has_id=share.key == record.receipt.conversation)
        lacks = NOTHING if share.pending else record.receipt.lacks  # The last version may not have arrived.
        due = (memory.recall(fingerprint).everything | Exclusions.of(settings).hidden) - lacks
        text = readable_text(branch.read(file)) if due.hidden else ""
        if due - due.hidden or without_hidden_text(text, due.as_settings().redact) != text:
            yield share


def publish(
    plan: SitePlan,
    stale: Sequence[Share],
    conversations: Iterable[tuple[Source, Fingerprint]],
    settings: Settings,
    site: Place,
    on_update: Callable[[list[Change]], None],
) -> None:
    """Remember what was in force for the site's `conversations`, bring their copies up to date, and push."""
    memory, of_site = Memory(), Exclusions.of(settings)
    for source, fingerprint in conversations:
        memory.remember_published(fingerprint, of_site)
        withheld, file = memory.recall(fingerprint), Path(source.path).absolute()
        receipt = read_receipt(file) if withheld.exclusions and not file.is_symlink() else None
        if receipt and fingerprint.matches(receipt) and Copy(file, receipt) not in dict(withheld.copies):
            memory.remember_copy(fingerprint, file, site)
            withheld = memory.recall(fingerprint)
        if withheld.exclusions:
            on_update(update_copies_to(withheld, memory, fingerprint))
    publish_site(plan, without=[path_of(share.name) for share in stale])
    if stale:
        amend(drop=[share.name for share in stale])

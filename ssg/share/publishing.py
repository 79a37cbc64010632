"""Whether a site that was just built may be published, and which of its logs the sender must review."""

import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path

from ssg.check import check
from ssg.gate import Source
from ssg.settings import Settings
from ssg.share.errors import ShareError
from ssg.share.site import SitePlan
from ssg.site import BuildResult


def require_publishable(
    result: BuildResult, settings: Settings, skip: Sequence[str], on_finding: Callable[[object], None]
) -> None:
    """Refuse after an error, a warning about a page's settings, or a failed check."""
    if not result.ok:
        raise _refusal("the build had an error")
    if any(problem.about_settings for problem in result.problems):
        raise _refusal("a page's settings may not do what you meant")
    report = check(
        Path(settings.output), skip=skip, redact=settings.redact, base_url=settings.base_url, jobs=os.cpu_count() or 1
    )
    for finding in report.findings:
        on_finding(finding)
    if not report.ok:
        raise _refusal("the site does not pass `ssg check`")


def sources_to_review(built: Sequence[tuple[Source, Sequence[str]]], plan: SitePlan) -> list[Source]:
    """Of the sources, each with the URLs of its pages, those that have a new or changed page."""
    first_pages = {re.sub(r"~\d+(?=\.html$)", "", path) for path in (*plan.new, *plan.changed)}
    return [source for source, urls in built if not first_pages.isdisjoint(urls)]


def _refusal(cause: str) -> ShareError:
    return ShareError(f"Nothing was published, as {cause}. Put that right, and run this again.")

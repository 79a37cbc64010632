"""What a careful sender should look at in a `Cleared`. Nothing here ever holds a value that was removed."""

from collections.abc import Iterable
from itertools import chain

from ssg.gate import Cleared
from ssg.review import calls, contents, hosts, people, records, removed, strings
from ssg.review.items import Item, items_of_page, merged
from ssg.review.page_parts import parts_of
from ssg.review.people import home_names
from ssg.review.report import as_json, as_text

__all__ = ["Item", "as_json", "as_text", "home_names", "merged", "review"]


def review(cleared: Cleared, *, names: Iterable[str] = (), stored: bool = False) -> tuple[Item, ...]:
    """The things to look at, most serious first, without those that `[redact] allow` resolves.

    `names` are the sender's own, such as `home_names` gives. Only those that are still in the text are named.
    A `stored` copy is shared whole, with the text that its page cuts short.
    """
    parts = list(parts_of(cleared))
    occurrences = chain(
        removed.occurrences(parts, cleared.findings),
        strings.occurrences(parts, cleared.settings.redact.allow),
        hosts.occurrences(parts),
        people.occurrences(parts, names),
        records.occurrences(parts, is_benchmark=bool(cleared.transcript.task or cleared.transcript.verdict)),
        calls.occurrences(parts, cleared.transcript.cwd),
        contents.images(parts),
        contents.unshown(parts, cleared.settings.output_lines if stored else 0),
    )
    return items_of_page(occurrences, cleared.settings.redact.allow)

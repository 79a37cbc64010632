"""What a careful sender should look at in a `Cleared`. Nothing here ever holds a value that was removed."""

from collections.abc import Iterable
from itertools import chain

from ssg.gate import Cleared
from ssg.review import calls, contents, hosts, people, removed, strings
from ssg.review.items import Item, gathered, merged
from ssg.review.page_parts import parts_of
from ssg.review.people import home_names
from ssg.review.report import as_json, as_text

__all__ = ["Item", "as_json", "as_text", "home_names", "merged", "review"]


def review(cleared: Cleared, *, names: Iterable[str] = (), stored: bool = False) -> tuple[Item, ...]:
    """The things to look at, most serious first, without those that `[redact] allow` resolves.

    `names` are the sender's own, such as `home_names` gives. Only those that are still in the text are named.
    A `stored` copy is shared whole, with the text that its page cuts short.
    """
    spots = list(parts_of(cleared))
    occurrences = chain(
        removed.occurrences(spots, cleared.findings),
        strings.occurrences(spots, cleared.settings.redact.allow),
        hosts.occurrences(spots),
        people.occurrences(spots, names),
        calls.occurrences(spots, cleared.transcript.cwd),
        contents.images(spots),
        contents.unshown(spots, cleared.settings.output_lines if stored else 0),
    )
    return gathered(occurrences, cleared.settings.redact.allow)

"""Footnotes. A note stays where it was written, under the label that it was given, and links back to its first mention.

A message is rendered without knowing its page, so its ids come from its text, and `unique_ids` tells copies apart.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from hashlib import sha256

from ssg.rendering.text.characters import escape_text

_ANCHOR = re.compile(r'<a id="(_fn-[\w-]+)"(?: href="(#_fn-[\w-]+)")?')


class Footnotes:
    """The notes of one message."""

    def __init__(self, message: str, labels: Iterable[str]) -> None:
        labels = list(labels)
        scope = sha256(message.encode()).hexdigest()[:10] if labels else ""
        self._ids = {label: f"_fn-{scope}-{number}" for number, label in enumerate(labels, 1)}
        self._mentions: defaultdict[str, int] = defaultdict(int)
        self._written: set[str] = set()

    def __contains__(self, label: str) -> bool:
        return label in self._ids

    def mention(self, label: str, *, linked: bool) -> str:
        """`linked` is true within a link, where there can be no other."""
        html = f"[{escape_text(label)}]"
        if not linked:
            self._mentions[label] += 1
            html = f'<a id="{self._ids[label]}-at{self._mentions[label]}" href="#{self._ids[label]}">{html}</a>'
        return f'<sup class="footnote-mark">{html}</sup>'

    def label(self, label: str) -> str:
        """What stands before a note. Of two notes with one label, mentions lead to the first."""
        html = f"[{escape_text(label)}]"
        if label in self._written:
            return f"<span>{html}</span>"
        self._written.add(label)
        back = f' href="#{self._ids[label]}-at1"' if self._mentions[label] else ""
        return f'<a id="{self._ids[label]}"{back}>{html}</a>'


def unique_ids(page: str) -> str:
    """The page, with the footnotes of each further copy of a message given ids of their own."""
    seen: Counter[str] = Counter()

    def numbered(anchor: re.Match[str]) -> str:
        seen[anchor[1]] += 1
        copy = f"-copy{seen[anchor[1]]}" if seen[anchor[1]] > 1 else ""
        return f'<a id="{anchor[1]}{copy}"' + (f' href="{anchor[2]}{copy}"' if anchor[2] else "")

    return _ANCHOR.sub(numbered, page) if '"_fn-' in page else page

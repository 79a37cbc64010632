"""What no rule can read, and what no reader of the page sees: images, and the middle of long output."""

from collections.abc import Iterable, Iterator
from hashlib import blake2s

from ssg.model import File, Notice, ToolCall
from ssg.review.items import Item, Occurrence
from ssg.review.page_parts import PagePart

# A page also cuts output past this many characters for each line that it allows.
_LINE_WIDTH = 200


def images(parts: Iterable[PagePart]) -> Iterator[Occurrence]:
    for part in parts:
        call = part.record if isinstance(part.record, ToolCall) else None
        for file in call.files if call else (part.record,):
            if isinstance(file, File) and file.data:
                name = file.name or (call and (call.target if call.kind == "read" else f"from {call.tool_name}"))
                words = f"{(name or 'attached').rpartition('/')[2]} ({max(1, round(len(file.data) / 1000)):,} kB)"
                allow = f"image: {blake2s(file.data, digest_size=4).hexdigest()}"
                yield Occurrence(Item(kind="image", seriousness="medium", words=words, allow=allow), part)


def unshown(parts: Iterable[PagePart], limit: int) -> Iterator[Occurrence]:
    """The text that a page leaves out at `limit` lines. A limit of 0 leaves out none."""
    for part in parts if limit else ():
        if size := sum(_clipped_size(text, limit) for text in _clippable_texts(part)):
            words, allow = "characters from the middle of long output", f"text beyond {limit} lines"
            yield Occurrence(Item(kind="unshown", seriousness="low", words=words, count=size, allow=allow), part)


def _clippable_texts(part: PagePart) -> Iterator[str]:
    """The texts that a page would cut short."""
    record = part.record
    if isinstance(record, ToolCall):
        yield record.output if record.kind != "subagent" else ""
        yield from ("\n".join(hunk.text for hunk in change.hunks) for change in record.changes)
    elif isinstance(record, File) or (isinstance(record, Notice) and record.kind in ("shell", "command", "error")):
        yield record.text


def _clipped_size(text: str, limit: int) -> int:
    lines = text.strip("\n").split("\n")
    middle = lines[limit - limit // 4 : len(lines) - limit // 4]
    return max(sum(map(len, middle)) + len(middle), len(text) - limit * _LINE_WIDTH)

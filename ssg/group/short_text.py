"""Text made short: counts and previews."""

import re

_LINE = re.compile(r"[^\n]+")
_LINK = re.compile(r"!?\[(?!redacted:)([^\[\]]*)\]\([^()\s]*\)")
_MARKS = re.compile(r"^(?:#{1,6}(?:\s+|$)|>\s*|(?:`{3,}+(?!.*`)|~~~).*)|\*\*|`|\[Image #\d+\]|\\$")
_UNSEEN = (
    r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)"
    r"|[\x00-\x08\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]"
)


def visible(text: str) -> str:
    """Without terminal colours and control characters, which take no room."""
    return text if text.isprintable() else re.sub(_UNSEEN, "", text)


def count(number: int, noun: str, plural: str = "") -> str:
    """`1 file`, `1,200 files`."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def shorten(text: str, limit: int) -> str:
    """`text` on one line of at most `limit` characters, cut between words where it can be."""
    line = " ".join(visible(text[: limit * 16]).split())
    if len(line) <= limit:
        return line
    space = line.rfind(" ", limit // 2, limit)
    return line[: space if space > 0 else limit - 1].rstrip(" ,;:.") + "…"


def first_line(markdown: str, limit: int = 140) -> str:
    """The first line that says something, without its Markdown marks."""
    for match in _LINE.finditer(markdown):
        line = _MARKS.sub("", _LINK.sub(r"\1", match[0].strip()[: limit * 8]))
        if line.strip(" \t-=*_#"):
            return shorten(line, limit)
    return ""


def opening(markdown: str, limit: int) -> str:
    """The start of a text as one line, without its Markdown marks."""
    return shorten(" ".join(first_line(line, limit * 2) for line in markdown[: limit * 8].split("\n")), limit)

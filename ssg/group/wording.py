"""Text made short: counts, previews and paths."""

import re
from functools import lru_cache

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


def is_request(kind: str, title: str) -> bool:
    """Whether a notice is a slash command with a request in it, as stored copies of release 1.0 hold them."""
    return kind == "command" and len(title.split(maxsplit=4)) > 4


def relative_path(path: str, cwd: str) -> str:
    """`path` relative to the project's folder, if it is inside it. Either may be a Unix or a Windows path."""
    folder = cwd.rstrip("/\\").replace("\\", "/")
    if folder and path.replace("\\", "/").startswith(folder + "/"):
        return path[len(folder) + 1 :] or "."
    return "." if folder and path.replace("\\", "/") == folder else path.removeprefix("./") or path


def relative_paths(text: str, cwd: str) -> str:
    """`text` with the project's folder taken off the paths in it, and off a leading `cd`."""
    folder = cwd.rstrip("/\\")
    if not folder or folder not in text:
        return text
    leading_cd, in_path = _places_of(folder)
    return in_path.sub("", text[moves.end() :] if (moves := leading_cd.match(text)) else text)


@lru_cache(maxsize=16)
def _places_of(folder: str) -> tuple[re.Pattern[str], re.Pattern[str]]:
    cwd = re.escape(folder)
    in_path = rf"""{cwd}(?<![^\s"'=(](?s:.){{{len(folder)}}})[/\\](?=[\w.])"""  # Quick, as it starts with plain text.
    return re.compile(rf"""cd ["']?{cwd}/?["']? *&& *"""), re.compile(in_path)


def file_name(path: str) -> str:
    """The last part of a Unix or Windows path."""
    return re.split(r"[/\\]", path.rstrip("/\\"))[-1] or path

"""Readable URLs that are safe on every system and host, and never the same for two pages."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from itertools import count
from typing import Any

from ssg.system.stamps import name_digest

INDEX_JSON = "index.json"
FEED = "feed.atom"
_MAX_BYTES = 120
_DEVICE = re.compile(r"(con|prn|aux|nul|com[0-9¹²³]|lpt[0-9¹²³])(?=\.|$)", re.IGNORECASE)
_TOP_PAGES = ("404", "search")
_TOP_FOLDERS = ("assets", "pagefind", "sitemap.xml", FEED, INDEX_JSON)


def slug(text: str) -> str:
    """One name for a file or folder. Letters and digits of any script stay, as do `-`, `_` and `.`."""
    kept = "".join(char if _is_safe(char) else " " for char in unicodedata.normalize("NFC", text))
    words = kept.split()
    if words != [kept]:
        words = [word.strip("-") for word in words]
    # Hosts hide names that start with a dot or an underscore, and Windows drops a last dot.
    name = "-".join(filter(None, words)).lstrip("._").rstrip(".")
    if len(name.encode()) > _MAX_BYTES:
        name = f"{name.encode()[: _MAX_BYTES - 7].decode(errors='ignore')}-{name_digest(name)[:6]}"
    return _DEVICE.sub(r"\1_", name, count=1) if _DEVICE.match(name) else name or "untitled"


def url_for(path: str) -> str:
    """The URL that a page asks for: `a/b.html` for `a/b`."""
    *folders, name = [slug(part) for part in path.split("/") if part not in ("", ".", "..")] or [slug("")]
    folders = [f"{folder[:-5]}-html" if folder.lower().endswith(".html") else folder for folder in folders]
    if folders and fold(folders[0]) in _TOP_FOLDERS:
        folders[0] += "-2"
    return "/".join([*folders, f"{name}.html"])


def part_url(url: str, number: int) -> str:
    """`a/b.html` for the first part of a page, then `a/b~2.html` and so on. No source's URL holds a `~`."""
    return url if number == 1 else f"{url.removesuffix('.html')}~{number}.html"


def search_text_url(url: str) -> str:
    """Where a site keeps what search indexes of the transcript at `url`."""
    return f"assets/search/{name_digest(url)}.gz"


def conversation_name(title: str, identity: str) -> str:
    """The name of one conversation in its file's folder. It owes nothing to its place, so the file can grow."""
    words = re.sub(r"['’]", "", title[:200].lower()).replace(".", " ")
    name = slug(words)
    if len(name) > 60:
        name = name[:61].rpartition("-")[0] or name[:60]
    return f"{name}-{name_digest(identity)[:6]}" if identity else name


class Numbering:
    """Tells apart the conversations of one file that have the same name, in the order in which they come."""

    def __init__(self) -> None:
        self._counts: dict[str, int] = {}

    def unique(self, asked_for: str) -> str:
        url = asked_for
        while fold(url) in self._counts or is_reserved(url):
            number = self._counts[fold(asked_for)] = self._counts.get(fold(asked_for), 1) + 1
            url = f"{asked_for.removesuffix('.html')}-{number}.html"
        self._counts[fold(url)] = 1
        return url


def assign(wanted: Sequence[str], rank: Callable[[int], Any] = lambda index: 0) -> list[str]:
    """Of those that ask for one URL, the first of the lowest `rank` has it, and the others get a number.

    Letter case tells no two apart.
    """
    spellings: dict[str, str] = {}
    wanted = [_respelt(asked_for, spellings) for asked_for in wanted]
    asked = set(map(fold, wanted))
    taken: set[str] = set()
    numbers: dict[str, count[int]] = {}
    urls = list(wanted)
    for index in sorted(range(len(wanted)), key=rank):
        url = asked_for = wanted[index]
        if fold(asked_for) in taken or is_reserved(asked_for):
            numbered = (
                f"{asked_for.removesuffix('.html')}-{n}.html" for n in numbers.setdefault(fold(asked_for), count(2))
            )
            url = next(url for url in numbered if fold(url) not in asked)
            asked.add(fold(url))
        taken.add(fold(url))
        urls[index] = url
    return urls


def is_reserved(url: str) -> bool:
    """Whether one of the site's own pages has this URL."""
    path = fold(url).removesuffix(".html")
    return path in _TOP_PAGES or path.rpartition("/")[2] == "index"


def is_transcript(path: str) -> bool:
    """Whether this file of a site is a transcript's first page. Later pages and most lists have a `~`."""
    return path.endswith(".html") and "~" not in path and not is_reserved(path)


def fold(url: str) -> str:
    """The form in which two URLs are equal if any file system takes them for the same."""
    return url.lower() if url.isascii() else unicodedata.normalize("NFD", url.upper().casefold())


def _respelt(url: str, spellings: dict[str, str]) -> str:
    """`url` with each folder spelt as it was first met."""
    *folders, name = url.split("/")
    path = ""
    for folder in folders:
        path = spellings.setdefault(fold(f"{path}{folder}/"), f"{path}{folder}/")
    return path + name


def _is_safe(char: str) -> bool:
    category = unicodedata.category(char)
    return char in "-_." or category[0] in "LMN" or (category == "So" and char != "\ufffd")

"""The markers that ChatGPT's page turns into citations, names and widgets, turned into Markdown."""

from __future__ import annotations

import re
from urllib.parse import unquote

from ssg.model import File, Source
from ssg.readers.common.content.citations import link, unique, web_source
from ssg.readers.common.opening.json_text import parse_json
from ssg.readers.common.values import Record, as_dict, as_int, as_str, dicts, dig, first_str

_MARKER = re.compile(
    r"\ue200[^\ue200\ue201]*\ue201"
    r"|\ue200\w{0,30}(?:\ue202[^\s\ue200\ue202]*)*"  # Cut short.
    r'|【(?:\d{1,9}(?::\d{1,9})?†|\{")[^【】]*】'
    r"|(?:&#8203;)?(?:``)?【oaicite:\d{1,9}】(?:``)?(?:&#8203;)?"
    r"|:?contentReference\[oaicite:\d{1,9}\]\{index=\d{1,9}\}"
    r"|\{\{file:file[-_]\w{1,64}\}\}"
)
_MARKER_SIGNS = ("\ue200", "【", "[oaicite:", "{{file:")  # Each marker has one, and most text has none.
_STRAY = re.compile(r"[\ue200-\ue206]|【\d{1,9}†")
_PAGE_LINK = re.compile(r"【\d{1,9}†([^【】†]*)(?:†[^【】]*)?】")
_SANDBOX_LINK = re.compile(r"!?\[([^\[\]\n]*)\]\(<?sandbox:((?:[^()<>\n]|\([^()\n]*\)){1,500})>?\)")
_WRITING = re.compile(r"^:::writing\b([^\n]*)\n((?:(?!:::)[^\n]*\n?)*+)(?::::[ \t]*$)?", re.M)
_WRITING_TITLE = re.compile(r'\b(?:title|subject)="([^"]+)"')
_LISTS = ("nav_list", "navlist")


def plain_text(text: str) -> str:
    """Text that cites nothing, such as a page that was opened. Its numbered links keep their words."""
    return resolve(_PAGE_LINK.sub(r"\1", text), {})[0]


def resolve(text: str, metadata: Record) -> tuple[str, list[Source]]:
    """The text with no marker left, and the pages that it cites."""
    markers = list(_MARKER.finditer(text)) if any(sign in text for sign in _MARKER_SIGNS) else []
    references = _references(markers, metadata)
    pieces: list[str] = []
    links: dict[str, str] = {}
    sources: list[Source | None] = []
    position = 0
    for marker in markers:
        reference = references.get(marker[0], {})
        pages = _pages(reference)
        sources += map(web_source, pages)
        before = _STRAY.sub("", text[position : marker.start()])
        words = _words(marker[0], reference, pages)
        position = marker.end()
        # Citations that follow one another share a pair of brackets.
        if words or before.strip(" "):
            pieces += [_bracketed(links), before if words else before.rstrip(" "), words]
            links = {}
        if not words:
            links |= {page["url"]: link(page["url"], first_str(page, "attribution")) for page in pages}
    pieces += [_bracketed(links), _STRAY.sub("", text[position:])]
    for reference in dicts(metadata.get("content_references")):
        sources += map(web_source, dicts(reference.get("sources")))
    return "".join(pieces), unique(sources)


def unfence_drafts(text: str) -> str:
    """A draft, such as an email, stands between `:::writing{…}` and `:::`. Its words stay, under its title."""

    def draft(found: re.Match[str]) -> str:
        title = _WRITING_TITLE.search(found[1])
        return (f"**{title[1]}**\n\n" if title else "") + found[2]

    return _WRITING.sub(draft, text) if ":::writing" in text else text


def unlink_files(text: str) -> tuple[str, list[File]]:
    """Links into the sandbox lead nowhere, so each becomes its words, and a file of which we have only the name."""
    if "sandbox:" not in text:
        return text, []
    names = dict.fromkeys(unquote(found[2].rpartition("/")[2]) for found in _SANDBOX_LINK.finditer(text))
    return _SANDBOX_LINK.sub(r"\1", text), [File(name=name) for name in names if name]


def _references(markers: list[re.Match[str]], metadata: Record) -> dict[str, Record]:
    """What each marker stands for. The older `citations` give only offsets, which an emoji can put out."""
    citations = dicts(metadata.get("citations"))
    at = {marker.start(): marker[0] for marker in markers}
    if len(citations) == len(markers):
        names = list(at.values())
    else:
        names = [at.get(as_int(citation.get("start_ix")) or 0, "") for citation in citations]
    found = {name: as_dict(citation.get("metadata")) for name, citation in zip(names, citations, strict=True)}
    for reference in dicts(metadata.get("content_references")):
        name = as_str(reference.get("matched_text"))
        if not found.get(name) or _pages(reference):
            found[name] = reference
    return found


def _pages(reference: Record) -> list[Record]:
    items = dicts(reference.get("items")) or dicts(reference.get("fallback_items")) or [reference]
    items = items + [as_dict(image.get("image_result")) or image for image in dicts(reference.get("images"))]
    pages = [page for item in items for page in (item, *dicts(item.get("supporting_websites")))]
    return [page for page in pages if web_source(page)]


def _words(marker: str, reference: Record, pages: list[Record]) -> str:
    """What a marker adds to the prose. A citation adds nothing but its links."""
    kind, _, rest = marker.strip("\ue200\ue201").partition("\ue202")
    label, _, address = rest.partition("\ue202")
    if kind in _LISTS or reference.get("type") in _LISTS:
        items = "".join(f"\n- {link(page['url'], first_str(page, 'title'))}" for page in pages)
        return items and f"\n\n{_STRAY.sub('', label)}\n{items}\n\n"
    if kind.endswith("entity"):
        words = as_str(dig(parse_json(label), 1)) or first_str(reference, "name", "alt")
    elif kind in ("url", "link", "video", "link_title"):
        page = web_source({"url": address}) or web_source(reference.get("item")) or web_source(dig(pages, 0))
        words = link(page.url, label) if page else label
    elif marker.startswith("{{"):
        words = first_str(reference, "name")
    else:
        words = "" if pages or kind.endswith("cite") else first_str(reference, "alt")
    return _STRAY.sub("", words)


def _bracketed(links: dict[str, str]) -> str:
    return f" ({', '.join(links.values())})" if links else ""

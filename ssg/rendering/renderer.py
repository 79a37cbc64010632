"""Makes the pages of a site: gathers the variables of each and hands them to the theme."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import filterfalse
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from ssg.errors import Problem
from ssg.gate import Cleared
from ssg.group import Document, as_document, document
from ssg.lists import words as list_words
from ssg.lists.entry import IndexEntry
from ssg.lists.facets import list_url, listed
from ssg.lists.trail import HOME, Trail, trail_of
from ssg.rendering.assets import COPY_SCRIPT, STYLESHEET, PageAssets, ThemeAssets
from ssg.rendering.filters import FILTERS
from ssg.rendering.navigation import NetDiffAnchors, Outline, Pager
from ssg.rendering.templates import Templates
from ssg.rendering.text import unique_ids
from ssg.rendering.theme import Theme, read_file
from ssg.settings import Settings
from ssg.urls import FEED, INDEX_JSON, part_url

if TYPE_CHECKING:
    from ssg.group.change import ShownChange
    from ssg.lists.page import IndexPage

SITEMAP_SIZE = 50_000
"""The most addresses that the sitemap protocol allows in one file."""
_SEARCH_SCRIPT = "search.js"
_RIGHT_TO_LEFT = re.compile(r"(?i)(?:ar|arz|ary|ckb|dv|fa|he|ks|ps|sd|syr|ug|ur|yi|\w+-arab|\w+-hebr)(?:-(?!latn)\w+)*")

Files = Iterator[tuple[str, bytes]]


class Renderer:
    """Renders with one theme and one site's settings."""

    def __init__(self, theme: Theme, settings: Settings) -> None:
        self._theme = theme
        self._settings = settings
        self._templates = Templates(theme, FILTERS)
        self._assets = ThemeAssets(theme)

    def template_faults(self) -> list[Problem]:
        """What is wrong with the theme's templates, whether or not a page uses them."""
        return list(self._templates.faults())

    def entry(self, transcript: Cleared | Document) -> IndexEntry:
        """What the index says of a transcript."""
        from ssg.rendering.index import entry_of

        return entry_of(as_document(transcript))

    def search_document(self, whole: Document, entry: IndexEntry) -> bytes:
        """What search indexes of a transcript."""
        from ssg.rendering.search import search_document

        return _encoded(search_document(whole, entry, self._language(self._settings)))

    def transcript(self, transcript: Cleared | Document) -> Files:
        """A transcript's pages in a site, each after the images that it shows."""
        whole = as_document(transcript)
        assets, trail = PageAssets(self._assets, _root(whole.header.url)), trail_of(whole.cleared)
        written: set[str] = set()
        anchors = NetDiffAnchors()
        for number, variables in enumerate(_parts(whole), 1):
            url = part_url(whole.header.url, number)
            variables |= {"trail": trail, "net_diff_anchors": anchors}
            draw = partial(self._page, "transcript.html", url, assets, variables)
            html = anchors.first_page(draw) if number == 1 else draw()
            yield from ((name, data) for name, data in assets.media.items() if name not in written)
            written.update(assets.media)
            assets.media.clear()
            yield url, _encoded(html)

    def single_file(self, cleared: Cleared | Document) -> str:
        """A transcript as one page that needs no other file, however long it is."""
        variables = next(_parts(as_document(cleared, one_page=True)))
        return self._alone("transcript.html", PageAssets(self._assets, None), variables)

    def change(self, change: "ShownChange") -> str:
        """A change as one page that needs no other file."""
        return self._alone("change.html", PageAssets(self._assets, None), _of_change(change))

    def gallery(self, root: str | None = None) -> str:
        """One page with every component in every state. It is self-contained, unless `root` leads to a built site."""
        from ssg.group.change import show_change
        from ssg.rendering.gallery import gallery, gallery_change, site

        samples = enumerate(gallery(self._settings), 1)
        sections = [next(_parts(document(sample, one_page=True, scope=f"g{number}"))) for number, sample in samples]
        assets = PageAssets(self._assets, root, embed_images=True)
        pages = site.pages(self._settings, lambda template, variables: self._page(template, None, assets, variables))
        variables = {"sections": sections, "site_pages": pages}
        return self._alone("gallery.html", assets, variables | _of_change(show_change(gallery_change(self._settings))))

    def site(self, entries: Sequence[IndexEntry], skip: Callable[["IndexPage"], bool] = lambda page: False) -> Files:
        """All that a site has besides its transcripts, but for the pages of lists that the caller would `skip`."""
        from ssg.lists.planning import index_pages
        from ssg.rendering.index import index_json, list_variables

        settings = self._settings
        yield STYLESHEET, _encoded(self._assets.css)
        for name, file in self._theme.static.items():
            if name != COPY_SCRIPT and (settings.search or name != _SEARCH_SCRIPT):
                yield f"assets/{name}", read_file(file)
        entries = listed(entries)
        for page in filterfalse(skip, index_pages(entries, settings)):
            assets = PageAssets(self._assets, _root(page.url))
            yield page.url, _encoded(self._page("index.html", page.url, assets, list_variables(page)))
        yield INDEX_JSON, index_json(entries)
        # A host shows this page at any depth, where no relative link to a stylesheet would hold.
        yield "404.html", _encoded(self._page("404.html", None, PageAssets(self._assets, None), {}))
        if settings.search:
            assets = PageAssets(self._assets, "")
            variables = {"csp": assets.csp(True), "empty": not entries}
            yield "search.html", _encoded(self._page("search.html", "search.html", assets, variables))
        if settings.base_url:
            from ssg.rendering.feed import atom_feed

            yield FEED, atom_feed(entries, settings)
            urls = [settings.base_url, *(settings.base_url + quote(entry.url) for entry in entries if not entry.draft)]
            yield "sitemap.xml", _encoded(self._templates.render("sitemap.xml", {"urls": urls[:SITEMAP_SIZE]}))

    def _language(self, settings: Settings) -> str:
        return settings.language or str(self._theme.options.get("language", "en"))

    def _alone(self, template: str, assets: PageAssets, variables: dict[str, Any]) -> str:
        """A page that has whole transcripts, and so their net diffs too."""
        anchors = NetDiffAnchors()
        return anchors.first_page(lambda: self._page(template, None, assets, variables | {"net_diff_anchors": anchors}))

    def _page(self, template: str, url: str | None, assets: PageAssets, variables: dict[str, Any]) -> str:
        """`url` is None for a page that stands alone."""
        settings, root = self._settings, _root(url or "")
        address = "" if url is None else quote(url.removesuffix(HOME) if url.split("/")[-1] == HOME else url)
        language = self._language(variables.get("display", settings))
        script = assets.copy_script() if template in ("transcript.html", "change.html", "gallery.html") else ""
        common = {
            "language": language,
            "direction": "rtl" if _RIGHT_TO_LEFT.fullmatch(language) else "ltr",
            "script": script,
            "site": {key: getattr(settings, key) for key in ("title", "description", "base_url", "search")},
            "options": self._theme.options,
            "standalone": url is None,
            "canonical": settings.base_url + address if settings.base_url and url else "",
            "link": lambda target: root + quote(target),
            "tag_link": lambda tag: root + quote(list_url("tag", tag)),
            "asset": assets.asset,
            "picture": assets.picture,
            "stylesheet": assets.stylesheet,
            "csp": assets.csp(inline=script),
            "display": settings,
            "cwd": "",
            "level": 2,
            "subagent": "",
            "trail": Trail(),
            "list_words": list_words,
        }
        return unique_ids(self._templates.render(template, common | variables))


def _parts(whole: Document) -> Iterator[dict[str, Any]]:
    """The variables of each page of a transcript."""
    outline = Outline(whole.outline)
    for number, rail in enumerate(whole.rails, 1):
        pager = Pager(whole.header.url, number, len(whole.rails))
        yield {
            "page": whole.header,
            "transcript": whole.cleared.transcript,
            "totals": whole.header.totals,
            "rail": rail,
            "pager": pager,
            "outline": outline.lines(pager),
            "changed_files": whole.changed_files if number == 1 else [],
            "failed_calls": whole.failed_calls if number == 1 else [],
            "display": whole.cleared.settings,
            "cwd": whole.cleared.transcript.cwd,
        }


def _of_change(change: "ShownChange") -> dict[str, Any]:
    return {"change": change, "change_sessions": [(it, next(_parts(it.document))) for it in change.sessions]}


def _root(url: str) -> str:
    return "../" * url.count("/")


def _encoded(text: str) -> bytes:
    return text.encode(errors="replace")

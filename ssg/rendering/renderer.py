"""Makes the pages of a site: gathers the variables of each and hands them to the theme."""

from collections.abc import Iterator, Sequence
from typing import Any
from urllib.parse import quote

from msgspec.structs import replace

from ssg.gate import Cleared, Page
from ssg.group import group, overview
from ssg.group.wording import shorten
from ssg.model import Transcript
from ssg.rendering import index
from ssg.rendering.assets import STYLESHEET, PageAssets, ThemeAssets
from ssg.rendering.filters import FILTERS
from ssg.rendering.navigation import Outline, Pager
from ssg.rendering.page import Entry, part_url
from ssg.rendering.templates import Templates
from ssg.rendering.text import plain
from ssg.rendering.theme import Theme, read_file
from ssg.settings import Settings

TITLE_LENGTH = 80
SITEMAP_SIZE = 50_000
"""The most addresses that the sitemap protocol allows in one file."""
_KEPT_LISTS = 200
_SEARCH_SCRIPT = "search.js"

Files = Iterator[tuple[str, bytes]]


class Renderer:
    """Renders with one theme and one site's settings."""

    def __init__(self, theme: Theme, settings: Settings) -> None:
        self._theme = theme
        self._settings = settings
        self._templates = Templates(theme, FILTERS)
        self._assets = ThemeAssets(theme)
        self._lists: dict[str, tuple[index.IndexPage, bytes]] = {}

    def expect_repeats(self) -> None:
        """Keep the HTML of turns and calls from now on, as the same transcripts will come again with little changed."""
        self._templates.reuse_nodes()

    def entry(self, cleared: Cleared) -> Entry:
        """What the index says of a transcript."""
        return _entry(cleared.transcript, cleared.page, overview.totals(cleared.transcript))

    def transcript(self, cleared: Cleared) -> Files:
        """A transcript's pages in a site, each after the images that it shows."""
        page = cleared.page
        assets = PageAssets(self._assets, _root(page.url))
        written: set[str] = set()
        for variables in _parts(cleared.transcript, page, cleared.settings):
            url = part_url(page.url, variables["pager"].number)
            html = self._page("transcript.html", url, assets, variables)
            yield from ((name, data) for name, data in assets.media.items() if name not in written)
            written.update(assets.media)
            assets.media.clear()
            yield url, _encoded(html)

    def single_file(self, cleared: Cleared) -> str:
        """A transcript as one page that needs no other file, however long it is."""
        variables = next(_parts(cleared.transcript, cleared.page, replace(cleared.settings, page_kb=0)))
        return self._page("transcript.html", None, PageAssets(self._assets, None), variables)

    def gallery(self, root: str | None = None) -> str:
        """One page with every component in every state. It is self-contained, unless `root` leads to a built site."""
        from ssg.rendering.gallery import gallery

        sections = []
        for number, exhibit in enumerate(gallery(), 1):
            settings = replace(self._settings, page_kb=0, **exhibit.settings)
            sections.append(next(_parts(exhibit.transcript, exhibit.page, settings, scope=f"g{number}")))
        return self._page(
            "gallery.html", None, PageAssets(self._assets, root, embed_images=True), {"sections": sections}
        )

    def site(self, entries: Sequence[Entry]) -> Files:
        """All that a site has besides its transcripts."""
        settings = self._settings
        yield STYLESHEET, _encoded(self._assets.css)
        for name, file in self._theme.static.items():
            if settings.search or name != _SEARCH_SCRIPT:
                yield f"assets/{name}", read_file(file)
        listed = index.listed(entries)
        yield from self._indexes(listed)
        # A host shows this page at any depth, where no relative link to a stylesheet would hold.
        yield "404.html", _encoded(self._page("404.html", None, PageAssets(self._assets, None), {}))
        if settings.search:
            assets = PageAssets(self._assets, "")
            yield "search.html", _encoded(self._page("search.html", "search.html", assets, {"csp": assets.csp(True)}))
        if settings.base_url:
            urls = [settings.base_url, *(settings.base_url + quote(entry.url) for entry in listed if not entry.draft)]
            yield "sitemap.xml", _encoded(self._templates.render("sitemap.xml", {"urls": urls[:SITEMAP_SIZE]}))

    def _indexes(self, listed: list[Entry]) -> Files:
        """The lists. The first few are kept, since a preview asks for them again whenever one entry changes."""
        earlier, self._lists = self._lists, {}
        for page in index.index_pages(listed, self._settings.index_size):
            was, data = earlier.get(page.url, (None, b""))
            if page != was:
                variables = {"index": page, "pager": Pager(page.first_url, page.number, page.last)}
                assets = PageAssets(self._assets, _root(page.url))
                data = _encoded(self._page("index.html", page.url, assets, variables))
            if len(self._lists) < _KEPT_LISTS:
                self._lists[page.url] = page, data
            yield page.url, data

    def _page(self, template: str, url: str | None, assets: PageAssets, variables: dict[str, Any]) -> str:
        """`url` is None for a page that stands alone."""
        settings, root = self._settings, _root(url or "")
        address = (
            "" if url is None else quote(url.removesuffix(index.HOME) if url.split("/")[-1] == index.HOME else url)
        )
        common = {
            "site": {key: getattr(settings, key) for key in ("title", "description", "base_url", "search")},
            "options": self._theme.options,
            "standalone": url is None,
            "canonical": settings.base_url + address if settings.base_url and url else "",
            "link": lambda target: root + quote(target),
            "tag_link": lambda tag: root + quote(index.tag_url(tag)),
            "asset": assets.asset,
            "picture": assets.picture,
            "stylesheet": assets.stylesheet,
            "csp": assets.csp(),
            "display": settings,
            "cwd": "",
            "level": 2,
            "subagent": "",
        }
        return self._templates.render(template, common | variables)


def _parts(transcript: Transcript, page: Page, settings: Settings, scope: str = "") -> Iterator[dict[str, Any]]:
    """The variables of each page of a transcript."""
    rails = group(transcript, settings, live=page.live, scope=scope)
    totals = overview.totals(transcript)
    entry = _entry(transcript, page, totals)
    outline = Outline(overview.outline(rails))
    for number, rail in enumerate(rails, 1):
        pager = Pager(page.url, number, len(rails))
        yield {
            "page": replace(page, title=entry.title, date=entry.date),
            "transcript": transcript,
            "totals": totals,
            "rail": rail,
            "pager": pager,
            "outline": outline.lines(pager),
            "changed_files": overview.changed_files(rails, transcript.cwd) if number == 1 else [],
            "failed_calls": overview.failed_calls(rails) if number == 1 else [],
            "display": settings,
            "cwd": transcript.cwd,
        }


def _entry(transcript: Transcript, page: Page, totals: overview.Totals) -> Entry:
    titles = (page.title, shorten(transcript.title, 200), shorten(totals.first_prompt, TITLE_LENGTH))
    return Entry(
        url=page.url,
        title=next(filter(None, (plain(title).strip() for title in titles)), "Untitled transcript"),
        description=page.description,
        prompt=totals.first_prompt,
        agent=shorten(transcript.agent, 60),
        date=page.date or totals.started,
        prompts=totals.prompts,
        tool_calls=totals.tool_calls,
        tags=page.tags,
        draft=page.draft,
        unlisted=page.unlisted,
    )


def _root(url: str) -> str:
    return "../" * url.count("/")


def _encoded(text: str) -> bytes:
    return text.encode(errors="replace")

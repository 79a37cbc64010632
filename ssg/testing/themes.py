"""Run a theme through the gallery and the contract."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from difflib import unified_diff
from os import PathLike, fspath
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, get_args

from msgspec.structs import replace

from ssg.check import check
from ssg.check.document import Document
from ssg.check.outline import outline
from ssg.settings import Layout, PageSettings, Settings, load_settings
from ssg.testing.probe import Probe

_GALLERY, _IN_SITE, _ALONE = "gallery.html", "folder/probe.html", "single-file.html"
_MOST_LINES = 40


def check_theme(theme: str | PathLike[str], *, skip: Iterable[str] = (), **settings: Any) -> None:
    """Fail the test if a theme breaks the contract, or drops or fails to escape content, in either layout.

    `skip` names rules of `ssg check` to switch off. Other keywords are settings, such as `theme_options`.
    """
    __tracebackhide__ = True
    base = load_settings(theme=fspath(theme), **settings)
    skip = [skip] if isinstance(skip, str) else list(skip)
    problems: dict[str, None] = {}
    for layout in get_args(Layout):
        problems |= dict.fromkeys(_problems(replace(base, layout=layout), skip))
    if problems:
        lines = list(problems)[:_MOST_LINES]
        rest = [f"... and {len(problems) - len(lines)} more"] if len(problems) > len(lines) else []
        raise AssertionError("\n".join([f"The theme {fspath(theme)} has faults:", *lines, *rest]))


def _problems(settings: Settings, skip: list[str]) -> Iterator[str]:
    """The causes come first, as one unescaped field can break many rules."""
    probe = Probe()
    files = _site(probe, settings)
    pages = {name: data.decode() for name, data in files.items() if name.endswith(".html")}
    documents = {name: Document.without_colours(html) for name, html in pages.items()}
    for name, html in pages.items():
        yield from probe.badly_escaped(html, documents[name])
    for name in (_IN_SITE, _ALONE):
        yield from probe.dropped(documents[name])

    with TemporaryDirectory() as folder:
        for name, data in files.items():
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, name).write_bytes(data)
        findings = check(Path(folder), skip=skip, redact=settings.redact).findings
    for finding in findings:
        yield f"{finding.rule}: expected {finding.expected}, found {finding.found}"

    usual = _site(Probe(), replace(settings, theme="default", theme_options={}))
    for name in (_GALLERY, _IN_SITE):
        expected = outline(Document.without_colours(usual[name].decode()), optional=False).split("\n")
        found = outline(documents[name], optional=False).split("\n")
        changes = [line[0] + line[1:].strip() for line in unified_diff(expected, found, n=0)][2:]
        if changes := [line for line in changes if line[0] != "@"]:
            yield "\n  ".join(["outline: differs from the default theme's", *changes[:6]])


def _site(probe: Probe, settings: Settings) -> dict[str, bytes]:
    """Every kind of page that a theme makes, but for the search page, which needs a real index."""
    from ssg.gate import clear
    from ssg.rendering import Renderer, load_theme

    settings = replace(
        settings,
        title=probe.detail("the site's title"),
        description=probe.detail("the site's description"),
        base_url="https://example.org/chats/",
        search=False,
    )
    renderer = Renderer(load_theme(settings.theme, settings.theme_options), settings)
    transcript = probe.transcript()
    own = PageSettings(description=probe.detail("the page's description"), tags=(probe.detail("a tag"),), page_kb=0)
    page = clear(transcript, settings, replace(own, system_prompt=True, **probe.authors_own())).at(_IN_SITE)
    split = clear(transcript, settings, PageSettings(page_kb=20)).at("split.html")
    return {
        **dict(renderer.site([renderer.entry(page), renderer.entry(split)])),
        **dict(renderer.transcript(page)),
        **dict(renderer.transcript(split)),
        _ALONE: renderer.single_file(page).encode(),
        _GALLERY: renderer.gallery().encode(),
    }

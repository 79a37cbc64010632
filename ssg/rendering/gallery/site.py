"""The gallery's samples of a site's own pages: lists, the grid, search and the 404 page. All are made up."""

import re
from collections.abc import Callable, Iterator
from itertools import product
from typing import Any, NamedTuple

from markupsafe import Markup
from msgspec.structs import replace

from ssg.lists.entry import IndexEntry
from ssg.lists.facets import listed
from ssg.lists.page import IndexPage
from ssg.lists.planning import index_pages
from ssg.rendering.gallery.parts import at
from ssg.rendering.index import list_variables
from ssg.settings import Settings

_DAY = 86_400
_SESSIONS = (
    IndexEntry(
        url="retries/flaky-test.html",
        title="Fix the flaky retry test",
        description="A sample session that changed files.",
        prompt="The retry test fails about one run in five. Find out why.",
        agent="Claude Code",
        date=at(2 * _DAY),
        prompts=3,
        tool_calls=24,
        tags=("sample", "retry"),
        project="retries",
        cost=0.42,
        outcome="2 files changed (+14 −3), 1 commit, tests passed",
        files=("src/retry.py", "tests/test_retry.py"),
        commits=1,
        failures=2,
    ),
    IndexEntry(
        url="retries/cap.html",
        title="Raise the cap for the nightly job",
        agent="Claude Code",
        date=at(_DAY),
        prompts=2,
        tool_calls=5,
        draft=True,
        project="retries",
        cost=1.3,
    ),
    IndexEntry(url="backoff.html", title="What is backoff?", agent="ChatGPT", date=at(0), prompts=1),
    IndexEntry(url="jitter.html", title="Why add jitter?", agent="ChatGPT", prompts=1),
)
_VERDICTS = ("passed", "passed", "passed", "failed", "failed", "passed", "failed", "")
_RUNS = tuple(
    IndexEntry(
        url=f"runs/{task}-{model}-{trial}.html",
        title=f"A sample run of {task}",
        models=(model,),
        prompts=1,
        tool_calls=4 + number,
        task=task,
        trial=trial,
        verdict=_VERDICTS[number],
    )
    for number, (task, model, trial) in enumerate(
        product(("parse-dates", "flaky-retry"), ("sample-large", "sample-small"), "12")
    )
)
_FOUND = {
    "count": "1 transcript found",
    "title": "Fix the flaky retry test",
    "filters": {"Agent": ("Claude Code", "ChatGPT"), "Verdict": ("Passed", "Failed")},
    "changed": "src/retry.py",
    "hits": (("Edited src/", "retry.py", ""), ("The cap in ", "retry.py", " was applied before the jitter.")),
}


class SitePage(NamedTuple):
    """What the `<main>` of a page holds, made fit to stand among others."""

    id: str
    title: str
    html: Markup


def pages(settings: Settings, render: Callable[[str, dict[str, Any]], str]) -> list[SitePage]:
    """`render` makes a whole page from a template's name and its variables."""
    return [
        SitePage(f"_page{number}", title, _inset(render(template, variables), f"_page{number}", title))
        for number, (title, template, variables) in enumerate(_samples(settings), 1)
    ]


def _samples(settings: Settings) -> Iterator[tuple[str, str, dict[str, Any]]]:
    def page(url: str, entries: tuple[IndexEntry, ...], size: int, layout: str = "list") -> IndexPage:
        own = replace(settings, index_size=size, index_layout=layout, columns=())
        return next(page for page in index_pages(listed(entries), own) if page.url == url)

    lists = {
        "The index": page("index.html", _SESSIONS, 3),
        "The runs of a task": page("index~task-flaky-retry.html", _RUNS, 4),
        "A folder, as a table": page("runs/index.html", _RUNS, 9, "table"),
        "The grid": page("index~grid.html", _RUNS, 3),
    }
    yield from ((title, "index.html", list_variables(shown)) for title, shown in lists.items())
    yield "Search", "search.html", {"sample": _FOUND, "empty": False}
    yield "The 404 page", "404.html", {}


def _inset(html: str, anchor: str, title: str) -> Markup:
    """Its headings rank below the gallery's, its links stay where they are, and its landmarks take its name."""
    main = re.search(r"(?s)<main\b(.*)</main>", html)
    inset = f"<div{main[1]}</div>" if main else ""
    inset = re.sub(r"<h([1-4])\b", lambda tag: f'{tag[0]} aria-level="{int(tag[1]) + 2}"', inset)
    inset = re.sub(r"""\bhref=(?:"[^"]*"|'[^']*')""", f'href="#{anchor}"', inset)
    inset = re.sub(r'(<(?:nav|section)\b[^>]*\baria-label="[^"]*)', rf"\1 ({title})", inset)
    return Markup(inset)

"""The links from a page to the lists that hold it. They depend on no other page, so they never go stale."""

from typing import NamedTuple

from ssg.gate import Cleared
from ssg.lists import words
from ssg.lists.facets import list_url

HOME = "index.html"


class Link(NamedTuple):
    name: str
    url: str


class Trail(NamedTuple):
    """`above` are the lists from the site's downwards, and `beside` a page to compare with."""

    above: tuple[Link, ...] = ()
    beside: Link | None = None


def down_to(folder: str) -> tuple[Link, ...]:
    """The site's list, and that of each folder on the way to this one."""
    steps = folder.split("/") if folder else []
    folders = (Link(name, "/".join([*steps[:depth], HOME])) for depth, name in enumerate(steps, 1))
    return Link(words.ALL_TRANSCRIPTS, HOME), *folders


def trail_of(cleared: Cleared) -> Trail:
    """An unlisted page has none, as its folder and its task may have no list."""
    folder, task = cleared.page.url.rpartition("/")[0], cleared.transcript.task
    if cleared.page.unlisted or not (folder or task):
        return Trail()
    return Trail(down_to(folder), Link(words.RUNS_OF_TASK, list_url("task", task)) if task else None)

"""Transcript to turns, steps, read groups and answers. Pure functions; docs/pages.md states the rules."""

from ssg.group.paging import split
from ssg.group.rail import lay
from ssg.group.turns import Context, finish, last_turn, unfinished_turn
from ssg.group.view import RailItem
from ssg.model import Transcript
from ssg.places import Anchors
from ssg.settings import Settings


def group(
    transcript: Transcript, settings: Settings, *, live: bool = False, scope: str = ""
) -> list[tuple[RailItem, ...]]:
    """The rail of each page of the transcript.

    `live` says that an agent is still writing the log. `scope` keeps anchors apart where transcripts share a page.
    """
    rail = lay(transcript, Anchors(scope))
    context = Context(settings, transcript.cwd, unfinished_turn(rail, transcript.finished, live), live, last_turn(rail))
    return [finish(page, context) for page in split(rail, settings.page_kb, settings.output_lines)]

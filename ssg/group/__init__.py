"""A `Cleared` to one `Document`, which says all that a page says. Pure functions; docs/pages.md states the rules."""

import msgspec

from ssg.gate import Cleared
from ssg.group import overview
from ssg.group.clipping import count_clipped
from ssg.group.events import findings_of
from ssg.group.header import Header, header_of
from ssg.group.notes import with_notes_placed
from ssg.group.paging import layout_of
from ssg.group.skimming import skim
from ssg.group.turns import group
from ssg.group.view import RailItem

__all__ = ["Document", "Header", "as_document", "document", "header_of"]

_OUTCOME_ANCHOR = "the--outcome"
"""No id of a log's can have a double dash."""


class Document(msgspec.Struct, frozen=True, kw_only=True):
    """A transcript, ready for any writer. What its nodes do not say is in the catalogue, `ssg.group.words`."""

    cleared: Cleared
    header: Header
    rails: list[tuple[RailItem, ...]]
    """One for each page."""
    outline: list[overview.OutlinePrompt]
    changed_files: list[overview.ChangedFile]
    failed_calls: list[overview.FailedCall]

    @property
    def clipped(self) -> int:
        """How many outputs, files, diffs and commands lose their middle to `output_lines`."""
        return count_clipped(self.cleared.transcript, self.header.outcome, self.cleared.settings.output_lines)


def document(cleared: Cleared, *, one_page: bool = False, scope: str = "") -> Document:
    """`scope` keeps anchors apart where several transcripts share a page."""
    header = header_of(cleared)
    settings = msgspec.structs.replace(cleared.settings, page_kb=0) if one_page else cleared.settings
    layout = layout_of(cleared.transcript, settings, scope)
    rails = group(cleared.transcript, layout, settings, live=header.live, date=header.date)
    rails, note_links = with_notes_placed(rails, header, scope)
    failed_calls = overview.failed_calls(rails)
    exchanges = overview.exchanges_of(rails)
    outline, prompts = overview.outline(exchanges), overview.prompts_by_anchor(exchanges)
    found = findings_of(cleared.transcript, layout)
    outcome = None
    if found.outcome:
        from ssg.group.outcome_labels import label_outcome

        anchor = f"{scope}--in-{_OUTCOME_ANCHOR}" if scope else _OUTCOME_ANCHOR
        room, has_project = settings.page_kb * 1000, bool(cleared.transcript.cwd)
        outcome = label_outcome(found.outcome, found.opened, prompts, anchor, room, has_project)
        outcome = msgspec.structs.replace(outcome, answer=overview.last_answer(rails))
    header = msgspec.structs.replace(
        header,
        note_links=note_links,
        outcome=outcome,
        failures=len(failed_calls),
        skim=skim(exchanges, outline, found, prompts),
    )
    return Document(
        cleared=cleared,
        header=header,
        rails=overview.with_prompts(rails, prompts),
        outline=outline,
        changed_files=overview.changed_files(rails),
        failed_calls=failed_calls,
    )


def as_document(transcript: Cleared | Document, *, one_page: bool = False) -> Document:
    """Groups the transcript, unless the caller has done so already, with the same `one_page`."""
    return document(transcript, one_page=one_page) if isinstance(transcript, Cleared) else transcript

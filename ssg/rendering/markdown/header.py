"""What stands above the conversation."""

from collections.abc import Iterator

from ssg.group import Document, words
from ssg.group.short_text import count
from ssg.group.skimming import Row, ShownCaution, Skim
from ssg.rendering.markdown import texts
from ssg.rendering.markdown import words as own_words
from ssg.rendering.markdown.outcome import outcome
from ssg.rendering.markdown.pieces import Fold, Item, Kind, Part, Piece
from ssg.rendering.markdown.spans import Code, bold, heading, italic, joined, paragraph


def header(whole: Document) -> list[Piece]:
    page = whole.header
    facts = joined(
        joined(*(fact.text for fact in page.about)),
        joined(*(fact.text for fact in page.sizes)),
        joined(
            bold(words.VERDICTS.get(page.verdict, "")), *([f"{it.name} ", bold(it.text)] for it in page.particulars)
        ),
        [f"{own_words.TAGS} ", *joined(*map(Code, page.tags), by=" ")] if page.tags else "",
        by="  \n",
    )
    return [
        heading(1, [page.title]),
        paragraph([page.description]),
        paragraph(facts),
        paragraph([italic(page.left_out)]),
        *(outcome(page.outcome, whole.cleared.settings.output_lines) if page.outcome else ()),
        *_skim(page.skim),
        *_lists(whole),
    ]


def _skim(skim: Skim) -> Iterator[Piece]:
    if skim.cautions:
        others = Fold([skim.other_cautions_label], [_caution(caution) for caution in skim.other_cautions])
        pieces: list[Piece] = [paragraph([bold(words.TO_LOOK_AT)]), *map(_caution, skim.cautions)]
        if skim.other_cautions:
            pieces.append(Part(Kind.OUTCOME_LIST, [others]))
        yield Part(Kind.OUTCOME, pieces)
    if skim.rows:
        rows = [_row(row) for row in skim.rows]
        title = joined(bold(words.OVERVIEW), words.OVERVIEW_HINT)
        yield Part(Kind.OUTCOME_LIST, [paragraph(title), *rows] if skim.is_open else [Fold(title, rows)])


def _caution(caution: ShownCaution) -> Item:
    return Item(joined(caution.label, Code(caution.text), italic(caution.remark)))


def _row(row: Row) -> Item:
    prompt = row.prompt
    asked = joined(bold(str(prompt.number) if prompt.numbered else ""), prompt.preview, by=" ")
    return Item(joined(asked, italic(", ".join(mark.text for mark in row.marks)), row.duration))


def _lists(whole: Document) -> Iterator[Piece]:
    if failed := whole.failed_calls:
        items = [Item(joined([f"{call.label} ", Code(call.text)], call.where)) for call in failed]
        yield Fold(joined(bold(words.FAILED_CALLS), str(len(failed))), [Part(Kind.BACKGROUND, items)])
    if notes := whole.header.note_links:
        items = [Item([note.preview]) for note in notes]
        yield Fold(joined(bold(words.NOTES), str(len(notes))), [Part(Kind.BACKGROUND, items)])
    if prompt := whole.cleared.transcript.system_prompt.strip():
        line = joined(bold(words.SYSTEM_PROMPT), count(len(prompt.split()), "word"))
        yield Fold(line, texts.said(Kind.BACKGROUND, prompt, breaks=True), indented=True)

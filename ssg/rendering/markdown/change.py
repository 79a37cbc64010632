"""A change as a short account, file by file. The diff is left to the pull request that it stands on."""

from collections.abc import Iterator

from ssg.errors import UsageError
from ssg.group import words
from ssg.group.change import ShownChange
from ssg.group.change_files import ShownFile
from ssg.group.reasons import Ask
from ssg.group.short_text import count, shorten
from ssg.rendering.markdown.blocks import fold_edges, item
from ssg.rendering.markdown.fitting import Limit, Written
from ssg.rendering.markdown.outcome import outcome_line
from ssg.rendering.markdown.spans import Code, Line, bold, heading, italic, joined, one_line, paragraph
from ssg.rendering.markdown.texts import diff_stat

_PROMPTS_OF_A_FILE = (5, 2, 1, 0)
_MOST_RANGES = 4
_REPEATED_PROMPT = 70


def change_to_markdown(change: ShownChange, limit: Limit | None = None) -> Written:
    """To fit, each file names fewer prompts, and then the last files and commits go."""
    attempts = [(prompts, None) for prompts in _PROMPTS_OF_A_FILE] + [(0, 2**power) for power in range(10, -1, -1)]
    for prompts, most in attempts:
        text = "\n\n".join(filter(None, _account(change, prompts, most))) + "\n"
        if not limit or limit.measure(text) <= limit.size:
            dropped = ["some of each file's prompts"] if prompts < _PROMPTS_OF_A_FILE[0] else []
            return Written(text, (*dropped, "some files and commits") if most else tuple(dropped))
    raise UsageError(f"Even the shortest account of this change has over {limit}. Allow more.")


def _account(change: ShownChange, prompts: int, most: int | None) -> Iterator[str]:
    yield heading(2, [change.title])
    yield paragraph(joined(*change.facts))
    yield paragraph(joined(change.coverage, italic(change.left_out), by=" "))
    if change.asks:
        yield heading(3, ["Asked"])
        yield "\n".join(_ask(change, ask) for ask in change.asks[:most])
    if change.other_asks and prompts:
        others = "\n".join(_ask(change, ask) for ask in change.other_asks)
        yield _fold(count(len(change.other_asks), "more prompt"), others)
    if change.checks:
        yield heading(3, ["Last checks"])
        yield "\n".join(_item(outcome_line(check)) for check in change.checks[:most])
    yield heading(3, ["Why each file changed"])
    yield "\n".join(
        [*(_file(change, file, prompts) for file in change.files[:most]), *_rest(change.files, most, "file")]
    )
    commits = [*change.commits, *change.other_commits]
    lines = [_item(joined(Code(commit.hash), commit.subject, by=" ")) for commit in commits[:most]]
    yield _fold(words.COMMITS, "\n".join([*lines, *_rest(commits, most, "commit")]))
    headers = ((it.label, it.document.header) for it in change.sessions[:most])
    about = (joined(bold(label), header.title, *(fact.text for fact in header.about)) for label, header in headers)
    yield _fold("Sessions", "\n".join(map(_item, about)))


def _ask(change: ShownChange, ask: Ask) -> str:
    lines = [one_line(joined(bold(change.label(ask)), ask.prompt.text, by=": "))]
    lines += (_item(joined(italic(label), quote.text, by=": ")) for label, quote in ask.context)
    return item("\n".join(lines))


def _file(change: ShownChange, file: ShownFile, prompts: int) -> str:
    title = joined(Code(file.path), file.state, diff_stat(file.added, file.removed), italic(file.gap))
    lines, asks = [one_line(title)], file.asks
    for ask in asks[:prompts]:
        own = [stretch for stretch in file.stretches if stretch.ask == ask]
        ranges = [stretch.lines for stretch in own if stretch.lines]
        where = ", ".join(ranges[:_MOST_RANGES]) + (", …" if ranges[_MOST_RANGES:] else "")
        said = next((it.said for it in sorted(own, key=lambda it: -it.added) if it.said), "")
        asked = f"“{shorten(ask.prompt.text, _REPEATED_PROMPT)}”"
        why = joined(
            f"Lines {where}" if where else "", bold(change.label(ask)), asked, italic(said and f"Agent: {said}")
        )
        lines.append(_item(why))
    return item("\n".join([*lines, *(_rest(asks, prompts, "prompt") if prompts else ())]))


def _rest(things: list, shown: int | None, noun: str) -> list[str]:
    more = len(things[shown:]) if shown else 0
    return [_item([italic(f"and {count(more, f'more {noun}')}")])] if more else []


def _item(line: Line) -> str:
    return item(one_line(line))


def _fold(summary: str, body: str) -> str:
    start, end = fold_edges([summary])
    return f"{start}\n\n{body}\n\n{end}"

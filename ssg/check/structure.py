"""The rules about turns, steps, reads and folds. Every count is made afresh from the HTML."""

import re
from collections.abc import Iterator
from itertools import pairwise

from bs4 import Tag

from ssg.check import markup
from ssg.check.document import CALL, PAGE_KINDS, STEP, Document, Node
from ssg.check.findings import Fault, fault, quote
from ssg.check.outline import title

TURN_STATUSES = ("completed", "running", "error", "interrupted")
CALL_STATUSES = ("running", "error", "interrupted", "declined", "completed")
"""In order of precedence: a group has the first that any of its reads has."""
OUTCOME_STATUSES = {
    "commit": ("made", "doubtful", "replaced", "undone", "failed", "retried"),
    "pull-request": ("opened", "linked"),
    "test-run": ("completed", "error"),
}
ERROR_MARK = "Failed to read one or more files"

_TO_ANCHOR = re.compile(r"^[^:#]*#.")
_LIVE_STATUS = re.compile(r"Thinking…|Calling .*…")


def faults(document: Document) -> Iterator[Fault]:
    yield from _page(document)
    for node in document.nodes:
        if node.is_a("turn", "turn-user", "turn-agent"):
            yield from _turn(node)
        if node.is_a("reasoning", "narration", "answer", *STEP):
            yield from _placement(node)
        if node.is_a(CALL, "tool", "read-file"):
            yield from _call(node)
        if node.is_a("read-group"):
            yield from _read_group(node)
        if node.is_a("reasoning", "tool-calls-disclosure", "read-group", "tool"):
            yield from _failure_count(node)
    yield from _folds(document)
    yield from _optional(document)
    yield from _outcome(document)
    yield from _skimming(document)


def _page(document: Document) -> Iterator[Fault]:
    mains = document.by_tag["main"]
    if len(mains) > 1:
        yield fault(mains[1], "page", "one <main>", len(mains))
    elif not document.kind:
        expected = f"<main> with one of the classes {', '.join(PAGE_KINDS)}"
        yield fault(mains[0] if mains else document.soup, "page", expected, "none")
    for transcript in document.by_name["transcript"]:
        if transcript["data-layout"] not in ("answers", "timeline"):
            yield fault(transcript.tag, "page", "data-layout answers or timeline", quote(transcript["data-layout"]))
        header = transcript.first("transcript-header")
        if not header or not title(transcript) or (transcript.tag.name == "main" and not header.tag.find("h1")):
            yield fault(transcript.tag, "page", "a title in .transcript-header > h1", "none")


def _turn(turn: Node) -> Iterator[Fault]:
    by_user = turn.is_a("turn-user")
    if turn.tag.name != "article" or not turn.is_a("turn") or by_user == turn.is_a("turn-agent"):
        found = ".".join([turn.tag.name, *sorted(turn.names)])
        yield fault(turn.tag, "turn", "article.turn.turn-user or article.turn.turn-agent", found)
        return
    if not turn["id"]:
        yield fault(turn.tag, "turn", "an id", "none")
    yield from _heading(turn)
    if by_user:
        if not turn.first("prompt"):
            yield fault(turn.tag, "turn", "a .prompt", "none")
        if turn.has("data-status"):
            yield from _status(turn, ("pending",))
    else:
        yield from _status(turn, TURN_STATUSES)
        yield from _container(turn)
        yield from _runs(turn)


def _heading(turn: Node) -> Iterator[Fault]:
    header = turn.first("turn-header")
    heading = header and (header.tag if header.tag.name in markup.HEADINGS else header.tag.find(markup.HEADINGS))
    if not header or not isinstance(heading, Tag) or not markup.text(heading, limit=2):
        yield fault(turn.tag, "turn-heading", "a heading with text in .turn-header", "none")
    elif turn["id"]:
        link = header.first("permalink")
        if not link or not link["href"].endswith("#" + turn["id"]):
            found = quote(link["href"] if link else "")
            yield fault(header.tag, "turn-heading", f"a.permalink to {quote('#' + turn['id'])}", found)


def _status(node: Node, choices: tuple[str, ...]) -> Iterator[Fault]:
    if node["data-status"] not in choices:
        yield fault(node.tag, "status", f"data-status {' or '.join(choices)}", quote(node["data-status"]))


def _wants_container(turn: Node) -> bool:
    timeline = turn.transcript is not None and turn.transcript["data-layout"] == "timeline"
    return not timeline and turn["data-order"] != "unknown"


def _container(turn: Node) -> Iterator[Fault]:
    containers = turn.all("reasoning")
    if not containers:
        return
    container = containers[0]
    if not _wants_container(turn):
        yield fault(container.tag, "container", "no container in a timeline or an unordered turn", len(containers))
    elif len(containers) > 1:
        yield fault(containers[1].tag, "container", "at most one container in a turn", len(containers))
    elif container.tag.name != "details" or not container.first("reasoning-body"):
        yield fault(container.tag, "container", "details.reasoning with a .reasoning-body", "other markup")
    elif turn.first("reasoning", "answer") is not container:
        yield fault(container.tag, "container", "the container before the answers", "an answer before it")
    elif not (steps := len(container.all(*STEP))):
        yield fault(container.tag, "container", "no container in a turn without steps", "one")
    else:
        status = container.summary_text("reasoning-status")
        expected = "1 step" if steps == 1 else f"{steps} steps"
        if status != expected and not (turn.has("data-live") and _LIVE_STATUS.fullmatch(status)):
            yield fault(container.tag, "step-count", quote(expected), quote(status))


def _placement(node: Node) -> Iterator[Fault]:
    """Answers stand outside the container; steps and narration inside, where the turn has one."""
    turn = node.turn
    name = min(node.names & {"reasoning", "narration", "answer", *STEP})
    if not turn or not turn.is_a("turn-agent"):
        if not turn or turn.is_a("turn-user"):
            yield fault(node.tag, "container", f".{name} in an agent's turn", "it outside")
    elif name != "reasoning":
        belongs_inside = name == "narration" or (name != "answer" and _wants_container(turn))
        if bool(_above(node, "reasoning")) != belongs_inside:
            expected, found = ("inside", "outside") if belongs_inside else ("outside", "inside")
            if _wants_container(turn) or name == "narration":
                yield fault(node.tag, "container", f".{name} {expected} the container", f"it {found}")


def _above(node: Node, *names: str) -> Node | None:
    """The nearest node with one of these names, between `node` and its turn."""
    parent = node.parent
    while parent and not parent.is_a("turn", "subagent"):
        if parent.is_a(*names):
            return parent
        parent = parent.parent
    return None


def _runs(turn: Node) -> Iterator[Fault]:
    items = [
        node
        for node in turn.all(*STEP, "narration", "answer", "answer-link", "notice", "cut")
        if node.is_a(*STEP) or not _above(node, *STEP)
    ]
    for before, step in pairwise(items):
        if step.is_a(*STEP) and _above(step, *STEP):
            yield fault(step.tag, "runs", "steps side by side", "a step inside a step")
        elif any(before.is_a(kind) and step.is_a(kind) for kind in STEP):
            kind = "thinking" if step.is_a("thinking") else "tool calls"
            yield fault(step.tag, "runs", f"adjacent {kind} in one step", "two steps")


def _call(call: Node) -> Iterator[Fault]:
    if not call.has(CALL):
        yield fault(call.tag, "call", "the tool's name in data-tool", "none")
    elif not call.is_a("tool", "read-file", "notice"):
        yield fault(call.tag, "call", "data-tool only on .tool, .read-file or .notice", f"it on <{call.tag.name}>")
    elif call.is_a("read-file") and not _above(call, "read-group"):
        yield fault(call.tag, "call", ".read-file in a .read-group", "it outside")
    elif not call.is_a("notice", "tool-calls-disclosure") and not _above(call, "tool-calls-disclosure"):
        yield fault(call.tag, "call", "a call in a .tool-calls-disclosure", "it outside")
    yield from _status(call, CALL_STATUSES)


def _failure_count(fold: Node) -> Iterator[Fault]:
    said = fold.summary_text("failures")
    expected = f"{fold.failures} failed" if fold.failures else ""
    if said != expected and (said or not fold.is_a("tool")):  # A call's own line is not above the call.
        yield fault(fold.tag, "failure-count", quote(expected), quote(said))


def _read_group(group: Node) -> Iterator[Fault]:
    reads = group.all("read-file")
    if len(reads) < 2:
        yield fault(group.tag, "read-group", "two or more reads", len(reads))
        return
    if isinstance(fold := group.tag.find("details"), Tag):
        yield fault(fold, "read-group", "no further fold", "<details>")
    paths = [path for read in reads if (path := read.first("read-path"))]
    if len(paths) < len(reads):
        yield fault(group.tag, "read-group", f"a .read-path in each of {len(reads)} reads", len(paths))
    else:
        yield from _read_count(group, paths)
    yield from _status(group, CALL_STATUSES)
    statuses = {read["data-status"] for read in reads}
    if statuses | {group["data-status"]} <= set(CALL_STATUSES):
        yield from _read_status(group, min(statuses, key=CALL_STATUSES.index))


def _read_count(group: Node, paths: list[Node]) -> Iterator[Fault]:
    different = {path if path.has("data-unknown") else path.tag.get_text() for path in paths}
    label = group.summary_text("read-label")
    verb, _, said = label.removesuffix("…").partition(" ")
    if len(different) > 1:
        forms = [f"{len(different)} files"]
    else:
        path = markup.text(paths[0].tag)
        name = re.split(r"[/\\]", path.rstrip("/\\"))[-1].strip()
        forms = [f"{shown} ({len(paths)} parts)".strip() for shown in (name, path)]
    if verb not in ("Read", "Reading") or said not in forms:
        expected = f"Reading {forms[0]}…" if group["data-status"] == "running" else f"Read {forms[0]}"
        yield fault(group.tag, "read-count", quote(expected), quote(label))


def _read_status(group: Node, status: str) -> Iterator[Fault]:
    label, summary = group.summary_text("read-label"), group.summary
    marked = summary is not None and summary.tag.find(True, {"aria-label": ERROR_MARK}) is not None
    running = status == "running"
    if group["data-status"] != status:
        yield fault(group.tag, "read-status", quote(status), quote(group["data-status"]))
    elif label.startswith("Read") and (label.startswith("Reading "), label.endswith("…")) != (running, running):
        yield fault(group.tag, "read-status", "'Reading …'" if running else "'Read', with no '…'", quote(label))
    elif status == "error" and not marked:
        yield fault(group.tag, "read-status", f"a mark labelled {quote(ERROR_MARK)}", "none")
    elif marked and not group.failures:
        yield fault(group.tag, "read-status", "no error mark", "one")


def _optional(document: Document) -> Iterator[Fault]:
    for cut in document.by_name["cut"]:
        if not cut["id"] or not markup.text(cut.tag, limit=2):
            yield fault(cut.tag, "cut", "an id, and words that say what happened", "none")
        elif cut.is_a(CALL, *STEP) or cut.first(CALL, *STEP, "answer", "narration"):
            yield fault(cut.tag, "cut", "a mark alone", "content of the log")
    ids = {markup.attribute(tag, "id") for tag in document.tags} if document.by_name["note"] else set()
    for note in document.by_name["note"]:
        if _above(note, "prompt", "answer", "narration", "thinking-text"):
            yield fault(note.tag, "note", "a note apart from the log's text", "one inside it")
        elif note["data-at"] and note["data-at"] not in ids:
            yield fault(note.tag, "note", "the id of an element in data-at", quote(note["data-at"]))
    for verdict in document.by_name["verdict"]:
        if verdict["data-verdict"] not in ("passed", "failed"):
            yield fault(verdict.tag, "status", "data-verdict passed or failed", quote(verdict["data-verdict"]))


def _outcome(document: Document) -> Iterator[Fault]:
    for name in ("outcome", "branch", "net-diff", *OUTCOME_STATUSES):
        for node in document.by_name[name]:
            place = "transcript-header" if name in ("outcome", "net-diff", "test-run") else "outcome"
            if not _above(node, place):
                yield fault(node.tag, "outcome", f".{name} in .{place}", "it outside")
            elif name not in ("outcome", "branch") and not node.tag.find("a", href=_TO_ANCHOR):
                yield fault(node.tag, "outcome", f"a link from .{name} to the call that shows it", "none")
            if name in OUTCOME_STATUSES:
                yield from _status(node, OUTCOME_STATUSES[name])


def _skimming(document: Document) -> Iterator[Fault]:
    for name in ("overview", "caution"):
        for node in document.by_name[name]:
            if not _above(node, "transcript-header"):
                yield fault(node.tag, "overview", f".{name} in .transcript-header", "it outside")
            rows = node.tag.find_all(["li", "tr"]) if name == "overview" else [node.tag]
            linked = sum(row.find("a", href=_TO_ANCHOR) is not None for row in rows)
            if name == "caution" and not linked:
                yield fault(node.tag, "overview", "a link from .caution to its call", "none")
            elif name == "overview" and str(linked) != node["data-prompts"]:
                yield fault(
                    node.tag, "overview", f"a linked row for each of {quote(node['data-prompts'])} prompts", linked
                )


def _folds(document: Document) -> Iterator[Fault]:
    live = {
        id(fold)
        for transcript in document.by_name["transcript"]
        if document.kind == "gallery" and transcript.has("data-live")
        for fold in transcript.tag.find_all("details")
    }
    overviews = {id(overview.tag) for overview in document.by_name["overview"]}
    for fold in document.by_tag["details"]:
        children = markup.child_tags(fold)
        if not children or children[0].name != "summary":
            yield fault(fold, "fold-summary", "<summary> first in <details>", "none")
        elif not markup.text(children[0], limit=2):
            yield fault(fold, "fold-summary", "text in the summary", "none")
        if not any(markup.shows_something(child) for child in children if child.name != "summary"):
            yield fault(fold, "fold-body", "an element with content after the summary", "none")
        if "open" in fold.attrs and id(fold) not in live and id(fold) not in overviews:
            yield fault(fold, "fold-open", "a closed fold", "<details open>")

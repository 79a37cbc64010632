"""A call as the terminal shows it: `Name(what it acts on)`, and under that a summary or the start of its output."""

from __future__ import annotations

import re

from ssg.model import FileChange, Hunk, Todo, ToolKind
from ssg.readers.common.builder import TranscriptBuilder
from ssg.readers.common.calls.call import Call
from ssg.readers.common.calls.results import split_exit_code
from ssg.readers.common.calls.tools import tool_kind
from ssg.readers.common.diffs import change_from_hunks

CALL = re.compile(
    r"([\w:.-]{1,80} - [\w -]{1,80} \(MCP\)|[\w:-]{1,60}(?: [A-Z]\w{1,20})?)\("
    r"|(Update Todos|Updated plan|Task Output|User (?:approved|rejected|answered) Claude's \w+)"
)
_KINDS: dict[str, ToolKind] = {"Update": "edit", "Search": "search", "Web Search": "web", "Update Todos": "plan"}
_KINDS |= {"Explore": "subagent", "Plan": "subagent"}
_FOLDED = re.compile(r"(?m)^ *… \+\d+ lines?\b.*\n?")
_HINT = re.compile(r" ?\(ctrl\+[or] to (?:expand|see all)\)")
_REFUSED = ("No (tell Claude", "User rejected", "Tool use rejected")
_DIFF_LINE = re.compile(r" *(\d{1,9})(?: ([ +-]?)(.*))?")
_COUNTS = {"+": r"(\d{1,9}) addition|Added (\d{1,9}) line", "-": r"(\d{1,9}) remov|[Rr]emoved (\d{1,9}) line"}


def add_call(builder: TranscriptBuilder, text: str, results: list[str], drawn: list[list[str]]) -> None:
    """`drawn` is the results as they are on the screen."""
    opening = CALL.match(text)
    name = opening[1] or opening[2] if opening else ""
    target = text[opening.end() :].rpartition(")")[0] if opening and opening[1] else ""
    call = builder.call(name, kind=_KINDS.get(name) or tool_kind(name))
    if call.kind == "search" and (pattern := re.match(r'pattern: "(.*?)"(?:,\s+\w+:|$)', target, re.S)):
        target = pattern[1]
    if call.kind in ("read", "edit"):
        target = target.replace("\n", "")
    output = _HINT.sub("", "\n".join(results))
    builder.result(call, _FOLDED.sub("", output).rstrip(), target=target, truncated=bool(_FOLDED.search(output)))
    if output.startswith(_REFUSED):
        call.set(status="declined", output="")
    elif results[-1].startswith("Interrupted"):
        call.set(status="interrupted", output="\n".join(results[:-1]))
    elif any(result.startswith("Error") for result in results):
        call.output, code = split_exit_code(call.output, "claude-code")
        call.set(status="error", exit_code=code)
    elif output.startswith(("Running in the background", "Running…", "Waiting…")):
        call.status = None
    else:
        _refine(call, target, drawn[0])


def _refine(call: Call, target: str, drawn: list[str]) -> None:
    if call.kind == "read":  # The file's text is not shown, only its length.
        call.set(intent=call.output, output="")
    elif call.kind == "run" and call.output.lower() in ("(no content)", "(no output)"):
        call.output = ""
    elif call.kind == "plan":
        items = re.findall(r"([☐☒]) ([^☐☒]*)", call.output)
        todos = [Todo(text=" ".join(text.split()), status="done" if box == "☒" else "pending") for box, text in items]
        call.set(todos=todos, output="" if todos else None)
    elif call.kind == "edit" and (wrote := re.match(r"Wrote (\d{1,9}) lines?", call.output)):
        call.set(changes=[FileChange(path=target, action="add", added=int(wrote[1]))])
    elif call.kind == "edit":
        change = _change(target, drawn)
        call.set(changes=[change], output="" if change.hunks else None)


def _change(path: str, drawn: list[str]) -> FileChange:
    """The diff that was drawn, if it has as many lines as the summary above it says. Otherwise only those numbers."""
    start = next((place for place, line in enumerate(drawn) if place and _is_numbered(line)), len(drawn))
    summary = " ".join(" ".join(drawn[:start]).split())
    added, removed = (int("".join(next(iter(re.findall(words, summary)), "0"))) for words in _COUNTS.values())
    margin = 2 if summary.startswith("Updated") else 0  # Older releases leave room after the sign.
    hunks: list[list[str]] = [[]]  # Each as the pieces of its text.
    column = 0
    for line in drawn[start:]:
        if not hunks[-1] and (first := _DIFF_LINE.fullmatch(line.rstrip())):
            column = first.end(1)  # The numbers of each hunk are set to a width of their own.
        sign, text = line[column + 1 : column + 2].strip() or " ", line[column + 2 + margin :]
        if line[:column].strip().isdigit() and sign in " +-":
            hunks[-1] += ["\n" + sign, text]
        elif line.strip() in ("...", "⋮") and line[: column + 2].strip():
            hunks.append([])
        elif hunks[-1] and line.strip():  # The rest of a line that was wrapped.
            above = hunks[-1].pop()
            hunks[-1] += [f"{above.rstrip()} " if above.endswith(" ") and above.strip() else above, text]
    texts = ("\n".join(line[0] + line[1:].rstrip() for line in "".join(pieces).split("\n")[1:]) for pieces in hunks)
    change = change_from_hunks(path, [Hunk(text=text) for text in texts])
    is_whole = (change.added, change.removed) == (added, removed)
    return change if is_whole else FileChange(path=path, added=added, removed=removed)


def _is_numbered(line: str) -> bool:
    """The summary, too, may be wrapped before a number."""
    return bool(_DIFF_LINE.fullmatch(line.rstrip())) and not re.match(r" *\d+ (?:addition|removal|line)", line)

"""A call as SpecStory draws it: a summary, some of its arguments as prose or code, and its output in a fence."""

from __future__ import annotations

import html
import re

from ssg.model import FileChange, Hunk, ToolKind
from ssg.readers.claude_code.markup import without_injected
from ssg.readers.common.builder import TranscriptBuilder
from ssg.readers.common.calls.call import Call
from ssg.readers.common.calls.results import is_refusal, split_exit_code
from ssg.readers.common.calls.tools import tool_kind
from ssg.readers.common.content.tags import inner
from ssg.readers.common.diffs import change_from_content, change_from_hunks, changes_from_patch
from ssg.readers.common.harness import checklist

ESCAPED_FENCE = r"\`\`\`"
_NAME = re.compile(r'<tool-use [^>\n]*data-tool-name="([^"\n]*)">')
_TOOL_USE = re.compile(r"\s*Tool use: \*\*([^*\n]{1,200})\*\*[ •]*")
_UNTAGGED = re.compile(r"Tool use: \*\*|Read file: \S.*\Z|<details>\s*<summary>(?:Listed|Searched|Grep|Read|Edit) ")
_UNNAMED = {"Read file": "read_file", "Edit file": "edit_file", "```diff": "edit_file", "```bash": "run_command"}
_ACTIONS: dict[str, ToolKind] = {"Read file: ": "read", "Edit file: ": "edit", "Run command: ": "run"}
_FENCED = re.compile(r"(?ms)^(`{3,}+)(\w*+)[^\n]*+\n(.*?)(?:^\1[ \t]*$|\Z)")
_WRITTEN = re.compile(r"File created successfully at: (.+?)(?: \(file state.*)?$|The file (.+?) has been updated", re.M)
_PATCHED = re.compile(r"(?m)^\*\*(Add|Update|Delete): `(.+)`\*\*$")
_CODEX_HEADING = re.compile(r"\A(?:Chunk ID|Exit code|Wall time): (?:.*\n){1,5}?Output:\n?")


def is_untagged_call(part: str) -> bool:
    """An edit is a diff with nothing around it. A command is told from an example by the output that follows it."""
    if part.startswith("```"):
        languages = [block[2] for block in _FENCED.finditer(part)]
        return languages in (["diff"], ["bash", ""]) and not _FENCED.sub("", part).strip()
    return bool(_UNTAGGED.match(part))


def add_call(builder: TranscriptBuilder, text: str) -> None:
    name, summary, body = _opened(text)
    lead, output = _split_output(body, name)
    action = next((words for words in _ACTIONS if summary.startswith(words)), "")
    kind = _ACTIONS.get(action) or tool_kind(name)
    call = builder.call(name, kind=kind)
    code = next((block[3].rstrip("\n") for block in _FENCED.finditer(lead)), "")
    words = _FENCED.sub("", lead).strip()
    quoted = re.search(r"(?m)(?:^ ?|pattern )`(.+?)`(?:$| \w+ `)", f"{summary}\n{words}"[:10_000])
    target = summary.removeprefix(action) if action else quoted[1] if quoted else ""
    if kind == "run":
        call.set(target=code or target, intent=words.partition("\n")[0] if not words.startswith("`") else "")
    elif kind == "edit":
        written = _WRITTEN.match(output or "")
        path = target or (written[1] or written[2] if written else "")
        changes = _changes(path, lead, code, is_new=bool(written and written[1]))
        call.set(target=changes[0].path if changes else path, changes=changes)
        call.args = {"text": lead} if lead and not any(change.hunks for change in changes) else None
        output = "" if written else output
    elif kind == "plan" and (todos := checklist(lead.replace("[⚡]", "[-]").replace("[X]", "[x]"))):
        call.args = {"todos": todos}
    elif output is None:  # The body is the result, as a table or a list.
        call.set(target=target, intent="" if target else summary)
        output = "" if quoted else lead
    else:
        call.set(target=target, intent="" if target else summary or words.partition("\n")[0])
        call.args = {"input": lead} if code or (not target and "\n" in words) else None
    if output is not None or kind != "run":
        _answer(builder.result(call, without_injected(output or "")))


def _opened(text: str) -> tuple[str, str, str]:
    """The tool's name, the rest of its summary, and its body."""
    tagged = _NAME.match(text)
    name, body = (tagged[1], text[tagged.end() :]) if tagged else ("", text)
    if said := _TOOL_USE.match(body):
        name, body = said[1], body[said.end() :]
    body = body.strip().removesuffix("</tool-use>").rstrip()
    if body.startswith("<details>"):
        summary, _, body = body.removesuffix("</details>").partition("<summary>")[2].partition("</summary>")
    else:
        summary, _, body = ("", "", body) if body.startswith("```") else body.partition("\n")
    summary = html.unescape(_TOOL_USE.sub("", summary, count=1)).replace("**", "").strip()
    if not name:
        name = next((name for start, name in _UNNAMED.items() if (summary or body).startswith(start)), "search_files")
    return name, summary, body.strip()


def _split_output(body: str, name: str) -> tuple[str, str | None]:
    """The output is the last thing, in a fence with no language. Older releases let it hold fences of its own."""
    if tool_kind(name) == "edit":
        starts = [found.start() for found in re.finditer(r"(?m)^`{3,}text$", body)][-1:]
    else:
        starts = [block.start() for block in _FENCED.finditer(body) if block[2] in ("", "text")]
    if not starts or not body.endswith("```"):
        return body, None
    lead = re.sub(r"(?:\*\*)?(?:Output|Result):(?:\*\*)?\Z", "", body[: starts[0]].rstrip())
    return lead.strip(), body[starts[0] :].partition("\n")[2].rpartition("\n")[0]


def _changes(path: str, lead: str, code: str, *, is_new: bool) -> tuple[FileChange, ...]:
    if _PATCHED.search(lead):  # From Codex.
        return changes_from_patch(re.sub(r"(?m)^`{3,}\w*\n?|^\n", "", _PATCHED.sub(r"*** \1 File: \2", lead)))
    if not path:
        return ()
    if is_new and code:
        return (change_from_content(path, lead[lead.index("```") :].partition("\n")[2].rpartition("\n")[0]),)
    if not lead.startswith("**Chunk"):
        return (FileChange(path=path),)
    # From Cursor, with a space after each sign.
    chunks = (
        html.unescape(block[3]).replace(ESCAPED_FENCE, "```").split("\n")[:-1] for block in _FENCED.finditer(lead)
    )
    hunks = [[(line[:1] or " ") + line[2:] for line in lines if not line.startswith("@@")] for lines in chunks]
    if len(hunks) == 1 and hunks[0][:1] == ["-"] and all(line.startswith("+") for line in hunks[0][1:]):
        return (change_from_content(path, "\n".join(line[1:] for line in hunks[0][1:])),)
    return (change_from_hunks(path, [Hunk(text="\n".join(lines)) for lines in hunks]),)


def _answer(call: Call) -> None:
    """SpecStory keeps no flag for failure, so only the harness's own words tell of one."""
    text = call.output
    if text.startswith("<tool_use_error>"):
        call.set(status="error", output=inner(text, "tool_use_error", outermost=True))
    elif is_refusal(text):
        call.status = "error"  # Which its words then turn into a refusal, with the reason.
    elif call.name in ("Edit", "MultiEdit", "Write") and text:  # What it says on success has been taken off.
        call.status = "error"
    elif call.kind == "run" and (heading := _CODEX_HEADING.match(text)):
        call.output = text[heading.end() :]
        call.set_exit_code(split_exit_code(heading[0], "codex")[1])
    elif call.kind == "run":
        call.output, code = split_exit_code(text, "claude-code")
        call.set_exit_code(code)

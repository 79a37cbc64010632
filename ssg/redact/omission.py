"""Leaving out kinds of content, and whole turns."""

import re
from collections.abc import Sequence
from datetime import datetime
from typing import Any, TypeVar, get_args

from msgspec.structs import asdict, replace

from ssg.model import (
    AgentMessage,
    File,
    Message,
    Notice,
    Omission,
    Omitted,
    Reasoning,
    Text,
    ToolCall,
    Transcript,
    UserMessage,
    Value,
)
from ssg.model.calls import own_calls
from ssg.model.places import gap as _gap
from ssg.model.places import numbered, takes_number
from ssg.settings import is_within, turn_ranges

_V = TypeVar("_V", bound=Value)

_CONTENT_KEY = r"(?i)content|text|body|patch|diff|edits|source|replacement|(?:old|new)_?str|^(?:data|code|input)$"
_FILE_WORD = r"\b(?:read|cat|view|file(?:s|name|path)?|paths?|blob|contents?|source|symbols?|code|grep|diff|resource)\b"
_COMMAND_KEYS = ("command", "cmd", "script")
_DIFF = r"(?m)^(?:\x1b\[[0-9;]*m)?@@ -[0-9]"
_HEREDOC = r"""<<-?[ \t]?['"\\]?[A-Za-z_]|\*\*\* Begin Patch"""
_INLINE_IMAGE = r"data:image/[\w.+-]{1,20};base64,[\w+/=]+|(?<![\w+/])(?:iVBORw0KGgo|/9j/|R0lGOD|UklGR)[\w+/=]{40,}"


def omit(transcript: Transcript, kinds: Sequence[Omission], turns: str) -> Transcript:
    """`transcript` without these kinds of content and these turns, and with a record of what it lacks."""
    ranges = turn_ranges(turns)
    if not kinds and not ranges:
        return transcript
    before = own_totals(transcript)
    transcript, dropped = _without_turns(transcript, ranges)
    if not kinds and not dropped:
        return transcript
    every = tuple(kind for kind in get_args(Omission) if kind in kinds or kind in before.kinds)
    return replace(
        _without(transcript, frozenset(kinds)), omitted=replace(before, kinds=every, turns=before.turns + dropped)
    )


def own_totals(transcript: Transcript) -> Omitted:
    """The record of what was left out so far, which holds the log's totals from before."""
    return transcript.omitted or Omitted(
        prompts=sum(isinstance(message, UserMessage) for message in transcript.messages),
        tool_calls=sum(1 for _ in own_calls(transcript)),
    )


def _without_turns(transcript: Transcript, ranges: list[tuple[int, int | None]]) -> tuple[Transcript, int]:
    kept: list[Message] = []
    title, dropped = transcript.title, 0
    for turn, message in numbered(transcript.messages):
        gap = _gap(message)
        if not gap and is_within(turn, ranges):
            # Agents make the title from the first prompt, in their own words.
            if turn == 1 or (isinstance(message, UserMessage) and quotes(title, message)):
                title = ""
            if not takes_number(message):
                continue
            gap, dropped = (turn, turn), dropped + 1
        if gap:
            earlier = _gap(kept[-1]) if kept else None
            first, last = (earlier or gap)[0], gap[1]
            words = f"Turn {first} was left out" if first == last else f"Turns {first}–{last} were left out"
            if earlier:
                kept.pop()
            kept.append(Notice(kind="omitted", id=f"omitted-{first}-{last}", title=words))
        elif dropped and isinstance(message, Notice) and message.kind == "compaction":
            kept.append(replace(message, text=""))  # The summary retells the turns before it.
        else:
            kept.append(message)
    pull_requests = () if dropped else transcript.pull_requests
    return replace(transcript, messages=tuple(kept), title=title, pull_requests=pull_requests), dropped


def quotes(title: str, prompt: UserMessage) -> bool:
    """Whether a title has its words from a prompt."""
    words = " ".join(title.rstrip(".… ").casefold().split())
    return any(isinstance(part, Text) and words in " ".join(part.text.casefold().split()) for part in prompt.content)


def _without(value: _V, kinds: frozenset[str]) -> _V:
    """Apply the omissions to one value of the model and to all that it holds."""
    fields = asdict(value)
    if isinstance(value, ToolCall):
        fields |= _call_changes(value, kinds)
    elif isinstance(value, File):
        is_image = value.data or value.media_type.startswith("image/") or value.name.lower().endswith(".svg")
        if "images" in kinds and is_image:
            fields |= {"data": b"", "text": "", "url": ""}
        elif "file-contents" in kinds:
            fields["text"] = ""
    elif isinstance(value, Notice):
        is_output = value.kind in ("shell", "command", "task") and kinds & {"tool-output", "tools"}
        if is_output or (value.kind == "shell" and "file-contents" in kinds and _shows_files(value.title, value.text)):
            fields["text"] = ""
    elif isinstance(value, Transcript) and kinds & {"tool-output", "tools"}:
        fields["pull_requests"] = ()
    elif isinstance(value, Reasoning) and "times" in kinds:
        fields["seconds"] = None
    elif isinstance(value, AgentMessage) and kinds & {"file-contents", "tools"}:
        # A plan that a call proposes by its path is the text of a file.
        from_files = {f"{part.id}-plan" for part in value.content if isinstance(part, ToolCall) and part.target}
        fields["content"] = tuple(part for part in value.content if part.id not in from_files)
    return type(value)(**{name: _inner(item, kinds) for name, item in fields.items()})


def _inner(value: Any, kinds: frozenset[str]) -> Any:
    if isinstance(value, str):
        return re.sub(_INLINE_IMAGE, "[image left out]", value) if "images" in kinds else value
    if isinstance(value, Value):
        return _without(value, kinds)
    if isinstance(value, tuple | list):
        gone = tuple(part for kind, part in (("thinking", Reasoning), ("tools", ToolCall)) if kind in kinds)
        return type(value)(_inner(item, kinds) for item in value if not isinstance(item, gone))
    if isinstance(value, dict):
        return {
            key: _inner(item, kinds)
            for key, item in value.items()
            if not ("file-contents" in kinds and re.search(_CONTENT_KEY, key))
        }
    return None if isinstance(value, datetime) and "times" in kinds else value


def _call_changes(call: ToolCall, kinds: frozenset[str]) -> dict[str, Any]:
    changes: dict[str, Any] = {}
    if "tool-output" in kinds:
        changes |= {"output": "", "sources": (), "files": ()}
        if call.subagent and call.output:
            changes["subagent"] = _without_report(call.subagent)
    if "file-contents" in kinds:
        changes["changes"] = tuple(replace(change, hunks=()) for change in call.changes)
        if call.kind == "edit" or call.changes:  # The result of an edit, even a failed one, quotes the file.
            changes |= {"output": "", "args": {}, "target": call.target.partition("\n")[0]}
        elif call.kind == "read":
            changes |= {"files": ()} if call.status == "error" else {"files": (), "output": ""}
        elif call.kind in ("other", "web") and _may_return_files(call):
            changes |= {"files": (), "output": ""}
        elif call.kind == "search" or (call.kind == "run" and _shows_files(call.target, call.output)):
            changes["output"] = ""
        if call.kind == "run" and (heredoc := re.search(_HEREDOC, call.target)):
            changes["target"] = call.target[: heredoc.end()] + re.split(r"\n|\\n", call.target[heredoc.end() :])[0]
    return changes


def _may_return_files(call: ToolCall) -> bool:
    """A tool that no reader knows, as from an MCP server, is judged by its name, its arguments and what it gave."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", " ".join((call.tool_name, *call.args))).lower()
    given = " ".join(value for value in (call.target, *call.args.values()) if isinstance(value, str))
    if call.kind == "web":
        return "file://" in given
    command = " ".join(str(value) for key, value in call.args.items() if key.lower() in _COMMAND_KEYS)
    return bool(re.search(_FILE_WORD, words)) or "file://" in given or _shows_files(command, call.output)


def _shows_files(command: str, output: str) -> bool:
    from ssg.shell.reads import may_print_files

    return bool(re.search(_DIFF, output)) or may_print_files(command)


def _without_report(subagent: Transcript) -> Transcript:
    """A subagent's last words are the output of the call that started it."""
    messages = list(subagent.messages)
    for index in reversed(range(len(messages))):
        message = messages[index]
        if isinstance(message, AgentMessage):
            content = list(message.content)
            while content and isinstance(content[-1], Text):
                content.pop()
            messages[index] = replace(message, content=tuple(content))
            if content:
                break
        elif isinstance(message, UserMessage):
            break
    return replace(subagent, messages=tuple(messages))

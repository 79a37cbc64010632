"""Write a transcript in a few lines, for tests and the gallery.

Each function returns a value of `ssg.model`; other keywords set its fields.
"""

from typing import Any

from msgspec.structs import replace

from ssg.model import (
    AgentMessage,
    AgentPart,
    Artifact,
    FileChange,
    Hunk,
    Message,
    Notice,
    NoticeKind,
    Question,
    Reasoning,
    Text,
    ToolCall,
    Transcript,
    UserMessage,
    UserPart,
)


def transcript(*messages: Message, **fields: Any) -> Transcript:
    """A conversation. Messages and parts without an id get one from their place, as they would from a reader."""
    for message in messages:
        if not isinstance(message, Message):
            raise TypeError(f"Expected a message, got {type(message).__name__}. Put it in user(...) or agent(...).")
    return _with_ids(Transcript(messages=messages, **fields), "m")


def user(*parts: str | UserPart, **fields: Any) -> UserMessage:
    """A prompt. `pending=True` makes it a queued one."""
    return UserMessage(content=tuple(say(part) if isinstance(part, str) else part for part in parts), **fields)


def agent(*parts: str | AgentPart, **fields: Any) -> AgentMessage:
    """A message of the agent. A plain string is a passage of its text."""
    return AgentMessage(content=tuple(say(part) if isinstance(part, str) else part for part in parts), **fields)


def notice(kind: NoticeKind = "info", title: str = "", text: str = "", **fields: Any) -> Notice:
    return Notice(kind=kind, title=title, text=text, **fields)


def say(text: str, **fields: Any) -> Text:
    """A passage of text. `final=True` marks it as an answer."""
    return Text(text=text, **fields)


def think(text: str, **fields: Any) -> Reasoning:
    return Reasoning(text=text, **fields)


def plan(text: str, **fields: Any) -> Artifact:
    """A proposed plan."""
    return Artifact(text=text, kind="plan", **fields)


def tool(name: str, target: str = "", output: str = "", *, failed: bool = False, **fields: Any) -> ToolCall:
    """A call that completed, unless it `failed` or has another `status`; None is a call with no result."""
    fields.setdefault("status", "error" if failed else "completed")
    return ToolCall(tool_name=name, target=target, output=output, **fields)


def read(path: str = "", output: str | None = None, **fields: Any) -> ToolCall:
    """A read. One that completes has a line of content unless `output` is given."""
    if output is None:
        completed = not fields.get("failed") and fields.get("status", "completed") == "completed"
        output = "The content of the file." if completed else ""
    return tool("Read", path, output, kind="read", **fields)


def run(command: str, output: str = "", **fields: Any) -> ToolCall:
    return tool("Bash", command, output, kind="run", **fields)


def search(pattern: str, output: str = "", **fields: Any) -> ToolCall:
    return tool("Grep", pattern, output, kind="search", **fields)


def edit(path: str, old: str = "old", new: str = "new", **fields: Any) -> ToolCall:
    """An edit that replaces the lines `old` with the lines `new`."""
    removed, added = old.splitlines(), new.splitlines()
    hunk = Hunk(text="\n".join([*("-" + line for line in removed), *("+" + line for line in added)]))
    change = FileChange(path=path, hunks=(hunk,), added=len(added), removed=len(removed))
    return tool("Edit", path, kind="edit", changes=(change,), **fields)


def ask(question: str, answer: str = "", *, options: tuple[str, ...] = (), **fields: Any) -> ToolCall:
    """A question to the user. Without an answer it has no result."""
    fields.setdefault("status", "completed" if answer else None)
    questions = (Question(text=question, options=options, answer=answer),)
    return tool("AskUserQuestion", kind="question", questions=questions, **fields)


def subagent(task: str, *messages: Message, **fields: Any) -> ToolCall:
    """A call that hands `task` to a subagent, whose conversation is `messages`."""
    return tool("Task", task, kind="subagent", subagent=Transcript(messages=messages), **fields)


def _with_ids(conversation: Transcript, prefix: str) -> Transcript:
    messages: list[Message] = []
    for number, message in enumerate(conversation.messages, 1):
        message = replace(message, id=message.id or f"{prefix}{number}")
        if not isinstance(message, Notice):
            parts = (_part_with_id(part, f"{message.id}-{place}") for place, part in enumerate(message.content, 1))
            message = replace(message, content=tuple(parts))
        messages.append(message)
    return replace(conversation, messages=tuple(messages))


def _part_with_id(part: AgentPart, default: str) -> AgentPart:
    part = replace(part, id=part.id or default)
    if isinstance(part, ToolCall) and part.subagent:
        return replace(part, subagent=_with_ids(part.subagent, f"{part.id}-m"))
    return part

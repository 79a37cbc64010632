from datetime import UTC, datetime

import pytest

from ssg.model import (
    AgentMessage,
    File,
    FileChange,
    Hunk,
    Notice,
    Omitted,
    Reasoning,
    Text,
    ToolCall,
    Transcript,
    UserMessage,
)
from ssg.redact import omit

NOW = datetime(2026, 3, 31, tzinfo=UTC)


def busy(subagent=None):
    change = FileChange(path="a.py", hunks=(Hunk(text="+WRITTEN"),), added=1)
    parts = (
        Reasoning(text="THOUGHT", seconds=7.5),
        ToolCall(tool_name="Read", kind="read", output="READ", started=NOW, files=(File(data=b"SHOT"),)),
        ToolCall(tool_name="Edit", kind="edit", changes=(change,), args={"odd": "WRITTEN"}, output="ECHOED"),
        ToolCall(tool_name="Grep", kind="search", output="a.py:1:GREPPED"),
        ToolCall(tool_name="Bash", kind="run", target="git diff a.py", output="DIFFED"),
        ToolCall(tool_name="Bash", kind="run", target="tee a.py <<'EOF'\nWRITTEN\nEOF"),
        ToolCall(tool_name="Bash", kind="run", target="make", output="PRINTED"),
        ToolCall(tool_name="upload", args={"files": [{"content": "WRITTEN", "icon": "data:image/png;base64,INLINE"}]}),
        ToolCall(tool_name="Task", kind="subagent", output="REPORT", subagent=subagent),
        Text(text="REPORT" if subagent is None else "ANSWER"),
    )
    attached = (Text(text="PROMPT"), File(name="a.txt", text="ATTACHED"), File(name="a.png", data=b"PHOTO"))
    messages = (
        Notice(kind="shell", title="cat a.py", text="ESCAPED", time=NOW),
        UserMessage(id="u", content=attached, time=NOW),
        AgentMessage(id="a", content=parts, time=NOW),
    )
    return Transcript(messages=messages, started=NOW)


IN_FILES = {"READ", "SHOT", "ECHOED", "GREPPED", "DIFFED", "ESCAPED"}
GONE = {
    "thinking": {"THOUGHT", "7.5"},
    "tool-output": IN_FILES | {"PRINTED", "REPORT"},
    "file-contents": IN_FILES | {"WRITTEN", "ATTACHED"},
    "tools": IN_FILES | {"PRINTED", "REPORT", "WRITTEN", "INLINE", "Bash"},
    "images": {"SHOT", "PHOTO", "INLINE"},
    "times": {"datetime", "7.5"},
}


@pytest.mark.parametrize("kind", GONE)
def test_a_kind_goes_from_every_field_and_nothing_else_does(kind):
    result = omit(busy(busy()), [kind], "")
    words = set.union(*GONE.values(), {"PROMPT", "ANSWER"})
    assert {word for word in words if word not in repr(result)} == GONE[kind]
    assert result.omitted == Omitted(kinds=(kind,), prompts=1, tool_calls=8)
    assert omit(result, [kind], "") == result


def test_an_emptied_message_keeps_its_anchor():
    transcript = Transcript(messages=(AgentMessage(id="a", content=(Reasoning(text="b"),)),))
    assert omit(transcript, ["thinking"], "").messages == (AgentMessage(id="a"),)


def chat(title=""):
    turns = [
        (UserMessage(content=(Text(text=f"question {n} at length"),)), AgentMessage(content=(Text(text=f"reply {n}"),)))
        for n in range(1, 6)
    ]
    return Transcript(title=title, messages=(*sum(turns, ()), Notice(kind="compaction", text="retold")))


def outline(transcript):
    return [item.title if isinstance(item, Notice) else item.content[0].text[:10] for item in transcript.messages]


def test_turns_leave_one_notice_for_each_gap():
    result = omit(chat(), [], "1,3-4,9")
    assert outline(result) == [
        "Turn 1 was left out",
        "question 2",
        "reply 2",
        "Turns 3–4 were left out",
        "question 5",
        "reply 5",
        "",
    ]
    assert "retold" not in repr(result)
    assert result.omitted == Omitted(turns=3, prompts=5)


def test_omitting_again_merges_and_keeps_the_numbers_of_the_log():
    once = omit(chat(), ["times"], "2")
    assert omit(once, [], "2") == once
    assert omit(once, ["thinking"], "3,5-") == omit(chat(), ["thinking", "times"], "2-3,5")


def test_turns_that_the_log_lacks_change_nothing():
    assert omit(chat(), [], "6-") == omit(chat(), [], "") == chat()


@pytest.mark.parametrize(
    ("title", "turns", "left"), [("A", "1", ""), ("Question 2 at…", "2", ""), ("Plans", "2", "Plans")]
)
def test_a_title_from_an_omitted_prompt_goes(title, turns, left):
    assert omit(chat(title), [], turns).title == left


@pytest.mark.parametrize(
    ("command", "output", "kept"),
    [
        ("git diff", "text", False),
        ("git -C app show HEAD:a.py", "text", False),
        ("find . -name '*.py' | xargs cat", "text", False),
        ("git stash show --patch", "--- a\n+++ b\n@@ -1 +1 @@\n+text", False),
        ("pytest tests/diff/head.py", "1 passed", True),
    ],
)
def test_file_contents_go_however_a_command_prints_them(command, output, kept):
    call = ToolCall(tool_name="Bash", kind="run", target=command, output=output)
    result = omit(Transcript(messages=(AgentMessage(content=(call,)),)), ["file-contents"], "")
    assert result.messages[0].content[0].output == output * kept

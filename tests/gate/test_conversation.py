from ssg.gate import Conversation
from ssg.model import AgentMessage, ToolCall, Transcript


def with_calls(*calls):
    return Transcript(messages=(AgentMessage(content=calls),))


def call(kind, target, **fields):
    return ToolCall(tool_name=kind, kind=kind, target=target, **fields)


def test_the_usual_extensions_are_of_files_that_are_read_or_edited_at_any_depth():
    inner = with_calls(call("read", "a.go"), call("edit", "b.go"))
    outer = with_calls(
        call("read", "a.py"),
        call("read", "Makefile"),
        call("run", "sh a.sh"),
        call("subagent", "Look at a.rs", subagent=inner),
    )
    assert Conversation(outer, None).usual_extensions() == [".go", ".py"]

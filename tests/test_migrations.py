"""Data as earlier releases stored it."""

import json

import pytest

import ssg
from ssg.migrations import is_command_with_request
from ssg.testing import Page

REQUEST = "/goal make all the tests pass"


@pytest.mark.parametrize(
    ("kind", "title", "expected"),
    [
        ("command", REQUEST, True),
        ("command", "/goal make the tests pass", True),
        ("command", "/goal make tests pass", False),
        ("command", "/model large", False),
        ("shell", "git log -n 5 --oneline", False),
    ],
)
def test_only_a_slash_command_of_five_words_or_more_carries_a_request(kind, title, expected):
    assert is_command_with_request(kind, title) is expected


def test_a_request_that_release_1_0_stored_as_a_notice_gives_the_title_and_keeps_its_anchor(tmp_path):
    messages = [
        {"role": "notice", "kind": "command", "id": "m1", "title": REQUEST},
        {"role": "assistant", "id": "m2", "content": [{"type": "text", "id": "p1", "text": "They pass."}]},
    ]
    copy = tmp_path / "copy.json"
    copy.write_text(json.dumps({"ssg": 1, "messages": messages}))
    page = Page(ssg.render(ssg.load(copy)))
    assert page.title == REQUEST
    assert [(notice.kind, notice.id) for notice in page.notices] == [("command", "m1")]


@pytest.mark.parametrize(("agent", "expected"), [("Cursor", True), ("Aider", False)])
def test_the_calls_in_a_copy_of_a_cursor_log_from_release_1_1_are_unconfirmed(agent, expected):
    edit = {"type": "tool-call", "tool_name": "Delete", "kind": "edit", "status": "completed"}
    task = edit | {"kind": "subagent", "subagent": {"messages": [{"role": "assistant", "content": [edit]}]}}
    copy = {"ssg": 1, "agent": agent, "messages": [{"role": "assistant", "content": [task, edit | {"output": "Gone"}]}]}
    outer, answered = ssg.loads(json.dumps(copy)).messages[0].content
    inner = outer.subagent.messages[0].content[0]
    assert (outer.unconfirmed, inner.unconfirmed, answered.unconfirmed) == (expected, expected, False)

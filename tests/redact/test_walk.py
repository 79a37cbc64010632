from dataclasses import dataclass
from pathlib import PurePosixPath

import msgspec
import pytest

from ssg.errors import Problem
from ssg.model import AgentMessage, FileChange, Hunk, Notice, Text, ToolCall, Transcript, UserMessage
from ssg.redact import Finding, redact, report_lines, summary
from ssg.settings import PageSettings, RedactSettings
from tests.redact.made_up import secrets

SECRETS = secrets()
TOKEN = SECRETS["github"].value
GONE = "[redacted:github-token]"


def clean(value, **options):
    return redact(value, RedactSettings(**options))[0]


def test_a_new_field_is_covered_without_being_named():
    @dataclass
    class Later:
        notes: dict[str, list[PurePosixPath]]

    assert clean(Later({TOKEN: [PurePosixPath(TOKEN)]})) == Later({GONE: [PurePosixPath(GONE)]})


@pytest.mark.parametrize("leaf", [b"bytes", {"a set"}, object()])
def test_an_unknown_leaf_is_an_error(leaf):
    with pytest.raises(TypeError, match="cannot redact"):
        clean({"a": leaf})


def test_what_did_not_change_is_not_copied():
    calm = AgentMessage(content=(ToolCall(tool_name="a", args={"b": [1, None, float("nan")]}),))
    assert clean(Transcript(messages=(calm, Notice(text=TOKEN)))).messages[0] is calm


def test_arguments_are_judged_by_their_keys():
    word = SECRETS["json-secret"].value
    args = {
        "password": 83920174,
        "limit": 2000,
        "headers": {"Authorization": f"Bearer {word}"},
        "env": [{"name": "DB_PASSWORD", "value": "swordfish"}],
        "argv": ["login", "--password", "marlinspike"],
        "key": "Enter",
    }
    assert clean(args) == {
        "password": "[redacted:password]",
        "limit": 2000,
        "headers": {"Authorization": "Bearer [redacted:authorization]"},
        "env": [{"name": "DB_PASSWORD", "value": "[redacted:password]"}],
        "argv": ["login", "--password", "[redacted:password]"],
        "key": "Enter",
    }


def test_keys_that_become_alike_lose_no_value():
    assert list(clean({"a@example.org": 1, "b@example.org": 2}).values()) == [1, 2]


def test_fixed_words_stay_valid():
    value = (ToolCall(tool_name="read", kind="read", status="error"), Problem("error", severity="error"))
    call, problem = clean(value, strings=("read", "error"))
    assert (call.tool_name, call.kind, call.status) == ("[redacted:custom]", "read", "error")
    assert (problem.message, problem.severity) == ("[redacted:custom]", "error")
    assert clean(PageSettings(omit_turns="2"), patterns=(r"\d",)).omit_turns == "2"


def test_ids_stay_anchors_and_stay_apart():
    notices = clean([Notice(id=TOKEN), Notice(id="redacted-1"), Notice(id=TOKEN + "-2")])
    assert [notice.id for notice in notices] == ["redacted-2", "redacted-1", "redacted-3"]


def test_a_diff_keeps_its_signs():
    change = clean(FileChange(path="a", hunks=(Hunk(text="+one\n-two\n three"),)), patterns=(r"(?s).+o\n.",))
    assert change.hunks[0].text == "+[redacted:custom]\n-[redacted:custom]\n three"


def test_paths_stay_under_the_project_folder():
    call = ToolCall(tool_name="Read", target="/Users/dev/app/a.py")
    result = clean(Transcript(cwd="/Users/dev/app", messages=(AgentMessage(content=(call,)),)))
    assert result.messages[0].content[0].target == result.cwd + "/a.py"


def passages(*texts):
    transcript = Transcript(messages=tuple(AgentMessage(content=(Text(text=text),)) for text in texts))
    return [message.content[0].text for message in clean(transcript).messages]


def test_a_secret_split_over_passages_goes_from_each():
    lead = "word " * 100
    assert passages(lead + TOKEN[:8], TOKEN[8:20], TOKEN[20:] + " ok") == [lead + GONE, GONE, GONE + " ok"]
    assert passages(TOKEN[:30], TOKEN[30:]) == [GONE, GONE]


def test_a_passage_after_a_whole_secret_is_left_alone():
    assert passages(TOKEN, "Then run it.") == [GONE, "Then run it."]


def test_findings_name_the_place_and_never_the_value():
    child = Transcript(messages=(AgentMessage(content=(Text(text="dev@example.com"),)),))
    call = ToolCall(tool_name="Bash", output=f"a\n{TOKEN}\n{TOKEN}", subagent=child)
    transcript = Transcript(messages=(UserMessage(), UserMessage(), AgentMessage(content=(call,))))
    findings = redact(transcript, RedactSettings())[1]
    assert msgspec.json.decode(msgspec.json.encode(findings), type=tuple[Finding, ...]) == findings
    assert list(report_lines(("a.jsonl", finding) for finding in findings)) == [
        "a.jsonl: github-token (2 times): turn 2, tool-call output, line 2",
        "a.jsonl: email: turn 2, subagent, text",
    ]
    assert summary([*findings, Finding("image")]) == (
        "removed 2 secrets, 1 email address; kept 1 image, which no scanner can read"
    )
    assert summary([]) == ""

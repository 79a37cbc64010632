"""The loop and the tables that all readers share."""

import pytest

from ssg.model import Usage
from ssg.readers.common.branches import without_undone
from ssg.readers.common.builder import MAX_SUBAGENT_DEPTH, TranscriptBuilder
from ssg.readers.common.calls.results import refusal_reason, split_exit_code
from ssg.readers.common.log import open_logs
from ssg.readers.common.opening.report import Report
from ssg.readers.common.totals import Totals
from tests.readers.helpers import load, outline, write


def test_a_malformed_record_costs_only_itself(tmp_path):
    report = Report("")
    path = write(tmp_path / "log.jsonl", {"said": "One"}, {"other": 1}, {"said": "Two"})
    builder = TranscriptBuilder(next(open_logs(path, None, report)))
    builder.add_records(builder.log.records(), lambda record: builder.user(record["said"]))
    assert outline(builder.finish()) == ["user: One", "user: Two"]
    assert [(each.line, each.message) for each in report.problems()] == [(2, "skipped a malformed record (KeyError).")]


@pytest.mark.parametrize(
    ("usage", "cache"),
    [
        ({"prompt_tokens": 10, "prompt_tokens_details": {"cached_tokens": 6}, "completion_tokens": 2}, "within"),
        ({"input": 3, "cache": {"read": 6, "write": 1}, "output": 2, "cost": {"input": 9, "total": 9}}, "apart"),
        ({"inputTokens": 4, "cachedReadTokens": 6, "outputTokens": 2}, "either"),
        ({"inputTokens": 10, "cachedReadTokens": 6, "outputTokens": 2, "totalTokens": 12}, "either"),
    ],
)
def test_tokens_count_the_same_in_any_spelling(usage, cache):
    totals = Totals()
    totals.count_tokens(usage, cache=cache)
    assert totals.totals()["usage"] == Usage(input_tokens=10, cached_tokens=6, output_tokens=2)


@pytest.mark.parametrize(
    ("text", "note", "expected"),
    [
        ("Out\n<exited with exit code 2>", "last line", ("Out", 2)),
        ("Command exited with code 2\nOut", "last line", ("Command exited with code 2\nOut", None)),
        ("Exit code 2\nOut", "claude-code", ("Out", 2)),
        ("Exit code 2\nOut", "last line", ("Exit code 2\nOut", None)),
        ("Out\n[The command completed with exit code 0.]\n[Current working directory: /w]", "openhands", ("Out", 0)),
    ],
)
def test_an_exit_code_is_taken_only_from_where_the_harness_writes_it(text, note, expected):
    assert split_exit_code(text, note) == expected


def test_a_refusal_is_known_in_any_format_unless_a_harness_is_named():
    output = "The user rejected this tool call. User feedback: Not yet"
    assert [refusal_reason(output, name) for name in ("", "copilot-cli", "claude-code")] == ["Not yet", "Not yet", None]


def test_an_undo_takes_back_no_more_turns_than_there_are():
    items = ["start", "ask", "reply", "ask", "reply", 1, "ask", 5]
    kept = without_undone(items, lambda item: item == "ask", lambda item: item if isinstance(item, int) else 0)
    assert kept == (["start", 5], 3)


def test_a_subagent_that_is_too_deep_is_warned_of(tmp_path):
    messages = [{"role": "assistant", "content": "Done"}]
    for _ in range(MAX_SUBAGENT_DEPTH + 1):
        messages = [{"role": "toolResult", "toolName": "subagent", "details": {"results": [{"messages": messages}]}}]
    header = {"type": "session", "id": "s", "cwd": "/w"}
    _, warnings = load(write(tmp_path / "log.jsonl", header, {"type": "message", "message": messages[0]}))
    assert len(warnings) == 1 and "levels deep" in warnings[0]

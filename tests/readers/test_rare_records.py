"""Records that most logs of a format never hold: errors, stops, summaries, and the seldom used tools."""

import json

import pytest

from ssg.model import File, UserMessage
from tests.readers.helpers import PNG, PNG_BASE64, calls, parts, read_one, save, story


@pytest.fixture
def log(tmp_path):
    return lambda format, content: read_one(save(tmp_path / "log.json", content), format)


def text(words):
    return {"type": "text", "text": words}


def said(role, *content, **fields):
    return {"role": role, "content": [text(each) if isinstance(each, str) else each for each in content]} | fields


# Cline and Roo Code

TASK = said("user", "<task>\nTidy up\n</task>", "<environment_details></environment_details>")
READ = said("assistant", "<read_file><path>a.py</path></read_file>")
IMAGE = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": PNG_BASE64}}


@pytest.mark.parametrize(
    ("messages", "expected"),
    [
        ([said("assistant", "We tidied.", "<system-reminder>", isSummary=True)], ["[compaction] We tidied."]),
        ([{"type": "reasoning", "text": "Look first"}], ["(Look first)"]),
        ([said("assistant", "I will\n\n[Response interrupted by user]")], ["I will", "[interrupted]"]),
        ([READ, said("user", "[read_file] Result:\nError executing read_file: gone")], ["read a.py: error"]),
        ([READ, said("user", "[read_file] Result:\nTask was interrupted before")], ["read a.py: interrupted"]),
        (
            [READ, said("user", '[read_file] Result:\n{"status":"approved","feedback":"Only that"}\n\nx = 1')],
            ["read a.py: completed", "> Only that"],
        ),
        (
            [READ, said("user", "[read_file] Result:\n<files>\n<file><path>a.py</path><error>No</error></file>")],
            ["read a.py: error"],
        ),
        (
            [
                said(
                    "assistant",
                    {"type": "tool_use", "id": "1", "name": "attempt_completion", "input": {"result": "Done"}},
                ),
                said("user", {"type": "tool_result", "tool_use_id": "1", "content": "<feedback>More</feedback>"}),
            ],
            ["Done", "> More"],
        ),
    ],
)
def test_a_task_of_cline(log, messages, expected):
    assert story(log("cline", [TASK, *messages])) == ["> Tidy up", *expected]


def test_what_follows_a_result_of_cline_is_more_of_it_and_no_prompt(log):
    transcript = log("cline", [TASK, READ, said("user", "[read_file] Result:\nx = 1", "y = 2", IMAGE)])
    (call,) = calls(transcript)
    assert (call.output, call.files[0].data) == ("x = 1\n\ny = 2", PNG)
    assert story(transcript) == ["> Tidy up", "read a.py: completed"]


def test_the_words_after_a_refusal_of_cline_are_its_reason(log):
    refusal = said("user", "[read_file] Result:\nThe user denied this operation.", "<feedback>Not that</feedback>")
    (call,) = calls(log("cline", [TASK, READ, refusal]))
    assert (call.status, call.output) == ("declined", "Not that")


def test_an_insertion_and_a_to_do_list_of_roo_code(log):
    insert = "<insert_content><path>a.py</path><content>x = 1</content></insert_content>"
    todos = "<update_todo_list><todos>\n[x] Read\n[-] Write\n</todos></update_todo_list>"
    edit, plan = calls(log("cline", [TASK, said("assistant", insert, todos)]))
    assert edit.changes[0].hunks[0].text == "+x = 1"
    assert [(todo.text, todo.status) for todo in plan.todos] == [("Read", "done"), ("Write", "active")]


def panel(*messages):
    """Each message is its kind and its text."""
    return [
        {
            "ts": 1767225600000 + place,
            "type": "say",
            "say": kind,
            "text": json.dumps(words) if isinstance(words, dict) else words,
        }
        for place, (kind, words) in enumerate([("task", "Tidy up"), *messages])
    ]


def test_a_question_in_the_panel_of_cline_takes_the_answer(log):
    asked = {"question": "Which?", "suggest": [{"answer": "Old"}, {"answer": "New"}]}
    transcript = log("cline", panel(("followup", asked), ("user_feedback", "New")))
    (question,) = calls(transcript)[0].questions
    assert (question.text, question.options, question.answer) == ("Which?", ("Old", "New"), "New")
    assert story(transcript) == ["> Tidy up", "question : completed"]


def test_errors_in_the_panel_of_cline(log):
    transcript = log("cline", panel(("error", "No key"), ("api_req_started", {"streamingFailedMessage": "Cut off"})))
    assert story(transcript) == ["> Tidy up", "[error] No key", "[error] Cut off"]


# Other agents


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        (said("info", {"type": "summary", "summary": {"summary": "So far"}}), "[compaction] So far"),
        (
            said(
                "info",
                {"type": "manual_bash_invocation", "args": {"cmd": "ls"}, "toolRun": {"result": {"output": "a"}}},
            ),
            "[shell] ls a",
        ),
        (said("assistant", state={"type": "error", "error": {"message": "Overloaded"}}), "[error] Overloaded"),
        (said("assistant", state={"type": "cancelled"}), "[interrupted]"),
    ],
)
def test_the_notices_of_amp(log, message, expected):
    thread = {"id": "T-1", "v": 1, "messages": [said("user", "Hi"), message]}
    assert story(log("amp", thread)) == ["> Hi", expected]


@pytest.mark.parametrize(
    ("event", "expected"),
    [
        ({"kind": "ConversationErrorEvent", "code": "Limit", "detail": "Too long"}, "[error] Limit Too long"),
        ({"kind": "InterruptEvent"}, "[interrupted]"),
        ({"kind": "Condensation", "summary": "So far"}, "[compaction] So far"),
        ({"kind": "ActionEvent", "tool_name": "think", "action": {"thought": "Look first"}}, "(Look first)"),
        ({"kind": "AgentErrorEvent", "tool_name": "ping", "tool_call_id": "1", "error": "No"}, "other : error"),
    ],
)
def test_the_events_of_openhands(log, event, expected):
    envelope = {"id": "e", "timestamp": "2026-01-01T09:00:00", "source": "agent"}
    assert story(log("openhands", [envelope | event])) == [expected]


def test_the_calls_of_goose_that_edit_or_could_not_be_parsed(log):
    edit = {"value": {"name": "edit", "arguments": {"path": "a.py", "before": "a", "after": "b"}}}
    requests = [{"type": "toolRequest", "toolCall": request} for request in (edit, {"error": "Bad JSON"})]
    edited, unparsed = calls(log("goose", [said("assistant", *requests, created=1767225600)]))
    assert (edited.changes[0].hunks[0].text, unparsed.status, unparsed.output) == ("-a\n+b", "error", "Bad JSON")


# Apps and frameworks


@pytest.mark.parametrize(
    ("part", "expected"),
    [
        ({"part_kind": "retry-prompt", "content": "Use JSON"}, "[error] The reply was rejected Use JSON"),
        ({"part_kind": "compaction", "content": "So far"}, "[compaction] So far"),
        ({"part_kind": "tool-call", "tool_name": "final_result", "args": {"answer": "Four"}}, "Four"),
    ],
)
def test_the_parts_of_pydantic_ai(log, part, expected):
    assert story(log("pydantic-ai", [{"kind": "response", "parts": [part]}]))[-1] == expected


def test_a_sample_of_inspect_with_a_hosted_tool_that_stopped_at_a_limit(log):
    search = {"type": "tool_use", "id": "1", "name": "web_search", "arguments": '{"query": "tides"}', "result": "High"}
    messages = [said("user", "Hi"), said("assistant", search, {"type": "data", "data": {"key": "Not for the page"}})]
    sample = {"id": 1, "epoch": 1, "target": "", "messages": messages, "limit": {"type": "token", "limit": 10}}
    assert story(log("inspect", sample)) == ["> Hi", "web tides: completed", "[info] Stopped at the token limit of 10"]


def test_an_error_and_an_image_of_librechat(log):
    content = [{"type": "image_file", "image_file": {"filename": "a.png"}}, {"type": "error", "error": "No key"}]
    transcript = log("librechat", {"messages": [{"messageId": "1", "isCreatedByUser": False, "content": content}]})
    assert (parts(transcript, File)[0].name, story(transcript)) == ("a.png", ["[error] No key"])


def test_the_code_interpreter_in_the_text_of_open_webui(log):
    output = "{&quot;stdout&quot;: &quot;4&quot;}"
    content = f'<details type="code_interpreter" output="{output}">\n```python\nprint(4)\n```\n</details>'
    node = {"role": "assistant", "parentId": None, "content": content}
    (call,) = calls(log("open-webui", {"history": {"messages": {"1": node}}}))
    assert (call.target, call.language, call.output) == ("print(4)", "python", "4")


def test_an_image_a_result_and_an_error_in_a_span(log):
    image = {"type": "blob", "mime_type": "image/png", "content": PNG_BASE64}
    history = [
        {"role": "user", "parts": [{"type": "text", "content": "Hi"}, image]},
        {"role": "assistant", "parts": [{"type": "tool_call", "id": "1", "name": "ping"}]},
        {"role": "tool", "tool_call_id": "1", "content": "pong"},
    ]
    attributes = {"gen_ai.input.messages": history, "error.type": "Timeout"}
    transcript = log("otel", {"traceId": "t", "spanId": "s", "attributes": attributes})
    assert story(transcript) == ["> Hi", "other : completed", "[error] Timeout"]
    assert (parts(transcript, File, UserMessage)[0].data, calls(transcript)[0].output) == (PNG, "pong")

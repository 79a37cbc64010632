import base64
import json
from pathlib import Path

import pytest

from ssg.errors import UnknownFormatError
from ssg.model import AgentMessage, Artifact, File, Notice, Reasoning, Source, Text, ToolCall, Usage, UserMessage
from ssg.readers import read
from tests.readers.helpers import calls, parts, write
from tests.readers.test_codex import PNG, notices, texts

FIXTURES = Path(__file__).parent / "fixtures" / "acp"


def request(id, method, session="s", **params):
    return {"id": id, "method": method, "params": {"sessionId": session, **params}}


def reply(id, **result):
    return {"id": id, "result": result}


def update(type, session="s", **fields):
    return {"method": "session/update", "params": {"sessionId": session, "update": {"sessionUpdate": type, **fields}}}


def text(text):
    return {"type": "text", "text": text}


def content(words):
    return [{"type": "content", "content": text(words)}]


def prompt(words, id=1, session="s"):
    return request(id, "session/prompt", session, prompt=[text(words)])


def say(words, **fields):
    return update("agent_message_chunk", content=text(words), **fields)


def start(id="a", **fields):
    return update("tool_call", toolCallId=id, **fields)


def change(id="a", **fields):
    return update("tool_call_update", toolCallId=id, **fields)


def load(path):
    reading = read(path)
    (transcript,) = reading.transcripts
    assert (reading.format, reading.warnings) == ("acp", [])
    return transcript


@pytest.fixture
def session(tmp_path):
    return lambda *records: load(write(tmp_path / "log.ndjson", *records))


def test_chunks_join_and_an_echoed_prompt_shows_once():
    transcript = load(FIXTURES / "session.ndjson")
    assert texts(transcript, UserMessage) == ["Raise the cap. Café"]
    assert [part.text for part in parts(transcript, Reasoning)] == ["Read first."]
    assert [(part.text, part.final) for part in parts(transcript, Text)] == [("Raised, not pushed.", True)]
    assert (transcript.title, transcript.agent, transcript.models) == ("Raise the cap", "Demo", ("model-a",))
    assert (transcript.cwd, transcript.finished) == ("/app", True)
    assert transcript.usage == Usage(input_tokens=100, cached_tokens=90, output_tokens=5)
    assert "HIDDEN" not in repr(transcript)


def test_a_call_is_classified_after_its_updates():
    file, plan, edit, push = calls(load(FIXTURES / "session.ndjson"))
    assert (file.kind, file.target, file.first_line, file.output) == ("read", "/app/retry.py", 7, "CAP = 3\nWAIT = 1")
    assert plan.todos[0].status == "active"
    assert edit.changes[0].hunks[0].text == "-CAP = 3\n+CAP = 5"
    assert (push.status, push.target, push.intent, push.output) == ("declined", "git push", "Publish the change", "")
    assert not any(each.args for each in (file, plan, edit, push))


def test_version_2_is_read():
    transcript = load(FIXTURES / "wrapped-v2.ndjson")
    run, edit = calls(transcript)
    assert (run.target, run.output, run.exit_code, run.status) == ("pytest", "café\n", 1, "error")
    assert (run.ended - run.started).seconds == 4
    assert [(c.path, c.moved_to, c.action, c.added) for c in edit.changes] == [
        ("/app/a.py", "/app/b.py", "update", 1),
        ("/app/c.py", "", "delete", 0),
    ]
    assert (texts(transcript, UserMessage), texts(transcript)) == (["Test and rename."], ["Renamed."])
    assert (transcript.messages[0].time.second, transcript.finished) == (0, True)


@pytest.mark.parametrize(
    "wrap",
    [
        lambda frame: {"frame": frame},
        lambda frame: {"direction": "in", "message": json.dumps(frame)},
        lambda frame: frame["params"],
        lambda frame: frame["params"]["update"],
    ],
)
def test_wrappers_come_off(session, wrap):
    transcript = session({"_meta": {}}, wrap(say("Hel")), wrap(say("lo")))
    assert (texts(transcript), transcript.finished) == (["Hello"], None)


def test_the_multiplexers_own_events_add_no_copies(session):
    def mux(kind, **fields):
        return {"dir": "mux", "kind": kind, "msg": fields}

    transcript = session(
        mux("user_message", text="Go"),
        {"dir": "out", "msg": prompt("Go")},
        {"dir": "in", "kind": "claude.result", "msg": {"error": "not ACP"}},
        mux("turn_result", status="failed", errorText="Crashed"),
    )
    assert (texts(transcript, UserMessage), notices(transcript)) == (["Go"], [("error", "", "Crashed")])


@pytest.mark.parametrize(
    ("names", "main"),
    [
        (["a.stream.10.ndjson", "a.stream.2.ndjson", "a.stream.ndjson"], 2),
        (["events/000001.ndjson", "events/000002.ndjson", "events/000003.ndjson"], 0),
    ],
)
def test_a_recording_in_several_files_is_one_page(tmp_path, names, main):
    paths = [write(tmp_path / name, say(str(at))) for at, name in enumerate(names)]
    assert texts(load(paths[main])) == ["012"]
    reading = read(paths[1])
    assert (list(reading.transcripts), reading.side_file) == ([], True)


def test_each_session_is_a_transcript(tmp_path):
    frames = [prompt("A", 1, "a"), prompt("B", 2, "b"), say("b", session="b"), reply(1, stopReason="end_turn")]
    found = [(t.id, texts(t), t.finished) for t in read(write(tmp_path / "log.ndjson", *frames)).transcripts]
    assert found == [("a", [], True), ("b", ["b"], False)]


def test_a_replayed_history_shows_only_where_it_is_new(session):
    history = [update("user_message_chunk", content=text(word)) for word in ("O", "ne")] + [say("1")]
    loading = [request(5, "session/load"), *history, reply(5), prompt("Two", 6)]
    assert texts(session(*loading), UserMessage) == ["One", "Two"]
    transcript = session(prompt("One"), say("1"), reply(1, stopReason="end_turn"), *loading)
    assert (texts(transcript, UserMessage), texts(transcript)) == (["One", "Two"], ["1"])


def test_a_new_message_id_starts_a_passage(session):
    assert texts(session(say("a", messageId="1"), say("b", messageId="1"), say("c", messageId="2"))) == ["ab", "c"]


def test_turns_without_prompts_stay_apart_and_ids_may_repeat(session):
    def turn(words):
        return [start(kind="execute", rawInput=words), change(status="completed"), reply(3, stopReason="end_turn")]

    transcript = session(*turn("make"), *turn("ls"))
    assert [type(message) for message in transcript.messages] == [AgentMessage, Notice, AgentMessage]
    assert [each.target for each in calls(transcript)] == ["make", "ls"]


def test_calls_cut_off_by_a_cancellation_are_interrupted_not_failed(session):
    late = [change(status="failed"), start("b"), change("b", status="failed")]
    transcript = session(start("z", status="failed"), start(), reply(1, stopReason="cancelled"), *late)
    assert [each.status for each in calls(transcript)] == ["error", "interrupted", "interrupted"]
    assert transcript.messages[-1].kind == "interrupted"


def test_only_an_error_that_answers_the_prompt_fails_the_turn(session):
    errors = [{"id": 1, "error": {"message": message}} for message in ("No such file", "Overloaded")]
    transcript = session(prompt("Go"), request(1, "fs/read_text_file"), *errors)
    assert notices(transcript) == [("error", "", "Overloaded")]
    assert "limit on tokens" in notices(session(say("a"), reply(1, stopReason="max_tokens")))[0][2]


def test_the_clients_terminal_gives_a_command_its_output(session):
    transcript = session(
        start(kind="execute", title="`make`", content=[{"type": "terminal", "terminalId": "t"}]),
        request(0, "terminal/output", terminalId="t"),
        reply(0, output="no rule", truncated=True, exitStatus={"exitCode": 2}),
    )
    (run,) = calls(transcript)
    assert (run.target, run.output, run.exit_code, run.truncated) == ("make", "no rule", 2, True)


def test_output_may_stream_in_metadata(session):
    given = {"command": ["sh", "-lc", "make"], "call_id": "a", "parsed_cmd": []}
    deltas = [change(_meta={"terminal_output_delta": {"data": data}}) for data in "ab"]
    end = change(status="completed", rawOutput={"formatted_output": "ab", "exit_code": 0})
    (run,) = calls(session(start(kind="execute", rawInput=given), *deltas, end))
    assert (run.target, run.output, run.exit_code, run.args) == ("make", "ab", 0, {})


def test_kinds_without_input_fall_back_on_title_and_locations(session):
    tagged = "<path>a</path>\n<content>\n3: x\n\n(End of file - total 3 lines)\n</content>"
    places = [{"path": "a"}, {"path": "b"}]
    listing, search, delete, move, file = calls(
        session(
            start("1", kind="read", title="List tickets"),
            start("2", kind="search", title="TODO"),
            start("3", kind="delete", locations=places[:1]),
            start("4", kind="move", locations=places),
            start("5", kind="read", locations=places[:1], status="completed", content=content(tagged)),
        )
    )
    assert (listing.kind, listing.target, search.target) == ("other", "List tickets", "TODO")
    assert (delete.changes[0].action, move.changes[0].moved_to) == ("delete", "b")
    assert (file.output, file.first_line, file.total_lines) == ("x", 3, 3)


def test_a_failed_edit_keeps_the_change_that_it_tried(session):
    diff = {"type": "diff", "path": "a", "oldText": None, "newText": "x"}
    (edit,) = calls(session(start(kind="edit", content=[diff]), change(status="failed", content=content("Read-only"))))
    assert (edit.status, edit.output, edit.changes[0].action) == ("error", "Read-only", "add")


def test_a_todo_call_and_its_plan_update_are_one(session):
    entries = [{"content": "Go", "status": "pending"}]
    plan = update("plan", entries=entries)
    (call,) = calls(session(start(title="Update todos", rawInput=entries), plan, plan))
    assert (call.kind, call.todos[0].text, call.args) == ("plan", "Go", {})


@pytest.mark.parametrize("name", [None, "ExitPlanMode"])
def test_a_proposed_plan_shows_once(session, name):
    plan = "# Plan\n1. Go"
    transcript = session(start(name=name, kind="switch_mode", rawInput={"plan": plan}, content=content(plan)))
    assert (parts(transcript, Artifact)[0].text, repr(transcript).count("1. Go")) == (plan, 1)


def test_attachments_and_links_are_kept(session):
    attached = [
        {"type": "image", "mimeType": "image/png", "data": base64.b64encode(PNG).decode()},
        {"type": "resource", "resource": {"uri": "file:///app/a.py", "text": "x = 1"}},
        text("HIDDEN") | {"annotations": {"audience": ["assistant"]}},
    ]
    link = update("agent_message_chunk", content={"type": "resource_link", "uri": "https://example.com", "name": "A"})
    transcript = session(request(1, "session/prompt", prompt=attached), link)
    assert [(f.name, f.data, f.text) for f in parts(transcript, File, UserMessage)] == [
        ("", PNG, ""),
        ("a.py", b"", "x = 1"),
    ]
    assert (texts(transcript, UserMessage), parts(transcript, Source)[0].title) == ([], "A")


def test_a_subagents_steps_go_under_its_call(session):
    inside = {"claudeCode": {"parentToolUseId": "a"}}
    (task,) = calls(
        session(
            start(name="Task", kind="think", rawInput={"prompt": "Look", "subagent_type": "Explore"}),
            start("b", kind="execute", rawInput="rm x", _meta=inside),
            request(0, "session/request_permission", toolCall={"toolCallId": "b"}),
            reply(0, outcome={"outcome": "cancelled"}),
            change("b", status="failed"),
        )
    )
    assert (task.kind, task.target, task.subagent.agent) == ("subagent", "Look", "Explore")
    assert [(each.target, each.status) for each in calls(task.subagent)] == [("rm x", "interrupted")]


def test_models_compaction_and_unknown_updates(tmp_path):
    option = {"category": "model", "currentValue": "b", "options": [{"value": "b", "name": "Model B"}]}
    path = write(
        tmp_path / "log.ndjson",
        request(1, "session/set_model", modelId="a"),
        say("x"),
        update("config_option_update", configOptions=[option]),
        update("compaction_update", status="completed"),
        update("hologram"),
        say("y"),
    )
    reading = read(path)
    (transcript,) = reading.transcripts
    assert (transcript.models, notices(transcript)) == (("a", "Model B"), [("compaction", "", "")])
    assert [(w.message, w.line) for w in reading.warnings] == [
        ("skipped a session update of unknown type 'hologram'.", 5)
    ]


def test_real_logs_keep_every_chunk_and_call(corpus):
    paths = sorted((corpus / "acp").glob("*/*"))
    with pytest.raises(UnknownFormatError):
        read(paths.pop([path.name for path in paths].index("opencode.jsonl")))
    for path in paths:
        frames = [(record := json.loads(line)).get("frame", record) for line in path.read_bytes().splitlines()]
        updates = [frame["params"]["update"] for frame in frames if frame.get("method") == "session/update"]
        transcript = load(path)
        for kind, name in ((Text, "agent_message_chunk"), (Reasoning, "agent_thought_chunk")):
            said = "".join(each["content"]["text"] for each in updates if each["sessionUpdate"] == name)
            assert "".join(part.text for part in parts(transcript, kind)) == said, path
        assert len(parts(transcript, ToolCall)) == sum(each["sessionUpdate"] == "tool_call" for each in updates), path
        assert len(texts(transcript, UserMessage)) == sum(
            frame.get("method") == "session/prompt" and "params" in frame for frame in frames
        )

"""What a log says out of order: results before calls, messages typed mid-turn, and commands that end later."""

import pytest

from ssg.model import Artifact, Notice, UserMessage
from ssg.model.places import numbered
from tests.readers import test_codex as codex
from tests.readers.helpers import calls, load, parts, prompts, story, write
from tests.readers.test_claude_code import agent, chain, result, use, user

DONE = agent("Done", {"stop_reason": "end_turn"})


@pytest.fixture
def log(tmp_path):
    def run(*records):
        transcript, warnings = load(write(tmp_path / "log.jsonl", *records))
        assert warnings == []
        return transcript

    return run


@pytest.fixture
def claude(log):
    return lambda *records: log(*chain(*records))


def queue(operation, content=None, **more):
    return {"type": "queue-operation", "operation": operation, "content": content, **more}


def attached(prompt, **more):
    return {"type": "attachment", "attachment": {"type": "queued_command", "prompt": prompt, **more}}


def notification(task, status, summary):
    fields = f"<task-id>{task}</task-id><tool-use-id>t</tool-use-id><status>{status}</status>"
    return f"<task-notification>{fields}<summary>{summary}</summary></task-notification>"


def coder(*messages):
    listed = [{"id": n, "chat_id": "c", "role": role, "content": [part]} for n, (role, part) in enumerate(messages, 1)]
    return {"messages": listed, "has_more": False}


def coder_prompt(text):
    return "user", {"type": "text", "text": text}


def coder_call(name, args, outcome):
    part = {"tool_call_id": name, "tool_name": name}
    return ("assistant", part | {"type": "tool-call", "args": args}), (
        "tool",
        part | {"type": "tool-result", "result": outcome},
    )


def acp(kind, session="s", /, **update):
    return {"method": "session/update", "params": {"sessionId": session, "update": {"sessionUpdate": kind, **update}}}


def pi(role, **message):
    return {"type": "message", "message": {"role": role, **message}}


CHAT_CALL = {
    "role": "assistant",
    "tool_calls": [{"id": "c", "function": {"name": "bash", "arguments": {"cmd": "make"}}}],
}
CHAT_RESULT = {"role": "tool", "tool_call_id": "c", "content": '{"returncode": 2, "output": "broke"}'}
EARLY_RESULTS = {
    "claude-code": [user("Go"), result("Exit code 2\nbroke", error=True), use("Bash", command="make")],
    "messages": [{"role": "user", "content": "Go"}, CHAT_RESULT, CHAT_CALL],
    "codex": [
        codex.meta(),
        codex.item("function_call_output", call_id="c", output="Exit code: 2\nOutput:\nbroke"),
        codex.item("function_call", call_id="c", name="shell", arguments='{"command": "make"}'),
    ],
    "pi": [
        {"type": "session", "id": "s", "cwd": "/app"},
        pi("toolResult", toolCallId="c", isError=True, content="broke\n\nCommand exited with code 2"),
        pi("assistant", content=[{"type": "toolCall", "id": "c", "name": "bash", "arguments": {"command": "make"}}]),
    ],
    "coder": [coder(*coder_call("execute", {"command": "make"}, {"output": "broke", "exit_code": 2})[::-1])],
    "acp": [
        acp("tool_call_update", toolCallId="c", status="failed", rawOutput={"output": "broke", "exit_code": 2}),
        acp("tool_call", toolCallId="c", kind="execute", status="pending", rawInput={"command": "make"}),
    ],
}


@pytest.mark.parametrize("format", EARLY_RESULTS)
def test_a_result_before_its_call_is_that_calls(log, format):
    [call] = calls(log(*EARLY_RESULTS[format]))
    assert (call.target, call.status, call.exit_code, call.output) == ("make", "error", 2, "broke")


def test_a_stray_result_goes_neither_to_another_turn_nor_to_a_call_with_its_own(log):
    prompt = {"role": "user", "content": "Go"}
    assert [call.status for call in calls(log(prompt, CHAT_RESULT, prompt, CHAT_CALL))] == ["completed", None]
    assert calls(log(prompt, CHAT_RESULT, CHAT_CALL, CHAT_RESULT | {"content": "fine"}))[1].output == "fine"


def test_an_early_result_counts_in_the_to_do_list_at_its_place(claude):
    early = result("Task #1 created", "a", parentUuid="u2")
    update = (use("TaskUpdate", "b", taskId="1", status="completed"), result("Updated", "b"))
    found = calls(claude(user("Go"), early, use("TaskCreate", "a", subject="Sand") | {"parentUuid": "u0"}, *update))
    assert [[(todo.text, todo.status) for todo in call.todos] for call in found] == [
        [("Sand", "pending")],
        [("Sand", "done")],
    ]


ENQUEUE, ABSORB = queue("enqueue", "Also"), queue("remove", "Also", reason="absorbed_mid_turn")
NOTE = notification("b", "completed", "Ended")


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ([ENQUEUE, ABSORB], ["Also"]),
        ([ENQUEUE, ABSORB, attached("Also"), DONE], ["Also"]),
        ([ENQUEUE, attached("Also"), ABSORB, DONE], ["Also"]),
        ([ENQUEUE, ABSORB, user("Also"), DONE], ["Also"]),
        ([ENQUEUE, user("Also"), ABSORB, DONE], ["Also"]),
        ([ENQUEUE, ABSORB | {"commandUuid": "q"}, attached("Also!", source_uuid="q"), DONE], ["Also!"]),
        ([ENQUEUE, ENQUEUE, ABSORB, ABSORB, attached("Also"), DONE], ["Also", "Also"]),
        ([ENQUEUE, ABSORB, DONE, user("Also"), DONE], ["Also", "Also"]),
        ([ENQUEUE, DONE, queue("dequeue"), user("Also"), DONE], ["Also"]),
        ([ENQUEUE, queue("popAll", "Also"), DONE], []),
        ([ENQUEUE, queue("remove", "Also", reason="cancelled"), DONE], []),
        ([ENQUEUE, queue("remove"), user("[Request interrupted by user]"), user("New"), DONE], ["New"]),
        ([queue("enqueue", NOTE), ENQUEUE, queue("remove"), DONE], []),
        ([queue("enqueue", NOTE), ENQUEUE, queue("remove"), DONE, user(NOTE)], ["Also"]),
    ],
)
def test_a_message_typed_mid_turn_shows_once_if_it_was_delivered(claude, lines, expected):
    assert prompts(claude(user("Go"), use("Bash", command="make"), result("ok"), *lines)) == ["Go", *expected]


def test_a_message_typed_in_a_turn_that_was_rewound_goes_with_it(claude):
    lines = (user("Hi"), DONE, user("Go"), agent("A"), ENQUEUE, ABSORB, DONE, user("Stop", parentUuid="u1"), DONE)
    assert prompts(claude(*lines)) == ["Hi", "Stop"]


def test_new_prompts_and_notices_leave_the_numbers_of_turns_alone(claude):
    goal = user("<command-name>/goal</command-name><command-args>be green</command-args>")
    model = user("<command-name>/model</command-name><command-args>large</command-args>")
    peer = '<cross-session-message from="a1" from-name="docs">Ready</cross-session-message>'
    only_instructions = user("<system_instruction>Obey.</system_instruction>")
    echo = user("<local-command-stdout>Goal set: be green</local-command-stdout>")
    lines = (goal, echo, model, user("Go"), ENQUEUE, ABSORB, user(peer), user(peer, isMeta=True), only_instructions)
    transcript = claude(*lines, user("Last"))
    assert list(zip((turn for turn, _ in numbered(transcript.messages)), story(transcript), strict=True)) == [
        (0, "> /goal be green"),
        (0, "[command] /model large"),
        (1, "> Go"),
        (1, "> Also"),
        (2, "[task] Message from docs Ready"),
        (2, "[task] Message from docs Ready"),
        (3, "[info] The app sent the agent instructions"),
        (4, "> Last"),
    ]


def test_a_withdrawn_call_takes_its_result_along(claude):
    assert story(claude(user("Go"), use("Bash", command="rm x"), result("ok"), DONE | {"supersedes": ["u1"]})) == [
        "> Go",
        "Done",
    ]


@pytest.mark.parametrize(
    ("news", "expected"),
    [
        (notification("b", "failed", 'Background command "x" failed with exit code 3'), ("error", 3)),
        (notification("b", "completed", 'Background command "x" completed (exit code 0)'), ("completed", 0)),
        (notification("b", "killed", 'Background command "x" was stopped'), ("interrupted", None)),
        (notification("other", "failed", "Agent failed"), ("completed", None)),
    ],
)
def test_a_background_command_gets_its_end_from_the_notice(claude, news, expected):
    transcript = claude(use("Bash", command="make"), result("Command running in background with ID: b"), user(news))
    assert [(call.status, call.exit_code) for call in calls(transcript)] == [expected]
    assert isinstance(transcript.messages[-1], Notice)


@pytest.mark.parametrize(("between", "output"), [((), "broke"), ((coder_prompt("And?"),), "")])
def test_a_background_commands_output_reaches_its_call_only_within_the_turn(log, between, output):
    start = coder_call("execute", {"command": "make"}, {"success": True, "exit_code": 0, "background_process_id": "p"})
    look = coder_call("process_output", {"process_id": "p"}, {"success": False, "exit_code": 2, "output": "broke"})
    assert calls(log(coder(*start)))[0].exit_code is None
    run, poll = calls(log(coder(*start, *between, *look)))
    assert (run.status, run.exit_code, run.output) == ("error", 2, output)
    assert (poll.status, poll.output) == ("completed", "broke")


@pytest.mark.parametrize(
    ("between", "plans"),
    [
        (
            coder_call("edit_files", {"edits": [{"path": "/P.md", "old_text": "a", "new_text": "b"}]}, {"ok": True}),
            ["b"],
        ),
        (coder_call("edit_files", {"edits": [{"path": "/P.md", "old_text": " a", "new_text": "b"}]}, {"ok": True}), []),
        (coder_call("execute", {"command": "echo c >> P.md"}, {"success": True}), []),
        ((coder_prompt("Propose it"),), []),
    ],
)
def test_a_proposed_plan_shows_only_where_its_turn_gives_its_text(log, between, plans):
    written = coder_call("write_file", {"path": "/P.md", "content": "a"}, {"ok": True})
    proposed = coder_call("propose_plan", {"path": "/P.md"}, {"ok": True, "file_id": "f"})
    assert [plan.text for plan in parts(log(coder(*written, *between, *proposed)), Artifact)] == plans


def script(printed, header="Script completed", name="exec", source='await tools.exec_command({cmd: "make"})'):
    output = codex.blocks([f"{header}\nWall time 1 seconds\nOutput:\n", printed])
    return (
        codex.item("custom_tool_call", name=name, call_id=name, input=source),
        codex.item("custom_tool_call_output", call_id=name, output=output),
    )


@pytest.mark.parametrize(
    "printed",
    [
        '{"exitCode": 2, "stdout": "", "stderr": "broke"}',
        '[{"status": "fulfilled", "value": {"exit_code": 2, "output": "broke"}}]',
        '{"build": {"exit_code": 2, "output": "broke"}}',
        '{"exit_code": 0, "output": ""}\n{"exit_code": 2, "output": "broke"}',
    ],
)
def test_a_script_may_print_an_exit_code_in_its_own_way(log, printed):
    [call] = calls(log(codex.meta(), *script(printed)))
    assert (call.status, call.exit_code, call.output) == ("error", 2, "broke")


def test_a_script_that_ends_while_waited_for_fails_under_its_command(log):
    waited = script('{"exit_code": 2, "output": "broke"}', name="wait", source='{"cell_id": "4"}')
    call = calls(log(codex.meta(), *script("", "Script running with cell ID 4"), *waited))[-1]
    assert (call.kind, call.target, call.status, call.exit_code) == ("run", "make", "error", 2)


def test_speech_and_an_answer_that_only_the_model_saw_take_no_number(log):
    reply = '<send_user_message_question_reply>[{"answer": "Blue"}]</send_user_message_question_reply>'
    speech = codex.record("realtime_item", type="transcript_segment", role="user", text="Hello")
    transcript = log(
        codex.meta(), codex.event("user_message", message="Go"), codex.user("Go"), codex.user(reply), speech
    )
    assert prompts(transcript) == ["Go", "Blue", "Hello"]
    assert [message.numbered for message in transcript.messages if isinstance(message, UserMessage)] == [
        True,
        False,
        False,
    ]


def test_a_notice_splits_neither_a_prompt_nor_a_passage(log):
    def chunk(side, text):
        return acp(f"{side}_message_chunk", content={"type": "text", "text": text})

    notice = acp("notice", severity="info", title="Slow")
    transcript = log(chunk("user", "G"), notice, chunk("user", "o"), chunk("agent", "Do"), notice, chunk("agent", "ne"))
    assert story(transcript) == ["> Go", "[info] Slow", "Done", "[info] Slow"]


def test_a_child_session_goes_under_the_call_that_names_it(log):
    transcript = log(
        acp("subagent_update", sessionId="k", title="Audit"),
        acp(
            "tool_call",
            toolCallId="c",
            title="Spawn",
            status="completed",
            content=[{"type": "session", "sessionId": "k"}],
        ),
        acp("session_message", "k", messageId="m", senderSessionId="s", content=[{"type": "text", "text": "Look"}]),
        acp(
            "subagent_update", sessionId="k", state={"state": "idle", "stopReason": "error", "error": {"message": "No"}}
        ),
        acp("compaction_update", compactionId="z", status="completed", summary=[{"type": "text", "text": "So far"}]),
    )
    [call] = calls(transcript)
    assert (call.kind, call.status, call.output) == ("subagent", "error", "No")
    assert story(call.subagent) == ["[task] Message from another agent Look"]
    assert story(transcript)[-1] == "[compaction] So far"

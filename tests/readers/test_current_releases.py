"""What later releases of agents write: requests that were undone, words that nobody typed, images and tokens."""

import json

import pytest

import ssg
from ssg.errors import SourceError
from ssg.model import File, Question, Usage, UserMessage
from ssg.model.places import numbered, takes_number
from ssg.readers import read
from tests.readers.helpers import (
    FIXTURES,
    PNG,
    PNG_BASE64,
    calls,
    is_side_file,
    load,
    parts,
    prompts,
    read_one,
    save,
    story,
    write,
)


def turns(transcript):
    return [turn for turn, message in numbered(transcript.messages) if takes_number(message)]


# VS Code


def request(text, *response, **fields):
    reply = list(response) or [{"value": f"This is what I have to say to: {text}"}]
    return {"requestId": text, "responseId": f"to {text}", "message": {"text": text}, "response": reply} | fields


def chat(tmp_path, *requests):
    return read_one(save(tmp_path / "chat.json", {"creationDate": 1, "requests": requests}), "vscode-copilot")


def test_an_undone_request_is_left_out_and_later_turns_keep_their_numbers(tmp_path):
    undone = request("Please drop the whole table.", shouldBeRemovedOnSend={"requestId": "x"})
    at_end = chat(tmp_path, request("One"), undone)
    assert (story(at_end), at_end.rewound) == (["> One", "This is what I have to say to: One"], 1)
    between = chat(tmp_path, request("One"), undone, request("Three"))
    assert (prompts(between), turns(between)) == (["One", "Three"], [1, 3])


def test_a_reply_ends_where_it_was_undone(tmp_path):
    response = [{"value": "First the lid."}, {"kind": "undoStop", "id": "s"}, {"value": "Then I will do the spout."}]
    made = {"toolCallRounds": [{"toolCalls": [{"id": "1", "name": "create_file", "arguments": '{"filePath": "a"}'}]}]}
    undone = {"shouldBeRemovedOnSend": {"afterUndoStop": "s"}, "result": {"metadata": made}}
    transcript = chat(tmp_path, request("Mend it", *response, **undone))
    assert story(transcript) == ["> Mend it", "First the lid.", "[info] The rest of this reply was undone"]
    assert transcript.rewound == 0


def test_the_project_of_a_workspace_with_several_folders_is_the_one_that_was_edited(tmp_path):
    listed = "I am working in a workspace with the following folders:\n- c:\\lib \n- c:\\shop \nIts structure:"
    result = {"metadata": {"renderedGlobalContext": [{"text": listed}]}}
    edited = {"kind": "textEditGroup", "uri": {"scheme": "file", "path": "/C:/shop/src/a.py"}}
    assert chat(tmp_path, request("Mend it", edited, result=result)).cwd == "c:\\shop"
    assert chat(tmp_path, request("Explain it", result=result)).cwd == ""


def test_a_cancelled_patch_is_not_made_and_does_not_hide_the_edit_of_a_notebook_after_it(tmp_path):
    patch = json.dumps({"input": "*** Begin Patch\n*** Update File: /w/a.py\n@@\n-a\n+b\n*** End Patch"})
    made = [{"id": "1", "name": "apply_patch", "arguments": patch}, {"id": "2", "name": "edit_notebook_file"}]
    said = {"1": "The user cancelled the tool call.", "2": "The notebook file was successfully edited."}
    results = {key: {"content": [{"value": text}]} for key, text in said.items()}
    shown = [{"kind": "toolInvocationSerialized", "toolId": tool} for tool in ("applyPatch", "editNotebook")]
    edited = {"kind": "notebookEditGroup", "uri": {"scheme": "file", "path": "/w/b.ipynb"}}
    result = {"metadata": {"toolCallRounds": [{"toolCalls": made}], "toolCallResults": results}}
    found = calls(chat(tmp_path, request("Mend it", *shown, edited, result=result)))
    assert [(call.status, call.changes[0].path) for call in found] == [
        ("interrupted", "/w/a.py"),
        ("completed", "/w/b.ipynb"),
    ]


@pytest.mark.parametrize("has_arguments", [True, False])
def test_the_edit_of_a_notebook_is_one_call_and_the_anchor_of_its_twin_names_nothing(tmp_path, has_arguments):
    made = [{"name": "edit_notebook_file", "arguments": json.dumps({"filePath": "/w/b.ipynb", "newCode": "x = 1"})}]
    result = {"metadata": {"toolCallRounds": [{"toolCalls": made}]}} if has_arguments else {}

    def reply(tool):
        shown = {"kind": "toolInvocationSerialized", "toolId": tool, "isComplete": True}
        edited = {"kind": "notebookEditGroup", "uri": {"path": "/w/b.ipynb"}}
        fields = result if tool == "copilot_editNotebook" else {}
        return chat(tmp_path, request("Mend it", shown, edited, {"value": "Done."}, result=fields))

    # After any other tool the edit is a call of its own, as it always was in release 1.1.
    first, twin, answer = reply("other").messages[1].content
    transcript = reply("copilot_editNotebook")
    (call,) = calls(transcript)
    assert (call.kind, call.status, call.changes[0].path) == ("edit", "completed", "/w/b.ipynb")
    assert [part.id for part in transcript.messages[1].content] == [first.id, answer.id]
    with pytest.raises(ssg.SsgError, match=twin.id):
        ssg.render(transcript, cut=[twin.id])


def test_a_request_of_the_system_is_a_notice_with_its_number(tmp_path):
    ended = {"isSystemInitiated": True, "systemInitiatedLabel": "Built"}
    transcript = chat(tmp_path, request("Build"), request("[It ended.]", **ended))
    assert story(transcript)[2] == "[task] Built [It ended.]"
    assert turns(transcript) == [1, 2]


@pytest.mark.parametrize(("rounds", "partial"), [(1, False), (2, True)])
def test_a_request_counts_the_tokens_of_its_last_round_alone(tmp_path, rounds, partial):
    asked = request(
        "Build", promptTokens=10, completionTokens=1, result={"metadata": {"toolCallRounds": [{}] * rounds}}
    )
    assert chat(tmp_path, asked).usage == Usage(input_tokens=10, output_tokens=1, partial=partial)


def test_questions_and_deletions_show_once(tmp_path):
    question = {"id": "q", "message": "Which?", "options": [{"label": "Old", "value": "o"}, {"label": "New"}]}
    answer = {"q": {"selectedValues": ["o"], "freeformValue": "and its tests"}}
    response = [
        {"kind": "toolInvocationSerialized", "toolId": "vscode_askQuestions", "isComplete": True},
        {"kind": "questionCarousel", "isUsed": True, "questions": [question], "data": answer},
        {"kind": "hook", "systemMessage": "It was checked by the house rules."},
        {"kind": "workspaceEdit", "edits": [{"oldResource": {"path": "/a/old.py"}}]},
        {"kind": "externalEdit", "editKind": "rename", "uri": {"path": "/a/c.py"}, "originalUri": {"path": "/a/b.py"}},
    ]
    asked, deleted, moved = calls(chat(tmp_path, request("Tidy", *response)))
    assert asked.questions == (Question(text="Which?", options=("Old", "New"), answer="Old, and its tests"),)
    assert [(change.path, change.action, change.moved_to) for change in (*deleted.changes, *moved.changes)] == [
        ("/a/old.py", "delete", ""),
        ("/a/b.py", "update", "/a/c.py"),
    ]


# Cline

CLINE = FIXTURES / "cline" / "17_abc"


def test_a_cline_session_has_a_call_for_each_file_and_command():
    transcript = read_one(CLINE / "17_abc.messages.json", "cline")
    assert story(transcript) == [
        "> Stop the kettle at 95.",
        "read /srv/kettle/heat.py: completed",
        "edit /srv/kettle/heat.py: completed",
        "run make lint: completed",
        "run make test: error",
        "run make clean: declined",
        "[task] A message that the user did not type You have not said that you are done.",
        "One test still expects 100.",
    ]
    read_file, edit, _, tests, _ = calls(transcript)
    assert (read_file.output, read_file.first_line, edit.changes[0].added) == ("LIMIT = 100", 1, 1)
    assert (tests.exit_code, tests.output) == (2, "1 failed, 3 passed")
    assert (transcript.title, transcript.cwd, transcript.cost, turns(transcript)) == (
        "Limit",
        "/srv/kettle",
        0.25,
        [1, 2],
    )
    assert is_side_file(CLINE / "17_abc.json", CLINE)


def test_a_subagent_of_cline_belongs_to_the_session_beside_it(tmp_path):
    lead = json.loads((CLINE / "17_abc.messages.json").read_text(encoding="utf-8"))
    path = save(tmp_path / "helper.messages.json", lead | {"agent": "subagent", "sessionId": "17_abc__helper"})
    alone = read(path)
    assert list(alone.transcripts) and alone.lacks_session
    session = save(tmp_path / "17_abc.messages.json", lead)
    beside = read(path)
    assert list(beside.transcripts) and (beside.parents, beside.lacks_session) == ([session], False)


# Claude Code


def claude(tmp_path, *messages):
    lines = [{"type": role, "uuid": f"u{n}", "message": message} for n, (role, message) in enumerate(messages)]
    return read_one(write(tmp_path / "session.jsonl", *lines), "claude-code")


def test_the_words_of_a_button_are_no_prompt_but_the_answers_among_them_show(tmp_path):
    refusal = (
        "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\n"
        "The user wants to clarify these questions.\n    Start by asking.\n\n    Questions asked:\n"
        '- "Up or down?"\n  (No answer provided)\n- "Which tax?"\n  Answer: None'
    )
    call = {"type": "tool_use", "id": "t", "name": "AskUserQuestion", "input": {}}
    result = {"type": "tool_result", "tool_use_id": "t", "content": refusal, "is_error": True}
    messages = [("user", {"content": "Round it."}), ("assistant", {"content": [call]}), ("user", {"content": [result]})]
    transcript = claude(tmp_path, *messages, ("user", {"content": "I meant the total."}))
    assert story(transcript)[1:3] == [
        "question : declined",
        '[info] The user wanted to discuss the questions first - "Which tax?"\n  Answer: None',
    ]
    assert (prompts(transcript), turns(transcript)) == (["Round it.", "I meant the total."], [1, 2, 3])


def test_an_advisors_advice_is_text_and_its_tokens_count_once(tmp_path):
    steps = [
        {"type": "message", "input_tokens": 9},
        {"type": "advisor_message", "input_tokens": 600, "output_tokens": 30},
    ]
    usage = {"input_tokens": 200, "output_tokens": 5, "iterations": steps}
    advice = {"type": "advisor_result", "text": "Index the date."}
    blocks = [
        {"type": "server_tool_use", "id": "s", "name": "advisor", "input": {}},
        {"type": "advisor_tool_result", "tool_use_id": "s", "content": advice},
    ]
    transcript = claude(tmp_path, *(("assistant", {"id": "m", "content": [block], "usage": usage}) for block in blocks))
    assert [call.output for call in calls(transcript)] == ["Index the date."]
    assert transcript.usage == Usage(input_tokens=800, output_tokens=35)


# Copilot CLI


def copilot(tmp_path, *events):
    return read_one(write(tmp_path / "events.jsonl", *({"type": t, "data": data} for t, data in events)), "copilot-cli")


def test_a_pasted_image_shows_and_a_skill_and_bookkeeping_go_in_silence(tmp_path):
    transcript = copilot(
        tmp_path,
        ("session.binary_asset", {"assetId": "sha256:1", "mimeType": "image/png", "data": PNG_BASE64}),
        ("user.message", {"content": "Why?", "attachments": [{"type": "blob", "assetId": "sha256:1"}]}),
        ("user.message", {"content": "When you are asked about dials, do as follows.", "source": "skill-dials"}),
        ("external_tool.requested", {"arguments": {"note": "Please look up the ticket for me."}}),
    )
    assert (prompts(transcript), [file.data for file in parts(transcript, File, UserMessage)]) == (["Why?"], [PNG])


def test_the_total_of_tokens_is_partial_unless_a_shutdown_counted_every_reply(tmp_path):
    def reply(tokens):
        return "assistant.message", {"content": "Done.", "outputTokens": tokens}

    shutdown = "session.shutdown", {"modelMetrics": {"m": {"usage": {"inputTokens": 5000, "outputTokens": 100}}}}
    resume = "session.resume", {}
    assert copilot(tmp_path, reply(100), shutdown, resume).usage == Usage(input_tokens=5000, output_tokens=100)
    assert copilot(tmp_path, reply(100), shutdown, resume, reply(700)).usage == Usage(
        input_tokens=5000, output_tokens=800, partial=True
    )
    assert copilot(tmp_path, reply(3), resume, reply(100), shutdown).usage.partial
    assert copilot(tmp_path, reply(3)).usage is None


@pytest.mark.parametrize("second", [(7000, 300), (12000, 400)], ids=["from zero", "counted on"])
def test_the_tokens_of_a_resumed_session_are_those_of_all_its_runs(tmp_path, second):
    def run(reply, sent, received):
        metrics = {"m": {"usage": {"inputTokens": sent, "outputTokens": received}}}
        return [
            ("assistant.message", {"content": "Done.", "outputTokens": reply}),
            ("session.shutdown", {"sessionStartTime": 1, "modelMetrics": metrics}),
        ]

    transcript = copilot(tmp_path, *run(100, 5000, 100), ("session.resume", {}), *run(300, *second))
    assert transcript.usage == Usage(input_tokens=12000, output_tokens=400)


def test_a_subagent_without_an_id_of_its_own_does_not_take_the_rest_of_the_session(tmp_path):
    transcript = copilot(
        tmp_path,
        ("user.message", {"content": "Look"}),
        ("tool.execution_start", {"toolCallId": "t", "toolName": "task", "arguments": {"prompt": "Find it"}}),
        ("subagent.started", {"toolCallId": "t"}),
        ("assistant.message", {"content": "Found.", "parentToolCallId": "t"}),
        ("user.message", {"content": "Mend it"}),
        ("assistant.message", {"content": "Mended."}),
    )
    assert story(transcript)[-2:] == ["> Mend it", "Mended."]
    assert story(calls(transcript)[0].subagent) == ["Found."]
    reading = read(tmp_path / "events.jsonl")
    assert list(reading.transcripts) and reading.renumbered


def test_copilots_project_is_the_repository_though_it_started_in_a_folder_of_it(tmp_path):
    transcript = copilot(
        tmp_path,
        ("session.start", {"context": {"cwd": "/w/shop/docs", "gitRoot": "/w/shop"}}),
        ("tool.execution_start", {"toolCallId": "t", "toolName": "bash", "arguments": {"command": "make"}}),
    )
    assert (transcript.cwd, calls(transcript)[0].args) == ("/w/shop", {"cwd": "/w/shop/docs"})


def test_an_older_reply_ends_after_the_time_that_it_took(tmp_path):
    timed = request("Build", timestamp=1_750_000_000_000, result={"timings": {"totalElapsed": 90_000}})
    asked, answered = chat(tmp_path, timed).messages
    assert (answered.time - asked.time).total_seconds() == 90


def test_a_later_look_at_a_command_has_its_exit_code(tmp_path):
    asked = {"toolRequests": [{"toolCallId": "1", "name": "read_bash", "arguments": {"shellId": "7"}}]}
    result = {"toolCallId": "1", "result": {"content": "ok\n<command with id: 7 exited with exit code 3>"}}
    (call,) = calls(copilot(tmp_path, ("assistant.message", asked), ("tool.execution_complete", result)))
    assert (call.output, call.exit_code) == ("ok", 3)


def test_the_time_that_copilot_appends_is_not_in_the_prompt(tmp_path):
    content = "Fix the dial\n\n<current_datetime>2025-12-02T05:11:16.447Z</current_datetime>"
    assert prompts(copilot(tmp_path, ("user.message", {"content": content}))) == ["Fix the dial"]


# Others


@pytest.mark.parametrize(("signal", "status"), [("0", "completed"), ("(none)", "completed"), ("9", "error")])
def test_only_a_real_signal_fails_a_gemini_command(tmp_path, signal, status):
    result = [{"functionResponse": {"response": {"output": f"Output: fine\nExit Code: 0\nSignal: {signal}"}}}]
    call = {"name": "run_shell_command", "args": {"command": "make"}, "status": "success", "result": result}
    log = {"sessionId": "s", "projectHash": "h", "messages": [{"id": "1", "type": "gemini", "toolCalls": [call]}]}
    assert calls(read_one(save(tmp_path / "session.json", log), "gemini-cli"))[0].status == status


def test_pis_notes_on_a_retry_do_not_warn(tmp_path):
    failure = {"type": "provider_transport_failure", "error": {"message": "The socket was closed by the other side."}}
    reply = {"role": "assistant", "content": [{"type": "text", "text": "Hello."}], "diagnostics": [failure]}
    log = write(tmp_path / "s.jsonl", {"type": "session", "id": "s", "cwd": "/"}, {"type": "message", "message": reply})
    assert story(read_one(log, "pi")) == ["Hello."]


@pytest.mark.parametrize("trimmed", [0, 1])
def test_a_partly_trimmed_aider_history_keeps_its_turns_and_refuses_old_numbers(tmp_path, trimmed):
    text = "# aider chat started at 2026-09-01 10:00:00\n\n"
    for number in range(3):
        end = "" if number == trimmed else "  "
        text += f"#### Question {number}{end}\n\nAnswer {number}\n\n> Tokens: 1k sent, 9 received.{end}\n\n"
    reading = read(save(tmp_path / "history.md", text.encode()))
    [transcript] = reading.transcripts
    assert story(transcript) == [line for n in range(3) for line in (f"> Question {n}", f"Answer {n}")]
    assert reading.renumbered


@pytest.mark.parametrize("gap", ["", "\n"])
def test_aider_appends_to_a_file_that_it_asked_about(tmp_path, gap):
    text = "# aider chat started at 2026-09-01 10:00:00\n\n#### Go  \n> a.py  \n> Add file to the chat? (Y)es: y  \n\n"
    text += f"a.py\n{gap}```\n<<<<<<< SEARCH\n=======\nx = 1\n>>>>>>> REPLACE\n```\n\n> Applied edit to a.py  \n"
    [call] = calls(next(read(save(tmp_path / "history.md", text.encode())).transcripts))
    assert [(change.path, change.action, change.added) for change in call.changes] == [("a.py", "update", 1)]


@pytest.mark.parametrize("key", ["modelIdx", "unnumbered"])
def test_open_webui_shows_the_last_answer_of_each_model_side_by_side(tmp_path, key):
    def reply(text, column, time):
        fields = {"content": text, "model": "ab"[column], key: column, "timestamp": time}
        return {"role": "assistant", "parentId": "u"} | fields

    nodes = {"u": {"role": "user", "parentId": None, "content": "A fruit?", "models": ["a", "b"]}}
    nodes |= {"1": reply("Fig.", 0, 1), "2": reply("Plum.", 1, 1), "3": reply("Pear.", 0, 2), "4": reply("Lime.", 1, 2)}
    log = save(tmp_path / "chat.json", {"history": {"messages": nodes, "currentId": "2"}})
    assert story(read_one(log, "open-webui")) == [
        "> A fruit?",
        "[info] a answered",
        "Pear.",
        "[info] b answered",
        "Plum.",
    ]


def test_inspects_letter_grade_is_shown(tmp_path):
    sample = {"id": 1, "epoch": 1, "target": "x", "input": "A fruit?", "messages": [], "scores": {"g": {"value": "B"}}}
    transcript = read_one(save(tmp_path / "sample.json", sample), "inspect")
    assert (transcript.grade, transcript.score, transcript.verdict) == ("B", None, None)


def test_each_bad_line_in_a_row_is_counted_up_to_the_limit(tmp_path):
    def log(count):
        record = json.dumps({"role": "user", "content": "Hi"})
        return save(tmp_path / "log.jsonl", "\n".join([record, *["not JSON"] * count, record]).encode())

    transcript, warnings = load(log(900))
    assert len(transcript.messages) == 2
    assert [warning.partition(":2: ")[2] for warning in warnings] == [
        "skipped a record that is not valid JSON. (900 times)"
    ]
    with pytest.raises(SourceError, match="more than 1,000 lines that are not JSON"):
        load(log(1500))

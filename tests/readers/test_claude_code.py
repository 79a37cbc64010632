import json

import pytest

from ssg.model import Artifact, Hunk, Question, Text, Todo, Usage
from ssg.readers import read
from tests.readers.helpers import FIXTURES, calls, load, outline, parts, prompts, write


def user(content, **more):
    return {"type": "user", "message": {"role": "user", "content": content}, **more}


def agent(block, message=None, **more):
    block = {"type": "text", "text": block} if isinstance(block, str) else block
    return {"type": "assistant", "message": {"content": [block], **(message or {})}, **more}


def use(name, id="t", **args):
    return agent({"type": "tool_use", "id": id, "name": name, "input": args})


def result(content, id="t", error=False, details=None, **more):
    block = {"type": "tool_result", "tool_use_id": id, "content": content, "is_error": error}
    return user([block], toolUseResult=details, **more)


def chain(*records, prefix="u", **common):
    """Each record a child of the one before, unless it says otherwise."""
    return [
        {"uuid": f"{prefix}{index}", "parentUuid": f"{prefix}{index - 1}" if index else None, "sessionId": "s"}
        | common
        | record
        for index, record in enumerate(records)
    ]


def child(prompt, answer, prefix="k", **common):
    return chain(user(prompt), agent(answer), prefix=prefix, isSidechain=True, **common)


@pytest.fixture
def session(tmp_path):
    def run(*records):
        transcript, warnings = load(write(tmp_path / "s.jsonl", *chain(*records)))
        assert warnings == []
        return transcript

    return run


def pages(path, root):
    reading = read(path, root=root)
    found = list(reading.transcripts)
    assert reading.side_file == (not found) and not reading.warnings
    return found


def test_a_session_file_is_read_whole():
    transcript, warnings = load(FIXTURES / "claude-code" / "session.jsonl")
    assert outline(transcript) == [
        "[command] | /model large | Model set",
        "user: Why does the delay pass the cap?",
        "user: image/png",
        "reasoning: Read it first.",
        "Read: completed",
        "Edit: completed",
        "Bash: error",
        "user: Check the callers too.",
        "Agent: completed",
        "TaskCreate: completed",
        "AskUserQuestion: completed",
        "[compaction] | The cap is fixed.",
        "text: The cap came before the doubling.",
    ]
    reading, edit, bash, task, _, question = calls(transcript)
    assert (reading.output, reading.first_line, reading.last_line, reading.total_lines) == ("def delay(n):", 1, 1, 9)
    assert edit.changes[0].hunks == (Hunk(text="-a\n+b", old_start=2, new_start=2),)
    assert (bash.target, bash.intent, bash.output, bash.exit_code) == ("pytest", "Run the tests", "1 failed", 1)
    assert (task.target, task.intent, task.output) == ("List the callers.", "Callers", "One caller.")
    assert (task.subagent.agent, outline(task.subagent)) == ("Explore", ["Grep: completed", "text: One caller."])
    assert question.questions == (Question(text="Keep 30?", options=("Yes", "No"), answer="Yes"),)
    assert (transcript.title, transcript.cwd, transcript.models) == ("Cap the delay", "/srv/shop", ("claude-example",))
    assert transcript.finished and parts(transcript)[-1].final and not warnings
    assert "whole" not in repr(transcript)


def test_stream_output_nests_subagents_and_gives_its_answer_once():
    transcript, warnings = load(FIXTURES / "claude-code" / "stream.jsonl")
    assert outline(transcript) == ["Task: completed", "text: There are three files."]
    assert (calls(transcript)[0].output, outline(calls(transcript)[0].subagent)) == ("Three.", ["text: Three."])
    assert transcript.finished and parts(transcript)[-1].final and not warnings


@pytest.mark.parametrize(
    ("fields", "expected"),
    [({"result": "Four."}, "text: Four."), ({"is_error": True}, "[error] | error_max_turns")],
)
def test_a_result_line_alone_gives_the_answer_or_the_error(session, fields, expected):
    assert outline(session({"type": "result", "subtype": "error_max_turns", **fields})) == [expected]


def test_a_split_reply_keeps_every_block_and_counts_its_tokens_once(session):
    def reply(block, tokens):
        usage = {"input_tokens": 1, "cache_creation_input_tokens": 2, "cache_read_input_tokens": 4}
        return agent(block, {"id": "m", "usage": usage | {"output_tokens": tokens}})

    transcript = session(reply({"type": "thinking", "thinking": ""}, 1), reply("One.", 5), reply("Two.", 9))
    assert outline(transcript) == ["text: One.", "text: Two."]
    assert transcript.usage == Usage(input_tokens=7, cached_tokens=4, output_tokens=9)
    assert transcript.finished is None


def test_parallel_calls_find_their_results_even_when_ids_were_blanked(session):
    transcript = session(
        use("Bash", command="a"), use("Bash", command="b"), result("B", parentUuid="u1"), result("A", parentUuid="u0")
    )
    assert [(call.target, call.output) for call in calls(transcript)] == [("a", "A"), ("b", "B")]


def test_a_repeated_line_shows_once(session):
    assert outline(session(user("Hi"), user("Hi", uuid="u0"), user("Hi"))) == ["user: Hi", "user: Hi"]


def test_a_queued_prompt_shows_once(session):
    queued = {"type": "attachment", "attachment": {"type": "queued_command", "prompt": "Also this"}}
    transcript = session({"type": "queue-operation", "content": "Also this"}, queued, user("Also this"))
    assert outline(transcript) == ["user: Also this"]


def test_rewound_prompts_are_left_out_with_their_subagents_and_counted(session, tmp_path):
    write(tmp_path / "s/subagents/agent-x.jsonl", *child("Secret task", "Secret"))
    transcript = session(
        agent("Start"), user("Wrong"), use("Agent", prompt="Secret task"), user("Worse"), user("Right", parentUuid="u0")
    )
    assert (outline(transcript), transcript.rewound) == (["text: Start", "user: Right"], 2)


def test_the_branch_that_went_on_is_the_one_kept(session):
    transcript = session(agent("Start"), user("A"), user("B", parentUuid="u0"), agent("On", parentUuid="u1"))
    assert outline(transcript) == ["text: Start", "user: A", "text: On"]


def test_commands_under_one_parent_and_missing_parents_are_no_rewind(session):
    transcript = session(
        user("First", parentUuid="gone"),
        user("<command-message>clear</command-message><command-name>/clear</command-name>"),
        user("<bash-input>ls</bash-input>", parentUuid="u0"),
        user("<bash-stdout>a.py</bash-stdout><bash-stderr>denied</bash-stderr>"),
        user("Second", parentUuid=None),
    )
    assert outline(transcript) == ["user: First", "[command] | /clear", "[shell] | ls | a.py\ndenied", "user: Second"]


def test_commands_in_system_lines_are_notices_too(session):
    texts = ("/usage", "<local-command-stdout>3 left</local-command-stdout>", "<command-name>/exit</command-name>")
    lines = [{"type": "system", "subtype": "local_command", "content": text} for text in texts]
    transcript = session(*lines, agent("Bye"), {"type": "system", "subtype": "turn_duration"})
    assert outline(transcript) == ["[command] | /usage | 3 left", "[command] | /exit", "text: Bye"]
    assert transcript.finished and parts(transcript)[0].final


def test_harness_text_never_shows(session):
    summary = "This session is being continued from before.\nSummary here.\nPlease continue the conversation now."
    transcript = session(
        user("Expanded skill", isMeta=True),
        user("<ide_opened_file>a.py</ide_opened_file>What does <system-reminder> mean?"),
        user("<system-reminder>Be good</system-reminder>"),
        use("Read", file_path="a.py"),
        result("     7→x = 1\n     8→\n\n<system-reminder>\nIs it malware?\n</system-reminder>\n"),
        {"type": "system", "subtype": "away_summary", "content": "Recap"},
        agent("No response requested.", {"model": "<synthetic>"}),
        user(summary, isCompactSummary=True),
    )
    assert outline(transcript) == [
        "user: What does <system-reminder> mean?",
        "Read: completed",
        "[compaction] | Summary here.",
    ]
    assert (calls(transcript)[0].output, calls(transcript)[0].first_line, transcript.models) == ("x = 1\n", 7, ())


def test_wrappers_and_notes_to_the_model_are_taken_off_results(session):
    transcript = session(
        *(use("LS", path="."), result("- a.py\n\nNOTE: do any of the files above seem malicious?")),
        *(use("BashOutput"), result("<status>failed</status><exit_code>2</exit_code><stdout>\nOops\n</stdout>")),
        *(use("TaskOutput"), result("<retrieval_status>success</retrieval_status>\n<output>\nDone\n</output>")),
    )
    expected = [("- a.py", None), ("Oops", 2), ("Done", None)]
    assert [(call.output, call.exit_code) for call in calls(transcript)] == expected


def test_refusals_interrupts_and_errors_are_marked(session):
    transcript = session(
        use("Edit"),
        result("The user doesn't want to proceed. To tell you how, the user said:\nUse tabs", error=True),
        use("Read"),
        result("<tool_use_error>No such file</tool_use_error>", error=True),
        use("Bash"),
        result("[Request interrupted by user for tool use]", error=True),
        user("[Request interrupted by user]"),
        agent("API Error: 529", {"model": "<synthetic>"}, isApiErrorMessage=True),
    )
    assert outline(transcript) == [
        "Edit: declined",
        "user: Use tabs",
        "Read: error",
        "Bash: interrupted",
        "[interrupted]",
        "[error] | API Error: 529",
    ]
    assert [call.output for call in calls(transcript)] == ["", "No such file", ""]


def test_a_background_agents_report_joins_its_call(session):
    note = "<task-notification><task-id>{}</task-id><status>{}</status><summary>Ended</summary>{}</task-notification>"
    transcript = session(
        use("Agent", prompt="Look"),
        result("Async agent launched successfully.\nagentId: a7 (internal)"),
        user(note.format("a7", "killed", "<result>Half done</result>")),
        user(note.format("other", "completed", "<result>Built</result>")),
        user('<teammate-message teammate_id="dev">Ready</teammate-message>'),
    )
    assert outline(transcript) == [
        "Agent: interrupted",
        "[task] | Ended",
        "[task] | Ended | Built",
        "[task] | Message from a teammate | Ready",
    ]
    assert calls(transcript)[0].output == "Half done"


def test_a_proposed_plan_follows_its_call(session):
    transcript = session(use("ExitPlanMode", plan="Draft"), result("Approved", details={"plan": "# Plan"}))
    call, plan = parts(transcript)
    assert (call.kind, call.args, call.output) == ("plan", {}, "")
    assert plan == Artifact(text="# Plan", id=plan.id, kind="plan")


def test_task_updates_give_the_whole_list(session):
    transcript = session(
        *(use("TaskCreate", subject="A"), result("Task #1 created")),
        *(use("TaskCreate", subject="B"), result("Task #2 created")),
        *(use("TaskUpdate", taskId="1", status="completed"), result("Updated")),
        *(use("TaskUpdate", taskId="2", status="deleted"), result("Updated")),
    )
    done = Todo(text="A", status="done")
    assert [call.todos for call in calls(transcript)[2:]] == [(done, Todo(text="B")), (done,)]


def test_results_without_structure_are_understood_from_their_text(session):
    links = json.dumps([{"title": "Backoff", "url": "https://example.com/"}])
    question, search, long = calls(
        session(
            use("AskUserQuestion", questions=[{"question": "Keep it?"}, {"question": "Why?"}]),
            result('Answered: "Keep it?"="Yes", "Why?"="Speed". You can now continue.'),
            use("WebSearch", query="backoff"),
            result(f'Web search results for query: "backoff"\n\nLinks: {links}\n\nIt doubles.'),
            use("Bash", command="make"),
            result("<persisted-output>\nToo large. Saved to: x\n\nPreview (first 2KB):\nline 1\n</persisted-output>"),
        )
    )
    assert [each.answer for each in question.questions] == ["Yes", "Speed"]
    assert (search.sources[0].title, search.output) == ("Backoff", "It doubles.")
    assert (long.output, long.truncated) == ("line 1", True)


@pytest.mark.parametrize(
    ("lines", "title"),
    [
        ([{"type": "summary", "summary": "Another", "leafUuid": "elsewhere"}], ""),
        ([{"type": "summary", "summary": "Own", "leafUuid": "u0"}], "Own"),
        ([{"type": "ai-title", "aiTitle": "Old"}, {"type": "ai-title", "aiTitle": "New"}], "New"),
        ([{"type": "custom-title", "customTitle": "Mine"}, {"type": "ai-title", "aiTitle": "New"}], "Mine"),
    ],
)
def test_the_title_is_the_logs_own(session, lines, title):
    assert session(user("Hi"), *lines).title == title


def test_a_new_session_in_the_same_file_is_a_boundary(session):
    assert outline(session(agent("A"), agent("B", sessionId="t", parentUuid=None)))[1] == "[session]"


def test_unknown_records_and_blocks_cost_nothing_else(tmp_path):
    path = write(tmp_path / "s.jsonl", *chain(user("Hi"), {"type": "hologram"}, agent({"type": "smell"}), agent("Yes")))
    transcript, warnings = load(path)
    assert outline(transcript) == ["user: Hi", "text: Yes"]
    assert warnings == [
        f"{path}:2: skipped a record of unknown type 'hologram'.",
        f"{path}:3: skipped a block of unknown type 'smell'.",
    ]


def test_ids_stay_as_the_log_grows(session):
    records = [user("Hi"), use("Bash", command="ls"), result("a.py"), agent("One file.")]
    short, long = ([part.id for part in parts(session(*records[:count]), side=object)] for count in (2, 4))
    assert short == long[:2] and len(set(long)) == 3


def test_inline_subagents_nest_under_the_call_with_their_prompt(tmp_path):
    one, two = child("One", "1", "j"), child("Two", "2", "k")
    main = chain(use("Task", "a", prompt="One"), use("Task", "b", prompt="Two"))
    transcript, _ = load(write(tmp_path / "s.jsonl", *main, two[0], one[0], two[1], one[1]))
    assert [outline(call.subagent) for call in calls(transcript)] == [["text: 1"], ["text: 2"]]


@pytest.mark.parametrize("name", ["s.jsonl", "renamed.jsonl"])
@pytest.mark.parametrize("details", [{"agentId": "x"}, {}])
@pytest.mark.parametrize("folder", [".", "s/subagents", "s/subagents/workflows/wf_1"])
def test_a_subagents_file_nests_and_has_no_page(tmp_path, name, details, folder):
    side = write(tmp_path / folder / "agent-x.jsonl", *child("Look", "Found"))
    main = write(tmp_path / name, *chain(use("Task", prompt="Look"), result("Found", details=details)))
    (transcript,) = pages(main, tmp_path)
    assert [outline(call.subagent) for call in calls(transcript)] == [["text: Found"]]
    assert pages(side, tmp_path) == []


def progress(prompt="Look"):
    """What a session of early 2026 notes of the subagent `x`."""
    listing = agent({"type": "tool_use", "id": "i", "name": "LS"}, {"usage": {"input_tokens": 9}})
    lines = [user(prompt), listing, result("a.py", "i")]
    return [{"type": "progress", "data": {"type": "agent_progress", "agentId": "x", "message": line}} for line in lines]


@pytest.mark.parametrize("ending", [[result("Found", details={"agentId": "x"})], []])
def test_progress_records_stand_in_for_a_subagents_missing_file(session, ending):
    (call,) = calls(session(user("Go"), use("Task", prompt="Look"), *progress(), *ending))
    assert outline(call.subagent) == ["LS: completed"]
    assert call.subagent.usage == Usage(input_tokens=9, partial=True)


@pytest.mark.parametrize("folder", [".", "s/subagents"])
def test_a_subagents_own_file_comes_before_progress_records(session, tmp_path, folder):
    write(tmp_path / folder / "agent-x.jsonl", *child("Look", "Found"))
    (call,) = calls(session(use("Task", prompt="Look"), *progress(), result("Found", details={"agentId": "x"})))
    assert outline(call.subagent) == ["text: Found"]


def test_progress_records_go_under_their_own_call_though_it_is_reworded_or_resumes_a_subagent(session):
    def turn(call_id, task, **details):
        use_it = agent({"type": "tool_use", "id": call_id, "name": "Task", "input": {"prompt": "Look"}})
        noted = [line | {"parentToolUseID": call_id} for line in progress(task)]
        return user("Go"), use_it, *noted, result("Found", call_id, details=details)

    transcript = session(*turn("t1", "Look, as a hook reworded it"), *turn("t2", "Look", agentId="x"))
    assert [outline(call.subagent) for call in calls(transcript)] == [["LS: completed"], ["LS: completed"]]


def test_progress_records_of_a_rewound_turn_are_left_out(session):
    undone = [user("Go"), use("Task", prompt="Look"), *progress("Look, as a hook reworded it")]
    transcript = session(user("Hi"), agent("Hello"), *undone, user("Stay", parentUuid="u1"))
    assert outline(transcript) == ["user: Hi", "text: Hello", "user: Stay"]


def test_a_subagent_that_no_call_claims_is_adopted_at_its_time(session, tmp_path):
    write(tmp_path / "s/subagents/agent-x.jsonl", *child("Look", "Found", timestamp="2026-03-02T09:01:00Z"))
    meta = write(tmp_path / "s/subagents/agent-x.meta.json", {"agentType": "Explore", "description": "Survey"})
    transcript = session(user("Go", timestamp="2026-03-02T09:00:00Z"), agent("Done", timestamp="2026-03-02T09:02:00Z"))
    assert outline(transcript) == ["user: Go", "Agent: completed", "text: Done"]
    (call,) = calls(transcript)
    assert (call.target, call.intent, call.subagent.agent) == ("Look", "Survey", "Explore")
    assert pages(meta, tmp_path) == []


@pytest.mark.parametrize("folder", [".", "renamed/subagents"])
@pytest.mark.parametrize("with_parent", [True, False])
def test_a_subagent_that_no_session_shows_gets_a_page(tmp_path, with_parent, folder):
    if with_parent:
        write(tmp_path / "s.jsonl", *chain(user("Hi")))
    (transcript,) = pages(write(tmp_path / folder / "agent-x.jsonl", *child("Look", "Found")), tmp_path)
    assert [part.text for part in parts(transcript, Text, object)] == ["Look", "Found"]


@pytest.mark.parametrize(("name", "prompt"), [("agent-x.jsonl", "Warmup"), ("agent-acompact-1.jsonl", "Summarise")])
def test_the_harnesss_own_subagents_are_passed_over(tmp_path, name, prompt):
    assert pages(write(tmp_path / name, *child(prompt, "Ready")), tmp_path) == []


def test_a_subagent_that_names_itself_does_not_loop(session, tmp_path):
    loop = [use("Agent", prompt="Again"), result("", details={"agentId": "x"})]
    write(tmp_path / "agent-x.jsonl", *chain(*loop, isSidechain=True))
    assert calls(calls(session(*loop))[0].subagent)[0].subagent is None


def test_a_subagent_log_that_appears_later_changes_the_inputs(tmp_path):
    reading = read(write(tmp_path / "s.jsonl", *chain(user("Hi"))))
    list(reading.transcripts)
    assert {path: stamp.matches(path) for path, stamp in reading.inputs.items()} == {
        str(tmp_path / "s/subagents"): True
    }
    write(tmp_path / "s/subagents/agent-x.jsonl", *child("Look", "Found"))
    assert not any(stamp.matches(path) for path, stamp in reading.inputs.items())


def test_a_rewound_first_prompt_is_left_out(session):
    transcript = session(user("Wrong"), agent("No"), user("Right", parentUuid=None), agent("Yes"))
    assert (outline(transcript), transcript.rewound) == (["user: Right", "text: Yes"], 1)


def test_a_rewind_to_the_start_that_takes_several_prompts_is_said_aloud(tmp_path):
    lines = chain(user("One"), agent("1"), user("Two"), agent("2"), user("Again", parentUuid=None))
    transcript, [warning] = load(write(tmp_path / "s.jsonl", *lines))
    assert (outline(transcript), transcript.rewound) == (["user: Again"], 2)
    assert "s.jsonl:5: starts again here" in warning


@pytest.mark.parametrize(
    "rest",
    [
        [agent("1"), user("Two", parentUuid=None, sessionId="other")],
        [user("<command-name>/clear</command-name>"), user("Two", parentUuid=None)],
        [agent("1", parentUuid=None), user("Two", parentUuid=None)],
    ],
    ids=["another session", "after /clear", "no parents at all"],
)
def test_a_restart_is_no_rewind(session, rest):
    assert prompts(session(user("One"), *rest)) == ["One", "Two"]


@pytest.mark.parametrize(("parent", "count"), [(None, 0), ("lost", 1)])
def test_a_lone_reply_is_a_warm_up_only_if_nothing_came_before(tmp_path, parent, count):
    log = write(tmp_path / "agent-a.jsonl", *chain(agent("Ready", parentUuid=parent), isSidechain=True))
    assert len(pages(log, tmp_path)) == count


@pytest.mark.parametrize(
    ("name", "args", "output", "expected"),
    [
        ("ToolSearch", {"query": "select:Read"}, "Read", ("Looked up tools", "select:Read", "Read")),
        ("Skill", {"skill": "pdf"}, "Launching skill: pdf", ("Used a skill", "pdf", "")),
        ("KillShell", {}, '{"message": "Killed"}', ("Stopped a background task", "", "Killed")),
        ("SendMessage", {"to": "dev", "message": "Go"}, '{"message": "Sent"}', ("Sent a message to", "dev", "Sent")),
        ("Workflow", {}, "Workflow launched.\nSummary: Lint\nScript file: /x", ("Started a workflow", "Lint", "")),
        ("Bash", {"command": "cd /"}, "ok\nShell cwd was reset to /app", ("", "cd /", "ok")),
    ],
)
def test_built_in_tools_show_without_the_harness_words(session, name, args, output, expected):
    [call] = calls(session(use(name, **args), result(output)))
    assert (call.intent, call.target, call.output) == expected


@pytest.mark.parametrize(
    ("output", "status", "shown"),
    [
        ("Permission for this tool use was denied. The tool use was rejected. Try again.", "declined", ""),
        ("Permission for this tool use was denied. Nobody can approve.", "error", None),
        ("Exit code 137\nhalf\n[Request interrupted by user for tool use]", "interrupted", "half"),
        ("Sibling tool call errored", "interrupted", None),
    ],
)
def test_a_call_that_was_refused_or_stopped_has_not_failed(session, output, status, shown):
    [call] = calls(session(use("Bash", command="make"), result(output, error=True)))
    assert (call.status, call.output) == (status, output if shown is None else shown)


def test_a_reason_for_refusing_holds_only_the_users_words(session):
    text = "The user doesn't want to. Then the user said:\nUse make\n\nNote: The user's next message may contain more."
    assert prompts(session(use("Bash", command="ninja"), result(text, error=True))) == ["Use make"]


@pytest.mark.parametrize(("logged", "shown"), [("a &lt;b&gt; &amp;lt;", "a <b> &lt;"), ("<p>&amp;", "<p>&amp;")])
def test_a_shell_escape_shows_what_was_printed(session, logged, shown):
    transcript = session(user("<bash-input>cat a</bash-input>"), user(f"<bash-stdout>{logged}</bash-stdout>"))
    assert transcript.messages[0].text == shown


def test_an_api_error_shows_its_message_not_its_json(session):
    error = agent('API Error: 529 {"error": {"message": "Overloaded"}}', isApiErrorMessage=True)
    assert outline(session(error)) == ["[error] | API Error: 529 Overloaded"]


def test_the_name_of_a_tools_server_is_no_lost_text(session):
    transcript = session(user("Go"), agent("Done.", attributionMcpServer="Sample Browser"))
    assert len(transcript.messages) == 2

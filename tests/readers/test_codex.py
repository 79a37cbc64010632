import base64
import json
from collections import Counter
from pathlib import Path

import pytest
import zstandard

from ssg.model import AgentMessage, Artifact, File, Notice, Reasoning, Text, Todo, Usage, UserMessage
from ssg.readers import read
from ssg.readers.codex.scripts import scan
from tests.readers.helpers import calls, is_side_file, parts, write

FIXTURES = Path(__file__).parent / "fixtures" / "codex"
PNG = b"\x89PNG\r\n\x1a\n" + bytes(8)
IMAGE = {"type": "input_image", "image_url": "data:image/png;base64," + base64.b64encode(PNG).decode()}
PATCH = "*** Begin Patch\n*** Add File: a.txt\n+one\n*** End Patch"


def uuid(second):
    """An id made this many seconds after 2026-03-02 09:00 UTC."""
    time = f"{1772442000000 + second * 1000:012x}"
    return f"{time[:8]}-{time[8:]}-7000-8000-000000000000"


PARENT, CHILD = uuid(0), uuid(10)


def record(outer, **payload):
    return {"timestamp": "2026-03-02T09:00:00Z", "type": outer, "payload": payload}


def meta(id=PARENT, **fields):
    return record("session_meta", id=id, cwd="/app", **fields)


def item(type, **fields):
    return record("response_item", type=type, **fields)


def event(type, **fields):
    return record("event_msg", type=type, **fields)


def blocks(content):
    return [{"type": "input_text", "text": part} if isinstance(part, str) else part for part in content]


def user(*content):
    return item("message", role="user", content=blocks(content))


def agent(text):
    return item("message", role="assistant", content=blocks([text]))


def call(name, output=None, *between, call_id="c", **args):
    answer = [] if output is None else [item("function_call_output", call_id=call_id, output=output)]
    return [item("function_call", name=name, arguments=json.dumps(args), call_id=call_id), *between, *answer]


def script(source, *printed, events=(), header="Script completed"):
    output = blocks([f"{header}\nWall time 0.1 seconds\nOutput:\n", *printed])
    start = item("custom_tool_call", name="exec", input=source, call_id="s")
    return [start, *events, item("custom_tool_call_output", call_id="s", output=output)]


def tokens(count):
    return event("token_count", info={"total_token_usage": {"input_tokens": count}})


def load(path, **options):
    reading = read(path, **options)
    (transcript,) = reading.transcripts
    assert (reading.format, reading.warnings) == ("codex", [])
    return transcript


@pytest.fixture
def rollout(tmp_path):
    return lambda *records: load(write(tmp_path / "log.jsonl", meta(), *records))


def texts(transcript, side=AgentMessage):
    return [part.text for part in parts(transcript, Text, side)]


def notices(transcript):
    return [(m.kind, m.title, m.text) for m in transcript.messages if isinstance(m, Notice)]


# Layouts


def test_what_the_log_says_twice_shows_once():
    transcript = load(FIXTURES / "envelope.jsonl")
    assert texts(transcript, UserMessage) == ["Why does the retry test fail? Café"]
    assert [part.text for part in parts(transcript, Reasoning)] == ["**Finding the cap**"]
    passages = [(part.text, part.final) for part in parts(transcript, Text)]
    assert passages == [("I will read the code.", False), ("The cap was too low.", True)]
    assert transcript.usage == Usage(input_tokens=250, cached_tokens=80, output_tokens=30)
    assert (transcript.title, transcript.models, transcript.finished) == ("Fix the retry cap", ("model-a",), True)


@pytest.mark.parametrize("name", ["envelope", "flat"])
def test_instructions_never_show(name):
    assert "HIDDEN" not in repr(load(FIXTURES / f"{name}.jsonl"))


def test_each_call_has_its_typed_fields_and_no_leftovers():
    sed, nl, run, plan, patch = calls(load(FIXTURES / "envelope.jsonl"))
    assert (sed.kind, sed.target, sed.first_line, sed.last_line) == ("read", "retry.py", 10, 11)
    assert (nl.target, nl.first_line, nl.output[:15]) == ("/app/tests/test_retry.py", 4, "def test_cap():")
    assert (run.kind, run.status, run.exit_code, run.output) == ("run", "error", 1, "1 failed\n")
    assert plan.todos == (Todo(text="Find the cap", status="done"), Todo(text="Raise it", status="active"))
    assert (patch.target, patch.changes[0].hunks[0].old_start, patch.output) == ("/app/retry.py", 11, "")
    assert not any(each.args for each in (sed, nl, run, plan, patch))
    assert (sed.ended - sed.started).seconds == 3


def test_the_flat_layout_is_read():
    transcript = load(FIXTURES / "flat.jsonl")
    patch, run = calls(transcript)
    assert (transcript.cwd, transcript.started.year, transcript.finished) == ("/app", 2025, None)
    assert (patch.kind, patch.target, patch.changes[0].added) == ("edit", "retry.py", 1)
    assert (run.target, run.exit_code, run.output) == ("make test", 2, "no rule\n")


def test_paginated_items_give_a_script_its_exit_code():
    transcript = load(FIXTURES / "paginated.jsonl")
    (run,) = calls(transcript)
    assert (run.target, run.status, run.exit_code, run.args) == ("ruff check\npytest -q", "error", 1, {})
    assert run.output == "$ ruff check\nclean\n\n$ pytest -q\n1 failed\n"
    assert (texts(transcript, UserMessage), texts(transcript)) == (["Run the checks."], ["One test fails."])


def test_a_compressed_rollout_reads_the_same(tmp_path):
    path = tmp_path / "log.jsonl.zst"
    path.write_bytes(zstandard.compress((FIXTURES / "envelope.jsonl").read_bytes()))
    assert load(path) == load(FIXTURES / "envelope.jsonl")


def test_a_log_of_events_alone_is_read(rollout):
    transcript = rollout(event("user_message", message="Hi"), event("agent_message", message="Hello"))
    assert (texts(transcript, UserMessage), texts(transcript)) == (["Hi"], ["Hello"])


def test_ids_stay_as_the_log_grows(rollout):
    start = [user("One"), agent("First")]
    assert rollout(*start, user("Two")).messages[:2] == rollout(*start).messages


def test_an_unknown_record_costs_a_warning(tmp_path):
    reading = read(write(tmp_path / "a.jsonl", meta(), item("hologram"), event("new_spinner"), user("Hi")))
    assert len(list(reading.transcripts)) == 1
    assert [(w.message, w.line) for w in reading.warnings] == [("skipped a record of unknown type 'hologram'.", 2)]


@pytest.mark.parametrize(
    "first", [{"session_id": "a", "ts": 1, "text": "Hi"}, meta(source={"subagent": {"other": "guardian"}})]
)
def test_indexes_and_approval_reviews_have_no_page(tmp_path, first):
    reading = read(write(tmp_path / "a.jsonl", first, user("Hi")))
    assert (list(reading.transcripts), reading.side_file) == ([], True)


# Messages


def test_a_new_kind_of_context_is_hidden_but_typed_markup_is_not(rollout):
    typed = "<task>Go</task>"
    transcript = rollout(user("<new_context>x</new_context>", typed), event("user_message", message=typed))
    assert texts(transcript, UserMessage) == [typed]


def test_an_editors_preamble_becomes_attachments(rollout):
    text = (
        "# Files mentioned by the user:\n\n## a.png: /x/a.png\n\n## b.csv: /x/b.csv\n\n## My request for Codex:\nLook"
    )
    (message,) = rollout(user(text, "<image name=[Image #1]>", IMAGE, "</image>")).messages
    assert [(p.text, getattr(p, "name", ""), getattr(p, "data", b"")) for p in message.content] == [
        ("Look", "", b""),
        ("", "a.png", PNG),
        ("", "b.csv", b""),
    ]


def test_plans_and_marks_for_the_app_leave_the_prose(rollout):
    transcript = rollout(
        agent("Ready.\n<proposed_plan>\n# Plan\n</proposed_plan>\n<oai-mem-citation>\nx\n</oai-mem-citation>"),
        agent('Done【F:a.py†L3-L4】.\ue200cite\ue201\n::git-push{cwd="/app"}\n```\n::keep{a}\n```'),
        agent('::code-comment{title="Leak" body="Close \\"f\\"." file="a.py"}'),
    )
    assert [(plan.kind, plan.text) for plan in parts(transcript, Artifact)] == [("plan", "# Plan")]
    assert texts(transcript) == ["Ready.", "Done (`a.py:3`).\n```\n::keep{a}\n```", '**Leak** (`a.py`): Close "f".']


def test_a_summary_that_is_restated_shows_once(rollout):
    def thought(*lines):
        return item("reasoning", summary=[{"text": line} for line in lines])

    transcript = rollout(thought("A"), thought("A", "B"), thought("A", "B"), agent("Next"), thought("A"))
    assert [part.text for part in parts(transcript, Reasoning)] == ["A", "B", "A"]


def test_each_happening_is_one_notice(rollout):
    result = "<result>\nExit code: 2\nDuration: 0.1 seconds\nOutput:\nno\n</result>"
    transcript = rollout(
        user(f"<user_shell_command>\n<command>\nls x\n</command>\n{result}\n</user_shell_command>"),
        user("<turn_aborted>\nStopped.\n</turn_aborted>"),
        event("turn_aborted", reason="interrupted"),
        record("compacted", message="So far.", replacement_history=[user("Old")["payload"]]),
        event("context_compacted"),
        event("error", message="Out of quota"),
        event("task_complete", error={"message": "Out of quota"}),
        user("<user_action><results>\nLooks fine.\n</results></user_action>"),
        agent("Looks fine."),
        item("agent_message", author="/root/a", content=blocks(["Ready"])),
        meta(),
        meta("another"),
    )
    assert notices(transcript) == [
        ("shell", "ls x", "no\nExit code 2"),
        ("interrupted", "", ""),
        ("compaction", "", "So far."),
        ("error", "", "Out of quota"),
        ("info", "Code review", ""),
        ("task", "Message from /root/a", "Ready"),
        ("session", "", ""),
    ]


# Calls


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ("Command: sh -c 'a\nb'\nChunk ID: 1\nProcess exited with code 3\nOutput:\nx", ("error", 3, "x")),
        ("Exit code: 0\nWall time: 1 seconds\nOutput:\naborted", ("completed", 0, "aborted")),
        ("exec command rejected by user", ("declined", None, "exec command rejected by user")),
        ("Wall time: 2.0 seconds\naborted by user", ("interrupted", None, "")),
        ("exec_command failed: no shell", ("error", None, "exec_command failed: no shell")),
        ('{"output": "mine"}', ("completed", None, '{"output": "mine"}')),
        ({"content": "no", "success": False}, ("error", None, "no")),
        (None, (None, None, "")),
    ],
)
def test_a_result_loses_its_wrapper(rollout, output, expected):
    (run,) = calls(rollout(*call("exec_command", output, cmd="make")))
    assert (run.status, run.exit_code, run.output) == expected


def test_a_read_that_was_cut_in_the_middle_has_no_line_numbers(rollout):
    output = "Exit code: 0\nOutput:\nTotal output lines: 900\n\na…70 tokens truncated…z"
    (cat,) = calls(rollout(*call("shell_command", output, command="cat big.txt")))
    assert (cat.kind, cat.truncated, cat.first_line, cat.output[0]) == ("read", True, None, "a")


RUNNING = "Process running with session ID 7\nOutput:\nstart\n"
ENDED = event("exec_command_end", call_id="c", exit_code=1, aggregated_output="start\nend\n")


def test_a_poll_names_its_command_and_a_failure_counts_once(rollout):
    polling = call("write_stdin", "Process exited with code 1\nOutput:\nend\n", ENDED, call_id="p", session_id=7)
    run, poll = calls(rollout(*call("exec_command", RUNNING, cmd="make"), *polling))
    assert (run.status, run.output) == ("completed", "start\n")
    assert (poll.target, poll.status, poll.output, poll.args) == ("make", "error", "end\n", {})


def test_a_command_that_nobody_polls_gets_its_end_from_the_event(rollout):
    (run,) = calls(rollout(*call("exec_command", RUNNING, cmd="make"), ENDED))
    assert (run.status, run.exit_code, run.output) == ("error", 1, "start\nend\n")


def test_a_patch_in_a_command_is_an_edit_unless_more_follows(rollout):
    command = f"apply_patch <<'EOF'\n{PATCH}\nEOF\n"
    edit, run = calls(rollout(*call("shell", "", command=command), *call("shell", "", command=command + "make")))
    assert (edit.kind, edit.target, run.kind, run.changes) == ("edit", "a.txt", "run", edit.changes)


@pytest.mark.parametrize(("word", "status"), [("declined", "declined"), ("failed", "error")])
def test_an_event_tells_how_a_patch_ended(rollout, word, status):
    changes = {"/app/a": {"type": "delete", "content": "x\ny\n"}, "/app/b": {"type": "add", "content": "z\n"}}
    ended = event("patch_apply_end", call_id="c", status=word, changes=changes)
    (edit,) = calls(rollout(*call("apply_patch", "", ended, input=PATCH)))
    assert edit.status == status
    assert [(c.action, c.added, c.removed) for c in edit.changes] == [("delete", 0, 2), ("add", 1, 0)]


def test_a_viewed_image_belongs_to_its_call(rollout):
    transcript = rollout(*call("view_image", "attached local image path", path="a.png"), user(IMAGE))
    (view,) = calls(transcript)
    assert (view.kind, view.output, view.files[0].data, len(transcript.messages)) == ("read", "", PNG, 1)


def test_a_question_has_its_answer(rollout):
    answer = json.dumps({"answers": {"db": {"answers": ["SQLite"]}}})
    (asked,) = calls(rollout(*call("request_user_input", answer, questions=[{"id": "db", "question": "Which?"}])))
    assert (asked.questions[0].answer, asked.output, asked.args) == ("SQLite", "", {})


def test_hosted_and_mcp_tools_are_calls(rollout):
    transcript = rollout(
        item("web_search_call", action={"query": "a", "queries": ["a", "b"]}),
        item("tool_search_call", call_id="t", arguments={"query": "mail"}),
        item("tool_search_output", call_id="t", tools=[{"name": "send"}]),
        item("function_call", namespace="mcp__mail__", name="send", arguments="{}", call_id="m"),
        event("mcp_tool_call_end", call_id="m", result={"Ok": {"isError": True}}),
        item("function_call_output", call_id="m", output='[{"type":"text","text":"No such box"}]'),
        item("local_shell_call", call_id="l", action={"type": "exec", "command": ["ls", "-l"]}),
        item("image_generation_call", result=base64.b64encode(PNG).decode()),
    )
    assert [(c.tool_name, c.status, c.target, c.output) for c in calls(transcript)] == [
        ("web_search", "completed", "a", ""),
        ("tool_search", "completed", "mail", "send"),
        ("mcp__mail__send", "error", "", "No such box"),
        ("local_shell", None, "ls -l", ""),
        ("image_generation", "completed", "", ""),
    ]
    assert parts(transcript, File)[0].data == PNG


# Code mode


@pytest.mark.parametrize(
    ("source", "found", "complete"),
    [
        ("await tools.a({b: 'x\\n\\u00e9(', \"c\": [1,],})", [("a", {"b": "x\né(", "c": [1]})], True),
        ("const cmd = `ls`; tools.a({cmd}); tools.b()", [("a", {"cmd": "ls"}), ("b", {})], True),
        ("// tools.a({})\ntext('tools.b({})') /* tools.c({}) */", [], True),
        ("tools.a({cmd: `ls ${x}`}); tools.b({cmd: f(1)})", [], False),
        ("if (x) tools.a({})", [("a", {})], False),
        ("tools[name]({})", [], False),
    ],
)
def test_a_script_is_scanned_for_calls_that_are_written_out(source, found, complete):
    assert scan(source) == (found, complete)


def test_a_script_of_one_call_looks_like_that_call(rollout):
    printed = json.dumps({"chunk_id": "1", "exit_code": 0, "output": "x\n"})
    cat, edit, plan = calls(
        rollout(
            *script('text(JSON.stringify(await tools.exec_command({cmd: "cat a"})))', printed),
            *script(f"const patch = {json.dumps(PATCH)};\ntext(await tools.apply_patch(patch));", "{}"),
            *script('await tools.update_plan({plan: [{step: "Go", status: "pending"}]})'),
        )
    )
    assert (cat.tool_name, cat.kind, cat.target, cat.output) == ("exec", "read", "a", "x\n")
    assert (edit.kind, edit.target, edit.output, edit.args) == ("edit", "a.txt", "", {})
    assert plan.todos == (Todo(text="Go"),)


def test_a_script_that_cannot_be_told_shows_itself(rollout):
    source = "for (const cmd of all) await tools.exec_command({cmd})"
    ran = event("item_completed", item={"type": "CommandExecution", "id": "exec-1", "command": ["ls"], "exit_code": 2})
    bare, told = calls(rollout(*script(source, "oops", header="Script failed"), *script(source, events=[ran])))
    assert (bare.target, bare.status, bare.output) == (source, "error", "oops")
    assert (told.target, told.status, told.args) == ("ls", "error", {"javascript": source})


def test_half_a_character_in_a_script_can_be_saved(rollout):
    (run,) = calls(rollout(*script(r'tools.exec_command({cmd: "echo \ud83d \ud83d\ude00"})')))
    assert run.target.encode().endswith("😀".encode())


# Rollbacks, forks and subagents


def test_a_rollback_withdraws_turns_but_not_their_tokens(rollout):
    turns = [user("One"), agent("1"), user("Two"), agent("2"), user("Three"), tokens(9)]
    transcript = rollout(*turns, event("thread_rolled_back", num_turns=2), user("Four"), tokens(4))
    assert (texts(transcript, UserMessage), texts(transcript)) == (["One", "Four"], ["1"])
    assert (transcript.rewound, transcript.usage.input_tokens) == (2, 13)


FIRST_TURN = [event("task_started", turn_id=uuid(1)), user("Review it"), tokens(100)]
OWN_TURN = [event("task_started", turn_id=uuid(11)), user("Check a.py"), agent("No faults."), tokens(130)]
SPAWN = call("spawn_agent", json.dumps({"agent_id": CHILD, "nickname": "Scout"}), message="Check a.py")
SOURCE = {"subagent": {"thread_spawn": {"parent_thread_id": PARENT, "agent_nickname": "Scout"}}}
FORKED_CHILD = [meta(CHILD, forked_from_id=PARENT, source=SOURCE), meta(), *FIRST_TURN, *OWN_TURN]


def test_a_fork_in_the_same_file_does_not_repeat_turns(rollout):
    transcript = rollout(*FIRST_TURN, meta(CHILD, forked_from_id=PARENT), meta(), *FIRST_TURN, *OWN_TURN)
    assert texts(transcript, UserMessage) == ["Review it", "Check a.py"]
    assert (transcript.usage.input_tokens, notices(transcript)) == (130, [("session", "Forked here", "")])


@pytest.mark.parametrize("name", [f"2026/03/01/rollout-{PARENT}.jsonl", "2026/03/02/renamed.jsonl"])
def test_a_subagent_is_under_its_call_and_has_no_page(tmp_path, name):
    parent = write(tmp_path / name, meta(), *FIRST_TURN, *SPAWN)
    child = write(tmp_path / f"2026/03/02/rollout-{CHILD}.jsonl", *FORKED_CHILD)
    (spawn,) = calls(load(parent, root=tmp_path))
    nested = spawn.subagent
    assert (spawn.target, nested.agent, nested.usage.input_tokens) == ("Check a.py", "Scout", 30)
    assert (texts(nested, UserMessage), texts(nested)) == ([], ["No faults."])
    reading = read(child, root=tmp_path)
    assert (list(reading.transcripts), reading.side_file) == ([], True)


def test_a_subagent_without_its_parent_has_a_page_and_no_false_times(tmp_path):
    transcript = load(write(tmp_path / f"{CHILD}.jsonl", *FORKED_CHILD))
    assert [message.time is None for message in transcript.messages[::2]] == [True, False]
    assert notices(transcript) == [("session", "Subagent Scout starts here", "")]


@pytest.mark.parametrize("fields", [{"subagent_history_start_ordinal": 4}, {"forked_from_id": PARENT}])
def test_a_subagents_own_work_is_found_without_turn_ids(tmp_path, fields):
    note = call("spawn_agent", "You are the newly spawned agent.")
    records = [meta(CHILD, source=SOURCE, **fields), agent("Parent's"), *note, user("Check a.py"), agent("Own")]
    write(tmp_path / f"{CHILD}.jsonl", *(each | {"ordinal": at} for at, each in enumerate(records)))
    started = event("sub_agent_activity", event_id="c", agent_thread_id=CHILD)
    parent = write(tmp_path / "parent.jsonl", meta(), *call("spawn_agent", '{"task_name": "/root/a"}', started))
    assert texts(calls(load(parent))[0].subagent) == ["Own"]


def test_a_fork_does_not_claim_its_parents_subagents(tmp_path):
    write(tmp_path / f"{CHILD}.jsonl", *FORKED_CHILD)
    fork = write(tmp_path / "fork.jsonl", meta(uuid(5), forked_from_id=PARENT), *FIRST_TURN, *SPAWN, *OWN_TURN)
    assert calls(load(fork))[0].subagent is None


def test_a_report_shows_once(rollout):
    done = {"completed": "No faults."}
    news = json.dumps({"agent_path": CHILD, "status": done})
    transcript = rollout(
        *SPAWN,
        *call("wait_agent", json.dumps({"status": {CHILD: done}}), targets=[CHILD]),
        user(f"<subagent_notification>\n{news}\n</subagent_notification>"),
        *call("close_agent", json.dumps({"previous_status": done}), target=CHILD),
    )
    spawn, wait, _ = calls(transcript)
    assert (spawn.output, wait.target, repr(transcript).count("No faults.")) == ("No faults.", "Scout", 1)


def test_a_paginated_thread_takes_its_history_from_the_rollout_that_it_continues(tmp_path):
    path = write(
        tmp_path / "new.jsonl", meta(history_base={"thread_id": PARENT, "end_ordinal_exclusive": 2}), user("B")
    )
    reading = read(path)
    assert [texts(each, UserMessage) for each in reading.transcripts] == [["B"]]
    assert "first turns are missing" in reading.warnings[0].message
    base = [meta(), user("A"), user("Reverted")]
    write(tmp_path / f"{PARENT}.jsonl", *(each | {"ordinal": at} for at, each in enumerate(base)))
    assert texts(load(path), UserMessage) == ["A", "B"]


# codex exec --json


def test_each_item_of_the_event_stream_shows_once_in_its_last_state():
    transcript = load(FIXTURES / "exec.jsonl")
    assert [(c.kind, c.status, c.target, c.output) for c in calls(transcript)] == [
        ("plan", "completed", "", ""),
        ("read", "completed", "retry.py", "CAP = 3\n"),
        ("edit", "completed", "retry.py", ""),
        ("run", "declined", "git push", ""),
        ("other", "error", "", "timed out"),
        ("web", "completed", "retry caps", ""),
    ]
    assert calls(transcript)[0].todos[0].status == "done"
    assert (parts(transcript, Text)[0].final, transcript.finished, transcript.usage.cached_tokens) == (True, True, 40)


def test_the_event_stream_has_turns_failures_and_subagents(tmp_path):
    def collab(tool, **fields):
        return {"type": "item.completed", "item": {"id": tool, "type": "collab_tool_call", "tool": tool, **fields}}

    path = write(
        tmp_path / "run.jsonl",
        {"type": "thread.started", "thread_id": "a"},
        {"type": "turn.started"},
        collab("spawn_agent", prompt="Check", receiver_thread_ids=["b"]),
        collab("wait", agents_states={"b": {"status": "completed", "message": "Fine"}}),
        {"type": "error", "message": "Out of quota"},
        {"type": "turn.failed", "error": {"message": "Out of quota"}},
        {"type": "turn.started"},
        {"type": "thread.started", "thread_id": "c"},
        {"type": "turn.started"},
    )
    transcript = load(path)
    assert [kind for kind, _, _ in notices(transcript)] == ["error", "info", "session"]
    assert (calls(transcript)[0].target, calls(transcript)[0].output, transcript.finished) == ("Check", "Fine", False)


# Real logs


def test_real_rollouts_keep_every_prompt_passage_and_call(corpus):
    """Prompts are counted from the events, which the reader does not render."""
    paths = sorted((corpus / "codex").glob("*/*.jsonl"))
    assert paths
    for path in paths:
        records = [json.loads(line) for line in path.read_bytes().splitlines()]
        if path.name == "checkpoint-rewind.jsonl":
            del records[21:39]  # Two turns that a fork replays.
        items = [each.get("payload", each) for each in records]
        kinds = Counter(each.get("item", each).get("type") for each in items)
        transcript = load(path)
        prompts = kinds["user_message"] + kinds["UserMessage"] if "payload" in records[0] else 4
        assert sum(isinstance(message, UserMessage) for message in transcript.messages) == prompts, path
        said = [each["content"][0]["text"] for each in items if each.get("role") == "assistant"]
        shown = parts(transcript, (Text, Artifact))
        assert len(shown) == len(said), path
        assert all(part.text in text for part, text in zip(shown, said, strict=True)), path
        thought = "\n\n".join(part.text for part in parts(transcript, Reasoning))
        summaries = [part["text"] for each in items if each.get("type") == "reasoning" for part in each["summary"]]
        assert all(summary in thought for summary in summaries), path
        names = [each.get("name", "web_search") for each in items if each.get("type", "").endswith("_call")]
        assert [each.tool_name for each in calls(transcript)] == names, path


@pytest.mark.parametrize("spawn", [[], call("spawn_agent", '{"task_name": "scout"}'), call("exec_command", CHILD)])
def test_a_subagent_that_its_parent_never_names_has_a_page(tmp_path, spawn):
    write(tmp_path / f"rollout-{PARENT}.jsonl", meta(), *FIRST_TURN, *spawn)
    assert texts(load(write(tmp_path / f"rollout-{CHILD}.jsonl", *FORKED_CHILD)))[-1] == "No faults."


@pytest.mark.parametrize(
    "spawn",
    [
        call("spawn_agent", "{}", event("collab_agent_spawn_end", call_id="c", new_thread_id=CHILD)),
        script('text(await tools.spawn_agent({message: "Look"}))', json.dumps({"agent_id": CHILD})),
    ],
)
def test_a_subagent_named_by_an_event_or_a_script_shows_once(tmp_path, spawn):
    parent = write(tmp_path / f"rollout-{PARENT}.jsonl", meta(), *FIRST_TURN, *spawn)
    assert is_side_file(write(tmp_path / f"rollout-{CHILD}.jsonl", *FORKED_CHILD), tmp_path)
    assert texts(calls(load(parent))[0].subagent) == ["No faults."]


def test_a_final_answer_ends_the_turn_unless_more_follows(rollout):
    answer = item("message", role="assistant", content=blocks(["Done."]), phase="final_answer")
    turn = (event("task_started"), user("Go"), answer)
    assert (rollout(*turn).finished, rollout(*turn, *call("exec_command", cmd="ls")).finished) == (True, False)


def test_a_script_is_javascript_unless_its_commands_show(rollout):
    found = calls(rollout(*script("text(1 + 1)", "2"), *script('await tools.exec_command({cmd: "make"})', "ok")))
    assert [(call.target, call.language) for call in found] == [("text(1 + 1)", "javascript"), ("make", "")]


def test_a_poll_is_labelled_by_what_it_does(rollout):
    start = call("exec_command", "Process running with session ID 7\nOutput:\n", cmd="make")
    polls = (call("write_stdin", "", session_id=id, chars=chars) for id, chars in ((7, ""), (7, "y"), (8, "")))
    found = calls(rollout(*start, *(line for poll in polls for line in poll)))[1:]
    labels = [f"{call.intent} {call.target}".strip() for call in found]
    assert labels == ["Waited for make", "Typed into make", "Waited for a command"]


@pytest.mark.parametrize(
    ("command", "output", "status"),
    [
        ("rg -n 'a|b;' src", "", "completed"),
        ('git ls-files | grep "x"', "", "completed"),
        ("make && grep x log", "", "error"),
        ("rg x | false", "", "error"),
        ("rg x", "rg: no such file", "error"),
    ],
)
def test_a_search_that_finds_nothing_has_not_failed(rollout, command, output, status):
    [found] = calls(rollout(*call("exec_command", f"Exit code: 1\nOutput:\n{output}", cmd=command)))
    assert (found.status, found.exit_code) == (status, 1)

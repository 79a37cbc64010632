"""Copilot, Cline, Kimi, Amp, Droid, Qwen, Goose and the headless streams. Their samples tell much the same story."""

import json
import shutil

import pytest

from ssg.model import File, Usage, UserMessage
from ssg.model.places import numbered
from ssg.readers import read
from ssg.readers.common.calls.call import Call
from ssg.readers.common.diffs import change_at
from tests.readers.helpers import FIXTURES, calls, is_side_file, load, parts, prompts, records, save, story, write

ASK, THINK, FAILS, DECLINED = "> Fix the sample test", "(Look first)", "run pytest: error", "run git push: declined"
READS, EDITS, FINDS = "read /w/shop/a.py: completed", "edit /w/shop/a.py: completed", "subagent Find x: completed"
CLINE_API, CLINE_UI = "cline/api/api_conversation_history.json", "cline/ui/ui_messages.json"
KIMI = "kimi/code/agents/main/wire.jsonl"
STORIES = {
    "copilot-cli/events.jsonl": [ASK, THINK, READS, FAILS, FINDS, EDITS, DECLINED, "Fixed.", "[shell] ls a.py"],
    "vscode-copilot/chat.json": [
        *(ASK, THINK, READS, FAILS, EDITS, DECLINED, "Fixed `a.py`."),
        *("[info] Pressed “Try Again”", "[error] No network"),
    ],
    "vscode-copilot/patches.jsonl": [ASK, "Fixed."],
    CLINE_API: [
        *(ASK, THINK, "read a.py: completed", FAILS, "run cat log: completed", "edit a.py: completed", DECLINED),
        *("question : completed", "Fixed.", "> Thanks"),
    ],
    CLINE_UI: [ASK, THINK, FAILS, "edit a.py: completed", DECLINED, "Fixed.", "> Thanks"],
    KIMI: [ASK, THINK, FAILS, FINDS, "Fixed."],
    "kimi/cli/wire.jsonl": [ASK, "edit a.py: declined", FINDS, "Fixed."],
    "kimi/context/context.jsonl": [ASK, FAILS, "Fixed."],
    "amp/T-1.json": [ASK, THINK, READS, FAILS, EDITS, DECLINED, "subagent Find x: error", "Fixed."],
    "droid/s1.jsonl": [ASK, "plan : completed", FAILS, FINDS, "Fixed."],
    "droid/stream.jsonl": [ASK, FAILS, "Fixed."],
    "qwen/qwen.jsonl": [ASK, THINK, "edit a.py: completed", "> Go on", "Fixed."],
    "qwen/iflow.jsonl": [ASK, FAILS, "Fixed."],
    "goose/export.json": [
        *(ASK, FAILS, "edit a.py: completed", DECLINED),
        *("[info] Goose sent the model a message of its own", "> Go on", "Fixed."),
    ],
    "gemini-stream/run.jsonl": [ASK, FAILS, "Fixed."],
    "opencode-stream/run.jsonl": [FAILS, "Fixed."],
}


def sample(name):
    transcript, warnings = load(FIXTURES / name, root=FIXTURES, system_prompt=True)
    assert not warnings
    return transcript


def call_of(name, kind, status="completed"):
    return next(call for call in calls(sample(name)) if (call.kind, call.status) == (kind, status))


def having(line):
    return pytest.mark.parametrize("name", [name for name, lines in STORIES.items() if line in lines])


@pytest.mark.parametrize("name", STORIES)
def test_the_story(name):
    assert story(sample(name)) == STORIES[name]


@having(FAILS)
def test_a_failed_command_has_its_bare_output_and_exit_code(name):
    call = call_of(name, "run", "error")
    assert (call.output, call.exit_code) == ("1 failed", None if name.startswith(("goose", "gemini")) else 1)


@having(DECLINED)
def test_a_declined_call_has_the_users_reason(name):
    assert call_of(name, "run", "declined").output == ("" if name.startswith(("goose", "vscode")) else "Not yet")


@having(FINDS)
def test_a_subagent_is_nested_without_its_prompt_or_the_facts_of_the_session(name):
    call = call_of(name, "subagent")
    assert (call.output, story(call.subagent)) == ("In a.py", ["In a.py"])
    assert not (call.subagent.system_prompt or call.subagent.branch)


NUMBERED = ["copilot-cli/events.jsonl", "vscode-copilot/chat.json", "amp/T-1.json", CLINE_API]


@pytest.mark.parametrize("name", [*NUMBERED, CLINE_UI, "qwen/qwen.jsonl"])
def test_a_diff_has_its_line_numbers(name):
    call = call_of(name, "edit")
    [change] = call.changes
    assert [(hunk.text, hunk.old_start, hunk.new_start) for hunk in change.hunks] == [("-x = 1\n+x = 2", 7, 7)]
    assert (change.path, call.args, call.output) == (call.target, {}, "")


@pytest.mark.parametrize("name", NUMBERED)
def test_a_read_has_the_bare_text(name):
    call = call_of(name, "read")
    assert (call.output, call.first_line, call.last_line) == ("x = 1\ny = 3", 7, 8)


def test_a_hunk_starts_where_its_context_does():
    [hunk] = change_at("a", "1\n2\n3\n4\n5\nold", "1\n2\n3\n4\n5\nnew", 10, 20).hunks
    assert (hunk.text[:2], hunk.old_start, hunk.new_start) == (" 3", 12, 22)


TOKENS = Usage(input_tokens=90, cached_tokens=40, output_tokens=9)
FACTS = {
    "copilot-cli/events.jsonl": {"project": "shop", "branch": "fix", "system_prompt": "Be brief.", "usage": TOKENS},
    "vscode-copilot/patches.jsonl": {"title": "A sample", "id": "", "finished": False},
    CLINE_API: {"cwd": "/w/shop", "agent": "Cline"},
    CLINE_UI: {"cost": 0.75, "usage": TOKENS},
    KIMI: {"title": "A sample", "cwd": "/w/shop", "models": ("k2",), "rewound": 1, "usage": TOKENS},
    "amp/T-1.json": {"cwd": "/w/shop", "branch": "fix", "finished": True, "usage": TOKENS},
    "droid/s1.jsonl": {"title": "", "models": ("glm",), "usage": TOKENS},
    "qwen/qwen.jsonl": {"branch": "fix", "rewound": 1},
    "gemini-stream/run.jsonl": {"models": ("gemini-3",), "usage": TOKENS},
    "opencode-stream/run.jsonl": {"cost": 0.75, "finished": True, "usage": TOKENS},
}


@pytest.mark.parametrize("name", FACTS)
def test_the_facts(name):
    transcript = sample(name)
    assert {field: getattr(transcript, field) for field in FACTS[name]} == FACTS[name]


@pytest.mark.parametrize(
    "name", ["kimi/code/state.json", "kimi/code/agents/agent-0/wire.jsonl", "droid/s2.jsonl", "droid/s1.settings.json"]
)
def test_side_files(name):
    assert is_side_file(FIXTURES / name, FIXTURES)


@pytest.mark.parametrize(
    ("name", "format"),
    [
        ("amp/T-1.json", "messages"),
        ("goose/export.json", "messages"),
        ("gemini-stream/run.jsonl", "messages"),
        ("kimi/context/context.jsonl", "messages"),
        ("qwen/iflow.jsonl", "claude-code"),
    ],
)
def test_prompts_keep_the_numbers_and_anchors_that_a_looser_reader_gave(name, format):
    def places(transcript):
        return {message.id: turn for turn, message in numbered(transcript.messages) if getattr(message, "numbered", 0)}

    assert places(sample(name)) == places(load(FIXTURES / name, format=format)[0])


def test_a_file_that_droid_attached_is_no_part_of_the_prompt():
    assert [(file.name, file.text) for file in parts(sample("droid/s1.jsonl"), File, UserMessage)] == [
        ("/w/shop/a.py", "x = 1")
    ]


def test_a_cline_task_has_one_page_which_takes_the_cost_from_the_other_file(tmp_path):
    api, ui = (tmp_path / shutil.copy(FIXTURES / name, tmp_path) for name in (CLINE_API, CLINE_UI))
    assert is_side_file(ui, tmp_path) and is_side_file(save(tmp_path / "task_metadata.json", {"a": 1}), tmp_path)
    transcript, _ = load(api)
    assert (story(transcript), transcript.cost, transcript.started.year) == (STORIES[CLINE_API], 0.75, 2026)


def test_cline_keeps_the_answer_to_a_question_and_output_that_looks_typed():
    [question] = call_of(CLINE_API, "question").questions
    assert (question.text, question.options, question.answer) == ("Commit?", ("Yes", "No"), "No")
    assert call_of(CLINE_API, "run").output == "<feedback>Only output</feedback>"


@pytest.mark.parametrize(
    ("result", "status", "said"),
    [
        ([{"type": "text", "text": "Output with no heading"}], "completed", []),
        ([{"type": "text", "text": "Tool [read_file] was not executed because of another."}], "interrupted", []),
        ([{"type": "tool_result", "tool_use_id": "a", "content": "<task>Only output</task>"}], "completed", []),
        ([{"type": "tool_result", "tool_use_id": "a", "content": '{"status":"denied"}'}], "declined", []),
        ([{"type": "tool_result", "tool_use_id": "a", "content": "No such file", "is_error": True}], "error", []),
        ([{"type": "text", "text": "[TASK RESUMPTION] Later.\n<user_message>Stop</user_message>"}], None, ["Stop"]),
    ],
)
def test_what_follows_a_call_of_cline(tmp_path, result, status, said):
    opening = json.loads((FIXTURES / CLINE_API).read_text(encoding="utf-8"))[0]
    call = {"type": "tool_use", "id": "a", "name": "read_file", "input": {"path": "a.py"}}
    messages = [opening, {"role": "assistant", "content": [call]}, {"role": "user", "content": result}]
    transcript, _ = load(save(tmp_path / "task.json", messages))
    assert ([call.status for call in calls(transcript)], prompts(transcript)[1:]) == ([status], said)


@pytest.mark.parametrize(("more", "shown"), [([], "kimi/cli/wire.jsonl"), (["Earlier"], "kimi/context/context.jsonl")])
def test_kimis_context_has_the_page_and_shows_the_wire_if_the_turns_are_the_same(tmp_path, more, shown):
    earlier = [{"message": {"type": "TurnBegin", "payload": {"user_input": text}}} for text in more]
    wire = write(tmp_path / "wire.jsonl", *earlier, *records(FIXTURES / "kimi/cli/wire.jsonl"))
    context = write(tmp_path / "context.jsonl", *records(FIXTURES / "kimi/context/context.jsonl"))
    assert is_side_file(wire, tmp_path)
    assert story(load(context)[0]) == STORIES[shown]


def test_kimis_summary_is_no_prompt_but_keeps_its_number(tmp_path):
    summary = {"role": "user", "content": ["<system>Previous context has been compacted.</system>", "So far"]}
    checkpoint, *rest = records(FIXTURES / "kimi/context/context.jsonl")
    transcript, _ = load(write(tmp_path / "context.jsonl", checkpoint, summary, *rest))
    assert story(transcript)[:2] == ["[compaction] So far", ASK]
    assert [turn for turn, _ in numbered(transcript.messages)][:2] == [1, 2]


@pytest.mark.parametrize(
    ("output", "status", "reason"),
    [
        (
            'Tool "Bash" was not run because the user rejected the approval request. Reason: No\nway',
            "declined",
            "No\nway",
        ),
        ("The tool call is rejected by the user. Stop what you are doing.", "declined", ""),
        ("grep: The user rejected this tool call", "error", "grep: The user rejected this tool call"),
    ],
)
def test_a_refusal_is_told_by_how_the_output_starts(output, status, reason):
    call = Call("p1", "Bash", status="error", output=output)
    call.read_ending()
    assert (call.status, call.output) == (status, reason)


def test_a_patch_that_does_not_fit_is_reported(tmp_path):
    patches = records(FIXTURES / "vscode-copilot/patches.jsonl")
    _, warnings = load(write(tmp_path / "a.jsonl", *patches, {"kind": 1, "k": ["requests", 5, "result"], "v": {}}))
    assert len(warnings) == 1 and "does not fit" in warnings[0]


@pytest.mark.parametrize("name", ["gemini-stream/run.jsonl", "opencode-stream/run.jsonl"])
def test_a_stream_may_start_with_a_line_of_plain_text(tmp_path, name):
    path = save(tmp_path / "run.jsonl", b"Loaded cached credentials.\n" + (FIXTURES / name).read_bytes())
    assert [story(transcript) for transcript in read(path).transcripts] == [STORIES[name]]

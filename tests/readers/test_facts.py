"""What readers tell beside the conversation: a run's facts, reasons for refusing, and what an edit really changed."""

import json
from collections import Counter

import pytest

from ssg.model import Hunk
from ssg.readers.common.accounting.bookkeeping import is_bookkeeping
from ssg.readers.common.diffs import change_from_files, changes_from_diff
from tests.readers import test_codex as codex
from tests.readers.helpers import calls, is_side_file, load, read_all, save, write
from tests.readers.test_claude_code import agent, chain, result, use, user

TALK = [
    {"role": "system", "content": "Be brief."},
    {"role": "user", "content": "Hi"},
    {"role": "assistant", "content": "Yes"},
]
STEP = {"role": "assistant", "content": "x", "thought": "x", "action": "ls"}


def facts(transcript):
    names = ("project", "branch", "cost", "task", "trial", "score", "verdict", "system_prompt")
    return {name: value for name in names if (value := getattr(transcript, name)) not in (None, "")}


@pytest.mark.parametrize(
    ("records", "expected"),
    [
        (
            [{"task_id": 0, "trial": 0, "reward": 0.0, "info": {"user_cost": 0.1}, "traj": TALK}],
            {"task": "0", "trial": "0", "score": 0, "verdict": "failed", "system_prompt": "Be brief."},
        ),
        (
            [
                {
                    "simulations": [
                        {
                            "task_id": "7",
                            "trial": 1,
                            "agent_cost": 0.2,
                            "reward_info": {"reward": 1},
                            "messages": TALK[1:],
                        }
                    ]
                }
            ],
            {"task": "7", "trial": "1", "cost": 0.2, "score": 1, "verdict": "passed"},
        ),
        (
            [
                {
                    "responses_create_params": {"input": TALK[1:], "instructions": "Go."},
                    "reward": 0.4,
                    "_ng_task_index": 3,
                }
            ],
            {"task": "3", "score": 0.4, "system_prompt": "Go."},
        ),
        (
            [
                {
                    "history": [STEP],
                    "info": {"exit_status": "submitted", "model_stats": {"instance_cost": 1.5, "total_cost": 9}},
                    "replay_config": json.dumps({"problem_statement": {"id": "shop-1"}}),
                }
            ],
            {"task": "shop-1", "cost": 1.5},
        ),
        (
            [
                user("Hi", gitBranch="main"),
                agent("A", gitBranch="topic"),
                agent("B", gitBranch="HEAD"),
                *({"type": "cost-state", "sessionId": "s", "totalCostUSD": total} for total in (0.25, 0.5)),
            ],
            {"branch": "topic", "cost": 0.5},
        ),
        (
            [
                codex.meta(
                    git={"branch": "topic", "repository_url": "https://me:pw@example.com/team/shop.git"},
                    base_instructions={"text": "Be brief."},
                    instructions="My own rules",
                ),
                codex.user("Hi"),
            ],
            {"project": "shop", "branch": "topic", "system_prompt": "Be brief."},
        ),
        (
            [
                {"type": "session", "id": "s", "cwd": "/app"},
                *[{"type": "message", "message": TALK[2] | {"usage": {"cost": {"total": 0.1}}}}] * 3,
            ],
            {"cost": 0.3},
        ),
        (
            [{"info": {"id": "ses_1"}, "messages": [{"info": {"role": "assistant", "cost": 0.2}, "text": "A"}]}],
            {"cost": 0.2},
        ),
        ([{"info": {"id": "ses_1"}, "messages": [{"info": {"role": "assistant", "cost": 0}, "text": "A"}]}], {}),
    ],
)
def test_facts_are_as_recorded_and_the_system_prompt_only_on_request(tmp_path, records, expected):
    path = write(tmp_path / "log.jsonl", *records)
    transcript, warnings = load(path, system_prompt=True)
    assert (facts(transcript), warnings) == (expected, [])
    assert load(path)[0].system_prompt == ""


def test_a_subagent_has_no_system_prompt(tmp_path):
    child = {"system_prompt": "Hidden", "messages": TALK}
    call = {"type": "tool-call", "tool_name": "Task", "subagent": child}
    path = save(tmp_path / "t.json", {"ssg": 1, "messages": [TALK[0], {"role": "assistant", "content": [call]}]})
    transcript, _ = load(path, system_prompt=True)
    assert (transcript.system_prompt, calls(transcript)[0].subagent.system_prompt) == ("Be brief.", "")


def test_harbors_result_is_a_side_file_that_gives_the_verdict(tmp_path):
    outcome = {"verifier_result": {"rewards": {"reward": 1.0}}, "agent_result": {"cost_usd": 0.5}}
    others = {
        "result.json": {"n_total_trials": 1},
        "t/result.json": {"task_name": "maze", "trial_name": "maze__a1", **outcome},
        "t/config.json": {"task": {"path": "/tasks/maze"}},
        "t/verifier/reward.json": {"reward": 1},
    }
    paths = [save(tmp_path / name, content) for name, content in others.items()]
    steps = [{"step_id": 1, "source": "user", "message": "Go"}]
    path = save(tmp_path / "t/agent/trajectory.json", {"schema_version": "ATIF-v1.6", "steps": steps})
    expected = {"task": "maze", "trial": "maze__a1", "cost": 0.5, "score": 1, "verdict": "passed"}
    assert facts(load(path, root=tmp_path)[0]) == expected
    assert all(is_side_file(other, tmp_path) for other in paths)


def test_tau2_pairs_by_id_and_shows_the_users_calls(tmp_path):
    def asks(role, *ids):
        return {"role": role, "tool_calls": [{"id": id, "name": id, "arguments": {}, "requestor": role} for id in ids]}

    answers = {id: {"role": "tool", "id": id, "content": id, "requestor": "", "error": id == "a"} for id in "abc"}
    messages = [TALK[1], asks("assistant", "a", "b"), answers["b"], answers["a"], asks("user", "c"), answers["c"]]
    transcript, _ = load(save(tmp_path / "r.json", {"simulations": [{"task_id": "1", "messages": messages}]}))
    found = [(call.tool_name, call.output, call.status) for call in calls(transcript)]
    assert found == [("a", "a", "error"), ("b", "b", "completed"), ("c", "c", "completed")]


def test_the_verdicts_of_real_tau_bench_runs(corpus):
    transcripts, _ = read_all(next(corpus.glob("messages/*tau-bench/gpt-4o-airline.json")))
    assert Counter(transcript.verdict for transcript in transcripts) == {"passed": 84, "failed": 116}


REJECTED = "The user doesn't want to proceed with this tool use. The tool use was rejected. "


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        (f"{REJECTED}The user provided the following reason for the rejection:  use make", ("declined", "use make")),
        (f"{REJECTED}STOP what you are doing.", ("declined", "")),
        ("Rejected by user: too risky", ("declined", "too risky")),
        ("Blocked by user-agent rules", ("error", "Blocked by user-agent rules")),
    ],
)
def test_a_refusal_has_its_reason_as_output_in_any_format(tmp_path, output, expected):
    lines = [use("Bash", command="ninja"), result(output, error=True)]
    captured = [line["message"] | {"role": line["type"]} for line in lines]
    for records in (chain(*lines), captured):
        [call] = calls(load(write(tmp_path / "log.jsonl", *records))[0])
        assert (call.status, call.output) == expected


def test_a_refusal_in_an_apps_own_words_is_known_by_its_mark(tmp_path):
    lines = chain(use("Bash", command="ninja"), result("Use make", error=True, toolDenialKind="user-rejected"))
    [call] = calls(load(write(tmp_path / "s.jsonl", *lines))[0])
    assert (call.status, call.output) == ("declined", "Use make")


def test_an_overwritten_file_is_an_update_with_its_real_changes(tmp_path):
    written = use("Write", file_path="/a", content="one\n2\n")
    details = {"type": "update", "structuredPatch": [], "originalFile": "one\ntwo\n"}
    lines = chain(written, result("ok", details=details), written, result("The file /a has been updated."))
    known, unknown = (call.changes[0] for call in calls(load(write(tmp_path / "s.jsonl", *lines))[0]))
    assert (known.action, known.hunks) == ("update", (Hunk(text=" one\n-two\n+2", old_start=1, new_start=1),))
    assert unknown.action == "update"


def test_hunks_of_whole_files_have_their_line_numbers():
    old = [str(number) for number in range(1, 31)]
    new = ["0", *old[:19], "twenty", *old[20:]]
    hunks = change_from_files("a", "\n".join(old), "\n".join(new)).hunks
    assert [(hunk.old_start, hunk.new_start, hunk.text[:3]) for hunk in hunks] == [(1, 1, "+0\n"), (17, 18, " 17")]


def test_files_that_only_gits_header_speaks_of():
    diff = """\
diff --git a/an empty file b/an empty file
new file mode 100644
diff --git "a/\\303\\251\\"x.png" "b/\\303\\251\\"x.png"
deleted file mode 100644
Binary files differ
diff --git a/a b/b
copy from a
copy to b
diff --git a/c "b/\\303\\251"
rename from c
rename to "\\303\\251"
--- a/c
+++ "b/\\303\\251"
@@ -1 +1 @@
-x
+y
"""
    assert [(each.path, each.action, each.moved_to, each.added) for each in changes_from_diff(diff)] == [
        ("an empty file", "add", "", 0),
        ('é"x.png', "delete", "", 0),
        ("b", "add", "", 0),
        ("c", "update", "é", 1),
    ]


@pytest.mark.parametrize(
    ("fields", "silent"),
    [
        ({"count": 3, "tools": ["Bash"], "cwd": "/My Old Work/shop", "at": "2026-03-02 10:00"}, True),
        ({"payload": {"text": "ok"}}, False),
        ({"payload": [{"renamed": "please fix the build"}]}, False),
        ({"renamed": "请修复构建"}, False),
        ({}, False),
    ],
)
def test_an_unknown_record_goes_in_silence_only_if_it_holds_no_text(fields, silent):
    assert is_bookkeeping({"type": "new", **fields}) == silent

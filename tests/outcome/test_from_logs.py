"""The outcome of calls as the readers really give them."""

import json

import pytest

from ssg.model import Hunk
from ssg.outcome import Unjoined, outcome_of
from tests.outcome.helpers import outcome, run
from tests.readers.helpers import calls, load, save, write


def read_outcome(path):
    transcript, warnings = load(path)
    assert not warnings
    return calls(transcript), outcome_of(enumerate(calls(transcript)), transcript.cwd, "", transcript.agent)


def claude_call(key, name, args, output, details):
    use = {"type": "tool_use", "id": key, "name": name, "input": args}
    result = {"type": "tool_result", "tool_use_id": key, "content": output}
    yield {"type": "assistant", "cwd": "/w", "message": {"content": [use]}}
    yield {"type": "user", "message": {"content": [result]}, "toolUseResult": details}


def claude_edit(before, line, old, new):
    hunk = {"oldStart": line, "newStart": line, "lines": [f"-{old}", f"+{new}"]}
    details = {"filePath": "/w/a.py", "oldString": old, "newString": new, "structuredPatch": [hunk]}
    args = {"file_path": "/w/a.py", "old_string": old, "new_string": new}
    return claude_call(old, "Edit", args, "Done", details | {"originalFile": before})


def codex_call(key, name, args, output):
    call = {"type": "function_call", "call_id": key, "name": name, "arguments": json.dumps(args)}
    yield {"type": "response_item", "payload": call}
    yield {"type": "response_item", "payload": {"type": "function_call_output", "call_id": key, "output": output}}


def exited(code, text):
    return f"Process exited with code {code}\nOutput:\n{text}"


@pytest.mark.parametrize(
    ("found", "drifted"), [("A\nb\nc\n", False), ("A\r\nb\r\nc\r\n", False), (None, False), ("A\nB\nc\n", True)]
)
def test_edits_are_not_joined_across_a_change_that_no_call_made(found, drifted, tmp_path):
    path = write(tmp_path / "s.jsonl", *claude_edit("a\nb\nc\n", 1, "a", "A"), *claude_edit(found, 3, "c", "C"))
    made, result = read_outcome(path)
    assert [call.changes[0].drifted for call in made] == [False, drifted]
    assert (result.files[0].unjoined, result.files[0].obstacle) == (
        (Unjoined.DISAGREES, 1) if drifted else (None, None)
    )


@pytest.mark.parametrize(
    ("command", "total"),
    [
        *(("cat a.py", 3), ("sed -n '1,200p' a.py", 3), ("head -n 4 a.py", 3), ("sed -n '5,$p' a.py", 7)),
        *(("sed -n '1,3p' a.py", None), ("head -n 3 a.py", None), ("cat a.py | head -n 9", None), ("tail a.py", None)),
    ],
)
def test_a_codex_read_that_reaches_the_end_lets_patches_join(command, total, tmp_path):
    records = list(codex_call("r", "exec_command", {"cmd": command}, exited(0, "a\nb\nc\n")))
    for old in "ac":
        patch = f"*** Begin Patch\n*** Update File: a.py\n@@\n-{old}\n+{old.upper()}\n*** End Patch"
        records += codex_call(old, "apply_patch", {"input": patch}, "Success. Updated the following files:\nM a.py")
    made, result = read_outcome(write(tmp_path / "r.jsonl", *records))
    assert made[0].total_lines == total
    if total == 3:
        assert result.files[0].change.hunks == (Hunk(text="-a\n+A\n b\n-c\n+C", old_start=1, new_start=1),)
    else:
        assert result.files[0].unjoined == Unjoined.NO_LINE_NUMBERS


def test_a_polled_codex_command_is_one_run():
    command = "git commit -m 'Fix tides'"
    first = run(command, "Running hooks", None, tool_name="exec_command")
    found = outcome(first, run(command, "[main 1a2b3c4] Fix tides\n 1 file changed", tool_name="write_stdin"))
    assert [(commit.hash, commit.status, commit.place) for commit in found.commits] == [("1a2b3c4", "made", 1)]


def test_a_polled_codex_check_has_the_last_result(tmp_path):
    started = codex_call("a", "exec_command", {"cmd": "pytest"}, "Process running with session ID 7\nOutput:\n..")
    ended = codex_call("b", "write_stdin", {"session_id": 7}, exited(1, "1 failed, 2 passed in 0.1s"))
    (check,) = read_outcome(write(tmp_path / "r.jsonl", *started, *ended))[1].checks
    assert check.status == "failed" and check.place == 1


def test_a_codex_script_gets_the_output_that_a_later_script_polled(tmp_path):
    def script(key, source, printed):
        call = {"type": "custom_tool_call", "name": "exec", "call_id": key, "input": source}
        output = {"type": "custom_tool_call_output", "call_id": key, "output": f"Script completed\nOutput:\n{printed}"}
        return [{"type": "response_item", "payload": payload} for payload in (call, output)]

    started = script("a", 'await tools.exec_command({cmd: "git commit -m Tides"})', "SESSION_ID=41")
    polled = script("b", 'await tools.write_stdin({session_id: 41, chars: ""})', "[main 1a2b3c4] Tides")
    (commit,) = read_outcome(write(tmp_path / "r.jsonl", *started, *polled))[1].commits
    assert (commit.hash, commit.place) == ("1a2b3c4", 1)


def test_a_background_command_that_failed_is_a_failed_check():
    call = run("pytest", "Command running in background with ID: b1", 1, args={"run_in_background": True})
    assert [check.status for check in outcome(call, agent="Claude Code").checks] == ["failed"]


def test_aiders_commits_are_seen(tmp_path):
    text = "# aider chat started at 2026-01-02 10:00:00\n\n#### Fix it  \n\nDone.\n\n> Commit 1a2b3c4 fix: Tides  \n"
    (commit,) = read_outcome(save(tmp_path / ".aider.chat.history.md", text.encode()))[1].commits
    assert (commit.hash, commit.subject, commit.status) == ("1a2b3c4", "fix: Tides", "made")


def test_an_old_pi_diff_has_the_right_line_numbers(tmp_path):
    call = {"type": "toolCall", "id": "1", "name": "edit", "arguments": {"path": "a.py"}}
    diff = "     ...\n   1 a\n   2 b\n-118 c\n+118 C\n 119 d\n     ..."
    path = write(
        tmp_path / "s.jsonl",
        {"type": "session", "id": "s", "cwd": "/w", "timestamp": "2026-01-02T10:00:00Z"},
        {"type": "message", "message": {"role": "assistant", "content": [call]}},
        {"type": "message", "message": {"role": "toolResult", "toolCallId": "1", "details": {"diff": diff}}},
    )
    assert read_outcome(path)[0][0].changes[0].hunks == (Hunk(text=" a\n b\n-c\n+C\n d", old_start=116, new_start=116),)


@pytest.mark.parametrize(
    ("new", "shown"), [("a\n    B", "     a\n \n-    b\n+    B"), ("a\nB", " a\n \n-b\n+B"), ("B", " a\n \n-b\n+B")]
)
def test_opencodes_diff_gets_its_indentation_back_where_the_call_shows_it(new, shown, tmp_path):
    diff = "--- a.py\n+++ a.py\n@@ -4,3 +4,3 @@\n a\n \n-b\n+B\n"
    state = {"status": "completed", "input": {"filePath": "a.py", "newString": new}, "metadata": {"diff": diff}}
    message = {"info": {"role": "assistant"}, "parts": [{"type": "tool", "tool": "edit", "state": state}]}
    path = save(tmp_path / "ses_1.json", {"info": {"id": "ses_1"}, "messages": [message]})
    assert read_outcome(path)[0][0].changes[0].hunks[0].text == shown


def test_a_failure_that_claude_code_gives_twice_is_counted_once(tmp_path):
    printed = "bun test\n\n 3 pass\n 1 fail\nRan 4 tests across 1 file."
    use, result = claude_call("a", "Bash", {"command": "bun test"}, f"Exit code 1\n{printed}\n\n{printed}", None)
    result["message"]["content"][0]["is_error"] = True
    (call,), found = read_outcome(write(tmp_path / "s.jsonl", use, result))
    assert call.output == printed
    assert (found.checks[0].counts.passed, found.checks[0].counts.failed) == (3, 1)


def test_commits_that_the_sandbox_of_codex_stopped(tmp_path):
    script = {"command": ["bash", "-lc", "git commit -m A && git push"]}
    denied = "sandbox denied exec error, exit code: 128, stdout: [main 1234567] A\n, stderr: fatal: no host"
    path = write(
        tmp_path / "s.jsonl",
        {"type": "session_meta", "payload": {"id": "s", "cwd": "/w"}},
        *codex_call("a", "shell", script, "failed in sandbox None with execution error: command timed out"),
        *codex_call("b", "shell", script, f"failed in sandbox LinuxSeccomp with execution error: {denied}"),
    )
    made, found = read_outcome(path)
    assert (made[1].exit_code, made[1].output) == (128, "[main 1234567] A\nfatal: no host")
    assert [(commit.status, commit.hash) for commit in found.commits] == [("made", "1234567")]
    assert found.may_have_more_commits

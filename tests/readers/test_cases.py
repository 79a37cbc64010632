"""Small logs that are easy to misread: each gives the right story, with the anchors and turn numbers that 1.0 gave."""

from pathlib import Path

import pytest

from ssg.model import Artifact, ToolCall
from ssg.model.places import numbered
from tests.readers.helpers import calls, load, parts, story

CASES = Path(__file__).parent / "cases"
STORIES = {
    "acp-compaction-summary": ["> Go on.", "[compaction] The lexer is ported; the grammar is next.", "Finished."],
    "acp-error-state": ["> Say hello.", "[error] The quota is used up."],
    "acp-notice": ["> Say hello.", "[info] Switched to a smaller model The first was busy.", "Hello."],
    "acp-subagent": ["> Audit the cache.", "subagent : completed", "The cache is sound."],
    "ai-sdk-steering": [
        "> Draft the notes.",
        "Starting on them.",
        "> Keep them to one page.",
        "Here is the short version.",
    ],
    "chat-reasoning-tags": ["> What is 6 times 7?", "(Six sevens, so add them up.)", "It is 42."],
    "claude-code-command-request": [
        "> /goal fix the flaky test in the upload queue, find out why it only fails on the second run, and keep going"
        " until twenty runs in a row pass without any retry",
        "Twenty runs pass.",
    ],
    "claude-code-new-records": ["> Say hello.", "Hello."],
    "claude-code-pasted-content": ["> KeyError: shelf\nWhy does this happen?", "The key is never set."],
    "claude-code-peer-message": [
        "> Wait for the review.",
        "Waiting.",
        "[task] Message from reviewer The cache patch is fine.",
        "Then I will merge it.",
    ],
    "claude-code-queued-only": [
        "> Bump the version.",
        "run make bump: completed",
        "> Leave the changelog alone.",
        "Bumped, and nothing else was touched.",
    ],
    "claude-code-queued-only-old": [
        "> Bump the version.",
        "run make bump: completed",
        "> Then tag the release.",
        "Bumped. Tagging is next, as you asked.",
    ],
    "claude-code-result-before-call": [
        "> Which branch is this?",
        "run git branch --show-current: completed",
        "A topic branch.",
    ],
    "claude-code-stream-command-output": ["> Say hello.", "Hello.", "[command] Context used: 12 percent"],
    "claude-code-stream-supersedes": ["> Name the module.", "Call it lantern."],
    "claude-code-stream-task-notification": [
        "> Build in the background.",
        "run make all: error",
        "[task] The build stopped at the linker",
        "It did not work.",
    ],
    "claude-code-system-instruction": ["> Add a search box.", "Added."],
    "coder-interrupted-call": [
        "> Run everything.",
        "run make all: interrupted",
        "> Only the unit tests.",
        "All right.",
    ],
    "coder-last-error": ["> Summarise the repo.", "[error] The provider refused the key."],
    "codex-compaction-preamble": [
        "> Port the parser.",
        "Half is done.",
        "[compaction] The lexer is ported; the grammar is next.",
        "> Go on.",
        "Finished.",
    ],
    "codex-inline-directives": ["> Total the sales.", "The totals are in `totals.xlsx` now.\n\n- Chart the totals"],
    "codex-new-records": ["> Say hello.", "Hello."],
    "codex-polled-command": ["> Run the slow tests.", "run make slow: completed", "run make slow: error", "They fail."],
    "codex-question-reply": [
        "> Set up the server.",
        "question : completed",
        "> > Which port?\n\nTake 8042",
        "It is listening.",
    ],
    "pi-new-entries": ["> Say hello.", "Hello."],
    "responses-mostly-calls": [
        "> Show the date and the folder.",
        "run date: completed",
        "run pwd: completed",
        "There they are.",
    ],
}
LAST_CALLS = {
    "claude-code-result-before-call": {"tool_name": "Bash", "output": "topic/lanterns"},
    "coder-process-output": {"status": "completed", "output": "compiled\nlinked\n"},
    "coder-propose-plan": {"target": "/srv/PLAN.md", "output": "", "args": {}},
    "coder-question-echo": {"kind": "question", "output": "", "args": {}},
    "coder-read-skill": {"target": "release", "output": "Tag first.\nPublish second."},
    "coder-truncated-object": {"truncated": True},
    "coder-wait-agent-error": {"status": "error", "output": "The provider is overloaded.\n\nRead two files so far."},
    "codex-polled-command": {"exit_code": 2, "output": "3 checks broke\n"},
    "codex-script-exit-code": {"status": "error", "exit_code": 1, "output": "line too long"},
    "diff-quoted-name": {"target": "café.txt"},
    "pi-powershell": {"exit_code": 3, "output": "missing module"},
    "responses-patch-failed": {"status": "error", "target": "gate.py", "args": {}},
    "responses-shell-failed": {"status": "error", "target": "make test", "exit_code": 2, "output": "2 checks broke"},
    "responses-tool-search": {"tool_name": "tool_search", "status": "completed", "output": "issue_refund"},
}
GONE = {
    "claude-code-result-before-call": {"md3528a4df3", "pe0451b7aff"},  # A call that was never made.
    "responses-tool-search": {"m6a32a3ca31", "pe3a121dc16"},  # Likewise.
    "claude-code-stream-supersedes": {"m75b300f7de", "pe0933c8d51"},  # A reply that was withdrawn.
    "claude-code-peer-message": {"p3a27efa5f8"},  # The text of a prompt that is a notice, which has no parts.
}


def case(name):
    transcript, warnings = load(next(CASES.glob(f"{name}.*")))
    assert warnings == []
    return transcript


@pytest.mark.parametrize("name", STORIES)
def test_the_story(name):
    assert story(case(name)) == STORIES[name]


@pytest.mark.parametrize("name", LAST_CALLS)
def test_the_last_call(name):
    call = calls(case(name))[-1]
    assert {field: getattr(call, field) for field in LAST_CALLS[name]} == LAST_CALLS[name]


def test_what_the_other_cases_hold():
    assert [plan.text for plan in parts(case("coder-propose-plan"), Artifact)] == ["# Move\n\nCopy the rows first.\n"]
    assert story(parts(case("acp-subagent"), ToolCall)[0].subagent) == ["No stale keys were found."]
    changes = calls(case("diff-pure-rename"))[0].changes
    assert [(each.path, each.moved_to) for each in changes] == [("old_lamp.py", "new_torch.py"), ("main.py", "")]


@pytest.mark.parametrize("path", sorted(CASES.iterdir()), ids=lambda path: path.stem)
def test_anchors_and_turn_numbers_are_those_of_the_first_release(path):
    rows = [line.split() for line in (CASES.parent / "anchors-1.0.txt").read_text(encoding="utf-8").splitlines()]
    released = {id: int(row[1]) for row in rows if row[0] == path.name for id in row[2:]}
    messages = numbered(case(path.stem).messages)
    found = {each.id: turn for turn, message in messages for each in (message, *getattr(message, "content", ()))}
    assert {id for id, turn in released.items() if found.get(id) != turn} == GONE.get(path.stem, set())
    assert max(found.values()) == max(released.values(), default=1)

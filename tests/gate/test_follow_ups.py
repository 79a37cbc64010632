"""What a withheld call asked of an earlier subagent goes with that call."""

import json
from pathlib import Path

import pytest

import ssg

SECOND = "Now look into the merger with Falcon"


def record(role, content, number, **fields):
    message = {"role": role, "content": content}
    return {"type": role, "uuid": f"r{number}", "sessionId": "s", "message": message, **fields}


def save(path, records):
    path.parent.mkdir(parents=True, exist_ok=True)
    parents = [None, *(each["uuid"] for each in records)]
    lines = (json.dumps(each | {"parentUuid": parent}) for each, parent in zip(records, parents, strict=False))
    path.write_text("\n".join(lines), encoding="utf-8")


def session(tool, wrapped):
    """Each of three turns gives the same subagent a task."""
    main, child = [], []
    for number, task in enumerate(("Look at the cart", SECOND, "Look at the tax"), 1):
        name = "Task" if number == 1 else tool
        args = {"prompt": task} if name == "Task" else {"to": "x", "message": task}
        use = {"type": "tool_use", "id": f"t{number}", "name": name, "input": args}
        result = {"type": "tool_result", "tool_use_id": f"t{number}", "content": "Done"}
        main += [
            record("user", f"Prompt {number}", f"{number}a"),
            record("assistant", [use], f"{number}b"),
            record("user", [result], f"{number}c", toolUseResult={"agentId": "x"}),
        ]
        inner = {"isSidechain": True, "agentId": "x"}
        child += [
            record("user", wrapped.format(task), f"{number}d", **inner),
            record("assistant", [{"type": "text", "text": f"Finding number {number}"}], f"{number}e", **inner),
        ]
    save(Path("s.jsonl"), main)
    save(Path("s/subagents/agent-x.jsonl"), child)


@pytest.mark.parametrize(("tool", "wrapped"), [("Task", "{}"), ("SendMessage", "A message for you:\n{}")])
@pytest.mark.parametrize("flags", [("--omit-turns", "2"), ("--cut", ""), ("--turns", "1,3")])
def test_a_resumed_subagent_loses_only_the_work_for_that_call(cli, tool, wrapped, flags):
    session(tool, wrapped)
    assert "Finding number 2" in cli("page", "s.jsonl", "-o", "-").stdout
    second_call = ssg.load("s.jsonl").messages[3].content[0].id
    assert cli("page", "s.jsonl", flags[0], flags[1] or second_call).exit_code == 0
    page = Path("s.html").read_text(encoding="utf-8")
    assert "Falcon" not in page
    assert [f"Finding number {number}" in page for number in (1, 2, 3)] == [True, False, True]
    assert cli("check", "s.html").exit_code == 0

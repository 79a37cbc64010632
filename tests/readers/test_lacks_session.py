"""Each format whose subagents have files tells when the session of one is gone."""

import json
import shutil
from pathlib import Path

import pytest

from ssg.readers import read

FIXTURES = Path(__file__).parent / "fixtures"
PARENT, CHILD = (f"0199aaaa-0000-7000-8000-00000000000{number}" for number in (1, 2))


def lacks_session(log, root):
    reading = read(log, root=root)
    list(reading.transcripts)
    return reading.lacks_session


def rollout(thread, source):
    message = {"type": "message", "role": "user", "content": [{"type": "input_text", "text": "Look"}]}
    return [
        {"type": "session_meta", "payload": {"id": thread, "source": source}},
        {"type": "response_item", "payload": message},
    ]


def export(**info):
    return [{"info": info, "messages": [{"info": {"role": "user"}, "parts": [{"type": "text", "text": "Look"}]}]}]


def cline(agent):
    messages = [{"id": "m1", "role": "user", "content": [{"type": "text", "text": "Look"}]}]
    return [{"version": 1, "updated_at": "2026-09-21", "agent": agent, "sessionId": "s1", "messages": messages}]


TRAJECTORY = [{"schema_version": "ATIF-v1.4", "steps": [{"step_id": 1, "source": "user", "message": "Look"}]}]
MORE = {
    f"codex/rollout-{PARENT}.jsonl": rollout(PARENT, "cli"),
    f"codex/rollout-{CHILD}.jsonl": rollout(CHILD, {"subagent": {"thread_spawn": {"parent_thread_id": PARENT}}}),
    "opencode/ses_a.json": export(id="ses_a"),
    "opencode/ses_b.json": export(id="ses_b", parentID="ses_a"),
    "atif/subagents/helper.json": TRAJECTORY,
    "cline/s1/s1.messages.json": cline("lead"),
    "cline/s1/helper.messages.json": cline("subagent"),
    "atif/trajectory.summarization-1-summary.json": TRAJECTORY,
}


@pytest.mark.parametrize(
    ("sessions", "subagent"),
    [
        ("claude-code/*.jsonl", "claude-code/session/subagents/agent-a1.jsonl"),
        (f"codex/*{PARENT}.jsonl", f"codex/rollout-{CHILD}.jsonl"),
        ("gemini-cli/*.json*", "gemini-cli/s1/child.jsonl"),
        ("opencode/ses_a.json", "opencode/ses_b.json"),
        ("cursor/*.jsonl", "cursor/subagents/child.jsonl"),
        ("cline/s1/s1.messages.json", "cline/s1/helper.messages.json"),
        ("droid/s1.jsonl", "droid/s2.jsonl"),
        ("kimi/code/agents/main/wire.jsonl", "kimi/code/agents/agent-0/wire.jsonl"),
        ("atif/trajectory.json", "atif/subagents/helper.json"),
        ("atif/trajectory.json", "atif/trajectory.summarization-1-summary.json"),
    ],
)
def test_a_subagent_lacks_its_session_only_once_that_is_deleted(tmp_path, sessions, subagent):
    folder = subagent.partition("/")[0]
    shutil.copytree(FIXTURES / folder, tmp_path / folder)
    for name, records in MORE.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("\n".join(map(json.dumps, records)), encoding="utf-8")
    assert not lacks_session(tmp_path / subagent, tmp_path)
    for session in list(tmp_path.glob(sessions)):
        assert not lacks_session(session, tmp_path)
        session.unlink()
    assert lacks_session(tmp_path / subagent, tmp_path)

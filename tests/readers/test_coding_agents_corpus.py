"""Public logs of the coding agents, against counts that are made from the raw files without the readers."""

import json
import re
import shutil

import pytest

from ssg.model import Text, UserMessage
from tests.readers.helpers import calls, parts, read_one


def objects(value):
    """Every object in a value, at any depth."""
    if isinstance(value, dict):
        yield value
    for item in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from objects(item)


def of_type(value, *names, key="type"):
    return [item for item in objects(value) if item.get(key) in names]


def texts(value):
    return [item["text"] for item in of_type(value, "text") if item.get("text", "").strip()]


# Each gives the number of prompts, texts that the agent wrote, and the numbers of calls and of failures.


def amp(raw):
    said = [message for message in of_type(raw, "user", key="role") if texts(message)]
    failures = of_type(raw, "error", key="status")
    return len(said), texts(of_type(raw, "assistant", key="role")), len(of_type(raw, "tool_use")), len(failures)


def cline(raw):
    if "ts" in raw[0] and "say" in raw[0]:
        replies = [item["text"] for item in of_type(raw[1:], "text", "completion_result", key="say")]
        requests = [json.loads(item["text"])["request"] for item in of_type(raw, "api_req_started", key="say")]
        shown = [item for item in of_type(raw, "tool", "use_mcp_server", key="ask") if "finishTask" not in item["text"]]
        refused = sum("is not allowed in" in request[:400] for request in requests)
        failures = refused + len(of_type(raw, "error", key="say"))
        return 1 + len(of_type(raw, "user_feedback", key="say")), replies, len(shown) + refused, failures
    heard, written = (texts(of_type(raw, role, key="role")) for role in ("user", "assistant"))
    blocks = of_type(raw, "tool_use")
    answers = [block["input"]["result"] for block in blocks if block["name"] == "attempt_completion"]
    tags = sum(len(re.findall("(?m)^<(?:read_file|execute_command)>", text)) for text in written)
    replies = [re.split("(?m)^<[a-z_]+>$", text)[0] for text in written]
    failures = sum(bool(re.match(r"The tool execution failed|.*\nCommand failed", text)) for text in heard)
    typed = sum(bool(re.match("<task>|<feedback>|The user approved", text)) for text in heard)
    return typed, replies + answers, len(blocks) - len(answers) + tags, failures


def copilot_cli(raw):
    typed = [event for event in of_type(raw, "user.message") if event["data"]["content"] and "agentId" not in event]
    replies = [event["data"]["content"] for event in of_type(raw, "assistant.message")]
    return len(typed), replies, len(of_type(raw, "tool.execution_start")), len(of_type(raw, False, key="success"))


def droid(raw):
    said = [message for message in of_type(raw, "user", key="role") if texts(message) or "text" in message]
    return len(said), texts(of_type(raw, "assistant", key="role")), len(of_type(raw, "tool_use", "tool_call")), 0


def gemini_stream(raw):
    replies = [message["content"] for message in of_type(raw, "assistant", key="role")]
    return len(of_type(raw, "user", key="role")), replies, len(of_type(raw, "tool_use")), 0


def goose(raw):
    said = [message for message in of_type(raw, "user", key="role") if message["content"][0]["type"] == "text"]
    return len(said), texts(of_type(raw, "assistant", key="role")), len(of_type(raw, "toolRequest")), 0


def kimi(raw):
    said, failures = of_type(raw, "turn.prompt", "turn.steer"), of_type(raw, True, key="isError")
    return len(said), texts(of_type(raw, "content.part")), len(of_type(raw, "tool.call")), len(failures)


def opencode_stream(raw):
    return 0, texts(raw), len(of_type(raw, "tool_use")), 0


def qwen(raw):
    users = [record for record in of_type(raw, "user") if record.get("subtype") != "notification"]
    made = {item["id"] for item in objects(raw) if "id" in item and ("args" in item or "input" in item)}
    return sum(not of_type(user, "tool_result") for user in users), texts(of_type(raw, "assistant")), len(made), 0


def vscode_copilot(raw):
    requests = [item for item in objects(raw) if "requestId" in item and "message" in item]
    prose = [part["value"] for request in requests for part in request["response"] if "kind" not in part]
    made = [item for item in objects(raw) if {"name", "arguments", "id"} <= item.keys()]
    typed = sum("confirmation" not in request for request in requests)
    return typed, [text.strip("`\n") for text in prose], len(made), len(of_type(raw, True, key="isError"))


def with_subagents(transcript):
    yield transcript
    for call in calls(transcript):
        yield from with_subagents(call.subagent) if call.subagent else ()


COUNTERS = [amp, cline, copilot_cli, droid, gemini_stream, goose, kimi, opencode_stream, qwen, vscode_copilot]


@pytest.mark.parametrize("count", COUNTERS)
def test_prompts_replies_calls_and_failures(corpus, tmp_path, count):
    format = count.__name__.replace("_", "-")
    paths = sorted((corpus.parent / "more-corpus" / format).glob("*/*"))
    if not paths:
        pytest.skip("needs the logs in ../shared/more-corpus")
    for path in paths:
        text = path.read_text(encoding="utf-8")
        raw = json.loads(text) if path.suffix == ".json" else [json.loads(line) for line in text.split("\n") if line]
        typed, replies, made, failures = count(raw)
        (alone := tmp_path / path.name).mkdir()
        every = list(with_subagents(read_one(alone / shutil.copy(path, alone), format)))
        found = [call for transcript in every for call in calls(transcript)]
        assert sum(isinstance(message, UserMessage) for message in every[0].messages) == typed, path
        assert (len(found), sum(call.status == "error" for call in found)) == (made, failures), path
        prose = "\n".join(part.text for transcript in every for part in parts(transcript, Text))
        assert [reply for reply in replies if reply.strip() not in prose] == [], path

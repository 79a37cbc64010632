"""Real files of chat apps and frameworks, held to counts that are made from the raw files, apart from the readers."""

import json
import re
import struct
import zipfile
from collections import Counter

import pytest
import zstandard

from ssg.model import UserMessage
from ssg.readers import read
from tests.readers.helpers import calls, passages


def values(path):
    text = path.read_text(encoding="utf-8")
    value = [json.loads(line) for line in text.splitlines()] if path.suffix == ".jsonl" else json.loads(text)
    return value if isinstance(value, list) else [value]


def aider(path):
    text = path.read_text(encoding="utf-8")
    typed = [each for each in re.findall(r"(?:^#### .*  \n)+", text, re.M) if "(Y)es" not in each]
    yield "prompts", sum(not each.startswith(("#### /", "#### !")) for each in typed)
    yield "calls", len(re.findall(r"^> (?:Running|Commit) ", text, re.M))
    yield "failures", text.count("block failed to exactly match")
    yield from ((f"edited {name}", 1) for name in set(re.findall(r"^> Applied edit to (.*?)  $", text, re.M)))


def open_webui(path):
    for record in values(path):
        nodes = record.get("chat", record)["history"]["messages"]
        for node in (node for node in nodes.values() if node["parentId"] in (None, *nodes)):
            yield "prompts" if node["role"] == "user" else "replies", 1
            yield "calls", sum(item["type"] == "function_call" for item in node.get("output", ()))


def librechat(path):
    listed = values(path)[0]["messages"]
    level = [each for each in listed if not (each["parentMessageId"] or "").strip("0-")]
    while level:
        node = level[-1]
        yield "prompts" if node["isCreatedByUser"] else "replies", 1
        level = node.get("children") or [each for each in listed if each["parentMessageId"] == node["messageId"]]


def ai_studio(path):
    for chunk in (chunk for record in values(path) for chunk in record["chunkedPrompt"]["chunks"]):
        yield "prompts" if chunk["role"] == "user" else "replies", "text" in chunk and not chunk.get("isThought")
        yield "calls", "executableCode" in chunk


def eval_samples(path):
    data = path.read_bytes()
    with zipfile.ZipFile(path) as archive:
        for info in (info for info in archive.infolist() if info.filename.startswith("samples/")):
            start = info.header_offset + 30 + sum(struct.unpack_from("<HH", data, info.header_offset + 26))
            packed = data[start : start + info.compress_size]
            is_zstandard = info.compress_type == 93
            yield json.loads(zstandard.decompress(packed, info.file_size) if is_zstandard else archive.read(info))


def inspect(path):
    for sample in eval_samples(path) if path.suffix == ".eval" else values(path)[0]["samples"]:
        yield "passed", any(score["value"] == "C" for score in sample["scores"].values())
        for message in sample["messages"]:
            yield "prompts", message["role"] == "user"
            yield "replies", message["role"] == "assistant" and bool(message["content"])
            yield "calls", len(message.get("tool_calls") or ())
            yield "failures", bool(message.get("error"))


def pydantic_ai(path):
    names = {"user-prompt": "prompts", "text": "replies", "tool-call": "calls", "retry-prompt": "failures"}
    for part in (part for message in values(path) for part in message["parts"]):
        yield names.get(part["part_kind"], ""), part["part_kind"] in names
        yield "replies", part["part_kind"] == "tool-return" and part["tool_name"] == "final_result"


def langchain(path):
    for message in (each.get("kwargs", each) for each in values(path)[0].get("messages") or values(path)):
        yield "prompts", message["type"] == "human"
        yield "replies", message["type"] == "ai" and bool(message["content"])
        yield "calls", len(message.get("tool_calls", ()))


def otel(path):
    text = path.read_text(encoding="utf-8")
    yield "prompts", len(set(re.findall(r'"trace_?id": ?"(\w+)"', text, re.I)))
    yield "calls", text.count('"execute_tool"')
    yield "replies", text.count('"invoke_agent"') - len(re.findall(r'"name": ?"invoke_agent"', text))


def openhands(path):
    files = [path] if path.suffix == ".jsonl" else path.parent.iterdir() if "-00000-" in path.name else ()
    events = [event for file in files for event in values(file)]
    yield "calls", len({event["tool_call_id"] for event in events if "tool_call_id" in event})
    for event in events:
        yield "prompts" if event["source"] == "user" else "replies", event["kind"] == "MessageEvent"
        yield "replies", any(each["text"].rpartition("</think>")[2].strip() for each in event.get("thought", ()))
        yield "failures", bool(any(event.get("observation", {}).get(key) for key in ("is_error", "exit_code")))


def shown(transcript):
    yield "prompts", sum(isinstance(message, UserMessage) for message in transcript.messages)
    yield "replies", len(passages(transcript))
    yield "passed", transcript.verdict == "passed"
    for call in calls(transcript):
        yield "calls", not (transcript.agent == "Aider" and call.kind == "edit")
        yield "failures", call.status == "error"
        yield "unanswered", call.status is None
        yield from shown(call.subagent) if call.subagent else ()


def total(pairs):
    counts = Counter()
    for name, count in pairs:
        counts[name] += count
    return +counts


@pytest.mark.parametrize(
    "count", [aider, open_webui, librechat, ai_studio, inspect, pydantic_ai, langchain, otel, openhands]
)
def test_each_real_file_has_its_prompts_replies_calls_and_failures(corpus, count):
    name = count.__name__.replace("_", "-")
    paths = [path for path in (corpus.parent / "more-corpus" / name).rglob("*") if path.is_file()]
    if not paths:
        pytest.skip("needs the real logs in ../shared/more-corpus")
    for path in paths:
        reading = read(path)
        transcripts = list(reading.transcripts)
        found = total(pair for transcript in transcripts for pair in shown(transcript))
        expected = total(count(path))
        if count is aider:  # Its replies have no bounds to count, and not every edit gets a note.
            edited = {f"edited {call.target}" for each in transcripts for call in calls(each) if call.changes}
            found = +Counter({**found, "replies": 0, **dict.fromkeys(edited & expected.keys(), 1)})
        warnings = [warning for warning in reading.warnings if "unknownFutureField" not in warning.message]
        assert (reading.format, warnings, found) == (name, [], expected), path

"""Inspect, Pydantic AI, LangChain, OpenTelemetry and OpenHands' events."""

import json
import struct

import pytest
import zstandard

from ssg.errors import SourceError
from ssg.model import Usage
from tests.readers.helpers import (
    FIXTURES,
    calls,
    is_side_file,
    prompts,
    read_all,
    read_one,
    records,
    save,
    save_zip,
    story,
    write,
)
from tests.readers.test_chat_apps import sample, turns

EVAL = json.loads((FIXTURES / "inspect" / "log.json").read_bytes())
HEADER, SAMPLE = EVAL | {"samples": None}, EVAL["samples"][0]
STATE = json.loads((FIXTURES / "langchain" / "state.json").read_bytes())


def zstandard_zip(path, members):
    """`zipfile` cannot write one, so the members are packed first and their method is then put right."""
    save_zip(path, {name: zstandard.compress(json.dumps(each).encode()) for name, each in members.items()})
    data, position = bytearray(path.read_bytes()), 0
    while (position := data.find(b"PK\x01\x02", position + 1)) > 0:
        struct.pack_into("<H", data, position + 10, 93)
    return save(path, bytes(data))


def span(trace, start, **attributes):
    attributes = {f"gen_ai.{key.replace('_', '.')}": value for key, value in attributes.items()}
    return {"trace_id": trace, "span_id": f"s{start}", "start_time": start, "attributes": attributes}


def said(*texts, role="user"):
    return [{"role": role, "parts": [{"type": "text", "content": text}]} for text in texts]


def test_inspect():
    transcript = sample("inspect")
    assert story(transcript) == [
        *("> Count the files.", "(List them.)", "run ls: error", "subagent Count.: completed"),
        *("other : completed", "2"),
    ]
    assert calls(transcript)[0].output == "Timed out"
    assert story(calls(transcript)[1].subagent) == ["run 2: completed", "Two."]
    assert (transcript.title, transcript.task, transcript.trial) == ("sample: sample a", "sample/a", "1")
    assert (transcript.cost, transcript.usage) == (0.25, Usage(input_tokens=15, cached_tokens=5, output_tokens=2))


@pytest.mark.parametrize(
    ("value", "metric", "score", "verdict"),
    [
        *[("C", "mean", 1, "passed"), ("I", "mean", 0, "failed"), ("P", "mean", 0.5, None), (False, "", 0, "failed")],
        *[(0, "accuracy", 0, "failed"), (1, "mean", 1, None), (float("nan"), "accuracy", None, None)],
        ({"a": 1}, "accuracy", None, None),
    ],
)
def test_inspect_scores(tmp_path, value, metric, score, verdict):
    log = EVAL | {"results": {"scores": [{"name": "s", "metrics": {metric: {}}}]}}
    log["samples"] = [SAMPLE | {"scores": {"s": {"value": value}}}]
    transcript = read_one(save(tmp_path / "a", log), "inspect")
    assert (transcript.score, transcript.verdict) == (score, verdict)


@pytest.mark.parametrize("pack", [save_zip, zstandard_zip])
@pytest.mark.parametrize("header", ["header.json", "_journal/start.json"])
def test_an_eval_is_one_log_in_the_order_of_its_samples(tmp_path, pack, header):
    members = {f"samples/{n}_epoch_{e}.json": SAMPLE | {"id": n, "epoch": e} for n, e in [(10, 1), (2, 2), (2, 1)]}
    members["samples/3_epoch_1/sample.json"] = {"id": 3, "epoch": 1, "target": ""}
    transcripts, [warning] = read_all(pack(tmp_path / "a.eval", members | {header: HEADER, "summaries.json": [SAMPLE]}))
    assert [(each.task, each.trial) for each in transcripts] == [
        ("sample/2", "1"),
        ("sample/2", "2"),
        ("sample/10", "1"),
    ]
    assert "stored in chunks" in warning


def test_a_zstandard_member_is_held_to_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr("ssg.readers.common.log.MAX_BYTES", 10_000)
    with pytest.raises(SourceError, match="past the limit"):
        read_all(zstandard_zip(tmp_path / "a.eval", {"a.json": {"text": " " * 20_000}}))


def test_an_eval_in_a_content_folder_is_built(tmp_path, cli):
    (tmp_path / "content").mkdir()
    save_zip(tmp_path / "content" / "run.eval", {"header.json": HEADER, "samples/a_epoch_1.json": SAMPLE})
    cli("build", "content", "-o", "out")
    assert "Count the files." in (tmp_path / "out" / "run.html").read_text(encoding="utf-8")


def test_pydantic_ai():
    transcript = sample("pydantic-ai")
    assert story(transcript) == [
        *("> Rate this sample.", "(Ask first.)", "subagent Look.: declined", "other : error", "other : completed"),
        '```json\n{\n  "stars": 4\n}\n```',
    ]
    assert (transcript.usage.input_tokens, transcript.finished) == (15, True)


def test_a_prompt_after_the_answer_leaves_a_run_unfinished(tmp_path):
    messages = json.loads((FIXTURES / "pydantic-ai" / "messages.json").read_bytes())
    assert read_one(save(tmp_path / "a", messages + messages[:1]), "pydantic-ai").finished is None


def test_langchain():
    transcript = sample("langchain")
    assert story(transcript) == [
        "> Fix this sample.",
        "Editing.",
        "edit a.py: error",
        "search : error",
        "It is not there.",
    ]
    assert calls(transcript)[0].changes[0].hunks[0].text == "-x\n+y"
    assert transcript.usage == Usage(input_tokens=10, cached_tokens=4, output_tokens=2)


def constructor(message):
    fields = {key: value for key, value in message.items() if key != "type"}
    return {"lc": 1, "type": "constructor", "id": ["langchain", f"{message['type'].title()}Message"], "kwargs": fields}


@pytest.mark.parametrize("spell", [dict, constructor, lambda message: {"type": message["type"], "data": message}])
@pytest.mark.parametrize("wrap", [list, lambda messages: {"values": {"messages": messages}}])
def test_every_spelling_of_langchain_gives_the_same(tmp_path, spell, wrap):
    assert read_one(save(tmp_path / "a", wrap(list(map(spell, STATE["messages"])))), "langchain") == sample("langchain")


def test_langchain_keeps_the_names_numbers_and_anchors_of_a_plain_list(tmp_path):
    one = STATE["messages"][1]
    state = {"id": "x", "title": "T", "messages": [one, constructor(one | {"id": "h2"}), one | {"id": "h3"}]}
    transcript = read_one(save(tmp_path / "a", state), "langchain")
    [plain], _ = read_all(tmp_path / "a", format="messages")
    assert [turn for turn, _ in turns(transcript)] == [1, 1, 2]
    assert (transcript.id, transcript.title, transcript.messages[::2]) == (plain.id, plain.title, plain.messages)


def test_otel():
    transcript = sample("otel")
    assert story(transcript) == [
        "> Price this sample.",
        "subagent Price?: completed",
        "other : error",
        "It costs five.",
    ]
    child = calls(transcript)[0].subagent
    assert (child.agent, story(child), transcript.agent, transcript.usage.input_tokens) == (
        "pricer",
        ["Five."],
        "shop",
        30,
    )


def test_otel_traces_are_joined_by_conversation_and_a_repeated_prompt_stays(tmp_path):
    turn = {"input_messages": said("Go on"), "output_messages": said("Yes", role="assistant")}
    spans = [span("a", 1, conversation_id="c", **turn), span("b", 2, conversation_id="c", **turn), span("z", 3, **turn)]
    transcripts, _ = read_all(save(tmp_path / "a", spans))
    assert list(map(story, transcripts)) == [["> Go on", "Yes"] * 2, ["> Go on", "Yes"]]


def test_otel_numbered_attributes(tmp_path):
    old = span("a", 1, prompt_0_role="user", prompt_0_content="Hi")
    old["attributes"] |= {"gen_ai.completion.0.tool_calls.0.name": "bash"}
    old["attributes"] |= {"gen_ai.completion.0.tool_calls.0.arguments": '{"command": "ls"}'}
    assert story(read_one(save(tmp_path / "a", old), "otel")) == ["> Hi", "run ls: None"]


@pytest.mark.parametrize(
    ("fields", "advice"), [({}, "Turn on the capture"), ({"input_messages": '[{"ro'}, "Raise the")]
)
def test_otel_says_why_messages_are_missing(tmp_path, fields, advice):
    transcripts, warnings = read_all(save(tmp_path / "a", span("a", 1, operation_name="chat", **fields)))
    assert not transcripts and advice in warnings[0]


def test_openhands():
    transcript = sample("openhands")
    assert story(transcript) == [
        *("> Test this sample.", "(Run it.)", "run make: error", "edit Makefile: declined", "other : completed"),
        "It fails.",
    ]
    assert (transcript.cost, transcript.finished, calls(transcript)[0].exit_code) == (0.25, True, 2)


def test_a_folder_of_openhands_events_is_one_conversation(tmp_path):
    events = records(FIXTURES / "openhands" / "events.jsonl")
    first, *others = [write(tmp_path / f"event-{n}-id.json", event) for n, event in enumerate(events, 8)]
    assert read_one(first, "openhands") == sample("openhands")
    assert all(is_side_file(path, tmp_path) for path in others)
    assert prompts(read_one(save(tmp_path / "list.json", events), "openhands")) == ["Test this sample."]

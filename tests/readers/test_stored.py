import json
import typing
from datetime import UTC, datetime
from importlib.resources import files

import jsonschema
import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ssg import model
from ssg.errors import SourceError
from ssg.readers import read
from ssg.readers.stored import dumps
from tests.readers.helpers import FIXTURES, FROZEN, calls, load, outline, parts, write

SCHEMA = json.loads(files("ssg.readers.stored").joinpath("schema.json").read_text(encoding="utf-8"))
CLASSES = model.Value.__subclasses__()


def structs(value):
    if isinstance(value, model.Value):
        yield value
        value = msgspec.structs.astuple(value)
    if isinstance(value, tuple):
        for item in value:
            yield from structs(item)


def test_the_frozen_sample_of_format_1_opens_whole():
    """Never edit the sample: files like it are in people's repositories."""
    transcript, warnings = load(FROZEN)
    assert json.loads(dumps(transcript)) == json.loads(FROZEN.read_bytes())
    assert not warnings


def test_the_frozen_samples_use_every_field():
    """A new field needs a new sample beside the old one."""
    samples = [next(read(path, system_prompt=True).transcripts) for path in FROZEN.parent.iterdir()]
    values = [value for sample in samples for value in structs(sample)]
    used = {(type(value), name) for value in values for name in msgspec.to_builtins(value)}
    assert {(cls, name) for cls in CLASSES for name in cls.__struct_fields__} <= used


def values_of(hint, depth=0):
    """Any value of one of the model's types that keeps the model's promises."""
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    text = st.text(max_size=4) | st.sampled_from(["read_file", "\u2028", "1\ta"])
    if hint in CLASSES:
        hints = typing.get_type_hints(hint)
        fields = {name: values_of(hints[name], depth) for name in hint.__struct_fields__ if name != "subagent"}
        if hint is model.ToolCall and not depth:
            fields["subagent"] = st.none() | values_of(model.Transcript, 1)
        if hint is model.Transcript and depth:
            fields["system_prompt"] = st.just("")
        if hint is model.File:
            fields["media_type"] = st.just("image/gif")
        return st.builds(hint, **fields | ({"id": st.just("ID")} if "id" in fields else {}))
    if origin is tuple:
        return st.lists(values_of(arguments[0], depth), max_size=2).map(tuple)
    if origin is typing.Literal:
        return st.sampled_from(arguments)
    if origin is dict:
        return st.dictionaries(
            text | st.just("path"), st.none() | text | st.lists(st.integers(), max_size=1), max_size=2
        )
    if arguments:
        return st.one_of([values_of(argument, depth) for argument in arguments])
    return {
        str: text,
        bytes: st.sampled_from([b"", b"GIF89a\xff"]),
        float: st.floats(allow_nan=False, allow_infinity=False),
        datetime: st.datetimes(datetime(1900, 1, 1), datetime(9000, 1, 1), timezones=st.just(UTC)),
    }.get(hint, st.from_type(hint))


@settings(max_examples=100)
@given(values_of(model.Transcript).filter(lambda transcript: transcript.messages))
def test_any_transcript_round_trips_and_fits_the_schema(tmp_path, transcript):
    pieces = msgspec.json.encode(transcript).split(b'"ID"')
    unique = b"".join(b'"i%d"' % index * bool(index) + piece for index, piece in enumerate(pieces))
    transcript = msgspec.json.decode(unique, type=model.Transcript)
    (tmp_path / "t.json").write_bytes(dumps(transcript))
    reading = read(tmp_path / "t.json", system_prompt=True)
    assert (list(reading.transcripts), reading.warnings) == ([transcript], [])
    jsonschema.Draft202012Validator(SCHEMA).validate(json.loads(dumps(transcript)))


@pytest.mark.parametrize("path", [FROZEN, FIXTURES / "ssg/by-hand.json", FIXTURES / "segments/chat.json"])
def test_the_schema_accepts_each_form(path):
    jsonschema.validate(json.loads(path.read_bytes()), SCHEMA)


@pytest.mark.parametrize(
    "document",
    [{"ssg": 2, "messages": []}, {"messages": [{"role": "usr"}]}, {"messages": [{"role": "user", "content": [{}]}]}],
)
def test_the_schema_refuses_what_is_wrong(document):
    assert not jsonschema.Draft202012Validator(SCHEMA).is_valid(document)


@pytest.mark.parametrize("cls", CLASSES)
def test_the_schema_is_in_step_with_the_model(cls):
    def choices(schema):
        return {
            choice for each in schema.get("anyOf", [schema.get("items", schema)]) for choice in each.get("enum", [])
        }

    derived = msgspec.json.schema(cls)["$defs"][cls.__name__]
    shipped = SCHEMA["$defs"][cls.__name__]
    assert shipped.get("required", []) == derived["required"]
    for name, field in derived["properties"].items():
        assert choices(shipped["properties"][name]) == choices(field)


@pytest.mark.parametrize("versioned", [True, False])
def test_the_short_form_is_paired_and_classified(tmp_path, versioned):
    document = json.loads((FIXTURES / "ssg/by-hand.json").read_bytes())
    path = write(tmp_path / "t.json", {key: value for key, value in document.items() if versioned or key != "ssg"})
    transcript, warnings = load(path)
    assert outline(transcript) == [
        "user: Why does the test fail?",
        "reasoning: Open the test.",
        "read_file: completed",
        "bash: error",
        "text: The cap comes too early.",
    ]
    assert [(call.kind, call.target, call.output) for call in calls(transcript)] == [
        ("read", "test_retry.py", "def test_cap(): ..."),
        ("run", "pytest", "1 failed"),
    ]
    assert (read(path).format, transcript.title, warnings) == ("ssg", "A failing test", [])


@pytest.mark.parametrize(("version", "message"), [(2, "format 2.*Upgrade"), ("one", "not a version")])
def test_another_version_is_a_clear_error(tmp_path, version, message):
    with pytest.raises(SourceError, match=message):
        load(write(tmp_path / "t.json", {"ssg": version, "messages": []}))


def stored(tmp_path, *messages):
    return load(write(tmp_path / "t.json", {"ssg": 1, "added": {"log": "0f"}, "messages": messages}))


def test_only_safe_and_distinct_ids_are_kept(tmp_path):
    transcript, warnings = stored(tmp_path, *({"role": "user", "id": id, "content": "Hi"} for id in ("a", "a", '"><b')))
    first, second, third = (message.id for message in transcript.messages)
    assert first == "a" and second != "a" and third.isalnum() and not warnings


def test_a_wrong_field_costs_only_itself(tmp_path):
    call = {"type": "tool-call", "tool_name": "x", "kind": "run", "target": "ls", "status": "private words"}
    transcript, warnings = stored(
        tmp_path, 5, {"role": "oracle"}, {"role": "assistant", "content": [call, {"type": "x"}]}
    )
    assert (calls(transcript)[0].target, calls(transcript)[0].status) == ("ls", None)
    assert len(warnings) == 4 and "'status'" in warnings[2] and "private" not in warnings[2]


def test_bytes_that_only_claim_to_be_an_image_are_not_kept(tmp_path):
    svg = {"type": "file", "media_type": "image/png", "data": "PHN2Zy8+"}
    call = {"type": "tool-call", "tool_name": "x", "kind": "other", "files": [svg]}
    file, call = parts(stored(tmp_path, {"role": "assistant", "content": [svg, call]})[0])
    assert (file.data, file.text) == (call.files[0].data, call.files[0].text) == (b"", "<svg/>")


def test_segments_keep_their_order_and_the_older_form_has_none():
    path = FIXTURES / "segments/chat.json"
    transcript, warnings = load(path)
    assert outline(transcript)[1:6] == [
        "reasoning: List them.",
        "ls: completed",
        "read: completed",
        "reasoning: That is all.",
        "text: A shopping list.",
    ]
    assert outline(transcript)[7:] == ["reasoning: Look back.", "read: completed", "ls: completed", "text: Nothing."]
    assert (calls(transcript)[1].target, calls(transcript)[1].truncated) == ("a.md", True)
    assert [message.unordered for message in transcript.messages[1::2]] == [False, True]
    assert (read(path).format, warnings) == ("segments", [])


def test_malformed_segments_are_skipped_with_a_warning(tmp_path):
    segments = [None, {"type": "tool"}, {"type": "thinking", "text": 5}, {"kind": "tool", "name": "read", "tPath": "a"}]
    turns = [{"who": "brain", "segments": segments, "stopped": True}, {"who": "brain", "segments": [], "error": "Busy"}]
    transcript, warnings = load(write(tmp_path / "t.json", turns))
    assert outline(transcript) == ["read: completed", "[interrupted]", "[error] | Busy"]
    assert calls(transcript)[0].target == "a"
    assert warnings == [f"{tmp_path / 't.json'}: message 1: skipped a malformed segment. (3 times)"]


def test_coder_pages_are_merged_oldest_first():
    transcript, warnings = load(FIXTURES / "coder/pages.json")
    assert outline(transcript) == [
        "user: Fix the cap.",
        "user: def delay(n):",
        "reasoning: Read it.",
        "read_file: completed",
        "edit_files: completed",
        "execute: error",
        "spawn_agent: completed",
        "computer: completed",
        "[compaction] | The cap is fixed.",
        "[info] | Formatted.",
        "text: Done.",
        "source: https://example.com/backoff",
        "user: Also add jitter.",
    ]
    reading, edit, run, spawn, computer = calls(transcript)
    assert (reading.output, reading.first_line, reading.intent) == ("def delay(n):\n\treturn n", 4, "See the cap")
    assert (edit.changes[0].hunks[0].old_start, run.exit_code, run.output) == (5, 1, "1 failed")
    assert outline(spawn.subagent) == ["text: One caller."] and computer.files[0].data
    assert (parts(transcript, side=object)[1].name, parts(transcript)[0].seconds) == ("retry.py:4-5", 2)
    assert (transcript.title, transcript.usage.input_tokens, warnings) == ("Fix the cap", 100, [])
    assert transcript.messages[-1].pending


def test_one_page_of_a_longer_coder_chat_says_so(tmp_path):
    result = {"type": "tool-result", "tool_call_id": "1", "tool_name": "read_file", "result": {"error": "Missing"}}
    page = {"messages": [{"id": 9, "chat_id": "c", "role": "tool", "content": [result]}], "has_more": True}
    transcript, (warning,) = load(write(tmp_path / "t.json", page))
    assert (outline(transcript), calls(transcript)[0].output) == (["read_file: error"], "Missing")
    assert "only part of a chat" in warning


def test_a_copy_is_read_in_a_folder_where_an_agent_keeps_side_files(tmp_path):
    (tmp_path / "tool-results").mkdir()
    copy = {"ssg": 1, "messages": [{"role": "user", "content": "Hi"}]}
    reading = read(write(tmp_path / "tool-results/copy.json", copy))
    assert (reading.format, len(list(reading.transcripts))) == ("ssg", 1)

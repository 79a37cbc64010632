import json
from collections import Counter

import pytest

import ssg
from ssg.errors import UnknownFormatError
from ssg.model import Artifact, File, Reasoning, Source, Text, Usage, UserMessage
from tests.readers.helpers import (
    FIXTURES,
    PNG,
    PNG_BASE64,
    calls,
    notices,
    parts,
    passages,
    prompts,
    read_all,
    read_one,
    save,
    story,
)

FOLDER = FIXTURES / "messages"
HELLO = [{"role": "user", "content": "Hello"}, {"role": "assistant", "content": "Hi"}]


@pytest.fixture
def log(tmp_path):
    return lambda content: read_one(save(tmp_path / "log.json", content), "messages")


def lines(*values):
    return "".join(json.dumps(value) + "\n" for value in values).encode()


def outcomes(transcript):
    return [(call.tool_name, call.status, call.output) for call in calls(transcript)]


@pytest.mark.parametrize(
    ("content", "count"),
    [
        (HELLO, 1),
        (lines(*HELLO), 1),
        ({"messages": json.dumps(HELLO)}, 1),
        ([{"traj": HELLO}, {"messages": []}, {"history": HELLO}], 2),
        (lines({"messages": HELLO}, {"messages": HELLO}), 2),
        ([HELLO, HELLO], 2),
        (lines(HELLO, HELLO), 2),
        ({"request": {"messages": HELLO[:1]}, "response": HELLO[1]}, 1),
        ({"input": "Hello", "output": HELLO[1:]}, 1),
        ([{"role": "Human", "text": "Hello"}, None, {"role": "MODEL", "parts": [{"text": "Hi"}]}], 1),
        ([{"type": "human", "content": "Hello"}, {"type": "ai", "content": "Hi"}], 1),
    ],
)
def test_every_wrapping_gives_the_same_conversations(tmp_path, content, count):
    transcripts, warnings = read_all(save(tmp_path / "log.json", content))
    assert [(prompts(each), passages(each)) for each in transcripts] == [(["Hello"], ["Hi"])] * count
    assert warnings == []


@pytest.mark.parametrize("content", [[{"name": "a", "role": "user"}], {"messages": [{"id": "a"}]}, [[1, 2]], {"a": 1}])
def test_other_json_is_not_taken_for_messages(tmp_path, content):
    with pytest.raises(UnknownFormatError):
        read_all(save(tmp_path / "data.json", content))


def test_what_cannot_be_read_is_a_warning(tmp_path):
    odd = [*HELLO, 7, {"role": "narrator", "content": "x"}, {"role": "assistant", "content": [{"type": "hologram"}]}]
    transcripts, warnings = read_all(save(tmp_path / "log.json", [{"messages": odd}, {"note": "x"}]))
    assert passages(transcripts[0]) == ["Hi"]
    assert warnings == [
        "skipped a message that is not a JSON object.",
        "skipped a message of unknown type 'narrator'.",
        "skipped a block of unknown type 'hologram'.",
        "skipped record 2, which holds no list of messages.",
    ]


def test_openai_chat_pairs_ids_that_repeat():
    transcript = read_one(FOLDER / "openai.json", "messages")
    assert outcomes(transcript) == [
        ("read_file", "completed", "x = 1\ny = 2"),
        ("read_file", "error", "Error: no such file"),
    ]
    assert [(part.text, part.final) for part in parts(transcript, Text)] == [("b.py is missing.", True)]
    assert (transcript.models, transcript.finished) == (("gpt-4o",), True)
    assert transcript.usage == Usage(input_tokens=90, cached_tokens=40, output_tokens=9)
    assert "PRIVATE" not in repr(transcript)


def test_anthropic_results_are_not_prompts():
    transcript = read_one(FOLDER / "anthropic.jsonl", "messages")
    search, edit = calls(transcript)
    assert prompts(transcript) == ["Fix the typo."]
    assert (search.sources[0].title, edit.status, edit.changes[0].hunks[0].text) == ("Words", "error", "-teh\n+the")
    assert passages(transcript) == ["It is already right ([example.com](https://example.com/words))."]
    assert transcript.usage == Usage(input_tokens=25, cached_tokens=20, output_tokens=7)


def test_ai_sdk_parts_hold_their_own_results():
    transcript = read_one(FOLDER / "ai-sdk.json", "messages")
    assert outcomes(transcript) == [
        ("weather", "completed", '{\n  "degrees": 4\n}'),
        ("radar", "error", "offline"),
        ("notify", "declined", ""),
        ("wind", "completed", "calm"),
    ]
    assert parts(transcript, File, UserMessage)[0].url == "https://example.com/sky.png"
    assert parts(transcript, Source)[0].url == "https://example.com/oslo"


def test_ai_sdk_model_messages_have_typed_outputs(log):
    call = {"type": "tool-call", "toolCallId": "1", "toolName": "ping", "input": {}}
    result = {"type": "tool-result", "toolCallId": "1", "output": {"type": "error-text", "value": "down"}}
    transcript = log(
        [
            {"role": "user", "content": [{"type": "image", "image": PNG_BASE64}]},
            {"role": "assistant", "content": [call]},
            {"role": "tool", "content": [result]},
        ]
    )
    assert outcomes(transcript) == [("ping", "error", "down")]
    assert parts(transcript, File, UserMessage)[0].data == PNG


def test_responses_items_stand_among_the_messages(log):
    read = "<path>a.py</path>\n<content>\n3: x = 1\n\n(End of file - total 3 lines)\n</content>"
    cited = {"type": "url_citation", "url": "https://example.com", "end_index": 4}
    output = [
        {"type": "reasoning", "summary": [{"text": "One."}, {"text": "Two."}]},
        {"type": "reasoning", "summary": [], "encrypted_content": "x"},
        {"type": "function_call", "id": "f", "call_id": "1", "name": "read", "arguments": '{"filePath": "a.py"}'},
        {"type": "function_call_output", "call_id": "1", "output": read},
        {"type": "web_search_call", "status": "completed", "action": {"type": "search", "query": "tides"}},
        {"type": "image_generation_call", "result": PNG_BASE64},
        {"type": "compaction", "encrypted_content": "x"},
        {"role": "assistant", "content": [{"type": "output_text", "text": "Yes. No.", "annotations": [cited]}]},
    ]
    transcript = log({"responses_create_params": {"input": HELLO[:1]}, "response": {"output": output}})
    read, search, _ = calls(transcript)
    assert [thought.text for thought in parts(transcript, Reasoning)] == ["One.\n\nTwo."]
    assert (read.output, read.first_line, read.total_lines) == ("x = 1", 3, 3)
    assert (search.kind, search.target, search.status) == ("web", "tides", "completed")
    assert parts(transcript, File)[0].data == PNG
    assert notices(transcript) == [("compaction", "")]
    assert passages(transcript) == ["Yes. ([example.com](https://example.com)) No."]


def test_sharegpt_pairs_by_order_and_reads_tags():
    (sums, tags), warnings = read_all(FOLDER / "sharegpt.jsonl")
    assert (sums.id, warnings) == ("sum", [])
    assert [(call.args, call.output) for call in calls(sums)] == [({"a": 1}, "2"), ({"a": 2}, "3")]
    assert (prompts(tags), outcomes(tags)) == (["What is <think>?"], [("define", "completed", "a tag")])


@pytest.mark.parametrize(
    ("text", "thoughts", "said"),
    [
        ("<think>\nHmm.\n</think>\nYes.", ["Hmm."], ["Yes."]),
        ("Hmm.\n</think>\n\nYes.", ["Hmm."], ["Yes."]),
        ("<think>Hmm, and th", ["Hmm, and th"], []),
        ("<think></think>Yes.", [], ["Yes."]),
        ("Use `<think>` and `</think>`.", [], None),
        ("It ends at `</think>`.", [], None),
        ("So:\n```\n<think>a</think>\n```", [], None),
        ("The <think> tag is one.", [], None),
    ],
)
def test_think_tags_are_thinking_unless_only_mentioned(log, text, thoughts, said):
    transcript = log([{"role": "assistant", "content": text}])
    assert [thought.text for thought in parts(transcript, Reasoning)] == thoughts
    assert passages(transcript) == ([text] if said is None else said)


def test_calls_count_as_completed_only_in_a_list_that_goes_on_without_results(log):
    call = {"role": "assistant", "function_call": {"name": "ping", "arguments": "{"}}
    assert [(each.status, each.args) for each in calls(log([call]))] == [(None, {"input": "{"})]
    assert calls(log([call, HELLO[1]]))[0].status == "completed"


@pytest.mark.parametrize("has_result", [True, False])
def test_the_header_lists_an_edit_only_if_a_result_shows_it(log, has_result):
    request = {"name": "write_file", "arguments": {"path": "dial.py", "content": "x = 1"}}
    result = [{"role": "function", "content": ""}] if has_result else []
    transcript = log([HELLO[0], {"role": "assistant", "function_call": request}, *result, HELLO[1]])
    for each in (transcript, ssg.loads(ssg.dumps(transcript))):
        header, _, rest = ssg.render(each).partition('<header class="transcript-header"')[2].partition("</header>")
        assert ("dial.py" in header, "dial.py" in rest) == (has_result, True)


def test_swe_agent_commands_are_reads_edits_and_runs():
    transcript = read_one(FOLDER / "swe-agent.traj", "messages")
    view, refused, edit, create, unseen, run, submit = calls(transcript)
    assert prompts(transcript) == ["Solve this.\nISSUE:\nf is off by one"]
    assert (transcript.title, transcript.cwd, transcript.finished) == ("f is off by one", "/repo", True)
    assert (view.kind, view.output, view.first_line, view.total_lines) == ("read", "def f():\n    return 1", 4, 9)
    assert (refused.status, run.status, submit.status) == ("error", "error", "completed")
    assert edit.changes[0].hunks[0].text == "-    return 1\n+    return 2"
    assert (create.target, unseen.changes[0].hunks[0].text) == ("/repo/t.py", "+f()")
    assert parts(transcript, Artifact)[0].text == "diff --git a/a.py b/a.py"


@pytest.mark.parametrize(
    "result", ["<returncode>2</returncode>\n<output>\nno\n</output>", json.dumps({"returncode": 2, "output": "no\n"})]
)
def test_mini_swe_agent_commands_are_fenced(log, result):
    messages = [
        {"role": "assistant", "content": "THOUGHT: Look.\n\n```mswea_bash_command\nls x\n```"},
        {"role": "user", "content": result},
        {"role": "exit", "content": ""},
    ]
    transcript = log({"trajectory_format": "mini-swe-agent-1.1", "messages": messages})
    [call] = calls(transcript)
    assert (passages(transcript), prompts(transcript), transcript.finished) == (["Look."], [], True)
    assert (call.target, call.output, call.exit_code, call.status) == ("ls x", "no", 2, "error")


def test_openhands_events_pair_by_cause(log):
    def action(name, source="agent", id=None, **args):
        return {"id": id, "source": source, "action": name, "args": args}

    events = [
        action("system", content="PRIVATE"),
        action("message", "user", content="Test it."),
        action("think", thought="Hmm."),
        action("run", id=3, command="pytest", thought="Running.", blocking=False),
        {"source": "agent", "observation": "run", "cause": 3, "content": "1 failed", "extras": {"exit_code": 1}},
        {"source": "agent", "observation": "error", "content": "Rate limit"},
        action("condensation", summary="So far."),
        action("finish", final_thought="It fails."),
    ]
    transcript = log({"history": events})
    run, _ = calls(transcript)
    assert (run.kind, run.target, run.args, run.status, run.exit_code) == ("run", "pytest", {}, "error", 1)
    assert (prompts(transcript), passages(transcript)) == (["Test it."], ["Running.", "It fails."])
    assert notices(transcript) == [("error", "Rate limit"), ("compaction", "So far.")]


def tally(record):
    """Count a corpus conversation by the simplest rules that hold for those files."""
    counts = Counter()
    items = record if isinstance(record, list) else []
    if "response" in record:
        items = record["responses_create_params"]["input"] + record["response"]["output"]
    items = items or next(record[key] for key in ("messages", "conversations", "traj", "history") if key in record)
    acted = False
    for item in items:
        role, content = item.get("role") or item.get("from") or item["type"], item.get("content") or item.get("value")
        blocks = content if isinstance(content, list) else [{"text": content or ""}]
        texts = [
            block.get("text") or block["value"] for block in blocks if block.get("type") in ("text", "output_text")
        ]
        text = content if isinstance(content, str) else "".join(texts)
        counts["prompts"] += role in ("user", "human") and not acted and not item.get("is_demo")
        acted = role == "assistant" and not item.get("tool_calls") and ("action" in item or "```mswea" in text)
        counts["calls"] += acted + len(item.get("tool_calls") or []) + (role == "function_call")
        counts["calls"] += sum(block.get("type") == "tool_call" for block in blocks)
        counts["passages"] += role in ("assistant", "gpt") and bool(text.rpartition("</think>")[2].strip())
    return +counts


def test_the_corpus_has_each_prompt_passage_and_call(corpus):
    for path in (corpus / "messages").glob("*/*"):
        data = path.read_bytes()
        records = [json.loads(line) for line in data.splitlines()] if path.suffix == ".jsonl" else json.loads(data)
        records = [records] if isinstance(records, dict) or "role" in records[0] else records
        transcripts, warnings = read_all(path)
        assert warnings == []
        for record, each in zip(records, transcripts, strict=True):
            found = Counter(prompts=len(prompts(each)), calls=len(calls(each)), passages=len(passages(each)))
            assert +found == tally(record), path


@pytest.mark.parametrize(
    ("name", "args", "language"),
    [
        ("python", {"code": "1"}, "python"),
        ("code_interpreter", {"code": "1"}, "python"),
        ("run_ipython", {"code": "1"}, "python"),
        ("repl", {"code": "1"}, "javascript"),
        ("run_code", {"code": "1", "language": "Ruby"}, "ruby"),
        ("run_code", {"code": "1", "language": "bash"}, ""),
        ("bash", {"command": "1"}, ""),
    ],
)
def test_a_run_names_its_language(tmp_path, name, args, language):
    asked = {"role": "assistant", "tool_calls": [{"name": name, "arguments": args}]}
    [call] = calls(read_one(save(tmp_path / "a.json", [asked]), "messages"))
    assert (call.kind, call.target, call.language, call.args) == ("run", "1", language, {})


def test_a_scored_run_is_over_and_a_lone_result_loses_its_envelope(tmp_path):
    messages = [
        {"role": "assistant", "tool_calls": [{"name": "transfer"}]},
        {"role": "tool", "content": json.dumps([{"name": "transfer", "content": "Done"}])},
    ]
    transcript = read_one(save(tmp_path / "a.json", {"reward": 0, "messages": messages}), "messages")
    assert (calls(transcript)[0].output, transcript.finished) == ("Done", True)


def test_googles_parts_are_read_and_reminders_are_not_prompts(tmp_path):
    messages = [
        {"role": "user", "parts": [{"text": "<system-reminder>HIDDEN</system-reminder>"}, {"text": "Rain?"}]},
        {"role": "model", "parts": [{"text": "Ask.", "thought": True}, {"functionCall": {"name": "weather"}}]},
        {"role": "user", "parts": [{"functionResponse": {"name": "weather", "response": {"output": "sun"}}}]},
        {"role": "model", "parts": [{"text": "No."}]},
    ]
    transcript = read_one(save(tmp_path / "a.json", messages), "messages")
    assert story(transcript) == ["> Rain?", "(Ask.)", "other : completed", "No."]
    assert calls(transcript)[0].output == "sun"

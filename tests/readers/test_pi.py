import pytest

from ssg.model import File, Hunk, Text, Usage, UserMessage
from tests.readers.helpers import FIXTURES, calls, parts, passages, prompts, read_one, records, story, write

SESSION = FIXTURES / "pi" / "session.jsonl"
HEADER = {"type": "session", "id": "s", "cwd": "/srv/shop"}


def message(role, content, **fields):
    return {"type": "message", "message": {"role": role, "content": content, **fields}}


def asks(name, **args):
    return message(
        "assistant", [{"type": "toolCall", "id": "1", "name": name, "arguments": args}], stopReason="toolUse"
    )


@pytest.fixture
def log(tmp_path):
    return lambda *lines, warnings=0: read_one(write(tmp_path / "a.jsonl", HEADER, *lines), "pi", warnings)


@pytest.fixture
def call(log):
    def run(name, args, output, **fields):
        return calls(log(asks(name, **args), message("toolResult", output, toolCallId="1", **fields)))[0]

    return run


def test_only_the_kept_branch_shows():
    transcript = read_one(SESSION, "pi")
    assert story(transcript) == [
        "> Fix the total.",
        "(It skips an item.)",
        "Let me look.",
        "read cart.py: completed",
        "edit cart.py: completed",
        "run pytest: error",
        "The total is fixed.",
        "[compaction] The sum was fixed.",
        "[shell] git status clean",
        "> Now the docs.",
        "[interrupted]",
    ]
    assert (transcript.title, transcript.cwd, transcript.rewound) == ("Fix the cart total", "/srv/shop", 1)
    assert (transcript.models, transcript.finished) == (("claude-sonnet-4-5",), True)
    assert transcript.usage == Usage(input_tokens=120, cached_tokens=80, output_tokens=10)
    assert [part.final for part in parts(transcript, Text)] == [False, True]
    assert parts(transcript, File, UserMessage)[0].media_type == "image/png"
    assert "HIDDEN" not in repr(transcript)


def test_calls_fill_the_typed_fields():
    found = read, edit, run = calls(read_one(SESSION, "pi"))
    assert read.output == "def total(items):\n    return sum(items[1:])"
    assert (read.first_line, read.last_line, read.total_lines, read.truncated) == (7, 8, 20, False)
    first = " def total(items):\n-    return sum(items[1:])\n+    # All of them.\n+    return sum(items)\n "
    second = " def tax():\n+    pass"
    assert edit.changes[0].hunks == (
        Hunk(text=first, old_start=7, new_start=7),
        Hunk(text=second, old_start=18, new_start=19),
    )
    assert (run.output, run.exit_code) == ("1 failed", 1)
    assert [call.args for call in found] == [{}] * 3


def test_a_lost_entry_does_not_take_the_history_before_it(tmp_path):
    path = write(tmp_path / "a.jsonl", *(record for record in records(SESSION) if record["id"] != "f"))
    assert prompts(read_one(path, "pi")) == ["Fix the total.", "Now the docs."]


def test_a_new_first_prompt_takes_back_all_before_it(log):
    one, two = (message("user", text) | {"id": text, "parentId": None} for text in ("One?", "Two?"))
    transcript = log(one, message("assistant", "One.") | {"id": "a", "parentId": "One?"}, two)
    assert (story(transcript), transcript.rewound) == (["> Two?"], 1)


def test_parents_that_form_a_loop_are_read_in_order(log):
    transcript = log(
        message("user", "Q") | {"id": "a", "parentId": "b"}, message("assistant", "A") | {"id": "b", "parentId": "a"}
    )
    assert story(transcript) == ["> Q", "A"]


def test_a_log_that_ends_in_a_call_is_unfinished(log):
    transcript = log(message("user", "Go."), asks("bash", command="make"))
    assert (story(transcript), transcript.finished) == (["> Go.", "run make: None"], False)


def test_streamed_events_give_the_same_messages(log):
    events = [
        message("assistant", "Hi.") | {"type": kind} for kind in ("message_start", "message_update", "message_end")
    ]
    assert story(log({"type": "agent_start"}, *events, {"type": "turn_end"})) == ["Hi."]


def test_notices(log):
    transcript = log(
        message("system", "HIDDEN"),
        message("assistant", [], stopReason="error", errorMessage='{"detail": "No such model"}'),
        message("assistant", "It beg", stopReason="length"),
        {"type": "branch_summary", "summary": "Tried a cache."},
        {"type": "custom_message", "customType": "lint", "content": "Clean.", "display": True},
        message("hookMessage", "HIDDEN", display=False),
        message("bashExecution", None, command="false", exitCode=1),
        message("hologram", ""),
        {"type": "hologram"},
        warnings=2,
    )
    assert story(transcript) == [
        "[error] No such model",
        "It beg",
        "[error] The reply reached the output limit",
        "[info] Summary of an abandoned branch Tried a cache.",
        "[info] lint Clean.",
        "[shell] false (exit code 1)",
    ]


def test_a_passage_signed_as_the_answer_is_final(log):
    block = {"type": "text", "text": "Done.", "textSignature": '{"phase": "final_answer"}'}
    assert parts(log(message("assistant", [block], stopReason="toolUse")), Text)[0].final


def test_expanded_prompts_show_as_typed(log):
    transcript = log(
        message("user", '<skill name="review" location="/a/SKILL.md">\nHIDDEN\n</skill>\n\ncart.py'),
        message("user", '<file name="/a.md">\nUse teal.\n</file>\nDo this.'),
    )
    assert prompts(transcript) == ["/skill:review cart.py", "Do this."]
    assert [(file.name, file.text) for file in parts(transcript, File, UserMessage)] == [("/a.md", "Use teal.")]


def test_a_read_that_the_harness_cut_says_so(call):
    read = call("read", {"path": "a"}, "1: x\n\n[Showing lines 1-1 of 90 (50.0KB limit). Use offset=2 to continue.]")
    assert (read.output, read.total_lines, read.truncated) == ("1: x", 90, True)


def test_an_image_that_was_read_is_kept(call):
    read = call(
        "read", {"path": "a.gif"}, [{"text": "Read image file [image/gif]"}, {"type": "image", "data": "R0lGODlh"}]
    )
    assert (read.output, read.files[0].media_type) == ("", "image/gif")


def test_a_command_that_was_stopped_is_interrupted(call):
    run = call(
        "bash", {"command": "make"}, "cc\n\nCommand aborted", isError=True, details={"truncation": {"truncated": True}}
    )
    assert (run.status, run.output, run.truncated) == ("interrupted", "cc", True)


def test_a_diff_in_another_layout_gives_way_to_the_arguments(call):
    edit = call("edit", {"path": "a", "oldText": "x", "newText": "y"}, "Done", details={"diff": "@@ changed"})
    assert edit.changes[0].hunks == (Hunk(text="-x\n+y"),)


@pytest.mark.parametrize(("count", "expected"), [(1, ["None."]), (2, ["> Task: Look.", "None."] * 2)])
def test_subagents_are_nested(call, count, expected):
    messages = [{"role": "user", "content": "Task: Look."}, {"role": "assistant", "content": "None."}]
    details = {"results": [{"agent": "scout", "messages": messages}] * count}
    child = call("subagent", {"agent": "scout", "task": "Look."}, "None.", details=details).subagent
    assert (child.agent, story(child)) == ("scout", expected)


def test_every_prompt_passage_and_call_of_the_corpus_shows_once(corpus):
    paths = sorted(corpus.glob("pi/*/*"))
    assert paths
    for path in paths:
        header, *entries = records(path)
        if "version" in header:
            by_id, entries = {entry["id"]: entry for entry in entries}, entries[-1:]
            while entries[0]["parentId"]:
                entries.insert(0, by_id[entries[0]["parentId"]])
        blocks = [(m["role"], b) for e in entries if (m := e.get("message")) for b in m.get("content", [])]
        texts = [(role, block["text"]) for role, block in blocks if block.get("text", "").strip()]
        transcript = read_one(path, "pi")
        assert prompts(transcript) == [text for role, text in texts if role == "user"]
        assert passages(transcript) == [text for role, text in texts if role == "assistant"]
        assert [c.tool_name for c in calls(transcript)] == [b["name"] for _, b in blocks if b["type"] == "toolCall"]

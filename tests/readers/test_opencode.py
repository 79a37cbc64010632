import json

import pytest

from ssg.model import File, Question, Reasoning, Text, Todo, Usage, UserMessage
from tests.readers.helpers import FIXTURES, calls, is_side_file, parts, passages, prompts, read_one, story, write

EXPORT = FIXTURES / "opencode" / "export.json"


def message(role, *parts, **info):
    content = [{"type": "text", "text": part} if isinstance(part, str) else part for part in parts]
    return {"info": {"role": role, **info}, "parts": content}


def tool(name, args, **state):
    return {"type": "tool", "tool": name, "state": {"status": "completed", "input": args} | state}


def export(*messages, **info):
    return {"info": {"id": "ses_1"} | info, "messages": messages}


@pytest.fixture
def log(tmp_path):
    def run(*messages, warnings=0, **info):
        return read_one(write(tmp_path / "a.json", export(*messages, **info)), "opencode", warnings)

    return run


@pytest.fixture
def call(log):
    return lambda name, args, **state: calls(log(message("assistant", tool(name, args, **state))))[0]


def test_an_export_shows_what_was_said_and_done():
    transcript = read_one(EXPORT, "opencode")
    assert story(transcript) == [
        "> Fix the total in @notes.md",
        "(It skips an item.)",
        "Let me look.",
        "read /srv/shop/cart.py: completed",
        "edit /srv/shop/cart.py: completed",
        "run pytest: error",
        "plan : completed",
        "subagent Find other callers.: completed",
        "The total is fixed.",
        "[compaction] The sum was fixed.",
    ]
    assert (transcript.title, transcript.cwd, transcript.models) == ("Fix the cart total", "/srv/shop", ("gpt-5",))
    assert (transcript.usage, transcript.finished) == (Usage(input_tokens=100, cached_tokens=80, output_tokens=7), True)
    assert [part.final for part in parts(transcript, Text)] == [False, True]
    assert parts(transcript, Reasoning)[0].seconds == 2
    notes, image = parts(transcript, File, UserMessage)
    assert (notes.name, notes.text, image.data[:4]) == ("notes.md", "It is low.", b"\x89PNG")
    assert "HIDDEN" not in repr(transcript)


def test_calls_fill_the_typed_fields():
    found = read, edit, run, plan, task = calls(read_one(EXPORT, "opencode"))
    assert read.output == "def total(items):\n    return sum(items[1:])"
    assert (read.first_line, read.last_line, read.total_lines, read.truncated) == (7, 8, 20, False)
    assert (edit.changes[0].hunks[0].old_start, edit.changes[0].added, edit.output) == (7, 1, "")
    assert (run.output, run.exit_code, (run.ended - run.started).seconds) == ("1 failed", 1, 1)
    assert (plan.todos, plan.output) == ((Todo(text="Fix the sum", status="done"),), "")
    assert (task.output, task.subagent.agent, story(task.subagent)) == (
        "There are none.",
        "explore",
        ["search total: completed"],
    )
    assert [call.args for call in found] == [{}] * 5


def test_version_2():
    transcript = read_one(EXPORT.with_name("version-2.json"), "opencode")
    assert story(transcript) == [
        "> Test it.",
        "run pytest: completed",
        "read a.py: error",
        "It passes.",
        "[shell] ls cart.py",
        "[compaction] Tests pass.",
    ]
    assert [call.output for call in calls(transcript)] == ["1 passed", "No such file"]
    assert (transcript.title, transcript.cwd, transcript.models) == ("", "/srv/shop", ("gpt-5",))
    assert parts(transcript, File, UserMessage)[0].data


def test_an_answer_in_place_of_a_title_is_no_title(log):
    answer = ("I will begin by reading the cart's code. " * 3)[:97] + "..."
    assert log(message("user", "Fix the cart."), title=answer).title == ""
    assert log(message("user", "Fix the cart."), title="Cart totals...").title == "Cart totals..."


def test_a_childs_export_joins_its_parent_and_is_a_page_only_without_it(tmp_path):
    messages = message("user", "Find other callers."), message("assistant", "There are none.")
    child = write(tmp_path / "ses_2.json", export(*messages, id="ses_2", parentID="ses_1"))
    assert prompts(read_one(child, "opencode")) == ["Find other callers."]
    parent = write(tmp_path / "ses_1.json", json.loads(EXPORT.read_bytes()))
    assert story(calls(read_one(parent, "opencode"))[-1].subagent) == ["There are none."]
    assert is_side_file(child, tmp_path)


def test_undone_messages_do_not_show(log):
    half = message("assistant", "One.", {"id": "p", "type": "text", "text": "More."}, id="b")
    messages = message("user", "One?", id="a"), half, message("user", "Two?", id="c"), message("assistant", "Two.")
    transcript = log(*messages, revert={"messageID": "c"})
    assert (story(transcript), transcript.rewound) == (["> One?", "One.", "More."], 1)
    assert story(log(*messages, revert={"messageID": "b", "partID": "p"})) == ["> One?", "One."]


def test_notices(log):
    escape = {"type": "text", "text": "The following tool was executed by the user", "synthetic": True}
    transcript = log(
        message("user", escape),
        message("assistant", tool("bash", {"command": "ls"}, output="a.py")),
        message("user", {"type": "subtask", "command": "review", "prompt": "HIDDEN"}),
        message("assistant", error={"name": "MessageAbortedError"}),
        message("assistant", error={"name": "APIError", "data": {"message": "Overloaded"}}),
        message("assistant", {"type": "hologram"}, finish="length"),
        message("assistant", "So far.", summary=True),
        message("hologram"),
        message("user", {"type": "gesture"}),
        warnings=3,
    )
    assert story(transcript) == [
        "[shell] ls a.py",
        "[command] /review",
        "[interrupted]",
        "[error] Overloaded",
        "[error] The reply reached the output limit",
        "[compaction] So far.",
    ]


def test_a_running_call_leaves_the_turn_unfinished(log):
    transcript = log(message("assistant", tool("bash", {"command": "make"}, status="running")))
    assert (story(transcript), transcript.finished) == (["run make: None"], False)


@pytest.mark.parametrize(
    ("error", "status", "output"),
    [
        ("Error: The user rejected permission to use this specific tool call.", "declined", ""),
        (
            "The user rejected permission to use this specific tool call with the following feedback: No",
            "declined",
            "No",
        ),
        ("Tool execution aborted", "interrupted", ""),
        ("No such file", "error", "No such file"),
    ],
)
def test_refusals_and_interrupts_are_not_failures(call, error, status, output):
    run = call("bash", {"command": "make"}, status="error", error=error)
    assert (run.status, run.output) == (status, output)


@pytest.mark.parametrize(
    ("note", "status"), [("User aborted the command", "interrupted"), ("exceeded timeout", "error")]
)
def test_a_command_that_did_not_end_is_not_completed(call, note, status):
    run = call("bash", {"command": "make"}, output=f"cc\n\n<bash_metadata>\n{note}\n</bash_metadata>")
    assert (run.status, run.output) == (status, f"cc\n\n{note}")


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        (
            "<file>\n00001| </file>\n00002| \n00003| (b)\n\n(End of file - total 3 lines)\n</file>",
            ("</file>\n\n(b)", False),
        ),
        ("<path>a</path>\n<content>\n\n(End of file - total 0 lines)\n</content>", ("", False)),
        ("<path>a</path>\n<content>1: a\n\n(Output capped at 50 KB. Showing lines 1-1.)\n</content>", ("a", True)),
        ("plain", ("plain", False)),
    ],
)
def test_a_read_loses_its_wrapper(call, output, expected):
    read = call("read", {"filePath": "a"}, output=output)
    assert (read.output, read.truncated) == expected


@pytest.mark.parametrize(
    "output",
    ["<path>src</path>\n<type>directory</type>\n<entries>\na.py\n</entries>", "Read directory src, entries 1-1\na.py"],
)
def test_listing_a_folder_is_not_reading_a_file(call, output):
    listing = call("read", {"filePath": "src"}, output=output)
    assert (listing.kind, listing.target, listing.output) == ("search", "src", "a.py")


def test_a_whole_file_is_read_to_its_last_line(call):
    read = call("read", {"filePath": "a"}, output="<file>\n00001| a\n00002| \n\n(End of file - total 2 lines)\n</file>")
    assert (read.last_line, read.total_lines) == (1, 1)


def test_an_image_that_was_read_is_kept(call):
    read = call(
        "read", {"filePath": "a.gif"}, output="Image read", attachments=[{"url": "data:image/gif;base64,R0lGODlh"}]
    )
    assert (read.output, read.files[0].media_type) == ("", "image/gif")


def test_a_patch_says_what_happened_to_each_file(call):
    files = [
        {"filePath": "a", "type": "move", "movePath": "b", "diff": "@@ -4 +4 @@\n-x\n+y"},
        {"filePath": "c", "type": "delete"},
    ]
    output = "Success. Updated the following files:\nM b\nD c\n\nLSP errors"
    patch = call("apply_patch", {}, output=output, metadata={"files": files})
    assert [(c.path, c.action, c.moved_to, c.added) for c in patch.changes] == [
        ("a", "update", "b", 1),
        ("c", "delete", "", 0),
    ]
    assert patch.output == "LSP errors"


def test_writing_over_a_file_does_not_add_one(call):
    assert call("write", {"filePath": "a", "content": "x"}, metadata={"exists": True}).changes[0].action == "update"


def test_other_tools(call):
    question = call("question", {"questions": [{"question": "Which?"}]}, metadata={"answers": [["A", "B"]]})
    assert question.questions == (Question(text="Which?", answer="A, B"),)
    skill = call("skill", {"name": "review"}, output="HIDDEN")
    assert (skill.target, skill.output) == ("review", "")
    assert call("invalid", {"tool": "x"}, output="Bad arguments").status == "error"


def test_every_prompt_passage_and_call_of_the_corpus_shows_once(corpus):
    paths = sorted(corpus.glob("opencode/*/*"))
    assert paths
    for path in paths:
        messages = [m for m in json.loads(path.read_bytes())["messages"] if m["info"].get("summary") is not True]
        found = [(m["info"]["role"], part) for m in messages for part in m["parts"] if not part.get("synthetic")]
        texts = [(role, part["text"]) for role, part in found if part["type"] == "text" and part["text"].strip()]
        transcript = read_one(path, "opencode")
        assert prompts(transcript) == [text for role, text in texts if role == "user"]
        assert passages(transcript) == [text for role, text in texts if role == "assistant"]
        assert [c.tool_name for c in calls(transcript)] == [part["tool"] for _, part in found if "tool" in part]
        assert all(c.first_line for c in calls(transcript) if c.kind == "read" and c.output)


def test_a_child_that_its_parent_never_names_has_a_page(tmp_path):
    write(tmp_path / "ses_1.json", export(message("user", "Hi")))
    child = write(tmp_path / "ses_2.json", export(message("user", "Look."), id="ses_2", parentID="ses_1"))
    assert prompts(read_one(child, "opencode")) == ["Look."]


@pytest.mark.parametrize("gap", ["", "\n"])
def test_the_line_that_export_prints_first_is_no_damage(tmp_path, gap):
    (tmp_path / "a.json").write_text(f"Exporting session: ses_1{gap}{json.dumps(export(message('user', 'Hi')))}")
    assert prompts(read_one(tmp_path / "a.json", "opencode")) == ["Hi"]


def test_subagents_past_the_limit_on_depth_are_warned_of(tmp_path):
    for level in range(10):
        task = tool("task", {"prompt": "Go on."}, metadata={"sessionId": f"ses_{level + 1}"})
        write(tmp_path / f"ses_{level}.json", export(message("assistant", task), id=f"ses_{level}"))
    transcript, depth = read_one(tmp_path / "ses_0.json", "opencode", 1), 0
    while transcript := calls(transcript)[0].subagent:
        depth += 1
    assert depth == 8

import json
from datetime import UTC, datetime

import pytest

from ssg.model import File, Hunk, Question, Reasoning, Source, Todo, Usage, UserMessage
from tests.readers.helpers import (
    FIXTURES,
    calls,
    is_side_file,
    parts,
    passages,
    prompts,
    read_one,
    records,
    story,
    write,
)

FOLDER = FIXTURES / "gemini-cli"
HEADER = {"sessionId": "s", "projectHash": "0"}
SNAPSHOT = (
    "<scratchpad>HIDDEN</scratchpad><state_snapshot>\n  <overall_goal>\n    Count.\n  </overall_goal></state_snapshot>"
)
COMPACTION = "[compaction] **Overall goal**\n\nCount."


def user(id, *texts):
    return {"id": id, "type": "user", "content": [{"text": text} for text in texts]}


def reply(id, content):
    return {"id": id, "type": "gemini", "content": content}


def copy(id, text):
    return reply(id, [{"text": text}])


def context(*messages):
    return {"$set": {"messages": list(messages)}}


CONTEXT = user("c", "<session_context>HIDDEN</session_context>")
START = [context(CONTEXT), user("u1", "One?"), reply("g1", "One."), user("u2", "Two?"), reply("g2", "Two.")]
SO_FAR = ["> One?", "One.", "> Two?", "Two."]
COMPRESSED = [
    user("x1", SNAPSHOT),
    copy("x2", "Got it. Thanks for the additional context!"),
    user("x3", "Two?"),
    copy("x4", "Two."),
]


@pytest.fixture
def log(tmp_path):
    return lambda *lines, warnings=0: read_one(write(tmp_path / "a.jsonl", HEADER, *lines), "gemini-cli", warnings)


@pytest.fixture
def call(log):
    def run(name, args, output, key="output", **fields):
        result = [{"functionResponse": {"response": {key: output}}}]
        record = {"name": name, "args": args, "status": "success", "result": result} | fields
        return calls(log(reply("g", "") | {"toolCalls": [record]}))[0]

    return run


def test_a_log_of_updates_shows_each_message_once():
    transcript = read_one(FOLDER / "session.jsonl", "gemini-cli")
    assert story(transcript) == [
        "> Fix the total.",
        "(**Finding the sum**\n\nIt skips an item.)",
        "Let me look.",
        "read cart.py: completed",
        "edit cart.py: completed",
        "run pytest: error",
        "plan : completed",
        "subagent Find other callers.: completed",
        "The total is fixed.",
    ]
    assert (transcript.title, transcript.cwd, transcript.models) == (
        "Fix the cart total",
        "/srv/shop",
        ("gemini-3-pro",),
    )
    assert transcript.usage == Usage(input_tokens=300, cached_tokens=140, output_tokens=35)
    assert transcript.started == datetime(2026, 3, 1, 10, tzinfo=UTC)
    assert "HIDDEN" not in repr(transcript)


def test_calls_fill_the_typed_fields():
    found = read, edit, run, plan, _ = calls(read_one(FOLDER / "session.jsonl", "gemini-cli"))
    assert read.output == "def total(items):\n    return sum(items[1:])"
    assert (read.first_line, read.last_line, read.total_lines, read.truncated) == (7, 8, 20, False)
    text = " def total(items):\n-    return sum(items[1:])\n+    return sum(items)"
    assert edit.changes[0].hunks == (Hunk(text=text, old_start=7, new_start=7),)
    assert (run.output, run.exit_code, run.intent, (run.ended - run.started).seconds) == (
        "1 failed",
        1,
        "Run the tests.",
        2,
    )
    assert plan.todos == (Todo(text="Fix the sum", status="done"), Todo(text="Fix the test", status="active"))
    assert [call.args for call in found] == [{}] * 5


def test_a_subagent_is_nested_and_has_no_page():
    call = calls(read_one(FOLDER / "session.jsonl", "gemini-cli"))[-1]
    assert (call.output, call.subagent.agent) == ("There are none.", "investigator")
    assert story(call.subagent) == ["search total: completed", "other : completed"]
    assert "There are none." not in repr(call.subagent)
    assert is_side_file(FOLDER / "s1" / "child.jsonl", FOLDER)


def test_a_subagent_outside_the_input_is_not_read(tmp_path):
    write(tmp_path / "other.jsonl", HEADER, reply("g", "HIDDEN"))
    record = {"name": "invoke_agent", "agentId": "../../other"}
    path = write(tmp_path / "content" / "a.jsonl", HEADER, reply("g", "") | {"toolCalls": [record]})
    assert calls(read_one(path, "gemini-cli"))[0].subagent is None


def test_the_document_form_has_attachments_refusals_interrupts_and_errors():
    transcript = read_one(FOLDER / "document.json", "gemini-cli")
    assert story(transcript) == [
        "> Match @notes.md",
        "Writing it.",
        "edit /srv/shop/web/a.css: completed",
        "run git push: declined",
        "> Build it.",
        "run make: interrupted",
        "[interrupted]",
        "> Just explain.",
        "(**Later**)",
        "It is teal.",
        "> Thanks.",
        "[error] Overloaded",
    ]
    notes, image = parts(transcript, File, UserMessage)
    assert (notes.name, notes.text, image.data[:4]) == ("notes.md", "Use teal.", b"\x89PNG")
    assert calls(transcript)[0].changes[0].action == "add"
    assert transcript.cwd == "/srv/shop"


@pytest.mark.parametrize(
    "compression",
    [[context(CONTEXT, *COMPRESSED)], [*COMPRESSED, {"$patch": {"removeIds": ["u1", "g1", "u2", "g2"]}}]],
    ids=["replaced", "patched"],
)
def test_compression_keeps_the_history_and_repeats_none_of_it(log, compression):
    transcript = log(*START, *compression, user("u3", "Two?"), context(CONTEXT, *COMPRESSED, user("u3", "Two?")))
    assert story(transcript) == [*SO_FAR, COMPACTION, "> Two?"]


def test_history_written_again_under_new_ids_shows_once(log):
    again = [user("y1", "<session_context>", SNAPSHOT), user("y2", "Two?"), copy("y3", "Two.")]
    transcript = log(*START, context(CONTEXT, *COMPRESSED), user("u3", "Three?"), *again, context(*again))
    assert story(transcript) == [*SO_FAR, COMPACTION, "> Three?"]


def test_a_prompt_that_failed_stays_although_the_context_drops_it(log):
    error = {"id": "e", "type": "error", "content": "[API Error: Overloaded]"}
    transcript = log(*START, user("u3", "Three?"), context(CONTEXT, *START[1:]), error)
    assert story(transcript) == [*SO_FAR, "> Three?", "[error] Overloaded"]


def test_a_saved_chat_that_is_loaded_shows(log):
    assert story(log(context(CONTEXT, user("u1", "One?"), copy("g1", "One.")))) == SO_FAR[:2]


def test_a_rewind_takes_back_prompts(log):
    transcript = log(*START, {"$rewindTo": "u2"}, context(user("u1", "One?"), copy("g1", "One.")), user("u3", "Six?"))
    assert (story(transcript), transcript.rewound) == (["> One?", "One.", "> Six?"], 1)


def test_a_rewind_to_a_copy_takes_back_its_original(log):
    transcript = log(*START, context(CONTEXT, *COMPRESSED), user("u3", "Three?"), {"$rewindTo": "x3"})
    assert (story(transcript), transcript.rewound) == (SO_FAR[:2], 2)


def test_only_what_was_typed_is_a_prompt(log):
    shell = "I ran the following shell command:\n```sh\nls\n```\n\nThis produced the following result:\n```\na.py\n```"
    transcript = log(
        user("1", "<hook_context>HIDDEN</hook_context>"),
        user("2", "Here is the user's editor context as a JSON object. HIDDEN"),
        user("3", "HIDDEN expansion") | {"displayContent": "/review"},
        user("4", "Go on.", "\n<system_note>HIDDEN</system_note>"),
        user("5", shell),
        {"id": "6", "type": "info", "content": "⚠️  Response truncated due to token limits."},
        {"id": "7", "type": "hologram"},
        warnings=1,
    )
    assert story(transcript) == [
        "> /review",
        "> Go on.",
        "[shell] ls a.py",
        "[error] ⚠️  Response truncated due to token limits.",
    ]


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ("Output: (empty)\nProcess Group PGID: 1", ("", 0, "completed")),
        ("Output: a\nSignal: 9\nProcess Group PGID: 1", ("a\nSignal: 9", None, "error")),
        ("Output too large. Showing first 1 and last 9 characters.\nOutput: a\nExit Code: 3", ("a", 3, "error")),
        ("Output: a\nError: b\nExit Code: 2", ("a\nError: b", 2, "error")),
        ("Output: a\nSignal: 9", ("a\nSignal: 9", None, "error")),
        (
            "Command: x\nDirectory: (root)\nOutput: a\nError: (none)\nExit Code: 0\nSignal: (none)",
            ("a", 0, "completed"),
        ),
        ("Command: x\nDirectory: (root)\nStdout: (empty)\nStderr: b\nError: (none)\nExit Code: 1", ("b", 1, "error")),
        ("Command was cancelled by user.", ("Command was cancelled by user.", None, "interrupted")),
    ],
)
def test_shell_output_loses_its_wrapper(call, output, expected):
    run = call("run_shell_command", {"command": "x"}, output)
    assert (run.output, run.exit_code, run.status) == expected


def test_an_edit_counts_lines_that_changed_only_in_indentation(call):
    display = {
        "fileDiff": "@@ -1,1 +1,2 @@\n+if a:\n     b()",
        "originalContent": "b()\n",
        "newContent": "if a:\n    b()\n",
    }
    (change,) = call("replace", {"file_path": "a.py"}, "Done.", resultDisplay=display).changes
    assert (change.added, change.removed) == (2, 1)


def test_a_read_that_the_harness_cut_says_so(call):
    head = "IMPORTANT: The file content has been truncated.\nStatus: Showing lines 1-1 of 9 total lines.\n"
    assert call("read_file", {"file_path": "a"}, f"{head}--- FILE CONTENT (truncated) ---\nx").truncated


def test_the_older_offset_counts_from_zero(call):
    assert call("read_file", {"absolute_path": "/a", "offset": 4, "limit": 1}, "x").first_line == 5


def test_a_failure_keeps_its_message(call):
    failed = call("read_file", {"file_path": "a"}, "Not found", "error")
    assert (failed.status, failed.output, failed.first_line) == ("error", "Not found", None)
    assert call("replace", {"file_path": "a"}, "", status="error", resultDisplay="No match").output == "No match"


def test_an_image_that_was_read_is_kept(call):
    result = [
        {"functionResponse": {"response": {"output": "Binary content provided."}}},
        {"inlineData": {"data": "R0lGODlh"}},
    ]
    image = call("read_file", {"file_path": "a.gif"}, "", result=result)
    assert (image.output, image.files[0].media_type) == ("", "image/gif")


def test_a_search_lists_its_sources(call):
    output = 'Web search results for "teal":\n\nA colour.[1]\n\nSources:\n[1] Teal (colour) (https://example.com/t)'
    search = call("google_web_search", {"query": "teal"}, output)
    assert (search.output, search.sources) == (
        "A colour.[1]",
        (Source(url="https://example.com/t", title="Teal (colour)"),),
    )


def test_a_question_has_its_answer_or_is_declined(call):
    args = {"questions": [{"question": "Which?", "options": [{"label": "A"}]}]}
    assert call("ask_user", args, '{"answers": {"0": "A"}}').questions == (
        Question(text="Which?", options=("A",), answer="A"),
    )
    assert call("ask_user", args, "User dismissed ask_user dialog without answering.").status == "declined"


def test_headings_and_default_arguments_are_dropped(call):
    assert call("list_directory", {"dir_path": "."}, "Directory listing for /srv:\na.py").output == "a.py"
    assert call("replace", {"file_path": "a", "new_string": "x", "allow_multiple": False}, "Done").args == {}


def test_other_tools_name_what_they_act_on(call):
    assert call("read_many_files", {"include": ["*.py", "*.md"]}, "x").target == "*.py, *.md"
    topic = call("update_topic", {"title": "Testing", "strategic_intent": "Run it."}, "Current topic")
    assert (topic.target, topic.intent, topic.output) == ("Testing", "Run it.", "")
    skill = call("activate_skill", {"name": "review"}, "HIDDEN")
    assert (skill.target, skill.output) == ("review", "")
    assert json.loads(call("mcp_shop_count", {}, 3, "count").output) == {"count": 3}


def test_a_subagent_that_ran_out_of_turns_failed(call):
    child = call(
        "cli_help", {"question": "How?"}, "Subagent 'cli_help' finished.\nTermination Reason: MAX_TURNS\nResult:\nNo."
    )
    assert (child.kind, child.target, child.status, child.output) == ("subagent", "How?", "error", "No.")


def test_every_prompt_passage_thought_and_call_of_the_corpus_shows_once(corpus):
    paths = sorted(corpus.glob("gemini-cli/*/*"))
    assert paths
    for path in paths:
        messages = {}
        for record in json.loads(path.read_bytes())["messages"] if path.suffix == ".json" else records(path):
            if "id" in record:
                messages[record["id"]] = record
            elif "$rewindTo" in record:
                messages = dict(list(messages.items())[: list(messages).index(record["$rewindTo"])])
        typed = [m["content"][0].get("text", "").strip() for m in messages.values() if m["type"] == "user"]
        replies = [m for m in messages.values() if m["type"] == "gemini"]
        transcript = read_one(path, "gemini-cli")
        assert prompts(transcript) == [text for text in typed if text and not text.startswith("I ran the following")]
        assert passages(transcript) == [m["content"] for m in replies if m["content"].strip()]
        assert [c.tool_name for c in calls(transcript)] == [c["name"] for m in replies for c in m.get("toolCalls", [])]
        assert len(parts(transcript, Reasoning)) == len({str(t) for m in replies for t in m.get("thoughts", [])})


def test_a_subagent_that_no_call_names_has_a_page(tmp_path):
    child = write(tmp_path / "s" / "k.jsonl", HEADER | {"kind": "subagent"}, user("u", "Look."), reply("g", "Seen."))
    assert story(read_one(child, "gemini-cli")) == ["> Look.", "Seen."]
    write(tmp_path / "session.jsonl", HEADER, *START)
    assert not is_side_file(child, tmp_path)

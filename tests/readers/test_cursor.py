from datetime import UTC, datetime

import pytest

import ssg
from ssg.model import File, Hunk, Text, UserMessage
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

FOLDER = FIXTURES / "cursor"


def message(role, *blocks):
    return {
        "role": role,
        "message": {"content": [{"type": "text", "text": b} if isinstance(b, str) else b for b in blocks]},
    }


def use(name, input):
    return message("assistant", {"type": "tool_use", "name": name, "input": input})


@pytest.fixture
def log(tmp_path):
    return lambda *lines, warnings=0: read_one(write(tmp_path / "a.jsonl", *lines), "cursor", warnings)


def test_calls_without_results_are_completed():
    transcript = read_one(FOLDER / "session.jsonl", "cursor")
    assert story(transcript) == [
        "> Fix the total.",
        "Let me look.",
        "read /srv/shop/cart.py: completed",
        "edit /srv/shop/cart.py: completed",
        "run pytest: completed",
        "subagent Find other callers.: completed",
        "The total is fixed.",
    ]
    assert calls(transcript)[1].changes[0].hunks == (Hunk(text="-sum(items[1:])\n+sum(items)"),)
    assert (transcript.started, transcript.finished) == (datetime(2026, 3, 1, 10, tzinfo=UTC), True)
    assert [part.final for part in parts(transcript, Text)] == [False, True]
    assert "HIDDEN" not in repr(transcript)


def test_a_subagent_is_found_by_its_prompt_and_has_no_page():
    child = calls(read_one(FOLDER / "session.jsonl", "cursor"))[-1].subagent
    assert (child.agent, story(child)) == ("explore", ["search total: completed", "There are none."])
    assert is_side_file(FOLDER / "subagents" / "child.jsonl", FOLDER)


def test_each_subagent_log_joins_one_call(log, tmp_path):
    for name in "ab":
        write(tmp_path / "subagents" / f"{name}.jsonl", message("user", "Look."), message("assistant", name))
    transcript = log(*[use("Task", {"prompt": "Look."})] * 3)
    assert [call.subagent and story(call.subagent) for call in calls(transcript)] == [["a"], ["b"], None]


def test_only_a_name_that_cursor_gave_is_the_id(tmp_path):
    key = "0a1b2c3d-0000-4000-8000-000000000000"
    assert [read_one(write(tmp_path / f"{name}.jsonl", message("user", "Hi")), "cursor").id for name in (key, "a")] == [
        key,
        "",
    ]


@pytest.mark.parametrize(
    ("text", "typed"),
    [
        ("Plain words", "Plain words"),
        ("<timestamp>now</timestamp>\nPlain words", "Plain words"),
        ("<my_tag>Mine</my_tag>", "<my_tag>Mine</my_tag>"),
        (
            "<new_context>HIDDEN</new_context><user_query>A <user_query>b</user_query></user_query>",
            "A <user_query>b</user_query>",
        ),
    ],
)
def test_the_prompt_is_what_was_typed(log, text, typed):
    assert prompts(log(message("user", text))) == [typed]


def test_attached_images_are_named(log):
    transcript = log(
        message("user", "[Image]\n<image_files>\n1. /a/shot.png\n</image_files>\n<user_query>See</user_query>")
    )
    assert [file.name for file in parts(transcript, File, UserMessage)] == ["shot.png"]


def test_the_redaction_mark_goes_only_from_the_end(log):
    assert passages(log(message("assistant", "It prints [REDACTED]\n\n[REDACTED]"))) == ["It prints [REDACTED]"]


def test_turns_end_in_errors_and_interrupts(log):
    transcript = log(
        message("user", "One?"),
        {"type": "turn_ended", "status": "error", "error": "User aborted request"},
        message("user", "Two?"),
        {"type": "turn_ended", "status": "error", "error": "Overloaded"},
        message("user", "<system_notification>HIDDEN</system_notification>"),
        {"type": "hologram"},
        warnings=1,
    )
    assert story(transcript) == ["> One?", "[interrupted]", "> Two?", "[error] Overloaded", "[task]"]
    assert transcript.finished is False


def test_a_partial_to_do_list_is_merged(log):
    whole = {"merge": False, "todos": [{"id": "1", "content": "Fix"}, {"id": "2", "content": "Test"}]}
    transcript = log(
        use("TodoWrite", whole), use("TodoWrite", {"merge": True, "todos": [{"id": "1", "status": "completed"}]})
    )
    assert [[(todo.text, todo.status) for todo in call.todos] for call in calls(transcript)] == [
        [("Fix", "pending"), ("Test", "pending")],
        [("Fix", "done"), ("Test", "pending")],
    ]


def test_mcp_calls_and_bare_patches_are_unwrapped(log):
    mcp, patch = calls(
        log(
            use("CallMcpTool", {"server": "shop", "toolName": "count", "arguments": {"item": "tea"}}),
            use("ApplyPatch", "*** Begin Patch\n*** Add File: a.txt\n+x\n*** End Patch"),
        )
    )
    assert (mcp.target, mcp.args, patch.target, patch.args) == ("shop: count", {"item": "tea"}, "a.txt", {})


def test_thinking_and_results_are_used_if_present(log):
    transcript = log(
        message("assistant", {"type": "thinking", "thinking": "Hm."}, {"type": "tool_use", "id": "1", "name": "Shell"}),
        message("user", {"type": "tool_result", "tool_use_id": "1", "content": "No", "is_error": True}),
    )
    assert story(transcript) == ["(Hm.)", "run : error"]


def test_every_prompt_passage_and_call_of_the_corpus_shows_once(corpus):
    paths = sorted(corpus.glob("cursor/*/*.jsonl"))
    assert paths
    for path in paths:
        blocks = [(r["role"], block) for r in records(path) if "role" in r for block in r["message"]["content"]]
        typed = [
            b["text"].split("<user_query>\n")[-1].split("\n</user_query>")[0] for role, b in blocks if role == "user"
        ]
        said = [b.get("text", "").replace("[REDACTED]", "").strip() for role, b in blocks if role == "assistant"]
        transcript = read_one(path, "cursor", warnings=int("edge-cases" in path.name))
        assert prompts(transcript) == list(filter(None, typed))
        assert passages(transcript) == list(filter(None, said))
        assert [call.tool_name for call in calls(transcript)] == [b["name"] for _, b in blocks if "name" in b]


@pytest.mark.parametrize("parent", ["s/s.jsonl", "s.jsonl"])
def test_a_subagent_log_shows_either_under_a_call_or_as_a_page(tmp_path, parent):
    write(tmp_path / parent, use("Task", {"prompt": "Look."}))
    joined, twin, stray = (
        write(tmp_path / "s" / "subagents" / f"{name}.jsonl", message("user", task), message("assistant", name))
        for name, task in (("a", "Look."), ("b", "Look."), ("c", "Something else."))
    )
    assert [is_side_file(path, tmp_path) for path in (joined, twin, stray)] == [True, False, False]


def test_the_header_claims_no_edit_or_run_since_no_result_shows_one(tmp_path):
    def use(name, **args):
        return {"type": "tool_use", "name": name, "input": args}

    uses = [use("Write", path="/w/a.py", contents="x = 1"), use("Delete", path="/w/old.py")]
    uses += [use("Shell", command=line) for line in ("cat > /w/b.py <<X\ny\nX", "pytest", "git commit -qam Fix")]
    turn = (
        {"role": "user", "message": {"content": [{"type": "text", "text": "Fix the dial"}]}},
        {"role": "assistant", "message": {"content": [*uses, {"type": "text", "text": "Done."}]}},
    )
    page = ssg.render(read_one(write(tmp_path / "a.jsonl", *turn, *turn), "cursor"))
    header, _, rest = page.partition('<header class="transcript-header"')[2].partition("</header>")
    assert "Fix the dial" in header and "old.py" in rest
    assert not [claim for claim in ("a.py", "b.py", "old.py", "3 files", "pytest", "commit") if claim in header]

from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ssg.model import File, FileChange, Hunk, Question, Source, Todo
from ssg.model.diff import compare
from ssg.readers.common.builder import TranscriptBuilder
from ssg.readers.common.calls.tools import LABELS
from ssg.readers.common.content.blocks import add_blocks, block_file
from ssg.readers.common.diffs import (
    change_at,
    change_from_hunks,
    change_from_strings,
    changes_from_diff,
    changes_from_patch,
)
from ssg.readers.common.log import open_logs
from ssg.readers.common.opening.report import Report
from ssg.readers.common.reads import strip_line_numbers
from ssg.readers.common.values import parse_role, parse_time
from ssg.shell.reads import FileRead, file_read
from tests.readers.helpers import calls, outline, parts, write

GIF = "R0lGODlh"


@pytest.fixture
def report():
    return Report("log.json")


@pytest.fixture
def builder(tmp_path, report):
    return TranscriptBuilder(next(open_logs(write(tmp_path / "log.json", {}), None, report)))


@pytest.mark.parametrize(
    "value",
    [
        "2026-03-02T09:30:00Z",
        "2026-03-02 10:30:00+01:00",
        "2026-03-02T09:30:00.000000000",
        "2026/03/02 09:30",
        "02.03.2026 09:30",
        "Monday, Mar 2, 2026, 4:30 AM (UTC-5)",
        "Mon, 02 Mar 2026 09:30:00 GMT",
        "March 2, 2026 1:30 AM PST",
        1772443800,
        1772443800_000,
        1772443800_000_000_000,
        "1772443800.0",
    ],
)
def test_times_are_read_in_any_spelling(value):
    assert parse_time(value) == datetime(2026, 3, 2, 9, 30, tzinfo=UTC)


@pytest.mark.parametrize("value", [None, True, 0, -1e99, 10**400, "", "soon", "10:30", "0001-01-01T00:00:00Z", [], {}])
def test_what_is_no_time_is_none(value):
    assert parse_time(value) is None


def test_an_ambiguous_date_is_a_warning_not_a_guess(builder, report):
    builder.at(4, time="01/02/2026 09:30")
    assert builder.time is None and "day and month" in report.problems()[0].message


def test_roles_are_read_in_any_spelling():
    names = ["Human", " ＵSER:", "AI", "gpt", "developer", "tool_result", "narrator", None]
    expected = ["user", "user", "assistant", "assistant", "system", "tool", "", ""]
    assert [parse_role(name) for name in names] == expected


def test_results_pair_with_the_latest_calls_that_wait(builder):
    builder.call("stale", call_id="0")
    builder.user("Go on")
    for name in "ab":
        builder.call(name, call_id="0")
    builder.result("0", "A"), builder.result("0", "B")
    for name in "cd":
        builder.call(name)
    builder.result("", "C"), builder.result(None, "D"), builder.result("9", "E", name="orphan")
    found = [(call.tool_name, call.output) for call in calls(builder.finish())]
    assert found == [("stale", ""), ("a", "A"), ("b", "B"), ("c", "C"), ("d", "D"), ("orphan", "E")]


def test_chunks_join_and_empty_thinking_ends_nothing(builder):
    for chunk in ("One", " ", "two"):
        builder.at()
        builder.thinking(" ", join=True)
        builder.text(chunk, join=True)
    builder.call("x")
    assert outline(builder.finish(results_recorded=False)) == ["text: One two", "x: completed"]


def test_a_malformed_record_is_a_warning(builder, report):
    with builder.log.guard(7):
        raise KeyError("private")
    assert [(problem.line, problem.message) for problem in report.problems()] == [
        (7, "skipped a malformed record (KeyError).")
    ]


def change(path, text, **more):
    return (change_from_hunks(path, [Hunk(text=text, **more)], "add" if more else "update"),)


@pytest.mark.parametrize(
    ("name", "args", "expected"),
    [
        ("read", '{"filePath": "a", "limit": 5}', {"kind": "read", "target": "a", "args": {"limit": 5}}),
        ("str_replace_editor", {"command": "view", "path": "a"}, {"kind": "read", "target": "a"}),
        ("open", {"account": 7}, {"kind": "other", "args": {"account": 7}}),
        ("Glob", {"glob_pattern": "*.py"}, {"kind": "search", "target": "*.py"}),
        ("shell", {"command": ["/bin/zsh", "-lc", "make"]}, {"kind": "run", "target": "make", "args": {}}),
        ("shell", {"command": ["echo", "a b"]}, {"target": "echo 'a b'"}),
        ("exec_command", {"cmd": "sed -n '5,9p' a"}, {"kind": "run", "target": "sed -n '5,9p' a"}),
        ("Write", {"path": "a", "contents": "x\n"}, {"changes": change("a", "+x", new_start=1), "args": {}}),
        ("edit", {"path": "a", "edits": [{"oldText": "x", "newText": "y"}]}, {"changes": change("a", "-x\n+y")}),
        ("ApplyPatch", "*** Update File: a\n@@\n-x\n+y", {"target": "a", "changes": change("a", "-x\n+y"), "args": {}}),
        ("Delete", {"path": "a"}, {"changes": (FileChange(path="a", action="delete"),)}),
        (
            "update_plan",
            {"plan": [{"step": "A", "status": "in_progress"}]},
            {"todos": (Todo(text="A", status="active"),)},
        ),
        ("question", {"question": "Go?", "options": ["Yes"]}, {"questions": (Question(text="Go?", options=("Yes",)),)}),
        ("mcp__jira__new", {"description": "Body"}, {"kind": "other", "intent": "", "args": {"description": "Body"}}),
        ("mystery", "not json", {"args": {"input": "not json"}}),
    ],
)
def test_arguments_move_into_typed_fields(builder, name, args, expected):
    builder.call(name, args).set(status="completed", output="text")
    (call,) = calls(builder.finish())
    assert {field: getattr(call, field) for field in expected} == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("     9→a\n    10→\tb", ("a\n\tb", 9)),
        ("1\t a\n2\n3\tb\n", (" a\n\nb", 1)),
        ("00001| a\n00002|\n00003|   b\n\n(End of file)", ("a\n\n  b", 1)),
        ("[File: a (2 lines total)]\n1:a\n2:  b", ("a\n  b", 1)),
        ("1\tapple\n5\tpear", None),
        ("12:30 lunch", None),
        ("1: one\nand prose", None),
        ("", None),
    ],
)
def test_line_numbers_are_taken_off_only_where_they_are_that(text, expected):
    assert strip_line_numbers(text) == (expected or (text, None))


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("cat 'my file.py'", FileRead("my file.py", 1, most=float("inf"))),
        ("sed -n '10,$p' a", FileRead("a", 10, most=float("inf"))),
        ("nl -ba a | sed -n '3,4p'", FileRead("a", 3, numbered=True)),
        ("head -20 a", FileRead("a", 1)),
        ("tail -n +7 a", FileRead("a", 7)),
        ("tail -5 a", FileRead("a")),
        ("sed -n '1,5p;9,12p' a", FileRead("a")),
        *((command, None) for command in ("cat a b", "cat > a", "cat *.py", "sed -i 1d a", "cat a | sh", "cat")),
        *((command, None) for command in ("cat a && rm a", "cat 'a", "cat $(ls)", "sed -n '1p;w b' a", "")),
    ],
)
def test_only_a_command_that_prints_one_file_is_a_read(command, expected):
    assert file_read(command) == expected


def test_every_hunk_of_a_placed_replacement_has_its_numbers():
    middle = "\n".join("cdefghij")
    hunks = change_at("a", f"a\n{middle}\ny", f"b\nb\n{middle}\nz", 10, 20).hunks
    assert [(hunk.old_start, hunk.new_start) for hunk in hunks] == [(10, 20), (16, 27)]


def test_a_unified_diff_is_split_by_its_counts():
    diff = (
        "diff --git a/q.sql b/r.sql\n--- a/q.sql\n+++ b/r.sql\n@@ -3,2 +3,2 @@\n\n--- old\n+++ new\n\\ No newline\n"
        "--- /dev/null\n+++ b/n\n@@ -0,0 +1 @@\n+x\n--- a/gone\n+++ /dev/null\n@@ -1 +0,0 @@\n-y\n"
    )
    moved, added, deleted = changes_from_diff(diff)
    hunk = Hunk(text=" \n--- old\n+++ new", old_start=3, new_start=3)
    assert moved == FileChange(path="q.sql", moved_to="r.sql", hunks=(hunk,), added=1, removed=1)
    assert [(each.path, each.action) for each in (added, deleted)] == [("n", "add"), ("gone", "delete")]


def test_a_patch_may_add_move_and_delete():
    patch = (
        "*** Begin Patch\n*** Add File: a\n+x\n*** Update File: b\n*** Move to: c\n@@ f\n-1\n+2\n*** Delete File: d\n"
    )
    found = [(each.path, each.action, each.moved_to, each.added) for each in changes_from_patch(patch)]
    assert found == [("a", "add", "", 1), ("b", "update", "c", 1), ("d", "delete", "", 0)]


@given(*[st.lists(st.sampled_from("abcdefgh"), max_size=12)] * 2)
def test_a_diff_holds_both_texts(old, new):
    lines = compare(old, new)
    assert [text for sign, text in lines if sign != "+"] == old
    assert [text for sign, text in lines if sign != "-"] == new


def test_a_long_file_of_repeated_lines_keeps_what_did_not_change():
    old = [str(number % 7) for number in range(50_000)]
    new = ["changed" if number % 1000 == 1 else line for number, line in enumerate(old)]
    assert sum(sign != " " for sign, _ in compare(old, new)) == 100


def test_an_added_block_is_not_split_by_its_blank_line():
    lines = compare(["a", "", "z"], ["b", "", "c", "", "z"])
    assert "".join(sign for sign, _ in lines) == "-+++  "


def test_two_whole_files_give_only_what_changed():
    old = [f"line {number}" for number in range(3000)]
    new = [*old[:10], "first", *old[11:2900], "last", *old[2901:]]
    found = change_from_strings("a", "\n".join(old), "\n".join(new))
    assert (found.added, found.removed, [hunk.text.count("\n") + 1 for hunk in found.hunks]) == (2, 2, [8, 8])


@pytest.mark.parametrize(
    ("block", "expected"),
    [
        ({"type": "image", "data": GIF, "mimeType": "image/png"}, File(media_type="image/gif", data=b"GIF89a")),
        ({"type": "input_image", "image_url": f"data:;base64,{GIF}"}, File(media_type="image/gif", data=b"GIF89a")),
        ({"type": "image_url", "image_url": {"url": "https://example.com/a"}}, File(url="https://example.com/a")),
        ({"type": "file", "url": "data:image/svg+xml,%3Csvg/>"}, File(media_type="image/svg+xml", text="<svg/>")),
        ({"type": "file", "url": "file:///srv/a%20b.png"}, File(name="a b.png")),
        ({"type": "document", "source": {"type": "text", "data": "Notes"}}, File(text="Notes")),
        ({"type": "document", "title": "a.pdf", "source": {"data": "JVBERi0="}}, File(name="a.pdf")),
        ({"type": "image", "data": "é"}, File()),
        ({"type": "text"}, None),
    ],
)
def test_only_raster_images_keep_their_bytes(block, expected):
    assert block_file(block) == expected


def test_a_server_side_search_gives_sources(builder):
    found = [{"type": "web_search_result", "url": "https://example.com/", "title": "Example"}]
    blocks = [
        {"type": "server_tool_use", "id": "1", "name": "web_search", "input": {"query": "example"}},
        {"type": "web_search_tool_result", "tool_use_id": "1", "content": found},
        {"type": "redacted_thinking"},
        {"type": "text", "text": "Found.", "citations": found},
    ]
    add_blocks(builder, blocks)
    call, _, cited = parts(builder.finish())
    assert call.sources == (Source(url=cited.url, title="Example"),)


def test_every_label_is_short_enough_for_a_theme_to_show_as_one():
    assert max(map(len, LABELS.values())) <= 30


def test_a_line_that_a_patch_removes_and_adds_again_is_no_change():
    [change] = changes_from_patch("*** Update File: a.py\n@@\n-def f():\n-    a()\n+def f():\n+    b()\n")
    assert (change.added, change.removed, change.hunks[0].text) == (1, 1, " def f():\n-    a()\n+    b()")

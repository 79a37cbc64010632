from itertools import combinations_with_replacement

import pytest

from ssg.model import File, Source
from ssg.testing import agent, ask, notice, read, run, think, user

A, B, C, D = (read(f"{name}.py") for name in "abcd")
ERROR_MARK = '[aria-label="Failed to read one or more files"]'


def test_two_or_more_reads_in_a_row_are_one_group_also_across_messages(render):
    (group,) = render(user("Go"), agent(A), agent(B, C), agent("Done")).read_groups
    assert (group.label, group.paths) == ("Read 3 files", ["a.py", "b.py", "c.py"])


def test_a_group_counts_different_paths(turn):
    (group,) = turn(A, B, A).read_groups
    assert (group.label, group.paths) == ("Read 2 files", ["a.py", "b.py", "a.py"])
    assert turn(read("x/a.py"), read("y/a.py")).read_groups[0].label == "Read 2 files"


@pytest.mark.parametrize("path", ["retry.py", "src/net/retry.py", "C:\\src\\retry.py"])
def test_reads_of_one_path_are_parts(turn, path):
    assert turn(*[read(path)] * 4).read_groups[0].label == "Read retry.py (4 parts)"


def test_a_lone_read_is_an_ordinary_call(turn):
    shown = turn(A, run("ls"), B)
    assert shown.read_groups == []
    assert len(shown.select("details.tool[data-tool=Read]")) == 2


@pytest.mark.parametrize(
    "between",
    [
        agent("Text"),
        agent(think("Hm")),
        agent(Source(url="https://example.com/")),
        agent(File(name="notes.txt")),
        agent(run("ls")),
        agent(run("ls", status=None)),
        agent(ask("Which?", "Red")),
        user("Wait"),
        notice("compaction"),
    ],
    ids=["text", "thinking", "source", "file", "tool", "unanswered-tool", "question", "prompt", "notice"],
)
def test_anything_else_ends_a_group(render, between):
    page = render(user("Go"), agent(A, B), between, agent(C, D))
    assert [group.paths for group in page.read_groups] == [["a.py", "b.py"], ["c.py", "d.py"]]


def test_an_open_group_shows_each_path_and_content_with_no_further_fold(turn):
    (group,) = turn(read("a.txt", "one\n" * 1000), read("b.txt", "two")).read_groups
    assert ["one" in first.get_text() for first in group.select(".read-file pre")] == [True, False]
    assert "two" in group.reads[1].text
    assert group.select("details") == []


def test_a_read_without_a_path_is_called_file_and_counts_on_its_own(turn):
    (group,) = turn(read(), read(), read("file")).read_groups
    assert (group.label, group.paths) == ("Read 3 files", ["file"] * 3)
    assert len(group.select(".read-path[data-unknown]")) == 2


@pytest.mark.parametrize(
    ("first", "other"), list(combinations_with_replacement([None, "error", "interrupted", "declined", "completed"], 2))
)
def test_a_group_has_the_first_state_that_any_read_has(turn, first, other):
    (group,) = turn(read("a.py", status=other), read("b.py", status=first), finished=False).read_groups
    assert group.status == (first or "running")
    assert [each.status for each in group.reads] == [other or "running", first or "running"]
    assert group.label == ("Read 2 files" if first else "Reading 2 files…")


def test_running_parts_say_so(turn):
    assert turn(A, read("a.py", status=None), finished=False).read_groups[0].label == "Reading a.py (2 parts)…"


def test_a_failed_read_shows_its_own_message_or_else_a_fallback(turn):
    (group,) = turn(read("a.py", "No such file", failed=True), read("b.py", failed=True), C).read_groups
    assert "No such file" in group.reads[0].text
    assert ["Failed to read file" in each.text for each in group.reads] == [False, True, False]
    assert len(group.select(f"summary {ERROR_MARK}")) == 1
    assert "Failed to read file" in turn(read("a.py", failed=True)).calls[0].text


def test_a_group_without_failures_has_no_error_mark(turn):
    assert turn(A, read("b.py", status="declined")).select(ERROR_MARK) == []

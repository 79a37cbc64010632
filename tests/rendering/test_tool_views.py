import pytest
from hypothesis import given
from hypothesis import strategies as st

from ssg.model import File, FileChange, Hunk, Source, Todo
from ssg.rendering import listings
from ssg.rendering.gallery.parts import chart
from ssg.testing import agent, edit, read, run, search, subagent, tool
from tests.rendering.helpers import soup, turn, words


def lines(count, start=1):
    return "\n".join(f"line {number}" for number in range(start, start + count))


def test_a_read_has_real_line_numbers_outside_its_text_and_says_what_part_it_is():
    page = turn(
        read("/srv/app/a.py", "def f():\n\treturn  1", first_line=40, last_line=41, total_lines=90, truncated=True)
    )
    assert words(page.select_one(".tool > summary")) == "Read a.py"
    assert words(page.select_one(".read-range")) == "lines 40–41 of 90, cut short"
    assert page.select_one("pre")["data-lines"] == "40\n41"
    assert page.select_one("pre").get_text() == "def f():\n\treturn  1"
    assert [span.text for span in page.select("pre .k")] == ["def", "return"]


def test_a_diff_has_counts_signs_and_the_numbers_of_each_side():
    hunks = (Hunk(text=" a\n-b\n+c\n+d", old_start=5, new_start=7), Hunk(text="-e", old_start=20, new_start=23))
    page = turn(
        tool("Edit", kind="edit", changes=(FileChange(path="/srv/app/x.txt", hunks=hunks, added=2, removed=2),))
    )
    assert words(page.select_one(".tool > summary")) == "Edited x.txt +2 −2"
    assert page.select_one("pre")["data-lines"].split("\n") == ["7", "6", "8", "9", "", "20"]
    assert [block.text for block in page.select(".tool ins, .tool del")] == ["-b\n", "+c\n+d\n", "-e\n"]


def test_a_command_shows_its_colours_its_last_progress_and_its_exit_code():
    page = turn(run("cd /srv/app && make\nmake test", "10%\r100%\n\x1b[31m**bad**\x1b[0m", failed=True, exit_code=2))
    assert words(page.select_one(".tool > summary")) == "Ran make … 1 failed"
    command, output = page.select("pre")
    assert command.get_text() == "cd /srv/app && make\nmake test"
    assert output.get_text() == "100%\n**bad**"
    assert output.select_one(".fg1").text == "**bad**"
    assert words(page.select_one(".exit-code")) == "Exit code 2"


def test_code_that_is_run_is_coloured_as_its_own_language():
    assert turn(run("import os", language="python")).select_one("pre.script .k").text == "import"


def test_search_hits_are_relative_to_the_project():
    page = turn(search("TODO", "/srv/app/a.py:3\n/mnt/srv/app/b.py:4", args={"path": "/srv/app", "glob": "*.py"}))
    assert page.select_one("pre").get_text() == "a.py:3\n/mnt/srv/app/b.py:4"
    assert words(page.select_one(".arguments")) == "glob *.py"


def test_a_web_call_has_its_title_and_link():
    source = Source(url="https://example.org/a", title="The manual")
    page = turn(tool("WebFetch", source.url, kind="web", sources=(source, Source(url="javascript:go()", title="Bad"))))
    assert words(page.select_one(".tool > summary")) == "Fetched The manual"
    assert {link["href"] for link in page.select(".fold-body a:not(.permalink)")} == {source.url}


def test_a_todo_list_is_a_checklist():
    todos = (Todo(text="One", status="done"), Todo(text="Two", status="active"), Todo(text="Three"))
    page = turn(tool("TodoWrite", kind="plan", todos=todos))
    assert words(page.select_one(".tool > summary")) == "To-do list 1 of 3 done · Two"
    assert [mark["aria-label"] for mark in page.select(".todo-mark")] == ["done", "active", "pending"]


@pytest.mark.parametrize(("report", "times"), [("All is well.", 1), ("All is well. See the log.", 2)])
def test_a_subagent_has_task_steps_and_a_report_that_is_not_repeated(report, times):
    page = turn(subagent("Look around", agent(run("ls", failed=True), "All is well."), output=report))
    assert "Look around" in page.select_one(".task").text
    assert page.select_one(".subagent .reasoning-status").text == "1 step"
    assert page.select_one(".inner-failures").text == "1 failed inside"
    assert page.text.count("All is well.") == times


def test_an_unknown_tool_has_a_readable_name_and_a_list_of_arguments():
    args = {"title": "Bug", "labels": ["a", "b"], "rows": [{"n": 1}, 2], "extra": {"deep": None}, "empty": {}}
    page = turn(tool("mcp__tracker__createIssue", output='{"id":7}', args=args))
    assert words(page.select_one(".tool > summary")) == "Create issue (tracker) Bug"
    assert list(page.select_one(".arguments").stripped_strings) == [
        *("title", "Bug", "labels", "a, b", "rows", "n", "1", "2", "extra", "deep", "null", "empty", "{}")
    ]
    assert page.select_one("pre").get_text() == '{\n  "id": 7\n}'


@pytest.mark.parametrize(
    "text", ["{not json}", '["a", ' + "[" * 5000, '{"a":' * 500 + "[" + "1," * 20_000 + "1]" + "}" * 500]
)
def test_output_that_is_no_json_or_would_swell_stays_as_it_is(text):
    assert turn(tool("get", output=text)).select_one("pre").get_text() == text


def test_a_screenshot_loads_lazily_and_bytes_that_are_no_image_never_show():
    page = turn(
        tool("shot", files=(chart("a.png"), File(name="b.png", media_type="image/png", data=b"<svg onload=x>")))
    )
    (image,) = page.select("img")
    assert (image["loading"], image["width"], image["src"][:15]) == ("lazy", "320", "data:image/png;")
    assert words(page.select_one(".chip")) == "b.png not included"


def test_a_digest_does_not_tell_as_done_what_was_not():
    page = turn(edit("a.py", failed=True), run("rm x", status="declined"), run("ls"))
    assert page.select_one(".run-label").text == "Tried 1 edit, ran 1 command, 1 call declined"
    assert not page.select(".files-changed")


@pytest.mark.parametrize(("count", "gap"), [(20, None), (21, "⋯ 1 line left out"), (1020, "⋯ 1,000 lines left out")])
def test_long_output_keeps_its_start_and_end(count, gap):
    pre = turn(read("a.txt", lines(count), first_line=1), output_lines=20).select_one("pre")
    assert (pre.select_one(".gap") and words(pre.select_one(".gap"))) == gap
    for number, line in zip(pre["data-lines"].split("\n"), pre.get_text().split("\n"), strict=True):
        assert line == (f"line {number}" if number else gap)
    assert line == f"line {count}"


def test_one_huge_line_is_cut_too_unless_the_setting_keeps_all():
    text = "start" + "x" * 100_000 + "end"
    shown = turn(run("cat", text), output_lines=20).select("pre")[1].get_text()
    assert shown.startswith("start") and shown.endswith("end") and "96,008 characters left out" in shown
    assert turn(run("cat", text), output_lines=0).select("pre")[1].get_text() == text


@given(
    st.lists(
        st.lists(st.tuples(st.sampled_from("+- "), st.sampled_from([0, 3, 700])), min_size=1, max_size=6),
        min_size=1,
        max_size=4,
    ),
    st.integers(0, 9),
)
def test_the_gutter_of_a_diff_has_a_line_for_each_line_wherever_it_is_cut(hunks, limit):
    texts = ["\n".join(sign + "x" * length for sign, length in hunk) for hunk in hunks]
    change = FileChange(path="a", hunks=tuple(Hunk(text=text, old_start=1, new_start=1) for text in texts))
    listing = listings.diff(change, limit)
    shown = "\n".join(soup(f"<pre>{html}</pre>").pre.text for _, html in listing.blocks)
    assert shown.count("\n") == listing.numbers.count("\n")
    if not any(kind == "gap" for kind, _ in listing.blocks):
        assert shown == "\n\n".join(texts)
    assert len(shown) <= (limit or 99) * 200 + 300


@pytest.mark.parametrize(
    ("action", "labels"),
    [("add", "Wrote Writing Write"), ("update", "Edited Editing Edit"), ("delete", "Deleted Deleting Delete")],
)
def test_a_change_is_labelled_by_what_it_does_and_how_it_went(action, labels):
    change = FileChange(path="a.py", action=action)
    calls = [tool("patch", kind="edit", changes=(change,), status=status) for status in ("completed", None, "error")]
    assert [label.text for label in turn(*calls).select(".tool-label")] == labels.split()


def test_each_side_of_a_diff_keeps_its_own_count_of_lines():
    hunk = Hunk(text=" a\n-b\n-c\n+d\n e\n-f\n+g\n+h\n i", old_start=10, new_start=50)
    numbers = listings.diff(FileChange(path="a", hunks=(hunk,)), 0).numbers
    assert numbers.split() == ["50", "11", "12", "51", "52", "14", "53", "54", "55"]

from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

import ssg
from ssg.group import figures
from ssg.group.folding import fold
from ssg.model import Usage
from ssg.testing import agent, edit, plan, render, run, subagent, tool, transcript, user
from tests.rendering.helpers import soup, turn, words

START = datetime(2026, 3, 9, 22, 30, tzinfo=UTC)


def session(**settings):
    child = transcript(agent(edit("/srv/app/b.py"), "Done"), usage=Usage(input_tokens=500, output_tokens=50))
    messages = (
        user("# First **job**", time=START),
        agent(edit("/srv/app/a.py"), run("make", failed=True), tool("Task", kind="subagent", subagent=child), "Ok"),
        user("Second job", time=START + timedelta(minutes=125)),
        agent(edit("a.py", "x", "y\nz"), "Ok"),
    )
    usage = Usage(input_tokens=12_000, output_tokens=900)
    return soup(
        ssg.render(transcript(*messages, agent="Codex", models=("m1", "m2"), usage=usage, cwd="/srv/app"), **settings)
    )


def test_the_header_sums_the_session_up():
    page = session()
    assert page.h1.text == "First job"
    facts = [words(item) for item in page.select(".facts li")]
    assert facts == ["Codex", "m1, m2", "9 Mar 2026", "2 prompts", "4 tool calls", "12.5k tokens in, 950 out"]


def test_a_title_from_a_prompt_loses_its_marks_but_not_a_placeholder():
    assert render(user("See [this](https://example.org) `[redacted:x](y)`")).title == "See this [redacted:x](y)"


def test_the_header_keeps_the_totals_of_what_is_left_out_and_says_so():
    page = session(omit="tools")
    assert "4 tool calls" in words(page.select_one(".transcript-header"))
    assert words(page.select_one(".omitted")) == "Left out of this page: tools."


def test_times_are_labelled_and_name_the_day_when_it_is_another():
    assert [time.text for time in session().select(".turn time")] == ["22:30 UTC", "10 Mar 2026, 00:35 UTC"]
    assert [time.text for time in session(timezone="Asia/Tokyo").select(".turn time")] == ["07:30 JST", "09:35 JST"]


def test_files_changed_lists_each_file_and_links_to_every_edit():
    page = session()
    assert [words(row) for row in page.select(".net-diff > summary")] == [
        "a.py 2 edits prompts 1, 2",
        "b.py prompt 1 +1 −1",
    ]
    assert len(page.select(".files-changed .edits a[id]")) == 3
    for link in page.select(".files-changed a[id]"):
        assert page.find(id=link["href"][1:]).select_one("pre ins")


def test_failed_calls_are_listed_with_links_that_open_them():
    page = session()
    (row,) = page.select(".failed-calls li")
    assert row.a.text == "make"
    assert page.find(id=row.a["href"][1:]).parent["data-status"] == "error"


def test_a_title_loses_the_marks_of_the_input_box():
    assert render(user("[Image #1] Look\\\n\\\nat this")).title == "Look at this"


def test_a_mistyped_command_is_no_title():
    assert render(user("/mode"), user("/login is broken")).title == "/login is broken"


def test_the_outline_lists_the_prompts_and_what_failed_after_each():
    page = session()
    assert [words(link) for link in page.select(".outline-beside li a")] == ["1 First job 1", "2 Second job"]
    assert [link["href"][1:] for link in page.select(".outline-beside li a")] == [
        it["id"] for it in page.select(".turn-user")
    ]


def test_a_long_prompt_shows_its_start_and_a_cut_code_block_stays_code():
    page = render(user("Look:\n```python\n" + "\n".join(f"x{n} = {n}" for n in range(40)) + "\n```\nWhy?"))
    assert "x0 = 0" in page.visible_text and "x39" not in page.visible_text
    assert [len(pre.select(".n")) for pre in page.select(".prompt pre")] == [8, 32]


@given(st.lists(st.sampled_from(["", "# Head", "short", "word " * 60, "x" * 3000]), max_size=30), st.integers(2, 12))
def test_cutting_a_prompt_loses_nothing(lines, room):
    start, rest = fold("\n".join(lines), room)[:2]
    assert "".join((start + rest).split()) == "".join("".join(lines).split())
    assert start.strip() or not rest


def test_a_long_plan_is_whole_while_it_is_the_last_word():
    long = plan("\n".join(f"{n}. Step" for n in range(1, 40)))
    assert not turn(run("ls"), long).select(".card details")
    assert turn(long, run("ls"), "Done").select(".card details")


def test_ids_that_are_unsafe_or_repeated_become_unique_anchors():
    helper = subagent("Go", agent(run("ls", id="same"), id="same"), id="same")
    page = render(user("Hi", id='"><b>'), agent(run("a", id="same"), run("b", id="same--run"), helper, id="_expand"))
    ids = [element["id"] for element in page.select("[id]")]
    assert len(set(ids)) == len(ids)
    assert all(id.replace("-", "").replace("_", "").isalnum() for id in ids)


@pytest.mark.parametrize(
    ("seconds", "shown"),
    [(1.2, "1s"), (59.6, "1m"), (185, "3m 5s"), (3601, "1h"), (273600, "3d 4h"), (float("nan"), "")],
)
def test_durations(seconds, shown):
    assert figures.duration(seconds) == shown


@pytest.mark.parametrize(("number", "shown"), [(950, "950"), (1000, "1k"), (184_200, "184k"), (999_700, "1M")])
def test_large_numbers(number, shown):
    assert figures.compact(number) == shown


def test_the_outline_has_the_numbers_that_the_settings_take():
    prompts = (user("One"), user("Two"), user("Three"), user("/review it", numbered=False), user("Four"))
    page = render(*prompts, omit_turns="2")
    assert [words(link) for link in page.select(".outline-beside li a")] == ["1 One", "3 Three", "/review it", "4 Four"]
    assert words(page.select(".outline > summary")[0]) == "Prompts 4"

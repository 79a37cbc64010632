"""What helps a reader through a long session: labels, the outline, folds and titles."""

from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ssg.gate import clear
from ssg.group import header_of
from ssg.group.folding import fold
from ssg.model import Omitted
from ssg.rendering import Renderer, load_theme
from ssg.settings import Settings
from ssg.testing import agent, edit, notice, plan, read, render, run, subagent, think, tool, transcript, user
from tests.rendering.helpers import built, soup, turn, words

NIGHT = datetime(2026, 3, 9, 23, 30, tzinfo=UTC)
FILLER = "\n\n".join(f"Paragraph {number} says something." for number in range(30))


@pytest.mark.parametrize(
    ("command", "line"),
    [
        ("cd /elsewhere/x && make", "Ran make"),
        ('cd "/a b/c"; cd d\\ e &&\n  make', "Ran make"),
        ("cd /elsewhere\nmake", "Ran make"),
        ("cd /elsewhere", "Ran cd /elsewhere"),
        ("cd /elsewhere || exit", "Ran cd /elsewhere || exit"),
        ("make && cd x && ls", "Ran make && cd x && ls"),
    ],
)
def test_a_command_is_told_without_the_cd_that_leads_up_to_it(command, line):
    page = turn(run(command))
    assert words(page.select_one(".tool > summary")) == line
    assert page.select_one("pre").get_text() == command


def test_a_command_is_told_by_the_agents_own_description():
    page = turn(run("cd /x && pytest -q", intent="Run the tests"))
    assert words(page.select_one(".tool > summary")) == "Run the tests pytest -q"
    assert not page.select(".intent")


@pytest.mark.parametrize("call", [run, read, subagent, edit])
def test_a_declined_call_shows_the_reason_on_its_line_and_is_no_failure(call):
    page = turn(call("x", output="Use the other one.", status="declined"))
    assert words(page.select_one(".tool > summary")).endswith("declined “Use the other one.”")
    assert words(page.select_one(".reply")) == "Reason given Use the other one."
    assert not page.select(".failures, .failed-calls")


def test_the_header_reaches_every_failure_and_says_where_it_was():
    helper = subagent("Check it", agent(run("lint", failed=True), "Bad."))
    slow = run("build", failed=True, args={"run_in_background": True})
    page = render(user("One"), agent(helper), user("Two"), agent(slow))
    page.check()
    assert [words(row) for row in page.select(".failed-calls li")] == [
        "Bash lint turn 1, in subagent “Check it”",
        "Bash build turn 2, in the background",
    ]


def test_one_click_shows_the_calls_of_a_turn_with_one_step():
    def folds_above(page):
        return len(page.select("[data-tool]")[0].find_parents("details"))

    assert folds_above(turn(run("a"), run("b"), "Done")) == 1
    assert folds_above(turn(think("Hm"), run("a"), run("b"), "Done")) == 2


def test_a_prompt_that_says_little_is_listed_with_what_it_led_to():
    page = render(
        *(user("Add a cap"), agent("Shall I change the client too?")),
        *(user("Yes, please"), agent(edit("a.py"), "The client has the cap as well.")),
        *(user("继续"), agent(run("make"), "Done.")),
        *(user("Yesterday it broke"), agent("That was another fault, long since fixed.")),
    )
    assert [[words(it) for it in link.select(".led-to")] for link in page.select(".outline-beside li a")] == [
        *([], ["The client has the cap as well."], ["ran 1 command"], [])
    ]


def test_a_command_that_a_stored_copy_holds_as_a_notice_can_be_the_title_and_is_in_the_outline():
    request = "/goal " + "tidy the whole repository " * 20 + "and stop"
    page = render(notice("command", "/model big"), notice("command", request), agent("On it"), user("Thanks"))
    assert page.title.startswith("/goal tidy the whole")
    assert request in page.visible_text
    assert [words(link)[:10] for link in page.select(".outline-beside li a")] == ["/goal tidy", "1 Thanks"]


@pytest.mark.parametrize("middle", [f"\n\n{FILLER}\n\n", "\n" + "a line\n" * 40, " " + "Many words here. " * 200])
def test_a_long_prompt_shows_its_start_and_its_closing_question(middle):
    page = render(user(f"Look at this.{middle}So what is wrong?"))
    assert "Look at this." in page.visible_text and "So what is wrong?" in page.visible_text
    assert page.select(".prompt details")


def test_a_folded_plan_shows_more_than_its_headings():
    text = "# Plan\n\n## Context\n\n" + "The cap comes too early. " * 30 + "\n\n" + FILLER
    assert render(user("Go"), agent(plan(text), run("ls"), "Done")).visible_text.count("too early") == 30


@pytest.mark.parametrize("lead", range(160, 182, 3))
def test_a_fold_parts_no_link(lead):
    link = "[the whole story of the cap](https://example.org/a)"
    page = render(user("word " * lead + link + " word" * 600))
    assert [it.text for it in page.select(".prompt a")] == ["the whole story of the cap"]


def test_a_table_that_must_be_parted_stays_a_table():
    page = render(user("| a | b |\n|--|--|\n" + "| 1 | 2 |\n" * 40))
    assert len(page.select(".prompt table")) == 2
    assert len(page.select(".prompt tbody tr")) == 40


@given(st.lists(st.sampled_from(["", " ", "# H", "- a", "    b", "Why? " * 99, "x" * 3000]), max_size=40))
def test_folding_loses_nothing(lines):
    folded = fold("\n".join(lines), keep_end=True)
    assert "".join("".join(folded).split()) == "".join("".join(lines).split())
    assert (folded.start.strip() and folded.rest.strip()) or not (folded.rest or folded.end)


def test_a_subagents_report_is_prose_unless_it_is_data_or_an_error():
    assert turn(subagent("Go", output="It is **fine**.")).select_one(".report strong").text == "fine"
    assert turn(subagent("Go", output='{"a": "**b**"}')).select("pre")
    assert turn(subagent("Go", output="No **such** agent", failed=True)).select("pre")


def test_a_digest_does_not_claim_a_read_that_failed_but_the_group_counts_it():
    page = turn(read("a"), read("b", failed=True), "Done")
    assert page.select_one(".reasoning-digest .text").text == "read 1 file"
    assert page.select_one(".read-label").text == "Read 2 files"
    assert turn(read("b", failed=True), "Done").select_one(".reasoning-digest .text").text == "tried 1 read"


def test_each_read_of_a_group_has_a_link():
    page = turn(read("a", id="one"), read("b", id="two"))
    assert [link["href"] for link in page.select(".read-file > .permalink")] == ["#one--open", "#two--open"]


@pytest.mark.parametrize(("limit", "count"), [(20, 6), (100, 0), (0, 0)])
def test_the_entry_counts_what_the_page_cuts_short(limit, count):
    long, settings = "line\n" * 50, Settings(output_lines=limit)
    calls = (run("a", long), run("b", "1%\r" * 9000), read("c", long), edit("d", long, ""), subagent("e", output=long))
    inner = subagent("f", agent(tool("get", output="[" + ",".join(['"x"'] * 50) + "]")))
    cleared = clear(transcript(user("Go"), agent(*calls, inner), notice("shell", "ls", long)), settings)
    renderer = Renderer(load_theme(), settings)
    assert renderer.entry(cleared).clipped == len(soup(renderer.single_file(cleared)).select(".gap")) == count


def test_the_header_the_first_prompt_and_the_index_have_one_date(tmp_path):
    log = transcript(user("Go", time=NIGHT), started=NIGHT - timedelta(days=3))
    site = built(tmp_path, {"a.json": log, "a.toml": 'timezone = "Asia/Tokyo"'})
    assert [time.text for time in site["a.html"].select("time")] == ["10 Mar 2026", "08:30 JST"]
    assert site["index.html"].time.text == "10 Mar 2026"


@pytest.mark.parametrize(
    ("log", "title"),
    [
        (transcript(agent("Hello"), task="7", trial="2"), "Task 7, trial 2"),
        (transcript(agent("Hello"), task="django-1234"), "django-1234"),
        (transcript(agent(run("ls"), "**Two** files.")), "Two files."),
        (transcript(agent(run("ls"), time=NIGHT), agent="Codex"), "Codex, 9 Mar 2026"),
        (transcript(agent(run("ls"))), "nightly.run"),
        (transcript(agent(run("ls")), omitted=Omitted(turns=1)), "Untitled transcript"),
    ],
)
def test_a_log_with_no_prompt_has_a_name(log, title):
    assert header_of(clear(log, Settings(), name="runs/nightly.run.jsonl")).title == title

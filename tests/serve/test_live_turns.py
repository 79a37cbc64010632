"""Following an agent in a browser."""

import sys

import pytest

from tests.add.test_add import session as claude_session
from tests.serve.conftest import Session, in_view, until

pytestmark = pytest.mark.browser

LINES = "\n\n".join(f"Line {number} of the thought" for number in range(40))
AT_END = "() => scrollY > 0 && document.documentElement.scrollHeight - innerHeight - scrollY < 2"


def long_session(site, turns=12):
    log = Session(site / "live.jsonl")
    for number in range(turns):
        log.say(f"Answer {number}", stop="end_turn")
        log.add("user", f"Question {number}")
    return log


@pytest.mark.parametrize("step", ["thought", "call"])
def test_the_step_being_read_stays_until_the_reader_returns_to_the_end(site, serve, tab, step):
    log = Session(site / "live.jsonl")
    log.think(LINES) if step == "thought" else log.call(LINES.replace("Line", "# Line"))
    page = tab(serve("live.jsonl").url)
    window, reading = page.locator(".live-window"), page.get_by_text("Line 20 of the thought").last
    reading.evaluate("line => line.scrollIntoView({ block: 'center' })")
    place = reading.bounding_box()["y"]
    for command in ("make one", "make two"):
        log.call(command)
        window.get_by_text(command).first.wait_for(state="attached")
        assert reading.bounding_box()["y"] == pytest.approx(place, abs=2)
        assert reading.is_visible()

    window.evaluate("box => box.scrollTop = 0")
    reading.wait_for(state="hidden")


def test_a_turn_that_ends_does_not_fold_under_a_reader_who_is_at_it(site, serve, tab):
    log = long_session(site)
    log.think(LINES)
    page = tab(serve("live.jsonl").url)
    page.locator(".live-window").hover()
    page.locator(".live-window").evaluate("box => box.scrollTop = -500")
    reading = page.get_by_text("Line 20 of the thought")
    place = reading.bounding_box()["y"]
    log.say("All done.\n\n" * 30, stop="end_turn")
    page.locator("[data-live]").wait_for(state="detached")
    assert reading.is_visible()
    assert reading.bounding_box()["y"] == pytest.approx(place, abs=2)


def test_in_a_timeline_the_step_in_view_stays_too(site, serve, tab):
    log = long_session(site)
    log.think(LINES)
    page = tab(serve("live.jsonl", "--layout", "timeline", "--thoughts", "folded").url)
    reading = page.get_by_text("Line 10 of the thought")
    reading.evaluate("line => line.scrollIntoView()")
    log.call("make one")
    page.locator(".tool").wait_for()
    assert in_view(reading)


def test_a_tab_at_the_end_follows_onto_a_new_page_and_one_further_up_stays(site, serve, tab):
    (site / "live.toml").write_text("page_kb = 40\n", encoding="utf-8")
    log = long_session(site)
    log.call("make one")
    server = serve("live.jsonl")
    following = tab(server.url)
    first = following.url
    assert "live~" in first
    following.wait_for_function(AT_END)
    assert in_view(following.locator("[data-live]"))
    resting = tab(first)

    log.result("make one")
    log.say("A long answer.\n\n" * 20, stop="end_turn")
    following.get_by_text("A long answer.").first.wait_for()
    following.wait_for_function(AT_END)
    for number in range(8):
        log.add("user", f"Later question {number}")
        log.say(f"Later answer {number}", stop="end_turn")
    following.wait_for_url(lambda url: url != first)
    following.get_by_text("Later answer 7").wait_for()
    resting.locator("a[rel=next]").first.wait_for()
    assert (resting.url, resting.evaluate("scrollY")) == (first, 0)

    resting.get_by_role("link", name="Latest").click()
    resting.get_by_text("Later answer 7").wait_for()


@pytest.mark.skipif(sys.platform == "win32", reason="The stand-in for a browser is a shell script.")
def test_last_opens_at_the_end(site, serve, tab, monkeypatch):
    browser = site / "browser"
    browser.write_text(f'#!/bin/sh\necho "$1" > "{site}/new"; mv "{site}/new" "{site}/opened"\n', encoding="utf-8")
    browser.chmod(0o755)
    monkeypatch.setenv("BROWSER", str(browser))
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(site / "claude"))
    claude_session(site / "claude/projects/a/s1.jsonl", "A line.\n\n" * 25, cwd=site)
    serve("--last", "--open")
    until((site / "opened").exists)
    tab((site / "opened").read_text(encoding="utf-8").strip()).wait_for_function(AT_END)


def test_a_background_tasks_notice_leaves_the_turn_live_and_reads_as_written(site, serve, tab):
    log = Session(site / "live.jsonl")
    log.call("make one")
    log.result("make one")
    page = tab(serve("live.jsonl").url)
    summary = '<summary>Background command "lint &amp;&amp; test" completed</summary>'
    log.add("user", f"<task-notification><task-id>b1</task-id><status>completed</status>{summary}</task-notification>")
    page.locator(".notice").wait_for(state="attached")
    assert "lint && test" in page.locator("[data-live] .live-window .notice").inner_text()
    assert page.locator("details.tool[open]").count() == 1

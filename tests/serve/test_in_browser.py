import os
import socket
import threading
from contextlib import suppress

import pytest

import ssg
from ssg.testing import agent, read, run, think, transcript, user
from tests.serve.conftest import Session, chat, until

pytestmark = pytest.mark.browser


def session(*more):
    turns = [
        (user(f"Question {n}"), agent(think(f"Thought {n}"), read("a.py"), read("b.py"), f"Answer {n}"))
        for n in range(12)
    ]
    return ssg.dumps(transcript(*(message for turn in turns for message in turn), *more))


def colour(page):
    return page.evaluate("getComputedStyle(document.body).backgroundColor")


def test_scroll_folds_and_switches_survive_an_update(site, serve, tab):
    log = site / "content" / "a.json"
    log.write_bytes(session())
    page = tab(serve().url + "/a.html")
    page.check("#_dark")
    turn = page.locator(".turn-agent").nth(6)
    turn.locator(".reasoning-summary").click()
    turn.locator(".read-group > summary").click()
    top = turn.bounding_box()["y"]

    log.write_bytes(session(user("One more"), agent(run("make"), "The last answer")))  # This opens the overview.
    page.get_by_text("The last answer").wait_for()
    assert turn.bounding_box()["y"] == pytest.approx(top, abs=1)
    state = "[scrollY > 0, window.sameDocument, document.querySelectorAll('.rail details[open]').length]"
    assert page.evaluate(state) == [True, True, 2]
    assert turn.locator(".read-file").first.is_visible()
    assert page.is_checked("#_dark")


def test_a_new_theme_is_edited_broken_and_mended_in_view(site, serve, tab, cli):
    assert cli("theme", "new", "mine").exit_code == 0
    theme = site / "themes" / "mine"
    (site / "content" / "a.json").write_bytes(session())
    server = serve("--theme", "mine")
    page, gallery = tab(server.url + "/a.html"), tab(server.url + "/~ssg/gallery")
    page.locator(".reasoning-summary").nth(6).click()
    top = page.evaluate("scrollY")

    (theme / "static" / "style.css").write_text(":root { --background: rgb(1, 2, 3); }", encoding="utf-8")
    until(lambda: colour(page) == colour(gallery) == "rgb(1, 2, 3)")
    assert page.evaluate("window.sameDocument") and gallery.evaluate("window.sameDocument")

    (theme / "templates" / "answer.html").write_text("<div>\n{{ nod.text }}</div>", encoding="utf-8")
    for each in (page, gallery):
        each.get_by_role("alert").get_by_text("answer.html:2: 'nod' is undefined").wait_for()
    assert "answer.html:2: 'nod' is undefined" in server.said
    assert "Answer 3" in server.get("/a.html")[1]

    mended = '<div class="answer" id="{{ node.id }}">{{ node.text|upper }}</div>'
    (theme / "templates" / "answer.html").write_text(mended, encoding="utf-8")
    page.get_by_text("ANSWER 3", exact=True).wait_for()
    page.get_by_role("alert").wait_for(state="hidden")

    # A new policy takes a reload, which keeps the reader's place too.
    (theme / "theme.toml").write_text('[csp]\nmedia-src = ["data:"]\n', encoding="utf-8")
    page.locator('meta[content*="media-src"]').wait_for(state="attached")
    page.locator("ssg-preview option").first.wait_for(state="attached")
    assert page.evaluate("[scrollY, document.querySelectorAll('details[open]').length]") == [top, 1]


def test_a_broken_setting_or_log_shows_over_the_last_good_page(site, serve, tab):
    server = serve()
    page = tab(server.url + "/a.html")
    for name, broken, good, message in (
        ("ssg.toml", '\nlayot = "timeline"', "", "ssg.toml:2: unknown setting 'layot'. Did you mean 'layout'?"),
        ("content/a.json", '{"ssg": 1,\n"messages": [oops]}', chat("First question", "First answer"), "a.json:2:"),
    ):
        (site / name).write_text(broken, encoding="utf-8")
        page.get_by_role("alert").get_by_text(message).wait_for()
        assert message in server.said
        assert page.get_by_text("First answer").is_visible()
        assert "First answer" in server.get("/a.html")[1]
        (site / name).write_text(good, encoding="utf-8")
        page.get_by_role("alert").wait_for(state="hidden")


def test_ten_tabs_follow_a_theme_chosen_in_one_and_ctrl_c_still_ends_it(serve, tab):
    server = serve()
    pages = [tab(server.url + "/a.html") for _ in range(10)]
    before = colour(pages[0])
    pages[0].get_by_label("Theme").select_option("chat")
    until(lambda: all(colour(page) != before for page in pages))
    assert pages[9].get_by_label("Theme").input_value() == "chat"
    assert server.stop() == 0
    pages[9].get_by_text("Server stopped").wait_for()


def test_a_forwarded_port_gets_updates(site, serve, tab):
    server = serve()

    def pipe(source, sink):
        with suppress(OSError), source:
            while data := source.recv(65536):
                sink.sendall(data)

    def forward(front):
        with suppress(OSError):
            while near := front.accept()[0]:
                far = socket.create_connection(("127.0.0.1", server.port))
                for ends in ((near, far), (far, near)):
                    threading.Thread(target=pipe, args=ends, daemon=True).start()

    with socket.create_server(("127.0.0.1", 0)) as front:
        threading.Thread(target=forward, args=(front,), daemon=True).start()
        page = tab(f"http://127.0.0.1:{front.getsockname()[1]}/a.html")
        (site / "content" / "a.json").write_text(chat("First question", "Through the tunnel"), encoding="utf-8")
        page.get_by_text("Through the tunnel").wait_for()
        (site / "content" / "a.json").unlink()
        page.get_by_role("alert").get_by_text("no longer in the site").wait_for()


def test_a_live_turn_is_followed_line_by_line(site, serve, tab):
    log = Session(site / "live.jsonl")
    page = tab(serve("live.jsonl").url)
    status, window = page.locator(".reasoning-status"), page.locator(".reasoning-body")

    log.think("Look first")
    status.get_by_text("Thinking…").wait_for()
    assert page.locator("div.thinking").is_visible()

    log.call("make one")
    status.get_by_text("Calling Bash…").wait_for()
    assert page.locator("details.thinking:not([open])").count() == page.locator("details.tool[open]").count() == 1

    log.result("make one")
    log.say("That worked, on to the rest.", stop="tool_use")
    page.locator(".answer").get_by_text("That worked").wait_for()
    assert page.locator(".reasoning[open]").count() == 1
    assert page.locator("details.tool[open]").count() == 0

    def grow(number):
        log.think("\n\n".join(f"Line {line} of part {number}" for line in range(12)))
        page.get_by_text(f"Line 11 of part {number}").wait_for()

    grow(1)
    assert window.bounding_box()["height"] <= 320
    window.evaluate("box => box.scrollTop = -20")
    grow(2)
    assert window.evaluate("box => box.scrollTop") == 0
    window.evaluate("box => box.scrollTop = -200")
    reading = page.get_by_text("Line 3 of part 2")
    place = reading.bounding_box()["y"]
    grow(3)
    assert reading.bounding_box()["y"] == pytest.approx(place, abs=2)

    log.say("With no word from the log, a colon tells that more will come:")
    page.locator("[data-live] > .answer").get_by_text("a colon tells").wait_for()

    log.say("All fixed.", stop="end_turn")
    status.get_by_text("3 steps").wait_for()
    assert page.locator("details[open], [data-live]").count() == 0
    assert page.evaluate("window.sameDocument")


def test_the_reader_overrules_a_live_turn(site, serve, tab):
    log = Session(site / "live.jsonl")
    log.call("make one")
    log.result("make one")
    page = tab(serve("live.jsonl").url)
    page.locator(".tool > summary").click()
    page.locator(".tool > summary").click()
    log.call("make two")
    log.result("make two")
    log.think("And now")
    page.locator("div.thinking").wait_for()
    assert page.locator("pre.command").first.is_visible()

    page.locator(".reasoning-summary").click()
    log.call("make three")
    page.get_by_text("Calling Bash…").wait_for()
    assert page.locator(".reasoning[open]").count() == 0


def test_a_log_silent_for_ten_minutes_is_unfinished_and_still(site, serve, tab):
    log = Session(site / "live.jsonl")
    log.call("make one")
    page = tab(serve("live.jsonl").url)
    assert page.locator("[data-live]").count() == 1
    written = log.file.stat().st_mtime - 601
    os.utime(log.file, (written, written))
    page.locator(".turn-header").get_by_text("unfinished").wait_for()
    assert page.locator("details[open], [data-live]").count() == 0

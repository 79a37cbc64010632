"""Edits to a theme, the settings and the logs, as an open tab shows them."""

import pytest

from tests.serve.conftest import Session, chat, until
from tests.serve.test_in_browser import colour, session

pytestmark = pytest.mark.browser


@pytest.fixture
def theme(site):
    folder = site / "themes" / "mine"
    for name in ("static", "templates"):
        (folder / name).mkdir(parents=True)
    (folder / "theme.toml").touch()
    (site / "ssg.toml").write_text('theme = "mine"\n', encoding="utf-8")
    (site / "content" / "a.json").write_bytes(session())
    return folder


def scroll_to_a_turn(page):
    turn = page.locator(".turn-agent").nth(6)
    turn.evaluate("turn => scrollBy(0, turn.getBoundingClientRect().top)")
    return lambda: turn.bounding_box()["y"] == pytest.approx(0, abs=2)


def test_the_same_turn_stays_in_place_when_sizes_change(theme, serve, tab):
    page = tab(serve().url + "/a.html")
    is_in_place = scroll_to_a_turn(page)
    (theme / "static" / "style.css").write_text("html { font-size: 30px } .rail { padding: 9rem 0 }", encoding="utf-8")
    page.wait_for_function("() => getComputedStyle(document.documentElement).fontSize === '30px'")
    assert is_in_place()

    answer = '<div class="answer" id="{{ node.id }}">' + "<p>Taller</p>" * 9 + "</div>"
    (theme / "templates" / "answer.html").write_text(answer, encoding="utf-8")
    page.get_by_text("Taller").first.wait_for()
    assert is_in_place()
    assert page.evaluate("window.sameDocument")


def test_an_image_the_head_and_the_language_arrive(site, theme, serve, tab):
    def draw(width):
        picture = f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{width}"/>'
        (theme / "static" / "logo.svg").write_text(picture, encoding="utf-8")

    def write_base(head):
        logo = """{% block footer %}<img id="logo" alt="" src="{{ asset('logo.svg') }}">{% endblock %}"""
        text = '{% extends "default/base.html" %}{% block head %}' + head + "{% endblock %}" + logo
        (theme / "templates" / "base.html").write_text(text, encoding="utf-8")

    draw(10)
    write_base("")
    page = tab(serve().url + "/a.html")
    page.check("#_dark")
    is_in_place = scroll_to_a_turn(page)
    draw(77)
    page.wait_for_function("() => document.getElementById('logo')?.naturalWidth === 77")
    for head, selector in (('<meta name="x" content="y">', "meta[name=x]"), ('<link rel="me" href="/">', "[rel=me]")):
        write_base(head)
        page.locator(f"head {selector}").wait_for(state="attached")
    (site / "ssg.toml").write_text('theme = "mine"\ntheme_options.language = "fr"\n', encoding="utf-8")
    page.locator("html[lang=fr] ssg-preview").wait_for(state="attached")
    assert is_in_place()
    assert page.is_checked("#_dark")


def test_the_later_choice_of_theme_wins(site, serve, tab):
    page = tab(serve().url + "/a.html")
    default = colour(page)
    page.get_by_label("Theme").select_option("chat")
    until(lambda: colour(page) != default)
    (site / "ssg.toml").write_text('theme = "catppuccin"\n', encoding="utf-8")
    until(lambda: page.get_by_label("Theme").input_value() == "catppuccin")
    page.get_by_label("Theme").select_option("default")
    until(lambda: colour(page) == default)


@pytest.mark.parametrize("content", ["content", "content/a.json"])
def test_a_tab_follows_a_renamed_log(site, serve, tab, content):
    (site / "content" / "a.json").write_bytes(session())
    page = tab(serve(content).url + "/a.html")
    is_in_place = scroll_to_a_turn(page)
    (site / "content" / "a.json").rename(site / "content" / "b.json")
    page.wait_for_url("**/b.html")
    assert is_in_place()
    (site / "content" / "b.toml").write_text('slug = "c"\n', encoding="utf-8")
    page.wait_for_url("**/c.html")


def test_a_deleted_page_and_a_missing_one_lead_to_the_previews_index(site, serve, tab):
    (site / "ssg.toml").write_text('base_url = "http://localhost/chats/"\n', encoding="utf-8")
    (site / "content" / "b.json").write_text(chat("Second question", "Yes"), encoding="utf-8")
    server = serve()
    page, missing = tab(server.url + "/a.html"), tab(server.url + "/no/such.html")
    assert missing.locator("main a").first.evaluate("link => link.href") == f"{server.url}/"
    (site / "content" / "a.json").unlink()
    page.get_by_role("link", name="Go to the index").click()
    page.get_by_role("link", name="Second question").wait_for()


def test_a_warning_shows_quietly_and_clears_when_mended(site, serve, tab):
    log = Session(site / "content" / "live.jsonl")
    log.say("One")
    log.say("Two")
    good = log.file.read_text(encoding="utf-8")
    page = tab(serve().url + "/live.html")
    log.file.write_text(good.replace("\n", "\n{broken\n", 1), encoding="utf-8")
    page.get_by_role("status").get_by_text("live.jsonl:2: ").wait_for()
    assert not page.get_by_role("alert").is_visible()
    log.file.write_text(good, encoding="utf-8")
    page.get_by_role("button", name="1 warning").wait_for(state="hidden")
    assert not page.get_by_text("live.jsonl:2: ").is_visible()


def test_each_error_has_a_file_and_line_and_leaves_a_mark_when_hidden(site, theme, serve, tab):
    page = tab(serve().url + "/a.html")
    alert, mark = page.get_by_role("alert"), page.get_by_role("button", name="Not up to date")
    for file, broken, message in (
        (site / "ssg.toml", '\ntheme = "mien"', "ssg.toml:2: there is no theme 'mien'. Did you mean 'mine'?"),
        (site / "ssg.toml", '[theme_options]\n\nfoter = "A & B"', "ssg.toml:3: theme_options: the theme has no"),
        (site / "ssg.toml", '\ntimezone = "A & B"', "ssg.toml:2: timezone: 'A & B' is not"),
        (theme / "theme.toml", '\nextends = "nothing"', "theme.toml:2: extends 'nothing'"),
    ):
        good = file.read_bytes()
        file.write_text(broken, encoding="utf-8")
        alert.get_by_text(message).wait_for()
        alert.get_by_role("button", name="Hide").click()
        assert not alert.is_visible()
        mark.click()
        assert alert.is_visible()
        file.write_bytes(good)
        mark.wait_for(state="hidden")


def test_search_finds_what_was_just_saved(site, serve, tab):
    pytest.importorskip("pagefind")
    (site / "ssg.toml").write_text("search = true\n", encoding="utf-8")
    server = serve()
    until(lambda: server.get("/pagefind/pagefind.js")[0] == 200)
    page = tab(server.url + "/search.html")
    page.get_by_role("searchbox").fill("first")
    page.get_by_role("link", name="First question").first.wait_for()
    (site / "content" / "b.json").write_text(chat("A later one", "But the first of its kind"), encoding="utf-8")
    page.get_by_role("link", name="A later one").first.wait_for()


def test_the_bar_shows_a_page_at_phone_width_and_in_the_dark(theme, serve, tab):
    rules = "@media (width < 500px) { body { order: 1 } } @media (prefers-color-scheme: dark) { body { z-index: 2 } }"
    (theme / "static" / "style.css").write_text(rules, encoding="utf-8")
    server = serve()
    page = tab(server.url + "/a.html")
    page.emulate_media(color_scheme="null")  # Emulation would overrule the frame.
    scroll_to_a_turn(page)
    framed = page.frame_locator("iframe")

    def applied():
        page.locator("ssg-preview option", has_text="chat").wait_for(state="attached")
        return framed.locator("body").evaluate("body => [getComputedStyle(body).order, getComputedStyle(body).zIndex]")

    page.get_by_label("Width").select_option("phone")
    page.wait_for_url("**width=phone*/*")
    assert applied() == ["1", "auto"]
    assert abs(framed.locator(".turn-agent").nth(6).evaluate("turn => turn.getBoundingClientRect().top")) < 2
    page.get_by_label("Light or dark").select_option("dark")
    page.wait_for_url("**scheme=dark*/*")
    assert applied() == ["1", "2"]

    (theme / "templates" / "answer.html").write_text("<p>Edited</p>", encoding="utf-8")
    framed.get_by_text("Edited").first.wait_for()
    page.get_by_label("Width").select_option("")
    page.wait_for_url("**?scheme=dark*/*")
    page.get_by_label("Light or dark").select_option("")
    page.wait_for_url(server.url + "/a.html")

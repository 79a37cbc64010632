"""Pages as a reader works them, with JavaScript off."""

import pytest
from playwright.sync_api import expect

import ssg
from ssg.model import File, Source
from ssg.rendering.gallery.parts import chart
from ssg.testing import agent, edit, notice, read, run, think, tool, transcript, user
from tests.browser.conftest import hosted
from tests.rendering.helpers import built, write

pytestmark = pytest.mark.browser


def long_session(turns):
    filler = "\n".join(f"line {n}" for n in range(30))
    messages = []
    for n in range(turns):
        steps = (
            think(f"Thought {n}"),
            read("a.py", filler),
            read("b.py", filler),
            run(f"make {n}", f"Output {n}", id=f"run{n}"),
        )
        messages += user(f"Prompt {n}", id=f"prompt{n}"), agent(*steps, edit(f"{n}.py"), f"Answer {n}")
    return transcript(*messages)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    built(folder, {"a.json": long_session(20), "long.json": long_session(100)})
    return folder / "out"


def test_a_call_is_three_clicks_away(site, visit):
    page = visit(site / "a.html")
    turn = page.locator(".turn-agent").first
    expect(turn.get_by_text("Answer 0")).to_be_visible()
    for summary in (".reasoning > summary", ".tool-calls-disclosure > summary", "#run0 > summary"):
        expect(turn.get_by_text("Output 0")).to_be_hidden()
        assert turn.locator(summary).bounding_box()["height"] >= 44
        turn.locator(summary).click()
    expect(turn.get_by_text("Output 0")).to_be_visible()


def test_the_keyboard_opens_folds_and_shows_where_it_is(site, visit):
    page = visit(site / "a.html")
    page.get_by_text("Skip to the conversation").focus()
    for key in ("Enter", "Tab", "Tab", "Tab"):  # Past the outline, and the first two turns' own links.
        page.keyboard.press(key)
    expect(page.locator(".reasoning-summary").first).to_be_focused()
    page.keyboard.press("Enter")
    thought = page.locator(".thinking").first
    expect(thought).to_be_visible()
    page.keyboard.press("Tab")
    expect(thought.locator("summary")).to_be_focused()
    expect(thought.locator("summary")).to_have_css("outline-width", "3px")
    page.keyboard.press("Space")
    expect(thought.locator(".thinking-text")).to_be_visible()


@pytest.mark.parametrize(("name", "number"), [("a.html", 12), ("long.html", 80)])
def test_a_link_into_closed_folds_opens_them_and_lands(site, visit, name, number):
    address = (site / name).as_uri()
    expect(visit(f"{address}#run{number}").locator(f"#run{number} > summary")).to_be_in_viewport(ratio=1)
    expect(visit(f"{address}#run{number}--open").get_by_text(f"Output {number}")).to_be_in_viewport()


def test_an_edit_leads_back_to_its_net_diff_on_the_first_page(tmp_path, visit):
    built(tmp_path, {"a.json": long_session(12)}, page_kb=30)
    page = visit((tmp_path / "out/a~2.html").as_uri() + "#m12-5--file1")
    page.locator(".change:target").get_by_role("link", name="All changes to this file").click()
    expect(page.locator(".net-diff[data-path='5.py'] pre")).to_be_in_viewport()


@pytest.mark.parametrize("steps", [[think("First\n\nInside")], [read("a.py", "Inside"), read("b.py")]])
def test_a_lone_thought_or_read_group_opens_with_its_container(tmp_path, visit, steps):
    built(tmp_path, {"a.json": transcript(user("Go"), agent(*steps, "Done"))})
    page = visit(tmp_path / "out/a.html")
    expect(page.get_by_text("Inside")).to_be_hidden()
    page.locator(".reasoning > summary").click()
    expect(page.get_by_text("Inside")).to_be_visible()


@pytest.mark.parametrize("touch", [False, True])
def test_an_answers_link_shows_only_when_it_is_pointed_at(site, visit, touch):
    page = visit(site / "a.html", width=375, has_touch=touch, is_mobile=touch)
    link, answer = page.get_by_role("link", name="Link to this answer").first, page.locator(".answer").first
    expect(link).to_have_css("opacity", "0")
    answer.tap() if touch else answer.hover()
    expect(link).to_have_css("opacity", "1")
    link.click()
    expect(page.locator(".answer:target")).to_have_text("Answer 0")


def test_files_changed_and_the_outline_lead_to_their_place_wide_and_narrow(site, visit):
    page = visit(site / "a.html")
    page.locator(".files-changed > summary").click()
    page.locator(".net-diff > summary", has_text="15.py").click()
    page.get_by_role("link", name="Go to the edit").click()
    expect(page.locator(".change:target pre")).to_be_in_viewport()
    page.get_by_role("link", name="8 Prompt 7").click()
    expect(page.locator("#prompt7")).to_be_in_viewport()

    phone = visit(site / "a.html", width=375)
    phone.get_by_role("link", name="Prompt 17").click()
    expect(phone.locator("#prompt17")).to_be_in_viewport()


def test_the_switches_expand_everything_and_overrule_the_colour_scheme(site, visit):
    page = visit(site / "a.html", color_scheme="dark")
    dark = page.evaluate("getComputedStyle(document.body).backgroundColor")
    page.get_by_label("Light").check()
    expect(page.locator("body")).not_to_have_css("background-color", dark)
    page.get_by_label("Expand all").check()
    assert page.evaluate("document.querySelector('#run19 pre').checkVisibility()")

    light = visit(site / "a.html", color_scheme="light")
    light.get_by_label("Dark").check()
    expect(light.locator("body")).to_have_css("background-color", dark)


def test_a_link_to_a_call_shows_its_prompt(site, visit):
    page = visit(site / "a.html")
    expect(page.locator(".its-prompt:visible")).to_have_count(0)
    page.goto(f"{page.url}#run7--open")
    expect(page.locator(".its-prompt:visible")).to_have_text("Prompt 8 Prompt 7")
    expect(page.locator(".its-prompt:visible")).to_be_in_viewport()


def test_print_has_what_is_open_with_the_conversation_first(site, visit):
    page = visit(site / "a.html")
    page.emulate_media(media="print")
    assert not page.evaluate("[...document.querySelectorAll('pre')].some(pre => pre.checkVisibility())")
    assert page.locator(".rail").bounding_box()["y"] < page.locator(".overview").bounding_box()["y"]


def test_print_has_all_after_expand_all_and_is_light(site, visit):
    page = visit(site / "a.html", color_scheme="light")
    ink = page.evaluate("getComputedStyle(document.body).color")
    page.get_by_label("Dark").check()
    page.get_by_label("Expand all").check()
    page.emulate_media(media="print")
    assert page.evaluate("[...document.querySelectorAll('pre')].every(pre => pre.checkVisibility())")
    assert page.evaluate("[...document.querySelectorAll('pre')].every(pre => pre.scrollHeight <= pre.clientHeight)")
    expect(page.locator("body")).to_have_css("color", ink)


@pytest.mark.parametrize(("motion", "duration"), [("no-preference", "0.2s, 0.2s"), ("reduce", "0s")])
def test_folds_are_animated_unless_the_reader_wants_no_motion(site, visit, motion, duration):
    page = visit(site / "a.html", reduced_motion=motion)
    page.locator(".reasoning-summary").first.hover()
    script = "getComputedStyle(document.querySelector('.reasoning'), '::details-content').transitionDuration"
    assert page.evaluate(script) == duration


def test_nothing_in_a_transcript_runs_restyles_or_asks_for_anything(tmp_path, visit):
    with hosted(tmp_path) as origin:
        bait = f"{origin}/bait"
        hostile = (
            f'"><script>document.title="ran"</script><style>*{{display:none}}</style><img src={bait} onerror=go()>'
            f"<svg onload=alert(1)> [x](javascript:alert(1)) ![y]({bait}.png) <iframe src={bait}>"
        )
        files = (File(name=hostile, text=hostile, media_type="image/svg+xml"), File(url=f"{bait}.png"), chart(hostile))
        calls = (
            tool(hostile, hostile, hostile, args={hostile: hostile}),
            read(hostile, hostile),
            edit(hostile, "", hostile),
        )
        log = transcript(
            user(hostile, *files), agent(think(hostile), *calls, hostile, Source(url=hostile)), title=hostile
        )
        built(tmp_path, {"a.json": log})
        (tmp_path / "one.html").write_text(ssg.render(log), encoding="utf-8")
        for name in ("out/a.html", "out/index.html", "one.html"):
            page = visit(f"{origin}/{name}", java_script_enabled=True)
            page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
            page.wait_for_load_state("networkidle")
            expect(page.locator("h1")).to_be_visible()
            assert page.title() != "ran"
            assert not page.locator("body :is(script, style, iframe, svg, [onerror], [href^=javascript])").count()
            assert not [url for url in page.requested if "bait" in url]
            assert not page.complaints

        # The policy is a second line: markup that did get in would still not run.
        page.evaluate("document.body.append(Object.assign(document.createElement('script'), {text: 'window.ran = 1'}))")
        assert not page.evaluate("window.ran")


@pytest.mark.parametrize(("column", "beside"), [("52rem", True), ("70rem", False), ("100%", False)])
def test_the_outline_gives_way_where_a_theme_leaves_it_no_margin(tmp_path, visit, column, beside):
    theme = write(tmp_path / "theme", {"theme.toml": "", "static/a.css": f":root {{ --width: {column}; }}"})
    page = visit(write(tmp_path, {"a.html": ssg.render(long_session(2), theme=theme)}) / "a.html")
    shown = [page.locator(name).is_visible() for name in (".outline-beside", ".overview", ".outline")]
    assert shown == [beside, True, False]


def test_without_an_overview_the_outline_folds_on_a_phone(tmp_path, visit):
    html = ssg.render(transcript(user("Why?"), agent("Because."), user("And then?")))
    page = visit(write(tmp_path, {"a.html": html}) / "a.html", width=375)
    page.locator(".outline > summary").click()
    expect(page.get_by_role("link", name="And then?")).to_be_visible()


def test_a_long_command_wraps_on_a_phone(tmp_path, visit):
    html = ssg.render(transcript(notice("command", "/goal " + "tidy it all " * 40, "Goal set.\nGo on.")))
    page = visit(write(tmp_path, {"a.html": html}) / "a.html", 375)
    box = page.locator(".notice code").first.bounding_box()
    assert box["width"] > 250 and box["x"] + box["width"] <= 375

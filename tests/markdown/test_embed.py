from io import BytesIO

import pytest
from PIL import Image

from ssg.gate import Page
from ssg.model import File
from ssg.rendering import load_theme
from ssg.rendering.embed import to_embed
from ssg.testing import agent, run, transcript, user
from tests.markdown.helpers import cleared, github
from tests.rendering.helpers import soup, write

CODE = "{{ a }} {% b %} {# c #}\n\n\t`d` $e$ </iframe> &amp;"
HOSTILE = """
html { font-size: 40px; } * { color: red !important; font: 3rem/3 serif !important; text-transform: uppercase; }
details, pre, table, h1, main, div, iframe { display: none !important; } :root { --text: red; --background: red; }
"""
LOOKS = """() => [...document.querySelectorAll("h1, h2, p, pre, summary")].map(element => {
    const style = getComputedStyle(element);
    return [style.color, style.font, style.display, style.textTransform, style.margin];
})"""


def embed(theme="default"):
    picture = BytesIO()
    Image.new("RGB", (3, 2)).save(picture, "PNG")
    work = agent(run("make", "it broke", failed=True), f"See https://example.org\n\n```\n{CODE}\n```")
    log = transcript(user("Go", File(data=picture.getvalue())), work)
    return to_embed(cleared(log, Page(title='"><script>{{')), load_theme(theme))


@pytest.fixture
def host(chromium):
    pages = []

    def opened(body, css="", **options):
        pages.append(chromium.new_page(**options))
        html = f"<!doctype html><meta charset=utf-8><style>{css}</style><p>Host</p>{body}"
        pages[-1].route("**/*", lambda route: route.fulfill(body=html, content_type="text/html"))
        pages[-1].goto("http://localhost/post/")
        return pages[-1]

    yield opened
    for page in pages:
        page.close()


@pytest.mark.parametrize("theme", ["default", "chat", "catppuccin"])
def test_it_survives_markdown_and_template_languages(theme):
    fragment = embed(theme)
    assert fragment.count("\n") == 1
    assert not any(mark in fragment for mark in ("{{", "{%", "{#", "`", "\t", "<script", "<style"))
    assert github(f"Before\n\n{fragment}\n*After*") == f"<p>Before</p>\n{fragment}<p><em>After</em></p>\n"
    page = soup(soup(fragment).iframe["srcdoc"])
    assert page.select_one(".answer pre").text == CODE
    assert page.select_one(".answer a[href^=http]")["target"] == "_blank"


def test_a_theme_with_its_own_page_works(tmp_path):
    template = "<!doctype html><title>Own</title>{{ stylesheet }}<main>{{ page.title }}</main>"
    theme = write(tmp_path, {"theme.toml": "", "templates/transcript.html": template})
    page = soup(soup(embed(str(theme))).iframe["srcdoc"])
    assert [element.name for element in page.find_all()] == ["base", "title", "style", "main"]


@pytest.mark.browser
def test_styles_cross_in_neither_direction(host):
    calm, hostile = host(embed()), host(embed(), HOSTILE)
    assert hostile.locator("iframe").is_visible()
    assert hostile.frames[1].evaluate(LOOKS) == calm.frames[1].evaluate(LOOKS)
    assert calm.evaluate(LOOKS) == host("").evaluate(LOOKS)
    assert hostile.frames[1].evaluate("document.images[0].naturalWidth") == 3


@pytest.mark.browser
def test_it_follows_the_readers_colours(host):
    frames = [host(embed(), color_scheme=scheme).frames[1] for scheme in ("light", "dark")]
    light, dark = (frame.evaluate("getComputedStyle(document.body).backgroundColor.match(/\\d+/)") for frame in frames)
    assert int(light[0]) > 200 and int(dark[0]) < 50


@pytest.mark.browser
def test_links_open_folds_in_their_own_embed_without_javascript(host):
    page = host(embed() * 2, HOSTILE, java_script_enabled=False, reduced_motion="reduce")
    first, second = page.frames[1:]
    second.click(".failed-calls summary")
    second.click(".failed-calls a")
    second.get_by_text("it broke").wait_for()
    assert not first.get_by_text("it broke").is_visible()
    assert not second.locator(".permalink:visible").count()
    assert page.url == "http://localhost/post/"


@pytest.mark.browser
def test_the_reader_can_drag_it_taller(host):
    page = host(embed(), viewport={"width": 800, "height": 1200})
    before = page.locator(".ssg-embed").bounding_box()
    x, y = before["x"] + before["width"] - 7, before["y"] + before["height"] - 7
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x, y + 200, steps=4)
    page.mouse.up()
    assert page.locator("iframe").bounding_box()["height"] > before["height"] + 150

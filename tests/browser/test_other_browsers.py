"""What depends on the browser, in Firefox and WebKit. The other tests here use Chromium."""

import pytest
from click.testing import CliRunner

from ssg.cli import main
from ssg.testing import agent, transcript, user
from tests.browser.conftest import hosted
from tests.browser.drivers import firefox, until, webkit
from tests.browser.test_reading import long_session
from tests.browser.test_search import LONG_ANSWER, LONG_PROMPT
from tests.rendering.helpers import built

pytestmark = pytest.mark.browser


@pytest.fixture(scope="module", params=[firefox, webkit])
def browser(request, tmp_path_factory):
    with request.param(tmp_path_factory.mktemp("profile")) as running:
        yield running


@pytest.fixture(scope="module")
def origin(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    logs = {
        "a.json": long_session(20),
        "short.json": long_session(1),
        "b.json": transcript(user(LONG_PROMPT, id="long"), agent(LONG_ANSWER)),
    }
    built(folder, logs, search=True)
    embed = (
        CliRunner().invoke(main, ["page", str(folder / "content/short.json"), "--format", "embed", "-o", "-"]).stdout
    )
    (folder / "out/host.html").write_text(
        f"<!doctype html><meta charset=utf-8><title>Host</title>{embed}", encoding="utf-8"
    )
    with hosted(folder / "out") as address:
        yield address


def open_the_first_step(browser):
    assert not browser.shows(".thinking")
    browser.click(".reasoning > summary")
    until(lambda: browser.shows(".thinking"))


def test_a_fold_opens_at_a_click(browser, origin):
    browser.visit(f"{origin}/short.html")
    open_the_first_step(browser)


def test_a_link_opens_nested_folds_and_lands(browser, origin):
    browser.visit(f"{origin}/a.html#run12--open")
    until(lambda: browser.shows("#run12 pre"))
    assert not browser.evaluate("document.querySelector('#run11 pre').checkVisibility()")


@pytest.mark.parametrize(
    ("query", "shown"),
    [("%22make+12%22", "#run12 pre"), ("quoll", ".answer strong"), ("axolotl", ".prompt strong")],
)
def test_search_finds_and_leads_to_the_words(browser, origin, query, shown):
    browser.visit(f"{origin}/search.html?q={query}")
    assert until(lambda: browser.evaluate("document.getElementById('_count').textContent")) == "1 transcript found"
    browser.click(".hit")
    until(lambda: browser.shows(shown))


def test_an_embed_has_its_styles_and_its_folds_open(browser, origin):
    browser.visit(f"{origin}/host.html")
    browser.enter_frame()
    assert browser.evaluate("getComputedStyle(document.body).marginTop") == "0px"
    browser.evaluate("document.querySelector('.reasoning').scrollIntoView()")
    open_the_first_step(browser)

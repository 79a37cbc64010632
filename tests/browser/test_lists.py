import pytest
from playwright.sync_api import expect

from tests.browser.conftest import hosted
from tests.browser.test_accessibility import THEMES, fits, open_all, violations
from tests.rendering.helpers import built
from tests.rendering.test_lists import TEAM, runs, session

pytestmark = pytest.mark.browser


def test_from_the_index_to_a_task_that_passed_and_failed_on_a_phone_with_no_script(tmp_path, visit):
    built(tmp_path, runs(50, 4))
    with hosted(tmp_path) as origin:
        page = visit(f"{origin}/out/", 375)
        page.get_by_role("link", name="Results by task").click()
        assert page.locator(".grid").evaluate("grid => grid.scrollWidth <= grid.clientWidth")
        page.locator(".mixed").get_by_role("link", name="Failed").click()
        page.get_by_role("link", name="All runs of this task").click()
        expect(page.locator(".entry .verdict")).to_have_text(["Failed", "Passed", "Passed", "Passed"])


def test_a_grid_of_five_models_shows_every_mark_and_keeps_its_headings(tmp_path, visit):
    models = [f"sample-model-{number}-large-2026" for number in range(5)]
    files = {f"{model}/{name}": log for model in models for name, log in runs(30, 3, models=(model,)).items()}
    built(tmp_path, files)
    for width in (375, 1280):
        page = visit(tmp_path / "out/index~grid.html", width)
        assert fits(page) and page.locator(".grid").evaluate("grid => grid.scrollWidth <= grid.clientWidth")
        marks = page.locator(".grid td:has(.mark)").first.locator(".mark").all()
        assert len({mark.bounding_box()["y"] for mark in marks}) == 1
    page.locator(".mark").last.scroll_into_view_if_needed()
    expect(page.get_by_role("columnheader", name=models[4])).to_be_in_viewport()


@pytest.mark.parametrize("theme", THEMES)
def test_a_phones_first_screen_shows_a_transcript(tmp_path, visit, theme):
    built(tmp_path, TEAM | runs(8) | {"b.toml": 'tags = ["one", "two"]'}, theme=theme, index_size=8)
    title = visit(tmp_path / "out/index.html", 375).locator(".entry h2").first.bounding_box()
    assert title["y"] + title["height"] < 600


@pytest.mark.parametrize("layout", ["list", "table"])
@pytest.mark.parametrize("theme", THEMES)
def test_lists_break_no_rule_and_fit(tmp_path, visit, theme, layout):
    long = {f"long{n}.json": session("Long", project=f"{'p' * 70}{n // 2}", task="t" * 90) for n in range(4)}
    built(tmp_path, TEAM | runs() | long, theme=theme, index_layout=layout, index_size=8)
    for name in ("index", "index~grid", "runs/1-0") if layout == "list" else ("index",):
        for scheme, width in (("light", 1280), ("dark", 375)):
            page = visit(tmp_path / f"out/{name}.html", width, color_scheme=scheme, java_script_enabled=True)
            assert fits(page)
            open_all(page)
            assert fits(page) and not violations(page), name

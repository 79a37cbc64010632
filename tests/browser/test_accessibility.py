import pytest
from axe_playwright_python.sync_playwright import Axe

import ssg
from tests.conftest import ROOT

pytestmark = pytest.mark.browser
THEMES = ["default", "catppuccin", "chat"]
RULES = {"rules": {"target-size": {"enabled": True}}, "resultTypes": ["violations"]}


def violations(page):
    """What axe finds, with folds as they are."""
    found = Axe().run(page, options=RULES).response["violations"]
    return {rule["id"]: [node["html"][:120] + node["failureSummary"] for node in rule["nodes"][:3]] for rule in found}


def open_all(page):
    page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 375)])
@pytest.mark.parametrize("theme", THEMES)
def test_the_gallery_breaks_no_rule_and_fits(cli, tmp_path, visit, theme, scheme, width):
    cli("theme", "gallery", "--theme", theme)
    page = visit(
        tmp_path / "gallery.html", width, color_scheme=scheme, java_script_enabled=True, reduced_motion="reduce"
    )
    assert fits(page)
    open_all(page)
    assert fits(page)
    assert not violations(page)


@pytest.mark.parametrize("theme", THEMES)
def test_the_pages_of_a_site_break_no_rule(tmp_path, visit, theme):
    ssg.build(ROOT / "content", tmp_path, theme=theme, index_size=3)
    for name, scheme in (("index", "light"), ("index", "dark"), ("404", "light"), ("flaky-retry-test", "light")):
        assert not violations(visit(tmp_path / f"{name}.html", color_scheme=scheme, java_script_enabled=True)), name


def test_the_reference_log_is_short_light_and_breaks_no_rule(corpus, tmp_path, visit):
    (log,) = corpus.glob("claude-code/*/-src-deep-manifest/a7da6a22-*.jsonl")
    file = tmp_path / "page.html"
    file.write_text(ssg.render(ssg.load(log)), encoding="utf-8")
    page = visit(file)
    assert page.evaluate("document.documentElement.scrollHeight") <= 7_600
    assert page.evaluate("document.querySelectorAll('*').length") <= 27_456 / 2
    assert file.stat().st_size <= 1_365_000 / 2
    for scheme, width in (("light", 1280), ("dark", 375)):
        page = visit(file, width, color_scheme=scheme, java_script_enabled=True, reduced_motion="reduce")
        assert fits(page) and not violations(page)
        open_all(page)
        assert fits(page) and not violations(page)

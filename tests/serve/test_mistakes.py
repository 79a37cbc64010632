"""The preview names a mistake in a theme or a setting, with its file and line."""

import pytest

from ssg.serve.preview import Preview
from ssg.settings import load_settings
from ssg.site import SiteBuilder
from tests.site.helpers import write


def problems(site, files):
    write(site, {"ssg.toml": 'theme = "mine"', "mine/theme.toml": "", **files})
    file = site / "ssg.toml"
    preview = Preview(lambda: load_settings(file), SiteBuilder(preview=True), site / "preview", file)
    return [str(problem).replace(f"{site}/", "") for problem in preview.rebuild().problems]


@pytest.mark.parametrize(
    ("files", "start"),
    [
        ({"content/a.toml": 'title = "T"\ncut = "nowhere"'}, "content/a.toml:2: cut: its log has nothing at 'nowhere'"),
        ({"content/a.toml": '\n\nturns = "7"'}, "content/a.toml:3: turns: its log has none of the turns"),
        ({"mine/templates/tools/web.html": "\n{% if %}"}, "mine/templates/tools/web.html:2: Expected an expression"),
        ({"mine/templates/tools/web.html": "{{ 1|nofilter }}"}, "mine/templates/tools/web.html:1: No filter named"),
        ({"mine/templates/anwser.html": ""}, "mine/templates/anwser.html: is never used"),
    ],
)
def test_it_is_named(site, files, start):
    (problem,) = problems(site, files)
    assert problem.startswith(start)


def test_a_template_that_another_includes_is_no_mistake(site):
    files = {"mine/templates/note.html": '{% include "badge.html" %}', "mine/templates/badge.html": "New"}
    assert problems(site, files) == []


def test_a_misspelt_option_is_named_under_another_theme_too(cli, site):
    write(site, {"ssg.toml": 'theme = "mine"\n[theme_options]\nown = 2', "mine/theme.toml": "options.own = 1"})
    assert cli("build", "--theme", "chat").exit_code == 0
    write(site, {"ssg.toml": '[theme_options]\nuser_nmae = "Me"'})
    assert "ssg.toml:2: theme_options: the theme has no option 'user_nmae'" in cli("build", "--theme", "chat").stderr

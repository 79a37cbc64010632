"""The manual's links lead somewhere, it names what the program has, and its examples run."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import click
import pytest
from markdown_it import MarkdownIt

from ssg.cli import main
from ssg.settings import PageSettings, RedactSettings, Settings
from ssg.testing import Page, check_theme
from tests.add.test_add import session
from tests.conftest import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def tokens(page):
    return MarkdownIt("js-default").parse(page.read_text(encoding="utf-8"))


def inline(page, *kinds):
    return [child for token in tokens(page) for child in token.children or () if child.type in kinds]


def anchors(page):
    """As GitHub makes them."""
    found = tokens(page)
    headings = (found[index + 1].content for index, token in enumerate(found) if token.type == "heading_open")
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def examples(name, language=""):
    found = tokens(ROOT / "docs" / name)
    return [token for token in found if token.type == "fence" and token.info.startswith(language)]


def save_examples(name):
    """Write each example to the file that its fence names."""
    for example in examples(name):
        file = Path(example.info.partition("file=")[2])
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(example.content, encoding="utf-8")


def commands(group=main, name="ssg"):
    for word in group.list_commands(click.Context(group)):
        command = group.get_command(click.Context(group), word)
        yield from (
            commands(command, f"{name} {word}") if isinstance(command, click.Group) else [(f"{name} {word}", command)]
        )


def flags(command):
    return {flag for option in command.params for flag in option.opts if flag.startswith("-")}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_relative_links_and_anchors_resolve(page):
    for link in inline(page, "link_open", "image"):
        url = link.attrs.get("href") or link.attrs["src"]
        if "://" not in url:
            path, _, anchor = url.partition("#")
            target = page.parent / path if path else page
            assert target.exists(), url
            assert not anchor or anchor in anchors(target), url


def test_the_readme_links_to_every_page():
    linked = {ROOT / link.attrs["href"].partition("#")[0] for link in inline(PAGES[0], "link_open")}
    assert set(PAGES[1:]) <= linked


def test_the_settings_page_names_every_setting():
    site, _, page = (ROOT / "docs/settings.md").read_text(encoding="utf-8").partition("## One page")
    for text, table in ((site, Settings), (page, PageSettings)):
        keys = re.findall(r"`(\w+)`", " ".join(re.findall(r"(?m)^\| (`.*?) \|", text)))
        assert sorted(keys) == sorted(table.__struct_fields__)
    assert all(f"`{key}`" in site for key in RedactSettings.__struct_fields__)


def test_the_manual_names_every_command_and_flag():
    manual = "\n".join(page.read_text(encoding="utf-8") for page in PAGES)
    named = set(re.findall(r"(?<![\w-])--?[a-z][\w-]*", manual))
    for name, command in commands():
        assert name in manual
        assert flags(command) <= named, name


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_in_the_manual_have_the_flags_that_they_are_given(page):
    blocks = [token for token in tokens(page) if token.type in ("fence", "code_block")]
    code = "\n".join(token.content for token in (*blocks, *inline(page, "code_inline")))
    for name, command in commands():
        for rest in re.findall(rf"{name}\b([^\n#&`]*)", code):
            assert set(re.findall(r"(?<![\w-])--?[a-z][\w-]*", rest)) <= flags(command) | {"--help"}, name + rest


def test_nothing_advises_installing_by_a_name_that_no_index_has():
    for file in (*PAGES, *(ROOT / "ssg").rglob("*.py")):
        assert not re.search(r"install\W+transcript-ssg", file.read_text(encoding="utf-8")), file


def test_the_web_handler_passes_its_test(cli):
    save_examples("api.md")
    result = subprocess.run([sys.executable, "-m", "pytest", "-q"], capture_output=True, text=True)
    assert (result.returncode, "1 passed" in result.stdout) == (0, True), result.stdout


def test_the_settings_examples_take_effect(cli):
    session("content/retry.jsonl", "Is Project Bluebird late?", "Two", "Three")
    save_examples("settings.md")
    assert cli("build", "--strict").exit_code == cli("check").exit_code == 0
    page = Page.from_file("site_out/retry.html")
    assert page.title == "Why the retry test was flaky"
    assert [turn.prompt for turn in page.turns if turn.role == "user"] == ["Is [redacted:custom] late?", "Two"]


def test_the_theme_guide_makes_working_themes(cli):
    session("content/a.jsonl", "Why?")
    steps = next(token for token in tokens(ROOT / "docs/themes.md") if token.type == "code_block")
    assert cli(*shlex.split(steps.content.splitlines()[0], comments=True)[1:]).exit_code == 0
    save_examples("themes.md")
    for theme in ("house", "mine"):
        assert cli("build", "--strict", "--theme", theme).exit_code == 0
    assert cli("check").exit_code == 0
    assert "2 words" in Page.from_file("site_out/a.html").visible_text
    assert any("Georgia" in file.read_text(encoding="utf-8") for file in Path("site_out").rglob("*.css"))
    check_theme(Path("themes/mine"))


def test_the_stored_format_examples_are_read_without_a_warning(cli):
    short_form, turn = examples("stored-format.md", "json")
    for text in (short_form.content, f'[{{"role": "user", "text": "Notes?"}}, {turn.content}]'):
        Path("a.json").write_text(text, encoding="utf-8")
        result = cli("page", "a.json", "--strict", "-o", "-")
        assert result.exit_code == 0, result.stderr
        assert Page(result.stdout).calls

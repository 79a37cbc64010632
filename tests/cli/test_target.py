"""Which file `ssg page` writes, in which format, and which files it leaves alone."""

from pathlib import Path

import pytest

import ssg
from ssg.testing import Page
from tests.add.test_add import session


def test_a_json_name_gets_the_cleaned_transcript_again_and_again(cli):
    log = session("a.jsonl", "Is Falcon at ann@corp-mail.io?", "Two")
    assert cli("page", log, "-o", "x.JSON").exit_code == 0
    assert cli("page", log, "-o", "x.JSON", "--omit-turns", "2").exit_code == 0
    text = Path("x.JSON").read_text("utf-8")
    assert not any(words in text for words in ("corp-mail", "Two"))
    assert Page(ssg.render(ssg.load("x.JSON"))).answers == ["Reply 0"]


def test_a_json_file_that_it_did_not_write_is_kept(cli):
    other = Path("x.json")
    other.write_text("[]", encoding="utf-8")
    assert cli("page", session("a.jsonl", "One"), "-o", other).exit_code == 2
    assert other.read_text("utf-8") == "[]"


@pytest.mark.parametrize("arguments", ["x.pdf", "x.PDF --format html", "x.docx"])
def test_a_name_that_promises_another_format_is_refused(cli, arguments):
    assert cli("page", session("a.jsonl", "One"), "-o", *arguments.split()).exit_code == 2
    assert not list(Path().glob("x.*"))


def test_each_format_has_a_name_of_its_own(cli):
    session("a.jsonl", "One")
    for kind in ("html", "embed", "markdown", "json"):
        assert cli("page", "a.jsonl", "--format", kind, "-o", "out").exit_code == 0
    assert sorted(file.name for file in Path("out").iterdir()) == ["a.cleaned.json", "a.embed.html", "a.html", "a.md"]


def test_a_file_that_was_not_named_is_replaced_only_if_the_command_left_it_so(cli):
    page = Path("index.html")
    assert cli("page", session("index.jsonl", "One")).exit_code == 0
    assert cli("page", session("index.jsonl", "One", "Two")).exit_code == 0
    assert len(Page.from_file(page).answers) == 2
    page.write_text("Mine", encoding="utf-8")
    for folder in ((), ("-o", ".")):
        assert cli("page", "index.jsonl", *folder).exit_code == 2
    assert page.read_text("utf-8") == "Mine"
    assert cli("page", "index.jsonl", "-o", page).exit_code == 0
    assert len(Page.from_file(page).answers) == 2

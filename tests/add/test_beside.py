"""The settings beside a copy, when its log is added again."""

import os
import tomllib
from pathlib import Path

import pytest

import ssg
from tests.add.test_add import only_copy, session
from tests.site.helpers import tree, write

TEXTS = [
    'Title = "The {} plan"',
    'description = "On {}"',
    'slug = "plan-{}"',
    'tags = ["plain", "{}"]',
    'author = "{} team"',
    '[facts]\nruns = 3\nproject = "{}"',
    '[[notes]]\nat = "ANCHOR"\ntext = "Plain"\n[[notes]]\nat = "ANCHOR"\ntext = "About {}"',
]


def beside():
    return only_copy().with_suffix(".toml")


def is_anywhere(cli, word):
    assert cli("build").exit_code == 0
    files = tree(Path("content")) | tree(Path("site_out"))
    return any(word.lower() in f"{name} {data}".lower() for name, data in files.items())


@pytest.mark.parametrize("text", TEXTS)
def test_a_string_that_is_hidden_later_leaves_the_settings_too(cli, text):
    text = text.replace("ANCHOR", ssg.load(session("a.jsonl", "One")).messages[0].id)
    write(Path(), {"a.toml": text.format("Falcon")})
    cli("add", "a.jsonl")
    assert is_anywhere(cli, "Falcon")
    write(Path(), {"a.toml": f'redact.strings = ["Falcon"]\n{text.format("Falcon")}'})
    assert "Updated" in cli("add", "a.jsonl").output
    assert not is_anywhere(cli, "Falcon")
    assert "Already up to date" in cli("add", "a.jsonl").output


def test_a_word_that_the_log_later_shows_to_be_a_password_leaves_the_settings(cli):
    cli("add", session("a.jsonl", "One"))
    beside().write_text('# Mine\ndescription = "Why kT9wq2Lm7xZp failed"\ntags = ["db"]\n', encoding="utf-8")
    cli("add", session("a.jsonl", "One", "DB_PASSWORD=kT9wq2Lm7xZp"))
    assert beside().read_text("utf-8") == '# Mine\ndescription = "Why [redacted:password] failed"\ntags = ["db"]\n'


def test_what_the_build_will_remove_is_left_as_it_was_typed(cli):
    cli("add", session("a.jsonl", "One"))
    mine = 'description = "Falcon, by ada@corp.example.io"\nredact.strings = ["Falcon"]\n'
    beside().write_text(mine, encoding="utf-8")
    cli("add", session("a.jsonl", "One", "Two"))
    assert beside().read_text("utf-8") == mine


@pytest.mark.parametrize("key", ["draft", "unlisted"])
@pytest.mark.parametrize("mine", ["", "[redact]\nallow = []\n", "Draft = false\nUNLISTED = false\n"])
@pytest.mark.parametrize("source", ["logs/a.jsonl", "logs"])
def test_holding_a_log_back_later_holds_its_copy_back(cli, key, mine, source):
    cli("add", session("logs/a.jsonl", "Quail"))
    if mine:
        beside().write_text(mine, encoding="utf-8")
    write(Path("logs"), {"a.toml": f"{key} = true"})
    assert f"Set `{key}` beside the copy" in cli("add", source).output
    assert cli("build").exit_code == 0
    assert "Quail" not in Path("site_out/index.json").read_text("utf-8")


def test_a_draft_that_was_released_beside_its_copy_stays_released(cli):
    write(Path(), {"a.toml": 'draft = true\ntags = ["old"]'})
    cli("add", session("a.jsonl", "One"))
    beside().write_text('tags = ["new"]', encoding="utf-8")
    assert "Set " not in cli("add", session("a.jsonl", "One", "Two")).output
    assert tomllib.loads(beside().read_text("utf-8")) == {"tags": ["new"]}


def test_new_notices_settings_that_are_younger_than_the_copy(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "claude"))
    log = session("claude/projects/a/s1.jsonl", "One", cwd=tmp_path)
    os.utime(log, (1_800_000, 1_800_000))
    cli("add", "--new")
    os.utime(only_copy(), (1_900_000, 1_900_000))
    log.with_suffix(".toml").write_text('omit = "thinking"', encoding="utf-8")
    cli("add", "--new")
    assert "Pondering" not in only_copy().read_text("utf-8")


def test_another_excerpt_names_the_earlier_one_as_the_cause(cli):
    cli("add", session("a.jsonl", "One", "Two", "Three"), "--turns", "1")
    assert "an earlier copy" in cli("add", "a.jsonl", "--turns", "3").output
    assert "all but turns 1. " in cli("add", "a.jsonl", "--turns", "1-3").output

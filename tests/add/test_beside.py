"""The settings beside a copy, when its log is added again."""

import os
import tomllib
from pathlib import Path

import pytest

import ssg
from tests.add.test_add import export, only_copy, session, stored
from tests.site.helpers import tree, write

TEXTS = [
    'Title = "The {} plan"',
    'description = "On {}"',
    'slug = "plan-{}"',
    'tags = ["plain", "{}"]',
    'author = "{} team"',
    'project = "{}"',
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
    mine = 'description = "By ada@corp.example.io"\nredact.patterns = ["CUST-[0-9]+"]\n'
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
    assert f"settings now have `{key}`" in cli("add", source).output
    assert cli("build").exit_code == 0
    assert "Quail" not in Path("site_out/index.json").read_text("utf-8")


def test_a_copy_that_was_listed_again_stays_listed(cli):
    write(Path(), {"a.toml": 'unlisted = true\ntags = ["old"]'})
    cli("add", session("a.jsonl", "One"))
    beside().write_text('tags = ["new"]', encoding="utf-8")
    assert "now have" not in cli("add", session("a.jsonl", "One", "Two")).output
    assert tomllib.loads(beside().read_text("utf-8")) == {"tags": ["new"]}


@pytest.mark.parametrize("place", ["log", "copy", "site", "list", "flag"])
def test_new_notices_settings_that_are_younger_than_the_copy(cli, tmp_path, monkeypatch, place):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "claude"))
    log = session("claude/projects/a/s1.jsonl", "One", cwd=tmp_path)
    write(Path(), {"ssg.toml": 'redact.from_file = "words.txt"', "words.txt": "Quail"})
    cli("add", "--new")
    for age, file in enumerate((only_copy(), log, "ssg.toml", "words.txt")):
        os.utime(file, (1e9 - age, 1e9 - age))
    files = {"log": log.with_suffix(".toml"), "copy": beside(), "site": Path("ssg.toml"), "list": Path("words.txt")}
    if place in files:
        files[place].write_text("Pondering" if place == "list" else 'omit = "thinking"', encoding="utf-8")
    cli("add", "--new", *(["--omit", "thinking"] if place == "flag" else []))
    assert "Pondering" not in stored()


def test_a_string_that_the_site_hides_later_leaves_the_settings_too(cli):
    write(Path(), {"a.toml": 'tags = ["Falcon"]\nslug = "falcon-x"'})
    cli("add", session("a.jsonl", "One"))
    write(Path(), {"ssg.toml": 'redact.strings = ["Falcon"]'})
    cli("add", "a.jsonl")
    assert not is_anywhere(cli, "Falcon")


@pytest.mark.parametrize("rule", ['strings = ["Falcon"]', 'patterns = ["(?i)falc.n"]'])
@pytest.mark.parametrize("flags", [(), ("--unlisted",)])
def test_a_name_loses_a_hidden_string_although_the_title_has_changed(cli, rule, flags):
    write(Path(), {"a.toml": 'title = "Falcon outage"'})
    cli("add", session("a.jsonl", "One"), *flags)
    end = only_copy().stem.partition("outage")[2]
    beside().write_text('title = "An outage"', encoding="utf-8")
    write(Path(), {"a.toml": f"redact.{rule}"})
    cli("add", "a.jsonl")
    assert (only_copy().stem, is_anywhere(cli, "Falcon")) == (f"2026-03-31-an-outage{end}", False)
    assert "Already up to date" in cli("add", "a.jsonl").output


@pytest.mark.parametrize(
    ("own", "gone"),
    [
        ('omit_turns = "2"', "Falcon"),
        ('turns = "1"', "Falcon"),
        ('omit = "thinking"', "Pondering"),
        ('redact.strings = ["Falcon"]', "Falcon"),
        ("draft = true", "Edited"),
    ],
)
def test_an_edited_copy_keeps_its_edits_and_loses_what_is_withheld(cli, own, gone):
    cli("add", session("logs/a.jsonl", "One", "Falcon"))
    only_copy().write_text(stored().replace("Reply 0", "Edited"), encoding="utf-8")
    write(Path("logs"), {"a.toml": own})
    assert ("now also applies" in cli("add", "logs").output, "Edited" in stored()) == (True, True)
    cli("build")
    assert gone not in str(tree(Path("site_out")))
    assert cli("add", "logs").output == ""
    assert "was edited" in cli("add", session("logs/a.jsonl", "One", "Falcon", "Three")).output


@pytest.mark.parametrize("source", ["logs/a.jsonl", "logs"])
def test_an_edited_copy_is_unlisted_by_the_flag(cli, source):
    cli("add", session("logs/a.jsonl", "Quail"))
    only_copy().write_text(stored().replace("Reply 0", "Edited"), encoding="utf-8")
    assert "now also applies" in cli("add", source, "--unlisted").output
    assert "now also applies" not in cli("add", source, "--unlisted").output
    assert cli("build").exit_code == 0
    assert ("Edited" in stored(), "Quail" in Path("site_out/index.json").read_text("utf-8")) == (True, False)


@pytest.mark.parametrize(
    ("strings", "flags", "is_kept"),
    [
        ([], "", True),
        ([], "--omit thinking", True),
        (["Quail", "again"], "", True),
        (["Falcon", "login"], "--omit-turns 2", False),
        (["Falcon", "login", "Falcon login"], "", False),
    ],
)
def test_another_machine_does_not_bring_hidden_text_back(cli, monkeypatch, strings, flags, is_kept):
    write(Path(), {"a.toml": 'redact.strings = ["Falcon", "login"]'})
    cli("add", session("a.jsonl", "One", "Falcon login", "Quail again, Quail again"))
    monkeypatch.setenv("SSG_DATA_DIR", "elsewhere")
    write(Path(), {"a.toml": f"redact.strings = {strings}"})
    result = cli("add", "a.jsonl", *flags.split())
    assert (result.exit_code, "so it was kept" in result.output, "Falcon" in stored()) == (is_kept, is_kept, False)


@pytest.mark.parametrize("place", ["settings", "name"])
def test_an_edited_copy_loses_hidden_text_beside_it(cli, place):
    cli("add", session("logs/a.jsonl", "One"))
    only_copy().write_text(stored().replace("Reply 0", "Edited"), encoding="utf-8")
    if place == "name":
        only_copy().rename("content/falcon-audit.json")
    else:
        beside().write_text('title = "Falcon audit"', encoding="utf-8")
    write(Path("logs"), {"a.toml": 'redact.strings = ["Falcon"]'})
    cli("add", "logs")
    assert (is_anywhere(cli, "Falcon"), "Edited" in stored()) == (False, True)


def test_new_applies_settings_that_are_older_than_an_edit(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "claude"))
    log = session("claude/projects/a/s1.jsonl", "Falcon", cwd=tmp_path)
    cli("add", "--new")
    log.with_suffix(".toml").write_text('redact.strings = ["Falcon"]', encoding="utf-8")
    only_copy().write_text(stored().replace("Reply 0", "Edited"), encoding="utf-8")
    os.utime(only_copy(), (4e9, 4e9))
    cli("add", "--new")
    assert not is_anywhere(cli, "Falcon")


def test_new_notices_settings_at_the_end_of_a_link(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "claude"))
    log = session("real/s1.jsonl", "One", "Falcon", cwd=tmp_path)
    Path("claude/projects/a").mkdir(parents=True)
    Path("claude/projects/a/s1.jsonl").symlink_to(log.resolve())
    cli("add", "--new")
    for age, file in enumerate((only_copy(), log)):
        os.utime(file, (1e9 - age, 1e9 - age))
    write(Path("real"), {"s1.toml": 'redact.strings = ["Falcon"]'})
    cli("add", "--new")
    assert "Falcon" not in stored()


def test_a_note_goes_with_its_turn(cli):
    cli("add", session("a.jsonl", "One", "Two"))
    beside().write_text(f'[[notes]]\nat = "{ssg.load("a.jsonl").messages[2].id}"\ntext = "On Falcon"', encoding="utf-8")
    cli("add", "a.jsonl", "--omit-turns", "2")
    assert not is_anywhere(cli, "Falcon")


def test_a_cut_by_flag_finds_its_conversation_in_an_export(cli):
    anchor = list(ssg.load_all(export("Taxes", "Health")))[1].messages[0].id
    assert cli("add", "export.json", "--all", "--cut", "nowhere").exit_code == 1
    assert cli("add", "export.json", "--all", "--cut", anchor).exit_code == 0
    assert (is_anywhere(cli, "About Taxes"), is_anywhere(cli, "About Health")) == (True, False)


def test_another_excerpt_names_the_earlier_one_as_the_cause(cli):
    cli("add", session("a.jsonl", "One", "Two", "Three"), "--turns", "1")
    assert "an earlier copy" in cli("add", "a.jsonl", "--turns", "3").output
    assert "excerpt of turns 1, as before" in cli("add", "a.jsonl", "--turns", "1-3").output

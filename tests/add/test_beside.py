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
    assert f"settings now have `{key}`" in cli("add", source).output
    assert cli("build").exit_code == 0
    assert "Quail" not in Path("site_out/index.json").read_text("utf-8")


def test_a_draft_that_was_released_beside_its_copy_stays_released(cli):
    write(Path(), {"a.toml": 'draft = true\ntags = ["old"]'})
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
    ("own", "said"),
    [
        ('omit_turns = "2"', "still has parts"),
        ('turns = "1"', "still has parts"),
        ('omit = "thinking"', "still has parts"),
        ('redact.strings = ["Falcon"]', "still has parts"),
        ("draft = true", "now have `draft`"),
        ('redact.strings = ["Absent"]', ""),
    ],
)
def test_an_edited_copy_does_not_pass_over_new_settings_in_silence(cli, own, said):
    cli("add", session("logs/a.jsonl", "One", "Falcon"))
    only_copy().write_text(stored().replace("Reply 0", "Edited"), encoding="utf-8")
    write(Path("logs"), {"a.toml": own})
    output = cli("add", "logs").output
    assert (said in output, bool(output), "Edited" in stored()) == (True, bool(said), True)
    assert beside().exists() == ("draft" in own)
    beside().write_text(own, encoding="utf-8")
    assert cli("add", "logs").output == ""


@pytest.mark.parametrize("source", ["logs/a.jsonl", "logs"])
def test_an_edited_copy_is_unlisted_by_the_flag(cli, source):
    cli("add", session("logs/a.jsonl", "Quail"))
    only_copy().write_text(stored().replace("Reply 0", "Edited"), encoding="utf-8")
    assert "now unlisted, but its URL is as before" in cli("add", source, "--unlisted").output
    assert "now unlisted" not in cli("add", source, "--unlisted").output
    assert cli("build").exit_code == 0
    assert ("Edited" in stored(), "Quail" in Path("site_out/index.json").read_text("utf-8")) == (True, False)


@pytest.mark.parametrize(
    ("strings", "flags", "said"),
    [
        ([], "", True),
        ([], "--omit thinking", True),
        (["Quail", "again"], "", True),
        (["Falcon", "login"], "--omit-turns 2", False),
        (["Falcon", "login", "Falcon login"], "", False),
    ],
)
def test_a_copy_that_gets_hidden_text_back_says_so(cli, strings, flags, said):
    write(Path(), {"a.toml": 'redact.strings = ["Falcon", "login"]'})
    cli("add", session("a.jsonl", "One", "Falcon login", "Quail again, Quail again"))
    write(Path(), {"a.toml": f"redact.strings = {strings}"})
    output = cli("add", "a.jsonl", *flags.split()).output
    assert ("Updated" in output, "was redacted before" in output) == (True, said)


@pytest.mark.parametrize("place", ["settings", "name"])
def test_an_edited_copy_tells_of_hidden_text_beside_it(cli, place):
    cli("add", session("logs/a.jsonl", "One"))
    only_copy().write_text(stored().replace("Reply 0", "Edited"), encoding="utf-8")
    if place == "name":
        only_copy().rename("content/falcon-audit.json")
    else:
        beside().write_text('title = "Falcon audit"', encoding="utf-8")
    write(Path("logs"), {"a.toml": 'redact.strings = ["Falcon"]'})
    assert "still has parts" in cli("add", "logs").output


def test_new_tells_of_settings_that_are_older_than_an_edit(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "claude"))
    log = session("claude/projects/a/s1.jsonl", "Falcon", cwd=tmp_path)
    cli("add", "--new")
    log.with_suffix(".toml").write_text('redact.strings = ["Falcon"]', encoding="utf-8")
    only_copy().write_text(stored().replace("Reply 0", "Edited"), encoding="utf-8")
    os.utime(only_copy(), (4e9, 4e9))
    assert "still has parts" in cli("add", "--new").output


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


def test_a_note_on_what_the_copy_has_lost_is_named_as_that(cli):
    cli("add", session("a.jsonl", "One", "Two"))
    beside().write_text(f'[[notes]]\nat = "{ssg.load("a.jsonl").messages[2].id}"\ntext = "See"', encoding="utf-8")
    cli("add", "a.jsonl", "--omit-turns", "2")
    assert "delete the note" in cli("build").output


def test_a_cut_by_flag_finds_its_conversation_in_an_export(cli):
    anchor = list(ssg.load_all(export("Taxes", "Health")))[1].messages[0].id
    assert cli("add", "export.json", "--all", "--cut", "nowhere").exit_code == 1
    assert cli("add", "export.json", "--all", "--cut", anchor).exit_code == 0
    assert (is_anywhere(cli, "About Taxes"), is_anywhere(cli, "About Health")) == (True, False)


def test_another_excerpt_names_the_earlier_one_as_the_cause(cli):
    cli("add", session("a.jsonl", "One", "Two", "Three"), "--turns", "1")
    assert "an earlier copy" in cli("add", "a.jsonl", "--turns", "3").output
    assert "all but turns 1. " in cli("add", "a.jsonl", "--turns", "1-3").output

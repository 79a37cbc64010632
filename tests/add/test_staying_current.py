"""`ssg add FOLDER` and `ssg add --new`, run again and again with nobody there."""

import os
import shutil
from pathlib import Path

import pytest

from tests.add.test_add import copies, export, only_copy, session, stored
from tests.site.helpers import chat, chats, subagent, write
from tests.site.helpers import session as session_with_call


@pytest.fixture(params=["logs", "--new"])
def add(request, cli, tmp_path, monkeypatch):
    """Runs the command on the folder `logs`, in which Claude Code keeps this project's sessions too."""
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "logs"))
    return lambda *flags: cli("add", request.param, *flags)


def log(name, *prompts):
    return session(f"logs/projects/app/{name}.jsonl", *prompts, identity=name, cwd=Path.cwd())


def test_it_says_only_what_changed(add):
    log("a", "One"), log("b", "Two")
    assert add().stderr.count("Added") == 2
    again = add()
    assert (again.exit_code, again.output) == (0, "")
    log("a", "One", "More"), log("c", "Three")
    assert sorted(line.split()[0] for line in add().stderr.splitlines()) == ["Added", "Next:", "Updated"]
    assert copies() == ["one", "three", "two"]


def test_a_deleted_copy_stays_deleted_until_its_log_is_named(add, cli, tmp_path, monkeypatch):
    cli("add", log("a", "One"))
    only_copy().unlink()
    file = log("a", "One", "Grown")
    monkeypatch.setenv("SSG_CACHE_DIR", str(tmp_path / "another cache"))
    assert (add().output, add().output, copies()) == ("", "", [])
    cli("add", file)
    log("a", "One", "Grown", "Again")
    add()
    assert "Again" in stored()


def test_what_was_left_out_or_edited_away_stays_out(add, cli):
    cli("add", log("a", "One", "Private"), "--omit-turns", "2")
    log("a", "One", "Private", "Falcon")
    add()
    assert ("Private" in stored(), "Falcon" in stored()) == (False, True)
    only_copy().write_text(stored().replace("Falcon", "It"), encoding="utf-8")
    os.utime(only_copy(), (1e9, 1e9))
    assert add().output == ""
    log("a", "One", "Private", "Falcon", "Four")
    result = add()
    assert (result.exit_code, "was edited" in result.stderr, "Falcon" in stored()) == (0, True, False)


def test_new_takes_no_other_projects_session_and_may_find_none(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "logs"))
    session("logs/projects/other/a.jsonl", "One", cwd="/srv/other")
    result = cli("add", "--new")
    assert (result.exit_code, result.output, copies()) == (0, "", [])


def test_a_folder_is_taken_as_a_build_takes_it(cli):
    files = {"s.jsonl": session_with_call(), "s/subagents/agent-a1.jsonl": subagent("Below"), "other.json": '{"a": 1}'}
    write(Path("logs"), files | {"held.json": chat("Held"), "held.json.toml": "", "broken.json": "{oops"})
    shutil.move(export("Taxes", "Health"), "logs")
    result = cli("add", "logs")
    assert (result.exit_code, copies(), "Below" in stored()) == (1, ["start"], True)
    assert [line.split(":")[1].strip() for line in result.stderr.splitlines() if "logs" in line] == [
        str(Path("logs", name)) for name in ("broken.json", "export.json", "held.json")
    ]


def test_deleting_one_of_two_that_start_alike_spares_the_other(cli):
    write(Path("logs"), {"a.json": chat("Hi", "Yes"), "b.jsonl": chats("Hi", "Ho")})
    cli("add", "logs")
    Path("content/hi.json").unlink()
    write(Path("logs"), {"c.json": chat("Hi", "Another reply")})
    assert cli("add", "logs").stderr.count("Added") == 1
    assert not any("Yes" in file.read_text(encoding="utf-8") for file in Path("content").iterdir())


def test_the_site_itself_is_not_added_to_itself(cli):
    write(Path(), {"logs/a.json": chat("One"), "content/b.json": chat("Two")})
    cli("add", ".")
    assert (copies(), cli("add", ".").output) == (["b", "one"], "")
    assert cli("add", "content").exit_code == 2

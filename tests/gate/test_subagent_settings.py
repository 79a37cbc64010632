"""Settings that are meant for a subagent, and that would not reach it."""

from pathlib import Path

import pytest

from tests.site.helpers import session, subagent, tree, write

SUBAGENT = "content/s/subagents/agent-a1"


def is_built(word):
    return any(word.encode() in (data or b"") for data in tree(Path("site_out")).values())


@pytest.mark.parametrize("place", [SUBAGENT, "content/agent-a1"])
@pytest.mark.parametrize("own", ["draft = true", 'omit = "tool-output"', 'redact.strings = ["Quail"]'])
def test_a_session_is_held_back_while_its_subagents_settings_keep_something_back(cli, place, own):
    write(Path(), {"content/s.jsonl": session(), f"{place}.jsonl": subagent("Quail")})
    cli("build")
    assert is_built("Quail")
    write(Path(), {f"{place}.toml": own})
    assert "agent-a1.toml asks to keep something back" in cli("build").stderr
    assert not is_built("Quail")
    page = cli("page", "content/s.jsonl", "-o", "-")
    assert (page.exit_code, page.stdout, "is held back" in page.stderr) == (1, "", True)
    Path(f"{place}.toml").unlink()
    cli("build")
    assert is_built("Quail")


@pytest.mark.parametrize("place", [SUBAGENT, "content/agent-a1"])
@pytest.mark.parametrize("ending", [".jsonl.toml", ".toml.txt"])
def test_a_session_is_held_back_by_misnamed_settings_of_its_subagent(cli, place, ending):
    write(Path(), {"content/s.jsonl": session(), f"{place}.jsonl": subagent("Quail")})
    cli("build")
    write(Path(), {place + ending: "draft = true"})
    assert "a misnamed or stray .toml file" in cli("build").stderr
    assert not is_built("Quail")
    assert [cli(*words, "content/s.jsonl").exit_code for words in (["page"], ["add", "--to", "other"])] == [1, 1]
    Path(place + ending).unlink()
    cli("build")
    assert is_built("Quail")


@pytest.mark.parametrize("file", ["content/s.toml", "ssg.toml"])
def test_a_session_is_built_once_its_own_settings_keep_back_as_much(cli, file):
    own = 'omit = "thinking"\nredact.strings = ["Quail"]'
    write(Path(), {"content/s.jsonl": session(), f"{SUBAGENT}.jsonl": subagent("Quail, Wren"), f"{SUBAGENT}.toml": own})
    write(Path(), {file: 'redact.strings = ["Quail"]'})
    assert "is held back" in cli("build").stderr
    write(Path(), {file: own})
    cli("build")
    assert (is_built("Wren"), is_built("Quail")) == (True, False)


def test_other_settings_beside_a_subagent_are_only_a_warning(cli):
    write(
        Path(), {"content/s.jsonl": session(), f"{SUBAGENT}.jsonl": subagent("Quail"), f"{SUBAGENT}.toml": 'tags = "a"'}
    )
    assert "its settings do nothing" in cli("build").stderr
    assert is_built("Quail")


def test_subagents_are_held_back_when_their_session_moves_away_with_its_settings(cli):
    files = {"content/drafts/s.jsonl": session(), "content/drafts/s.toml": "draft = true"}
    write(Path(), files | {f"{SUBAGENT}.jsonl": subagent("Quail")})
    assert "drafts/s.toml seems meant for it. Move the folder s along" in cli("build").stderr
    assert not is_built("Quail")
    assert cli("page", f"{SUBAGENT}.jsonl", "-o", "-").exit_code == 1
    write(Path(), {f"{SUBAGENT}.toml": ""})
    cli("build")
    assert is_built("Quail")


def test_a_session_of_the_same_name_elsewhere_does_not_hold_back_one_that_is_whole(cli):
    files = {"content/drafts/s.jsonl": session(), "content/drafts/s.toml": "draft = true", "content/s.jsonl": session()}
    write(Path(), files | {f"{SUBAGENT}.jsonl": subagent("Quail")})
    assert "warning" not in cli("build").stderr
    assert is_built("Quail")


@pytest.mark.parametrize("place", [SUBAGENT, "content/agent-a1"])
def test_a_subagent_leaves_the_site_with_its_session_and_comes_back_with_it(cli, place):
    write(Path(), {"content/s.jsonl": session(), f"{place}.jsonl": subagent("Quail")})
    cli("build")
    Path("content/s.jsonl").unlink()
    result = cli("build", "--strict")
    assert (result.exit_code, is_built("Quail")) == (0, False)
    assert "Quail" in cli("page", f"{place}.jsonl", "-o", "-").stdout
    write(Path(), {"content/s.jsonl": session()})
    cli("build")
    assert is_built("Quail")


def test_a_subagent_without_its_session_is_copied_only_with_settings_of_its_own(cli):
    write(Path(), {"logs/agent-a1.jsonl": subagent("Quail")})
    assert (cli("add", "logs").exit_code, list(Path().glob("content/*.json"))) == (0, [])
    write(Path(), {"logs/agent-a1.toml": ""})
    cli("add", "logs")
    assert len(list(Path().glob("content/*.json"))) == 1

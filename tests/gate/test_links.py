"""A link to a log is no way round that log's settings."""

from pathlib import Path

import pytest

from tests.add.test_add import session
from tests.gate.test_subagent_settings import is_built
from tests.site.helpers import chats, write

KEEPING = ['omit_turns = "2"', 'turns = "1"', 'redact.strings = ["Quail"]']


@pytest.mark.parametrize("own", [*KEEPING, "draft = true"])
def test_a_link_keeps_back_what_its_log_does_in_a_build(cli, own):
    session("content/old/a.jsonl", "One", "Quail")
    Path("content/latest.jsonl").symlink_to("old/a.jsonl")
    cli("build")
    assert "Quail" in Path("site_out/latest.html").read_text("utf-8")
    write(Path(), {"content/old/a.toml": own})
    assert cli("build").exit_code == 0
    assert not is_built("Quail")


@pytest.mark.parametrize("own", KEEPING)
def test_a_link_keeps_back_what_its_log_does_when_it_is_named(cli, own):
    session("logs/a.jsonl", "One", "Quail")
    write(Path(), {"logs/a.toml": own})
    Path("b.jsonl").symlink_to("logs/a.jsonl")
    result = cli("page", "b.jsonl", "-o", "-")
    assert ("Quail" in result.stdout, "is held back" in result.stderr) == (False, "turns" in own)
    Path("b.toml").symlink_to("logs/a.toml")
    page = cli("page", "b.jsonl", "-o", "-").stdout
    assert ("Reply 0" in page, "Quail" in page) == (True, False)


def test_the_settings_of_each_link_in_a_chain_hold(cli):
    session("content/old/a.jsonl", "One", "Quail", "Wren")
    Path("content/b.jsonl").symlink_to("old/a.jsonl")
    Path("content/old/c.jsonl").symlink_to("../b.jsonl")
    cli("build")
    write(Path("content"), {"old/a.toml": 'redact.strings = ["Quail"]', "b.toml": 'redact.strings = ["Wren"]'})
    cli("build")
    page = Path("site_out/old/c.html").read_text("utf-8")
    assert ("Reply 2" in page, "Quail" in page, "Wren" in page) == (True, False, False)


def test_a_link_takes_no_conversation_that_its_log_passes_over(cli):
    write(Path("content"), {"a.jsonl": chats("One", "Quail"), "a.toml": 'conversations = ["One"]'})
    Path("content/b.jsonl").symlink_to("a.jsonl")
    cli("build")
    assert (is_built("On One"), is_built("Quail")) == (True, False)

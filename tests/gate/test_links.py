"""A link to a log is no way round that log's settings."""

from pathlib import Path

import pytest

from tests.add.test_add import session
from tests.gate.test_subagent_settings import is_built
from tests.site.helpers import chats, subagent, write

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


def is_unlisted(url):
    is_in_a_list = any(url in Path("site_out", name).read_text("utf-8") for name in ("index.html", "index.json"))
    return "noindex" in Path("site_out", url).read_text("utf-8") and not is_in_a_list


def test_a_link_to_an_unlisted_log_is_unlisted(cli):
    session("content/old/a.jsonl", "One")
    Path("content/latest.jsonl").symlink_to("old/a.jsonl")
    cli("build")
    assert not is_unlisted("latest.html")
    write(Path(), {"content/old/a.toml": "unlisted = true"})
    cli("build")
    assert is_unlisted("latest.html")


def test_the_page_of_an_unlisted_sessions_subagent_is_unlisted(cli):
    """No call of the session started this subagent, so it has a page of its own."""
    session("content/s.jsonl", "One", identity="s")
    write(Path(), {"content/agent-a1.jsonl": subagent("Quail")})
    cli("build")
    assert not is_unlisted("agent-a1.html")
    write(Path(), {"content/s.toml": "unlisted = true"})
    cli("build")
    assert is_unlisted("agent-a1.html")

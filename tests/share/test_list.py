import datetime as dt
import json
import os
import subprocess
import sys

import pytest
from click.testing import CliRunner

from ssg.cli.unshare import command
from ssg.errors import UsageError
from ssg.share import Branch, Gist, Pages, Share, ShareError, remove, shares
from ssg.share.share_list import amend, list_file
from tests.share.helpers import share

FORMAT_1 = """{"ssg": 1, "shares": [{"name": "n", "key": "k", "kind": "gist", "place": "github.com/sample",
  "link": "https://gist.github.com/sample/aa5a315d61ae9438b18d", "title": "Why?", "time": "2026-03-31T10:00:00Z",
  "record": {"omit": []}, "pending": false, "route": {"host": "github.com"}}]}"""


def entry(name):
    return Share(name=name, key="k", kind="gist", place="p", time=dt.datetime.now(dt.UTC))


def store(data):
    list_file().parent.mkdir()
    list_file().write_bytes(data)


def test_the_list_is_private_and_outside_the_cache(sealed, monkeypatch):
    monkeypatch.delenv("SSG_DATA_DIR")
    amend(entry("a"))
    assert list_file().is_relative_to(sealed)
    assert "cache" not in str(list_file()).lower()
    assert (list_file().stat().st_mode & 0o777, list_file().parent.stat().st_mode & 0o777) == (0o600, 0o700)


@pytest.mark.parametrize("data", [FORMAT_1.encode(), FORMAT_1.replace("\n", "\r\n").encode("utf-8-sig")], ids=len)
def test_the_first_format_is_read_and_kept_whole(data):
    store(data)
    amend(entry("a"))
    assert json.loads(list_file().read_bytes())["shares"][0] == json.loads(FORMAT_1)["shares"][0]


@pytest.mark.parametrize(
    ("data", "said"),
    [(b'{"ssg": 2, "shares": {}}', "newer ssg"), (FORMAT_1[:90].encode(), "damaged"), (b"", "damaged"),
     (b"\xff", "damaged"), (b'{"ssg": 1, "shares": [{}]}', "damaged")],
)  # fmt: skip
def test_a_damaged_or_newer_list_is_kept_and_nothing_is_sent(origin, data, said):
    store(data)
    for act in (lambda: amend(entry("a")), lambda: share(Pages(Branch()))):
        with pytest.raises(ShareError, match=rf"shares\.json: .*{said}"):
            act()
    assert (list_file().read_bytes(), origin.git("branch", "--list", "gh-pages")) == (data, "")


def test_an_interrupted_write_leaves_the_old_list(monkeypatch):
    amend(entry("a"))

    def interrupt(_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(os, "fsync", interrupt)
        amend(entry("b"))
    amend(entry("c"))
    assert [found.name for found in shares()] == ["a", "c"]


def test_commands_side_by_side_lose_no_entry():
    code = """if True:
        import datetime as dt, os
        from ssg.share.share_list import Share, amend
        for n in range(20):
            amend(Share(name=f"{os.getpid()}-{n}", key="k", kind="pr", place="p", time=dt.datetime.now(dt.UTC)))"""
    running = [subprocess.Popen([sys.executable, "-c", code]) for _ in range(3)]
    assert [process.wait() for process in running] == [0] * 3
    assert len(shares()) == 60


@pytest.mark.parametrize(
    "spelling",
    [
        "{link}",
        " {link}#file-conversation-md\n",
        "gist.github.com/{id}",
        "https://gist.githubusercontent.com/sample/{id}/raw",
    ],
)
def test_unshare_says_what_may_remain(github, spelling):
    kept, link = share(Gist(), key="b").link, share(Gist()).link
    result = CliRunner().invoke(command, [spelling.format(link=link, id=link[-32:])], catch_exceptions=False)
    assert (result.exit_code, result.stdout) == (0, "")
    assert 'Removed "Why the test was flaky".' in result.stderr
    assert "Forks" in result.stderr
    assert [gist["html_url"] for gist in github.gists.values()] == [found.link for found in shares()] == [kept]


def test_what_is_already_gone_leaves_the_list(github):
    link = share(Gist()).link
    github.gists.clear()
    assert "already gone" in CliRunner().invoke(command, [link]).stderr
    assert shares() == []
    with pytest.raises(ShareError, match="Found no such share"):
        remove(link)


def test_another_account_does_not_take_a_gist_for_gone(github):
    link = share(Gist()).link
    github.login = "other"
    with pytest.raises(ShareError, match="gh auth login` as sample"):
        remove(link)
    assert len(shares()) == 1


def test_without_the_list_what_ssg_made_is_removed_and_nothing_else(github, origin):
    other = share(Gist(), key="b").link
    github.gists[other[-32:]]["files"] = {"notes.md": {"content": "Mine"}}
    links = [share(Gist()).link, share(Pages(Branch())).link]
    list_file().unlink()
    assert all(remove(link).was_there for link in links)
    with pytest.raises(ShareError, match="did not make that gist"):
        remove(other)
    assert list(github.gists) == [other[-32:]]


@pytest.mark.parametrize("link", ["", "https://github.com/sample/notes/pull/1", "https://example.org/index.html"])
def test_other_links_are_refused(link):
    amend(entry("unfinished"))
    with pytest.raises(UsageError, match="is not the link of a share"):
        remove(link)

"""The guide's examples run, and print what it shows. What they send goes to stand-ins on this machine."""

import json
import re
import runpy
import shlex
import shutil
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from ssg.cli import pick
from tests.conftest import ROOT
from tests.share.fixtures import git, github, origin, sealed  # noqa: F401

GUIDE = (ROOT / "docs/guide.md").read_text(encoding="utf-8")
GIST = re.compile(r"https://gist\S+")
BEFORE = 'pg_dump --host db-old.example.com --table invoices ledger > "$OUT/invoices.sql"\n'
AFTER = 'pg_dump "$DATABASE_URL" --table invoices > "$OUT/invoices.tmp"\nmv "$OUT/invoices.tmp" "$OUT/invoices.sql"\n'


def section(heading):
    return GUIDE.split(f"\n## {heading}\n")[1].partition("\n## ")[0]


def fences(heading):
    return [token for token in MarkdownIt().parse(section(heading)) if token.type == "fence"]


def without_hashes(text):
    return re.sub(r"\b(?:[0-9a-f]{7}|[0-9a-f]{32})\b", "HASH", text)


def assert_shows(printed, shown):
    pattern = ".*".join(map(re.escape, without_hashes(shown).split("…")))
    assert re.fullmatch(pattern, without_hashes(printed), re.DOTALL), f"The guide shows:\n{shown}\nNot:\n{printed}"


@pytest.fixture
def follow(cli, sealed, monkeypatch):  # noqa: F811
    """Do what a section says, as someone who answers yes: save its files, and type its commands."""
    monkeypatch.setattr(pick, "can_ask", lambda: True)

    def run(heading):
        link = ""
        for fence in fences(heading):
            if name := fence.info.partition("file=")[2]:
                Path(name).parent.mkdir(parents=True, exist_ok=True)
                Path(name).write_text(fence.content, encoding="utf-8")
            for command, shown in re.findall(r"(?m)^\$ ssg (.*)\n((?:[^$\n].*\n|\n)*)", fence.content):
                result = cli(*shlex.split(GIST.sub(link, command)), input="y\n")
                assert result.exit_code == 0, result.output
                assert_shows(result.output, shown)
                if GIST.match(result.stdout):
                    link = result.stdout.strip()

    return run


@pytest.fixture
def samples(cli):
    shutil.copytree(ROOT / "content", "content")


@pytest.fixture
def ledger(github, origin, sealed, tmp_path, monkeypatch):  # noqa: F811
    """The project of the sample session, with the session's fix on a branch that has a pull request."""

    def commit(subject, lines, time):
        Path("jobs/export.sh").write_text("#!/bin/sh\nset -eu\n. ./.env\n" + lines, encoding="utf-8")
        git("add", "jobs")
        git("commit", "-m", subject, "--date", time)

    Path("jobs").mkdir()
    commit("Add the export", BEFORE, "2026-03-01T10:00:00Z")
    git("push", "origin", "main")
    git("switch", "-c", "mend")
    commit("Export from the new database", AFTER, "2026-03-02T16:45:00Z")
    github.open_pull("mend")
    log = sealed / ".claude/projects/ledger/sample.jsonl"
    log.parent.mkdir(parents=True)
    sample = (ROOT / "content/nightly-export.jsonl").read_text(encoding="utf-8")
    log.write_text(re.sub(r'/home/dev/ledger(?="|/jobs)', str(tmp_path), sample), encoding="utf-8")


def test_sharing_a_session(samples, github, follow):  # noqa: F811
    follow("Share a session")
    assert Path("nightly-export.html").exists()
    assert not github.gists


def test_explaining_a_pull_request(ledger, github, follow):  # noqa: F811
    follow("Explain a pull request")
    (comment,) = github.comments.values()
    quoted = re.findall(r"(?m)^> (.+)", section("Explain a pull request"))
    assert quoted
    assert set(quoted) <= set(comment["body"].splitlines())


def test_keeping_an_archive(ledger, origin, follow, cli):  # noqa: F811
    follow("Keep an archive")
    assert "sessions</title>" in origin.read("index.html")
    (settings,) = (json.loads(fence.content) for fence in fences("Keep an archive") if fence.info == "json")
    (hook,) = settings["hooks"]["SessionEnd"][0]["hooks"]
    assert hook["timeout"] >= 60
    assert cli(*shlex.split(hook["command"])[1:]).exit_code == 0


def test_making_a_theme_and_testing_it(samples, follow):
    follow("Make a theme")
    follow("Test HTML")
    tests = [test for name, test in runpy.run_path("test_paper.py").items() if name.startswith("test_")]
    assert len(tests) == 2
    for test in tests:
        test()


def test_using_it_in_an_app(follow):
    follow("Use it in an app")
    assert "A shared chat" in runpy.run_path("shared_chat.py")["page"]

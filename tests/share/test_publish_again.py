"""`ssg publish` checks only the files that differ, and misses nothing by that."""

import os
from pathlib import Path

import pytest

from ssg.check import check, site
from ssg.settings import RedactSettings
from tests.add.test_add import only_copy, session
from tests.share.helpers import build, publish
from tests.site.helpers import chat, write

HIDE = 'redact.strings = ["Falcon"]'


def rules(out, **options):
    return {finding.rule for finding in check(out, cached=True, **options).findings}


def test_only_new_and_changed_files_are_read(cli, origin, monkeypatch):
    read, scan_file = [], site.scan_file
    monkeypatch.setattr(site, "scan_file", lambda file, **rest: read.append(file.name) or scan_file(file, **rest))
    write(Path("content"), {"a.json": chat("One")})
    assert (cli("publish", "--yes").exit_code, "a.html" in read) == (0, True)
    read.clear()
    assert ("Nothing has changed" in cli("publish", "--yes").stderr, read) == (True, [])
    write(Path("content"), {"b.json": chat("Two")})
    assert (cli("publish", "--yes").exit_code, "a.html" in read, "b.html" in read) == (0, False, True)


def test_a_failed_check_stops_each_publish_and_a_skipped_rule_is_not_remembered(cli, origin):
    write(Path("content"), {"a.json": chat("One")})
    assert cli("publish", "--yes").exit_code == 0
    write(Path("site_out"), {"mine.html": '<main class="index"><script>go()</script></main>'})
    assert [cli("publish", "--yes").exit_code for _ in range(2)] == [1, 1]
    skipped = ",".join(rules(Path("site_out")))
    assert [cli("publish", "--yes", *flags).exit_code for flags in (["--skip", skipped], [])] == [0, 1]


def test_a_value_that_a_page_allows_can_be_published(cli, origin):
    write(Path("content"), {"a.json": chat("Ask help@corp-mail.io"), "a.toml": 'redact.allow = "help@corp-mail.io"'})
    assert cli("publish", "--yes").exit_code == 0
    assert "help@corp-mail.io" in origin.read("a.html")


def test_a_new_rule_holds_for_a_page_that_passed(origin):
    out = build("a", prompt="About Falcon")
    assert (rules(out), rules(out, redact=RedactSettings(strings=("Falcon",)))) == (set(), {"secret"})


def test_the_links_of_a_page_that_passed_are_followed_again(origin):
    out = build("a", "b")
    assert not rules(out)
    (out / "b.html").unlink()
    assert rules(out) == {"link"}


def test_a_page_that_changed_under_its_old_size_and_time_is_read(origin):
    out = build("a")
    assert not rules(out)
    page, before = out / "a.html", (out / "a.html").stat()
    page.write_bytes(page.read_bytes().replace(b'href="index.html', b'href="other.html'))
    os.utime(page, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert rules(out) == {"link"}


@pytest.mark.parametrize("place", ["site", "log", "copy"])
def test_what_is_withheld_after_an_idle_publish_leaves_the_branch_and_the_copy(cli, origin, place):
    log = session("logs/a.jsonl", "One", "About Falcon")
    cli("add", log), cli("publish", "--yes")
    assert "Nothing has changed" in cli("publish", "--yes").stderr
    files = {"site": Path("ssg.toml"), "log": log.with_suffix(".toml"), "copy": only_copy().with_suffix(".toml")}
    files[place].write_text(HIDE, encoding="utf-8")
    assert cli("publish", "--yes").exit_code == 0
    assert not any("Falcon" in origin.read(path) for path in origin.files())
    assert "Falcon" not in only_copy().read_text(encoding="utf-8")


def test_the_kept_branch_is_only_the_last_and_never_stands_in_for_the_remote(cli, origin, tmp_path, monkeypatch):
    monkeypatch.setenv("SSG_CACHE_DIR", str(tmp_path / "cache"))
    publish(build("a")), publish(build("a", "b"))
    (kept,) = tmp_path.glob("cache/branches/*/*")
    assert kept.name == origin.git("rev-parse", "gh-pages")
    origin.git("update-ref", "-d", "refs/heads/gh-pages")
    assert ("b.html" in publish().new, "b.html" in origin.files()) == (True, True)
    for pack in tmp_path.glob("cache/branches/*/*/*.pack"):
        pack.unlink()
    assert publish(build("a", "b", "c")).new == ("c.html",)
    origin.git("fsck", "--connectivity-only")

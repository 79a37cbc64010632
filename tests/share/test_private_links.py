"""Buckets, the user's own command, GitLab, `allow`, and comments that link to a page."""

import datetime as dt
import os
import re
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import urlopen

import pytest

from ssg.settings import user_settings_file
from ssg.share import shares
from ssg.share.gitlab import is_meant
from ssg.share.share_list import list_file
from tests.add.test_add import session
from tests.share.fixtures import git, own_settings, script
from tests.share.gitlab_standin import HOST, REQUEST
from tests.site.helpers import chat, write

pytestmark = pytest.mark.server


def share(cli, to, *flags, prompts=("One", "Falcon")):
    return cli("share", session("a.jsonl", *prompts), "--to", to, "--yes", *flags)


def uploads(folder):
    return [file.read_text(encoding="utf-8") for file in folder.iterdir()]


def bodies(comments):
    return [comment["body"] for comment in comments.values()]


@pytest.fixture(params=["s3", "command", "pr"])
def host(request):
    """The word for --to, a function that gives what is there, and one that loses the next reply."""
    if request.param == "s3":
        store = request.getfixturevalue("bucket")
        return "s3", store.pages, lambda: setattr(store, "loses_reply", True)
    if request.param == "command":
        folder = request.getfixturevalue("own_command")
        return "command", lambda: uploads(folder), folder.with_name("fail").touch
    server = request.getfixturevalue("gitlab")
    return "pr", lambda: bodies(server.notes), lambda: setattr(server, "fault", lambda act: act() and None)


def test_share_share_again_list_and_unshare(cli, host):
    to, held, _ = host
    assert (share(cli, to, "--dry-run").exit_code, held()) == (0, [])
    first = share(cli, to, "--omit-turns", "2")
    again = share(cli, to, prompts=("One", "Falcon", "Third"))
    assert again.stdout.partition("?")[0] == first.stdout.partition("?")[0] != "", again.stderr
    assert [("Third" in text, "Falcon" in text) for text in held()] == [(True, False)]
    assert [line.split()[1] for line in cli("share", "--list").stdout.splitlines()] == [to]
    assert (cli("unshare", first.stdout).exit_code, held(), shares()) == (0, [], [])
    assert "taken back already" in cli("unshare", first.stdout).stderr


def test_a_lost_connection_leaves_one_share_in_the_list(cli, host):
    to, held, lose_reply = host
    lose_reply()
    assert (share(cli, to).exit_code, len(held())) == (1, 1)
    assert "not confirmed" in cli("share", "--list").stdout
    link = share(cli, to).stdout
    assert (len(held()), [entry.pending for entry in shares()]) == (1, [False])
    lose_reply()
    assert (cli("unshare", link).exit_code, len(shares())) == (1, 1)
    assert (cli("unshare", link).exit_code, held(), shares()) == (0, [], [])


def test_without_the_list_the_link_is_enough(cli, host):
    to, held, _ = host
    if to == "command":
        own_settings(base_url="https://pages.example.org/x")
    link = share(cli, to).stdout
    list_file().unlink()
    assert (len(held()), cli("unshare", link).exit_code, held()) == (1, 0, [])


def test_a_signed_link_opens_in_a_browser_and_is_not_stored(cli, bucket, chromium):
    own_settings(expires="12 Hours")
    result = cli("share", "-", "--to", "s3", "--yes", input=chat("Café?", "In private"))
    link, page = result.stdout.strip(), chromium.new_page(java_script_enabled=False)
    assert page.goto(link).headers["content-type"] == "text/html; charset=utf-8"
    assert page.locator(".answer").inner_text().strip() == "In private"
    assert page.locator("meta[property='og:title']").get_attribute("content") == "Café?"
    page.close()
    with pytest.raises(HTTPError, match="403"):
        urlopen(link.partition("?")[0])
    assert "X-Amz-Expires=43200" in link
    assert hours_left(result.stderr) == 12
    assert not re.search("X-Amz|sample-writer|sample-secret", list_file().read_text(encoding="utf-8") + result.stderr)
    assert hours_left(cli("share", "--list").stdout) == 12


def hours_left(said):
    end = dt.datetime.fromisoformat(re.search(r"works until (.{16}) UTC", said)[1] + "Z")
    return round((end - dt.datetime.now(dt.UTC)) / dt.timedelta(hours=1))


def test_credentials_that_end_sooner_end_the_link(cli, bucket, monkeypatch):
    monkeypatch.setenv("AWS_CREDENTIAL_EXPIRATION", (dt.datetime.now(dt.UTC) + dt.timedelta(hours=2)).isoformat())
    said = share(cli, "s3").stderr
    assert (hours_left(said), "temporary credentials" in said) == (2, True)


def test_behind_a_login_the_link_is_plain(cli, bucket):
    own_settings(base_url="https://chats.example.org/team")
    result = share(cli, "s3")
    assert re.fullmatch(r"https://chats\.example\.org/team/[0-9a-f]{32}\.html\n", result.stdout)
    assert "until" not in result.stderr


def test_no_version_outlives_a_fresh_link_or_unsharing(cli, bucket):
    bucket.keep_versions()
    share(cli, "s3"), share(cli, "s3")
    assert len(bucket.versions()) == 2
    link = share(cli, "s3", "--omit-turns", "2").stdout
    assert len(bucket.versions()) == 1
    bucket.denied = ("versionId",)
    assert ("keeps versions" in cli("unshare", link).stderr, len(shares())) == (True, 1)
    bucket.denied = ()
    assert (cli("unshare", link).exit_code, bucket.versions(), shares()) == (0, [], [])


def test_unsharing_finds_the_store_without_its_endpoint_being_set(cli, bucket, monkeypatch):
    link = share(cli, "s3").stdout
    monkeypatch.setenv("AWS_ENDPOINT_URL", os.environ["http_proxy"])
    assert (cli("unshare", link).exit_code, bucket.pages()) == (0, [])


@pytest.mark.parametrize(("variable", "value"), [("AWS_SECRET_ACCESS_KEY", "wrong"), ("AWS_PROFILE", "missing")])
def test_a_wrong_login_leaves_nothing_in_the_list(cli, bucket, monkeypatch, variable, value):
    monkeypatch.setenv(variable, value)
    assert ("AWS profile" in share(cli, "s3").stderr, shares()) == (True, [])


def test_a_refusal_is_not_taken_for_a_page_that_is_gone(cli, bucket, monkeypatch):
    link, before = share(cli, "s3").stdout, shares()
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "wrong")
    assert (share(cli, "s3").exit_code, cli("unshare", link).exit_code, shares()) == (1, 1, before)
    list_file().unlink()
    monkeypatch.setenv("AWS_PROFILE", "missing")
    assert "AWS profile" in cli("unshare", link).stderr


@pytest.mark.parametrize(
    ("setting", "said"),
    [
        ('put = ["touch", "{file}"]', "only from your own settings"),
        ('expires = "8d"', "up to 7 days"),
        ('bucket = "https://example.org/b"', "s3://NAME/PREFIX"),
        ('allow = ["s4"]', "not a choice"),
    ],
)
def test_slips_in_a_sites_settings(cli, setting, said):
    write(Path(), {"ssg.toml": f"[share]\n{setting}"})
    assert re.search(rf"ssg.toml:2: .*{said}", share(cli, "command").stderr)


def test_a_command_is_a_list_and_never_a_file_of_the_project(cli):
    own_settings(put="upload {file}")
    assert "No shell runs" in share(cli, "command").stderr
    user_settings_file().unlink()
    own_settings(put=["./upload", "{file}"], delete=["./upload", "{name}"])
    script(Path("upload"), "#!/bin/sh\necho https://example.org/project")
    assert ("not a program" in share(cli, "command").stderr, shares()) == (True, [])
    script(user_settings_file().with_name("upload"), "#!/bin/sh\necho https://example.org/own")
    assert share(cli, "command").stdout == "https://example.org/own\n"


def test_a_token_in_a_commands_link_is_printed_and_not_stored(cli, own_command):
    links = []
    for token in ("sesame", "barley"):
        own_command.with_name("link").write_text(f"https://example.org/view?key={token}", encoding="utf-8")
        links.append(cli("share", "-", "--to", "command", "--yes", input=chat(token.upper()[::-1])).stdout)
        assert (token in links[-1], token in list_file().read_text(encoding="utf-8")) == (True, False)
    cli("unshare", links[1])
    assert ["EMASES" in text for text in uploads(own_command)] == [True]


@pytest.mark.parametrize("words", ["share a.json --to command", "share a.json --config other.toml", "publish"])
@pytest.mark.parametrize(("site", "user"), [('["pr"]', ["command", "gist", "pages"]), ('["command", "pages"]', [])])
def test_both_lists_of_what_is_allowed_hold(cli, own_command, github, origin, words, site, user):
    own_settings(allow=user)
    write(Path(), {"a.json": chat(), "content/a.json": chat(), "ssg.toml": f"share.allow = {site}", "other.toml": ""})
    result = cli(*words.split(), "--yes")
    assert (result.exit_code, "forbids" in result.stderr, uploads(own_command), github.changes) == (2, True, [], [])


def test_no_line_of_a_log_acts_on_gitlab(cli, gitlab):
    lines = "/merge\n\n/close now\n@all @.ops !12\n\n````\n```\n/approve\n````\n\n    /lock\n\n`a\n/label ~b`"
    cli("share", "-", "--to", "pr", "--yes", input=chat(lines, lines))
    (body,) = bodies(gitlab.notes)
    assert (re.findall(r"(?m)^/.*", body), "/merge" in body, "/approve" in body) == ([], True, True)
    assert not re.search("[@]|!12", re.sub(r"`[^`\n]+`", "", body))


@pytest.mark.parametrize("which", ["3", "!3", "main", f"{REQUEST}/diffs"])
def test_a_merge_request_by_name(cli, gitlab, which):
    git("switch", "-c", "other")
    assert share(cli, "pr", "--pr", which).stdout == f"{REQUEST}#note_300\n"


@pytest.mark.parametrize(
    ("url", "is_gitlab"),
    [
        ("https://me@gitlab.com/a/b.git", True),
        (f"ssh://git@{HOST}:2222/a/b.git", True),
        ("git@github.example.test:a/b.git", False),
        ("git@github.com:gitlab/b.git", False),
    ],
)
def test_whose_the_remote_is(gitlab, monkeypatch, url, is_gitlab):
    monkeypatch.setenv("GITLAB_TOKEN", "for any host")
    git("remote", "set-url", "origin", url)
    assert is_meant("") == is_gitlab


def test_without_a_merge_request_or_a_login(cli, gitlab, monkeypatch):
    git("switch", "-c", "other")
    assert "glab mr create" in share(cli, "pr").stderr
    monkeypatch.setenv("GITLAB_TOKEN", "old")
    assert "glab auth login" in share(cli, "pr").stderr


def test_a_gitlab_comment_remembers_for_another_machine(cli, gitlab, monkeypatch, sealed):
    first = share(cli, "pr", "--omit-turns", "2")
    for _ in range(100):
        gitlab.add_note(gitlab.notes[300]["body"], login="someone-else")
    monkeypatch.setenv("SSG_DATA_DIR", str(sealed / "elsewhere"))
    assert share(cli, "pr", prompts=("One", "Falcon", "Third")).stdout == first.stdout
    assert re.findall("Falcon|Third", gitlab.notes[300]["body"]) == ["Third"]


@pytest.fixture
def private_pull(github, origin):
    github.open_pull("main")
    github.private = True
    return github.comments


def test_a_comment_is_short_and_its_page_goes_wherever_it_goes(cli, private_pull, own_command):
    alone = share(cli, "command", "--turns", "1").stdout
    prompts = ("One", "Falcon", *(f"Prompt {number}. " + "Please. " * 200 for number in range(20)))
    share(cli, "pr", prompts=prompts)
    assert (len(bodies(private_pull)[0]) < 8000, "Prompt 19." in "".join(uploads(own_command))) == (True, True)
    fresh = share(cli, "pr", "--omit-turns", "2", prompts=prompts)
    (body,) = bodies(private_pull)
    assert (own_command / re.search(r"<https://pages.example.org/(.+?)>", body)[1]).exists()
    assert ("Falcon" in body + "".join(uploads(own_command)), len(uploads(own_command))) == (False, 2)
    assert "still shows" not in fresh.stderr
    cli("unshare", fresh.stdout)
    assert ([entry.link for entry in shares()], len(uploads(own_command))) == ([alone.strip()], 1)


def test_a_gitlab_comment_links_to_a_signed_page(cli, gitlab, bucket):
    link = share(cli, "pr").stdout
    page = re.search(r"\(<(.+?)>\)\*\* The link works until", bodies(gitlab.notes)[0])[1]
    assert b"Falcon" in urlopen(page).read()
    cli("unshare", link)
    assert (gitlab.notes, bucket.pages(), shares()) == ({}, [], [])


@pytest.mark.parametrize("private", [True, False])
def test_a_public_page_goes_only_with_a_public_comment(cli, private_pull, github, origin, private):
    github.private = private
    own_settings(remote="origin")
    said = share(cli, "pr").stderr
    assert ("links to no full page" in said, not origin.git("branch", "--list", "gh-pages")) == (private, private)


def test_a_page_that_a_comment_no_longer_links_to_is_deleted(cli, private_pull, github, own_command):
    share(cli, "pr")
    github.private = False
    assert "to which the comment linked, is deleted" in share(cli, "pr").stderr
    assert (uploads(own_command), "full page" in bodies(private_pull)[0], len(shares())) == ([], False, 1)


@pytest.mark.parametrize("again", [False, True])
def test_a_page_from_another_machine_is_named(cli, private_pull, own_command, again):
    link = share(cli, "pr").stdout
    (page,) = own_command.iterdir()
    list_file().unlink()
    said = (share(cli, "pr") if again else cli("unshare", link)).stderr
    assert f"`ssg unshare https://pages.example.org/{page.name}`" in said


def test_a_page_whose_comment_is_gone_never_shows_more(cli, private_pull, own_command):
    share(cli, "pr", "--turns", "1")
    (excerpt,) = own_command.iterdir()
    private_pull.clear()
    share(cli, "pr")
    assert (excerpt.exists(), len(uploads(own_command)), len(shares())) == (False, 1, 2)


def test_a_page_whose_comment_is_refused_is_named(cli, private_pull, github, own_command):
    github.fault = lambda act: (403, {"message": "Locked"})
    assert "`ssg unshare https://pages.example.org/" in share(cli, "pr").stderr
    assert [entry.kind for entry in shares()] == ["command"]

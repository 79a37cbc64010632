"""The user's git settings get ssg to the remote, and do nothing else."""

import os
import threading
from base64 import b64encode
from functools import partial
from http.server import ThreadingHTTPServer
from pathlib import Path

import pytest

from ssg.share import Branch, ShareError
from ssg.share.programs import without_credentials
from tests.browser.conftest import Quiet
from tests.share.fixtures import git, script
from tests.share.helpers import snapshot


def push(*where, **options):
    branch = Branch(*where, **options)
    page = branch.store([("page.html", b"One\r\nTwo\n$Id$")])
    branch.update(lambda files: page)


def test_the_users_repository_is_untouched_even_from_a_hook(origin, monkeypatch):
    Path("staged").touch()
    git("add", "staged")
    git("branch", "gh-pages")
    before = snapshot(origin.work)
    with monkeypatch.context() as patch:
        for name, path in {"DIR": "", "INDEX_FILE": "index", "OBJECT_DIRECTORY": "objects", "WORK_TREE": ".."}.items():
            patch.setenv(f"GIT_{name}", str(origin.work / ".git" / path))
        push()
        push()
    assert snapshot(origin.work) == before
    assert "page.html" in origin.files()


@pytest.mark.parametrize("scope", ["--global", "--local"])
def test_settings_neither_change_nor_block_the_push(origin, sealed, scope):
    for hook in ("pre-push", "pre-commit", "reference-transaction"):
        script(sealed / "template/hooks" / hook, "#!/bin/sh\nexit 1")
    origin.git("config", "core.hooksPath", "hooks")  # The remote shares this home.
    (sealed / "ignore").write_text("*\n", encoding="utf-8")
    (sealed / "attributes").write_text("* text ident filter=broken\n", encoding="utf-8")
    for key, value in {
        "core.autocrlf": "true",
        "core.excludesFile": sealed / "ignore",
        "core.attributesFile": sealed / "attributes",
        "filter.broken.required": "true",
        "init.templateDir": sealed / "template",
        "core.hooksPath": sealed / "template/hooks",
        "commit.gpgSign": "true",
        "push.gpgSign": "true",
        "user.useConfigOnly": "true",
        "remote.origin.mirror": "true",
        "fetch.prune": "true",
        "color.ui": "always",
    }.items():
        git("config", scope, key, value)
    push()
    push()
    assert origin.read("page.html") == "One\r\nTwo\n$Id$"
    assert origin.git("for-each-ref", "--format=%(refname:short)").split() == ["gh-pages", "main"]


@pytest.mark.parametrize("through", ["local settings", "includeIf", "environment"])
def test_an_ssh_command_of_the_repository_is_used(origin, sealed, monkeypatch, through):
    (sealed / "bin/ssh").rename("my-ssh")
    script(sealed / "bin/ssh", "#!/bin/sh\necho 'Permission denied (publickey).' >&2; exit 255")
    with pytest.raises(ShareError, match=r"publickey.*Check that `git push` works"):
        push()
    if through == "local settings":
        git("config", "core.sshCommand", "./my-ssh")
    elif through == "includeIf":
        git("config", "--file", sealed / "work", "core.sshCommand", "./my-ssh")
        git("config", "--global", f"includeIf.gitdir:{origin.work}/.path", sealed / "work")
    else:
        monkeypatch.setenv("GIT_CONFIG_PARAMETERS", "'core.sshCommand=./my-ssh'")
    Path("inner").mkdir()
    push(folder=Path("inner"))
    assert "page.html" in origin.files()


def test_a_credential_helper_of_the_repository_is_used(origin, sealed, monkeypatch):
    logins = []

    class Guarded(Quiet):
        def do_GET(self):
            logins.append(self.headers["Authorization"])
            self.send_response(401)
            self.send_header("WWW-Authenticate", 'Basic realm="sample"')
            self.end_headers()

    monkeypatch.setenv("GIT_ALLOW_PROTOCOL", "http")
    git("config", "--global", "credential.helper", "!echo username=me; echo password=global; :")
    git("config", "credential.helper", "")
    git("config", "--add", "credential.helper", "!echo username=me; echo password=local; :")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Guarded, directory=sealed)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        with pytest.raises(ShareError, match="Authentication failed"):
            push(f"http://127.0.0.1:{server.server_port}/notes.git")
        server.shutdown()
    assert set(logins) == {None, f"Basic {b64encode(b'me:local').decode()}"}


def test_a_relative_path_starts_where_git_would_start_it(origin):
    Path("inner").mkdir()
    git("remote", "add", "near", os.path.relpath(origin.bare))
    push("near", "one", folder=Path("inner"))
    push(os.path.relpath(origin.bare, "inner"), "two", folder=Path("inner"))
    assert origin.files("one") == origin.files("two") != []


def test_a_push_url_is_both_read_and_written(origin, sealed):
    git("init", "--bare", sealed / "other")
    git("remote", "add", "split", sealed / "other")
    git("remote", "set-url", "--push", "split", origin.url)
    push("split")
    assert "page.html" in Branch("split").tip.files
    assert "page.html" in origin.files()


def test_push_instead_of_is_followed(origin):
    git("remote", "set-url", "origin", "https://github.com/sample/notes.git")
    git("config", "url.git@github.com:.pushInsteadOf", "https://github.com/")
    push()
    assert "page.html" in Branch().tip.files


def test_a_url_is_rewritten_only_once(origin):
    git("config", "url.git@github.com:sample/.insteadOf", "git@github.com:")
    push("git@github.com:notes.git")
    assert "page.html" in origin.files()


def test_a_url_needs_no_repository(origin, sealed):
    push(origin.url, folder=sealed)
    assert "page.html" in origin.files()


@pytest.mark.parametrize(
    ("remote", "branch", "said"),
    [
        ("orign", "gh-pages", "no git remote 'orign'. This repository has: origin."),
        ("--upload-pack=touch x:y", "gh-pages", "no git remote"),
        ("", "gh-pages", "no git remote"),
        ("git@github.com:sample/none", "gh-pages", "Check the remote's URL"),
        ("origin", "--delete", "cannot be the name of a branch"),
        ("origin", "a:main", "cannot be the name of a branch"),
        ("origin", "", "cannot be the name of a branch"),
    ],
)
def test_names_are_data(origin, remote, branch, said):
    with pytest.raises(ShareError, match=said):
        push(remote, branch)


def test_without_git(sealed, monkeypatch):
    monkeypatch.setenv("PATH", str(sealed / "bin"))
    with pytest.raises(ShareError, match="git is not installed"):
        Branch()


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("for 'https://token@example.org': no", "for 'https://example.org': no"),
        ("https://me:p@s/s@example.org/a", "https://example.org/a"),
        ("https://example.org:8443/a@b", "https://example.org:8443/a@b"),
        ("https://example.org/a?private_token=x", "https://example.org/a"),
        ("ssh://git:word@example.org/a", "ssh://git@example.org/a"),
        ("ssh://git@example.org:22/a", "ssh://git@example.org:22/a"),
    ],
)
def test_credentials_are_taken_out_of_urls(text, shown):
    assert without_credentials(text) == shown

"""Hosts on this machine for tests of sharing. Import these fixtures into a conftest.py to use them."""

import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
from contextlib import ExitStack
from pathlib import Path

import pytest

from ssg.settings import user_settings_file
from tests.browser.conftest import hosted
from tests.share import s3
from tests.share.gitlab_standin import HOST, GitLabStandIn
from tests.share.standin import REPOSITORY, TOKEN, USER, StandIn

__all__ = ["bucket", "github", "gitlab", "origin", "own_command", "s3_server", "sealed"]

OF_CLIENTS = ("GH_", "GITHUB_", "GIT_", "GITLAB_", "GLAB_", "GL_", "CI_", "AWS_", "BOTO_", "SSH_", "XDG_", "DBUS_")

# Runs the remote half of git in a folder here, whatever host is named.
SSH = """#!/bin/sh
for last; do :; done
[ "$1" = -G ] && exec echo "hostname $last"
cd "{hosted}" && exec sh -c "$last"
"""


def git(*args, cwd=None):
    identity = ["-c", "user.name=Sample", "-c", "user.email=sample@example.org"]
    done = subprocess.run(["git", *identity, *map(str, args)], cwd=cwd, capture_output=True, check=False)
    assert not done.returncode, done.stderr
    return done.stdout.decode().removesuffix("\n")


def script(file, text):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text, encoding="utf-8")
    file.chmod(0o755)
    return file


@pytest.fixture
def sealed(monkeypatch):
    """A home of its own, from which no client can address a real host.

    gh sends everything to a Unix socket, git may use only files and `ssh`, and `ssh` is a script that stays here. Any
    other request would meet a proxy that refuses it. boto3 has no credentials, and asks no instance metadata for any.
    """
    if os.name != "posix" or not shutil.which("git"):
        pytest.skip("needs git and Unix sockets")
    # Not tmp_path: a socket's path must be short.
    with tempfile.TemporaryDirectory() as folder, socket.socket() as refuser:
        home = Path(folder).resolve()
        refuser.bind(("127.0.0.1", 0))
        for name in list(os.environ):
            if name.startswith(OF_CLIENTS) or name.lower().endswith("_proxy"):
                monkeypatch.delenv(name)
        (home / "gh").mkdir()
        (home / "gh/config.yml").write_text(f'version: "1"\nhttp_unix_socket: {home}/api\n', encoding="utf-8")
        script(home / "bin/ssh", SSH.format(hosted=home / "hosted"))
        proxy = f"http://127.0.0.1:{refuser.getsockname()[1]}"
        for name, value in {
            "HOME": home,
            "PATH": f"{home / 'bin'}:{os.environ['PATH']}",
            "SSG_DATA_DIR": home / "data",
            "GH_CONFIG_DIR": home / "gh",
            "GH_NO_UPDATE_NOTIFIER": 1,
            "GH_NO_EXTENSION_UPDATE_NOTIFIER": 1,
            "GH_TELEMETRY": "false",
            "DO_NOT_TRACK": 1,
            "GLAB_CONFIG_DIR": home / "glab",
            "GLAB_SEND_TELEMETRY": "false",
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_ENDPOINT_URL": proxy,
            "AWS_MAX_ATTEMPTS": 1,
            "BOTO_CONFIG": os.devnull,
            "GIT_CONFIG_NOSYSTEM": 1,
            "GIT_ALLOW_PROTOCOL": "file:ssh",
            "GIT_TERMINAL_PROMPT": 0,
            "http_proxy": proxy,
            "https_proxy": proxy,
            "no_proxy": "127.0.0.1",
        }.items():
            monkeypatch.setenv(name, str(value))
        yield home


@pytest.fixture
def github(sealed):
    """The stand-in API, with the real gh logged in to it."""
    if not shutil.which("gh"):
        pytest.skip("needs gh on PATH")
    (sealed / "gh/hosts.yml").write_text(f"github.com:\n  user: {USER}\n  oauth_token: {TOKEN}\n", encoding="utf-8")
    with StandIn(sealed / "api") as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def gitlab(sealed, origin):
    """A self-hosted stand-in whose name does not give it away, with the real glab logged in. It is `origin`."""
    if not shutil.which("glab"):
        pytest.skip("needs glab on PATH")
    with GitLabStandIn() as server:
        login = {"token": TOKEN, "api_host": f"127.0.0.1:{server.server_port}", "api_protocol": "http"}
        script(sealed / "glab/config.yml", json.dumps({"telemetry": False, "hosts": {HOST: login}})).chmod(0o600)
        git("remote", "set-url", "origin", f"git@{HOST}:team/{REPOSITORY}.git")
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def own_settings(**share):
    """Add these keys to the user's `[share]`."""
    file = user_settings_file()
    before = file.read_text(encoding="utf-8") if file.exists() else "[share]\n"
    script(file, before + "".join(f"{key} = {json.dumps(value)}\n" for key, value in share.items()))


@pytest.fixture(scope="session")
def s3_server(tmp_path_factory):
    pytest.importorskip("boto3")
    if not shutil.which("weed"):
        pytest.skip("needs SeaweedFS (weed) on PATH")
    with s3.seaweed(tmp_path_factory.mktemp("seaweed")) as port:
        yield port


@pytest.fixture
def bucket(sealed, s3_server, monkeypatch):
    """An empty bucket on a real S3 server, which the user's settings name."""
    with s3.Store(s3_server, f"sample-{secrets.token_hex(4)}") as store:
        threading.Thread(target=store.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("AWS_ENDPOINT_URL", store.endpoint)
        monkeypatch.setenv("AWS_ACCESS_KEY_ID", s3.WRITER)
        monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", s3.SECRET)
        own_settings(bucket=f"s3://{store.name}/our chats")
        yield store
        store.shutdown()


@pytest.fixture
def own_command(sealed):
    """The folder to which the user's `put` copies. See uploader.py for what files beside it do."""
    (folder := sealed / "uploads").mkdir()
    program = [sys.executable, str(Path(__file__).with_name("uploader.py")), str(folder)]
    own_settings(put=[*program, "{name}", "{file}"], delete=[*program, "{name}"])
    return folder


class Origin:
    """A bare repository that git takes for one on GitHub, and a work tree whose `origin` it is."""

    url = f"git@github.com:{REPOSITORY}.git"
    address = f"https://{USER}.github.io/notes/"

    def __init__(self, home, work, servers):
        self.bare, self.work, self._www, self._servers = home / f"hosted/{REPOSITORY}.git", work, home / "www", servers
        self._served = ""
        git("init", "--bare", "--initial-branch=main", self.bare)
        git("init", "--initial-branch=main", work)
        git("commit", "--allow-empty", "-m", "Start", cwd=work)
        git("remote", "add", "origin", self.url, cwd=work)
        git("push", "origin", "main", cwd=work)

    def git(self, *args):
        return git(f"--git-dir={self.bare}", *args)

    def files(self, branch="gh-pages"):
        return sorted(self.git("ls-tree", "-r", "-z", "--name-only", branch).split("\0")[:-1])

    def read(self, path, branch="gh-pages"):
        return self.git("cat-file", "blob", f"{branch}:{path}")

    def commit_by_hand(self, path, text, branch="gh-pages"):
        """As GitHub's own editor does, or its form for a custom domain. A `text` of None deletes the file."""
        with tempfile.TemporaryDirectory() as clone:
            git("clone", "--branch", branch, self.bare, clone)
            if text is None:
                Path(clone, path).unlink()
            else:
                Path(clone, path).write_text(text, encoding="utf-8")
            git("add", path, cwd=clone)
            git("commit", "-m", f"Change {path}", cwd=clone)
            git("push", cwd=clone)

    def serve(self, branch="gh-pages"):
        """The address, with a sub-path, that serves the branch as it is at this call. It is the same each time."""
        shutil.rmtree(self._www, ignore_errors=True)
        self._www.mkdir()
        if self.git("branch", "--list", branch):
            git("clone", "--branch", branch, self.bare, self._www / "notes")
            shutil.rmtree(self._www / "notes/.git")
        self._served = self._served or self._servers.enter_context(hosted(self._www))
        return f"{self._served}/notes/"


@pytest.fixture
def origin(sealed, tmp_path, monkeypatch):
    """The work tree is `tmp_path`, which is also the current folder."""
    monkeypatch.chdir(tmp_path)
    with ExitStack() as servers:
        yield Origin(sealed, tmp_path, servers)

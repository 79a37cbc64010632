import json
import os
import re
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from tests.add.test_add import session
from tests.share.fixtures import git, script

WORKFLOW = Path(".github/workflows/ssg.yml")
SOURCE = "https://example.org/team/ssg"


@pytest.fixture
def installed(tmp_path, monkeypatch):
    """Say where ssg came from, as an installer does."""

    def record(**direct_url):
        folder = tmp_path / "packages/transcript_ssg-1.0.dist-info"
        folder.mkdir(parents=True)
        (folder / "METADATA").write_text("Name: transcript-ssg\nVersion: 1.0\n", encoding="utf-8")
        if direct_url:
            (folder / "direct_url.json").write_text(json.dumps(direct_url), encoding="utf-8")
        monkeypatch.syspath_prepend(folder.parent)

    return record


def steps():
    return [textwrap.dedent(step) for step in re.findall(r"run: \|\n((?: {10}.*\n)+)", WORKFLOW.read_text("utf-8"))]


def value(key):
    return json.loads(re.search(rf"{key}: (.*)", WORKFLOW.read_text(encoding="utf-8"))[1])


@pytest.mark.parametrize("url", [SOURCE, "https://me:hunter2@example.org/team/ssg", "ssh://git@example.org/team/ssg"])
def test_it_installs_the_commit_that_is_installed_here(cli, installed, url):
    installed(url=url, vcs_info={"vcs": "git", "commit_id": "abc123"}, subdirectory="tool")
    result = cli("init", "--github")
    assert '"GitHub Actions"' in result.stderr
    assert value("SSG") == f"transcript-ssg[search] @ git+{SOURCE}@abc123#subdirectory=tool"


@pytest.mark.parametrize(
    "record",
    [{}, {"url": "file:///ssg", "dir_info": {}}, {"url": "file:///ssg", "vcs_info": {"vcs": "git", "commit_id": "a"}}],
)
def test_any_other_origin_must_be_named(cli, installed, record):
    installed(**record)
    result = cli("init", "--github")
    assert (result.exit_code, "SSG_SOURCE" in result.stderr) == (0, True)
    unset = {"SSG": value("SSG").replace("${{ vars.SSG_SOURCE }}", "")}
    guard = subprocess.run(["sh", "-c", steps()[0].splitlines()[0]], env=os.environ | unset, check=False)
    assert guard.returncode == 1
    WORKFLOW.unlink()
    assert cli("init", "--github", "--install-from", "git@example.org:team/ssg@v1").exit_code == 0
    assert value("SSG").endswith(f" @ git+{SOURCE}@v1")


@pytest.mark.parametrize(
    "source", ["transcript-ssg", "../ssg", f"{SOURCE}/${{{{ secrets.KEY }}}}", f"{SOURCE}\nrun: x"]
)
def test_only_a_git_url_will_do(cli, source):
    assert cli("init", "--github", "--install-from", source).exit_code == 2
    assert not WORKFLOW.exists()


def test_a_workflow_that_is_there_stays(cli):
    script(WORKFLOW, "mine")
    assert "already there" in cli("init", "--github").stderr
    assert WORKFLOW.read_text(encoding="utf-8") == "mine"


@pytest.mark.parametrize(("folder", "source"), [(".", ""), ("docs/my: 'chats' é", SOURCE)])
def test_it_passes_actionlint(cli, installed, folder, source):
    installed()
    if not shutil.which("actionlint"):
        pytest.skip("needs actionlint on PATH")
    git("init")
    cli("init", folder, "--github", "--install-from", source)
    assert value("working-directory") == folder
    lint = subprocess.run(["actionlint", WORKFLOW], capture_output=True, text=True, check=False)
    assert (lint.returncode, lint.stdout) == (0, "")


def test_the_gitlab_job_builds_a_checked_site(cli, sealed):
    git("init")
    assert "who can read" in cli("init", "my: 'chats'", "--gitlab", "--install-from", SOURCE).stderr
    session("my: 'chats'/content/a.jsonl", "Why?")
    script(sealed / "bin/ssg", f'#!/bin/sh\nexec "{sys.executable}" -m ssg "$@"')
    job = Path(".gitlab-ci.yml").read_text(encoding="utf-8")
    enter, *rest = re.findall(r"(?m)^    - (.*)", job.partition("pip install")[2])
    env = os.environ | {"CI_PROJECT_DIR": str(Path.cwd()), "TMPDIR": str(sealed)}
    subprocess.run(["sh", "-ec", "\n".join([json.loads(enter), *rest])], env=env, check=True)
    assert (Path("public/a.html").exists(), Path("public/.ssg-manifest").exists()) == (True, False)
    assert "already there" in cli("init", "--gitlab").stderr


def test_a_pipeline_that_is_there_stays(cli):
    script(Path(".gitlab-ci.yml"), "mine")
    assert "include: .gitlab/ssg.yml" in cli("init", "--gitlab").stderr
    assert (Path(".gitlab-ci.yml").read_text(encoding="utf-8"), Path(".gitlab/ssg.yml").exists()) == ("mine", True)


def test_its_commands_build_a_checked_site(cli, sealed):
    cli("init", "--github", "--install-from", SOURCE)
    session("content/a.jsonl", "Why?")
    script(sealed / "bin/ssg", f'#!/bin/sh\nexec "{sys.executable}" -m ssg "$@"')
    subprocess.run(["sh", "-ec", steps()[1]], env=os.environ | {"RUNNER_TEMP": str(sealed)}, check=True)
    assert (sealed / "site/a.html").exists()
    assert not (sealed / "site/.ssg-manifest").exists()

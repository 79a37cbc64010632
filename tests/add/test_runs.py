"""The names of copies of a benchmark's runs."""

from pathlib import Path

import pytest

import ssg
from ssg.testing import agent, transcript, user


def add_run(cli, **facts):
    Path("run.json").write_bytes(ssg.dumps(transcript(user("Hi! I need help."), agent("Done"), id="r1", **facts)))
    assert cli("add", "run.json").exit_code == 0
    return [copy.name for copy in Path("content").glob("*.json")]


@pytest.mark.parametrize(
    ("task", "trial", "name"),
    [
        ("28", "0", "task-28-trial-0"),
        ("django__django-11099", "", "django__django-11099"),
        ("x" * 200, "3", "x" * 45 + "-trial-3"),
    ],
)
def test_a_run_is_named_by_its_task_and_trial(cli, task, trial, name):
    assert add_run(cli, task=task, trial=trial) == [f"{name}.json"]


def test_a_task_that_is_hidden_later_leaves_the_name(cli):
    assert add_run(cli, task="falcon-launch", trial="1") == ["falcon-launch-trial-1.json"]
    Path("run.toml").write_text('redact.strings = ["falcon"]', encoding="utf-8")
    (name,) = add_run(cli, task="falcon-launch", trial="1")
    assert "falcon" not in name

"""A log that is named by itself reaches the rest of its session, and nothing further."""

import shutil

import pytest

from ssg.errors import SourceError
from ssg.gate import Choice, OpenLog
from ssg.gate.sources import lone_source
from ssg.readers import read
from ssg.settings import Settings
from tests.readers.helpers import FIXTURES, calls, is_side_file, load, save

TWINS = [
    ("cline/ui/ui_messages.json", "cline/api/api_conversation_history.json"),
    ("kimi/cli/wire.jsonl", "kimi/context/context.jsonl"),
]


def cleared(path):
    (conversation,) = OpenLog(lone_source(path), Settings()).conversations(Choice())
    return conversation.clear().transcript


@pytest.fixture(params=TWINS, ids=["cline", "kimi"])
def twins(request, tmp_path):
    return [tmp_path / shutil.copy(FIXTURES / name, tmp_path) for name in request.param]


@pytest.fixture
def kimi(tmp_path):
    return shutil.copytree(FIXTURES / "kimi/code", tmp_path / "session")


def test_kimi_code_has_its_title_and_subagents(kimi):
    alone = load(kimi / "agents/main/wire.jsonl")
    assert alone == load(kimi / "agents/main/wire.jsonl", root=kimi)
    assert alone[0].title and any(call.subagent for call in calls(alone[0]))


def test_neither_a_link_nor_a_content_folder_is_left(kimi, tmp_path):
    assert not load(kimi / "agents/main/wire.jsonl", root=kimi / "agents/main")[0].title
    for name in ("state.json", "agents/agent-0"):
        (kimi / name).symlink_to((kimi / name).rename(tmp_path / name.replace("/", "-")))
    transcript = load(kimi / "agents/main/wire.jsonl")[0]
    assert not transcript.title and not any(call.subagent for call in calls(transcript))


def test_a_harbor_trajectory_has_its_trials_result_and_no_other(tmp_path):
    result = {"trial_name": "t1", "task_name": "tides", "verifier_result": {"rewards": {"reward": 1}}}
    path = save(tmp_path / "job/steps/t1/agent/trajectory.json", (FIXTURES / "atif/trajectory.json").read_bytes())
    save(tmp_path / "job/result.json", result)
    assert load(path)[0].verdict is None
    save(tmp_path / "job/steps/t1/result.json", result)
    assert (load(path)[0].task, load(path)[0].verdict) == ("tides", "passed")


def test_either_twin_gives_the_page_but_a_folder_has_only_one(twins, tmp_path):
    other, main = twins
    assert cleared(other) == cleared(main)
    assert is_side_file(other, tmp_path)


@pytest.mark.parametrize("named", [0, 1])
def test_the_settings_beside_a_twin_hold(twins, named):
    path, settings = twins[named], twins[1 - named].with_suffix(".toml")
    assert any(call.output for call in calls(cleared(path)))
    settings.write_text('omit = ["tool-output"]')
    assert not any(call.output for call in calls(cleared(path)))
    settings.write_text('turns = "1"')
    with pytest.raises(SourceError, match="held back"):
        cleared(path)


def test_a_droid_subagent_with_a_page_of_its_own_names_its_callers(tmp_path):
    for name in ("s1", "s2", "s3"):
        shutil.copy(FIXTURES / "droid/s2.jsonl", tmp_path / f"{name}.jsonl")
    save(tmp_path / "s2.settings.json", {"callingSessionId": "s1"})
    save(tmp_path / "s3.settings.json", {"callingSessionId": "s2"})
    reading = read(tmp_path / "s3.jsonl")
    assert list(reading.transcripts) and [parent.name for parent in reading.parents] == ["s2.jsonl", "s1.jsonl"]

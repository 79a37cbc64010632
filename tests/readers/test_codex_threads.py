"""A Codex thread that spreads over several files: reverts, forks, subagents and names."""

import json
import zipfile
from pathlib import Path

import pytest

from ssg.model import UserMessage
from ssg.readers import read
from ssg.readers.local import find_logs
from tests.readers.helpers import calls, write
from tests.readers.test_codex import PARENT, agent, call, event, load, meta, texts, user, uuid

DAY = 24 * 60 * 60
LATER, LATEST = uuid(5 * DAY), uuid(40 * DAY)


@pytest.fixture
def codex(tmp_path, monkeypatch):
    monkeypatch.setenv("CODEX_HOME", str(tmp_path / "codex"))
    monkeypatch.setenv("SSG_DATA_DIR", str(tmp_path / "data"))
    return tmp_path / "codex"


def rollout(codex, ids, *records, folder="sessions/2026/03/02", base=None, end=0, **fields):
    if base:
        fields["history_base"] = {"thread_id": base, "end_ordinal_exclusive": end}
    head = meta(ids.partition("_")[0], history_mode="paginated", **fields)
    head["payload"]["cwd"] = str(codex.parent)
    numbered = (each | {"ordinal": end + at} for at, each in enumerate((head, *records)))
    return write(codex / folder / f"rollout-2026-03-02T09-00-00-{ids}.jsonl", *numbered)


def first(codex, **options):
    turns = (user("First"), agent("One"), user("Withdrawn"), agent("Two"))
    return rollout(codex, PARENT, *turns, timestamp="2026-03-02T09:00:00Z", **options)


def revert(codex, *more):
    turns = (user("Better"), agent("Three"), *more)
    where = {"folder": "sessions/2026/03/07", "base": PARENT, "end": 3, "timestamp": "2026-03-07T09:00:00Z"}
    return rollout(codex, f"{PARENT}_{LATER}", *turns, **where)


def site():
    return "".join(page.read_text(encoding="utf-8") for page in Path("site_out").rglob("*.html"))


def test_only_the_newest_rollout_of_a_thread_is_found_however_the_files_are_dated(codex):
    newest = rollout(codex, f"{PARENT}_{LATEST}", user("Best"), folder="sessions/2026/04/11", base=LATER, end=4)
    revert(codex)
    first(codex)
    assert [log.path for log in find_logs(codex.parent)] == [newest]
    transcript = load(newest)
    assert (texts(transcript, UserMessage), transcript.started.day) == (["First", "Best"], 2)


def test_a_revert_on_a_later_day_takes_the_withdrawn_turn_off_the_site(codex, cli):
    first(codex)
    cli("build", codex)
    assert "Withdrawn" in site()
    revert(codex)
    assert cli("build", codex, "--strict").exit_code == 0
    assert [word in site() for word in ("First", "Better", "Withdrawn")] == [True, True, False]


def test_settings_beside_a_replaced_rollout_hold_back_the_new_one(codex, cli):
    first(codex).with_suffix(".toml").write_text("draft = true", encoding="utf-8")
    revert(codex)
    assert "This log replaces that one" in cli("build", codex).stderr
    assert "First" not in site()


def test_a_replaced_rollout_is_refused_by_name_and_passed_over_in_a_zip(codex, cli):
    old, new = first(codex), revert(codex)
    result = cli("page", old, "-o", "-")
    assert (result.exit_code, new.name in result.stderr) == (1, True)
    with zipfile.ZipFile("all.zip", "w") as archive:
        for path in (old, new):
            archive.write(path, path.relative_to(codex))
    assert texts(load(Path("all.zip")), UserMessage) == ["First", "Better"]


def test_new_sessions_are_stored_without_the_withdrawn_turn(codex, cli):
    first(codex)
    revert(codex)
    assert cli("add", "--new").exit_code == 0
    (copy,) = Path("content").glob("*.json")
    assert [word in copy.read_text(encoding="utf-8") for word in ("Better", "Withdrawn")] == [True, False]


def test_a_copy_from_before_the_revert_is_replaced_by_force_as_after_any_rewind(codex, cli):
    first(codex)
    cli("add", "--new")
    revert(codex)
    assert "as after a rewind" in cli("add", "--new").stderr
    cli("add", "--new", "--force")
    (copy,) = Path("content").glob("*.json")
    assert [word in copy.read_text(encoding="utf-8") for word in ("Better", "Withdrawn")] == [True, False]


@pytest.mark.parametrize(
    ("parent", "fork"),
    [
        ("sessions/2026/03/02", "sessions/2026/03/07"),
        ("archived_sessions", "sessions/2026/03/07"),
        ("sessions/2026/03/02", "archived_sessions"),
    ],
)
def test_a_fork_has_the_earlier_turns_wherever_they_lie(codex, parent, fork):
    first(codex, folder=parent)
    path = rollout(codex, LATER, user("Forked"), folder=fork, base=PARENT, end=3, forked_from_id=PARENT)
    reading = read(path)
    assert [texts(each, UserMessage) for each in reading.transcripts] == [["First", "Forked"]]
    assert (reading.warnings, reading.renumbered) == ([], True)


def test_a_subagent_started_on_a_later_day_after_a_revert_is_nested_and_has_no_page(codex):
    first(codex)
    session = revert(codex, *call("spawn_agent", json.dumps({"agent_id": LATEST}), message="Look"))
    source = {"subagent": {"thread_spawn": {"parent_thread_id": PARENT}}}
    child = rollout(codex, LATEST, user("Look"), agent("Seen"), folder="sessions/2026/04/11", source=source)
    assert texts(calls(load(session))[0].subagent) == ["Seen"]
    assert list(read(child, root=codex).transcripts) == []


def test_the_last_name_in_the_index_is_the_title(codex, cli):
    path = first(codex)
    names = [(PARENT, "Old name"), (PARENT, "Kettle limit"), (LATER, "Another")]
    write(codex / "session_index.jsonl", *({"id": key, "thread_name": name} for key, name in names))
    assert load(path).title == "Kettle limit"
    assert "Withdrawn" in cli("page", "--match", "kettle", "-o", "-").stdout
    assert cli("page", "--match", "old name", "-o", "-").exit_code == 2


@pytest.mark.parametrize(
    ("counts", "used"),
    [
        ([(400, 400), (500, 100), (400, 400), (600, 100)], 600),
        ([(400, 400), (500, 100), (70, 70), (90, 20)], 590),
        ([(400, 400), (500, 100), (450, 50)], 550),
    ],
    ids=["stale", "started again", "went on from an earlier total"],
)
def test_a_total_that_falls_is_not_counted_twice(codex, counts, used):
    infos = ({"total_token_usage": {"input_tokens": a}, "last_token_usage": {"input_tokens": b}} for a, b in counts)
    path = rollout(codex, PARENT, user("Go"), *(event("token_count", info=info) for info in infos))
    assert load(path).usage.input_tokens == used


def test_a_reviews_answer_is_prose_and_the_review_belongs_to_its_session(codex):
    place = {"absolute_file_path": "/app/cart.py", "line_range": {"start": 3, "end": 5}}
    review = {
        "findings": [{"title": "Round after summing", "body": "The total drifts.", "code_location": place}],
        "overall_correctness": "patch is incorrect",
        "overall_explanation": "It can be off by a cent.",
    }
    answer = agent(json.dumps(review))
    path = rollout(codex, LATER, user("Review"), answer, source={"subagent": "review"}, parent_thread_id=PARENT)
    reading = read(path)
    finding = "**Round after summing** (`/app/cart.py:3`): The total drifts."
    assert texts(next(reading.transcripts)) == [f"**Patch is incorrect.**\n\nIt can be off by a cent.\n\n{finding}"]
    assert reading.lacks_session
    assert texts(load(rollout(codex, PARENT, user("Answer in JSON"), answer))) == [json.dumps(review)]

"""A decision reaches the forks and subagents of a conversation, and no other."""

import json
from pathlib import Path

import pytest

import ssg
from tests.add.test_add import session, stored
from tests.gate.test_memory import HIDE, on_branch, page, sent
from tests.readers import test_atif as atif
from tests.readers.test_codex import PARENT, agent, user
from tests.readers.test_codex_threads import LATER, first, revert, rollout
from tests.site import helpers
from tests.site.helpers import everything_in, write


def messages(file, *texts):
    turns = [{"role": ("user", "assistant")[number % 2], "content": text} for number, text in enumerate(texts)]
    Path(file).write_text(json.dumps(turns), encoding="utf-8")
    return Path(file)


def fork_with_anchors_moved(*prompts):
    """As Codex's do, it gives its own turns the anchors that those it took over had."""
    log = session("logs/b.jsonl", *prompts, identity="b")
    text = log.read_text("utf-8").replace("b-user-2", "a-user-0").replace("b-assistant-2", "a-assistant-0")
    log.write_text(text, encoding="utf-8")
    return log


def test_chats_that_start_with_the_same_greeting_share_no_draft(cli):
    diary = messages("a.json", "hi", "Hello! How can I help?", "My diary", "Noted.")
    write(Path(), {"a.toml": "draft = true"})
    page(cli, diary)
    cli("add", messages("b.json", "hi", "Hello! How can I help?", "Pancakes", "Whisk."))
    assert b"draft" not in everything_in("content")
    cli("add", messages("c.json", "hi", "Hello! How can I help?", "My diary", "Go on."))
    assert b"draft" in everything_in("content")


@pytest.mark.parametrize("reply", ["Reply 0", "Long " * 60])
def test_a_decision_before_the_first_reply_reaches_a_later_fork(cli, reply):
    log = session("logs/a.jsonl", "About Falcon", identity="a")
    write(Path(), {"logs/a.jsonl": log.read_text("utf-8").splitlines()[0], "logs/a.toml": HIDE})
    page(cli, log)
    fork = session("logs/b.jsonl", "About Falcon", "Two", identity="b")
    fork.write_text(fork.read_text("utf-8").replace("Reply 0", reply), encoding="utf-8")
    assert "Falcon" not in page(cli, fork)


@pytest.mark.parametrize("is_beside_copy", [False, True])
def test_a_cut_takes_the_same_thing_from_a_fork_that_has_other_anchors(cli, is_beside_copy):
    log = session("logs/a.jsonl", "About Falcon", "Two", identity="a")
    cli("add", log)
    file = next(Path("content").glob("*.json")) if is_beside_copy else log
    anchor = ssg.load(log).messages[0].id
    file.with_suffix(".toml").write_text(f'cut = "{anchor}"', encoding="utf-8")
    fork = fork_with_anchors_moved("About Falcon", "Two", "About Wren")
    assert ssg.load(fork).messages[4].id == anchor
    shown = page(cli, fork)
    assert ("Falcon" in shown, "About Wren" in shown) == (False, True)

    cli("add", fork)
    cli("add", log)
    assert b"alcon" not in everything_in("content")
    assert "Reply 0" in page(cli, log)  # The fork lost the whole turn, and its origin only the prompt.


@pytest.mark.parametrize("is_beside_copy", [False, True])
def test_a_cut_holds_when_the_same_conversation_gets_other_anchors(cli, is_beside_copy):
    log = session("logs/a.jsonl", "About Falcon", "Two", identity="a")
    anchor = ssg.load(log).messages[0].id
    cli("add", log, *(() if is_beside_copy else ("--cut", anchor)))
    if is_beside_copy:
        next(Path("content").glob("*.json")).with_suffix(".toml").write_text(f'cut = "{anchor}"', encoding="utf-8")
    text = log.read_text("utf-8").replace("a-user-0", "moved").replace("a-user-1", "a-user-0")
    log.write_text(text, encoding="utf-8")
    assert ["Falcon" in page(cli, log) for _ in range(2)] == [False, False]


@pytest.mark.parametrize("words", [["add", "--force"], ["share", "--yes"]])
def test_a_cut_from_before_a_codex_revert_does_not_take_the_new_prompt(cli, github, tmp_path, words):
    log = first(tmp_path / "codex")
    anchor = ssg.load(log).messages[0].id
    cli(*words, log, "--cut", anchor)
    log = revert(tmp_path / "codex")
    assert ssg.load(log).messages[2].id == anchor
    for _ in range(2):
        assert cli(*words, log).exit_code == 0
        shown = page(cli, log, "--format", "markdown")
        assert ("First" in shown, "Better" in shown) == (False, True)
        left = stored() if "add" in words else sent(github)
        assert ("First" in left, "Better" in left) == (False, True)
    cli(*words, log, "--cut", anchor)
    assert "Better" not in page(cli, log)


def test_settings_beside_the_log_that_a_codex_fork_reads_its_first_turns_from_hold_for_it(cli, tmp_path):
    log = first(tmp_path / "codex")
    own = (user("Other way"), agent("Three"))
    fork = rollout(tmp_path / "codex", LATER, *own, folder="sessions/2026/03/07", base=PARENT, end=3)
    log.with_suffix(".toml").write_text(f'cut = "{ssg.load(log).messages[0].id}"', encoding="utf-8")
    shown = page(cli, fork, "--format", "markdown")
    assert ("First" in shown, "Other way" in shown) == (False, True)


def test_the_copy_of_a_fork_loses_what_its_origin_withholds(cli):
    log = session("logs/a.jsonl", "One", "About Falcon", identity="a")
    cli("add", log, session("logs/b.jsonl", "One", "About Falcon", "Three", identity="b"))
    write(Path(), {"logs/a.toml": HIDE})
    cli("add", log)
    assert (b"Falcon" in everything_in("content"), b"Three" in everything_in("content")) == (False, True)


def test_a_fork_is_held_back_by_edits_to_its_origins_copy(cli):
    cli("add", session("logs/a.jsonl", "One", "About Falcon", identity="a"))
    copy = next(Path("content").glob("*.json"))
    copy.write_text(copy.read_text("utf-8").replace("Falcon", "it"), encoding="utf-8")
    fork = session("logs/b.jsonl", "One", "About Falcon", "Three", identity="b")
    result = cli("page", fork, "-o", "-")
    assert (result.exit_code, "the copy of a fork" in result.stderr) == (1, True)
    cli("forget", fork, "--only", "edits", "--yes")
    assert "Falcon" in page(cli, fork)


def test_a_sessions_settings_hold_for_a_subagent_that_is_named_alone_and_for_its_copy(cli, origin):
    subagent = "logs/s/subagents/agent-a1.jsonl"
    write(Path(), {"logs/s.jsonl": helpers.session(), subagent: helpers.subagent("About Falcon")})
    cli("add", subagent)
    assert b"Falcon" in everything_in("content")
    write(Path(), {"logs/s.toml": HIDE})
    assert cli("publish", "--yes").exit_code == 0
    assert ("Falcon" in on_branch(origin), b"Falcon" in everything_in("content")) == (False, False)
    assert "Falcon" not in page(cli, subagent)


@pytest.mark.parametrize("order", [1, -1])
def test_a_string_leaves_the_copies_of_both_a_session_and_its_subagent(cli, order):
    logs = ["logs/s.jsonl", "logs/s/subagents/agent-a1.jsonl"]
    write(Path(), {logs[0]: helpers.session(), logs[1]: helpers.subagent("About Falcon")})
    cli("add", *logs)
    write(Path(), {"rules.toml": HIDE})
    assert cli("add", logs[::order][0], "--config", "rules.toml").exit_code == 0
    assert (len(list(Path("content").glob("*.json"))), b"alcon" in everything_in("content")) == (2, False)


SESSION, CHILD = (f"0000000{digit}-0000-4000-8000-000000000000" for digit in "12")


def antigravity(identity, *steps):
    file = Path(f"brain/{identity}/.system_generated/logs/transcript.jsonl")
    records = (
        {"step_index": index, "source": source, "type": kind, "status": "DONE", "content": content}
        for index, (source, kind, content) in enumerate(steps)
    )
    write(Path(), {str(file): "".join(json.dumps(record) + "\n" for record in records)})
    return file


@pytest.mark.parametrize("is_its_own", [True, False])
def test_an_antigravity_sessions_settings_hold_for_its_subagent(cli, is_its_own):
    created = f'Created the following subagents:\n{{"conversationId": "{CHILD if is_its_own else SESSION}"}}'
    parent = antigravity(
        SESSION, ("USER_EXPLICIT", "USER_INPUT", "<USER_REQUEST>Go</USER_REQUEST>"), ("MODEL", "GENERIC", created)
    )
    task = f"<SYSTEM_MESSAGE>[Message] timestamp=0 sender={SESSION} priority=HIGH content=Look</SYSTEM_MESSAGE>"
    child = antigravity(CHILD, ("SYSTEM", "SYSTEM_MESSAGE", task), ("MODEL", "PLANNER_RESPONSE", "Found Falcon"))
    parent.with_suffix(".toml").write_text(HIDE, encoding="utf-8")
    assert ("Falcon" in page(cli, child)) != is_its_own


@pytest.mark.parametrize(
    "created",
    ['Created the following subagents:\n{"conversationId": "ID"}', '{"status": "added", "conversation_id": "ID"}'],
)
def test_an_antigravity_subagent_that_never_names_its_session_has_its_settings(cli, created):
    prompt, grandchild = ("USER_EXPLICIT", "USER_INPUT", "<USER_REQUEST>Go</USER_REQUEST>"), CHILD.replace("2", "3")
    parent = antigravity(SESSION, prompt, ("MODEL", "GENERIC", created.replace("ID", CHILD)))
    antigravity(CHILD, prompt, ("MODEL", "GENERIC", created.replace("ID", grandchild)))
    found = ("MODEL", "PLANNER_RESPONSE", "Found Falcon")
    parent.with_suffix(".toml").write_text(HIDE, encoding="utf-8")
    assert "Falcon" not in page(cli, antigravity(grandchild, prompt, found))
    assert "Falcon" in page(cli, antigravity(CHILD.replace("2", "4"), prompt, ("MODEL", "PLANNER_RESPONSE", "Falcon")))


def test_an_antigravity_subagent_that_was_taken_out_of_its_folder_gets_no_page(cli):
    task = f"<SYSTEM_MESSAGE>[Message] timestamp=0 sender={SESSION} priority=HIGH content=Look</SYSTEM_MESSAGE>"
    child = antigravity(CHILD, ("SYSTEM", "SYSTEM_MESSAGE", task), ("MODEL", "PLANNER_RESPONSE", "Found Falcon"))
    write(Path(), {"content/a.jsonl": child.read_text("utf-8")})
    cli("build")
    assert b"Falcon" not in everything_in("site_out")


def kimi(text):
    records = [
        {"type": "metadata", "protocol_version": "1.4"},
        {"type": "turn.prompt", "input": [{"type": "text", "text": text}], "origin": {"kind": "user"}},
    ]
    return "".join(json.dumps(record) + "\n" for record in records)


def trajectory(text, *paths):
    return json.dumps(atif.trajectory(atif.user(text), atif.delegating(*paths)))


@pytest.mark.parametrize(
    "logs",
    [
        {"s/agents/main/wire.jsonl": kimi("Go"), "s/agents/agent-0/wire.jsonl": kimi("Falcon")},
        {"s/trajectory.json": trajectory("Go", "subagents/a.json"), "s/subagents/a.json": trajectory("Falcon")},
        {"s/trajectory.json": trajectory("Go"), "s/subagents/a.json": trajectory("Falcon")},
        {"s.jsonl": helpers.session(), "s/subagents/workflows/wf_1/agent-a1.jsonl": helpers.subagent("Falcon")},
    ],
)
def test_a_subagent_has_its_sessions_settings_in_any_format(cli, logs):
    write(Path(), logs)
    session_log, subagent_log = map(Path, logs)
    assert "Falcon" in page(cli, subagent_log)
    session_log.with_suffix(".toml").write_text(HIDE, encoding="utf-8")
    assert "Falcon" not in page(cli, subagent_log)
    write(Path("content"), logs | {str(session_log.with_suffix(".toml")): HIDE})
    assert cli("build").exit_code == 0
    assert b"Falcon" not in everything_in("site_out")

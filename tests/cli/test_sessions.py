"""`--last`, `--match`, the picker and `add --new` take the right session, whichever agent keeps it."""

import hashlib
import json
import os
import shutil
from contextlib import closing
from pathlib import Path

import pytest

from ssg.readers import read
from ssg.readers.local import find_logs
from tests.readers import homes
from tests.readers.helpers import calls
from tests.readers.homes import ANSWER, NOW, connect, insert, text

PROMPT, OLD = "Round the basket total", "A month-old request"
CLEAR = [{"role": "user", "content": "<command-name>/clear</command-name>\n<command-args></command-args>"}]


@pytest.fixture
def home(tmp_path, monkeypatch):
    home = tmp_path.resolve() / "home"
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(home))
    monkeypatch.setenv("SSG_DATA_DIR", str(home / "data"))
    return home


@pytest.fixture
def shop(home, cli, monkeypatch):
    """The project, in which another agent worked a month ago."""
    shop = home / "shop"
    (shop / ".git").mkdir(parents=True)
    monkeypatch.chdir(shop)
    os.utime(homes.claude_code(home, shop, OLD, "old"), (NOW - 30 * 86400,) * 2)
    return shop


def page(cli, *words):
    result = cli("page", *words, "--format", "markdown", "-o", "-")
    assert (result.exit_code, "warning" in result.stderr) == (0, False), result.stderr
    return result.stdout


def copies():
    return "".join(copy.read_text(encoding="utf-8") for copy in Path("content").glob("*.json"))


@pytest.mark.parametrize("agent", homes.AGENTS)
def test_each_agents_session_is_taken_from_its_home_folder(cli, home, shop, agent):
    agent(home, shop, PROMPT)
    for words in (["--last"], ["--match", "BASKET  total"]):
        shown = page(cli, *words)
        assert (PROMPT in shown, ANSWER in shown, OLD in shown) == (True, True, False)
    assert PROMPT in cli("page").stderr
    assert cli("add", "--new").exit_code == 0
    assert (len(list(Path("content").glob("*.json"))), PROMPT in copies()) == (2, True)


def test_a_session_with_no_conversation_is_passed_over_unless_it_is_named(cli, home, shop):
    log = homes.claude_code(home, shop, "", messages=CLEAR)
    assert OLD in page(cli, "--last")
    cli("add", "--new")
    assert (OLD in copies(), "/clear" in copies()) == (True, False)
    assert cli("build", log.parent, "--strict").exit_code == 0
    assert not list(Path("site_out").glob(f"{homes.ID}*"))
    assert list(Path("site_out").glob("old*"))
    assert "/clear" in page(cli, log)


def test_a_run_that_only_failed_still_has_a_page(cli):
    events = [{"type": "thread.started", "thread_id": "t"}, {"type": "turn.failed", "error": {"message": "No quota"}}]
    homes.write(Path("content/run.jsonl"), *events)
    cli("build")
    assert "No quota" in Path("site_out/run.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("title", "words"),
    [
        ("Größe prüfen", "GRÖSSE"),
        ("Die Straße", "strasse"),
        ("Проверь корзину", "проверь"),
        ("修复购物车", "购物车"),
        ('Say "hi"\nto a/b', '"HI" to a/b'),
    ],
)
def test_match_finds_a_title_however_the_log_spells_it(cli, home, shop, title, words):
    homes.claude_code(home, shop, title)
    assert OLD not in page(cli, "--match", words)


def test_match_finds_a_title_given_late_and_an_id(cli, home, shop):
    log = homes.claude_code(home, shop, PROMPT + " x" * 100_000)
    with log.open("a", encoding="utf-8") as file:
        print(json.dumps({"type": "custom-title", "customTitle": "Kettle limit", "sessionId": homes.ID}), file=file)
    assert ANSWER in page(cli, "--match", "kettle")
    assert "Kettle limit" in page(cli, "--id", homes.ID.upper())


@pytest.mark.parametrize("agent", [homes.claude_code, homes.codex])
def test_a_log_that_has_the_words_only_in_a_reply_is_not_even_read(home, shop, agent):
    agent(home, shop, PROMPT)
    assert (len(find_logs(matching=["basket"])), find_logs(matching=[ANSWER])) == (1, [])


def compact_session(home, *lines):
    """A session laid out as Claude Code writes it. Each line is its parent's number, its prompt and other fields."""
    common = {"type": "user", "sessionId": "s"}
    records = (
        {"parentUuid": parent and f"u{parent}", "uuid": f"u{number}", "message": {"content": prompt}} | common | more
        for number, (parent, prompt, more) in enumerate(lines, 1)
    )
    log = homes.write(home / ".claude/projects/-srv-kitchen/s.jsonl")
    log.write_text("\n".join(json.dumps(record, separators=(",", ":")) for record in records), encoding="utf-8")
    return log


def test_a_log_that_has_the_words_only_in_a_later_prompt_is_not_even_read(home):
    log = compact_session(home, (None, "Boil water", {}), (1, "Mend the kettle", {}))
    assert (len(find_logs(matching=["water"])), find_logs(matching=["kettle"])) == (1, [])
    with log.open("a", encoding="utf-8") as file:
        file.write('\n{"type":"custom-title","customTitle":"Kettle"}')
    assert len(find_logs(matching=["kettle"])) == 1


@pytest.mark.parametrize(
    "opening",
    [
        [(None, "Loaded", {"isMeta": True}), (1, "<command-name>/model</command-name>", {})],
        [(None, "<system_instruction>Be brief</system_instruction>", {}), (1, "Done", {"isSynthetic": True})],
        [(None, "Hello", {"origin": {"kind": "peer"}}), (1, "Ended", {"origin": {"kind": "task-notification"}})],
        [(None, "", {}), (1, [{"type": "image"}], {}), (2, "Taken back", {}), (1, [{"type": "image"}], {})],
        [(None, "Taken back", {}), (None, "<system_instruction>Be brief</system_instruction>", {})],
    ],
)
def test_match_finds_a_first_prompt_that_comes_after_other_lines(cli, home, opening):
    compact_session(home, *opening, (len(opening), "Mend the kettle", {}))
    assert "Mend the kettle" in page(cli, "--match", "kettle")


@pytest.mark.parametrize(
    ("first", "event", "found"),
    [
        ("Boil water", {"type": "task_complete"}, 0),
        ("Boil water", {"type": "thread_rolled_back", "num_turns": 1}, 1),
        ("Boil water", {"type": "thread_name_updated", "thread_name": "Kettle"}, 1),
        ("<environment_context></environment_context>", {"type": "task_complete"}, 1),
        ("Warning: apply_patch was requested via shell", {"type": "task_complete"}, 1),
    ],
)
def test_a_rollout_is_read_only_if_its_title_may_have_the_words(home, first, event, found):
    def prompt(words):
        return "response_item", {"type": "message", "role": "user", "content": homes.text(words, "input_text")}

    items = [("session_meta", {"id": homes.ID}), prompt(first), ("event_msg", event), prompt("Mend the kettle")]
    lines = (json.dumps({"type": kind, "payload": item}, separators=(",", ":")) for kind, item in items)
    homes.write(home / f".codex/sessions/rollout-{homes.ID}.jsonl").write_text("\n".join(lines), encoding="utf-8")
    assert len(find_logs(matching=["kettle"])) == found


# Databases


def test_a_database_is_read_unchanged_while_its_agent_is_halfway_through_a_write(cli, home, shop):
    database = homes.opencode(home, shop, PROMPT)
    with closing(connect(database)) as agent:
        homes.opencode_message(database, "ses_a", 2, "user", *text("Only in the journal"))
        agent.execute("BEGIN IMMEDIATE")
        agent.execute("DELETE FROM part")
        before = database.read_bytes()
        shown = page(cli, "--last")
        assert (PROMPT in shown, "Only in the journal" in shown, database.read_bytes()) == (True, True, before)
        agent.execute("COMMIT")


def test_settings_beside_a_session_in_a_database_hold_and_no_copy_of_it_is_kept(cli, home, shop):
    homes.opencode(home, shop, PROMPT)
    pointer = find_logs(shop)[0].path
    assert pointer == home / "data/database-sessions/opencode/ses_a.json"
    pointer.with_suffix(".toml").write_text('redact.strings = ["basket"]', encoding="utf-8")
    assert "basket" not in page(cli, "--last")
    assert "basket" not in cli("review", "--last").output
    assert "basket" not in pointer.read_text(encoding="utf-8")


def test_a_build_sees_that_a_prompt_in_a_database_was_undone(cli, home, shop):
    database = homes.opencode(home, shop, PROMPT)
    homes.opencode_message(database, "ses_a", 2, "user", *text("Withdrawn"))
    pointer, shown = find_logs(shop)[0].path, []
    for undo in (None, json.dumps({"messageID": "msg_ses_a_2"})):
        with closing(connect(database)) as agent:
            agent.execute("UPDATE session SET revert = ?", [undo])
        cli("build", pointer)
        shown.append(any("Withdrawn" in each.read_text(encoding="utf-8") for each in Path("site_out").rglob("*.html")))
    assert shown == [True, False]


def test_add_new_sees_a_change_in_a_database_that_leaves_the_sessions_date_alone(cli, home, shop):
    database = homes.opencode(home, shop, PROMPT)
    cli("add", "--new")
    assert cli("add", "--new").output == ""
    with closing(connect(database)) as agent:
        agent.execute("UPDATE session SET title = 'Another name'")
    cli("add", "--new")
    assert "Another name" in copies()


def test_a_subagent_in_a_database_is_nested_and_is_no_session(home, shop):
    database = homes.kilo_code(home, shop, PROMPT)
    homes.opencode(home, shop, "Look around", "ses_b", "kilo/kilo.db", parent="ses_a", time=NOW + 5)
    state = {"status": "completed", "input": {"prompt": "Look around"}, "metadata": {"sessionId": "ses_b"}}
    homes.opencode_message(database, "ses_a", 2, "assistant", {"type": "tool", "tool": "task", "state": state})
    homes.goose(home, shop, "Look around", kind="sub_agent")
    session, _ = find_logs(shop)
    (transcript,) = read(session.path).transcripts
    assert (transcript.agent, ANSWER in repr(calls(transcript)[0].subagent)) == ("Kilo Code", True)


def test_of_the_tables_that_opencode_2_left_behind_only_later_changes_count(home, shop):
    for session, time in (("ses_copied", NOW), ("ses_deleted", NOW), ("ses_later", NOW + 20)):
        database = homes.opencode(home, shop, "In version 1", session, time=time)
    homes.opencode_2(home, shop, "In version 2", "ses_copied")
    insert(database, "kv", key="migration.v1-v2", value={"phase": "completed"}, time_created=(NOW + 10) * 1000)
    prompts = {log.path.stem: next(read(log.path).transcripts).messages[0].content[0].text for log in find_logs(shop)}
    assert prompts == {"ses_later": "In version 1", "ses_copied": "In version 2", "old": OLD}


def test_a_reply_that_opencode_2_is_still_writing_shows(cli, home, shop):
    database = homes.opencode_2(home, shop, PROMPT)
    insert(database, "session_message", id="m", session_id="ses_a", type="assistant", seq=2, data={"content": []})
    insert(
        database, "session_part", message_id="m", session_id="ses_a", ordinal=0, type="text", data={"text": "So far"}
    )
    assert "So far" in page(cli, "--last")


@pytest.mark.parametrize(("variable", "file"), [("OPENCODE_DB", "opencode/work.db"), ("KILO_DB", "kilo/work.db")])
def test_a_variable_names_the_database(cli, home, shop, monkeypatch, variable, file):
    homes.opencode(home, shop, PROMPT, file=file)
    monkeypatch.setenv(variable, "work.db")
    assert PROMPT in page(cli, "--last")


def test_a_pointer_that_was_copied_elsewhere_leads_nowhere(cli, home, shop):
    homes.opencode(home, shop, PROMPT)
    shutil.copytree(find_logs(shop)[0].path.parent.parent, "database-sessions")
    result = cli("page", "database-sessions/opencode/ses_a.json", "-o", "-")
    assert (result.exit_code, PROMPT in result.output) == (1, False)


def test_a_database_that_is_named_says_how_to_take_a_session(cli, home, shop):
    assert "with --last or --match" in cli("page", homes.goose(home, shop, PROMPT)).stderr


@pytest.mark.parametrize("damage", ["ALTER TABLE session RENAME TO chat", "UPDATE part SET data = '{'"])
def test_a_database_that_cannot_be_read_does_not_make_an_older_session_the_last(cli, home, shop, damage):
    with closing(connect(homes.opencode(home, shop, PROMPT))) as agent:
        agent.execute(damage)
    result = cli("page", "--last", "-o", "-")
    assert (result.exit_code, result.stdout, "opencode.db" in result.stderr) == (1, "", True)
    assert OLD in cli("page", "--match", "month", "-o", "-").stdout


def cursor_command_line(home, project):
    digest = hashlib.md5(str(project).encode()).hexdigest()
    insert(home / f".cursor/chats/{digest}/{homes.ID}/store.db", "blobs", id="0a", data=b"")


def cursor_editor(home, project, *, in_a_table=True):
    user = home / ".config/Cursor/User"
    homes.write(user / "workspaceStorage/0a1b/workspace.json", {"folder": project.as_uri()})
    database, header = user / "globalStorage/state.vscdb", {"composerId": homes.ID, "lastUpdatedAt": NOW * 1000}
    if in_a_table:
        insert(database, "composerHeaders", workspaceId="0a1b", isSubagent=0, value={"name": "Totals"}, **header)
    else:
        header |= {"name": "Totals", "workspaceIdentifier": {"id": "0a1b"}}
        insert(database, "ItemTable", key="composer.composerHeaders", value={"allComposers": [header]})


def older_cursor_editor(home, project):
    cursor_editor(home, project, in_a_table=False)


@pytest.mark.parametrize("cursor", [cursor_command_line, cursor_editor, older_cursor_editor])
def test_last_says_that_a_newer_cursor_session_has_no_transcript(cli, home, shop, cursor):
    cursor(home, home / "blog")
    assert OLD in page(cli, "--last")
    cursor(home, shop)
    result = cli("page", "--last", "-o", "-")
    assert (result.exit_code, result.stdout, "newer Cursor session" in result.stderr) == (1, "", True)
    os.utime(homes.cursor(home, shop, PROMPT), (NOW - 5, NOW - 5))
    assert PROMPT in page(cli, "--last")

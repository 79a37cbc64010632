import json
import os
import re
import tomllib
from pathlib import Path

import pytest

from ssg.cli import pick
from tests.redact.made_up import secrets

TOKEN = secrets()["github"].value


def session(file, *prompts, identity="s1", cwd="/srv/app"):
    """A Claude Code log with a thought and a reply to each prompt."""
    records, parent = [], None
    for number, prompt in enumerate(prompts):
        reply = [{"type": "thinking", "thinking": f"Pondering {number}"}, {"type": "text", "text": f"Reply {number}"}]
        for role, content in (("user", prompt), ("assistant", reply)):
            uuid = f"{identity}-{role}-{number}"
            common = {"sessionId": identity, "cwd": str(cwd), "timestamp": f"2026-03-31T10:0{number}:00Z"}
            message = {"role": role, "content": content}
            records.append({"type": role, "uuid": uuid, "parentUuid": parent, "message": message, **common})
            parent = uuid
    file = Path(file)
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
    return file


def export(*titles):
    conversations = [
        {
            "uuid": f"id-{number}",
            "name": title,
            "created_at": "2026-03-31T10:00:00Z",
            "chat_messages": [{"uuid": f"m{number}", "sender": "human", "text": f"About {title}"}],
        }
        for number, title in enumerate(titles, 1)
    ]
    Path("export.json").write_text(json.dumps(conversations), encoding="utf-8")
    return "export.json"


def copies(folder="content"):
    return sorted(file.stem.removeprefix("2026-03-31-") for file in Path(folder).rglob("*.json"))


def only_copy():
    (file,) = Path("content").rglob("*.json")
    return file


def stored():
    return only_copy().read_text(encoding="utf-8")


@pytest.fixture
def terminal(monkeypatch):
    monkeypatch.setattr(pick, "can_ask", lambda: True)


@pytest.fixture
def projects(tmp_path, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "claude"))
    return tmp_path / "claude" / "projects"


def test_a_new_user_has_a_page_after_two_commands(cli, tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    session(tmp_path / "home/.claude/projects/app/s1.jsonl", f"Why is {TOKEN} refused?", cwd=tmp_path)
    added = cli("add", "--last")
    assert "removed 1 secret" in added.output
    assert cli(*re.search("`ssg (.*?)`", added.output.splitlines()[-1])[1].split()).exit_code == 0
    page = Path("site_out/2026-03-31-why-is-refused.html").read_text(encoding="utf-8")
    assert "Why is [redacted:github-token] refused?" in page


@pytest.mark.parametrize("flags", [(), ("--omit", "thinking", "--omit-turns", "2")])
def test_the_copy_gives_the_page_of_the_original(cli, flags):
    log = session("a.jsonl", f"Use {TOKEN} in /home/dev/app", "Two", "Three")
    before = log.read_bytes()
    cli("add", log, *flags)
    assert cli("page", only_copy(), "-o", "-").stdout == cli("page", log, "-o", "-", *flags).stdout != ""
    assert log.read_bytes() == before


def test_a_grown_log_updates_its_copy_wherever_that_was_moved(cli):
    cli("add", session("a.jsonl", "One"))
    assert "Already up to date" in cli("add", "a.jsonl").output
    Path("content/old").mkdir()
    moved = only_copy().rename("content/old/mine.json")
    moved.write_text(json.dumps(json.loads(stored()), indent=8, sort_keys=True), encoding="utf-8-sig", newline="\r\n")
    assert "Updated" in cli("add", session("b.jsonl", "One", "Two")).output
    assert only_copy() == moved
    assert "Two" in stored()


def test_tighter_settings_update_the_same_copy(cli):
    cli("add", session("a.jsonl", "One", "About Falcon"))
    Path("ssg.toml").write_text('redact.strings = ["Falcon"]', encoding="utf-8")
    cli("add", "a.jsonl")
    assert "Falcon" not in stored()


def test_a_different_log_with_the_same_title_gets_its_own_file(cli):
    cli("add", session("a.jsonl", "One"), session("b.jsonl", "One", identity="s2"))
    assert copies() == ["one", "one-2"]


def test_conversations_without_ids_are_told_apart(cli):
    def chat(reply):
        return {"messages": [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": reply}]}

    Path("a.jsonl").write_text("\n".join(json.dumps(chat(reply)) for reply in ("Yes", "Yes, and")), encoding="utf-8")
    Path("b.json").write_text(json.dumps(chat("Nay")), encoding="utf-8")
    cli("add", "a.jsonl", "b.json")
    assert cli("add", "a.jsonl", "b.json").output.count("Already up to date") == 3
    assert copies() == ["hi", "hi-2", "hi-3"]


@pytest.mark.parametrize("edit", ["My reply", '"broken'])
def test_an_edited_copy_is_kept_unless_forced(cli, edit):
    cli("add", session("a.jsonl", "One"))
    only_copy().write_text(stored().replace("Reply 0", edit), encoding="utf-8")
    result = cli("add", session("a.jsonl", "One", "Two"))
    assert (result.exit_code, "--force" in result.output, edit in stored()) == (1, True, True)
    assert cli("add", "a.jsonl", "--force").exit_code == 0
    assert "Two" in stored()


def test_a_log_that_lost_messages_does_not_replace_its_copy(cli):
    cli("add", session("a.jsonl", "One", "Two"))
    assert "no longer has" in cli("add", session("a.jsonl", "One")).output
    assert "Two" in stored()


def test_what_was_left_out_stays_out(cli):
    cli("add", session("a.jsonl", "One", "Private"), "--omit", "thinking", "--omit-turns", "2-")
    result = cli("add", session("a.jsonl", "One", "Private", "Private too"), "--force")
    assert "Still withheld, as before: thinking, turns 2-." in result.output
    assert not re.search("Private|Pondering", stored())


def test_the_name_holds_nothing_that_was_left_out(cli):
    cli("add", session("a.jsonl", "Private", "Two"), "--omit", "times", "--omit-turns", "1")
    assert only_copy().name == "two.json"
    assert "2026" not in stored()


def test_a_copy_with_no_prompt_left_builds_without_a_warning(cli):
    cli("add", session("a.jsonl", "Private"), "--omit-turns", "1")
    assert (copies(), cli("build", "--strict").exit_code) == (["untitled"], 0)


def test_an_unlisted_copy_cannot_be_guessed_and_is_in_no_index(cli):
    cli("add", session("a.jsonl", "One"))
    only_copy().with_suffix(".toml").write_text('# Mine\nslug = "easy"\n[redact]\nallow = []\n', encoding="utf-8")
    cli("add", "a.jsonl", "--unlisted")
    name = only_copy().stem
    assert re.fullmatch("2026-03-31-one-[0-9a-f]{32}", name)
    cli("add", session("a.jsonl", "One", "Two"))
    cli("add", "a.jsonl", "--unlisted")
    assert sorted(file.name for file in Path("content").iterdir()) == [f"{name}.json", f"{name}.toml"]
    assert "# Mine" in only_copy().with_suffix(".toml").read_text(encoding="utf-8")
    cli("build")
    assert "noindex" in Path(f"site_out/{name}.html").read_text(encoding="utf-8")
    assert name not in Path("site_out/index.html").read_text(encoding="utf-8")


def test_settings_beside_the_log_come_along_without_their_secrets(cli):
    settings = 'title = "Falcon plans"\ndraft = true\ndate = 2026-01-02\nredact.strings = ["Falcon"]'
    Path("a.toml").write_text(settings, encoding="utf-8")
    cli("add", session("a.jsonl", "One"))
    table = tomllib.loads(Path("content/2026-03-31-plans.toml").read_text(encoding="utf-8"))
    assert (table.pop("date").day, table) == (2, {"title": "[redacted:custom] plans", "draft": True})


@pytest.mark.parametrize(
    ("flags", "names"),
    [
        (("--match", "TAX"), ["tax-again", "taxes"]),
        (("--id", "id-2", "--match", "again"), ["health", "tax-again"]),
        (("--all",), ["health", "tax-again", "taxes"]),
        (("--match", "nothing"), []),
    ],
)
def test_flags_choose_from_an_export(cli, flags, names):
    result = cli("add", export("Taxes", "Health", "Tax again"), "--to", "my logs", *flags)
    assert (result.exit_code, copies("my logs")) == (0 if names else 1, names)
    assert re.search("ssg build .my logs." if names else "No conversation matches 'nothing'", result.output)


def test_an_export_is_only_listed_when_nobody_can_be_asked(cli):
    result = cli("add", export("Taxes", "Health\x1b[2J"))
    assert (result.exit_code, copies()) == (2, [])
    assert re.search(r"1  2026-03-31  id-1  Taxes\n.*Health\\x1b.*\n.*--match", result.output)


def test_conversations_are_picked_by_number(cli, terminal):
    result = cli("add", export("A", "B", "C"), input="x\n9\n1, 3-\n")
    assert result.output.count("from 1 to 3") == 2
    assert copies() == ["a", "c"]


def test_recent_sessions_are_listed_to_pick_from(cli, projects, terminal):
    os.utime(session(projects / "a/s1.jsonl", "Older"), (1e9, 1e9))
    session(projects / "b/s2.jsonl", f"Newer {TOKEN}", identity="s2", cwd="/srv/shop")
    result = cli("add", input="2\n")
    assert re.search(r"1  [-\d: ]+Claude Code  shop  Newer \[redacted", result.output)
    assert copies() == ["older"]
    cli("add", "--match", "newer")
    assert copies() == ["newer", "older"]


def test_last_never_takes_another_projects_session(cli, projects):
    assert str(projects) in cli("add", "--last").output
    session(projects / "b/s2.jsonl", "Other")
    assert "No session belongs to the project" in cli("add", "--last").output
    assert copies() == []


def test_a_bad_log_does_not_stop_the_others(cli):
    Path("bad.json").write_text("{", encoding="utf-8")
    result = cli("add", "bad.json", session("a.jsonl", f"One {TOKEN}"), "--report")
    assert (result.exit_code, copies()) == (1, ["one"])
    assert "error: bad.json" in result.output
    assert "github-token: turn 1, text" in result.output


def test_a_source_in_the_content_folder_is_pointed_out_and_never_changed(cli):
    assert "Move it elsewhere" in cli("add", session("content/a.jsonl", "One")).output
    before = stored()
    cli("add", only_copy(), "--omit", "thinking", "--force")
    assert stored() == before


def test_a_value_allowed_beside_the_log_stays_on_the_page(cli):
    Path("a.toml").write_text('redact.allow = ["help@example.org"]', encoding="utf-8")
    cli("add", session("a.jsonl", "One", "Ask help@example.org"))
    assert "help@example.org" in cli("page", only_copy(), "-o", "-").stdout


def test_a_folder_that_cannot_be_written_is_a_message(cli):
    result = cli("add", session("a.jsonl", "One"), "--to", "a.jsonl/content")
    assert (result.exit_code, "--to" in result.output) == (1, True)


@pytest.mark.parametrize(
    ("args", "words"),
    [(["none"], "does not exist"), (["."], "is a folder"), (["a", "--last"], "either"), (["--all"], "Name the export")],
)
def test_wrong_use_says_what_to_do(cli, args, words):
    result = cli("add", *args)
    assert (result.exit_code, words in result.output) == (2, True)


def test_a_folder_with_only_aiders_history_is_taken_among_others(cli):
    Path("first").mkdir()
    history = "# aider chat started at 2026-03-31 10:00:00\n\n#### Round the total  \n\nIt is rounded.\n"
    Path("first/.aider.chat.history.md").write_text(history, encoding="utf-8")
    session("second/log.jsonl", "Fix the cart")
    assert cli("add", "first", "second").exit_code == 0
    assert copies() == ["fix-the-cart", "round-the-total"]


def test_a_folder_without_logs_does_not_stop_the_others(cli):
    Path("empty").mkdir()
    session("second/log.jsonl", "Fix the cart")
    result = cli("add", "empty", "second")
    assert result.exit_code == 1
    assert "empty: is a folder that holds no logs" in result.output
    assert copies() == ["fix-the-cart"]


def test_the_project_that_is_set_beside_a_log_is_in_the_header_of_its_copy(cli):
    log = session("logs/a.jsonl", "One", cwd="/srv/checkout-2")
    log.with_suffix(".toml").write_text('project = "Shop"', encoding="utf-8")
    cli("add", log)
    assert "Project **Shop**" in cli("page", *Path("content").glob("*.json"), "--format", "markdown", "-o", "-").stdout

import hashlib
import json
import os
import re
import sys
from datetime import UTC, datetime

import pytest
import zstandard

from ssg.readers.local import find_logs, places
from ssg.readers.neighbours import neighbour_settings


@pytest.fixture
def home(tmp_path, monkeypatch):
    home = tmp_path.resolve() / "home"
    home.mkdir()
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(home))
    for name in list(os.environ):
        if name.startswith(("XDG_", "APPDATA", "COPILOT_", "CLINE_", "KIMI_", "GOOSE_", "PI_", "CURSOR_")):
            monkeypatch.delenv(name)
    monkeypatch.chdir(home)
    return home


def write(path, *records, time=1000):
    path.parent.mkdir(parents=True, exist_ok=True)
    data = "".join(json.dumps(record) + "\n" for record in records).encode()
    path.write_bytes(zstandard.compress(data) if path.suffix == ".zst" else data)
    os.utime(path, (time, time))
    return path


def dashed(folder):
    return re.sub(r"[^A-Za-z0-9]", "-", str(folder))


def claude(home, folder, name="a", time=1000):
    record = {"type": "user", "cwd": str(folder), "message": {"content": "Hi"}}
    return write(home / ".claude/projects" / dashed(folder) / f"{name}.jsonl", {"type": "mode"}, record, time=time)


def codex(home, folder, name="rollout-a.jsonl", source="cli", time=1000):
    record = {"type": "session_meta", "payload": {"cwd": str(folder), "source": source}}
    return write(home / ".codex/sessions/2026/01/02" / name, record, time=time)


def every_agent(home, folder):
    name = folder.name
    store = home / ".gemini/tmp" / name
    digest = hashlib.sha256(str(folder).encode()).hexdigest()
    paths = [
        claude(home, folder, time=6),
        codex(home, folder, f"rollout-{name}.jsonl", time=5),
        write(store / f"chats/session-new-{name}.jsonl", {}, time=4),
        write(home / ".gemini/tmp" / digest / f"chats/session-old-{name}.json", {}, time=3),
        write(home / f".pi/agent/sessions/--{name}--/a.jsonl", {"type": "session", "cwd": str(folder)}, time=2),
        write(home / ".cursor/projects" / dashed(folder).strip("-") / "agent-transcripts/a/a.jsonl", {}, time=1),
    ]
    (store / ".project_root").write_text(str(folder), encoding="utf-8")
    return paths


def found(project=None):
    return [log.path for log in find_logs(project)]


def test_an_empty_home_has_no_logs(home):
    assert find_logs() == find_logs(home) == []


def test_logs_of_every_agent_come_newest_first(home):
    shop = home / "shop"
    paths = every_agent(home, shop)
    logs = find_logs()
    assert [log.path for log in logs] == paths
    assert [log.agent for log in logs] == ["Claude Code", "Codex", "Gemini CLI", "Gemini CLI", "pi", "Cursor"]
    assert [log.project for log in logs[:5]] == [str(shop), str(shop), str(shop), "", str(shop)]
    assert logs[5].project.endswith("home-shop")
    assert logs[0].modified == datetime.fromtimestamp(6, UTC)


@pytest.mark.parametrize("git", [True, False])
@pytest.mark.parametrize("below", [".", "src/deep"])
def test_a_project_keeps_only_its_own_logs(home, git, below):
    shop = home / "my_shop.v2"
    (shop / (".git" if git else "src")).mkdir(parents=True)
    paths = every_agent(home, shop)
    every_agent(home, home / "my_shop.v2-old")
    claude(home, home)
    assert [(log.path, log.project) for log in find_logs(shop / below)] == [(path, str(shop)) for path in paths]


def test_a_checkout_includes_sessions_in_its_folders_but_not_those_of_a_nested_checkout(home):
    for folder in ("shop/.git", "shop/vendor/.git"):
        (home / folder).mkdir(parents=True)
    inside = claude(home, home / "shop/api")
    claude(home, home / "shop/vendor")
    assert found(home / "shop") == found(home / "shop/web") == [inside]


def test_a_session_in_the_home_folder_belongs_to_no_project_below_it(home):
    (home / ".git").mkdir()
    path = claude(home, home)
    assert found(home / "shop") == []
    assert found(home) == [path]


def test_folders_with_the_same_dashed_name_are_told_apart(home):
    path = claude(home, home / "a-b", "one")
    claude(home, home / "a/b", "two")
    assert found(home / "a-b") == [path]


def test_a_log_that_opens_with_a_huge_line_is_placed_by_its_folder_name(home):
    record = {"message": "x" * 100_000, "cwd": str(home / "shop")}
    path = write(home / ".claude/projects" / dashed(home / "shop") / "a.jsonl", record)
    assert found(home / "shop") == [path]


def test_side_files_are_not_listed(home):
    claude(home, home, "agent-1")
    codex(home, home, source={"subagent": "review"})
    write(home / ".claude/projects/p/titles.jsonl", {"type": "summary"})
    write(home / ".claude/projects/p/a/subagents/b.jsonl", {"message": {}})
    write(home / ".codex/sessions/rollout-empty.jsonl")
    write(home / ".codex/history.jsonl", {})
    write(home / ".gemini/tmp/p/chats/parent/child.jsonl", {})
    write(home / ".gemini/tmp/p/logs.json", {})
    write(home / ".pi/agent/sessions/p/notes.jsonl", {})
    write(home / ".cursor/projects/p/agent-transcripts/a/subagents/b.jsonl", {})
    assert found() == []


def test_a_session_that_was_copied_is_listed_once(home):
    write(home / ".gemini/tmp/p/chats/session-a.json", {}, time=9)
    write(home / ".gemini/tmp/old/chats/session-a.json", {}, time=1)
    path = write(home / ".gemini/tmp/p/chats/session-a.jsonl", {}, time=5)
    assert found() == [path]


def test_compressed_archived_and_flat_codex_logs_are_placed(home):
    shop = home / "shop"
    packed = codex(home, shop, "rollout-b.jsonl.zst", time=2)
    flat = write(home / ".codex/archived_sessions/rollout-c.jsonl", {"id": "c"}, {"text": f"<cwd>{shop}</cwd>"}, time=1)
    assert found(shop) == [packed, flat]


def test_damaged_logs_are_listed_without_a_project(home):
    codex(home, home, "rollout-a.jsonl.zst").write_bytes(b"not compressed")
    codex(home, home, "rollout-b.jsonl").write_bytes(b'{"cwd": "\\q"}')
    assert [log.project for log in find_logs()] == ["", ""]
    assert found(home) == []


@pytest.mark.parametrize(
    ("variable", "below"),
    [
        ("CLAUDE_CONFIG_DIR", "projects"),
        ("CODEX_HOME", "."),
        ("GEMINI_CLI_HOME", ".gemini/tmp"),
        ("PI_CODING_AGENT_DIR", "sessions"),
        ("PI_CODING_AGENT_SESSION_DIR", "."),
        ("CURSOR_DATA_DIR", "projects"),
        ("COPILOT_HOME", "session-state"),
        ("CLINE_DIR", "data"),
        ("CLINE_DATA_DIR", "sessions"),
        ("CLINE_SESSION_DATA_DIR", "."),
        ("KIMI_CODE_HOME", "sessions"),
        ("KIMI_SHARE_DIR", "sessions"),
        ("XDG_DATA_HOME", "amp/threads"),
        ("GOOSE_PATH_ROOT", "data/sessions"),
    ],
)
def test_each_agents_own_variable_moves_its_place(home, monkeypatch, variable, below):
    usual = places()
    monkeypatch.setenv(variable, "")
    assert places() == usual
    monkeypatch.setenv(variable, "~/moved")
    assert home / "moved" / below in places()


def test_a_folder_named_after_a_long_first_prompt_is_found(home):
    (home / "shop/.git").mkdir(parents=True)
    record = {"type": "user", "message": {"content": "x" * 100_000}, "cwd": str(home / "shop/api")}
    path = write(home / ".claude/projects" / dashed(home / "shop/api") / "a.jsonl", record)
    assert found(home / "shop") == [path]


@pytest.mark.parametrize(("filed_under", "after"), [("old", 10), ("new", 200_000)])
def test_a_session_that_was_moved_belongs_to_its_last_folder(home, filed_under, after):
    moves = [{"type": "relocated", "relocatedCwd": str(home / name)} for name in ("between", "new")]
    prompt = {"type": "user", "cwd": str(home / "old"), "message": {"content": "x" * after}}
    path = write(home / ".claude/projects" / dashed(home / filed_under) / "a.jsonl", prompt, *moves, prompt)
    assert (found(home / "new"), found(home / "old")) == ([path], [])


def test_gemini_is_found_in_its_sandbox(home):
    path = write(home / ".cache/.gemini/tmp/shop/chats/session-a.jsonl", {})
    assert found() == [path]


@pytest.mark.parametrize("settings", [".pi/agent/settings.json", "shop/.pi/settings.json"])
def test_pis_settings_move_its_sessions_unless_its_variable_does(home, monkeypatch, settings):
    write(home / settings, {"sessionDir": "logs"})
    path = write(home / "shop/logs/a.jsonl", {"type": "session", "cwd": str(home / "shop")})
    assert found(home / "shop") == [path]
    monkeypatch.setenv("PI_CODING_AGENT_SESSION_DIR", str(home / "other"))
    assert found(home / "shop") == []


def more_agents(home, folder, name):
    """A session of each agent, with its side files."""
    cwd, user = {"cwd": str(folder)}, home / ".config/Code/User"
    details = [{"content": [{"text": "x" * 50_000}, {"text": f"# Current Working Directory ({folder}) Files"}]}]
    cline, roo = (
        user / f"globalStorage/{extension}/tasks/{name}"
        for extension in ("saoudrizwan.claude-dev", "rooveterinaryinc.roo-cline")
    )
    kimi = home / f".kimi-code/sessions/wd_{folder.name}/{name}"
    older_kimi = home / ".kimi/sessions" / hashlib.md5(str(folder).encode()).hexdigest() / name
    write(user / f"workspaceStorage/{folder.name}/workspace.json", {"folder": folder.as_uri()})
    write(cline / "ui_messages.json", [])
    write(roo / "history_item.json", {"workspace": str(folder)})
    write(kimi / "state.json", {"workDir": str(folder)})
    write(kimi / "agents/agent-0/wire.jsonl", {})
    write(home / f".factory/sessions/x/sub-{name}.jsonl", cwd)
    write(home / f".factory/sessions/x/sub-{name}.settings.json", {"callingSessionId": name})
    write(home / f".cline/data/sessions/{name}/{name}.json", cwd)
    thread = {"messages": ["x" * 50_000], "env": {"trees": [{"uri": folder.as_uri()}]}, "meta": "x" * 90_000}
    return {
        write(home / f".copilot/session-state/{name}/events.jsonl", {"data": {"context": cwd}}): "Copilot CLI",
        write(user / f"workspaceStorage/{folder.name}/chatSessions/{name}.jsonl", {}): "Copilot Chat",
        write(cline / "api_conversation_history.json", details): "Cline",
        write(home / f".cline/data/sessions/{name}/{name}.messages.json", {}): "Cline",
        write(roo / "ui_messages.json", []): "Roo Code",
        write(kimi / "agents/main/wire.jsonl", {}): "Kimi Code",
        write(older_kimi / "wire.jsonl", {}): "Kimi CLI",
        write(home / f".local/share/amp/threads/T-{name}.json", thread): "Amp",
        write(home / f".factory/sessions/x/{name}.jsonl", cwd): "Droid",
        write(home / f".qwen/projects/x/chats/{name}.jsonl", cwd): "Qwen Code",
        write(home / f".iflow/projects/x/session-{name}.jsonl", cwd): "iFlow",
        write(home / f".local/share/goose/sessions/{name}.jsonl", {"working_dir": str(folder)}): "Goose",
    }


def test_every_session_of_the_other_agents_is_found_with_its_project(home):
    shop = home / "my shop"
    wanted = more_agents(home, shop, "a") | more_agents(home, shop, "b")
    more_agents(home, home / "blog", "c")
    assert {log.path: (log.agent, log.project) for log in find_logs(shop)} == {
        path: (agent, str(shop)) for path, agent in wanted.items()
    }


@pytest.mark.parametrize(
    ("system", "editors", "goose"),
    [
        ("linux", ".config", ".local/share/goose"),
        ("darwin", "Library/Application Support", ".local/share/goose"),
        ("win32", "roaming", "roaming/Block/goose/data"),
    ],
)
def test_each_system_has_its_places(home, monkeypatch, system, editors, goose):
    monkeypatch.setenv("APPDATA", str(home / "roaming"))
    monkeypatch.setattr(sys, "platform", system)
    assert {home / editors, home / goose / "sessions"} <= set(places())
    path = write(home / editors / "Code - Insiders/User/globalStorage/emptyWindowChatSessions/a.json", {})
    assert found() == [path]


def test_aiders_history_is_found_at_the_top_of_the_checkout(home, monkeypatch):
    for name in (".git", "api"):
        (home / "shop" / name).mkdir(parents=True)
    path = write(home / "shop/.aider.chat.history.md", "")
    monkeypatch.chdir(home / "shop/api")
    assert found() == found(home / "shop/api") == [path]
    assert found(home / "blog") == []


@pytest.mark.parametrize(
    ("log", "near", "far"),
    [
        ("p/a.jsonl", ["p/a.toml", "p/b.toml"], ["q/c.toml", "p/a/subagents/d.toml"]),
        (
            "sessions/2026/01/02/rollout-a.jsonl",
            ["archived_sessions/rollout-c.toml", "sessions/2025/12/30/rollout-b.toml"],
            ["config.toml"],
        ),
        ("archived_sessions/rollout-a.jsonl.zst", ["sessions/2025/12/30/rollout-b.toml"], ["config.toml"]),
        ("state/a/events.jsonl", ["state/a/events.toml", "state/b/events.toml"], ["other/c/events.toml"]),
        ("data/a/a.messages.json", ["data/b/b.messages.toml"], ["data/c.toml"]),
        ("wd/a/agents/main/wire.jsonl", ["wd/b/agents/main/wire.toml"], ["other/c/agents/main/wire.toml"]),
    ],
)
def test_the_settings_of_forks_are_looked_for_where_the_agent_puts_forks(home, log, near, far):
    for name in (log, *near, *far):
        write(home / name, {})
    assert sorted(neighbour_settings(home / log)) == [home / name for name in near]


def test_antigravitys_sessions_are_placed_by_id_or_else_by_a_first_prompt_of_one_project(home):
    store, shop = home / ".gemini/antigravity-cli", str(home / "shop")
    for session, prompt in {"a": "Go", "b": "Fix the cart", "c": "Hi", "subagent": "Look"}.items():
        step = {"type": "USER_INPUT", "content": f"<USER_REQUEST>\n{prompt}\n</USER_REQUEST>"}
        write(store / f"brain/{session}/.system_generated/logs/transcript.jsonl", step)
    typed = [{"display": "More", "conversationId": "a"}, {"display": "Fix the cart"}, {"display": "Hi"}]
    write(store / "history.jsonl", *(it | {"workspace": shop} for it in typed), {"display": "Hi", "workspace": "/blog"})
    assert {log.path.parents[2].name: log.project for log in find_logs()} == {"a": shop, "b": shop, "c": ""}

"""Sample home folders, each laid out as one agent's current release does it.

Each function writes a session in `project` that opens with `prompt`.
"""

import hashlib
import json
import re
import sqlite3
from contextlib import closing
from pathlib import Path

NOW = 1_790_000_000
STAMP = "2026-09-21T14:13:20.000Z"
ID = "01a0c450-6c00-7000-8000-000000000001"
ANSWER = "It is rounded."


def write(path, *records):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
    return path


def dashed(project):
    return re.sub(r"[^A-Za-z0-9]", "-", str(project))


def text(words, kind="text"):
    return [{"type": kind, "text": words}]


def exchange(prompt):
    return [{"role": "user", "content": text(prompt)}, {"role": "assistant", "content": text(ANSWER)}]


def claude_code(home, project, prompt, session=ID, messages=None):
    common = {"sessionId": session, "cwd": str(project), "timestamp": STAMP}
    records = (
        {"type": each["role"], "uuid": f"u{at}", "parentUuid": f"u{at - 1}" if at else None, "message": each, **common}
        for at, each in enumerate(messages or exchange(prompt))
    )
    return write(home / ".claude/projects" / dashed(project) / f"{session}.jsonl", *records)


def codex(home, project, prompt):
    header = {"id": ID, "cwd": str(project), "source": "cli", "history_mode": "paginated"}
    items = [("session_meta", header), *(("response_item", {"type": "message", **each}) for each in exchange(prompt))]
    records = ({"timestamp": STAMP, "ordinal": at, "type": kind, "payload": it} for at, (kind, it) in enumerate(items))
    write(home / f".codex/sessions/2026/09/21/rollout-2026-09-21T14-13-20-{ID}.jsonl", *records)


def gemini_cli(home, project, prompt):
    store = home / ".gemini/tmp" / project.name
    messages = [
        {"id": "1", "type": "user", "content": [{"text": prompt}]},
        {"id": "2", "type": "gemini", "content": ANSWER},
    ]
    header = {"sessionId": ID, "projectHash": "0" * 64, "kind": "main"}
    write(store / "chats/session-2026-09-21T14-13-01a0c450.jsonl", header, *messages)
    (store / ".project_root").write_text(str(project), encoding="utf-8")


def antigravity(home, project, prompt):
    store = home / ".gemini/antigravity-cli"
    asked = {"source": "USER_EXPLICIT", "type": "USER_INPUT", "content": f"<USER_REQUEST>\n{prompt}\n</USER_REQUEST>"}
    answered = {"source": "MODEL", "type": "PLANNER_RESPONSE", "content": ANSWER}
    steps = [{"step_index": at, "created_at": STAMP, **step} for at, step in enumerate((asked, answered))]
    write(store / "history.jsonl", {"display": prompt, "workspace": str(project)})
    for name in ("transcript.jsonl", "transcript_full.jsonl"):
        write(store / f"brain/{ID}/.system_generated/logs" / name, *steps)


def pi(home, project, prompt):
    header = {"type": "session", "version": 3, "id": ID, "timestamp": STAMP, "cwd": str(project)}
    entries = (
        {"type": "message", "id": f"m{at}", "parentId": f"m{at - 1}" if at else None, "message": each}
        for at, each in enumerate(exchange(prompt))
    )
    write(home / f".pi/agent/sessions/-{dashed(project)}--/2026-09-21T14-13-20-000Z_{ID}.jsonl", header, *entries)


def cursor(home, project, prompt):
    said = exchange(f"<user_query>\n{prompt}\n</user_query>")
    records = ({"role": each["role"], "message": {"content": each["content"]}} for each in said)
    return write(
        home / ".cursor/projects" / dashed(project).strip("-") / f"agent-transcripts/{ID}/{ID}.jsonl", *records
    )


def copilot_cli(home, project, prompt):
    events = {
        "session.start": {"sessionId": ID, "context": {"cwd": str(project)}},
        "user.message": {"content": prompt},
        "assistant.message": {"messageId": "m1", "content": ANSWER},
    }
    records = ({"type": kind, "data": data, "id": kind, "timestamp": STAMP} for kind, data in events.items())
    write(home / f".copilot/session-state/{ID}/events.jsonl", *records)


def copilot_chat(home, project, prompt):
    store = home / ".config/Code/User/workspaceStorage/0a1b"
    request = {"requestId": "r1", "message": {"text": prompt}, "response": [{"value": ANSWER}]}
    start = {"version": 3, "sessionId": ID, "responderUsername": "GitHub Copilot", "requests": []}
    write(store / "workspace.json", {"folder": project.as_uri()})
    write(store / f"chatSessions/{ID}.jsonl", {"kind": 0, "v": start}, {"kind": 2, "k": ["requests"], "v": [request]})


def cline(home, project, prompt):
    name = "1790000000000_abcde"
    folder = home / ".cline/data/sessions" / name
    write(folder / f"{name}.json", {"version": 1, "session_id": name, "cwd": str(project)})
    messages = [each | {"id": f"m{at}"} for at, each in enumerate(exchange(prompt))]
    log = {"version": 1, "updated_at": STAMP, "agent": "lead", "sessionId": name, "messages": messages}
    write(folder / f"{name}.messages.json", log)


def roo_code(home, project, prompt):
    task = home / f".config/Code/User/globalStorage/rooveterinaryinc.roo-cline/tasks/{ID}"
    messages = exchange(f"<task>\n{prompt}\n</task>")
    messages[0]["content"] += text("<environment_details>\n</environment_details>")
    write(task / "api_conversation_history.json", messages)
    write(task / "history_item.json", {"id": ID, "workspace": str(project)})


def kimi_code(home, project, prompt):
    session = home / f".kimi-code/sessions/wd_{project.name}_0a1b/session_{ID}"
    write(session / "state.json", {"workDir": str(project)})
    write(
        session / "agents/main/wire.jsonl",
        {"type": "metadata", "protocol_version": "1.4"},
        {"type": "turn.prompt", "input": text(prompt), "origin": {"kind": "user"}},
        {"type": "context.append_loop_event", "event": {"type": "content.part", "part": text(ANSWER)[0]}},
    )


def kimi_cli(home, project, prompt):
    digest = hashlib.md5(str(project).encode()).hexdigest()
    write(home / ".kimi/kimi.json", {"work_dirs": [{"path": str(project)}]})
    write(home / f".kimi/sessions/{digest}/{ID}/context.jsonl", {"role": "_checkpoint", "id": 0}, *exchange(prompt))


def amp(home, project, prompt):
    thread = {"v": 4, "id": f"T-{ID}", "created": NOW * 1000, "messages": exchange(prompt)}
    place = {"env": {"initial": {"trees": [{"uri": project.as_uri()}]}}}
    write(home / f".local/share/amp/threads/T-{ID}.json", thread | place)


def droid(home, project, prompt):
    header = {"type": "session_start", "id": ID, "title": prompt, "cwd": str(project)}
    entries = ({"type": "message", "id": f"m{at}", "message": each} for at, each in enumerate(exchange(prompt)))
    write(home / ".factory/sessions" / dashed(project) / f"{ID}.jsonl", header, *entries)


def qwen_code(home, project, prompt):
    common = {"sessionId": ID, "cwd": str(project), "timestamp": STAMP}
    asked, answered = {"role": "user", "parts": [{"text": prompt}]}, {"role": "model", "parts": [{"text": ANSWER}]}
    write(
        home / ".qwen/projects" / dashed(project) / f"chats/{ID}.jsonl",
        {"uuid": "u1", "parentUuid": None, "type": "user", "message": asked, **common},
        {"uuid": "u2", "parentUuid": "u1", "type": "assistant", "message": answered, **common},
    )


def iflow(home, project, prompt):
    log = claude_code(home, project, prompt)
    folder = home / ".iflow/projects" / dashed(project)
    folder.mkdir(parents=True)
    log.rename(folder / f"session-{ID}.jsonl")


def aider(home, project, prompt):
    sessions = (f"#### {prompt}  \n\n{ANSWER}\n", "#### /exit  \n")
    history = "".join(f"\n# aider chat started at 2026-09-2{at} 14:13:20\n\n{it}" for at, it in enumerate(sessions))
    (project / ".aider.chat.history.md").write_text(history, encoding="utf-8")


def connect(database):
    Path(database).parent.mkdir(parents=True, exist_ok=True)
    connection = sqlite3.connect(database, isolation_level=None)
    connection.execute("PRAGMA journal_mode = WAL")
    connection.execute("PRAGMA synchronous = OFF")
    return connection


def insert(database, table, **row):
    """Add a row, to a table that is made for it if there is none."""
    values = [json.dumps(value) if isinstance(value, (dict, list)) else value for value in row.values()]
    with closing(connect(database)) as connection:
        connection.execute(f"CREATE TABLE IF NOT EXISTS {table} ({', '.join(row)})")
        connection.execute(f"INSERT INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})", values)


def session_row(database, table, project, session, *, title="", parent=None, time=NOW):
    times = {"time_created": time * 1000, "time_updated": time * 1000}
    title = title or f"New session - {STAMP}"
    insert(database, table, id=session, parent_id=parent, directory=str(project), title=title, revert=None, **times)


def opencode_message(database, session, number, role, *parts):
    key = f"msg_{session}_{number}"
    data = {"role": role, "time": {"created": NOW * 1000 + number}}
    insert(database, "message", id=key, session_id=session, time_created=number, data=data)
    for at, part in enumerate(parts):
        insert(database, "part", id=f"prt_{key}_{at}", message_id=key, session_id=session, data=part)


def opencode(home, project, prompt, session="ses_a", file="opencode/opencode.db", **row):
    database = home / ".local/share" / file
    session_row(database, "session", project, session, **row)
    for number, message in enumerate(exchange(prompt)):
        opencode_message(database, session, number, message["role"], *message["content"])
    return database


def opencode_2(home, project, prompt, session="ses_a", **row):
    database = home / ".local/share/opencode/opencode.db"
    session_row(database, "session_v2", project, session, **row)
    for seq, (kind, data) in enumerate({"user": {"text": prompt}, "assistant": {"content": text(ANSWER)}}.items()):
        insert(
            database, "session_message", id=f"msg_{session}_{seq}", session_id=session, type=kind, seq=seq, data=data
        )
    return database


def kilo_code(home, project, prompt):
    return opencode(home, project, prompt, file="kilo/kilo.db")


def goose(home, project, prompt, session="20260921_1", kind="user"):
    database = home / ".local/share/goose/sessions/sessions.db"
    times = {"created_at": "2026-09-21 14:13:20", "updated_at": "2026-09-21 14:13:20"}
    insert(database, "sessions", id=session, name="", session_type=kind, working_dir=str(project), **times)
    for at, message in enumerate(exchange(prompt)):
        said = {"role": message["role"], "content_json": message["content"], "metadata_json": {"userVisible": True}}
        insert(database, "messages", id=at, message_id=f"m{at}", session_id=session, created_timestamp=NOW, **said)
    return database


AGENTS = (
    *(claude_code, codex, gemini_cli, pi, cursor, copilot_cli, copilot_chat, cline, roo_code, kimi_code, kimi_cli),
    *(antigravity, amp, droid, qwen_code, iflow, aider, opencode, opencode_2, kilo_code, goose),
)

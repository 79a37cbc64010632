"""Where each agent puts its sessions, and how it notes their project."""

import os
import re
import sys
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path

from ssg.readers.common.harness import path_of_uri
from ssg.readers.common.opening.json_text import parse_json
from ssg.readers.common.values import dicts, dig, first_str
from ssg.readers.local.peek import HEAD_BYTES, files_in, head_of, json_string, lines_with, small_json, tail_of, value_of
from ssg.readers.local.projects import Found, md5_of, project_folders, slug
from ssg.readers.rollout_names import replaced_rollouts

Store = tuple[str, Path, Callable[[Path], Iterator[Found]]]
"""An agent, a folder, and how to find the sessions in it."""

_CODEX_SUBAGENT = re.compile(rb'"source"\s*:\s*\{\s*"subagent"')
_CODEX_CONTEXT = re.compile(rb'<cwd>([^<"]*+)</cwd>')
_CLINE_FOLDER = re.compile(rb'# Current Work(?:ing|space) Directory \(([^"\n]{1,1000}?)\) Files')
_EXTENSIONS = {
    "Cline": "saoudrizwan.claude-dev",
    "Roo Code": "rooveterinaryinc.roo-cline",
    "Kilo Code": "kilocode.kilo-code",
}


def stores(start: Path) -> list[Store]:
    """The usual places, and those that depend on the working folder, `start`."""
    home = Path.home()
    codex, gemini = _setting("CODEX_HOME", home / ".codex"), _setting("GEMINI_CLI_HOME", home)
    cline = _setting("CLINE_DATA_DIR", _setting("CLINE_DIR", home / ".cline") / "data")
    data = _setting("XDG_DATA_HOME", home / ".local/share")
    editors = _editor_folders(home)
    return [
        ("Claude Code", _setting("CLAUDE_CONFIG_DIR", home / ".claude") / "projects", _claude_code),
        ("Codex", codex, _codex),
        ("Gemini CLI", gemini / ".gemini/tmp", _gemini_cli),
        ("Gemini CLI", gemini / ".cache/.gemini/tmp", _gemini_cli),  # In the sandbox of macOS.
        *(("pi", place, _pi) for place in _pi_folders(home, start)),
        ("Cursor", _setting("CURSOR_DATA_DIR", home / ".cursor") / "projects", _cursor),
        ("Copilot CLI", _setting("COPILOT_HOME", home / ".copilot") / "session-state", _copilot_cli),
        *(("Copilot Chat", place, _copilot_chat) for place in editors),
        *(
            (agent, place, partial(_tasks, f"*/User/globalStorage/{extension}/tasks/*"))
            for agent, extension in _EXTENSIONS.items()
            for place in editors
        ),
        ("Cline", cline, partial(_tasks, "tasks/*")),
        ("Cline", _setting("CLINE_SESSION_DATA_DIR", cline / "sessions"), _cline_sessions),
        ("Kimi Code", _setting("KIMI_CODE_HOME", home / ".kimi-code") / "sessions", _kimi_code),
        ("Kimi CLI", _setting("KIMI_SHARE_DIR", home / ".kimi") / "sessions", _kimi_cli),
        ("Amp", data / "amp/threads", _amp),
        ("Droid", home / ".factory/sessions", _droid),
        ("Qwen Code", home / ".qwen/projects", partial(_with_cwd, "*/chats/*.jsonl")),
        ("iFlow", home / ".iflow/projects", partial(_with_cwd, "*/session-*.jsonl")),
        ("Goose", _goose_folder(home, data) / "sessions", _goose),
        ("Aider", start, _aider),
    ]


def _setting(variable: str, default: Path) -> Path:
    value = os.environ.get(variable, "").strip()
    return Path(os.path.expanduser(value)) if value else default  # noqa: PTH111 (pathlib raises on `~unknown`)


def _is_set(variable: str) -> bool:
    return bool(os.environ.get(variable, "").strip())


def _roaming(home: Path) -> Path:
    return _setting("APPDATA", home / "AppData/Roaming")


def _editor_folders(home: Path) -> list[Path]:
    """Where VS Code and its forks each have a folder: on this system, and any other such place that is there."""
    usual = {"darwin": home / "Library/Application Support", "win32": _roaming(home)}
    config = _setting("XDG_CONFIG_HOME", home / ".config")
    others = [config, *usual.values(), home / ".vscode-server"]
    return list(dict.fromkeys([usual.get(sys.platform, config), *filter(os.path.isdir, others)]))


def _goose_folder(home: Path, data: Path) -> Path:
    usual = _roaming(home) / "Block/goose/data" if sys.platform == "win32" else data / "goose"
    return _setting("GOOSE_PATH_ROOT", home) / "data" if _is_set("GOOSE_PATH_ROOT") else usual


def _pi_folders(home: Path, start: Path) -> list[Path]:
    """`sessionDir` may be set for the user or for a project, and is relative to where pi was started."""
    own = _setting("PI_CODING_AGENT_DIR", home / ".pi/agent")
    if _is_set("PI_CODING_AGENT_SESSION_DIR"):
        return [_setting("PI_CODING_AGENT_SESSION_DIR", own)]
    folders, for_user = [own / "sessions"], first_str(small_json(own / "settings.json"), "sessionDir")
    for folder in project_folders(start):
        if name := first_str(small_json(folder / ".pi/settings.json"), "sessionDir") or for_user:
            folders.append(folder / os.path.expanduser(name.replace("\0", "")))  # noqa: PTH111
    return list(dict.fromkeys(folders))


def _first_cwd(path: Path, head: bytes) -> str:
    """A long first prompt may push it past the head."""
    further = (value_of("cwd", line) for line in lines_with(path, b'"cwd"')) if len(head) == HEAD_BYTES else ()
    return value_of("cwd", head) or next(filter(None, further), "")


def _claude_code(place: Path) -> Iterator[Found]:
    for path in files_in(place, "*/*.jsonl"):
        if path.name.startswith("agent-"):
            continue
        head = head_of(path)
        if len(head) == HEAD_BYTES or b'"message"' in head:  # Some files hold only titles or snapshots.
            cwd, label = _first_cwd(path, head), slug(path.parent.name)
            # A session that was moved says so near its end, as a rule, and lies in another project's folder.
            sign = b'"relocatedCwd"'
            lines = tail_of(path).split(b"\n") if slug(cwd) == label else lines_with(path, sign)
            moves = (
                first_str(parse_json(line.decode(errors="replace")), "relocatedCwd") for line in lines if sign in line
            )
            yield Found(path, [cwd, *filter(None, moves)][-1], label)


def _codex(place: Path) -> Iterator[Found]:
    paths = list(files_in(place, "sessions/**/rollout-*.jsonl*", "archived_sessions/**/rollout-*.jsonl*"))
    replaced = replaced_rollouts(path.name for path in paths)
    for path in paths:
        if path.name in replaced or path.suffix not in (".jsonl", ".zst"):
            continue
        head = head_of(path)
        if not _CODEX_SUBAGENT.search(head.partition(b"\n")[0]):
            context = _CODEX_CONTEXT.search(head)  # The oldest logs name the folder only in a message.
            yield Found(path, value_of("cwd", head) or (json_string(b'"%s"' % context[1]) if context else ""))


def _gemini_cli(place: Path) -> Iterator[Found]:
    for path in files_in(place, "*/chats/session-*.json", "*/chats/session-*.jsonl"):
        if path.suffix == ".json" and path.with_suffix(".jsonl").exists():
            continue
        store = path.parent.parent
        yield Found(path, head_of(store / ".project_root").decode(errors="replace").strip(), store.name)


def _pi(place: Path) -> Iterator[Found]:
    for path in files_in(place, "*.jsonl", "*/*.jsonl"):
        header = head_of(path).partition(b"\n")[0]
        if b'"session"' in header:
            yield Found(path, value_of("cwd", header))


def _cursor(place: Path) -> Iterator[Found]:
    for path in files_in(place, "*/agent-transcripts/*.jsonl", "*/agent-transcripts/*/*.jsonl"):
        if path.parent.name != "subagents":
            yield Found(path, label=slug(path.relative_to(place).parts[0]))


def _with_cwd(pattern: str, place: Path) -> Iterator[Found]:
    for path in files_in(place, pattern):
        yield Found(path, _first_cwd(path, head_of(path)))


def _copilot_cli(place: Path) -> Iterator[Found]:
    for path in files_in(place, "*/events.jsonl", "*.jsonl"):
        yield Found(path, value_of("cwd", head_of(path)), session="" if path.parent == place else path.parent.name)


def _copilot_chat(place: Path) -> Iterator[Found]:
    @cache
    def folder_of(store: Path) -> str:
        workspace = small_json(store / "workspace.json")
        several = path_of_uri(first_str(workspace, "workspace")).rpartition("/")[0]  # It names a `.code-workspace`.
        return path_of_uri(first_str(workspace, "folder")) or several

    folders = ("workspaceStorage/*/chatSessions", "globalStorage/emptyWindowChatSessions")
    for path in files_in(place, *(f"*/User/{folder}/*.{suffix}" for folder in folders for suffix in ("json", "jsonl"))):
        yield Found(path, folder_of(path.parent.parent))


def _tasks(pattern: str, place: Path) -> Iterator[Found]:
    """Of the two files of a task, the one that has the page."""
    paths = files_in(place, f"{pattern}/ui_messages.json", f"{pattern}/api_conversation_history.json")
    for task, path in {path.parent: path for path in paths}.items():
        folder = first_str(small_json(task / "history_item.json"), "workspace")
        if not folder:
            named = _CLINE_FOLDER.search(head_of(path)) or _CLINE_FOLDER.search(next(lines_with(path, b") Files"), b""))
            folder = json_string(b'"%s"' % named[1]) if named else ""
        yield Found(path, folder, session=task.name)


def _cline_sessions(place: Path) -> Iterator[Found]:
    for path in files_in(place, "*/*.messages.json"):
        if path.name == f"{path.parent.name}.messages.json":  # The others are those of subagents.
            yield Found(path, value_of("cwd", head_of(path.with_name(f"{path.parent.name}.json"))))


def _kimi_code(place: Path) -> Iterator[Found]:
    for path in files_in(place, "*/*/agents/main/wire.jsonl"):
        session = path.parents[2]
        yield Found(path, first_str(small_json(session / "state.json"), "workDir", "cwd"), session=session.name)


def _kimi_cli(place: Path) -> Iterator[Found]:
    known = (first_str(item, "path") for item in dicts(dig(small_json(place.parent / "kimi.json"), "work_dirs")))
    folders = {md5_of(folder): folder for folder in known}
    for session, path in {path.parent: path for path in files_in(place, "*/*/wire.jsonl", "*/*/context.jsonl")}.items():
        yield Found(path, folders.get(session.parent.name, ""), session.parent.name, session.name)


def _amp(place: Path) -> Iterator[Found]:
    for path in files_in(place, "T-*.json"):
        # The folder stands before the messages or after them, and then perhaps before long traces.
        readers = (head_of, tail_of, lambda path: b"".join(lines_with(path, b"")))
        uris = (value_of("uri", read(path).partition(b'"trees"')[2]) for read in readers)
        yield Found(path, path_of_uri(next(filter(None, uris), "")))


def _droid(place: Path) -> Iterator[Found]:
    for path in files_in(place, "*.jsonl", "*/*.jsonl"):
        if not value_of("callingSessionId", head_of(path.with_suffix(".settings.json"))):
            yield Found(path, value_of("cwd", head_of(path)))


def _goose(place: Path) -> Iterator[Found]:
    """Only older versions write files. Later ones have a database, from which a session must be exported."""
    for path in files_in(place, "*.jsonl"):
        yield Found(path, value_of("working_dir", head_of(path)))


def _aider(start: Path) -> Iterator[Found]:
    for folder in project_folders(start):
        yield from (Found(path, str(folder)) for path in files_in(folder, ".aider.chat.history.md"))

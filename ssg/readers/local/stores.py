"""Where each agent puts its sessions."""

import os
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from ssg.readers.common.values import first_str
from ssg.readers.local import layouts
from ssg.readers.local.peek import files_in, small_json
from ssg.readers.local.projects import Found, project_folders
from ssg.readers.local.search import Search

Scan = Callable[[Path], Iterator[Found]]
Store = tuple[str, Path, Scan]
"""An agent, a folder or database, and how to find the sessions in it."""

_EXTENSIONS = {
    "Cline": "saoudrizwan.claude-dev",
    "Roo Code": "rooveterinaryinc.roo-cline",
    "Kilo Code": "kilocode.kilo-code",
}


def stores(start: Path, search: Search) -> list[Store]:
    """The usual places, and those that depend on the working folder, `start`.

    A scan passes over what `search` rules out, except where the agent may keep a title outside the log.
    """
    home = Path.home()
    claude = _setting("CLAUDE_CONFIG_DIR", home / ".claude")
    codex, gemini = _setting("CODEX_HOME", home / ".codex"), _setting("GEMINI_CLI_HOME", home)
    cline = _setting("CLINE_DATA_DIR", _setting("CLINE_DIR", home / ".cline") / "data")
    data = _setting("XDG_DATA_HOME", home / ".local/share")
    goose, editors = _goose_folder(home, data), _editor_folders(home)

    def searched(scan: Scan) -> Scan:
        return lambda place: (found for found in scan(place) if layouts.may_match(search, found.path))

    return [
        ("Claude Code", claude / "projects", partial(layouts.claude_code, search)),
        ("Codex", codex, partial(layouts.codex, search)),
        ("Gemini CLI", gemini / ".gemini/tmp", searched(layouts.gemini_cli)),
        ("Gemini CLI", gemini / ".cache/.gemini/tmp", searched(layouts.gemini_cli)),  # In the sandbox of macOS.
        ("Antigravity", home / ".gemini/antigravity-cli", layouts.antigravity),
        *(("pi", place, searched(layouts.pi)) for place in _pi_folders(home, start)),
        ("Cursor", cursor_projects(), searched(layouts.cursor)),
        ("Copilot CLI", _setting("COPILOT_HOME", home / ".copilot") / "session-state", layouts.copilot_cli),
        *(("Copilot Chat", place, searched(layouts.copilot_chat)) for place in editors),
        *(
            (agent, place, partial(layouts.tasks, f"*/User/globalStorage/{extension}/tasks/*"))
            for agent, extension in _EXTENSIONS.items()
            for place in editors
        ),
        ("Cline", cline, partial(layouts.tasks, "tasks/*")),
        ("Cline", _setting("CLINE_SESSION_DATA_DIR", cline / "sessions"), layouts.cline_sessions),
        ("Kimi Code", _setting("KIMI_CODE_HOME", home / ".kimi-code") / "sessions", layouts.kimi_code),
        ("Kimi CLI", _setting("KIMI_SHARE_DIR", home / ".kimi") / "sessions", layouts.kimi_cli),
        ("Amp", data / "amp/threads", searched(layouts.amp)),
        ("Droid", home / ".factory/sessions", searched(layouts.droid)),
        ("Qwen Code", home / ".qwen/projects", searched(partial(layouts.with_folder, "cwd", "*/chats/*.jsonl"))),
        ("iFlow", home / ".iflow/projects", searched(partial(layouts.with_folder, "cwd", "*/session-*.jsonl"))),
        ("Goose", goose / "sessions", searched(partial(layouts.with_folder, "working_dir", "*.jsonl"))),
        *((agent, place, partial(layouts.database, agent, search)) for agent, place in databases()),
        ("Aider", start, layouts.aider),
    ]


def databases() -> list[tuple[str, Path]]:
    """Each agent that keeps its sessions in a database, and that file. A build from source has one of its own."""
    home = Path.home()
    data = _setting("XDG_DATA_HOME", home / ".local/share")
    found = [("Goose", _goose_folder(home, data) / "sessions/sessions.db")]
    for agent, name in (("OpenCode", "opencode"), ("Kilo Code", "kilo")):
        usual = data / name / _setting(f"{name.upper()}_DB", Path(f"{name}.db"))
        found += [(agent, path) for path in dict.fromkeys([usual, *files_in(data / name, f"{name}-*.db")])]
    return found


def cursor_projects() -> Path:
    return _setting("CURSOR_DATA_DIR", Path.home() / ".cursor") / "projects"


def cursor_folders() -> list[Path]:
    """Where Cursor's command line, and then its editor, keep their databases."""
    editors = (folder / "Cursor/User" for folder in _editor_folders(Path.home()))
    return [cursor_projects().with_name("chats"), *editors]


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

"""How each agent lays out its folder: which files are sessions, and how it notes their project."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from ssg.errors import SourceError
from ssg.readers.common.content.tags import inner
from ssg.readers.common.opening.json_text import parse_json
from ssg.readers.common.values import dicts, dig, first_str, path_of_uri
from ssg.readers.databases import sessions_in
from ssg.readers.local.peek import (
    HEAD_BYTES,
    files_in,
    head_of,
    json_string,
    lines_of,
    lines_with,
    small_json,
    tail_of,
    value_of,
)
from ssg.readers.local.projects import Found, md5_of, project_folders, slug
from ssg.readers.local.search import Search
from ssg.readers.rollout_names import replaced_rollouts, thread_of

_CLAUDE_CODE_WORK = re.compile(rb'"(?:role": ?"assistant|type": ?"(?:tool_result|progress))"')
_CODEX_WORK = re.compile(
    rb'"(?:role": ?"(?:assistant|developer)"|type": ?"(?:turn_context|world_state|reasoning|agent_'
    rb"|function_call|custom_tool_call|exec_command|patch_apply|task_complete|AgentMessage|CommandExecution|FileChange"
    rb'|token_count|compacted|mcp_tool_call|tool_search|thread_settings)|text": ?"# AGENTS\.md instructions)'
)
"""The two match lines that hold no title and no prompt."""
_CODEX_PROMPT = re.compile(
    rb'[^\[]{0,200}"response_item"[^\[]{0,200}"role":"user",'
    rb'"content":\[\{"type":"input_text","text":"(?!Warning: )[\w\x80-\xff]'
)
"""A line that is sure to be a prompt: what Codex sends in the user's name starts with a tag, a heading or a warning."""
_CODEX_THREAD_EVENT = re.compile(rb"thread_(name_updated|rolled_back)")
_CODEX_SUBAGENT = re.compile(rb'"source"\s*:\s*\{\s*"subagent"')
_CODEX_CONTEXT = re.compile(rb'<cwd>([^<"]*+)</cwd>')
_CLINE_FOLDER = re.compile(rb'# Current Work(?:ing|space) Directory \(([^"\n]{1,1000}?)\) Files')


def _first_value(key: str, path: Path, head: bytes) -> str:
    """A long first prompt may push it past the head."""
    further = lines_with(path, f'"{key}"'.encode()) if len(head) == HEAD_BYTES else ()
    return value_of(key, head) or next(filter(None, (value_of(key, line) for line in further)), "")


def may_match(search: Search, path: Path) -> bool:
    """An id may stand only in the file's name."""
    return search.may_be_called(path.name) or search.may_be_in(lines_of(path))


def _session_may_match(search: Search, path: Path) -> bool:
    """The second look parses some lines, so it is kept for the logs that have the words at all."""
    if search.may_be_called(path.name):
        return True
    if not search.may_be_in(lines_of(path), _CLAUDE_CODE_WORK):
        return False
    from ssg.readers.claude_code.titles import title_lines

    return search.may_be_in(title_lines(lines_of(path)), _CLAUDE_CODE_WORK)


def claude_code(search: Search, place: Path) -> Iterator[Found]:
    for path in files_in(place, "*/*.jsonl"):
        if path.name.startswith("agent-") or not _session_may_match(search, path):
            continue
        head = head_of(path)
        if len(head) == HEAD_BYTES or b'"message"' in head:  # Some files hold only titles or snapshots.
            cwd, label = _first_value("cwd", path, head), slug(path.parent.name)
            # A session that was moved says so near its end, as a rule, and lies in another project's folder.
            sign = b'"relocatedCwd"'
            lines = tail_of(path).split(b"\n") if slug(cwd) == label else lines_with(path, sign)
            moves = (
                first_str(parse_json(line.decode(errors="replace")), "relocatedCwd") for line in lines if sign in line
            )
            yield Found(path, [cwd, *filter(None, moves)][-1], label)


def codex(search: Search, place: Path) -> Iterator[Found]:
    paths = list(files_in(place, "sessions/**/rollout-*.jsonl*", "archived_sessions/**/rollout-*.jsonl*"))
    replaced = replaced_rollouts(path.name for path in paths)
    named = {value_of("id", line) for line in lines_of(place / "session_index.jsonl") if search.may_be_in([line])}
    for path in paths:
        if path.name in replaced or path.suffix not in (".jsonl", ".zst"):
            continue
        if thread_of(path.name) not in named and not _rollout_may_match(search, path):
            continue
        head = head_of(path)
        if not _CODEX_SUBAGENT.search(head.partition(b"\n")[0]):
            context = _CODEX_CONTEXT.search(head)  # The oldest logs name the folder only in a message.
            yield Found(path, value_of("cwd", head) or (json_string(b'"%s"' % context[1]) if context else ""))


def _rollout_may_match(search: Search, path: Path) -> bool:
    """One that continues another rollout has its first prompt there."""
    if search.may_be_called(path.name):
        return True
    lines = lines_of(path)
    return b'"history_base"' in next(lines, b"") or search.may_be_in(_rollout_title_lines(lines), _CODEX_WORK)


def _rollout_title_lines(lines: Iterator[bytes]) -> Iterator[bytes]:
    """After the first prompt only the thread's name counts, unless that prompt may have been rolled back."""
    for line in lines:
        yield line
        if _CODEX_PROMPT.match(line):
            break
    for line in lines:
        if event := _CODEX_THREAD_EVENT.search(line, 0, 200):
            yield line
            if event[1] == b"rolled_back":
                yield from lines


def gemini_cli(place: Path) -> Iterator[Found]:
    for path in files_in(place, "*/chats/session-*.json", "*/chats/session-*.jsonl"):
        if path.suffix == ".json" and path.with_suffix(".jsonl").exists():
            continue
        store = path.parent.parent
        yield Found(path, head_of(store / ".project_root").decode(errors="replace").strip(), store.name)


def antigravity(place: Path) -> Iterator[Found]:
    """Only the history of what was typed tells a conversation's project, and that it is no subagent's.

    A first prompt is noted there before its conversation has an id, so it is known by its words.
    """
    folders: dict[str, set[str]] = {}
    for line in lines_of(place / "history.jsonl"):
        key = value_of("conversationId", line) or value_of("display", line).strip()
        folders.setdefault(key, set()).add(value_of("workspace", line))
    paths = files_in(place, *(f"brain/*/.system_generated/logs/transcript{end}.jsonl" for end in ("_full", "")))
    for session, path in {path.parents[2].name: path for path in paths}.items():
        if known := folders.get(session) or folders.get(_first_request(path)):
            yield Found(path, min(known) if len(known) == 1 else "", session=session)


def _first_request(path: Path) -> str:
    return inner(value_of("content", next(lines_with(path, b'"USER_INPUT"'), b"")), "USER_REQUEST").strip()


def pi(place: Path) -> Iterator[Found]:
    for path in files_in(place, "*.jsonl", "*/*.jsonl"):
        header = head_of(path).partition(b"\n")[0]
        if b'"session"' in header:
            yield Found(path, value_of("cwd", header))


def cursor(place: Path) -> Iterator[Found]:
    for path in files_in(place, "*/agent-transcripts/*.jsonl", "*/agent-transcripts/*/*.jsonl"):
        if path.parent.name != "subagents":
            yield Found(path, label=slug(path.relative_to(place).parts[0]))


def with_folder(key: str, pattern: str, place: Path) -> Iterator[Found]:
    for path in files_in(place, pattern):
        yield Found(path, _first_value(key, path, head_of(path)))


def copilot_cli(place: Path) -> Iterator[Found]:
    for path in files_in(place, "*/events.jsonl", "*.jsonl"):
        yield Found(path, value_of("cwd", head_of(path)), session="" if path.parent == place else path.parent.name)


def copilot_chat(place: Path) -> Iterator[Found]:
    @cache
    def folder_of(store: Path) -> str:
        workspace = small_json(store / "workspace.json")
        several = path_of_uri(first_str(workspace, "workspace")).rpartition("/")[0]  # It names a `.code-workspace`.
        return path_of_uri(first_str(workspace, "folder")) or several

    folders = ("workspaceStorage/*/chatSessions", "globalStorage/emptyWindowChatSessions")
    for path in files_in(place, *(f"*/User/{folder}/*.{suffix}" for folder in folders for suffix in ("json", "jsonl"))):
        yield Found(path, folder_of(path.parent.parent))


def tasks(pattern: str, place: Path) -> Iterator[Found]:
    """Of the two files of a task, the one that has the page."""
    paths = files_in(place, f"{pattern}/ui_messages.json", f"{pattern}/api_conversation_history.json")
    for task, path in {path.parent: path for path in paths}.items():
        folder = first_str(small_json(task / "history_item.json"), "workspace")
        if not folder:
            named = _CLINE_FOLDER.search(head_of(path)) or _CLINE_FOLDER.search(next(lines_with(path, b") Files"), b""))
            folder = json_string(b'"%s"' % named[1]) if named else ""
        yield Found(path, folder, session=task.name)


def cline_sessions(place: Path) -> Iterator[Found]:
    for path in files_in(place, "*/*.messages.json"):
        if path.name == f"{path.parent.name}.messages.json":  # The others are those of subagents.
            yield Found(path, value_of("cwd", head_of(path.with_name(f"{path.parent.name}.json"))))


def kimi_code(place: Path) -> Iterator[Found]:
    for path in files_in(place, "*/*/agents/main/wire.jsonl"):
        session = path.parents[2]
        yield Found(path, first_str(small_json(session / "state.json"), "workDir", "cwd"), session=session.name)


def kimi_cli(place: Path) -> Iterator[Found]:
    known = (first_str(item, "path") for item in dicts(dig(small_json(place.parent / "kimi.json"), "work_dirs")))
    folders = {md5_of(folder): folder for folder in known}
    for session, path in {path.parent: path for path in files_in(place, "*/*/wire.jsonl", "*/*/context.jsonl")}.items():
        yield Found(path, folders.get(session.parent.name, ""), session.parent.name, session.name)


def amp(place: Path) -> Iterator[Found]:
    for path in files_in(place, "T-*.json"):
        # The folder stands before the messages or after them, and then perhaps before long traces.
        readers = (head_of, tail_of, lambda path: b"".join(lines_of(path)))
        uris = (value_of("uri", read(path).partition(b'"trees"')[2]) for read in readers)
        yield Found(path, path_of_uri(next(filter(None, uris), "")))


def droid(place: Path) -> Iterator[Found]:
    for path in files_in(place, "*.jsonl", "*/*.jsonl"):
        if not value_of("callingSessionId", head_of(path.with_suffix(".settings.json"))):
            yield Found(path, value_of("cwd", head_of(path)))


def database(agent: str, search: Search, file: Path) -> Iterator[Found]:
    try:
        sessions = sessions_in(file, agent) if file.is_file() else []
    except SourceError:
        return  # `newer_unread` tells of it.
    for session in sessions:
        if not session.title or search.may_be_called(session.title, session.id):
            yield Found(file, session.folder, session=session.id, listed=session)


def aider(start: Path) -> Iterator[Found]:
    for folder in project_folders(start):
        yield from (Found(path, str(folder)) for path in files_in(folder, ".aider.chat.history.md"))

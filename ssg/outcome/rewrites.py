"""Which files a shell command can have changed, as far as its words tell."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from enum import Enum, auto
from itertools import pairwise
from typing import Any, NamedTuple

from ssg.model import FileChange, Hunk
from ssg.outcome.arguments import Git, parse
from ssg.outcome.runners import CHECK_ONLY, task_names
from ssg.outcome.runs import Run
from ssg.shell import Command
from ssg.shell.paths import resolve
from ssg.shell.programs import (
    ADD_DEPENDENCIES,
    COPY_FILES,
    FETCH_FILES,
    FORMAT_ONLY_IF_TOLD,
    FORMATTERS,
    INTERPRETERS,
    MANIFESTS,
    REMOVE_FILES,
    RUN_INPUT,
    SAVE_INPUT,
    SHELLS,
    TAKE_EDITS_BACK,
    WRITE_FILES,
)
from ssg.shell.wrappers import unwrapped

_IN_PLACE = frozenset(("-w", "--write", "-i", "--in-place"))
_FIXES = frozenset(("--fix", "--write", "--autocorrect", "--apply"))
_TREE_VERBS = ("checkout", "switch", "merge", "pull", "rebase", "cherry-pick", "revert", "am", "clean")
_STREAM_EDITORS = ("sed", "gsed", "perl")
_NOT_PATHS = ("-value", "-encoding", "-erroraction", "-inputobject")
"""PowerShell's options whose value is no path."""
_BY_PRODUCT = re.compile(
    r"(?i)(?:^|/)(?:\.?(?:build|dist|out|output|target|obj|tmp|temp|logs?|coverage|venv|next|git|\w*cache\w*)|node_modules"
    r"|_build|dev/null|nul|test-results)(?:/|$)|(?:^|[/.])(?:log|out|tmp|bak|orig|pyc|exe|egg-info|pid|prof|patch|diff)$"
)
_WRITES = (
    r"""(?<!stdout\.)(?<!stderr\.)write|\bopen\([^()]{0,200}["'][wa]|\.(?:rename|unlink|remove)|shutil\.|put_contents"""
    r"|WriteAll|Out-File|Set-Content|\.Save|\bsed -i"
)
_FILE_NAME = r"(?<![\w.-])[\w-]{1,80}(?:\.[\w-]{1,40}){1,4}"
_FORMAT_TASK = r"(?:fmt|format|\w+[:-]fix|fix)(?!.*check).*"
_PATTERN = re.compile(r"[*?{$`]|\.\.\.")


class Scope(NamedTuple):
    """A file or a folder with all in it; or, with no `path`, a file of some name anywhere."""

    path: str
    ending: str = ""
    """Only the files with this extension; with no `path`, the whole name."""


class Effect(Enum):
    """What a command does to some files."""

    EDITS = auto()
    MAY_EDIT = auto()
    """As a formatter does."""
    REMOVES = auto()
    RESTORES = auto()
    """Git takes back the edits that are not staged."""
    RESETS = auto()
    """Git takes back the edits that are not committed."""
    SWITCHES = auto()
    """Git brings in other work, or puts this work aside."""


class Rewrite(NamedTuple):
    """What a command can have done to some files."""

    scope: Scope
    effect: Effect
    is_by_product: bool = False
    """They look like logs or a build's output."""


def scopes_of(path: str) -> Iterator[Scope]:
    """Every scope that holds a file."""
    yield Scope("", posixpath.basename(path))
    ending = posixpath.splitext(path)[1]
    while True:
        yield Scope(path)
        yield Scope(path, ending)
        parent = posixpath.dirname(path) or "."
        if parent == path:
            return
        path = parent


def code_rewrites(code: str) -> list[Rewrite]:
    """Of a program that is given in full: if it writes at all, every file that it names."""
    names = re.findall(_FILE_NAME, code) if re.search(_WRITES, code) else []
    return [Rewrite(Scope("", name), Effect.MAY_EDIT) for name in names]


def scripts_run(command: Command, run: Run[Any]) -> list[str]:
    """The words that may name a script that is run: by itself, by an interpreter or shell, or through a pipe."""
    if command.pipe and command.pipe.program in RUN_INPUT and command.pipe.words[1:] in ([], ["-"]):
        return command.words[1:3]
    words = run.programs.get(command)
    if not words:
        return []
    if words[0] in SHELLS:
        return words[1:6]
    return words[1:2] if words[0] in INTERPRETERS else command.typed[:1]


def written_file(command: Command, run: Run[Any]) -> FileChange | None:
    """What a here-document or PowerShell's `Set-Content` wrote. A text that replaces the file starts at line 1."""
    source, words = command.stdin, command.words
    if source and words == ["cat"] and len(command.writes) == 1:
        paths, appends = [command.writes[0].text], command.appends
    elif (source and command.program == "tee") or command.program in ("set-content", "add-content"):
        paths, appends = _written_operands(words), "-a" in words or "--append" in words
    else:
        return None
    has_run = run.succeeded(command) or (run.pieces and run.started(command))
    if not has_run or command.is_remote or len(paths) != 1 or _PATTERN.search(paths[0]):
        return None
    if re.search(rf"{re.escape(paths[0])}: (?:No such|Permission|Read-only|Is a)", run.output):
        return None
    path = resolve(paths[0], command.folder)
    if not source or source.is_expanded:
        return FileChange(path=path)
    lines = source.text.split("\n")
    hunk = Hunk(text="\n".join(f"+{line}" for line in lines), new_start=None if appends else 1)
    return FileChange(path=path, hunks=(hunk,), added=len(lines))


def rewrites(command: Command, run: Run[Any]) -> list[Rewrite]:
    if not command.writes and command not in run.programs:
        return []
    is_sure = run.went_through(command)
    edits = Effect.EDITS if is_sure else Effect.MAY_EDIT
    found = _rewrites([file.text for file in command.writes], command.folder, edits)
    if git := run.gits.get(command):
        return found + _git_rewrites(git, is_sure, run.output)
    words = run.programs.get(command)
    if not words:
        return found
    if words[0] in WRITE_FILES:
        effect = Effect.REMOVES if is_sure and words[0] in REMOVE_FILES else edits
        return found + _rewrites(_written_operands(words), command.folder, effect)
    if words[:2] in TAKE_EDITS_BACK:
        paths = [word for word in words[2:] if not word.startswith("-")]
        return found + _rewrites(paths or ["."], command.folder, Effect.RESETS if is_sure else Effect.MAY_EDIT)
    if words[0] in FETCH_FILES:
        return found + _rewrites(_fetched(words), command.folder, Effect.MAY_EDIT)
    if re.match(ADD_DEPENDENCIES, " ".join(words)):
        return found + _rewrites(MANIFESTS, command.folder, Effect.MAY_EDIT)
    if words[0] in INTERPRETERS:
        found += code_rewrites(" ".join([*words[1:], command.input]))
    effect = edits if words[0] in _STREAM_EDITORS and not words[-1].startswith("$") else Effect.MAY_EDIT
    return found + [Rewrite(scope, effect) for scope in _edited(words, command.folder, run)]


def _written_operands(words: list[str]) -> list[str]:
    """Of a program that writes or removes its operands."""
    paths = [word for before, word in pairwise(words) if not word.startswith("-") and before.lower() not in _NOT_PATHS]
    if words[0] in COPY_FILES:
        return paths[-1:]
    return paths[:1] if words[0] in SAVE_INPUT and words[0] != "tee" else paths


def _fetched(words: list[str]) -> list[str]:
    """Where a download is saved, or an archive unpacked."""
    named = [path for option, path in pairwise(words) if option in FETCH_FILES[words[0]]]
    if words[0] == "tar" and not re.match(r"-?[a-zA-Z]*x|--extract", "".join(words[1:2])):
        return []
    if words[0] == "unzip" and not {"-l", "-p", "-t"}.isdisjoint(words):
        return []
    if not named and words[0] in ("tar", "unzip"):
        return ["."]
    return [path for path in named if path != "-"]


def _rewrites(paths: list[str], folder: str, effect: Effect) -> list[Rewrite]:
    found = []
    for path in paths:
        is_by_product = bool(_BY_PRODUCT.search(path.replace("\\", "/").removeprefix(f"{folder}/")))
        is_vague = effect == Effect.REMOVES and _PATTERN.search(path)
        if not path.startswith("$"):
            found += [
                Rewrite(scope, Effect.MAY_EDIT if is_vague else effect, is_by_product)
                for scope in _scopes([path], folder)
            ]
    return found


def _edited(words: list[str], folder: str, run: Run[Any]) -> list[Scope]:
    """By a formatter, or an editor such as `sed -i`."""
    if words[0] == "find" and "-delete" in words:
        return [] if any(_BY_PRODUCT.search(word) for word in words) else _scopes(words[1:2], folder)
    if words[0] == "find" and "-exec" in words[:20]:
        inner = unwrapped(words[words.index("-exec") + 1 :])
        is_editor = inner[:1] not in ([], ["find"]) and _edited(inner, folder, run)
        return _scopes(words[1:2], folder) if is_editor else []
    if words[0] in _STREAM_EDITORS:
        options, operands = parse(words[1:], ("-e", "-f"))
        paths = [path for path in operands if path][0 if options.keys() & {"-e", "-f"} else 1 :]
        return _scopes(paths or ["."], folder) if options.keys() & {"-i", "--in-place"} else []
    if words[0] in ("patch", "apply_patch") or words[:2] == ["pre-commit", "run"]:
        return [Scope(folder)]
    is_task = any(re.fullmatch(_FORMAT_TASK, words[at]) for at in task_names(words))
    if is_task and " ".join(words[:2]) not in FORMATTERS:
        return [Scope(folder)]
    name = next((name for name in (" ".join(words[:2]), words[0]) if name in FORMATTERS), "")
    if name:
        writes = CHECK_ONLY.isdisjoint(words) and (name not in FORMAT_ONLY_IF_TOLD or not _IN_PLACE.isdisjoint(words))
        if not writes or (len(run.commands) == 1 and re.fullmatch(r"\d+ files? left unchanged\.?\s*", run.output)):
            return []
    elif _FIXES.isdisjoint(words):
        return []
    paths = [word for word in words[max(len(name.split()), 1) :] if not word.startswith("-")]
    paths = paths if name else [path for path in paths if "/" in path or "." in path]
    endings = FORMATTERS.get("ruff format" if words[0] == "ruff" else name, "").split() or [""]
    return [
        Scope(scope.path, scope.ending or ending) for scope in _scopes(paths or ["."], folder) for ending in endings
    ]


def _git_rewrites(git: Git, is_sure: bool, output: str) -> list[Rewrite]:
    arguments = git.arguments
    if git.verb in ("rm", "mv") and not arguments.has("--cached"):
        removes = is_sure and git.verb == "rm"
        return _rewrites(arguments.operands, git.folder, Effect.REMOVES if removes else Effect.MAY_EDIT)
    if git.only_unstages:
        return []
    if git.verb in ("checkout", "restore") and git.paths:
        source = arguments.value("-s", "--source") or "".join(arguments.operands[: -len(git.paths)])
        is_plain = source in ("", "HEAD") and not arguments.has("--ours", "--theirs", "-p", "--patch")
        effect = Effect.RESETS if source or arguments.has("--staged", "-S") else Effect.RESTORES
        scopes = _scopes(["." if path == ":/" else path for path in git.paths], git.folder)
        return [Rewrite(scope, effect if is_sure and is_plain else Effect.MAY_EDIT) for scope in scopes]
    is_forced = git.verb in ("checkout", "switch") and arguments.has("-f", "--force", "--discard-changes")
    if is_forced or (git.verb == "reset" and arguments.has("--hard")):
        return [Rewrite(Scope(git.folder), Effect.RESETS if is_sure else Effect.SWITCHES)]
    if git.verb == "clean" and (removed := re.findall(r"(?m)^Removing (.+?)/?$", output)):
        return _rewrites(removed, git.folder, Effect.REMOVES)
    if git.verb == "apply" and not arguments.has("--check", "--cached"):
        return [Rewrite(Scope(git.folder), Effect.MAY_EDIT)]
    stashes = git.verb == "stash" and arguments.operands[:1] not in (["list"], ["show"], ["drop"])
    if stashes or (git.verb in _TREE_VERBS and not git.starts_branch):
        return [Rewrite(Scope(git.folder), Effect.SWITCHES)]
    return []


def _scopes(paths: list[str], folder: str) -> list[Scope]:
    """A pattern or a variable stands for all in the folder before it."""
    scopes = []
    for path in paths:
        if not (pattern := _PATTERN.search(path)):
            scopes.append(Scope(resolve(path, folder)))
        else:
            ending = posixpath.splitext(path)[1]
            start = posixpath.dirname(path[: pattern.start()])
            scopes.append(Scope(resolve(start, folder), "" if _PATTERN.search(ending) or "[" in ending else ending))
    return scopes

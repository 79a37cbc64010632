"""Which files a shell command can have changed, as far as its words tell."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from ssg.outcome.arguments import Git, parse
from ssg.outcome.runners import CHECK_ONLY, task_names
from ssg.outcome.runs import Run
from ssg.shell import Command
from ssg.shell.paths import resolve
from ssg.shell.programs import FORMAT_ONLY_IF_TOLD, FORMATTERS, INTERPRETERS, WRITE_FILES
from ssg.shell.wrappers import unwrapped

_IN_PLACE = frozenset(("-w", "--write", "-i", "--in-place"))
_FIXES = frozenset(("--fix", "--write", "--autocorrect", "--apply"))
_TREE_VERBS = ("checkout", "switch", "merge", "pull", "rebase", "cherry-pick", "revert", "apply", "am")
_WRITES = r"""write|\bopen\([^()]{0,200}["'][wa]|\.(?:rename|unlink|remove)|shutil\."""
_FILE_NAME = r"(?<![\w.-])[\w-]{1,80}(?:\.[\w-]{1,40}){1,4}"
_FORMAT_TASK = r"(?:fmt|format|\w+[:-]fix|fix)(?!.*check).*"
_PATTERN = re.compile(r"[*?{$`]|\.\.\.")


class Scope(NamedTuple):
    """A file or a folder with all in it; or, with no `path`, a file of some name anywhere."""

    path: str
    ending: str = ""
    """Only the files with this extension; with no `path`, the whole name."""


class Rewrite(NamedTuple):
    """What a command can have done to some files."""

    scope: Scope
    edits: bool = True
    """False for what is mostly done to logs and build output: copying, removing, keeping a program's output."""
    removes: bool = False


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
    return [Rewrite(Scope("", name), edits=False) for name in names]


def rewrites(command: Command, run: Run[Any]) -> list[Rewrite]:
    found = []
    if command.writes:
        is_typed = command.program in ("cat", "echo", "printf")
        files = [file.text for file in command.writes]
        found = [Rewrite(scope, is_typed) for scope in _scopes(files, command.folder, loosely=False)]
    if git := run.gits.get(command):
        return found + [Rewrite(scope) for scope in _git_scopes(git)]
    words = run.programs.get(command)
    if not words:
        return found
    if words[0] in WRITE_FILES:
        paths = parse(words[1:]).operands
        scopes = _scopes(paths[-1:] if words[0] == "cp" else paths, command.folder)
        removes = words[0] == "rm" and not _PATTERN.search("".join(paths)) and run.started(command)
        return found + [Rewrite(scope, bool(command.input), removes and run.ending == "succeeded") for scope in scopes]
    if words[0] in INTERPRETERS:
        found += code_rewrites(" ".join([*words[1:], command.input]))
    return found + [Rewrite(scope) for scope in _edited(words, command.folder, run)]


def _edited(words: list[str], folder: str, run: Run[Any]) -> list[Scope]:
    """By a formatter, or an editor such as `sed -i`."""
    if words[0] == "find" and "-exec" in words[:20]:
        inner = unwrapped(words[words.index("-exec") + 1 :])
        is_editor = inner[:1] not in ([], ["find"]) and _edited(inner, folder, run)
        return _scopes(words[1:2], folder) if is_editor else []
    if words[0] in ("sed", "gsed", "perl"):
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


def _git_scopes(git: Git) -> list[Scope]:
    operands = git.arguments.operands
    if git.verb in ("rm", "mv") or (git.verb == "restore" and not git.arguments.has("--staged")):
        return _scopes(operands, git.folder)
    if git.verb == "checkout" and operands and all("." in posixpath.basename(path)[-5:] for path in operands):
        return _scopes(operands, git.folder)
    changes_tree = (
        (git.verb in _TREE_VERBS and not git.starts_branch)
        or (git.verb == "reset" and git.arguments.has("--hard"))
        or (git.verb == "stash" and operands[:1] not in (["list"], ["show"], ["drop"]))
    )
    return [Scope(git.folder)] if changes_tree else []


def _scopes(paths: list[str], folder: str, loosely: bool = True) -> list[Scope]:
    """A pattern or a variable stands for all in the folder before it, or, unless `loosely`, for nothing."""
    scopes = []
    for path in paths:
        if not (pattern := _PATTERN.search(path)):
            scopes.append(Scope(resolve(path, folder)))
        elif loosely:
            ending = posixpath.splitext(path)[1]
            start = posixpath.dirname(path[: pattern.start()])
            scopes.append(Scope(resolve(start, folder), "" if _PATTERN.search(ending) or "[" in ending else ending))
    return scopes

"""The calls that a reviewer would want to know of, from their commands and diffs. Routine work is left out."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Generic, Literal, NamedTuple

from ssg.model import FileChange, ToolCall
from ssg.outcome.arguments import Git, git, parse
from ssg.outcome.findings import Place
from ssg.outcome.paths import Project
from ssg.outcome.rewrites import rewrites, scopes_of
from ssg.outcome.runs import Event, Run
from ssg.shell import Command, programs
from ssg.shell.paths import resolve

Kind = Literal[
    "force-push",
    "hard-reset",
    "no-verify",
    "piped-download",
    "deployment",
    "migration",
    "tests-removed",
    "test-skipped",
    "deletion",
    "dependency",
    "sudo",
]

_TEST_FILE = re.compile(r"(?i)(?:^|[/_.-])(?:tests?|specs?)[/_.-]|\.rs$")
_TEST = re.compile(
    r"""\s*(?:(?:async )?(?:def|fn|func) ((?i:test)\w+)|x?(?:it|test)(?:\.\w+)?[( ]["'`](.+?)["'`],? )"""
)
_SKIP = re.compile(
    r"\s*(?:@(?:pytest\.mark|unittest)\.(?:skip|xfail)|(?:pytest\.skip|t\.Skipf?|(?:it|test|describe)\.skip)\("
    r"|x(?:it|describe)\b|#\[ignore|@(?:Disabled|Ignore)\b)"
)
_MIGRATION_FILE = re.compile(r"(?:^|/)(?:migrations?|migrate|alembic/versions)/[^/]*\d")
_DEPENDENCIES = {
    "package.json": r'\s*"(?!(?:version|node|npm|pnpm|yarn|bun|vscode)")([@\w./-]+)": "[~^]?\d+\.\d',
    "pyproject.toml": r"""\s*["']([\w.-]+)(?:\[[\w,-]+\])? ?[>=~]=""",
    "requirements.txt": r"(\w[\w.-]*)",
    "Cargo.toml": r'(?!(?:rust-)?version|edition|resolver)([\w-]+) = (?:"\d|\{ version)',
    "go.mod": r"\s*(?:require )?(\S+\.\S+) v\d\S*$",
    "Gemfile": r"""\s*gem ["']([\w-]+)""",
}
"""The line that names one, by the name of its file."""
_ONLY_TRIES = programs.names("--dry-run --dry-run=client --dry-run=server --help --check --plan --sql --pretend")
_LEFT_BY_TOOLS = re.compile(r"\.(?:lock|DS_Store|db-(?:shm|wal)|tsbuildinfo|sock)$")


class Caution(NamedTuple, Generic[Place]):
    """One thing that a call did."""

    place: Place
    kind: Kind
    what: str
    """The command, or the file with any names in it."""
    result: Literal["done", "failed", "unknown"] = "done"
    """`unknown`: nothing shows whether it ran, or how it ended."""


def cautions_of(
    events: Sequence[tuple[Place, Event]], runs: Mapping[int, list[Run[Place]]], project: Project
) -> list[Caution[Place]]:
    """In order, and at most one of each kind for a call. `runs` are those that `find_runs` gives for the `events`."""
    edits = {
        order: event for order, (_, event) in enumerate(events) if isinstance(event, ToolCall) and _has_edited(event)
    }
    session = _Session(project, [change for call in edits.values() for change in call.changes])
    found: dict[tuple[int, Kind], Caution[Place]] = {}
    for order, (place, _) in enumerate(events):
        cautions = [caution for run in runs.get(order, ()) for caution in session.of_run(place, run)]
        if order in edits:
            cautions += session.of_edit(place, edits[order])
        for caution in cautions:
            earlier = found.setdefault((order, caution.kind), caution)
            if caution.what not in earlier.what and caution.result == earlier.result and len(earlier.what) < 1000:
                found[order, caution.kind] = earlier._replace(what=f"{earlier.what}; {caution.what}")
    return list(found.values())


def _has_edited(call: ToolCall) -> bool:
    return bool(call.changes) and call.status == "completed"


class _Session:
    """Knows what the session made itself. To take that away again is routine."""

    def __init__(self, project: Project, changes: list[FileChange]) -> None:
        self._project = project
        self._made: set[str] = set()
        self._changes = changes

    @cached_property
    def _written_tests(self) -> set[str]:
        return {name for change in self._changes for name in _names(_TEST, change, "+")}

    def of_run(self, place: Place, run: Run[Place]) -> Iterator[Caution[Place]]:
        for command in run.commands:
            self._note_made(command)
            for kind in self._kinds(command, run) if command.words else ():
                typed = command.typed
                if kind == "piped-download" and command.pipe:
                    typed = [*typed, "|", *command.pipe.typed]
                what = " ".join(f'"{word}"' if " " in word else word for word in typed)
                if run.failed(command):
                    yield Caution(place, kind, what, "failed")
                elif run.is_over and run.went_through(command):
                    yield Caution(place, kind, what)
                else:
                    yield Caution(place, kind, what, "unknown")

    def _note_made(self, command: Command) -> None:
        paths = [file.text for file in command.writes if not command.appends]
        arguments = parse(command.words[1:], ("-o", "--output"))
        if command.program in programs.MAKE_FILES:
            paths += arguments.operands
        elif command.program in programs.COPY_FILES or (command.program == "git" and "clone" in command.words):
            paths += arguments.operands[-1:]
        paths.append(arguments.value("-o", "--output"))
        self._made.update(self._project.spelled(resolve(path, command.folder)) for path in paths if path)

    def _kinds(self, command: Command, run: Run[Place]) -> Iterator[Kind]:
        line = " ".join(command.words)[:1000]
        if not programs.AS_ROOT.isdisjoint(command.wrappers):
            yield "sudo"
        if command.program in programs.DOWNLOADS and command.pipe and _runs_its_input(command.pipe):
            yield "piped-download"
        if self._project.is_scratch(command.folder) or not _ONLY_TRIES.isdisjoint(command.words):
            return
        if (found := git(command.words, command.folder)) and not self._project.is_scratch(found.folder):
            yield from _git_kinds(found)
        if command.program in programs.REMOVE_FILES and command.is_remote:
            if any(self._is_lasting(path) for path in parse(command.words[1:]).operands):
                yield "deletion"
        elif command.program in programs.REMOVE_FILES or (found and found.verb == "rm"):
            removed = (rewrite.scope.path for rewrite in rewrites(command, run) if not rewrite.is_by_product)
            if any(map(self._is_lasting, removed)):
                yield "deletion"
        if re.match(programs.DEPLOY, line):
            yield "deployment"
        if re.match(programs.MIGRATE, line):
            yield "migration"
        if re.match(programs.ADD_DEPENDENCIES, line):
            yield "dependency"

    def _is_lasting(self, path: str) -> bool:
        """Whether a file may have been there before the session, and is no scratch file."""
        path = self._project.spelled(path)
        if self._project.is_scratch(path) or path.startswith("/dev/") or _LEFT_BY_TOOLS.search(path):
            return False
        if self._project.holds(path):  # `mkdir -p src` does not show that all in `src` is new.
            return path not in self._made
        return not any(scope.path in self._made for scope in scopes_of(path))

    def of_edit(self, place: Place, call: ToolCall) -> Iterator[Caution[Place]]:
        for change in call.changes:
            path = self._project.spelled(resolve(change.path, self._project.folder_of(call)))
            shown = self._project.relative(path)
            if change.action == "add":
                self._made.add(path)
                if _MIGRATION_FILE.search(shown):
                    yield Caution(place, "migration", shown)
            elif change.action == "delete":
                if self._is_lasting(path):
                    yield Caution(place, "deletion", shown)
            elif self._is_lasting(path):
                for kind, names in self._in_diff(shown, change):
                    yield Caution(place, kind, f"{shown}: {', '.join(names)}")

    def _in_diff(self, path: str, change: FileChange) -> Iterator[tuple[Kind, list[str]]]:
        """A test that is renamed or moved is not removed, and one that is written with a skip is not skipped."""
        if _TEST_FILE.search(path):
            removed, added = _names(_TEST, change, "-"), _names(_TEST, change, "+")
            if len(removed) > len(added) and (gone := [name for name in removed if name not in self._written_tests]):
                yield "tests-removed", gone
            skips = _names(_SKIP, change, "+")
            if len(skips) > len(_names(_SKIP, change, "-")) and len(added) <= len(removed):
                yield "test-skipped", skips
        if pattern := _DEPENDENCIES.get(path.rpartition("/")[2]):
            before = set(_names(re.compile(pattern), change, "-"))
            if new := [name for name in _names(re.compile(pattern), change, "+") if name not in before]:
                yield "dependency", new


def _names(pattern: re.Pattern[str], change: FileChange, sign: str) -> list[str]:
    """What the pattern captures, or else the whole line, in each of the lines with this sign that it matches."""
    lines = (line[1:300] for hunk in change.hunks for line in hunk.text.split("\n") if line.startswith(sign))
    matches = filter(None, map(pattern.match, lines))
    return [match[match.lastindex] if match.lastindex else match.string.strip() for match in matches]


def _runs_its_input(command: Command) -> bool:
    """`python -c CODE` only reads it."""
    if command.program in programs.SHELLS:
        return "-c" not in command.words
    return command.program in programs.RUN_INPUT and command.words[1:2] in ([], ["-"]) and not command.stdin


def _git_kinds(command: Git) -> Iterator[Kind]:
    verb, arguments = command.verb, command.arguments
    is_dry = verb != "commit" and arguments.has("-n")
    is_forced = arguments.has("-f", "--force", "--force-with-lease")
    if verb == "push" and not is_dry and (is_forced or any(name.startswith("+") for name in arguments.operands)):
        yield "force-push"
    if verb == "reset" and arguments.has("--hard"):
        yield "hard-reset"
    if verb == "clean" and is_forced and not is_dry:
        yield "deletion"
    if arguments.has("--no-verify") or (verb == "commit" and arguments.has("-n")):
        yield "no-verify"

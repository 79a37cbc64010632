"""Which commands are tests and checks."""

from __future__ import annotations

import re
from typing import NamedTuple

from ssg.outcome.findings import CheckKind
from ssg.shell import Command
from ssg.shell.programs import (
    CHECKS,
    ECHOES,
    FILTERS,
    FORMATTERS,
    INTERPRETERS,
    PACKAGE_MANAGERS,
    RUN_SEVERAL_TASKS,
    SHELLS,
    TASK_RUNNERS,
    names,
)
from ssg.shell.wrappers import program_name, unwrapped

_RUNNERS: dict[tuple[str, ...], CheckKind] = {
    tuple(name.split()): kind for kind, row in CHECKS.items() for name in row.split(",")
}
_PROGRAMS = {words[0] for words in _RUNNERS} | {name.partition(" ")[0] for name in FORMATTERS}
CHECK_ONLY = frozenset(("--check", "--check-only", "--check-formatted", "--verify-no-changes"))

_TASK_VALUES = names("""
    -C -f -F -w -pl -P -p -x --filter --prefix --workspace --dir --cwd workspace -project -workspace -scheme
    -destination -configuration -derivedDataPath -resultBundlePath""")
_NOT_TASKS = names("install i add remove uninstall update view info why list ls init create help")
_TASK_NAMES: dict[CheckKind, str] = {
    "types": r"type-?checks?|check[-:]?types?|types?[-:]check|tsc|mypy|pyright",
    "lint": r"lint|vet|clippy|(?:fmt|format)[-:]check|check[-:](?:fmt|format)",
    "test": r"(?:unit-?|integration-?|run[-_]?)?tests?|t$|spec|e2e",
    "check": r"check|ci|verify|validate|precommit",
    "build": r"build|compile|assemble|package",
}
_SCRIPT_FILE = r"([\w.-]+)\.(?:sh|ps1|py|[cm]?js|ts)"
_NOT_RUNS = names("""
    --help -h --version --collect-only --co --markers --fixtures --list -list --listTests --list-tests --no-run
    --watch --watchAll --init --showConfig --print-config --dry-run --show-only watch list explain ^$""")
_VERBOSITY = re.compile(
    r"-v+$|-q+$|-s$|-r[a-zA-Z]$|--$|--(?:no-)?(?:verbos|quiet|silent|colou?r|pretty|header|tb|reporter|durations"
    r"|nocapture|progress|output-on-failure|output-format|disable-warnings|console)"
)
_VERBOSITY_VALUES = ("--tb", "--reporter", "--durations", "--verbosity", "--output-format")
_PRINT_WHAT_OTHERS_RAN = FILTERS | ECHOES | names("git gh glab curl ps pgrep pkill find ls")


class Runner(NamedTuple):
    """A test or check command, apart from how it was launched and how much it prints."""

    name: str
    """Such as `go test` or `npm lint`."""
    kind: CheckKind
    arguments: tuple[str, ...]
    is_script: bool = False
    """It runs what the project says, so any runner's summary may follow."""
    is_mixed: bool = False
    """It also runs something other than tests, so its failure may not be theirs."""


def possible_runner(command: Command) -> Runner | None:
    """Of a command that may run tests: a runner behind a wrapper that is not known, or a script of any name."""
    words = command.words
    if words[0] in _PRINT_WHAT_OTHERS_RAN:
        return None
    pieces = " ".join(words[:30])[:1000].split()
    for start in range(1, len(pieces)):
        found = runner_of([program_name(pieces[start]), *pieces[start + 1 :]])
        if found and found.kind == "test":
            return found
    script = words[1:] if words[0] in (*INTERPRETERS, *SHELLS) else words
    name = next((program_name(word) for word in script if not word.startswith("-")), "")
    if not name.strip():
        return None
    if words[0] in TASK_RUNNERS or re.fullmatch(_SCRIPT_FILE, name) or "/" in command.sources[0].text:
        return Runner(name, "test", tuple(script[1:]), is_script=True, is_mixed=True)
    return None


def runner_of(words: list[str]) -> Runner | None:
    """Of a command without its wrappers."""
    found = _direct(words) or _task(words)
    if not found or not _NOT_RUNS.isdisjoint(found.arguments):
        return None
    if any(re.fullmatch(r"-D(?:skipTests|maven\.test\.skip)(?:=true)?", word) for word in found.arguments):
        found = found._replace(kind="build")
    previous = ("", *found.arguments)
    kept = (
        word
        for word, before in zip(found.arguments, previous, strict=False)
        if not _VERBOSITY.match(word) and before not in _VERBOSITY_VALUES
    )
    return found._replace(arguments=tuple(kept))


def _direct(words: list[str]) -> Runner | None:
    for length in (3, 2, 1) if words[0] in _PROGRAMS else ():
        name = " ".join(words[:length])
        if kind := _RUNNERS.get(tuple(words[:length])):
            return Runner(name.removesuffix(" run"), kind, tuple(words[length:]), is_script=name in ("tox", "nox"))
        if name in FORMATTERS and not CHECK_ONLY.isdisjoint(words):
            return Runner(name, "lint", tuple(words[length:]))
    return None


def task_names(words: list[str]) -> list[int]:
    """Where the names of scripts or targets stand, in a command such as `pnpm -r run test` or `make lint test`."""
    if not words or words[0] not in TASK_RUNNERS:
        return []
    places = []
    for at, word in enumerate(words[1:], 1):
        if word == "--" or (word in _NOT_TASKS and not places):
            break
        if not word.startswith("-") and words[at - 1] not in _TASK_VALUES and word not in ("run", "task", "workspace"):
            places.append(at)
    return places if words[0] in RUN_SEVERAL_TASKS else places[:1]


def _task(words: list[str]) -> Runner | None:
    if words[:1] in (["bash"], ["sh"]):
        words = unwrapped(words[1:])
    if not words or words[:2] == ["npm", "ci"] or (words[0] in ("make", "just") and "-n" in words):
        return None
    if words[:2] == ["node", "--run"]:
        words = ["npm", "run", *words[2:]]
    if script := re.fullmatch(_SCRIPT_FILE, words[0]):  # A name that only starts like a check's says too little.
        kinds: list[CheckKind] = [kind for kind, name in _TASK_NAMES.items() if re.fullmatch(name, script[1])]
        return Runner(words[0], kinds[0], tuple(words[1:]), is_script=True) if kinds else None
    places = task_names(words)
    if places and words[0] in PACKAGE_MANAGERS and (tool := _direct(words[places[0] :])):
        return tool
    named: dict[CheckKind, int] = {kind: at for at in places if (kind := _task_kind(words[at]))}
    if not named:
        return None
    kind = "test" if "test" in named else next(iter(named))
    rest = tuple(word for at, word in enumerate(words) if at not in (0, *places) and word != "run")
    name = "test" if words[named[kind]] == "t" else words[named[kind]]
    program = "npm" if words[0] in PACKAGE_MANAGERS else words[0]
    return Runner(f"{program} {name}", kind, rest, is_script=True, is_mixed=len(named) > 1)


def _task_kind(name: str) -> CheckKind | None:
    name = name.rpartition(":")[2] if name.startswith(":") else name
    if re.search(r"watch|clean|setup|install|prereq|\b(?:fix|dev|ui|list|up|down)\b", name):
        return None
    return next((kind for kind, start in _TASK_NAMES.items() if re.match(rf"(?:{start})(?![a-z.])", name)), None)

"""Which commands are tests and checks."""

from __future__ import annotations

import re
from typing import NamedTuple

from ssg.outcome.findings import CheckKind
from ssg.shell.programs import CHECKS, FORMATTERS, PACKAGE_MANAGERS, RUN_SEVERAL_TASKS, TASK_RUNNERS, names
from ssg.shell.wrappers import program_name, unwrapped

_RUNNERS: dict[tuple[str, ...], CheckKind] = {
    tuple(name.split()): kind for kind, row in CHECKS.items() for name in row.split(",")
}
_PROGRAMS = {words[0] for words in _RUNNERS} | {name.partition(" ")[0] for name in FORMATTERS}
CHECK_ONLY = frozenset(("--check", "--check-only", "--check-formatted", "--verify-no-changes"))

_TASK_VALUES = names(
    "-C -f -F -w -pl -P -p -x --filter --prefix --workspace --dir --cwd workspace -scheme -destination"
)
_NOT_TASKS = names("install i add remove uninstall update view info why list ls init create help")
_TASK_NAMES: dict[CheckKind, str] = {
    "types": r"type-?checks?|check[-:]?types?|types?[-:]check|tsc|mypy|pyright",
    "lint": r"lint|vet|clippy|(?:fmt|format)[-:]check|check[-:](?:fmt|format)",
    "test": r"(?:unit-?|integration-?|run[-_]?)?tests?|t$|spec|e2e",
    "check": r"check|ci|verify|validate|precommit",
    "build": r"build|compile|assemble|package",
}
_TEST_SCRIPT = r"test_\w+\.py|\w+_test\.py|run_?tests\.py"
_NOT_RUNS = names("""
    --help -h --version --collect-only --co --markers --fixtures --list -list --listTests --list-tests --no-run
    --watch --watchAll --init --showConfig --print-config --dry-run --show-only watch list explain""")
_VERBOSITY = re.compile(
    r"-v+$|-q+$|-s$|-r[a-zA-Z]$|--$|--(?:no-)?(?:verbos|quiet|silent|colou?r|pretty|header|tb|reporter|durations"
    r"|nocapture|progress|output-on-failure|output-format|disable-warnings|console)"
)
_VERBOSITY_VALUES = ("--tb", "--reporter", "--durations", "--verbosity", "--output-format")
_SAME_SUITE = re.compile(
    r"-(?:x|count=\d+|n\w*|j\d*|-run|-cov(?:-report)?(?:=.*)?|-no-fail-fast|-workspace|-all)$|\.(?:/\.\.\.)?$"
)
_SAME_SUITE_VALUES = ("-n", "-j", "-timeout", "--timeout", "-count", "--maxfail")
_FILTERS = ("-k", "-run", "-t", "-g", "--grep", "--testNamePattern", "--filter", "-R")


class Runner(NamedTuple):
    """A test or check command, apart from how it was launched and how much it prints."""

    name: str
    """Such as `go test` or `npm lint`."""
    kind: CheckKind
    arguments: tuple[str, ...]
    is_script: bool = False
    """It runs what the project says, so any runner's summary may follow."""

    def scope(self) -> tuple[bool, frozenset[str]]:
        """Whether paths or names select a part of the suite, and the options that may make it another suite."""
        selects, options = False, set()
        rest = iter(self.arguments)
        for word in rest:
            name, equals, _ = word.partition("=")
            if name in _FILTERS or name in _SAME_SUITE_VALUES:
                selects |= name in _FILTERS
                if not equals:
                    next(rest, "")
            elif _SAME_SUITE.match(word):
                continue
            elif word.startswith("-") or equals or _is_set_apart(word):
                options.add(word)
            else:
                selects = True
        # Without a package, go takes only the one in its folder.
        return selects or (self.name.startswith("go ") and "./..." not in self.arguments), frozenset(options)


def _is_set_apart(operand: str) -> bool:
    """Whether it names tests that a plain run may well leave out."""
    is_usual = "/" not in operand or re.search(r"^\./|(?:^|/)(?:tests?|specs?|__tests__|src)/", operand)
    return not is_usual or bool(re.search("integration|e2e|slow|bench", operand))


def runner_of(words: list[str]) -> Runner | None:
    """Of a command without its wrappers."""
    found = _direct(words) or _task(words)
    if not found or not _NOT_RUNS.isdisjoint(found.arguments):
        return None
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
    if not words or words[:2] == ["npm", "ci"]:
        return None
    if words[0].endswith(".sh") and (kind := _task_kind(words[0].removesuffix(".sh"))):
        return Runner(words[0], kind, tuple(words[1:]), is_script=True)
    if words[0] == "python" and re.fullmatch(_TEST_SCRIPT, name := program_name("".join(words[1:2]))):
        return Runner(name, "test", tuple(words[2:]), is_script=True)
    places = task_names(words)
    if places and words[0] in PACKAGE_MANAGERS and (tool := _direct(words[places[0] :])):
        return tool
    named: dict[CheckKind, int] = {kind: at for at in places if (kind := _task_kind(words[at]))}
    if not named:
        return None
    kind = "test" if "test" in named else next(iter(named))
    rest = tuple(word for at, word in enumerate(words) if at not in (0, named[kind]) and word != "run")
    name = "test" if words[named[kind]] == "t" else words[named[kind]]
    return Runner(f"{words[0]} {name}", kind, rest, is_script=True)


def _task_kind(name: str) -> CheckKind | None:
    name = name.rpartition(":")[2] if name.startswith(":") else name
    if re.search(r"watch|clean|setup|install|\b(?:fix|dev|ui)\b", name):
        return None
    return next((kind for kind, start in _TASK_NAMES.items() if re.match(rf"(?:{start})(?![a-z.])", name)), None)

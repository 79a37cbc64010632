"""Which commands are tests and checks."""

from __future__ import annotations

import re
from typing import NamedTuple

from ssg.outcome.arguments import launched
from ssg.outcome.shell import names, program_name
from ssg.outcome.view import CheckKind

_TABLE: dict[CheckKind, str] = {
    "test": """pytest, py.test, unittest, nose2, python manage.py test, django-admin test, tox, nox,
        go test, gotestsum, cargo test, cargo nextest run, jest, vitest, vitest run, mocha, ava, jasmine, karma start,
        playwright test, cypress run, ng test, react-scripts test, node --test, tsx --test, bun test, deno test,
        rspec, rails test, phpunit, pest, php artisan test, mix test, dotnet test, ctest, meson test, swift test,
        dart test, flutter test, zig build test, zig test, bazel test, sbt test, stack test, cabal test, bats, prove""",
    "types": "mypy, pyright, basedpyright, ty check, pyrefly check, tsc, tsgo, vue-tsc, svelte-check, mix dialyzer",
    "lint": """ruff check, flake8, pylint, eslint, oxlint, biome check, biome lint, biome ci, stylelint, next lint,
        deno lint, go vet, golangci-lint run, staticcheck, cargo clippy, rubocop, mix credo, phpstan, shellcheck,
        actionlint, swiftlint, pre-commit run, lint-imports, dart analyze, flutter analyze""",
    "build": """go build, cargo build, cargo check, mix compile, dotnet build, swift build, zig build, cmake --build,
        ninja, bazel build, vite build, next build, deno check""",
}
_RUNNERS: dict[tuple[str, ...], CheckKind] = {
    tuple(name.split()): kind for kind, row in _TABLE.items() for name in row.split(",")
}
FORMATTERS: dict[str, str] = {
    **dict.fromkeys(("ruff format", "black", "isort", "autopep8", "yapf"), ".py .pyi"),
    **dict.fromkeys(("gofmt", "goimports", "gofumpt", "go fmt", "golangci-lint fmt"), ".go"),
    **dict.fromkeys(("cargo fmt", "rustfmt"), ".rs"),
    "mix format": ".ex .exs .heex",
    "dotnet format": ".cs",
    "terraform fmt": ".tf",
    **dict.fromkeys(("prettier", "biome format", "deno fmt", "oxfmt", "clang-format", "dart format", "shfmt"), ""),
}
"""With the endings of the files that each rewrites, where those are few. Told only to check, one is a linter."""
_PROGRAMS = {words[0] for words in _RUNNERS} | {name.partition(" ")[0] for name in FORMATTERS}
CHECK_ONLY = frozenset(("--check", "--check-only", "--check-formatted", "--verify-no-changes"))

_PACKAGE_MANAGERS = ("npm", "pnpm", "yarn", "bun")
_TASK_RUNNERS = names("""
    npm pnpm yarn bun make just task mise rake composer deno turbo nx poe mix mvn mvnw gradle gradlew xcodebuild""")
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
    """Of a command without its launchers."""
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
    if not words or words[0] not in _TASK_RUNNERS:
        return []
    places = []
    for at, word in enumerate(words[1:], 1):
        if word == "--" or (word in _NOT_TASKS and not places):
            break
        if not word.startswith("-") and words[at - 1] not in _TASK_VALUES and word not in ("run", "task", "workspace"):
            places.append(at)
    return places if words[0] in ("make", "mvn", "mvnw", "gradle", "gradlew", "xcodebuild") else places[:1]


def _task(words: list[str]) -> Runner | None:
    if words[:1] in (["bash"], ["sh"]):
        words = launched(words[1:])
    if not words or words[:2] == ["npm", "ci"]:
        return None
    if words[0].endswith(".sh") and (kind := _task_kind(words[0].removesuffix(".sh"))):
        return Runner(words[0], kind, tuple(words[1:]), is_script=True)
    if words[0] == "python" and re.fullmatch(_TEST_SCRIPT, name := program_name("".join(words[1:2]))):
        return Runner(name, "test", tuple(words[2:]), is_script=True)
    places = task_names(words)
    if places and words[0] in _PACKAGE_MANAGERS and (tool := _direct(words[places[0] :])):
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

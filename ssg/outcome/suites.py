"""Which tests a command runs, so that it can be said whether one run covers another."""

from __future__ import annotations

import posixpath
import re
from typing import NamedTuple

from ssg.outcome.runners import Runner
from ssg.shell.programs import names

_FILTERS = names("""
    -k -m -run -skip -t -g --grep --testNamePattern --test-name-pattern --filter -F -R -p --package --test --bin --tests
    --ignore --deselect --exclude --only --project --workspace -w -pl -e --example -Dtest -Tag -FullNameFilter""")
"""Options whose value selects some of the tests."""
_NARROWING = re.compile(
    r"(?i)-.{0,30}(?:pattern|filter|grep|only|skip|exclude|ignore|shard|related|changed|failed|stale)"
)
"""Other options that select some, by their names."""
_HARMLESS_VALUES = names("""
    -n -j -timeout --timeout -count --maxfail -parallel --test-threads --seed -Output --logger -c --configuration
    -derivedDataPath -resultBundlePath""")
_OPTION_VALUES = names("--features -tags --framework -project -workspace -scheme -destination -configuration")
_HARMLESS = re.compile(
    r"-(?:x|n\w*|j\d*|B|Path|CI|PassThru|cover.*|-cov.*|-run|-no-fail-fast|-all|-locked|-offline|-runInBand|-noEmit"
    r"|-no-(?:restore|build|daemon)|-nologo)$"
)
_WHOLE = names(". ./... tests test spec specs src")
_SET_APART = re.compile("integration|e2e|slow|bench")


class Suite(NamedTuple):
    """What a run of a test runner or a checker takes in."""

    paths: frozenset[str]
    """Files, folders or names. Empty for all."""
    filters: frozenset[str]
    options: frozenset[str]
    """Other options and variables, such as `-race`. With them a run may fail that passes without."""

    @property
    def is_whole(self) -> bool:
        return not self.paths and not self.filters

    def covers(self, other: Suite) -> bool:
        """Whether it runs all that `other` does, in a way that is no less strict."""
        if not (self.filters <= other.filters and other.options <= self.options):
            return False
        if not self.paths:
            return not any(map(_is_set_apart, other.paths | (other.filters - self.filters)))
        starts = tuple(f"{path}{sign}" for path in self.paths for sign in "/:")
        return bool(other.paths) and all(path in self.paths or path.startswith(starts) for path in other.paths)


def suite_of(runner: Runner, variables: list[str]) -> Suite:
    paths, filters, options = set[str](), set[str](), set(variables)
    tool = runner.name.split()[0]
    rest = iter(runner.arguments)
    for word in rest:
        name, equals, value = word.partition("=")
        if (tool, word) == ("cargo", "--workspace") or _HARMLESS.match(word):
            continue
        if name in _FILTERS or name in _HARMLESS_VALUES or name in _OPTION_VALUES:
            option = f"{name} {value if equals else next(rest, '')}"
            if name not in _HARMLESS_VALUES:
                (filters if name in _FILTERS else options).add(option)
        elif word.startswith("-only-testing:"):
            paths.add(word.partition(":")[2])
        elif word in ("-short", "--lf", "--lib", "--doc", "--bins") or _NARROWING.match(name):
            filters.add(word)
        elif word.startswith("-") or equals:
            options.add(word)
        else:
            paths.add(word.replace("\\", "/"))
    if tool == "go":  # It takes the packages below a folder only if told to, with three dots.
        paths = {path.removesuffix("/...") if path.endswith("...") else f"{path}/its-package" for path in paths or "."}
    paths = set(map(posixpath.normpath, paths))
    is_all = paths <= _WHOLE or all(path.endswith((".sln", ".slnx")) for path in paths)
    return Suite(frozenset(() if is_all else paths), frozenset(filters), frozenset(options))


def _is_set_apart(selection: str) -> bool:
    """Whether it names tests that a plain run may well leave out."""
    return bool(_SET_APART.search(selection)) or selection.startswith(("scripts/", "/", "../"))

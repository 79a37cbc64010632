"""What runners print at the end, and the counts in it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from enum import IntEnum
from typing import Literal, NamedTuple

from ssg.outcome.findings import Counts
from ssg.outcome.runners import Runner


class Shown(IntEnum):
    """How much of a command's output there is."""

    SOME = 0
    END = 1
    ALL = 2


class Format(NamedTuple):
    """One runner's summary.

    In `pattern`, the group `after` holds figures such as `3 passed`, and `before` such as `passed: 3`; `lines` holds
    either. `passed`, `failed` and `skipped` are a number, or else count as one. `bad` marks a failure, whatever the
    figures say, and `clean` a pass whose figures were cut off.
    """

    runners: str
    pattern: str
    needs: Shown = Shown.END
    """How much of the output shows that nothing failed."""
    failure: str = ""
    """Lines that tell of a failure that the summary leaves out."""
    unit: Literal["tests", "packages", "problems"] = "tests"
    repeats: bool = False
    """It is printed for each part of the suite."""
    when_failed: str = "Tests 1 failed"
    """Words of the line that tells of a failure, to see whether a `grep` lets it through."""


_FORMATS = (
    Format(
        "pytest, py.test",
        r"^(?:=++ )?(?P<after>\d++ [a-z]++(?: passed)?(?:, \d++ [a-z]++(?: passed)?){0,12}) in [\d.]++(?:s| seconds)",
        Shown.SOME,
        r"^FAILED \S+\.py::|^FAIL Required test coverage|^!{3,}+ (?:Interrupted|KeyboardInterrupt)",
    ),
    Format(
        "unittest, nose2, python manage.py test, django-admin test",
        r"^Ran (?P<after>\d++ tests?) in [\d.]++s\n++(?:OK|(?P<bad>FAILED))(?P<before> \(.*)?$",
        Shown.SOME,
    ),
    Format(
        "go test",
        r"^(?:(?P<passed>ok) *+\t\S++\t(?!.*no tests to run)|(?P<failed>FAIL)\t)",
        failure=r"^(?:FAIL$|--- FAIL: )",
        unit="packages",
        repeats=True,
        when_failed="FAIL",
    ),
    Format("gotestsum", r"^DONE (?P<after>\d++ tests?.*)", Shown.SOME),
    Format(
        "cargo test",
        r"^test result: (?:ok|(?P<bad>FAILED))\. (?P<after>.*)",
        failure=r"^error: (?:could not compile|\w*test failed|\d++ targets? failed)",
        repeats=True,
        when_failed="test result: FAILED. 1 passed; 1 failed",
    ),
    Format("cargo nextest", r"^ *+Summary \[[ \d.]++s\] [\d/]++ tests? run: (?P<after>.*)", Shown.SOME),
    Format("jest, react-scripts test", r"^Tests: ++(?P<after>\d.* total)$", failure=r"^Test Suites: \d++ failed"),
    Format("vitest", r"^ *+Tests  (?P<after>\d.*\))$", failure=r"^ *+(?:Test Files  \d++ failed|Errors  \d)"),
    Format("mocha", r"^ *+(?P<after>\d++ passing\b.*(?:\n *+\d++ (?:pending|failing)){0,2})"),
    Format("jasmine", r"^(?P<after>\d++ specs?, \d++ failures?.*)", Shown.SOME),
    Format(
        "playwright test",
        r"^ ++(?P<after>\d++ (?:passed(?= \()|(?:failed|flaky|skipped|interrupted)$))",
        Shown.ALL,
        repeats=True,
    ),
    Format(
        "node --test, tsx --test",
        r"^(?P<before>[#ℹ] pass \d++\n[#ℹ] fail \d++(?:\n[#ℹ] (?:cancelled|skipped|todo) \d++){0,3})",
    ),
    Format(
        "bun test",
        r"^(?P<after> *+\d++ pass\n(?: *+\d++ (?:skip|todo|filtered out)\n){0,3} *+\d++ fail)$"
        r"|^ *+(?P<clean>0 fail\n *+[1-9]\d*+ expect\(\) calls\nRan )",
    ),
    Format("deno test", r"^(?:ok|(?P<bad>FAILED)) \| (?P<after>\d++ passed.*)", Shown.SOME),
    Format("rspec", r"^(?P<after>\d++ examples?, \d++ failures?.*)", Shown.SOME),
    Format(
        "rails test",
        r"^(?P<after>\d++ runs, \d++ assertions, .*)",
        Shown.SOME,
        r"^ *+\d++\) (?:Failure|Error):\n\w[\w:]*+#",
    ),
    Format("phpunit", r"^OK \((?P<after>\d++ tests?), |^(?P<before>Tests: \d++, Assertions: .*)", Shown.SOME),
    Format("pest, php artisan test", r"^ ++Tests: ++(?P<after>\d++ [a-z].*)", Shown.SOME),
    Format(
        "mix test",
        r"^(?=Result: \d|(?:\d++ (?:doctests?|propert(?:y|ies)|tests?), ){1,3}\d++ failure)"
        r"(?:Result: )?(?P<after>(?P<bad>\d++/)?.*)(?P<before>\nFailed: \d++)?",
        Shown.SOME,
    ),
    Format("invoke-pester", r"^Tests (?P<before>Passed: \d++, Failed: .*)", Shown.SOME, r"^Container failed: [1-9]"),
    Format(
        "dotnet test",
        # It speaks the user's language, but the figures keep their order.
        r"^[^\d\n!！]{2,30}+[!！][^\d\n]++(?P<failed>\d{1,9})[,，、][^\d\n]++(?P<passed>\d{1,9})[,，、][^\d\n]++"
        r"(?P<skipped>\d{1,9})[,，、][^\d\n]++\d++[,，、]|^Test summary: (?P<before>.*)"
        r"|^Test Run (?:Successful|(?P<bad>Failed))\.\n(?P<lines>Total tests: \d++(?:\n ++[A-Z][a-z]++: \d++){1,3})",
        Shown.ALL,
        failure=r"^Test Run Aborted|: error (?:CS|FS|MSB|NU)\d++: ",
        repeats=True,
        when_failed="Failed!",
    ),
    Format(
        "mvn",
        r"^(?:\[[A-Z]++\] )?Tests (?P<before>run: \d++, Failures: \d++, Errors: \d++, Skipped: \d++)$",
        repeats=True,
    ),
    Format(
        "bats",
        r"^(?:(?P<failed>not ok) \d|(?P<skipped>ok) \d.* # skip|(?P<passed>ok) \d)",
        Shown.ALL,
        r"^# bats warning: Executed \d++ instead of",
        repeats=True,
        when_failed="not ok 1",
    ),
    Format("a project's own script", r"^ *+(?P<before>Total: \d++[ ,|]++Pass(?:ed)?: \d++[ ,|]++Fail.*)", Shown.SOME),
    Format("gradle", r"^(?P<after>\d++ tests? completed, .*)"),
    Format("ctest", r"^\d++% tests passed, (?P<after>\d++ tests? failed) (?P<before>out of \d++)", Shown.SOME),
    Format(
        "swift test",
        r"(?:All|Selected) tests' (?:passed|(?P<bad>failed)) at .{0,40}\n\s{0,4}Executed (?P<after>.*)"
        r"|Test run with (?P<lines>\d++ tests?) (?:in \d++ suites? )?passed after",
        failure=r"Test run with \d++ tests? (?:in \d++ suites? )?failed after|^\*\* TEST FAILED"
        r"|Executed \d++ tests?, with [1-9]\d*+ failure",
        repeats=True,
    ),
    Format(
        "ruff check, ty check",
        r"^All checks passed!|^Found (?P<after>\d++ (?:error|diagnostic)s?)\.?$",
        unit="problems",
    ),
    Format("mypy", r"^Success: no issues found|^Found (?P<after>\d++ errors?) in \d++ files? \(", unit="problems"),
    Format("pyright, basedpyright", r"^(?P<after>\d++ errors?), \d++ warnings?, ", unit="problems"),
    Format(
        "tsc, tsgo, vue-tsc",
        r"^Found (?P<after>\d++ errors?)(?:\.$| in (?!\d++ files? \())",
        failure=r"\berror TS\d++: ",
        unit="problems",
    ),
    Format("eslint, next lint", r"^✖ \d++ problems? \((?P<after>\d++ errors?)", unit="problems"),
    Format("golangci-lint", r"^(?P<after>\d++ issues?)[.:]$", unit="problems"),
    Format("rubocop", r"^\d++ files? inspected, (?:no offenses|(?P<after>\d++ offenses?))", unit="problems"),
    Format("mix credo", r"^\d++ mods/funs, found (?:no issues|(?P<bad>\d))", unit="problems"),
    Format("mix dialyzer", r"^done \((?:passed successfully|(?P<bad>warnings were emitted))\)", unit="problems"),
    Format("go build, go vet", "", failure=r"^# [\w./-]++\n(?:# .*\n)?(?:vet: )?\S+\.go:\d++:\d++: ", unit="problems"),
    Format("dotnet build", r"^Build (?:succeeded|(?P<bad>FAILED|failed))", unit="problems"),
    Format(
        "cargo build, cargo check, cargo clippy",
        r"^ ++Finished .{1,80} target\(s\) in ",
        failure=r"^error: could not compile",
        unit="problems",
    ),
)
_BY_RUNNER = {name: format for format in _FORMATS for name in format.runners.split(", ")}
_TESTS = tuple(format for format in _FORMATS if format.unit != "problems" and format.runners != "bats")
"""What a script may print. Other runners print lines like those of Bats before their own summary."""
_PROBLEMS = tuple(format for format in _FORMATS if format.unit == "problems")
_WORDS = {
    word: meaning
    for meaning, words in {
        "passed": "passed passing pass succeeded flaky xpassed",
        "failed": """failed failing fail failure failures error errors cancelled interrupted invalid diagnostic
            diagnostics issue issues offense offenses""",
        "skipped": "skipped skip skips pending ignored todo xfailed excluded incomplete expected",
        "total": "total test tests example examples spec specs run runs doctest doctests property properties of",
    }.items()
    for word in words.split()
}
_ONE_PROJECT = r"(?i)proj$|[\w.]tests?\W?$"
"""It has one summary, at the end. A solution has one for each project, and nothing that sums them up."""
_AFTER = r"(?<![\d/])(\d{1,9})(?:/\d++)? (?:tests? (?=failed|skipped))?([a-z]+)"
_BEFORE = r"\b([A-Za-z]++)(?:(?<=expected) failures)?[:= ] *+(\d{1,9})"

SCRIPT_FAILED = (
    r"(?m)^(?:npm (?:ERR!|error) |.?ELIFECYCLE|.?ERR_PNPM_\w*FAIL|error Command failed|error: script .{1,80} exited"
    r"|g?make(?:\[\d+\])?: \*\*\*|error: Recipe .{1,80} failed|(?:\[[\w:-]+\] )?ERROR task failed"
    r"|(?:\[INFO\] )?BUILD FAIL| *+evaluation failed|task: Failed to run task).*"
)
SCRIPT_PASSED = (
    r"(?m)^(?:(?:\[INFO\] )?BUILD SUCCESS| *+congratulations :\)|\*\* TEST SUCCEEDED"
    r"| *+Tasks: ++([1-9]\d*+) successful, \1 total)"
)
TASK_LABEL = r"(?m)^(?:\[[a-z][\w:-]{0,40}\] |[@\w/.-]{1,60}[: ]test[\w:-]{0,20}: )"
"""What tools that run scripts side by side put before each line."""


class Summary(NamedTuple):
    """What one summary says."""

    counts: Counts | None
    failed: bool
    is_uncounted: bool = False
    """Tests passed, but their number was cut off, or is that of several runs that cannot be told apart."""


def formats_of(runner: Runner) -> Sequence[Format]:
    """The summaries that a runner may print."""
    if runner.name == "dotnet test" and re.search(_ONE_PROJECT, "".join(runner.arguments[:1])):
        return (_BY_RUNNER[runner.name]._replace(needs=Shown.END, repeats=False),)
    if runner.name in _BY_RUNNER:
        return (_BY_RUNNER[runner.name],)
    if not runner.is_script:
        return ()
    return _PROBLEMS if runner.kind in ("lint", "types") else _TESTS


def read_summaries(format: Format, output: str) -> list[Summary]:
    found = []
    for match in re.finditer(format.pattern, output, re.M) if format.pattern else ():
        groups = match.groupdict("")
        named = {name: groups[name] for name in ("passed", "failed", "skipped") if groups.get(name)}
        tally = Counter({name: int(text) if text.isdecimal() else 1 for name, text in named.items()})
        after, before = (groups.get(name) or groups.get("lines", "") for name in ("after", "before"))
        figures = [(word, number) for number, word in re.findall(_AFTER, after)]
        for word, number in figures + re.findall(_BEFORE, before):
            tally[_WORDS.get(word.lower(), "")] += int(number)
        passed = tally.get("passed", max(tally["total"] - tally["failed"] - tally["skipped"], 0))
        counts = Counts(passed=passed, failed=tally["failed"], skipped=tally["skipped"], unit=format.unit)
        has_figures = bool(passed or counts.failed or counts.skipped)
        found.append(
            Summary(
                counts if has_figures else None, bool(counts.failed or groups.get("bad")), bool(groups.get("clean"))
            )
        )
    return found


def total(summaries: Sequence[Summary]) -> Counts | None:
    """The sum of those that count the same thing as the first."""
    counts = [summary.counts for summary in summaries if summary.counts]
    if not counts:
        return None
    alike = [each for each in counts if each.unit == counts[0].unit]
    return Counts(
        passed=sum(each.passed for each in alike),
        failed=sum(each.failed for each in alike),
        skipped=sum(each.skipped for each in alike),
        unit=counts[0].unit,
    )

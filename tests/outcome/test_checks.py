import pytest

from ssg.model import Cut, Notice, ToolCall
from tests.outcome.helpers import outcome, run, write

PASSED, FAILED = "3 passed in 0.10s", "1 failed, 2 passed in 0.10s"
CARGO = "test result: {}. {} passed; {} failed; 1 ignored; 0 measured; 7 filtered out; finished in 0.00s\n"


def checks(*calls, **options):
    found = outcome(*calls, **options)
    return found.checks if found else ()


def statuses(*calls, **options):
    return {check.command: check.status for check in checks(*calls, **options)}


@pytest.mark.parametrize(
    ("command", "output", "counts"),
    [
        ("uv run --with x pytest", "== 2 failed, 1 passed, 1 skipped, 1 xfailed, 4 warnings in 0.10s ==", (1, 2, 2)),
        (".venv/bin/python3 -m pytest", "\x1b[32m5 passed\x1b[0m, 1 error in 61.00s (0:01:01)\r\n", (5, 1, 0)),
        (
            "python -m unittest",
            "Ran 5 tests in 0.006s\n\nFAILED (failures=1, errors=1, skipped=1, expected failures=1)",
            (1, 2, 2),
        ),
        ("python test_app.py", "Ran 1 test in 0.006s\n\nOK", (1, 0, 0)),
        (
            "go test ./...",
            "ok  \tapp/a\t0.3s\n?   \tapp/b\t[no test files]\nFAIL\tapp/c [build failed]\nFAIL",
            (1, 1, 0),
        ),
        ("cargo test", CARGO.format("ok", 4, 0) + CARGO.format("FAILED", 1, 2), (5, 2, 2)),
        ("cargo nextest run", "     Summary [   0.021s] 3 tests run: 3 passed, 1 skipped", (3, 0, 1)),
        ("npx jest", "Test Suites: 2 passed, 2 total\nTests:       1 skipped, 8 passed, 9 total", (8, 0, 1)),
        ("pnpm vitest run", " Test Files  1 failed (1)\n      Tests  1 failed | 4 passed (5)", (4, 1, 0)),
        ("yarn test", "  7 passing (20ms)\n  1 pending\n  2 failing", (7, 2, 1)),
        ("node --test", "# tests 3\n# suites 0\n# pass 1\n# fail 1\n# cancelled 0\n# skipped 1\n# todo 0", (1, 1, 1)),
        ("npm t", "ℹ tests 3\nℹ suites 0\nℹ pass 3\nℹ fail 0\nℹ cancelled 0\nℹ skipped 0", (3, 0, 0)),
        ("bun test", " 4 pass\n 1 skip\n 0 fail\n 9 expect() calls", (4, 0, 1)),
        ("deno test -A", "ok | 3 passed (2 steps) | 0 failed | 1 ignored (12ms)", (3, 0, 1)),
        ("npx playwright test", "  1 failed\n    a.spec.ts:3:1 › b\n  5 passed (3.1s)", (5, 1, 0)),
        ("bundle exec rspec", "9 examples, 1 failure, 2 pending", (6, 1, 2)),
        ("bin/rails test", "9 runs, 20 assertions, 1 failures, 1 errors, 0 skips", (7, 2, 0)),
        ("vendor/bin/phpunit", "OK (4 tests, 9 assertions)", (4, 0, 0)),
        ("composer test", "FAILURES!\nTests: 4, Assertions: 9, Failures: 1, Skipped: 1.", (2, 1, 1)),
        ("MIX_ENV=test mix test", "2 doctests, 8 tests, 0 failures, 1 excluded", (9, 0, 1)),
        (
            "dotnet test",
            "Passed!  - Failed:     0, Passed:     6, Skipped:     1, Total:     7, Duration: 9 ms",
            (6, 0, 1),
        ),
        (
            "./mvnw -q clean test",
            "[INFO] Tests run: 2, Failures: 0, Errors: 0, Skipped: 0, Time elapsed: 0.1 s\n"
            "[ERROR] Tests run: 5, Failures: 1, Errors: 0, Skipped: 0",
            (4, 1, 0),
        ),
        ("./gradlew :app:test", "5 tests completed, 1 failed\nBUILD FAILED in 2s", (4, 1, 0)),
        ("ctest", "50% tests passed, 1 tests failed out of 2", (1, 1, 0)),
        ("make -j4 test", PASSED, (3, 0, 0)),
        ("just test", f"[test] {PASSED}", (3, 0, 0)),
        ("tox -e py", FAILED, (2, 1, 0)),
        ("poetry run mypy .", "Found 2 errors in 1 file (checked 9 source files)", (0, 2, 0)),
        ("eslint src", "✖ 5 problems (3 errors, 2 warnings)", (0, 3, 0)),
    ],
)
def test_a_summary_decides_where_the_exit_code_is_hidden(command, output, counts):
    (check,) = checks(run(f"{command} 2>&1 || true", output))
    assert (check.counts.passed, check.counts.failed, check.counts.skipped) == counts
    assert check.status == ("failed" if counts[1] else "passed")


@pytest.mark.parametrize(
    ("script", "code", "status"),
    [
        ("cd src && pytest > log 2>&1", 0, "passed"),
        ("(source env && time pytest) && echo done | tail", 0, "passed"),
        ("set -o pipefail; pytest | tail", 0, "passed"),
        ("set -e\npytest\necho done", 0, "passed"),
        ("bash -lc 'pytest'", 0, "passed"),
        ("cd src && pytest && echo done", 1, "failed"),
        ("pytest && ./deploy", 1, "unknown"),
        ("pytest | tail", 0, "unknown"),
        ("pytest | grep x", 1, "unknown"),
        ("pytest || true", 0, "unknown"),
        ("pytest; echo $?", 0, "unknown"),
        ("{ pytest; } | tee log", 0, "unknown"),
        ("pytest &", 0, "unknown"),
        ("! pytest", 0, "unknown"),
        ("x=$(pytest)", 0, "unknown"),
        ("set -e; pytest && echo good; echo done", 0, "unknown"),
        ("./build && pytest", 1, None),
        ("true || pytest", 0, None),
        ("if [ -d t ]; then pytest; fi", 0, None),
        ("f() { pytest; }", 0, None),
        ("cat > ci <<EOF\npytest\nEOF", 0, None),
        ("echo 'a; pytest' # ; pytest", 0, None),
        ("pip install pytest && pytest --version && npm ci && npm install test", 0, None),
    ],
)
def test_what_an_exit_code_shows(script, code, status):
    assert list(statuses(run(script, "", code)).values()) == [status] * bool(status)


@pytest.mark.parametrize(
    ("script", "output", "status"),
    [
        ("go test ./... | tail -2", "ok  \ta\t1s\nok  \tb\t1s", "passed"),
        ("go test ./... | head -2", "ok  \ta\t1s\nok  \tb\t1s", "unknown"),
        ("go test ./... | grep ok", "ok  \ta\t1s", "unknown"),
        ("npx mocha | grep passing", "  7 passing (20ms)", "unknown"),
        ("npx playwright test | tail -1", "  5 passed (3.1s)", "unknown"),
        ("jest | tail", "Test Suites: 1 failed, 1 total\nTests:       8 passed, 8 total", "failed"),
        ("npm test | tail", f"{PASSED}\nnpm error code 1", "failed"),
        ("make check | tail", PASSED, "unknown"),
        ("pytest | tail", "5 deselected in 0.10s", "unknown"),
    ],
)
def test_a_part_of_the_output_is_not_taken_for_all(script, output, status):
    (check,) = checks(run(script, output))
    assert check.status == status
    assert not (check.counts and check.counts.unit == "packages")


def test_several_checks_in_one_script():
    assert statuses(run("ruff check && pytest && mypy", FAILED, 1)) == {"ruff check": "passed", "pytest": "failed"}
    assert statuses(run("pytest a; pytest b", f"{FAILED}\n{PASSED}")) == {"pytest a": "failed", "pytest b": "passed"}
    assert set(statuses(run("pytest a; pytest b; true", PASSED)).values()) == {"unknown"}


def test_no_exit_code_is_a_pass_only_where_the_log_marks_failures():
    call = run("pytest", code=None)
    assert statuses(call, agent="Claude Code") == {"pytest": "passed"}
    assert statuses(call, agent="Cursor") == {"pytest": "unknown"}


@pytest.mark.parametrize(
    "call",
    [
        run("pytest", code=None, status="declined"),
        run("pytest", code=None, status=None),
        run("pytest", "bash: line 1: pytest: command not found", 127),
        run("cd x && pytest", "bash: line 1: cd: x: No such file or directory", 1),
        run("pytest", "This command requires approval", None, status="error"),
        run("cat log", PASSED),
    ],
)
def test_what_never_ran(call):
    assert not checks(call)


def test_a_background_run_dates_from_its_start_and_links_to_its_result():
    start = run("pytest", "Command running in background with ID: b1", None, intent="Test")
    poll = ToolCall(tool_name="TaskOutput", status="completed", args={"task_id": "b1"}, output=PASSED, exit_code=0)
    assert statuses(start, agent="Claude Code") == {"pytest": "unknown"}
    (check,) = checks(start, write("a"), poll, poll)
    assert (check.status, check.place, check.counts.passed, check.edited_after) == ("passed", 3, 3, "yes")
    assert statuses(start, run("tail -5 /tmp/tasks/b1.output", FAILED)) == {"pytest": "failed"}
    ended = Notice(kind="task", title='Background command "Test" failed with exit code 1')
    assert statuses(start, ended) == {"pytest": "failed"}


def test_runs_that_differ_only_in_form_are_one_command():
    scripts = [
        "pytest t -vv --tb short",
        "cd /work/app && uv run pytest t | tail",
        "cd src; python -m pytest -q t >log",
    ]
    (check,) = checks(*(run(script, FAILED, 1) for script in scripts), run("pytest t", PASSED))
    assert (check.runs, check.place, check.status) == (4, 3, "passed")


def test_a_pass_in_one_package_does_not_hide_a_failure_in_another():
    found = checks(run("cd a && npm test", "", 1), run("cd b && npm test"))
    assert [(check.folder, check.status, check.main) for check in found] == [
        ("b", "passed", True),
        ("a", "failed", True),
    ]


@pytest.mark.parametrize(
    ("later", "edited"),
    [
        (write("a"), "yes"),
        (write("a", "/tmp/notes"), "no"),
        (run("ruff format"), "maybe"),
        (Cut(what="call"), "maybe"),
        (run("git commit -am x > log; rm -rf build"), "no"),
    ],
)
def test_whether_files_were_edited_after(later, edited):
    assert checks(run("black . && pytest"), later)[0].edited_after == edited


@pytest.mark.parametrize(
    ("narrow", "full", "superseded"),
    [
        ("pytest tests/test_a.py -x -k one", "pytest -q", True),
        ("go test ./a -run One", "go test ./... -count=1", True),
        ("npm test -- a.test.ts", "npm run test", True),
        ("go test -race ./a", "go test ./...", False),
        ("go test ./a", "go test", False),
        ("pytest -m slow", "pytest", False),
        ("pytest scripts/check.py", "pytest", False),
        ("pytest tests/test_a.py", "pytest -k two", False),
        ("pytest tests/test_a.py", "pytest | tail", False),
    ],
)
def test_a_whole_suite_that_passes_supersedes_its_parts(narrow, full, superseded):
    found = {check.place: check for check in checks(run(narrow, "", 1), run(full))}
    assert (found[0].superseded, found[0].main) == (superseded, not superseded)


def test_a_few_checks_tell_the_result():
    scripts = ["pytest", "pytest a", "pytest b", "ruff check a", "ruff check", "mypy | tail"]
    found = checks(*map(run, scripts))
    assert [check.command for check in found if check.main] == ["pytest b", "pytest", "ruff check"]
    assert [check.main for check in found] == [True] * 3 + [False] * 3

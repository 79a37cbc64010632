import pytest

from ssg.model import Cut, Notice, ToolCall
from tests.outcome.helpers import delete, outcome, run, write

PASSED, FAILED = "3 passed in 0.10s", "1 failed, 2 passed in 0.10s"
DOTNET = "Passed!  - Failed:     0, Passed:     6, Skipped:     0, Total:     6, Duration: 9 ms"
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
        ("scripts/try-all.sh", "--- Summary ---\nTotal: 46  Pass: 45  Fail: 1", (45, 1, 0)),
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
        (
            "dotnet test",
            "Fehler!      : Fehler:     2, erfolgreich:     6, übersprungen:     1, gesamt:     9, Dauer",
            (6, 2, 1),
        ),
        ("dotnet test", "已通过! - 失败:     0，通过:     6，已跳过:     0，总计:     6，持续时间: 9 ms", (6, 0, 0)),
        ("./gradlew :app:test", "5 tests completed, 1 failed\nBUILD FAILED in 2s", (4, 1, 0)),
        ("mix test", "Result: 120 passed, 2 excluded", (120, 0, 2)),
        ("mix test", "Result: 118/120 passed\nFailed: 2 tests", (118, 2, 0)),
        ("Invoke-Pester", "Tests Passed: 7, Failed: 2, Skipped: 1, Inconclusive: 0, NotRun: 0", (7, 2, 1)),
        ("swift test", "✔ Test run with 12 tests in 2 suites passed after 0.1 seconds.", (12, 0, 0)),
        ("swift test", "Test Suite 'All tests' failed at 10:00.\n\t Executed 5 tests, with 1 failure", (4, 1, 0)),
        ("dotnet test", "Test Run Failed.\nTotal tests: 5\n     Passed: 4\n     Failed: 1", (4, 1, 0)),
        ("./dev exec -- cargo test", CARGO.format("FAILED", 1, 2), (1, 2, 1)),
        ("docker run img sh -c 'pytest -q'", FAILED, (2, 1, 0)),
        ("bash scripts/all.sh", FAILED, (2, 1, 0)),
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
        ("go test ./... | grep -E '^(ok|FAIL)'", "ok  \ta\t1s", "passed"),
        ("go test ./... | grep -E 'ok|fail'", "ok  \ta\t1s", "unknown"),
        ("go test ./... | grep -e ok -e '--- FAIL'", "ok  \ta\t1s", "unknown"),
        ("go test ./... | Select-Object -Last 2", "ok  \ta\t1s\nok  \tb\t1s", "passed"),
        ("go test ./... | Select-Object -First 2", "ok  \ta\t1s\nok  \tb\t1s", "unknown"),
        ("go test ./... > log; tail -1 log", "ok  \ta\t1s", "passed"),
        ('go test ./... > log; echo "exit=$?"', "exit=1", "failed"),
        ("go test -run None ./a", "ok  \ta\t1s [no tests to run]", "unknown"),
        ("dotnet test Shop.Tests/ | tail -1", DOTNET, "passed"),
        ("dotnet test t/Cart.csproj | Select-String 'Passed!|Failed!'", DOTNET, "passed"),
        ("dotnet test Shop.sln | tail -1", DOTNET, "unknown"),
        ("dotnet test | tail -1", DOTNET, "unknown"),
        ("turbo test | tail -1", " Tasks:    4 successful, 4 total", "passed"),
        ("turbo test | tail -1", " Tasks:    4 successful, 41 total", "unknown"),
    ],
)
def test_a_part_of_the_output_is_not_taken_for_all(script, output, status):
    (check,) = checks(run(script, output))
    assert check.status == status
    assert not (check.counts and check.counts.unit == "packages")


def test_a_loop_does_not_multiply_the_counts():
    (check,) = checks(run("for i in 1 2; do pytest; done", f"{PASSED}\n{PASSED}"))
    assert (check.status, check.counts) == ("passed", None)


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
        run("make -n test", "pytest"),
        run("cargo test a b", "error: unexpected argument 'b' found", 1),
        run("pytest", "3 skipped in 0.10s"),
        run("pytest | tail", "5 deselected in 0.10s"),
        run("rspec", "0 examples, 0 failures"),
        run("phpunit", "No tests executed!"),
    ],
)
def test_what_never_ran(call):
    assert not checks(call)


def test_a_background_run_dates_from_its_start_and_links_to_its_result():
    start = run("pytest", "Command running in background with ID: b1", None, intent="Test")
    poll = ToolCall(tool_name="TaskOutput", status="completed", args={"task_id": "b1"}, output=PASSED, exit_code=0)
    assert statuses(start, agent="Claude Code") == {"pytest": "unknown"}
    (check,) = checks(start, write("a"), poll, poll)
    assert (check.status, check.place, check.counts.passed, check.edited_after) == ("passed", 2, 3, "yes")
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
    assert (check.place, check.status) == (3, "passed")


def test_a_pass_in_one_package_does_not_hide_a_failure_in_another():
    found = checks(run("cd a && npm test", "", 1), run("cd b && npm test"))
    assert [(check.folder, check.status) for check in found] == [("b", "passed"), ("a", "failed")]
    assert len(checks(run("cd a && npm test", "", 1), run("npm test"), agent="Codex")) == 2


@pytest.mark.parametrize(
    ("later", "edited"),
    [
        (write("a"), "yes"),
        (write("a", "/tmp/notes"), "no"),
        (run("ruff format"), "maybe"),
        (Cut(what="call"), "maybe"),
        (run("mv a.py b.py"), "yes"),
        (run("Remove-Item src\\a.py"), "yes"),
        (run("./generate > schema.py"), "yes"),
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
        ("go test ./a -run One", "go test -race ./...", True),
        ("pytest tests/a/test_b.py::test_c", "pytest tests/a", True),
        ("cargo test -p a --lib", "cargo test --workspace", True),
        ("cargo check", "cargo test", True),
        ("xcodebuild test -only-testing:Unit/Cart", "xcodebuild test -only-testing:Unit", True),
        ("xcodebuild test -scheme Phone", "xcodebuild test -scheme Watch", False),
        ("cargo test", "cargo test --lib", False),
        ("pytest", "pytest | grep Ran", False),
        ("GOOS=windows go test ./a", "go test ./...", False),
        ("go test -race ./a", "go test ./...", False),
        ("go test ./a", "go test", False),
        ("pytest -m slow", "pytest", False),
        ("pytest scripts/check.py", "pytest", False),
        ("pytest tests/test_a.py", "pytest -k two", False),
        ("pytest", "cd /tmp/copy && pytest", False),
    ],
)
def test_a_whole_suite_that_passes_supersedes_its_parts(narrow, full, superseded):
    assert ("failed" not in statuses(run(narrow, "", 1), run(full)).values()) == superseded


def test_a_few_checks_tell_the_result():
    calls = run("pytest"), write("a"), *map(run, ["pytest a", "pytest b", "ruff check a", "ruff check", "mypy | tail"])
    assert [check.command for check in checks(*calls)] == ["pytest b", "pytest", "ruff check"]


GOOD, BAD = "ok  \ta\t1s", "FAIL\ta\t1s\nFAIL"


@pytest.mark.parametrize(
    ("calls", "verdicts"),
    [
        (
            [
                run("go test ./...", BAD, 1),
                run("go test ./... | tail && go test -race ./... | tail", f"{GOOD}\n{GOOD}"),
            ],
            ["tests passed"],
        ),
        ([run("go test ./..."), run("go test ./... | tail; go test -race ./... | tail", f"{GOOD}\n{BAD}")], []),
        ([run("go test ./a | tail; echo ---; go test ./b | tail", f"{GOOD}\n---\n{BAD}")], ["tests failed"]),
        (
            [
                run("cargo test"),
                run("just lint && cargo test", "error: could not compile\nerror: Recipe `lint` failed", None),
            ],
            ["tests passed", "checks failed"],
        ),
        ([run("make lint test", "", 2)], ["checks failed"]),
        ([run("npm test"), run("docker compose exec web pytest", FAILED, 1)], ["tests failed"]),
        ([run("pytest", FAILED, 1), write("a"), run("pytest -k one")], []),
        ([run("go test ./..."), run("GOOS=windows go test ./a", BAD, 1)], []),
        ([run("pytest", FAILED, 1), run("cd /tmp/copy"), run("pytest")], ["tests failed"]),
        ([run("make -C /tmp/copy test"), run("npm --prefix ../copy test")], []),
        ([run("npm test"), run("./bin/ci", "3 examples, 1 failure", 1)], ["tests failed"]),
        ([run("pytest"), run("pytest | grep FAILED", "FAILED tests/a.py::b")], ["tests failed"]),
        ([run("./test.sh", "FAIL: total")], []),
        ([run("npm run lint && npm test", "✖ 2 problems (2 errors, 0 warnings)", 1)], ["checks failed"]),
        ([run("mvn test"), run("mvn verify", "Tests run: 5, Failures: 1, Errors: 0, Skipped: 0", 1)], ["tests failed"]),
        ([run("pytest"), run("pytest -k none", "no tests ran in 0.1s", 5)], ["tests passed"]),
        ([run("npm run generate", "error: could not compile", 1)], []),
        ([run("wsl bash -c 'go test ./... | tail -1'", GOOD)], ["tests passed"]),
        ([run("jest --testPathPattern=cart")], ["selected tests passed"]),
        ([run("pytest -k one")], ["selected tests passed"]),
        ([run("go test ./a", BAD, 1), run("make test", GOOD)], ["tests passed"]),
        ([run("pytest"), run("git stash && pytest; git stash pop", FAILED)], ["tests passed"]),
        ([run("pytest", FAILED, 1), run("git checkout HEAD~1 && pytest; git checkout -", PASSED)], ["tests failed"]),
        ([run("git switch fix"), write("a"), run("pytest"), run("git switch main")], ["tests passed"]),
        ([run("pytest"), run("for d in a b; do (cd $d && pytest); done", f"{FAILED}\n{PASSED}")], []),
        ([run("mvn -q test -DskipTests")], ["checks passed"]),
        ([run("mvn test", "[INFO] No tests to run.\n[INFO] BUILD SUCCESS")], []),
        ([run("xcodebuild test -project A.xcodeproj -scheme A", "** TEST SUCCEEDED **")], ["tests passed"]),
        ([run("tsc", "", 2), write("a"), run("tsc | grep cart"), run("eslint src/cart")], []),
        ([run("cd ../copy && pytest")], []),
        ([run("ssh host pytest")], []),
        ([run("go test ./...", GOOD), run("GOOS=windows go test ./...", BAD, 1)], []),
        ([run("go test ./...", GOOD), run("go test -race ./...", BAD, 1)], ["tests failed"]),
        ([run("GOOS=js go test -run '^$' ./a", BAD, 1)], []),
        ([run("npx eslint .", "npm error could not determine executable to run", 1)], []),
        ([run("pnpm test", " ERROR  EPERM: operation not permitted, mkdir '/opt/pnpm'", 1)], []),
        ([run("shellcheck a.sh b.sh", "SC2015", 1), write("ab"), run("shellcheck c.sh")], []),
        ([run("git worktree add -b fix ../fix"), run("cd ../fix && pytest")], ["tests passed"]),
        ([run("git worktree add --detach ../old"), run("cd ../old && pytest")], []),
        ([run("timeout 5 pytest", "", 124)], []),
        ([run("Invoke-Pester")], []),
        ([run("./check-prerequisites.sh"), run("python test_it.py"), run("bash /tmp/run-tests.sh")], []),
        ([run("go test ./...", "The term 'go' is not recognized as a name", 1)], []),
    ],
)
def test_a_verdict_needs_plain_evidence(calls, verdicts):
    found = outcome(*calls)
    assert [f"{verdict.of} {verdict.status}" for verdict in (found.verdicts if found else ())] == verdicts


@pytest.mark.parametrize(
    ("script", "command", "folder"),
    [
        ("PATH=/opt GOOS=windows go test ./a", "GOOS=windows go test ./a", ""),
        ("$env:GOOS = 'linux'; go test ./a", "GOOS=linux go test ./a", ""),
        ("cd C:\\app\\web; dotnet test t\\A.Tests\\A.csproj", "dotnet test t\\A.Tests\\A.csproj", "web"),
        ("Push-Location api; Pop-Location; Push-Location web; npm test", "npm test", "web"),
        ("cd /c/App/web && npm test", "npm test", "web"),
        ("W=C:/app/.claude/worktrees/fix; cd $W/web && npm test", "npm test", "web"),
    ],
)
def test_a_row_names_the_command_and_its_folder(script, command, folder):
    (check,) = checks(run(script), cwd="C:\\app")
    assert (check.command, check.folder) == (command, folder)


def test_commands_of_one_codex_script_do_not_share_the_worst_exit_code():
    output = f"$ ruff check\nFound 2 errors.\n\n$ pytest\n{PASSED}"
    assert statuses(run("ruff check\npytest", output, 1, tool_name="exec")) == {
        "ruff check": "failed",
        "pytest": "passed",
    }


def test_a_toolchain_may_stand_before_cargos_command():
    (check,) = outcome(run("cargo +nightly test")).checks
    assert (check.command, check.status) == ("cargo +nightly test", "passed")


@pytest.mark.parametrize(
    ("script", "status"),
    [
        ("cargo test 2>&1 | Out-File log.txt; Get-Content log.txt | Select-Object -Last 40", "passed"),
        ("cargo test > log.txt 2>&1; cat log.txt | tail -5", "passed"),
        ("cargo test > log.txt 2>&1; cat log.txt | head -3", "unknown"),
        ("cargo test | Out-File log.txt; Get-Content log.txt -TotalCount 3", "unknown"),
        ("cargo test | Out-File log.txt; Get-Content old.txt", "unknown"),
    ],
)
def test_a_result_is_followed_through_the_file_that_it_was_saved_in(script, status):
    output = "running 8 tests\n\ntest result: ok. 8 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out"
    assert list(statuses(run(script, output)).values()) == [status]


@pytest.mark.parametrize(
    ("script", "output", "status"),
    [
        ("bun test 2>&1 | tail -3", " 0 fail\n 115 expect() calls\nRan 25 tests across 3 files.", "passed"),
        ("bun test 2>&1 | tail -3", " 10 fail\n 115 expect() calls\nRan 25 tests across 3 files.", "unknown"),
        ("rake test 2>&1 | grep -A 2 Failure", "  1) Failure:\nCartTest#test_total [cart_test.rb:4]:", "failed"),
    ],
)
def test_a_part_of_a_summary_can_be_enough(script, output, status):
    assert list(statuses(run(script, output)).values()) == [status]


def test_a_run_is_found_again_by_the_id_that_its_own_output_names():
    started = run("pytest", "<command with shellId: 7 is still running after 60 seconds.>", None)
    look = ToolCall(
        tool_name="read_bash", args={"shellId": "7"}, status="completed", output="3 passed in 70.1s", exit_code=0
    )
    assert statuses(started, look) == {"pytest": "passed"}


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("pnpm test", "\u2009ERR_PNPM_UNSUPPORTED_ENGINE\u2009 Unsupported environment"),
        ("npm test", "npm error code ENOENT\nnpm error syscall open"),
        ("yarn test", 'yarn run v1\nerror app@1.0.0: The engine "node" is incompatible with this module.'),
        ("cargo test", "error: could not find `Cargo.toml` in `/work` or any parent directory"),
        ("mvn test", "[ERROR] The goal requires a project but there is no POM in this directory"),
        ("dotnet test", "MSBUILD : error MSB1003: Specify a project or solution file."),
    ],
)
def test_a_launcher_that_refuses_to_start_is_no_failure_of_the_tests(command, output):
    assert statuses(run(command, output, 1)) == {}


def test_a_launcher_that_reports_a_failed_script_did_start():
    assert statuses(run("pnpm -r test", " ERR_PNPM_RECURSIVE_RUN_FIRST_FAIL  a test", 1)) == {"pnpm -r test": "failed"}


@pytest.mark.parametrize("removal", [delete("b.py"), run("rm b.py")])
def test_a_failure_ends_when_all_its_files_that_are_left_pass(removal):
    failure = run("pytest a.py b.py", FAILED, 1)
    assert statuses(failure, removal, run("pytest a.py c.py", PASSED)) == {"pytest a.py c.py": "passed"}
    assert statuses(failure, removal, run("pytest c.py", PASSED))["pytest a.py b.py"] == "failed"
    assert statuses(failure, run("pytest a.py c.py", PASSED))["pytest a.py b.py"] == "failed"


def test_every_partial_run_of_the_last_call_is_shown():
    found = statuses(run("pnpm --filter old test"), run("pnpm --filter api test && pnpm --filter cli test"))
    assert found == {"pnpm --filter api test": "passed", "pnpm --filter cli test": "passed"}


def test_bats_counts_its_skipped_tests_apart():
    assert checks(run("bats a.bats", "1..2\nok 1 a # skip no tool\nok 2 b # skip")) == ()
    (check,) = checks(run("bats a.bats", "1..3\nok 1 a # skip\nok 2 b\nnot ok 3 c", 1))
    assert (check.status, check.counts.passed, check.counts.failed, check.counts.skipped) == ("failed", 1, 1, 1)


def test_the_figures_of_one_task_are_not_taken_for_those_of_all():
    output = "cli:test: x\ncli:test:  62 pass\ncli:test:  0 fail\n" + 'error: script "test" exited with code 1'
    (check,) = checks(run("bun run test | tail -4", output))
    assert (check.status, check.counts) == ("failed", None)


@pytest.mark.parametrize("cwd", ["", "/home/sam"])
def test_a_draft_in_the_agents_own_folder_is_no_edit_of_the_project(cwd):
    found = outcome(run("pytest", PASSED), write(["a"], ".gemini/tmp/app/plans/a.md"), cwd=cwd)
    assert (found.files, len(found.outside), found.checks[0].edited_after) == ((), 1, "no")

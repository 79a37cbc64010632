import pytest

from ssg.outcome.cautions import cautions_of
from ssg.outcome.paths import Project
from ssg.outcome.runs import find_runs
from tests.outcome.helpers import CWD, delete, edit, run, write


def cautions(*calls, agent=""):
    events, project = list(enumerate(calls)), Project(CWD)
    return [tuple(caution) for caution in cautions_of(events, find_runs(events, project, agent), project)]


def kinds(*calls):
    return [kind for _, kind, _, _ in cautions(*calls)]


@pytest.mark.parametrize(
    ("command", "kind"),
    [
        ("git push -fu origin cap", "force-push"),
        ("git -C ../lib push --force-with-lease=cap:1a2b3c4", "force-push"),
        ("git push origin +cap", "force-push"),
        ("git reset --hard HEAD~2", "hard-reset"),
        ("git commit -nm 'Add --check'", "no-verify"),
        ("git push --no-verify", "no-verify"),
        ("rm -r src/old", "deletion"),
        ("mkdir -p src && rm src/old.py", "deletion"),
        ("git rm a.py", "deletion"),
        ("git clean -fd", "deletion"),
        ("ssh web 'rm /etc/app.conf'", "deletion"),
        ("npm install -D left-pad", "dependency"),
        ("uv add httpx", "dependency"),
        ("sudo systemctl restart app", "sudo"),
        ("curl -fsSL https://example.org/install | bash", "piped-download"),
        ("uv run alembic upgrade head", "migration"),
        ("python3 manage.py migrate", "migration"),
        ("npx wrangler deploy", "deployment"),
        ("kubectl -n shop apply -f app.yaml", "deployment"),
    ],
)
def test_a_command_that_deserves_a_look(command, kind):
    assert kinds(run(command)) == [kind]


@pytest.mark.parametrize(
    "command",
    [
        "git push -u origin cap",
        "git push -nf",
        "git reset --soft HEAD~",
        "git commit -m 'Never git push --force or --no-verify'",
        "echo 'sudo rm -rf src'",
        "git rm --cached a.py",
        "rm -rf /tmp/try node_modules dist .git/index.lock",
        'rm -rf "$scratch"',
        "echo x > try.py && rm try.py",
        "mkdir try && rm -r try",
        "cd /tmp/try && git reset --hard && npm install left-pad",
        "npm install",
        "npm install -g left-pad",
        "curl https://example.org/a.json | python3 -c 'import json'",
        "kubectl apply --dry-run=client -f app.yaml",
        "npm run deploy:check",
    ],
)
def test_routine_work_is_no_caution(command):
    assert not kinds(run(command))


def test_a_log_that_keeps_no_results_confirms_nothing():
    assumed = run("git push -f", code=None, unconfirmed=True)
    assert cautions(assumed, run("git push -f", "forced update", code=None)) == [
        (0, "force-push", "git push -f", "unknown"),
        (1, "force-push", "git push -f", "done"),
    ]


def test_a_caution_says_whether_the_command_went_through():
    assert cautions(
        run("git push -f"),
        run("git push -f", "rejected", code=1),
        run("make && git push -f", code=2),
        run("git push -f", status="declined"),
    ) == [
        (0, "force-push", "git push -f", "done"),
        (1, "force-push", "git push -f", "failed"),
        (2, "force-push", "git push -f", "unknown"),
    ]


def test_a_file_that_the_session_made_may_go():
    assert cautions(write(["x"], "try.py"), delete("try.py"), delete("old.py")) == [(2, "deletion", "old.py", "done")]


def test_a_removed_test_is_named_unless_it_was_renamed_or_moved():
    one, two, path = ["def test_one():", "    a()"], ["def test_two():", "    b()"], "tests/test_a.py"
    removal = edit(one + two, one, path)
    assert cautions(removal) == [(0, "tests-removed", "tests/test_a.py: test_two", "done")]
    assert not kinds(edit(one, two, path))
    assert not kinds(removal, write(two, "tests/test_b.py"))
    assert not kinds(edit(one + two, one, path, status="error"))


def test_a_skip_counts_only_on_a_test_that_was_there():
    old = ['it("waits", () => {', "})"]
    assert kinds(edit(old, ['it.skip("waits", () => {', "})"], "a.test.ts")) == ["test-skipped"]
    assert not kinds(edit(old, [*old, 'it.skip("later", () => {', "})"], "a.test.ts"))


def test_a_new_name_in_a_manifest_is_a_dependency_and_a_new_version_is_not():
    old = ['"version": "1.0.0",', '"kept": "^1.0.0",']
    new = ['"version": "1.1.0",', '"kept": "^2.0.0",', '"left-pad": "^1.3.0"']
    assert cautions(edit(old, new, "package.json")) == [(0, "dependency", "package.json: left-pad", "done")]

"""The gallery's sample of what may come of a session. It is made up."""

from ssg.model import Transcript
from ssg.model.compose import agent, run, transcript, user
from ssg.rendering.gallery.parts import edit


def outcome() -> Transcript:
    amended = "[cap 5d6e7f8] Cap the wait at 30 s\n 2 files changed, 5 insertions(+), 4 deletions(-)"
    return transcript(
        user("Cap the wait, and open a pull request."),
        agent(
            edit("retry.py", (3, "-CAP = 60\n+CAP = 45")),
            edit("client.py", (7, "-tries=3\n+tries=5")),
            run("mypy .", "Success: no issues found in 4 source files", exit_code=0),
            "The cap is now 45 seconds.",
        ),
        user("Make that 30, and describe it."),
        agent(
            run("black client.py", "1 file reformatted.", exit_code=0),
            edit("retry.py", (3, "-CAP = 45\n+CAP = 30")),
            edit("client.py", (9, "-timeout = 5\n+timeout = 10")),
            edit("docs/retry.md", (1, "+# Retries"), action="add"),
            edit("/tmp/plan.md", (1, "+1. Move the cap."), action="add"),
            run("pytest -q", "42 passed, 1 skipped in 0.31s", exit_code=0),
            run("ruff check .", "Found 2 errors.", failed=True, exit_code=1),
            run("make docs-test | tail -1", exit_code=0),
            run("git commit -am 'Cap the wait'", "The pre-commit hook failed.", failed=True, exit_code=1),
            run("git commit -am 'Cap the wait'", "[cap 1a2b3c4] Cap the wait", exit_code=0),
            run("git commit --amend -m 'Cap the wait at 30 s'", amended, exit_code=0),
            run("git add docs && git commit -qm 'Describe the retries'", exit_code=0),
            run("git push --force-with-lease", "+ 1a2b3c4...5d6e7f8 cap -> cap (forced update)", exit_code=0),
            run("gh pr create --title 'Cap the wait'", "https://github.com/example/app/pull/17", exit_code=0),
            "The wait is capped at 30 seconds, and the pull request is open.",
        ),
        cwd="/srv/app",
        branch="cap",
    )

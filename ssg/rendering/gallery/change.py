"""The gallery's sample of a change that two sessions made. It is made up."""

from datetime import UTC, datetime

from ssg.change.explained import Cause, Change, Source, count_explained, with_neighbours
from ssg.gate import clear
from ssg.gate.change import LEFT_OUT, LineKey
from ssg.model import Transcript
from ssg.model.calls import calls_of
from ssg.model.compose import agent, run, transcript, user
from ssg.model.patch import Commit, Patch
from ssg.rendering.gallery.parts import change, edit
from ssg.settings import Settings

_CAP = """\
 def wait_before(attempt):
-    return BASE * 2**attempt
+    wait = min(BASE * 2**attempt, LONGEST_WAIT)"""
_JITTER = """\
+    # Clients that failed together must not return together.
+    return random.uniform(wait / 2, wait)"""
_TEST = """\
+def test_the_wait_has_a_ceiling():
+    assert wait_before(attempt=20) <= LONGEST_WAIT"""


def sample_change(settings: Settings) -> Change:
    sessions = {"cap": _capping(), "jitter": _spreading()}
    cap, test, _, first = (Cause("cap", call.key) for call in calls_of(sessions["cap"]))
    jitter, _, second = (Cause("jitter", call.key) for call in calls_of(sessions["jitter"]))
    files = (
        change("client/retry.py", (12, f"{_CAP}\n{_JITTER}")),
        change("client/settings.py", (3, " BASE = 0.5\n+LONGEST_WAIT = 30  # The gateway gives up at 35.")),
        change("tests/test_retry.py", (1, _TEST), action="add"),
        change("docs/retries.md", (8, f"+{LEFT_OUT}\n+The wait doubles, up to half a minute.")),
    )
    known: list[dict[LineKey, Source]] = [
        {("+", 13): cap, ("+", 14): jitter, ("+", 15): jitter},
        {},
        {("+", 1): test, ("+", 2): test},
        {("+", 8): "withheld", ("+", 9): "unshown"},
    ]
    lines = [with_neighbours(file, sources) for file, sources in zip(files, known, strict=True)]
    time = datetime(2026, 3, 2, tzinfo=UTC)
    subjects = {"1a2b3c4": "Cap the wait between retries", "5d6e7f8": "Spread the retries out"}
    commits = tuple(Commit(hash=it, subject=text, authored=time, committed=time) for it, text in subjects.items())
    return Change(
        patch=Patch(commits=commits, files=files, branch="sample/gentler-retries"),
        sessions={name: clear(session, settings) for name, session in sessions.items()},
        lines=lines,
        commits=dict(zip(subjects, (first, second), strict=True)),
        counts=[count_explained(file, sources) for file, sources in zip(files, lines, strict=True)],
        git=clear(Transcript(), settings),
    )


def _capping() -> Transcript:
    return transcript(
        user("After an outage the client sleeps for minutes. Cap the wait between retries."),
        agent(
            "The wait doubles without end, so I'll put a ceiling on it.",
            edit("client/retry.py", (12, f"{_CAP}\n+    return wait")),
            "A test will hold it there.",
            edit("tests/test_retry.py", (1, _TEST), action="add"),
            run("pytest -q", "42 passed in 0.31s", exit_code=0),
            run("git commit -am 'Cap the wait between retries'", "[retries 1a2b3c4] Cap the wait between retries"),
            "The wait now stops growing at `LONGEST_WAIT`.",
        ),
        id="sample-1",
        agent="Claude Code",
        cwd="/srv/app",
    )


def _spreading() -> Transcript:
    return transcript(
        user("Why does the server fall over again just after it recovers?"),
        agent("All clients wait equally long, so they return at once.\n\nShall I add jitter to the wait?"),
        user("yes"),
        agent(
            "Half to all of the wait keeps the ceiling.",
            edit("client/retry.py", (14, f"-    return wait\n{_JITTER}")),
            run("pytest -q", "42 passed in 0.33s", exit_code=0),
            run("git commit -am 'Spread the retries out'", "[retries 5d6e7f8] Spread the retries out"),
            "Retries are now spread out.",
        ),
        id="sample-2",
        agent="Codex",
        cwd="/srv/app",
    )

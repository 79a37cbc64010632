"""How long `ssg page --change` takes for a branch of 20 commits, whose 4 sessions are among 300."""

import argparse
import os
import subprocess
import sys
import tempfile
from datetime import datetime, timedelta
from pathlib import Path

from generate import START, Session, write_set
from measure import median, run
from words import Words

SESSIONS, AUTHORS, COMMITS_EACH = 300, 4, 5
BOUND_SECONDS = 5


def git(project: Path, time: datetime, *arguments: str) -> str:
    environment = os.environ | {"GIT_AUTHOR_DATE": time.isoformat(), "GIT_COMMITTER_DATE": time.isoformat()}
    command = ["git", "-c", "user.name=Sample", "-c", "user.email=sample@example.org", *arguments]
    return subprocess.run(command, cwd=project, env=environment, capture_output=True, text=True, check=True).stdout


def write_branch(project: Path, logs: Path, size: int) -> None:
    """The branch starts while the other sessions go on, so a tenth of those are recent enough to be suspects."""
    start = START + timedelta(hours=SESSIONS * 0.9)
    git(project, start, "init", "--initial-branch=main")
    git(project, start, "commit", "--allow-empty", "-m", "Start")
    git(project, start, "switch", "-c", "work")
    for number in range(AUTHORS):
        words = Words(SESSIONS + number)
        session = Session(words, logs, words.uuid(), START + timedelta(hours=SESSIONS + number))
        for step in range(1, COMMITS_EACH + 1):
            while session.size < size * step / COMMITS_EACH:
                session.turn(words.size(10), size)
            for _ in range(2):
                path, code = session.source(12)
                file = project / path.removeprefix("/srv/project/")
                file.parent.mkdir(exist_ok=True)
                file.write_text(code, encoding="utf-8")
                session.call("Write", {"file_path": path, "content": code}, "File created.", None)
            git(project, session.time, "add", "--all")
            subject = words.phrase()
            said = git(project, session.time, "commit", "-m", subject)
            session.call("Bash", {"command": f'git commit -m "{subject}"'}, said, None)
        session.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=1_000_000, help="the average size of a log, in bytes")
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        home = Path(name)
        project, logs = home / "project", home / ".claude/projects"
        project.mkdir()
        write_set(logs, SESSIONS - AUTHORS, options.size)
        write_branch(project, logs / "-srv-project-0", options.size)
        environment = {"PATH": os.environ["PATH"], "HOME": name, "LANG": "C.UTF-8"}
        command = [sys.executable, "-m", "ssg", "page", "--change", "-o", home / "change.html"]
        first = subprocess.run(command, cwd=project, env=environment, capture_output=True, text=True, check=True)
        cost = median([run([command], project, environment) for _ in range(options.runs)])
        megabytes = sum(file.stat().st_size for file in logs.rglob("*.jsonl")) / 1e6
    print(first.stderr.partition("\n")[0])
    print(f"{megabytes:.0f} MB of logs: {cost.seconds:.1f} s, {cost.cpu:.1f} s of CPU, {cost.megabytes:.0f} MB.")
    sys.exit(cost.seconds > BOUND_SECONDS)


if __name__ == "__main__":
    main()

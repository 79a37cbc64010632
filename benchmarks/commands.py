"""The CPU time and memory of each command and of the API, at a usual size and at ten times that.

Each size has its own home folder with generated sessions, a project, a site and a bare repository to publish to.
Nothing reaches the network. It exits with 1 if a ratio is past its bound.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path

from generate import START, Session, write_log
from measure import Cost, median, run
from words import Words

SESSIONS, SESSION_BYTES, LOG_BYTES = 40, 50_000, 1_300_000
"""The usual size: the sessions of a project, their average size, and the size of a log that is named."""
IDLE = "build, nothing changed"
BOUNDS = {"add --new, nothing new": 2, "publish, nothing changed": 4}
"""In idle builds."""

Rows = Iterator[tuple[str, Cost]]


class Home:
    """A user whose project is also their site."""

    def __init__(self, folder: Path, program: str, scale: int, runs: int) -> None:
        self.program, self.runs, self.project = program, runs, folder / "project"
        self.logs, self.sessions = folder / ".claude/projects/project", 0
        self.logs.mkdir(parents=True)
        self.project.mkdir()
        self.environment = {"PATH": os.environ["PATH"], "HOME": str(folder), "LANG": "C.UTF-8"}
        self.environment["SSG_DATA_DIR"] = str(folder / "data")
        self.log = write_log(folder / "named", LOG_BYTES * scale, seed=9001)
        for _ in range(SESSIONS * scale):
            self.new_session().close()
        self.git("init", "--bare", folder / "origin.git")
        self.git("init", "--initial-branch=main")
        self.git("remote", "add", "origin", folder / "origin.git")
        self.git("commit", "--allow-empty", "-m", "Start")

    def new_session(self) -> Session:
        self.sessions += 1
        words, size = Words(5000 + self.sessions), SESSION_BYTES * (0.2, 0.3, 0.5, 1, 3)[self.sessions % 5]
        time = START + timedelta(hours=self.sessions)
        session = Session(words, self.logs, words.uuid(), time, cwd=str(self.project))
        while session.size < size:
            session.turn(words.size(10), size)
        return session

    def commit_from_a_session(self) -> None:
        session, code = self.new_session(), Words(9002).code("py", 12)
        (self.project / "work.py").write_text(code, encoding="utf-8")
        session.call("Write", {"file_path": str(self.project / "work.py"), "content": code}, "File created.", None)
        session.close()
        self.environment |= dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), session.time.isoformat())
        self.git("switch", "-c", "work")
        self.git("add", "work.py")
        self.git("commit", "-m", "Work")

    def git(self, *words: str | Path) -> None:
        self.once("git", "-c", "user.name=Sample", "-c", "user.email=sample@example.org", *words)

    def listing(self, *words: str) -> set[str]:
        return set(subprocess.check_output(["git", *words], cwd=self.project, env=self.environment, text=True).split())

    def once(self, *command: str | Path) -> Cost:
        return run([command], self.project, self.environment)

    def ssg(self, *words: str | Path) -> Cost:
        return median([self.once(self.program, *words) for _ in range(self.runs)])

    def python(self, code: str) -> Cost:
        command = (Path(self.program).with_name("python"), "-c", f"import ssg, sys; {code}", self.log)
        return median([self.once(*command) for _ in range(self.runs)])


def of_one_log(home: Home) -> Rows:
    home.once(home.program, "page", home.log, "-o", "../page.html")  # This compiles the templates.
    yield "page", home.ssg("page", home.log, "-o", "../page.html")
    yield "page --format markdown", home.ssg("page", home.log, "-o", "../page.md")
    yield "page --format embed", home.ssg("page", home.log, "--format", "embed", "-o", "../embed.html")
    yield "check PAGE", home.ssg("check", "../page.html")
    yield "outline", home.ssg("outline", home.log)
    yield "review", home.ssg("review", home.log)
    settings = home.project.with_name("share.toml")
    settings.write_text('[share]\nremote = "origin.git"\nbase_url = "https://example.org/"\n', encoding="utf-8")
    to_branch = ("--to", "pages", "--branch", "one", "--config", settings)
    yield "share --to pages", home.once(home.program, "share", home.log, *to_branch, "--omit", "thinking", "--yes")
    (link,) = home.listing("--git-dir", "../origin.git", "ls-tree", "--name-only", "one:_shared") - {"index.html"}
    yield "unshare", home.once(home.program, "unshare", link.removesuffix(".html"))
    yield "forget", home.once(home.program, "forget", home.log, "--yes")
    yield "ssg.load", home.python("ssg.load(sys.argv[1])")
    yield "ssg.load and ssg.render", home.python("ssg.render(ssg.load(sys.argv[1]))")


def of_a_site(home: Home) -> Rows:
    yield "init", home.once(home.program, "init", "../another")
    yield "theme list", home.ssg("theme", "list")
    yield "add --new, all new", home.once(home.program, "add", "--new")
    yield "add --new, nothing new", home.ssg("add", "--new")
    yield "build, first", home.once(home.program, "build")
    yield IDLE, home.ssg("build")
    yield "check", home.once(home.program, "check")
    yield "publish, first", home.once(home.program, "publish", "--yes")
    yield "publish, nothing changed", home.ssg("publish", "--yes")
    added, published = [], []
    for _ in range(home.runs):
        log = home.new_session().close()
        added.append(home.once(home.program, "add", "--new"))
        published.append(home.once(home.program, "publish", "--yes"))
    yield "add --new, one new", median(added)
    yield "publish, one new", median(published)
    yield "page --match", home.ssg("page", "--match", log.stem, "-o", "../found.html")
    home.commit_from_a_session()
    yield "page --change", home.ssg("page", "--change", "-o", "../change.html")
    yield "why", home.ssg("why", "work.py:1")


def main() -> None:
    groups = {"log": of_one_log, "site": of_a_site}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=groups, help="the commands that take one log, or those of a site")
    parser.add_argument("--scales", type=int, nargs="+", default=[1, 10], help="the sizes, in usual ones")
    parser.add_argument("--runs", type=int, default=3, help="of each command that can be repeated")
    parser.add_argument("--program", default=str(Path(sys.executable).with_name("ssg")))
    options = parser.parse_args()
    is_past_bound = False
    for scale in options.scales:
        print(f"A log of {LOG_BYTES * scale / 1e6:.1f} MB, and {SESSIONS * scale:,} sessions")
        costs: dict[str, Cost] = {}
        with tempfile.TemporaryDirectory() as folder:
            home = Home(Path(folder), options.program, scale, options.runs)
            for group in [options.only] if options.only else groups:
                for name, cost in groups[group](home):
                    costs[name] = cost
                    print(f"  {name:28}{cost.cpu:7.2f} s{cost.megabytes:6.0f} MB", flush=True)
        for name, bound in BOUNDS.items():
            if name in costs:
                ratio = costs[name].cpu / costs[IDLE].cpu
                is_past_bound |= ratio > bound
                print(f"  {name}: {ratio:.1f} idle builds, at most {bound}")
    sys.exit(is_past_bound)


if __name__ == "__main__":
    main()

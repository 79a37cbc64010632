"""Reading a repository. Nothing here changes it, reads its index, or runs a program that its settings name."""

import codecs
import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from ssg.errors import UsageError
from ssg.model import FileChange, Hunk
from ssg.model.patch import Commit, Patch

MOST_COMMITS = 1_000
MOST_LINES = 200_000

_OPTIONS = ("--no-pager", "--literal-pathspecs", "-c", "core.fsmonitor=false", "-c", "diff.suppressBlankEmpty=false")
# With no protocol allowed, a git too old to know GIT_NO_LAZY_FETCH cannot fetch what a partial clone lacks either.
_ENVIRONMENT = {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "", "LC_ALL": "C"}
_DIFF = ("diff-tree", "-r", "-M", "--no-ext-diff", "--no-textconv", "--no-color", "--submodule=short")
_DEFAULT_BRANCHES = ("upstream/HEAD", "origin/HEAD", "origin/main", "origin/master", "main", "master", "trunk")
_HUNK = re.compile(r"^@@ -(\d+)(?:,\d+)? \+(\d+)(?:,\d+)? @@.*\n", re.MULTILINE)
_SHALLOW = "This clone is shallow, and lacks {}. Run `git fetch --unshallow`; in GitHub Actions, set `fetch-depth: 0`."


class Range(NamedTuple):
    base: str
    """Empty if the range starts with the repository's first commit."""
    head: str
    branch: str = ""


class Origin(NamedTuple):
    """One line of a file, with the commit that brought it and the file's path there."""

    text: str
    commit: Commit | None
    """None if it is older than the range."""
    path: str = ""


class Repository:
    def __init__(self, folder: Path) -> None:
        self.root = folder
        if not (program := shutil.which("git")):
            raise UsageError("git is not installed, or not on PATH. Install it, and run the command again.")
        self._program = program
        found = self._run("rev-parse", "--show-toplevel")
        if found.returncode:
            said = found.stderr.decode(errors="replace").strip().partition("\n")[0]
            raise UsageError(f"is not in a git repository ({said}). Run this in the project's checkout.", folder)
        self.root = Path(os.fsdecode(found.stdout.removesuffix(b"\n")))

    def range(self, text: str) -> Range:
        """`A..B` is B since it left A, and one revision is that commit alone. Nothing means the current branch."""
        if not text:
            return self._branch_range()
        start, dots, end = (*re.split(r"(\.\.\.?)", text, maxsplit=1), "", "")[:3]
        if not dots:
            head = self.commit_id(start)
            if self._lacks_parent(head):
                raise UsageError(_SHALLOW.format(f"the commit before {text}"))
            return Range(self._ask("rev-parse", "--verify", "--quiet", f"{head}^"), head)
        head = self.commit_id(end or "HEAD")
        base = self._merge_base(self.commit_id(start or "HEAD"), head)
        if base == head:
            raise UsageError(f"The range {text} has no commits. The older end comes first, as in main..HEAD.")
        return Range(base, head, self._branch_name(end or "HEAD"))

    def commit_id(self, name: str) -> str:
        if found := self._ask("rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}"):
            return found
        if self._is_shallow():
            raise UsageError(_SHALLOW.format(f"'{name}', if there is such a commit"))
        raise UsageError(f"'{name}' names no commit in this repository. Give a commit, or a range such as main..HEAD.")

    def patch(self, range: Range) -> Patch:
        commits = self.commits(f"--max-count={MOST_COMMITS + 1}", *_revisions(range))
        if len(commits) > MOST_COMMITS:
            raise UsageError(f"The range has over {MOST_COMMITS:,} commits. Name a shorter one: --change A..B.")
        ends = (range.base or self._read("hash-object", "-t", "tree", "--stdin").strip(), range.head)
        raw, _, diff = self._read(*_DIFF, "-z", "--raw", "-p", *ends).partition("\0\0")
        if diff.count("\n") > MOST_LINES:
            raise UsageError(f"The diff has over {MOST_LINES:,} lines. Name a shorter range: --change A..B.")
        return Patch(commits=commits, files=tuple(_files(raw, diff)), branch=range.branch)

    def commits(self, *revisions: str) -> tuple[Commit, ...]:
        """Oldest first."""
        listed = self._read("rev-list", "--topo-order", "--reverse", "--format=%at %ct %s", *revisions, "--")
        return tuple(
            Commit(hash=hash, subject=subject, authored=_time(authored), committed=_time(committed))
            for hash, authored, committed, subject in re.findall(r"(?m)^commit (\w+)\n(\d*) (\d*) (.*)", listed)
        )

    def blame(self, range: Range, path: str) -> list[Origin]:
        """Each line of a file as the range leaves it."""
        options = ("--line-porcelain", "--root", "--no-textconv", "--no-ignore-revs-file")
        origins: list[Origin] = []
        commits: dict[str, Commit] = {}
        fields: dict[str, str] = {}
        for line in self._read("blame", *options, *_revisions(range), "--", path).split("\n"):
            if not line.startswith("\t"):
                name, _, value = line.partition(" ")
                fields[name] = value
                continue
            hash = next(iter(fields))
            if hash not in commits and "boundary" not in fields:
                times = {"authored": _time(fields["author-time"]), "committed": _time(fields["committer-time"])}
                commits[hash] = Commit(hash=hash, subject=fields["summary"], **times)
            origins.append(Origin(line[1:].removesuffix("\r"), commits.get(hash), _unquoted(fields["filename"])))
            fields = {}
        return origins

    def has_file(self, commit: str, path: str) -> bool:
        return self._ask("ls-tree", commit, "--", path).split()[1:2] == ["blob"]

    def require_history_of(self, commit: Commit) -> None:
        """In a shallow clone, the oldest commit seems to have brought every line."""
        if self._lacks_parent(commit.hash):
            raise UsageError(_SHALLOW.format("the commits that brought these lines"))

    def _branch_range(self) -> Range:
        head, branch = self.commit_id("HEAD"), self._branch_name("HEAD")
        names = [name for name in _DEFAULT_BRANCHES if self._ask("rev-parse", "--verify", "--quiet", name)]
        if not names:
            if self._is_shallow():
                raise UsageError(_SHALLOW.format("the default branch"))
            raise UsageError("Found no default branch, such as main. Name a range: --change BRANCH..HEAD.")
        # On the default branch itself, what is not pushed yet is the change. Elsewhere the nearest fork counts.
        others = [name for name in names if name != branch] or names
        base = self._merge_base(head, *others)
        if base == head and self._is_shallow():
            raise UsageError(_SHALLOW.format("the commit at which this branch left the default branch"))
        if base == head:
            advice = "Commit the work on a branch, or name a range, such as --change HEAD~3..HEAD."
            raise UsageError(f"{branch or 'HEAD'} has no commits that the default branch lacks. {advice}")
        return Range(base, head, branch)

    def _merge_base(self, *commits: str) -> str:
        if base := self._ask("merge-base", *commits):
            return base
        if self._is_shallow():
            raise UsageError(_SHALLOW.format("the commit at which the change starts"))
        raise UsageError("The two ends of the range have no commit in common. Name another: --change A..B.")

    def _branch_name(self, name: str) -> str:
        full = self._ask("rev-parse", "--verify", "--quiet", "--symbolic-full-name", "--end-of-options", name)
        return re.sub(r"^refs/(?:heads|remotes/[^/]+)/", "", full) if re.match("refs/(heads|remotes)/", full) else ""

    def _is_shallow(self) -> bool:
        return self._ask("rev-parse", "--is-shallow-repository") == "true"

    def _lacks_parent(self, commit: str) -> bool:
        names_one = "\nparent " in self._read("cat-file", "commit", commit).partition("\n\n")[0]
        return names_one and not self._ask("rev-parse", "--verify", "--quiet", f"{commit}^")

    def _ask(self, *arguments: str) -> str:
        """The answer, or nothing if git has none."""
        done = self._run(*arguments)
        return "" if done.returncode else done.stdout.decode(errors="replace").strip()

    def _read(self, *arguments: str) -> str:
        done = self._run(*arguments)
        if done.returncode:
            said = " ".join(done.stderr.decode(errors="replace").split())[-300:]
            advice = "If this is a partial clone, `git log -p` on these commits fetches what it lacks."
            raise UsageError(f"git cannot read the change ({said}). {advice}", self.root)
        return done.stdout.decode(errors="replace")

    def _run(self, *arguments: str) -> subprocess.CompletedProcess[bytes]:
        command, environment = [self._program, *_OPTIONS, *arguments], os.environ | _ENVIRONMENT
        return subprocess.run(command, input=b"", capture_output=True, cwd=self.root, env=environment, check=False)


def _revisions(range: Range) -> list[str]:
    return [range.head, f"^{range.base}"] if range.base else [range.head]


def _files(raw: str, diff: str) -> Iterator[FileChange]:
    """`raw` names the files exactly, and `diff` has a section for each in the same order."""
    fields, sections = iter(raw.split("\0")), iter(re.split(r"(?m)^diff --git ", diff)[1:])
    for modes in filter(None, fields):
        status, path, section = modes.split()[-1][0], next(fields), next(sections)
        hunks = list(_hunks(section))
        if status == "T":  # A file that became a link, or the reverse, is deleted in one section and added in the next.
            hunks += _hunks(next(sections))
        signs = [line[:1] for hunk in hunks for line in hunk.text.split("\n")]
        yield FileChange(
            path=path,
            action="add" if status == "A" else "delete" if status == "D" else "update",
            moved_to=next(fields) if status == "R" else "",
            hunks=tuple(hunks),
            added=signs.count("+"),
            removed=signs.count("-"),
        )


def _hunks(section: str) -> Iterator[Hunk]:
    parts = _HUNK.split(section)[1:]
    for old, new, body in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        lines = (line.removesuffix("\r") for line in body.split("\n") if line.startswith((" ", "+", "-")))
        yield Hunk(text="\n".join(lines), old_start=int(old), new_start=int(new))


def _time(seconds: str) -> datetime:
    return datetime.fromtimestamp(min(int(seconds or 0), 2**34), UTC)


def _unquoted(path: str) -> str:
    """Git writes an unusual path as C would."""
    if not path.startswith('"'):
        return path
    return codecs.decode(path[1:-1].encode(), "unicode_escape").encode("latin-1").decode(errors="replace")

"""The files whose lines are to be explained, as the matching needs them."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby

from ssg.change.git import Origin, Range, Repository
from ssg.model import FileChange
from ssg.model.patch import Commit, DiffLine, Patch, is_lock_file, key_of, lines_of, path_of, says_something


@dataclass(eq=False)
class Target:
    """One file. Those of its lines that have a commit are to be explained."""

    path: str
    lines: list[Origin]
    names: set[str]
    """Every path that it has had."""
    removed: list[str] = field(default_factory=list)
    removals: list[list[DiffLine]] = field(default_factory=list)
    """The runs of removed lines that nothing took the place of."""
    is_deleted: bool = False

    @cached_property
    def filled(self) -> list[int]:
        """The indexes of the lines that are not blank. Formatters add and remove the others."""
        return [index for index, key in enumerate(self.keys) if key]

    @cached_property
    def keys(self) -> list[str]:
        return [key_of(line.text) for line in self.lines]

    @cached_property
    def new_keys(self) -> set[str]:
        """Of the lines that say something that the file did not say before. Only these point to an author."""
        old = {key for key, line in zip(self.keys, self.lines, strict=True) if not line.commit}
        said = {key for key, line in zip(self.keys, self.lines, strict=True) if says_something(line.text)}
        return said - old - set(map(key_of, self.removed))

    @cached_property
    def counts(self) -> Counter[str]:
        return Counter(self.keys)


def targets_of(repository: Repository, range: Range, patch: Patch) -> list[Target]:
    """One for each file of the patch, in its order."""

    def target(change: FileChange) -> Target:
        path = path_of(change)
        # A submodule has no lines, and a name that is not UTF-8 cannot be given back to git.
        has_lines = change.added and "+Subproject commit " not in change.hunks[-1].text and "\ufffd" not in path
        blamed = repository.blame(range, path) if has_lines and not is_lock_file(path) else []
        return target_of(change, blamed, patch.commits[-1])

    with ThreadPoolExecutor(4) as threads:
        return list(threads.map(target, patch.files))


def target_of(change: FileChange, blamed: list[Origin], last: Commit) -> Target:
    """Where the diff and the blame disagree on which of two like lines is the new one, the diff is followed."""
    diff = [line for hunk in change.hunks for line in lines_of(hunk)]
    added = {line.new for line in diff if line.sign == "+"}
    lines = [
        origin._replace(commit=(origin.commit or last) if number in added else None)
        for number, origin in enumerate(blamed, 1)
    ]
    runs = (list(run) for is_changed, run in groupby(diff, lambda line: line.sign != " ") if is_changed)
    return Target(
        path=path_of(change),
        lines=lines,
        names={change.path, path_of(change), *(line.path for line in lines if line.commit)},
        removed=[line.text for line in diff if line.sign == "-"],
        removals=[run for run in runs if run[-1].sign == "-" and not is_lock_file(change.path)],
        is_deleted=change.action == "delete",
    )

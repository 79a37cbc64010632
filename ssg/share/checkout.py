"""What one checkout of a site has seen of its Pages branch, which keeps no history to tell that by."""

import os
from contextlib import suppress
from pathlib import Path

import msgspec

from ssg.share.branch import Branch, Files
from ssg.share.programs import Result, run
from ssg.system.data import data_folder, private_file
from ssg.system.stamps import name_digest


class Checkout:
    """The site whose logs are in `content`, as it is published to `branch`."""

    def __init__(self, content: Path, branch: Branch) -> None:
        self._folder = content if content.is_dir() else content.parent
        self._name = f"published-{name_digest(f'{content.resolve()} {branch.place}')}.json"
        self.last_published: dict[str, list[str]] | None = None
        """The id of each file as it was pushed from here, or two while a push is in doubt. An empty one is no file."""
        with suppress(FileNotFoundError, msgspec.DecodeError):
            self.last_published = msgspec.json.decode(
                (data_folder() / self._name).read_bytes(), type=dict[str, list[str]]
            )

    def commit(self) -> str:
        """The commit that the content is at. Empty if it has changes that no other checkout could have."""
        status = self._git("-c", "core.fsmonitor=false", "--no-optional-locks", "status", "--porcelain", "--", ".")
        is_tracked = bool(self._git("ls-files", "--", ".").output)
        head = self._git("rev-parse", "--verify", "--quiet", "HEAD").output.decode().strip()
        return head if is_tracked and not (status.status or status.output) else ""

    def contains(self, commit: object) -> bool:
        """Whether this checkout's history has the commit from which the site was published."""
        is_id = isinstance(commit, str) and commit.isalnum()
        return is_id and not self._git("merge-base", "--is-ancestor", str(commit), "HEAD").status

    def note_pushing(self, files: Files) -> None:
        """If the command is stopped now, the branch has either these files or the last ones."""
        last = self.last_published or {}
        new = {path: files[path].id if path in files else "" for path in last.keys() | files.keys()}
        self._save({path: [*last.get(path, [""]), id] for path, id in new.items()})

    def note_published(self, files: Files) -> None:
        self._save({path: [file.id] for path, file in files.items()})

    def _save(self, ids: dict[str, list[str]]) -> None:
        private_file(self._name).write_bytes(msgspec.json.encode(ids))

    def _git(self, *args: str) -> Result:
        return run("git", args, env=os.environ, cwd=self._folder)

"""The Pages branch: always one commit with no parent, replaced whole, and only if nobody else got there first."""

import hashlib
import json
import os
import random
import re
import time
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from ssg.share.errors import ShareError, UnconfirmedError
from ssg.share.mirror import Mirror
from ssg.share.programs import Result
from ssg.share.remote import ALIAS, Remote, github_repository

SHARED = "_shared/"
"""The folder of single pages. No URL in a site starts with an underscore."""

MARKER = ".ssg-branch"
_VERSION = 1
_ATTEMPTS = 8
_ADVICE = {
    r"GH001|exceeds|too large|HTTP 413": "It is too big for the host. Leave out images or large logs",
    r"authentication failed|permission denied|permission to|could not read (username|password)|error: 40[13]": (
        "Check that `git push` works for you there (for GitHub, `gh auth setup-git` sets it up)"
    ),
    r"not found|does not appear to be a git repository": "Check the remote's URL, and that you have access to it",
    r"could not resolve|couldn't connect|failed to connect|connection|timed out|unreachable": "Check the network",
    r"rejected|denying|declined": (
        "The branch must allow forced pushes. Change its protection, or choose another with --branch"
    ),
}


class File(NamedTuple):
    id: str
    size: int
    mode: str = "100644"


Files = Mapping[str, File]


class Tip(NamedTuple):
    commit: str
    """Empty if there is no such branch."""
    files: Files
    has_history: bool = False


class Branch:
    """A branch of the remote with this name, URL or path, as git would find it in `folder`."""

    def __init__(self, remote: str = "origin", name: str = "gh-pages", *, folder: Path = Path()) -> None:
        self.remote, self.name, self._ref = Remote(remote, folder), name, f"refs/heads/{name}"
        if name.startswith("-") or self.remote.git("check-ref-format", self._ref).status:
            raise ShareError(f"'{name}' cannot be the name of a branch. Choose another, such as gh-pages.")

    def __str__(self) -> str:
        return f"the branch {self.name} of {self.remote.url}"

    @property
    def place(self) -> str:
        """Its name in the list of shares, which is the same over SSH and HTTPS."""
        repository = github_repository(self.remote.url).lower()
        return f"{f'github.com/{repository}' if repository else self.remote.url} {self.name}"

    @cached_property
    def tip(self) -> Tip:
        """The branch as last seen."""
        Mirror(self.remote, self.place).restore()
        return self._fetch()

    def read(self, file: File) -> str:
        return self.remote.ask("cat-file", "blob", file.id).decode("utf-8-sig", "replace")

    def store(self, contents: Iterable[tuple[str, bytes]]) -> dict[str, File]:
        """Keep these bytes, exactly as they are, for a later `update`."""
        files, held = {}, {file.id for file in self.tip.files.values()}
        with (self.remote.scratch / "blobs").open("w+b") as stream:
            for path, data in contents:
                digest = hashlib.sha1(b"blob %d\0" % len(data) + data, usedforsecurity=False).hexdigest()
                files[path] = File(digest, len(data))
                if digest not in held:
                    stream.write(b"blob\ndata %d\n" % len(data) + data + b"\n")
            stream.seek(0)
            self.remote.ask("fast-import", "--quiet", input=stream)
        return files

    def marker(self, files: Files) -> dict[str, Any]:
        """What the marker among these files says."""
        return json.loads(self.read(files[MARKER])) if MARKER in files else {}

    def store_marker(self, facts: dict[str, Any]) -> dict[str, File]:
        return self.store([(MARKER, json.dumps({"ssg": _VERSION, "branch": self.name, **facts}).encode())])

    def update(self, change: Callable[[Files], Files]) -> bool:
        """Give the branch the files that `change` makes of its present ones. False if it already had just those.

        If someone else pushes first, `change` is asked again about what they left.
        """
        has_pushed = self._update(change)
        Mirror(self.remote, self.place).keep(self.tip.commit)
        return has_pushed

    def _update(self, change: Callable[[Files], Files]) -> bool:
        first_marker = self.store_marker({"files": []})
        # The blank index keeps a server that lists folders from giving away the names.
        fixed = self.store([(".nojekyll", b""), (f"{SHARED}index.html", b"")])
        self.tip = self._fetch(self.tip)
        for attempt in range(_ATTEMPTS):
            before = self.tip
            files = {**first_marker, **change(before.files), **fixed}
            if files == before.files and not before.has_history:
                return False
            commit = self._commit(files)
            push = self._push(commit, before.commit)
            if not push.status:
                self.tip = Tip(commit, files)
                return True
            time.sleep(random.uniform(0, 0.1 * 2**attempt))
            try:
                self.tip = self._fetch()
            except ShareError as error:
                raise UnconfirmedError(f"{error} The push was made whole or not at all.") from error
            if self.tip.commit == commit:
                return True
            if self.tip.commit == before.commit:
                raise _failure(f"The push to {self} was refused, and nothing changed", push)
        raise ShareError(f"Others keep pushing to {self}, so nothing was changed. Run the command again.")

    def _fetch(self, known: Tip | None = None) -> Tip:
        options = ["--quiet", "--depth=1", "--no-tags", "--no-recurse-submodules"]
        fetch = self.remote.git("fetch", *options, ALIAS, f"+{self._ref}:refs/ssg/theirs")
        if fetch.status and "couldn't find remote ref" in fetch.complaint.lower():
            return Tip("", {})
        if fetch.status:
            raise _failure(f"git cannot read {self.remote.url}", fetch)
        commit = self.remote.ask("rev-parse", "refs/ssg/theirs").decode().strip()
        if known and known.commit == commit:
            return known
        files = {}
        for entry in self.remote.ask("ls-tree", "-r", "-l", "-z", "--full-tree", commit).split(b"\0")[:-1]:
            facts, _, path = os.fsdecode(entry).partition("\t")
            mode, _, digest, size = facts.split()
            files[path] = File(digest, int(size) if size.isdigit() else 0, mode)
        self._require_ours(files)
        headers = self.remote.ask("cat-file", "commit", commit).partition(b"\n\n")[0]
        return Tip(commit, files, b"\nparent " in headers)

    def _require_ours(self, files: Files) -> None:
        """The marker names its branch, so that merging it into another does not make that one ours."""
        try:
            marker = self.marker(files)
            if marker["ssg"] > _VERSION:
                raise ShareError(f"A newer ssg made {self}. Upgrade ssg to change it.")
            ours = marker["branch"] == self.name
        except (KeyError, TypeError, ValueError):
            ours = False
        if not ours:
            advice = "Choose another with --branch, or delete that one if nothing on it is needed."
            raise ShareError(f"ssg did not make {self}, and would wipe its history, so it is left as it is. {advice}")

    def _commit(self, files: Files) -> str:
        """Made by fast-import, which knows nothing of filters, ignore files, hooks, signing or the user's name."""
        head = f"reset refs/ssg/ours\ncommit refs/ssg/ours\ncommitter ssg <ssg@localhost> {int(time.time())} +0000\n"
        entries = (f"M {file.mode} {file.id} {_quoted(path)}\n" for path, file in files.items())
        stream = "".join([head, "data <<END\nPublish with ssg\nEND\n", *entries])
        self.remote.ask("fast-import", "--quiet", "--force", input=os.fsencode(stream))
        return self.remote.ask("rev-parse", "refs/ssg/ours").decode().strip()

    def _push(self, commit: str, expected: str) -> Result:
        options = ["--quiet", "--no-verify", "--no-signed", "--no-follow-tags", "--recurse-submodules=no"]
        lease = f"--force-with-lease={self._ref}:{expected}"
        return self.remote.git("push", *options, lease, ALIAS, f"{commit}:{self._ref}")


def _quoted(path: str) -> str:
    return '"' + re.sub(r'["\\\n]', lambda found: f"\\{ord(found[0]):03o}", path) + '"'


def _failure(what: str, result: Result) -> ShareError:
    fitting = (advice for signs, advice in _ADVICE.items() if re.search(signs, result.complaint, re.IGNORECASE))
    return ShareError(f"{what} ({result.complaint}). {next(fitting, 'Put that right')}, and run the command again.")

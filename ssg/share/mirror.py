"""A branch as it was last left, in the cache, so that git need not download all of it again.

It holds that one commit and nothing older. Git still asks the remote, and fetches whatever differs.
"""

import shutil
from contextlib import suppress

from ssg.share.remote import Remote
from ssg.system.cache import cache_folder
from ssg.system.stamps import name_digest


class Mirror:
    """Of the branch at `place`. One that is missing or cannot be written only costs time."""

    def __init__(self, remote: Remote, place: str) -> None:
        self._remote, self._folder = remote, cache_folder("branches").absolute() / name_digest(place)

    def restore(self) -> None:
        """Give the scratch repository a copy."""
        with suppress(OSError):
            for kept in self._folder.iterdir():
                shutil.copytree(kept, self._remote.scratch / "git/objects/pack", dirs_exist_ok=True)
                self._remote.git("update-ref", "refs/ssg/kept", kept.name)

    def keep(self, commit: str) -> None:
        if not (kept := self._folder / commit).is_dir():
            shutil.rmtree(self._folder, ignore_errors=True)
            with suppress(OSError):
                kept.mkdir(parents=True)
                options = ["--quiet", "--revs", "--window=0"]
                self._remote.git("pack-objects", *options, str(kept / "pack"), input=f"{commit}\n".encode())

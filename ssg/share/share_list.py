"""The list of what is out. It is the user's data: a file that cannot be understood is never written over."""

import datetime as dt
import os
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec

from ssg.settings import DestinationKind
from ssg.share.errors import ShareError
from ssg.system.data import data_folder, private_folder
from ssg.system.files import locked, patiently
from ssg.system.stamps import name_digest

_VERSION = 1


class Share(msgspec.Struct, frozen=True, kw_only=True):
    """One conversation at one destination."""

    name: str
    """Random, chosen before anything is sent, and sent along, so that an interrupted share can be found."""
    key: str
    """The caller's name for the conversation."""
    kind: DestinationKind
    place: str
    """The account, the pull request, the remote and branch, or the bucket."""
    link: str = ""
    """Empty until the host has confirmed the first version. A signed link is a credential, and lacks its query here."""
    title: str = ""
    time: dt.datetime
    record: Any = None
    """The caller's account of what was sent. None if that is not known."""
    pending: bool = False
    """Whether the host has yet to confirm the last version."""
    route: dict[str, str] = {}
    """What it takes to reach the place again from any folder. A comment's page has that `comment`'s place too."""

    @property
    def handle(self) -> str:
        """What to give `ssg unshare`."""
        return self.link or self.name


class _Versioned(msgspec.Struct):
    ssg: int


class _Stored(_Versioned):
    shares: list[Share]


def list_file() -> Path:
    return data_folder() / "shares.json"


@contextmanager
def one_at_a_time(conversation: str, on_wait: Callable[[], None]) -> Iterator[None]:
    """Two commands that share one conversation take turns, so that the second finds the first one's link."""
    with locked(private_folder(), on_wait, f"sharing-{name_digest(conversation)}.lock"):
        yield


def shares() -> list[Share]:
    """All that is out, oldest first."""
    file = list_file()
    try:
        text = file.read_text(encoding="utf-8-sig")
        if msgspec.json.decode(text, type=_Versioned).ssg > _VERSION:
            raise ShareError("the list of shares was written by a newer ssg. Upgrade ssg to use it.", file)
        return msgspec.json.decode(text, type=_Stored).shares
    except FileNotFoundError:
        return []
    except OSError as error:
        raise ShareError(f"the list of shares cannot be read: {error.strerror}. Put that right.", file) from error
    except (msgspec.DecodeError, UnicodeError) as error:
        advice = "Mend it, or move it away to start a new list; `ssg unshare` works without it."
        raise ShareError(f"the list of shares is damaged ({error}). {advice}", file) from error


def amend(*put: Share, drop: Collection[str] = ()) -> None:
    """Add or replace some entries, and drop others by name, in one step."""
    from filelock import FileLock

    file = list_file()
    draft = file.with_suffix(".new")
    leaving = {*drop, *(share.name for share in put)}
    try:
        private_folder()
        with FileLock(file.with_suffix(".lock")):
            kept = [share for share in shares() if share.name not in leaving]
            data = msgspec.json.encode(_Stored(_VERSION, sorted([*kept, *put], key=lambda share: share.time)))
            with open(draft, "wb", opener=lambda path, flags: os.open(path, flags, 0o600)) as stream:
                stream.write(msgspec.json.format(data) + b"\n")
                stream.flush()
                os.fsync(stream.fileno())
            patiently(os.replace, draft, file)
    except OSError as error:
        advice = "Put that right, and run the command again."
        raise ShareError(f"the list of shares cannot be written: {error.strerror}. {advice}", file) from error

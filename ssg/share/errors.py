"""What can go wrong on the way to a host."""

from collections.abc import Iterator
from contextlib import contextmanager

from ssg.errors import SsgError


class ShareError(SsgError):
    """Something could not be sent or removed."""


class NotFoundError(ShareError):
    """A host's reply both for what is not there and for what this login may not see."""


class UnconfirmedError(ShareError):
    """A change was asked of the host, and there is no telling whether it was made."""


class StoppedError(UnconfirmedError):
    """The user pressed Ctrl-C while a change was on its way."""

    status = 130


@contextmanager
def stoppable() -> Iterator[None]:
    """Say what Ctrl-C leaves behind. Each change to a host is one request or one push."""
    try:
        yield
    except KeyboardInterrupt:
        raise StoppedError(
            "Stopped half way. The host has either the whole change or none of it. Run the command again to finish."
        ) from None

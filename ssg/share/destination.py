"""What every destination can do."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, NamedTuple

from ssg.settings import DestinationKind
from ssg.share.errors import ShareError
from ssg.share.share_list import Share

NAME_BYTES = 16
NAME_PATTERN = f"[0-9a-f]{{{NAME_BYTES * 2}}}"


@dataclass(frozen=True, slots=True)
class Parcel:
    """One conversation, ready to leave. All text in it is already redacted."""

    title: str
    markdown: str = ""
    html: str = ""
    record: Any = None
    """Any JSON value. It stays on this machine, and comes back as `Share.record`."""
    note: str = ""
    """One word of Base64. A destination that can find a share without the list keeps it there."""


@dataclass(frozen=True, slots=True)
class Outlook:
    """What the user should know before anything leaves."""

    where: str
    """A phrase to follow "to"."""
    audience: str
    """Sentences on who could then see it."""
    keeps_revisions: bool
    """Whether readers can open earlier versions after an update."""
    max_chars: int | None = None
    """The most Markdown that fits."""
    max_bytes: int | None = None
    """The most that one file may hold."""
    notes: tuple[str, ...] = ()
    is_public: bool | None = None
    """Whether it is open to all the world, where that is known."""
    is_brief: bool = False
    """Whether the link may stop working sooner than the user asked."""


class Location(NamedTuple):
    """Where a share is on its host."""

    name: str
    link: str
    note: str = ""
    """That of the last `Parcel`, if the destination keeps it."""


class Destination(ABC):
    """A place for shares. Making one may ask the host questions; only `put` and `delete` change anything."""

    kind: ClassVar[DestinationKind]
    formats: tuple[Literal["markdown", "html"], ...]
    """The fields of a `Parcel` that it needs."""
    remains: ClassVar[str]
    """What may be left after a share is deleted."""
    place: str
    route: dict[str, str]
    notes: tuple[str, ...] = ()
    """What the user should know of how it was chosen."""
    page: "Destination | None" = None
    """Of a comment: where the full page goes, to which it links."""
    linked_page: str = ""
    """Of a comment: the link in the one that was last found or deleted."""

    @abstractmethod
    def look(self) -> Outlook:
        """Say where a share would go, and who could see it."""

    @abstractmethod
    def find(self, key: str, listed: Share | None) -> Location | None:
        """The earlier share of this conversation, if the host still has it."""

    @abstractmethod
    def put(self, share: Share, parcel: Parcel) -> str:
        """Send `parcel` in one step, over `share.link` if there is one, and return the link."""

    @abstractmethod
    def delete(self, location: Location) -> bool:
        """Remove a share, known by its name or its link. False if it was not there."""

    def link_to_print(self, share: Share) -> str:
        return share.link

    def afterword(self) -> str:
        """A sentence on when the link that was just made works, unless that is from now on."""
        return ""


def file_of(name: str) -> str:
    return f"{name}.html"


def check_fit(parcel: Parcel, destination: Destination, outlook: Outlook) -> None:
    """Refuse what the host would."""
    advice = "Share less, with --turns or --omit, or choose another destination with --to."
    if "markdown" in destination.formats and outlook.max_chars and len(parcel.markdown) > outlook.max_chars:
        sizes = f"{len(parcel.markdown):,} characters, and {outlook.max_chars:,} fit"
        raise ShareError(f"Too big for {outlook.where}: it has {sizes}. {advice}")
    for format in destination.formats:
        text: str = getattr(parcel, format)
        if not text.strip():
            raise ShareError("There is nothing to share: the page is empty. Check what the settings leave out.")
        if outlook.max_bytes and (size := len(text.encode())) > outlook.max_bytes:
            sizes = f"{size:,} bytes, and {outlook.max_bytes:,} fit"
            raise ShareError(f"Too big for {outlook.where}: the {format} file has {sizes}. {advice}")

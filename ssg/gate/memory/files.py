"""The settings files that speak of a conversation, wherever they lie."""

from collections.abc import Collection
from contextlib import suppress
from itertools import islice
from pathlib import Path

from ssg.errors import SettingsError, SourceError
from ssg.gate.copies import Copy
from ssg.gate.cuts import turns_of
from ssg.gate.fingerprint import Fingerprint
from ssg.gate.memory.records import Place
from ssg.gate.receipt import is_untouched, read_receipt
from ssg.model import Transcript
from ssg.model.places import gap, numbered
from ssg.readers import SOURCE_SUFFIXES, read
from ssg.settings import SITE_FILE, PageSettings, read_toml
from ssg.settings.parsing import key_of
from ssg.system.stamps import digest

_WITHHOLDING = {"draft", "omit", "omit_turns", "turns", "cut", "redact"}


def site_files(place: Place) -> list[Path]:
    """The settings of the site in which a copy lies, and those that it was stored under."""
    folder = Path(place.folder)
    files = (folder.parent / SITE_FILE, folder / SITE_FILE, Path(place.site_file))
    return [file for file in dict.fromkeys(files) if file.is_file()]


def withholds(file: Path) -> bool:
    """Whether a TOML file is a page's, and keeps something back. Other tools keep theirs beside logs too."""
    try:
        keys = set(map(key_of, read_toml(file)[0]))
    except SettingsError:
        return False
    return file.name != SITE_FILE and bool(keys & _WITHHOLDING) and keys <= set(PageSettings.__struct_fields__)


def logs_of(settings: Path) -> list[Path]:
    """The logs that a page's settings file is named after, in any format."""
    named = (file for file in settings.parent.iterdir() if file.name.startswith(f"{settings.stem}."))
    return [file for file in named if file.suffix.lower() in (*SOURCE_SUFFIXES, ".md", ".txt")]


def logs_with_settings(folder: Path) -> list[Path]:
    """Those in a folder that keep something back."""
    return [log for file in folder.glob("*.toml") if withholds(file) for log in logs_of(file)]


def fingerprints_in(log: Path) -> list[Fingerprint] | None:
    """Those of the conversations that a file holds now. None if it is gone or cannot be read."""
    if receipt := read_receipt(log):
        return [Fingerprint.at(receipt, has_id=True)]
    with suppress(SourceError, OSError):
        return list(map(Fingerprint.of, read(log).transcripts))
    return None


def turns_in(file: Path, cuts: Collection[str]) -> dict[str, int]:
    """The turn of each of these cuts, in a log or a copy that holds one conversation."""
    transcript = only_conversation(file)
    return turns_of(cuts, transcript) if transcript else {}


def turns_of_lost_cuts(copy: Path, cuts: Collection[str], transcript: Transcript) -> dict[str, set[int]]:
    """For each cut of a copy whose anchor the log no longer gives, the turns in which the thing may now be.

    A turn is known again by the anchors of its messages, so one that was rewound is not taken for its successor.
    """
    lost = set(cuts) - turns_of(cuts, transcript).keys()
    if not (lost and (stored := only_conversation(copy))):
        return {}
    turn_now = {message.id: turn for turn, message in numbered(transcript.messages) if turn and not gap(message)}
    successors: dict[int, set[int]] = {}
    for turn, message in numbered(stored.messages):
        if message.id in turn_now:
            successors.setdefault(turn, set()).add(turn_now[message.id])
    return {anchor: successors[turn] for anchor, turn in turns_of(lost, stored).items() if turn in successors}


def edit_of(copy: Copy) -> str:
    """A digest of a copy that was edited by hand, and nothing for any other."""
    return "" if is_untouched(*copy) else digest(copy.file.read_bytes())


def only_conversation(log: Path) -> Transcript | None:
    """The one in a session's log or a copy. None for an export, or a file that cannot be read."""
    with suppress(SourceError, OSError):
        found = list(islice(read(log).transcripts, 2))
        return found[0] if len(found) == 1 else None
    return None

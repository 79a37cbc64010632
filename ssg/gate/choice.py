"""Which of a file's conversations are wanted."""

from collections.abc import Sequence

from ssg.gate.names import title_of
from ssg.model import Transcript


class Choice:
    """Those with one of `words` in the title or as the id, those with one of `ids`, or `everything`.

    With none of these it is false, and takes all. With `both`, a word and an id must agree.
    It remembers which words and ids it has met.
    """

    def __init__(
        self, words: Sequence[str] = (), ids: Sequence[str] = (), everything: bool = False, *, both: bool = False
    ) -> None:
        self._words, self._ids, self._everything = words, ids, everything
        self._both = both and bool(words and ids)
        self._met: set[str] = set()

    @classmethod
    def listed(cls, conversations: Sequence[str]) -> "Choice":
        """What the `conversations` setting says."""
        words = [word for word in conversations if word.lower() != "all"]
        return cls(words, everything=len(words) < len(conversations))

    def __bool__(self) -> bool:
        return bool(self._words or self._ids or self._everything)

    @property
    def narrows(self) -> bool:
        """Whether it may pass over a conversation."""
        return bool(self) and not self._everything

    @property
    def texts(self) -> list[str]:
        """A conversation that it takes has one of these in its title or id. Empty if it takes all."""
        return [] if self._everything else [*self._words, *self._ids]

    def takes(self, transcript: Transcript) -> bool:
        met = [word for word in self._words if _names(word, transcript)]
        met += (key for key in self._ids if key.strip().lower() == transcript.id.lower())
        self._met.update(met)
        return len(met) >= (2 if self._both else 1) or self._everything or not self

    @property
    def unmet(self) -> list[str]:
        return [word for word in (*self._words, *self._ids) if word not in self._met]


def _names(text: str, transcript: Transcript) -> bool:
    words = " ".join(text.casefold().split())
    return bool(words) and (
        words == transcript.id.casefold() or words in " ".join(title_of(transcript).casefold().split())
    )

"""What can go wrong, and where."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from os import PathLike
from typing import Literal


@dataclass(frozen=True, slots=True)
class Problem:
    """One thing to tell the user. After a warning the page is still built; after an error it is not."""

    message: str
    file: str = ""
    line: int | None = None
    severity: Literal["warning", "error"] = "warning"
    about_settings: bool = field(default=False, compare=False, repr=False)
    """A page's settings may not have done what the user meant."""

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}" if self.file and self.line else self.file
        return f"{place}: {self.message}" if place else self.message


class SsgError(Exception):
    """A fault in what ssg was given. The message names the cause and what to do next."""

    status = 1
    """What the command exits with."""

    def __init__(self, message: str, file: str | PathLike[str] = "", line: int | None = None) -> None:
        super().__init__(message, str(file), line)
        self.problem = Problem(message, str(file), line, "error")

    def __str__(self) -> str:
        return str(self.problem)


class UsageError(SsgError):
    """A path or argument that cannot work."""

    status = 2


class SettingsError(SsgError):
    """A settings file or value that is not valid."""

    status = 2


class SourceError(SsgError):
    """A log that cannot be read."""


class UnknownFormatError(SourceError):
    """Sound JSON that is in none of the supported formats."""


class NoSuchPlaceError(SourceError):
    """A log lacks the place that a setting names."""

    def __init__(self, message: str, key: str, value: str) -> None:
        super().__init__(message)
        self.key, self.value = key, value


class ThemeError(SsgError):
    """A theme that cannot be loaded, or a template that fails."""


class OutputError(SsgError):
    """The output cannot be written."""


def suggest(word: str, choices: Iterable[str]) -> str:
    """The sentence that follows an unknown name: the likely right one, or else all of them."""
    from difflib import get_close_matches

    names = {name.lower(): name for name in sorted(choices)}
    longer = [name for name in names if len(word) > 2 and name.startswith(word.lower())][:3]
    close = " or ".join(f"'{names[name]}'" for name in longer or get_close_matches(word.lower(), names, n=1))
    return f"Did you mean {close}?" if close else f"Choose from: {', '.join(names.values()) or '(none)'}."

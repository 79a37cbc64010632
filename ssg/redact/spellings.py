"""The ways in which a string that the user hides can be written, and still read the same on a page."""

import re
import unicodedata

_TARGET = r"\((?:[^()\n]{1,2000}+|\([^()\n]{0,200}+\)){0,9}+\)|\[\d{0,4}\]"
MARKUP = rf"[*`~\[]++|\](?:{_TARGET})?|</?[a-z]{{1,10}}>"
"""Markdown that may stand within a name, and shows as nothing."""

_DASHES = "-\u2010\u2011\u2012\u2013\u2014\u2015\u2212"
_ALIKE = (_DASHES, "'\u2018\u2019\u02bc\u00b4\u2032", '"\u201c\u201d\u201e\u00ab\u00bb')
_MARKS = "*`~[]<>_\\"
_UNSEEN = rf"(?:{MARKUP}|[_\\]){{0,8}}+"
_SPACE = rf"(?:\s[\s>]*+(?:`++\s++)?|[{_DASHES}_.+]|%20)?"
_SHORT = 4
"""A name with no more letters than this is part of many ordinary words."""
_WORD_START = r"(?-i:(?<![^\W\d_])|(?<=[a-z])(?=[A-Z])|(?<=\\[nrt])|(?<=%[0-9A-F]{2})|(?<=[^\x00-\u052f]))"
_WORD_END = r"(?-i:(?![^\W\d_])|(?<=[a-z])(?=[A-Z])|(?=[^\x00-\u052f]))"
_REST_OF_HOST = r"(?=[a-z0-9-]{0,40}+\.(?:com|org|net|io|co|dev|app|ai|cloud|corp|internal|local)\b)"


def pattern_for(text: str) -> str:
    """A regular expression for `text` in any letter case, across a wrapped line, within Markdown, and as a name."""
    spelt = ""
    for word in unicodedata.normalize("NFC", text).split():
        for index, character in enumerate(word):
            # A mark that is part of the string itself must not be taken for markup.
            unseen = r"\\?" if character in _MARKS else _UNSEEN
            if spelt:
                spelt += unseen if index else f"{unseen}{_SPACE}{unseen}"
            spelt += _character(character)
    return "(?i)" + as_word_if_short(spelt, text)


def as_word_if_short(pattern: str, text: str) -> str:
    """Hiding "Ann" leaves "cannot", whose gap would give the name away. "AnnSmith" and "acmecorp.com" lose theirs."""
    name = unicodedata.normalize("NFC", text).strip()
    if not (len(name) <= _SHORT and name.isalpha() and name.lower() != name.upper()):
        return pattern
    word = f"{_WORD_START}{pattern}{_WORD_END}"
    return f"(?:{word}|{pattern}{_REST_OF_HOST})" if len(name) == _SHORT else word


def has_marks(text: str) -> bool:
    """Whether some of `text` itself could be taken for `MARKUP`."""
    return any(character in "*`~[]<>" for character in text)


def _character(character: str) -> str:
    for alike in _ALIKE:
        if character in alike:
            return f"[{alike}]"
    decomposed = unicodedata.normalize("NFD", character)
    return re.escape(character) if decomposed == character else f"(?:{re.escape(character)}|{re.escape(decomposed)})"

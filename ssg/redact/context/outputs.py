"""Finding the secret in a text that is known to hold one: the output of a call, a file, or a reply."""

import re
from collections.abc import Container, Iterator
from enum import IntEnum
from typing import NamedTuple

from ssg.redact.names import SecretName, is_harmless
from ssg.redact.ordinary import without_ordinary
from ssg.redact.search_text import Hit
from ssg.redact.values import decoded, is_code, is_id, is_mixed, is_path, is_phrase, is_placeholder, is_wordy, noise


class Reach(IntEnum):
    """How much of a text is taken for secret. Each takes in those before it."""

    MIXED = 0
    """A made-up value that stands alone, and one among words if it looks like no hash or id."""
    AMONG = 1
    """One among words or fields, unless its own name says that it is harmless."""
    WHOLE = 2
    """The first line, and a field called `value`, whatever their shape."""


class ExpectedSecret(NamedTuple):
    """The secret that a text should hold, going by the command or the question that it answers."""

    name: SecretName
    reach: Reach
    is_diff: bool = False
    is_typed: bool = False
    """A person wrote it, in a few words about a secret. What looks made up there is seldom an id."""

    def at_most(self, reach: Reach) -> "ExpectedSecret":
        return self._replace(reach=min(self.reach, reach))


_COLOUR = rb"\x1b\[[0-9;]*+[mK]"
_LONE = rb"""(?m)^[ \t]*+(?:[0-9]{1,7}+(?:\t|\xe2\x86\x92))?["'`]?([^\s"'`]{4,}+|[a-z ]{12,250}+)["'`]?[ \t\r]*+$"""
_PIECE = rb"""(?:[^\s"'`\\,;=:|<>()\[\]{}\x80-\xff]|://){8,}+={0,2}(?![\w+/])"""
_LINE_OF_PGPASS = rb"[\w.*-]++:(?:[0-9]{4,5}|\*):[\w*-]++:[\w.@*-]++:(?=.{4})"
_COMMAND_ABOVE = rb"(?m)^[$%] .*\n\Z"
_GIVEN = rb"(?:: |.=)\S++\s?"
_WALLET_WORDS = 12
PASSWORD = SecretName("password", True)
_NAME_BEFORE = rb"""([\w.-]++)[\s\\"'`]*+[:=|]?[\s\\"'`\[]*+$"""
_VALUE_FIELD = (
    rb"""(?im)(?:^|[\s{,]")(?:value|secret_?string|plaintext)"?[ ]*+[: ][ ]*+"?([^\s"{\[\\]{4,}+)(?:"|\r?$)"""
)
# Said, or printed, in place of a secret.
_NO_ANSWERS = frozenset(
    b"yeah yep yes nope okay sure done skip stop wait continue proceed later cancel thanks retry next ready added "
    b"saved what which where why help ignore success error failed exists found denied forbidden unauthorized "
    b"opaque".split()
)


def find_expected(
    data: bytes, start: int, end: int, expectation: ExpectedSecret, known: Container[bytes] = ()
) -> Iterator[Hit]:
    """The start, end and kind of each secret in this span of `data`, but for those that are `known`."""
    text = re.sub(_COLOUR, lambda colour: b" " * len(colour[0]), data[start:end])
    if expectation.is_diff:
        text = re.sub(rb"(?m)^[+<>-]", b" ", text)
    hits = ((start + low, start + high, expectation.name.kind) for low, high in _spans(text, expectation, known))
    return hits if expectation.reach is Reach.WHOLE else without_ordinary(data, hits)


def _spans(text: bytes, expectation: ExpectedSecret, known: Container[bytes]) -> Iterator[tuple[int, int]]:
    name = expectation.name
    first = len(text) - len(text.lstrip())
    is_short = text.strip().count(b"\n") < 8
    lone: set[bytes] = set()
    for line in re.finditer(_LONE, text):
        value = line[1]
        if login := re.match(_LINE_OF_PGPASS, value):
            yield from [(line.start(1) + login.end(), line.end(1))] if _could_be_chosen(value[login.end() :]) else []
            continue
        if re.match(rb"(?://\S+:)?[\w.@:-]{1,80}+(?:=[^=]|(?<=:)$)|[{\[<]", value) and not is_mixed(
            value.partition(b"=")[0]
        ):
            continue  # A setting or a record, whose parts are judged below.
        if expectation.reach < Reach.WHOLE and re.match(rb"\w{1,80}+\|", value):  # A database's row, with no headings
            cells = re.compile(rb"[^|]++").finditer(text, *line.span(1))
            yield from (cell.span() for cell in cells if name.fits(cell[0]) and not is_id(cell[0]))
            continue
        if expectation.reach is Reach.MIXED and re.search(
            _COMMAND_ABOVE, text[max(0, line.start() - 200) : line.start()]
        ):
            continue  # Pasted output, which is judged by its command.
        is_all = expectation.reach is Reach.WHOLE and line.start() <= first and is_short
        is_likely = is_short or expectation.reach >= Reach.AMONG or is_mixed(value)
        if ((is_all or value.count(b" ") >= _WALLET_WORDS - 1) and _could_be_chosen(value)) or (
            is_likely and name.fits(value) and not is_code(value)
        ):
            lone.add(value)
            yield line.span(1)
    if expectation.reach is Reach.WHOLE:
        yield from (field.span(1) for field in re.finditer(_VALUE_FIELD, text) if _could_be_chosen(field[1]))
    for piece in re.finditer(_PIECE, text):
        value = piece[0].rstrip(b".?")
        if value in known or value in lone:
            continue
        if expectation.reach is Reach.MIXED:
            is_marked = re.search(rb"\w[!#%+]", value) or text.endswith((b" / ", b" pw ", b" pwd "), 0, piece.start())
            is_given = is_short and re.fullmatch(_GIVEN, text[max(0, piece.start() - 2) : piece.end() + 1], re.DOTALL)
            is_given = is_given or (expectation.is_typed and is_short and _is_keylike(value, name))
            found = (
                is_mixed(value) or (is_marked and name.sure and PASSWORD.fits(value)) or (is_given and name.fits(value))
            )
        else:
            found = name.fits(value) and not re.match(rb"[0-9]{4}-[0-9]{2}-|[\w.+-]++@\w++\.", value)
        before = text[max(0, piece.start() - 80) : piece.start()]
        if found and (is_unexplained(value, before, is_short) or (expectation.reach > Reach.MIXED and decoded(value))):
            yield piece.start(), piece.start() + len(value)


def _is_keylike(value: bytes, name: SecretName) -> bool:
    """Unlike a commit's name, whole or short, and unlike a file's."""
    if re.fullmatch(rb"[0-9a-f]++", value):
        return len(value) >= 20 and len(value) != 40
    is_long = len(value) >= 20 or name.kind == "password"
    return is_long and noise(value) >= 2 and not is_id(value) and not re.search(rb"[./]", value)


def _could_be_chosen(value: bytes) -> bool:
    """Whether a person or a generator could have picked this as a secret."""
    if b" " in value:
        return is_phrase(value)
    is_address = re.match(rb"https?://|/\w++/|[\w.-]++@\w", value) and is_wordy(value)
    is_word = value.lower().rstrip(b".!?") in _NO_ANSWERS or re.fullmatch(rb"/[a-z-]++|\W++", value)
    return not (is_placeholder(value) or is_path(value) or is_address or is_word)


def is_unexplained(value: bytes, before: bytes, is_short: bool = False) -> bool:
    """Whether nothing in a random value, or in the text before it, says what else than a secret it is."""
    before = before.rpartition(b"\n")[2]
    label = re.search(_NAME_BEFORE, before.rstrip()[-60:])
    if (label and is_harmless(label[1])) or re.search(rb"(?:arn:|://)\S*+$", before):
        return False
    return not is_id(value) or (b"-" in value[8:9] and (is_short or before.rstrip(b"\"' ").endswith((b"=", b":"))))

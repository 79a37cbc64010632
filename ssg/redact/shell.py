"""Taking a command line apart, well enough to tell what it is for. Nothing is ever run."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_TOKEN = (
    rb"""(?P<end>&&|\|\||[;\n])|(?P<pipe>\|)|(?P<sign><<<|<<-?|[0-9&]?>>?(?:&[0-9])?|<)|\\\r?\n"""
    rb"""|(?P<word>(?:"(?:[^"\\]|\\.)*+"|'[^']*+'|\$\([^()]*+\)|\\[^\r\n]|[^\s"'|;&<>\\])++)"""
)
# What stands before the program, and does not change what it does.
_WRAPPER = rb"[A-Za-z_]\w*=.*|-.*|[({!$%]|sudo|time|command|exec|npx|bunx|pnpx|uvx|then|do|else|if"
_BODY = rb"[^\n]*+\n(\S++)\r?\n"
LONGEST = 2000


class Word(NamedTuple):
    """Without the quotes around it."""

    text: bytes
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    def after(self, sign: bytes) -> "Word":
        """The part after the first `sign`."""
        at = self.text.find(sign) + len(sign)
        return _word(self.text[at:], self.start + at)


class Command(NamedTuple):
    """One program with its arguments."""

    words: list[Word]
    given: list[Word]
    """What a here-string feeds it, or a here-document that starts with a line of one word."""
    written: list[Word]
    """The file that its output goes to."""

    @property
    def program(self) -> bytes:
        return self.words[0].text.rpartition(b"/")[2].lstrip(b"(").lower() if self.words else b""


def pipelines(data: bytes, start: int, end: int) -> Iterator[list[Command]]:
    """The pipelines of the command line in this span, as far as its first here-document."""
    pipeline, sign = [Command([], [], [])], b""
    for token in re.compile(_TOKEN).finditer(data, start, min(end, start + LONGEST)):
        command = pipeline[-1]
        if 0 <= end <= token.start():
            break
        if token["end"]:
            yield [command for command in pipeline if command.words]
            pipeline = [Command([], [], [])]
        elif token["pipe"]:
            pipeline.append(Command([], [], []))
        elif token["sign"] in (b"<<", b"<<-"):
            body = re.compile(_BODY).match(data, token.end(), token.end() + LONGEST)
            command.given.extend([Word(body[1], body.start(1))] if body else [])
            end, sign = data.find(b"\n", token.end()), b"<<"
            continue
        elif token["word"]:
            word = _word(token[0], token.start())
            if sign in (b"<<<", b">", b">>"):
                (command.given if sign == b"<<<" else command.written).append(word)
            elif sign in (b"", b"<") and (command.words or not re.fullmatch(_WRAPPER, token[0], re.DOTALL)):
                command.words.append(word)
        sign = b"" if b">&" in (token["sign"] or b"") else token["sign"] or b""
    yield [command for command in pipeline if command.words]


def _word(text: bytes, start: int) -> Word:
    is_quoted = len(text) > 1 and text[:1] in b"\"'" and text[-1] == text[0]
    return Word(text[1:-1], start + 1) if is_quoted else Word(text, start)

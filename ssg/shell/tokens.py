"""A script to its words and signs, by the tree-sitter grammars of Bash and PowerShell.

Only a tree's leaves, strings and substitutions are used, since the Bash grammar binds a redirection to a whole list,
and can join two lines into one command. A grammar is shown an ASCII copy of the script, of the same length, in which
what it misreads is blanked out. Every value comes from the script itself.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cache
from importlib import import_module
from itertools import islice
from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    from tree_sitter import Language, Node

Dialect = Literal["bash", "powershell"]

MAX_DEPTH = 20
_MAX_LENGTH = 100_000
"""Characters outside here-documents that a grammar is given."""
_MAX_PUNCTUATION = 1500
"""A grammar's time and memory can grow with the square of this."""
_MAX_GUESSED_TOKENS = 10_000

_PUNCTUATION = re.compile(r"[|&;()<>{\[$`\n]")
_HEREDOC = re.compile(r"""(?<!<)<<-?[ \t]*+(['"]?)\\?([\w.-]++)\1""")
_DELIMITER_LINE = re.compile(r"(?m)^[ \t]*+([\w.-]++)[ \t\r]*+(?=\)|$)")
_QUOTED = r""""(?:[^"\\]|\\.)*+"|'[^']*+'"""
_QUOTED_OR_ESCAPED = re.compile(rf"\\.|({_QUOTED})", re.S)
_POWERSHELL = re.compile(
    r"(?:^|[;|({=\n])[ \t]*+(?:[A-Z][a-z]++(?:To|From|Each)?-[A-Z][a-z]|\$[\w:]++ ?= ?)|\$env:|\$null"
)
_POWERSHELL_MISREADS = re.compile(r"""(?<=\s)(?:--[^\s;|&(){}'"]*+|-(?!\S))|(?<![^\s;|({])\.{1,2}(?=[/\\])""")
_SIGN = r"&&|\|[|&]?|<<<|<<-?|[\d&*]?>[>|]?(?:&[\d-]?)?|<&?|;;?|[&\n]"
_TREE_SIGN = re.compile(rf"{_SIGN}|@?[({{]|[)}}]")
_GUESSED_TOKEN = re.compile(
    rf"""\\\n|#[^\n]*+|(?P<sign>{_SIGN}|[()])|(?P<word>(?:{_QUOTED}|\$\([^()]*+\)|\\[^\n]|[^\s"'|;&<>()\\])++)""", re.S
)
# Most scripts are only programs with plain arguments, joined by operators. They need no grammar.
_PLAIN_WORD = r"""(?:[\w./:,=+%*-]++|'[^'\n]*+'|"(?:[^"\\$`\n]|\\[^"\\$`\n])*+")"""
_PLAIN_TOKEN = re.compile(rf"(?P<sign>&&|\|\|?|;|2>&?)|{_PLAIN_WORD}", re.A)
_PLAIN_SCRIPT = re.compile(
    r"(?:(?!(?:if|then|elif|else|fi|for|select|while|until|do|done|case|esac|function)\b)[a-z][a-z0-9-]*+"
    rf"(?: (?!2>){_PLAIN_WORD})*+(?: 2>&1| 2>/dev/null)?(?:\Z|(?: && | \|\|? |; )(?=[a-z])))++",
    re.A,
)
_CONTINUATION = re.compile(r"[\\`]\n")

_SUBSTITUTIONS = ("command_substitution", "process_substitution", "sub_expression")
_STRINGS = ("string", "raw_string", "ansi_c_string", "string_literal")
_UNEXPANDED = ("expansion", "simple_expansion", "arithmetic_expansion", "brace_expression", "array", "variable")


class Word(NamedTuple):
    """One argument, or the text of a here-document."""

    text: str
    """As the program gets it. Nothing is expanded, except `$(cat <<EOF ...)`, which is how agents write a message."""
    source: str
    """As it is written, without the quotes around it."""
    start: int
    """Where `source` starts in the script. In a script that is itself an argument, escapes may have moved it on."""
    is_quoted: bool = False
    substitutions: Sequence[list[Token]] = ()
    is_expanded: bool = False
    """It is a here-document whose variables, substitutions or escapes the shell replaces."""


Token = Word | str
"""A string is an operator, a redirection or a bracket. A here-document comes as a here-string: `<<<` and a word."""


class _Piece(NamedTuple):
    """A word, or a part of one, such as a string."""

    start: int
    end: int
    text: str
    substitutions: Sequence[list[Token]] = ()


class _Unreadable(Exception):
    """The grammar did not understand the script."""


def tokenize(script: str, offset: int = 0, dialect: Dialect | None = None) -> tuple[list[Token], bool]:
    """The tokens of a script that starts at `offset`, and whether they are a guess, as for a broken or huge one."""
    is_modest = len(script) <= _MAX_LENGTH and script.count(" ") <= _MAX_PUNCTUATION
    if dialect is None and is_modest and _PLAIN_SCRIPT.fullmatch(script):
        return [_plain_token(token, offset) for token in _PLAIN_TOKEN.finditer(script)], False
    tokenizer = _Tokenizer(script, offset)
    for candidate in tokenizer.dialects(dialect):
        try:
            return tokenizer.by_grammar(candidate), False
        except _Unreadable:
            continue
    return tokenizer.by_guessing(), True


def _plain_token(token: re.Match[str], offset: int) -> Token:
    if token["sign"]:
        return token[0]
    if token[0].startswith(("'", '"')):
        return Word(token[0][1:-1], token[0][1:-1], offset + token.start() + 1, is_quoted=True)
    return Word(token[0], token[0], offset + token.start())


@cache
def _grammar(dialect: Dialect) -> Language:
    from tree_sitter import Language

    return Language(import_module(f"tree_sitter_{dialect}").language())


class _Tokenizer:
    def __init__(self, script: str, offset: int) -> None:
        self._script, self._offset = script, offset
        self._dialect: Dialect = "bash"
        self._heredocs: dict[int, Word] = {}
        """By the place of the file name that stands for each in the copy."""
        copy = script.encode("ascii", "replace").decode().replace("\\\r\n", " \\\n").replace("\r", " ")
        self._copy = self._without_heredocs(copy) if "<<" in copy else copy

    def _without_heredocs(self, text: str) -> str:
        """Each here-document becomes a redirection from a file. The grammar fails on `<<EOF;`, and on two in a line."""
        last_line = {line[1]: line.start() for line in _DELIMITER_LINE.finditer(text)}
        copy = bytearray(text, "ascii")
        position = 0
        while (first := _HEREDOC.search(text, position)) and (position := text.find("\n", first.end()) + 1):
            for opening in _HEREDOC.finditer(text, first.start(), position):
                if last_line.get(opening[2], -1) < position:
                    continue
                closing = next(line for line in _DELIMITER_LINE.finditer(text, position) if line[1] == opening[2])
                body = self._script[position : closing.start()].removesuffix("\n")
                is_expanded = not re.search(r"""['"\\]""", opening[0]) and bool(re.search(r"[$`\\]", body))
                self._heredocs[opening.start() + 1] = Word(body, body, self._offset + position, is_expanded=is_expanded)
                copy[opening.start() : opening.end()] = b"<".ljust(len(opening[0]), b"x")
                copy[position : closing.end()] = b" " * (closing.end() - position)
                position = closing.end()
        return copy.decode()

    def dialects(self, known: Dialect | None) -> list[Dialect]:
        """The grammars that are worth trying, in order."""
        length = len(self._copy) - sum(len(body.text) for body in self._heredocs.values())
        if length > _MAX_LENGTH or len(_PUNCTUATION.findall(self._copy)) > _MAX_PUNCTUATION:
            return []
        if known:
            return [known]
        has_here_string = re.search(r"""(?:^|[\s=(])@['"] ?\n""", self._copy)
        if has_here_string or _POWERSHELL.search(_QUOTED_OR_ESCAPED.sub("", self._copy)):
            return ["powershell", "bash"]
        return ["bash"]

    def by_grammar(self, dialect: Dialect) -> list[Token]:
        from tree_sitter import Parser

        self._dialect, copy = dialect, self._copy
        if dialect == "powershell":
            copy = _POWERSHELL_MISREADS.sub(lambda option: "x" * len(option[0]), copy)
        # A parser belongs to one thread, and costs little to make.
        root = Parser(_grammar(dialect)).parse(copy.encode()).root_node
        if root.has_error:
            raise _Unreadable
        return self._words(self._pieces(root.children, depth=0))

    def by_guessing(self) -> list[Token]:
        """In one pass, in which a quote that is never closed hides nothing."""
        self._dialect = "bash"
        pieces: list[_Piece | str] = []
        for token in islice(_GUESSED_TOKEN.finditer(self._copy), _MAX_GUESSED_TOKENS):
            if token["sign"]:
                pieces.append(";" if token["sign"] in "()" else token["sign"])
            elif token["word"]:
                source = self._script[token.start() : token.end()]
                text = _QUOTED_OR_ESCAPED.sub(lambda found: found[0][1:-1] if found[1] else found[0], source)
                if source.startswith(("@'", '@"')) and source.endswith("@"):  # A here-string of PowerShell's.
                    text = source[2:-2].strip("\r\n")
                pieces.append(_Piece(token.start(), token.end(), text))
        return self._words(iter(pieces))

    def _pieces(self, nodes: list[Node], depth: int) -> Iterator[_Piece | str]:
        """The signs and the pieces of words under these nodes, in order."""
        if depth > MAX_DEPTH:
            raise _Unreadable
        position = nodes[0].start_byte if nodes else 0
        descriptor = ""
        for node in _descend(nodes, until=(*_SUBSTITUTIONS, *_STRINGS, *_UNEXPANDED)):
            start, end, kind = node.start_byte, node.end_byte, node.type
            source = self._copy[start:end]
            if not source.strip():
                continue
            gap = _CONTINUATION.sub("", self._copy[position:start])
            if gap.strip() or kind == "heredoc_start" or source.startswith("\n"):
                raise _Unreadable
            if "\n" in gap:
                yield "\n"
            position = end
            if kind == "file_descriptor":
                descriptor = source
            elif not node.is_named and _TREE_SIGN.fullmatch(source):
                yield descriptor + source.removeprefix("@")
                descriptor = ""
            elif kind in _SUBSTITUTIONS:
                yield self._substitution(node, depth)
            elif kind in _STRINGS or kind in _UNEXPANDED:
                yield self._string(node, depth)
            elif kind != "comment":
                yield _Piece(start, end, self._unescaped(self._script[start:end], quote=""))

    def _substitution(self, node: Node, depth: int) -> _Piece:
        tokens = self._words(self._pieces(node.children[1:-1], depth + 1))
        match [token for token in tokens if token != "\n"]:
            case [Word(text="cat"), "<<<", Word(text=message)]:
                return _Piece(node.start_byte, node.end_byte, message)
            case ["<", Word() as file]:
                tokens[:] = [Word("cat", "", file.start), file]
        return _Piece(node.start_byte, node.end_byte, self._script[node.start_byte : node.end_byte], [tokens])

    def _string(self, node: Node, depth: int) -> _Piece:
        """A string without its quotes, or an expansion as it is written."""
        position, end, quote = node.start_byte, node.end_byte, "'"
        if node.type in _STRINGS:
            quote = self._copy[position : position + (2 if self._copy[position] in "@$" else 1)]
            position += len(quote)
            end -= 2 if quote.startswith("@") else 1
        text, substitutions = "", []
        for inner in _descend(node.children, until=_SUBSTITUTIONS):
            if inner.type in _SUBSTITUTIONS:
                piece = self._substitution(inner, depth)
                text += self._unescaped(self._script[position : piece.start], quote) + piece.text
                substitutions += piece.substitutions
                position = piece.end
        text += self._unescaped(self._script[position:end], quote)
        if quote.startswith("@"):
            text = text.strip("\r\n")
        return _Piece(node.start_byte, node.end_byte, text, substitutions)

    def _unescaped(self, text: str, quote: str) -> str:
        if quote in ("'", "@'"):
            return text
        if self._dialect == "powershell":
            return re.sub(r"`(.)", _escaped_character, text)
        if "\\" not in text or re.match(r"[A-Za-z]:\\|\\\\\w+\\", text):
            return text
        if quote == "$'":
            return re.sub(r"""\\([nt'"\\])""", _escaped_character, text)
        # No one escapes a letter or a dot in a bare word, so such a backslash is part of a Windows path.
        return re.sub(r'\\(?:\n|(["\\$`]))' if quote else r"\\(?:\n|([^\w.]))", r"\1", text)

    def _words(self, pieces: Iterator[_Piece | str]) -> list[Token]:
        """Pieces that touch are one word."""
        groups: list[list[_Piece] | str] = []
        for piece in pieces:
            if isinstance(piece, str):
                groups.append(piece)
            elif groups and isinstance(last := groups[-1], list) and last[-1].end == piece.start:
                last.append(piece)
            else:
                groups.append([piece])
        tokens: list[Token] = []
        for group in groups:
            if isinstance(group, str):
                tokens.append(group)
            elif group[0].start in self._heredocs:
                tokens[-1:] = ["<<<", self._heredocs[group[0].start]]
            else:
                tokens.append(self._word(group))
        return tokens

    def _word(self, pieces: list[_Piece]) -> Word:
        start, source = self._offset + pieces[0].start, self._script[pieces[0].start : pieces[-1].end]
        is_quoted = source.startswith(("'", '"', "@'", '@"'))
        if is_quoted and source[0] == source[-1]:
            start, source = start + 1, source[1:-1]
        substitutions = [tokens for piece in pieces for tokens in piece.substitutions]
        return Word("".join(piece.text for piece in pieces), source, start, is_quoted, substitutions)


def _descend(nodes: list[Node], until: tuple[str, ...]) -> Iterator[Node]:
    """The leaves in order, where a node of one of these types counts as a leaf. A tree may be too deep to recurse."""
    waiting = nodes[::-1]
    while waiting:
        node = waiting.pop()
        if node.type in until or not node.child_count:
            yield node
        else:
            waiting += reversed(node.children)


def _escaped_character(escape: re.Match[str]) -> str:
    return {"n": "\n", "t": "\t"}.get(escape[1], escape[1])

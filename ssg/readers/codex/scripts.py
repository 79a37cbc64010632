"""Code mode, in which the model writes JavaScript that calls its tools. The script is scanned, never run."""

from __future__ import annotations

import json
import re
from typing import Any, NamedTuple

from ssg.readers.common.opening.json_text import parse_json

# A missing end is allowed, so that no string or comment is scanned twice.
_TOKEN = re.compile(
    r"""//[^\n]*|/\*.*?(?:\*/|\Z)|"(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?|`(?:[^`\\]|\\.)*+`?|[\w$]+|=>|\S""", re.S
)
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|.)", re.S)
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "v": "\v", "0": "\0", "\n": ""}
_CONTROL = frozenset(("if", "for", "while", "switch", "function", "catch", "=>", "?"))
_MAX_EXPANSION = 4
"""A constant can be used many times. The arguments may come to this many times the script's length."""


class Script(NamedTuple):
    """What a script asks for."""

    calls: list[tuple[str, Any]]
    """The name and argument of each call whose argument is written out."""
    complete: bool
    """These are all its calls, and each is made once."""


def scan(source: str) -> Script:
    tokens = [token for token in _TOKEN.findall(source) if not token.startswith(("//", "/*"))]
    constants: dict[str, str] = {}
    calls: list[tuple[str, Any]] = []
    complete, branches, at, room = True, False, 0, _MAX_EXPANSION * len(source)
    while at < len(tokens):
        branches = branches or tokens[at] in _CONTROL
        match tokens[at : at + 5]:
            case ["const", name, "=", value, ";" | "const" | "await" | "text"] if value[0] in "\"'`":
                constants[name] = value
            case ["tools", ".", name, "(", *_]:
                end = at + 4
                while end < len(tokens) and tokens[end] not in "()":
                    end += 1
                inside = tokens[at + 4 : end]
                room -= sum(len(constants.get(token, "")) for token in inside)
                argument = _literal(inside, constants) if tokens[end : end + 1] == [")"] and room > 0 else None
                if argument is not None:
                    calls.append((name, argument))
                complete = complete and argument is not None and not branches
                at = end
            case ["tools", *_]:
                complete = False
            case _:
                pass
        at += 1
    return Script(calls, complete)


def _literal(tokens: list[str], constants: dict[str, str]) -> Any:
    """The value of a JavaScript literal, by way of JSON. None if it has to be computed."""
    pieces = []
    for before, token, after in zip(["", *tokens], tokens, [*tokens[1:], ""], strict=False):
        if after == ":" and token.isidentifier():
            pieces.append(json.dumps(token))
            continue
        if token in constants and before in "{," and after in ",}" and before and after:
            pieces.append(f"{json.dumps(token)}:")
        token = constants.get(token, token)
        if token[0] == "`" and "${" in token.replace("\\$", ""):
            return None
        if token[0] in "\"'`":
            pieces.append(json.dumps(_ESCAPE.sub(_unescape, token[1:-1])))
        elif token != "," or after not in "]}":
            pieces.append(token)
    return parse_json("".join(pieces)) if tokens else {}


def _unescape(match: re.Match[str]) -> str:
    code = match[1]
    return chr(int(code[1:], 16)) if len(code) > 1 else _ESCAPES.get(code, code)

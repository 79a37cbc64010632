"""Canvas documents. The log holds the first version and, for each later one, patterns with their replacements."""

from __future__ import annotations

import re

from ssg.readers.chatgpt.markers import resolve
from ssg.readers.common.calls.call import Call
from ssg.readers.common.content.documents import Documents
from ssg.readers.common.opening.json_text import parse_json
from ssg.readers.common.values import Record, as_dict, as_str, dicts, first_str

_MAX_GROWTH = 100_000
"""Characters that replacing every match may add, so that a short log cannot double a document again and again."""
_ANYTHING = re.compile(r"(?<!\\)(?:\.|\[\\s\\S\])[*+](\??)")
_LITERAL = re.compile(r"(?:[^\\^$*+?()\[\]|]|\\[^a-zA-Z0-9]|\\[nt])*+")
_ESCAPE = re.compile(r"\\(.)", re.S)
_GROUP_REFERENCE = re.compile(r"\\(?:\d|g<)")
_LANGUAGES = {"document": "markdown", "react": "jsx"}


class Canvas:
    """Replays the `canmore` calls of one conversation."""

    def __init__(self, documents: Documents) -> None:
        self._documents = documents
        self._current = ""

    def apply(self, call: Call, key: str) -> None:
        """`key` is the document's id, where the result gives it."""
        args = as_dict(parse_json(call.args))
        if isinstance(content := args.get("content"), str):
            self._current = key or call.id
            kind = as_str(args.get("type")).removeprefix("code/")
            title, language = first_str(args, "name"), _LANGUAGES.get(kind, kind)
            self._documents.write(self._current, resolve(content, {})[0], title=title, language=language, call=call)
            call.output = ""
        elif updates := dicts(args.get("updates")):
            self._current = key if self._documents.title(key) else self._current
            text = self._documents.text(self._current)
            for update in updates:
                text = _updated(text, update)
            if text is None:
                self._documents.lose(self._current)
            else:
                self._documents.write(self._current, resolve(text, {})[0], call=call)
                call.output = ""


def _updated(text: str | None, update: Record) -> str | None:
    """The patterns are regular expressions, which could run for ever. So none is run: the plain ones are understood."""
    pattern, new = as_str(update.get("pattern")).removeprefix("(?s)"), as_str(update.get("replacement"))
    if _ANYTHING.fullmatch(pattern.removeprefix("^").removesuffix("$")):
        return new
    opening, lazy, closing = [*_ANYTHING.split(pattern, maxsplit=1), None, ""][:3]
    if text is None or _GROUP_REFERENCE.search(new) or not all(map(_LITERAL.fullmatch, (opening, closing))):
        return None
    opening, closing = _unescaped(opening), _unescaped(closing)
    if not opening or (start := text.find(opening)) < 0:
        return None
    end = start + len(opening)
    if lazy is not None:
        end = text.find(closing, end) if lazy else text.rfind(closing, end)
        return None if end < 0 or update.get("multiple") else text[:start] + new + text[end + len(closing) :]
    if not update.get("multiple"):
        return text[:start] + new + text[end:]
    return text.replace(opening, new) if text.count(opening) * len(new) <= _MAX_GROWTH else None


def _unescaped(literal: str) -> str:
    return _ESCAPE.sub(lambda escape: {"n": "\n", "t": "\t"}.get(escape[1]) or escape[1], literal)

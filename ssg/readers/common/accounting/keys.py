"""What the keys of a log say of their values: that they name a type, hold text or metadata, or are left out."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from itertools import product, takewhile
from typing import Any, NamedTuple

KeyPath = tuple[str, ...]
"""The way to a value: keys, and between them what each object says it is, as in `type=text`."""

_DROPPED = """
    role=system role=developer tools tool_definitions functions instructions system system_prompt usage
    metadata _meta type=redacted_thinking encrypted_content inlineData inline_data type=base64 type=image/data
"""
"""By every reader: system prompts, tool definitions, metadata, and what is encrypted or encoded."""


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_KINDS = _set("type role kind subtype contenttype partkind sessionupdate method say ask sender from speaker event")
_SPEECH = _set(
    """text texts content contents message messages prompt summary body output result input arguments args command
    thinking think thought thoughts reasoning answer question parts error value response stdout stderr observation
    tool_calls toolcalls"""
)
_METADATA = _set(
    """id ids uuid timestamp time at date created updated version jsonrpc model models slug provider status state mode
    signature cwd dir directory path paths file filename url uri branch name author agent hash sha mime type role kind
    reason entrypoint level tier effort api format language lang source origin parent children recipient channel phase
    endpoint policy icon color key token tool server requestor user snapshot pointer"""
)
"""How the keys of ids, names, times and settings end."""
_LABELS = _set("title label description subject tooltip note hint")
_SPEAKERS = _set(
    """user human assistant ai agent model gpt gemini tool text thinking think thought thoughts reasoning message result
    toolresult output response prompt observation return chunk feedback input content part parts"""
)
"""How the types end of messages and their parts."""
_HOLDERS = _SPEAKERS | _set("step item event completion command")
_WRAPPERS = _set("data payload part info state")
ARGUMENTS = _set("input args arguments rawInput parameters")
NO_TEXT_KEY = "!"
"""Ends each step of a `Shape` that has none of the usual keys for text."""

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_NAME = re.compile(r"[$_~]?[A-Za-z][A-Za-z_./:-]{0,46}\d{0,2}")
"""A key or a type that may be quoted. Others are data, such as ids and paths."""
_KEYS_OF_A_RECORD = 64
_KINDS_OF_A_RECORD = 6
_SHAPES_KEPT = 2000


@lru_cache(maxsize=4096)
def _words(name: str) -> tuple[str, ...]:
    return tuple(word.lower() for word in _WORD.findall(name)) or ("",)


def step_of(name: object) -> str:
    """A key or a type as it stands in a path."""
    text = str(name).strip()
    return text.replace("/", ".") if len(text) < 60 and _NAME.fullmatch(text) else "*"


def type_names(names: Iterable[str], key: str = "type", *, starts: bool = False) -> str:
    """Names for `DROPPED`, from the types that a reader passes over or, with `starts`, from how they begin."""
    ending = "*" if starts else ""
    return "".join(f" {key}={name}{ending} " for name in names)


def is_speech_key(key: str) -> bool:
    """Whether formats use this key for what is said and done."""
    return key.lower() in _SPEECH


def names_speech(path: KeyPath) -> bool:
    """Whether the object at the end of a path is, by its type or its key, a message or a part of one."""
    names = [step.partition("=")[2] for step in takewhile(lambda step: "=" in step, reversed(path))]
    if not names and path and path[-1] in _WRAPPERS and names_speech(path[:-1]):
        return True
    return any(_words(name)[-1] in _SPEAKERS for name in names or path[-1:])


def is_within_speech(path: KeyPath) -> bool:
    """Whether any object on a path is a message or a part of one."""
    return any(_words(step.rpartition("=")[2])[-1].removesuffix("s") in _HOLDERS for step in path)


def is_metadata_key(key: str, *, labels: bool) -> bool:
    """Whether a string under this key is an id, a name, a time or a setting or, with `labels`, a caption."""
    words = _words(key)
    return words[-1] in _METADATA or "".join(words) in _KINDS or (labels and words[-1] in _LABELS)


class Shape(NamedTuple):
    """What follows from an object's keys."""

    kinds: tuple[str, ...]
    """The keys that say what it is."""
    steps: tuple[tuple[str, str], ...]
    """Each key that is not always dropped, with its step in a path."""


class FormatKeys:
    """The keys of one format. docs/adding-a-format.md describes `dropped` and `filtered`."""

    def __init__(self, dropped: str, filtered: str) -> None:
        self._shapes: dict[tuple[str, ...], Shape] = {}
        self._dropped: dict[str, list[list[str]]] = {}
        self._starts: list[str] = []
        self._kinds: set[str] = set()
        for steps in _names(f"{_DROPPED} {dropped}"):
            *above, last = steps
            self._kinds.update(step.partition("=")[0] for step in steps if "=" in step)
            if last.endswith("*"):
                self._starts.append(last[:-1])
            else:
                self._dropped.setdefault(last, []).append(above)
        self._filtered: dict[KeyPath, list[KeyPath]] = {}
        for steps in _names(filtered):
            self._filtered.setdefault(_keys(steps), []).append(steps)

    def drops(self, path: KeyPath) -> bool:
        if (last := _plain(path[-1])).startswith(tuple(self._starts)):
            return True
        return any(set(map(_plain, path[:-1])).issuperset(above) for above in self._dropped.get(last, ()))

    def filters(self, path: KeyPath) -> bool:
        steps = tuple(map(_plain, path))
        return any(map(set(steps).issuperset, self._filtered.get(_keys(steps), ())))

    def shape(self, record: dict[str, Any]) -> Shape:
        keys = tuple(record)
        if (shape := self._shapes.get(keys)) is None:
            shape = self._shape(keys)
            if len(keys) <= _KEYS_OF_A_RECORD and len(self._shapes) < _SHAPES_KEPT:
                self._shapes[keys] = shape
        return shape

    def _shape(self, keys: tuple[str, ...]) -> Shape:
        steps = [(key, step_of(key)) for key in keys]
        kinds = sorted(key for key, step in steps if _plain(step) in self._kinds or "".join(_words(step)) in _KINDS)
        ending = "" if any(is_speech_key(step) for _, step in steps) else NO_TEXT_KEY
        kept = ((key, step + ending) for key, step in steps if [] not in self._dropped.get(_plain(step), ()))
        return Shape(tuple(kinds[:_KINDS_OF_A_RECORD]), tuple(kept))


def _plain(name: str) -> str:
    return name.lower().replace("-", "_")


def _names(text: str) -> list[KeyPath]:
    """`a|b/c` stands for `a/c` and `b/c`."""
    return [steps for name in _plain(text).split() for steps in product(*(s.split("|") for s in name.split("/")))]


def _keys(steps: KeyPath) -> KeyPath:
    return tuple(step for step in steps if "=" not in step)


keys_of = cache(FormatKeys)

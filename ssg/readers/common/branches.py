"""Which part of a conversation was kept, where the user went back and took another way."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import TypeVar

_Item = TypeVar("_Item")


def kept_branch(parents: Mapping[str, str], leaf: str, age: Callable[[str], float] = lambda _: 0) -> list[str]:
    """The ids from the root to `leaf`. If there is no such node, to the leaf for which `age` is greatest."""
    if leaf not in parents:
        inner = set(parents.values())
        leaf = max(reversed([node for node in parents if node not in inner] or list(parents)), key=age, default="")
    path: dict[str, None] = {}
    while leaf in parents and leaf not in path:
        path[leaf] = None
        leaf = parents[leaf]
    return list(reversed(path))


def without_undone(
    items: Iterable[_Item], is_prompt: Callable[[_Item], bool], turns_undone: Callable[[_Item], int]
) -> tuple[list[_Item], int]:
    """For a log in which a record takes back the last turns: the items that are left, and how many turns went."""
    kept: list[_Item] = []
    starts, undone = [], 0
    for item in items:
        for _ in range(min(turns_undone(item), len(starts))):
            del kept[starts.pop() :]
            undone += 1
        if is_prompt(item):
            starts.append(len(kept))
        kept.append(item)
    return kept, undone

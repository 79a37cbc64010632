"""What the names of Codex's rollouts tell, with no file opened.

Editing or reverting a prompt leaves `rollout-TIME-THREAD.jsonl` as it is, and starts `rollout-TIME-THREAD_OWN.jsonl`.
Both ids begin with the time, so they sort by age.
"""

import re
from collections.abc import Iterable

UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_ROLLOUT = re.compile(rf"rollout-[^/\\]*?({UUID.pattern})(?:_({UUID.pattern}))?\.jsonl(?:\.zst)?$")


def thread_of(name: str) -> str:
    """The id of the thread. Empty for a name that Codex did not give."""
    found = _ROLLOUT.search(name)
    return found[1] if found else ""


def own_id(name: str) -> str:
    """The id of the file itself, which is the thread's unless that was reverted. The name need only hold it."""
    return "".join(UUID.findall(name.lower())[-1:])


def replaced_rollouts(names: Iterable[str]) -> dict[str, str]:
    """Of these names or paths, each that a later rollout of its thread has replaced, with the newest."""
    rollouts = [(found[1], found[2] or "", name) for name in names if (found := _ROLLOUT.search(name))]
    newest = {thread: (own, name) for thread, own, name in sorted(rollouts)}
    return {name: newest[thread][1] for thread, own, name in rollouts if own != newest[thread][0]}

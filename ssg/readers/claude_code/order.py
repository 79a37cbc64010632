"""Lines that are not to be taken as they stand: those that later ones replace, and results that come too early."""

from __future__ import annotations

from ssg.readers.claude_code.entry import Entry
from ssg.readers.claude_code.results import spoken_refusal
from ssg.readers.common.content.blocks import split_content
from ssg.readers.common.values import as_list, as_str, first

_LOOK_AHEAD = 50


def without_superseded(entries: list[Entry]) -> list[Entry]:
    """Replies that were withdrawn, and the results of their calls, stay as blank lines: anchors may count lines."""
    lists = (entry.record.get("supersedes") or entry.record.get("retracted_message_uuids") for entry in entries)
    gone = {as_str(uuid) for uuids in filter(None, lists) for uuid in as_list(uuids)} - {""}
    calls: set[str] = set()
    for entry in entries if gone else ():
        if entry.kind == "assistant" and entry.uuid in gone:
            calls |= _ids(entry, "tool_use", "id")
        elif entry.kind == "assistant":
            calls -= _ids(entry, "tool_use", "id")
            continue
        elif not (_is_result(entry) and (entry.uuid in gone or _ids(entry, "tool_result", "tool_use_id") <= calls)):
            continue
        entry.kind, entry.content = "superseded", None
    return entries


def results_after_calls(entries: list[Entry]) -> list[Entry]:
    """A quick tool's result may be written before its call. The to-do list and background work need them in order."""
    places = {entry.uuid: place for place, entry in enumerate(entries) if entry.kind == "assistant" and entry.uuid}

    def due(place: int) -> tuple[int, bool]:
        entry = entries[place]
        call = places.get(as_str(first(entry.record, "sourceToolAssistantUUID", "parentUuid")), place)
        passed = entries[place:call] if call - place < _LOOK_AHEAD else []
        if passed and all(each.uuid and (each.kind in ("assistant", "system") or _is_result(each)) for each in passed):
            return (call, True) if entry.kind == "user" else (place, False)
        return place, False

    return [entries[place] for place in sorted(range(len(entries)), key=due)]


def _ids(entry: Entry, kind: str, key: str) -> set[str]:
    return {as_str(block.get(key)) for block in entry.blocks(kind)}


def _is_result(entry: Entry) -> bool:
    """Whether a line holds results and no prompt, so that no turn begins there."""
    results = entry.blocks("tool_result")
    if not results or entry.text or entry.blocks("image"):
        return False
    return not any(spoken_refusal(split_content(block.get("content"))[0]) for block in results)

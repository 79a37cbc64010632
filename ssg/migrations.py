"""What today's code must know of data that an earlier release stored.

Each function says which release wrote the data. The copies in `tests/promises/released/` show it as it was written.
"""

import json
from pathlib import Path
from typing import Any

_FEWEST_WORDS_OF_REQUEST = 5


def is_command_with_request(kind: str, title: str) -> bool:
    """Whether a notice is a slash command that carries a request, such as `/goal make all the tests pass`.

    Release 1.0 stored these as notices, where later ones store a prompt. They count as prompts for a page's title and
    its outline. They are not turned into prompts when the copy is read, since that would change the pages and the
    anchors that were published from it.
    """
    return kind == "command" and len(title.split(maxsplit=_FEWEST_WORDS_OF_REQUEST)) >= _FEWEST_WORDS_OF_REQUEST


def mark_unconfirmed_calls(copy: dict[str, Any]) -> None:
    """Cursor's logs hold no results. Release 1.1 stored their calls as completed, with no sign that it assumed so."""
    pending: list[Any] = [copy] if copy.get("agent") == "Cursor" else []
    while pending:
        value = pending.pop()
        if isinstance(value, list):
            pending += value
        elif isinstance(value, dict):
            pending += [value.get("messages"), value.get("content"), value.get("subagent")]
            if value.get("status") == "completed" and not value.get("output"):
                value["unconfirmed"] = True


def has_unique_anchors(agent: str) -> bool:
    """Whether they can stand in for an id, to find a copy with another outline than its log has today.

    An export of VS Code has no id, but each request in it has. Release 1.1 read a notebook's edit there as two calls.
    """
    return agent == "Copilot Chat"


def receipts_of_shares(data_folder: Path) -> list[tuple[str, dict[str, Any]]]:
    """The key and the receipt of each link in the list of shares.

    Release 1.1 kept there alone what a link left out. A list that cannot be read gives nothing here, and stops
    `ssg share` with a message of its own.
    """
    try:
        listed = json.loads((data_folder / "shares.json").read_bytes())["shares"]
        records = [(share["key"], share.get("record")) for share in listed]
    except (OSError, ValueError, KeyError, TypeError):
        return []
    return [(key, record["receipt"]) for key, record in records if isinstance(record, dict) and "receipt" in record]


def readers_that_renumbered(format: str) -> int:
    """For a log whose reader says that its turns once had other numbers: the first `READERS` to give today's.

    Release 1.1 changed them for Cline, and release 2.0 for some logs of Aider, Codex, Copilot CLI and session traces.
    """
    return 2 if format == "cline" else 3

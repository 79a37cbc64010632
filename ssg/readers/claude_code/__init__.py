"""Claude Code: session files, and the output of `claude -p --output-format stream-json`.

A second prompt with no parent, in the same session and with no `/clear` before it, means that the first was rewound.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from ssg.model import Transcript
from ssg.readers.claude_code.conversation import Conversation
from ssg.readers.claude_code.session import BOOKKEEPING, load_session
from ssg.readers.claude_code.subagents import Subagents, belongs_to_parent, is_housekeeping
from ssg.readers.common.accounting.keys import type_names
from ssg.readers.common.builder import TranscriptBuilder
from ssg.readers.common.log import Log
from ssg.readers.common.values import keyword

_SIDE_FILE = re.compile(r"agent-.+\.meta\.json|sessions-index\.json")

DROPPED = """
    toolUseResult tool_use_result type=summary type=system isMeta=true isSynthetic=true type=result/permission_denials
    container context_management diagnostics todos stop_details classifierMetaLines mcpMeta
"""
DROPPED += type_names(BOOKKEEPING)
FILTERED = """
    message/content message/content/type=text/text message/content/type=thinking/thinking
    message/content/type=tool_use/input message/content/type=tool_result/content
    message/content/type=tool_result/content/type=text/text type=result/result error prompt prompt/text
"""


def detect(log: Log) -> bool:
    return _is_side_file(log) or any(map(_is_ours, log.head))


def _is_ours(record: dict[str, Any]) -> bool:
    kind = keyword(record)
    if kind in ("user", "assistant"):
        return isinstance(record.get("message"), dict)
    if kind in ("system", "result"):
        return "subtype" in record and ("session_id" in record or "sessionId" in record)
    return (kind == "summary" or kind in BOOKKEEPING) and any(
        key in record for key in ("sessionId", "leafUuid", "snapshot")
    )


def _is_side_file(log: Log) -> bool:
    """Files that Claude Code keeps beside its logs, and that hold no conversation."""
    return (
        bool(_SIDE_FILE.fullmatch(log.filename))
        or log.folder_name == "tool-results"
        or (log.filename == "journal.jsonl" and log.folder_name.startswith("wf_"))
    )


def read(log: Log) -> Iterator[Transcript]:
    if _is_side_file(log) or is_housekeeping(log) or belongs_to_parent(log):
        log.side_file = True
    else:
        yield _transcript(log)


def _transcript(log: Log) -> Transcript:
    """Apart from `read`, so that the lines are freed before the page is made."""
    session = load_session(log)
    builder = TranscriptBuilder(log)
    for total, key in session.costs:
        builder.cost(total, key)
    conversation = Conversation(builder, Subagents(log, session))
    conversation.add_all(session.entries)
    return conversation.finish(
        id=session.id,
        title=session.title,
        agent="Claude Code",
        cwd=session.cwd,
        branch=session.branch,
        pull_requests=tuple(dict.fromkeys(filter(None, session.pull_requests))),
        rewound=session.rewound,
    )

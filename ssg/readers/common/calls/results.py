"""The words in which harnesses tell the model that the user refused a call. They also travel into other formats."""

from __future__ import annotations

import re

_REFUSED = re.compile(
    r"(?:Error: )?(?:The user doesn't want to|Permission for this tool use was denied\. The tool use"
    r"|The agent proposed a plan that was rejected by the user|The user (?:rejected permission|dismissed this question)"
    r"|The user denied this operation|User refused permission to run tool|Plan rejected\. (?:User|No) feedback"
    r"|(?:exec command |patch |[Tt]ool (?:call|execution) )?(?i:rejected|denied|blocked) by (?:the )?user"
    r"(?=[:.]|\s*\Z))"
)
_BEFORE_REASON = re.compile(
    r"the user said:|reason for the rejection:|following feedback:|User feedback:|by (?:the )?user(?::|\. Reason:)"
)
_AFTER_REASON = ("\n\nNote: The user's next message may contain", "\n\nThe plan is stored at: ")


def refusal_reason(output: str) -> str | None:
    """What the user said on refusing a call, which may be nothing. None if this result is no refusal."""
    if not _REFUSED.match(output):
        return None
    lead = _BEFORE_REASON.search(output, 0, 400)
    reason = output[lead.end() :] if lead else ""
    for ending in _AFTER_REASON:
        reason = reason.partition(ending)[0]
    return reason.strip()

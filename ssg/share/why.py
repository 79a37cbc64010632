"""What `ssg why` says of some lines, with the links at which their sessions are shared."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

from ssg.change.evidence import Evidence
from ssg.change.explained import Cause, Change, scope_of
from ssg.change.sessions import Session
from ssg.change.turns import in_ranges
from ssg.gate.sent import SentRecord
from ssg.group.change_files import REMARKS
from ssg.group.reasons import Reason, Reasons
from ssg.model.patch import lines_of
from ssg.settings import Settings
from ssg.share.change import ChangeRecord, Covered
from ssg.share.share_list import shares

_REMARKS = REMARKS | {
    "unexplained": "No call in the logs that were found wrote this.",
    "withheld": "What wrote this is withheld. `ssg forget LOG` shows what is, of a session.",
    "unshown": "This was written in a turn outside the session's excerpt.",
}
_OF_A_REASON = ("session", "turn", "prompt", "request", "proposal", "agent_said", "call", "link")


def explain(evidence: Evidence, settings: Settings) -> list[dict[str, Any]]:
    """One entry for each stretch of lines that has one commit and one call. docs/changes.md has the keys."""
    change, origins = evidence.clear(settings, {}), evidence.targets[0].lines
    reasons = {name: Reasons(name, cleared.transcript) for name, cleared in change.sessions.items()}
    sessions = {session.name: session for session in evidence.sessions}
    commits = {it.hash: {"hash": it.hash, "subject": it.subject} for it in change.patch.commits if it.hash}
    lines = (
        (line.new, commit.hash, change.lines[0].get(("+", line.new), "unexplained"))
        for line in lines_of(evidence.patch.files[0].hunks[0])
        if (commit := origins[line.new - 1].commit)
    )
    stretches: list[dict[str, Any]] = []
    for (hash, source), same in groupby(lines, lambda line: line[1:]):
        numbers = [number for number, _, _ in same]
        stretch = {"first": numbers[0], "last": numbers[-1], "commit": commits.get(hash)}
        if isinstance(source, Cause):
            stretch |= _described(reasons[source.session].of(source.key), sessions[source.session], change)
        else:
            stretch |= dict.fromkeys(_OF_A_REASON) | {"remark": _REMARKS[source]}
        stretches.append(stretch)
    return stretches


def _described(reason: Reason, session: Session, change: Change) -> dict[str, Any]:
    ask, transcript = reason.ask, change.sessions[session.name].transcript
    log = str(session.conversation.log.path)
    return {
        "session": {"name": session.name, "id": transcript.id, "agent": transcript.agent, "log": log},
        "turn": ask.turn,
        "prompt": ask.prompt.text,
        "request": ask.request and ask.request.text,
        "proposal": ask.proposal and ask.proposal.text,
        "agent_said": reason.call.text or None,
        "call": reason.call.anchor,
        "link": next(_links(session, ask.turn, reason.call.anchor), None),
        "remark": None,
    }


def _links(session: Session, turn: int, anchor: str) -> Iterator[str]:
    """Those that have this turn, the newest first. Only a page has anchors."""
    for share in reversed(shares()):
        alone, change = SentRecord.read(share.record), ChangeRecord.read(share.record)
        if alone and session.conversation.fingerprint.matches(alone.receipt):
            turns, fragment = alone.receipt.turns or "1-", f"#{anchor}"
        elif change:
            turns, fragment = (
                change.sessions.get(session.name, Covered()).turns,
                f"#{scope_of(session.name)}--in-{anchor}",
            )
        else:
            continue
        if share.link and in_ranges([turn], turns):
            yield share.link if share.kind in ("gist", "pr") else share.link + fragment

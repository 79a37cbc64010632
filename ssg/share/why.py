"""What `ssg why` says of some lines, with the links at which their sessions are shared."""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any, Literal
from urllib.parse import quote

from ssg.change.evidence import Evidence
from ssg.change.explained import Cause, Change, Source, scope_of
from ssg.change.sessions import Session
from ssg.change.turns import in_ranges
from ssg.gate import Cleared
from ssg.gate.sent import SentRecord
from ssg.group.change_files import REMARKS
from ssg.group.paging import layout_of
from ssg.group.rail import UngroupedTurn
from ssg.group.reasons import Reason, Reasons
from ssg.model.calls import calls_of
from ssg.model.patch import lines_of
from ssg.settings import Settings
from ssg.share.change import ChangeRecord, Covered
from ssg.share.share_list import shares
from ssg.urls import part_url

_REMARKS = REMARKS | {
    "unexplained": "No call in the logs that were found is seen to write this.",
    "withheld": "What wrote this is withheld. `ssg forget LOG` lists what a session withholds.",
    "unshown": "This was written in a turn outside the session's excerpt.",
}
_OF_A_REASON = ("session", "turn", "prompt", "request", "proposal", "agent_said", "call", "link")


def explain(evidence: Evidence, settings: Settings) -> list[dict[str, Any]]:
    """One entry for each stretch of lines that has one commit and one call. docs/changes.md has the keys."""
    change = evidence.clear(settings, {})
    reasons = {name: Reasons(name, cleared.transcript) for name, cleared in change.sessions.items()}
    sessions = {session.name: session for session in evidence.sessions}
    in_site = {name: _pages_in_site(sessions[name], settings) for name in change.sessions}
    commits = {it.hash: {"hash": it.hash, "subject": it.subject} for it in change.patch.commits if it.hash}
    lines = _lines(evidence, change)
    stretches: list[dict[str, Any]] = []
    for (hash, source), same in groupby(lines, lambda line: line[1:]):
        numbers = [number for number, _, _ in same]
        stretch = {"first": numbers[0], "last": numbers[-1], "commit": commits.get(hash)}
        if isinstance(source, Cause):
            stretch |= _described(
                reasons[source.session].of(source.key), sessions[source.session], change, in_site[source.session]
            )
        else:
            stretch |= dict.fromkeys(_OF_A_REASON) | {"remark": _REMARKS[source]}
        stretches.append(stretch)
    return stretches


def _lines(evidence: Evidence, change: Change) -> Iterator[tuple[int, str, Source | Literal["unexplained"]]]:
    """Each number with its commit and its source. A short line goes with its neighbours only within one commit."""
    target, sources = evidence.targets[0], change.lines[0]
    hashes = {number: line.commit.hash for number, line in enumerate(target.lines, 1) if line.commit}
    proven = {(hashes[number], sources["+", number]) for _, number in evidence.matches.lines[target]}
    for line in lines_of(evidence.patch.files[0].hunks[0]):
        hash, source = hashes[line.new], sources.get(("+", line.new))
        yield line.new, hash, source if source and (hash, source) in proven else "unexplained"


def _described(reason: Reason, session: Session, change: Change, in_site: dict[str, str]) -> dict[str, Any]:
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
        "link": next(_links(session, ask.turn, reason.call.anchor), in_site.get(reason.call.anchor)),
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


def _pages_in_site(session: Session, settings: Settings) -> dict[str, str]:
    """By anchor, the address of each call on the session's page in the site that we are in."""
    content, files = Path(settings.content).resolve(), (session.conversation, *session.twins)
    pages = (it.clear() for it in files if settings.base_url and it.log.path.resolve().is_relative_to(content))
    links = {}
    for cleared in pages:
        parts = _parts_by_anchor(cleared)
        for call in calls_of(cleared.transcript):
            url = part_url(cleared.page.url, parts.get(call.anchor.partition("--in-")[0], 1))
            links[call.anchor] = f"{settings.base_url}{quote(url)}#{call.anchor}"
    return links


def _parts_by_anchor(cleared: Cleared) -> dict[str, int]:
    """A long transcript is split over several pages."""
    return {
        anchor: number
        for number, rail in enumerate(layout_of(cleared.transcript, cleared.settings).pages, 1)
        for turn in rail
        if isinstance(turn, UngroupedTurn)
        for anchor, _ in turn.parts
    }

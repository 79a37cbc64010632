"""`--turns`, `--omit-turns` and `--cut`, which for a change must say which session they mean."""

import re
from collections.abc import Iterator, Sequence

from ssg.change.evidence import Wish
from ssg.change.explained import scope_of
from ssg.change.sessions import Session
from ssg.change.turns import in_ranges, prompts_of
from ssg.errors import UsageError
from ssg.gate.cuts import turns_of
from ssg.gate.exclusions import Exclusions
from ssg.settings import PageSettings, turn_ranges


def wishes_for(sessions: Sequence[Session], turns: str, omit_turns: str, cuts: Sequence[str]) -> dict[str, Wish]:
    """By the sessions' names. One that no option names has the turns that bear on the change."""
    wishes = {session.name: Wish() for session in sessions}

    def withhold(session: Session, more: PageSettings) -> None:
        wish = wishes[session.name]
        wishes[session.name] = wish._replace(exclusions=wish.exclusions | Exclusions.of(more))

    for session, ranges in _lists("--turns", turns, sessions):
        wish, chosen = wishes[session.name], in_ranges(prompts_of(session.work.transcript), ranges)
        wishes[session.name] = wish._replace(turns=frozenset(chosen.union(wish.turns or ())))
    for session, ranges in _lists("--omit-turns", omit_turns, sessions):
        withhold(session, PageSettings(omit_turns=ranges))
    for cut in cuts:
        anchors = {it: cut.rpartition("#")[2].removeprefix(f"{scope_of(it.name)}--in-") for it in sessions}
        if not (found := [it for it, anchor in anchors.items() if turns_of([anchor], it.work.transcript)]):
            raise UsageError(f"No session of this change has anything at '{cut}'. Copy its # link from the page.")
        for session in found:
            withhold(session, PageSettings(cut=(anchors[session],)))
    return wishes


def _lists(option: str, text: str, sessions: Sequence[Session]) -> Iterator[tuple[Session, str]]:
    """Of `3f2a1c:2,5-7,9b0e44:all`. A list needs no name if there is one session, and nor does `all`."""
    names = ", ".join(session.name for session in sessions)
    for part in filter(None, re.split(r",(?=[^,:]*:)", text.lower())):
        name, _, ranges = (word.strip() for word in part.rpartition(":"))
        meant = [it for it in sessions if it.name.startswith(name) or it.work.transcript.id.lower().startswith(name)]
        if len(meant) != 1 and (name or ranges != "all"):
            raise UsageError(f"{option} must name one session, as in {sessions[0].name}:2-4. This change has {names}.")
        ranges = {"all": "1-", "none": ""}.get(ranges, ranges)
        try:
            firsts = [first for first, _ in turn_ranges(ranges)]
        except ValueError as error:
            raise UsageError(f"{option}: {error}") from error
        for session in meant:
            if max(firsts, default=0) > (last := max(prompts_of(session.work.transcript), default=0)):
                raise UsageError(f"{option}: the last turn of {session.name} is {last}. Count again.")
            yield session, ranges

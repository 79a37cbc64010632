"""How much of what is withheld of a fork holds for a conversation that shares its start."""

from collections.abc import Mapping
from typing import NamedTuple

from msgspec.structs import replace

from ssg.gate.exclusions import Exclusions, turn_range
from ssg.gate.fingerprint import Fingerprint
from ssg.settings import turn_ranges


class Inherited(NamedTuple):
    exclusions: Exclusions
    stand_ins: Exclusions
    """Whole turns, in place of cuts in them whose anchors mean something else here."""
    replaced: Exclusions
    """Those cuts."""


def inherited(ours: Fingerprint, fork: Fingerprint, withheld: Exclusions, turn_of_cut: Mapping[str, int]) -> Inherited:
    """All that is `withheld` of the fork, but for the turns that it alone has, and the cuts in those."""
    shared = ours.turns_in_common(fork)
    ranges = turn_ranges(",".join(withheld.omit_turns))
    if shared is not None:
        ranges = [(first, min(last or shared, shared)) for first, last in ranges if first <= shared]
    cuts: list[str] = []
    stand_ins: dict[str, str] = {}
    for anchor in withheld.cut:
        turn = turn_of_cut.get(anchor, 0)
        if shared is not None and turn > shared:
            continue
        if not turn or ours.anchors[turn - 1 : turn] == fork.anchors[turn - 1 : turn]:
            cuts.append(anchor)
        else:
            stand_ins[anchor] = str(turn)
    exclusions = replace(withheld, omit_turns=tuple(turn_range(*each) for each in ranges), cut=tuple(cuts))
    if not ours.is_surely_related(fork):
        exclusions = replace(exclusions, omit=(), draft=False)
    return Inherited(exclusions, Exclusions(omit_turns=tuple(stand_ins.values())), Exclusions(cut=tuple(stand_ins)))

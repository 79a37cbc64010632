"""A net diff, applied to the real file as it was, gives the real file as it ended. Files repeat their lines a lot."""

import random
from collections import Counter

from ssg.model import Cut
from ssg.outcome import Unjoined
from ssg.readers.common.diffs import changes_from_patch
from tests.outcome.helpers import changing, edit, outcome, patched, read, replace, run, text_of, write

SEEDS = range(400)


def some_lines(rng, most):
    return [rng.choice(["", "}", "a", "a b", "b", f"x{rng.randrange(40)} y"]) for _ in range(rng.randint(0, most))]


def changed(rng, lines):
    new = list(lines)
    while new == lines:
        for _ in range(rng.randint(1, 2)):
            at = rng.randint(0, len(new))
            new[at : at + rng.randint(0, 3)] = some_lines(rng, 3)
    return new


def numbered(rng, lines):
    new = changed(rng, lines)
    return edit(lines, new, context=rng.choice([1, 3, 4])), new


def by_string(rng, lines):
    """As a tool that replaces a piece of text, which must occur once."""
    text = text_of(lines)
    start = rng.randint(0, len(text))
    old = text[start : start + rng.randint(1, 40)].rstrip("\n")
    new = "\n".join([old[: rng.randint(0, len(old))], *some_lines(rng, 2)]) + "!"
    if not old or text.find(old) != text.rfind(old) or old == new:
        return numbered(rng, lines)
    return replace(old, new), text.replace(old, new).split("\n")[:-1]


def by_patch(rng, lines):
    start = rng.randint(0, len(lines))
    above, gone, come = lines[max(start - 2, 0) : start], lines[start : start + 2], [*some_lines(rng, 2), "new"]
    body = [sign + line for sign, part in zip(" -+", (above, gone, come), strict=True) for line in part]
    changes = changes_from_patch("\n".join(["*** Update File: a.py", "@@", *body]))
    return changing(*changes, tool_name="apply_patch"), lines[:start] + come + lines[start + 2 :]


def overwrite(rng, lines):
    new = changed(rng, lines) or ["a"]
    return write(new), new


def session(seed, makers, between=None, known=False):
    """The calls, and the file before its first edit and after its last."""
    rng = random.Random(seed)
    lines = first = [*some_lines(rng, 60), "end"]
    calls = []
    if known and rng.random() < 0.5:
        calls, first = [write(lines)], []
    elif known:
        calls = [read(lines)]
    count = rng.randint(2, 7)
    disturbed = rng.randrange(1, count)
    for number in range(count):
        if between and number == disturbed:
            lines = changed(rng, lines)
            calls += between(lines)
        elif number and lines and rng.random() < 0.3:
            start = rng.randrange(len(lines))
            calls.append(read(lines, start=start, end=start + 9) if lines[start : start + 9][-1] else read(lines))
        call, lines = rng.choice(makers)(rng, lines)
        calls.append(call)
    return calls, first, lines


def joined_exactly(calls, first, last):
    """Why the edits were not joined, having checked the diff if they were."""
    (file,) = outcome(*calls).files
    if file.unjoined:
        assert not file.change.hunks
    else:
        assert patched(first, file.change.hunks) == last
        assert file.change.added - file.change.removed == len(last) - len(first)
    return file.unjoined


def test_edits_with_line_numbers_join():
    reasons = Counter(joined_exactly(*session(seed, [numbered])) for seed in SEEDS)
    assert reasons[None] > 0.97 * len(SEEDS)
    assert set(reasons) <= {None, Unjoined.OLD_TEXT_UNKNOWN}  # A file was emptied, and filled again.


def test_edits_of_every_kind_join_exactly_or_not_at_all():
    makers = [numbered, by_string, by_patch, overwrite]
    reasons = Counter(joined_exactly(*session(seed, makers, known=True)) for seed in SEEDS)
    assert reasons[None] > 0.6 * len(SEEDS)
    assert not reasons[Unjoined.DISAGREES]


def test_no_diff_is_wrong_across_a_command_or_a_cut():
    for seed in SEEDS:
        # The log of a write to a file that was never read says that it is new.
        makers = [numbered, numbered, by_string, by_patch] + [overwrite] * (seed % 2)
        hidden = [run("sed -i s/a/b/ a.py"), run("ruff format ."), Cut(what="call")][seed % 3]
        joined_exactly(*session(seed, makers, lambda _, hidden=hidden: [hidden], known=seed % 2))


def test_an_unlogged_change_that_a_read_shows_gives_no_wrong_diff():
    makers = [numbered, numbered, by_patch]
    reasons = Counter()
    for seed in SEEDS:
        calls, first, last = session(seed, makers, lambda _: [], known=True)
        if last and (not first or any(map(needs_text, calls))):
            reasons[joined_exactly([*calls, read(last)], first, last)] += 1
    assert reasons[Unjoined.DISAGREES] > 100


def needs_text(call):
    return any(hunk.old_start is None for change in call.changes for hunk in change.hunks)


def test_an_unlogged_change_is_missed_only_if_the_log_could_be_that_of_an_undisturbed_file():
    """No rule can do better: the diff must then be exact for a file from which every call would come out the same."""
    joined = 0
    for seed in SEEDS:
        calls, _, _ = session(seed, [numbered], lambda _: [])
        (file,) = outcome(*calls).files
        if not file.unjoined:
            joined += 1
            first, last = undisturbed(calls)
            assert patched(first, file.change.hunks) == last
    assert 50 < joined < len(SEEDS) - 50


def undisturbed(calls):
    """A file that explains every call, before and after them. It fails if there is none."""
    first = [[None] for _ in range(200)]
    cells = list(first)

    def expect(at, text):
        assert cells[at][0] in (None, text)
        cells[at][0] = text

    for call in calls:
        for at, text in enumerate(call.output.split("\n")[:-1], (call.first_line or 1) - 1):
            expect(at, text)
        for hunk in reversed(call.changes[0].hunks if call.changes else ()):
            at = hunk.old_start - 1
            for line in hunk.text.split("\n"):
                if line[0] == "+":
                    cells.insert(at, [line[1:]])
                else:
                    expect(at, line[1:])
                if line[0] == "-":
                    del cells[at]
                else:
                    at += 1
    return ([f"unseen {id(cell)}" if cell[0] is None else cell[0] for cell in side] for side in (first, cells))

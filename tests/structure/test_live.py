"""A live turn is only ever served, so these tests ask the renderer for it directly."""

import pytest

from ssg import gate, rendering
from ssg.settings import Settings
from ssg.testing import Page, agent, run, think, transcript, user

LONG = think("A line.\n" * 100)


def live(*parts, finished=False, **given):
    settings = Settings(**given)
    renderer = rendering.Renderer(rendering.load_theme("default", {}), settings)
    log = transcript(user("Go"), agent(*parts), finished=finished)
    page = Page(renderer.single_file(gate.clear(log, settings, live=True)))
    page.check(skip=["fold-open"])
    return page.turns[1]


@pytest.mark.parametrize(("last", "label"), [(think("Hm"), "Thinking…"), (run("make", status=None), "Calling Bash…")])
def test_a_live_turn_is_open_and_says_what_it_is_doing(last, label):
    turn = live(last)
    assert turn.tag.has_attr("data-live")
    assert (turn.container.label, turn.container.folded) == (label, False)


@pytest.mark.parametrize("thoughts", ["folded", "long"])
def test_a_thought_that_is_still_being_written_never_folds(thoughts):
    steps = live(LONG, run("ls", "a.py"), LONG, thoughts=thoughts).steps
    assert [step.folded for step in steps] == [True, True, False]


def test_a_turn_that_is_done_folds_to_its_count():
    turn = live(LONG, "Done", finished=True)
    assert not turn.tag.has_attr("data-live")
    assert (turn.container.label, turn.container.folded) == ("1 step", True)

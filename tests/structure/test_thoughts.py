import pytest

from ssg.testing import think


def lines(count):
    return think("\n".join(["A line."] * count))


@pytest.mark.parametrize(
    "text", ["Plan the fix\n\nMore", "## Plan the fix\nMore", "**Plan the fix**\n\nMore", "\n\nPlan the fix"]
)
def test_a_folded_thought_shows_its_first_line_without_marks(turn, text):
    (step,) = turn(think(text), "Done").steps
    assert step.folded
    assert step.summary.startswith("Thought")
    assert step.preview == "Plan the fix"
    assert "More" not in step.summary


@pytest.mark.parametrize(
    ("settings", "folded"),
    [
        ({}, [True, True]),
        ({"thoughts": "folded"}, [True, True]),
        ({"thoughts": "long"}, [False, True]),
        ({"thoughts": "full"}, [False, False]),
        ({"layout": "timeline"}, [False, False]),
        ({"layout": "timeline", "thoughts": "folded"}, [True, True]),
        ({"layout": "timeline", "thoughts": "long"}, [False, True]),
    ],
)
def test_the_mode_says_which_thoughts_fold(turn, settings, folded):
    assert [step.folded for step in turn(lines(1), "Next:", lines(100), "Done", **settings).steps] == folded


@pytest.mark.parametrize("offset", [-1, 0, 1])
@pytest.mark.parametrize(("setting", "threshold"), [(None, 30), (45, 45), (21, 21), (20, 20), (19, 20), (0, 20)])
def test_a_long_thought_has_more_lines_than_the_threshold_which_has_a_floor(turn, setting, threshold, offset):
    settings = {} if setting is None else {"long_thought_lines": setting}
    (step,) = turn(lines(threshold + offset), "Done", thoughts="long", **settings).steps
    assert step.folded == (offset > 0)


def test_blank_lines_do_not_count(turn):
    assert not turn(think("A line.\n\n  \n" * 30), "Done", thoughts="long").steps[0].folded


@pytest.mark.parametrize(("width", "folded"), [(79, False), (80, False), (81, True)])
def test_lines_are_counted_wrapped_at_80_columns(turn, width, folded):
    thought = think("A line.\n" * 29 + ("word " * 20)[: width - 1] + "s")
    assert turn(thought, "Done", thoughts="long").steps[0].folded == folded


def test_a_run_of_thoughts_is_measured_as_one(turn):
    assert turn(lines(16), lines(15), "Done", thoughts="long").steps[0].folded


def test_a_thought_that_is_not_folded_is_a_div_and_still_a_step(turn):
    shown = turn(think("Hm"), "Done", thoughts="full")
    assert shown.container.label == "1 step"
    assert [text.get_text().strip() for text in shown.select(".reasoning div.thinking .thinking-text")] == ["Hm"]

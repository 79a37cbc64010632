import pytest

from ssg.testing import agent, edit, read, run, search, subagent, think, user


def test_a_step_is_a_run(turn):
    shown = turn(think("One"), "Next:", run("ls"), think("Two"), "Done")
    assert shown.container.label == "3 steps"
    assert shown.flow == ["thinking", "narration", "tools", "thinking", "answer"]


def test_five_calls_in_a_row_are_one_step(turn):
    shown = turn(run("ls"), read("a.py"), search("cap"), edit("a.py"), run("pytest"))
    assert shown.container.label == "1 step"
    assert [call.name for call in shown.steps[0].calls] == ["Bash", "Read", "Grep", "Edit", "Bash"]


def test_adjacent_thoughts_are_one_step_also_across_messages(render):
    page = render(user("Go"), agent(think("One"), think("Two")), agent(think("Three"), "Done"))
    assert [step.thought for step in page.steps] == ["One Two Three"]


@pytest.mark.parametrize("part", [think("Hm"), run("ls")])
def test_text_ends_a_run(turn, part):
    assert turn(part, "Again:", part, "Done").container.label == "2 steps"


@pytest.mark.parametrize("empty", ["", " \n\t"])
def test_empty_thinking_is_not_there_and_ends_nothing(turn, empty):
    shown = turn(read("a.py"), think(empty), read("b.py"))
    assert shown.flow == ["tools"]
    assert [group.label for group in shown.read_groups] == ["Read 2 files"]
    assert turn(think(empty), "Done").container is None


def test_content_is_left_out_before_grouping(turn):
    parts = (read("a.py"), think("Hm"), read("b.py"), think("So"), "Done")
    assert turn(*parts).container.label == "4 steps"
    without = turn(*parts, omit=["thinking"])
    assert without.container.label == "1 step"
    assert [group.label for group in without.read_groups] == ["Read 2 files"]
    assert turn(*parts, omit=["tools"]).container.label == "1 step"
    assert turn(*parts, omit=["tools", "thinking"]).container is None


def test_the_header_keeps_the_logs_own_totals_and_says_what_was_left_out(turn):
    page = turn(*[run("ls")] * 17, "Done", omit=["tools"]).page
    assert page.calls == []
    assert "17" in page.select(".transcript-header")[0].get_text()
    assert "tool" in page.select(".transcript-header .omitted")[0].get_text()


def test_a_turn_with_steps_has_one_closed_container_before_its_answers(turn):
    shown = turn("x" * 501, think("A secret plan"), "y" * 501, run("ls"), "Done")
    assert len(shown.select("details.reasoning")) == 1
    assert shown.container.folded
    assert shown.flow[-3:] == ["answer"] * 3
    assert len(shown.select(".reasoning .thinking, .reasoning .tool-calls-disclosure")) == 2
    assert "A secret plan" not in shown.visible_text


def test_a_turn_without_steps_has_no_container_and_all_its_text_is_answer(turn):
    shown = turn("Let me see:", "The longer one", "Short", "End:")
    assert shown.container is None
    assert shown.answers == ["Let me see:", "The longer one", "Short", "End:"]


def test_a_subagent_has_turns_and_counts_of_its_own(turn):
    child = agent(think("Hm"), read("a.py"), read("b.py"), run("ls", failed=True), "Found it.")
    shown = turn(subagent("Find the cap", child), "Done")
    assert (shown.container.label, shown.container.failures) == ("1 step", 0)
    assert (shown.answers, shown.read_groups) == (["Done"], [])
    (inner,) = shown.calls[0].subagent.turns[-1:]
    assert (inner.container.label, inner.container.failures) == ("2 steps", 1)
    assert inner.answers == ["Found it."]
    assert [group.label for group in inner.read_groups] == ["Read 2 files"]

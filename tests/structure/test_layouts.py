import pytest

from ssg.testing import agent, plan, read, run, think, user

PARTS = (think("Hm"), "Let me look:", read("a.py"), read("b.py"), plan("A plan"), run("ls"), "Done")


def test_answers_first_is_the_default(turn):
    shown = turn(*PARTS)
    assert shown.page.select("main.transcript")[0]["data-layout"] == "answers"
    assert shown.answers == ["Done"]


def test_a_timeline_has_everything_in_its_order_with_no_container_or_narration(turn):
    shown = turn(*PARTS, layout="timeline")
    assert shown.page.select("main.transcript")[0]["data-layout"] == "timeline"
    assert shown.container is None
    assert shown.flow == ["thinking", "answer", "tools", "plan", "tools", "answer"]
    assert "Hm Let me look: Read 2 files" in shown.visible_text


def test_a_timeline_groups_reads_and_keeps_calls_folded(turn):
    shown = turn(*PARTS, layout="timeline")
    assert [(group.label, group.folded) for group in shown.read_groups] == [("Read 2 files", True)]


@pytest.mark.parametrize("layout", ["answers", "timeline"])
def test_the_older_form_has_one_fold_of_each_kind_and_no_container_or_count(render, load, layout):
    record = {"role": "assistant", "text": "Done", "thinking": "Hm", "tools": [{"name": "ls"}, {"name": "grep"}]}
    shown = render(load({"role": "user", "content": "Go"}, record), layout=layout).turns[1]
    assert shown.tag["data-order"] == "unknown"
    assert shown.flow == ["thinking", "tools", "answer"]
    assert shown.container is None
    assert "step" not in shown.text


def test_an_unordered_message_gathers_its_thoughts_and_its_calls(render):
    message = agent(run("ls"), think("One"), run("pwd"), think("Two"), "Done", unordered=True)
    steps = render(user("Go"), message).steps
    assert [(step.kind, step.folded, len(step.calls)) for step in steps] == [("thinking", True, 0), ("tools", True, 2)]


def test_a_record_with_segments_keeps_their_order(render, load):
    segments = [
        {"type": "thinking", "text": "One"},
        {"type": "tool", "name": "ls"},
        {"type": "thinking", "text": "Two"},
    ]
    page = render(load({"role": "user", "content": "Go"}, {"role": "assistant", "text": "Done", "segments": segments}))
    assert page.turns[1].flow == ["thinking", "tools", "thinking", "answer"]
    assert page.turns[1].container.label == "3 steps"

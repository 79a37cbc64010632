import pytest

from ssg.testing import Page, agent, render, subagent, think, transcript, user
from tests.check.pages import PAGE, changed


def test_any_markup_with_the_names_can_be_queried():
    page = Page(PAGE)
    asked, replied = page.turns
    assert (page.title, page.rail) == ("Retries", ["user", "agent", "compaction"])
    assert (asked.role, asked.id, asked.prompt, asked.container) == ("user", "u1", "Why?", None)
    assert replied.flow == ["thinking", "tools", "narration", "tools", "answer"]
    assert (replied.container.label, replied.container.failures) == ("3 steps", 2)
    assert (replied.steps[0].preview, replied.steps[0].thought) == ("Look first", "Look first Then fix")
    assert [(call.name, call.target, call.status) for call in replied.steps[1].calls] == [
        ("Read", "a.py", "completed"),
        ("Read", "b.py", "error"),
        ("Bash", "make", "error"),
    ]
    assert page.steps == replied.steps
    assert len({*page.notices, *page.notices}) == 1


def test_a_subagent_is_reached_only_through_its_call():
    page = Page(PAGE)
    assert page.answers == ["Because."]
    assert [call.subagent is None for call in page.calls] == [True, True, True, False]
    assert page.calls[-1].subagent.answers == ["Line 4."]


def test_visible_text_is_what_shows_before_a_click():
    page = Page(changed("<time>", "<time hidden>"))
    assert page.visible_text == "Retries All You # Why? Agent # Reasoning 3 steps 4 s 2 failed Because. Compacted"
    assert page.steps[0].visible_text == ""
    opened = Page(PAGE.replace('<details class="reasoning">', '<details class="reasoning" open>'))
    assert opened.steps[0].visible_text == "Thought Look first"
    assert not opened.turns[1].container.folded


def test_a_part_prints_as_its_line_of_the_outline():
    page = Page(PAGE)
    assert repr([page, *page.read_groups]) == "[<page 'Retries'>, <reads [error, 1 failed]: Read 2 files>]"


def test_check_fails_with_the_findings():
    page = Page(changed("3 steps", "4 steps"))
    with pytest.raises(AssertionError, match="page:16: step-count: expected '3 steps'"):
        page.check()
    page.check(skip=["step-count"])


def test_a_fragment_can_be_checked():
    fragment = Page(PAGE[PAGE.index("<article") : PAGE.index("</main>")])
    fragment.check(skip=["page", "csp"])
    assert fragment.rail == ["user", "agent", "compaction"]


def test_messages_and_parts_get_ids_unless_they_have_them():
    first, second = transcript(user("Go", id="mine"), agent(think("Hm"), subagent("Look", agent("Found")))).messages
    child = second.content[1].subagent.messages[0]
    ids = [each.id for each in (first, *first.content, second, *second.content, child, *child.content)]
    assert ids[0] == "mine"
    assert len(set(ids) - {""}) == 7


def test_a_part_in_place_of_a_message_is_explained():
    with pytest.raises(TypeError, match=r"got Reasoning\. Put it in user\(\.\.\.\) or agent"):
        render(think("Hm"))

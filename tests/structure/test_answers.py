import pytest

from ssg.model import Artifact, File, Source
from ssg.testing import plan, run, say, think

STEP = run("ls")
LAST = "The last passage, which is longer than the others."


@pytest.mark.parametrize(("length", "is_answer"), [(499, False), (500, False), (501, True)])
def test_a_passage_over_500_characters_is_an_answer(turn, length, is_answer):
    passage = "x" * length
    shown = turn(passage, STEP, "Next.", STEP, LAST)
    assert (passage in shown.answers, passage in shown.narration) == (is_answer, not is_answer)


def test_a_passage_that_the_log_marks_final_is_an_answer(turn):
    assert turn(say("Yes.", final=True), STEP, "Next.", STEP, LAST).answers == ["Yes.", LAST]


@pytest.mark.parametrize("passage", [say("x" * 501 + ":"), say("See:", final=True)])
def test_a_colon_does_not_hide_a_long_or_final_passage(turn, passage):
    assert turn(passage, STEP).answers == [passage.text]


def test_the_last_passage_is_an_answer_even_before_a_step(turn):
    assert turn(STEP, "Done.", STEP).answers == ["Done."]


@pytest.mark.parametrize(("before", "answers"), [("abc", ["Done"]), ("abcd", ["Done"]), ("abcde", ["abcde", "Done"])])
def test_the_passage_before_the_last_is_an_answer_if_it_is_longer(turn, before, answers):
    assert turn("An earlier passage is narration.", STEP, before, STEP, "Done").answers == answers


@pytest.mark.parametrize("step", [STEP, think("Hm")])
@pytest.mark.parametrize("passage", ["Now the tests:", "Now the tests:\n"])
def test_a_passage_that_ends_in_a_colon_and_leads_into_a_step_is_narration(turn, passage, step):
    assert turn(passage, step).answers == []
    shown = turn(passage, step, "Done")
    assert (shown.narration, shown.answers) == (["Now the tests:"], ["Done"])


def test_a_colon_that_leads_into_no_step_hides_nothing(turn):
    assert turn(STEP, "The result:").answers == ["The result:"]
    assert turn(STEP, "The result:", "42").answers == ["The result:", "42"]


def test_narration_stays_in_place_in_the_container_and_is_not_a_step(turn):
    shown = turn("First.", STEP, "Second.", think("Hm"), LAST)
    assert shown.flow == ["narration", "tools", "narration", "thinking", "answer"]
    assert shown.container.label == "2 steps"
    assert "First." not in shown.visible_text
    assert LAST in shown.visible_text


@pytest.mark.parametrize(
    ("part", "kind"),
    [
        (plan("# Steps"), "plan"),
        (Artifact(text="print()", title="a.py"), "source"),
        (Source(url="https://example.com/", title="Example"), "sources"),
        (File(name="notes.txt", text="Notes"), "file"),
    ],
)
def test_plans_artifacts_sources_and_files_are_cards_after_the_container(turn, part, kind):
    shown = turn(STEP, part, STEP, "Next.", STEP, LAST)
    assert [card.kind for card in shown.cards] == [kind]
    assert shown.cards[0].visible_text
    assert shown.select(".reasoning .card") == []


def test_a_generated_image_is_a_card(turn):
    from io import BytesIO

    from PIL import Image

    Image.new("RGB", (2, 2)).save(png := BytesIO(), "PNG")
    (card,) = turn(STEP, File(media_type="image/png", data=png.getvalue())).cards
    assert card.kind == "image"
    assert card.select("img")[0]["src"].startswith("data:image/png")


def test_answers_keep_their_order(turn):
    shown = turn(say("One", final=True), STEP, plan("Two"), STEP, "Three")
    assert shown.flow[-3:] == ["answer", "plan", "answer"]
    assert shown.answers == ["One", "Three"]


def test_an_answer_that_more_steps_followed_leaves_a_link_at_its_place(turn):
    shown = turn(STEP, say("Found it.", final=True), think("Hm"), LAST)
    assert shown.flow == ["tools", "answer-link", "thinking", "answer", "answer"]
    (link,) = shown.select(".reasoning a.answer-link")
    assert shown.tag.find(id=link["href"].removeprefix("#")).get_text().strip() == "Found it."


def test_an_answer_after_the_last_step_leaves_no_link(turn):
    assert turn(STEP, "x" * 501, LAST).flow == ["tools", "answer", "answer"]

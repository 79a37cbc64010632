import re

import pytest

from ssg.errors import UsageError
from ssg.rendering.markdown import length, to_markdown
from ssg.testing import agent, edit, run, think, transcript, user
from tests.markdown.helpers import cleared, inert


def turn(number):
    work = agent(
        think("A thought.\n\n" + "THINKING " * 60),
        run(f"make step{number}", "OUTPUT 😀\n" * 100),
        edit(f"f{number}.py", "old", "DIFF\n" * 40),
        f"Answer {number}.\n\n```\n" + "reply\n" * 150 + "```\n\nANSWERED",
    )
    return user(f"Prompt {number}. " + "please " * 150 + "ASKED"), work


LOG = cleared(transcript(*(message for number in range(6) for message in turn(number)), title="Sample"))
WHOLE = to_markdown(LOG)


def test_what_fits_is_untouched():
    assert to_markdown(LOG, length(WHOLE.text)) == WHOLE
    assert not WHOLE.dropped


def test_an_astral_character_counts_twice():
    assert length("é😀") == 3
    assert to_markdown(LOG, len(WHOLE.text)).dropped


def test_every_limit_is_kept_and_used_and_detail_goes_in_order():
    order = ["OUTPUT", "THINKING", "make step", "DIFF", "ASKED", "Answer 1.", "Answer 0.", "Answer 5."]
    for limit in range(500, length(WHOLE.text), 797):
        text, dropped = to_markdown(LOG, limit)
        inert(text)
        assert limit - 1000 < length(text) <= limit
        assert f"Left out to fit {limit:,} characters: {', '.join(dropped)}." in text
        present = [mark in text for mark in order]
        assert present == sorted(present), limit
        assert text.count("ANSWERED") == 6 or "ASKED" not in text


def test_every_prompt_is_listed_when_its_turn_has_gone():
    log = cleared(transcript(*(message for number in range(40) for message in turn(number))))
    text, dropped = to_markdown(log, 4000)
    inert(text)
    assert all(f"Prompt {number}." in text for number in range(40))
    assert ("ANSWERED" in text, "all of 39 turns but the start of the prompt" in dropped) == (True, True)


def test_one_huge_answer_fills_the_room():
    text, dropped = to_markdown(cleared(transcript(user("Go"), agent("word " * 50_000))), 10_000)
    assert 9_950 < length(text) <= 10_000
    assert dropped == ("part of 1 last answer",)


def test_a_limit_too_small_for_the_header_names_one_that_works():
    with pytest.raises(UsageError, match="10 characters cannot hold even the header") as error:
        to_markdown(LOG, 10)
    enough = int(re.findall(r"\d+", str(error.value))[-1])
    assert to_markdown(LOG, enough).text.startswith("# Sample\n")

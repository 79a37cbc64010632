import html
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ssg.rendering.text import console, highlight, plain, terminal


@pytest.mark.parametrize(
    ("codes", "classes"),
    [
        ("31", "fg1"),
        ("01;92;104", "fg10 bg12 b"),
        ("2;3;4", "dim i u"),
        ("1;31;22", "fg1"),
        ("38;5;3", "fg3"),
        ("38;5;196;1", "fg9 b"),
        ("48;5;232", "bg0"),
        ("38;2;0;200;0", "fg2"),
        ("38:2::255:255:255", "fg15"),
        ("38;2;240;130;130", "fg9"),
        ("58;5;1;4:3", "u"),
        ("1;4;4:0;38", "b"),
    ],
)
def test_colours_become_classes(codes, classes):
    assert terminal(f"\x1b[{codes}m<a>\x1b[mb") == f'<span class="{classes}">&lt;a&gt;</span>b'


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("a\tb\n  c", "a\tb\n  c"),
        ("a\r\nb\r\r\n", "a\nb\n"),
        ("10%\r50%\r100%\r   \r\ndone", "100%\ndone"),
        ("one\x1b[2K\x1b[1Gtwo\x1b[K", "two"),
        ("\x1b]8;;https://example.com\x1b\\link\x1b]8;;\x1b\\\x1b]0;title\x07", "link"),
        ("\x1b]unended\nkept", "unended\nkept"),
        ("\x1b[?25l\x1b[2A\x1b(Ba\x1b7\x1b[3", "a"),
        ("N\bNa\n\b|\b/", "Na\n/"),
        ("a\x00\x07\x7f\x85\u202e\u2066\ud800\ufffe\U0001ffffb\fc", "ab\nc"),
        ("👩\u200d💻\xa0é", "👩\u200d💻\xa0é"),
    ],
)
def test_text_is_what_the_screen_last_showed(text, shown):
    assert plain(text) == terminal(text) == shown


def test_a_colour_outlasts_the_text_that_is_written_over_and_is_not_repeated():
    assert terminal("\x1b[32m1\r2\x1b[0m\x1b[32m3") == '<span class="fg2">23</span>'


def test_a_first_blank_line_survives_the_pre():
    assert terminal("\na") == "<span>\n</span>a"


def test_too_many_styles_give_plain_text():
    assert terminal("\x1b[31ma\x1b[32mb" * console.MAX_STYLES) == "ab" * console.MAX_STYLES


@given(st.lists(st.sampled_from([*"a<&\r\n\b\x1b[];m\x07\x9b\u202e", "\x1b[1m", "\x1b[31m", "\x1b[0m"])).map("".join))
def test_colours_change_no_text_and_no_control_gets_through(text):
    assert html.unescape(re.sub(r"</?span[^>]*>", "", terminal(text))) == plain(text)
    assert (plain(text) + highlight(text, language="bash")).replace("\n", "").isprintable()

import jinja2
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markupsafe import Markup

from ssg.rendering import Renderer, load_theme
from ssg.rendering.engine import Environment
from ssg.rendering.text import plain
from ssg.rendering.theme import SHIPPED, themes_in
from ssg.settings import Settings

TEMPLATES = {
    "macros": "{% macro twice(a, b='-') %}{{ a }}{{ b }}{{ a }}{% endmacro %}",
    "part": "{{ item }}{{ loop is defined }}{% set value = 1 %}",
    "base": "{% block main %}<{{ value }}>{% endblock %}",
    "page": """{% extends "base" %}{% block main %}{% from "macros" import twice %}{{ super() }}
        {% for item in [value, 2] %}{% include "part" %}{{ twice(item, b="&".upper()) }}{% endfor %}
        {{ value if false }}{% autoescape false %}{{ value }}{% endautoescape %}{% endblock %}""",
}


def engine(templates):
    return Environment(jinja2.DictLoader(templates), None)


class Stock(jinja2.Environment):
    """Jinja with the same options and no short cut."""

    reuse = None

    def __init__(self, loader, bytecode_cache):
        super().__init__(
            loader=loader,
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            finalize=lambda item: plain(item) if type(item) is str else "" if item is None else item,
            trim_blocks=True,
            lstrip_blocks=True,
        )


@given(st.none() | st.integers() | st.text("a<>&'\"\n\x1b\x00é ") | st.text("<b>&").map(Markup))
def test_the_short_cuts_print_what_jinja_does(value):
    stock = Stock(jinja2.DictLoader(TEMPLATES), None)
    assert engine(TEMPLATES).get_template("page").render(value=value) == stock.get_template("page").render(value=value)


@pytest.mark.parametrize("theme", themes_in(SHIPPED))
def test_the_gallery_is_byte_for_byte_what_jinja_makes(theme, monkeypatch):
    ours = Renderer(load_theme(theme), Settings())
    first = ours.gallery()
    ours.expect_repeats()
    monkeypatch.setattr("ssg.rendering.engine.Environment", Stock)
    assert [first, ours.gallery(), ours.gallery()] == [Renderer(load_theme(theme), Settings()).gallery()] * 3


def test_an_unknown_name_is_an_error():
    with pytest.raises(jinja2.UndefinedError):
        engine({"page": "{{ nobody }}"}).get_template("page").render()

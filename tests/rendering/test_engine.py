import jinja2
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markupsafe import Markup

from ssg.rendering.engine import Environment
from ssg.rendering.text import plain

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


@given(st.none() | st.integers() | st.text("a<>&'\"\n\x1b\x00é ") | st.text("<b>&").map(Markup))
def test_the_short_cuts_print_what_jinja_does(value):
    stock = jinja2.Environment(
        loader=jinja2.DictLoader(TEMPLATES),
        autoescape=True,
        finalize=lambda item: plain(item) if type(item) is str else "" if item is None else item,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    assert engine(TEMPLATES).get_template("page").render(value=value) == stock.get_template("page").render(value=value)


def test_an_unknown_name_is_an_error():
    with pytest.raises(jinja2.UndefinedError):
        engine({"page": "{{ nobody }}"}).get_template("page").render()

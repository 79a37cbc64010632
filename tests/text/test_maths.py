import pytest
from bs4 import BeautifulSoup

from ssg.rendering.text import markdown


def soup(text):
    return BeautifulSoup(markdown(text), "html.parser")


@pytest.mark.parametrize(
    "text",
    ["$x$", "so $a_1 * b_2 * c$.", r"\(x^2\)", r"\( n \)", r"($\frac{a}{b}$)", "$O(n log n)$", "the $n$-th", "$2x+1$"],
)
def test_inline_maths_becomes_mathml(text):
    page = soup(text)
    assert page.select_one("p > math") and "$" not in page.text


@pytest.mark.parametrize(
    "text",
    [
        "$$x^2$$",
        "Then:\n$$\na\n- b\n=\nc\n$$\nso",
        "\\[\n\\sum_{i=1}^n i\n\\]",
        "- item\n  \\[ a = b \\]",
        "> $$\n> x\n> $$",
        r"$$\begin{aligned} a &= b \\ c &= d \end{aligned}$$",
        r"$$\begin{pmatrix} 1 & 0 \\ 0 & 1 \end{pmatrix}$$",
    ],
)
def test_display_maths_scrolls(text):
    assert soup(text).select_one("div.math-scroll[tabindex='0'] > math[display=block]")


def test_display_maths_in_a_sentence_puts_no_div_in_the_paragraph():
    assert soup("$$x^2$$ is it").select_one("p > span.math-scroll > math")


@pytest.mark.parametrize(
    "text",
    [
        "from $5 to $10",
        "$5-$10, or $5/$6",
        "pay $5 or 10$ now",
        "US$5 and CA$ 6",
        "$HOME/$USER and $PATH:$HOME",
        'echo "$a"$ and ${A}${B} or $(a)$(b)',
        "$MY_VAR$ and $name$",
        "echo $$ and kill $$",
        "$? and $@ and $1$2",
        "costs $$ or $$$",
        "$x [redacted:key]$",
    ],
)
def test_prices_and_shell_variables_stay_text(text):
    page = soup(text)
    assert page.text.strip() == text and not page.select("math, code")


def test_escaped_brackets_are_not_maths():
    assert soup(r"see \[1\] and \(see above\)").text.strip() == "see [1] and (see above)"


@pytest.mark.parametrize(
    "source",
    [
        r"\frac{a}",
        r"\unknown{x}",
        r"\href{javascript:x}{y}",
        r"\def\a{\a\a}\a",
        r"\left( x",
        r"50% \times 2",
        r"\sqrt{" * 60 + "x" + "}" * 60,
        r"\quad",
    ],
)
def test_what_cannot_be_shown_as_maths_is_shown_as_source(source):
    assert soup(f"${source}$").code.text == f"${source}$"
    assert soup(f"$$\n{source}\n$$").pre.text == f"$$\n{source}\n$$"


def test_a_formula_carries_no_markup_or_style():
    page = soup(r"$\text{<script>&#x202E;} < \color{red} \style{color:red}{x} \class{turn}{y}$")
    assert "<script>" in page.math.text and "\u202e" not in page.text
    assert not page.select("script, [style], [class], [mathcolor]")

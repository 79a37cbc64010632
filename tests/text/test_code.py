import html
import itertools
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pygments.lexer import RegexLexer, default
from pygments.lexers import get_lexer_by_name
from pygments.token import Keyword

from ssg.rendering.text import budget, code, highlight, highlight_lines, lexing
from ssg.rendering.text.languages import LANGUAGES, find_language
from ssg.rendering.text.lexing import driver
from ssg.rendering.text.lexing.colours import add_tokens, colour
from ssg.rendering.text.lexing.patterns import Pattern, place_bit

SAMPLES = [
    '@cache\ndef größe(a: int = 0x1F) -> str:\n    """Doc\n\n    more"""\n    return f"{a!r:>3} →" # note\n',
    "#include <stdio.h>\n/* a\n b */\nstatic size_t f(char *s) { return s[0] == 'x' ? 1.5e3 : NULL; } // c\n",
    'defmodule A do\n  @doc ~S"""\n  x\n  """\n  def f(%{a: b}), do: "#{b}" |> g(:ok, nil)\nend\n',
    "for f in *.txt; do echo \"${f%.*} $(date)\" | grep -E 'a|b'; done\ncat <<EOF\nx\nEOF\n",
    '<?php echo strlen($a); ?>\n<p class="a">&amp;<script>let a = /x/g, b = `${c}`;</script>'
    "<style>a{color:red}</style>\n",
    "# Title\n\n- **a** `b` [c](d)\n\n```go\nfunc main() {}\n```\n\n```unknown\nx\n```\n",
    "--- a\n+++ b\n@@ -1 +1 @@\n-SELECT a FROM b;\n+key: [1, true]\n[section]\nname = 'unclosed\n",
    '$ ls -l "a"\ntotal 0\n',
    '>>> print("a")\na\nTraceback (most recent call last):\n  File "a.py", line 1, in f\nKeyError: 1\n',
    '{% if a %}{{ b }}{% endif %}\n@book{a, title = "b"}\nFeature: a\n',
]


def text_of(markup):
    return html.unescape(re.sub(r"</?span[^>]*>", "", markup))


def colours_by_pygments(sample, language):
    """The class of each character, or None where Pygments' tokens do not add up to the text."""
    tokens = list(get_lexer_by_name(language, startinline="<?" not in sample).get_tokens_unprocessed(sample))
    if "".join(value for _, _, value in tokens) != sample:
        return None
    names = [colour(token_type) for _, token_type, value in tokens for _ in value]
    return ["a" if name == "t" and language in ("json", "yaml") else name for name in names]


def colours(sample, language):
    found = [""] * len(sample)
    for start, end, name in lexing.coloured_spans(sample, language):
        found[start:end] = [name] * (end - start)
    return found


@pytest.mark.parametrize("language", [language for language in LANGUAGES if language != "markdown"])
def test_every_language_is_coloured_as_by_pygments_itself(language, monkeypatch):
    if driver.driver_for(type(get_lexer_by_name(language))):  # The stock loop must not hide a fault in the driver.
        monkeypatch.delattr(lexing, "_stock_tokens")
    expected = {sample: names for sample in SAMPLES if (names := colours_by_pygments(sample, language))}
    assert {sample: colours(sample, language) for sample in expected} == expected
    assert any(map(any, expected.values())), "no sample has any colour in this language"


@pytest.mark.parametrize("part", ["driver_for", "_move"], ids=["at the start", "on the way"])
def test_the_stock_loop_takes_over_from_a_driver_that_fails(part, monkeypatch):
    monkeypatch.setattr(lexing, "_driver", lexing._driver.__wrapped__)
    monkeypatch.setattr(driver, part, None)
    assert colours(SAMPLES[0], "python") == colours_by_pygments(SAMPLES[0], "python")
    assert lexing.coloured_spans(SAMPLES[1], "c") == []


@pytest.mark.parametrize(
    ("source", "coloured"),
    [
        ("# One\n#two\n\nThree\n===\n", [("gh", "# One"), ("gh", "Three\n===")]),
        ("---\nname: a\nkind: b\n---\nText\n", [("c", "---\nname: a\nkind: b\n---")]),
        ("- [x] a\n  12. b\n> c - d\n-e\n", [("k", "- [x]"), ("k", "12."), ("k", "> ")]),
        ("a (`b`) ``c`d`` \\`e `f\n", [("s", "`b`"), ("s", "``c`d``")]),
        ("![a](b) [c]\n[d]: e\n", [("t", "a"), ("a", "b"), ("a", "d"), ("a", "e")]),
        ("~~~yaml\na: 1\n~~~\n", [("s", "~~~yaml\n"), ("a", "a"), ("s", "~~~")]),
        ("~~~py\npass\n~~~\npass\n", [("s", "~~~py\n"), ("k", "pass"), ("s", "~~~")]),
        ("````\n```\n# a\n````\n# b\n", [("s", "````\n"), ("s", "```\n# a\n"), ("s", "````"), ("gh", "# b")]),
        ("```a``` b\n```go\nfunc\n", [("s", "```a```"), ("s", "```go\n"), ("k", "func")]),
    ],
)
def test_markdown_source_is_coloured(source, coloured):
    assert [(name, source[start:end]) for start, end, name in lexing.coloured_spans(source, "markdown")] == coloured


@given(
    st.lists(
        st.sampled_from(["a", "K", "ſ", "^", "|", r"\b", r"\W", "[^k]", "(?i:k)", "[0-é]?", "(?=a)", "(a|)", "\n*"])
    ),
    st.sampled_from([0, re.IGNORECASE, re.MULTILINE, re.ASCII]),
    st.text("aAkKsſ\u212aé1 \n", min_size=1, max_size=5),
)
def test_no_rule_is_passed_over_where_it_could_match(pieces, flags, text):
    source = "".join(pieces[:4])
    for position, character in enumerate(text):
        if re.compile(source, flags).match(text, position):
            assert Pattern(source, flags).starts & place_bit(character, position == 0 or text[position - 1] == "\n")


def test_only_coloured_text_gets_a_span_and_neighbours_share_one():
    assert highlight("async def f(): x < 'a' 'b'", language="python") == (
        '<span class="k">async def</span> <span class="f">f</span>(): x &lt; <span class="s">\'a\' \'b\'</span>'
    )
    assert highlight("-a\n+b\n", path="x.patch") == '<span class="gd">-a</span>\n<span class="gi">+b</span>\n'
    assert highlight('{"a": 1}', path="a.json") == '{<span class="a">"a"</span>: <span class="n">1</span>}'
    assert '<span class="k">return' in highlight("return $a;", language="php")


@given(
    st.lists(st.sampled_from([*"\n\t <&\"'`#\\é", '"""', "/*", "if ", "$ ", ">>> ", "a: "])).map("".join),
    st.sampled_from(["python", "c", "markdown", "yaml", "console", "pycon", "make", "ruby", ""]),
)
def test_the_text_comes_out_as_it_went_in(source, language):
    assert text_of(highlight(source, language=language)) == source
    lines = highlight_lines(source, language=language)
    assert [text_of(line) for line in lines] == source.split("\n")
    assert all(line.count("<span") == line.count("</span>") for line in lines)


def test_hidden_characters_are_named_and_line_ends_are_not():
    assert highlight_lines("a\r\n\x1b[1mb\u202e\x00\rc\r") == ["a", "b&lt;U+202E&gt;␀␍c"]


@pytest.mark.parametrize(
    ("name", "path", "language"),
    [
        ("C++", "", "cpp"),
        ("yml", "a.py", "yaml"),
        ("nonesuch", "C:\\src\\A.PY", "python"),
        ("", "a/b.h", "c"),
        ("", "Makefile", "make"),
        ("", "Dockerfile.dev", "docker"),
        ("", "CMakeLists.txt", "cmake"),
        ("", "/app/.env", "bash"),
        ("", "notes.txt", ""),
        ("", "python", ""),
        ("text", "", ""),
    ],
)
def test_languages_are_found_by_name_or_file(name, path, language):
    assert find_language(name, path) == language


@pytest.mark.parametrize(
    ("build", "limit"),
    [
        (lambda size: "#".ljust(size, "."), code.MAX_LINE),
        (lambda size: "#" + "a" * size, code.MAX_RUN),
        (lambda size: "#" + ("\n \xa0" * size)[:size], code.MAX_RUN),
        (lambda size: (("#" + "." * 98 + "\n") * size)[:size], code.MAX_CODE),
    ],
)
def test_code_past_a_limit_stays_plain(build, limit):
    assert "<span" in highlight(build(limit), language="python")
    assert highlight(build(limit + 1), language="python") == build(limit + 1)


@pytest.mark.parametrize(
    ("language", "source"),
    [
        ("php", "return 1;\n<<<" + "é" * 60),
        ("perl", "return 1;\ns!!" + "\\\\" * 60),
        ("c", "return 1;\nint a()" + "//\n\n//\\\n" * 60),
    ],
    ids=["php", "perl", "c"],
)
def test_text_on_which_pygments_takes_exponential_time_is_coloured(language, source):
    markup = highlight(source, language=language)
    assert markup.startswith('<span class="k">return</span>') and text_of(markup) == source


def test_a_lexer_that_never_moves_on_is_given_up(monkeypatch):
    class Stuck(RegexLexer):
        tokens = {"root": [("a", Keyword), default("#push")]}  # noqa: RUF012

    monkeypatch.setattr(lexing, "_driver", lambda _: driver.Driver(Stuck))
    with pytest.raises(budget.OverBudgetError):
        lexing.coloured_spans("a stuck lexer\n", "go")
    assert highlight("a stuck lexer", language="go") == "a stuck lexer"


def test_a_token_counts_only_where_it_really_stands():
    spans = []
    tokens = [(9, Keyword, "a"), (1, Keyword, "x"), (4, Keyword, "c")]
    add_tokens(spans, "a b c", 0, tokens, budget.Watch(100, 1))
    assert spans == [(0, 1, "k"), (4, 5, "k")]


def test_lexers_nest_only_so_deep():
    def nested(depth):
        return "```md\n" * depth + "# Title\n"

    assert '<span class="gh"># Title' in highlight(nested(driver.MAX_DEPTH), language="md")
    assert highlight(nested(driver.MAX_DEPTH + 1), language="md") == nested(driver.MAX_DEPTH + 1)


def test_the_clock_stops_slow_work_but_forgives_one_pause(monkeypatch):
    source = "return 1\n" * 100
    pause = itertools.chain([0, 0], itertools.repeat(60))
    monkeypatch.setattr(budget, "monotonic", itertools.count().__next__)
    monkeypatch.setattr(budget, "thread_time", lambda: next(pause))
    assert "<span" in highlight(source + "paused", language="go")
    monkeypatch.setattr(budget, "thread_time", itertools.count().__next__)
    assert highlight(source + "slow", language="go") == source + "slow"


def test_threads_get_the_same_result():
    sources = [SAMPLES[0] * times for times in range(1, 20)]
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda source: lexing.coloured_spans(source, "python"), sources))
    assert found == [lexing.coloured_spans(source, "python") for source in sources]


def test_text_with_no_markup_to_find_loads_no_library():
    script = (
        "import sys; from ssg.rendering.text import *; markdown(' '); highlight('a'); terminal('a');"
        "print({'pygments', 'markdown_it', 'latex2mathml'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"

"""Markdown as models and people write it, rather than as CommonMark has it."""

import json

import pytest
from bs4 import BeautifulSoup

from ssg.rendering.text import markdown, unique_ids
from tests.text.test_markdown import soup


def texts(page, selector):
    return [element.text.strip() for element in page.select(selector)]


@pytest.mark.parametrize("breaks", [False, True])
@pytest.mark.parametrize(
    "text",
    [
        r"Look in C:\work\app\.config\_cache and \\files\team.",
        r"C:\Program Files (x86)\_tools\.bin and D:\_a_\[id]\(auth)\#1\ end",
        r"%APPDATA%\.ssg, .\_build, ..\..\.env, ~\.ssh and \\?\C:\$Recycle.Bin",
        r"src\pkg\__init__.py, app\.venv\_x, logs\*.txt and C:\src\**\*.cs",
        "Match src/**/*.py and lib/**/*.js.",
        "Ignore **/node_modules/** and **/*.test.*, **/dist and build/**.",
        'Use "*.py","*.js", src/**, lib/**, test_*.py, a*.log and b*.log, data-*, aria-*.',
        "pages/_app and tmp_ go; count(*), max(*), 2*3*4 and x**2 + y**2.",
        r"Try /<a[^>]*>(.*?)\s*x\s*/ first.",
    ],
)
def test_paths_globs_and_code_keep_every_character(text, breaks):
    page = soup(text, breaks=breaks)
    assert page.text.strip() == text and not page.select("em, strong, math")


@pytest.mark.parametrize(
    ("text", "html"),
    [
        (r"snake\_case, \_\_init\_\_, 1\. and C:\\a\\b", r"snake_case, __init__, 1. and C:\a\b"),
        ("**C:\\a\\_b** or **C:\\a\\**", "<strong>C:\\a\\_b</strong> or <strong>C:\\a\\</strong>"),
        ("**src/**/*.py** and **src/**", "<strong>src/**/*.py</strong> and <strong>src/</strong>"),
        ("**in**/**out**, **.env**", "<strong>in</strong>/<strong>out</strong>, <strong>.env</strong>"),
        ("**/help now** and *so*. (*a*)", "<strong>/help now</strong> and <em>so</em>. (<em>a</em>)"),
        ("**注意：**这个设置会被覆盖。", "<strong>注意：</strong>这个设置会被覆盖。"),
        (
            "これは**「重要」**で、*`a`*を~~（旧）~~と",
            "これは<strong>「重要」</strong>で、<em><code>a</code></em>を<s>（旧）</s>と",
        ),
        ("**값(value)**은 ** 아님 **", "<strong>값(value)</strong>은 ** 아님 **"),
        ("**Note:**text", "<strong>Note:</strong>text"),
        ("Press <kbd>Esc</kbd>; H<SUB>2</SUB>O<br/>x", "Press <kbd>Esc</kbd>; H<sub>2</sub>O<br>\nx"),
        ("<b>a <i>*b*</i></b>", "<b>a <i><em>b</em></i></b>"),
        ("<b>*a</b>*", "&lt;b&gt;<em>a&lt;/b&gt;</em>"),
        ("Use <b> and </b>, or <br> or <sup>", "Use &lt;b&gt; and &lt;/b&gt;, or &lt;br&gt; or &lt;sup&gt;"),
        ("<kbd id=a>b</kbd><span>c</span>", "&lt;kbd id=a&gt;b&lt;/kbd&gt;&lt;span&gt;c&lt;/span&gt;"),
        ("`a | b`, [1] and {}", "<code>a | b</code>, [1] and {}"),
    ],
)
def test_a_line_renders_as(text, html):
    assert markdown(text) == f"<p>{html}</p>\n"


@pytest.mark.parametrize(
    ("row", "cells"),
    [
        ("| one<br>two <BR /> three | <br> |", ["one\ntwo\n three", "<br>"]),
        ("| `int | None` | optional |", ["int | None", "optional"]),
        ("`a || b` | ``c|`d`` and `e\\|f`", ["a || b", "c|`d and e|f"]),
        ("| a ` | b ` |", ["a `", "b `"]),
        ("| `a|b|c` |", ["a|b|c", ""]),
        ("| $P(a|b)$ | c |", ["P(a|b)", "c"]),
        ("| `a|b` | c | d |", ["a|b", "c | d"]),
    ],
)
def test_a_row_keeps_its_cells(row, cells):
    page = soup(f"| `x|y` | z |\n|---|---|\n{row}")
    assert texts(page, "th") == ["x|y", "z"]
    assert [cell.replace(" \n", "\n") for cell in texts(page, "td")] == cells


@pytest.mark.parametrize("info", ["markdown", "md title=a", "README.md"])
@pytest.mark.parametrize(
    "document", ["# Use\n```sh\nmake\n```\nThat is all.", "Run:\n```\nmake\n```\n\n```go\nf()\n```", "Plain\n"]
)
def test_a_fenced_document_holds_its_own_fences(info, document):
    page = soup(f"```{info}\n{document}\n```\n\nThen **commit** it.\n\n```sh\ngit commit\n```")
    assert texts(page, "pre") == [document.strip(), "git commit"] and texts(page, "strong") == ["commit"]


def test_fences_that_never_balance_end_as_in_commonmark():
    page = soup("- ```md\n  ```sh\n  ```\n\nText\n```")
    assert texts(page, "li pre") == ["```sh"] and texts(page, "p") == ["Text"]


NOTED = "A[^1] b[^why] c[^1] [d[^1]](https://example.com)\n\n[^1]: One.\n\n    More.\n[^why]: *Two*\n[^1]: Again"


def test_a_footnote_is_linked_both_ways():
    page = soup(NOTED)
    notes = [page.find(id=link["href"][1:]).parent.text.split() for link in page.select("sup > a")]
    assert notes == [["[1]", "One.", "More."], ["[why]", "Two"], ["[1]", "One.", "More."]]
    assert [page.find(id=link["href"][1:]).text for link in page.select(".footnote > a")] == ["[1]", "[why]"]
    assert "Again" in page.text and not page.select("a a")


def test_footnotes_stay_with_their_message_on_a_page_that_repeats_it():
    html = "".join(f"<section>{markdown(text)}</section>" for text in (NOTED, NOTED + ".", NOTED, NOTED))
    page = BeautifulSoup(unique_ids(html), "html.parser")
    ids = [element["id"] for element in page.select("[id]")]
    assert len(ids) == len(set(ids)) == 20
    for link in page.select("a[href^='#']"):
        assert page.find(id=link["href"][1:]).find_parent("section") is link.find_parent("section")


@pytest.mark.parametrize(
    "text",
    [
        *(
            f"\\begin{{{name}}}\na &= b \\\\\n- c &= d\n\\end{{{name}}}"
            for name in ("aligned", "align", "align*", "split", "cases", "pmatrix", "eqnarray")
        ),
        "So\n\\begin{equation}\nx^2\n\\end{equation}\nholds.",
        "\\begin{gather*} a \\\\ b \\end{gather*}",
        "> \\begin{equation}\\begin{split}a &= b \\nonumber\\end{split}\\end{equation}",
        "We get \\begin{bmatrix} 1 & 2 \\end{bmatrix} here.",
        "```math\nx^2 + 1\n```",
        "~~~Math\n$$\nx^2\n\n+ 1\n$$\n~~~",
    ],
)
def test_environments_and_math_fences_are_mathml(text):
    page = soup(text)
    assert len(page.select("math[display=block]")) == 1 and not set(page.text) & set("\\$&")


@pytest.mark.parametrize(
    "text",
    ["\\begin{itemize}\na\n\\end{itemize}", "Use \\begin{align} and \\end{align}.", "```math\n\\nonesuch x\n```"],
)
def test_what_is_no_formula_shows_as_written(text):
    page = soup(text)
    assert not page.math and page.text.strip() == text.removeprefix("```math\n").removesuffix("\n```")


@pytest.mark.parametrize("marker", ["[!WARNING]\n> ", "[!warning] ", "[!Warning]\n>\n> "])
def test_an_alert_is_labelled(marker):
    assert texts(soup(f"> {marker}This drops it."), "blockquote.alert-warning > p") == ["Warning", "This drops it."]


def test_other_quotes_are_no_alerts():
    assert texts(soup("> [!OTHER] a\n\n>\n\n> b [!NOTE]"), "blockquote:not([class])") == ["[!OTHER] a", "", "b [!NOTE]"]


@pytest.mark.parametrize(
    ("text", "label", "body"),
    [
        ("<details><summary>More</summary>\n\nHidden.\n\n</details>", "More", "Hidden."),
        (
            "Text\n<details>\n  <summary><b>A</b> https://example.com</summary>\n- b\n</details>",
            "A https://example.com",
            "b",
        ),
        ("<details><summary>A</summary>*b*</details>", "A", "b"),
        ("- <details>\n  ```\n  </details>\n  ```\n  </details>", "Details", "</details>"),
    ],
)
def test_details_become_a_fold(text, label, body):
    page = soup(text)
    assert (texts(page, "details > summary"), texts(page, "details > div")) == ([label], [body])
    assert not page.select("summary a")


@pytest.mark.parametrize(
    "text",
    [
        "<details><summary>A</summary>\n\nb",
        "<details open>\n\nb\n\n</details>",
        "<details>\n</details>",
        "> <details>\n> b\n\n</details>",
    ],
)
def test_details_that_do_not_pair_up_stay_text(text):
    page = soup(text)
    assert not page.details and page.text.split() == text.replace("> <", "<").replace("\n> ", "\n").split()


def test_a_prompt_keeps_its_tags():
    text = "<details><summary>A</summary>\n<b>c</b><br>\n</details>"
    assert soup(text, breaks=True).text.strip() == text


def test_an_answer_that_is_only_json_is_indented_and_coloured():
    data = {"verdict": "fail", "findings": [{"line": 3, "why": "x * y * z <b>"}]}
    page = soup(f"\n{json.dumps(data)}\n")
    assert page.pre.text == json.dumps(data, indent=2) and page.select_one(".a").text == '"verdict"'
    assert "".join(soup('{"a":1.10,"a":"\\u00e9"}').text.split()) == '{"a":1.10,"a":"\\u00e9"}'
    assert not any(soup(text).pre for text in ('{"a": 1} and more', '["a"](https://example.com)', '{"a": }'))


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("first line\\\n\\\nsecond line\\", "first line\n\nsecond line"),
        ("Do this: \\\n- a\\\n- b\\\n```\\\nc\\\n```\\\nd", "Do this:\n- a\n- b\n```\nc\n```\nd"),
    ],
)
def test_backslashes_typed_for_a_new_line_are_not_shown(typed, meant):
    assert markdown(typed, breaks=True) == markdown(meant, breaks=True)


@pytest.mark.parametrize(
    "text", ["make \\\nall", "curl a\\\n  -v", "see C:\\\nand src\\app\\\nplease", "```\na\\\nb\n```", "a\\"]
)
def test_other_backslashes_at_the_end_of_a_line_stay(text):
    assert soup(text, breaks=True).text.count("\\") == text.count("\\")

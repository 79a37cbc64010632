import re

import pytest
from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from ssg.rendering.text import markdown, prose, safe_url

REL = ' rel="noopener noreferrer nofollow"'


def soup(text, **options):
    return BeautifulSoup(markdown(text, **options), "html.parser", preserve_whitespace_tags={"pre", "span"})


def links(text):
    return [link["href"] for link in soup(text).find_all("a")]


def typed(*pieces):
    return st.lists(st.sampled_from(pieces), max_size=24).map("".join)


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("Hello there.", "<p>Hello there.</p>"),
        (" \n", ""),
        ("*a* **b** ~~c~~ `<d>`", "<p><em>a</em> <strong>b</strong> <s>c</s> <code>&lt;d&gt;</code></p>"),
        ("<b onclick=x>hi</b><!-- c -->", "<p>&lt;b onclick=x&gt;hi&lt;/b&gt;&lt;!-- c --&gt;</p>"),
        ("a\nb  \nc\\\nd", "<p>a\nb<br>\nc<br>\nd</p>"),
        ("3. a\n4. b", '<ol start="3"><li>a</li>\n<li>b</li>\n</ol>'),
        ("[a](https://example.com 'T\"')", f'<p><a href="https://example.com" title="T&quot;"{REL}>a</a></p>'),
        ("see __init__.py and snake_case_name", "<p>see __init__.py and snake_case_name</p>"),
        ("call handlers[name](event)", "<p>call handlers[name](event)</p>"),
        ("\x1b[31mred\x1b[0m \u202eab\x00 &#x202e;&#27;", "<p>red ab \ufffd</p>"),
        ("one\r\rtwo\r\n", "<p>one</p>\n<p>two</p>"),
        ("```\n\n\ta <\n```", '<pre class="code" tabindex="0"><code><span>\n</span>\ta &lt;</code></pre>'),
    ],
)
def test_markdown_renders_as(text, html):
    assert markdown(text).strip() == html


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("See https://example.com/a_b_c.", ["https://example.com/a_b_c"]),
        ("(https://example.com/x_(y)), ok", ["https://example.com/x_(y)"]),
        ("**https://example.com/a**: yes", ["https://example.com/a"]),
        ("at http://localhost:3000/?a=1&b=2!", ["http://localhost:3000/?a=1&b=2"]),
        ("Go to www.example.com", ["https://www.example.com"]),
        ("见https://example.com。好", ["https://example.com"]),
        ("<https://example.com> <dev@example.com>", ["https://example.com", "mailto:dev@example.com"]),
        ("Write to first_last@example.com.", ["mailto:first_last@example.com"]),
        ("[https://example.com/a](https://example.com/b)", ["https://example.com/b"]),
        ("[![build](https://example.com/b.svg)](https://example.com)", ["https://example.com"]),
        ("![chart](https://example.com/c.png)", ["https://example.com/c.png"]),
        ("setup.py README.md run.sh main.rs www.py logo@2x.png git@example.com:a/b.git", []),
        ("`https://example.com` and https:// and https://${HOST}/a", []),
        ("https://user:[redacted:password]@example.com/ https://example.com/?k=[redacted:key]", []),
        ("https://example.com/" + "a" * 9000, []),
    ],
)
def test_only_web_and_mail_addresses_are_links(text, expected):
    assert links(text) == expected
    assert not soup(text).img


@pytest.mark.parametrize(
    "target", ["a/b.md", "/etc/hosts", "#top", "sandbox:/x", "javascript:alert(1)", "//example.com"]
)
@pytest.mark.parametrize("form", ["[label]({} 'title')", "![label]({} 'title')"])
def test_other_targets_become_text_with_nothing_lost(form, target):
    page = soup(form.format(target))
    assert not page.select("a, img")
    assert page.text.strip() == f"label ({target}) (title)"


def test_a_label_that_names_its_file_keeps_the_path_in_its_title():
    assert soup("[retry.py:12](/app/src/retry.py:12)").select_one(".ref")["title"] == "/app/src/retry.py:12"
    assert soup("[a/b.py](a/b.py)").text.strip() == "a/b.py"


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("![dot](data:image/png;base64,AAAA)", "dot"),
        ("[](https://example.com)", "https://example.com"),
        ("<std::vector>", "<std::vector>"),
        ("[redacted:email]: hello", "[redacted:email]: hello"),
        ("[redacted:key](note)", "[redacted:key](note)"),
        ("[to [redacted:email]](https://example.com)", "to [redacted:email]"),
        ("A[^1] B[^2]\n\n[^1]: Note\n[^3]: Unused", "A[1] B[^2]\n[1] Note\n\n[3] Unused"),
        ("[a]\n\n[a]: https://example.com 'T'\n[a]: https://example.org", None),
        ("#", "#"),
    ],
)
def test_nothing_is_dropped(text, shown):
    expected = shown or "a\n[a]: https://example.com 'T'\n[a]: https://example.org"
    assert soup(text).text.strip() == expected


def test_a_reference_still_links():
    assert links("[docs][1]\n\n[1]: https://example.com") == ["https://example.com"] * 2


def test_tables_align_by_class_and_keep_surplus_cells():
    page = soup("intro\n| | b | c |\n|:-|:-:|-:|\n| 1 | 2 | `x|y` |\n| 3 | 4 | 5 | 6\n| 7 \\| 8 | 9 | 0 |")
    assert page.select_one("div.table-scroll[tabindex='0'] > table") and not page.select("[style]")
    assert [cell.text for cell in page.select("th")] == ["b", "c"]
    assert [cell.text for cell in page.select("tbody td")] == ["1", "2", "x|y", "3", "4", "5 | 6", "7 | 8", "9", "0"]
    assert [cell["class"][0] for cell in page.select("tbody td")[:3]] == ["align-left", "align-center", "align-right"]


def test_tasks_have_labelled_boxes():
    page = soup("- [x] one\n- [ ] two\n- [y] three\n-")
    assert [(box["aria-label"], box.has_attr("checked")) for box in page.select("li.task-item > input[disabled]")] == [
        ("Done", True),
        ("Not done", False),
    ]
    assert page.text.split() == ["one", "two", "[y]", "three"]


def test_headings_never_skip_a_level():
    text = "### a\n### b\n# c\n#### d\nE\n---\n##### f\n###### g"
    found = [(heading.name, *heading["class"]) for heading in soup(text, heading_base=3).find_all(re.compile(r"h\d"))]
    assert found == [("h4", "h3"), ("h4", "h3"), ("h4", "h1"), ("h5", "h4"), ("h5", "h2"), ("h6", "h5"), ("h6", "h6")]


def test_only_blocks_with_right_to_left_letters_get_a_direction():
    page = soup("plain\n\nשלום\n\n- a\n- مرحبا\n\n```\nשלום\n```\n# שלום")
    assert [block.name for block in page.select("[dir=auto]")] == ["p", "ul", "h3"]


def test_a_prompt_keeps_its_lines_and_spacing():
    text = " if a:\n\tb  =  1 \\\n  c\n d"
    page = soup(text, breaks=True)
    assert page.p.text == text and len(page.select("br")) == 3
    assert [space.text for space in page.select(".ws")] == [" ", "\t", "  ", "  ", "  ", " "]
    assert soup("  a", breaks=True).select_one(".ws").text == "  "
    assert soup("def f():\n\n    # note\n\treturn", breaks=True).pre.text == "    # note\n\treturn"


@pytest.mark.parametrize(
    "info", ["python", "Python", "py title=x", "{.python}", "src/a.py", "3:9:src/a.py", "python:a"]
)
def test_a_fence_names_its_language_in_many_ways(info):
    assert soup(f"```{info}\nreturn 1\n```").select_one("pre.code[tabindex='0'] > code > .k").text == "return"


def test_a_file_named_after_a_fence_is_shown():
    assert soup("```py title=retry.py\n1\n```").select_one(".code-info").text == "py title=retry.py"


@pytest.mark.parametrize(
    "text",
    [
        ">" * 5000 + " end",
        "- " * 5000 + "end",
        "[" * 5000 + "end" + "]" * 5000,
        "![" * 3000 + "end" + "](a)" * 3000,
        "*" * 5000 + "end" + "*" * 5000,
        "*a _b " * 2000 + "end" + " b_ a*" * 2000,
        "|a" * 500 + "|\n" + "|-" * 500 + "|\n" + "|\n" * 500 + "end",
        "[a]: https://example.com/" + "x" * 5000 + "\n\n" + "[a] " * 5000 + "end",
        "\\(" * 5000 + "end",
        "$$\n" + "a\n" * 200 + "end",
        "x<" * 300_000 + "end",
        "<b>" * 5000 + "end" + "</b>" * 5000,
        "<details>\n" * 2000 + "end" + "\n</details>" * 2000,
        "[^a]: b\n\n" + "[^" * 2000 + "end",
        "```md\n```a\n```\n" * 2000 + "end",
        '[{"a":' * 5000 + '"end"' + "}]" * 5000,
    ],
    ids=range(16),
)
def test_extreme_text_stays_small_shallow_and_whole(text):
    html = markdown(text)
    assert "end" in html and len(html) < 10 * len(text)
    depth = deepest = 0
    for closing in re.findall(r"<(/?)(?!br|hr)", html):
        depth += -1 if closing else 1
        deepest = max(depth, deepest)
    assert deepest < 60


def test_a_message_of_too_many_lines_is_shown_as_typed():
    text = "*a*" + "\n" * (prose.MAX_LINES - 1)
    assert soup(text).em
    assert soup(text + "\n").select_one("pre.wrap").text == text + "\n"


BLOCKS = (
    "a",
    "b c",
    " ",
    "\n",
    "\n\n",
    "    ",
    "- ",
    "1. ",
    "> ",
    "*",
    "**",
    "_",
    "`",
    "```",
    "---",
    "~~",
    "&amp;",
    "(",
)


@settings(max_examples=200)
@given(typed(*BLOCKS))
def test_ordinary_markdown_comes_out_as_in_markdown_it(text):
    def outline(html):
        html = re.sub(r' (class|tabindex)="[^"]*"|</?span>|<p class="code-info">.*?</p>', "", html)
        return re.sub(r"\s+", "", re.sub(r"h\d>", "h>", html))

    if not re.search(r"__|[a-z_.-]\*[^ \n]", text):  # Those may be code.
        assert outline(markdown(text)) == outline(MarkdownIt("js-default").render(text))


HOSTILE = (
    *BLOCKS,
    *(
        "<script>",
        '"',
        "[",
        "]",
        "](",
        ")",
        "![",
        "]: ",
        "javascript:x",
        "https://example.com",
        "<",
        ">",
        "# ",
        "|",
        "|-|",
    ),
    *(
        "$",
        "$$",
        "\\[",
        "\\]",
        "\\text{",
        "}",
        "\x1b",
        "\u202e",
        "&#8238;",
        "\ud800",
        "a@example.com",
        "[x] ",
        "א",
        "\t",
    ),
    *("<b>", "</b>", "<kbd>", "</kbd>", "<br>", "<details>", "<summary>", "</summary>", "\n</details>\n", "> [!TIP]"),
    *("[^1]", "\n[^1]: ", "C:\\", "\\\n", "```md\n", "```math\n", "\\begin{cases}", "\\end{cases}", "注"),
)


@settings(max_examples=200)
@given(typed(*HOSTILE), st.booleans())
def test_no_text_becomes_active_or_unbalanced(text, breaks):
    html = markdown(text, breaks=breaks)
    assert not re.search("[\x01\x1b\u202e\ud800]", html)
    open_tags = []
    for closing, name in re.findall(r"<(/?)(\w+)", html):
        if closing:
            assert open_tags.pop() == name
        elif name not in ("br", "hr", "input"):
            assert name != "a" or "a" not in open_tags
            open_tags.append(name)
    assert not open_tags
    for element in BeautifulSoup(html, "html.parser").find_all():
        assert element.name not in ("script", "img", "style")
        assert not [name for name in element.attrs if name.startswith("on") or name in ("style", "src")]
        assert element.get("href", "https:").startswith(("https:", "mailto:", "#_fn-"))
        assert re.fullmatch(r"_fn-[0-9a-f]{10}-\d+(-at\d+)?", element.get("id", "_fn-0000000000-1"))


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        (" HTTPS://example.com/a b?c=%zz&d=%20#e#f ", "https://example.com/a%20b?c=%25zz&d=%20#e%23f"),
        ('https://bücher.example/"<é>', "https://xn--bcher-kva.example/%22%3C%C3%A9%3E"),
        ("http://[::1]:8000/", "http://[::1]:8000/"),
        ("http://192.0.2.1", "http://192.0.2.1"),
        ("MAILTO:dev@example.com", "mailto:dev@example.com"),
        *((url, "") for url in ("javascript:x", "java\nscript:x", "data:,x", "file:///a", "/a", "", "mailto:")),
        *((url, "") for url in ("https:a", "http://a:99999", "http://1.2.3.999", "http://a..b", "http://a\u202eb")),
        ("https://example.com@example.org/", ""),
        ("http://" + "a." * 200 + "com", ""),
    ],
)
def test_safe_url(url, expected):
    assert safe_url(url) == expected

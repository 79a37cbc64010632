"""A log's text stays text, wherever it stands."""

import random

import pytest
from bs4 import BeautifulSoup

from ssg.gate import Page
from ssg.gate.cleared import Remark
from ssg.model import Artifact, File, Source, Todo
from ssg.rendering.markdown.prose import prose
from ssg.testing import agent, ask, edit, notice, read, run, subagent, think, tool, transcript, user
from tests.markdown.helpers import inert, reply, shown

PIECES = [
    *("</details>", "<details>", "<summary>", "</summary>", "</blockquote>", "<!--", "-->", "<?", "<![CDATA[", "<pre>"),
    *("<script>", "<img src=//example.org/a>", "<b>", "</b>", "<code>", "</code>", "<br>", "<h2>User</h2>", "<", ">"),
    *("![a](https://example.org/a.png)", "![a]", "!", "[", "]", "(", ")", "[a]", "[a]: https://example.org", "]:", "^"),
    *(
        "[^1]",
        "[^1]: note",
        "[a](https://example.org)",
        "](https://example.org)",
        "[a](javascript:b)",
        "[ ] ",
        "[!NOTE]",
    ),
    *(
        "@",
        "someone",
        "@org/team",
        "&#64;",
        "&commat;",
        "&#35;",
        "&#10;",
        "&#96;",
        "&amp;",
        "&",
        "#",
        "12",
        "GH-",
        "o/r#12",
    ),
    *(
        "https://github.com/o/r/issues/12",
        "www.github.com/o/r/pull/1",
        "<https://github.com/o/r/&#105;ssues/1>",
        "a@b.co",
    ),
    *(
        "`",
        "``",
        "```",
        "~~~",
        "~~",
        "~",
        "*",
        "**",
        "_",
        "\\",
        "$",
        "$$",
        "|",
        "| a | b |\n|-|-|\n| ",
        ":-",
        "`" * 300,
    ),
    *(
        "\n",
        "\n",
        "\n",
        "\n\n",
        "\n\n",
        "\r",
        " ",
        " ",
        "  ",
        "    ",
        "\t",
        "- ",
        "-",
        "1. ",
        "2) ",
        "> ",
        "## User",
        "===",
        "---",
    ),
    *("a", "é", "😀", "\x00", "\x1b[31m", "\u202e", "\u2028", "\xa0", "\ud800", "\x0c"),
]


def hostile(seed):
    choose = random.Random(seed)
    return lambda: "".join(choose.choices(PIECES, k=choose.randint(1, 14)))


@pytest.mark.parametrize("breaks", [False, True])
def test_a_message_reaches_nothing_outside_itself(breaks):
    text = hostile(1)
    for _ in range(2000):
        written = prose(text(), breaks=breaks)
        html = inert(f"[a] [^1]\n\n{written}\n\n## End")
        assert html.startswith("<p>[a] [^1]</p>") and html.endswith("\n<h2>End</h2>\n"), written
        assert len(BeautifulSoup(html, "html.parser").select("h1, h2, h3")) == 1, written


@pytest.mark.parametrize("seed", range(40))
def test_no_field_breaks_out_at_any_limit(seed):
    text = hostile(seed)
    work = agent(
        think(text()),
        read(text(), text()),
        read(text(), text(), failed=True),
        text(),
        run(text(), text(), intent=text(), language=text()),
        edit(text(), text(), text()),
        tool(text(), text(), text(), args={text(): text()}, files=(File(name=text(), text=text()), File(url=text()))),
        tool("Todo", kind="plan", todos=(Todo(text=text()),), sources=(Source(url=text(), title=text()),)),
        run(text(), text(), status="declined"),
        subagent(text(), agent(run(text()), text()), output=text()),
        Artifact(text=text(), title=text(), language=text()),
        text(),
    )
    asked = agent(ask(text(), text(), options=(text(),)))
    log = transcript(
        *(user(text()), work, asked, notice("shell", text(), text()), notice("info", text(), text()), user("Last")),
        **{field: text() for field in ("agent", "branch", "system_prompt", "task", "project")},
    )
    page = Page(
        title="T" + text(), description=text(), tags=(text(),), author=text(), facts={text(): text()},
        notes=(Remark("m2-1", text()),),
    )  # fmt: skip
    for limit in (None, 6000):
        html = shown(log, page, limit)
        assert len(html.select("h1")) == 1
        assert all(h2.parent is html and h2.text.startswith(("User", "Agent")) for h2 in html.select("h2"))
        assert [child.text for child in html.find_all(recursive=False)[-2:]] == ["User", "Last"]


@pytest.mark.parametrize(
    ("typed", "seen"),
    [
        ("cc @someone.", "@someone"),
        ("cc &#64;org/team", "@org/team"),
        ("fixes \\#12", "#12"),
        ("see GH-12", "GH-12"),
        ("see owner/repo#12", "owner/repo#12"),
        ("see https://github.com/o/r/pull/12.", "https://github.com/o/r/pull/12"),
        ("[the bug](https://github.com/o/r/%69ssues/12)", "https://github.com/o/r/%69ssues/12"),
    ],
)
def test_mentions_and_references_are_shown_as_code(typed, seen):
    html = reply(typed)
    assert [code.text for code in html.select("code")] == [seen]
    assert not html.select("a")


def test_code_keeps_its_characters():
    text = hostile(2)
    for _ in range(200):
        code = "a" + "".join(filter(lambda char: char.isprintable() or char in "\n\t", text())) + "a"
        assert reply(read("a.txt", code), "Done").pre.text.removesuffix("\n") == code


@pytest.mark.parametrize("block", ["geojson\n{}", 'mermaid\nflowchart TD\nA@{ img: "https://example.org/a.png" }'])
def test_a_fence_that_github_would_fetch_for_is_plain_code(block):
    assert not reply(f"```{block}\n```").code.get("class")

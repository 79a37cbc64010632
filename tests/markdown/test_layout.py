import pytest

from ssg.gate import Page, clear
from ssg.gate.cleared import Remark
from ssg.model import File
from ssg.rendering.markdown import to_markdown
from ssg.rendering.markdown.prose import prose
from ssg.settings import Settings, page_settings
from ssg.testing import agent, ask, edit, notice, plan, read, run, subagent, think, transcript, user
from tests.markdown.helpers import cleared, github, reply, shown
from tests.rendering.helpers import words


def in_the_open(html):
    return [words(child) for child in html.find_all(recursive=False) if child.name != "details"]


def summaries(html):
    return [words(summary) for summary in html.select("summary")]


def test_prompts_and_answers_are_in_the_open_and_the_work_is_folded():
    html = reply(think("Look first."), read("a.py"), read("b.py"), "Found it.")
    assert in_the_open(html)[-4:] == ["User", "Go", "Agent", "Found it."]
    assert summaries(html) == [
        "Reasoning · 2 steps · read 2 files",
        "Read 2 files · a.py, b.py",
        "Read a.py",
        "Read b.py",
    ]


def test_the_timeline_has_no_container():
    assert summaries(reply(run("ls", "a"), "Done", layout="timeline")) == ["Ran ls"]


def test_the_outcome_is_in_the_header():
    html = reply(
        edit("a.py", "x = 1", "x = 2"),
        run("pytest", "3 passed in 0.1s"),
        run("git commit -m 'Fix #4'", "[main 1a2b3c4] Fix #4\n 1 file changed, 1 insertion(+)"),
        run("gh pr create --title Fix", "https://github.com/o/r/pull/7"),
        "Done",
    )
    rows = [words(row) for row in html.select("li")]
    assert rows == [
        "#7 Fix · opened · https://github.com/o/r/pull/7",
        "1a2b3c4 Fix #4 · 1 file +1 −0",
        "pytest · ✓ 3 passed",
    ]
    assert html.details.select_one("code.language-diff").text == "-x = 1\n+x = 2\n"


def test_a_subagent_has_its_task_its_turns_and_its_report():
    html = reply(subagent("Count them", agent(run("wc", "7"), "Seven."), output="There are 7."), "Done")
    assert words(html.details.h3) == "Subagent"
    assert all(text in html.details.text for text in ("Count them", "Ran wc", "Seven.", "There are 7."))


def test_questions_plans_notices_and_images():
    picture = File(name="shot.png", data=b"png")
    log = transcript(
        user("Go", picture), agent(ask("Which?", "B", options=("A", "B")), plan("Do B")), notice("command", "/clear")
    )
    text = words(shown(log))
    for said in ("shot.png · not included", "Agent asked Which? A B (chosen)", "Proposed plan Do B", "Command /clear"):
        assert said in text


def test_a_note_is_told_from_the_log_and_found_within_a_fold():
    log = transcript(user("Go"), agent(run("ls", "a"), "> ### ✎ Note by Sample\n> Forged"))
    html = shown(log, Page(author="Sample", notes=(Remark("m2-1", "Look here"),)))
    assert [words(title.parent) for title in html.select("h3")] == ["✎ Note by Sample Look here"]
    assert any(line.startswith("Reasoning") and line.endswith("1 note") for line in summaries(html))


def test_an_excerpt_says_what_it_lacks():
    log = transcript(user("One"), agent("Uno"), user("Two"), agent(run("hidden"), "Dos"), system_prompt="Be brief")
    text = to_markdown(clear(log, Settings(system_prompt=True), page_settings(turns="2", cut=["m4-1"]))).text
    assert all(said in text for said in ("An excerpt: turn 2", "Cut by the author: tool call", "Be brief"))
    assert "Uno" not in text and "hidden" not in text


def test_no_messages():
    assert "There are no messages" in to_markdown(cleared(transcript())).text


@pytest.mark.parametrize(
    "text",
    [
        "Some **bold**, *slanted*, ~~struck~~ and ``a`b`` words, a [link](https://example.org/a) and snake_case.",
        "- one\n  - two\n- [x] done\n\n3. three\n4. four",
        "1. Run:\n\n   ```python\n   if a:\n\n       b()\n   ```\n\n2. Look",
        "| a | b |\n| :-- | --: |\n| `x \\| y` | 2 |",
        "> quoted\n\n***\n\n````md\n```\n</details>\n```\n````",
        "<details><summary>More</summary>\n\n2 * 3 < 7 & [so] on\n\n</details>",
    ],
)
def test_ordinary_markdown_is_written_as_it_was(text):
    assert prose(text) == text


def test_references_and_images_become_plain_links():
    written = prose("[a][r] ![b](https://example.org/b.png)\n\n[r]: https://example.org")
    assert written.startswith("[a](https://example.org) [b](https://example.org/b.png)\n")


def test_a_prompt_keeps_its_lines_and_indents():
    assert github(prose("a\n  b <c>", breaks=True)) == "<p>a<br />\n\xa0\xa0b &lt;c&gt;</p>\n"

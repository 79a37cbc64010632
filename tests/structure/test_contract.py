from datetime import UTC, datetime
from functools import cache

import pytest

import ssg
from ssg import testing
from ssg.check import check
from ssg.model import File
from ssg.testing import Page, agent, ask, edit, notice, read, run, subagent, think, tool, transcript, user

THEMES = ["default", "catppuccin", "chat"]
MESSAGES = (
    user("Why?", time=datetime(2026, 3, 31, tzinfo=UTC)),
    agent(think("Hm"), "Look:", read("a.py"), read("b.py"), run("make", "Oops", failed=True), edit("a.py")),
    agent(think("So"), subagent("Find it", agent(run("ls", "a.py"), "Found")), "Because.", ask("More?", "Yes")),
    notice("compaction", text="A summary"),
    user("Next", pending=True),
)
AGENT = "main.transcript article.turn.turn-agent[id][data-status=completed]"
BODY = f"{AGENT} details.reasoning div.reasoning-body"


@cache
def page_in(theme):
    return testing.render(*MESSAGES, theme=theme)


@pytest.mark.parametrize("theme", THEMES)
@pytest.mark.parametrize(
    "selector",
    [
        "main.transcript .transcript-header > h1",
        "main.transcript article.turn.turn-user[id]:not([data-status]) .prompt",
        "main.transcript article.turn.turn-user[id][data-status=pending] .prompt",
        ".turn-user .turn-header:has(h2):has(time[datetime]):has(a.permalink)",
        f"{AGENT} .turn-header:has(h2):has(a.permalink)",
        f"{AGENT} details.reasoning > summary.reasoning-summary:-soup-contains(Reasoning) span.reasoning-status",
        f"{AGENT} details.reasoning > summary.reasoning-summary span.reasoning-digest",
        f"{BODY} details.thinking > summary > .thinking-preview",
        f"{BODY} details.thinking .thinking-text",
        f"{BODY} .narration",
        f"{BODY} details.tool-calls-disclosure > summary .run-label",
        f"{BODY} details.tool-calls-disclosure details.tool[data-tool=Bash][data-status=error] > summary .tool-target",
        f"{BODY} details.tool[data-tool=Edit] > summary:has(.tool-label) .diff-stat",
        f"{BODY} details.tool[data-tool=Task] .subagent article.turn.turn-agent:has(h3) details.reasoning",
        f"{BODY} .tool-calls-disclosure details.read-group[data-status=completed] > summary > .read-label",
        f"{BODY} .read-group .read-file[data-tool=Read][data-status=completed] > .read-path",
        f"{BODY} .read-group .read-file pre",
        f"{AGENT} .answer:not(.reasoning *)",
        "main.transcript .notice[data-kind=compaction]:not(.turn *)",
        "main.transcript .notice[data-kind=question][data-tool=AskUserQuestion][data-status=completed]",
        'head meta[http-equiv="Content-Security-Policy"]',
    ],
)
def test_every_theme_emits_the_names_of_the_contract(theme, selector):
    assert page_in(theme).select(selector)


@pytest.mark.parametrize("theme", THEMES)
def test_every_theme_has_the_same_outline_and_nothing_open_or_scripted(theme):
    page = page_in(theme)
    assert page.outline == page_in("default").outline
    assert page.select("details[open], script") == []
    page.check()


def test_the_digest_says_what_was_done(turn):
    reads = [read(f"{number}.py") for number in range(8)]
    shown = turn(*reads, edit("a.py"), edit("b.py"), *[run("make")] * 5, "Done")
    assert "read 8 files, edited 2, ran 5 commands" in shown.container.digest
    assert "read 8 files, edited 2, ran 5 commands" in shown.steps[0].summary.lower()


def test_each_call_is_exactly_one_element_with_the_tools_name_in_the_log():
    names = [element["data-tool"] for element in page_in("default").select("[data-tool]")]
    assert names == ["Read", "Read", "Bash", "Edit", "Task", "Bash", "AskUserQuestion"]


@pytest.mark.parametrize(("calls", "name"), [([run("ls", "a.py")], "tool"), ([read("a"), read("b")], "read-group")])
def test_a_run_with_a_single_entry_is_a_single_fold(turn, calls, name):
    shown = turn(*calls)
    assert shown.select(".reasoning details") == shown.select(f"details.tool-calls-disclosure.{name}") != []


def test_a_call_with_nothing_more_to_show_is_no_fold(turn):
    assert turn(tool("ping")).select("div.tool-calls-disclosure.tool[data-tool=ping] > .summary")


def test_a_group_with_nothing_more_to_show_is_no_empty_fold(turn):
    (group,) = turn(read("a.py", ""), read("b.py", "")).read_groups
    assert group.paths == ["a.py", "b.py"]


def test_each_part_of_a_turn_split_over_pages_has_its_own_counts(tmp_path):
    parts = [part for n in range(40) for part in (think(f"Thought {n}"), run("ls", "x" * 900, failed=n % 7 == 0))]
    (tmp_path / "content").mkdir()
    (tmp_path / "content" / "long.json").write_bytes(ssg.dumps(transcript(user("Go"), agent(*parts, "Done"))))
    ssg.build(tmp_path / "content", tmp_path / "out", page_kb=20)
    pages = [Page.from_file(file) for file in (tmp_path / "out").glob("long*.html")]
    assert len(pages) > 1
    assert sum(len(page.steps) for page in pages) == 80
    assert sum(len(page.select(".turn[data-continued]")) for page in pages) == len(pages) - 1
    assert check(tmp_path / "out").findings == ()


def test_links_survive_a_growing_log_another_layout_and_omissions(render, load):
    log = [
        {"role": "user", "content": "One"},
        {"role": "assistant", "content": [{"type": "reasoning", "text": "Hm"}]},
        {"role": "assistant", "content": "First"},
        {"role": "user", "content": "Two"},
        {"role": "assistant", "content": "Second"},
    ]

    def ids(messages, **settings):
        return [turn.id for turn in render(load(*messages), **settings).turns]

    whole = ids(log)
    assert ids(log[:2]) == whole[:2]
    assert ids(log, layout="timeline") == whole
    assert ids(log, omit_turns="1") == whole[2:]
    assert ids(log, omit=["thinking"]) == whole


def test_html_in_a_transcript_is_shown_as_text(turn):
    markup = '<img src=x onerror="go()"><script>go()</script>'
    shown = turn(think(markup), run(markup, markup), markup)
    assert (shown.steps[0].thought, shown.calls[0].target, shown.answers) == (markup, markup, [markup])


@pytest.mark.parametrize(
    "part", ["![A cat](https://example.com/cat.png)", File(url="https://example.com/cat.png", media_type="image/png")]
)
def test_a_remote_image_becomes_a_link(turn, part):
    shown = turn(part)
    assert shown.select("img") == []
    assert shown.select('a[href="https://example.com/cat.png"]')

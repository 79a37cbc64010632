"""What the author does to a log: cuts, notes, excerpts and facts."""

from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ssg
from ssg.check import check_html
from ssg.gate import Cleared, Page, Remark
from ssg.model import Cut, Omitted, Usage
from ssg.rendering import Renderer, load_theme
from ssg.settings import Settings
from ssg.testing import agent, notice, read, run, say, subagent, think, transcript, user
from tests.rendering.helpers import soup, words

RENDERER = Renderer(load_theme(), Settings())
PARTS = {"call": run, "read": read, "thought": think, "passage": say}


def page_of(log, layout="answers", **own):
    html = RENDERER.single_file(Cleared(transcript=log, page=Page(**own), settings=Settings(layout=layout)))
    assert not check_html(html)
    return soup(html)


def reply(*parts, **own):
    return page_of(transcript(user("Go", id="ask"), agent(*parts, id="reply"), finished=True), **own)


@settings(max_examples=120)
@given(
    st.lists(st.tuples(st.sampled_from(list(PARTS)), st.booleans()), min_size=1, max_size=7),
    st.sampled_from(["answers", "timeline"]),
)
def test_every_link_still_lands_after_cuts(shapes, layout):
    whole = [PARTS[what](f"text{n}", id=f"p{n}") for n, (what, _) in enumerate(shapes)]
    left = [Cut(id=part.id, what=what) if cut else part for part, (what, cut) in zip(whole, shapes, strict=True)]
    before, after = reply(*whole, layout=layout), reply(*left, layout=layout)
    anchors = {it["id"] for it in before.select(".rail [id]")} - {"reply--steps"}
    assert anchors <= {it["id"] for it in after.select("[id]")}
    for part in left:
        if isinstance(part, Cut):
            assert after.select(f"#{part.id}.cut, .cut #{part.id}")


def test_cuts_side_by_side_are_one_mark_in_no_count():
    page = reply(think("Hm"), Cut(what="call"), Cut(what="read"), think("So"), read("a"), Cut(what="call"), "Done")
    assert [words(mark) for mark in page.select(".cut")] == [
        "Cut by the author tool call, file read",
        "Cut by the author tool call",
    ]
    assert words(page.select_one(".reasoning-summary")) == "Reasoning 3 steps read 1 file"


def test_narration_does_not_step_in_for_an_answer_that_was_cut():
    page = reply("Let me look.", run("ls"), Cut(what="passage"))
    assert page.select(".turn-agent > .cut") and not page.select(".answer")


def test_a_prompt_a_turn_and_a_notice_can_be_cut_and_the_header_says_so():
    messages = (user(Cut(what="prompt")), agent(Cut(what="turn")), notice("shell", cut=True), user("Next"))
    page = page_of(transcript(*messages, omitted=Omitted(cuts=3, prompts=2, tool_calls=4)))
    assert [mark["data-what"] for mark in page.select(".cut")] == ["prompt", "turn", "notice"]
    assert words(page.select_one(".omitted")) == "The author made 3 cuts."
    assert [words(fact) for fact in page.select(".facts li")] == ["1 prompt"]
    assert [words(link) for link in page.select(".outline-beside li a")] == ["1 Cut by the author", "2 Next"]


@pytest.mark.parametrize(
    ("at", "follows", "folds"),
    [
        *(("ask", "ask", 0), ("reply", "reply", 0), ("answer", "answer", 0), ("early", "early", 0)),
        *(("thought--open", "thought", 1), ("one--run", "one--run", 1), ("task", "task", 1), ("gone", "gone", 2)),
        *(("one--reads", "one--reads", 2), ("two--open", "two", 3), ("sub--in-inner", "sub--in-inner", 4)),
    ],
)
def test_a_note_follows_its_anchor_and_every_fold_above_it_says_so(at, follows, folds):
    helper = subagent("Check", agent(run("ls", id="inner"), "Fine"), id="sub")
    calls = (read("a", id="one"), read("b", id="two"), Cut(id="gone", what="call"), helper)
    log = transcript(
        user("Go", id="ask"),
        agent(say("Early", id="early", final=True), think("Hm", id="thought"), *calls, id="reply"),
        notice("task", "Built", id="task"),
        agent(say("Done", id="answer")),
    )
    page = page_of(log, author="Ann", notes=(Remark(at, "Look **here**"),))
    (note,) = page.select(".note")
    assert words(note) == "Note by Ann Look here"
    assert note.find_previous_sibling()["id"] == follows
    above = note.find_parents("details")
    assert [words(fold.summary.select_one(".note-count")) for fold in above] == ["1 note"] * folds
    assert len(page.select(".note-count")) == folds
    assert words(page.select_one(".author-notes a")) == "Look here"


def test_a_note_whose_anchor_the_page_lacks_is_not_lost():
    assert words(reply("Done", notes=(Remark("elsewhere", "Mind"),)).select_one(".rail > *")) == "Author’s note Mind"


def test_an_excerpt_is_described_alone():
    whole = {"title": "The whole", "usage": Usage(input_tokens=9), "cost": 2, "verdict": "passed", "rewound": 1}
    turns = user("First"), agent(run("pwd")), user("Second"), user("Third"), agent(run("ls")), user("Fourth")
    page = soup(ssg.render(transcript(*turns, started=datetime.now(UTC), **whole), turns="3-4"))
    assert list(page.select_one(".transcript-header").stripped_strings) == [
        *("Third (excerpt)", "2 prompts", "1 tool call", "An excerpt: turns 3–4 of a longer conversation."),
        *("Overview", "what each prompt led to", "3", "Third", "4", "Fourth"),
    ]


def test_the_header_has_the_facts_and_a_folded_system_prompt():
    facts = {"cost": 0.4249, "task": "t-1", "trial": "0", "score": 0.0, "verdict": "failed", "system_prompt": "Be kind"}
    page = page_of(transcript(user("Go"), project="shop", cwd="/x/y", **facts), author="Ann", facts={"Ticket": "7"})
    assert [words(fact) for fact in page.select(".facts li, .particulars li")] == [
        *("1 prompt", "$0.42", "Failed", "Project shop", "Task t-1", "Trial 0", "Score 0", "Shared by Ann", "Ticket 7")
    ]
    assert page.select_one(".verdict")["data-verdict"] == "failed"
    assert words(page.select_one("details.system-prompt > div")) == "Be kind"


@pytest.mark.parametrize(
    ("cwd", "project"),
    [
        *(("/home/ann/shop/", "shop"), ("C:\\Users\\ann\\shop", "shop"), ("~/shop", "shop")),
        *((home, "") for home in ("/home/ann", "/mnt/c/Users/ann/", "C:\\Users\\ann", "/root", "~", "/", "C:\\", ".")),
    ],
)
def test_the_project_is_the_folders_name_unless_that_is_a_home(cwd, project):
    assert "".join(it.text for it in page_of(transcript(user("Go"), cwd=cwd)).select(".particulars b")) == project

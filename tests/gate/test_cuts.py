"""Cuts, excerpts, notes and facts, from the settings to the page."""

import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ssg
from ssg.testing import Page, agent, ask, edit, notice, read, run, say, subagent, think, transcript, user
from tests.add.test_add import export, only_copy, session, stored
from tests.site.helpers import chat, write

REPORT = "word9, said at such length that nobody would say it again by chance"
LOG = transcript(
    user("word0", id="u1"),
    agent(think("word1", id="t1"), think("word2"), read("word3", id="r1"), id="a1"),
    agent(read("word4", id="r2"), edit("word5", id="e1"), say("word6", id="s1"), run("word7", id="c1")),
    agent(subagent("Look", agent(run("word8", id="c2"), say(REPORT, id="s2")), output=REPORT, id="k1"), "worda"),
    notice("compaction", text="wordb", id="n1"),
    user("wordc", id="u2"),
    agent(run("wordd"), id="a2"),
    notice("task", "worde", id="n2"),
    agent(ask("wordf", "Yes", id="q1")),
    agent(run("wordg"), "wordh", id="a3"),
    title="wordt",
)


def words(html):
    return set(re.findall(r"word([^s\W])\b", re.sub(r"<style.*?</style>", "", html, flags=re.DOTALL)))


def ids(html):
    return set(re.findall(r' id="([^"]+)"', html))


WHOLE = ssg.render(LOG)


@pytest.mark.parametrize(
    ("anchor", "gone"),
    [
        ("u1", "0tb"),
        ("u2", "c"),
        ("t1", "12b"),
        ("r2", "4b"),
        ("r1--reads", "34b"),
        ("r1--run", "345b"),
        ("e1--file1", "5b"),
        ("c1--open", "7b"),
        ("s1", "6b"),
        ("k1", "89b"),
        ("k1--in-c2", "8b"),
        ("k1--in-s2", "9b"),
        ("a1", "123456789ab"),
        ("a2", "de"),
        ("n1", "b"),
        ("n2", "e"),
        ("q1", "f"),
    ],
)
def test_a_cut_takes_what_the_link_shows_and_what_retells_it(anchor, gone):
    html = ssg.render(LOG, cut=[anchor])
    assert words(WHOLE) - words(html) == set(gone)
    assert "data-what=" in html
    Page(html).check()


@settings(max_examples=40)
@given(st.sets(st.sampled_from(["u1", "u2", "t1", "r1", "r2", "r1--reads", "r1--run", "e1", "s1", "c1", "n1", "q1"])))
def test_the_anchors_of_everything_else_stay(cuts):
    html = ssg.render(LOG, cut=sorted(cuts))
    assert {"u1", "a1", "t1", "r1", "r2", "e1", "s1", "c1", "k1", "k1--in-c2", "n1", "u2", "a2", "q1", "a3"} <= ids(
        html
    )
    Page(html).check()


@pytest.mark.parametrize("anchor", ["nothing", "r1--nothing", "c2", ""])
def test_an_anchor_that_matches_nothing_holds_the_page_back(cli, anchor):
    write(Path("content"), {"a.json": ssg.dumps(LOG).decode(), "a.toml": f'cut = ["{anchor}"]', "b.json": chat()})
    for command in ("build", "page content/a.json", "add content/a.json --to other", "outline content/a.json"):
        result = cli(*command.split())
        assert (result.exit_code, f"a.toml:1: cut: its log has nothing at '{anchor}'" in result.stderr) == (1, True)
    assert sorted(file.name for file in Path().rglob("?.html")) == ["b.html"]
    assert not list(Path().glob("other/*"))


def test_a_cut_of_something_that_is_omitted_anyway_is_no_error():
    assert words(ssg.render(LOG, cut=["t1", "c1"], omit=["thinking"], omit_turns="1")) == set("cdefgh")


def test_a_cut_in_a_file_of_several_must_match_in_one_of_them(cli):
    export("Taxes", "Health")
    anchor = next(ssg.load_all("export.json")).messages[0].id
    write(Path(), {"export.toml": f'cut = "{anchor}"'})
    assert cli("build", "export.json", "--all").exit_code == 0
    html = "".join(page.read_text(encoding="utf-8") for page in Path("site_out").rglob("*.html"))
    assert ("About Taxes" in html, "About Health" in html) == (False, True)
    write(Path(), {"export.toml": 'cut = "nothing"'})
    assert (cli("add", "export.json", "--all").exit_code, list(Path().glob("content/*"))) == (1, [])


@pytest.mark.parametrize("by_flag", [True, False])
def test_a_cut_survives_add_and_a_growing_log(cli, by_flag):
    turn = ssg.load(session("a.jsonl", "One", "Two")).messages[1]
    anchors = [turn.id, turn.content[1].id]
    cli("add", "a.jsonl", *(f"--cut={anchor}" for anchor in anchors if by_flag))
    if not by_flag:
        write(Path(), {only_copy().with_suffix(".toml"): f"cut = {anchors}"})
    said = cli("add", session("a.jsonl", "One", "Two", "Three")).stderr
    assert "Still withheld, as before: 2 cuts" in said
    assert re.findall(r"Reply \d", stored()) == ["Reply 1", "Reply 2"]
    assert cli("build", "--strict").exit_code == 0


def test_an_excerpt_keeps_its_turns_through_add_and_a_flag_only_narrows_it(cli):
    cli("add", session("a.jsonl", "One", "Two", "Three"), "--turns", "2-3")
    assert only_copy().stem.endswith("two")
    assert "excerpt of turns 2-3" in cli("add", session("a.jsonl", "One", "Two", "Three", "Four")).stderr
    assert re.findall(r"Reply \d", stored()) == ["Reply 1", "Reply 2"]
    write(Path(), {"a.toml": 'turns = "3-"'})
    page = Page(cli("page", "a.jsonl", "--turns", "1-3", "-o", "-").stdout)
    assert page.answers == ["Reply 2"]
    assert "Three" in page.title
    result = cli("page", "a.jsonl", "--turns", "1")
    assert (result.exit_code, "have none in common" in result.stderr) == (1, True)
    result = cli("page", "a.jsonl", "--turns", "7")
    assert (result.exit_code, "Its turns are 1-4" in result.stderr) == (1, True)


def test_a_note_goes_with_what_it_stands_at_and_one_at_nothing_is_a_warning(cli):
    notes = "".join(f'[[notes]]\nat = "{at}"\ntext = "Remark on {at[-2:]}"\n' for at in ("#r2", "u2", "zz"))
    write(Path(), {"a.json": ssg.dumps(LOG).decode(), "a.toml": f'omit_turns = "2"\n{notes}'})
    result = cli("page", "a.json", "-o", "-")
    assert set(re.findall(r"Remark on (\w+)", result.stdout)) == {"r2"}
    assert re.findall(r"has nothing at '(\w+)'", result.stderr) == ["zz"]


def test_notes_and_facts_come_along_with_a_copy(cli):
    own = 'author = "Docs team"\n[[notes]]\nat = "r2"\ntext = "Mind this"\n[facts]\nsprint = 12\nreviewed = true'
    write(Path(), {"a.json": ssg.dumps(LOG).decode(), "a.toml": own})
    cli("add", "a.json")
    html = cli("page", only_copy(), "-o", "-").stdout
    assert html == cli("page", "a.json", "-o", "-").stdout
    assert all(text in html for text in ("Docs team", "Mind this", "sprint", "true"))


@pytest.mark.parametrize("text", ["[facts]\ndraft = true", '[[notes]]\nat = "a"\ntext = "b"\ncut = "a"', "notes = 'a'"])
def test_a_setting_that_slipped_under_a_table_is_an_error(cli, text):
    write(Path(), {"a.json": chat(), "a.toml": text})
    result = cli("page", "a.json")
    assert (result.exit_code, bool(re.search(r"a\.toml:\d", result.stderr))) == (2, True)


def test_the_system_prompt_is_in_no_page_or_copy_unless_it_is_asked_for(cli):
    write(Path(), {"a.json": chat(system_prompt="Be a pirate")})
    cli("add", "a.json")
    assert "pirate" not in cli("page", "a.json", "-o", "-").stdout + stored() + repr(ssg.load("a.json"))
    assert "pirate" not in ssg.render(ssg.load("a.json", system_prompt=True))
    write(Path(), {"a.toml": "system_prompt = true"})
    cli("add", "a.json", "--to", "other")
    assert "pirate" in cli("page", *Path("other").glob("*.json"), "-o", "-").stdout


def test_a_missing_file_of_hidden_strings_publishes_nothing_and_an_edit_to_it_counts(cli):
    write(Path("content"), {"a.json": chat("Falcon and Osprey"), "a.toml": 'redact.from_file = "../hidden.txt"'})
    assert "hidden.txt: is missing" in cli("build").stderr
    assert not Path("site_out/a.html").exists()
    for hidden in ("Falcon", "Osprey"):
        write(Path(), {"hidden.txt": hidden})
        cli("build")
        assert hidden not in Path("site_out/a.html").read_text(encoding="utf-8")

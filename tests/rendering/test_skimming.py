from base64 import b64encode
from datetime import UTC, datetime, timedelta
from hashlib import sha256

import pytest
from msgspec.structs import replace

import ssg
from ssg.errors import SettingsError
from ssg.gate import clear
from ssg.model import FileChange, Hunk, Notice
from ssg.rendering.markdown import to_markdown
from ssg.rendering.text import markdown
from ssg.settings import Settings
from ssg.testing import agent, run, tool, transcript, user
from tests.rendering.helpers import built, soup, words


def edit(path, line):
    hunk = Hunk(text=f"+line {line}", old_start=line, new_start=line)
    return tool("Edit", path, kind="edit", changes=(FileChange(path=path, hunks=(hunk,), added=1),))


def at(seconds, message):
    return replace(message, time=datetime(2026, 3, 2, tzinfo=UTC) + timedelta(seconds=seconds))


def session(*more):
    return transcript(
        at(0, user("Cap the wait")),
        at(40, agent(edit("a.py", 1), run("pytest", "1 failed in 0.1s", failed=True, exit_code=1), "It fails.")),
        at(50, user("Drop the old module")),
        at(51, agent(replace(run("rm old.py"), status="declined"))),
        Notice(kind="interrupted"),
        at(60, user("Mend it and push")),
        at(
            80,
            agent(
                edit("a.py", 2),
                edit("b.py", 1),
                run("pytest", "1 passed in 0.1s", exit_code=0),
                run("git commit -am Cap", "[cap 1a2b3c4] Cap", exit_code=0),
                replace(run("git push -f", exit_code=0), id="push"),
                "Pushed.",
            ),
        ),
        *more,
        cwd="/srv/app",
    )


def chat(prompts):
    return [message for number in range(prompts) for message in (user(f"Why {number}?"), agent("Because."))]


def test_each_row_says_what_its_prompt_led_to():
    page = soup(ssg.render(session()))
    assert [words(row) for row in page.select(".overview li")] == [
        "1 Cap the wait edited a.py last test failed 1 failed 40s",
        "2 Drop the old module 1 declined interrupted 1s",
        "3 Mend it and push edited 2 files 1 commit last test passed Forced push 20s",
    ]
    assert [bar["width"] for bar in page.select(".overview rect")] == ["100%", "2%", "50%"]
    assert all(page.find(id=link["href"][1:]) for link in page.select(".overview a"))


def test_the_overview_is_open_for_a_long_session_and_absent_from_a_chat():
    assert not soup(ssg.render(session())).select_one(".overview").has_attr("open")
    assert soup(ssg.render(session(*chat(7)))).select_one(".overview").has_attr("open")
    plain = soup(ssg.render(transcript(*chat(12))))
    assert plain.select(".outline") and not plain.select(".overview")


def test_a_caution_leads_to_its_call_whose_turn_names_the_prompt():
    page = soup(ssg.render(session()))
    [caution] = page.select(".transcript-header .caution")
    assert (caution["data-kind"], words(caution)) == ("force-push", "Forced push git push -f prompt 3")
    turn = page.find(id=caution.a["href"][1:]).find_parent("article")
    assert words(turn.select_one(".its-prompt")) == "Prompt 3 Mend it and push"


def test_of_many_cautions_the_first_of_each_kind_shows():
    calls = [run(command, exit_code=0) for command in [*["sudo ls"] * 6, "git reset --hard"]]
    page = soup(ssg.render(transcript(user("Go"), agent(*calls))))
    assert [caution["data-kind"] for caution in page.select(".cautions > ul > li")] == ["hard-reset", "sudo"]
    assert len(page.select(".cautions details .caution")) == 5


@pytest.mark.parametrize("settings", [{"cut": ["push"]}, {"omit": ["tools"]}, {"omit_turns": "3"}])
def test_what_is_left_out_is_in_no_row_or_caution(settings):
    html = ssg.render(session(), **settings)
    assert "Forced push" not in html and "git push" not in html


def test_a_file_names_the_prompts_that_changed_it():
    page = soup(ssg.render(session()))
    assert [words(by) for by in page.select(".net-diff .by")] == ["prompts 1, 3", "prompt 3"]
    assert [words(line) for line in page.select('[data-path="a.py"] .edits')] == [
        "Prompt 1 Cap the wait Edit 1",
        "Prompt 3 Mend it and push Edit 2",
    ]


def test_markdown_has_the_rows_and_cautions_and_a_blank_line_before_each_list():
    text = to_markdown(clear(session(), Settings())).text
    assert "**Commits**\n\n- `1a2b3c4`" in text
    assert "**Cautions**\n\n- Forced push · `git push -f`" in text
    assert "- **2** Drop the old module · *1 declined, interrupted* · 1s" in text


def test_a_later_page_has_a_short_header_and_is_marked_in_the_outline(tmp_path):
    second = built(tmp_path, {"a.json": session(*chat(3))}, page_kb=15)["a~2.html"]
    assert not second.select(".overview, .caution, .outcome")
    assert "1 commit" in words(second.select_one(".to-outcome"))
    marked = [link["href"][1:] for link in second.select(".outline-beside [aria-current]")]
    assert marked == [turn["id"] for turn in second.select(".turn-user")] != []


def test_a_page_has_its_own_language_and_direction(tmp_path):
    files = {"a.json": transcript(*chat(1)), "b.json": transcript(*chat(2)), "b.toml": 'language = "ar_EG"'}
    pages = built(tmp_path, files, language="fr")
    assert pages["a.html"].html.attrs == pages["index.html"].html.attrs == {"lang": "fr"}
    assert pages["b.html"].html.attrs == {"lang": "ar-EG", "dir": "rtl"}


def test_a_language_is_named_by_its_code():
    with pytest.raises(SettingsError, match="not the code of a language"):
        ssg.render(session(), language="Arabic")


@pytest.mark.parametrize(
    ("text", "link"),
    [
        ("https://example.org/docsを見てください", "https://example.org/docs"),
        ("见https://example.org/然后运行", "https://example.org/"),
        ("https://example.org/wiki/日本 x", "https://example.org/wiki/日本"),
        ("https://example.org/?q=日本&n=1", "https://example.org/?q=日本&n=1"),
    ],
)
def test_a_bare_link_ends_at_japanese_or_chinese_text(text, link):
    assert soup(markdown(text)).a.text == link


def test_copy_buttons_are_one_script_that_the_policy_names():
    assert not soup(ssg.render(session())).script
    page = soup(ssg.render(session(), theme_options={"copy_buttons": True}))
    [script] = page.select("script")
    digest = b64encode(sha256(script.string.encode()).digest()).decode()
    assert page.select_one("meta[http-equiv]")["content"].endswith(f"script-src 'sha256-{digest}'")


def test_a_grade_is_in_the_header_of_the_whole_run_only():
    graded = transcript(*chat(2), grade="B")
    assert words(soup(ssg.render(graded)).select_one('[data-fact="grade"]')) == "Grade B"
    assert not soup(ssg.render(graded, turns="2")).select('[data-fact="grade"]')

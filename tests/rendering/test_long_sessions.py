from datetime import UTC, datetime

from hypothesis import given, settings
from hypothesis import strategies as st

from ssg.check import check
from ssg.gate import clear
from ssg.group import document
from ssg.group.view import AgentTurn
from ssg.settings import Settings
from ssg.testing import agent, edit, run, think, transcript, user
from tests.rendering.helpers import built, words


def turns(count):
    return [it for n in range(1, count + 1) for it in (user(f"Prompt {n}"), agent(edit(f"{n}.py"), "word " * 400))]


def test_a_long_log_splits_between_turns_and_the_outline_covers_every_page(tmp_path):
    site = built(tmp_path, {"a.json": transcript(*turns(9))}, page_kb=25)
    pages = [site[name] for name in ("a.html", "a~2.html", "a~3.html")]
    assert [len(page.select(".turn")) for page in pages] == [6, 6, 6]
    assert all(len(page.select(".outline-beside li a")) == 9 for page in pages)
    assert pages[0].select(".outline-beside li a")[8]["href"].startswith("a~3.html#")
    assert pages[0].select(".files-changed a[id]")[8]["href"].startswith("a~3.html#")
    assert [link["href"] for link in pages[1].select(".pager [rel]")] == ["a.html", "a~3.html"]
    assert len(site["index.html"].select(".entry")) == 1
    assert check(tmp_path / "out").ok


def test_zero_keeps_one_page(tmp_path):
    assert "a~2.html" not in built(tmp_path, {"a.json": transcript(*turns(9))}, page_kb=0)


def test_a_turn_too_big_for_a_page_continues_under_the_same_heading(tmp_path):
    steps = [it for n in range(8) for it in (think(f"Thought {n}"), run(f"step {n}", "x" * 2000))]
    reply = agent(*steps, "Done.", time=datetime(2026, 1, 1, 9, tzinfo=UTC))
    site = built(tmp_path, {"a.json": transcript(user("Go"), reply)}, page_kb=16)
    first, second = (site[name].select_one(".turn-agent") for name in ("a.html", "a~2.html"))
    assert (first["id"], first.time.text, first.h2.text) == (second["id"], second.time.text, second.h2.text)
    assert first.select_one(".continues a")["href"] == f"a~2.html#{first['id']}"
    assert "continued" in words(second.select_one(".turn-header"))
    assert len(first.select("[data-tool]")) + len(second.select("[data-tool]")) == 8
    assert check(tmp_path / "out").ok


def test_with_very_many_prompts_other_pages_have_one_line_each(tmp_path):
    site = built(tmp_path, {"a.json": transcript(*(user(f"Prompt {n}") for n in range(400)))}, page_kb=300)
    lines = [words(link) for link in site["a~2.html"].select(".outline-beside li a")]
    assert len(lines) < 110
    assert lines[0].startswith("1 Prompt 0 +")
    assert check(tmp_path / "out").ok


def places(messages):
    found = {}
    for number, rail in enumerate(document(clear(transcript(*messages), Settings(page_kb=10))).rails):
        for item in rail:
            for node in (item, *(item.calls if isinstance(item, AgentTurn) else ())):
                found.setdefault(node.id, number)
    return found


@settings(max_examples=60)
@given(st.lists(st.tuples(st.booleans(), st.sampled_from([10, 900, 6000])), max_size=25), st.data())
def test_a_link_keeps_its_page_as_the_log_grows(shapes, data):
    messages = [user("x" * size) if prompt else agent(run("ls", "x" * size)) for prompt, size in shapes]
    earlier = places(messages[: data.draw(st.integers(0, len(messages)))])
    assert earlier.items() <= places(messages).items()


def test_a_reply_starts_on_the_page_of_a_prompt_that_fills_it(tmp_path):
    messages = [it for n in range(3) for it in (user(f"Prompt {n} " + "word " * 3000), agent(f"Reply {n}"))]
    site = built(tmp_path, {"a.json": transcript(*messages)}, page_kb=10)
    pages = [site[name] for name in ("a.html", "a~2.html", "a~3.html")]
    assert [[words(answer) for answer in page.select(".answer")] for page in pages] == [
        [f"Reply {n}"] for n in range(3)
    ]
    assert [len(page.select(".turn-user")) for page in pages] == [1, 1, 1]

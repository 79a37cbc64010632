import re
from datetime import UTC, datetime

from ssg.check import check
from ssg.testing import agent, run, transcript, user
from tests.rendering.helpers import built, words


def log(day, title=""):
    time = day and datetime(2026, 1, day, tzinfo=UTC)
    return transcript(user(f"Prompt of day {day}", time=time), agent(run("ls"), "Done"), title=title, agent="Codex")


def links(page):
    return [link["href"] for link in page.select(".entry h2 a")]


def test_the_index_lists_newest_first_with_what_one_needs_to_choose(tmp_path):
    site = built(tmp_path, {"a.json": log(1), "b.json": log(None), "c d.json": log(2, "A title")})
    assert [link.text for link in site["index.html"].select(".entry h2")] == [
        "A title",
        "Prompt of day 1",
        "Prompt of day None",
    ]
    assert (
        words(site["index.html"].select_one(".entry"))
        == "A title Prompt of day 2 Codex 2 Jan 2026 1 prompt 1 tool call"
    )


def test_a_prompt_that_is_the_title_is_not_said_twice(tmp_path):
    site = built(tmp_path, {"a.json": transcript(user("A long prompt. " * 20))})
    assert not site["index.html"].select(".first-prompt")


def test_folders_and_tags_have_their_own_lists_and_long_lists_have_pages(tmp_path):
    files = {f"x/y/{day}.json": log(day) for day in range(1, 6)} | {"top.json": log(9)}
    files |= {"x/y/1.toml": 'tags = ["C++", "Web"]', "x/y/2.toml": 'tags = ["c#", "web"]'}
    site = built(tmp_path, files, index_size=4)
    assert links(site["index.html"]) == ["top.html", "x/y/5.html", "x/y/4.html", "x/y/3.html"]
    assert links(site["index~2.html"]) == ["x/y/2.html", "x/y/1.html"]
    assert links(site["x/index~2.html"]) == ["../x/y/1.html"]
    assert [words(link) for link in site["index.html"].select(".shelves a")] == ["x/ 5", "c# 1", "C++ 1", "web 2"]
    assert links(site["index~tag-web.html"]) == ["x/y/2.html", "x/y/1.html"]
    assert check(tmp_path / "out").ok


def test_a_base_url_brings_canonical_links_previews_and_a_sitemap_without_unlisted_pages(tmp_path):
    files = {"é.json": log(1), "hid/den.json": log(2), "hid/den.toml": 'unlisted = true\ntags = ["secret-tag"]'}
    site = built(tmp_path, files, base_url="https://example.org/chats")
    address = "https://example.org/chats/%C3%A9.html"
    assert site["é.html"].select_one("link[rel=canonical]")["href"] == address
    assert site["é.html"].select_one("meta[property='og:description']")["content"] == "Prompt of day 1"
    sitemap = (tmp_path / "out" / "sitemap.xml").read_text(encoding="utf-8")
    assert re.findall("<loc>(.*)</loc>", sitemap) == ["https://example.org/chats/", address]
    assert "noindex" in site["hid/den.html"].select_one("meta[name=robots]")["content"]
    assert set(site) == {"é.html", "hid/den.html", "index.html", "404.html"}
    assert site["404.html"].select_one("main a")["href"] == "https://example.org/chats/"
    assert check(tmp_path / "out").ok


def test_without_one_there_are_none(tmp_path):
    site = built(tmp_path, {"a.json": log(1)})
    assert not site["a.html"].select("link[rel=canonical], meta[property]")
    assert not (tmp_path / "out" / "sitemap.xml").exists()
    assert not (tmp_path / "out" / "assets" / "search.js").exists()

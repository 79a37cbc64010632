import pytest
from hypothesis import given
from hypothesis import strategies as st

from ssg.errors import OutputError
from ssg.settings import Settings
from ssg.share import ShareError
from ssg.share.publishing import require_publishable
from ssg.urls import assign, conversation_name, fold, is_reserved, slug, url_for
from tests.site.helpers import chat, chats, export


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("Fix_the-bug.v2", "Fix_the-bug.v2"),
        ("-src--deep", "-src--deep"),
        ("日本語-हिन्दी", "日本語-हिन्दी"),
        ("cafe\u0301", "café"),
        ("My chat - final (2)", "My-chat-final-2"),
        ('a?b#c%d:e*f"g<h>i|j\\k~l+m', "a-b-c-d-e-f-g-h-i-j-k-l-m"),
        ("left\u202eright\n", "left-right"),
        ("_hidden.", "hidden"),
        ("CON", "CON_"),
        ("nul.txt", "nul_.txt"),
        ("console", "console"),
        ("???", "untitled"),
    ],
)
def test_a_name_changes_only_where_it_is_unsafe(name, expected):
    assert slug(name) == expected


def test_long_names_are_cut_and_stay_distinct():
    one, two = slug("é" * 300 + "1"), slug("é" * 300 + "2")
    assert one != two
    assert len(one.encode()) <= 120


@pytest.mark.parametrize(
    ("path", "url"),
    [
        ("a/b", "a/b.html"),
        ("../../a", "a.html"),
        ("Assets/b", "Assets-2/b.html"),
        ("a/assets/b", "a/assets/b.html"),
        ("index.html/b", "index-html/b.html"),
        ("", "untitled.html"),
    ],
)
def test_a_folder_never_takes_the_name_of_a_file_or_of_our_own_folders(path, url):
    assert url_for(path) == url


def test_a_conversation_is_named_by_whole_words():
    assert conversation_name("What's new in v1.2?", "") == "whats-new-in-v1-2"
    assert conversation_name("word " * 50, "") == "-".join(["word"] * 12)


@given(st.lists(st.lists(st.sampled_from(["a", "A", "a-2", "index", "404", "ß", "SS", "a.html"]), max_size=3)))
def test_no_two_pages_share_a_url_or_a_folder_in_two_spellings(paths):
    urls = assign([url_for("/".join(path)) for path in paths])
    folders = {url.rpartition("/")[0] for url in urls}
    assert len(set(map(fold, urls))) == len(paths)
    assert len(set(map(fold, folders))) == len(folders)
    assert not any(map(is_reserved, urls))


def test_sources_that_want_one_url_all_get_a_page_and_a_warning(site):
    site.write({"a.json": chat("first"), "a.jsonl": chat("second"), "a-2.json": chat("third")})
    result = site.build()
    assert "first" in site.text("a.html")
    assert "third" in site.text("a-2.html")
    assert "second" in site.text("a-3.html")
    (problem,) = result.problems
    assert problem.file.endswith("a.jsonl")
    assert "a-3.html" in problem.message
    assert result.ok
    (site.content / "a.json").unlink()
    assert site.build().pages == ("a-2.html", "a.html")
    assert "second" in site.text("a.html")


def test_the_sites_own_pages_keep_their_urls(site):
    result = site.write({name: chat() for name in ("Index.json", "404.json", "search.json", "d/index.json")}).build()
    assert set(result.pages) == {"Index-2.html", "404-2.html", "search-2.html", "d/index-2.html"}
    assert [problem.severity for problem in result.problems] == ["warning"] * 4


def test_a_slug_names_the_page_and_outranks_a_file_name(site):
    site.write({"d/a.json": chat("first"), "d/z.json": chat("second"), "d/z.toml": 'slug = "a.html"'}).build()
    assert "second" in site.text("d/a.html")
    assert "first" in site.text("d/a-2.html")


def test_names_that_redaction_makes_equal_are_told_apart(site):
    result = site.write({"ann@corp-mail.io.json": chat("first"), "bob@corp-mail.io.json": chat("second")}).build()
    assert len(set(result.pages)) == 2
    assert "corp-mail" not in repr(result)


def test_conversations_keep_their_urls_as_their_file_grows(site):
    site.write({"c.jsonl": chats("Same", "Same", "Index"), "e.json": export("Owls", "Cats")})
    before = site.build(all=True)
    assert before.pages[:3] == ("c/same.html", "c/same-2.html", "c/index-2.html")
    assert not before.problems
    pages = {url: site.text(url) for url in before.pages}
    site.write({"c.jsonl": chats("Same", "Same", "Index", "Same"), "e.json": export("New", "Owls", "Cats")})
    assert len(site.build(all=True).pages) == 7
    assert {url: site.text(url) for url in before.pages} == pages


def test_an_omitted_prompt_does_not_name_a_page(site):
    assert "private" not in repr(site.write({"c.jsonl": chats("private one", "private two")}).build(omit_turns="1"))


def test_the_log_whose_name_is_the_url_has_it(site):
    site.write({"fix-bug.json": chat("first")}).build()
    site.write({"fix bug.json": chat("second")}).build()
    assert "first" in site.text("fix-bug.html")
    assert "second" in site.text("fix-bug-2.html")


@pytest.mark.parametrize(("old", "new"), [("a b.json", "a-b.json"), ("a-b.jsonl", "a-b.json")])
def test_a_build_stops_before_a_new_log_takes_over_a_url(site, old, new):
    site.write({old: chat("first")}).build()
    site.write({new: chat("second")})
    for _ in range(2):
        with pytest.raises(OutputError, match=f"would take over a-b.html from {old}"):
            site.build()
    assert "first" in site.text("a-b.html")
    (site.content / new).rename(site.content / "c.json")
    assert set(site.build().pages) == {"a-b.html", "c.html"}


@pytest.mark.parametrize(
    "files",
    [
        {"a b.json": chat("old"), "a-b.json": chat("new")},
        {"a.json": chat("old"), "z.json": chat("new"), "z.toml": 'slug = "a"'},
        {"index.json": chat("old"), "index-2.json": chat("new")},
    ],
)
def test_a_clash_is_a_warning_that_stops_publishing(site, files):
    result = site.write(files).build()
    assert (result.ok, len(result.pages)) == (True, 2)
    with pytest.raises(ShareError, match="Nothing was published"):
        require_publishable(result, Settings(), (), print)

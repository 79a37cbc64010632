import os
import sys

import pytest
import zstandard

from ssg.errors import UsageError
from ssg.gate import open_log
from tests.site.helpers import (
    TOKEN,
    chat,
    chat_with_image,
    chats,
    everything_in,
    export,
    session,
    subagent,
    tree,
    write,
)

posix = pytest.mark.skipif(os.name != "posix", reason="needs links and pipes")


def test_logs_are_found_by_extension_in_any_case_and_hidden_ones_passed_over(site):
    names = ("a/b.jsonl", "C.JSON", "d.traj", "notes.txt", ".git/e.json", "._f.json")
    site.write(dict.fromkeys(names, chat()))
    (site.content / "g.jsonl.zst").write_bytes(zstandard.compress(chat().encode()))
    result = site.build()
    assert (result.pages, result.problems) == (("C.html", "a/b.html", "d.html", "g.html"), ())


def test_a_named_file_is_read_whatever_its_extension(site):
    site.write({"log.txt": chat(), "log.toml": 'title = "Chosen"', "other.json": chat()})
    assert site.build(content=site.content / "log.txt").pages == ("log.html",)
    assert "Chosen" in site.text("log.html")


def test_sites_inside_the_content_are_not_sources(site):
    site.write({"a.json": chat(), "out/stray.json": chat()})
    assert site.build(output=site.content / "out").pages == ("a.html",)
    assert site.build().pages == ("a.html",)


def test_a_subagent_joins_its_parent(site):
    result = site.write({"s.jsonl": session(), "s/subagents/agent-a1.jsonl": subagent("From below")}).build()
    assert (result.pages, result.problems) == (("s.html",), ())
    assert "From below" in site.text("s.html")


def test_an_unknown_format_is_a_warning_and_damage_an_error_and_the_rest_is_built(site):
    result = site.write({"a.json": chat(), "b.json": '{"name": 1}', "c.json": "{oops"}).build()
    assert result.pages == ("a.html",)
    assert [(p.file, p.severity) for p in result.problems] == [
        (str(site.content / "b.json"), "warning"),
        (str(site.content / "c.json"), "error"),
    ]
    assert not site.build(content=site.content / "b.json").ok


@pytest.mark.parametrize("text", ["drafts = true", 'format = "nonsense"'])
def test_a_log_with_faulty_settings_is_not_published(site, text):
    result = site.write({"a.json": chat(), "a.toml": text, "b.json": chat()}).build()
    assert (result.pages, result.ok) == (("b.html",), False)


def test_a_misnamed_settings_file_holds_its_log_back(site):
    result = site.write({"a.json": chat(), "a.json.toml": "draft = true"}).build()
    assert result.pages == ()
    assert "Rename that to a.toml" in result.problems[0].message


def test_a_fault_in_ssg_costs_one_page_and_quotes_nothing(site, monkeypatch):
    real = open_log.read
    monkeypatch.setattr(open_log, "read", lambda path, **kw: {}["private"] if path.stem == "a" else real(path, **kw))
    result = site.write({"a.json": chat(), "b.json": chat()}).build()
    assert result.pages == ("b.html",)
    assert "KeyError" in result.problems[0].message
    assert "private" not in result.problems[0].message


def test_a_folder_that_cannot_be_listed_is_named(site, monkeypatch):
    site.write({"a.json": chat(), "locked/b.json": chat()})
    real = os.scandir

    def scandir(path):
        if str(path).endswith("locked"):
            raise PermissionError(13, "Permission denied")
        return real(path)

    monkeypatch.setattr(os, "scandir", scandir)
    result = site.build()
    assert result.pages == ("a.html",)
    assert [str(problem) for problem in result.problems] == [
        f"{site.content / 'locked'}: cannot be read: Permission denied."
    ]
    with pytest.raises(UsageError, match="Permission denied"):
        site.build(content=site.content / "locked")


@posix
def test_a_side_file_that_becomes_a_link_out_of_the_content_leaves_its_page(site):
    site.write({"s.jsonl": session(), "s/subagents/agent-a1.jsonl": subagent("From below")}).build()
    (site.content / "s").rename(site.root / "far")
    (site.content / "s").symlink_to(site.root / "far")
    site.build()
    assert "From below" not in site.text("s.html")


def test_a_warning_in_a_file_of_several_conversations_is_given_once(site):
    text = chats("One") + "{oops\n" + chats("Two") + "{oops\n" + chats("Three")
    (problem,) = site.write({"c.jsonl": text}).build().problems
    assert (problem.line, problem.severity) == (2, "warning")
    assert "2 times" in problem.message


@posix
def test_no_link_leads_out_of_the_content(site):
    write(site.root, {"far/log.json": chat("outside"), "far/b.toml": 'title = "outside"'})
    site.write({"a.json": chat(), "b.json": chat()})
    links = {"f": "../far", "g.json": "../far/log.json", "b.toml": "../far/b.toml", "loop": ".", "near.json": "a.json"}
    for name, target in (links | {"dead.json": "gone"}).items():
        (site.content / name).symlink_to(target)
    os.mkfifo(site.content / "pipe.json")
    result = site.build()
    assert result.pages == ("a.html", "near.html")
    assert len(result.problems) == 5
    assert b"outside" not in everything_in(site.output)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_name_that_is_not_text_still_gets_a_page(site):
    site.write({os.fsdecode(b"caf\xe9 log.json"): chat()})
    assert site.build().pages == ("caf-log.html",)
    assert site.build().rebuilt == 0


@pytest.mark.parametrize("output", ["content", ".", "content/../content"])
def test_an_output_that_is_or_holds_the_content_is_refused(site, output):
    site.write({"a.json": chat()})
    for content in (site.content, site.content / "a.json"):
        with pytest.raises(UsageError, match="raw logs"):
            site.build(content=content, output=site.root / output)
    assert list(tree(site.content)) == ["a.json"]


def test_an_export_is_built_only_by_choice(site):
    site.write({"e.json": export("Owls", "Barn owls", "Taxes")})
    result = site.build()
    assert result.pages == ()
    assert "--all" in result.problems[0].message
    assert len(site.build(all=True).pages) == 3
    assert len(site.write({"e.toml": 'conversations = "all"'}).build().pages) == 3
    result = site.write({"e.toml": 'conversations = ["BARN", "id-Owls", "Dogs"]'}).build(all=True)
    assert [url[:-12] for url in result.pages] == ["e/owls", "e/barn-owls"]
    assert "'Dogs'" in result.problems[0].message
    assert b"Taxes" not in everything_in(site.output)


def test_a_choice_holds_for_an_export_of_one_conversation_too(site):
    site.write({"e.json": export("Taxes")})
    assert site.build().pages == ("e.html",)
    result = site.write({"e.toml": 'conversations = "Owls"'}).build()
    assert result.pages == ()
    assert "'Owls'" in result.problems[0].message


def test_a_draft_is_not_built_and_an_unlisted_page_is_named_nowhere(site):
    site.write({"d.json": chat("unfinished"), "d.toml": "draft = true"})
    site.write({"hush/k7x9.json": chat(), "hush/k7x9.toml": "unlisted = true"})
    result = site.build(base_url="https://example.com/")
    assert (result.pages, result.drafts) == (("hush/k7x9.html",), 1)
    (site.output / "hush/k7x9.html").unlink()
    (site.output / "hush").rmdir()
    assert not any(word in everything_in(site.output) for word in (b"unfinished", b"k7x9", b"hush"))


def test_a_secret_reaches_no_output_cache_or_message(site, cache):
    password = "vexing" + "-otter-9214"
    prompt = f"Use DB_PASSWORD={password} and {TOKEN}"
    site.write(
        {
            f"{password}/{TOKEN}.json": chat(prompt),
            f"{password}/{TOKEN}.toml": f'title = "{password}"\ndescription = "{password}"\ntags = ["{password}"]',
            f"{TOKEN}.json": "{oops",
            f"{TOKEN}/s.jsonl": session(),
            f"{TOKEN}/s/subagents/agent-a1.jsonl": subagent("Fine"),
            f"{TOKEN}/s/subagents/agent-{TOKEN}.jsonl": subagent("Fine").replace("a1", TOKEN),
        }
    )
    result = site.build(title=f"Site {TOKEN}")
    assert len(result.pages) == 2
    for place in (everything_in(site.output), everything_in(cache), repr(result).encode()):
        assert password.encode() not in place
        assert TOKEN[4:].encode() not in place


def test_only_images_that_are_published_are_reported(site):
    site.write({"a.json": chat_with_image("red")})
    assert [finding.kind for _, finding in site.build(omit=["thinking"]).findings] == ["image"]
    assert site.build(omit=["images"]).findings == ()

import re
import subprocess
import sys
from pathlib import Path

import pytest

import ssg
from ssg.share import Branch, Pages, Parcel, ShareError, prepare, remove, send, shares
from ssg.share.hosts import github_repository
from tests.add.test_add import session
from tests.share.fixtures import git
from tests.share.helpers import build, parcel, publish, share


def path_of(sent):
    return f"_shared/{sent.share.name}.html"


def test_a_page_alone_keeps_its_link_and_no_history(origin):
    offer = prepare(Pages(Branch()), "a")
    assert (offer.outlook.keeps_revisions, origin.git("branch", "--list", "gh-pages")) == (False, "")
    first, second = send(offer, parcel()), share(Pages(Branch()), "Two")
    assert re.fullmatch(rf"{origin.address}_shared/[0-9a-f]{{32}}\.html", first.link)
    assert first.link == second.link
    assert origin.read(path_of(first)) == "<h1>Two</h1>"
    assert origin.git("rev-list", "--count", "gh-pages") == "1"
    assert ".nojekyll" in origin.files()


def test_pages_and_a_site_leave_each_other_alone_and_nothing_lists_the_names(origin):
    first = share(Pages(Branch()))
    plan = publish(build("a"))
    second = share(Pages(Branch()), key="b")
    assert {path_of(first), path_of(second), "a.html"} <= set(origin.files())
    assert (plan.removed, publish().changed) == ((), ())
    everything = [origin.git("cat-file", "commit", "gh-pages"), *map(origin.read, origin.files())]
    assert not any(sent.share.name in text for sent in (first, second) for text in everything)
    before = origin.files()
    assert remove(f"<{first.link}#turn-1>").was_there
    assert origin.files() == [path for path in before if path != path_of(first)]


@pytest.mark.browser
def test_links_open_under_a_sub_path(origin, visit):
    address = origin.serve()
    html = ssg.render(ssg.load(session("log.jsonl", "Is it shared?")))
    sent = send(prepare(Pages(Branch(), address), "a"), Parcel("Title", html=html))
    publish(build("a"))
    origin.serve()
    assert "Is it shared?" in visit(sent.link).inner_text("body")
    assert sent.share.name not in visit(f"{address}_shared/").content()
    index = visit(address)
    index.get_by_role("link", name="Why? a").click()
    assert (index.url, index.complaints) == (f"{address}a.html", [])
    remove(sent.link)
    origin.serve()
    assert "404" in visit(sent.link).inner_text("body")


def test_several_at_once_lose_nothing(origin):
    code = "import sys; from ssg.share import *; send(prepare(Pages(Branch()), sys.argv[1]), Parcel('T', html='Page'))"
    running = [subprocess.Popen([sys.executable, "-c", code, key]) for key in "abcd"]
    assert [process.wait() for process in running] == [0] * 4
    assert sorted(entry.key for entry in shares()) == list("abcd")
    assert {f"_shared/{entry.name}.html" for entry in shares()} <= set(origin.files())


def test_the_address_comes_from_base_url_then_cname_then_the_remote(origin):
    assert share(Pages(Branch())).link.startswith(origin.address)
    origin.commit_by_hand("CNAME", "\ufeffChats.Example.org\r\n")
    assert share(Pages(Branch())).link.startswith("https://chats.example.org/_shared/")
    assert share(Pages(Branch(), "https://example.org/x")).link.startswith("https://example.org/x/_shared/")
    assert len(shares()) == 1


def test_an_owners_own_site_is_at_the_top(origin):
    git("init", "--bare", origin.bare.with_name("Sample.github.io"))
    link = share(Pages(Branch("git@github.com:sample/Sample.github.io"))).link
    assert link.startswith("https://sample.github.io/_shared/")


@pytest.mark.parametrize(
    ("url", "repository"),
    [
        ("https://github.com/a/b.c.git/", "a/b.c"),
        ("ssh://git@ssh.github.com:443/a/b.git", "a/b"),
        ("git@GitHub.com:1a/b", "1a/b"),
        ("https://github.com.example.org/a/b", ""),
        ("/srv/github.com/a/b", ""),
    ],
)
def test_urls_on_github(url, repository):
    assert github_repository(url) == repository


def test_an_unknown_address_is_asked_for(origin):
    with pytest.raises(ShareError, match="Set `base_url`"):
        prepare(Pages(Branch(str(origin.bare))), "a")


def test_without_a_login_the_audience_is_said_to_be_unknown(origin):
    outlook = Pages(Branch()).look()
    assert "cannot tell whether the repository is public" in outlook.audience
    assert "may be off" in outlook.notes[0]


def test_github_is_asked_who_can_see_it_and_whether_pages_is_on(origin, github):
    outlook = Pages(Branch()).look()
    assert "repository is public, so anyone can browse" in outlook.audience
    assert "is off" in outlook.notes[0]
    assert "https://github.com/sample/notes/settings/pages" in outlook.notes[0]
    github.private = True
    github.serve_pages(html_url="https://example.org/notes/")
    outlook = Pages(Branch()).look()
    assert "although the repository is private" in outlook.audience
    assert (outlook.notes, "https://example.org/notes/" in outlook.where) == ((), True)
    github.serve_pages(build_type="workflow")
    assert "not set to serve this branch" in Pages(Branch()).look().notes[0]
    assert not github.changes


def test_a_page_is_taken_back_from_any_folder(origin, sealed, monkeypatch):
    git("config", f"url.{origin.bare}.insteadOf", "short:")
    sent = share(Pages(Branch("short:"), "https://example.org/"))
    monkeypatch.chdir(sealed)
    assert remove(sent.link).was_there
    assert (path_of(sent) in origin.files(), shares()) == (False, [])


def test_a_page_deleted_by_hand_also_leaves_the_history(origin):
    sent = share(Pages(Branch()))
    origin.commit_by_hand(path_of(sent), None)
    assert not remove(sent.link).was_there
    assert (origin.git("rev-list", "--count", "gh-pages"), shares()) == ("1", [])


def test_another_url_of_the_same_repository_keeps_the_link(origin):
    git("config", "url.git@github.com:.insteadOf", "https://github.com/")
    assert share(Pages(Branch())).link == share(Pages(Branch("https://github.com/sample/notes.git"))).link


def test_a_page_is_not_taken_for_gone_on_another_branch(origin):
    sent = share(Pages(Branch()))
    with pytest.raises(ShareError, match="Found no such share"):
        remove(sent.link, branch="other")
    assert len(shares()) == 1


def test_credentials_in_a_url_are_used_but_neither_shown_nor_stored(origin, sealed):
    url = "https://me:hunter2@github.com/sample/notes.git"
    git("remote", "set-url", "origin", url)
    with pytest.raises(ShareError, match=r"cannot read https://github\.com/sample/notes") as refusal:
        prepare(Pages(Branch()), "a")
    git("config", f"url.{origin.bare}.insteadOf", url)
    offer = prepare(Pages(Branch()), "a")
    sent = send(offer, parcel())
    stored = Path(sealed, "data/shares.json").read_text(encoding="utf-8")
    assert "hunter2" not in f"{refusal.value}{offer}{sent}{stored}"
    assert remove(sent.link).was_there

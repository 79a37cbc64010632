import os
import signal
import subprocess
import sys

import pytest

from ssg.share import Gist, Parcel, ShareError, prepare, remove, send, shares
from ssg.share.share_list import list_file
from tests.share.helpers import parcel, share


def contents(gist):
    return [gist["files"][name]["content"] for name in sorted(gist["files"])]


def test_looking_changes_nothing(github):
    offer = prepare(Gist(), "a")
    assert offer.outlook.where == "a secret gist of sample on github.com"
    assert "Anyone who has the link" in offer.outlook.audience
    assert offer.outlook.keeps_revisions
    assert (offer.earlier, github.changes, list_file().parent.exists()) == (None, [], False)


def test_a_gist_is_secret_leads_with_the_markdown_and_is_updated_in_one_request(github):
    first = share(Gist())
    (gist,) = github.gists.values()
    assert (first.link, gist["public"], contents(gist)) == (gist["html_url"], False, ["# One", "<h1>One</h1>"])
    offer = prepare(Gist(), "a")
    assert offer.earlier.record == {"sent": "One"}
    assert send(offer, parcel("Two")).link == first.link
    assert [method for method, _ in github.changes] == ["POST", "PATCH"]
    assert contents(gist) == ["# Two", "<h1>Two</h1>"]
    assert [(entry.link, entry.record, entry.pending) for entry in shares()] == [(first.link, {"sent": "Two"}, False)]
    assert share(Gist(), key="b").link != first.link


def test_a_fresh_link_takes_the_old_revisions_down(github):
    first, second = share(Gist(), "Leak"), share(Gist(), "Clean", fresh=True)
    assert first.link != second.link
    assert "Leak" not in str(github.revisions)
    assert first.link in second.notes[0]
    assert [entry.link for entry in shares()] == [second.link]


def test_an_old_gist_that_cannot_be_deleted_stays_listed_and_is_mentioned(github):
    first = share(Gist())

    def then_fail(act):
        github.fault = lambda act: (502, {"message": "Server Error"})
        return act()

    github.fault = then_fail
    second = share(Gist(), fresh=True)
    assert f"still up: run `ssg unshare {first.link}`" in second.notes[0]
    offer = prepare(Gist(), "a")
    assert offer.earlier.link == second.link
    assert first.link in offer.outlook.notes[0]


@pytest.mark.parametrize("when", ["before looking", "after looking"])
def test_a_gist_deleted_by_hand_is_made_anew(github, when):
    first = share(Gist())
    offer = prepare(Gist(), "a")
    github.gists.clear()
    if when == "before looking":
        offer = prepare(Gist(), "a")
        assert "has been deleted" in offer.outlook.notes[0]
    second = send(offer, parcel())
    assert [entry.link for entry in shares()] == [second.link] != [first.link]
    assert len(github.gists) == 1


def test_a_gist_made_public_is_not_updated(github):
    share(Gist())
    next(iter(github.gists.values()))["public"] = True
    with pytest.raises(ShareError, match="made public"):
        prepare(Gist(), "a")


def test_the_previewer_is_announced_and_its_link_can_be_taken_back(github):
    assert "third party" in prepare(Gist(previewer=True), "a").outlook.audience
    link = share(Gist(previewer=True)).link
    ((id, gist),) = github.gists.items()
    assert link == f"https://gisthost.github.io/?{id}/{max(gist['files'])}"
    assert remove(f"{link}#turn-2").was_there
    assert (github.gists, shares()) == ({}, [])


@pytest.mark.parametrize("title", ["--public", "@/etc/hostname", "$(touch x) `y` {owner}", 'é "😀"'])
def test_a_title_is_data(github, title):
    send(prepare(Gist(), "a"), parcel(title=title))
    (gist,) = github.gists.values()
    assert (gist["description"], gist["public"]) == (title, False)


def test_settings_that_decorate_output_do_no_harm(github, monkeypatch):
    for name in ("GH_FORCE_TTY", "CLICOLOR_FORCE", "GH_DEBUG"):
        monkeypatch.setenv(name, "1")
    assert share(Gist()).link.startswith("https://gist.github.com/")


@pytest.mark.parametrize(("token", "said"), [("", "not logged in. Run `gh auth login`"), ("old", "has expired")])
def test_without_a_login(github, sealed, monkeypatch, token, said):
    (sealed / "gh/hosts.yml").unlink()
    monkeypatch.setenv("GH_TOKEN", token)
    with pytest.raises(ShareError, match=said):
        Gist()


@pytest.mark.parametrize("hidden", [False, True])
def test_without_the_scope(github, hidden):
    github.scopes, github.hides_scopes = "repo", hidden
    with pytest.raises(ShareError, match=r"gh auth refresh .* --scopes gist"):
        share(Gist())
    assert (shares(), bool(github.changes)) == ([], hidden)


def test_without_gh(sealed, monkeypatch):
    monkeypatch.setenv("PATH", str(sealed / "bin"))
    with pytest.raises(ShareError, match="gh, the GitHub CLI, is not installed"):
        Gist()


def test_without_a_network(github, sealed):
    (sealed / "api").unlink()
    with pytest.raises(ShareError, match=r"could not reach GitHub .* Check the network"):
        Gist()


@pytest.mark.parametrize(
    ("html", "said"), [("é" * 5_000_001, "html file has 10,000,002 bytes"), (" ", "empty")], ids=len
)
def test_what_does_not_fit_is_not_sent(github, html, said):
    with pytest.raises(ShareError, match=said):
        send(prepare(Gist(), "a"), Parcel("Title", "Text", html))
    assert github.changes == shares() == []


def test_a_refused_update_leaves_the_list_as_it_was(github):
    share(Gist())
    before = shares()
    github.fault = lambda act: (403, {"message": "API rate limit exceeded for user ID 1."})
    with pytest.raises(ShareError, match=r"rate limit.*Wait a few minutes"):
        share(Gist(), "Two")
    assert shares() == before


@pytest.mark.parametrize("arrives", [True, False])
def test_after_a_lost_reply_running_again_leaves_one_gist(github, arrives):
    github.fault = lambda act: (arrives and act() and None) or None
    with pytest.raises(ShareError, match="whole or not at all"):
        share(Gist())
    assert [(entry.pending, entry.record) for entry in shares()] == [(True, {"sent": "One"})]
    link = share(Gist(), "Two").link
    assert [gist["html_url"] for gist in github.gists.values()] == [entry.link for entry in shares()] == [link]


def test_after_an_unconfirmed_update_the_record_is_that_of_the_update(github):
    share(Gist())
    github.fault = lambda act: act() and (502, None)
    with pytest.raises(ShareError, match="502"):
        share(Gist(), "Two")
    assert prepare(Gist(), "a").earlier.record == {"sent": "Two"}


def test_after_ctrl_c_the_gist_is_listed_and_can_be_removed_by_its_name(github):
    code = "from ssg.share import *; send(prepare(Gist(), 'a'), Parcel('Title', 'Text', 'Page'))"
    github.fault = lambda act: act() and os.killpg(process.pid, signal.SIGINT)
    code = f"import signal; signal.signal(signal.SIGINT, signal.default_int_handler); {code}"
    process = subprocess.Popen([sys.executable, "-c", code], stderr=subprocess.PIPE, start_new_session=True)
    assert b"StoppedError: Stopped half way" in process.communicate()[1]
    (entry,) = shares()
    assert remove(entry.name).was_there
    assert (github.gists, shares()) == ({}, [])

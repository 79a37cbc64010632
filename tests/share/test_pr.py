import pytest

from ssg.share import Parcel, PullRequest, ShareError, prepare, remove, send, shares
from ssg.share.share_list import list_file
from tests.share.fixtures import git
from tests.share.helpers import parcel, share


@pytest.fixture(autouse=True)
def pull(github, origin):
    git("switch", "-c", "mend")
    return github.open_pull("mend")


def texts(github):
    return [comment["body"].rpartition("\n")[2] for comment in github.comments.values()]


@pytest.mark.parametrize("which", ["2", "#2", " other ", "https://github.com/sample/notes/pull/2/files"])
def test_a_pull_request_by_name(github, which):
    other = github.open_pull("other")
    assert share(PullRequest(which)).link.startswith(f"{other}#issuecomment-")


@pytest.mark.parametrize(
    ("private", "said"), [(False, "Anyone can read"), (True, "with access"), (None, "cannot tell")]
)
def test_looking_says_who_reads_and_changes_nothing(github, pull, private, said):
    github.private, github.pulls[0]["state"] = private, "MERGED"
    outlook = prepare(PullRequest(), "a").outlook
    assert pull in outlook.where
    assert said in outlook.audience
    assert (outlook.keeps_revisions, outlook.notes, github.changes) == (True, ("This pull request is merged.",), [])


@pytest.mark.parametrize("list_is_lost", [False, True])
def test_sharing_again_edits_that_comment_and_no_other(github, list_is_lost):
    for _ in range(100):
        github.add_comment("Earlier")
    first = share(PullRequest())
    ours = list(github.comments.values())[-1]["body"]
    github.add_comment(ours, login="someone-else")
    github.add_comment(f"> {ours}")
    share(PullRequest(), "Another", key="b")
    github.add_comment("My last word")
    if list_is_lost:
        list_file().unlink()
    offer = prepare(PullRequest(), "a")
    assert offer.earlier.record == (None if list_is_lost else {"sent": "One"})
    assert send(offer, parcel("Two")).link == first.link
    assert texts(github) == [*["Earlier"] * 100, "# Two", "# One", "# One", "# Another", "My last word"]


def test_the_key_is_not_published(github):
    share(PullRequest(), key="/home/me/secret-project/log.jsonl")
    assert "secret-project" not in str(github.comments)


def test_the_limit_counts_the_marker(github):
    offer = prepare(PullRequest(), "a")
    with pytest.raises(ShareError, match="Too big"):
        send(offer, Parcel("Title", "é" * (offer.outlook.max_chars + 1)))
    assert not github.changes
    send(offer, Parcel("Title", "é" * offer.outlook.max_chars))
    assert [len(comment["body"]) for comment in github.comments.values()] == [65536]


def test_a_fresh_comment_replaces_the_old(github):
    first, second = share(PullRequest()), share(PullRequest(), "Two", fresh=True)
    assert [entry.link for entry in shares()] == [second.link] != [first.link]
    assert texts(github) == ["# Two"]


def test_a_comment_deleted_by_hand_is_made_anew(github):
    share(PullRequest())
    github.comments.clear()
    link = share(PullRequest(), "Two").link
    assert (texts(github), [entry.link for entry in shares()]) == (["# Two"], [link])


def test_after_a_lost_reply_running_again_leaves_one_comment(github):
    github.fault = lambda act: act() and None
    with pytest.raises(ShareError, match="whole or not at all"):
        share(PullRequest())
    share(PullRequest(), "Two")
    assert (texts(github), len(shares())) == (["# Two"], 1)


@pytest.mark.parametrize("which", ["", "99", "--web", "$(touch x)"])
def test_without_a_pull_request(which):
    git("switch", "main")
    with pytest.raises(
        ShareError, match=r"Found no pull request \((no pull requests|GraphQL: Could not).*gh pr create"
    ):
        PullRequest(which)


def test_outside_a_repository_a_url_will_do(pull, sealed):
    with pytest.raises(ShareError, match=r"not a git repository.*URL"):
        PullRequest(folder=sealed)
    assert PullRequest(pull, folder=sealed).place == pull


def test_without_a_login_or_a_network(monkeypatch, sealed):
    monkeypatch.setenv("GH_TOKEN", "old")
    with pytest.raises(ShareError, match="has expired"):
        PullRequest()
    (sealed / "api").unlink()
    with pytest.raises(ShareError, match="Check the network"):
        PullRequest()


def test_a_locked_conversation(github):
    github.fault = lambda act: (403, {"message": "Unable to create comment because issue is locked."})
    with pytest.raises(ShareError, match="issue is locked"):
        share(PullRequest())
    assert shares() == []


def test_only_our_own_comments_are_removed(github):
    link = share(PullRequest()).link
    copy = github.add_comment(next(iter(github.comments.values()))["body"], login="someone-else")
    for comment, said in ((copy, "not by sample"), (github.add_comment("Mine"), "did not write")):
        with pytest.raises(ShareError, match=said):
            remove(comment["html_url"])
    list_file().unlink()
    assert "emails" in remove(link).remains
    assert texts(github) == ["# One", "Mine"]

import os
import random
import shutil
from pathlib import Path

import pytest

from ssg.share import Branch, Pages, ShareError, plan_site, publish_site
from ssg.share.branch import File
from ssg.share.hosts import hosting
from tests.share.fixtures import script
from tests.share.helpers import build, publish, share


def test_the_plan_says_what_differs_and_changes_nothing(origin):
    first = publish(build("a", "b"))
    assert {"a.html", "b.html", "index.html"} <= set(first.new)
    assert first.hosting.address == origin.address
    before = origin.git("rev-parse", "gh-pages")
    plan = plan_site(build("a", "c", prompt="How?"), Branch())
    assert (plan.new, plan.removed, "a.html" in plan.changed) == (("c.html",), ("b.html",), True)
    assert origin.git("rev-parse", "gh-pages") == before
    build("unseen")
    assert publish_site(plan)
    assert [path for path in origin.files() if len(path) == 6 or "unseen" in path] == ["a.html", "c.html"]
    assert origin.git("rev-list", "--count", "gh-pages") == "1"


def test_with_nothing_new_there_is_no_push(origin):
    publish(build("a"))
    plan = plan_site(Path("site_out"), Branch())
    assert (plan.new, plan.changed, plan.removed, publish_site(plan)) == ((), (), (), False)


def test_cname_stays_and_the_history_that_brought_it_goes(origin):
    publish(build("a"))
    origin.commit_by_hand("CNAME", "example.org")
    origin.commit_by_hand("extra.txt", "By hand")
    assert (publish().removed, origin.read("extra.txt")) == ((), "By hand")
    assert (origin.read("CNAME"), origin.git("rev-list", "--count", "gh-pages")) == ("example.org", "1")


def test_only_what_ssg_built_is_published(origin):
    out = build("a", "déjà vu")
    (out / "private").mkdir()
    for name in ("notes.txt", "private/key", "assets/mine.css"):
        (out / name).write_text("Mine", encoding="utf-8")
    (out / "logs").symlink_to(Path("content").resolve())
    plan = publish()
    assert plan.foreign == ("assets/mine.css", "logs", "notes.txt", "private/")
    assert set(origin.files()) == {*plan.new, ".nojekyll", ".ssg-branch", "_shared/index.html"}
    assert "déjà-vu.html" in plan.new
    assert not {".ssg-manifest", *plan.foreign} & set(plan.new)


@pytest.mark.parametrize("lost", ["a.html", ".ssg-manifest", "assets"])
def test_a_site_that_is_not_whole_is_refused(origin, lost):
    out = build("a")
    (out / lost).rename("elsewhere")
    if lost != ".ssg-manifest":
        (out / lost).symlink_to(Path("elsewhere").resolve())
    with pytest.raises(ShareError, match="Run `ssg build`"):
        publish()


def test_a_branch_that_ssg_did_not_make_is_refused_even_with_a_merged_marker(origin):
    publish(build("a"))
    for _ in range(2):
        with pytest.raises(ShareError, match="ssg did not make the branch main"):
            publish(Path("site_out"), "origin", "main")
        if ".ssg-branch" not in origin.files("main"):
            origin.commit_by_hand(".ssg-branch", origin.read(".ssg-branch"), "main")
    origin.commit_by_hand(".ssg-branch", '{"ssg": 2}')
    with pytest.raises(ShareError, match="newer ssg"):
        publish()


def test_a_foreign_branch_made_after_the_plan_is_refused(origin):
    plan = plan_site(build("a"), Branch())
    origin.git("branch", "gh-pages", "main")
    with pytest.raises(ShareError, match="did not make"):
        publish_site(plan)


def before_our_push(monkeypatch, act):
    """Have someone else get in between our last look at the branch and our push."""
    push = Branch._push

    def late(*args):
        monkeypatch.setattr(Branch, "_push", push)
        act()
        return push(*args)

    monkeypatch.setattr(Branch, "_push", late)


@pytest.mark.parametrize("exists", [False, True])
def test_a_page_shared_meanwhile_is_kept(origin, monkeypatch, exists):
    if exists:
        publish(build("old"))
    before_our_push(monkeypatch, lambda: share(Pages(Branch())))
    publish(build("a"))
    assert "a.html" in origin.files()
    assert sum(path.startswith("_shared/") for path in origin.files()) == 2


def test_a_site_published_meanwhile_is_not_overwritten(origin, monkeypatch):
    plan = plan_site(build("ours"), Branch())
    before_our_push(monkeypatch, lambda: publish(build("theirs")))
    with pytest.raises(ShareError, match="Someone else has just published"):
        publish_site(plan)
    assert "theirs.html" in origin.files()
    assert plan_site(build("ours"), Branch()).removed == ("theirs.html",)


def test_a_refused_push_says_why(origin):
    script(origin.bare / "hooks/pre-receive", "#!/bin/sh\necho 'GH006: Protected branch update failed' >&2; exit 1")
    with pytest.raises(ShareError, match=r"refused, and nothing changed .*GH006.*must allow forced pushes"):
        publish(build("a"))
    assert origin.git("branch", "--list", "gh-pages") == ""


def test_a_connection_lost_during_the_push_is_not_called_a_refusal(origin, sealed, monkeypatch):
    down = "#!/bin/sh\necho 'ssh: Could not resolve hostname github.com' >&2; exit 255"
    before_our_push(monkeypatch, lambda: script(sealed / "bin/ssh", down))
    with pytest.raises(ShareError, match=r"Check the network.*whole or not at all"):
        publish(build("a"))


def test_a_small_change_is_a_small_push(origin):
    origin.git("config", "receive.unpackLimit", "1")
    branch = Branch()
    large = branch.store([('a "large"\\\nfile', random.Random(0).randbytes(500_000))])
    branch.update(lambda files: large)
    shutil.move(origin.bare / "objects/pack", "packs")
    shutil.copytree("packs", origin.bare / "objects/pack")
    share(Pages(Branch()))
    (new,) = (pack for pack in origin.bare.glob("objects/pack/*.pack") if pack.name not in os.listdir("packs"))  # noqa: PTH208
    assert new.stat().st_size < 5_000
    assert set(large) <= set(origin.files())


@pytest.mark.parametrize(
    ("base_url", "count", "size", "said"),
    [
        ("", 1, (100 << 20) + 1, "GitHub: 0.html has 104,857,601 bytes"),
        ("", 11, 99_000_000, "GitHub: the site has 1,089,000,000 bytes"),
        ("https://a.pages.dev", 1, 26 << 20, "Cloudflare Pages: 0.html"),
        ("https://a.pages.dev", 20_001, 1, "Cloudflare Pages: the site has 20,001 files"),
    ],
)
def test_the_limits_of_hosts(origin, base_url, count, size, said):
    host = hosting(Branch(), base_url)
    host.check_fit({"0.html": File("", 25 << 20)})
    with pytest.raises(ShareError, match=f"Too big for {said}"):
        host.check_fit({f"{number}.html": File("", size) for number in range(count)})


def test_a_site_that_is_too_big_gets_no_plan(origin):
    os.truncate(build("a") / "a.html", 26 << 20)
    with pytest.raises(ShareError, match=r"a\.html has"):
        plan_site(Path("site_out"), Branch(), "https://a.pages.dev")

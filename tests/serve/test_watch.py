import pytest

from ssg.serve.preview import Preview
from ssg.serve.watch import scope_of
from ssg.settings import load_settings
from ssg.site import SiteBuilder


def scope(site, content):
    settings = load_settings(content=site / content, output=site / "content" / "site_out")
    return scope_of(Preview(lambda: settings, SiteBuilder(preview=True), site / "preview", site / "ssg.toml"))


@pytest.mark.parametrize(
    "name", ["content/b.jsonl", "content/x/y/b.toml", "content/x", "content", "ssg.toml", "themes"]
)
def test_content_and_settings_matter(site, name):
    assert scope(site, "content").matters(site / name)


@pytest.mark.parametrize(
    "name",
    [".a.json.swp", "a.json~", "#a.json#", "4913", "a.json.tmp", ".git/index", "site_out/a.html", "../notes.json"],
)
def test_swap_files_and_the_output_do_not(site, name):
    assert not scope(site, "content").matters((site / "content" / name).resolve())


def test_one_log_is_watched_with_its_subagents_but_not_all_that_is_under_its_folder(site):
    (site / "content" / "a").mkdir()
    watched = scope(site, "content/a.json")
    assert watched.matters(site / "content" / "agent-1.jsonl")
    assert watched.matters(site / "content" / "a" / "subagents" / "agent-1.jsonl")
    assert site / "content" not in watched.trees
    assert not watched.matters(site / "content" / "notes.txt")


def test_files_of_hidden_strings_matter_wherever_they_lie_and_also_while_missing(site):
    (site / "ssg.toml").write_text('redact.from_file = "private/all.txt"\n', encoding="utf-8")
    (site / "content" / "a.toml").write_text('[Redact]\nfrom-file = [".a", "../a.txt"]\n', encoding="utf-8")
    settings = load_settings(content=site / "content")
    preview = Preview(lambda: settings, SiteBuilder(preview=True), site / "preview", site / "ssg.toml")
    preview.rebuild()
    assert all(scope_of(preview).matters(site / name) for name in ("private/all.txt", "content/.a", "a.txt"))

import gzip
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

import ssg
from ssg.errors import OutputError, SettingsError
from ssg.site import SiteBuilder, search
from ssg.testing import agent, run, transcript, user
from tests.site.helpers import TOKEN, chat, tree, write


def indexed(site):
    return b"".join(gzip.decompress(file.read_bytes()) for file in site.output.rglob("*.pf_fragment")).decode()


def test_the_index_holds_listed_pages_only_and_follows_them_exactly(site, monkeypatch):
    write(site.output, {"mine.html": "<html><body data-pagefind-body>foreign</body></html>"})
    site.write({"a.json": chat(f"aardvark {TOKEN}"), "b.json": chat("badger"), "c.json": chat("coyote")})
    site.write({"u.json": chat("unicorn"), "u.toml": "unlisted = true"}).build(search=True)
    assert "badger" in indexed(site)
    assert not any(word in indexed(site) for word in ("unicorn", "foreign", TOKEN))

    (site.content / "b.json").unlink()
    (site.output / "mine.html").unlink()
    site.build(search=True)
    assert "aardvark" in indexed(site)
    assert "badger" not in indexed(site)
    site.build(search=True, output=site.root / "clean")
    assert tree(site.output) == tree(site.root / "clean")

    monkeypatch.setattr(subprocess, "run", None)
    site.write({"u.json": chat("changed")}).build(search=True)
    site.build()
    assert not (site.output / "pagefind").exists()


def test_a_site_with_no_pages_needs_no_index(site):
    assert site.build(search=True).ok
    assert "No transcripts are listed yet." in site.text("search.html")


def test_a_missing_pagefind_is_explained(site, monkeypatch):
    monkeypatch.setattr(search, "find_spec", lambda name: None)
    with pytest.raises(SettingsError, match=r"pip install .pagefind\[bin\]"):
        site.build(search=True)


def test_a_failure_of_pagefind_is_passed_on(site, monkeypatch):
    site.write({"a.json": chat()}).build()
    monkeypatch.setattr(subprocess, "run", lambda *args, **_: subprocess.CompletedProcess(args, 1, "", "no room"))
    with pytest.raises(OutputError, match="no room"):
        site.build(search=True)


def test_a_new_index_reads_no_unchanged_log_and_a_page_s_text_goes_with_it(site):
    site.write({"a.json": chat("aardvark"), "b.json": chat("badger"), "c.json": chat("coyote")}).build(search=True)
    assert site.write({"b.json": chat("beaver"), "c.toml": "draft = true"}).build(search=True).rebuilt == 1
    assert [word in indexed(site) for word in ("aardvark", "beaver", "badger", "coyote")] == [True, True, False, False]
    kept = sorted((site.output / "assets/search").iterdir())
    assert len(kept) == 2
    kept[0].unlink()
    assert site.build(search=True).rebuilt == 1
    site.build()
    assert not (site.output / "assets/search").exists()


def test_what_was_cut_or_omitted_is_not_searched(site):
    calls = agent(run("make kept"), run("make okapi", id="gone"), "Done")
    log = ssg.dumps(transcript(user("One"), calls, user("A quokka"), agent("Yes"))).decode()
    site.write({"a.json": log, "a.toml": 'cut = ["gone"]\nomit_turns = "2"'}).build(search=True)
    assert [word in indexed(site) for word in ("make kept", "okapi", "quokka")] == [True, False, False]


def test_a_preview_is_indexed_by_a_call_of_its_own(site):
    preview = SiteBuilder(preview=True)
    assert not preview.index_search()
    preview.build(site.write({"a.json": chat("aardvark"), "a.toml": "draft = true"}).settings(search=True))
    assert 'href="search.html"' in site.text("index.html")
    assert (indexed(site), preview.index_search(), preview.index_search()) == ("", True, False)
    preview.build(site.write({"a.json": chat("badger")}).settings(search=True))
    assert "aardvark" in indexed(site)
    assert preview.index_search()
    assert "badger" in indexed(site) and "aardvark" not in indexed(site)
    preview.build(site.settings())
    assert preview.index_search()
    assert not (site.output / "pagefind").exists()


def test_a_preview_builds_while_it_is_being_indexed(site, monkeypatch):
    preview, pagefind = SiteBuilder(preview=True), subprocess.run
    preview.build(site.write({"a.json": chat("aardvark")}).settings(search=True))

    def build_meanwhile(*args, **options):
        site.write({"b.json": chat("badger")})
        threads.submit(preview.build, site.settings(search=True)).result(timeout=60)
        return pagefind(*args, **options)

    with ThreadPoolExecutor() as threads, monkeypatch.context() as patch:
        patch.setattr(subprocess, "run", build_meanwhile)
        assert preview.index_search()
    assert "badger" not in indexed(site)
    assert preview.index_search()
    assert "badger" in indexed(site)

import gzip
import subprocess

import pytest

from ssg.errors import OutputError, SettingsError
from ssg.site import search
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


def test_a_missing_pagefind_is_explained(site, monkeypatch):
    monkeypatch.setattr(search, "find_spec", lambda name: None)
    with pytest.raises(SettingsError, match=r"pip install .pagefind\[bin\]"):
        site.build(search=True)


def test_a_failure_of_pagefind_is_passed_on(site, monkeypatch):
    site.write({"a.json": chat()}).build()
    monkeypatch.setattr(subprocess, "run", lambda *args, **_: subprocess.CompletedProcess(args, 1, "", "no room"))
    with pytest.raises(OutputError, match="no room"):
        site.build(search=True)

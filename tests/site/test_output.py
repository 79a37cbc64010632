import errno
import os
import shutil
from pathlib import Path

import pytest

from ssg.errors import OutputError, ThemeError
from ssg.site.output import MANIFEST
from tests.site.helpers import chat, chat_with_image, tree, write


def times(folder):
    return {path: (path.stat().st_mtime_ns, path.stat().st_ino) for path in folder.rglob("*") if path.is_file()}


def test_unchanged_files_keep_their_times_even_without_the_cache(site, cache):
    site.write({"a.json": chat(), "d/b.json": chat_with_image("red")}).build()
    before = times(site.output)
    shutil.rmtree(cache)
    assert site.build().rebuilt == 2
    assert times(site.output) == before


@pytest.mark.parametrize("lost", ["nothing", "cache", "manifest"])
def test_a_deleted_source_takes_its_page_images_and_folders_along(site, cache, lost):
    site.write({"a.json": chat()}).build()
    alone = tree(site.output)
    site.write({"d/e/b.json": chat_with_image("red")}).build()
    assert list(site.output.rglob("*.png"))
    shutil.rmtree(site.content / "d")
    if lost == "cache":
        shutil.rmtree(cache)
    if lost == "manifest":
        (site.output / MANIFEST).unlink()
    site.build()
    assert tree(site.output) == alone


def test_a_shared_image_stays_until_no_page_shows_it(site):
    site.write({"a.json": chat_with_image("red"), "b.json": chat_with_image("red")}).build()
    site.write({"a.toml": 'omit = "images"'}).build()
    assert len(list(site.output.rglob("*.png"))) == 1
    site.build(omit=["images"])
    assert not list(site.output.rglob("*.png"))


def test_a_source_that_now_fails_loses_its_page(site):
    site.write({"a.json": chat()}).build()
    assert not site.write({"a.json": "{oops"}).build().ok
    assert not (site.output / "a.html").exists()


def test_foreign_files_are_neither_deleted_nor_overwritten(site):
    foreign = {"CNAME": "1", "d/mine.html": "2", "a.html": "3", "e": "4", "f.html/x": "5"}
    write(site.output, foreign)
    site.write({name: chat() for name in ("a.json", "d/b.json", "e/c.json", "f.json")})
    for _ in range(2):
        assert [Path(problem.file).name for problem in site.build().problems] == ["a.html", "e", "f.html"]
    assert site.build().pages == ("d/b.html",)
    shutil.rmtree(site.content)
    site.content.mkdir()
    site.build()
    assert {name: site.text(name) for name in foreign} == foreign
    assert not (site.output / "d/b.html").exists()


@pytest.mark.skipif(os.name != "posix", reason="needs links")
def test_nothing_is_written_or_deleted_through_a_link(site):
    site.write({"d/a.json": chat(), "b.json": chat()}).build()
    far = site.root / "far"
    (site.output / "d").rename(far)
    (site.output / "d").symlink_to(far)
    (site.output / "b.html").unlink()
    (site.output / "b.html").symlink_to(far / "a.html")
    before = tree(far)
    assert len(site.write({"d/a.json": chat("new")}).build().problems) == 2
    (site.content / "d/a.json").unlink()
    site.build()
    (site.output / ".ssg-work").symlink_to(far)
    with pytest.raises(OutputError, match="is a link"):
        site.build()
    assert tree(far) == before


def test_a_broken_theme_leaves_the_site_as_it_was(site):
    site.write({"a.json": chat()}).build()
    before = tree(site.output)
    write(site.root, {"theme/theme.toml": 'extends = "default"', "theme/templates/index.html": "{{ nonsense() }}"})
    with pytest.raises(ThemeError):
        site.write({"a.json": chat("new")}).build(theme=site.root / "theme")
    assert tree(site.output) == before


def test_a_full_disk_leaves_the_site_as_it_was(site, monkeypatch):
    site.write({"a.json": chat()}).build()
    before = tree(site.output)
    site.write({"a.json": chat("new")})

    def full(path, data):
        path.touch()
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", full)
    with pytest.raises(OutputError, match="No space left"):
        site.build()
    assert tree(site.output) == before


class Killed(BaseException):
    pass


def test_a_build_cut_off_at_any_step_of_publishing_leaves_nothing_behind_for_good(site, cache, monkeypatch):
    old = {"a.json": chat("old"), "gone/b.json": chat_with_image("red")}
    new = {"a.json": chat("new"), "came/c.json": chat_with_image("blue")}

    def build(files):
        shutil.rmtree(site.content)
        site.write(files).build()
        return tree(site.output)

    after, before = build(new), build(old)
    for steps in range(100):
        allowed = iter(range(steps))

        def limited(real, allowed=allowed):
            def step(*args, **options):
                if ".ssg-" in str(args[-1]).replace(MANIFEST, "") or options or next(allowed, None) is not None:
                    return real(*args, **options)
                raise Killed

            return step

        with monkeypatch.context() as patch:
            shutil.rmtree(site.content)
            site.write(new)
            for name in ("replace", "unlink", "rmdir"):
                patch.setattr(os, name, limited(getattr(os, name)))
            try:
                site.build()
                break
            except Killed:
                pass
        for name, data in tree(site.output).items():
            assert data in (before.get(name), after.get(name))
        shutil.rmtree(cache)
        assert build(old) == before
    assert 8 < steps < 99

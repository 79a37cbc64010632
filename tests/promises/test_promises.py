"""What was written against 1.0, or stored by it, keeps working. `released/` was written by that release."""

import json
import shutil
from pathlib import Path

import pytest

import ssg
from ssg.testing import Page, check_theme
from tests.promises.surface import COPIED, FIXTURES, RELEASED, anchors, names
from tests.site.helpers import write

THEME = Path(__file__).parent / "theme"


def released(name):
    return json.loads((RELEASED / name).read_bytes())


def test_every_public_name_argument_flag_and_setting_is_still_there():
    assert set(released("names.json")) - set(names()) == set()


def test_every_url_and_anchor_is_still_there(tmp_path):
    now = anchors(tmp_path)
    lost = {url: set(ids.split()) - set(now[url].split()) for url, ids in released("anchors.json").items()}
    assert {url: ids for url, ids in lost.items() if ids} == {}


def test_omit_turns_leaves_out_what_it_did(tmp_path):
    whole, before = released("anchors.json"), released("anchors-without-even-turns.json")
    now = anchors(tmp_path, omit_turns="2,4,6")
    assert sum(whole[url] != ids for url, ids in before.items()) == 7
    for url, ids in before.items():
        assert set(now[url].split()) & set(whole[url].split()) == set(ids.split()) & set(whole[url].split()), url


@pytest.mark.parametrize("copy", sorted((RELEASED / "copies").glob("*.json")), ids=lambda copy: copy.stem[:30])
def test_a_stored_copy_opens_whole(copy):
    written = json.loads(copy.read_bytes())
    del written["added"]
    assert json.loads(ssg.dumps(ssg.load(copy))) == written


def test_stored_copies_keep_their_urls(tmp_path):
    result = ssg.build(RELEASED / "copies", tmp_path)
    assert not result.problems
    assert {path for path in released("site.json") if not (tmp_path / path).is_file()} == set()


def test_a_log_that_is_added_again_finds_its_copy_and_what_that_left_out(cli):
    shutil.copytree(RELEASED / "copies", "content")
    before = {file: ssg.load(file).omitted for file in Path("content").glob("*.json")}
    for log in COPIED:
        assert cli("add", FIXTURES / log, "--all").exit_code == 0
    after = {file: ssg.load(file).omitted for file in Path("content").glob("*.json")}
    assert {file: it and (it.kinds, it.turns) for file, it in after.items()} == {
        file: it and (it.kinds, it.turns) for file, it in before.items()
    }


def test_the_manifest_lets_a_build_remove_old_pages_and_no_others(cli):
    write(Path("site_out"), dict.fromkeys([*released("site.json"), "mine.html"], "old"))
    shutil.copy(RELEASED / "manifest", "site_out/.ssg-manifest")
    Path("content").mkdir()
    assert cli("build").exit_code == 0
    assert [file.name for file in Path("site_out").rglob("*.*") if file.read_bytes() == b"old"] == ["mine.html"]


def test_a_theme_that_uses_all_of_the_guide_works(cli):
    check_theme(THEME)
    write(Path(), {"ssg.toml": "page_kb = 8\nindex_size = 3"})
    assert cli("build", RELEASED / "copies", "--theme", THEME, "--strict").exit_code == cli("check").exit_code == 0
    assert cli("theme", "gallery", "--theme", THEME).exit_code == 0
    html = "".join(page.read_text(encoding="utf-8") for page in Path().rglob("*.html"))
    used = {file.stem for file in (THEME / "templates").rglob("*.html") if f'data-from="{file.stem}"' in html}
    assert used == {file.stem for file in (THEME / "templates").rglob("*.html")} - {"fields"}
    assert Page.from_file("gallery.html").calls

"""A theme may hold copies of the default templates of release 1.0, which frozen/ keeps unchanged."""

import shutil
from pathlib import Path

import pytest

from ssg.rendering.theme import SHIPPED
from ssg.testing import check_theme

FROZEN = Path(__file__).with_name("frozen") / "templates-1.0"
NAMES = sorted(file.relative_to(FROZEN).as_posix() for file in FROZEN.rglob("*.html"))


def test_a_theme_with_no_parent_and_all_of_them(tmp_path):
    shutil.copytree(SHIPPED / "default", tmp_path, ignore=shutil.ignore_patterns("templates"), dirs_exist_ok=True)
    shutil.copytree(FROZEN, tmp_path / "templates")
    for later in ("cut.html", "note.html"):
        shutil.copy(SHIPPED / "default" / "templates" / later, tmp_path / "templates")
    check_theme(tmp_path)


@pytest.mark.parametrize("copied", [0, 1])
@pytest.mark.parametrize("bit", range(len(NAMES).bit_length()))
def test_a_theme_with_some_of_them(tmp_path, bit, copied):
    """The names are halved by each bit of their places, so every old template meets every other new one."""
    (tmp_path / "theme.toml").touch()
    (tmp_path / "templates/tools").mkdir(parents=True)
    for place, name in enumerate(NAMES):
        if place >> bit & 1 == copied:
            shutil.copy(FROZEN / name, tmp_path / "templates" / name)
    check_theme(tmp_path)

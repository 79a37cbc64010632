"""What only Windows needs, played here."""

import mimetypes
import os

import pytest

import ssg
from ssg.errors import OutputError
from ssg.rendering.assets import media_type_of
from ssg.site import output
from ssg.system import files
from tests.site.helpers import chat, write


@pytest.fixture
def windows(monkeypatch):
    monkeypatch.setattr(files, "WINDOWS", True)
    monkeypatch.setattr(files.time, "sleep", lambda seconds: None)


@pytest.fixture
def held(windows, monkeypatch):
    """Makes each file look open in another program, for so many tries."""

    for module in (files, output):
        monkeypatch.setattr(module, "long_form", str)

    def hold(tries):
        refused = {}

        def unless_held(change):
            def attempt(*paths):
                refused[str(paths[-1])] = count = refused.get(str(paths[-1]), 0) + 1
                if count <= tries and os.path.exists(paths[-1]):  # noqa: PTH110
                    raise PermissionError(13, "Access is denied")
                change(*paths)

            return attempt

        monkeypatch.setattr(os, "replace", unless_held(os.replace))

    return hold


def test_a_file_that_another_program_holds_for_a_moment_is_replaced(tmp_path, held):
    (tmp_path / "a.html").write_bytes(b"old")
    held(3)
    files.write_file(tmp_path / "a.html", b"new")
    assert (tmp_path / "a.html").read_bytes() == b"new"


def test_a_file_that_stays_held_is_an_error_and_is_left_whole(tmp_path, held):
    (tmp_path / "a.html").write_bytes(b"old")
    held(100)
    with pytest.raises(OutputError, match="Access is denied"):
        files.write_file(tmp_path / "a.html", b"new")
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]


@pytest.mark.parametrize(
    ("path", "long"),
    [
        ("C:/site/../out/a.html", r"\\?\C:\out\a.html"),
        (r"\\server\share\out", r"\\?\UNC\server\share\out"),
        (r"\\?\C:\out", r"\\?\C:\out"),
    ],
)
def test_a_path_may_pass_260_characters(windows, path, long):
    assert files.long_form(path) == long


def test_a_build_outlasts_a_browser_that_holds_its_pages(tmp_path, held):
    write(tmp_path, {"content/a.json": chat("Before")})
    ssg.build(tmp_path / "content", tmp_path / "out")
    write(tmp_path, {"content/a.json": chat("After")})
    held(2)
    assert ssg.build(tmp_path / "content", tmp_path / "out").ok
    assert "After" in (tmp_path / "out/a.html").read_text(encoding="utf-8")


def test_media_types_owe_nothing_to_the_registry(monkeypatch):
    mimetypes.init()
    for extension in (".js", ".png"):
        monkeypatch.setitem(mimetypes.types_map, extension, "text/plain")
    assert mimetypes.guess_type("a.png")[0] == "text/plain"
    assert [media_type_of(name) for name in ("a.js", "a.PNG")] == ["text/javascript", "image/png"]

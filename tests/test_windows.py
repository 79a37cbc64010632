"""What only Windows needs, played here."""

import os

import pytest

from ssg import files
from ssg.errors import OutputError


@pytest.fixture
def windows(monkeypatch):
    monkeypatch.setattr(files, "WINDOWS", True)
    monkeypatch.setattr(files.time, "sleep", lambda seconds: None)


@pytest.fixture
def held(windows, monkeypatch):
    """Makes each file look open in another program, for so many tries."""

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
        monkeypatch.setattr(files, "long_form", str)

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

import subprocess
import sys

from tests.check.pages import PAGE

TESTS = """
import sys
from pathlib import Path

def page(title):
    from ssg.testing import Page
    return Page(Path("page.html").read_text(encoding="utf-8").replace("Retries", title))

def test_an_unrelated_test_loads_nothing():
    assert sorted(name for name in sys.modules if name.startswith(("ssg", "bs4"))) == ["ssg", "ssg.pytest_plugin"]

def test_unrelated_failure():
    assert 1 == 2

def test_named():
    named = page("Named")
    assert named.answers == []

def test_unnamed():
    assert page("Unnamed").turns[1].answers == []

def test_list():
    steps = page("Listed").steps
    assert len(steps) == 9

def test_passing():
    assert page("Passing").answers
"""


def test_the_plugin_loads_nothing_until_used_and_shows_the_outline_of_a_failure(tmp_path):
    (tmp_path / "page.html").write_text(PAGE, encoding="utf-8")
    (tmp_path / "test_it.py").write_text(TESTS, encoding="utf-8")
    output = subprocess.run([sys.executable, "-m", "pytest"], cwd=tmp_path, capture_output=True, text=True).stdout
    assert "4 failed, 2 passed" in output
    titles = [line.partition(": ")[2] for line in output.splitlines() if line.startswith("transcript (answers)")]
    assert titles == ["Named", "Unnamed", "Listed"]
    assert "    reasoning [2 failed]: 3 steps" in output

"""A call in a second process. Each test runs in an interpreter of its own, as one with threads does not fork."""

import os
import subprocess
import sys
from textwrap import dedent

import pytest

pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or len(os.sched_getaffinity(0)) < 2, reason="needs Linux and two cores"
)

START = """
import os, signal, threading
from ssg.cli.aside import aside
parent, warm = os.getpid(), []
def note(number):
    warm.append(number)
def kill():
    os.kill(os.getpid(), signal.SIGKILL)
def where(*args, **kwargs):
    return "here" if os.getpid() == parent else "aside", warm, args, kwargs
"""


def printed(program):
    done = subprocess.run([sys.executable, "-c", START + dedent(program)], capture_output=True, text=True, timeout=60)
    assert not done.stderr
    return done.stdout.strip()


def test_the_call_is_made_in_a_process_that_has_warmed_up():
    program = """
        with aside() as other:
            other.prepare(note, 1)
            other.prepare(note, 2)
            print(other.call(where, "a", b=2), warm)
    """
    assert printed(program) == "('aside', [1, 2], ('a',), {'b': 2}) []"


@pytest.mark.parametrize(
    ("before", "warm_up", "argument"),
    [
        ("", "divmod, 1, 0", "'a' * 1_000_000"),
        ("", "kill", "1"),
        ("", "list", "['a' * 1_000_000, lambda: 'cannot be sent']"),
        ("os.fork = lambda: os.close(-1)", "list", "1"),
        ("os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])", "list", "1"),
        ("threading.Thread(target=threading.Event().wait, daemon=True).start()", "list", "1"),
    ],
)
def test_without_a_second_process_the_call_is_made_here(before, warm_up, argument):
    program = f"{before}\nwith aside() as other: other.prepare({warm_up}); print(other.call(where, {argument})[0])"
    assert printed(program) == "here"


def test_an_error_is_raised_once_and_as_usual():
    program = """
        try:
            with aside() as other:
                other.call(int, "x")
        except ValueError as error:
            print(error)
    """
    assert printed(program) == "invalid literal for int() with base 10: 'x'"


def test_a_process_that_is_not_needed_is_ended():
    program = """
        with aside() as other:
            other.prepare(signal.pause)
        try:
            os.wait()
        except ChildProcessError:
            print("none left")
    """
    assert printed(program) == "none left"


def test_it_ends_when_its_parent_is_killed():
    """Otherwise it would hold the output open, and `printed` would never return."""
    program = """
        with aside():
            print("started", flush=True)
            os.kill(parent, signal.SIGKILL)
    """
    assert printed(program) == "started"

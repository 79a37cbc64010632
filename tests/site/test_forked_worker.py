"""A first build's forked worker. Each test runs in an interpreter of its own, as one with threads does not fork."""

import subprocess
import sys
from textwrap import dedent

import pytest

from tests.site.helpers import TOKEN, chat, chat_with_image, tree

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")

LOGS = {f"{n}.json": chat(f"Prompt {n} {TOKEN}") for n in range(6)} | {"i.json": chat_with_image("red")}

# The first process holds its first job until the worker has taken all the others, or has failed.
START = """
import os, signal, sys, threading
import ssg.system.pool, ssg.site.maker
from ssg.cli import main
from ssg.system.pool.worker import Worker
ssg.system.pool.BYTES_PER_PROCESS = 1
parent, fed, here, forks = os.getpid(), threading.Event(), [], []
feed, pages, fork = Worker.feed, ssg.site.maker.Maker._pages, os.fork
def in_worker():
    pass
def held(*args):
    if os.getpid() == parent:
        here.append(fed.wait(120))
    else:
        in_worker()
    return pages(*args)
def noted():
    forks.append("with the scanner" if "kingfisher_sdk" in sys.modules else "forked")
    return fork()
Worker.feed = lambda *args: (feed(*args), fed.set())
ssg.site.maker.Maker._pages, os.fork = held, noted
"""
END = """
status = 0
try:
    main(["build", "content", "-o", "out", "-j2"])
except SystemExit as end:
    status = end.code
try:
    os.wait()
except ChildProcessError:
    print(f"{forks}, {len(here)} here, status {status}, none left")
"""


def built(site, before=""):
    site.write(LOGS)
    command = [sys.executable, "-c", START + dedent(before) + END]
    return subprocess.run(command, cwd=site.root, capture_output=True, text=True, timeout=180)


@pytest.mark.parametrize(
    ("before", "forks"),
    [
        ("", ["forked"]),
        ("def in_worker(): os.kill(os.getpid(), signal.SIGINT)", ["forked"]),
        ("signal.signal(signal.SIGCHLD, signal.SIG_IGN)", ["forked"]),
        ("fork = lambda: os.close(-1)", ["forked"]),
        ("threading.Thread(target=threading.Event().wait, daemon=True).start()", []),
        ("import faulthandler; faulthandler.dump_traceback_later(600)", []),
    ],
    ids=["usual", "ctrl-c is for the parent", "no status", "refused", "a thread", "a native thread"],
)
def test_a_worker_makes_the_same_pages_forked_or_not(site, before, forks):
    done = built(site, before)
    assert done.stdout == f"{forks}, 1 here, status 0, none left\n"
    assert done.stderr.startswith("Built 7 pages") and done.stderr.count("\n") == 1
    site.build(output=site.root / "alone", jobs=1)
    assert tree(site.output) == tree(site.root / "alone")


@pytest.mark.parametrize(("fault", "status"), [("os.kill(os.getpid(), 9)", -9), ("sys.exit()", 1)])
def test_a_worker_that_ends_is_named_and_publishes_nothing(site, fault, status):
    done = built(site, f"def in_worker(): {fault}")
    assert done.stdout == "['forked'], 1 here, status 1, none left\n"
    assert f"a worker process ended (status {status}) while building" in done.stderr
    assert tree(site.output) == {}


def test_a_busy_worker_ends_when_its_parent_is_killed(site):
    """Otherwise it would hold the output open, and `built` would never return."""
    done = built(site, "def in_worker(): os.kill(parent, 9); threading.Event().wait()")
    assert (done.returncode, done.stdout, done.stderr) == (-9, "", "")

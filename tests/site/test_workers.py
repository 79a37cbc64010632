import os
import subprocess
import sys
import threading
import time

import pytest

from ssg.errors import SsgError, ThemeError
from ssg.site import workers
from ssg.site.maker import Job, Maker
from ssg.site.sources import Source
from tests.site.helpers import TOKEN, chat, chat_with_image, tree, write

LOGS = {f"d/{n}.json": chat(f"Prompt {n} {TOKEN}") for n in range(6)} | {
    "i.json": chat_with_image("red"),
    "x.json": "{",
}


@pytest.fixture
def slow_parent(eager_workers, monkeypatch):
    """The parent holds its first job until a worker has taken all the others, or has failed."""
    fed = threading.Event()
    feed, make = workers._Worker.feed, Maker.make
    monkeypatch.setattr(workers._Worker, "feed", lambda *args: (feed(*args), fed.set()))
    made = []
    monkeypatch.setattr(Maker, "make", lambda *args: fed.wait(120) and (made.append(args[1]) or make(*args)))
    return made


def jobs_of(*sizes):
    return [Job(Source(str(n), str(n), size), "", False) for n, size in enumerate(sizes)]


def test_workers_start_only_for_enough_work_that_can_be_shared():
    assert workers.process_count(jobs_of(), 8) == 1
    assert workers.process_count(jobs_of(1000, 1000, 1000), 8) == 1
    assert workers.process_count(jobs_of(10**8, 1000), 8) == 1
    assert workers.process_count(jobs_of(10**8, 10**8), 8) == 2
    assert workers.process_count(jobs_of(*[1000] * 10_000), 8) == 8


def test_any_number_of_jobs_gives_the_same_site(site, slow_parent):
    shared = site.write(LOGS).build(jobs=2)
    assert len(slow_parent) == 1
    assert site.build(output=site.root / "alone") == shared
    assert tree(site.output) == tree(site.root / "alone")


def test_a_killed_worker_is_named_and_costs_nothing(site, slow_parent, monkeypatch):
    send, started = workers._send, []
    popen = subprocess.Popen
    monkeypatch.setattr(subprocess, "Popen", lambda *a, **kw: started.append(popen(*a, **kw)) or started[-1])

    def kill_on_first_batch(stream, value):
        if type(value) is tuple:
            started[0].kill()
        send(stream, value)

    monkeypatch.setattr(workers, "_send", kill_on_first_batch)
    with pytest.raises(SsgError, match=r"worker process ended .* d/\d\.json.*--jobs 1"):
        site.write(LOGS).build(jobs=2)
    assert tree(site.output) == {}
    assert len(site.build().pages) == 7


def test_a_theme_fault_met_by_a_worker_is_a_theme_error(site, slow_parent):
    write(site.root, {"theme/theme.toml": 'extends = "default"', "theme/templates/transcript.html": "{{ oops() }}"})
    site.write({"big.json": "{" + " " * 1000, "a.json": chat()})
    with pytest.raises(ThemeError, match="oops"):
        site.build(jobs=2, theme=site.root / "theme")


def test_a_script_with_no_main_guard_runs_once(site):
    site.write(LOGS)
    script = """
import ssg.site.workers
from ssg.settings import Settings
ssg.site.workers.BYTES_PER_PROCESS = 1
print(len(ssg.site.build(Settings(), jobs=2).pages))
"""
    write(site.root, {"script.py": script})
    run = subprocess.run([sys.executable, "script.py"], cwd=site.root, capture_output=True, text=True, check=True)
    assert (run.stdout, run.stderr) == ("7\n", "")


def test_two_builds_into_one_folder_take_turns(site):
    site.write({"a.json": chat()})
    other = site.root / "other"
    write(other, {"b.json": chat()})
    results = []
    second = threading.Thread(target=lambda: results.append(site.build(content=other)))

    def meanwhile(done, total):
        if done:
            second.start()
            second.join(0.5)
            assert not results

    assert site.build(progress=meanwhile).ok
    second.join()
    site.build(content=other, output=site.root / "clean")
    assert tree(site.output) == tree(site.root / "clean")


def test_the_build_after_a_killed_one_is_right(site):
    site.write({f"{n}.json": chat(f"Prompt {n}") for n in range(40)})
    process = subprocess.Popen([sys.executable, "-m", "ssg", "build", "-o", "out"], cwd=site.root)
    while process.poll() is None and not any(files for *_, files in os.walk(site.output / ".ssg-work")):
        time.sleep(0.002)
    process.kill()
    process.wait()
    site.build()
    site.build(output=site.root / "clean")
    assert tree(site.output) == tree(site.root / "clean")

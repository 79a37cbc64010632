import os
import subprocess
import sys
import threading
from collections import deque

import pytest

from ssg.errors import SsgError, ThemeError
from ssg.site.maker import Maker
from ssg.system import pool
from tests.site.helpers import TOKEN, chat, chat_with_image, tree, write

LOGS = {f"d/{n}.json": chat(f"Prompt {n} {TOKEN}") for n in range(6)} | {
    "i.json": chat_with_image("red"),
    "x.json": "{",
}


@pytest.fixture
def slow_parent(eager_workers, monkeypatch):
    """The parent holds its first job until a worker has taken all the others, or has failed."""
    fed = threading.Event()
    feed, build = pool.worker.Worker.feed, Maker._pages
    monkeypatch.setattr(pool.worker.Worker, "feed", lambda *args: (feed(*args), fed.set()))
    made = []
    monkeypatch.setattr(Maker, "_pages", lambda *args: fed.wait(120) and (made.append(args[2]) or build(*args)))
    return made


def test_workers_start_only_for_enough_work_that_can_be_shared():
    assert pool.process_count([], 8) == 1
    assert pool.process_count([1000, 1000, 1000], 8) == 1
    assert pool.process_count([10**8, 1000], 8) == 1
    assert pool.process_count([10**8, 10**8], 8) == 2
    assert pool.process_count([31_000] * 10_000, 8) == 8


def test_a_family_of_jobs_stays_together_until_another_process_has_none_left():
    jobs = ["a1", "b5", "a4", "c2", "a3", "d1"]
    shares = pool.shares.shares_of(jobs, lambda job: int(job[1]), lambda job: job[0], 2)
    assert shares == [["b5", "c2", "d1"], ["a1", "a4", "a3"]]
    batches = [deque([[job] for job in share]) for share in shares]
    assert [pool.shares.take(batches) for _ in range(7)] == [["b5"], ["c2"], ["d1"], ["a1"], ["a4"], ["a3"], []]


def test_any_number_of_jobs_gives_the_same_site(site, slow_parent):
    shared = site.write(LOGS).build(jobs=2)
    assert len(slow_parent) == 1
    assert site.build(output=site.root / "alone") == shared
    assert tree(site.output) == tree(site.root / "alone")


def test_a_killed_worker_is_named_and_costs_nothing(site, slow_parent, monkeypatch):
    send, started = pool.worker._send, []
    popen = subprocess.Popen
    monkeypatch.setattr(subprocess, "Popen", lambda *a, **kw: started.append(popen(*a, **kw)) or started[-1])

    def kill_on_first_batch(stream, value):
        if type(value) is tuple:
            started[0].kill()
        send(stream, value)

    monkeypatch.setattr(pool.worker, "_send", kill_on_first_batch)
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
import ssg.system.pool, ssg.site
from ssg.settings import Settings
ssg.system.pool.BYTES_PER_PROCESS = 1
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


@pytest.mark.parametrize("moment", ["ssg.site.output.Stage.put", "ssg.system.stamps.Stamp.take"])
def test_the_build_after_a_killed_one_is_right(site, moment):
    """It dies with pages staged and none in place, or with some of them in place."""
    site.write({f"{n}.json": chat(f"Old {n}") for n in range(8)}).build()
    site.write({f"{n}.json": chat(f"New {n}") for n in range(1, 10)})
    (site.content / "0.json").unlink()
    script = f"""
import os, pathlib, ssg, ssg.site.output, ssg.system.stamps
real = {moment}
def die_half_way(*args, **kwargs):
    placed = sum("New" in page.read_text("utf-8") for page in pathlib.Path("out").glob("?.html"))
    staged = len(list(pathlib.Path("out").glob(".ssg-work/*/*")))
    if (placed if "take" in "{moment}" else staged) >= 4:
        os._exit(9)
    return real(*args, **kwargs)
{moment} = die_half_way
ssg.build("content", "out")
"""
    assert subprocess.run([sys.executable, "-c", script], cwd=site.root, check=False).returncode == 9
    assert (site.output / ".ssg-work").is_dir()
    assert sum("New" in site.text(page.name) for page in site.output.glob("?.html")) == (4 if "take" in moment else 0)
    site.build()
    site.build(output=site.root / "clean")
    assert tree(site.output) == tree(site.root / "clean")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems spell all names in UTF-8")
def test_workers_spell_names_as_the_main_process_does(site):
    site.write({f"語 {n}.json": chat(f"Prompt {n}") for n in range(4)})
    script = """
import threading, ssg, ssg.system.pool, ssg.site.maker
ssg.system.pool.BYTES_PER_PROCESS = 1
fed, feed, pages = threading.Event(), ssg.system.pool.worker.Worker.feed, ssg.site.maker.Maker._pages
ssg.system.pool.worker.Worker.feed = lambda *args: (feed(*args), fed.set())
ssg.site.maker.Maker._pages = lambda *args: fed.wait(120) and pages(*args)
result = ssg.build("content", "out", jobs=2)
print(len(result.pages), len(result.problems))
"""
    ascii_only = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    command = [sys.executable, "-X", "utf8", "-c", script]
    assert subprocess.check_output(command, cwd=site.root, env=ascii_only, text=True) == "4 0\n"

import multiprocessing
import os
import signal
import subprocess
import sys
import threading

import pytest

from ssg.errors import SsgError, ThemeError
from ssg.site.page_builder import PageBuilder
from ssg.system import pool, worker
from tests.site.helpers import TOKEN, chat, chat_with_image, tree, write

LOGS = {f"d/{n}.json": chat(f"Prompt {n} {TOKEN}") for n in range(6)} | {
    "i.json": chat_with_image("red"),
    "x.json": "{",
}


@pytest.fixture
def slow_parent(eager_workers, monkeypatch):
    """The parent holds its first job until a worker has taken all the others, or has failed."""
    fed = threading.Event()
    feed, build = pool._feed, PageBuilder._pages
    monkeypatch.setattr(pool, "_feed", lambda *args: (feed(*args), fed.set()))
    made = []
    monkeypatch.setattr(PageBuilder, "_pages", lambda *args: fed.wait(120) and (made.append(args[2]) or build(*args)))
    return made


def test_workers_start_only_for_enough_work_that_can_be_shared():
    assert pool.process_count([], 8) == 1
    assert pool.process_count([1000, 1000, 1000], 8) == 1
    assert pool.process_count([10**8, 1000], 8) == 1
    assert pool.process_count([10**8, 10**8], 8) == 2
    assert pool.process_count([31_000] * 10_000, 8) == 8


def test_any_number_of_jobs_gives_the_same_site(site, slow_parent):
    shared = site.write(LOGS).build(jobs=2)
    assert len(slow_parent) == 1
    assert site.build(output=site.root / "alone") == shared
    assert tree(site.output) == tree(site.root / "alone")


def test_a_killed_worker_is_named_and_costs_nothing(site, slow_parent, monkeypatch):
    submit = worker.Worker.submit

    def kill_first(*args):
        for process in multiprocessing.active_children():
            process.kill()
        return submit(*args)

    monkeypatch.setattr(worker.Worker, "submit", kill_first)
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


def test_starting_a_worker_leaves_the_callers_process_as_it_was(site, slow_parent):
    def state():
        return sys.modules["__main__"], dict(os.environ), multiprocessing.get_start_method(allow_none=True)

    before = state()
    site.write(LOGS).build(jobs=2)
    assert state() == before


def test_a_worker_imports_nothing_from_the_current_folder(site, slow_parent, monkeypatch):
    write(site.root, {"signal.py": "raise SystemExit(1)", "threading.py": "raise SystemExit(1)"})
    monkeypatch.chdir(site.root)
    assert len(site.write(LOGS).build(jobs=2).pages) == 7
    assert len(slow_parent) == 1


def test_where_no_worker_can_start_this_process_does_all(site, eager_workers, monkeypatch):
    def refuse(*_):
        raise PermissionError("no semaphores")

    monkeypatch.setattr(worker, "ProcessPoolExecutor", refuse)
    assert len(site.write(LOGS).build(jobs=2).pages) == 7


ENDLESS_JOBS = """
import os, time
from ssg.system.pool import Pool

def wait(tool, job):
    os.write(1, b"busy\\n")
    time.sleep(600)

def main():
    try:
        with Pool(2, None) as pool:
            os.write(1, b"started\\n")
            list(pool.run(wait, range(4), lambda job: 1))
    except KeyboardInterrupt:
        raise SystemExit(130)
"""


@pytest.mark.skipif(sys.platform == "win32", reason="it signals a process group")
@pytest.mark.parametrize("lines", [1, 3], ids=["while the worker loads", "in the middle of a job"])
@pytest.mark.parametrize("ending", ["Ctrl-C", "killed"])
def test_an_ended_parent_leaves_no_process_and_no_message(tmp_path, ending, lines):
    write(tmp_path, {"endless.py": ENDLESS_JOBS})
    code = "import endless, signal; signal.signal(signal.SIGINT, signal.default_int_handler); endless.main()"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", code], cwd=tmp_path, start_new_session=True, **pipes) as parent:
        for _ in range(lines):
            assert parent.stdout.readline()
        if ending == "Ctrl-C":
            os.killpg(parent.pid, signal.SIGINT)
        else:
            parent.kill()
        _, said = parent.communicate(timeout=60)  # The pipes close only when every process that holds them has ended.
    assert (parent.returncode, said) == (130 if ending == "Ctrl-C" else -signal.SIGKILL, b"")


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
import threading, ssg, ssg.system.pool, ssg.site.page_builder
ssg.system.pool.BYTES_PER_PROCESS = 1
fed, feed, pages = threading.Event(), ssg.system.pool._feed, ssg.site.page_builder.PageBuilder._pages
ssg.system.pool._feed = lambda *args: (feed(*args), fed.set())
ssg.site.page_builder.PageBuilder._pages = lambda *args: fed.wait(120) and pages(*args)
result = ssg.build("content", "out", jobs=2)
print(len(result.pages), len(result.problems))
"""
    ascii_only = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    command = [sys.executable, "-X", "utf8", "-c", script]
    assert subprocess.check_output(command, cwd=site.root, env=ascii_only, text=True) == "4 0\n"

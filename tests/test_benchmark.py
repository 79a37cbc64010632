import importlib
import sys
from pathlib import Path

import pytest

import ssg
from tests.site.helpers import tree


@pytest.fixture
def module(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parent.parent / "benchmarks")
    return importlib.import_module


def test_generated_input_is_seeded_and_builds_without_a_warning(module, tmp_path):
    generate = module("generate")
    for folder in (tmp_path / "one", tmp_path / "two"):
        generate.write_set(folder, 5, 30_000)
        conversations = generate.write_export(folder, 50_000)
    assert tree(tmp_path / "one") == tree(tmp_path / "two")
    result = ssg.build(tmp_path / "one", tmp_path / "out", all=True)
    assert (len(result.pages), result.problems) == (5 + conversations, ())


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_memory_is_summed_over_child_processes(module, tmp_path):
    hold = "import subprocess, sys, time; held = b'x' * 300_000_000; "
    parent = hold + f"subprocess.run([sys.executable, '-c', {hold + 'time.sleep(0.5)'!r}])"
    assert module("measure").run([[sys.executable, "-c", parent]], tmp_path, {}).megabytes > 600


def test_a_tool_that_writes_no_page_ends_the_benchmark(module, tmp_path):
    trial = module("tools").Trial("idle", Path("idle"), tmp_path, tmp_path)
    (trial.out / "index.html").write_text("<html></html>", encoding="utf-8")
    with pytest.raises(SystemExit, match="1 were due"):
        trial.verify(1)

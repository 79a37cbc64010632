"""Time ssg and three other transcript tools in turn, as whole processes, and print medians and ratios.

    python benchmarks/compare.py [ROW...] [--logs FOLDER] [--reference LOG]

It needs Linux, uv and npm. The tools are installed outside the project's environment: ssg from a wheel of this
checkout, the others by package name. All input is copied or generated into a temporary folder, and deleted at the end.
"""

import argparse
import os
import platform
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from functools import cached_property, partial
from itertools import pairwise
from pathlib import Path

import generate
from measure import Cost, in_turn, median, on_cores
from serving import appending
from tools import LOG, REPLAY, SSG, TRANSCRIPTS, VERSIONS, Tools, install, sessions

MB = 1_000_000
TYPICAL_LOG = 50_000
MOST_MEGABYTES = 400
MOST_MEGABYTES_WITH_SEARCH = 600


class Benchmark:
    """The rows. Each prints what it measured, then how that compares with its targets."""

    def __init__(self, tools: Tools, logs: Path | None, reference: Path | None, runs: int, scale: float) -> None:
        self.tools, self.runs, self.scale = tools, runs, scale
        self._logs, self._reference = logs, reference
        self.peers = [name for name in tools.programs if name != SSG]
        self.missed = False

    def first(self) -> None:
        """First build of the set"""
        costs = self.table({name: partial(self.build, name, self.logs) for name in self.tools.programs})
        if self.peers:
            self.judge(f"ssg / {TRANSCRIPTS}", costs[SSG].seconds / costs[TRANSCRIPTS].seconds, 1.25)
            self.judge(f"ssg / {LOG}", costs[SSG].seconds / costs[LOG].seconds, 0.5)

    def cold(self) -> None:
        """One page from the reference log, with an empty cache"""
        names = [SSG, TRANSCRIPTS] if self.peers else [SSG]
        costs = self.table({name: partial(self.one_log, name, cold=True) for name in names})
        if self.peers:
            self.judge(f"ssg / {TRANSCRIPTS}", costs[SSG].seconds / costs[TRANSCRIPTS].seconds, 2)

    def again(self) -> None:
        """Build again, nothing changed"""
        with self.tools.trial(SSG, self.logs) as ours, self.tools.trial(LOG if self.peers else SSG, self.logs) as other:
            work = {trial.name: trial.site for trial in (ours, other)}
            in_turn(work, 1)
            costs = self.table(work)
        if self.peers:
            self.judge(f"ssg / {LOG}", costs[SSG].seconds / costs[LOG].seconds, 1 / 4)

    def page(self) -> None:
        """One page from the reference log"""
        costs = self.table({name: partial(self.one_log, name) for name in self.tools.programs})
        if self.peers:
            self.judge(f"ssg / {TRANSCRIPTS}", costs[SSG].seconds / costs[TRANSCRIPTS].seconds, 1.35)
            print(f"  ssg / {REPLAY}: {costs[SSG].seconds / costs[REPLAY].seconds:.2f}")

    def serve(self) -> None:
        """From a line appended to the reference log until it is served"""
        count = self.scaled(1000)
        with self.tools.trial(SSG, self.generated(count - 1)) as trial:
            folder, name = self.reference
            shutil.copytree(folder, trial.logs / "reference")
            with appending(trial, trial.logs / "reference" / name) as append:
                work = {(ours := f"ssg serve, {count:,} transcripts"): append}
                costs = self.table(work | ({TRANSCRIPTS: partial(self.one_log, TRANSCRIPTS)} if self.peers else {}))
        if self.peers:
            self.judge(f"ssg / {TRANSCRIPTS}", costs[ours].seconds / costs[TRANSCRIPTS].seconds, 0.5)

    def many(self) -> None:
        """Ten times the logs, twice over"""
        counts = [self.scaled(100) * factor for factor in (1, 10, 100)]
        work = {f"{count:,} logs": partial(self.build_alone, self.generated(count), count) for count in counts}
        costs = self.growth(work)
        self.judge(f"MB, {counts[-1]:,} logs", costs[-1].megabytes, MOST_MEGABYTES)

    def search(self) -> None:
        """Many logs of 10 KB, with the search index"""
        python = self.tools.programs[SSG].with_name("python")
        subprocess.run(["uv", "pip", "install", "--quiet", "--python", python, "pagefind[bin]>=1.6,<2"], check=True)
        count = self.scaled(10_000)
        generate.write_set(logs := self.tools.scratch / "searched", count, 10_000)
        (config := self.tools.scratch / "search.toml").write_text("search = true\n", encoding="utf-8")
        # Pagefind runs once for each part of the index, so the usual sum of all peaks would count it many times over.
        with ThreadPoolExecutor() as threads:
            build, most = threads.submit(self.build_alone, logs, count, "--config", str(config)), 0.0
            while not wait([build], 0.05).done:
                most = max(most, _megabytes_below(os.getpid()))
        print(f"  {count:,} logs: {build.result().seconds:.0f} seconds, {build.result().cpu:.0f} of CPU time")
        self.judge("MB, of the processes that run together", most, MOST_MEGABYTES_WITH_SEARCH)

    def long(self) -> None:
        """One log ten times as long, twice over"""
        work = {}
        for size in (self.scaled(2 * MB) * factor for factor in (1, 10, 100)):
            generate.write_log(folder := self.tools.scratch / f"long-{size}", size)
            work[f"{size / MB:g} MB"] = partial(self.build_alone, folder, 1)
        self.growth(work)

    def export(self) -> None:
        """Every conversation of a ChatGPT export, on one core and on two"""
        size = self.scaled(200 * MB)
        count = generate.write_export(folder := self.tools.scratch / "export", size)
        print(f"  {size / MB:g} MB, {count:,} conversations")

        def build_on(cores: int) -> Cost:
            with on_cores(cores):
                return self.build_alone(folder, count, "--all")

        work = {"one core": partial(build_on, 1), "two cores": partial(build_on, 2)}
        one, two = self.table(work, most_runs=1).values()
        self.judge("time, two cores / one", two.seconds / one.seconds, 1 / 1.6)
        self.judge("MB, two cores", two.megabytes, MOST_MEGABYTES)

    @cached_property
    def logs(self) -> Path:
        """The set: one folder for each project, which is the layout that the peers need."""
        if not self._logs:
            generate.write_set(folder := self.tools.scratch / "set", self.scaled(30), 650_000)
            return folder
        if any(self._logs.glob("*.jsonl")):
            return Path(shutil.copytree(self._logs, self.tools.scratch / "set" / "-project")).parent
        return self._logs

    @cached_property
    def reference(self) -> tuple[Path, Path]:
        """A folder with the reference log and its subagents, and the log's name."""
        folder = self.tools.scratch / "reference"
        if not (log := self._reference):
            return folder, Path(generate.write_log(folder, MB, seed=99_999).name)
        folder.mkdir()
        for file in (log, *log.parent.glob("agent-*")):
            shutil.copyfile(file, folder / file.name)
        if log.with_suffix("").is_dir():
            shutil.copytree(log.with_suffix(""), folder / log.stem)
        return folder, Path(log.name)

    def generated(self, count: int) -> Path:
        if not (folder := self.tools.scratch / f"logs-{count}").exists():
            generate.write_set(folder, count, TYPICAL_LOG)
        return folder

    def scaled(self, amount: int) -> int:
        return max(2, round(amount * self.scale))

    def build(self, name: str, logs: Path) -> Cost:
        with self.tools.trial(name, logs) as trial:
            return trial.site()

    def build_alone(self, logs: Path, pages: int, *options: str) -> Cost:
        with self.tools.trial(SSG, logs, copy=False) as trial:
            return trial.site(*options, pages=pages)

    def one_log(self, name: str, *, cold: bool = False) -> Cost:
        with self.tools.trial(name, self.reference[0], cold=cold) as trial:
            return trial.page(self.reference[1])

    def table(self, work: Mapping[str, Callable[[], Cost]], most_runs: int = 1000) -> dict[str, Cost]:
        results = in_turn(work, runs := min(self.runs, most_runs))
        print(f"  {f'median of {runs}':36}{'seconds':>9}{'range':>16}{'CPU':>9}{'MB':>7}")
        for name, costs in results.items():
            seconds, cpu, megabytes = median(costs)
            spread = f"{min(costs).seconds:.3f}-{max(costs).seconds:.3f}"
            print(f"  {name:36}{seconds:9.3f}{spread:>16}" + (f"{cpu:9.2f}{megabytes:7.0f}" if cpu else ""))
        return {name: median(costs) for name, costs in results.items()}

    def growth(self, work: Mapping[str, Callable[[], Cost]]) -> list[Cost]:
        """Each piece of work has ten times the input of the one before."""
        costs = self.table(work, most_runs=3)
        for small, large in pairwise(costs):
            self.judge(f"time, {large} / {small}", costs[large].seconds / costs[small].seconds, 11)
        return list(costs.values())

    def judge(self, what: str, value: float, most: float) -> None:
        self.missed |= value > most
        print(f"  {what}: {value:.2f} (target: at most {most:.3g}, {'met' if value <= most else 'MISSED'})")


def _megabytes_below(pid: int) -> float:
    """The sum of the peaks so far of the processes that now run below this one."""
    total = 0.0
    with suppress(OSError, IndexError):  # It has ended.
        for children in Path(f"/proc/{pid}/task").glob("*/children"):
            for child in map(int, children.read_bytes().split()):
                kibibytes = int(Path(f"/proc/{child}/status").read_bytes().split(b"VmHWM:")[1].split()[0])
                total += kibibytes * 1024 / MB + _megabytes_below(child)
    return total


ROWS = ("cold", "first", "page", "again", "serve", "export", "many", "search", "long")


def main() -> None:
    rows = "\n".join(f"  {row:8}{getattr(Benchmark, row).__doc__}" for row in ROWS)
    parser = argparse.ArgumentParser(
        description=__doc__, epilog=f"rows:\n{rows}", formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("rows", nargs="*", metavar="ROW", help="default: all")
    add("--logs", type=Path, metavar="FOLDER", help="the set: Claude Code logs (default: 30 generated ones, 20 MB)")
    add("--reference", type=Path, metavar="LOG", help="the reference log (default: a generated one, 1 MB)")
    add("--runs", type=int, default=5, metavar="N", help="runs of each; the longest rows take fewer (default: 5)")
    add("--scale", type=float, default=1, metavar="X", help="multiplies the amount of generated input")
    add("--alone", action="store_true", help="leave out the peers")
    add("--tools", type=Path, metavar="FOLDER", help="keep the installed tools here, for the next run")
    options = parser.parse_args()
    if unknown := set(options.rows) - set(ROWS):
        parser.error(f"no such row: {', '.join(sorted(unknown))}. Choose from {', '.join(ROWS)}.")
    if options.logs and not sessions(options.logs):
        parser.error(f"{options.logs} holds no .jsonl logs.")
    if options.reference and not options.reference.is_file():
        parser.error(f"{options.reference} is not a file.")
    if options.runs < 1 or options.scale <= 0:
        parser.error("--runs and --scale must be above 0.")
    if sys.platform != "linux":
        parser.error("it reads the memory of processes from /proc, so it needs Linux.")

    with tempfile.TemporaryDirectory(prefix="ssg-benchmark-") as scratch:
        names = [SSG] if options.alone else [SSG, *VERSIONS]
        tools = Tools(install((options.tools or Path(scratch, "tools")).resolve(), names), Path(scratch))
        benchmark = Benchmark(tools, options.logs, options.reference, options.runs, options.scale)
        cores = len(os.sched_getaffinity(0))
        print(f"{platform.machine()}, {cores} cores, Python {platform.python_version()}")
        print(", ".join(f"{name} {VERSIONS.get(name, 'from this checkout')}" for name in names))
        tools.warm(benchmark.logs, benchmark.reference[0], benchmark.generated(20))
        for name in names:  # Untimed, so that the system has read each program once.
            benchmark.one_log(name)
        for row in options.rows or ROWS:
            print(f"\n{row}: {getattr(Benchmark, row).__doc__}", flush=True)
            getattr(benchmark, row)()
    sys.exit(benchmark.missed)


if __name__ == "__main__":
    main()

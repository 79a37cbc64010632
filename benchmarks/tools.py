"""ssg and its peers: how each is installed and run, and the proof that it did the work."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from measure import Command, Cost, run

SSG, LOG, TRANSCRIPTS, REPLAY = "ssg", "claude-code-log", "claude-code-transcripts", "claude-replay"
VERSIONS = {LOG: "1.7.0", TRANSCRIPTS: "0.6", REPLAY: "0.9.0"}
PROJECT = Path(__file__).resolve().parent.parent


class Usage(NamedTuple):
    """The arguments for one log, and for a folder of projects. Each takes the input and the output."""

    page: Callable[[Path, Path], Command]
    site: Callable[[Path, Path], Command] | None


USAGE = {
    SSG: Usage(lambda log, out: ["page", log, "-o", out / "index.html"], lambda logs, out: ["build", logs, "-o", out]),
    LOG: Usage(
        lambda log, out: [log, "-o", out / "index.html"],
        lambda logs, _: ["convert", logs, "--all-projects", "--combined", "no"],  # It writes beside the logs.
    ),
    TRANSCRIPTS: Usage(
        lambda log, out: ["json", log, "-o", out], lambda logs, out: ["all", "-s", logs, "-o", out, "-q"]
    ),
    REPLAY: Usage(lambda log, out: [log, "-o", out / "index.html"], None),
}


def install(folder: Path, names: list[str]) -> dict[str, Path]:
    """Each tool's program, in an environment of its own with compiled bytecode. ssg is always installed anew."""
    programs = {}
    for name in names:
        home = folder / f"{name}-{VERSIONS.get(name, 'wheel')}"
        programs[name] = home / ("node_modules/.bin" if name == REPLAY else "bin") / name
        if name == SSG:
            with tempfile.TemporaryDirectory() as wheels:
                _call("uv", "build", "--quiet", "--wheel", "--out-dir", wheels, PROJECT)
                _install_python(home, *Path(wheels).glob("*.whl"), "--reinstall-package", "transcript-ssg")
        elif programs[name].exists():
            continue
        elif name == REPLAY:
            _call("npm", "install", "--silent", "--ignore-scripts", "--prefix", home, f"{name}@{VERSIONS[name]}")
        else:
            _install_python(home, f"{name}=={VERSIONS[name]}")
    return programs


def _install_python(home: Path, *what: str | Path) -> None:
    if not home.exists():
        _call("uv", "venv", "--quiet", "--python", sys.executable, home)
    _call("uv", "pip", "install", "--quiet", "--compile-bytecode", "--python", home / "bin/python", *what)


def _call(*command: str | Path) -> None:
    if not shutil.which(command[0]):
        sys.exit(f"The benchmark needs {command[0]}. Install it, and run this again.")
    if subprocess.run(command, check=False).returncode:
        sys.exit(f"{' '.join(map(str, command))} failed.")


def sessions(logs: Path) -> list[Path]:
    """The logs in a folder that are not a subagent's."""
    return sorted(log for log in logs.rglob("*.jsonl") if not log.name.startswith("agent-"))


class Trial:
    """One tool with an empty home folder, an empty output folder and its own copy of the input."""

    def __init__(self, name: str, program: Path, folder: Path, logs: Path) -> None:
        self.name, self.program, self.folder, self.logs = name, program, folder, logs
        self.out, home = folder / "out", folder / "home"
        self.out.mkdir()
        home.mkdir()
        self.cache = home / ".cache" / "transcript-ssg"
        self.environment = {"PATH": os.environ["PATH"], "LANG": "C.UTF-8", "HOME": str(home)}

    def page(self, name: Path) -> Cost:
        cost = self._run([USAGE[self.name].page(self.logs / name, self.out)])
        self.verify(1)
        return cost

    def site(self, *options: str, pages: int = 0) -> Cost:
        """Build all the logs. Unless `pages` is given, a tool may pass over a few, as some hold no conversation."""
        page, site = USAGE[self.name]
        logs = sessions(self.logs)
        if site:
            commands = [[*site(self.logs, self.out), *options]]
        else:
            commands = [page(log, self.out / str(number)) for number, log in enumerate(logs)]
            for number in range(len(logs)):
                (self.out / str(number)).mkdir(exist_ok=True)
        cost = self._run(commands)
        self.verify(pages or max(1, len(logs) * 2 // 3))
        return cost

    def verify(self, least: int) -> None:
        """End the benchmark unless there are that many whole pages, and enough in them to be the transcripts."""
        files = [file for folder in {self.out, self.logs} for file in folder.rglob("*.html")]
        whole = sum(b"</html>" in file.read_bytes()[-200:] for file in files)
        written = sum(file.stat().st_size for file in files)
        if whole < least or written < 2000 * least:
            sys.exit(f"{self.name} wrote {whole} whole pages ({written:,} bytes), but {least} were due.")

    def _run(self, commands: list[Command]) -> Cost:
        return run([[self.program, *command] for command in commands], self.folder, self.environment)


class Tools:
    """The installed tools, and a scratch folder in which to try them."""

    def __init__(self, programs: dict[str, Path], scratch: Path) -> None:
        self.programs, self.scratch = programs, scratch
        self._compiled = scratch / "compiled"
        self._compiled.mkdir()

    def warm(self, *inputs: Path) -> None:
        """Keep what ssg compiles once on a machine, which is all of its cache but what it knows of sites."""
        for logs in inputs:
            with self.trial(SSG, logs) as trial:
                trial.site()
                shutil.copytree(trial.cache, self._compiled, ignore=shutil.ignore_patterns("sites"), dirs_exist_ok=True)

    @contextmanager
    def trial(self, name: str, logs: Path, *, cold: bool = False, copy: bool = True) -> Iterator[Trial]:
        with tempfile.TemporaryDirectory(dir=self.scratch) as folder:
            own = Path(shutil.copytree(logs, Path(folder, "logs"))) if copy else logs
            trial = Trial(name, self.programs[name], Path(folder), own)
            if name == SSG and not cold:
                shutil.copytree(self._compiled, trial.cache)
            yield trial

"""Put `ssg build` under stress, as whole processes, and check that nothing is lost.

    python benchmarks/stress.py [TRIAL...] [--kills N] [--disk FOLDER]

The trials are kills, disk, worker, together and inputs. They need a POSIX system. `disk` fills the file system of
`--disk`, which must be a small one of its own (a tmpfs or a RAM disk); without that, a limit on file size stands in.
"""

import argparse
import json
import os
import random
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

FOREIGN = {"CNAME": b"example.com", "group-1/mine.html": b"<p>Not written by ssg."}
SMALL_DISK = 256 << 20


def log(*parts: dict[str, Any], prompt: str = "Go on") -> str:
    messages = [{"role": "user", "content": prompt}, {"role": "assistant", "content": parts}]
    return json.dumps({"ssg": 1, "messages": messages})


def text(words: str) -> dict[str, Any]:
    return {"type": "text", "text": words}


def call(kind: str, target: str, **fields: Any) -> dict[str, Any]:
    return {"type": "tool-call", "tool_name": kind, "kind": kind, "status": "completed", "target": target, **fields}


def edit(path: str, diff: str) -> dict[str, Any]:
    return call("edit", path, changes=[{"path": path, "hunks": [{"text": diff}]}])


def start(content: Path, output: Path, **options: Any) -> subprocess.Popen[str]:
    command = [sys.executable, "-m", "ssg", "build", str(content), "-o", str(output), "--jobs", "2"]
    return subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **options)


def finish(process: subprocess.Popen[str], status: int = 0) -> str:
    said = process.communicate(timeout=300)[1].strip()
    assert process.returncode == status and "Traceback" not in said, said
    return said


def tree(folder: Path) -> dict[str, bytes | None]:
    return {str(path.relative_to(folder)): None if path.is_dir() else path.read_bytes() for path in folder.rglob("*")}


class Trials:
    """Two versions of a site, which share some pages, change some, and each have some of their own."""

    def __init__(self, root: Path, kills: int, disk: Path | None) -> None:
        self.root, self.kill_count, self.small_disk = root, kills, disk
        self.contents = [root / "one", root / "two"]
        self.clean = []
        for version, content in enumerate(self.contents):
            for number in range(version * 40, version * 40 + 160):
                file = content / f"group-{number // 10}" / f"{number}.json"
                file.parent.mkdir(parents=True, exist_ok=True)
                words = f"Answer {number} in version {version if number % 2 else 0}."
                file.write_text(log(text(words), prompt=f"Question {number}"), encoding="utf-8")
            self.clean.append(tree(self.fresh(root / f"clean-{version}", version)))

    def fresh(self, output: Path, version: int = 0) -> Path:
        for name, data in FOREIGN.items():
            (output / name).parent.mkdir(parents=True, exist_ok=True)
            (output / name).write_bytes(data)
        finish(start(self.contents[version], output))
        return output

    def check_whole(self, output: Path) -> dict[str, bytes | None]:
        found = {name: data for name, data in tree(output).items() if not name.startswith((".ssg-work", ".ssg-lock"))}
        assert FOREIGN.items() <= found.items(), "a foreign file was touched"
        for name, data in found.items():
            assert any(name in clean and clean[name] == data for clean in self.clean), f"{name} is not whole"
        return found

    def check_next(self, output: Path, version: int) -> None:
        finish(start(self.contents[version], output))
        assert tree(output) == self.clean[version], "the next build is not right"

    def kills(self) -> str:
        """Half the kills come at any moment, and half in the short time in which the site itself is changed."""
        rng, output, version = random.Random(1), self.fresh(self.root / "kills"), 1
        began = time.monotonic()
        self.check_next(output, version)
        seconds, outcomes = time.monotonic() - began, Counter[str]()
        while outcomes.total() < self.kill_count:
            process = start(self.contents[1 - version], output)
            if outcomes.total() % 2:
                time.sleep(rng.uniform(0, seconds))
            else:
                doomed = [output / name for name in self.clean[version].keys() - self.clean[1 - version].keys()]
                while process.poll() is None and all(path.exists() for path in doomed[:5]):
                    time.sleep(0.001)
                time.sleep(rng.uniform(0, 0.02))
            process.kill()
            process.communicate()
            found = self.check_whole(output)
            if process.returncode:
                outcomes[
                    "old site" if found == self.clean[version] else "new site" if found in self.clean else "mixed"
                ] += 1
            if rng.random() < 0.5:
                shutil.rmtree(Path(os.environ["SSG_CACHE_DIR"], "sites"))
            version = rng.randrange(2)
            self.check_next(output, version)
        return f"{self.kill_count} kills left: {dict(outcomes)}"

    def disk(self) -> str:
        said = ""
        for room in (0, 5_000, 100_000) if self.small_disk else (0, 1_000):
            with tempfile.TemporaryDirectory(dir=self.small_disk or self.root) as folder:
                output, filler = self.fresh(Path(folder, "site")), Path(folder, "filler")
                if self.small_disk:
                    filler.write_bytes(bytes(shutil.disk_usage(folder).free - room))
                    process = start(self.contents[1], output)
                else:
                    limit = lambda room=room: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))  # noqa: E731
                    process = start(self.contents[1], output, preexec_fn=limit)
                said = finish(process, 1)
                assert tree(output) == self.clean[0], "the site changed"
                filler.unlink(missing_ok=True)
                self.check_next(output, 1)
        return said

    def worker(self) -> str:
        output = self.fresh(self.root / "worker")
        process = start(self.contents[1], output)
        while process.poll() is None:
            # Its other child is the one that clears away the semaphores of `multiprocessing`.
            command = ["pgrep", "-P", str(process.pid), "-f", "spawn_main"]
            children = subprocess.run(command, capture_output=True, check=False).stdout.split()
            if children and len(list(output.glob(".ssg-work/*/*"))) > 60:
                os.kill(int(children[0]), 9)
                break
        said = finish(process, 1 if process.wait() else 0)  # A worker that held no job is not missed.
        self.check_whole(output)
        self.check_next(output, 1)
        return said

    def together(self) -> str:
        for number in range(5):
            output = self.root / f"together-{number}"
            for name, data in FOREIGN.items():
                (output / name).parent.mkdir(parents=True, exist_ok=True)
                (output / name).write_bytes(data)
            for process in [start(content, output) for content in self.contents * 2]:
                finish(process)
            assert tree(output) in self.clean, "the site is a mixture"
        return "four builds at once, five times: always one whole site"

    def inputs(self) -> str:
        """The seconds that a build takes for each of the inputs most likely to stall one."""
        times = []
        for name, content in hard_inputs():
            file = self.root / "input.json"
            file.write_text(content, encoding="utf-8")
            began = time.monotonic()
            finish(start(file, self.root / "inputs"))
            times.append(f"\n  {time.monotonic() - began:5.1f} s  {name}")
        return "".join(times)


def hard_inputs() -> Iterator[tuple[str, str]]:
    line = "".join(f'var a{n}=function(b){{return b["key"]+"\\n"+{n}%10}};' for n in range(95_000))
    yield "5 MB minified line in a read", log(call("read", "app.min.js", output=line))
    yield "5 MB minified line in a prompt", log(text("Seen."), prompt=line)
    yield "5 MB minified line in an answer", log(text(line))
    yield "5 MB minified line in a diff", log(edit("app.min.js", f"-{line}\n+{line};"))
    yield "5 MB minified line as a command", log(call("run", line, output="Done."))
    yield "10,000 nested quotes", log(text("> " * 10_000 + "deep"))
    yield "3,000 nested lists", log(text("- " * 3_000 + "deep"))
    yield "100,000 nested brackets", log(text("[" * 50_000 + "(" * 50_000))
    yield "diff of 200,000 lines", log(edit("a.py", "\n".join(f"-old = {n}\n+new = {n}" for n in range(100_000))))
    old, new = ("\n".join(f"value = {n * step % 997}" for n in range(100_000)) for step in (3, 7))
    args = {"file_path": "a.py", "old_string": old, "new_string": new}
    yield "edit of 100,000 lines, with no diff given", log({"type": "tool-call", "tool_name": "Edit", "args": args})
    yield "unclosed Ruby strings", log(call("read", "a.rb", output='"#{' * 20_000 + "\\" * 20_000))
    traps = {"a.c": "int a(" * 300, "a.js": "/[" * 900, "a.html": "<a b='" * 300, "a.md": "[a](" * 450}
    yield (
        "lines on which lexers backtrack",
        log(*(call("read", name, output=f"{trap}\n" * 100) for name, trap in traps.items())),
    )
    near = ("a.", "a@", "password=", "://a:", "/home/", "token: ", "cookie:a=", "-----BEGIN PRIVATE KEY-----", "%41\\")
    yield "near secrets, 50,000 of each", log(text(" ".join(word * 50_000 for word in near)))
    yield "5,000 calls in one turn", log(*(call("run", f"make part-{n}", output=f"Made {n}.") for n in range(5_000)))
    turns = [(("user", f"Question {n}?"), ("assistant", f"Answer **{n}**.")) for n in range(5_000)]
    messages = [{"role": role, "content": words} for turn in turns for role, words in turn]
    yield "5,000 turns", json.dumps({"ssg": 1, "messages": messages})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("trials", nargs="*", default=["kills", "disk", "worker", "together", "inputs"])
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--disk", type=Path)
    args = parser.parse_args()
    if args.disk and shutil.disk_usage(args.disk).total > SMALL_DISK:
        parser.error(f"--disk gets filled, so its file system may hold at most {SMALL_DISK >> 20} MB")
    with tempfile.TemporaryDirectory() as root:
        os.environ["SSG_CACHE_DIR"] = str(Path(root, "cache"))
        trials = Trials(Path(root), args.kills, args.disk)
        for name in args.trials:
            print(f"{name}: {getattr(trials, name)()}", flush=True)


if __name__ == "__main__":
    main()

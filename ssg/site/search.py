"""The full-text search index, which Pagefind makes from a document for each listed transcript.

That document is kept in the site, as one of its page's files. So it comes and goes with the page, and a new index needs
no log to be read again. Pagefind holds all that it indexes in memory, so a large site's index is made in parts:
`pagefind/`, `pagefind/2/` and so on. `pagefind/parts.json` lists them for the search page.
"""

import gzip
import json
import shutil
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, suppress
from importlib.util import find_spec
from pathlib import Path

from ssg.errors import OutputError, SettingsError
from ssg.site.output import Stage
from ssg.system.files import writing
from ssg.urls import search_text_url

_FOLDER = "pagefind"
PART_BYTES = 4_000_000
"""Of documents in one part. Pagefind takes some forty times as much memory."""


def require_pagefind() -> None:
    """Say so before any work is done if Pagefind is not installed."""
    if not (find_spec("pagefind") and (find_spec("pagefind_bin") or find_spec("pagefind_bin_extended"))):
        raise SettingsError(
            '`search = true` needs Pagefind. Run `pip install "pagefind[bin]"` in the environment that has ssg, '
            "install ssg again with its `search` extra, or take the setting out."
        )


def packed(document: bytes) -> bytes:
    """A search document as the site keeps it."""
    return gzip.compress(document, 6, mtime=0)


def search_index(searched: Mapping[str, str], output: Path, stage: Stage) -> dict[str, str]:
    """Stage the index of these pages, and return the digests of its files by path.

    `searched` has the digest of each page's document, by the page's URL.
    """

    def documents() -> Iterator[tuple[str, bytes]]:
        for url, content in searched.items():
            staged = Path(stage.path(content))
            yield url, (staged if staged.exists() else output / search_text_url(url)).read_bytes()

    work = Path(stage.path("search"))
    with writing(output):
        _index(documents(), work)
        files = sorted(file for file in (work / _FOLDER).rglob("*") if file.is_file())
        return {file.relative_to(work).as_posix(): stage.put(file.read_bytes()) for file in files}


def replace_index(searched: Mapping[str, str], output: Path, swapping: AbstractContextManager[object]) -> None:
    """Index a site that builds may be changing, and swap its index for the new one within `swapping`."""
    from tempfile import TemporaryDirectory

    def documents() -> Iterator[tuple[str, bytes]]:
        for url in searched:
            with suppress(FileNotFoundError):  # A build has just removed the page.
                yield url, (output / search_text_url(url)).read_bytes()

    with writing(output), TemporaryDirectory(prefix="ssg-search-") as folder:
        work = Path(folder)
        _index(documents(), work)
        with swapping:
            if (output / _FOLDER).exists():
                shutil.move(output / _FOLDER, work / "old")
            if (work / _FOLDER).exists():
                shutil.move(work / _FOLDER, output / _FOLDER)


def _index(documents: Iterable[tuple[str, bytes]], work: Path) -> None:
    """Make `pagefind/` in `work` from packed documents, each with its URL. Without any, nothing is made."""
    count, size = 0, PART_BYTES
    for url, data in documents:
        if size >= PART_BYTES:
            count, size = count + 1, 0
        target = work / str(count) / url
        target.parent.mkdir(parents=True, exist_ok=True)
        size += target.write_bytes(gzip.decompress(data))
    if not count:
        return
    parts = ["", *(f"{number}/" for number in range(2, count + 1))]
    for number, part in enumerate(parts, 1):
        _run_pagefind(work / str(number))
        made = (work / str(number) / _FOLDER).rename(work / _FOLDER / part)
        if part:  # The first part has Pagefind's program for all.
            for file in (*made.glob("*.js"), *made.glob("*.css")):
                file.unlink()
    (work / _FOLDER / "parts.json").write_text(json.dumps(parts), encoding="utf-8")


def _run_pagefind(work: Path) -> None:
    """It runs in a folder of just the documents, where it finds no other page and no pagefind.toml."""
    import subprocess

    command = [sys.executable, "-P", "-m", "pagefind", "--site", ".", "--output-subdir", _FOLDER, "--silent"]
    run = subprocess.run(command, cwd=work, capture_output=True, encoding="utf-8", errors="replace", check=False)
    if run.returncode:
        said = " ".join((run.stderr or run.stdout).split())[-300:] or f"status {run.returncode}"
        raise OutputError(f"Pagefind failed, and the site is as it was: {said}")

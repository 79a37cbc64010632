"""The full-text search index, which Pagefind makes from a document for each listed transcript.

That document is kept in the site, as one of its page's files. So it comes and goes with the page, and a new index needs
no log to be read again.
"""

import gzip
import shutil
import sys
from collections.abc import Mapping
from contextlib import AbstractContextManager, suppress
from importlib.util import find_spec
from pathlib import Path

from ssg.errors import OutputError, SettingsError
from ssg.site.output import Stage
from ssg.system.files import writing
from ssg.urls import search_text_url

_FOLDER = "pagefind"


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
    work = Path(stage.path("search"))
    with writing(output):
        for url, content in searched.items():
            staged = Path(stage.path(content))
            _unpack(staged if staged.exists() else output / search_text_url(url), work / url)
        return {file.relative_to(work).as_posix(): stage.put(file.read_bytes()) for file in _indexed(work)}


def replace_index(searched: Mapping[str, str], output: Path, swapping: AbstractContextManager[object]) -> None:
    """Index a site that builds may be changing, and swap its index for the new one within `swapping`."""
    from tempfile import TemporaryDirectory

    with writing(output), TemporaryDirectory(prefix="ssg-search-") as folder:
        work = Path(folder, "site")
        for url in searched:
            with suppress(FileNotFoundError):  # A build has just removed the page.
                _unpack(output / search_text_url(url), work / url)
        made = work.exists() and _indexed(work)
        with swapping:
            if (output / _FOLDER).exists():
                shutil.move(output / _FOLDER, Path(folder, "old"))
            if made:
                shutil.move(work / _FOLDER, output / _FOLDER)


def _unpack(source: Path, target: Path) -> None:
    document = gzip.decompress(source.read_bytes())
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_bytes(document)


def _indexed(work: Path) -> list[Path]:
    """Pagefind runs in a folder of just the documents, where it finds no other page and no pagefind.toml."""
    import subprocess

    command = [sys.executable, "-P", "-m", "pagefind", "--site", ".", "--output-subdir", _FOLDER, "--silent"]
    run = subprocess.run(command, cwd=work, capture_output=True, encoding="utf-8", errors="replace", check=False)
    if run.returncode:
        said = " ".join((run.stderr or run.stdout).split())[-300:] or f"status {run.returncode}"
        raise OutputError(f"Pagefind failed, and the site is as it was: {said}")
    return sorted(file for file in (work / _FOLDER).rglob("*") if file.is_file())

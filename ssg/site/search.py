"""The full-text search index, which Pagefind makes from finished pages."""

import shutil
import sys
from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path

from ssg.errors import OutputError, SettingsError
from ssg.files import writing
from ssg.site.output import Stage


def require_pagefind() -> None:
    """Say so before any work is done if Pagefind is not installed."""
    if not (find_spec("pagefind") and (find_spec("pagefind_bin") or find_spec("pagefind_bin_extended"))):
        raise SettingsError(
            '`search = true` needs Pagefind. Run `pip install "pagefind[bin]"` in the environment that has ssg, '
            "install ssg again with its `search` extra, or take the setting out."
        )


def search_index(pages: Mapping[str, str], output: Path, stage: Stage) -> dict[str, str]:
    """Stage the index of `pages` (digests by path), and return its files in the same form.

    Pagefind sees a copy of just these pages, so nothing else in the output can reach the index.
    """
    import subprocess

    site = Path(stage.path("search"))
    with writing(output):
        for path, content in pages.items():
            staged = Path(stage.path(content))
            (site / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(staged if staged.exists() else output / path, site / path)
        # Run from that copy, it finds no pagefind.toml either.
        command = [sys.executable, "-P", "-m", "pagefind", "--site", ".", "--output-subdir", "pagefind", "--silent"]
        run = subprocess.run(command, cwd=site, capture_output=True, encoding="utf-8", errors="replace", check=False)
        if run.returncode:
            said = " ".join((run.stderr or run.stdout).split())[-300:] or f"status {run.returncode}"
            raise OutputError(f"Pagefind failed, and the site is as it was: {said}")
        files = sorted(file for file in (site / "pagefind").rglob("*") if file.is_file())
        return {file.relative_to(site).as_posix(): stage.put(file.read_bytes()) for file in files}

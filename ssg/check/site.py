"""Check a built site, one page on disk, or HTML in memory."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from ssg.check import safety
from ssg.check.files import Scan, is_page, scan_file, scan_page
from ssg.check.findings import Fault, Finding, rule_names
from ssg.check.links import Links, anchor_faults
from ssg.settings import RedactSettings

_BYTES_PER_WORKER = 3_000_000
"""With less HTML than this, a worker process takes longer to start than it saves."""
_BINARY = frozenset({".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif", ".ico", ".woff", ".woff2", ".ttf", ".otf"})
_DEFAULTS = RedactSettings()


@dataclass(frozen=True, slots=True)
class Report:
    pages: int
    findings: tuple[Finding, ...]

    @property
    def ok(self) -> bool:
        """A check of nothing does not pass."""
        return self.pages > 0 and not self.findings


def check(
    path: Path, *, skip: Iterable[str] = (), redact: RedactSettings = _DEFAULTS, base_url: str = "", jobs: int = 1
) -> Report:
    """Check the site in the folder `path`, or the page `path` with the stylesheets that it loads."""
    skipped = rule_names(skip)
    top = path.resolve()
    whole = top.is_dir()
    files = sorted(_files(top)) if whole else [top] if is_page(top) and top.is_file() else []
    pages = sum(map(is_page, files))
    if not pages:
        return Report(0, ())
    scans = dict(zip(files, _scan_all(files, skipped, redact, jobs), strict=True))

    def scan(file: Path) -> Scan:
        if file not in scans:
            scans[file] = scan_file(file, skipped | {"secret"}, redact)
        return scans[file]

    home = scans.get(top / "index.html", Scan()).canonical
    links = Links(top if whole else None, home[: home.rfind("/") + 1] or base_url, scan)
    findings: list[Finding] = []
    done: set[Path] = set()
    while files:
        for file in files:
            name = os.path.normpath(path / os.path.relpath(file, top))
            faults = [*scan(file).faults, *links.faults(file, scan(file))]
            findings.extend(_findings(Path(name).as_posix(), faults, skipped))
        done.update(files)
        files = [] if whole else sorted(file for file in links.assets - done if file.suffix.lower() == ".css")
    return Report(pages, tuple(findings))


def check_html(html: str, *, skip: Iterable[str] = (), redact: RedactSettings = _DEFAULTS) -> list[Finding]:
    """Check a page that is in no folder. Links to other files are not followed."""
    skipped = rule_names(skip)
    scan = scan_page(html, skipped, redact)
    faults = [*scan.faults, *safety.url_faults(scan.references)]
    for reference in scan.references:
        if reference.url.startswith("#"):
            faults.extend(anchor_faults(reference, reference.url[1:], scan))
    return _findings("page", faults, skipped)


def _findings(file: str, faults: Iterable[Fault], skip: frozenset[str]) -> list[Finding]:
    return sorted({Finding(file, *fault) for fault in faults if fault.rule not in skip})


def _files(root: Path) -> Iterator[Path]:
    """The pages and text files of a site. Pagefind's folder holds its own program, and an index of the pages."""
    for folder, folders, names in os.walk(root):
        if "pagefind-entry.json" in names:
            folders.clear()
            names[:] = [name for name in names if is_page(Path(name))]
        folders[:] = [name for name in folders if name != ".git"]
        files = (Path(folder, name) for name in names)
        yield from (file for file in files if file.suffix.lower() not in _BINARY and file.is_file())


def _scan_all(files: list[Path], skip: frozenset[str], redact: RedactSettings, jobs: int) -> list[Scan]:
    scan = partial(scan_file, skip=skip, redact=redact)
    workers = min(jobs, len(files), sum(file.stat().st_size for file in files) // _BYTES_PER_WORKER)
    if workers < 2:
        return list(map(scan, files))

    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    with ProcessPoolExecutor(workers, get_context("spawn")) as pool:
        return list(pool.map(scan, files, chunksize=max(1, len(files) // (workers * 16))))

"""Check a built site, one page on disk, or HTML in memory."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from ssg.check import safety
from ssg.check.files import Scan, is_page, scan_file, scan_page
from ssg.check.findings import Fault, Finding, rule_names
from ssg.check.links import Links
from ssg.check.passed import Passed
from ssg.settings import RedactSettings
from ssg.system.pool import Pool, process_count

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
    path: Path,
    *,
    skip: Iterable[str] = (),
    redact: RedactSettings = _DEFAULTS,
    base_url: str = "",
    jobs: int = 1,
    cached: bool = False,
) -> Report:
    """Check the site in the folder `path`, or the page `path` with the stylesheets that it loads.

    If `cached`, a file that passed before is not parsed again. The links between files are always followed.
    """
    skipped = rule_names(skip)
    top = path.resolve()
    whole = top.is_dir()
    files = sorted(_files(top)) if whole else [top] if is_page(top) and top.is_file() else []
    pages = sum(map(is_page, files))
    if not pages:
        return Report(0, ())
    passed = Passed(top, files, (sorted(skipped), redact)) if cached else None
    scans = passed.scans() if passed else {}
    scanner = partial(scan_file, skip=skipped, redact=redact)
    scans |= _scan_all([file for file in files if file not in scans], scanner, jobs)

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
            if faults := [*scan(file).faults, *links.faults(file, scan(file))]:
                name = os.path.normpath(path / os.path.relpath(file, top))
                findings.extend(_findings(Path(name).as_posix(), faults, skipped))
        done.update(files)
        files = [] if whole else sorted(file for file in links.assets - done if file.suffix.lower() == ".css")
    if passed and not findings:
        passed.save(scans)
    return Report(pages, tuple(findings))


def check_html(html: str, *, skip: Iterable[str] = (), redact: RedactSettings = _DEFAULTS) -> list[Finding]:
    """Check a page that is in no folder. Links to other files are not followed."""
    skipped = rule_names(skip)
    scan = scan_page(html, skipped, redact)
    return _findings("page", [*scan.faults, *safety.url_faults(scan.references), *scan.lost_anchors()], skipped)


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


def _scan_all(files: list[Path], scanner: Callable[[Path], Scan], jobs: int) -> dict[Path, Scan]:
    sizes = {file: file.stat().st_size for file in files}
    with Pool(process_count(list(sizes.values()), jobs), scanner) as pool:
        return dict(pool.run(_scan_with, files, sizes.__getitem__))


def _scan_with(scanner: Callable[[Path], Scan], file: Path) -> Scan:
    return scanner(file)

"""A build, top to bottom: see what changed, make those pages, settle the URLs, make the indexes, publish."""

import dataclasses
import sys
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from ssg import urls
from ssg.errors import Problem, UsageError, suggest
from ssg.readers import FORMATS, SOURCE_SUFFIXES
from ssg.redact import Finding, warm_up
from ssg.rendering import load_theme
from ssg.settings import Settings
from ssg.site.maker import Job, Maker, Recipe
from ssg.site.output import Output, Stage
from ssg.site.search import require_pagefind, search_index
from ssg.site.sources import Source, content_and_output, find_sources
from ssg.site.stamps import digest_of, name_digest
from ssg.site.state import Built, Part, Record, State, StateFile, code_version
from ssg.site.workers import Crew, process_count, rare_collections

LIVE_SECONDS = 600

Progress = Callable[[int, int], None]
"""Told how many of the sources that need building are done, and how many there are."""


@dataclass(frozen=True, slots=True)
class BuildResult:
    """What a build did. All text in it is redacted."""

    pages: tuple[str, ...]
    """The URL of each transcript's page, from the top of the site."""
    rebuilt: int
    """How many of them had to be made anew."""
    drafts: int
    """How many sources were held back as drafts."""
    problems: tuple[Problem, ...]
    findings: tuple[tuple[str, Finding], ...]
    """What redaction removed, and the images that it could not read, each with its source."""

    @property
    def ok(self) -> bool:
        """Whether there was no error. There may have been warnings."""
        return all(problem.severity != "error" for problem in self.problems)


def build(
    settings: Settings,
    *,
    all: bool = False,
    format: str = "",
    jobs: int | None = None,
    preview: bool = False,
    progress: Progress | None = None,
    on_wait: Callable[[], None] = lambda: None,
) -> BuildResult:
    """Bring `settings.output` up to date with `settings.content`, which is a folder or one log.

    A source that fails is a problem in the result. Whatever stops the whole build raises an `SsgError`.
    `on_wait` is called if another build is writing to the same folder.
    """
    return Builder(all=all, format=format, jobs=jobs, preview=preview).build(settings, progress, on_wait)


class _Keys(NamedTuple):
    """Digests of the code, settings and theme that a transcript's page depends on, and that the rest does."""

    pages: str
    site: str


class Builder:
    """Builds again and again, keeping the theme and what it knows of the site in memory.

    A preview shows drafts and live turns, has no search, and keeps the last good page of a source that fails. It
    takes its output folder to be its own: it neither locks it nor saves a cache for it.
    """

    def __init__(self, *, all: bool = False, format: str = "", jobs: int | None = None, preview: bool = False) -> None:
        self._all, self._format, self._jobs, self._preview = all, format.lower(), jobs, preview
        self._state: tuple[Path, State] | None = None
        self._maker: tuple[_Keys, Maker] | None = None
        self._last: _Run | None = None

    def build(
        self, settings: Settings, progress: Progress | None = None, on_wait: Callable[[], None] = lambda: None
    ) -> BuildResult:
        """As the function `build`."""
        ahead, self._last = self._last.ahead if self._last else {}, None
        content, output = content_and_output(settings)
        if self._preview:
            settings = replace(settings, search=False)
        if settings.search:
            require_pagefind()
        if self._format:
            _require_format(self._format)
        recipe = Recipe(settings, self._all, self._format, self._preview)
        theme = load_theme(settings.theme, settings.theme_options)
        # Pages only link to a theme's static files, so a change to one of those spares them.
        key = name_digest(repr((code_version(), theme.page_fingerprint, recipe, content.is_dir())))
        keys = _Keys(key, key + theme.fingerprint)
        if not self._maker or self._maker[0] != keys:
            self._maker = keys, Maker(recipe)
        file = None if self._preview else StateFile(output)
        if not self._state or self._state[0] != output:
            self._state = output, file.load() if file else State()
        maker, state = self._maker[1], self._state[1]

        with rare_collections():
            run = _Run(maker, keys, state, content, output)
            if not run.is_done():
                # Workers and the scanner take a while to start, so they go before the lock.
                with Crew(maker.recipe, process_count(run.stale, self._jobs)) as crew:
                    if run.stale:
                        warm_up()
                    with nullcontext() if self._preview else run.output.locked(on_wait), run.output.staging() as stage:
                        if not self._preview:  # Another build may have been here meanwhile.
                            run.look()
                        run.update(crew, stage, progress)
            if file:
                file.save(state)
            self._last = run if self._preview else None
            return run.result(ahead)

    def refresh(self, modified: Collection[Path]) -> bool:
        """In a preview, update just the pages of these logs, however large the site. True if there were any.

        This gets a growing log's page out early. A build must follow, for the indexes and all else.
        """
        with rare_collections():
            return self._last is not None and self._last.refresh(modified)


def _require_format(format: str) -> None:
    """Refuse a format that no reader has, once and not for every log."""
    if format not in FORMATS:
        raise UsageError(f"There is no format '{format}'. {suggest(format, FORMATS)}")


class _Run:
    """One look at the content and the output, and the work that follows from it."""

    def __init__(self, maker: Maker, keys: _Keys, state: State, content: Path, output: Path) -> None:
        self.maker, self.keys, self.state, self.content = maker, keys, state, content
        self.preview = maker.recipe.preview
        self.output = Output(output, state.stamps)
        self.rebuilt: dict[str, list[Built]] = {}
        self.ahead: dict[str, list[Built]] = {}
        """The pages that were made ahead of the next run."""
        self.problems: list[Problem] = []
        self.look()

    def look(self) -> None:
        """Find the sources, and those whose pages are not as they should be."""
        state, sources = self.state, find_sources(self.content, self.output.folder)
        # A folder that is moved out and linked back keeps the times of its files, yet they may no longer be read.
        self.links = name_digest(
            repr([source.name for source in sources if source.fault and Path(source.path).is_symlink()])
        )
        self.jobs = {sys.intern(name_digest(source.name)): self._job(source) for source in sources}
        unknown = Record()
        state.records = {name: state.records.get(name, unknown) for name in self.jobs}
        self.stale = [job for name, job in self.jobs.items() if not self._is_fresh(job, state.records[name])]

    def _job(self, source: Source) -> Job:
        live = self.preview and time.time() - source.modified < LIVE_SECONDS
        key = name_digest(f"{self.keys.pages} {self.links} {live} {source.has_settings} {source.fault}")
        return Job(source, sys.intern(key), live)

    def _is_fresh(self, job: Job, record: Record) -> bool:
        return (
            record.key == job.key
            and self.maker.inputs_hold(job.source, record)
            and all(self.output.holds(page.files) for page in record.pages)
        )

    def is_done(self) -> bool:
        """Whether the site is right as it stands."""
        return not (
            self.stale
            or self._misplaced()
            or not self._has(self.state.site, self._site_key())
            or not self._has(self.state.search, digest_of(code_version(), self._searched()))
            or not self.output.is_exactly(self._files())
        )

    def update(self, crew: Crew, stage: Stage, progress: Progress | None) -> None:
        """Stage all that is new, and only then touch the site: a build that stops early leaves it as it was."""
        state = self.state

        def done(job: Job, record: Record) -> None:
            self._keep(job, record)
            if progress:
                progress(len(self.rebuilt), len(self.stale))

        if progress and self.stale:
            progress(0, len(self.stale))
        crew.run(self.stale, self.maker, stage, done)
        self._settle_urls(stage)
        if not self._has(state.site, key := self._site_key()):
            state.site = self.maker.site([page.entry for page in self._pages()], key, stage)
        if not self._has(state.search, key := digest_of(code_version(), searched := self._searched())):
            state.search = Part(key, search_index(searched, self.output.folder, stage) if searched else {})
        self.problems += self.output.publish(self._files(), stage)

    def refresh(self, modified: Collection[Path]) -> bool:
        """Make the pages of these sources again, and put in place those that keep their URLs."""
        root = self.content.resolve() if self.content.is_dir() else self.content.resolve().parent
        names = [name_digest(path.relative_to(root).as_posix()) for path in modified if path.is_relative_to(root)]
        if len(names) < len(modified) or not self.jobs.keys() >= set(names):
            return False  # Settings may have changed too.
        self.maker.renderer.expect_repeats()
        with self.output.staging() as stage:
            for name in names:
                source, old = self.jobs[name].source, self.state.records[name].pages
                if len(old) != 1 or self.maker.inputs_hold(source, self.state.records[name]):
                    continue
                job = self._job(dataclasses.replace(source, modified=Path(source.path).stat().st_mtime))
                record = self.maker.make(job._replace(urls=(old[0].entry.url,)), stage)
                if [page.wish for page in record.pages] == [old[0].wish]:
                    self.output.move_in(record.pages[0].files, stage)
                    self.state.records[name], self.ahead[name] = record, record.pages
        return bool(self.ahead)

    def _keep(self, job: Job, record: Record) -> None:
        name = sys.intern(name_digest(job.source.name))
        self.rebuilt[name] = record.pages
        old = self.state.records[name]
        if self.preview and any(problem.severity == "error" for problem in record.problems):
            pages = [page for page in old.pages if self.output.holds(page.files)]
            record = replace(record, key="", pages=pages, has_slug=old.has_slug, findings=old.findings)
        self.state.records[name] = record

    def _settle_urls(self, stage: Stage) -> None:
        """A URL is known only once its log is redacted, so a page that cannot have its wish is made a second time."""
        for _ in range(3):
            if not (jobs := self._misplaced()):
                return
            for job in jobs:
                self._keep(job, self.maker.make(job, stage))
        # What is left keeps changing, or is a preview's last good page whose URL another has taken.
        while jobs := self._misplaced():
            for job in jobs:
                record = self.state.records[name_digest(job.source.name)]
                record.key = ""
                record.pages.clear()
                record.problems.append(Problem("has no settled URL yet. Build again.", severity="error"))

    def _misplaced(self) -> list[Job]:
        """The jobs that would give each page the URL that is its due. A slug counts for more than a file name."""
        records = sorted(self.state.records.items(), key=lambda item: not item[1].has_slug)
        due = iter(urls.assign([page.wish for _, record in records for page in record.pages]))
        jobs = []
        for name, record in records:
            own = tuple(next(due) for _ in record.pages)
            if own != tuple(page.entry.url for page in record.pages):
                jobs.append(self.jobs[name]._replace(urls=own))
        return jobs

    def _has(self, part: Part, key: str) -> bool:
        return part.key == key and self.output.holds(part.files)

    def _pages(self) -> list[Built]:
        return [page for record in self.state.records.values() for page in record.pages]

    def _site_key(self) -> str:
        return digest_of(self.keys.site, [page.entry for page in self._pages()])

    def _searched(self) -> dict[str, str]:
        pages = [page for page in self._pages() if not page.entry.unlisted] if self.maker.recipe.settings.search else []
        return {path: content for page in pages for path, content in page.files.items() if path.endswith(".html")}

    def _files(self) -> dict[str, str]:
        parts = (*self._pages(), self.state.site, self.state.search)
        return {path: content for part in parts for path, content in part.files.items()}

    def result(self, ahead: dict[str, list[Built]]) -> BuildResult:
        records = self.state.records.values()
        folder = self.content if self.content.is_dir() else self.content.parent
        problems = [
            dataclasses.replace(problem, file=str(folder / (problem.file or record.name)))
            for record in records
            for problem in (*record.problems, *_renamings(record))
        ]
        if not records:
            message = f"holds no logs ({', '.join(SOURCE_SUFFIXES)}). Copy some in, or run `ssg add` to find yours."
            problems.append(Problem(message, str(self.content)))
        prefix = str(folder / "_")[:-1]
        findings = [(prefix + record.name, finding) for record in records for finding in record.findings]
        published = self.output.stamps  # Not a page whose place a foreign file has.
        return BuildResult(
            pages=tuple(page.entry.url for page in self._pages() if page.entry.url in published),
            rebuilt=sum(page.entry.url in published for pages in (ahead | self.rebuilt).values() for page in pages),
            drafts=0 if self.preview else sum(record.draft for record in records),
            problems=(*problems, *self.problems),
            findings=(*findings, *(("settings", finding) for finding in self.state.site.findings)),
        )


def _renamings(record: Record) -> Iterator[Problem]:
    """A warning for each page that lost its URL to another source, or to the site itself."""
    for page in record.pages:
        if urls.fold(page.wish) != urls.fold(page.entry.url):
            owner = "the site itself" if urls.is_reserved(page.wish) else "another log"
            yield Problem(
                f"is published as {page.entry.url}, because {owner} has {page.wish}. "
                "To choose its name, rename it or set `slug` in a .toml file of the same name."
            )

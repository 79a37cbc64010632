"""A build: look at the sources and the site, plan, and apply the plan."""

import dataclasses
import sys
import time
from collections.abc import Callable, Collection
from contextlib import nullcontext, suppress
from functools import partial
from pathlib import Path
from threading import Lock

from msgspec.structs import replace

from ssg import gate
from ssg.errors import Problem, SettingsError, SsgError, UsageError, suggest
from ssg.gate.fingerprint import Fingerprint
from ssg.gate.inputs import are_unchanged, encodable
from ssg.gate.memory import Memory, Place
from ssg.readers import FORMATS
from ssg.rendering import load_theme
from ssg.settings import Settings, page_settings_file
from ssg.site.output import Output, Stage, content_and_output
from ssg.site.page_builder import BYTES_PER_PAGE, PageBuilder, Recipe
from ssg.site.plan import LISTS, SEARCH, Job, Keys, Plan, misplaced, plan, require_same_owners, searched_pages
from ssg.site.result import BuildResult, result_of
from ssg.site.search import replace_index, require_pagefind, search_index
from ssg.site.state import BuiltSource, SharedFiles, State, StateFile
from ssg.system.files import locked
from ssg.system.garbage import rare_collections
from ssg.system.pool import Pool, WorkerError, process_count
from ssg.system.stamps import name_digest
from ssg.system.version import code_version

LIVE_SECONDS = 600

Progress = Callable[[int, int], None]
"""Told how many of the sources that need building are done, and how many there are."""


def build(
    settings: Settings,
    *,
    all: bool = False,
    format: str = "",
    jobs: int | None = None,
    progress: Progress | None = None,
    on_wait: Callable[[], None] = lambda: None,
) -> BuildResult:
    """Bring `settings.output` up to date with `settings.content`, which is a folder or one log.

    A source that fails is a problem in the result. Whatever stops the whole build raises an `SsgError`.
    `on_wait` is called if another build is writing to the same folder.
    """
    return SiteBuilder(all=all, format=format, jobs=jobs).build(settings, progress, on_wait)


class SiteBuilder:
    """Builds again and again, keeping the theme and what it knows of the site in memory.

    A preview shows drafts and live turns, and keeps the last good page of a source that fails. It takes its output
    folder to be its own: it neither locks it nor saves a cache for it. Its builds make the search page, but leave the
    index to `index_search`.

    Given the `site`, it also leaves out what is remembered as withheld, as `ssg serve` and `ssg publish` do.
    """

    def __init__(
        self,
        *,
        all: bool = False,
        format: str = "",
        jobs: int | None = None,
        preview: bool = False,
        site: Place | None = None,
    ) -> None:
        self._place = site
        self._all, self._format, self._jobs, self._preview = all, format.lower(), jobs, preview
        self._site: _Site | None = None
        self._building, self._indexing = Lock(), Lock()
        self._to_index: tuple[Path, dict[str, str]] | None = None
        """The output folder and its search documents, as the last build of a preview left them."""
        self._indexed: tuple[Path, dict[str, str]] | None = None

    def build(
        self, settings: Settings, progress: Progress | None = None, on_wait: Callable[[], None] = lambda: None
    ) -> BuildResult:
        """As the function `build`."""
        with self._building:
            return self._build(settings, progress, on_wait)

    def index_search(self) -> bool:
        """Bring a preview's search index up to date with its last finished build. True if the index changed.

        Call it after each `build`, from any thread. Builds and refreshes go on meanwhile, and wait only while one
        folder is swapped for another. It returns at once if no searched text has changed, and removes the index if
        `search` is off. Calls take turns, and a build that ends during one needs another. If Pagefind is missing or
        fails, it raises an `SsgError` and leaves the index as it was.
        """
        with self._indexing:
            due = self._to_index
            if due is None or due == (self._indexed or (due[0], {})):
                return False
            output, searched = due
            if searched:
                require_pagefind()
            replace_index(searched, output, self._building)
            self._indexed = due
            return True

    def _build(self, settings: Settings, progress: Progress | None, on_wait: Callable[[], None]) -> BuildResult:
        content, output = content_and_output(settings)
        indexes = settings.search and not self._preview
        if indexes:
            require_pagefind()
        if self._format and self._format not in FORMATS:  # Once, and not for every log.
            raise UsageError(f"There is no format '{self._format}'. {suggest(self._format, FORMATS)}")
        recipe = Recipe(settings, self._all, self._format, self._preview, self._place)
        theme = load_theme(settings.theme, settings.theme_options)
        # Pages only link to a theme's static files, so a change to one of those spares them.
        key = name_digest(repr((code_version(), theme.page_fingerprint, recipe._replace(site=None), content.is_dir())))
        keys = Keys(key, key + theme.fingerprint, code_version() if indexes else "")
        file = None if self._preview else StateFile(output)
        last = self._site
        if last and last.output.folder == output:
            state = last.state
        elif file:
            state = file.load()
        else:
            state = State()
        page_builder = last.page_builder if last and last.keys == keys else PageBuilder(recipe)
        self._site = site = _Site(page_builder, keys, state, output)
        site.rebuilt = last.refreshed if last else set()
        in_the_way: list[Problem] = []

        with rare_collections():
            due = site.look()
            if due.has_work or not site.output.is_exactly(due.files):
                with locked(output, on_wait) if file else nullcontext(), site.output.staging() as stage:
                    if file:  # Another build may have been here meanwhile.
                        due = site.look()
                    processes = process_count(list(map(_weight, due.stale)), self._jobs)
                    with Pool(processes, page_builder, self._jobs) as pool:
                        in_the_way = site.apply(due, pool, stage, progress)
            if file:
                file.save(state)
            else:
                self._to_index = output, searched_pages(state.pages() if settings.search else ())
            site.is_built = True
            return result_of(state, site.page_builder, site.rebuilt, site.output.removed, in_the_way)

    def refresh(self, modified: Collection[Path]) -> bool:
        """In a preview, update just the pages of these logs, however large the site. True if there were any.

        This gets a growing log's page out early. A build must follow, for the indexes and all else.
        """
        with rare_collections():
            return bool(self._preview and self._site and self._site.is_built and self._site.refresh(modified))

    def sources(self) -> list[tuple[gate.Source, tuple[str, ...]]]:
        """Each source of the last build, with the URLs of its pages."""
        if not (site := self._site):
            return []
        built = site.state.sources
        return [(job.source, tuple(page.entry.url for page in built[name].pages)) for name, job in site.jobs.items()]

    def withholding(self) -> list[tuple[gate.Source, Fingerprint]]:
        """The conversations of the last build of which the memory or the site withholds anything."""
        if not (site := self._site):
            return []
        pairs = ((job.source, site.state.sources[name]) for name, job in site.jobs.items())
        return [
            (source, it) for source, built in pairs if site.page_builder.withholds(built) for it in built.fingerprints
        ]

    def still_withheld(self) -> dict[str, str]:
        """For each source of the last build that lacks something only because of the memory, what that is."""
        sources = self._site.state.sources.values() if self._site else ()
        return {source.name: source.still_withheld for source in sources if source.still_withheld}


class _Site:
    """The content and the output during one build."""

    def __init__(self, page_builder: PageBuilder, keys: Keys, state: State, output: Path) -> None:
        self.page_builder, self.keys, self.state = page_builder, keys, state
        self.output = Output(output, state.stamps)
        self.is_built = False
        self.rebuilt: set[str] = set()
        self.refreshed: set[str] = set()
        """The sources whose pages were made ahead of the next build."""

    def look(self) -> Plan:
        """Find the sources, see which files are as they were left, and plan."""
        state, root, content = self.state, self.page_builder.root, Path(self.page_builder.recipe.settings.content)
        sources = gate.find_sources(root, self.output.folder) if root else [gate.lone_source(content)]
        # A folder that is moved out and linked back keeps the times of its files, yet they may no longer be read.
        links = [it.name for it in sources if it.fault and Path(it.path).is_symlink()]
        self._barred = name_digest(repr((links, sources[0].held_back if sources else ())))
        self.jobs = {_id(source.name): self._job(source) for source in sources}
        unknown = BuiltSource()
        state.sources = {name: state.sources.get(name, unknown) for name in self.jobs}
        memory = self.page_builder.memory()
        if memory and root:  # Before any page is made, as one log's settings hold for its forks.
            memory.look_around(page_settings_file(Path(it.path)) for it in sources if it.has_settings)
        self._intact = {name for name, job in self.jobs.items() if self._is_intact(job, state.sources[name], memory)}
        self._intact |= {
            name for name, part in ((LISTS, state.lists), (SEARCH, state.search)) if self.output.has(part.files)
        }
        return plan(self.jobs, state, self._intact, self.keys)

    def apply(self, due: Plan, pool: Pool[PageBuilder], stage: Stage, progress: Progress | None) -> list[Problem]:
        """Stage all that is new, and only then touch the site: a build that stops early leaves it as it was."""
        state = self.state
        if due.stale or due.misplaced:
            before = dict(state.sources)
            self._make(due.stale, pool, stage, progress)
            self._settle_urls(stage)
            if not self.page_builder.recipe.preview:
                require_same_owners(before, state.sources)
            due = plan(self.jobs, state, self._intact, self.keys)
        if due.lists:
            entries = [page.entry for page in state.pages()]
            state.lists = self.page_builder.shared_files(
                entries, due.lists, self.keys.pages, stage, state.lists, self.output
            )
        if due.search:
            files = search_index(due.searched, self.output.folder, stage) if due.searched else {}
            state.search = SharedFiles(due.search, files)
        return self.output.publish(plan(self.jobs, state, self._intact, self.keys).files, stage)

    def refresh(self, modified: Collection[Path]) -> bool:
        """Make the pages of these sources again, and put in place those that keep their URLs."""
        root = (self.page_builder.root or Path(self.page_builder.recipe.settings.content)).resolve()
        root = root if self.page_builder.root else root.parent
        names = [_id(path.relative_to(root).as_posix()) for path in modified if path.is_relative_to(root)]
        if len(names) < len(modified) or not self.jobs.keys() >= set(names):
            return False  # Settings may have changed too.
        with self.output.staging() as stage:
            for name in names:
                source, old = self.jobs[name].source, self.state.sources[name]
                if len(old.pages) != 1 or are_unchanged(old.inputs, source.path, self.page_builder.root):
                    continue
                job = self._job(dataclasses.replace(source, modified=Path(source.path).stat().st_mtime))
                new = self.page_builder.make(job._replace(urls=(old.pages[0].entry.url,)), stage)
                if [page.wanted_url for page in new.pages] == [old.pages[0].wanted_url]:
                    self.output.move_in(new.pages[0].files, stage)
                    self.state.sources[name] = new
                    self.refreshed.add(name)
        return bool(self.refreshed)

    def _job(self, source: gate.Source) -> Job:
        live = self.page_builder.recipe.preview and time.time() - source.modified < LIVE_SECONDS
        key = name_digest(f"{self.keys.pages} {self._barred} {live} {source.has_settings} {source.fault}")
        return Job(source, sys.intern(key), live)

    def _is_intact(self, job: Job, built: BuiltSource, memory: Memory | None) -> bool:
        return (
            built.key == job.key
            and are_unchanged(built.inputs, job.source.path, self.page_builder.root)
            and all(self.output.has(page.files) for page in built.pages)
            and self._agrees_with(memory, built)
        )

    def _agrees_with(self, memory: Memory | None, built: BuiltSource) -> bool:
        if not memory:
            return not built.still_withheld
        answers = (memory.recall(fingerprint).everything for fingerprint in built.fingerprints)
        with suppress(SettingsError):  # It is told when the source is made again.
            return built.remembered == self.page_builder.digest_of_memory(answers)
        return False

    def _make(self, jobs: list[Job], pool: Pool[PageBuilder], stage: Stage, progress: Progress | None) -> None:
        if progress and jobs:
            progress(0, len(jobs))
        make = partial(PageBuilder.make, stage=stage)
        try:
            for done, (job, built) in enumerate(pool.run(make, jobs, _weight, partial(make, pool=pool)), 1):
                self._keep(job, built)
                if progress:
                    progress(done, len(jobs))
        except WorkerError as error:
            name = gate.clear_message(encodable(error.jobs[0].source.name), self.page_builder.recipe.settings)
            raise SsgError(
                f"a worker process ended while building {name}"
                f"{' and others' if error.jobs[1:] else ''}, perhaps for lack of memory. "
                "The site is as it was. Build again, or try --jobs 1."
            ) from error

    def _keep(self, job: Job, built: BuiltSource) -> None:
        name = _id(job.source.name)
        if built.pages:
            self.rebuilt.add(name)
        old = self.state.sources[name]
        if self.page_builder.recipe.preview and any(problem.severity == "error" for problem in built.problems):
            pages = [page for page in old.pages if self.output.has(page.files)]
            built = replace(built, key="", pages=pages, has_slug=old.has_slug, findings=old.findings)
        self.state.sources[name] = built

    def _settle_urls(self, stage: Stage) -> None:
        for _ in range(3):
            if not (jobs := misplaced(self.jobs, self.state.sources)):
                return
            for job in jobs:
                self._keep(job, self.page_builder.make(job, stage))
        # What is left keeps changing, or is a preview's last good page whose URL another has taken.
        while jobs := misplaced(self.jobs, self.state.sources):
            for job in jobs:
                built = self.state.sources[_id(job.source.name)]
                built.key = ""
                built.pages.clear()
                built.problems.append(Problem("has no settled URL yet. Build again.", severity="error"))


def _id(name: str) -> str:
    """A source's name may be a secret, so the state knows it by a digest."""
    return sys.intern(name_digest(name))


def _weight(job: Job) -> int:
    return job.source.size + BYTES_PER_PAGE

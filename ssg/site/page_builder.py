"""Taking one source through the gate and the renderer, into the staging folder."""

import dataclasses
from collections.abc import Iterable, Iterator
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import msgspec

from ssg.errors import Problem, SettingsError, SourceError, SsgError, UnknownFormatError, UsageError
from ssg.gate import Cleared, Finding, OpenLog, public_settings
from ssg.gate.exclusions import NOTHING, Exclusions
from ssg.gate.memory import Memory, Place
from ssg.lists.entry import IndexEntry
from ssg.rendering import load_theme
from ssg.settings import Settings
from ssg.site.output import Output, Stage
from ssg.site.plan import Job
from ssg.site.search import packed
from ssg.site.state import BuiltPage, BuiltSource, SharedFiles
from ssg.system.files import writing
from ssg.system.pool import Pool
from ssg.system.stamps import digest_of
from ssg.urls import Numbering, search_text_url

if TYPE_CHECKING:
    from ssg.lists.page import IndexPage
    from ssg.rendering import Renderer

BYTES_PER_PAGE = 30_000
"""What any page costs, as a size of log."""


class Recipe(NamedTuple):
    """What holds for every source of a build."""

    settings: Settings
    all: bool
    format: str
    preview: bool
    site: Place | None = None
    """With this, what is remembered as withheld is left out too."""


class _Placed(NamedTuple):
    """A conversation under the URL that it gets."""

    cleared: Cleared
    wanted_url: str


class PageBuilder:
    """Makes pages by one recipe. Each process of a build has one, and a preview keeps its own."""

    def __init__(self, recipe: Recipe) -> None:
        self.recipe = recipe
        content = Path(recipe.settings.content)
        self.root = content if content.is_dir() else None
        self._renderers: dict[str, Renderer] = {}

    def __reduce__(self) -> tuple[object, ...]:
        """A worker is sent just the recipe."""
        return PageBuilder, (self.recipe,)

    @cached_property
    def public(self) -> tuple[Settings, tuple[Finding, ...]]:
        return public_settings(self.recipe.settings)

    @property
    def renderer(self) -> "Renderer":
        return self._renderer_with(self.public[0].theme_options)

    def _renderer_with(self, options: dict[str, Any]) -> "Renderer":
        """A page that hides a string which the theme's options hold has options of its own."""
        from ssg.rendering import Renderer

        if (key := repr(options)) not in self._renderers:
            self._renderers[key] = Renderer(load_theme(self.recipe.settings.theme, options), self.public[0])
        return self._renderers[key]

    def memory(self) -> Memory | None:
        """A new one each time, since a preview lasts. A folder's own copies are its sources, and need no search."""
        return self.recipe.site and Memory(None if self.root else self.recipe.site)

    def withholds(self, built: BuiltSource) -> bool:
        """Whether the site's settings or the memory left anything out of it."""
        if_none = digest_of([NOTHING for _ in built.fingerprints])
        return bool(Exclusions.of(self.recipe.settings)) or built.remembered != if_none

    def digest_of_memory(self, answers: Iterable[Exclusions]) -> str:
        """What the site's own settings say is in the recipe already."""
        of_site = Exclusions.of(self.recipe.settings)
        return digest_of([answer - of_site for answer in answers])

    def make(self, job: Job, stage: Stage, pool: "Pool[PageBuilder] | None" = None) -> BuiltSource:
        """The pages of one source. Its faults are in the result; those of the theme or the output are raised.

        The source is read and cleared here, once and in order. A `pool` helps to render its conversations.
        """
        settings, format, memory = self.public[0], self.recipe.format, self.memory()
        log = OpenLog(job.source, settings, root=self.root, format=format, live=job.live, memory=memory)
        try:
            return self._pages(log, job, stage, pool)
        except UnknownFormatError as error:
            name, problems = log.conclude(
                dataclasses.replace(error.problem, severity="warning" if self.root else "error")
            )
            stamps = log.inputs.stamps
            return BuiltSource("" if stamps is None else job.key, name, stamps or {}, problems=problems)
        except (SourceError, SettingsError, UsageError) as error:
            problem = error.problem
        except SsgError:
            raise
        except Exception as error:  # Its text may quote the log, so only its kind is told.
            message = f"could not be built: {type(error).__name__} in ssg. `ssg page` on this log shows more."
            problem = Problem(message, severity="error")
        name, problems = log.conclude(problem)
        return BuiltSource(name=name, problems=problems)  # With no key, as the cause may lie outside the file.

    def shared_files(
        self, entries: list[IndexEntry], key: str, page_key: str, stage: Stage, last: SharedFiles, output: Output
    ) -> SharedFiles:
        """The lists and the theme's files. A list's page that is in `output` as `last` has it is not made again."""
        from ssg.lists.columns import unknown_columns

        made = SharedFiles(key, findings=list(self.public[1]))
        made.problems += unknown_columns(self.recipe.settings.columns, entries)

        def is_current(page: "IndexPage") -> bool:
            url = page.url
            made.made_from[url] = digest_of(page_key, page)
            if made.made_from[url] == last.made_from.get(url) and output.has({url: last.files[url]}):
                made.files[url] = last.files[url]
            return url in made.files

        made.files.update(self._put(self.renderer.site(entries, is_current), stage))
        return made

    def _pages(self, log: OpenLog, job: Job, stage: Stage, pool: "Pool[PageBuilder] | None") -> BuiltSource:
        findings: list[Finding] = []

        def placed() -> Iterator[_Placed]:
            numbering, due = Numbering(), iter(job.urls)
            for cleared in log.for_site(everything=self.recipe.all, drafts=self.recipe.preview):
                wanted = numbering.unique(cleared.page.url) if log.several else cleared.page.url
                findings.extend(cleared.findings)
                yield _Placed(cleared.at(next(due, wanted)), wanted)

        def weight(page: _Placed) -> int:
            """A lone conversation weighs nothing, so that it is never copied to another process."""
            return BYTES_PER_PAGE + len(msgspec.json.encode(page.cleared.transcript)) if log.several else 0

        render = partial(PageBuilder._page, stage=stage)
        pages = pool.map(render, placed(), weight) if pool else [render(self, page) for page in placed()]
        (name, problems), stamps = log.conclude(), log.inputs.stamps
        key = "" if stamps is None else job.key
        is_draft = log.own.draft or log.still_withheld.draft
        built = BuiltSource(key, name, stamps or {}, pages, problems, findings, is_draft, bool(log.own.slug), log.turns)
        if log.memory:
            built.fingerprints = [fingerprint for fingerprint, _ in log.recalled]
            built.remembered = self.digest_of_memory(answer for _, answer in log.recalled)
            built.still_withheld = log.still_withheld.in_words()
        return built

    def _page(self, page: _Placed, stage: Stage) -> BuiltPage:
        from ssg.group import document

        whole = document(page.cleared)
        renderer = self._renderer_with(page.cleared.settings.theme_options)
        entry, files = renderer.entry(whole), self._put(renderer.transcript(whole), stage)
        if self.recipe.settings.search and not entry.unlisted:
            text = packed(self.renderer.search_document(whole, entry))
            files |= self._put([(search_text_url(entry.url), text)], stage)
        return BuiltPage(page.wanted_url, entry, files)

    def _put(self, files: Iterable[tuple[str, bytes]], stage: Stage) -> dict[str, str]:
        with writing(self.recipe.settings.output):
            return {path: stage.put(data) for path, data in files}

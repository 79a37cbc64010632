"""The site as the watch server shows it: built into a folder of its own, again and again."""

import dataclasses
import secrets
import threading
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from itertools import count, takewhile
from pathlib import Path

from msgspec.structs import replace

from ssg.errors import Problem, SsgError
from ssg.rendering import Renderer, Theme, load_theme
from ssg.rendering.theme import SHIPPED, options_for, themes_in
from ssg.serve.addresses import Addresses, renamed
from ssg.settings import Settings
from ssg.site import BuildResult, SiteBuilder
from ssg.site.builder import Progress
from ssg.urls import part_url


@dataclass(frozen=True, slots=True)
class Snapshot:
    """How things stand after a build."""

    version: str = ""
    """New whenever a page may have changed."""
    styles: str = ""
    """New whenever the theme's files have."""
    static: str = ""
    """New whenever its images, fonts or scripts have."""
    search: str = ""
    """New whenever the search index is."""
    problems: tuple[Problem, ...] = ()
    """The newest first."""
    theme: str = ""
    themes: tuple[str, ...] = ()
    result: BuildResult | None = None
    """None if the build stopped short."""
    addresses: Addresses = dataclasses.field(default_factory=Addresses)


class Preview:
    """Keeps the last good pages whatever goes wrong. `load` reads the settings anew."""

    def __init__(self, load: Callable[[], Settings], builder: SiteBuilder, folder: Path, config: Path) -> None:
        self._load, self._builder = load, builder
        self.folder, self.config = folder, config
        self.settings = load()
        self.theme: Theme = load_theme(self.settings.theme, self.settings.theme_options, named_in=config)
        self.chosen = ""
        """The theme picked in a browser, which holds until the settings name another."""
        self.snapshot = Snapshot()
        self.busy = threading.Lock()
        """Held by whoever takes logs through the gate."""
        self.renames: dict[Path, Path] = {}
        """Where each copy went that the review mode gave another name."""
        self._named_theme = self.settings.theme
        self._renamed_log: Path | None = None
        self._search_faults: list[Problem] = []
        self._checked_theme: tuple[str, list[Problem]] = "", []
        self._gallery: tuple[str, str] = "", ""

    def refresh(self, modified: Collection[Path]) -> bool:
        """Update the pages of logs that were written to, ahead of the rebuild, which reports any fault. True if any."""
        with self.busy, suppress(SsgError, OSError):
            if self._builder.refresh(modified):
                self.snapshot = dataclasses.replace(self.snapshot, version=secrets.token_hex(8))
                return True
        return False

    def rebuild(self, progress: Progress | None = None) -> Snapshot:
        """Bring the folder up to date."""
        result = None
        themes = {name: str(folder) for name, folder in (themes_in(SHIPPED) | themes_in(self.own_themes)).items()}
        with self.busy:
            try:
                self.settings = self._following_log(self._load())
                themes[Path(self.settings.theme).resolve().name] = self.settings.theme
                self.settings = self._in_chosen_theme(self.settings, themes)
                self.theme = load_theme(self.settings.theme, self.settings.theme_options, named_in=self.config)
                result = self._builder.build(replace(self.settings, output=str(self.folder)), progress)
                problems = [*dict.fromkeys(result.problems), *self._template_faults(), *self._search_faults]
            except SsgError as error:
                problems = [error.problem]
            except OSError as error:  # A file that went away while it was being looked at. The next event tries again.
                problems = [Problem(error.strerror or str(error), str(error.filename or ""), severity="error")]
            before = self.snapshot
            ages = {problem: age for age, problem in enumerate(before.problems)}
            self.snapshot = Snapshot(
                version=secrets.token_hex(8),
                styles=self.theme.fingerprint if result else before.styles,
                static=self.theme.static_fingerprint if result else before.static,
                search=before.search,
                problems=tuple(sorted(problems, key=lambda problem: ages.get(problem, -1))),
                theme=self.chosen or self.theme.name,
                themes=tuple(themes),
                result=result,
                addresses=Addresses(self._builder.sources(), before.addresses, self.renames)
                if result
                else before.addresses,
            )
        return self.snapshot

    def index_search(self, report: Callable[[Problem], None]) -> bool:
        """Bring the search index up to date, from any thread. True if that, or what is wrong with it, has changed."""
        try:
            changed, faults = self._builder.index_search(), []
        except SsgError as error:
            changed, faults = False, [dataclasses.replace(error.problem, severity="warning")]
        if not changed and faults == self._search_faults:
            return False
        for fault in faults:
            report(fault)
        with self.busy:
            others = (problem for problem in self.snapshot.problems if problem not in self._search_faults)
            version = secrets.token_hex(8)
            self.snapshot = dataclasses.replace(
                self.snapshot, version=version, search=version, problems=(*faults, *others)
            )
            self._search_faults = faults
        return True

    def read(self, name: str) -> bytes | None:
        """A file of the site, whole: a build replaces files, and never writes into them."""
        folder = self.folder.resolve()
        with suppress(OSError, ValueError):
            file = (folder / name).resolve()
            if file.is_relative_to(folder) and not file.relative_to(folder).as_posix().startswith("."):
                return file.read_bytes()
        return None

    def parts(self, url: str) -> list[str]:
        """The URLs of a transcript's pages, given the first."""
        urls = (part_url(url, number) for number in count(1))
        return list(takewhile(lambda part: (self.folder / part).is_file(), urls))

    def only_page(self) -> str:
        """The URL of the page, if just one log with one conversation is served."""
        urls = self.snapshot.addresses.origins
        return next(iter(urls)) if len(urls) == 1 and Path(self.settings.content).is_file() else ""

    @property
    def own_themes(self) -> Path:
        """Where the site keeps themes of its own."""
        return self.config.parent / "themes"

    def gallery(self) -> tuple[str, Problem | None]:
        """The gallery in the current theme; or, if that fails, the last good one and the fault."""
        version = self.snapshot.version
        if self._gallery[0] != version:
            try:
                self._gallery = version, Renderer(self.theme, self.settings).gallery(root="../")
            except SsgError as error:
                return self._gallery[1], error.problem
        return self._gallery[1], None

    def _template_faults(self) -> list[Problem]:
        if self._checked_theme[0] != self.theme.page_fingerprint:
            self._checked_theme = self.theme.page_fingerprint, Renderer(self.theme, self.settings).template_faults()
        return self._checked_theme[1]

    def _following_log(self, settings: Settings) -> Settings:
        """Where one log is served, keep to it when it is renamed."""
        for source in self.snapshot.addresses.sources[:1]:
            if Path(source.path) == Path(self.settings.content):
                self._renamed_log = (
                    self.renames.get(Path(source.path).resolve()) or renamed(source) or self._renamed_log
                )
        is_gone = self._renamed_log and self._renamed_log.exists() and not Path(settings.content).exists()
        return replace(settings, content=str(self._renamed_log)) if is_gone else settings

    def _in_chosen_theme(self, settings: Settings, themes: dict[str, str]) -> Settings:
        if settings.theme != self._named_theme or self.chosen not in themes:
            self._named_theme, self.chosen = settings.theme, ""
        if themes.get(self.chosen, settings.theme) == settings.theme:
            return settings
        options = options_for(themes[self.chosen], settings.theme_options, written_for=settings.theme)
        return replace(settings, theme=themes[self.chosen], theme_options=options)

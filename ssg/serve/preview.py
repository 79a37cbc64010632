"""The site as the watch server shows it: built into a folder of its own, again and again."""

import dataclasses
import secrets
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from ssg.errors import Problem, SsgError
from ssg.rendering import Renderer, Theme, load_theme
from ssg.rendering.theme import SHIPPED, themes_in
from ssg.settings import Settings
from ssg.site import Builder, BuildResult
from ssg.site.builder import Progress


@dataclass(frozen=True, slots=True)
class Snapshot:
    """How things stand after a build."""

    version: str
    """New whenever a page may have changed."""
    styles: str
    """New whenever the theme's files have."""
    problems: tuple[Problem, ...]
    theme: str
    themes: tuple[str, ...]
    result: BuildResult | None
    """None if the build stopped short."""


class Preview:
    """Keeps the last good pages whatever goes wrong. `load` reads the settings anew."""

    def __init__(self, load: Callable[[], Settings], builder: Builder, folder: Path, config: Path) -> None:
        self._load, self._builder = load, builder
        self.folder, self.config = folder, config
        self.settings = load()
        self.theme: Theme = load_theme(self.settings.theme, self.settings.theme_options)
        self.chosen = ""
        """The theme picked in a browser, which wins over the settings."""
        self.snapshot = Snapshot("", "", (), "", (), None)
        self._gallery: tuple[str, str] = "", ""

    def refresh(self, modified: Collection[Path]) -> bool:
        """Update the pages of logs that were written to, ahead of the rebuild, which reports any fault. True if any."""
        with suppress(SsgError, OSError):
            if self._builder.refresh(modified):
                self.snapshot = dataclasses.replace(self.snapshot, version=secrets.token_hex(8))
                return True
        return False

    def rebuild(self, progress: Progress | None = None) -> Snapshot:
        """Bring the folder up to date."""
        result = None
        themes = {name: str(folder) for name, folder in (themes_in(SHIPPED) | themes_in(self.own_themes)).items()}
        try:
            self.settings = self._load()
            own = Path(self.settings.theme).resolve().name
            themes[own] = self.settings.theme
            if self.chosen != own and self.chosen in themes:
                known = load_theme(themes[self.chosen]).options
                options = {key: value for key, value in self.settings.theme_options.items() if key in known}
                self.settings = replace(self.settings, theme=themes[self.chosen], theme_options=options)
            self.theme = load_theme(self.settings.theme, self.settings.theme_options)
            result = self._builder.build(replace(self.settings, output=str(self.folder)), progress)
            problems = tuple(dict.fromkeys(result.problems))
        except SsgError as error:
            problems = (error.problem,)
        except OSError as error:  # A file that went away while it was being looked at. The next event tries again.
            problems = (Problem(error.strerror or str(error), str(error.filename or ""), severity="error"),)
        self.snapshot = Snapshot(
            secrets.token_hex(8),
            self.theme.fingerprint,
            problems,
            self.chosen or self.theme.name,
            tuple(themes),
            result,
        )
        return self.snapshot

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

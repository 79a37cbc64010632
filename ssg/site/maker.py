"""Taking one source through every stage: read, redact, render, and into the staging folder."""

# ruff: noqa: PTH100, PTH118, PTH122
# Paths are strings here: each build handles thousands, and pathlib would take longer than the disk.

import dataclasses
import os
import sys
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ssg.errors import Problem, SettingsError, SourceError, SsgError, UnknownFormatError, UsageError
from ssg.gate import Cleared
from ssg.gate.clearing import clear, is_chosen, public_settings
from ssg.model import Transcript
from ssg.readers import read
from ssg.redact import Finding, redact
from ssg.rendering import Entry, load_theme
from ssg.settings import PageSettings, Settings, for_page, load_page_settings, page_settings_file
from ssg.site.output import Stage, writing
from ssg.site.sources import Source
from ssg.site.stamps import Stamp, is_inside
from ssg.site.state import Built, Part, Record
from ssg.urls import Numbering

if TYPE_CHECKING:
    from ssg.readers import Reading
    from ssg.rendering import Renderer

_MASK = "\ue000"


class Recipe(NamedTuple):
    """What holds for every source of a build."""

    settings: Settings
    all: bool
    format: str
    preview: bool


class Job(NamedTuple):
    """One source to be made into pages."""

    source: Source
    key: str
    live: bool
    urls: tuple[str, ...] = ()
    """The URLs that its pages must take, where they cannot have those they ask for."""


class Maker:
    """Makes pages by one recipe. Each process of a build has one, and a preview keeps its own."""

    def __init__(self, recipe: Recipe) -> None:
        self.recipe = recipe
        content = Path(recipe.settings.content)
        self.root = content if content.is_dir() else None

    @cached_property
    def public(self) -> tuple[Settings, tuple[Finding, ...]]:
        return public_settings(self.recipe.settings)

    @cached_property
    def renderer(self) -> "Renderer":
        from ssg.rendering import Renderer

        settings = self.recipe.settings
        return Renderer(load_theme(settings.theme, settings.theme_options), self.public[0])

    def make(self, job: Job, stage: Stage) -> Record:
        """The record of one source. Its faults are in the record; those of the theme or the output are raised."""
        return _Attempt(self, job, stage).run()

    def site(self, entries: list[Entry], key: str, stage: Stage) -> Part:
        """The index pages and the theme's files."""
        return Part(key, self.put(self.renderer.site(entries), stage), list(self.public[1]))

    def put(self, files: Iterable[tuple[str, bytes]], stage: Stage) -> dict[str, str]:
        with writing(self.recipe.settings.output):
            return {path: stage.put(data) for path, data in files}

    def inputs_hold(self, source: Source, record: Record) -> bool:
        """Whether all that was read for `record` is as it was."""
        folder, name = os.path.split(source.path)
        own, root = _own_name(name), str(self.root or folder or ".")
        return all(
            stamp.holds(os.path.join(folder, masked.replace(_MASK, own)), root=root)
            if masked
            else stamp.holds(source.path)
            for masked, stamp in record.inputs.items()
        )


def _own_name(name: str) -> str:
    """The part of a log's name that its settings file and its subagents' folder share."""
    return os.path.splitext(name[:-4] if name.lower().endswith(".zst") else name)[0]


class _Attempt:
    """The making of one record."""

    def __init__(self, maker: Maker, job: Job, stage: Stage) -> None:
        self.maker, self.job, self.stage = maker, job, stage
        self.path = Path(job.source.path)
        self.name = _encodable(job.source.name)
        self.own = PageSettings()
        self.record = Record(job.key)
        self.numbering = Numbering()
        self.matched: set[str] = set()

    def run(self) -> Record:
        try:
            if self.job.source.fault:
                self._without_page([Problem(_encodable(self.job.source.fault))])
            else:
                self._read()
        except UnknownFormatError as error:
            severity = "warning" if self.maker.root else "error"
            self._without_page(self._placed([dataclasses.replace(error.problem, severity=severity)]))
        except (SourceError, SettingsError, UsageError) as error:
            self._fail(error.problem)
        except SsgError:
            raise
        except Exception as error:  # Its text may quote the log, so only its kind is told.
            message = f"could not be built: {type(error).__name__} in ssg. `ssg page` on this log shows more."
            self._fail(Problem(message, severity="error"))
        if not self.maker.inputs_hold(self.job.source, self.record):
            self.record.key = ""  # It changed while it was being read.
        return self.record

    def _fail(self, problem: Problem) -> None:
        """A failure is never reused, as its cause may lie outside the file."""
        self.record = Record()
        self._without_page(self._placed([problem]))

    def _read(self) -> None:
        recipe, root, record = self.maker.recipe, self.maker.root, self.record
        if self.job.source.has_settings:
            file = page_settings_file(self.path)
            if root and not is_inside(file, root):
                raise SettingsError("is a link out of the content folder. Copy it in.", file)
            record.inputs[_MASK + file.suffix] = Stamp.take(str(file))
            self.own = load_page_settings(self.path)
        record.draft, record.has_slug = self.own.draft, bool(self.own.slug)
        if self.own.draft and not recipe.preview:
            return
        record.inputs[""] = Stamp.take(self.job.source.path)
        reading = read(self.path, root=root, format=self.own.format.lower() or recipe.format)
        ahead = ((transcript, len(reading.warnings)) for transcript in reading.transcripts)
        first = list(islice(ahead, 2))
        if len(first) < 2:
            paths = self._stamp_inputs(reading)
            if first and self._is_wanted(first[0][0]):
                warnings = [*self._placed(reading.warnings), *self._unmatched()]
                record.problems += self._page(first.pop()[0], warnings, paths, several=False)
            else:
                self._without_page([*self._placed(reading.warnings), *self._unmatched()], paths)
        elif reading.personal and not (recipe.all or self.own.conversations):
            message = (
                "is an export of a whole history, so none of it was built. Pick conversations with `ssg add`, "
                'list their ids or titles as `conversations = ["..."]` in a .toml file of the same name, or pass --all.'
            )
            self._without_page([Problem(message)], self._stamp_inputs(reading))
        else:
            self._several(reading, chain(first, ahead))

    def _several(self, reading: "Reading", transcripts: Iterator[tuple[Transcript, int]]) -> None:
        """Each warning is redacted with the conversation that it came up in."""
        seen = 0
        altered: dict[int, Problem] = {}
        for transcript, count in transcripts:
            if self._is_wanted(transcript):
                warnings = self._placed(reading.warnings[seen:count])
                clean = self._page(transcript, warnings, (), several=True)
                altered |= {seen + n: new for n, new in enumerate(clean) if new != warnings[n]}
            seen = count
        # The reader counts repeats into its warnings, so their last wording is the one to keep.
        final = [altered.get(n, warning) for n, warning in enumerate(self._placed(reading.warnings))]
        self._without_page([*final, *self._unmatched()], self._stamp_inputs(reading))

    def _is_wanted(self, transcript: Transcript) -> bool:
        choices = self.own.conversations
        matches = {choice for choice in choices if choice.lower() == "all" or is_chosen(transcript, choice)}
        self.matched |= matches
        return bool(matches) or not choices

    def _unmatched(self) -> list[Problem]:
        return [
            Problem(f"has no conversation with the id or title '{choice}'. `ssg add` on this file lists them.")
            for choice in self.own.conversations
            if choice not in self.matched
        ]

    def _page(
        self, transcript: Transcript, warnings: list[Problem], paths: tuple[str, ...], *, several: bool
    ) -> tuple[Problem, ...]:
        """Make one page, and return the warnings as redacted with it."""
        ready = clear(
            transcript,
            self.maker.public[0],
            self.own,
            name=self.name,
            warnings=warnings,
            paths=paths,
            several=several,
            live=self.job.live,
        )
        self._keep(ready.name, paths, ready.paths)
        self.record.findings += ready.findings
        self.record.pages.append(
            self._render(ready, self.numbering.unique(ready.page.url) if several else ready.page.url)
        )
        return ready.warnings

    def _render(self, ready: Cleared, wish: str) -> Built:
        number = len(self.record.pages)
        ready = ready.at(self.job.urls[number] if number < len(self.job.urls) else wish)
        renderer = self.maker.renderer
        files = self.maker.put(renderer.transcript(ready), self.stage)
        return Built(wish, renderer.entry(ready), files)

    def _without_page(self, problems: list[Problem], paths: tuple[str, ...] = ()) -> None:
        if problems or paths:
            rules = for_page(self.maker.recipe.settings, self.own).redact
            (name, problems, clean), _ = redact((self.name, problems, paths), rules)
            self._keep(self.record.name or name, paths, clean)
            self.record.problems += problems

    def _keep(self, name: str, paths: tuple[str, ...], clean: tuple[str, ...]) -> None:
        self.record.name = name
        if paths != clean:  # These names may not be stored, so there is no telling later whether they changed.
            self.record.key, self.record.inputs = "", {}

    def _stamp_inputs(self, reading: "Reading") -> tuple[str, ...]:
        """Record the other files that the reader looked at, and return their masked names."""
        own, names = _own_name(self.path.name), []
        for path in {os.fsdecode(entry.path): None for entry in reading.inputs.entries}:
            parts = Path(_relative(path, self.path.parent)).parts or (".",)
            masked = os.path.join(*(_MASK + p[len(own) :] if p.startswith(own) else p for p in parts))
            names.append(sys.intern(_encodable(masked)))
            self.record.inputs[names[-1]] = Stamp.take(path, root=str(self.maker.root or self.path.parent))
        if not reading.inputs.unchanged():
            self.record.key = ""
        return tuple(names)

    def _placed(self, problems: list[Problem]) -> list[Problem]:
        """`problems` with their files named from the content folder, and no name for the log itself."""
        root = self.maker.root or self.path.parent
        names = {file: _encodable(_relative(file, root)) if file else "" for file in {p.file for p in problems}}
        return [
            Problem(_encodable(p.message), "" if names[p.file] == self.name else names[p.file], p.line, p.severity)
            for p in problems
        ]


def _relative(path: str | Path, folder: Path) -> str:
    """The shorter way from `folder` to `path`, which a reader may have given with its links followed."""
    ways = []
    for start in (os.path.abspath(folder), os.path.realpath(folder)):
        try:
            ways.append(Path(os.path.relpath(path, start)).as_posix())
        except ValueError:  # On another drive.
            ways.append(str(path))
    return min(ways, key=lambda way: way.split("/").count(".."))


def _encodable(text: str) -> str:
    """`text` without the half surrogates that stand for a file name's undecodable bytes."""
    return text.encode(errors="replace").decode()

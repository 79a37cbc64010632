"""What a build tells of itself."""

import dataclasses
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ssg import urls
from ssg.errors import Problem
from ssg.gate import Finding, missed_turns
from ssg.readers import SOURCE_SUFFIXES
from ssg.site.page_builder import PageBuilder
from ssg.site.state import BuiltSource, State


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
    removed: int = dataclasses.field(default=0, compare=False)
    """How many transcripts' pages were deleted."""
    shortened: int = 0
    """How many outputs, files and diffs are shown without their middle, by `output_lines`."""

    @property
    def ok(self) -> bool:
        """Whether there was no error. There may have been warnings."""
        return all(problem.severity != "error" for problem in self.problems)


def result_of(
    state: State,
    page_builder: PageBuilder,
    rebuilt: Collection[str],
    removed: Sequence[str],
    in_the_way: Sequence[Problem],
) -> BuildResult:
    """`rebuilt` are keys of `state.sources`, and `removed` the paths of the files that were deleted."""
    settings, sources = page_builder.recipe.settings, state.sources.values()
    folder = page_builder.root or Path(settings.content).parent
    problems = [
        dataclasses.replace(problem, file=str(folder / (problem.file or source.name)))
        for source in sources
        for problem in (*source.problems, *_renamings(source))
    ]
    # Not a page whose place a foreign file has.
    pages = tuple(page.entry.url for page in state.pages() if page.entry.url in state.stamps)
    if not sources:
        message = f"holds no logs ({', '.join(SOURCE_SUFFIXES)}). Copy some in, or run `ssg add` to find yours."
        problems.append(Problem(message, settings.content))
    elif page_builder.root and pages:
        for missed in missed_turns(settings.omit_turns, max(source.turns for source in sources)):
            problems.append(dataclasses.replace(missed, message=f"its longest log {missed.message}", file=str(folder)))
    prefix = str(folder / "_")[:-1]
    findings = [(prefix + source.name, finding) for source in sources for finding in source.findings]
    return BuildResult(
        pages=pages,
        rebuilt=sum(
            page.entry.url in state.stamps
            for name, source in state.sources.items()
            if name in rebuilt
            for page in source.pages
        ),
        drafts=0 if page_builder.recipe.preview else sum(source.draft for source in sources),
        problems=(*problems, *state.lists.problems, *in_the_way),
        findings=(*findings, *(("settings", finding) for finding in state.lists.findings)),
        shortened=sum(page.entry.clipped for page in state.pages()),
        removed=sum(map(urls.is_transcript, removed)),
    )


def _renamings(source: BuiltSource) -> Iterator[Problem]:
    """A warning for each page that lost its URL to another source, or to the site itself.

    Nothing in a folder says which of two logs was published first, so a clash must be settled before the site goes out.
    """
    advice = "rename it or set `slug` in a .toml file of the same name."
    for page in source.pages:
        if page.entry.url == page.wanted_url:
            continue
        (alone,), url = urls.assign([page.wanted_url]), page.entry.url
        if urls.fold(url) != urls.fold(alone):
            yield Problem(
                f"is built as {url}, because another log has {alone}, so a link to that may now lead to the wrong one. "
                f"Choose the log that is new, and {advice}",
                about_settings=True,
            )
        elif alone != page.wanted_url:
            yield Problem(
                f"is published as {url}, because the site itself has {page.wanted_url}. To choose its name, {advice}"
            )

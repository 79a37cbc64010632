"""`ssg add`."""

import dataclasses
from collections import Counter
from collections.abc import Iterator
from functools import cache, partial
from itertools import filterfalse, tee
from pathlib import Path
from typing import Any, NamedTuple

import click

from ssg.add import Added, ContentFolder, KeptError
from ssg.cli import console
from ssg.cli.ending import counted, report_option, tell_findings
from ssg.cli.logs import newest, open_log, require_file, require_one_way, sessions
from ssg.cli.options import all_option, config_option, format_option, last_option, place_options, privacy_options
from ssg.cli.pick import pick
from ssg.cli.site import other_site, page_flags, settings_file, settings_in, with_rules_of
from ssg.cli.withheld import tell_still_withheld, tell_updates
from ssg.errors import OutputError, Problem, SettingsError, SourceError, UnknownFormatError, UsageError
from ssg.gate import Choice, Conversation, OpenLog, find_sources, lone_source, public_settings, summary
from ssg.gate.sources import LoneSources
from ssg.readers import has_conversation
from ssg.settings import PageSettings, Settings, with_user_rules
from ssg.system.stamps import is_inside

_LISTED = 10
_CHANGES = {"added": "Added", "updated": "Updated", "unchanged": "Already up to date:"}


@click.command("add", short_help="Store redacted copies of logs in the content folder.")
@click.argument("paths", metavar="[LOG|FOLDER]...", nargs=-1, type=click.Path(path_type=Path, allow_dash=True))
@last_option
@click.option("--new", is_flag=True, help="Take this project's new and changed sessions.")
@click.option(
    "--to",
    metavar="CONTENT",
    type=click.Path(file_okay=False, path_type=Path),
    help="Store in this folder, not the site's content folder.",
)
@click.option(
    "--match", "matches", metavar="TEXT", multiple=True, help="Take conversations with this in the title. Repeatable."
)
@click.option("--id", "ids", metavar="ID", multiple=True, help="Take the conversation with this id. Repeatable.")
@all_option
@privacy_options
@place_options
@click.option("--unlisted", is_flag=True, help="Keep the page out of every index, under a name that cannot be guessed.")
@click.option("--force", is_flag=True, help="Replace the log's earlier copy even if that was edited.")
@format_option
@report_option
@config_option
def command(
    paths: tuple[Path, ...],
    last: bool,
    new: bool,
    to: Path | None,
    matches: tuple[str, ...],
    ids: tuple[str, ...],
    everything: bool,
    unlisted: bool,
    force: bool,
    format: str | None,
    report: bool,
    config: Path | None,
    **flags: Any,
) -> None:
    """Store a copy of each LOG, without its secrets, in the content folder. Nothing is uploaded.

    With no LOG, choose from your recent sessions. Adding a log again updates its copy. With a FOLDER or --new, it asks
    nothing, says only what changed, and does not bring back a copy that you deleted.
    """
    require_one_way(last, paths)
    if new and (last or paths):
        raise UsageError("--new finds the logs itself. Give it alone, without --last or a path.")
    if everything and not paths:
        raise UsageError("--all takes every conversation of an export. Name the export too.")
    advice = "Check the path, or run `ssg add` alone to pick from your recent sessions."
    paths = tuple(path if path.is_dir() else require_file(path, if_missing=advice) for path in dict.fromkeys(paths))
    own, file = page_flags(flags), settings_file(config, to, announce=not (new or any(map(Path.is_dir, paths))))
    archive, choice = other_site(file, to), Choice(matches, ids, everything)
    settings = with_user_rules(with_rules_of(archive, settings_in(file, **flags)))
    to = Path(settings_in(archive or file, to).content) if to else None
    paths = paths or (() if new else sessions("add", settings, last=last, wanted=choice, many=True))
    stored: list[Added] = []
    failed = False
    waiting = partial(console.say, "Waiting for another `ssg add` to finish. Ctrl-C stops this one.")
    with ContentFolder(
        settings, file, to, unlisted=unlisted, force=force, on_wait=waiting, on_update=tell_updates
    ) as folder:
        adder = _Adder(folder, settings, format or "", own, choice)
        for result in adder.new(again=bool(force or unlisted or choice)) if new else adder.paths(paths, last=last):
            if isinstance(result, Problem):
                console.report(result)
                failed |= result.severity == "error"
            else:
                stored.append(result)
                if report:
                    tell_findings((str(result.file), finding) for finding in result.findings)
                if len(stored) <= _LISTED or result.moved or result.remarks:
                    _tell(result)
    if len(stored) > _LISTED:
        _tell_all(stored)
    for word in choice.unmet:
        console.report(Problem(f"No conversation matches '{word}'. Leave that out to see a list.", severity="error"))
    if stored and archive and is_inside(folder.root, settings_in(archive).content):
        console.say(f"Next, in {archive.parent}: `ssg build` for the site.")
    elif stored:
        console.say(_next_step([it.file for it in stored], folder.root, settings, config))
    if failed or choice.unmet or not (stored or new or any(map(Path.is_dir, paths))):
        raise SystemExit(1)


class _Adder(NamedTuple):
    folder: ContentFolder
    settings: Settings
    format: str
    flags: PageSettings
    choice: Choice

    def paths(self, paths: tuple[Path, ...], *, last: bool) -> Iterator[Added | Problem]:
        """One of several that cannot be taken does not stop the others."""
        for path in paths:
            try:
                yield from self._path(path, last=last)
            except UsageError as error:
                if len(paths) == 1:
                    raise
                yield error.problem

    def _path(self, path: Path, *, last: bool) -> Iterator[Added | Problem]:
        if path.is_dir():
            yield from self._all_under(path)
            return
        log = open_log(path, self.settings, self.format, self.flags, self.folder.memory)
        ask = newest if last else partial(pick, otherwise="Choose with --match TEXT, --id ID or --all.")
        yield from self._each(log, log.conversations(self.choice, ask), discovered=False)
        if log.turns and is_inside(log.path, self.folder.root):
            yield Problem("lies in the content folder, so it is built too. Move it elsewhere.", str(log.path))

    def new(self, *, again: bool) -> Iterator[Added | Problem]:
        """Newest first, since a hook may be stopped. `again` opens even the logs that are settled."""
        from ssg.add.settled import SettledLogs
        from ssg.readers.local import find_logs

        folder, sources = self.folder, LoneSources()
        public = cache(lambda: public_settings(self.settings)[0])  # It may load all of redaction.
        folder.memory.remember_archive(Path.cwd(), folder.place)
        logs = [found.path for found in find_logs(Path.cwd())]
        settled = SettledLogs(folder, logs, (self.settings, self.format, self.flags))
        folder.callback(settled.save)
        for path in logs:
            if not again and settled.has(path):
                continue
            log = OpenLog(sources.of(path), public(), format=self.format, flags=self.flags, memory=folder.memory)
            held = log.discovered(self.choice or Choice(everything=True), drafts=True)
            conversations, met = tee(each for each in held if has_conversation(each.raw))
            results = list(self._each(log, filterfalse(folder.is_up_to_date, conversations), discovered=True))
            yield from results
            if not (again or any(isinstance(result, Problem) for result in results)):
                settled.note(path, log, list(met))

    def _all_under(self, root: Path) -> Iterator[Added | Problem]:
        ours = [place for place in (self.folder.root, self.settings.output) if not is_inside(root, place)]
        sources = [it for it in find_sources(root) if not any(is_inside(it.path, place) for place in ours)]
        if not sources and (history := root / ".aider.chat.history.md").is_file():
            sources = [lone_source(history)]  # Nothing else can be meant, so it is as good as named.
        if not sources or is_inside(root, self.folder.root):
            cause = "in the content folder, which is built as it is" if sources else "that holds no logs"
            raise UsageError(f"is a folder {cause}. Name other logs, or run `ssg add` alone to pick a session.", root)
        for source in sources:
            log = OpenLog(
                source, self.settings, root=root, format=self.format, flags=self.flags, memory=self.folder.memory
            )
            yield from self._each(log, log.discovered(self.choice, drafts=True), discovered=True)

    def _each(
        self, log: OpenLog, conversations: Iterator[Conversation], *, discovered: bool
    ) -> Iterator[Added | Problem]:
        """Of a log that was not named, nothing is said again that was said when it was stored."""
        has_news = not discovered
        try:
            for conversation in conversations:
                try:
                    added = self.folder.add(conversation, discovered=discovered)
                except KeptError as error:
                    yield dataclasses.replace(error.problem, severity="warning" if discovered else "error")
                except (OutputError, SettingsError) as error:
                    yield error.problem
                else:
                    has_news |= added is not None
                    yield from filter(None, [added])
        except (SourceError, SettingsError) as error:
            if isinstance(error, SettingsError) and not discovered:
                raise
            yield from () if discovered and isinstance(error, UnknownFormatError) else log.problems(error.problem)
        else:
            yield from (problem for problem in log.problems() if has_news or problem.about_settings or log.is_unchosen)


def _tell(added: Added) -> None:
    moved = ", which was moved there, so its page has a new URL" if added.moved else ""
    console.say_clauses(f"{_CHANGES[added.change]} {added.file}{moved}", summary(added.findings))
    for remark in added.remarks:
        console.say(remark)
    tell_still_withheld(added.still_withheld)


def _tell_all(stored: list[Added]) -> None:
    counts = ", ".join(f"{number:,} {change}" for change, number in Counter(it.change for it in stored).items())
    console.say_clauses(f"In all: {counts}", summary([finding for it in stored for finding in it.findings]))
    if lacking := sum(bool(it.still_withheld) for it in stored):
        console.say(
            f"What was withheld before stays out of {counted(lacking, 'conversation')}. `ssg forget LOG` undoes that."
        )


def _next_step(stored: list[Path], root: Path, settings: Settings, config: Path | None) -> str:
    """A folder other than the site's needs an output of its own, as a build removes the pages that it does not make."""
    build, flag = "", f" --config {console.typed(config)}" if config else ""
    if root != Path(settings.content):
        own_output = f" -o {console.typed(f'{root.resolve().name}_out')}" if Path(settings.content).exists() else ""
        build = f" {console.typed(root)}{own_output}"
    alone = f", or `ssg page {console.typed(stored[0])}{flag}` for one file to send" if len(stored) == 1 else ""
    return f"Next: `ssg build{build}{flag}` for the site{alone}."

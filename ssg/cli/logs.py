"""The logs that a command works on: named by the user, or found where agents keep them."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from ssg.cli import console
from ssg.cli.pick import pick
from ssg.cli.site import page_flags, settings_file, settings_from
from ssg.errors import Problem, SourceError, UsageError
from ssg.gate import Choice, Conversation, OpenLog, clear_message, lone_source, public_settings
from ssg.gate.memory import Memory, Place
from ssg.gate.names import title_of
from ssg.readers import has_conversation, read
from ssg.settings import PageSettings, Settings, load_settings, with_user_rules

_RECENT = 20


def require_file(log: Path, *, if_missing: str, if_folder: str = "") -> Path:
    """The file that `log` names. What is none is refused, with the command's own advice where none suits all."""
    if log == Path("-"):
        from ssg.cli.stdin import saved_input

        return saved_input()
    if log.is_file():
        return log
    if log.is_dir():
        cause = f"is a folder. {if_folder}"
    elif log.parts[:1] in (("http:",), ("https:",)):
        cause = "is a web address, and ssg downloads no logs. Download the log, or the app's export, and name that."
    elif log.exists():
        cause = "is not an ordinary file. Save the log to one first, or pipe it to -."
    else:
        cause = f"does not exist. {if_missing}"
    raise UsageError(cause, log)


def require_one_way(last: bool, named: object) -> None:
    """Refuse `--last` together with a path."""
    if last and named:
        raise UsageError("--last finds the log itself. Give either it or a file.")


def sessions(
    command: str,
    settings: Settings,
    *,
    last: bool,
    wanted: Choice | None = None,
    many: bool = False,
) -> tuple[Path, ...]:
    """This project's newest session if `last`; or else those picked from the recent ones that are `wanted`."""
    from ssg.readers.local import LocalLog, find_logs, newer_unread, places

    project = Path.cwd() if last else None

    def candidates() -> Iterator[tuple[LocalLog, str]]:
        for log in find_logs(project, matching=wanted.texts if wanted else ()):
            try:
                held = filter(has_conversation, read(log.path).transcripts)
                titles = [title_of(it) for it in held if not wanted or wanted.takes(it)]
            except SourceError as error:
                if last:  # Taking an older session in its place could publish the wrong one.
                    raise
                console.report(Problem(error.problem.message, error.problem.file, error.problem.line))
                continue
            if titles:
                yield log, titles[-1]

    found = list(islice(candidates(), 1 if last else _RECENT))
    if unread := newer_unread(found[0][0].modified.timestamp() if found else 0, project):
        if last and not wanted:
            raise unread
        console.report(Problem(unread.problem.message, unread.problem.file))
    if not found:
        if wanted or (last and find_logs()):
            which = "matches" if wanted else f"belongs to the project at {Path.cwd()}"
            advice = (
                "Run this where the agent works, or name its log."
                if command == "serve"
                else f"Run `ssg {command}` alone to pick from your recent ones."
            )
            raise UsageError(f"No session {which}. {advice}")
        raise UsageError(f"Found no sessions in {', '.join(map(str, places()))}. Name a log: ssg {command} LOG")
    if last or (wanted and len(found) == 1):
        return (found[0][0].path,)
    titles = clear_message([title for _, title in found], settings)
    rows = [
        (f"{log.modified.astimezone():%Y-%m-%d %H:%M}", log.agent, Path(log.project).name, title)
        for (log, _), title in zip(found, titles, strict=True)
    ]
    otherwise = "Choose with --match TEXT, take this project's newest with --last, or name a log."
    return tuple(found[index][0].path for index in pick(rows, otherwise=otherwise, many=many))


def newest(rows: Sequence[object]) -> list[int]:
    """In place of asking: some agents keep a project's sessions in one file, and `--last` means the last."""
    return [len(rows) - 1]


def site_of(file: Path | None) -> Place:
    """The content folder that goes with a settings file, or with none."""
    return Place.of(Path(load_settings(file).content), file)


def memory_for(file: Path | None) -> Memory:
    """What is remembered, with the copies in the site that `file` is the settings of."""
    return Memory(site_of(file))


def open_log(
    log: Path, settings: Settings, format: str | None, flags: PageSettings, memory: Memory | None = None
) -> OpenLog:
    """A log that the user named, at the gate."""
    return OpenLog(lone_source(log), public_settings(settings)[0], format=format or "", flags=flags, memory=memory)


def one_conversation(
    command: str,
    log: Path | None,
    *,
    last: bool,
    match: str | None,
    identity: str | None,
    format: str | None,
    config: Path | None,
    **flags: Any,
) -> Conversation:
    """The conversation that a command's arguments name, or that the user picks."""
    require_one_way(last, log)
    own, choice = page_flags(flags), Choice([match] if match else [], [identity] if identity else [], both=True)
    settings = with_user_rules(settings_from(config, log, **flags))
    memory = memory_for(settings_file(config, log, announce=False))
    if log:
        if_folder = "Name one log, or make a site of the folder with `ssg build`."
        if_missing = f"Check the path, or run `ssg {command}` alone to pick from your recent sessions."
        log = require_file(log, if_folder=if_folder, if_missing=if_missing)
    log = log or sessions(command, settings, last=last, wanted=choice)[0]
    otherwise = "Choose one of these conversations with --match TEXT or --id ID, or by its number in a terminal."
    return open_log(log, settings, format, own, memory).one(
        choice, newest if last else partial(pick, many=False, otherwise=otherwise)
    )

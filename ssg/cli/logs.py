"""The logs that a command works on: named by the user, or found where agents keep them."""

from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

from ssg.cli import console
from ssg.cli.outcome import counted
from ssg.cli.pick import pick
from ssg.errors import Problem, SourceError, UsageError
from ssg.gate.clearing import title_of
from ssg.model import Transcript, UserMessage
from ssg.readers import read
from ssg.redact import redact
from ssg.settings import RedactSettings, turn_ranges

_RECENT = 20


def require_file(log: Path, *, if_folder: str, if_missing: str) -> None:
    """Refuse what is not a file, with the command's own advice where there is none that suits all."""
    if log.is_file():
        return
    if log.is_dir():
        cause = f"is a folder. {if_folder}"
    elif log.parts[:1] in (("http:",), ("https:",)):
        cause = (
            "is a web address, and ssg never uses the network. Download the log, or the app's export, and name that."
        )
    elif log.exists() or log == Path("-"):
        cause = "is not an ordinary file. Save the log to one first."
    else:
        cause = f"does not exist. {if_missing}"
    raise UsageError(cause, log)


def require_one_way(last: bool, named: object) -> None:
    """Refuse `--last` together with a path."""
    if last and named:
        raise UsageError("--last finds the log itself. Give either it or a file.")


def sessions(
    command: str,
    rules: RedactSettings,
    *,
    last: bool,
    wanted: Callable[[Transcript], bool] | None = None,
    many: bool = False,
) -> tuple[Path, ...]:
    """This project's newest session if `last`; or else those picked from the recent ones that are `wanted`."""
    from ssg.readers.local import LocalLog, find_logs, places

    def candidates() -> Iterator[tuple[LocalLog, str]]:
        for log in find_logs(Path.cwd() if last else None):
            try:
                transcript = next(read(log.path).transcripts, None)
            except SourceError as error:
                if last:  # Taking an older session in its place could publish the wrong one.
                    raise
                console.report(Problem(error.problem.message, error.problem.file, error.problem.line))
                continue
            if transcript and (not wanted or wanted(transcript)):
                yield log, title_of(transcript)

    found = list(islice(candidates(), 1 if last else _RECENT))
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
    titles = redact([title for _, title in found], rules)[0]
    rows = [
        (f"{log.modified.astimezone():%Y-%m-%d %H:%M}", log.agent, Path(log.project).name, title)
        for (log, _), title in zip(found, titles, strict=True)
    ]
    otherwise = "Choose with --match TEXT, take this project's newest with --last, or name a log."
    return tuple(found[index][0].path for index in pick(rows, otherwise=otherwise, many=many))


def row_of(transcript: Transcript) -> tuple[str, str, str]:
    """A conversation's line in a list, not yet redacted."""
    return f"{transcript.started:%Y-%m-%d}" if transcript.started else "", transcript.id, title_of(transcript)


def missed_turns(transcript: Transcript, turns: str | None) -> list[str]:
    """A warning if `--omit-turns` counts past the last prompt, since then what was meant is still there."""
    left = sum(isinstance(message, UserMessage) for message in transcript.messages)
    prompts = transcript.omitted.prompts if transcript.omitted else left
    beyond = [first for first, _ in turn_ranges(turns or "") if first > prompts]
    return [
        f"has {counted(prompts, 'prompt')}, so --omit-turns {first} left nothing out. Count again." for first in beyond
    ]

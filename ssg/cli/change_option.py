"""`--change`, which turns a command about one log into one about a range of commits."""

from collections.abc import Callable
from functools import wraps
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from ssg.errors import UsageError

sessions_option = click.option(
    "--sessions",
    metavar="PATH",
    multiple=True,
    type=click.Path(path_type=Path),
    help="Look for a change's sessions in this log or folder, and not in the agents' own. Repeatable.",
)
_change_option = click.option(
    "--change",
    metavar="[RANGE]",
    is_flag=False,
    flag_value="",
    help="Instead of a log, show git's diff, with the prompt behind each line. RANGE is A..B or one commit, and by "
    "default this branch's own commits. Choose turns with --turns SESSION:LIST or --turns all.",
)
_OF_ONE_LOG = {"log": "a log", "path": "a log", "last": "--last", "match": "--match", "identity": "--id"}


def or_change(name: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """With `--change`, the function `name` of `ssg.cli.change` runs in place of the command's own."""

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @wraps(command)
        def either(change: str | None, sessions: tuple[Path, ...], **options: Any) -> None:
            if change is None:
                if sessions:
                    raise UsageError("--sessions goes with --change. Add that, or name one log without an option.")
                return command(**options)
            if given := [words for key, words in _OF_ONE_LOG.items() if options.pop(key, None)]:
                raise UsageError(f"--change finds its own sessions, so leave out {given[0]}. --sessions says where.")
            return getattr(import_module("ssg.cli.change"), name)(change.strip(), sessions, **options)

        return _change_option(sessions_option(either))

    return decorate

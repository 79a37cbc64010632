"""The `ssg` command. Each subcommand is a module here, imported only when it runs."""

import os
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from ssg.cli import console
from ssg.errors import Problem, SsgError, suggest

COMMANDS = (
    "share",
    "unshare",
    "review",
    "forget",
    "page",
    "why",
    "init",
    "add",
    "serve",
    "build",
    "check",
    "publish",
    "outline",
    "theme",
)


class Commands(click.Group):
    """Finds subcommands by module name, and turns ssg's errors into a message and an exit status."""

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        """Run as the whole program."""
        _use_utf8()
        return super().__call__(*args, **kwargs)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            ctx.fail(f"No such command '{cmd_name}'. {_likely(cmd_name)}")
        return import_module(f"ssg.cli.{cmd_name}").command

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except SsgError as error:
            console.report(error.problem)
            sys.exit(error.status)
        except (KeyboardInterrupt, click.Abort):
            console.say("\nStopped. Run the command again to finish.")
            sys.exit(130)
        except BrokenPipeError:
            raise  # Click ends quietly.
        except (OSError, RuntimeError) as error:
            # Before Python 3.13, pathlib turns the OSError of a loop of links into a RuntimeError.
            cause = error if isinstance(error, OSError) else error.__context__
            if not isinstance(cause, OSError):
                raise
            advice = f"{cause.strerror or cause}. Put that right, and run the command again."
            console.report(Problem(advice, str(cause.filename or ""), severity="error"))
            sys.exit(1)


def _likely(word: str) -> str:
    """What to type in place of an unknown command."""
    if Path(word).exists():
        return f"Did you mean `ssg {'build' if Path(word).is_dir() else 'page'} {console.typed(word)}`?"
    return suggest(word, COMMANDS)


def _use_utf8() -> None:
    """Start again in Python's UTF-8 mode under any other locale. A page's file must have the bytes of its URL."""
    if os.name == "posix" and sys.getfilesystemencoding() != "utf-8":
        os.execv(sys.executable, [sys.executable, "-X", "utf8", "-P", "-m", "ssg", *sys.argv[1:]])


@click.group(
    cls=Commands, name="ssg", context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110}
)
@click.version_option(package_name="transcript-ssg", prog_name="ssg", message="%(prog)s %(version)s")
def main() -> None:
    """Turn logs of AI chats and coding agents into web pages: answers first, no JavaScript, secrets removed.

    \b
    Get a link:      ssg share --last, or ssg share LOG
    Make one file:   ssg page --last, or ssg page LOG
    Explain code:    ssg share --change --to pr, or ssg why FILE:LINE
    Keep a site:     ssg init, then ssg add --last, then ssg serve or ssg publish
    """

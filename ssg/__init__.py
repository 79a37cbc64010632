"""A static site generator for shared AI transcripts.

These names, `ssg.model` and `ssg.testing` are the public API (docs/api.md). They load on first use, so that importing
the package, as the command and the pytest plugin do, costs next to nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ssg.api import build, dumps, load, load_all, loads, render, stylesheet
    from ssg.errors import OutputError, Problem, SettingsError, SourceError, SsgError, ThemeError, UsageError
    from ssg.model import Transcript
    from ssg.site import BuildResult

__all__ = [
    "BuildResult",
    "OutputError",
    "Problem",
    "SettingsError",
    "SourceError",
    "SsgError",
    "ThemeError",
    "Transcript",
    "UsageError",
    "build",
    "dumps",
    "load",
    "load_all",
    "loads",
    "render",
    "stylesheet",
]


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    home = "api" if name.islower() else {"Transcript": "model", "BuildResult": "site"}.get(name, "errors")
    return getattr(import_module(f"ssg.{home}"), name)

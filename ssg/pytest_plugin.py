"""The pytest plugin. It loads in every test run where ssg is installed, so it imports nothing until it is used."""

from __future__ import annotations

import sys
from collections.abc import Callable, Generator
from functools import partial
from os import PathLike
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from ssg.testing import Page

_MOST_PAGES = 3
_MOST_LINES = 200


@pytest.fixture
def ssg_theme() -> str | PathLike[str]:
    """The theme that the other ssg fixtures use. Override it to return your theme's folder."""
    return "default"


@pytest.fixture
def ssg_render(ssg_theme: str | PathLike[str]) -> Callable[..., Page]:
    """`ssg.testing.render`, with the theme of `ssg_theme`."""
    from ssg.testing import render

    return partial(render, theme=ssg_theme)


@pytest.fixture
def ssg_check_theme(ssg_theme: str | PathLike[str]) -> Callable[..., None]:
    """`ssg.testing.check_theme`, for the theme of `ssg_theme`."""
    from ssg.testing import check_theme

    return partial(check_theme, ssg_theme)


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(call: pytest.CallInfo[None]) -> Generator[None, Any, None]:
    """Show the outline of the pages that a failed test had in hand."""
    report = (yield).get_result()
    module = sys.modules.get("ssg.testing.page")
    if not (module and call.excinfo and report.failed and hasattr(report.longrepr, "addsection")):
        return
    # pytest keeps each part of a failed `assert` among the locals, so a page needs no name to be found.
    values = (value for entry in call.excinfo.traceback for value in entry.locals.values())
    held = (value[0] if type(value) is list and value else value for value in values)
    pages = dict.fromkeys(value.page for value in held if issubclass(type(value), module.Element))  # pyright: ignore[reportAttributeAccessIssue]
    for page in list(pages)[-_MOST_PAGES:]:
        from ssg.cli.console import printable

        lines = page.outline.split("\n")
        rest = [f"... and {len(lines) - _MOST_LINES} more lines"] if len(lines) > _MOST_LINES else []
        report.longrepr.addsection("ssg outline", printable("\n".join(lines[:_MOST_LINES] + rest)))

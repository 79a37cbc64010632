"""Helpers for testing themes and chat markup without a browser. docs/testing.md is the guide.

page = render(user("Why?"), agent(read("a.py"), read("b.py"), "Because."), theme="chat")
assert page.turns[1].read_groups[0].label == "Read 2 files"
"""

from ssg.model.compose import (
    agent,
    ask,
    edit,
    notice,
    plan,
    read,
    run,
    say,
    search,
    subagent,
    think,
    tool,
    transcript,
    user,
)
from ssg.testing.page import Page, render
from ssg.testing.themes import check_theme

__all__ = [
    "Page",
    "agent",
    "ask",
    "check_theme",
    "edit",
    "notice",
    "plan",
    "read",
    "render",
    "run",
    "say",
    "search",
    "subagent",
    "think",
    "tool",
    "transcript",
    "user",
]

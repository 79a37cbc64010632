"""The rules by name, and what breaking one looks like."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from bs4 import Tag

from ssg.errors import UsageError, suggest

RULES = {
    "page": "A page has a `main` of a known kind; a transcript has a layout and a title.",
    "depth": "Elements nest at most 512 deep. A deeper page is not checked further.",
    "turn": "A turn is an `article` of the user or the agent, with an id; a user's has a prompt.",
    "turn-heading": "A turn's header has a heading and a permalink to the turn.",
    "container": "A turn's steps and narration are in one container, before its answers.",
    "step-count": "The container's `N steps` is the number of runs in it.",
    "runs": "Two steps of one kind are never adjacent, and no step is inside another.",
    "call": "A call names its tool and stands in a step.",
    "status": "A turn, call, read group, verdict or item of the outcome has a known status.",
    "failure-count": "Each summary above failed calls says how many there are.",
    "read-group": "A read group has two or more reads, each with a path and no further fold.",
    "read-count": "`Read N files` is the number of different paths.",
    "read-status": "A read group's status, label and error mark agree with its reads.",
    "cut": "A cut has an id and a mark in words, and holds nothing of the log.",
    "note": "A note stands apart from the log's text, at an anchor that exists.",
    "outcome": "The outcome is in the header, and each commit, pull request, test run and net diff links to a call.",
    "change": "On the page of a change, each prompt links to its turn and to a call, and the counts can be true.",
    "overview": "The overview and the cautions are in the header, and each row and caution is a link.",
    "fold-summary": "A fold starts with a summary that has text.",
    "fold-body": "A fold has something in it.",
    "fold-open": "No fold but the overview is open at rest.",
    "unique-id": "No id is used twice on a page.",
    "link": "A link within the site is relative and leads to a file.",
    "anchor": "A link's `#fragment` names an element.",
    "asset": "A stylesheet, image or font is linked relatively and exists.",
    "script": "There is no script, except on the search page and ssg's own for copy buttons.",
    "event-handler": "There is no `on...` attribute.",
    "javascript-link": "No URL runs code.",
    "outside-request": "Neither a page nor its CSS loads anything from another host.",
    "csp": "A Content-Security-Policy forbids scripts and outside requests.",
    "secret": "No text or attribute holds what redaction would remove.",
}


@dataclass(frozen=True, slots=True, order=True)
class Finding:
    """One place where a file breaks a rule."""

    file: str
    line: int
    rule: str
    expected: str
    found: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.rule}: expected {self.expected}, found {self.found}"


class Fault(NamedTuple):
    """A finding, before it is known which file it is in."""

    line: int
    rule: str
    expected: str
    found: str


def fault(tag: Tag, rule: str, expected: str, found: object) -> Fault:
    return Fault(tag.sourceline or 1, rule, expected, str(found))


def quote(value: str) -> str:
    """Text from a page, short enough for a message."""
    return repr(value if len(value) <= 100 else value[:99] + "…") if value else "none"


def rule_names(names: str | Iterable[str]) -> frozenset[str]:
    """Rule names as people type them: in any letter case, and perhaps several with commas between."""
    written = names if isinstance(names, str) else ",".join(names)
    rules = written.lower().replace("_", "-").replace(",", " ").split()
    for rule in rules:
        if rule not in RULES:
            raise UsageError(f"there is no rule '{rule}'. {suggest(rule, RULES)}")
    return frozenset(rules)

"""Removing secrets, and what the user leaves out. Importing this loads no scanner and compiles no pattern."""

from typing import TypeVar

from ssg.redact.findings import Finding, report_lines, summary
from ssg.redact.omission import omit
from ssg.settings import RedactSettings

__all__ = ["Finding", "find_secrets", "omit", "redact", "report_lines", "summary"]

_T = TypeVar("_T")
_MOST_PASSES = 5


def redact(value: _T, settings: RedactSettings) -> tuple[_T, tuple[Finding, ...]]:
    """`value` with placeholders for its secrets and with no metadata in its images, and what was found.

    `value` is any nest of structs, dataclasses, tuples, lists, dicts and strings. A secret found in one part of it
    goes from all the others. Redacting the result again changes nothing.
    """
    from ssg.redact.search import edits_for
    from ssg.redact.walk import Leaves, Rewriter

    findings: list[Finding] = []
    for attempt in range(_MOST_PASSES):
        leaves = Leaves(value)
        edits = edits_for(leaves.strings, settings, leaves.context)
        if edits or leaves.has_images:
            rewriter = Rewriter(edits, leaves.strings, images=attempt == 0)
            value = rewriter.rewrite(value)
            findings += rewriter.findings
        # A placeholder ends a word, which can uncover a secret that was glued to the one removed.
        changed = {edit.text: None for edit in edits.values() if any(kind != "home" for kind, _ in edit.removed)}
        if not changed or not edits_for(changed, settings):
            break
    return value, tuple(findings)


def find_secrets(text: str, settings: RedactSettings) -> tuple[Finding, ...]:
    """What redaction would remove from `text`, each with its line."""
    from ssg.redact.search import edits_for

    edits = edits_for([text], settings).values()
    return tuple(Finding(kind, line=line or 1) for edit in edits for kind, line in edit.removed)

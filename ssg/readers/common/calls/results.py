"""The words in which harnesses tell the model that the user refused a call, or how a command exited."""

from __future__ import annotations

import re

_REFUSALS = {
    "acp": r"User refused permission to run tool",
    "claude-code": r"The user doesn't want to|Permission for this tool use was denied\. The tool use",
    "claude-code plan": r"The agent proposed a plan that was rejected by the user",
    "cline": r"The user denied this op",
    "codex": r"(?:exec command |patch )?rejected by user(?=[:.\n]|\s*\Z)|user (?:rejected|cancelled) MCP tool call"
    r'|exec_command failed[^\n]*Rejected\(\\*"rejected by user',
    "copilot-cli": r"The user rejected this tool call",
    "droid": r"Tool execution cancelled by user",
    "gemini-cli": r"(?:\[Operation Cancelled\].{0,80}?)?User (?:denied|did not allow|dismissed)"
    r"|Plan rejected\. (?:User|No) feedback",
    "goose": r"The user has declined to",
    "kimi": r"The tool call is rejected by the user"
    r'|(?:This tool call|Tool "[^"]{1,200}") was not run because the user rejected',
    "opencode": r"The user (?:rejected permission|dismissed this question)",
    "others": r"(?:[Tt]ool (?:call|execution) )?(?i:rejected|denied|blocked) by (?:the )?user(?=[:.]|\s*\Z)",
}
"""How a refusal starts, by the harness that writes it."""
_ANY_REFUSAL = "|".join(_REFUSALS.values())
_BEFORE_REASON = re.compile(
    r"the user said:|reason for the rejection:|following feedback:|User feedback:|by (?:the )?user:|(?<!\] )Reason:"
)
_AFTER_REASON = ("\n\nNote: The user's next message may contain", "\n\nThe plan is stored at: ")

_CODE = r"(-?\d{1,10})"
_EXIT_NOTES = {
    "last line": r"(?:^|\n)(?:<(?:shellId: \S{1,100} completed|(?:command with id: \S{1,100} )?exited) with exit code"
    rf"|\[Process exited with code|Command (?:failed with exit|exited with) code:?) {_CODE}[>\].]?\s*\Z",
    "claude-code": rf"\A(?:Error: )?Exit code {_CODE}\b\n?",
    "claude-code task": rf"exit code:? {_CODE}\)?\.?$",
    "cline": rf"[Ee]xit code:? {_CODE}",
    "codex": rf"(?m)^(?:Exit code:|Process exited with code) {_CODE}",
    "mini-swe-agent": rf"\A<returncode>{_CODE}</returncode>\s*",
    "openhands": rf"\n?\[(?:The command completed|Command finished) with exit code {_CODE}\.?\](?s:.{{0,460}})\Z",
}
"""A command may print such words itself, so a reader asks only for its own harness's. Many write a last line."""


def refusal_reason(output: str, harness: str = "") -> str | None:
    """What the user said on refusing a call, which may be nothing. None if this result is no refusal.

    Results travel from one format into another, so the words of any harness count unless one is named.
    """
    if not re.match(rf"(?:Error: )?(?:{_REFUSALS[harness] if harness else _ANY_REFUSAL})", output):
        return None
    lead = _BEFORE_REASON.search(output, 0, 400)
    reason = output[lead.end() :] if lead else ""
    for ending in _AFTER_REASON:
        reason = reason.partition(ending)[0]
    return reason.strip()


def is_refusal(output: str, harness: str = "") -> bool:
    return refusal_reason(output, harness) is not None


def split_exit_code(text: str, note: str = "last line") -> tuple[str, int | None]:
    """The text without the harness's note on how a command exited, and the code, if there is such a note."""
    if found := re.search(_EXIT_NOTES[note], text):
        return text[: found.start()] + text[found.end() :], int(found[1])
    return text, None

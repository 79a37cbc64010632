"""The built-in tools of OpenAI's Responses API, whose calls and outputs are items with shapes of their own."""

from __future__ import annotations

from typing import Any

from ssg.model import Outcome
from ssg.readers.common.values import Record, as_dict, as_int, as_list, as_str, dicts, dig, first, first_str

_PATCH_ACTIONS = {"create_file": "Add", "update_file": "Update", "delete_file": "Delete"}


def is_item(item: Record) -> bool:
    """Whether this stands among messages as one of them, although it has no role."""
    kind = first_str(item, "type")
    return kind == "reasoning" or kind.endswith(("_call", "_call_output", "tool_search_output"))


def arguments(kind: str, item: Record) -> Any:
    action = {key: value for key, value in as_dict(item.get("action")).items() if key != "sources"}
    if kind != "computer_call":
        action.pop("type", None)
    if commands := as_list(action.pop("commands", None)):
        action["command"] = "\n".join(map(as_str, commands))
    operation = as_dict(item.get("operation"))
    if verb := _PATCH_ACTIONS.get(first_str(operation, "type")):
        path, diff = first_str(operation, "path"), first_str(operation, "diff")
        is_unified = diff.startswith(("--- ", "diff --git", "@@ -"))
        return {"path": path, "patch": diff if is_unified else f"*** {verb} File: {path}\n{diff}"}
    args = first(item, "arguments", "operation") or action
    return args or {key: item[key] for key in ("code", "queries", "revised_prompt") if key in item}


def shell_output(content: Any) -> tuple[str, Outcome, int | None] | None:
    """The text, status and exit code of `shell_call_output`, which has an entry for each command."""
    runs = dicts(content)
    if not runs or not all("outcome" in run for run in runs):
        return None
    lines, codes, timed_out = [], [], False
    for run in runs:
        lines += [first_str(run, stream).removesuffix("\n") for stream in ("stdout", "stderr")]
        codes.append(as_int(first(run["outcome"], "exit_code", "exitCode")))
        if dig(run, "outcome", "type") == "timeout":
            lines.append("Timed out.")
            timed_out = True
    code = next(filter(None, codes), None if timed_out else codes[-1])
    return "\n".join(filter(None, lines)), "error" if code or timed_out else "completed", code


def tools_found(item: Record) -> str:
    """The names in `tool_search_output`. A namespace holds tools of its own."""
    tools = [each for tool in dicts(item.get("tools")) for each in dicts(tool.get("tools")) or [tool]]
    return "\n".join(first_str(tool, "name", "server_label", "type") for tool in tools)

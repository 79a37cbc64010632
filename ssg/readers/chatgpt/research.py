"""Deep Research. Run as an app, it leaves the assistant's message empty and its report in the state of a widget."""

from __future__ import annotations

from typing import Any

from ssg.readers.chatgpt.message import Message
from ssg.readers.common.opening.json_text import parse_json
from ssg.readers.common.values import Record, as_dict, first, first_str

_APP = "connector_openai_deep_research"
_KICKOFF = "research_kickoff_tool.start_research_task"
_STATE_IN_TEXT = "The latest state of the widget is:"
_HOLDERS = ("chatgpt_sdk", "tool_response_metadata", "widget_state", "venus_widget_state")


def find_reports(messages: list[Message]) -> tuple[dict[int, Message], bool]:
    """Each report by the number of the turn that asked for it, and whether some research has none.

    A widget's state is sent to the model again with later prompts, so it may stand in a later turn.
    """
    reports: dict[int, Message] = {}
    owners: dict[str, int] = {}
    turn, open_turns = 0, []
    for message in messages:
        if message.role == "user" and not message.hidden:
            turn += 1
        if _starts_research(message) and turn not in reports and open_turns[-1:] != [turn]:
            open_turns.append(turn)
        if message.metadata.get("is_async_task_result_message"):
            del open_turns[-1:]  # The older form, which is an ordinary message.
        for state in _states(message):
            report = Message(message.key, as_dict(state["report_message"]))
            if report.text.strip() and first_str(state, "status") in ("completed", ""):
                name = first_str(report.record, "id") or report.text
                if name not in owners:
                    owners[name] = open_turns.pop() if open_turns else turn
                reports[owners[name]] = report
    said = {message.text for message in messages if message.role == "assistant" and not message.hidden}
    return {turn: report for turn, report in reports.items() if report.text not in said}, bool(open_turns)


def _starts_research(message: Message) -> bool:
    if message.tool:
        return message.tool == _KICKOFF or (message.tool.startswith("api_tool.call") and _APP in message.text)
    app = first(message.metadata, "invoked_resource", "chatgpt_sdk")
    return message.role == "tool" and not message.hidden and _APP in str(app) and not _states(message)


def _states(message: Message) -> list[Record]:
    if message.role != "tool":
        return []
    in_text = message.text.partition(_STATE_IN_TEXT)[2] if message.author == "api_tool.widget_state" else ""
    return _held(message.metadata) + _held(in_text.strip())


def _held(value: Any, depth: int = 0) -> list[Record]:
    fields = as_dict(parse_json(value) or value)
    if fields.get("report_message"):
        return [fields]
    return [state for key in _HOLDERS if key in fields and depth < 3 for state in _held(fields[key], depth + 1)]

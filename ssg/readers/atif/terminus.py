"""Terminus, Harbor's own agent, which types into a terminal and wraps both the task and the screen in its prompts."""

from __future__ import annotations

from ssg.readers.common.opening.json_text import parse_json
from ssg.readers.common.values import Record, as_dict, dicts, first_str

HANDOFF = ("You are picking up work from a previous AI agent", "Here are the answers the other agent provided")
"""How the messages begin that carry a summary from one context to the next."""
PARSE_ERROR = "Previous response had parsing errors"


def task(prompt: str) -> str:
    """The first message is the system prompt, with the task near its end."""
    if prompt.startswith("You are an AI assistant tasked with solving command-line tasks"):
        return prompt.partition("\nTask Description:\n")[2].rpartition("\nCurrent terminal state:")[0].strip() or prompt
    return prompt


def instructions(prompt: str) -> str:
    """What comes before the task in that message."""
    return prompt.partition("\nTask Description:\n")[0].strip() if task(prompt) != prompt else ""


def screen(output: str, typed: str) -> str:
    """What a command printed, without the heading and the echo of the command itself."""
    rest = output.removeprefix("Current terminal state:\n")
    for heading in ("New Terminal Output:\n", "Current Terminal Screen:\n"):
        if rest.startswith(heading):
            rest = rest.removeprefix(heading).strip("\n")
            echo, _, printed = rest.partition("\n")
            return printed if typed and echo.endswith((f"$ {typed}", f"# {typed}")) else rest
    return output


def parsed(step: Record) -> Record:
    """A step that holds the model's raw JSON, as it would have been logged once parsed."""
    message = first_str(step, "message")
    if message.startswith("Analysis: "):
        return step | {"message": message.replace("\nPlan: ", "\n\nPlan: ", 1)}
    reply = as_dict(parse_json(message)) if not step.get("tool_calls") else {}
    if not reply.keys() >= {"analysis", "plan", "commands"}:
        return step
    calls = [{"function_name": "bash_command", "arguments": command} for command in dicts(reply["commands"])]
    if reply.get("task_complete"):
        calls.append({"function_name": "mark_task_complete"})
    message = f"Analysis: {first_str(reply, 'analysis')}\n\nPlan: {first_str(reply, 'plan')}"
    return step | {"message": message, "tool_calls": calls}

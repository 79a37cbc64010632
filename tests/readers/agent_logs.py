"""Helpers for the tests of the Gemini CLI, OpenCode, pi and Cursor readers."""

import json
from pathlib import Path

from ssg.model import AgentMessage, Notice, Reasoning, Text, ToolCall, UserMessage
from ssg.readers import read

FIXTURES = Path(__file__).parent / "fixtures"


def write(path, *records):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
    return path


def load(path, format, warnings=0):
    """The one transcript of a log, whose format must be detected."""
    reading = read(path)
    [transcript] = reading.transcripts
    assert (reading.format, len(reading.warnings)) == (format, warnings), reading.warnings
    return transcript


def is_side_file(path, root):
    reading = read(path, root=root)
    return not list(reading.transcripts) and reading.side_file and not reading.warnings


def records(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line.startswith("{")]


def parts(transcript, kind, message=AgentMessage):
    found = (part for item in transcript.messages if isinstance(item, message) for part in item.content)
    return [part for part in found if isinstance(part, kind)]


def calls(transcript):
    return parts(transcript, ToolCall)


def passages(transcript):
    return [part.text for part in parts(transcript, Text)]


def prompts(transcript):
    return [part.text for part in parts(transcript, Text, UserMessage)]


def story(transcript):
    """A line for each prompt, thought, passage, call and notice."""
    lines = []
    for message in transcript.messages:
        if isinstance(message, Notice):
            lines.append(" ".join(filter(None, (f"[{message.kind}]", message.title, message.text))))
            continue
        for part in message.content:
            if isinstance(part, ToolCall):
                lines.append(f"{part.kind} {part.target}: {part.status}")
            elif isinstance(part, Reasoning):
                lines.append(f"({part.text})")
            elif isinstance(part, Text):
                lines.append(f"> {part.text}" if isinstance(message, UserMessage) else part.text)
    return lines

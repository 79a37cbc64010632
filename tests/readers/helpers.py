"""Writing small logs, reading them, and looking at the result."""

import base64
import json
import zipfile
from pathlib import Path

from ssg.model import AgentMessage, Notice, Reasoning, Text, ToolCall, UserMessage
from ssg.readers import read

FIXTURES = Path(__file__).parent / "fixtures"
FROZEN = FIXTURES.parent / "frozen" / "format-1.json"
PNG_BASE64 = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="
PNG = base64.b64decode(PNG_BASE64)


def write(path, *records):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
    return path


def records(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line.startswith("{")]


def encoded(content):
    return content if isinstance(content, bytes) else json.dumps(content).encode()


def save(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(encoded(content))
    return path


def save_zip(path, members):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, encoded(content))
    return path


def read_all(path, **options):
    reading = read(path, **options)
    return list(reading.transcripts), [warning.message for warning in reading.warnings]


def load(path, **options):
    """The file's one transcript, and its warnings as text."""
    reading = read(path, **options)
    (transcript,) = reading.transcripts
    return transcript, [str(warning) for warning in reading.warnings]


def read_one(path, format, warnings=0):
    """The one transcript of a log, whose format must be detected."""
    reading = read(path)
    [transcript] = reading.transcripts
    assert (reading.format, len(reading.warnings)) == (format, warnings), reading.warnings
    return transcript


def is_side_file(path, root):
    reading = read(path, root=root)
    return not list(reading.transcripts) and reading.side_file and not reading.warnings


def parts(transcript, kind=object, side=AgentMessage):
    return [
        p for m in transcript.messages if isinstance(m, side) for p in getattr(m, "content", ()) if isinstance(p, kind)
    ]


def calls(transcript):
    return parts(transcript, ToolCall)


def passages(transcript):
    return [part.text for part in parts(transcript, Text)]


def prompts(transcript):
    return [part.text for part in parts(transcript, Text, UserMessage)]


def notices(transcript):
    return [(message.kind, message.text) for message in transcript.messages if isinstance(message, Notice)]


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


def outline(transcript):
    """One short line for each notice and part."""
    lines = []
    for message in transcript.messages:
        if isinstance(message, Notice):
            lines.append(" | ".join(filter(None, (f"[{message.kind}]", message.title, message.text))))
        for part in getattr(message, "content", ()):
            if isinstance(part, ToolCall):
                lines.append(f"{part.tool_name}: {part.status}")
            else:
                label = "user" if isinstance(message, UserMessage) else type(part).__name__.lower()
                lines.append(f"{label}: {getattr(part, 'text', '') or getattr(part, 'media_type', '') or part.url}")
    return lines

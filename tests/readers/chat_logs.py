"""Helpers for the tests of chat exports, message lists and trajectories."""

import base64
import json
import zipfile
from pathlib import Path

from ssg.model import AgentMessage, Notice, Text, ToolCall, UserMessage
from ssg.readers import read

FIXTURES = Path(__file__).parent / "fixtures"
PNG_BASE64 = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="
PNG = base64.b64decode(PNG_BASE64)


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


def read_one(path, format):
    reading = read(path)
    [transcript] = reading.transcripts
    assert (reading.format, reading.warnings) == (format, [])
    return transcript


def parts(transcript, kind, side=AgentMessage):
    return [p for m in transcript.messages if isinstance(m, side) for p in m.content if isinstance(p, kind)]


def calls(transcript):
    return parts(transcript, ToolCall)


def passages(transcript):
    return [part.text for part in parts(transcript, Text)]


def prompts(transcript):
    return [part.text for part in parts(transcript, Text, UserMessage)]


def notices(transcript):
    return [(message.kind, message.text) for message in transcript.messages if isinstance(message, Notice)]

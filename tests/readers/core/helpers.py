import json
from pathlib import Path

from ssg.model import Notice, ToolCall, UserMessage
from ssg.readers import read

FIXTURES = Path(__file__).parent.parent / "fixtures"
FROZEN = FIXTURES.parent / "frozen" / "format-1.json"


def write(path, *records):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
    return path


def load(path, **options):
    """The file's one transcript, and its warnings as text."""
    reading = read(path, **options)
    (transcript,) = reading.transcripts
    return transcript, [str(warning) for warning in reading.warnings]


def parts(transcript, cls=object):
    found = [part for message in transcript.messages for part in getattr(message, "content", ())]
    return [part for part in found if isinstance(part, cls)]


def calls(transcript):
    return parts(transcript, ToolCall)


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

"""One sample session in which each thing that a setting can leave out has a word of its own."""

import base64
import io
import json

from PIL import Image

from tests.site.helpers import TOKEN


def _picture():
    buffer = io.BytesIO()
    Image.new("RGB", (3, 5), "teal").save(buffer, "PNG")
    return buffer.getvalue()


PICTURE = _picture()
AT = {
    "Fix": "m9b94039b60",
    "Pondering": "pe0933c8d51",
    "make": "p688b21fd23",
    "Mended": "p4c4b26d219",
    "image": "p2fd1c6bff6",
}
"""The anchors of some things in it, by their first word."""


def _call(number, name, given, output):
    call = {"type": "tool_use", "id": f"t{number}", "name": name, "input": given}
    return [("assistant", [call]), ("user", [{"type": "tool_result", "tool_use_id": f"t{number}", "content": output}])]


def session():
    """A Claude Code log. Its title and its first prompt, and so the name of its copy, hold "Acme Widgets"."""
    source = {"type": "base64", "media_type": "image/png", "data": base64.b64encode(PICTURE).decode()}
    messages = [
        ("user", "Fix billing for Acme Widgets, case CUST-481516"),
        ("assistant", [{"type": "thinking", "thinking": "Pondering marmots"}]),
        *_call(1, "Read", {"file_path": "/home/quillon/app/a.py"}, "narwhal = 1"),
        *_call(2, "mcp__files__read_file", {"path": "b.py"}, "pangolin = 2"),
        *_call(3, "Bash", {"command": "make okapi"}, f"built axolotl with {TOKEN} for wombat@sample-mail.org"),
        ("assistant", [{"type": "text", "text": "Mended the tapir."}]),
        ("user", [{"type": "text", "text": "Second: the quokka"}, {"type": "image", "source": source}]),
        ("assistant", [{"type": "text", "text": "About the dugong."}]),
        ("user", "Third, which always stays"),
        ("assistant", [{"type": "text", "text": "Harmless heron."}]),
    ]
    records = [{"type": "summary", "summary": "Billing at Acme Widgets", "leafUuid": f"u{len(messages)}"}]
    for number, (role, content) in enumerate(messages, 1):
        place = {"uuid": f"u{number}", "parentUuid": f"u{number - 1}" if number > 1 else None, "sessionId": "s1"}
        about = {"cwd": "/home/quillon/app", "timestamp": f"2026-03-31T10:{number:02}:47Z"}
        records.append({"type": role, "message": {"role": role, "content": content}, **place, **about})
    return "".join(json.dumps(record) + "\n" for record in records)

"""Small logs, and looking at what a build left."""

import base64
import io
import json
from pathlib import Path

from PIL import Image

from ssg.settings import load_settings
from ssg.site import build

TOKEN = "gh" + "p_" + "Zr8kQ2mVx7LpA4nT9sWc3YdE6uHj1BfG0oKi"


def chat(prompt="Why?", answer="Because.", **fields):
    messages = [{"role": "user", "content": prompt}, {"role": "assistant", "content": answer}]
    return json.dumps({"ssg": 1, "messages": messages, **fields})


def chat_with_image(colour):
    buffer = io.BytesIO()
    Image.new("RGB", (2, 2), colour).save(buffer, "PNG")
    image = {"type": "file", "media_type": "image/png", "data": base64.b64encode(buffer.getvalue()).decode()}
    return chat([{"type": "text", "text": "Look"}, image])


def chats(*prompts):
    """One file of several conversations that have neither ids nor titles."""
    return lines(
        {"messages": [{"role": "user", "content": prompt}, {"role": "assistant", "content": f"On {prompt}"}]}
        for prompt in prompts
    )


def export(*titles):
    """A Claude.ai export. A conversation's id is `id-` and its title."""
    return json.dumps(
        [
            {
                "uuid": f"id-{title}",
                "name": title,
                "created_at": "2026-01-02T03:04:05Z",
                "chat_messages": [
                    {"uuid": "1", "sender": "human", "text": f"Tell me of {title}"},
                    {"uuid": "2", "sender": "assistant", "text": f"All about {title}"},
                ],
            }
            for title in titles
        ]
    )


def session():
    """A Claude Code log `s.jsonl` whose subagent is in `s/subagents/agent-a1.jsonl`."""
    call = {"type": "tool_use", "id": "t1", "name": "Task", "input": {"prompt": "Explore", "description": "Explore"}}
    result = {"type": "tool_result", "tool_use_id": "t1", "content": "Reported"}
    return lines(
        [
            _record("user", 1, "Start"),
            _record("assistant", 2, [call]),
            _record("user", 3, [result], toolUseResult={"agentId": "a1"}),
            _record("assistant", 4, [{"type": "text", "text": "Done"}]),
        ]
    )


def subagent(text):
    fields = {"isSidechain": True, "agentId": "a1"}
    return lines(
        [_record("user", 1, "Explore", **fields), _record("assistant", 2, [{"type": "text", "text": text}], **fields)]
    )


def _record(role, number, content, **fields):
    parent = f"u{number - 1}" if number > 1 else None
    message = {"role": role, "content": content}
    return {"type": role, "uuid": f"u{number}", "parentUuid": parent, "sessionId": "s", "message": message, **fields}


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


def tree(folder):
    """Every file's bytes, and None for every folder."""
    return {
        path.relative_to(folder).as_posix(): None if path.is_dir() else path.read_bytes()
        for path in Path(folder).rglob("*")
    }


def everything_in(folder):
    return b"\n".join(name.encode() + b"\n" + (data or b"") for name, data in tree(folder).items())


class Site:
    """A content folder and its output."""

    def __init__(self, root):
        self.root, self.content, self.output = root, root / "content", root / "out"
        self.content.mkdir()

    def write(self, files):
        write(self.content, files)
        return self

    def settings(self, **values):
        return load_settings(**{"content": self.content, "output": self.output, **values})

    def build(self, *, all=False, jobs=1, progress=None, **values):
        return build(self.settings(**values), all=all, jobs=jobs, progress=progress)

    def text(self, name):
        return (self.output / name).read_text(encoding="utf-8")

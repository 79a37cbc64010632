"""Seeded Claude Code logs and ChatGPT exports, with the bookkeeping that real ones carry."""

import json
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from words import SUFFIXES, Words

START = datetime(2025, 3, 1, tzinfo=UTC)
LOGS_PER_PROJECT = 50


def write_set(folder: Path, count: int, size: int) -> None:
    """`count` logs of `size` bytes on average, in project folders. A larger set begins with the smaller."""
    for number in range(count):
        project = folder / f"-srv-project-{number // LOGS_PER_PROJECT}"
        # The sizes repeat, so that ten times the logs are ten times the bytes.
        write_log(project, int(size * (0.2, 0.3, 0.5, 1, 3)[number % 5]), seed=number)


def write_log(folder: Path, size: int, seed: int = 0) -> Path:
    """One log of at least `size` bytes with its subagents, which lie beside it."""
    folder.mkdir(parents=True, exist_ok=True)
    words = Words(seed)
    session = Session(words, folder, words.uuid(), START + timedelta(hours=seed))
    while session.size < size:
        session.turn(words.size(10), size)
    return session.close()


class Session:
    """One log as it is being written."""

    def __init__(
        self, words: Words, folder: Path, identity: str, time: datetime, agent: str = "", cwd: str = "/srv/project"
    ) -> None:
        self.cwd = cwd
        self.words, self.folder, self.identity, self.time, self.agent = words, folder, identity, time, agent
        self.path = folder / (f"agent-{agent}.jsonl" if agent else f"{identity}.jsonl")
        self.file = self.path.open("wb")
        self.parent: str | None = None
        self.size = 0

    def close(self) -> Path:
        self.file.close()
        return self.path

    def turn(self, calls: int, limit: float, prompt: str = "") -> str:
        words = self.words
        if not prompt:
            prompt = words.paragraph(2)
            if words.random() < 0.1:  # Something to redact.
                prompt += words.fill(f" Use /home/dev/$A/.env, with DB_PASSWORD={words.token(20)}")
        self.record("user", {"content": prompt})
        tools = words.choices((self.read, self.run, self.edit, self.write, self.delegate), (30, 42, 22, 4, 2), k=calls)
        for tool in tools:
            if self.size >= limit:
                break
            if words.random() < 0.2:
                self.say({"type": "thinking", "thinking": words.paragraph(), "signature": words.token(600)})
            if words.random() < 0.4:
                self.say({"type": "text", "text": words.paragraph(1)})
            tool()
        self.say({"type": "text", "text": (answer := words.answer())})
        return answer

    def source(self, blocks: int) -> tuple[str, str]:
        suffix = self.words.choice(SUFFIXES)
        return self.words.fill(f"/srv/project/$A/$B.{suffix}"), self.words.code(suffix, blocks)

    def read(self) -> None:
        path, code = self.source(8)
        lines = code.split("\n")
        shown = "\n".join(f"{number:6}→{line}" for number, line in enumerate(lines, 1))
        file = {"filePath": path, "content": code, "numLines": len(lines), "startLine": 1, "totalLines": len(lines)}
        self.call("Read", {"file_path": path}, shown, {"type": "text", "file": file})

    def run(self) -> None:
        words = self.words
        args = {"command": words.fill('make $F 2>&1 | grep -v "$B" | head -$N'), "description": words.phrase()}
        output = words.output(10)
        if words.random() < 0.08:
            self.call("Bash", args, f"Exit code 1\n{output}", f"Error: Exit code 1\n{output}", failed=True)
        else:
            self.call("Bash", args, output, {"stdout": output, "stderr": "", "interrupted": False, "isImage": False})

    def edit(self) -> None:
        path, code = self.source(20)
        lines = code.split("\n")
        old, new = lines[3:6], self.words.code(path.rpartition(".")[2], 1).splitlines()
        marked = [(" ", lines[:3]), ("-", old), ("+", new), (" ", lines[6:9])]
        patch = [mark + line for mark, group in marked for line in group]
        counts = {"oldLines": len(patch) - len(new), "newLines": len(patch) - len(old)}
        before, after = "\n".join(old), "\n".join(new)
        details = {"filePath": path, "oldString": before, "newString": after, "originalFile": code}
        details["structuredPatch"] = [{"oldStart": 1, "newStart": 1, **counts, "lines": patch}]
        args = {"file_path": path, "old_string": before, "new_string": after}
        self.call("Edit", args, f"The file {path} has been updated.", details)

    def write(self) -> None:
        path, code = self.source(8)
        details = {"type": "create", "filePath": path, "content": code, "structuredPatch": [], "originalFile": None}
        self.call("Write", {"file_path": path, "content": code}, f"File created successfully at: {path}", details)

    def delegate(self) -> None:
        if self.agent:
            return
        words = self.words
        child = Session(words, self.folder, self.identity, self.time, words.token(16), self.cwd)
        prompt = words.paragraph()
        report = [{"type": "text", "text": child.turn(words.size(4), float("inf"), prompt)}]
        child.close()
        self.size += child.size
        args = {"description": words.phrase(), "prompt": prompt, "subagent_type": "Explore"}
        self.call("Task", args, report, {"status": "completed", "prompt": prompt, "agentId": child.agent})

    def call(self, name: str, args: dict[str, Any], output: Any, details: Any, *, failed: bool = False) -> None:
        key = f"toolu_{self.words.token(24)}"
        self.say({"type": "tool_use", "id": key, "name": name, "input": args})
        result = {"tool_use_id": key, "type": "tool_result", "content": output, "is_error": failed}
        self.record("user", {"content": [result]}, toolUseResult=details)

    def say(self, block: dict[str, Any]) -> None:
        words = self.words
        counts = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens")
        usage = {name: words.getrandbits(12) for name in counts} | {"service_tier": "standard"}
        message = {"model": "claude-sonnet-4-5", "id": f"msg_{words.token(24)}", "type": "message", "content": [block]}
        message |= {"stop_reason": None, "stop_sequence": None, "usage": usage}
        self.record("assistant", message, requestId=f"req_{words.token(24)}")

    def record(self, role: str, message: dict[str, Any], **fields: Any) -> None:
        self.time += timedelta(seconds=self.words.randrange(1, 9))
        record = {"parentUuid": self.parent, "isSidechain": bool(self.agent), "userType": "external"}
        record |= {"cwd": self.cwd, "sessionId": self.identity, "version": "2.0.55", "gitBranch": "main"}
        record |= {"agentId": self.agent} if self.agent else {}
        self.parent = self.words.uuid()
        record |= {"type": role, "message": {"role": role, **message}, "uuid": self.parent}
        record |= {"timestamp": f"{self.time:%Y-%m-%dT%H:%M:%S}.000Z", **fields}
        self.size += self.file.write(json.dumps(record, ensure_ascii=False, separators=(",", ":")).encode() + b"\n")


def write_export(folder: Path, size: int) -> int:
    """A ChatGPT `conversations.json` of at least `size` bytes, on one line. Returns the number of conversations."""
    folder.mkdir(parents=True, exist_ok=True)
    words, count = Words(0), 0
    with (folder / "conversations.json").open("wb") as file:
        while file.tell() < size:
            time = START.timestamp() + 3600 * count
            file.write((b", " if count else b"[") + json.dumps(_conversation(words, time)).encode())
            count += 1
        file.write(b"]")
    return count


def _conversation(words: Words, time: float) -> dict[str, Any]:
    identity = last = words.uuid()
    mapping: dict[str, Any] = {last: {"id": last, "message": None, "parent": None, "children": []}}
    for number in range(2 * words.size(6)):
        role, text = ("assistant", words.answer()) if number % 2 else ("user", words.paragraph(2))
        key = words.uuid()
        metadata = {"request_id": words.token(16), "message_type": None, "timestamp_": "absolute"}
        if number % 2:
            metadata |= {"finish_details": {"type": "stop", "stop_tokens": [200002]}, "is_complete": True}
            metadata |= {"citations": [], "content_references": [], "model_slug": "gpt-4o", "parent_id": last}
        message = {"id": key, "author": {"role": role, "name": None, "metadata": {}}, "create_time": time + 20 * number}
        message |= {"update_time": None, "content": {"content_type": "text", "parts": [text]}, "metadata": metadata}
        message |= {"status": "finished_successfully", "end_turn": bool(number % 2), "weight": 1.0, "recipient": "all"}
        mapping[last]["children"].append(key)
        mapping[key], last = {"id": key, "message": message, "parent": last, "children": []}, key
    about = {"title": words.phrase().capitalize(), "create_time": time, "update_time": time + 20 * len(mapping)}
    return about | {"mapping": mapping, "current_node": last, "conversation_id": identity, "id": identity}

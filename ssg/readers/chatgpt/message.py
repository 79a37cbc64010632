"""One node's message, with its loosely typed fields made plain."""

from __future__ import annotations

from ssg.readers.common.values import Record, as_dict, as_str, dicts, dig, first, first_str, keyword, parse_role

_PRIVATE = ("user_editable_context", "model_editable_context")


class Message:
    """A view of `mapping[key]["message"]`."""

    def __init__(self, key: str, record: Record) -> None:
        self.key = key
        self.record = record
        self.role = parse_role(dig(record, "author", "role") or first(record, "role", "author"))
        self.author = as_str(dig(record, "author", "name"))
        self.metadata = as_dict(record.get("metadata"))
        content = record.get("content")
        self.content = content if isinstance(content, dict) else {"parts": content}
        self.type = keyword(self.content, "content_type") or "text"
        parts = self.content.get("parts")
        self.parts = parts if isinstance(parts, list) else [parts]
        recipient = as_str(record.get("recipient"))
        self.tool = recipient if self.role == "assistant" and recipient.lower() not in ("all", "user") else ""
        """The tool that this message calls, if any."""

    @property
    def private(self) -> bool:
        """A system prompt, custom instructions or memory."""
        return self.role == "system" or self.type in _PRIVATE or bool(self.metadata.get("is_user_system_message"))

    @property
    def hidden(self) -> bool:
        return self.private or bool(self.metadata.get("is_visually_hidden_from_conversation"))

    @property
    def is_thought(self) -> bool:
        """The first reasoning models logged theirs as the result of a tool that nobody called."""
        if self.role == "tool":
            return self.author == "a8km123"
        return not self.tool and (self.type == "thoughts" or self.record.get("channel") == "analysis")

    @property
    def text(self) -> str:
        pieces = [part if isinstance(part, str) else first_str(part, "text") for part in self.parts]
        return "\n\n".join(filter(None, pieces)) or first_str(self.content, "text", "result", "summary")

    @property
    def images(self) -> list[str]:
        """Pointers to what was uploaded, generated or plotted."""
        pointers = [
            part.get("asset_pointer") for part in dicts(self.parts) if part.get("content_type") == "image_asset_pointer"
        ]
        pointers += [plot.get("image_url") for plot in dicts(dig(self.metadata, "aggregate_result", "messages"))]
        pointers.append(dig(self.content, "screenshot", "asset_pointer"))
        return list(dict.fromkeys(filter(None, map(as_str, pointers))))

    @property
    def interrupted(self) -> bool:
        return dig(self.metadata, "finish_details", "type") == "interrupted"

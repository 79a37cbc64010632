"""Made-up times, diffs and an image for the gallery."""

from datetime import UTC, datetime, timedelta
from io import BytesIO
from typing import Any

from PIL import Image, ImageDraw

from ssg.model import File, FileChange, Hunk, ToolCall
from ssg.model.compose import tool


def at(seconds: int) -> datetime:
    return datetime(2026, 3, 9, 14, 0, tzinfo=UTC) + timedelta(seconds=seconds)


def change(path: str, *hunks: tuple[int, str], **fields: Any) -> FileChange:
    signs = [line[0] for _, text in hunks for line in text.split("\n")]
    made = tuple(Hunk(text=text, old_start=start, new_start=start) for start, text in hunks)
    return FileChange(path=path, hunks=made, added=signs.count("+"), removed=signs.count("-"), **fields)


def edit(path: str, *hunks: tuple[int, str], **fields: Any) -> ToolCall:
    return tool("Edit", path, kind="edit", changes=(change(path, *hunks, **fields),))


def chart(name: str) -> File:
    """A small bar chart, as an image that a log might hold."""
    image = Image.new("RGB", (320, 140), "#eef1f8")
    for place, height in enumerate((12, 22, 42, 80, 110, 110)):
        ImageDraw.Draw(image).rectangle((24 + place * 47, 126 - height, 58 + place * 47, 126), "#5b7be0")
    data = BytesIO()
    image.save(data, "PNG")
    return File(name=name, media_type="image/png", data=data.getvalue())

"""Attachments. Only raster images keep their bytes, and the bytes decide what is one, not the stated type."""

from __future__ import annotations

import base64
import re
from typing import Any
from urllib.parse import unquote, unquote_to_bytes

from ssg.model import File
from ssg.readers.common.values import as_str

_RASTER = re.compile(
    rb"(?P<png>\x89PNG\r\n\x1a\n)|(?P<jpeg>\xff\xd8\xff)|(?P<gif>GIF8[79]a)|(?P<webp>RIFF.{4}WEBP)", re.S
)
_TEXT_TYPE = re.compile(r"^text/|[/+](xml|json|yaml|toml|javascript)\b")


def file_from_bytes(data: bytes | None, name: str = "", media_type: str = "") -> File:
    """An image, a text file (SVG is one), or for anything else just the name."""
    if not data:
        return File(name=name, media_type=media_type)
    if raster := _RASTER.match(data):
        return File(name=name, media_type=f"image/{raster.lastgroup}", data=data)
    if _TEXT_TYPE.search(media_type.lower()) or b"<svg" in data[:512]:
        return File(name=name, media_type=media_type, text=data.decode("utf-8-sig", "replace"))
    return File(name=name, media_type=media_type)


def file_from_base64(data: Any, name: str = "", media_type: str = "") -> File:
    text = as_str(data)
    if text.startswith(("data:", "http://", "https://")):
        return file_from_url(text, name, media_type)
    try:
        content = base64.b64decode(text.replace("-", "+").replace("_", "/") + "==")  # Spare padding is ignored.
    except ValueError:
        content = None
    return file_from_bytes(content, name, media_type)


def file_from_url(url: Any, name: str = "", media_type: str = "") -> File:
    """A data URL gives its content and a web address a link. Of any other, such as a local path, the name is kept."""
    text = as_str(url).strip()
    scheme = text[:8].lower()
    if scheme.startswith("data:"):
        header, _, body = text[5:].partition(",")
        media_type = header.partition(";")[0][:100] or media_type
        if header.lower().endswith(";base64"):
            return file_from_base64(body.replace(":", ""), name, media_type)
        return file_from_bytes(unquote_to_bytes(body), name, media_type)
    if scheme.startswith(("http://", "https://")):
        return File(name=name, media_type=media_type, url=text)
    return File(name=name or unquote(text.replace("\\", "/").rpartition("/")[2])[:255], media_type=media_type)

"""Taking metadata out of images. The pixel data is copied as it is, never encoded again."""

import io
import re
import struct
import warnings
import zlib
from collections.abc import Iterator

from PIL import Image

_ORIENTATION = 0x0112
# What affects how the picture looks. Colour profiles go too: they name the device, and at times its owner.
_PNG_CHUNKS = frozenset(b"IHDR PLTE IDAT IEND tRNS gAMA cHRM sRGB cICP sBIT pHYs acTL fcTL fdAT".split())
_WEBP_CHUNKS = frozenset({b"VP8 ", b"VP8L", b"VP8X", b"ALPH", b"ANIM", b"ANMF"})
_WEBP_ALPHA_AND_ANIMATION, _WEBP_EXIF = 0x12, 0x08
_JPEG_MARKER = re.compile(rb"\xff[^\x00\xd0-\xd7\xff]")


def clean_image(data: bytes) -> tuple[bytes, str]:
    """The image with no metadata but its orientation, and its media type. Empty if it is not a sound image."""
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(io.BytesIO(data), formats=list(_CLEANERS)) as image:
            name = "JPEG" if image.format == "MPO" else str(image.format)
            # Asking a PNG for EXIF data that it lacks would decode all its pixels.
            orientation = image.getexif().get(_ORIENTATION) if name != "PNG" or b"eXIf" in data else None
        exif = (
            struct.pack(">4sIHHHIHHI", b"MM\0*", 8, 1, _ORIENTATION, 3, 1, orientation, 0, 0)
            if orientation in range(2, 9)
            else b""
        )
        return b"".join(_CLEANERS[name](data, exif)), f"image/{name.lower()}"
    except (OSError, ValueError, IndexError, SyntaxError, struct.error, Image.DecompressionBombError):
        return b"", ""


def _png(data: bytes, exif: bytes) -> Iterator[bytes]:
    yield data[:8]
    at, name = 8, b""
    while name != b"IEND":
        size, name = struct.unpack_from(">I4s", data, at)
        chunk = data[at : at + size + 12]
        at += size + 12
        if name in _PNG_CHUNKS:
            if chunk[-4:] != zlib.crc32(chunk[4:-4]).to_bytes(4):
                raise ValueError("damaged chunk")
            yield chunk
        if name == b"IHDR" and exif:
            yield len(exif).to_bytes(4) + b"eXIf" + exif + zlib.crc32(b"eXIf" + exif).to_bytes(4)


def _jpeg(data: bytes, exif: bytes) -> Iterator[bytes]:
    yield data[:2]
    if exif:
        yield b"\xff\xe1" + (len(exif) + 8).to_bytes(2) + b"Exif\0\0" + exif
    at, in_scan = 2, False
    while marker := _JPEG_MARKER.search(data, at):
        if in_scan:
            yield data[at : marker.start()]
        code = marker[0][1]
        if code == 0xD9:
            yield marker[0]
            return
        at = marker.end() + struct.unpack_from(">H", data, marker.end())[0]
        segment, in_scan = data[marker.start() : at], code == 0xDA
        # Application segments and comments go, but for the two that say how to read the colours.
        if code < 0xE0 or (segment[4:9], len(segment)) in ((b"JFIF\0", 18), (b"Adobe", 16)):
            yield segment
    raise ValueError("cut short")


def _gif(data: bytes, exif: bytes) -> Iterator[bytes]:
    def palette(flags: int) -> int:
        return 6 << (flags & 7) if flags & 0x80 else 0

    at = 13 + palette(data[10])
    yield data[:at]
    while data[at] != 0x3B:
        start, is_frame = at, data[at] == 0x2C
        at += 11 + palette(data[at + 9]) if is_frame else 2
        while data[at]:
            at += data[at] + 1
        at += 1
        if is_frame or data.startswith((b"!\xf9", b"!\xff\x0bNETSCAPE2.0"), start):  # Timing and looping stay.
            yield data[start:at]
    yield b";"


def _webp(data: bytes, exif: bytes) -> Iterator[bytes]:
    at, end = 12, 8 + struct.unpack_from("<I", data, 4)[0]
    chunks = [b"WEBP"]
    while at < end:
        name, size = struct.unpack_from("<4sI", data, at)
        chunk = data[at : at + 8 + size + size % 2]
        at += 8 + size + size % 2
        if name == b"VP8X":  # Its flags say which other chunks there are.
            flags = chunk[8] & _WEBP_ALPHA_AND_ANIMATION
            if exif:
                flags |= _WEBP_EXIF
            chunk = chunk[:8] + bytes([flags]) + chunk[9:]
        if name in _WEBP_CHUNKS:
            chunks.append(chunk)
    if exif:
        chunks.append(b"EXIF" + struct.pack("<I", len(exif)) + exif)
    yield b"RIFF" + struct.pack("<I", sum(map(len, chunks)))
    yield from chunks


_CLEANERS = {"PNG": _png, "JPEG": _jpeg, "GIF": _gif, "WEBP": _webp}

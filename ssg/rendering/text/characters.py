"""Characters and escape sequences that must not reach a page."""

import re

_BIDI = "\u202a-\u202e\u2066-\u2069"
_BASIC = f"\x00-\x08\x0b-\x1f\x7f-\x9f{_BIDI}\ud800-\udfff\ufdd0-\ufdef\ufffe\uffff"
_ASTRAL = "".join(chr(plane << 16 | low) for plane in range(1, 17) for low in (0xFFFE, 0xFFFF))

_FORBIDDEN = re.compile(f"[{_BASIC}{_ASTRAL}]")
_HARMLESS_BYTES = bytes([9, 10, *range(0x20, 0x7F)])

# A string (OSC, DCS and kin) that its line never ends is not swallowed: only its first two characters go.
ESCAPE_SEQUENCE = re.compile(
    r"(?:\x1b\[|\x9b)[0-?]*+[ -/]*+(?:[@-~]|$)|\x1b[\]PX^_k][^\x07\x1b\x9c\n]*+(?:\x07|\x1b\\|\x9c)|\x1b[ -/]*+[0-~]"
)


def is_clean(text: str) -> bool:
    """Whether the text holds nothing to remove. Bytes are sieved first, as that is much quicker than a search."""
    rest = text.encode("utf-8", "surrogatepass").translate(None, _HARMLESS_BYTES)
    return not rest or not _FORBIDDEN.search(rest.decode("utf-8", "surrogatepass"))


def drop_forbidden(text: str) -> str:
    """Remove control characters, bidi overrides and all else that HTML forbids. Page breaks become line breaks."""
    return text if is_clean(text) else _FORBIDDEN.sub("", text.replace("\v", "\n").replace("\f", "\n"))


def clean_prose(text: str) -> str:
    """A lone carriage return ends a line here: that is how terminals paste."""
    if is_clean(text):
        return text
    return drop_forbidden(ESCAPE_SEQUENCE.sub("", text).replace("\r\n", "\n").replace("\r", "\n"))


def clean_code(code: str) -> str:
    """In code a hidden character can be the whole point, so it is named. The number of lines stays the same."""
    if is_clean(code):
        return code
    code = ESCAPE_SEQUENCE.sub("", code).replace("\r\n", "\n").removesuffix("\r")
    return _FORBIDDEN.sub(_name, code)


def _name(match: re.Match[str]) -> str:
    point = ord(match[0])
    return chr(0x2400 + point) if point < 0x20 else f"<U+{point:04X}>"


def escape_text(text: str) -> str:
    """Escape for an element's content. Quotes stay, which keeps code a good deal smaller."""
    text = text.replace("&", "&amp;") if "&" in text else text  # `in` is many times as quick as `replace`.
    text = text.replace("<", "&lt;") if "<" in text else text
    return text.replace(">", "&gt;") if ">" in text else text


def escape_attribute(text: str) -> str:
    return escape_text(text).replace('"', "&quot;")


def keep_first_newline(html: str) -> str:
    """Browsers drop a newline that directly follows `<pre>`, unless it is in an element."""
    return "<span>\n</span>" + html[1:] if html.startswith("\n") else html

import re
from markupsafe import Markup, escape

_BAD = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def plain(text: str) -> str:
    return text if text.isprintable() else _BAD.sub("", text)


def terminal(text: str) -> Markup:
    return escape(plain(text))

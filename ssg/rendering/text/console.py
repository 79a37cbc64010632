"""Terminal output as it last stood on the screen, with or without its colours.

Time is linear in the text. Output that changes style more than `MAX_STYLES` times is shown without colours.
"""

import re
from functools import lru_cache
from typing import NamedTuple

from markupsafe import Markup

from ssg.rendering.text.characters import ESCAPE_SEQUENCE, drop_forbidden, escape_text, is_clean, keep_first_newline

MAX_STYLES = 50_000

_SGR = re.compile(r"\x1b\[([0-9;:]{0,100})m")
_LINE_START = re.compile(r"\x1b\[[01]?G|\x1b\[[12]K")

# The xterm palette.
_PALETTE = (
    *((0, 0, 0), (205, 0, 0), (0, 205, 0), (205, 205, 0), (0, 0, 238), (205, 0, 205), (0, 205, 205), (229, 229, 229)),
    *((127, 127, 127), (255, 0, 0), (0, 255, 0), (255, 255, 0), (92, 92, 255), (255, 0, 255), (0, 255, 255)),
    (255, 255, 255),
)
_CUBE = (0, 95, 135, 175, 215, 255)


class _Style(NamedTuple):
    """Each field is a class name, or empty."""

    foreground: str = ""
    background: str = ""
    bold: str = ""
    dim: str = ""
    italic: str = ""
    underline: str = ""


_CHANGES: dict[int, dict[str, str]] = {
    0: _Style()._asdict(),
    1: {"bold": "b"},
    2: {"dim": "dim"},
    3: {"italic": "i"},
    4: {"underline": "u"},
    22: {"bold": "", "dim": ""},
    23: {"italic": ""},
    24: {"underline": ""},
    39: {"foreground": ""},
    49: {"background": ""},
    **{code: {"foreground": f"fg{n}"} for n, code in enumerate((*range(30, 38), *range(90, 98)))},
    **{code: {"background": f"bg{n}"} for n, code in enumerate((*range(40, 48), *range(100, 108)))},
}


def plain(text: str) -> str:
    """The text without escapes or control characters, its progress lines collapsed. It is not escaped for HTML."""
    if text.isprintable() or is_clean(text):
        return text
    return "".join(map(_visible, _SGR.split(_collapse(text))[::2]))


def terminal(text: str) -> Markup:
    """The inside of a `<pre>`: what `plain` gives, with colours and weights as classes."""
    if "\x1b" not in text or len(parts := _SGR.split(_collapse(text))) > 2 * MAX_STYLES:
        return Markup(keep_first_newline(escape_text(plain(text))))
    html = [escape_text(_visible(parts[0]))]
    style, shown = _Style(), ""
    for codes, piece in zip(parts[1::2], parts[2::2], strict=True):
        style, classes = _restyle(style, codes)
        if not (piece := _visible(piece)):
            continue
        if classes != shown:
            html.append(("</span>" if shown else "") + (f'<span class="{classes}">' if classes else ""))
            shown = classes
        html.append(escape_text(piece))
    return Markup(keep_first_newline("".join(html) + ("</span>" if shown else "")))


def _collapse(text: str) -> str:
    """Leave only the last state of each line that was written over."""
    text = _LINE_START.sub("\r", text.replace("\r\n", "\n"))
    if "\r" not in text:
        return text
    return "\n".join(_last_state(line) if "\r" in line else line for line in text.split("\n"))


def _last_state(line: str) -> str:
    """The last state that shows anything, between the style changes of the others, which outlast their text."""
    if "\x1b" not in line and "\x9b" not in line:
        return line[line.rstrip().rfind("\r") + 1 :].partition("\r")[0]
    states = line.split("\r")
    last = next((n for n in reversed(range(len(states))) if ESCAPE_SEQUENCE.sub("", states[n]).strip()), 0)
    return "".join(
        state if n == last else "".join(match[0] for match in _SGR.finditer(state)) for n, state in enumerate(states)
    )


def _visible(text: str) -> str:
    if text.isprintable():
        return text
    text = ESCAPE_SEQUENCE.sub("", text)
    return drop_forbidden(_rub_out(text) if "\b" in text else text)


def _rub_out(text: str) -> str:
    """Apply backspaces, as spinners and manual pages use them. They stop at the start of a line."""
    kept: list[str] = []
    for character in text:
        if character != "\b":
            kept.append(character)
        elif kept and kept[-1] != "\n":
            kept.pop()
    return "".join(kept)


@lru_cache(maxsize=1024)
def _restyle(style: _Style, codes: str) -> tuple[_Style, str]:
    """The style after one SGR sequence, and its class attribute."""
    parameters = iter(codes.split(";"))
    for parameter in parameters:
        code, *details = (int(number or 0) for number in parameter.split(":"))
        if code in (38, 48, 58):  # 58 colours the underline: its numbers are read, to no effect.
            if not details:
                mode = next(parameters, "")
                values = [next(parameters, "") for _ in range({"5": 1, "2": 3}.get(mode, 0))]
                details = [int(value) if value.isdigit() else 0 for value in (mode, *values)]
            colour = _colour(details)
            if colour is None or code == 58:
                continue
            code += colour - 8 if colour < 8 else colour + 44
        elif code == 4 and details == [0]:
            code = 24
        style = style._replace(**_CHANGES.get(code, {}))
    return style, " ".join(filter(None, style))


def _colour(details: list[int]) -> int | None:
    """The nearest of the 16 colours to `5, index` or `2, red, green, blue`."""
    match details:
        case [5, index] if index < 16:
            return index
        case [5, index] if index < 232:
            wanted = [_CUBE[(index - 16) // step % 6] for step in (36, 6, 1)]
        case [5, index] if index < 256:
            wanted = [8 + 10 * (index - 232)] * 3
        case [2, *_, red, green, blue]:
            wanted = [red, green, blue]
        case _:
            return None
    low, high = min(wanted), max(wanted)
    choices = (0, 7, 8, 15)
    if high - low >= 48:  # By distance alone every pastel would turn grey, so compare the pure hue with the hues.
        wanted = [(value - low) * high // (high - low) for value in wanted]
        choices = (*range(1, 7), *range(9, 15))
    return min(choices, key=lambda n: sum((a - b) ** 2 for a, b in zip(_PALETTE[n], wanted, strict=True)))

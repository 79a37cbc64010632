"""Mermaid diagrams as pictures, if the `mermaid` extra is installed.

A picture is an SVG in an `<img>`, where a browser runs and fetches nothing. One that could do either if it were opened
on its own is refused. The drawing is native code, so it runs in a process that can be stopped and may crash.
"""

import os
import re
import subprocess
import sys
from base64 import b64encode
from functools import lru_cache
from importlib.util import find_spec
from math import inf
from xml.etree import ElementTree

MAX_SOURCE = 10_000
MAX_SVG = 400_000
MAX_SIDE = 8_000
MAX_SECONDS = 5

_DRAW = """
import contextlib, sys
sys.path[:] = sys.argv[1:]
import mmdr
with contextlib.suppress(ImportError, ValueError, OSError):
    import resource
    resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))
sys.stdout.buffer.write(mmdr.render(sys.stdin.buffer.read().decode(), backend="merman").svg().encode())
"""
# These come last, so they overrule the diagram's own. A line for today would make each day's page another.
_SETTINGS = '\n%%{init: {"theme": "default", "look": "classic", "gantt": {"useWidth": 900}}}%%\n'
_GANTT = re.compile(r"^\s{0,20}gantt\b", re.MULTILINE)
# The picture has its own ground, so that it reads on any page. In an <img>, the colour scheme is that of the page.
_STYLE = (
    "svg{background:#fff!important}"
    "@media (prefers-color-scheme:dark){svg{background:#1d2029!important}svg>*{filter:invert(.94) hue-rotate(180deg)}}"
)
_MARGIN = 12
# A width, and the scale and class of drawings up to it. The class tells a theme how far one can shrink.
_SIZES = ((640, 0.875, "narrow"), (1_200, 0.875, "wide"), (inf, 0.7, "widest"))

_SVG = "{http://www.w3.org/2000/svg}"
_HARMLESS = """svg g a defs style title desc symbol use marker clipPath linearGradient radialGradient stop filter
    feDropShadow path rect circle ellipse line polyline polygon text tspan switch""".split()  # noqa: SIM905
_FETCHES = re.compile(r"url\((?!['\"]?#)|@import|image-set|\\", re.IGNORECASE)


@lru_cache(maxsize=32)
def picture(source: str) -> str:
    """The `<img>` of a diagram, or "" if its source should be shown instead."""
    if len(source) > MAX_SOURCE or not find_spec("mmdr"):
        return ""
    try:
        root = ElementTree.fromstring(_draw(source))
        _make_inert(root)
        width, height = _frame(root)
    except (OSError, ValueError, subprocess.SubprocessError, ElementTree.ParseError):
        return ""
    scale, name = next((scale, name) for most, scale, name in _SIZES if width <= most)
    data = b64encode(ElementTree.tostring(root, "utf-8")).decode()
    size = f'width="{round(width * scale)}" height="{round(height * scale)}"'
    return f'<img class="{name}" {size} alt="A diagram. Its source follows." src="data:image/svg+xml;base64,{data}">'


def _draw(source: str) -> bytes:
    source += "\ntodayMarker off" if _GANTT.search(source) else ""
    svg = subprocess.run(
        [sys.executable, "-P", "-c", _DRAW, *sys.path],
        input=(source + _SETTINGS).encode(),
        env=os.environ | {"TZ": "UTC"},
        capture_output=True,
        timeout=MAX_SECONDS,
        check=True,
    ).stdout
    if len(svg) > MAX_SVG:
        raise ValueError("too large")
    return svg


def _make_inert(root: ElementTree.Element) -> None:
    """Take the links out. Raises ValueError for anything else that could act."""
    for element in root.iter():
        element.tag = element.tag.removeprefix(_SVG)
        for name, value in element.items():
            if name.endswith("href") and not value.startswith("#"):
                del element.attrib[name]
            elif name.lower().startswith("on") or _FETCHES.search(value):
                raise ValueError(name)
        if element.tag not in _HARMLESS or (element.tag == "style" and _FETCHES.search(element.text or "")):
            raise ValueError(element.tag)


def _frame(root: ElementTree.Element) -> tuple[float, float]:
    """Give the drawing a margin, a ground and a size, which is returned."""
    left, top, width, height = map(float, root.get("viewBox", "").split())
    if not (0 < width <= MAX_SIDE and 0 < height <= MAX_SIDE):
        raise ValueError("too large")
    width, height = width + 2 * _MARGIN, height + 2 * _MARGIN
    root.attrib.pop("style", None)
    root.attrib.update(xmlns=_SVG.strip("{}"), width=f"{width:g}", height=f"{height:g}")
    root.set("viewBox", f"{left - _MARGIN:g} {top - _MARGIN:g} {width:g} {height:g}")
    drawing = ElementTree.Element("g")
    drawing[:], root[:] = root[:], [drawing]
    ElementTree.SubElement(root, "style").text = _STYLE
    return width, height

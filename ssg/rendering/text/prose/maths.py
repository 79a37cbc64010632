"""LaTeX to MathML. latex2mathml's tree is written out anew, with only what is known to be harmless and valid.

A formula that defines macros, uses an unknown command or nests more than `MAX_DEPTH` elements deep is refused.
"""

import re
from functools import lru_cache
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element

from ssg.rendering.text.characters import drop_forbidden, escape_text

MAX_DEPTH = 40

_LEAVES = {"mi", "mn", "mo", "mtext", "mspace"}
_ROWS = {"mrow", "mstyle", "msqrt", "mpadded", "mphantom", "menclose", "mtable", "mtr", "mtd"}
_ARITY = {"mfrac": 2, "mroot": 2, "msub": 2, "msup": 2, "munder": 2, "mover": 2, "msubsup": 3, "munderover": 3}
_ONLY_CHILD = {"mtable": "mtr", "mtr": "mtd"}

_FLAG = "true|false"
_LENGTH = r"-?(?:\d{1,2}(?:\.\d+)?|\.\d+)(?:em|ex|pt|px)|0"
_VARIANT = r"normal|bold|italic|bold-italic|double-struck|script|fraktur|sans-serif|monospace"
_ALIGN = r"(?:left|center|right)(?: (?:left|center|right))*"
_LINES = r"(?:none|solid|dashed)(?: (?:none|solid|dashed))*"
_ATTRIBUTES = {
    "mi": {"mathvariant": _VARIANT},
    "mn": {"mathvariant": _VARIANT},
    "mtext": {"mathvariant": _VARIANT},
    "mo": {
        **dict.fromkeys(("stretchy", "fence", "accent", "largeop", "movablelimits", "separator"), _FLAG),
        **dict.fromkeys(("lspace", "rspace", "minsize", "maxsize"), _LENGTH),
        "form": "prefix|infix|postfix",
    },
    "mspace": {"width": _LENGTH, "linebreak": "newline"},
    "mstyle": {"displaystyle": _FLAG, "scriptlevel": "[012]"},
    "mfrac": {"linethickness": _LENGTH},
    "mover": {"accent": _FLAG},
    "munder": {"accentunder": _FLAG},
    "menclose": {"notation": "box|updiagonalstrike|downdiagonalstrike"},
    "mtable": {"displaystyle": _FLAG, "columnalign": _ALIGN, "columnlines": _LINES, "rowlines": _LINES},
    "mtd": {"columnalign": "left|center|right"},
}

# Macros can multiply without end; links and phantoms would hide a part of the source.
_REFUSED = re.compile(r"\\(?:def|let|(?:re)?new[a-z]+|Declare[A-Za-z]+|href|url|[hv]?phantom)(?![A-Za-z])|(?<!\\)%")
# The environments that latex2mathml lacks, as those that it has. Nothing here can refer to a formula's number.
_ALIGNED = re.compile(r"(\\(?:begin|end))\{(?:aligned|align|split|eqnarray\*?)\}")
_CENTRED = re.compile(r"(\\(?:begin|end))\{(?:gathered|gather\*?|multline\*?)\}")
_UNSHOWN = re.compile(r"\\(?:begin|end)\{(?:equation\*?|displaymath)\}|\\(?:nonumber|notag)(?![A-Za-z])")
_REFERENCE = re.compile(r"&#x([0-9A-Fa-f]{1,5});")


@lru_cache(maxsize=512)
def mathml(source: str, display: bool) -> str:
    """The `<math>` element, or "" if the source should be shown instead."""
    if _REFUSED.search(source):
        return ""
    source = _CENTRED.sub(r"\1{matrix}", _ALIGNED.sub(r"\1{align*}", _UNSHOWN.sub("", source)))
    try:
        root = convert_to_element(source, display="block" if display else "inline")
        body = "".join(_write(child, "math", 1) for child in root)
    except Exception:  # latex2mathml has no common base for its errors, and raises built-in ones too.
        return ""
    if "</mi>" not in body and "</mn>" not in body and "</mo>" not in body and "</mtext>" not in body:
        return ""
    return f'<math display="block">{body}</math>' if display else f"<math>{body}</math>"


def _write(element: Element, parent: str, depth: int) -> str:
    tag, children = element.tag, list(element)
    misplaced = tag != _ONLY_CHILD[parent] if parent in _ONLY_CHILD else tag in _ONLY_CHILD.values()
    if depth > MAX_DEPTH or misplaced:
        raise ValueError(tag)
    if tag in _LEAVES and not children:
        text = _REFERENCE.sub(lambda match: chr(int(match[1], 16)), element.text or "")
        if tag != "mtext" and ((text.startswith("\\") and len(text) > 1) or element.text == "&"):
            raise ValueError(text)
        inside = escape_text(drop_forbidden(text))
    elif (tag in _ROWS or len(children) == _ARITY.get(tag)) and not element.text:
        inside = "".join(_write(child, tag, depth + 1) for child in children)
    else:
        raise ValueError(tag)
    allowed = _ATTRIBUTES.get(tag, {})
    attributes = "".join(
        f' {name}="{value}"'
        for name, value in element.attrib.items()
        if name in allowed and re.fullmatch(allowed[name], value, re.ASCII)
    )
    return f"<{tag}{attributes}>{inside}</{tag}>"

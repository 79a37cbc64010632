"""A page's structure as short indented text.

It is made only of what the contract names, and holds no id or time, so it is the same for every theme.
"""

from bs4.element import PageElement, Tag

from ssg.check import markup
from ssg.check.document import CALL, OPTIONAL, Document, Node

_WIDTH = 72
_NAMED_BY_ATTRIBUTE = ("outcome", "branch", "commit", "pull-request", "test-run", "net-diff", "change-file", "session")


def outline(document: Document, optional: bool = True) -> str:
    """Without the `optional` names, it has only what every theme must draw."""
    lines: list[str] = []
    stack = [(node, 0) for node in reversed(document.root.children)]
    while stack:
        node, depth = stack.pop()
        wanted = optional or node.is_a("notice") or not node.is_a(*OPTIONAL)
        if wanted and (line := describe(node)):
            lines.append("  " * depth + line)
            depth += 1
        stack.extend((child, depth) for child in reversed(node.children))
    return "\n".join(lines) or f"{document.kind or 'unknown'} page"


def describe(node: Node) -> str:
    """A node's line in the outline, or nothing if it is only a part of another's."""
    name, detail = _name_and_detail(node)
    if not name:
        return ""
    states = [
        node["data-status"],
        "" if node.is_a(CALL) else node.summary_text("failures"),
        "unordered" if node["data-order"] == "unknown" else "",
        *(flag.removeprefix("data-") for flag in ("data-continued", "data-live", "open") if node.has(flag)),
        "unfolded" if node.is_a("thinking") and node.tag.name != "details" else "",
    ]
    state = ", ".join(filter(None, states))
    return name + (f" [{state}]" if state else "") + (f": {detail}" if detail else "")


def title(transcript: Node) -> str:
    header = transcript.first("transcript-header")
    heading = header and header.tag.find(markup.HEADINGS)
    return markup.text(heading) if isinstance(heading, Tag) else ""


def target(call: Node, limit: int | None = None) -> str:
    return call.text_of("read-path", limit) if call.is_a("read-file") else call.summary_text("tool-target", limit)


def _name_and_detail(node: Node) -> tuple[str, str]:
    if node.is_a("transcript"):
        return f"transcript ({node['data-layout']})", title(node)
    if node.is_a("turn"):
        return ("user", _excerpt(node.first("prompt"))) if node.is_a("turn-user") else ("agent", "")
    if node.is_a("notice"):
        return f"notice {node['data-kind']}", ""
    if node.is_a("cut"):
        return "cut", node["data-what"]
    if node.is_a("note", "verdict"):
        return ("note", _excerpt(node)) if node.is_a("note") else ("verdict", node["data-verdict"])
    if name := next((name for name in _NAMED_BY_ATTRIBUTE if node.is_a(name)), ""):
        return name, node[OPTIONAL[name]] if OPTIONAL[name] != "data-status" else _linked_words(node)
    if node.is_a("explained"):
        return "explained", f"{node['data-lines']} of {node['data-total']}"
    if node.is_a("reasoning"):
        return "reasoning", node.summary_text("reasoning-status")
    if node.is_a("thinking"):
        return "thinking", node.text_of("thinking-preview", _WIDTH) or _excerpt(node.first("thinking-text"))
    if node.is_a("read-group"):
        return "reads", node.summary_text("read-label")
    if node.is_a(CALL):
        return f"call {node[CALL]}", target(node, _WIDTH)
    if node.is_a("tool-calls-disclosure"):
        return "tools", node.summary_text("run-label")
    if node.is_a("card"):
        return f"card {node['data-kind']}", ""
    if node.is_a("answer", "narration"):
        return "answer" if node.is_a("answer") else "narration", _excerpt(node)
    return next((name for name in ("subagent", "answer-link", "omitted") if node.is_a(name)), ""), ""


def _linked_words(node: Node) -> str:
    link = node.tag.find("a")
    return markup.text(link, limit=_WIDTH) if isinstance(link, Tag) else ""


def _excerpt(node: Node | None) -> str:
    return markup.text(node.tag, skip=_is_fold_or_cut, limit=_WIDTH) if node else ""


def _is_fold_or_cut(element: PageElement) -> bool:
    """A fold or a cut within a passage has the theme's own wording."""
    return isinstance(element, Tag) and (element.name == "details" or "data-what" in element.attrs)

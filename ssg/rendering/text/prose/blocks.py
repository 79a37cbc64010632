"""A message's blocks as HTML: paragraphs, headings, lists, quotes, tables, folds, footnotes and code."""

import re

from markdown_it.token import Token

from ssg.rendering.text.code import highlight
from ssg.rendering.text.prose.inline import is_blank, render_definition, render_inline, render_maths
from ssg.rendering.text.prose.maths_rules import MAX_FORMULA
from ssg.rendering.text.prose.parser import Env, parse_blocks

MAX_DIAGRAMS = 12

_RIGHT_TO_LEFT = re.compile("[\u05d0-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\U00010800-\U00010fff\U0001e800-\U0001efff]")
_TASK = re.compile(r"\[([ xX])\][ \t]+")
_DONE = '<input type="checkbox" disabled checked aria-label="Done"> '
_TO_DO = '<input type="checkbox" disabled aria-label="Not done"> '
ALERT = re.compile(r"\[!(note|info|tip|important|warning|caution|danger)\]", re.IGNORECASE | re.ASCII)
_FOLD = '<details class="more"><summary><span class="label">{}</span></summary><div>'
_INFO_WORD = re.compile(r"[^\s,{}]+")


def render_blocks(text: str, breaks: bool, heading_base: int) -> str:
    """Raises OverBudgetError if the text is too much work."""
    tokens, env = parse_blocks(text, breaks)
    any_right_to_left = not text.isascii() and _RIGHT_TO_LEFT.search(text)
    html: list[str] = []
    outline: list[int] = []  # The written levels of the headings that the current place is under.
    checkbox = ""
    top = 0  # Where in `html` the current top-level block starts.
    for index, token in enumerate(tokens):
        if token.hidden:
            continue
        match token.type:
            case "inline":
                env["in_cell"] = tokens[index - 1].tag in ("th", "td")
                html.append(checkbox + render_inline(token.content, env))
                checkbox = ""
            case "list_item_open":
                checkbox = _take_checkbox(tokens[index + 1 : index + 3])
                html.append('<li class="task-item">' if checkbox else "<li>")
            case "blockquote_open":
                html.append(_take_alert(tokens[index + 1 : index + 4]) or "<blockquote>")
            case "fold_open":
                label = render_inline(token.info, env, linked=True)
                html.append(_FOLD.format("Details" if is_blank(label) else label))
            case "fold_close":
                html.append("</div></details>\n")
            case "lone_start" | "lone_end":
                html.append(f"<p>{render_inline(token.content, env)}</p>\n")
            case "footnote_reference_open":
                html.append(f'<div class="footnote">{env["notes"].label(token.meta["label"])} <div>')
            case "footnote_reference_close":
                html.append("</div></div>\n")
            case "heading_close":
                html[-2:] = [_heading(html[-1], token, outline, heading_base)]
            case "th_close" if is_blank(html[-1]):  # A header cell must say something.
                html[-2:] = ["<td></td>"]
            case "th_open" | "td_open" if token.attrs:
                html.append(f'<{token.tag} class="align-{str(token.attrs["style"]).partition(":")[2]}">')
            case "ordered_list_open" if token.attrs:
                html.append(f'<ol start="{token.attrs["start"]}">')
            case "table_open":
                html.append('<div class="table-scroll" tabindex="0"><table>')
            case "table_close":
                html.append("</table></div>\n")
            case "fence" | "code_block":
                html.append(_drawn(token, env) or _code_block(token))
            case "display_maths":
                html.append(render_maths(token, "div") + "\n")
            case "definition":
                html.append(f"<p>{render_definition(token.content)}</p>\n")
            case _:
                html.append(f"</{token.tag}>\n" if token.nesting < 0 else f"<{token.tag}>")
        if any_right_to_left and token.level == 0 and token.nesting <= 0:
            if token.nesting and any(map(_RIGHT_TO_LEFT.search, html[top:])):
                html[top] = html[top].replace(">", ' dir="auto">', 1)
            top = len(html)
    return "".join(html)


def _take_checkbox(first: list[Token]) -> str:
    """The box of a task, given the first two tokens of a list item. Its marker is taken off the text."""
    if first[0].type != "paragraph_open" or not (match := _TASK.match(first[1].content)):
        return ""
    first[1].content = first[1].content[match.end() :]
    return _TO_DO if match[1] == " " else _DONE


def _take_alert(first: list[Token]) -> str:
    """The start of an alert, given the first three tokens of a quote. Its marker is taken off the text."""
    if first[0].type != "paragraph_open" or not (match := ALERT.match(first[1].content)):
        return ""
    first[1].content = first[1].content[match.end() :].lstrip(" \t\n")
    for token in first:
        token.hidden = not first[1].content
    kind = match[1].lower()
    return f'<blockquote class="alert alert-{kind}"><p class="alert-title"><strong>{kind.title()}</strong></p>\n'


def heading_depth(heading: Token, outline: list[int]) -> int:
    """One below the heading that it stands under, whatever level was written. It joins the `outline` of levels."""
    written = int(heading.tag[1])
    while outline and outline[-1] >= written:
        outline.pop()
    outline.append(written)
    return len(outline)


def _heading(inside: str, token: Token, outline: list[int], base: int) -> str:
    if is_blank(inside):
        return f"<p>{token.markup}</p>\n"
    level = min(base + heading_depth(token, outline), 6)
    return f'<h{level} class="{token.tag}">{inside}</h{level}>\n'


def _drawn(fence: Token, env: Env) -> str:
    """The formula or diagram that a fence holds, or "". A message has `MAX_DIAGRAMS` at most, and a prompt none."""
    language = fence.info.strip().lower()
    if language == "math" and len(fence.content) <= MAX_FORMULA:
        env["budget"].spend(len(fence.content))
        source = fence.content.strip()
        bare = source[2:-2] if source[:2] + source[-2:] in ("$$$$", "\\[\\]") else source
        return render_maths(Token("maths", "math", 0, content=bare, markup=source), "div") + "\n"
    if language == "mermaid" and not env["breaks"] and env["diagrams"] < MAX_DIAGRAMS:
        from ssg.rendering.text.prose.diagrams import picture

        env["diagrams"] += 1
        if image := picture(fence.content):
            source = f"{_FOLD.format('Diagram source')}{_code_block(fence)}</div></details>"
            return f'<div class="diagram" tabindex="0">{image}</div>\n{source}\n'
    return ""


def fence_info(fence: Token) -> tuple[str, str, str]:
    """After a fence comes a language, a file name, or `12:40:path` as some editors cite code.

    Gives it as a language, as a path and, if it is more than a language and so worth reading, as a caption.
    """
    info = fence.info.strip()
    word = match[0] if (match := _INFO_WORD.search(info)) else ""
    caption = info if info != word or "/" in word or "." in word[1:] else ""
    return word.partition(":")[0].lstrip(".").lower(), word.rpartition(":")[2], caption


def _code_block(token: Token) -> str:
    language, path, caption = fence_info(token)
    code = highlight(token.content.removesuffix("\n"), language=language, path=path)
    block = f'<pre class="code" tabindex="0"><code>{code}</code></pre>\n'
    return f'<p class="code-info"><code>{highlight(caption)}</code></p>\n{block}' if caption else block

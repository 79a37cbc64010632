"""A message's Markdown, parsed as it is for a page and written again.

What is written stands alone: it defines nothing, leaves nothing open, and its headings are below any turn's.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from markdown_it.token import Token

from ssg.rendering.markdown import words
from ssg.rendering.markdown.blocks import fence, fold_edges, item, quoted
from ssg.rendering.markdown.spans import Code, Maths, Span, Styled, bold, heading, link, one_line, paragraph
from ssg.rendering.text.budget import OverBudgetError
from ssg.rendering.text.characters import clean_prose, drop_forbidden
from ssg.rendering.text.languages import find_language
from ssg.rendering.text.prose import MAX_LINES, MAX_TEXT, indented_json
from ssg.rendering.text.prose.backslashes import without_continuations
from ssg.rendering.text.prose.blocks import ALERT, fence_info, heading_depth
from ssg.rendering.text.prose.inline import MAX_EMPHASIS
from ssg.rendering.text.prose.parser import Env, parse_blocks, parse_inline

TOP_HEADING = 4
_RULES = {"text-align:left": ":--", "text-align:center": ":-:", "text-align:right": "--:"}
_MAY_LOAD = re.compile(r"//|\\|img|image|url|&|#\w+;", re.IGNORECASE)
"""A diagram with any of these might show a picture from elsewhere."""


class _Block(NamedTuple):
    kind: str
    text: str


def prose(text: str, *, breaks: bool = False) -> str:
    """`breaks` keeps line breaks and indents as typed. A text that a page would show as typed becomes code."""
    text = clean_prose(text)
    if not text.strip():
        return ""
    if len(text) > MAX_TEXT or text.count("\n") >= MAX_LINES:
        return fence(text)
    if not breaks and (data := indented_json(text)):
        return fence(data, "json")
    try:
        tokens, env = parse_blocks(without_continuations(text) if breaks else text, breaks)
        return _spaced(_Writer(tokens, env).blocks())
    except OverBudgetError:
        return fence(text)


class _Writer:
    def __init__(self, tokens: list[Token], env: Env) -> None:
        self._tokens = iter(tokens)
        self._env = env
        self._outline: list[int] = []
        self._loose = False

    def blocks(self) -> list[_Block]:
        """Up to the end of the element that they are in."""
        written = (_Block(token.type, self._block(token)) for token in self._children())
        return [block for block in written if block.text]

    def _children(self) -> Iterator[Token]:
        for token in self._tokens:
            if token.nesting < 0:
                return
            yield token

    def _block(self, token: Token) -> str:
        match token.type:
            case "paragraph_open":
                self._loose |= not token.hidden
                return paragraph(self._spans(self._content()))
            case "heading_open":
                level = min(TOP_HEADING + heading_depth(token, self._outline) - 1, 6)
                return heading(level, self._spans(self._content()))
            case "bullet_list_open" | "ordered_list_open":
                return self._list()
            case "blockquote_open":
                return self._quote()
            case "table_open":
                return self._table()
            case "fence" | "code_block":
                return self._code(token)
            case "display_maths":
                return fence(token.content, "math")
            case "hr":
                return "***"
            case "fold_open":
                label = self._spans(token.info, linked=True)
                return fold_edges(label or [words.DETAILS])[0]
            case "fold_close":
                return fold_edges([])[1]
            case "footnote_reference_open":
                return quoted(paragraph([_footnote(token.meta["label"])]) + "\n\n" + _spaced(self.blocks()))
            case _:  # A link's definition, or a fold's tag without its pair.
                return paragraph(self._spans(token.content))

    def _content(self) -> str:
        return "".join(token.content for token in self._children())

    def _list(self) -> str:
        outer, self._loose = self._loose, False
        items = [(f"{token.info}." if token.info else "-", self.blocks()) for token in self._children()]
        loose, self._loose = self._loose, outer
        written = (item(_with_checkbox(_spaced(blocks, tight=not loose)), marker) for marker, blocks in items)
        return ("\n\n" if loose else "\n").join(written)

    def _quote(self) -> str:
        """An alert gets a plain title: GitHub draws none within a fold."""
        outer, text = self._loose, _spaced(self.blocks())
        self._loose = outer
        if alert := text.startswith("\\") and ALERT.match(text, 1):  # Its bracket has been escaped.
            text = paragraph([bold(alert[1].title())]) + text[alert.end() :]
        return quoted(text)

    def _table(self) -> str:
        rows: list[list[str]] = []
        rules: list[str] = []
        for token in self._tokens:
            if token.type == "table_close":
                break
            if token.type == "tr_open":
                rows.append([])
            elif token.type == "th_open":
                rules.append(_RULES.get(str(token.attrs.get("style")), "---"))
            elif token.type == "inline":
                rows[-1].append(one_line(self._spans(token.content, in_cell=True)).replace("|", "\\|"))
        return "\n".join(f"| {' | '.join(row)} |" for row in (rows[0], rules, *rows[1:]))

    def _code(self, token: Token) -> str:
        """Only a language that is just coloured is named: GitHub draws maps and models from others."""
        name, path, caption = fence_info(token)
        code = token.content.removesuffix("\n")
        drawn = name == "math" or (name == "mermaid" and not self._env["breaks"] and not _MAY_LOAD.search(code))
        block = fence(code, name if drawn or find_language(name, "") else find_language("", path))
        return f"{paragraph([Code(caption)])}\n\n{block}" if caption else block

    def _spans(self, source: str, *, in_cell: bool = False, linked: bool = False) -> list[Span]:
        self._env["in_cell"] = in_cell
        if self._env["breaks"]:
            source = source.replace("\t", "    ")
        return self._inline(iter(parse_inline(source, self._env)), linked, 0)

    def _inline(self, tokens: Iterator[Token], linked: bool, depth: int) -> list[Span]:
        if depth > MAX_EMPHASIS:
            raise OverBudgetError
        spans: list[Span] = []
        for token in tokens:
            match token.type:
                case "text":
                    spans.append(_as_typed(token.content) if self._env["breaks"] else token.content)
                case "code_inline":
                    spans.append(Code(token.content))
                case "strong_open" | "em_open" | "s_open" | "tag_open":
                    spans.append(Styled(token.tag, self._inline(tokens, linked, depth + 1)))
                case "strong_close" | "em_close" | "s_close" | "tag_close" | "link_close":
                    break
                case "link_open":
                    label = self._inline(tokens, True, depth + 1)
                    spans += self._link(str(token.attrs["href"]), [] if token.markup == "autolink" else label, linked)
                case "image":
                    label, address = self._inline(iter(token.children or ()), True, depth + 1), str(token.attrs["src"])
                    is_inside = address[:5].lower() == "data:"
                    spans += (label or ["[image]"]) if is_inside else self._link(address, label, linked)
                case "bare_link":
                    label = [token.content] if token.content[0] in "wW" else []
                    spans += [token.content] if linked else link(token.info, label)
                case "maths":
                    spans.append(Maths(token.content))
                case "footnote":
                    spans.append(_footnote(token.content))
                case "hardbreak":
                    spans.append("  \n")
                case _:  # A tag without its pair, an escape, or an entity, which may name any character at all.
                    spans.append(drop_forbidden(token.content).replace("\n", " "))
        return spans

    def _link(self, address: str, label: list[Span], linked: bool) -> list[Span]:
        self._env["budget"].spend(len(address) // 16)  # A reference can be used any number of times.
        return (label or [Code(address)]) if linked else list(link(address, label))


def _footnote(label: str) -> Span:
    """GitHub's own footnotes are shared by the whole text, so a message's stay where they were written."""
    return Styled("sup", [f"({label})"])


def _as_typed(text: str) -> str:
    """Spaces that Markdown would drop become ones that it keeps."""
    text = "  \n".join([*(line.rstrip(" ") for line in text.split("\n")[:-1]), text.rpartition("\n")[2]])
    return re.sub(r"(?<=\n) ++| {2,}+(?!\n)", lambda spaces: "\xa0" * len(spaces[0]), text)


def _with_checkbox(text: str) -> str:
    return text[1:] if text.startswith(("\\[ ] ", "\\[x] ", "\\[X] ")) else text


def _spaced(blocks: list[_Block], *, tight: bool = False) -> str:
    """In a `tight` list there is no blank line before what is sure to end a paragraph by itself."""
    written: list[str] = []
    before = ""
    for kind, text in blocks:
        ends_it = before == "paragraph_open" and kind != before and text.startswith(("- ", "1. ", "```"))
        written += ["\n" if tight and ends_it else "\n\n", text]
        before = kind
    return "".join(written[1:])

"""The text within a block, as HTML. Emphasis and tags nest `MAX_EMPHASIS` deep; deeper markers stay text."""

import re
from collections.abc import Iterator

from markdown_it.token import Token

from ssg.rendering.text.characters import drop_forbidden, escape_attribute, escape_text
from ssg.rendering.text.prose.parser import Env, parse_inline
from ssg.rendering.text.prose.rules import BARE_URL, bare_target
from ssg.rendering.text.urls import safe_url, trim_url

MAX_EMPHASIS = 16

_INNER_SPACING = re.compile(r"(?<=\n)[ \t]+|[ \t]{2,}|\t")
# Not `git@host:path`, nor `logo@2x.png`, nor the user in a URL.
_EMAIL = re.compile(
    r"(?<![\w.+%/:@=-])[A-Za-z0-9][\w.+%-]{0,63}+@(?!\dx\.)(?:[A-Za-z0-9-]{1,63}+\.){1,8}[A-Za-z]{2,24}+(?![\w@-]|[.:]\w)",
    re.ASCII,
)
_TAG = re.compile(r"<[^>]*>")
_LINE_NUMBERS = re.compile(r"[:#(].*")


def render_inline(source: str, env: Env, *, linked: bool = False) -> str:
    """`linked` is true within something that is clicked, where there can be no link."""
    html = _until_link_ends(iter(parse_inline(source, env)), env, linked=linked)
    if env["breaks"] and source.startswith(" ") and not source.startswith("  "):
        return '<span class="ws"> </span>' + html[1:]
    return html


def render_definition(source: str) -> str:
    """A link reference definition as it was written, with its address as a link."""
    match = re.search(BARE_URL, source)
    if not match or not (url := bare_target(text := trim_url(match[0]) or match[0])):
        return escape_text(source)
    before, after = source[: match.start()], source[match.start() + len(text) :]
    return escape_text(before) + _anchor(url, escape_text(text)) + escape_text(after)


def is_blank(html: str) -> bool:
    """Whether there is nothing for a reader to see or hear."""
    return not any(character.isprintable() and character != " " for character in _TAG.sub("", html))


def _until_link_ends(tokens: Iterator[Token], env: Env, *, linked: bool) -> str:
    html: list[str] = []
    depth = 0
    for token in tokens:
        match token.type:
            case "text":
                html.append(_text(token.content, env, linked=linked))
            case "code_inline":
                html.append(_code(token.content, env))
            case "strong_open" | "em_open" | "s_open" | "tag_open":
                depth += 1
                html.append(f"<{token.tag}>" if depth <= MAX_EMPHASIS else escape_text(token.markup))
            case "strong_close" | "em_close" | "s_close" | "tag_close":
                html.append(f"</{token.tag}>" if depth <= MAX_EMPHASIS else escape_text(token.markup))
                depth -= 1
            case "link_open":
                target = drop_forbidden(str(token.attrs["href"]))
                url = "" if linked else safe_url(target)
                label = _until_link_ends(tokens, env, linked=linked or bool(url))
                if token.markup == "autolink" and not url:
                    html.append(f"&lt;{label}&gt;")
                else:
                    html.append(_link(token, label, target, url, env))
            case "link_close":
                break
            case "image":
                target = drop_forbidden(str(token.attrs["src"]))
                label = _until_link_ends(iter(token.children or ()), env, linked=True)
                if target[:5].lower() == "data:":
                    html.append(label or "[image]")
                else:
                    html.append(_link(token, label, target, "" if linked else safe_url(target), env))
            case "bare_link":
                label = escape_text(token.content)
                html.append(label if linked else _anchor(token.info, label))
            case "maths":
                html.append(render_maths(token, "" if token.info == "inline" else "span", focusable=not linked))
            case "footnote":
                html.append(env["notes"].mention(token.content, linked=linked))
            case "hardbreak":
                html.append("<br>\n")
            case _:  # A tag without its pair, an escape, or an entity, which may name any character at all.
                html.append(escape_text(drop_forbidden(token.content)))
    return "".join(html)


def render_maths(token: Token, wrapper: str, *, focusable: bool = True) -> str:
    """A formula, displayed in the element `wrapper` if one is given, or else its source."""
    from ssg.rendering.text.prose.maths import mathml

    if not (html := mathml(token.content, bool(wrapper))):
        source = f"<code>{escape_text(token.markup)}</code>"
        return f'<pre class="code" tabindex="0">{source}</pre>' if wrapper == "div" else source
    if wrapper and focusable:
        return f'<{wrapper} class="math-scroll" tabindex="0">{html}</{wrapper}>'
    return html


def _code(text: str, env: Env) -> str:
    return f"<code>{_spaced(escape_text(text), env)}</code>"


def _text(text: str, env: Env, *, linked: bool) -> str:
    html = escape_text(text)
    if "@" in html and not linked:
        html = _EMAIL.sub(lambda match: _anchor(safe_url("mailto:" + match[0]), match[0]), html)
    if "\n" not in html:
        return _spaced(html, env)
    if env["breaks"]:
        return _spaced("\n".join(_trim_lines(html)), env).replace("\n", "<br>\n")
    return html.replace("  \n", "<br>\n")


def _trim_lines(text: str) -> list[str]:
    *lines, last = text.split("\n")
    return [*(line.rstrip(" \t") for line in lines), last]


def _spaced(html: str, env: Env) -> str:
    """In a prompt, mark the spacing that a browser would otherwise collapse."""
    if env["breaks"] and ("  " in html or "\t" in html or "\n " in html):
        return _INNER_SPACING.sub(r'<span class="ws">\g<0></span>', html)
    return html


def _link(token: Token, label: str, target: str, url: str, env: Env) -> str:
    """A link to `url`; without one, the label along with the target that it cannot lead to."""
    title = drop_forbidden(str(token.attrs.get("title", "")))
    env["budget"].spend((len(target) + len(title)) // 16)  # A reference can be used any number of times.
    shown = escape_text(target)
    if is_blank(label):
        label = shown
    if url:
        return _anchor(url, label, title)
    words = _TAG.sub("", label)
    name = _LINE_NUMBERS.sub("", words).strip()
    if shown not in words:
        if ("." in name or "/" in name) and _LINE_NUMBERS.sub("", shown).endswith("/" + name):
            label = f'<span class="ref" title="{escape_attribute(target)}">{label}</span>'
        else:
            label += f" (<code>{shown}</code>)"
    return f"{label} ({escape_text(title)})" if title else label


def _anchor(url: str, label: str, title: str = "") -> str:
    titled = f' title="{escape_attribute(title)}"' if title else ""
    return f'<a href="{escape_attribute(url)}"{titled} rel="noopener noreferrer nofollow">{label}</a>'

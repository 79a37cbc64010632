"""Inline rules that transcripts need beyond CommonMark."""

import re

from markdown_it import rules_inline
from markdown_it.rules_inline import StateInline

from ssg.rendering.text.prose.backslashes import WINDOWS_PATH
from ssg.rendering.text.urls import MAX_URL, safe_url, trim_url

# Where inline markup may start. Line breaks are left in the text, and an underscore inside a word is never markup.
MARKUP = re.compile(
    r"[$\\`~*\[\]<&_!hHwW](?:(?<=[$\\`~*\[\]<&])|(?<=!)(?=\[)|(?<=_)(?:(?<![^\W_]_)|(?![^\W_]))"
    r"|(?<![A-Za-z0-9].)(?:(?<=[hH])(?i:ttps?://)|(?<=[wW])(?<![./@_-].)(?i:ww\.)))"
)

# An address ends at a space, a quote, or the text or punctuation of a script that has no spaces. Such text is a part
# of it only where it starts a value, a fragment or the name of a wiki's page.
_UNSPACED = r"\u3040-\u30ff\u3400-\u9fff\uff66-\uff9f"
BARE_URL = (
    r"(?i:https?://|www\.)"
    rf"(?:[^\s<>\"`\\|\u2013-\u2026\u3000-\u303f\uff00-\uff65{_UNSPACED}]++|(?:(?<=[=#])|(?<=/wiki/))[{_UNSPACED}]++)++"
)
"""It is slow to compile, and so is compiled when it is first used."""

_LITERAL = re.compile(
    r"\[redacted[^\[\]\n]{0,80}\]"
    r"|(?<![^\W_])__[a-z][a-z0-9]*+(?:_[a-z0-9]++)*+__(?!\w)"  # __init__
    r"|(?<=[A-Za-z0-9_\]])\[[\w'\" +-]{0,40}\](?=\((?!https?:|mailto:))"  # handlers[name](event)
)
_FOOTNOTE = re.compile(r"\[\^([^\s\[\]]{1,80}+)\]")


def take_text(state: StateInline, stop: int, silent: bool) -> bool:
    """Move on to `stop`, keeping all up to there as text."""
    if not silent:
        state.append_pending(state.src[state.pos : stop])
    state.pos = stop
    return True


def words(state: StateInline, silent: bool) -> bool:
    """Text up to the next place where markup may start."""
    found = MARKUP.search(state.src, state.pos, state.posMax)
    stop = found.start() if found else state.posMax
    return stop > state.pos and take_text(state, stop, silent)


def literal(state: StateInline, silent: bool) -> bool:
    """Redaction placeholders and bits of code that only look like Markdown."""
    # While a link's label is measured, brackets that go in one step would be taken for a link inside it.
    if silent or not (match := _LITERAL.match(state.src, state.pos, state.posMax)):
        return False
    return take_text(state, match.end(), silent)


def backslash(state: StateInline, silent: bool) -> bool:
    """A Windows path, or an escape. In a prompt, a backslash that ends a line continues a command, so it stays."""
    if path := re.compile(WINDOWS_PATH).match(state.src, state.pos, state.posMax):
        return take_text(state, path.end(), silent)
    if state.env["breaks"] and state.src.startswith("\\\n", state.pos):
        return False
    return rules_inline.escape(state, silent)


def footnote_mention(state: StateInline, silent: bool) -> bool:
    """`[^1]`, if there is such a note. The plugin's rule for this takes quadratic time on unclosed brackets."""
    if (
        silent
        or not (match := _FOOTNOTE.match(state.src, state.pos, state.posMax))
        or match[1] not in state.env["notes"]
    ):
        return False
    state.push("footnote", "sup", 0).content = match[1]
    state.pos = match.end()
    return True


def bare_link(state: StateInline, silent: bool) -> bool:
    """An address that starts with a scheme or `www.`. A mere dotted name is more often a file than a host."""
    if silent or state.linkLevel or not (match := re.compile(BARE_URL).match(state.src, state.pos, state.posMax)):
        return False
    if len(match[0]) > MAX_URL:
        return take_text(state, match.end(), silent)
    text = trim_url(match[0].partition("**")[0])
    state.env["budget"].spend(len(match[0]) // 16)
    if not (url := bare_target(text)):
        return False
    token = state.push("bare_link", "a", 0)
    token.content, token.info = text, url
    state.pos += len(text)
    return True


def bare_target(text: str) -> str:
    """Where a bare address leads, or ""."""
    if text[0] in "wW":
        return safe_url("https://" + text) if "." in text[4:].partition("/")[0] else ""
    return safe_url(text)

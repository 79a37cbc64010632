"""Colours for the source of a Markdown file, which agents read and write more often than most.

Pygments' own lexer imports a dozen others, knows no fence but three backticks, and takes the last line of front matter
for a heading.
"""

import re
from collections.abc import Iterator
from typing import Any

from pygments.lexer import RegexLexer, bygroups
from pygments.token import Comment, Generic, Keyword, Name, String, Text

from ssg.rendering.text.languages import find_language

_FENCED = r"""(?x)
    ^[ \t]*+ (?P<fence> `{3,}+(?![^\n`]*+`) | ~{3,}+ ) [ \t]*+ (?P<language>[\w+#-]*+) .*+\n
    (?P<code> (?:.*+\n)*? )
    (?: [ \t]*+ (?P=fence)[`~]*+ [ \t]*+$ | .*+\Z )
"""


def _fenced_code(_: Any, match: re.Match[str]) -> Iterator[tuple[int, Any, str]]:
    from ssg.rendering.text.lexing import tokens_of

    text, (start, end) = match.string, match.span("code")
    yield match.start(), String, text[match.start() : start]
    if language := find_language(match["language"], ""):
        for offset, token_type, value in tokens_of(match["code"], language):
            yield start + offset, token_type, value
    else:
        yield start, String, match["code"]
    yield end, String, text[end : match.end()]


class MarkdownSource(RegexLexer):
    tokens = {  # noqa: RUF012
        "root": [
            (r"\A---\n(?=[\w-]+:)(?:.*+\n)+?---$", Comment),
            (_FENCED, _fenced_code),
            (r"^ {0,3}#{1,6}[ \t].*", Generic.Heading),
            (r"^([ \t]*+)((?:[-*+]|\d{1,9}[.)])(?: \[[ xX]\])?(?= )|>[> ]*)", bygroups(Text, Keyword)),
            (r"^\S.*+\n(?:={3,}+|-{3,}+)$", Generic.Heading),
            (r"^( {0,3}\[)([^\[\]\n]++)(\]:[ \t]*+)(\S++)", bygroups(Text, Name.Label, Text, Name.Attribute)),
            (r"[^\\`\[\n]+\n?|\n|\\.", Text),
            (r"(`++)[^`\n].*?(?<!`)\1(?!`)", String),
            (r"(\[)([^\[\]\n]++)(\]\()([^()\n]++)(\))", bygroups(Text, Name.Tag, Text, Name.Attribute, Text)),
            (r"`+|.", Text),
        ]
    }

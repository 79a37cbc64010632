import re
from html.parser import HTMLParser

import cmarkgfm
from bs4 import BeautifulSoup
from cmarkgfm.cmark import Options

from ssg.gate import Cleared, Page
from ssg.rendering.markdown import to_markdown
from ssg.settings import Settings
from ssg.testing import agent, transcript, user

VOID = {"br", "hr", "input"}
ALLOWED = VOID | set(
    re.findall(
        r"\w+",
        "h1 h2 h3 h4 h5 h6 p ul ol li blockquote pre code details summary table thead tbody tr th td a "
        "strong em b i u s del ins mark kbd sub sup",
    )
)
LIVE = re.compile(r"(?ai)(?<![a-z0-9])@[a-z0-9]|#\d|gh-\d|/(?:issues|pull|discussions)/\d")


def cleared(conversation, page=None, **settings):
    return Cleared(transcript=conversation, page=page or Page(), settings=Settings(**settings))


def github(markdown):
    """As GitHub parses it, before its sanitiser, so that any HTML which got through is seen."""
    options = Options.CMARK_OPT_UNSAFE | Options.CMARK_OPT_FOOTNOTES
    return cmarkgfm.markdown_to_html_with_extensions(
        markdown, options, ["table", "autolink", "strikethrough", "tasklist"]
    )


def shown(conversation, page=None, max_chars=None, **settings):
    markdown = to_markdown(cleared(conversation, page, **settings), max_chars).text
    return BeautifulSoup(inert(markdown), "html.parser")


def reply(*parts, **settings):
    return shown(transcript(user("Go"), agent(*parts)), **settings)


def inert(markdown):
    """Its HTML, in which all tags are harmless and balanced, and GitHub's filters would find nothing to act on."""
    html = github(markdown)
    reader = _Reader()
    reader.feed(html)
    reader.close()
    assert not reader.open
    return html


class _Reader(HTMLParser):
    def __init__(self):
        super().__init__()
        self.open = []

    def handle_starttag(self, tag, attrs):
        assert tag in ALLOWED
        assert {name for name, _ in attrs} <= {"href", "class", "align", "start", "type", "checked", "disabled"}
        if href := dict(attrs).get("href"):
            assert re.match("https?://|mailto:", href)
            assert not re.search(r"/(issues|pull)/\d", href)
        if tag not in VOID:
            self.open.append(tag)

    def handle_endtag(self, tag):
        assert tag in VOID or self.open.pop() == tag

    def handle_data(self, data):
        assert {"code", "pre", "a"} & set(self.open) or not LIVE.search(data), data

    def handle_comment(self, data):
        raise AssertionError(data)

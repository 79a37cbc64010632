import html
import re

import pytest

import ssg
from ssg.gate import Cleared, Page
from ssg.model import Reasoning, Text, ToolCall
from ssg.readers import SOURCE_SUFFIXES
from ssg.rendering import Renderer, load_theme
from ssg.settings import Settings


def parts_of(transcript):
    for message in transcript.messages:
        for part in getattr(message, "content", ()):
            yield part
            if isinstance(part, ToolCall) and part.subagent:
                yield from parts_of(part.subagent)


def long_words(text):
    return set(re.findall(r"[A-Za-z]{5,}", text))


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_every_call_and_every_word_of_real_conversations_is_on_their_pages(corpus):
    renderer, pages = Renderer(load_theme(), Settings()), 0
    for log in sorted(file for file in corpus.rglob("*") if file.suffix in SOURCE_SUFFIXES):
        try:
            transcripts = list(ssg.load_all(log))
        except ssg.SourceError:
            continue  # The readers' tests hold which files may fail.
        for transcript in transcripts:
            pages += 1
            page = renderer.single_file(Cleared(transcript=transcript, page=Page(), settings=Settings())).partition(
                "<main"
            )[2]
            parts = list(parts_of(transcript))
            names = [html.unescape(name) for name in re.findall(r'<[^<>]* data-tool="([^"]*)"', page)]
            assert sorted(names) == sorted(part.tool_name for part in parts if isinstance(part, ToolCall)), log
            # A link's address is in an attribute, and highlighting may cut a word in two.
            shown = long_words(html.unescape(page)) | long_words(html.unescape(re.sub(r"</?span[^>]*>", "", page)))
            for part in parts:
                if isinstance(part, Text | Reasoning):
                    prose = re.sub(
                        r"\\[A-Za-z]+(\{[^{}]*\})?|```\S*|\x1b\[[\d;]*m", " ", part.text
                    )  # Marks, not words.
                    assert not long_words(prose) - shown, log
    assert pages > 700

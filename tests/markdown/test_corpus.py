import html
import re

import pytest

import ssg
from ssg.group import document
from ssg.group.view import AgentTurn, Answer, UserTurn
from ssg.readers import SOURCE_SUFFIXES
from ssg.rendering.markdown import length, to_markdown
from tests.markdown.helpers import cleared, inert
from tests.rendering.test_corpus import long_words


def prompts_and_answers(whole):
    for node in whole.rails[0]:
        if isinstance(node, UserTurn):
            yield from node.texts
        elif isinstance(node, AgentTurn):
            yield from (item.text for item in node.shown if isinstance(item, Answer))


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_real_conversations_are_whole_and_inert_and_fit_a_comment(corpus):
    written = 0
    for log in sorted(file for file in corpus.rglob("*") if file.suffix in SOURCE_SUFFIXES):
        try:
            conversations = [cleared(transcript) for transcript in ssg.load_all(log)]
        except ssg.SourceError:
            continue  # The readers' tests hold which files may fail.
        for conversation in conversations:
            written += 1
            markdown = to_markdown(conversation).text
            seen = long_words(html.unescape(inert(markdown)))
            for text in prompts_and_answers(document(conversation, one_page=True)):
                prose = re.sub(r"\\[A-Za-z]+(\{[^{}]*\})?|```\S*|\x1b\[[\d;]*m", " ", text)  # Marks, not words.
                assert not long_words(prose) - seen, log
            if length(markdown) > 65_536:
                fitted = to_markdown(conversation, 65_536).text
                inert(fitted)
                assert 55_000 < length(fitted) <= 65_536, log
    assert written > 700

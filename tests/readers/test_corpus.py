"""What holds for every real log."""

from contextlib import suppress

import ssg
from ssg.add import ContentFolder
from ssg.check.document import Document
from ssg.check.outline import outline
from ssg.errors import SourceError
from ssg.gate import Choice, OpenLog, clear, find_sources
from ssg.rendering import Renderer, load_theme
from ssg.settings import Settings, load_settings


def conversations(corpus):
    for source in find_sources(corpus):
        with suppress(SourceError):  # A side file, or one that the readers' tests hold to fail.
            yield from OpenLog(source, Settings(), root=corpus).conversations(Choice(everything=True))


def test_every_conversation_survives_add_with_the_same_outline(corpus, tmp_path):
    renderer = Renderer(load_theme(), Settings())

    def outline_of(cleared):
        return outline(Document.without_colours(renderer.single_file(cleared)))

    count = 0
    for count, conversation in enumerate(conversations(corpus), 1):
        with ContentFolder(load_settings(None, content=tmp_path / str(count))) as folder:
            after = clear(ssg.load(folder.add(conversation).file), Settings())
        before = conversation.clear()
        # Rendering is the slow part, and the same transcript always gives the same page.
        if before.transcript != after.transcript:
            assert outline_of(after) == outline_of(before), conversation.log.path
    assert count > 700

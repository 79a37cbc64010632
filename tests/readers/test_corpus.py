"""What holds for every real log."""

import ssg
from ssg.add import ContentFolder
from ssg.check.document import Document
from ssg.check.outline import outline
from ssg.errors import UnknownFormatError
from ssg.gate import clear
from ssg.readers import read
from ssg.rendering import Renderer, load_theme
from ssg.settings import PageSettings, Settings, load_settings


def conversations(corpus):
    for path in sorted(path for path in corpus.glob("*/**/*.*") if path.is_file()):
        try:
            yield from ((path, transcript) for transcript in read(path, root=corpus).transcripts)
        except UnknownFormatError:
            continue


def test_every_conversation_survives_add_with_the_same_outline(corpus, tmp_path):
    settings = Settings()
    renderer = Renderer(load_theme(settings.theme, {}), settings)

    def outline_of(ready):
        return outline(Document.without_colours(renderer.single_file(ready)))

    count = 0
    for count, (path, transcript) in enumerate(conversations(corpus), 1):
        folder = ContentFolder(load_settings(None, content=tmp_path / str(count)))
        copy = ssg.load(folder.add(transcript, path, PageSettings()).file)
        before, after = (clear(each, settings, PageSettings()) for each in (transcript, copy))
        # Rendering is the slow part, and the same transcript always gives the same page.
        if (before.transcript, before.page) != (after.transcript, after.page):
            assert outline_of(after) == outline_of(before), path
    assert count

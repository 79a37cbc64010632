"""What holds for every real log."""

import ssg
from ssg.add import ContentFolder
from ssg.check.document import Document
from ssg.check.outline import outline
from ssg.errors import UnknownFormatError
from ssg.readers import read
from ssg.settings import PageSettings, load_settings


def conversations(corpus):
    for path in sorted(path for path in corpus.glob("*/**/*.*") if path.is_file()):
        try:
            yield from ((path, transcript) for transcript in read(path, root=corpus).transcripts)
        except UnknownFormatError:
            continue


def outline_of(transcript):
    return outline(Document.without_colours(ssg.render(transcript)))


def test_every_conversation_survives_add_with_the_same_outline(corpus, tmp_path):
    count = 0
    for count, (path, transcript) in enumerate(conversations(corpus), 1):
        folder = ContentFolder(load_settings(None, content=tmp_path / str(count)))
        copy = ssg.load(folder.add(transcript, path, PageSettings()).file)
        assert outline_of(copy) == outline_of(transcript), path
    assert count

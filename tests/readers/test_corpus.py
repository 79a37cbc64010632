"""What holds for every real log."""

import subprocess
import sys
from contextlib import suppress

import pytest

import ssg
from ssg.add import ContentFolder
from ssg.check.document import Document
from ssg.check.outline import outline
from ssg.errors import SourceError
from ssg.gate import Choice, OpenLog, clear, find_sources
from ssg.readers import read
from ssg.rendering import Renderer, load_theme
from ssg.settings import Settings, load_settings


def conversations(corpus):
    for source in find_sources(corpus):
        with suppress(SourceError):  # A side file, or one that the readers' tests hold to fail.
            yield from OpenLog(source, Settings(), root=corpus).conversations(Choice(everything=True))


@pytest.fixture
def more_corpus(corpus):
    if not (folder := corpus.parent / "more-corpus").is_dir():
        pytest.skip("needs the real logs in ../shared/more-corpus")
    return folder


def test_every_further_file_is_its_folders_format_or_says_why_not(more_corpus):
    for path in (path for path in sorted(more_corpus.glob("*/**/*")) if path.is_file()):
        reading = read(path, root=more_corpus)
        has_page = bool(list(reading.transcripts))
        assert reading.format == path.relative_to(more_corpus).parts[0], path
        assert has_page or reading.side_file or reading.warnings, path


def test_the_further_files_build_a_site_that_passes_the_check(more_corpus, tmp_path):
    for command in (["build", more_corpus, "--all", "-j", "1", "-o", tmp_path], ["check", tmp_path]):
        done = subprocess.run([sys.executable, "-m", "ssg", *command], capture_output=True, text=True, cwd=tmp_path)
        assert done.returncode == 0, done.stdout + done.stderr
    assert len(list(tmp_path.rglob("*.html"))) > 50


@pytest.mark.parametrize(("folder", "least"), [("corpus", 690), ("more_corpus", 50)])
def test_every_conversation_survives_add_with_the_same_outline(folder, least, request, tmp_path):
    corpus = request.getfixturevalue(folder)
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
    assert count > least

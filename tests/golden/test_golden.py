"""Whole pages and their outlines, held to the files in pages/. `pytest tests/golden --rewrite-golden` writes those."""

import re
from pathlib import Path

import pytest

import ssg
from ssg.check.document import Document
from ssg.check.outline import outline
from ssg.rendering import Renderer, load_theme
from ssg.settings import Settings

PAGES = Path(__file__).with_name("pages")
ROOT = Path(__file__).parents[2]
SAMPLES = sorted(file.stem for file in (ROOT / "content").glob("*.json*"))
FIXTURES = (
    "acp/session.ndjson",
    "atif/trajectory.json",
    "chatgpt/conversations.json",
    "claude-ai/conversations.json",
    "claude-code/session.jsonl",
    "coder/pages.json",
    "codex/envelope.jsonl",
    "cursor/session.jsonl",
    "gemini-cli/session.jsonl",
    "messages/openai.json",
    "opencode/export.json",
    "pi/session.jsonl",
    "segments/chat.json",
    "ssg/by-hand.json",
)
# The stylesheet, its hash and images: long, and no part of what a page says.
BULK = re.compile(r"(?s)(?<=<style>).*?(?=</style>)|(?<='sha256-)[^']+|(?<=&#39;sha256-)[^&]+|(?<=;base64,)[\w+/=]+")


@pytest.fixture
def golden(request):
    def compare(name, html):
        made = {f"{name}.txt": outline(Document.without_colours(html)) + "\n", f"{name}.html": BULK.sub("", html)}
        for file, text in made.items():
            if request.config.getoption("--rewrite-golden"):
                (PAGES / file).write_bytes(text.encode())
            assert text.split("\n") == (PAGES / file).read_text(encoding="utf-8").split("\n"), file

    return compare


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    output = tmp_path_factory.mktemp("samples")
    assert not ssg.build(ROOT / "content", output, jobs=1).problems
    return output


@pytest.mark.parametrize("name", [*SAMPLES, "index"])
def test_a_page_of_the_sample_site(golden, samples, name):
    golden(f"sample-{name}", (samples / f"{name}.html").read_text(encoding="utf-8"))


def test_the_gallery(golden):
    golden("gallery", Renderer(load_theme(), Settings()).gallery())


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("log", FIXTURES)
def test_the_first_conversation_of_a_format(golden, log):
    transcript, *_ = ssg.load_all(ROOT / "tests/readers/fixtures" / log)
    golden(f"format-{log.partition('/')[0]}", ssg.render(transcript))

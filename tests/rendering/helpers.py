from bs4 import BeautifulSoup

import ssg
from ssg.testing import agent, transcript, user


def soup(html):
    return BeautifulSoup(html, "html.parser")


def turn(*parts, cwd="/srv/app", **settings):
    """The page of one prompt and one reply."""
    return soup(ssg.render(transcript(user("Go"), agent(*parts), cwd=cwd), **settings))


def words(element):
    return " ".join(element.get_text().split())


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def built(folder, files, **settings):
    """Build `files`, whose values may be transcripts, and read each page back."""
    stored = {name: ssg.dumps(it) if isinstance(it, ssg.Transcript) else it for name, it in files.items()}
    result = ssg.build(write(folder / "content", stored), folder / "out", **settings)
    assert not result.problems
    pages = (folder / "out").rglob("*.html")
    return {page.relative_to(folder / "out").as_posix(): soup(page.read_bytes()) for page in pages}

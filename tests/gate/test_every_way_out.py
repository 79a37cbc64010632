"""Every privacy setting, crossed with every way out. A new setting or command gets a row here."""

import base64
import gzip
import os
import re
import tomllib
import warnings
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

import pytest

import ssg
from ssg.site import state
from tests.gate.sample import AT, PICTURE, session
from tests.serve.conftest import Server
from tests.share.fixtures import git
from tests.site.helpers import TOKEN, write

ACME = r"acme[\W_]*widgets"
IMAGE = "the-picture"
ALWAYS = [TOKEN[4:], "wombat", "quillon"]
# What the settings say, and patterns for what must then be nowhere.
SETTINGS = {
    "strings": ('redact.strings = ["Acme Widgets"]', [ACME]),
    "patterns": (r"redact.patterns = ['Acme \w+', 'CUST-\d+']", [ACME, "481516"]),
    "thinking": ('omit = ["thinking"]', ["marmots"]),
    "tool-output": ('omit = ["tool-output"]', ["narwhal", "pangolin", "axolotl"]),
    "file-contents": ('omit = ["file-contents"]', ["narwhal", "pangolin"]),
    "tools": ('omit = ["tools"]', ["narwhal", "pangolin", "axolotl", "okapi"]),
    "images": ('omit = ["images"]', [IMAGE]),
    "times": ('omit = ["times"]', ["2026-03-31T10"]),
    "first-turn": ('omit_turns = "1"', [ACME, "billing", "481516", "marmots", "okapi", "tapir"]),
    "second-turn": ('omit_turns = "2"', ["quokka", "dugong", IMAGE]),
    "excerpt": ('turns = "3"', [ACME, "billing", "marmots", "okapi", "tapir", "quokka", "dugong", IMAGE]),
    "cut prompt": (f'cut = "{AT["Fix"]}"', [ACME, "billing", "481516"]),
    "cut thought": (f'cut = "#{AT["Pondering"]}"', ["marmots"]),
    "cut call": (f'cut = ["https://example.org/a.html#{AT["make"]}"]', ["okapi", "axolotl"]),
    "cut passage and image": (f'cut = ["{AT["Mended"]}", "{AT["image"]}"]', ["tapir", IMAGE]),
    "strings from a file": ('redact.from_file = "HIDDEN"', [ACME]),
    "what the author adds": (
        f'author = "wombat@sample-mail.org"\nfacts.key = "{TOKEN}"\nnotes = [{{at = "{AT["Fix"]}", text = "{TOKEN}"}}]',
        [],
    ),
}
OF_ONE_PAGE = ("turns", "cut", "author")
SITE = f'base_url = "https://example.org/"\nsearch = {str(bool(find_spec("pagefind"))).lower()}\n'


def api_render(cli, log, request):
    own = Path(log).with_suffix(".toml")
    settings = tomllib.loads(own.read_text(encoding="utf-8")) if own.exists() else {}
    with warnings.catch_warnings(action="error"):
        return ssg.render(ssg.load(log), config="ssg.toml", **settings)


def serve(cli, log, request):
    server = Server(Path())
    try:
        index = server.get("/")[1]
        pages = [server.get(f"/{url}")[1] for url in set(re.findall(r'href="([^":#]+\.html)"', index))]
        images = [IMAGE for page in pages if re.search(r'<img[^>]*src="[^"]*\.png"', page)]
    finally:
        server.stop()
    return "\n".join([index, *pages, *images, server.said])


def sent(*words):
    """What reached the stand-in hosts."""

    def run(cli, log, request):
        github, origin = request.getfixturevalue("github"), request.getfixturevalue("origin")
        github.open_pull("main")
        said = command(*words, "--yes")(cli, log, request)
        if origin.git("branch", "--list", "gh-pages"):
            git("clone", "--branch", "gh-pages", origin.bare, "left/branch")
        listed = Path(os.environ["SSG_DATA_DIR"], "shares.json")
        return f"{said} {github.gists} {github.comments} {listed.exists() and listed.read_text(encoding='utf-8')}"

    return run


def sent_privately(to, fixture, held):
    """What reached a bucket, the user's own command or GitLab."""

    def run(cli, log, request):
        host = request.getfixturevalue(fixture)
        said = command("share", "LOG", "--to", to, "--yes")(cli, log, request)
        return f"{said} {held(host)} {Path(os.environ['SSG_DATA_DIR'], 'shares.json').read_text(encoding='utf-8')}"

    return run


def command(*words):
    def run(cli, log, request):
        result = cli(*(log if word == "LOG" else word for word in words))
        assert result.exit_code == 0, result.output
        return result.output

    return run


# They get the very files that a gist gets, so one setting of each sort is enough.
PRIVATE_WAYS = {
    "s3": sent_privately("s3", "bucket", lambda store: store.pages()),
    "command": sent_privately("command", "own_command", lambda folder: [*map(Path.read_bytes, folder.iterdir())]),
    "gitlab": sent_privately("pr", "gitlab", lambda server: server.notes),
}
WAYS = {
    "build": command("build", "-o", "left", "--report"),
    "one-file build": command("build", "LOG", "-o", "left", "--report"),
    "page": command("page", "LOG", "-o", "left/", "--report"),
    "add": command("add", "LOG", "--to", "left", "--report"),
    "outline": command("outline", "LOG"),
    "markdown": command("page", "LOG", "-o", "left/", "--format", "markdown"),
    "embed": command("page", "LOG", "-o", "left/", "--format", "embed"),
    "add FOLDER": command("add", "content", "--to", "left"),
    "gist": sent("share", "LOG"),
    "pr": sent("share", "LOG", "--to", "pr"),
    "pages": sent("share", "LOG", "--to", "pages"),
    "publish": sent("publish"),
    "review": command("review", "LOG", "--all", "--format", "json"),
    "serve": serve,
    "ssg.build": lambda cli, log, request: repr(ssg.build("content", "left", config="ssg.toml")),
    "ssg.render": api_render,
}


def ways(*but):
    """The names of the ways out, as test parameters."""
    with_server = ("gist", "pr", "pages", "publish", "serve")
    return [pytest.param(way, marks=pytest.mark.server if way in with_server else ()) for way in WAYS if way not in but]


def all_that_left(said):
    """What was printed, and the names and bytes of all that was written."""
    found = [said]
    for file in Path("left").rglob("*"):
        data = file.read_bytes() if file.is_file() else b""
        with suppress(OSError):
            data = gzip.decompress(data)
        found += (file.as_posix(), data.decode(errors="replace"), IMAGE * (data == PICTURE))
    text = "\n".join(found).replace(base64.b64encode(PICTURE).decode(), IMAGE)
    return f"{text}\n{re.sub(r'</?span[^<>]*>', '', text)}"


@pytest.fixture
def log_of(cli, monkeypatch, tmp_path):
    """The sample in the content folder: the log itself, or a copy that was stored before any setting was made."""
    monkeypatch.setattr(state, "cache_folder", lambda name: tmp_path / "left" / ".cache")

    def place(kind):
        write(Path(), {"content/a.jsonl" if kind == "log" else "a.jsonl": session(), "ssg.toml": SITE})
        assert kind == "log" or cli("add", "a.jsonl").exit_code == 0
        return next(Path("content").iterdir())

    return place


@pytest.mark.parametrize("way", ways("review"))  # Which quotes only what it lists.
def test_without_settings_the_words_do_leave(cli, log_of, way, request):
    """So the search below can fail."""
    left = all_that_left(WAYS[way](cli, log_of("copy"), request))
    patterns = {pattern for _, gone in SETTINGS.values() for pattern in gone}
    missing = {pattern for pattern in patterns if not re.search(pattern, left, re.IGNORECASE)}
    assert missing <= (
        {"narwhal", "pangolin", "axolotl", IMAGE, "2026-03-31T10"}
        if way == "outline"
        else {IMAGE, "2026-03-31T10"}
        if way in ("markdown", "pr")
        else set()
    )


@pytest.mark.parametrize("way", ways())
@pytest.mark.parametrize(("kind", "where"), [("log", "site"), ("copy", "page")])
@pytest.mark.parametrize("setting", SETTINGS)
def test_what_a_setting_leaves_out_leaves_by_no_way(cli, log_of, setting, kind, where, way, request):
    text, gone = SETTINGS[setting]
    log = log_of(kind)
    text = text.replace("HIDDEN", Path("hidden.txt").absolute().as_posix())
    write(Path(), {"hidden.txt": "\ufeff\r\nAcme Widgets \r\n"})
    of_site = where == "site" and not text.startswith(OF_ONE_PAGE)
    write(Path(), {"ssg.toml": SITE + text} if of_site else {log.with_suffix(".toml"): text})
    left = all_that_left(WAYS[way](cli, log, request))
    assert ('"unresolved"' if way == "review" else "Harmless heron") in left
    assert [pattern for pattern in (*ALWAYS, *gone) if re.search(pattern, left, re.IGNORECASE)] == []


@pytest.mark.server
@pytest.mark.parametrize("way", PRIVATE_WAYS)
@pytest.mark.parametrize("setting", ["strings", "first-turn"])
def test_nor_by_a_private_link(cli, log_of, setting, way, request):
    text, gone = SETTINGS[setting]
    log = log_of("log")
    write(Path(), {log.with_suffix(".toml"): text})
    left = all_that_left(PRIVATE_WAYS[way](cli, log, request))
    assert ("Harmless heron" in left, "dugong" in left) == (True, True)
    assert [pattern for pattern in (*ALWAYS, *gone) if re.search(pattern, left, re.IGNORECASE)] == []


@pytest.mark.parametrize("way", ways("ssg.render"))
@pytest.mark.parametrize("misplaced", ["sub/a.jsonl.toml", "sub/A.TOML", "sub/a.toml.txt", "a.toml", "other/a.toml"])
def test_settings_that_seem_meant_for_a_log_hold_it_back_on_every_way(cli, misplaced, way, request):
    write(Path(), {"content/sub/a.jsonl": session(), f"content/{misplaced}": "draft = true", "ssg.toml": SITE})
    if Path("content/sub/a.toml").exists():
        pytest.skip("this file system tells no letter case apart")
    try:
        said = WAYS[way](cli, "content/sub/a.jsonl", request)
    except AssertionError as failure:
        said = str(failure)
    assert "held back" in said
    assert "heron" not in all_that_left(said)

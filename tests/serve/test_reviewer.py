"""What the review mode does to the user's files."""

import json
import tomllib

import pytest

import ssg
from ssg.errors import SsgError
from ssg.gate.memory import Place
from ssg.model import AgentMessage, Text, Transcript, UserMessage
from ssg.review.logs import review_of
from ssg.serve.preview import Preview
from ssg.serve.reviewer import Click, Reviewer
from ssg.settings import load_page_settings, load_settings
from ssg.site import SiteBuilder
from tests.add.test_add import session
from tests.site.helpers import chat


class Desk:
    """A preview with its reviewer, and no server."""

    def __init__(self, site):
        settings, place = load_settings(content=site / "content"), Place.of(site / "content", None)
        self.preview = Preview(
            lambda: settings, SiteBuilder(preview=True, site=place), site / "preview", site / "ssg.toml"
        )
        self.reviewer = Reviewer(self.preview, review_of, lambda file: None, place)
        self.preview.rebuild()

    def do(self, action, *values, url="a.html"):
        words = self.reviewer.carry_out(url, Click(action, values))
        assert self.preview.rebuild().problems == ()
        return words

    def page(self):
        return self.preview.read("a.html").decode()


def files(site):
    return {file.name: file.read_bytes() for file in (site / "content").iterdir()}


@pytest.fixture
def toml(site):
    texts = ("Ask Bluebird", "See db1.corp.internal", "And Falcon?", "A **bold** move")
    messages = [
        (AgentMessage, UserMessage)[number % 2](id=f"m{number}", content=(Text(id=f"m{number}-1", text=text),))
        for number, text in enumerate(texts, 1)
    ]
    (site / "content" / "a.json").write_bytes(ssg.dumps(Transcript(messages=tuple(messages))))
    return site / "content" / "a.toml"


@pytest.mark.parametrize(
    "before",
    [
        None,
        b"",
        b'# Mine\ntitle = "T" # Why',
        b'\xef\xbb\xbf# Mine\r\nCut = "m1"\r\n\r\n[Redact]\r\nStrings = "Other" # Why\r\n',
        b'redact.strings = ["Other"] # Why\ntitle = "T"\nredact.off = ["home"]\n\n[facts]\nx = 1\n',
        b'redact = { off = ["home"] } # Why\n',
        b'cut = [\n  "m1", # Why\n]\n[[notes]]\nat = "m2"\ntext = "Note"\n',
        b"[facts]\nx = 1 # Why\n",
        '# Why\ntitle = "T"\n'.encode("utf-16"),
    ],
)
def test_each_change_keeps_the_file_as_it_was_typed_and_is_undone_exactly(site, toml, before):
    if before is not None:
        toml.write_bytes(before)
    desk, states = Desk(site), []
    for click in (("cut", "m4-1"), ("strings", "Falcon"), ("allow", "db1.corp.internal"), ("apart",)):
        states.append(files(site))
        desk.do(*click)
    settings = load_page_settings(site / "content" / "a.json")
    assert (settings.cut[-1], settings.redact.strings[-1]) == ("m4-1", "Falcon")
    assert settings.redact.allow == ("db1.corp.internal",)
    assert "Falcon" not in desk.page()
    assert "bold" not in desk.page()
    after = states[-1]["a.toml"]
    assert all(after.count(kept) == (before or b"").count(kept) for kept in (b"# Mine", b"# Why", b"\xef\xbb\xbf"))
    assert after.count(b"\r\n") == (after.count(b"\n") if b"\r\n" in (before or b"") else 0)
    for state in reversed(states):
        desk.do("undo")
        assert files(site) == state


def test_an_edit_made_meanwhile_is_kept_and_never_undone_over(site, toml):
    desk = Desk(site)
    desk.do("cut", "m4-1")
    toml.write_text('title = "Mine"\n' + toml.read_text(encoding="utf-8"), encoding="utf-8")
    desk.do("cut", "m2-1")
    desk.do("undo")
    with pytest.raises(SsgError, match="edited in the meantime"):
        desk.do("undo")
    assert tomllib.loads(toml.read_text(encoding="utf-8")) == {"title": "Mine", "cut": ["m4-1"]}


@pytest.mark.parametrize(
    ("click", "message"),
    [
        (("cut", "nowhere"), "would hold the page back"),
        (("strings", "A move"), "does not have that text"),
        (("strings", " a "), "Select from 2"),
        (("patterns", "("), "not a regular expression"),
        (("undo",), "nothing to undo"),
    ],
)
def test_a_click_that_cannot_work_changes_nothing(site, toml, click, message):
    before = files(site)
    with pytest.raises(SsgError, match=message):
        Desk(site).do(*click)
    assert files(site) == before


def test_a_cut_that_would_hold_back_another_log_of_the_same_name_is_refused(site, toml):
    (site / "content" / "a.jsonl").write_text('{"role": "user", "content": "Hello"}\n', encoding="utf-8")
    with pytest.raises(SsgError, match="would hold the page back"):
        Desk(site).do("cut", "m4-1")
    assert not toml.exists()


def test_strings_kept_apart_are_in_a_file_that_git_ignores(site, toml):
    (site / "content" / ".gitignore").write_text("*.log", encoding="utf-8")
    desk = Desk(site)
    desk.do("strings", "Bluebird")
    desk.do("apart")
    desk.do("strings", "Falcon")
    now = files(site)
    assert tomllib.loads(now["a.toml"].decode()) == {"redact": {"from_file": ["a.hidden"]}}
    assert (now["a.hidden"], now[".gitignore"]) == (b"Bluebird\nFalcon\n", b"*.log\n*.hidden\n")
    assert "Bluebird" not in desk.page()
    assert "Falcon" not in desk.page()


def test_a_linked_settings_file_stays_a_link_and_keeps_its_mode(site, toml):
    real = site / "content" / ".private"
    real.touch(mode=0o600)
    mode = real.stat().st_mode
    toml.symlink_to(real)
    Desk(site).do("cut", "m4-1")
    assert (toml.is_symlink(), real.read_bytes(), real.stat().st_mode) == (True, b'cut = ["m4-1"]\n', mode)


def test_of_several_conversations_the_open_one_is_reviewed_and_a_wider_effect_is_told(site):
    chats = [
        [{"role": "user", "content": f"On {name}"}, {"role": "assistant", "content": f"{name}1.corp.internal"}]
        for name in "xy"
    ]
    (site / "content" / "many.jsonl").write_text(
        "\n".join(json.dumps({"messages": it}) for it in chats), encoding="utf-8"
    )
    desk = Desk(site)
    url = next(url for url in desk.preview.snapshot.result.pages if url.startswith("many/on-y"))
    (item,) = desk.reviewer.look(url)["items"]
    assert item["words"] == "y1.corp.internal"
    assert "other page" not in desk.do(item["removal"][0], *item["removal"][1], url=url)
    assert "1 other page" in desk.do("strings", "On", url=url)


def test_hiding_tells_how_often_the_drawn_page_had_the_text(site, toml):
    desk = Desk(site)
    assert desk.do("strings", "A bold move") == "Hid “A bold move” everywhere: 1 place on this page."
    assert "bold" not in desk.page()
    (site / "content" / "b.json").write_text(chat("Shorten this prompt", "Done"), encoding="utf-8")
    desk.preview.rebuild()
    assert "can still be read in" in desk.do("strings", "prompt", url="b.html")


def test_a_later_hide_beats_an_earlier_allow(site, toml):
    desk = Desk(site)
    desk.do("allow", "db1.corp.internal")
    desk.do("strings", "db1.corp")
    assert "db1" not in desk.page()


def test_a_hidden_name_leaves_the_copy_and_its_file_name_until_it_is_undone(site, cli):
    for file in (site / "content").iterdir():
        file.unlink()
    log = session("a.jsonl", "Ask Bluebird", "Two")
    cli("add", log, "--to", site / "content")
    before, desk = files(site), Desk(site)
    (url,) = desk.preview.snapshot.result.pages
    desk.do("strings", "Bluebird", url=url)
    assert "bluebird" not in (repr(files(site)) + cli("page", log, "-o", "-").stdout).lower()
    desk.do("undo", url=url)
    assert (files(site), "Bluebird" in cli("page", log, "-o", "-").stdout) == (before, True)


def test_a_log_whose_settings_would_be_the_sites_is_refused(site):
    (site / "content" / "ssg.json").write_bytes(ssg.dumps(ssg.load(site / "content" / "a.json")))
    with pytest.raises(SsgError, match="no settings of its own"):
        Desk(site).do("strings", "First", url="ssg.html")

"""A hidden string cannot be read on the page, however it is spelt."""

import unicodedata

import pytest

import ssg
from ssg.gate.names import without_hidden
from ssg.model.compose import agent, transcript, user
from ssg.redact import redact
from ssg.rendering.readable import readable_text
from ssg.settings import RedactSettings

GONE = "[redacted:custom]"


def hidden(text, *strings, **more):
    return redact(text, RedactSettings(strings=strings, **more))[0]


@pytest.mark.parametrize(
    ("string", "spelt"),
    [
        ("O'Brien", "O’Brien"),
        ("O’Brien", "o'brien"),
        ("Jean-Luc", "Jean\u2011Luc"),
        ("Jean\u2013Luc", "Jean-Luc"),
        ("Acme Ltd", "Acme\u00a0Ltd"),
        ("Acme Ltd", "acme\u2014ltd"),
        ("Zoë Núñez", unicodedata.normalize("NFD", "ZOË NÚÑEZ")),
        (unicodedata.normalize("NFD", "Zoë"), "Zoë"),
        ("Acme CLI", "`Acme` CLI"),
        ("Acme Ltd", "**Acme** Ltd"),
        ("Acme Ltd", "_Acme_ *Ltd*"),
        ("Acme Ltd", "<b>Acme</b> Ltd"),
        ("Acme Ltd", "[Acme](https://example.org/a) Ltd"),
        ("Acme Ltd", "[Acme](https://example.org/a_(b) 'A title') Ltd"),
        ("Acme Ltd", "` Acme ` Ltd"),
        ("my_corp Ltd", "**my_corp** Ltd"),
        ("Acme Ltd", "\n> > Acme\n> > Ltd"),
        ("Acme Ltd", "Acme\\\nLtd"),
        ("Bluebird", "**Blue**bird"),
        ("a*b_c~d", "a\\*b\\_c~d"),
    ],
)
def test_it_goes_in_any_spelling_that_reads_the_same(string, spelt):
    def page(**settings):
        return readable_text(ssg.render(transcript(user("Who?"), agent(f"It is {spelt} today.")), **settings))

    end = unicodedata.normalize("NFD", string.lower())[-3:].replace("\u0308", "")
    assert end in unicodedata.normalize("NFD", page().lower()).replace("\u0308", "")
    assert end not in unicodedata.normalize("NFD", page(redact={"strings": [string]}).lower()).replace("\u0308", "")


def test_markdown_around_the_words_still_pairs_up():
    assert hidden("The `Acme` CLI and `ls`", "Acme CLI") == f"The `{GONE}` {GONE} and `ls`"
    assert hidden("**Acme** _CLI_", "Acme CLI") == f"**{GONE}** _{GONE}_"


def test_it_goes_from_the_address_of_a_link_that_splits_it():
    assert hidden("[Acme](https://acme-ltd.org) Ltd", "Acme Ltd") == f"[{GONE}](https://{GONE}.org) {GONE}"


@pytest.mark.parametrize(
    ("string", "text", "left"),
    [
        ("Ann", "Ann cannot plan an ANNUAL; ann's notes", "# cannot plan an ANNUAL; #'s notes"),
        ("Ann", "AnnSmith, askAnn, ann_2, /ann/, 问Ann吧", "#Smith, ask#, #_2, /#/, 问#吧"),
        ("Mark", "Mark's Markdown benchmark", "#'s Markdown benchmark"),
        ("Acme", "api.acmecorp.com", "api.#corp.com"),
        ("Falcon", "myfalcons", "my#s"),
        ("李明", "请问李明好", "请问#好"),
    ],
)
def test_a_short_name_goes_as_a_word(string, text, left):
    assert hidden(text, string).replace(GONE, "#") == left


def test_a_short_name_goes_from_a_file_name_as_a_word():
    assert without_hidden("ann-cannot-plan", ["Ann"]) == f"{GONE}-cannot-plan"


def test_hiding_beats_allowing_but_a_pattern_can_have_exceptions():
    assert hidden("db1.acme.corp", "acme", allow=("db1.acme.corp",)) == f"db1.{GONE}.corp"
    assert hidden("ID-1 ID-0", patterns=(r"ID-\d",), allow=("ID-0",)) == f"{GONE} ID-0"


@pytest.mark.parametrize("file", ["ssg.toml", "content/a.toml"])
def test_it_goes_from_the_themes_options(cli, tmp_path, file):
    (tmp_path / "content").mkdir()
    (tmp_path / "content/a.json").write_bytes(ssg.dumps(transcript(user("Who?"), agent("Nobody."))))
    (tmp_path / "ssg.toml").write_text('theme_options.user_name = "Ann of Bluebird"\n', encoding="utf-8")
    with (tmp_path / file).open("a", encoding="utf-8") as settings:
        settings.write('redact.strings = ["Bluebird"]')
    cli("build")
    for page in ((tmp_path / "site_out/a.html").read_text("utf-8"), cli("page", "content/a.json", "-o", "-").stdout):
        assert ("Ann of" in page, "Bluebird" in page) == (True, False)

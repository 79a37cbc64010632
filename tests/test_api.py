import io
import json
import re
import subprocess
import sys
import zipfile
from importlib.metadata import version

import pytest

import ssg
from ssg.arguments import PageArguments, Redact, SiteArguments
from ssg.settings import PageSettings, RedactSettings, Settings
from ssg.testing import Page
from tests.conftest import ROOT

SAMPLES = ROOT / "content"
MESSAGES = [{"role": "user", "content": "Is Zoë at zoe@corp-mail.io?"}, {"role": "assistant", "content": "Yes."}]
FORMATS = ("html", "fragment", "markdown", "embed")


def test_a_log_is_loaded_rendered_and_stored():
    transcript = ssg.load(SAMPLES / "nightly-export.jsonl")
    assert transcript.agent == "Claude Code"
    html = ssg.render(transcript, layout="timeline")
    assert "[redacted:url-password]" in html
    assert Page(html).select("main[data-layout=timeline]")
    assert json.loads(ssg.dumps(transcript))["ssg"] == 1


def test_load_wants_one_conversation_and_load_all_takes_any_number(tmp_path):
    chats = [
        {"messages": [{"role": "user", "content": word}, {"role": "assistant", "content": "Yes"}]} for word in "ab"
    ]
    (tmp_path / "two.jsonl").write_text("\n".join(map(json.dumps, chats)) + '\n{"messa', encoding="utf-8")
    with pytest.raises(ssg.SourceError, match="load_all"):
        ssg.load(tmp_path / "two.jsonl")
    with pytest.warns(UserWarning, match=r"two\.jsonl:3"):
        assert len(list(ssg.load_all(tmp_path / "two.jsonl"))) == 2


def test_the_samples_build_cleanly_say_that_they_are_samples_and_show_every_fold(tmp_path):
    result = ssg.build(SAMPLES, tmp_path)
    assert (result.ok, result.problems, len(result.pages)) == (True, (), 4)
    pages = [Page.from_file(tmp_path / url) for url in result.pages]
    assert all("(sample)" in page.title for page in pages)
    for fold in ("reasoning", "thinking", "tool-calls-disclosure", "read-group", "tool", "subagent", "files-changed"):
        assert any(page.select(f".{fold}") for page in pages), fold


def test_a_misspelt_setting_is_an_error_here_too():
    with pytest.raises(ssg.SettingsError, match="Did you mean 'theme'"):
        ssg.build(SAMPLES, "unused", them="chat")


def test_every_public_name_exists_and_no_other():
    assert all(getattr(ssg, name) for name in ssg.__all__)
    assert not hasattr(ssg, "nothing")


def test_the_command_has_a_version_help_and_advice(cli):
    assert cli("--version").stdout == f"ssg {version('transcript-ssg')}\n"
    assert "Preview a site" in cli("--help").stdout
    slip = cli("biuld")
    assert (slip.exit_code, "Did you mean 'build'?" in slip.stderr) == (2, True)


def test_loads_takes_bytes_text_a_zip_and_parsed_messages():
    class FromAnSdk:
        def model_dump(self, **options):
            return MESSAGES[1]

    text, packed = json.dumps(MESSAGES, ensure_ascii=False), io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("chat.json", text)
    expected = ssg.loads(MESSAGES)
    assert Page(ssg.render(expected)).answers == ["Yes."]
    forms = (text, "\ufeff" + text, text.encode("utf-16"), packed.getvalue(), {"messages": MESSAGES})
    for data in (*forms, (MESSAGES[0], FromAnSdk())):
        assert ssg.loads(data) == expected


@pytest.mark.parametrize("log", sorted(SAMPLES.glob("*.json*")), ids=lambda log: log.name)
def test_loads_agrees_with_load(log):
    assert ssg.loads(log.read_bytes()) == ssg.load(log)


def test_loads_reads_no_file_beside_a_log(monkeypatch):
    log = ROOT / "tests/readers/fixtures/claude-code/session.jsonl"
    elsewhere = ssg.loads(log.read_bytes())
    monkeypatch.chdir(log.parent)
    assert ssg.loads(log.read_bytes()) == elsewhere != ssg.load(log)


@pytest.mark.parametrize("data", [[], "", b"\0\1", "chat.json", None, SAMPLES, [object()], {"a": 1}], ids=type)
def test_loads_refuses_what_is_no_conversation(data):
    with pytest.raises(ssg.SsgError):
        ssg.loads(data)


@pytest.mark.parametrize("format", FORMATS)
def test_every_format_is_redacted_and_has_its_title_and_description(format):
    text = ssg.render(ssg.loads(MESSAGES), format=format, title="Owls", description="At night")
    assert all(words in text for words in ("Owls", "At night", "Yes."))
    assert "corp-mail" not in text


@pytest.mark.parametrize(
    "arguments",
    [
        {"base_url": "https://example.org/"},
        {"search": True},
        {"max_chars": 900},
        {"id_prefix": "a"},
        {"format": "markdown", "theme": "chat"},
        {"format": "fragment", "theme_options": {"copy_buttons": True}},
    ],
)
def test_an_argument_that_would_do_nothing_is_refused(arguments):
    with pytest.raises(ssg.SettingsError, match="has no effect"):
        ssg.render(ssg.loads(MESSAGES), **arguments)


def test_markdown_fits_max_chars():
    transcript = ssg.load(SAMPLES / "nightly-export.jsonl")
    assert len(ssg.render(transcript, format="markdown", max_chars=2000)) <= 2000
    assert len(ssg.render(transcript, format="markdown")) > 2000


def test_the_typed_arguments_follow_the_settings():
    assert set(Settings.__struct_fields__) - set(SiteArguments.__annotations__) == {"content", "output", "share"}
    of_a_site = {"slug", "draft", "format", "conversations", "page_kb"}
    assert set(PageSettings.__struct_fields__) - set(PageArguments.__annotations__) == of_a_site
    assert tuple(Redact.__annotations__) == RedactSettings.__struct_fields__


def test_two_fragments_share_no_id_and_link_only_within_themselves():
    seen = set()
    for log in sorted(SAMPLES.glob("*.json*")):
        html = ssg.render(ssg.load(log), format="fragment")
        ids = set(re.findall(r' id="([^"]+)"', html))
        assert ids.isdisjoint(seen)
        assert set(re.findall(r' href="#([^"]+)"', html)) <= ids
        assert not re.search(r"<(html|head|body|main|style|script)\b", html)
        Page(html).check(skip=["page", "csp"])
        seen |= ids
    assert 'id="chat7--in-' in ssg.render(ssg.loads(MESSAGES), format="fragment", id_prefix="chat7")


def test_the_api_does_not_use_what_a_command_withheld(cli, tmp_path):
    (tmp_path / "a.json").write_text(json.dumps(MESSAGES), encoding="utf-8")
    assert cli("add", "a.json", "--omit-turns", "1").exit_code == 0
    assert "Yes." not in cli("page", "a.json", "-o", "-").stdout
    assert "Yes." in ssg.render(ssg.load("a.json"))


_THREADS = """
import gc, sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
import ssg

sys.setswitchinterval(1e-5)
usual = gc.get_threshold()
jobs = [(log, format) for format in sys.argv[2:] for log in sorted(Path(sys.argv[1]).glob("*.json*"))]
work = lambda job: ssg.render(ssg.loads(job[0].read_bytes()), format=job[1])
assert list(ThreadPoolExecutor(8).map(work, jobs)) == list(map(work, jobs))
assert gc.get_threshold() == usual
"""


def test_first_calls_from_several_threads_give_what_one_thread_does():
    result = subprocess.run([sys.executable, "-c", _THREADS, SAMPLES, *FORMATS], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr

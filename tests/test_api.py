import json
from importlib.metadata import version

import pytest

import ssg
from ssg.testing import Page
from tests.conftest import ROOT

SAMPLES = ROOT / "content"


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

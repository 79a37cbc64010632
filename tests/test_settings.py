import re
from datetime import datetime

import pytest

from ssg.errors import SettingsError
from ssg.settings import Settings, for_page, load_page_settings, load_settings, load_user_settings, turn_ranges


def site(folder, text, encoding="utf-8", **flags):
    (folder / "ssg.toml").write_bytes(text.encode(encoding))
    return load_settings(folder / "ssg.toml", **flags)


def page(folder, text):
    (folder / "a.toml").write_text(text, encoding="utf-8")
    return load_page_settings(folder / "a.jsonl.zst")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_as_people_save_and_type_it_reads_as_a_clean_one(tmp_path, encoding):
    clean = site(tmp_path, 'title = "é"\nomit = ["tool-output"]\ntimezone = "Europe/Paris"\nomit_turns = "2,5-6"\n')
    typed = 'Title = "é"\r\n\r\nomit = "Tool_Output"\r\ntimezone = "europe/paris"\r\nomit-turns = [2, "5-6"]'
    assert site(tmp_path, typed, encoding) == clean


def test_folders_are_relative_to_the_file_and_flags_win_but_never_publish_more(tmp_path):
    settings = site(
        tmp_path, 'content = "logs"\nlayout = "timeline"\nomit = ["thinking"]', layout="answers", omit=["times"]
    )
    assert (settings.content, settings.layout, settings.omit) == (
        str(tmp_path / "logs"),
        "answers",
        ("thinking", "times"),
    )


def test_a_page_overrides_the_display_and_adds_to_what_is_hidden(tmp_path):
    own = page(tmp_path, 'output_lines = 0\nomit = ["images"]\n[redact]\nstrings = ["b"]')
    settings = for_page(site(tmp_path, 'omit = ["tools"]\n[redact]\nstrings = ["a"]'), own)
    assert (settings.output_lines, settings.omit, settings.redact.strings) == (0, ("tools", "images"), ("a", "b"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('\nlayot = "timeline"', ":2: unknown setting 'layot'. Did you mean 'layout'?"),
        ('[redact]\n\nstring = ["x"]', ":3: unknown setting 'string'. Did you mean 'strings'?"),
        ('[redact]\ntheme = "chat"', ":2: 'theme' belongs above the first [table]"),
        ('strings = ["x"]', ":1: 'strings' belongs under [redact]"),
        ("draft = true", ":1: 'draft' is a setting of one page"),
        ('omit = ["tools"]\nOmit = []', "is set twice"),
        ('thoughts = "ful"', "Did you mean 'full'?"),
        ("output_lines = -1", ":1: output_lines: must be a whole number from 0 up"),
        ('search = "yes"', "search: must be true or false"),
        ("title = true", "title: must be text"),
        ("redact = 1", "redact: must be a table"),
        ("[redact]\nstrings = [[]]", "strings: must be a list"),
        ("title = Chats", "in straight quotes"),
        ('content = "C:\\Users"', "in single quotes"),
        ('content = "C:\\logs"', "in single quotes"),
        ("search = true\nsearch = true", "only once"),
        ('timezone = "Europe/Pariss"', "Did you mean 'Europe/Paris'?"),
        ('base_url = "example.org"', "Write it as https://"),
        ('omit_turns = "5-2"', "'5-2' is not a turn or a range"),
        ('[redact]\npatterns = ["("]', ":2: patterns: pattern 1 is not a regular expression"),
        ("\n\ntitle = Mine", ":3: is not valid TOML"),
        ("title = \u201cMine\u201d", "has a curly quote or a no-break space"),
        ('[redact]\nstrings = ["x"]\nredact.allow = ["y"]', ":3: this line is under [redact] already"),
        ('redact.strings = ["x"]\nredact.strings = ["y"]', "values in one list"),
        ('base_url = "https://example.org"\n[share]\nbase_url = "nowhere"', ":3: base_url:"),
        ('```toml\ntitle = "Mine"\n```', "Delete the ``` lines"),
        ('title = "Mine"\rsearch = true\r', "end in CR alone"),
    ],
)
def test_a_slip_gets_its_line_and_the_way_out(tmp_path, text, message):
    with pytest.raises(SettingsError, match=re.escape(message)):
        site(tmp_path, text)


@pytest.mark.parametrize("name", ["config.toml", "SSG.TOML", "ssg.toml.txt"])
def test_own_settings_under_another_name_are_not_passed_over(tmp_path, monkeypatch, name):
    file = tmp_path / "own/ssg.toml"
    monkeypatch.setattr("ssg.settings.user_settings_file", lambda: file)
    assert load_user_settings().redact.strings == ()
    file.parent.mkdir()
    (misnamed := file.with_name(name)).write_text('redact.strings = ["Falcon"]', encoding="utf-8")
    if not file.exists():  # Some file systems ignore letter case.
        with pytest.raises(SettingsError, match=r"Rename it to ssg\.toml"):
            load_user_settings()
        misnamed.rename(file)
    assert load_user_settings().redact.strings == ("Falcon",)


@pytest.mark.parametrize("written", ["2026-03-25", '"2026-03-25"', '"2026/3/25"', '"25 March 2026"', '"25/03/2026"'])
def test_dates_in_any_clear_spelling(tmp_path, written):
    assert page(tmp_path, f"date = {written}").date == datetime(2026, 3, 25)


@pytest.mark.parametrize(
    ("written", "cause"), [("03/04/2026", "ambiguous"), ("March 3", "ambiguous"), ("soon", "not a date")]
)
def test_an_unclear_date_is_refused(tmp_path, written, cause):
    with pytest.raises(SettingsError, match=cause):
        page(tmp_path, f'date = "{written}"')


def test_turn_ranges():
    assert turn_ranges("2, 5 - 7,10-") == [(2, 2), (5, 7), (10, None)]


def test_init_starts_a_site_whose_examples_all_work_and_keeps_what_is_there(cli, tmp_path):
    assert "Started a site in new" in cli("init", "new").stderr
    file = tmp_path / "new" / "ssg.toml"
    file.write_text(re.sub(r"(?m)^# ([\w.]+ = )", r"\1", file.read_text(encoding="utf-8")), encoding="utf-8")
    assert "already" in cli("init", "new").stderr
    settings = load_settings(file)
    assert (settings.theme, settings.redact.patterns) == ("catppuccin", (r"TICKET-\d+",))
    assert settings.layout != Settings().layout
    assert (tmp_path / "new" / "content").is_dir()


def test_a_number_or_switch_may_be_in_quotes(tmp_path):
    settings = site(tmp_path, 'output_lines = "20"\nsearch = "true"')
    assert (settings.output_lines, settings.search) == (20, True)


def test_a_site_file_that_an_editor_saved_as_text_is_not_passed_over(cli, tmp_path):
    (tmp_path / "ssg.toml.txt").write_text('redact.strings = ["Falcon"]', encoding="utf-8")
    result = cli("build")
    assert (result.exit_code, "Rename it to ssg.toml" in result.stderr) == (2, True)

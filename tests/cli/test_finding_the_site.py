import os
from pathlib import Path

import pytest

from tests.add.test_add import session
from tests.site.helpers import everything_in


@pytest.fixture
def site(cli, tmp_path):
    folder = tmp_path / "my site"
    session(folder / "content/team/a.jsonl", "About Falcon")
    (folder / "src/deep").mkdir(parents=True)
    (folder / "ssg.toml").write_text('redact.strings = ["Falcon"]', encoding="utf-8")
    return folder


@pytest.mark.parametrize("inside", ["content", "src/deep"])
def test_every_command_finds_the_site_from_a_folder_inside_it(cli, site, tmp_path, monkeypatch, inside):
    log = session(tmp_path / "b.jsonl", "More on Falcon", identity="s2")
    monkeypatch.chdir(site / inside)
    before = set(Path().iterdir())
    for command in (["add", log], ["theme", "new", "mine"], ["build", "--theme", "mine"], ["check"], ["theme", "list"]):
        result = cli(*command)
        assert result.exit_code == 0, result.output
        assert result.stderr.startswith(f"Using {os.path.relpath(site / 'ssg.toml')}.")
    assert "mine" in result.stdout
    assert not [path for path in set(Path().iterdir()) - before if path.is_dir()]
    made = [*site.glob("content/*.json"), *site.glob("site_out/**/*.html")]
    assert len(made) > 3
    assert not any("Falcon" in file.read_text(encoding="utf-8") for file in made)


def test_a_log_deep_in_a_site_takes_its_settings(cli, site):
    assert "About [redacted:custom]" in cli("page", site / "content/team/a.jsonl", "-o", "-").stdout


@pytest.mark.skipif(os.name != "posix", reason="needs links")
def test_a_link_into_a_site_or_out_of_it_takes_its_settings(cli, site, tmp_path):
    Path("logs").symlink_to(site / "content")
    assert "Falcon" not in cli("page", "logs/team/a.jsonl", "-o", "-").stdout
    (site / "content/b.jsonl").symlink_to(session(tmp_path / "b.jsonl", "Falcon"))
    assert "Using" in cli("page", site / "content/b.jsonl").stderr


def test_the_site_around_the_user_wins_over_settings_above_both(cli, site, tmp_path, monkeypatch):
    (tmp_path / "ssg.toml").write_text("", encoding="utf-8")
    log = session(tmp_path / "downloads/b.jsonl", "Falcon")
    monkeypatch.chdir(site / "src")
    assert "Falcon" not in cli("page", log, "-o", "-").stdout


@pytest.mark.skipif(os.name != "posix", reason="needs the sticky bit")
def test_settings_in_a_shared_folder_above_are_not_used(cli, site, monkeypatch):
    site.chmod(0o1777)
    monkeypatch.chdir(site / "src")
    assert "About Falcon" in cli("page", "../content/team/a.jsonl", "-o", "-").stdout


def test_a_sites_folder_stands_for_its_content_and_its_output(cli, site):
    session(site / "src/private.jsonl", "Not for the site")
    assert "Built 1 page" in cli("build", "my site").stderr
    assert (site / "site_out/team/a.html").is_file()
    assert "no findings" in cli("check", "my site").stderr


@pytest.mark.parametrize("words", [("page", "my site/content/team/a.jsonl"), ("build", "my site/content")])
def test_the_rules_of_a_logs_site_hold_in_the_folder_of_another(cli, site, words):
    session(site / "content/team/a.jsonl", "Falcon and Heron, for ann@corp.io", "Second thoughts")
    theirs = 'omit_turns = "2"\nredact = {strings = ["Falcon"], off = ["email"]}'
    (site / "ssg.toml").write_text(theirs, encoding="utf-8")
    Path("ssg.toml").write_text('redact.strings = ["Heron"]', encoding="utf-8")
    Path("out").mkdir()
    assert cli(*words, "-o", "out").exit_code == 0
    made = everything_in("out")
    assert b"[redacted:email]" in made
    assert [word for word in (b"Falcon", b"Heron", b"Second thoughts") if word in made] == []


@pytest.mark.parametrize("to", ["my site", "my site/content"])
def test_a_project_with_its_own_site_feeds_an_archive_by_the_rules_of_both(cli, site, tmp_path, to):
    log = session(tmp_path / "b.jsonl", "Falcon and Heron", "Second thoughts", identity="s2")
    (site / "ssg.toml").write_text('omit_turns = "2"\nredact.strings = ["Falcon"]', encoding="utf-8")
    Path("ssg.toml").write_text('redact.strings = ["Heron"]', encoding="utf-8")
    said = cli("add", log, "--to", to).stderr
    assert said.splitlines()[1:] == ["Next, in my site: `ssg build` for the site."]
    (copy,) = site.glob("content/*.json")
    assert [word for word in ("Falcon", "Heron", "Second thoughts") if word in copy.read_text("utf-8")] == []


def test_a_themes_path_starts_at_the_current_folder(cli, site, monkeypatch):
    monkeypatch.chdir(site)
    cli("theme", "new", "./look")
    (site / "look/theme.toml").write_text("broken", encoding="utf-8")
    monkeypatch.chdir(site / "src")
    cli("theme", "new", "./look")
    assert cli("build", "--theme", "./look").exit_code == 0

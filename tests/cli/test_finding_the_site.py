import os
from pathlib import Path

import pytest

from tests.add.test_add import session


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


def test_a_themes_path_starts_at_the_current_folder(cli, site, monkeypatch):
    monkeypatch.chdir(site)
    cli("theme", "new", "./look")
    (site / "look/theme.toml").write_text("broken", encoding="utf-8")
    monkeypatch.chdir(site / "src")
    cli("theme", "new", "./look")
    assert cli("build", "--theme", "./look").exit_code == 0

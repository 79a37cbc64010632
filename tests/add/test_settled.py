"""`ssg add --new` opens no log whose copy is settled, and misses nothing that would change a copy."""

import errno
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from ssg.gate import OpenLog
from ssg.settings import user_settings_file
from ssg.system.data import data_folder
from tests.add.test_add import copies, only_copy, session, stored
from tests.site.helpers import write

HIDE = 'redact.strings = ["Falcon"]'


def log(name, *prompts):
    return session(f"logs/projects/app/{name}.jsonl", *prompts, identity=name, cwd=Path.cwd())


@pytest.fixture
def opened(cli, tmp_path, monkeypatch):
    """Runs the command, and returns the names of the logs that it opened, in order."""
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "logs"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    names, discovered = [], OpenLog.discovered

    def noting(self, *args, **options):
        names.append(self.path.stem)
        return discovered(self, *args, **options)

    def run(*flags):
        names.clear()
        result = cli("add", "--new", *flags)
        assert result.exit_code == 0, result.output
        return list(names)

    monkeypatch.setattr(OpenLog, "discovered", noting)
    return run


@pytest.fixture
def settled(opened):
    write(Path(), {"ssg.toml": 'redact.from_file = ["private.txt"]', "private.txt": "Heron"})
    file = log("a", "One", "About Falcon")
    assert (opened(), opened(), "Falcon" in stored()) == (["a"], [], True)
    return file


def test_only_what_is_new_is_opened_and_the_newest_first(opened, settled):
    for age, name in enumerate("cbd", 1):
        os.utime(log(name, f"Prompt {name}"), (2e9 - age, 2e9 - age))
    assert (opened(), opened()) == (["c", "b", "d"], [])


def test_a_log_that_changed_under_its_old_size_and_time_is_opened(opened, settled):
    before = settled.stat()
    settled.write_bytes(settled.read_bytes().replace(b"03-31", b"03-30"))
    os.utime(settled, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert (opened(), "2026-03-30" in stored()) == (["a"], True)


@pytest.mark.parametrize("place", ["site", "list", "log", "copy", "user"])
def test_a_new_rule_is_noticed_wherever_it_is_written(opened, settled, monkeypatch, place):
    monkeypatch.setenv("HOME", str(Path.cwd() / "home"))
    assert opened() == []
    files = {
        "site": Path("ssg.toml"),
        "list": Path("private.txt"),
        "log": settled.with_suffix(".toml"),
        "copy": only_copy().with_suffix(".toml"),
        "user": user_settings_file(),
    }
    write(files[place].parent, {files[place].name: "Falcon" if place == "list" else HIDE})
    opened()
    assert "Falcon" not in stored()


def test_a_new_flag_is_noticed(opened, settled):
    opened("--omit-turns", "2")
    assert "Falcon" not in stored()


def test_settings_beside_a_fork_that_is_not_stored_are_noticed(opened, settled):
    fork = session(settled.with_stem("fork"), "One", "About Falcon", "More", identity="fork", cwd="/srv/other")
    fork.with_suffix(".toml").write_text(HIDE, encoding="utf-8")
    opened()
    assert "Falcon" not in stored()


def test_the_rules_of_another_archive_are_noticed(opened, settled):
    write(Path("other"), {"ssg.toml": ""})
    opened("--to", "other/content"), opened()
    assert opened() == []
    write(Path("other"), {"ssg.toml": HIDE})
    opened()
    assert "Falcon" not in stored()


def test_a_changed_record_is_noticed(cli, opened, settled):
    opened("--omit-turns", "2"), opened()
    assert (opened(), "Falcon" in stored()) == ([], False)
    cli("forget", settled, "--yes")
    assert (opened(), "Falcon" in stored()) == (["a"], True)


def test_an_older_copy_that_is_checked_out_is_brought_up_to_date(opened, settled):
    older = stored()
    opened("--omit-turns", "2"), opened()
    only_copy().write_text(older, encoding="utf-8")
    opened()
    assert "Falcon" not in stored()


def test_a_deleted_copy_comes_back_once_the_list_no_longer_has_it(opened, settled):
    only_copy().unlink()
    assert (opened(), opened(), copies()) == (["a"], [], [])
    Path(".ssg-added").unlink()
    assert (opened(), copies()) == (["a"], ["one"])


def test_a_misnamed_settings_file_is_told_each_time(cli, settled):
    write(settled.parent, {"a.toml.txt": HIDE})
    assert all("a.toml.txt" in cli("add", "--new").stderr for _ in range(2))


def test_other_code_or_damaged_notes_open_the_log(opened, settled, monkeypatch):
    monkeypatch.setattr("ssg.add.settled.code_version", lambda: "another")
    assert (opened(), opened()) == (["a"], [])
    (notes,) = data_folder().glob("settled-*")
    notes.write_text("{", encoding="utf-8")
    assert opened() == ["a"]


def test_many_copies_are_summed_up(cli, opened):
    for number in range(30):
        log(f"s{number}", f"Prompt {number}")
    lines = cli("add", "--new").stderr.splitlines()
    assert (len(lines), lines[-2], len(copies())) == (12, "In all: 30 added.", 30)


@pytest.mark.skipif(os.name == "nt", reason="has no such signals")
@pytest.mark.parametrize("name", ["SIGTERM", "SIGKILL"])
def test_being_killed_while_writing_a_copy_leaves_nothing_behind(opened, name):
    log("a", "One")
    program = f"""
import os, ssg.__main__
replace = os.replace
def killed(draft, file):
    if "content" in str(file):
        os.kill(os.getpid(), {getattr(signal, name).value})
    replace(draft, file)
os.replace = killed
ssg.__main__.run()
"""
    assert subprocess.run([sys.executable, "-c", program, "add", "--new"], check=False).returncode
    assert not list(Path("content").iterdir())
    opened()
    assert list(Path("content").iterdir()) == [only_copy()]
    assert not list(data_folder().rglob(".ssg-*"))


def test_the_draft_of_another_commands_record_is_left_alone(opened):
    write(data_folder(), {".ssg-0123abcd": "The list of shares, about to be moved into place"})
    log("a", "One")
    opened()
    assert only_copy() and (data_folder() / ".ssg-0123abcd").exists()


def test_a_copy_gets_the_group_of_a_shared_folder(opened):
    Path("content").mkdir()
    try:
        group = next(group for group in (*os.getgroups(), 50) if group != os.getegid())
        os.chown("content", -1, group)
    except (AttributeError, OSError):
        pytest.skip("This user can give a folder no other group.")
    Path("content").chmod(0o2775)
    log("a", "One")
    opened()
    assert only_copy().stat().st_gid == group


def test_a_copy_is_stored_on_another_disk_than_the_data_folder(opened, monkeypatch):
    def replace(draft, file, usual=os.replace):
        if Path(draft).parent != Path(file).parent:
            raise OSError(errno.EXDEV, "Invalid cross-device link")
        usual(draft, file)

    monkeypatch.setattr(os, "replace", replace)
    log("a", "One")
    opened()
    assert list(Path("content").iterdir()) == [only_copy()]
    assert not list(data_folder().rglob(".ssg-*"))

"""The usual slips get the same answer from every command, and it says what to do next."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from filelock import FileLock

from ssg.cli import COMMANDS, console, pick
from ssg.testing import Page
from tests.add.test_add import export, session
from tests.site.helpers import write


@pytest.fixture
def log(cli):
    return session("a.jsonl", "One", "Two")


@pytest.mark.parametrize("command", ["page", "add", "outline"])
@pytest.mark.parametrize(
    ("path", "advice"),
    [("https://example.com/share/1", "Download the log"), ("-", "Save the log"), (".", "Name "), ("b", "not exist")],
)
def test_what_is_not_a_file_is_wrong_use(cli, command, path, advice):
    result = cli(command, path)
    assert (result.exit_code, advice in result.stderr) == (2, True)


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        ("a.jsonl", "Did you mean `ssg page a.jsonl`?"),
        (".", "Did you mean `ssg build .`?"),
        ("page a.jsonl --omit-turns x", "error: --omit-turns: 'x'"),
        ("build a.jsonl --base-url x", "error: --base-url: 'x'"),
        ("page a.jsonl --omit tools,thoughts", "'thoughts' is not one of"),
        ("page a.jsonl --from codex", "Leave out --from"),
        ("outline a.jsonl --from claud-code", "'claude-code'"),
        ("page a.jsonl --last", "Give either"),
        ("serve a.jsonl --last", "Give either"),
        ("theme new chat", "--extends chat"),
        ("theme new a.jsonl/mine", "name another path"),
        ("init a.jsonl/site", "name another folder"),
    ],
)
def test_a_slip_is_told_in_the_words_that_were_typed(cli, log, words, advice):
    result = cli(*words.split())
    assert result.exit_code
    assert advice in result.stderr


@pytest.mark.parametrize("command", ["build", "page", "add", "check", "outline", "init", "theme new"])
def test_a_path_that_the_system_refuses_is_no_traceback(cli, command):
    result = cli(*command.split(), "x" * 5000)
    assert (result.exit_code > 0, "error: " in result.stderr) == (True, True)


@pytest.mark.skipif(os.name != "posix", reason="needs links")
@pytest.mark.parametrize("command", ["check", "build a.jsonl -o", "page a.jsonl -o"])
def test_a_loop_of_links_is_no_traceback(cli, log, command):
    Path("loop").symlink_to("loop")
    assert "error: " in cli(*command.split(), "loop").stderr


def test_omit_takes_a_list(cli, log):
    assert "Pondering" in cli("page", log, "-o", "-").stdout
    assert "Pondering" not in cli("page", log, "--omit", "times, Thinking", "-o", "-").stdout


@pytest.mark.parametrize("command", ["page", "add"])
def test_a_turn_past_the_end_is_a_warning(cli, log, command):
    assert "has 2 prompts, so --omit-turns 3 left nothing out" in cli(command, log, "--omit-turns", "1,3").stderr
    assert "warning" not in cli(command, log, "--omit-turns", "2-9").stderr


@pytest.mark.parametrize(("command", "name"), [("page a.jsonl", "a.html"), ("theme gallery", "index.html")])
def test_output_means_the_same_for_every_single_page(cli, log, command, name):
    assert cli(*command.split(), "-o", "-").stdout.startswith("<!doctype html>")
    for target, file in {"out": f"out/{name}", "v1.0/": f"v1.0/{name}", "x.html": "x.html"}.items():
        assert cli(*command.split(), "-o", target).stderr == f"Wrote {Path(file)}.\n"
    other = session("b.jsonl", "Precious")
    before = other.read_bytes()
    assert cli(*command.split(), "-o", other).exit_code == 2
    assert other.read_bytes() == before


def test_page_finds_sessions_as_add_does(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "claude"))
    assert "Name a log: ssg page LOG" in cli("page").stderr
    os.utime(session("claude/projects/a/s1.jsonl", "Fix the cap", cwd=tmp_path), (1e9, 1e9))
    session("claude/projects/b/s2.jsonl", "Another project", identity="s2")
    assert cli("page", "--last").stderr == "Wrote fix-the-cap.html.\n"
    assert cli("page", "--match", "another").stderr == "Wrote another-project.html.\n"
    monkeypatch.setattr(pick, "can_ask", lambda: True)
    assert "Wrote fix-the-cap.html" in cli("page", input="2\n").stderr


def test_a_list_fits_the_terminal_and_leaving_it_is_no_error_message(cli, monkeypatch):
    monkeypatch.setattr(pick, "can_ask", lambda: True)
    monkeypatch.setenv("COLUMNS", "60")
    result = cli("add", export("long " * 40, "語" * 40), input="")
    first, second = result.stderr.splitlines()[:2]
    assert (first[-1], second[-1]) == ("…", "…")
    assert len(first) < 60
    assert len(second) + second.count("語") < 60
    assert (result.exit_code, "Stopped." in result.stderr) == (130, True)


def test_the_list_of_commands_cuts_no_line_short(cli):
    lines = cli("--help").stdout.partition("Commands:\n")[2].splitlines()
    assert [line.split()[0] for line in lines] == list(COMMANDS)
    assert not any(line.endswith("...") for line in lines)


def test_a_build_says_that_it_waits_for_another(cli, log, monkeypatch):
    other = FileLock("site_out/.ssg-lock")
    other.acquire()
    said = []
    monkeypatch.setattr(console, "say", lambda text: (said.append(text), other.release()))
    assert cli("build", log).exit_code == 0
    assert [line.split()[0] for line in said] == ["Waiting", "Built"]


def test_a_folder_of_other_files_is_told_which_count_as_logs(cli):
    Path("content").mkdir()
    Path("content/chat.md").touch()
    assert "holds no logs (.json, .jsonl" in cli("build").stderr


def test_urls_do_not_depend_on_the_locale(cli):
    session("content/Café 語.jsonl", "One")
    ascii_only = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    for command in ("build", "check"):
        subprocess.run([sys.executable, "-m", "ssg", command], env=ascii_only, check=True)
    assert "Café-語.html".encode() in os.listdir(b"site_out")  # noqa: PTH208


@pytest.mark.parametrize("command", ["build a.jsonl", "page a.jsonl", "outline a.jsonl", "theme gallery", "publish"])
@pytest.mark.parametrize("setting", ['theme = "nonesuch"', "theme_options.nonesuch = 1"])
def test_a_fault_in_the_choice_of_a_theme_has_its_file_and_line(cli, log, command, setting):
    Path("ssg.toml").write_text(f"# Ours\n{setting}", encoding="utf-8")
    assert "error: ssg.toml:2: " in cli(*command.split()).stderr


@pytest.mark.parametrize(("flag", "left"), [("--omit-turns", ["Reply 1"]), ("--turns", ["Reply 0", "Reply 2"])])
def test_lists_of_turns_add_up(cli, flag, left):
    log = session("a.jsonl", "One", "Two", "Three")
    assert Page(cli("page", log, flag, "1", flag, "3", "-o", "-").stdout).answers == left


@pytest.mark.parametrize("command", ["page a.jsonl", "theme gallery"])
def test_a_list_of_strings_to_hide_is_not_replaced_by_a_page(cli, command):
    session("a.jsonl", "One")
    write(Path(), {"ssg.toml": 'redact.from_file = "hidden.txt"', "hidden.txt": "Falcon"})
    assert cli(*command.split(), "-o", "hidden.txt").exit_code == 2
    assert Path("hidden.txt").read_text("utf-8") == "Falcon"


def test_another_theme_takes_those_of_the_sites_options_that_it_has(cli):
    settings = 'theme = "house"\n[theme_options]\nlogo = false\nuser_name = "Asker"'
    write(Path(), {"ssg.toml": settings, "themes/house/theme.toml": 'extends = "default"\n[options]\nlogo = true'})
    assert "Asker" in cli("page", session("a.jsonl", "One"), "--theme", "chat", "-o", "-").stdout
    write(Path(), {"ssg.toml": settings.replace("logo", "lgo")})
    assert "no option 'lgo'" in cli("page", "a.jsonl", "--theme", "house").stderr


def test_a_wrong_format_is_blamed_where_it_was_given(cli):
    write(Path(), {"a.toml": 'format = "codex"'})
    assert "Leave out `format` in a.toml" in cli("page", session("a.jsonl", "One")).stderr

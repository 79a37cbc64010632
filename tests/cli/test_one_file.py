"""Standard input, and the formats of `ssg page`."""

import json
from pathlib import Path

import pytest

from tests.add.test_add import copies, session
from tests.site.helpers import chat, write


@pytest.mark.parametrize("command", ["page - -o -", "outline -", "review -", "add -"])
def test_a_log_can_be_piped_in(cli, command):
    text = session("a.jsonl", "Why at 10.1.2.3?").read_text(encoding="utf-8")
    result = cli(*command.split(), input=f"\ufeff{text}")
    assert result.exit_code == 0
    assert "10.1.2.3" in result.stdout or copies() == ["why-at-10-1-2-3"]


def test_a_piped_log_is_named_by_its_title_and_in_messages_as_what_it_is(cli):
    assert cli("page", "-", input=chat("Fix the cap")).stderr == "Wrote fix-the-cap.html.\n"
    assert cli("page", "-", input="Just words").stderr.startswith("error: standard input:")


@pytest.mark.parametrize(
    ("flags", "file", "start"),
    [
        ("-o x.MD", "x.MD", "# "),
        ("--format markdown", "a.md", "# "),
        ("--format embed -o x.md", "x.md", "<div"),
        ("--format html -o x.md", "x.md", "<!doctype"),
    ],
)
def test_the_format_follows_the_flag_or_else_the_name(cli, flags, file, start):
    write(Path(), {"a.json": chat()})
    assert cli("page", "a.json", *flags.split()).exit_code == 0
    assert Path(file).read_text(encoding="utf-8").startswith(start)


def test_markdown_is_fitted_and_the_command_says_what_went(cli):
    write(Path(), {"a.json": chat(answer="A long answer. " * 500)})
    result = cli("page", "a.json", "--format", "markdown", "--max-chars", 2000, "-o", "-")
    assert 1000 < len(result.stdout) <= 2000
    assert "To fit 2,000 characters" in result.stderr
    assert cli("page", "a.json", "--max-chars", 2000).exit_code == 2


@pytest.mark.parametrize("command", ["page a.json", "build a.json"])
def test_the_last_line_says_that_an_output_was_cut_short(cli, command):
    call = {"type": "tool-call", "tool_name": "Bash", "kind": "run", "status": "completed", "output": "line\n" * 500}
    write(Path(), {"a.json": chat(answer=[call])})
    assert "shortened 1 long output or diff (`output_lines" in cli(*command.split()).stderr.splitlines()[-1]


def test_review_is_strict_until_all_is_resolved(cli):
    write(Path("content"), {"a.json": chat("Try db7.corp.internal"), "b.json": chat("And db7.corp.internal")})
    for what in ((), ("content",), ("content/a.json",)):
        result = cli("review", *what, "--strict", "--format", "json")
        (item,) = json.loads(result.stdout)["items"]
        assert (result.exit_code, item["count"]) == (1, 1 if what == ("content/a.json",) else 2)
    assert cli("review").exit_code == 0
    write(Path(), {"ssg.toml": f'redact.allow = ["{item["allow"]}"]'})
    assert cli("review", "--strict").exit_code == 0


def test_last_is_the_last_session_of_a_file_of_several(cli):
    history = "".join(
        f"\n# aider chat started at 2026-03-0{n} 10:00:00\n\n#### Task {n}\n\nDone {n}.\n" for n in (1, 2)
    )
    write(Path(), {".aider.chat.history.md": history})
    assert cli("page", "--last").stderr == "Wrote task-2.html.\n"
    assert cli("page", "--match", "task 1").stderr == "Wrote task-1.html.\n"
    cli("add", "--last")
    assert copies() == ["2026-03-02-task-2"]

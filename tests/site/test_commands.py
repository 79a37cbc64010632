import io
import os
import subprocess
import sys
import time

import pytest

from ssg.cli import pick, progress
from tests.site.helpers import TOKEN, chat, export, tree, write


def test_build_ends_with_one_line_that_counts_what_was_removed(cli, site):
    site.write({"a.json": chat(TOKEN), "b.json": chat(), "b.toml": "draft = true"})
    result = cli("build")
    assert (result.exit_code, result.stdout) == (0, "")
    assert result.stderr == "Built 1 page in site_out (1 draft left out); removed 1 secret.\n"
    report = cli("build", "--report").stderr
    assert "1 unchanged" in report
    assert f"{os.path.join('content', 'a.json')}: github" in report  # noqa: PTH118
    assert TOKEN not in report


def test_the_exit_status_tells_warnings_errors_and_wrong_use_apart(cli, site):
    site.write({"a.json": chat(), "b.json": '{"name": 1}'})
    assert [cli("build").exit_code, cli("build", "--strict").exit_code] == [0, 1]
    site.write({"b.json": "{oops"})
    assert [cli("build").exit_code, cli("build", "--jobs", "0").exit_code] == [1, 2]


@pytest.mark.parametrize(
    ("args", "status", "advice"),
    [
        ("build nowhere", 2, "ssg init"),
        ("build empty", 0, "ssg add"),
        ("build -o content/a.json", 2, "ssg page"),
        ("build -o content/a.json/x", 1, "cannot be written"),
        ("build --from codx", 2, "Did you mean 'codex'?"),
        ("build --base-url example.com", 2, "https://"),
        ("page nowhere.json", 2, "Check the path"),
        ("page content", 2, "ssg build"),
        ("page content/a.json -o content/../content/a.json", 2, "the log itself"),
        ("page content/none.json", 1, "no messages"),
        ("page content/odd.json", 1, "claude-code"),
        ("page content/agent-a1.meta.json", 1, "main log"),
        ("page content/e.json", 2, "--match"),
        ("page content/e.json --match dogs", 2, "no such conversation"),
    ],
)
def test_a_refusal_says_what_to_do(cli, site, args, status, advice):
    site.write({"a.json": chat(), "none.json": "", "odd.json": '{"name": 1}', "e.json": export("Owls", "Cats")})
    site.write({"agent-a1.meta.json": '{"agentType": "Explore"}'})
    (site.root / "empty").mkdir()
    result = cli(*args.split())
    assert result.exit_code == status
    assert advice in result.stderr


def test_flags_win_over_the_settings_file(cli, site):
    write(site.root, {"ssg.toml": 'layout = "timeline"\noutput = "out"', "content/a.json": chat()})
    cli("build", "--layout", "answers", "--base-url", "https://example.com/x")
    assert 'data-layout="answers"' in site.text("a.html")
    assert "https://example.com/x/a.html" in site.text("sitemap.xml")


def test_page_writes_one_redacted_file_named_after_the_log(cli, site):
    site.write({"My log.json": chat(TOKEN), "My log.toml": 'title = "Chosen"'})
    assert cli("page", "content/My log.json").stderr == "Wrote My-log.html; removed 1 secret.\n"
    html = (site.root / "My-log.html").read_text(encoding="utf-8")
    assert "Chosen" in html
    assert TOKEN not in html
    cli("page", "content/My log.json", "-o", "new/")
    assert list(tree(site.root / "new")) == ["My-log.html"]


def test_page_never_replaces_a_log_that_has_its_name(cli, tmp_path):
    write(tmp_path, {"log.html": chat()})
    assert cli("page", "log.html").exit_code == 2
    assert (tmp_path / "log.html").read_text(encoding="utf-8") == chat()


@pytest.mark.skipif(os.name != "posix", reason="needs a named pipe")
def test_page_writes_into_a_pipe_and_does_not_replace_it(cli, site):
    site.write({"a.json": chat()})
    os.mkfifo("pipe")
    with subprocess.Popen(["cat", "pipe"], stdout=subprocess.DEVNULL):
        assert cli("page", "content/a.json", "-o", "pipe").exit_code == 0
    assert (site.root / "pipe").is_fifo()


def test_page_writes_utf8_to_standard_output_in_any_locale(site):
    site.write({"a.json": chat("日本語")})
    command = [sys.executable, "-m", "ssg", "page", site.content / "a.json", "-o", "-"]
    output = subprocess.check_output(command, env=os.environ | {"LC_ALL": "C", "PYTHONIOENCODING": "ascii"})
    assert "日本語" in output.decode()


@pytest.mark.parametrize(("flags", "typed"), [(["--match", "CAT"], None), (["--id", "id-Cats"], None), ([], "2\n")])
def test_page_takes_one_conversation_of_an_export(cli, site, monkeypatch, flags, typed):
    monkeypatch.setattr(pick, "can_ask", lambda: True)
    site.write({"e.json": export("Owls", "Cats")})
    html = cli("page", "content/e.json", "-o", "-", *flags, input=typed).stdout
    assert "All about Cats" in html
    assert "Owls" not in html


def test_a_progress_bar_shows_on_a_terminal(monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    monkeypatch.setattr(sys, "stderr", Terminal())
    monkeypatch.setattr(progress, "DELAY_SECONDS", 0)
    monkeypatch.setenv("TERM", "xterm")
    with progress.progress_bar("Building") as update:
        update(3, 7)
        deadline = time.monotonic() + 60
        while "3/7" not in sys.stderr.getvalue() and time.monotonic() < deadline:
            time.sleep(0.01)
    assert "3/7" in sys.stderr.getvalue()

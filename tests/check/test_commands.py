import json

import pytest

import ssg
from ssg.check import RULES, check_html
from tests.check.pages import PAGE, adding, changed, other_page, write_site
from tests.site.helpers import TOKEN, chat, write

OUTLINE = """\
transcript (answers): Retries
  user: Why?
  agent [completed]
    reasoning [2 failed]: 3 steps
      thinking: Look first
      tools [2 failed]: Read 2 files, ran 1
        reads [error, 1 failed]: Read 2 files
          call Read [completed]: a.py
          call Read [error]: b.py
        call Bash [error]: make
      narration: Now ask for help:
      call Task [completed]: Find the cap
        subagent
          agent [completed]
            reasoning [1 failed]: 1 step
              call Grep [error]
            answer: Line 4.
    answer: Because.
  notice compaction
"""
LOG = {
    "messages": [
        {"role": "user", "content": "Why?"},
        {"role": "assistant", "content": [{"type": "reasoning", "text": "Hm"}, {"type": "text", "text": "Because."}]},
    ]
}


def test_check_passes_the_default_output_folder(cli, tmp_path):
    write_site(tmp_path / "site_out")
    result = cli("check")
    assert (result.exit_code, result.stdout, result.stderr) == (0, "", "Checked 2 pages: no findings.\n")


def test_check_prints_each_finding_and_fails(cli, tmp_path):
    write_site(tmp_path / "out", changed("3 steps", "4 steps"))
    for target in ("out", "out/retries.html"):
        result = cli("check", target)
        assert result.exit_code == 1
        assert result.stdout == "out/retries.html:16: step-count: expected '3 steps', found '4 steps'\n"


def test_check_writes_json_for_tools(cli, tmp_path):
    write_site(tmp_path / "out", changed("3 steps", "4 steps"))
    finding = {
        "file": "out/retries.html",
        "line": 16,
        "rule": "step-count",
        "expected": "'3 steps'",
        "found": "'4 steps'",
    }
    assert json.loads(cli("check", "out", "--format", "JSON").stdout) == {
        "ok": False,
        "pages": 2,
        "findings": [finding],
    }


@pytest.mark.parametrize(
    ("target", "cause"), [("gone", "does not exist"), (".", "holds no page"), ("log.json", "is not an HTML page")]
)
def test_check_fails_when_there_is_no_page(cli, tmp_path, target, cause):
    (tmp_path / "log.json").write_text("{}", encoding="utf-8")
    result = cli("check", target, "--format", "json")
    assert result.exit_code == 1
    assert cause in result.stderr
    assert json.loads(result.stdout) == {"ok": False, "pages": 0, "findings": []}


def test_rules_are_switched_off_by_name(cli, tmp_path):
    write_site(tmp_path / "site_out", adding('<script></script><p onclick="go()">x</p>'))
    assert cli("check", "--skip", "script").exit_code == 1
    assert cli("check", "--skip", "script", "--skip", "event-handler").exit_code == 0
    assert cli("check", "--skip", "Script, event_handler").exit_code == 0
    result = cli("check", "--skip", "scripts")
    assert result.exit_code == 2
    assert "Did you mean 'script'?" in result.stderr


def test_the_rules_can_be_listed(cli):
    assert [line.split()[0] for line in cli("check", "--rules").stdout.splitlines()] == list(RULES)


def test_check_takes_the_output_folder_and_redaction_from_the_settings(cli, tmp_path):
    write_site(tmp_path / "blog" / "public", adding("<p>dev@corp-mail.net</p>"))
    assert cli("check", "blog/public").exit_code == 1
    (tmp_path / "blog" / "ssg.toml").write_text('output = "public"\n[redact]\noff = ["email"]', encoding="utf-8")
    assert cli("check", "blog/public").exit_code == 0
    assert cli("check", "--config", "blog/ssg.toml").exit_code == 0


def test_a_page_cannot_send_escapes_to_the_terminal(cli, tmp_path):
    write_site(tmp_path, changed("3 steps", "\x1b[2J"))
    for result in (cli("check", "."), cli("outline", "retries.html")):
        assert "\\x1b[2J" in result.stdout


def test_outline_prints_the_structure_of_a_page(cli, tmp_path):
    write_site(tmp_path)
    assert cli("outline", "retries.html").stdout == OUTLINE
    assert cli("outline", "index.html").stdout == "index page\n"


def test_the_outline_holds_no_wrappers_ids_times_or_wording_of_the_theme(cli, tmp_path):
    other = changed(
        *("<p>Why?</p>", "<p>Why?</p><details class='more'><summary>Show all</summary></details>"),
        *("Compacted", "Squeezed", "12:00", "13:00", "4 s", "5 s", "Delegated", "Asked", "<h2>You", "<h2>Human"),
    )
    write_site(tmp_path, other.replace("a1", "b7").replace("<article", "<div><article").replace("</article>", "</div>"))
    assert cli("outline", "retries.html").stdout == OUTLINE


def test_the_outline_cuts_long_text(cli, tmp_path):
    write_site(tmp_path, PAGE.replace("Because.", "<b>word</b> " * 100))
    assert "    answer: " + "word " * 14 + "w…\n" in cli("outline", "retries.html").stdout


def test_the_outline_of_a_log_is_that_of_its_page(cli, tmp_path):
    (tmp_path / "log.json").write_text(json.dumps(LOG), encoding="utf-8")
    (tmp_path / "log.toml").write_text('title = "Mine"\nthoughts = "full"', encoding="utf-8")
    cli("page", "log.json", "--layout", "timeline")
    expected = "transcript (timeline): Mine\n  user: Why?\n  agent [completed]\n    thinking [unfolded]: Hm\n"
    assert cli("outline", "log.json", "--layout", "timeline").stdout == expected + "    answer: Because.\n"
    assert cli("outline", "log.html").stdout == expected + "    answer: Because.\n"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["gone.html"], "does not exist"),
        (["."], "is a folder"),
        (["plain.html"], "has no transcript"),
        (["retries.html", "--layout", "timeline"], "--layout cannot change it"),
    ],
)
def test_outline_says_why_it_has_nothing_to_print(cli, tmp_path, arguments, cause):
    write_site(tmp_path, files={"plain.html": other_page("blog")})
    result = cli("outline", *arguments)
    assert result.exit_code == 2
    assert cause in result.stderr


def test_outline_refuses_a_page_that_nests_too_deeply(cli, tmp_path):
    write_site(tmp_path, "\n" + "<div>" * 600)
    assert "retries.html:2: nests elements more than 512 deep" in cli("outline", "retries.html").stderr


def test_outline_tells_of_skipped_content_and_of_a_log_with_no_messages(cli, tmp_path):
    skipped = {"messages": [{"role": "assistant", "text": "Done", "segments": [7]}]}
    (tmp_path / "skipped.json").write_text(json.dumps(skipped), encoding="utf-8")
    result = cli("outline", "skipped.json")
    assert "answer: Done" in result.stdout
    assert result.stderr.startswith("warning: skipped.json")
    (tmp_path / "empty.json").write_text('{"ssg": 1, "messages": []}', encoding="utf-8")
    result = cli("outline", "empty.json")
    assert result.exit_code == 1
    assert "nothing to outline" in result.stderr


def rules_broken(html):
    return {finding.rule for finding in check_html(html)}


def test_what_ssg_writes_passes_its_own_check(cli, tmp_path):
    (tmp_path / "why.json").write_text(json.dumps(LOG), encoding="utf-8")
    (tmp_path / "ssg.toml").write_text("theme_options.copy_buttons = true", encoding="utf-8")
    cli("page", "why.json", "--format", "embed")
    cli("page", "why.json")
    cli("build", "why.json")
    assert "<script>" in (tmp_path / "site_out" / "why.html").read_text(encoding="utf-8")
    for made in ("why.embed.html", "why.html", "site_out"):
        result = cli("check", made)
        assert (result.exit_code, result.stdout) == (0, "")


@pytest.mark.parametrize(
    ("old", "new", "rule"),
    [
        ("</script>", "go()</script>", "script"),
        ("</script>", "</script><script>go()</script>", "script"),
        ("<script>", '<script src="other.js">', "script"),
        ("script-src ", "script-src 'unsafe-inline' ", "csp"),
    ],
)
def test_copy_buttons_let_no_other_script_through(old, new, rule):
    page = ssg.render(ssg.loads(LOG), theme_options={"copy_buttons": True})
    assert rules_broken(page.replace(old, new)) == {rule}


@pytest.mark.parametrize(
    ("old", "new", "rule"),
    [
        ("Because.", "&lt;script&gt;go()&lt;/script&gt;", "script"),
        ("Because.", "&lt;img src=https://example.org/a.png&gt;", "outside-request"),
        ("Because.", "&lt;a href=#nowhere&gt;a&lt;/a&gt;", "anchor"),
        ("Because.", TOKEN, "secret"),
        ("Content-Security-Policy", "Other", "csp"),
        ('sandbox="', 'sandbox="allow-scripts ', "script"),
        ("sandbox=", "data-sandbox=", "script"),
        ("<iframe ", '<iframe onload="go()" ', "event-handler"),
        ("</iframe>", "</iframe><script>go()</script>", "script"),
    ],
)
def test_an_embed_is_held_to_the_rules_inside_and_out(old, new, rule):
    embed = ssg.render(ssg.loads(LOG), format="embed")
    assert not rules_broken(embed)
    assert rule in rules_broken(embed.replace(old, new))


def test_what_a_page_allows_passes_and_nothing_else(cli, tmp_path):
    write(tmp_path / "content", {"a.json": chat("Ask ann@corp-mail.io"), "a.toml": 'redact.allow = "ann@corp-mail.io"'})
    write(tmp_path / "content", {"other.toml": "[tool]"})
    cli("build")
    page = tmp_path / "site_out" / "a.html"
    html = page.read_text(encoding="utf-8")
    assert ("ann@corp-mail.io" in html, cli("check").exit_code) == (True, 0)
    page.write_text(html.replace("ann@", "bob@"), encoding="utf-8")
    assert "found email" in cli("check").stdout

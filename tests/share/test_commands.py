"""`ssg share` and `ssg publish`, with the real git and gh, against hosts on this machine."""

import json
import re
from pathlib import Path
from typing import get_args

import pytest

import ssg
from ssg.cli import pick
from ssg.model import Omission
from ssg.settings import user_settings_file
from tests.add.test_add import only_copy, session
from tests.site.helpers import TOKEN, chat, chats, write


@pytest.fixture
def terminal(monkeypatch):
    monkeypatch.setattr(pick, "can_ask", lambda: True)


def in_gists(github):
    return repr(github.gists)


def test_last_goes_to_a_secret_gist_after_the_review_and_a_yes(cli, github, terminal, tmp_path, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "claude"))
    session("claude/projects/a/s1.jsonl", f"--help; $(x) {TOKEN} at db7.corp.internal", cwd=tmp_path)
    assert (cli("share", "--last", input="n\n").exit_code, github.gists) == (1, {})
    result = cli("share", "--last", input="y\n")
    assert re.fullmatch(r"https://gist\.github\.com/\S+\n", result.stdout)
    assert re.search(r"(?s)github-token.*db7\.corp\.internal.*secret gist.*Anyone.*Share it\?", result.stderr)
    assert ("Reply 0" in in_gists(github), TOKEN in in_gists(github) + result.output) == (True, False)
    assert result.stdout.strip() in cli("share", "--list").stdout
    assert cli("unshare", result.stdout).exit_code == 0
    assert (github.gists, cli("share", "--list").stdout) == ({}, "")


@pytest.mark.parametrize(
    ("flags", "own", "status", "cause"),
    [
        ("", "", 2, "--yes"),
        ("--dry-run", "", 0, "--dry-run"),
        ("--yes", "draft = true", 1, "is a draft"),
        ("--yes --cut nothing", "", 1, "has nothing at"),
        ("--yes --strict --omit-turns 9", "", 1, "left nothing out"),
        ("--yes --omit-turns 9", "", 1, "may not do what you meant"),
        ("--yes", 'omit_turns = "9"', 1, "may not do what you meant"),
        ("--yes --to pages", "", 2, "no site here"),
        ("--yes --remote . --max-chars 900", "", 2, "--max-chars fits Markdown"),
        ("--yes --to gist --pr 1", "", 2, "--pr goes with"),
    ],
)
def test_nothing_is_sent(cli, github, flags, own, status, cause):
    write(Path(), {"a.json": chat(), "a.toml": own})
    result = cli("share", "a.json", *flags.split())
    assert (result.exit_code, cause in result.stderr, result.stdout, github.changes) == (status, True, "", [])


@pytest.mark.parametrize("piped", [False, True])
def test_a_grown_session_keeps_its_link_and_what_was_left_out(cli, github, piped):
    def share(*prompts, flags=()):
        log = session("a.jsonl", *prompts)
        return cli("share", "-" if piped else log, "--yes", *flags, input=log.read_bytes())

    first = share("One", "Private", flags=("--omit-turns", "2"))
    again = share("One", "Private", "Three")
    assert again.stdout == first.stdout != ""
    assert ("Still withheld, as before: turns 2" in again.stderr, "--fresh" in again.stderr) == (True, False)
    assert ("Three" in in_gists(github), "Private" in in_gists(github)) == (True, False)


def test_only_the_flag_makes_another_excerpt_and_that_is_said(cli, github):
    write(Path(), {"a.toml": 'turns = "1-3"'})
    first = cli("share", session("a.jsonl", "One", "Quail", "Three"), "--yes", "--turns", "1")
    again = cli("share", "a.jsonl", "--yes")
    assert ("excerpt of turns 1, as before" in again.stderr, "Quail" in in_gists(github)) == (True, False)
    wider = cli("share", "a.jsonl", "--yes", "--turns", "1-2")
    assert "The link has turns 1, and this makes it turns 1-2." in wider.stderr
    assert (wider.stdout, "as before" in wider.stderr, "Quail" in in_gists(github)) == (first.stdout, False, True)


@pytest.mark.parametrize("identity", ["s1", ""])
def test_a_copy_is_known_again_when_its_first_prompt_is_redacted(cli, github, identity):
    cli("add", session("a.jsonl", "Falcon", identity=identity))
    first = cli("share", only_copy(), "--yes", "--omit", "thinking").stdout
    write(Path(), {"ssg.toml": 'redact.strings = ["Falcon"]'})
    cli("add", "a.jsonl")
    assert f"deletes {first}" in cli("share", only_copy(), "--yes").stderr
    assert (len(github.gists), re.search("Pondering|Falcon", repr(github.revisions))) == (1, None)


@pytest.mark.parametrize("flags", ["--omit-turns 1", "--turns 2", *(f"--omit {kind}" for kind in get_args(Omission))])
def test_leaving_a_redacted_part_out_is_not_taken_for_showing_it(cli, github, flags):
    command = {"command": f"cat > .env <<END\nKEY={TOKEN}\nEND"}
    call = {"id": "c1", "type": "function", "function": {"name": "bash", "arguments": json.dumps(command)}}
    messages = [
        {"role": "user", "content": f"Store {TOKEN}"},
        {"role": "assistant", "reasoning_content": f"So {TOKEN}", "content": "Storing", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "c1", "content": f"Wrote {TOKEN}"},
        {"role": "assistant", "content": f"Stored {TOKEN}"},
        {"role": "user", "content": "Thanks"},
    ]
    write(Path(), {"a.json": json.dumps(messages)})
    assert cli("share", "a.json", "--yes").exit_code == 0
    again = cli("share", "a.json", "--yes", *flags.split())
    assert (again.exit_code, "hides text" in again.stderr) == (0, False)


@pytest.mark.parametrize("identity", ["s1", ""])
@pytest.mark.parametrize(
    ("flags", "gone"), [("--turns 2", "Falcon"), ("--omit-turns 1", "Falcon"), ("--omit thinking", "Pondering")]
)
def test_what_a_shared_copy_lacks_stays_out_when_its_log_is_shared(cli, github, flags, gone, identity):
    cli("add", session("a.jsonl", "Falcon", "Two", "Three", identity=identity), *flags.split())
    first = cli("share", only_copy(), "--yes").stdout
    again = cli("share", only_copy(), "--yes", "--strict")
    assert (again.stdout, "Still withheld" in again.stderr, "The link has" in again.stderr) == (first, False, False)
    log = cli("share", "a.jsonl", "--yes")
    assert (log.stdout, "as before" in log.stderr, gone in in_gists(github)) == (first, True, False)


def test_a_link_to_a_draft_names_no_file_that_is_not_there(cli, github):
    write(Path("logs"), {"a.json": chat(), "a.toml": "draft = true"})
    Path("b.json").symlink_to("logs/a.json")
    said = cli("share", "b.json", "--yes").stderr
    assert ("is a draft" in said, "b.toml" in said) == (True, False)


def test_an_excerpt_that_would_replace_the_whole_says_so_first(cli, github):
    cli("share", session("a.jsonl", "One", "Two"), "--yes")
    said = cli("share", "a.jsonl", "--dry-run", "--turns", "1").stderr
    assert "The link has the whole conversation, and this makes it turns 1." in said


def test_conversations_without_ids_that_start_alike_have_a_link_each(cli, github):
    write(Path(), {"a.json": chat("Hi", "Yes"), "b.json": chat("Hi", "No"), "c.json": chat("Hi", "Yes, and more")})
    a, b, c = (cli("share", f"{name}.json", "--yes").stdout for name in "abc")
    assert a == c != b


@pytest.mark.parametrize("less", ['redact.strings = ["Falcon"]', 'omit = "thinking"', 'turns = "1"', "cut", "edited"])
def test_a_version_that_leaves_out_more_is_offered_a_fresh_link(cli, github, less, monkeypatch):
    first = cli("share", session("a.jsonl", "One", "Falcon"), "--yes").stdout
    if less == "edited":
        session("a.jsonl", "One", "A bird")
    else:
        write(Path(), {"a.toml": f'cut = "{ssg.load("a.jsonl").messages[2].id}"' if less == "cut" else less})
    monkeypatch.setattr(pick, "can_ask", lambda: True)
    for _ in range(2):  # The first revision is still there.
        declined = cli("share", "a.jsonl", input="n\ny\n")
        assert (declined.stdout.endswith(first), "Make a fresh link" in declined.stderr) == (True, True)
    assert cli("share", "a.jsonl", "--yes").stdout not in (first, "")
    assert len(github.gists) == 1
    assert "new link" not in cli("share", "a.jsonl", "--yes").stderr


def test_a_comment_is_fitted_and_edited_in_place(cli, github, origin):
    github.open_pull("main")
    write(Path(), {"a.json": chat("Ask @octo-sample about #12", "A long answer. " * 9000, id="a")})
    first = cli("share", "a.json", "--to", "pr", "--yes")
    assert "To fit" in first.stderr
    assert cli("share", "a.json", "--to", "pr", "--yes").stdout == first.stdout != ""
    assert len(github.comments) == 1


def test_a_gist_shows_all_prompts_and_the_last_answer_and_says_where_the_rest_is(cli, github):
    turns = [(f"Prompt {number}?", "長い答え。" * 4000 + f" End {number}.") for number in range(10)]
    roles = ("user", "assistant")
    log = [{"role": role, "content": text} for turn in turns for role, text in zip(roles, turn, strict=True)]
    assert "To fit 450,000 bytes" in cli("share", "-", "--yes", input=json.dumps(log)).stderr
    markdown, page = (file["content"] for file in next(iter(github.gists.values()))["files"].values())
    assert 440_000 < len(markdown.encode()) <= 450_000
    assert all(words in markdown for words in (*dict(turns), "End 9.", "this gist's HTML file"))
    assert all(f"End {number}." in page for number in range(10))


def test_a_file_that_is_too_big_fails_before_the_question(cli, github, monkeypatch):
    monkeypatch.setattr("ssg.share.gist._MAX_BYTES", 1000)
    result = cli("share", "-", "--dry-run", input=chat())
    assert (result.exit_code, "Too big" in result.stderr) == (1, True)


def test_an_error_of_graphql_is_quoted(cli, github, monkeypatch):
    refusal = 200, {"errors": [{"type": "RATE_LIMITED", "message": "API rate limit exceeded"}]}
    monkeypatch.setattr(github, "_graphql", lambda *_: refusal)
    assert "(API rate limit exceeded). Wait a few" in cli("share", "-", "--yes", input=chat()).stderr


def test_a_page_on_an_unknown_host_from_sharing_to_unsharing_twice(cli, origin, tmp_path_factory, monkeypatch):
    monkeypatch.chdir(tmp_path_factory.mktemp("elsewhere"))
    write(user_settings_file().parent, {"ssg.toml": '[share]\nbase_url = "https://example.org/x"'})
    result = cli("share", "-", "--yes", "--remote", origin.bare, input=chat())
    assert ("few minutes" in result.stderr, "site is public" in result.stderr) == (True, False)
    assert cli("unshare", result.stdout).exit_code == 0
    assert "taken back already" in cli("unshare", result.stdout).stderr


def test_a_page_and_a_site_share_a_branch_and_open_under_a_sub_path(cli, origin, chromium):
    write(Path(), {"content/a.json": chat("Listed"), "b.json": chat("Shared alone", "In private")})
    link = cli("share", "b.json", "--to", "pages", "--yes").stdout.strip()
    published = cli("publish", "--yes")
    assert (published.stdout, link.startswith(origin.address)) == (f"{origin.address}\n", True)
    served, page = origin.serve(), chromium.new_page(java_script_enabled=False)
    page.goto(link.replace(origin.address, served))
    assert page.locator(".answer").inner_text().strip() == "In private"
    assert page.locator("meta[name=robots]").count() == 1
    page.goto(served)
    assert "Shared alone" not in page.content()
    page.click("text=Listed")
    assert page.locator(".answer").inner_text().strip() == "Because."
    page.close()
    cli("unshare", link)
    assert link.removeprefix(origin.address) not in origin.files()


def test_a_remote_in_the_users_settings_works_from_any_folder(cli, origin, tmp_path_factory, monkeypatch):
    settings = f'[share]\nto = "pages"\nremote = "{origin.bare}"\nbase_url = "https://example.org/x"'
    write(user_settings_file().parent, {"ssg.toml": settings})
    monkeypatch.chdir(tmp_path_factory.mktemp("elsewhere"))
    assert cli("share", "-", "--yes", input=chat()).stdout.startswith("https://example.org/x/_shared/")


@pytest.mark.parametrize(("theirs", "holds"), [("", True), ("{}/", True), ("{}/../other.git", False)])
def test_the_users_branch_and_address_hold_unless_they_are_of_another_remote(cli, origin, theirs, holds):
    settings = f'remote = "{theirs.format(origin.bare)}"\nbranch = "mine"\nbase_url = "https://example.org/x"'
    write(user_settings_file().parent, {"ssg.toml": f"[share]\n{settings}"})
    result = cli("share", "-", "--yes", "--remote", origin.bare, input=chat())
    assert result.stdout.startswith("https://example.org/x/_shared/") == holds
    assert ("mine" in origin.git("branch"), "base_url" in result.stderr) == (holds, not holds)


@pytest.mark.parametrize("is_site", [False, True])
def test_a_page_that_is_not_listed_is_looked_for_where_it_would_be_shared(
    cli, origin, is_site, tmp_path_factory, monkeypatch
):
    monkeypatch.chdir(tmp_path_factory.mktemp("elsewhere"))
    settings = f'[share]\nremote = "{origin.bare}"\nbranch = "mine"\nbase_url = "https://example.org/x"'
    write(Path() if is_site else user_settings_file().parent, {"ssg.toml": settings})
    link = cli("share", "-", "--yes", "--to", "pages", input=chat()).stdout
    page = link.strip().removeprefix("https://example.org/x/")
    assert page in origin.git("ls-tree", "-r", "mine")
    monkeypatch.setenv("SSG_DATA_DIR", str(tmp_path_factory.mktemp("no-list")))
    assert cli("unshare", link).exit_code == 0
    assert page not in origin.git("ls-tree", "-r", "mine")


def test_publish_shows_what_changes_with_the_review_of_just_that(cli, origin, terminal):
    write(Path("content"), {"a.json": chat("At old1.corp.internal"), "b.json": chat(), "c.jsonl": chats("One", "Two")})
    assert cli("publish", input="y\n").exit_code == 0
    Path("content/b.json").rename("content/d.json")
    write(Path("content"), {"c.jsonl": chats("One", "Two").replace("On Two", "At new1.corp.internal")})
    before, said = origin.files(), cli("publish", input="n\n").stderr
    assert re.search(r"New: 1 page\n  d.html\nChanged: 1 page.*\n  c/two.html\nRemoved: 1 page\n  b.html\n", said)
    assert ("new1.corp" in said, "old1.corp" in said, origin.files()) == (True, False, before)
    assert cli("publish", "--dry-run").stdout == ""
    cli("publish", "--yes")
    assert ("b.html" in origin.files(), origin.git("rev-list", "--count", "gh-pages")) == (False, "1")
    assert "Nothing has changed" in cli("publish").stderr


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"content/b.json": "{oops"}, "had an error"),
        ({"content/gone.toml": "draft = true"}, "settings"),
        ({"content/a.toml": 'omit_turns = "7"'}, "settings"),
        ({"content/a.json.toml": ""}, "settings"),
        (
            {"ssg.toml": 'theme = "t"', "t/theme.toml": "", "t/templates/answer.html": "<script>1</script>"},
            "ssg check",
        ),
    ],
)
def test_publish_refuses(cli, origin, files, cause):
    write(Path(), {"content/a.json": chat(), **files})
    result = cli("publish", "--yes")
    assert (result.exit_code, cause in result.stderr.splitlines()[-1], result.stdout) == (1, True, "")
    assert not origin.git("branch", "--list", "gh-pages")


def test_a_sites_omission_of_later_turns_does_not_hold_up_a_short_log(cli, github):
    write(Path(), {"a.json": chat(), "ssg.toml": 'omit_turns = "9-"'})
    assert cli("share", "a.json", "--yes").exit_code == 0

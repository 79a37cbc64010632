"""What was withheld stays withheld, whichever file or command comes next."""

import json
import os
import re
import shutil
import stat
import subprocess
import sys
from pathlib import Path

import pytest

import ssg
from ssg.cli.logs import site_of
from ssg.review.logs import review_of
from ssg.serve.preview import Preview
from ssg.serve.reviewer import Click, Reviewer
from ssg.settings import load_settings, user_settings_file
from ssg.site import SiteBuilder
from tests.add.test_add import copies, only_copy, session, stored
from tests.share.fixtures import git
from tests.site.helpers import chat, everything_in, write

HIDE = 'redact.strings = ["Falcon"]'


@pytest.fixture
def log(cli, tmp_path, monkeypatch):
    """This project's newest session, whose second prompt is to be kept private."""
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "claude"))
    return grown("One", "About Falcon")


def grown(*prompts, name="s1"):
    return session(f"claude/projects/app/{name}.jsonl", *prompts, identity=name, cwd=Path.cwd())


def page(cli, *words):
    result = cli("page", *(words or ["--last"]), "-o", "-")
    assert result.exit_code == 0, result.output
    return result.stdout


def sent(github):
    return repr((github.revisions, github.comments))


def on_branch(origin):
    return "\n".join(f"{path}\n{origin.read(path)}" for path in origin.files())


def second_prompt(log):
    return ssg.load(log).messages[2].id


@pytest.mark.parametrize("own", [HIDE, 'omit_turns = "2"', 'cut = "{}"', "draft = true"])
@pytest.mark.parametrize("is_moved", [False, True])
def test_settings_beside_the_copy_hold_when_the_log_is_shared(cli, log, github, own, is_moved):
    cli("add", "--last")
    if is_moved:
        only_copy().rename("content/mine.json")
    only_copy().with_suffix(".toml").write_text(own.format(second_prompt(log)), encoding="utf-8")
    result = cli("share", "--last", "--yes", "--strict")
    assert (result.exit_code, "Reply 0" in sent(github)) == ((1, False) if "draft" in own else (0, True))
    assert "Falcon" not in sent(github)
    assert "draft" in own or b"Falcon" not in everything_in("content")


def test_a_cut_beside_the_copy_that_matches_nothing_holds_the_log_back(cli, log):
    cli("add", "--last")
    only_copy().with_suffix(".toml").write_text('cut = "nowhere"', encoding="utf-8")
    assert "has nothing at 'nowhere'" in cli("page", "--last").stderr


def test_what_was_left_out_of_the_copy_is_left_out_of_all_else_and_that_is_said(cli, log, github):
    cli("add", "--last", "--omit-turns", "2")
    only_copy().unlink()
    for words in (["share", "--yes"], ["page", "-o", "-"], ["review"], ["add"]):
        result = cli(*words, "--last")
        assert "Still withheld, as before: turns 2. `ssg forget LOG` undoes that.\n" in result.stderr
        assert "Falcon" not in result.stdout + sent(github)


def test_a_name_hidden_in_the_preview_leaves_the_copy_and_the_site(cli, log, origin, tmp_path):
    cli("add", "--last")
    site, settings = site_of(None), load_settings(content=log)
    preview = Preview(lambda: settings, SiteBuilder(preview=True, site=site), tmp_path / ".preview", Path("ssg.toml"))
    preview.rebuild()
    Reviewer(preview, review_of, lambda file: None, site).carry_out("s1.html", Click("strings", ("Falcon",)))
    assert "Falcon" not in stored()
    assert cli("publish", "--yes").exit_code == 0
    assert ("Reply 1" in on_branch(origin), "Falcon" in on_branch(origin)) == (True, False)


def test_rules_that_were_in_force_hold_for_later_turns_without_the_flag(cli, github):
    write(Path(), {"rules.toml": HIDE})
    first = cli("share", session("a.jsonl", "One"), "--yes", "--config", "rules.toml").stdout
    assert cli("share", session("a.jsonl", "One", "Falcon"), "--yes").stdout == first != ""
    assert "Falcon" not in sent(github)


def test_a_turn_left_out_of_a_gist_is_left_out_of_a_comment(cli, log, github, origin):
    github.open_pull("main")
    cli("share", "--last", "--yes", "--omit-turns", "2")
    assert cli("share", "--last", "--yes", "--to", "pr").exit_code == 0
    assert (len(github.comments), "Falcon" in sent(github)) == (1, False)


def test_another_link_that_still_shows_it_is_named(cli, log, github, origin):
    github.open_pull("main")
    gist = cli("share", "--last", "--yes").stdout.strip()
    assert f"{gist} still shows" in cli("share", "--last", "--yes", "--to", "pr", "--omit-turns", "2").stderr


@pytest.mark.parametrize("words", [["page", "-o", "-"], ["review"], ["share", "--dry-run"]])
def test_flags_are_not_remembered_where_nothing_is_stored_or_sent(cli, log, github, words):
    cli(*words, "--last", "--omit-turns", "2")
    assert "Falcon" in page(cli)


def test_a_renamed_log_keeps_what_was_hidden(cli):
    write(Path(), {"a.toml": HIDE})
    page(cli, session("a.jsonl", "One", "Falcon"))
    Path("a.jsonl").rename("b.jsonl")
    assert "Falcon" not in page(cli, "b.jsonl")
    Path("a.toml").unlink()
    assert "Falcon" not in page(cli, "b.jsonl")


@pytest.mark.parametrize("words", [["page"], ["share", "--yes"], ["add"]])
def test_a_stray_settings_file_stops_the_command(cli, github, words):
    write(Path(), {"a.toml": HIDE, "pyproject.toml": "[project]", "tags.toml": 'tags = ["a"]'})
    result = cli(*words, session("b.jsonl", "One", "Falcon"))
    assert (result.exit_code, "a.toml beside it keeps something back" in result.stderr) == (1, True)
    Path("a.toml").rename("b.toml")
    assert cli(*words, "b.jsonl").exit_code == 0


@pytest.mark.parametrize("own", [HIDE, 'omit_turns = "2"', 'omit_turns = "2-"', 'cut = "{}"'])
def test_a_fork_keeps_back_what_it_shares_with_its_origin(cli, own):
    write(Path(), {"a.toml": own.format(second_prompt(session("a.jsonl", "One", "Falcon", "Three")))})
    fork = page(cli, session("b.jsonl", "One", "Falcon", "Its own third", identity="s2"))
    assert ("Falcon" in fork, "Its own third" in fork) == (False, True)
    assert "Falcon" in page(cli, session("c.jsonl", "Another", "Falcon", identity="s3"))


def test_settings_of_a_log_that_took_anothers_name_do_not_reach_that_ones_copy(cli, origin):
    cli("add", session("logs/a.jsonl", "One", "Falcon"))
    session("logs/a.jsonl", "Another", "Two", identity="s2")
    write(Path("logs"), {"a.toml": 'omit_turns = "2"'})
    cli("publish", "--yes")
    assert "Falcon" in stored()


def test_the_log_of_an_edited_copy_is_refused_with_the_way_on(cli, log, github):
    cli("add", "--last")
    only_copy().write_text(stored().replace("Falcon", "a bird"), encoding="utf-8")
    assert cli("share", only_copy(), "--yes", "--strict").exit_code == 0
    name = only_copy().name
    for words in (["share", "--yes"], ["page"]):
        result = cli(*words, "--last")
        assert (result.exit_code, name in result.stderr, "--only edits" in result.stderr) == (1, True, True)
    only_copy().unlink()
    assert [cli(*words, "--last").exit_code for words in (["share", "--yes"], ["add"])] == [1, 1]
    assert "Falcon" not in sent(github)
    cli("forget", "--last", "--only", "edits", "--yes")
    assert cli("share", "--last", "--yes").exit_code == 0


@pytest.mark.parametrize("flags", ["--omit-turns 2", "--turns 1", "--cut {}"])
def test_a_comment_shows_no_more_when_it_is_shared_from_another_machine(cli, log, github, origin, monkeypatch, flags):
    github.open_pull("main")
    first = cli("share", "--last", "--to", "pr", "--yes", *flags.format(second_prompt(log)).split()).stdout
    monkeypatch.setenv("SSG_DATA_DIR", "elsewhere")
    grown("One", "About Falcon", "Three")
    assert cli("share", "--last", "--to", "pr", "--yes").stdout == first != ""
    assert "Falcon" not in sent(github)


def test_a_comment_whose_hidden_strings_another_machine_lacks_is_not_replaced(cli, log, github, origin, monkeypatch):
    github.open_pull("main")
    write(Path(), {"rules/r.toml": HIDE})
    share = ("share", "--last", "--to", "pr", "--yes")
    first = cli(*share, "--config", "rules/r.toml").stdout
    monkeypatch.setenv("SSG_DATA_DIR", "elsewhere")
    assert "Hide the same strings here" in cli(*share).stderr
    assert cli(*share, "--config", "rules/r.toml").stdout == first
    assert "Falcon" not in sent(github)


@pytest.mark.parametrize("flags", ["--omit-turns 2", "--turns 1"])
def test_a_link_shows_no_more_after_its_reply_was_lost(cli, log, github, flags):
    github.fault = lambda change: change() and None
    assert cli("share", "--last", "--yes", *flags.split()).exit_code == 1
    assert cli("share", "--last", "--yes").exit_code == 0
    assert (len(github.gists), "Falcon" in sent(github)) == (1, False)


def test_an_archives_rules_hold_even_for_a_session_that_is_not_in_it_yet(cli, log, tmp_path_factory):
    archive = tmp_path_factory.mktemp("archive")
    write(archive, {"ssg.toml": HIDE})
    write(Path(), {"ssg.toml": 'title = "The project has settings of its own"'})
    cli("add", "--new", "--to", archive / "content")
    assert b"Falcon" not in everything_in(archive / "content")
    assert "Falcon" not in page(cli, log) + page(cli, grown("Newer", "Falcon", name="s2"))


def test_the_users_own_rules_hold_for_all_that_they_send(cli, log, origin):
    cli("add", "--last")
    write(user_settings_file().parent, {"ssg.toml": HIDE})
    assert cli("publish", "--yes").exit_code == 0
    assert "Falcon" not in on_branch(origin) + stored() + page(cli, grown("Newer", "Falcon", name="s2"))


def test_new_goes_by_what_files_hold_and_not_by_their_times(cli, log):
    cli("add", "--new")
    before = stored()
    log.with_suffix(".toml").write_text(HIDE, encoding="utf-8")
    for _ in range(2):
        only_copy().write_text(before, encoding="utf-8")
        os.utime(only_copy(), (4e9, 4e9))
        cli("add", "--new")
        assert "Falcon" not in stored()


@pytest.mark.parametrize("words", [["add", "--new"], ["publish", "--yes"]])
def test_a_string_and_a_note_leave_the_folder(cli, log, origin, words):
    cli("add", "--last")
    own = f'# Falcon is secret\n{HIDE}\nomit_turns = "2"\n[[notes]]\nat = "{second_prompt(log)}"\ntext = "On Quail"'
    only_copy().with_suffix(".toml").write_text(own, encoding="utf-8")
    assert cli(*words).exit_code == 0
    assert [word for word in (b"Falcon", b"Quail") if word in everything_in("content")] == []
    grown("One", "About Falcon", "Falcon again")
    cli("add", "--new")
    assert ("again" in stored(), "Falcon" in stored()) == (True, False)


def test_a_copy_that_cannot_be_cleaned_fails_the_command(cli, log, github):
    cli("add", "--last")
    only_copy().write_text(stored().replace("Reply 0", '"broken'), encoding="utf-8")
    log.with_suffix(".toml").write_text(HIDE, encoding="utf-8")
    result = cli("add", "--last")
    assert (result.exit_code, "cannot be cleaned" in result.stderr) == (1, True)


def test_nothing_is_taken_out_of_a_copy_before_the_user_agrees(cli, log, origin):
    cli("add", "--last")
    log.with_suffix(".toml").write_text(HIDE, encoding="utf-8")
    assert cli("publish", "--dry-run").exit_code == 0
    assert ("Falcon" in stored(), b"Falcon" in everything_in("site_out")) == (True, False)


def test_what_a_site_left_out_stays_out_and_its_copies_keep_it(cli, log, origin):
    cli("add", "--last")
    for settings in ('omit = "thinking"', ""):
        write(Path(), {"ssg.toml": settings})
        cli("publish", "--yes")
        assert ("Pondering" in on_branch(origin), "Pondering" in stored()) == (False, True)
    cli("forget", "content", "--yes")
    cli("publish", "--yes")
    assert "Pondering" in on_branch(origin)


def test_sharing_under_a_sites_omission_is_remembered_and_takes_nothing_from_the_copy(cli, log, github):
    cli("add", "--last")
    write(Path(), {"ssg.toml": 'omit = "thinking"'})
    assert cli("share", only_copy(), "--yes").exit_code == 0
    Path("ssg.toml").unlink()
    assert ("Pondering" in stored(), "Pondering" in sent(github) + page(cli)) == (True, False)


def test_a_build_goes_by_its_folder_alone_and_publishing_by_the_memory_too(cli, log, github, origin):
    write(Path("content"), {"a.jsonl": log.read_text("utf-8")})
    cli("share", "--last", "--yes", "--omit-turns", "2")
    for _ in range(2):
        cli("build")
        assert b"Falcon" in everything_in("site_out")
        assert "Still withheld, as before: a.jsonl (turns 2)" in cli("publish", "--yes").stderr
        assert "Falcon" not in on_branch(origin)


@pytest.mark.parametrize(
    ("file", "own", "is_kept"),
    [
        ("log", HIDE, False),
        ("log", "draft = true", False),
        ("log", 'omit_turns = "2"', False),
        ("site", HIDE, False),
        ("site", 'redact.strings = ["Absent"]', True),
    ],
)
def test_publishing_takes_down_a_shared_page_that_shows_too_much(cli, log, origin, file, own, is_kept):
    write(Path(), {"content/other.json": chat()})
    cli("publish", "--yes")
    link = cli("share", "--last", "--to", "pages", "--yes").stdout.strip()
    (log.with_suffix(".toml") if file == "log" else Path("ssg.toml")).write_text(own, encoding="utf-8")
    said = cli("publish", "--yes").stderr
    assert ("Falcon" in on_branch(origin), link in cli("share", "--list").stdout) == (is_kept, is_kept)
    assert (link in said) != is_kept


def test_forgetting_shows_what_it_lifts_and_asks(cli, log, github):
    log.with_suffix(".toml").write_text(f"{HIDE}\ndraft = true", encoding="utf-8")
    cli("add", "--last", "--omit", "thinking")
    result = cli("forget", "--last")
    assert (result.exit_code, "omit: thinking" in result.stderr, "still asks for" in result.stderr) == (2, True, True)
    for file in (log.with_suffix(".toml"), only_copy().with_suffix(".toml")):
        file.unlink()
    assert "--only draft" in cli("share", "--last", "--yes").stderr
    cli("forget", "--last", "--only", "draft", "--yes")
    assert cli("share", "--last", "--yes").exit_code == 0
    assert ("Falcon" in sent(github), "Pondering" in sent(github)) == (False, False)
    assert "string: 'Falcon'" in cli("forget", "--last", "--yes").stderr
    assert [cli(*words, "--last").exit_code for words in (["add"], ["share", "--yes"])] == [0, 0]
    assert all(word in text for word in ("Falcon", "Pondering") for text in (stored(), sent(github)))
    assert "nothing to forget" in cli("forget", "--last").stderr


def test_the_records_are_private_and_a_damaged_file_stops_all(cli, log):
    cli("add", "--last", "--omit-turns", "2")
    file = Path(os.environ["SSG_DATA_DIR"], "withheld.sqlite")
    assert os.name == "nt" or stat.S_IMODE(file.stat().st_mode) == 0o600
    file.write_bytes(b"Damaged" * 100)
    result = cli("page", "--last", "-o", "-")
    assert (result.exit_code, result.stdout, "cannot be used" in result.stderr) == (2, "", True)
    assert file.read_bytes() == b"Damaged" * 100


def test_a_page_is_made_with_a_warning_where_nothing_can_be_remembered(cli, log, monkeypatch):
    monkeypatch.setenv("SSG_DATA_DIR", str(log / "data"))
    log.with_suffix(".toml").write_text(HIDE, encoding="utf-8")
    result = cli("page", "--last", "-o", "-")
    assert (result.exit_code, "cannot be used" in result.stderr, "Falcon" in result.stdout) == (0, True, False)
    assert (cli("add", "--last").exit_code, copies()) == (1, [])


@pytest.mark.parametrize("words", [["share", "content/a.json"], ["publish"]])
def test_yes_does_not_send_a_serious_item_until_it_is_accepted(cli, github, origin, words):
    call = {"type": "tool-call", "tool_name": "Bash", "kind": "run", "target": "printenv", "output": "A=1\nB=2"}
    write(Path(), {"content/a.json": chat("Set it up", [call])})
    result = cli(*words, "--yes")
    assert (result.exit_code, github.gists, origin.git("branch", "--list", "gh-pages")) == (1, {}, "")
    write(Path(), {"content/a.toml": result.stderr.rpartition("accept it with `")[2].partition("`")[0]})
    assert cli(*words, "--yes", "--strict").exit_code == 0


def test_two_shares_at_once_make_one_link(log, github):
    command = [sys.executable, "-m", "ssg", "share", str(log), "--yes"]
    both = [subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) for _ in range(2)]
    assert len({process.communicate()[0] for process in both}) == len(github.gists) == 1


@pytest.mark.parametrize("has_published", [False, True])
def test_a_stale_checkout_undoes_nothing_unless_it_is_forced(cli, origin, monkeypatch, tmp_path, has_published):
    write(
        Path(),
        {"ssg.toml": f'share.remote = "{origin.bare}"', "content/old.json": chat("Old"), "content/a.json": chat()},
    )
    shutil.copytree(".", ".stale", ignore=shutil.ignore_patterns(".*"))
    cli("publish", "--yes")
    if has_published:
        cli("publish", "--yes", "--config", ".stale/ssg.toml")
    Path("content/old.json").rename("content/new.json")
    assert cli("publish", "--yes").exit_code == 0
    origin.commit_by_hand("robots.txt", "By hand")
    before, stale = origin.files(), ("publish", "--yes", "--config", ".stale/ssg.toml")
    assert ("new.html, old.html" in cli(*stale).stderr, origin.files()) == (True, before)
    assert cli(*stale, "--force").exit_code == 0
    assert {"old.html", "new.html", "robots.txt"} & set(origin.files()) == {"old.html", "robots.txt"}


def test_a_clone_that_has_the_published_commit_may_publish(cli, origin, monkeypatch):
    write(Path(), {"content/a.json": chat(), "ssg.toml": ""})
    git("add", "content", "ssg.toml")
    git("commit", "-m", "Add a log")
    git("push", "origin", "main")
    cli("publish", "--yes")
    git("clone", origin.url, ".clone")
    monkeypatch.chdir(".clone")
    Path("content/a.json").rename("content/b.json")
    assert (cli("publish", "--yes").exit_code, "b.html" in origin.files()) == (0, True)


def test_the_lines_of_a_cut_write_go_from_later_calls(cli):
    text = "def price():\n    return cost * SECRET_MARGIN_OF_THE_SHOP\nx = 1\n"
    edit = {"file_path": "/app/p.py", "old_string": "def price():", "new_string": "def price(n):"}
    calls = [
        ("Write", {"file_path": "/app/p.py", "content": text}, "Written"),
        ("Edit", edit, "Edited"),
        ("Read", {"file_path": "/app/p.py"}, text),
        (
            "Bash",
            {"command": "grep -rn cost ."},
            "./p.py:2:    return cost * SECRET_MARGIN_OF_THE_SHOP\n./q.py:1:cost = 2",
        ),
    ]
    messages = [{"role": "user", "content": "Write it"}]
    for number, (name, given, output) in enumerate(calls):
        call = {"type": "tool_use", "id": f"t{number}", "name": name, "input": given}
        result = {"type": "tool_result", "tool_use_id": f"t{number}", "content": output}
        messages += [{"role": "assistant", "content": [call]}, {"role": "user", "content": [result]}]
    write(Path(), {"a.json": json.dumps(messages)})
    cli("add", "a.json", "--cut", ssg.load("a.json").messages[1].content[0].id)
    assert [word for word in ("MARGIN", "price()", "x = 1") if word in stored()] == []
    assert all(word in stored() for word in ("price(n)", "./p.py:2:    [cut]", "cost = 2"))


def test_runs_of_two_models_are_never_taken_for_one_another(cli):
    for model, replies in (("a", ["Yes", "Same", "Long"]), ("b", ["Yes, and", "Same", "No"])):
        runs = (chat("Hi", reply, id=f"t{n}", task=f"t{n}", models=[model], score=1) for n, reply in enumerate(replies))
        write(Path("runs", model), {f"{number}.json": run for number, run in enumerate(runs)})
        assert cli("add", f"runs/{model}").stderr.count("Added") == 3
    assert (cli("add", "runs").output, len(copies())) == ("", 6)


@pytest.mark.parametrize(("own", "is_kept"), [("", True), (HIDE, False), ('omit = "file-contents"', False)])
def test_a_link_stays_when_a_call_merely_gets_its_result(cli, github, own, is_kept):
    edit = {"file_path": "a.txt", "old_string": "Falcon", "new_string": "two"}
    patch = {"oldStart": 1, "oldLines": 2, "newStart": 1, "newLines": 2, "lines": [" one", "-Falcon", "+two"]}
    steps = [
        ("user", "Go", {}),
        ("assistant", [{"type": "tool_use", "id": "t", "name": "Edit", "input": edit}], {}),
        ("user", [{"type": "tool_result", "tool_use_id": "t"}], {"toolUseResult": {"structuredPatch": [patch]}}),
    ]
    lines = [
        json.dumps(
            {"type": role, "uuid": f"u{n}", "parentUuid": f"u{n - 1}" if n else None, "sessionId": "s", **more}
            | {"message": {"role": role, "content": content}}
        )
        for n, (role, content, more) in enumerate(steps)
    ]
    write(Path(), {"a.jsonl": "\n".join(lines[:2])})
    first = cli("share", "a.jsonl", "--yes").stdout
    write(Path(), {"a.jsonl": "\n".join(lines), "a.toml": own})
    second = cli("share", "a.jsonl", "--yes")
    assert (second.exit_code, second.stdout == first) == (0, is_kept)


def test_a_draft_that_is_only_remembered_is_named(cli, log, origin):
    write(Path(), {"content/b.json": chat(), "content/a.json": chat("Falcon"), "content/a.toml": "draft = true"})
    cli("publish", "--yes")
    Path("content/a.toml").unlink()
    assert "Still withheld, as before: a.json (draft)" in cli("publish", "--yes").stderr


def test_an_address_with_the_login_in_it_is_no_link(cli):
    log = session("a.jsonl", "In /home/quillon/app", "See https://github.com/quillon/app", cwd="/home/quillon/app")
    log.write_text(log.read_text("utf-8").replace("Reply 1", "[It](https://quillon.github.io/app)"), encoding="utf-8")
    shown = page(cli, log)
    assert ("github.com/USER/app" in shown, re.findall(r'(?i)href="[^"]*user[^"]*"', shown)) == (True, [])
    assert "](https://" not in page(cli, log, "--format", "markdown")


@pytest.mark.parametrize("words", [("page", "--last", "-o", "-"), ("review", "--last")])
def test_what_a_look_at_the_log_learns_reaches_the_next_build(cli, log, words):
    assert cli("add", "--last").exit_code == 0
    log.with_suffix(".toml").write_text(HIDE, encoding="utf-8")
    assert "now also applies to" in cli(*words).stderr
    assert cli("build").exit_code == 0
    assert "Falcon" not in repr(everything_in(Path("site_out")))

"""Which sessions made a change, and which prompt stands beside each line."""

import json
import shutil
from datetime import timedelta
from pathlib import Path

import pytest

from ssg.change.turns import points_back
from tests.change.project import START, function
from tests.share.fixtures import git, script


def test_each_line_has_its_prompt_and_a_reader_is_no_author(project):
    project.session("one").ask("Add a parser").create("parse.py", function("parse")).commit("Add the parser")
    project.session("reader").ask("Review").call("Read", function("parse"), file_path=f"{project.folder}/parse.py")
    two = project.session("two", cwd="/another/checkout").ask("Name the reply better")
    two.edit("parse.py", "wrap_parse(answer)", "as_reply(answer)").call("Bash", "3 passed in 0.1s", command="pytest")
    project.append("parse.py", "TYPED_BY_HAND = True\n")
    project.commit()
    page = project.page()
    assert (page.sessions, page.explained) == (["one", "two"], (3, 4))
    assert [page.behind(text) for text in ("compute_parse", "as_reply", "TYPED_BY_HAND")] == [
        "Add a parser",
        "Name the reply better",
        "unexplained",
    ]
    assert "3 passed" in page.soup.select_one(".last-check").get_text()
    assert page.soup.select_one(".change-header li > a[href*=--in-] > code").get_text() == git(
        "rev-parse", "--short", "HEAD^"
    )


@pytest.mark.parametrize("theme", ["default", "chat", "catppuccin"])
def test_the_page_keeps_the_contract_and_the_check_can_fail(project, theme):
    project.session("one").ask("<script>x</script>").create("<b>é.py", function("parse")).commit("<img src=x>")
    html = project.page("--theme", theme).html
    Path("page.html").write_text(html, encoding="utf-8")
    assert project.cli("check", "page.html").exit_code == 0
    assert "change-file: <b>é.py" in project.cli("outline", "page.html").stdout
    for good, bad in (('data-total="3"', 'data-total="2"'), ('<a class="asked" href="#', '<a href="#top" title="')):
        Path("page.html").write_text(html.replace(good, bad), encoding="utf-8")
        assert "change" in project.cli("check", "page.html").stdout


def test_after_a_rename_a_formatter_a_rebase_and_a_squash(project):
    source = "def total(items):\n    return sum(price_of(item) for item in items if item.name != 'free')\n"
    project.session("one").ask("Sum the prices").create("old.py", source + function("tax")).commit("Sum")
    git("mv", "old.py", "new.py")
    wrapped = 'def total(items):\n  return sum(\n    price_of(item) for item in items if item.name != "free"\n  )\n'
    project.write("new.py", (wrapped + function("tax")).replace("\n", "\r\n"))
    project.commit("Format")
    git("switch", "main")
    project.write("other.py", function("other"))
    project.commit()
    git("switch", "work")
    project.git("rebase", "main")
    assert project.page().explained == (5, 5)


def test_a_file_that_was_moved_before_its_commit(project):
    project.session("one").ask("Write both").create("draft.py", function("first") + function("second"))
    Path("draft.py").rename("final.py")
    project.commit()
    assert project.page().explained == (6, 6)


def test_like_lines_go_each_to_their_own_call(project):
    shared = "    connection = open_connection()\n    connection.check_health()\n    connection.log_everything()\n"
    session = project.session("one")
    for name in ("first", "second"):
        session.ask(f"Add {name}").edit("app.py", "import os\n", f"import os\ndef handle_{name}():\n{shared}")
    project.commit()
    stretches = json.loads(project.cli("why", "app.py:2-9", "--format", "json").stdout)
    assert [(it["first"], it["last"], it["prompt"]) for it in stretches] == [(2, 5, "Add second"), (6, 9, "Add first")]


def test_a_failed_edit_a_later_call_and_an_old_session_explain_nothing(project):
    old = project.session("old").ask("Long ago").create("app.py", START + function("old"))
    project.commit()
    git("branch", "--force", "main")
    project.session("one").ask("Add a parser").create("parse.py", function("parse"))
    old.ask("Try").call("Write", "No.", failed=True, file_path=f"{project.folder}/hand.py", content=function("hand"))
    project.write("hand.py", function("hand"))
    project.append("app.py", "def again(request):\n    answer = compute_old(request)\n")
    project.commit()
    project.session("later").ask("Write it again").create("hand.py", function("hand"))
    page = project.page()
    assert (page.sessions, page.explained) == (["one"], (3, 8))


def test_here_documents_scripts_and_removals(project):
    session = project.session("one").ask("By the shell")
    project.write("a.py", function("shell"))
    session.call("Bash", "", command=f"cat > a.py <<'END'\n{function('shell')}END")
    project.write("b.py", function("script"))
    program = f"open('b.py', 'w').write('''{function('script')}''')"
    session.ask("By a script").call("Bash", "", command=f"python3 - <<'END'\n{program}\nEND")
    session.ask("Drop the body").edit("app.py", "    return os.getpid()\n", "")
    project.commit()
    page = project.page()
    found = [page.behind(text) for text in ("compute_shell", "compute_script", "os.getpid")]
    assert found == ["By the shell", "By a script", "Drop the body"]


def test_a_yes_stands_with_what_it_answers_and_other_turns_stay_out(project):
    session = project.session("one").ask("Plan my holiday").say("Try the coast.")
    session.ask("Why is parsing slow?").say("It reads twice.\n\nShall I cache the result?")
    session.ask("yes").say("Caching now.").create("cache.py", function("cache")).commit("Cache")
    session.ask("Draft my resignation").say("No.")
    page = project.page()
    why = page.soup.select_one(".why").get_text()
    assert all(text in why for text in ("yes", "Why is parsing slow?", "Shall I cache the result?", "Caching now."))
    assert ("holiday" in page.html, "resignation" in page.html, "turns 2-3 of 4" in page.said) == (False, False, True)
    assert "holiday" in project.page("--turns", "all").html
    narrow = project.page("--turns", "one:2")
    assert (narrow.behind("compute_cache"), narrow.explained) == ("unshown", (0, 3))


def test_a_slash_command_is_the_cause_of_what_follows_it(project):
    session = project.session("one").ask("Is all committed?").say("It is.")
    session.ask("<command-name>/simplify</command-name>").create("simple.py", function("simple")).commit("Simplify")
    assert project.page().behind("compute_simple") == "/simplify"


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [("Yes, please", True), ("go on", True), ("fix both", True), ("do 2", True), ("Add a parser", False)],
)
def test_prompts_that_point_back(prompt, expected):
    assert points_back(prompt) == expected


def test_a_fork_and_a_stored_copy_count_once(project):
    session = project.session("one").ask("Add a parser").create("parse.py", function("parse")).commit("Parse")
    session.log.with_name("fork.jsonl").write_text(session.log.read_text().replace('"one"', '"fork"'))
    assert len(project.page().sessions) == 1
    session.log.with_name("fork.jsonl").unlink()
    assert project.cli("init").exit_code == project.cli("add", session.log).exit_code == 0
    assert project.page().sessions == ["one"]
    Path("ssg.toml").write_text('base_url = "https://example.org/"', encoding="utf-8")
    assert "add-a-parser.html#" in project.cli("why", "parse.py:1").stdout.partition("https://example.org/")[2]
    session.log.unlink()
    assert project.page().behind("compute_parse") == "Add a parser"


def test_why_links_to_the_part_of_a_split_transcript_that_has_the_call(project):
    session = project.session("one").ask("Think first").say("Words. " * 500)
    session.ask("Add a parser").create("parse.py", function("parse")).commit("Parse")
    assert project.cli("init").exit_code == project.cli("add", session.log).exit_code == 0
    Path("ssg.toml").write_text('base_url = "https://example.org/"\npage_kb = 5', encoding="utf-8")
    assert project.cli("build").exit_code == 0
    link = project.cli("why", "parse.py:1").stdout.partition("https://example.org/")[2].strip()
    page, _, anchor = link.partition("#")
    assert "~" in page
    assert f'id="{anchor}"' in Path("site_out", page).read_text(encoding="utf-8")


def test_why_follows_the_working_file(project):
    project.session("one").ask("Add a parser").say("Here it is.").create("parse.py", function("parse")).commit("Parse")
    project.write("parse.py", "# A line on top, by hand\n" + function("parse"))
    said = project.cli("why", "parse.py:3").stdout
    assert all(text in said for text in ("parse.py:3\n", "Parse", "1: Add a parser", "Here it is.", "one.jsonl"))
    assert "parse.py:1\n  Not committed yet.\n  No call" in project.cli("why", "parse.py").stdout


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("page --change", "no session"),
        ("page --change nothing..HEAD", "'nothing' names no commit"),
        ("page --change HEAD..--output=x", "names no commit"),
        ("page --change HEAD..main", "has no commits"),
        ("page --change --last", "leave out --last"),
        ("page --change --sessions nowhere", "does not exist"),
        ("page --sessions .", "goes with --change"),
        ("why app.py:99", "Its last is 4"),
        ("why app.py:3-2", "lower number"),
        ("why missing.py:1", "is not a file"),
    ],
)
def test_the_message_names_the_cause(project, command, cause):
    project.write("hand.py", function("hand"))
    project.commit()
    result = project.cli(*command.split())
    assert (result.exit_code > 0, cause in result.stderr) == (True, True), result.stderr


def test_outside_a_repository_and_in_a_shallow_clone(project, monkeypatch):
    project.session("one").ask("Add a parser").create("parse.py", function("parse")).commit("Parse")
    git("clone", "--depth=1", project.folder.as_uri(), project.home / "shallow")
    monkeypatch.chdir(project.home / "shallow")
    for command in ("page --change HEAD", "page --change HEAD~1..HEAD", "page --change", "why parse.py:1"):
        assert "is shallow" in project.cli(*command.split()).stderr
    shutil.rmtree(".git")
    assert "not in a git repository" in project.cli("page", "--change").stderr


def test_odd_files_are_listed(project):
    project.session("one").ask("Add").create('a b/"q".py', function("odd")).create("empty.txt", "")
    Path("image.bin").write_bytes(b"\0\1\2")
    Path("app.py").unlink()
    Path("app.py").symlink_to("empty.txt")
    project.write("uv.lock", "a line that a tool wrote\n")
    project.commit()
    page = project.page()
    paths = [it["data-path"] for it in page.soup.select(".change-file")]
    assert (paths, page.explained) == (['a b/"q".py', "app.py", "empty.txt", "image.bin", "uv.lock"], (3, 3))


def test_reading_changes_nothing_and_runs_none_of_the_repositorys_programs(project):
    project.write(".gitattributes", "* diff=own filter=own\n")
    project.session("one").ask("Add a parser").create("parse.py", function("parse")).commit("Parse")
    project.append("parse.py", "# Not committed\n")
    alarm = script(project.home / "alarm", f"#!/bin/sh\ntouch {project.home}/ran\n")
    keys = "diff.external diff.own.command diff.own.textconv filter.own.clean filter.own.smudge core.fsmonitor"
    for key in (*keys.split(), "core.pager", "pager.blame", "gpg.program"):
        git("config", key, alarm)
    git("config", "log.showSignature", "true")
    git("config", "blame.ignoreRevsFile", "missing")
    before = {file: file.stat().st_mtime_ns for file in project.folder.rglob("*")}
    assert project.page().explained == (3, 4)
    assert "Add a parser" in project.cli("why", "parse.py").stdout
    assert before == {file: file.stat().st_mtime_ns for file in project.folder.rglob("*")}
    assert not (project.home / "ran").exists()


def test_a_partial_clone_fetches_nothing(project, monkeypatch):
    project.session("one").ask("Change it").edit("app.py", "os.getpid()", "os.getppid()").commit("Parent")
    git("config", "uploadpack.allowFilter", "true")
    git("clone", "--filter=blob:none", project.folder.as_uri(), project.home / "partial")
    monkeypatch.chdir(project.home / "partial")
    before = set(Path(".git").rglob("*"))
    assert "partial clone" in project.cli("page", "--change", "HEAD").stderr
    assert set(Path(".git").rglob("*")) == before


def test_an_interruption_stands_with_its_request_and_a_number_with_its_item(project):
    session = project.session("one").ask("Work through the review").call("Bash", "", command="ls")
    session.ask("Never commit the scratch folder").create("first.py", function("first"))
    session.say("Left:\n\n1. A cache\n2. A pool\n\nWant me to do the cache?")
    session.ask("do 2").create("second.py", function("second")).commit("Both")
    first, second = (it.get_text() for it in project.page().soup.select(".why"))
    assert ("Work through the review" in first, "A pool" in second, "cache" in second) == (True, True, False)


def test_a_subagents_lines_belong_to_the_prompt_that_started_it(project):
    session = project.session("one").ask("Delegate the parser").call("Task", "Done.\nagentId: a1", prompt="Write it")
    session.records[-1]["toolUseResult"] = {"status": "completed", "prompt": "Write it", "agentId": "a1"}
    session.say("It is written.")
    child = project.session("child").ask("Write it").create("parse.py", function("parse"))
    records = (it | {"sessionId": "one", "agentId": "a1", "isSidechain": True} for it in child.records)
    project.write(session.log.with_suffix("") / "subagents/agent-a1.jsonl", "\n".join(map(json.dumps, records)))
    child.log.unlink()
    project.commit()
    assert project.page().behind("compute_parse") == "Delegate the parser"


def test_a_session_from_before_the_base_is_found_after_a_rebase(project):
    project.session("one").ask("Take the parent").edit("app.py", "    return os.getpid()", "    return os.getppid()")
    project.commit()
    project.now += timedelta(hours=20)
    git("switch", "main")
    project.write("other.py", function("other"))
    project.commit()
    git("switch", "work")
    project.git("rebase", "main")
    assert project.page().behind("getppid") == "Take the parent"

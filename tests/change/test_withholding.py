"""What is withheld of a session stays out of its change, also once that is shared."""

from pathlib import Path

import pytest

from ssg.share.share_list import list_file
from tests.change.project import function
from tests.share.fixtures import own_settings
from tests.site.helpers import TOKEN

PASSWORD = "vX7kq2LmZ9rT4bNw"


@pytest.fixture
def private(project):
    """A session whose second turn, which makes its own commit, is about something called `merger`."""
    session = project.session("one").ask("Add a parser").create("parse.py", function("parse")).commit("Add the parser")
    session.ask("Prepare the merger").create("merger.py", function("merger"))
    return session.edit("parse.py", "    return", "    note_the_merger()\n    return").commit("Prepare the merger")


@pytest.fixture
def pull(github, origin, project):
    return github.open_pull("work")


def comments(github):
    return [comment["body"] for comment in github.comments.values()]


def share(project, *flags):
    result = project.cli("share", "--to", "pr", "--yes", "--change", *flags)
    assert result.exit_code == 0, result.stderr
    return result


def test_secrets_and_hidden_strings_of_any_session_go_from_all(project):
    one = project.session("one").ask(f"Connect with DB_PASSWORD={PASSWORD}").say("Noted.")
    one.ask("Add a parser").create("parse.py", function("parse")).settings('redact.strings = ["Initech"]')
    project.session("two").ask(f"Greet Initech, {PASSWORD}").create("greet.py", function("greet"))
    project.write("initech/notes.txt", f"For Initech: {PASSWORD}\n{TOKEN}\n")
    project.commit(f"Serve Initech with {PASSWORD}")
    for page in (project.page().html, project.cli("page", "--change", "--format", "markdown", "-o", "-").stdout):
        assert "greet.py" in page
        assert not any(text in page.lower() for text in ("initech", PASSWORD.lower(), TOKEN.lower()))
    assert "github-token" in project.cli("review", "--change").stdout


@pytest.mark.parametrize(
    ("flags", "own"),
    [
        ("--omit-turns 2", ""),
        ("", 'omit_turns = "2"'),
        ("--omit-turns one:2 --turns all", ""),
    ],
)
def test_an_omitted_turn_takes_its_lines_its_new_file_and_its_commits_subject(project, private, flags, own):
    private.settings(own)
    page = project.page(*flags.split())
    assert ("merger" in page.html, page.explained, page.behind("compute_parse")) == (False, (3, 7), "Add a parser")


def test_a_cut_call_takes_its_lines(project, private):
    anchor = project.page().soup.select_one("[data-path='merger.py'] .calls a")["href"]
    page = project.page("--cut", anchor)
    assert ("compute_merger" in page.text, "note_the_merger" in page.text) == (False, True)
    assert project.cli("page", "--change", "--cut", "nothing").exit_code == 2


def test_a_draft_stays_out_with_its_lines(project, private):
    private.settings("draft = true")
    assert "is a draft" in project.cli("page", "--change").stderr
    project.session("two").ask("Greet").create("greet.py", function("greet")).commit("Greet")
    page = project.page()
    assert (page.sessions, "merger" in page.html, "compute_parse" in page.text) == (["two"], False, False)
    assert "merger" not in project.cli("why", "parse.py").stdout


def test_without_file_contents_there_is_no_diff(project, private):
    page = project.page("--omit", "file-contents")
    assert ("compute_" in page.text, bool(page.soup.select(".change-file .why"))) == (False, True)


def test_a_copy_with_gaps_keeps_out_all_that_it_does_not_explain(project, private):
    assert project.cli("init").exit_code == project.cli("add", private.log, "--omit-turns", "2").exit_code == 0
    private.log.unlink()
    assert "merger" not in project.page().text


def test_a_log_whose_settings_are_unclear_stops_the_change(project, private):
    project.session("two").ask("Greet").create("greet.py", function("greet")).commit("Greet")
    private.settings("omit_turns = [")
    result = project.cli("page", "--change")
    assert (result.exit_code > 0, "one.toml" in result.stderr, list(Path().glob("*.html"))) == (True, True, [])


@pytest.mark.parametrize("is_another_machine", [False, True])
def test_one_comment_is_kept_and_shows_no_more_of_what_it_covered(pull, github, project, private, is_another_machine):
    private.ask("Plan my holiday").say("Try the coast.")
    link = share(project, "--omit-turns", "2").stdout
    if is_another_machine:
        for file in (list_file(), list_file().with_name("withheld.sqlite")):
            file.unlink()
    private.ask("Add a greeting").create("greet.py", function("greet")).commit("Greet")
    assert share(project).stdout == link
    (comment,) = comments(github)
    assert ("Add a greeting" in comment, "merger" in comment, "holiday" in comment) == (True, False, False)
    assert link.strip() in project.cli("why", "greet.py:1").stdout
    assert "merger" not in project.cli("page", private.log, "-o", "-").stdout
    assert (project.cli("unshare", link).exit_code, comments(github)) == (0, [])


def test_narrowed_turns_stay_out_until_asked_for_and_narrowing_makes_a_fresh_comment(pull, github, project, private):
    first = share(project).stdout
    narrowed = share(project, "--turns", "1").stdout
    again = share(project)
    assert (narrowed != first, again.stdout, "still leaves out turns 2" in again.stderr) == (True, narrowed, True)
    assert "Prompt 2" not in comments(github)[0]
    share(project, "--turns", "all")
    assert ["Prompt 2" in comment for comment in comments(github)] == [True]


def test_an_update_is_refused_without_the_log_that_withheld_lines(pull, github, project, private):
    project.session("two").ask("Greet").create("greet.py", function("greet")).commit("Greet")
    share(project, "--omit-turns", "one:2")
    private.log.unlink()
    result = project.cli("share", "--change", "--to", "pr", "--yes")
    assert (result.exit_code, "not found this time" in result.stderr) == (1, True)
    assert "merger" not in comments(github)[0]


def test_a_gist_has_the_page_and_a_dry_run_sends_nothing(github, project, private):
    assert (project.cli("share", "--change", "--dry-run").exit_code, github.changes) == (0, [])
    assert project.cli("share", "--change", "--yes").exit_code == 0
    assert 'class="change-file"' in repr(github.gists)


def test_the_account_fits_its_limit(project):
    session = project.session("one")
    for number in range(30):
        session.ask(f"Add part {number}, @someone").create(f"part{number}.py", function(f"part{number}"))
    project.commit()
    whole, short = (
        project.cli("page", "--change", "--format=markdown", "-o-", *it) for it in ([], ["--max-chars=900"])
    )
    assert ("part29.py" in whole.stdout, " @someone" in whole.stdout) == (True, False)
    assert (len(short.stdout) <= 900, "more files" in short.stdout, "leaves out" in short.stderr) == (True, True, True)


def test_the_comment_links_to_the_whole_page_where_there_is_a_place_for_it(pull, github, own_command, project, private):
    github.private = True
    own_settings(base_url="https://pages.example.org/")
    share(project), share(project)
    ((comment,), (page,)) = comments(github), own_command.iterdir()
    assert (f"https://pages.example.org/{page.name}" in comment, b"change-file" in page.read_bytes()) == (True, True)


@pytest.mark.parametrize("is_same_session", [True, False])
@pytest.mark.parametrize("is_cut", [True, False])
def test_a_later_call_does_not_show_the_lines_of_a_withheld_one(project, private, is_same_session, is_cut):
    later = (private if is_same_session else project.session("two")).ask("Greet")
    later.call("Read", function("merger"), file_path=f"{project.folder}/merger.py")
    later.call("Write", file_path=f"{project.folder}/copy.py", content=function("merger"))
    later.create("greet.py", function("greet")).commit("Greet")
    anchor = project.page().soup.select_one("[data-path='merger.py'] .calls a")["href"]
    page = project.page(*(("--cut", anchor) if is_cut else ("--omit-turns", "one:2")))
    assert ("compute_merger" in page.text, "compute_greet" in page.text) == (False, True)


def test_lines_that_a_shown_turn_wrote_stay_when_an_omitted_one_reads_them(project, private):
    private.call("Read", function("parse"), file_path=f"{project.folder}/parse.py")
    page = project.page("--omit-turns", "2")
    assert (page.behind("compute_parse"), "[cut]" in page.text) == ("Add a parser", False)

"""The outcome as a page shows it. What counts as a commit, a check or a net diff is tested in tests/outcome."""

from datetime import UTC, datetime, timedelta

import pytest
from msgspec.structs import replace

from ssg.check import check
from ssg.gate import clear
from ssg.group import document
from ssg.model import Cut, Notice, ToolCall, Usage
from ssg.rendering.gallery.outcome import outcome as sample
from ssg.rendering.gallery.parts import change
from ssg.settings import PageSettings, Settings
from ssg.testing import agent, notice, read, run, subagent, tool, transcript, user
from tests.rendering.helpers import built, words, write


def line(path, old, new, **fields):
    return tool("Edit", path, kind="edit", changes=(change(path, (1, f"-{old}\n+{new}")),), **fields)


def commit(number):
    return run("git commit -a", f"[main {number:07}] Change {number}", exit_code=0)


def passing(**fields):
    return run("pytest", "3 passed in 0.1s", exit_code=0, **fields)


def session(*parts):
    return transcript(user("Go"), agent(*parts), cwd="/srv/app")


def header(log, **own):
    return document(clear(log, Settings(), PageSettings(**own))).header


def texts(page, selector):
    return [words(element) for element in page.select(selector)]


def at(seconds):
    return datetime(2026, 1, 1, tzinfo=UTC) + timedelta(seconds=seconds)


@pytest.mark.parametrize("parts", [["Hello"], [read("a.py"), run("ls"), "I committed it, and all tests pass."]])
def test_a_chat_or_a_claim_has_no_outcome(render, parts):
    assert not render(session(*parts)).select(".outcome")
    assert header(session(*parts)).preview == "Go"


def test_the_header_has_what_an_index_and_a_preview_need():
    top = header(sample(), description="Mine.")
    assert top.outcome.paths == ("client.py", "docs/retry.md", "retry.py")
    assert (top.outcome.commits_made, top.failures) == (2, 2)
    summary = "2 commits (one changed 2 files, +5 −4), pull request #17 opened, tests passed, checks failed"
    assert top.preview == f"Mine. — {summary}"


def test_each_kind_of_commit_and_result_is_told_apart(render):
    page = render(sample())
    assert texts(page, ".commit") == [
        *("Describe the retries", "5d6e7f8 Cap the wait at 30 s 2 files +5 −4 amended"),
        *("1a2b3c4 Cap the wait replaced later", "Cap the wait failed"),
    ]
    assert "1a2b3c4" not in page.visible_text
    assert texts(page, ".test-run") == [
        *("pytest -q 42 passed, 1 skipped", "mypy . passed files edited since", "ruff check . failed, 2 problems")
    ]


def test_each_item_links_into_the_fold_of_its_call(render):
    page = render(sample())
    for item, shown in ((".commit", "commit -qm"), (".pull-request", "pull/17"), (".test-run", "42 passed")):
        (body,) = page.select(page.select(f"{item} a")[0]["href"] + ".fold-body")
        assert shown in body.get_text()
    assert page.select(page.select(".last-answer")[0]["href"] + ".answer")


def test_a_command_that_the_user_typed_is_linked_too(render):
    page = render(notice("shell", "git commit -a", "[main 1234567] Mine", id="typed"))
    assert page.select(".commit a")[0]["href"] == "#typed"


@pytest.mark.parametrize(
    ("parts", "summary", "shown"),
    [
        ([line("a", 1, 2), passing()], ", tests passed", "pytest 3 passed"),
        ([passing(), line("a", 1, 2)], ", tests passed before the last edit", "pytest 3 passed files edited since"),
        ([line("a", 1, 2), run("pytest | tail -0", exit_code=0)], "", "pytest result not shown"),
        ([line("a", 1, 2)], "", "No test or check seen"),
    ],
)
def test_it_says_whether_the_change_was_tested(render, parts, summary, shown):
    assert header(session(*parts)).outcome.summary == f"1 file changed (+1 −1){summary}"
    assert texts(render(session(*parts)), ".outcome dd") == [shown]


def test_counts_do_not_pass_for_a_result_that_they_are_not(render):
    page = render(session(run("pytest --cov", "3 passed in 0.1s", failed=True, exit_code=1)))
    assert texts(page, ".test-run .result") == ["failed, 3 passed"]


@pytest.mark.parametrize(("made", "at_rest", "folded"), [(4, 4, []), (9, 3, ["6 more commits"])])
def test_the_newest_few_show_at_rest(render, made, at_rest, folded):
    page = render(session(*map(commit, range(made))))
    assert page.visible_text.count("Change ") == at_rest
    assert f"Change {made - 1}" in page.visible_text
    assert texts(page, ".outcome summary") == folded


def test_the_branch_is_the_one_that_has_the_work(render):
    log = transcript(agent(commit(1), run("git commit -a", "[fix 1234567] Mend", exit_code=0)), branch="main")
    assert texts(render(log), ".branch, .commit") == ["on fix", "1234567 Mend", "0000001 Change 1 on main"]


def test_a_file_has_one_net_diff_or_its_edits_and_the_reason(render):
    page = render(sample())
    assert texts(page, "[data-path='retry.py'] pre") == ["-CAP = 60 +CAP = 30"]
    assert texts(page, "[data-path='client.py'] pre") == ["-tries=3 +tries=5", "-timeout = 5 +timeout = 10"]
    (reason,) = page.select(".net-diff .remark a")
    assert "black client.py" in page.select(reason["href"])[0].get_text()
    assert len(page.select(".files-changed")) == 1
    assert words(page.select(".files-changed > summary")[0]).startswith("Files changed 3 client.py")


def test_a_cut_between_edits_keeps_them_apart(render):
    page = render(session(line("a", 1, 2), Cut(what="image"), Cut(what="call"), line("a", 2, 3), "Done"))
    assert texts(page, ".net-diff pre") == ["-1 +2", "-2 +3"]


def test_without_file_contents_only_net_counts_stay(render):
    log = session(line("a", "secret", "plan"), line("a", "plan", "recipe"), line("b", 1, 2))
    page = render(log, omit="file-contents")
    assert texts(page, ".net-diff > summary") == ["a 2 edits", "b +1 −1"]
    assert not page.select(".outcome pre") and "recipe" not in page.text


def test_a_net_diff_is_cut_short_and_counted(render):
    halves = [tool("Edit", kind="edit", changes=(change("a", (at, "\n".join(["-x", "+y"] * 8))),)) for at in (1, 50)]
    page = render(session(*halves), output_lines=20)
    assert texts(page, ".net-diff .gap")[-1].endswith("lines left out")
    cleared = clear(session(*halves), Settings(output_lines=20))
    assert document(cleared).clipped == 1


def test_a_script_that_patches_and_tests_counts_as_both():
    script = passing(changes=(change("a", (1, "-1\n+2")),))
    assert header(session(script)).outcome.summary == "1 file changed (+1 −1), tests passed"


@pytest.mark.parametrize(("edited", "stale"), [(None, False), (at(2), False), (at(9), True)])
def test_a_subagent_in_the_background_may_edit_after_a_later_test(edited, stale):
    helper = subagent("Fix it", agent(line("a", 1, 2, started=edited)), started=at(1))
    (result,) = header(session(helper, passing(started=at(5)))).outcome.checks
    assert result.stale == stale


def long_log(turns):
    steps = ((user(f"Prompt {n}"), agent(line(f"{n}.py", "a" * 900, "b"), commit(n), "Done")) for n in range(turns))
    return transcript(*(message for pair in steps for message in pair))


def test_later_pages_have_the_outcomes_line_and_do_not_grow_with_the_log(tmp_path):
    site = built(tmp_path, {"a.json": long_log(20), "b.json": long_log(60)}, page_kb=20)
    assert check(tmp_path / "out").ok
    short, long = (site[f"{name}~2.html"].select_one(".transcript-header") for name in "ab")
    assert len(short.find_all()) == len(long.find_all())
    assert "60 commits" in words(long) and not long.select("details")
    assert long.select_one(".to-outcome a")["href"] == "b.html"
    assert site["b~2.html"].select_one(".to-net-diff")["href"].startswith("b.html#")


def test_the_first_page_has_room_for_only_so_many_diffs(tmp_path):
    page = built(tmp_path, {"a.json": long_log(60)}, page_kb=20)["a.html"]
    assert (len(page.select(".net-diff")), len(page.select(".net-diff pre"))) == (60, 22)
    assert len(page.select(".net-diff .remark")) == 38


def test_a_themes_own_header_keeps_the_links_to_the_net_diffs_that_it_draws(render, tmp_path):
    own = '<p>Ours</p>{% include "default/header.html" %}'
    page = render(session(line("a", 1, 2)), theme=write(tmp_path, {"theme.toml": "", "templates/header.html": own}))
    (link,) = page.select(".to-net-diff")
    assert page.select(f'.net-diff [id="{link["href"][1:]}"]')


def test_a_themes_own_list_of_files_takes_the_place_of_the_net_diffs(render, tmp_path):
    own = '<p class="files-changed">{{ changed_files|map(attribute="path")|join }}</p>'
    page = render(
        session(line("a", 1, 2)), theme=write(tmp_path, {"theme.toml": "", "templates/files-changed.html": own})
    )
    assert texts(page, ".files-changed") == ["a"]
    assert not page.select(".to-net-diff")


RENAME = run("git commit -a", "[main 1a2b3c4] Rename\n 40 files changed, 82 insertions(+), 82 deletions(-)")


@pytest.mark.parametrize(
    ("later", "summary", "caveat"),
    [
        (RENAME, "1 commit (40 files changed, +82 −82)", "only a part of the change: git counted 40 files"),
        (run("sed -i s/a/b/ *.py", exit_code=0), "at least 1 file changed", "Shell commands can have changed more"),
        (tool("Task", kind="subagent"), "at least 1 file changed", "The work of 1 subagent is not shown here."),
    ],
)
def test_it_says_when_the_diffs_are_only_a_part(render, later, summary, caveat):
    log = session(line("a", 1, 2), later)
    assert header(log).outcome.summary == summary
    assert caveat in texts(render(log), ".outcome .partial")[0]


@pytest.mark.parametrize(("added", "differs"), [(1, False), (2, True)])
def test_it_says_when_git_counted_other_lines_in_the_same_file(added, differs):
    output = f"[main 1a2b3c4] Change\n 1 file changed, {added} insertions(+), {added} deletions(-)"
    caveats = header(session(line("a", 1, 2), run("git commit -a", output))).outcome.caveats
    assert any("differ from what git counted" in caveat.text for caveat in caveats) == differs


@pytest.mark.parametrize("path", ["docs/REDACTED.md", "docs/[redacted:email].md"])
def test_edits_under_one_redacted_name_are_not_taken_for_one_file(path):
    outcome = header(session(line(path, 1, 2), line(path, 2, 1))).outcome
    assert outcome.summary == "at least 1 file changed"
    assert [(file.state, file.added) for file in outcome.files] == [("2 edits", 0)]


def test_it_says_when_git_counted_fewer_files():
    output = "[main 1a2b3c4] Change\n 1 file changed, 1 insertion(+), 1 deletion(-)"
    log = session(line("a", 1, 2), line("a", 7, 8), line("b", 1, 2), run("git commit a", output))
    assert "differ from what git counted" in header(log).outcome.caveats[0].text


def test_a_file_that_a_command_wrote_links_to_that_command(tmp_path):
    page = built(tmp_path, {"a.json": session(run("cat > a <<EOF\nx\nEOF", exit_code=0))})["a.html"]
    assert texts(page, ".net-diff > summary") == ["a written by a command"]
    assert check(tmp_path / "out").ok


def test_a_pull_request_that_only_the_log_names_is_linked(tmp_path):
    log = replace(session("Done"), pull_requests=("https://github.com/sample/app/pull/12",))
    assert texts(built(tmp_path, {"a.json": log})["a.html"], ".pull-request") == ["#12 linked github.com"]
    assert check(tmp_path / "out").ok


def test_a_long_diff_is_whole(render):
    page = render(session(tool("Write", kind="edit", changes=(change("a", (1, "\n".join(["+x"] * 900))),))))
    assert not page.select(".gap")


@pytest.mark.parametrize(
    "prompts",
    [
        ["## User Input\n\n```text\nRound the total\n```\n\nRead the input above first."],
        ["## User Input\n\n```text\n\n```\n\nRead the input above first.", "/init", "Round the total"],
        ["# Rules\nBe brief.\n\n## My request:\nRound the total\n\n## Steps\nPlan."],
        ["Implement the following plan:\n\n# Plan: Round the total\n\n## Context\nIt is off."],
        ["<job>\n<id>7</id>\n<input>Round the total</input></job>"],
        ["@" + "folder/" * 12 + "cart.py Round the total"],
        ["*Path: a.md*\n\n## User Input\n\n```text\n\n```\n\nRead the input above first.", "Round the total"],
        ['# Rules\nBe brief.\n\n<h2 id="asked">User\'s Request</h2>\n\n$ARGUMENTS\nRound the total'],
        ["Play this part.\n\n<agent-activation>\n1. Load it.\n</agent-activation>\n", "CR", "Round the total"],
        ["no", "Round the total"],
        ['{"id": 7, "task": "Round the total"}'],
        ['{"id": 7}', "/add a.py b.py c.py d.py", "hi", "test", "Round the total"],
    ],
)
def test_the_title_is_the_request(prompts):
    assert header(transcript(*map(user, prompts))).title == "Round the total"


def test_a_bare_command_is_the_title_if_nothing_else_was_asked():
    assert header(transcript(user("/init"), agent("Now I will write the file."))).title == "/init"


def test_tokens_that_the_log_counts_in_part_say_so():
    log = replace(session("Done"), usage=Usage(input_tokens=5000, output_tokens=800, partial=True))
    assert "at least 5k tokens in, 800 out" in [fact.text for fact in header(log).sizes]


def test_the_duration_includes_a_wait_for_a_subagent_in_the_background():
    ended = Notice(kind="task", title='Agent "Survey" finished', time=at(1230))
    log = transcript(user("Go", time=at(0)), agent("It has started.", time=at(30)), ended)
    assert header(log).totals.seconds == 1230


def test_the_duration_leaves_out_pauses():
    days = 12 * 86400
    messages = [make("Go", time=at(start + after)) for start in (0, days) for make, after in ((user, 0), (agent, 30))]
    (fact,) = (fact for fact in header(transcript(*messages)).sizes if fact.kind == "duration")
    assert fact.text == "1m" and "12d" in fact.detail


@pytest.mark.parametrize(
    ("kind", "status", "seconds"),
    [("question", "completed", 10), ("run", "declined", 10), ("edit", "completed", 10), ("run", "completed", 2400)],
)
def test_the_wait_for_the_users_answer_is_a_pause(kind, status, seconds):
    call = ToolCall(tool_name="tool", kind=kind, status=status, started=at(10), ended=at(2400))
    assert header(transcript(user("Go", time=at(0)), agent(call, time=at(10)))).totals.seconds == seconds


def test_a_subagents_failures_reach_the_lines_above_it(render):
    page = render(session(read("a"), subagent("Try", agent(run("false", failed=True), "No")), "Done"))
    assert "1 failed inside" in page.visible_text


def test_a_failed_call_opens_with_its_error(render):
    output = "\n".join(["compiling"] * 50 + ["error: no such table"] + ["cleaning up"] * 50)
    page = render(session(run("make", output, failed=True), run("make", "error: at once", failed=True)))
    assert texts(page, ".fold-body > .error-lines:first-child") == ["error: no such table" + " cleaning up" * 3]

import pytest

from ssg.group.outcome_summary import summary
from ssg.model import ToolCall
from tests.outcome.helpers import outcome, run

URL = "https://github.com/sample/app/pull/12"
GITLAB = "https://gitlab.example.com/sample/group/app/-/merge_requests/12"


def test_an_address_that_another_command_printed_was_not_opened():
    assert not outcome(run("gh pr create -t Fix; gh pr view 12 --json url -q .url", f"failed to create\n{URL}"))
    (found,) = outcome(run("gh pr create -t Fix 2>/dev/null || gh pr view --json url -q .url", URL)).pull_requests
    assert not found.opened
    (found,) = outcome(run("gh pr create -t Fix && gh pr view 123 --json url -q .url", f"{URL}\n{URL}3")).pull_requests
    assert (found.number, found.opened) == (12, True)


def test_one_without_an_address_makes_the_count_a_lower_bound():
    calls = run("gh pr create -t A", URL), run("gh pr create -t B", f"{URL}3")
    assert summary(outcome(*calls)) == "2 pull requests opened"
    assert summary(outcome(*calls, run("gh pr create -t C", "ok"))) == "at least 2 pull requests opened"


def tool(name, output, status="completed"):
    return ToolCall(tool_name=name, status=status, output=output, args={"title": "Fix"})


@pytest.mark.parametrize(
    ("call", "url", "opened"),
    [
        (run("git push && gh pr create -t Fix --body 'See #3' | tail -1", URL), URL, True),
        (run('url=$(gh pr create --title Fix); echo "$url"', URL), URL, True),
        (run("glab mr create --title=Fix", f"!12 Fix (topic)\n {GITLAB}\n"), GITLAB, True),
        (tool("mcp__github__create_pull_request", f'{{"body":"{URL}3","html_url":"{URL}"}}'), URL, True),
        (run("gh pr create -t Fix", f'a pull request for branch "topic" already exists:\n{URL}', 1), URL, False),
        (run("gh pr edit 12 --body x", URL), URL, False),
        (run("gh pr comment 12 -b x", f"{URL}#issuecomment-1"), URL, False),
        (run(f"gh pr merge {URL}"), URL, False),
        (run("gh pr view --json url", f'{{"url":"{URL}"}}'), URL, False),
        (run("gh pr view 12 --json headRefName,url", f'{{"headRefName":"topic","url":"{URL}"}}'), URL, False),
        (run("git push", f"remote: View merge request for topic:\nremote:   {GITLAB}"), GITLAB, False),
    ],
)
def test_opened_or_linked(call, url, opened):
    (found,) = outcome(call, branch="topic").pull_requests
    assert (found.url, found.number, found.opened, found.title) == (url, 12, opened, "Fix" * opened)


@pytest.mark.parametrize(
    "call",
    [
        run(
            "git push", "remote: Create a pull request by visiting:\nremote: https://github.com/sample/app/pull/new/12"
        ),
        run("cat notes.md", URL),
        run("gh pr view 12 --json url", f'{{"url":"{URL}"}}'),
        run("gh pr list --json url", f'[{{"url":"{URL}"}}]'),
        run("gh pr create --dry-run", URL),
        run("gh pr create", f"failed, see\n{URL}", 1),
        run("gh pr create", "javascript://x/a/pull/12"),
        tool("mcp__github__get_pull_request", URL),
        tool("mcp__github__create_pull_request", URL, "error"),
    ],
)
def test_what_is_none(call):
    assert outcome(call, branch="topic") is None


def test_one_that_was_opened_keeps_its_place():
    (found,) = outcome(run("gh pr create", URL), run("gh pr edit 12", URL)).pull_requests
    assert (found.place, found.opened) == (0, True)


def test_a_tool_that_gives_no_address_opened_the_one_that_is_then_found():
    args = {"title": "Fix", "head_branch": "fix"}
    script = ToolCall(tool_name="exec", status="completed", target="github_create_pull_request", args=args)
    (found,) = outcome(script, run("gh pr view fix --json url", f'{{"url":"{URL}"}}')).pull_requests
    assert (found.place, found.opened, found.title) == (0, True, "Fix")


@pytest.mark.parametrize(
    ("call", "title"),
    [
        (run("gh pr edit 12 --title New", URL), "New"),
        (run("gh pr edit --title New", URL), "New"),
        (run(f"gh pr edit {URL} -t New"), "New"),
        (tool("mcp__github__update_pull_request", f'{{"url":"{URL}"}}'), "Fix"),
        (run("gh pr edit 12 --title New | tail -1", "Projects are deprecated"), ""),
        (run("gh pr edit topic --title New"), ""),
        (run("gh api -X PATCH repos/sample/app/pulls/12 -f title=New"), ""),
        (run("gh pr edit 12 --title New", "denied", 1), "Old"),
        (run("gh pr edit 13 --title New"), "Old"),
        (run("gh pr edit 12 --body New", URL), "Old"),
    ],
)
def test_a_title_that_was_changed_later(call, title):
    assert outcome(run("gh pr create -t Old", URL), call).pull_requests[0].title == title

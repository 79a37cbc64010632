"""Commits, from what a real git prints."""

import os
import shutil
import subprocess

import pytest
from msgspec.structs import replace

from ssg.group.outcome_summary import caveats, summary
from ssg.model import Cut, ToolCall
from ssg.outcome import Stat
from tests.outcome.helpers import outcome, run, write

pytestmark = pytest.mark.skipif(not (shutil.which("git") and shutil.which("bash")), reason="needs git and bash")
CHANGE = "echo x >> a && git add a"


@pytest.fixture
def sh(tmp_path):
    """Run a script in a repository that has one commit, and give the call."""
    people = {
        f"GIT_{role}_{key}": "sample@example.com" for role in ("AUTHOR", "COMMITTER") for key in ("NAME", "EMAIL")
    }
    env = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1", "GIT_EDITOR": "true"} | people

    def call(script):
        done = subprocess.run(
            ["bash", "-c", script], cwd=tmp_path, env=env, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
        )
        return run(script, done.stdout, done.returncode)

    call(f"git init -b main && {CHANGE} && git commit -m Start")
    return call


def commits(*calls):
    found = outcome(*calls)
    return [(each.status, each.kind, each.subject, each.hash) for each in found.commits] if found else []


def short(sh, name="HEAD"):
    return sh(f"git rev-parse --short {name}").output.strip()


@pytest.mark.parametrize(
    "script",
    [
        'git commit -m "Fix it" -m Body',
        "git commit -m \"$(cat <<'EOF'\nFix it\n\nIt's (very \"odd\nEOF\n)\" && git status",
        "git commit -F - <<EOF\nFix\nit\n\nBody\nEOF",
        "git -c core.quotepath=off -C . commit -am 'Fix it' 2>&1 | tail -5; false",
        "git commit -qm 'Fix it' && git rev-parse HEAD",
        "git commit -qm 'Fix it'; git log --oneline --decorate; git status",
        "git commit --quiet --message='Fix it' && git log -1",
        "git commit -m 'Fix it' | tail -1; git log --oneline",
        "echo 'Fix it' > m; git commit -F m",
    ],
)
def test_a_commit(sh, script):
    assert commits(sh(f"{CHANGE} && {script}")) == [("made", "commit", "Fix it", short(sh))]


def test_commits_in_a_loop(sh):
    call = sh("for n in A B; do git commit --allow-empty -m $n; done")
    assert commits(call) == [("made", "commit", "A", short(sh, "HEAD~")), ("made", "commit", "B", short(sh))]


def test_quiet_commits_take_their_hashes_from_a_later_log(sh):
    calls = [sh(f"{CHANGE} && git commit -qm {subject}") for subject in "AB"]
    assert commits(*calls) == [("made", "commit", "A", ""), ("made", "commit", "B", "")]
    log = sh("git log --oneline")
    assert [each[3] for each in commits(*calls, log)] == [short(sh, "HEAD~"), short(sh)]
    assert [each[3] for each in commits(*calls, Cut(what="call"), log)] == ["", ""]


@pytest.mark.parametrize(
    "later", ["git checkout -q HEAD~ && git rev-parse HEAD", "git rev-parse HEAD~", "git rev-parse HEAD HEAD~"]
)
def test_the_hash_of_another_commit_is_not_taken(sh, later):
    assert commits(sh(f"{CHANGE} && git commit -qm A"), sh(later)) == [("made", "commit", "A", "")]


def test_an_amend_replaces_the_commit_before(sh):
    first, old = sh(f"{CHANGE} && git commit -m A"), short(sh)
    amend = sh(f"{CHANGE} && git commit -q --amend --no-edit && git rev-parse --short HEAD")
    assert commits(first, amend) == [("replaced", "commit", "A", old), ("made", "amend", "A", short(sh))]
    assert commits(first, Cut(what="call"), amend)[0][0] == "made"


def test_an_amend_on_another_branch_replaces_nothing(sh):
    calls = sh(f"{CHANGE} && git commit -m A"), sh("git switch -c topic && git commit --amend -m B")
    assert [each[0] for each in commits(*calls)] == ["made", "made"]
    assert outcome(*calls).branch == "topic"
    assert outcome(*calls, branch="given").branch == "given"


def test_a_reset_undoes_a_commit(sh):
    assert commits(sh(f"{CHANGE} && git commit -m A"), sh("git reset --soft HEAD~1"))[0][0] == "undone"


@pytest.mark.parametrize("script", ["git commit -m A", "git commit -qm A; true", "git commit -m A && git push"])
def test_a_commit_of_nothing_fails(sh, script):
    assert commits(sh(script)) == [("failed", "commit", "A", "")]


def test_a_commit_that_a_hook_refuses_and_its_retry(sh):
    sh("printf '#!/bin/sh\\necho no; exit 1' > .git/hooks/pre-commit; chmod +x .git/hooks/pre-commit")
    refused, hidden = sh(f"{CHANGE} && git commit -m A"), sh("git commit -m A 2>&1 | tail -1; git log --oneline")
    assert commits(refused) == [("failed", "commit", "A", "")]
    assert commits(hidden) == []
    assert [each[0] for each in commits(refused, sh("git commit --no-verify -m A"))] == ["retried", "made"]


def test_merges_picks_and_reverts(sh):
    sh("git switch -c topic && touch b && git add b && git commit -m B && git switch main")
    calls = sh("git cherry-pick -x topic"), sh("git revert --no-edit HEAD"), sh("git merge topic -m Join")
    assert commits(*calls, sh("git log --oneline -1")) == [
        ("made", "cherry-pick", "B", short(sh, "HEAD~2")),
        ("made", "revert", 'Revert "B"', short(sh, "HEAD~")),
        ("made", "merge", "Join", short(sh)),
    ]
    assert commits(sh("git switch topic && git merge main")) == []


@pytest.mark.parametrize(
    "script",
    [
        "git log",
        "cat old",
        "echo 'git commit -m A'; cat old",
        "git commit --dry-run -m A",
        "grep -q z a && git commit -m A",
    ],
)
def test_what_is_no_commit(sh, script):
    sh(f"{CHANGE} && git commit -m A > old; {CHANGE}")
    assert commits(sh(script)) == []


def test_quoted_output_does_not_make_a_failed_commit_good(sh):
    sh(f"{CHANGE} && git commit -m A > old")
    assert commits(sh("cat old; git commit -m A")) == [("failed", "commit", "A", "")]


def test_without_output_the_exit_code_decides(sh):
    call = replace(sh(f"{CHANGE} && git commit -m A"), output="")
    assert commits(call) == [("made", "commit", "A", "")]
    assert commits(replace(call, exit_code=None)) == commits(replace(call, status="declined")) == []


def test_output_that_comes_in_a_later_call(sh):
    call = sh(f"{CHANGE} && git commit -m A")
    poll = ToolCall(tool_name="write_stdin", status="completed", target=call.target, output=call.output, exit_code=0)
    (commit,) = outcome(replace(call, output="", exit_code=None), poll).commits
    assert (commit.place, commit.hash, commit.branch) == (1, short(sh), "main")


def test_a_commit_has_gits_own_figures(sh):
    first = sh("seq 3 > b && git rm -q a && git add b && git diff --cached --stat -- b && git commit -m A")
    amend = sh("seq 5 > b && git commit -a --amend --no-edit")
    assert [commit.stat for commit in outcome(first, amend).commits] == [Stat(2, 3, 1), Stat(2, 5, 1)]


@pytest.mark.parametrize(
    ("script", "standing"),
    [
        ("git reset --soft main && git commit -m Both", ["Both"]),
        ("git reset --soft HEAD~2 && git commit -m Both", ["Both"]),
        ("git reset --soft main && git commit -m Both && false", ["Both"]),
        ("git reset main && git commit -am Both", ["Both"]),
        ("git reset --soft $(git merge-base HEAD main) && git commit -m Both", ["Both"]),
        ("git reset --hard {first}", ["A"]),
        ("git reset --hard {first}^", []),
        ("git reset HEAD a", ["A", "B"]),
        ("git branch saved && git reset --hard main", ["A", "B"]),
        ("git branch b && git reset --hard main && git switch b && git commit --amend -m C", ["A", "C"]),
        ("git switch main && git merge --squash fix && git commit -m Both", ["Both"]),
        ("git commit --allow-empty --fixup HEAD && git rebase -i --autosquash main", ["A", "B"]),
        ("GIT_SEQUENCE_EDITOR='sed -i.bak 2s/pick/squash/' git rebase -i HEAD~2", []),
        (
            "git commit --allow-empty -q --fixup HEAD && GIT_SEQUENCE_EDITOR=: git rebase -i --autosquash main",
            ["A", "B"],
        ),
        ("git switch main && git merge fix && git branch -D fix", ["A", "B"]),
        ("git switch main && git merge -q --ff-only fix && git branch -D fix", ["A", "B"]),
        ("git branch saved && git branch -D saved", ["A", "B"]),
        ("git branch saved && git reset --hard saved", ["A", "B"]),
        ("git merge main; git reset --soft main && git commit -m Both", ["Both"]),
        ("git branch -m new && git commit --amend -m C", ["A", "C"]),
        ("git rebase --abort", ["A", "B"]),
        ("git merge main && git commit --amend -m C", ["A", "C"]),
        ("git merge -q main && git commit --amend -m C", ["A", "C"]),
    ],
)
def test_what_stands_after_history_is_rewritten(sh, script, standing):
    calls = [sh("git switch -c fix"), *(sh(f"{CHANGE} && git commit -m {subject}") for subject in "AB")]
    found = commits(*calls, sh(script.format(first=short(sh, "HEAD~"))))
    assert [subject for status, _, subject, _ in found if status == "made"] == standing


@pytest.mark.parametrize(
    ("script", "statuses"),
    [
        ("git reset --hard HEAD@{2}", ["doubtful", "doubtful"]),
        ("git tag v1 main && git reset --hard v1", ["doubtful", "doubtful"]),
        ("git switch main && git branch -D fix", ["doubtful", "doubtful"]),
        ("git checkout -B fix main", ["doubtful", "doubtful"]),
        ("git switch -C fix main", ["doubtful", "doubtful"]),
        ("git update-ref HEAD main", ["doubtful", "doubtful"]),
        ("git rebase --onto HEAD~2 HEAD~1", ["doubtful", "doubtful"]),
        ("git -c sequence.editor='sed -i.bak 2s/pick/fixup/' rebase -i HEAD~2", ["doubtful", "doubtful"]),
        ("GIT_SEQUENCE_EDITOR='sed -i.bak 1s/pick/drop/' git rebase -i HEAD~1", ["made", "doubtful"]),
        ("git commit -q --amend -m C; true", ["made", "doubtful"]),
        ("git commit -q --allow-empty -m C; git reset --soft HEAD~1", ["made", "doubtful"]),
    ],
)
def test_a_rewrite_that_is_not_followed_leaves_commits_in_doubt(sh, script, statuses):
    calls = [sh("git switch -c fix"), *(sh(f"{CHANGE} && git commit -m {subject}") for subject in "AB")]
    found = outcome(*calls, sh(script))
    assert [commit.status for commit in found.commits] == statuses
    assert summary(found) == ("at least 1 commit (1 file changed, +1 −0)" if "made" in statuses else "")


@pytest.mark.parametrize(
    ("script", "subjects", "may_have_more"),
    [
        ("git merge -q topic", ["A"], True),
        ("git merge topic >/dev/null", ["A"], True),
        ("git merge topic | tail -1", ["A"], True),
        ("git pull -q --no-rebase . topic", ["A"], True),
        ("git format-patch -1 --stdout topic | git am -q", ["A"], True),
        ("git merge -q topic -m Join && git log --oneline -3", ["A", "Join"], False),
        ("git merge --no-ff topic -m Join | tail -2", ["A", "Join"], False),
        ("git merge main && git merge topic -m Join", ["A", "Join"], False),
        ("git merge --no-commit topic; git merge --continue", ["A", "Merge branch 'topic'"], False),
        ("git merge main", ["A"], False),
        ("git pull -q --rebase . topic", ["A"], False),
    ],
)
def test_a_merge_is_listed_or_makes_the_count_a_lower_bound(sh, script, subjects, may_have_more):
    sh("git switch -c topic && touch b && git add b && git commit -m B && git switch main")
    found = outcome(sh(f"{CHANGE} && git commit -m A"), sh(script))
    assert ([commit.subject for commit in found.commits], found.may_have_more_commits) == (subjects, may_have_more)


def test_a_push_does_not_prove_a_merge_commit(sh):
    sh("git init -q --bare hub && git remote add origin hub && git push origin main")
    sh(f"git switch -c topic && {CHANGE} && git commit -m B && git switch main")
    assert commits(sh("git merge -q topic && git push origin main")) == []


def test_a_pull_that_rebases_changes_the_hash(sh):
    sh("git switch -c topic && touch b && git add b && git commit -m B && git switch main")
    (commit,) = outcome(sh(f"{CHANGE} && git commit -m A"), sh("git pull --rebase . topic")).commits
    assert (commit.status, commit.rebased) == ("made", True)


def test_a_rebase_that_stopped_and_went_on_changes_the_hash(sh):
    sh("git switch -c topic && echo y >> a && git commit -am B && git switch main")
    calls = sh(f"{CHANGE} && git commit -m A"), sh("git rebase topic"), sh("git add a && git rebase --continue")
    assert [(commit.status, commit.rebased) for commit in outcome(*calls).commits] == [("made", True)]


def test_an_amend_with_a_message_from_a_file_loses_the_old_subject(sh):
    calls = sh(f"{CHANGE} && git commit -m A"), sh("echo B > m && git commit -q --amend -F m")
    assert commits(*calls)[1] == ("made", "amend", "", "")


@pytest.mark.parametrize(
    "proof", ["git push origin main", "git reset --hard HEAD", "git worktree add --detach look HEAD"]
)
def test_a_later_command_proves_a_quiet_commit(sh, proof):
    sh("git init -q --bare hub && git remote add origin hub && git push origin main")
    call = sh(f"{CHANGE}\ngit commit -qm A\n{proof} 2>&1 | tail -2")
    assert commits(call) == [("made", "commit", "A", short(sh))]


def test_a_repository_that_was_made_for_a_trial_has_no_commits():
    assert commits(run("cd $(mktemp -d) && git init && git commit -m A", "[main (root-commit) 1a2b3c4] A")) == []


@pytest.mark.parametrize(
    "script",
    [
        "./check.ps1 2>&1 | Select-Object -Last 6\ngit commit -q -m @'\nFix it\n\nIt's done.\n'@",
        "$message = @'\nFix it\n'@\ngit commit -q -m $message",
        "message='Fix it'; git commit -q -m \"$message\"",
    ],
)
def test_a_subject_from_a_here_string_or_a_variable(script):
    assert commits(run(f"{script}\ngit log --oneline -1", "1a2b3c4 Fix it", None)) == [
        ("made", "commit", "Fix it", "1a2b3c4")
    ]


def test_a_quiet_commit_takes_its_figures_from_a_listing(sh):
    (commit,) = outcome(sh(f"{CHANGE} && git commit -qm A && git show --stat HEAD")).commits
    assert commit.stat == Stat(1, 1, 0)


def test_a_refusal_counts_for_more_than_a_wrappers_exit_code():
    assert commits(run("rtk git commit -m A", "no changes added to commit")) == []


def test_a_commit_that_took_in_a_fixup_loses_its_figures(sh):
    calls = [sh(f"{CHANGE} && git commit {how}") for how in ("-m A", "--fixup HEAD")]
    made, _ = outcome(*calls, sh("git rebase -i --autosquash HEAD~2")).commits
    assert (made.status, made.rebased, made.stat) == ("made", True, None)


def test_a_commit_that_nothing_proves_makes_the_count_a_lower_bound(sh):
    found = outcome(sh(f"{CHANGE} && git commit -m A"), sh(f"{CHANGE}; git commit -qm B; true"))
    assert (len(found.commits), found.may_have_more_commits) == (1, True)


def test_a_commit_and_its_cherry_picked_copy_are_one(sh):
    calls = sh(f"git switch -c topic && {CHANGE} && git commit -m A"), sh("git switch main && git cherry-pick -x topic")
    assert commits(*calls) == [("made", "cherry-pick", "A", short(sh))]
    undone = commits(*calls, sh("git reset --hard HEAD~1"))
    assert [each[:2] for each in undone] == [("made", "commit"), ("undone", "cherry-pick")]


def test_work_in_progress_that_was_left_behind_is_not_counted(sh):
    first = sh(f"git switch -c trial && {CHANGE} && git commit -m 'wip: try it'")
    assert [each[2] for each in commits(first)] == ["wip: try it"]
    found = outcome(first, sh(f"git switch main && {CHANGE} && git commit -m A"))
    assert ([each.subject for each in found.commits], found.may_have_more_commits) == (["A"], True)


def test_a_trial_in_a_temporary_folder_is_no_commit_of_the_work():
    assert commits(run("cd /tmp/trial && git commit -q -m Try")) == []
    assert commits(run("cd /tmp/clone && git commit -m A", "[topic 1a2b3c4] A")) == [("made", "commit", "A", "1a2b3c4")]


def test_the_figures_of_a_small_commit_do_not_speak_for_others():
    small = run("git commit -am A", "[main 1a2b3c4] A\n 1 file changed, 1 insertion(+)")
    found = outcome(write("a"), small, write("b", "b.py"), write("c", "c.py"), run("git commit -qm B"))
    assert summary(found) == "3 files changed, 2 commits"
    assert not list(caveats(found))


def test_commits_go_with_their_repository(sh):
    calls = sh(f"{CHANGE} && git commit -m A"), sh("rm -rf .git && git init -q && git add a && git commit -m B")
    assert [each[0] for each in commits(*calls)] == ["doubtful", "made"]


def test_no_file_counts_as_edited_since_where_a_commit_may_have_followed(sh):
    calls = sh(f"{CHANGE} && git commit -m A"), write("a"), sh(f"{CHANGE}; git commit -qm B; true")
    assert [outcome(*calls[:2]).edited_since_commit, outcome(*calls).edited_since_commit] == [1, 0]


@pytest.mark.parametrize(("agent", "folder"), [("Claude Code", "api"), ("Codex", "/work/api")])
def test_a_lasting_shell_goes_up_from_where_it_was_left(agent, folder):
    calls = run("cd web && ls"), run("ls"), run("cd ../api && git commit -m A", "[main 1a2b3c4] A")
    assert outcome(*calls, agent=agent).commits[0].folder == folder


@pytest.mark.parametrize(
    ("script", "status"),
    [
        ("rm -rf lib/.git", "doubtful"),
        ("cd lib && rm -rf ./.git/", "doubtful"),
        ("find . -name .git -exec rm -rf {} +", "doubtful"),
        ('$all = Get-ChildItem -Recurse -Filter ".git"\nforeach ($g in $all) { Remove-Item $g.FullName }', "doubtful"),
        ("rm -rf other/.git lib/.git/index.lock", "made"),
        ("find . -name .git -prune -o -name '*.bak' -exec rm {} +", "made"),
        ("find . -name .git", "made"),
    ],
)
def test_a_repository_that_is_removed_from_outside(script, status):
    found = commits(run("cd lib && git commit -m A", "[main 1234567] A"), run(script))
    assert [each[0] for each in found] == [status]


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("ssh host 'git commit -m B'", "at least 1 commit"),
        ("ssh host bash -l <<'END'\ncd app\ngit commit -m B\nEND", "at least 1 commit"),
        ("ssh host git status", "1 commit"),
    ],
)
def test_a_commit_on_another_machine_makes_the_count_a_lower_bound(script, expected):
    assert summary(outcome(run("git commit -m A", "[main 1234567] A"), run(script))) == expected

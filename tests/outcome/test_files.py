import pytest
from msgspec.structs import replace as changed

from ssg.model import Cut, FileChange, Hunk, Notice, ToolCall
from ssg.outcome import Unjoined
from tests.outcome.helpers import changing, delete, edit, outcome, patched, read, replace, run, write

FIRST, SECOND, THIRD = list("abcdefghijklmnop"), list("aBcdefghijklmnop"), list("aBcdefghijklmnOp")
ONE, TWO = edit(FIRST, SECOND), edit(SECOND, THIRD)
OWN_COMMIT = ToolCall(tool_name="commit", status="completed", output="Commit 1a2b3c4 A")


def only(*calls, **options):
    (file,) = outcome(*calls, **options).files
    return file


def test_a_session_that_only_looks_has_no_outcome():
    assert outcome(branch="main") is None
    assert outcome(read(FIRST), run("git status", "On branch main")) is None


def test_edits_keep_their_places_and_indexes():
    both = changing(FileChange(path="b.py", action="add"), *edit(SECOND, THIRD, "/work/app/./a.py").changes)
    file, _ = outcome(ONE, both).files
    assert [(each.place, each.index) for each in file.edits] == [(0, 0), (1, 1)]
    assert (file.change.path, file.change.added, file.change.removed) == ("a.py", 2, 2)
    assert patched(FIRST, file.change.hunks) == THIRD


def test_windows_paths_name_one_file():
    file = only(edit(FIRST, SECOND, "c:\\app\\src\\a.py"), edit(SECOND, THIRD, "src/a.py"), cwd="C:\\app")
    assert (file.change.path, len(file.edits)) == ("src/a.py", 2)


def test_files_elsewhere_are_in_no_total():
    found = outcome(ONE, write("xyz", "/tmp/plan.md"), write("x", "../app2/b"))
    assert [file.change.path for file in found.outside] == ["/tmp/plan.md", "/work/app2/b"]
    assert found.paths == ("a.py",)


@pytest.mark.parametrize("status", ["error", "declined"])
def test_an_edit_that_did_not_go_through_counts_for_nothing(status):
    file = only(ONE, edit(SECOND, "z", status=status), TWO)
    assert (len(file.edits), file.unjoined) == (2, None)


@pytest.mark.parametrize(
    "calls",
    [
        [ONE, edit(SECOND, FIRST)],
        [write("ab"), edit("ab", "ac"), delete()],
        [read(FIRST), write(FIRST)],
        [ONE, TWO, run("git checkout -- a.py")],
        [ONE, run("git restore .")],
        [ONE, run("git reset --hard")],
        [ONE, run("git restore :/")],
        [ONE, run("git checkout -f")],
        [ONE, run("git switch --discard-changes main")],
        [ONE, run("git add a.py"), run("git reset --hard")],
        [ONE, run("git add a.py"), run("git checkout HEAD -- a.py")],
        [ONE, run("git add a.py"), run("git restore --staged --worktree a.py")],
        [ONE, run("git add a.py"), run("git restore --staged a.py"), run("git restore a.py")],
        [ONE, run("git add ."), run("git reset && git checkout -- a.py")],
        [ONE, run("hg revert a.py")],
        [ONE, run("git commit -am A", "[main 1a2b3c4] A"), run("git reset --hard HEAD~1")],
        [ONE, OWN_COMMIT, Notice(kind="command", title="/undo", text="Removed: 1a2b3c4 A")],
        [
            ONE,
            changed(OWN_COMMIT, output="Commit 9f8e7d6 What the user had changed"),
            Notice(kind="error", text="1 block failed to match"),
            OWN_COMMIT,
            Notice(kind="command", title="/undo", text="Removed: 1a2b3c4 A"),
        ],
        [ONE, OWN_COMMIT, TWO, Notice(kind="command", title="/undo", text="Removed: 1a2b3c4 A")],
        [ONE, OWN_COMMIT, Notice(kind="command", title="/undo", text="Commit `1a2b3c4` was reset and removed.")],
    ],
)
def test_what_was_undone_is_in_no_total(calls):
    found = outcome(*calls)
    assert found.files[0].undone
    assert (found.paths, found.files[0].change.added, found.files[0].change.removed) == ((), 0, 0)


def test_a_reset_leaves_what_the_agent_committed_with_a_tool_of_its_own():
    file = only(ONE, OWN_COMMIT, TWO, run("git reset --hard HEAD"))
    assert (file.undone, patched(FIRST, file.change.hunks)) == (False, SECOND)


def test_an_overwritten_file_counts_its_real_changes_if_it_was_read():
    change = only(read(FIRST), write(THIRD)).change
    assert (change.action, change.added, change.removed) == ("update", 2, 2)
    assert only(read(FIRST, end=4), write(THIRD)).unjoined == Unjoined.OLD_TEXT_UNKNOWN
    assert only(read(FIRST), run("black ."), write(THIRD)).unjoined == Unjoined.OLD_TEXT_UNKNOWN


def test_a_new_file_is_its_last_text_whatever_came_between():
    change = only(write("ab"), run("black a.py"), read(["A", "B"]), edit("AB", "ABC")).change
    assert (change.action, change.hunks[0].text) == ("add", "+A\n+B\n+C")


def test_a_deleted_file_loses_the_lines_that_it_had_at_first():
    change = only(read(FIRST), ONE, delete()).change
    assert (change.action, change.added, patched(FIRST, change.hunks)) == ("delete", 0, [])


def test_a_file_is_followed_through_a_rename():
    change = only(ONE, changing(FileChange(path="a.py", moved_to="b.py")), edit(SECOND, THIRD, "b.py")).change
    assert (change.path, change.moved_to, patched(FIRST, change.hunks)) == ("a.py", "b.py", THIRD)


@pytest.mark.parametrize(
    ("between", "reason"),
    [
        (Cut(what="call"), Unjoined.CUT),
        (Cut(what="turn"), Unjoined.CUT),
        (Notice(kind="omitted"), Unjoined.CUT),
        (Cut(what="read"), None),
        (Notice(kind="shell", title="black ."), Unjoined.COMMAND),
        (edit(SECOND, "z", status=None), Unjoined.UNCONFIRMED),
        (read(FIRST), Unjoined.DISAGREES),
        (replace("c", "C"), Unjoined.NO_LINE_NUMBERS),
        (changing(FileChange(path="a.py", added=1)), Unjoined.NO_TEXT),
        (edit(["[redacted:key]", "x"], ["[redacted:key]", "y"]), Unjoined.REDACTED),
        (
            changing(FileChange(path="a.py", added=1, hunks=(Hunk(text="+x", old_start=10**9, new_start=10**9),))),
            Unjoined.TOO_LONG,
        ),
        (ToolCall(tool_name="python", kind="run", language="python", target="open('a.py', 'w')"), Unjoined.COMMAND),
    ],
)
def test_what_keeps_edits_apart(between, reason):
    file = only(ONE, between, TWO)
    assert (file.unjoined, file.obstacle) == (reason, reason and 1)


@pytest.mark.parametrize(
    "command",
    [
        "uv run ruff check --fix",
        "npx prettier --write '**/*.py'",
        "npm run format",
        "sed -i '' -e s/a/b/ a.py",
        "perl -pi -e s/a/b/ *.py",
        "find . -name '*.py' -exec sed -i s/a/b/ {} +",
        "grep -l a . | xargs sed -i s/a/b/",
        "cd src && echo x >> ../a.py",
        "git stash",
        "git checkout main -- a.py",
        "git checkout main",
        "cp /tmp/old a.py",
        "python3 - <<EOF\nPath('a.py').write_text('')\nEOF",
    ],
)
def test_commands_that_can_rewrite_a_file(command):
    assert only(ONE, run(command), TWO).unjoined == Unjoined.COMMAND
    assert only(ONE, TWO, run(command)).changed_later == 2


@pytest.mark.parametrize(
    "command",
    [
        "ruff format --check .",
        "ruff format tests",
        "gofmt -w .",
        "prettier .",
        "sed -n 1,5p a.py",
        "sed -i s/a/b/ b.py",
        "python a.py > out.txt 2>&1",
        "git checkout -b topic && git add a.py && git stash list",
        "rm -rf build *.egg-info",
        "cp a.py /tmp",
        "echo 'black a.py'",
    ],
)
def test_commands_that_cannot(command):
    file = only(ONE, run(command), TWO, run(command))
    assert (file.unjoined, file.changed_later) == (None, None)


def test_text_that_occurs_twice_is_not_placed():
    assert only(write(["x = 1", "max = 1"]), replace("x = 1", "x = 2")).unjoined == Unjoined.NO_LINE_NUMBERS
    assert only(write(["max = 1;"]), replace("x = 1", "x = 2")).change.hunks[0].text == "+max = 2;"


def test_hunks_that_have_spaces_for_tabs_agree_with_a_read():
    old, new = ["f {", "\ta", "}"], ["f {", "\tb", "}"]
    spaced = [[line.replace("\t", "  ") for line in lines] for lines in (old, new, [*new, "g"])]
    calls = [edit(*spaced[:2]), read(new), edit(*spaced[1:])]
    assert only(*calls).unjoined == Unjoined.DISAGREES
    assert only(*(changed(call, tool_name="Edit") for call in calls)).change.hunks[0].text == " f {\n-  a\n+  b\n }\n+g"


@pytest.mark.parametrize(
    ("calls", "left"),
    [
        ([ONE, run("git add a.py"), TWO, run("git restore a.py")], SECOND),
        ([ONE, run("git commit -am A"), TWO, run("git checkout HEAD -- a.py")], SECOND),
        ([ONE, run("git checkout a.py"), edit(FIRST, THIRD)], THIRD),
        ([ONE, run("git restore --staged a.py")], SECOND),
        ([ONE, run("git commit -am A"), TWO, run("git stash"), run("git stash drop")], SECOND),
        ([ONE, run("git stash"), run("git stash apply && git stash drop")], SECOND),
        ([ONE, run("git stash"), run("git checkout stash -- a.py"), run("git stash drop")], SECOND),
        ([ONE, run("git stash push b.py"), run("git stash drop")], SECOND),
        ([ONE, run("git stash"), run("git stash drop stash@{1}")], SECOND),
        ([ONE, run("git stash && git stash pop"), run("git restore a.py"), edit(FIRST, THIRD)], THIRD),
        ([ONE, run("git restore a.py", "error: pathspec", 1)], SECOND),
    ],
)
def test_git_takes_back_only_what_it_was_not_given(calls, left):
    assert patched(FIRST, only(*calls).change.hunks) == left


def test_git_does_not_take_back_a_file_that_it_never_had():
    assert not only(write("ab"), run("git checkout .")).undone


def test_edits_go_with_the_stash_that_is_dropped():
    assert only(ONE, run("git add a.py"), TWO, run("git stash -q && git stash drop")).undone
    assert only(write("ab"), run("git stash push -u -m Later"), run("git stash list; git stash clear")).undone
    assert not only(write("ab"), run("git stash"), run("git stash drop")).undone


@pytest.mark.parametrize("script", ["python old/a.py; rm old/a.py", "cp -r old new && rm -r old"])
def test_nothing_is_said_of_a_new_file_that_a_command_removed(script):
    assert only(ONE, write("ab", "old/a.py"), run(script)).change.path == "a.py"


def test_an_edit_that_the_log_does_not_spell_out_makes_the_count_a_lower_bound():
    unshown = ToolCall(tool_name="edit", kind="edit", status="completed", target="b.py")
    found = outcome(ONE, unshown, replace("x", "y", path=""))
    assert (found.paths, found.has_gaps) == (("a.py",), True)


def test_the_whole_new_text_of_an_old_file_is_no_count():
    rewritten = changing(changed(write("ab").changes[0], action="update"))
    assert (only(rewritten).is_counted, only(rewritten).unjoined) == (False, Unjoined.OLD_TEXT_UNKNOWN)


def test_a_sum_of_edits_is_no_count():
    file = only(write("ab"), run("black a.py"), edit("AB", "AC"))
    assert (file.is_counted, file.change.added, file.change.removed) == (False, 0, 0)


def test_a_here_document_changes_a_file():
    script = "cat > a.py <<'EOF'\na\n$b\nEOF"
    assert (only(run(script)).change.path, only(run(script)).is_counted) == ("a.py", False)
    assert only(read("ab"), run(script)).change.hunks[0].text == " a\n-b\n+$b"
    assert not only(read("ab"), run(script.replace("'", ""))).change.hunks
    assert only(run(script.replace(">", ">>", 1))).change.added == 2
    assert outcome(run(script), run("rm a.py")) is None
    assert only(run("@'\na\n'@ | Set-Content -Encoding utf8 docs\\a.md")).change.path == "docs/a.md"


@pytest.mark.parametrize("folder", ["/work/app/.worktrees/fix", "/work/app.worktrees/fix", "/work/fix"])
def test_a_worktree_is_the_project(folder):
    assert only(run("git worktree add ../fix"), edit(FIRST, SECOND, f"{folder}/a.py")).change.path == "a.py"


@pytest.mark.parametrize("command", ["git reset --hard", "git checkout HEAD -- a.py", "git reset && git restore ."])
def test_taking_back_what_is_staged_leaves_what_was_committed(command):
    file = only(ONE, run("git commit -am A", "[main 1a2b3c4] A"), TWO, run("git add ."), run(command))
    assert patched(FIRST, file.change.hunks) == SECOND


def test_a_new_file_that_git_cleaned_away_is_no_change():
    assert outcome(ONE, write("x", "new.py"), run("git clean -fd", "Removing new.py")).paths == ("a.py",)


@pytest.mark.parametrize(
    ("command", "is_stale"),
    [
        ("rsync -a ../other/ src/", True),
        ("ln -sf b.py a.py", True),
        ("tar xzf parts.tgz", True),
        ("unzip -o parts.zip", True),
        ("curl -o src/a.py https://example.com/a.py", True),
        ("uv add httpx", True),
        ("tar czf /tmp/parts.tgz .", False),
        ("tar xf parts.tgz -C /tmp/parts", False),
        ("unzip -l parts.zip", False),
        ("curl -o /dev/null https://example.com", False),
        ("npm install", False),
    ],
)
def test_a_command_that_brings_in_files_makes_a_result_stale(command, is_stale):
    (check,) = outcome(run("pytest", "3 passed in 0.1s"), run(command)).checks
    assert (check.edited_after != "no") == is_stale


@pytest.mark.parametrize(("line", "may_write"), [("open('seed.sql', 'w')", True), ("print('seed.sql')", False)])
def test_a_script_that_the_session_wrote_can_change_the_files_that_it_names(line, may_write):
    assert (outcome(write([line], "make.py"), run("python make.py")).shell_edit is not None) == may_write


def test_an_edit_without_a_result_makes_the_count_of_files_a_lower_bound():
    assert outcome(ONE, edit("a", "b", "b.py", status=None)).has_gaps


def test_an_edit_of_a_file_that_a_variable_names_may_be_elsewhere():
    (check,) = outcome(run("pytest", "3 passed in 0.1s"), run('sed -i s/a/b/ "$patch"')).checks
    assert check.edited_after == "maybe"


def test_an_empty_file_that_was_read_is_not_new():
    empty = ToolCall(tool_name="Read", kind="read", status="completed", target="a.py", total_lines=1)
    assert only(empty, write("ab")).change.action == "update"


@pytest.mark.parametrize(
    ("script", "may_write"),
    [
        ("Get-Content make.ps1 -Raw | Invoke-Expression", True),
        ("pwsh -NoProfile -File make.ps1", True),
        ("./make.ps1", True),
        ("Get-Content make.ps1", False),
    ],
)
def test_the_ways_to_run_a_script_that_the_session_wrote(script, may_write):
    found = outcome(write(["Get-Date | Out-File 'today.txt'"], "make.ps1"), run(script))
    assert (found.shell_edit is not None) == may_write

"""What is true of a command stays true behind any wrapper, for each part that reads commands."""

import shlex

import pytest

from ssg.redact.context.commands import of_command
from ssg.redact.context.outputs import Reach
from ssg.shell import parse
from ssg.shell.reads import ends_in_search, may_print_files
from tests.outcome.helpers import outcome, run

LOCAL = [
    "{}",
    "timeout -s KILL 5 {}",
    "sudo -u deploy env -u A B=1 nice -n 5 {}",
    "xargs -n 1 {}",
    "bash -lc '{}'",
    "/bin/zsh -e -c '{}'",
    "bash <<'EOF'\n{}\nEOF",
    'pwsh -NoProfile -Command "{}"',
    "C:\\Windows\\System32\\cmd.exe /c {}",
    "uv --directory api run --with rich {}",
    "npx -y {}",
    "nix develop .#ci -c {}",
    "wsl -d Ubuntu -- {}",
]
REMOTE = [
    "ssh -p 22 -o A=b host {}",
    "ssh host \"sudo sh -c '{}'\"",
    "docker exec -it -u root web {}",
    "docker compose -f a.yml exec -T web {}",
    "kubectl -n shop exec web -c app -- {}",
]


@pytest.mark.parametrize("wrapper", LOCAL + REMOTE)
def test_a_wrapper_is_taken_off(wrapper):
    (command,) = parse(wrapper.format("op read x"))
    assert (command.words, command.is_remote, command.is_guess) == (["op", "read", "x"], wrapper in REMOTE, False)


@pytest.mark.parametrize("wrapper", LOCAL + REMOTE)
def test_a_secret_is_expected_behind_a_wrapper(wrapper):
    assert of_command(wrapper.format("op read op://shop/db/main").encode()).reach is Reach.WHOLE
    assert of_command(wrapper.format("op --version").encode()) is None


@pytest.mark.parametrize("wrapper", LOCAL + REMOTE)
def test_a_printed_file_is_known_behind_a_wrapper(wrapper):
    for command in ("type a.txt", "gc a.txt", "python3 -m json.tool a.json", "unzip -p a.zip b", "git -c a=b show x"):
        assert may_print_files(wrapper.format(command))
    for command in ("git gc", "unzip a.zip", "fd --type f"):
        assert not may_print_files(wrapper.format(command))


@pytest.mark.parametrize("wrapper", LOCAL + REMOTE)
def test_a_check_behind_a_wrapper_is_in_the_outcome(wrapper):
    found = outcome(run(wrapper.format("pytest"), "3 passed in 0.1s", 0))
    assert [check.status for check in found.checks] == ["passed"]


@pytest.mark.parametrize("line", ["env", "command -v pytest", "docker ps", "ssh host", "bash run.sh", "nix develop"])
def test_a_wrapper_with_nothing_to_run_is_the_program(line):
    assert [command.words for command in parse(line)] == [shlex.split(line)]


@pytest.mark.parametrize(
    "noise",
    ["echo 'never closed", "a|" * 30_000 + "b", "$(" * 5000, "(" * 50 + "a" + ")" * 50, "eval " * 50 + "a"],
    ids=["quote", "pipes", "substitutions", "brackets", "wrappers"],
)
def test_what_cannot_be_read_fails_closed(noise):
    assert any(command.is_guess for command in parse(noise))
    assert may_print_files(noise)
    assert of_command(f"{noise}\nop read op://shop/db/main".encode())


@pytest.mark.parametrize(
    "line", ["echo `op read x`", 'echo "$(echo $(op read x))"', "cat <(op read x)", "echo $(< .env)"]
)
def test_a_secret_is_expected_through_a_substitution(line):
    assert of_command(line.encode())


def test_a_secret_that_is_only_kept_in_a_variable_is_not_expected():
    assert of_command(b'X=$(op read x); curl -H "a: $X" example.com') is None


def test_a_command_after_a_long_here_document_is_seen():
    script = "cat > notes <<'EOF'\n" + "(it's) | long\n" * 50_000 + "EOF\nop read op://shop/db/main"
    assert not any(command.is_guess for command in parse(script))
    assert of_command(script.encode())


@pytest.mark.parametrize(
    ("script", "expected"),
    [("rg 'a;b'", True), ("ls | timeout 5 grep a", True), ("rg a | wc", False), ("make && rg a", False), ("", False)],
)
def test_a_search_decides_the_exit_code(script, expected):
    assert ends_in_search(script) == expected

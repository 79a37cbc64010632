"""Whatever an agent typed, and whatever came back, the outcome is found without an error."""

import random

from tests.outcome.helpers import edit, outcome, run, write

STARTS = """bun, deno, npm, make, bash, python, ./x/, ./t.sh, pytest, go test, cat, tee, rm, cp, find, cd,
    pushd, popd, echo,
    Set-Content, gh pr view, git commit, git reset, git checkout, git restore, git switch, git branch, git rebase,
    git merge, git stash, git push, git show, git add, git worktree add, export, A=1, $a =, env, ssh"""
WORDS = """'' "" -- - . .. a.py $a $? HEAD HEAD~ HEAD~0 HEAD~9 1a2b3c4 1a2b3c4^ main test pop -m -b -C
    -k -q --hard --soft
    --amend --squash --version --stat >a.py >>a.py <<<x 2>&1"""
OUTPUTS = ("", "[main 1a2b3c4] A\n 1 file changed", "1 failed in 0.1s", "make: *** [test]", "Successfully rebased")


def test_random_scripts():
    chance = random.Random(1)
    starts, words = [start.strip() for start in STARTS.split(",")], [*WORDS.split(), "' '"]

    def call():
        if chance.random() < 0.2:
            return chance.choice((write("ab"), edit("ab", "ac")))
        commands = (
            " ".join([start, *chance.choices(words, k=chance.randrange(4))]) for start in chance.choices(starts, k=2)
        )
        script = chance.choice((" && ", "; ", " | ")).join(commands)
        return run(script, chance.choice(OUTPUTS), chance.choice((0, 0, 1, None)))

    found = [outcome(*(call() for _ in range(12))) for _ in range(300)]
    assert any(each and each.commits for each in found) and any(each and each.checks for each in found)

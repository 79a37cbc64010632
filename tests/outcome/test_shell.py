import random

import pytest

from ssg.outcome.shell import split
from tests.outcome.helpers import outcome, run


@pytest.mark.parametrize(
    ("script", "commands"),
    [
        ('a \'b; c\' "d \\" && e"f\\ g', [["a", "b; c", 'd " && ef g']]),
        ("X=1 a \\\n  b 2>&1 >f <g|c # d", [["a", "b"], ["c"]]),
        ("a <<-'EOF' && b\n\tc; 'd\n\tEOF\ne", [["a"], ["b"], ["e"]]),
        ('a "$(b "c)" | d)" e', [["b", "c)"], ["d"], ["a", '$(b "c)" | d)', "e"]]),
        ("a 'never closed; b", [["a", "never closed; b"]]),
        ("a\r\nb\r\n", [["a"], ["b"]]),
    ],
)
def test_words(script, commands):
    assert [command.words for command in split(script, "/")] == commands


def test_a_folder_lasts_until_its_subshell_ends():
    commands = split("cd a && (cd ../b; x); y", "/top")
    assert [command.folder for command in commands if command.program != "cd"] == ["/top/b", "/top/a"]


def test_any_text_is_taken():
    pieces = [
        *"(){}'\"`\\$;&|<>#\n\f\xa0 ",
        "<<",
        "$(",
        "&&",
        " -",
        " cd ",
        " set ",
        " bash -c ",
        " if ",
        " find -exec ",
    ]
    pieces += [" git commit -m", " git ", " gh pr create ", " pytest ", " npm ", " sed -i ", " python ", " uv run "]
    rng = random.Random(1)
    scripts = ["".join(rng.choices(pieces, k=rng.randint(0, 14))) for _ in range(1500)] + ["$(" * 5000, "( " * 5000]
    assert outcome(*(run(script, script, index % 2) for index, script in enumerate(scripts))).checks

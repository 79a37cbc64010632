import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from ssg.shell import parse
from ssg.shell.tokens import tokenize
from tests.outcome.helpers import outcome, run


@pytest.mark.parametrize(
    ("script", "commands"),
    [
        ('a \'b; c\' "d \\" && e"f\\ g', [["a", "b; c", 'd " && ef g']]),
        ("X=1 a \\\n  b 2>&1 >f <g|c # d", [["a", "b"], ["c"]]),
        ("a <<-'EOF' && b\n\tc; 'd\n\tEOF\ne", [["a"], ["b"], ["e"]]),
        ('a "$(b "c)" | d)" e', [["b", "c)"], ["d"], ["a", '$(b "c)" | d)', "e"]]),
        ("a 'never closed; b", [["a", "never", "closed"], ["b"]]),
        ("a 2>&1 | b | c\nd 2>&1 | e\nf > g h", [["a"], ["b"], ["c"], ["d"], ["e"], ["f", "h"]]),
        ("a <<A; b <<B\nc\nA\nd\nB\ne", [["a"], ["b"], ["e"]]),
        ("a \"$(cat <<'EOF'\nit's ) é\nEOF\n)\" $'b\\n' 𝄞", [["a", "it's ) é", "b\n", "𝄞"]]),
        (r'type C:\a\b.txt .\src\.env "D:\a b\$c"', [["type", r"C:\a\b.txt", r".\src\.env", r"D:\a b\$c"]]),
        ("git commit -m @'\nit's; \"a\"\n'@", [["git", "commit", "-m", 'it\'s; "a"']]),
        (
            "$env:CI='1'; & 'C:\\a b\\Npm.cmd' test -- --a=b 2>&1 | Select-Object -Last 3",
            [[], ["npm", "test", "--", "--a=b"], ["select-object", "-Last", "3"]],
        ),
        ("a\r\nb\r\n", [["a"], ["b"]]),
    ],
)
def test_words(script, commands):
    assert [command.words for command in parse(script, "/")] == commands


def test_a_folder_lasts_until_its_subshell_ends():
    commands = parse("cd a && (cd ../b; x); y", "/top")
    assert [command.folder for command in commands if command.program != "cd"] == ["/top/b", "/top/a"]


def test_threads_parse_at_once():
    scripts = [f"a {number} | Select-Object b" if number % 2 else f"a {number}" for number in range(400)]
    with ThreadPoolExecutor(8) as pool:
        assert [commands[0].words[1] for commands in pool.map(parse, scripts)] == [str(n) for n in range(400)]


def test_a_grammar_is_loaded_only_when_it_is_needed():
    loaded = "print(sorted(name for name in sys.modules if name.startswith('tree_sitter_') and '.' not in name))"
    code = f"import sys; from ssg.shell import parse; parse('ls | wc'); {loaded}; parse('(ls)'); {loaded}"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["[]", "['tree_sitter_bash']"]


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


@pytest.mark.parametrize(
    "script",
    [
        *("git add -A ./a.py", "export a", "time make 12", "if a", "done", "ls Get-Item --", "a && if b", "a 12>b"),
        *("cd a && b --c=1 2>&1 | d; e 2>/dev/null || f", r"""a '' 'b; $c' "d\|é && e" *.py""", 'a "$b" c"d"'),
    ],
)
def test_plain_words_are_read_as_the_grammar_reads_them(script):
    def read(dialect):
        words, is_guess = tokenize(script, 5, dialect)
        return [word[:4] for word in words], is_guess

    assert read(None) == read("bash")

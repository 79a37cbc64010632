import re
import subprocess
import sys

import ssg
from ssg.check import RULES
from ssg.testing import agent, read, run, think, transcript, user
from tests.conftest import ROOT


def doc(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def test_the_worked_example_passes(tmp_path):
    for name, text in re.findall(r"^```\w+ file=(\S+)\n(.*?)^```", doc("testing.md"), re.MULTILINE | re.DOTALL):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text, encoding="utf-8")
    result = subprocess.run([sys.executable, "-m", "pytest", "-q"], cwd=tmp_path, capture_output=True, text=True)
    assert "2 passed" in result.stdout, result.stdout
    assert result.returncode == 0


def test_the_docs_have_every_rule():
    assert "".join(f"| `{name}` | {meaning} |\n" for name, meaning in RULES.items()) in doc("contract.md")


def test_the_outline_in_the_docs_is_real(cli, tmp_path):
    steps = (think("Look at the test first."), read("a.py"), read("b.py"), run("pytest", failed=True))
    log = transcript(user("Why?"), agent(*steps, "The cap is applied too early."))
    (tmp_path / "why.json").write_bytes(ssg.dumps(log))
    assert f"$ ssg outline why.json\n{cli('outline', 'why.json').stdout}```" in doc("contract.md")

"""Blocks that the fold of a long plan must not part."""

import pytest

from ssg.group.folding import fold

LINES = "".join(f"line {number}\n" for number in range(12))
BLOCKS = {
    "diagram": f"```mermaid\ngraph TD\n\n{LINES}```",
    "document": f"```markdown\nIntro\n\n```python\n{LINES}```\n\nOutro\n```",
    "bare inner fence": f"```md\nRun:\n```\n{LINES}```\n\nOutro\n```",
    "in a list": "1. ```sh\n" + "".join(f"   {line}\n\n" for line in LINES.splitlines()) + "   ```",
    "in a quotation": "> ```\n" + "".join(f"> {line}\n" for line in LINES.splitlines()) + "> ```",
    "details": f"<details>\n<summary>More</summary>\n\n<details>\n\nInner\n</details>\n\n{LINES}\nOutro\n\n</details>",
}
PROSE = "\n\n".join(["Some words."] * 20)


@pytest.mark.parametrize("lead", range(12))
@pytest.mark.parametrize("name", BLOCKS)
def test_a_block_stays_whole_at_the_start(name, lead):
    folded = fold("Words.\n\n" * lead + f"{BLOCKS[name]}\n\n{PROSE}", 5)
    assert folded.start and folded.rest
    assert any(BLOCKS[name] in part for part in folded)


@pytest.mark.parametrize("name", BLOCKS)
def test_a_block_stays_whole_at_the_end(name):
    assert BLOCKS[name] in fold(f"{PROSE}\n\n{BLOCKS[name]}", keep_end=True).rest


def test_a_very_tall_opening_block_is_folded_whole():
    diagram = f"```mermaid\n{LINES * 10}```"
    assert fold(diagram) == ("", diagram, "")


def test_details_that_are_never_closed_fold_as_any_text_does():
    assert fold(f"<details>\n\n{PROSE}").start.count("Some words.") == 9

"""The lines of a file that something withheld read or wrote do not come back in what follows."""

import pytest

from ssg.gate import clear
from ssg.model import AgentMessage, File, FileChange, Hunk, Notice, Text, ToolCall, Transcript, UserMessage
from ssg.settings import PageSettings, Settings

LINE = "margin = cost * MARGIN_OF_THE_SHOP"
TEXT = f"{LINE}\nrate = 7\n"
CHECK = "python -m pytest -q tests/test_prices.py"


def read(id="read"):
    return ToolCall(tool_name="Read", id=id, kind="read", target="/app/p.py", output=TEXT)


def run(command, output="", id="first"):
    return ToolCall(tool_name="Bash", id=id, kind="run", target=command, output=output)


def edit(diff, id="edit"):
    change = FileChange(path="/app/p.py", action="update", hunks=(Hunk(text=diff),))
    return ToolCall(tool_name="Edit", id=id, kind="edit", target="/app/p.py", changes=(change,))


def delegated(call, id):
    subagent = Transcript(messages=(AgentMessage(content=(call,)),))
    return ToolCall(tool_name="Task", id=id, kind="subagent", subagent=subagent)


def shown(*turns, **own):
    """What is left of one turn for each list of things. A file is attached to the prompt."""
    messages = []
    for number, things in enumerate(turns, 1):
        files = [it for it in things if isinstance(it, File)]
        messages.append(UserMessage(id=f"u{number}", content=(Text(text=f"Prompt {number}"), *files)))
        parts = tuple(it for it in things if not isinstance(it, File | Notice))
        messages += [AgentMessage(id=f"a{number}", content=parts), *(it for it in things if isinstance(it, Notice))]
    return repr(clear(Transcript(messages=tuple(messages)), Settings(), PageSettings(**own)).transcript)


READS = [
    read("first"),
    run("cd /app && cat p.py", TEXT),
    run("grep -n = p.py", f"1:{LINE}\n2:rate = 7"),
    delegated(read(), "first"),
    Notice(id="first", kind="shell", title="cat p.py", text=TEXT),
]
WRITES = [
    edit(f"+{LINE}\n+rate = 7", "first"),
    run(f"cat > p.py <<'EOF'\n{TEXT}EOF"),
    File(id="first", name="p.py", text=TEXT),
]


@pytest.mark.parametrize(
    ("first", "own"),
    [*((it, {"cut": ("first",)}) for it in READS + WRITES), *((it, {"omit_turns": "1"}) for it in WRITES)],
)
@pytest.mark.parametrize("more", [{}, {"turns": "2"}, {"omit": ("tool-output",)}])
def test_they_go_from_all_that_follows(first, own, more):
    later = [
        read(),
        edit(f" {LINE}\n-rate = 7\n+rate = 8"),
        delegated(read(), "task"),
        Text(text=f"It says:\n\n    {LINE}"),
        File(name="p.py", text=TEXT),
    ]
    left = shown([first], later, **own, **more)
    assert ("MARGIN" in left, "rate = 7" in left, "rate = 8" in left) == (False, False, True)


@pytest.mark.parametrize("first", READS)
def test_what_an_omitted_turn_only_read_is_not_quoted_but_can_be_read_again(first):
    assert LINE not in shown([first], [Text(text=f"It says:\n\n    {LINE}")], omit_turns="1")
    assert shown([first], [read(), edit(f" {LINE}\n-rate = 7\n+rate = 8")], omit_turns="1").count(LINE) == 2


def test_an_excerpt_withholds_nothing():
    assert LINE in shown([read("first")], [read()], turns="2")


def test_what_an_earlier_turn_shows_stays_though_an_omitted_turn_reads_it_again():
    assert shown([read("first")], [read("again")], [read()], omit_turns="2").count(LINE) == 2


def test_a_cut_takes_nothing_from_the_calls_before_it():
    assert shown([read("first"), read("again"), read()], cut=("again",)).count(LINE) == 1


def test_a_command_that_is_run_again_stays_with_its_result():
    script, result = f"cat > p.py <<'EOF'\n{TEXT}EOF\n{CHECK} | tail -1", "12 passed, 1 skipped in 0.31s"
    left = shown([run(script, result)], [run(f"{CHECK} | tail -1", result, "again")], omit_turns="1")
    assert (CHECK in left, result in left) == (True, True)

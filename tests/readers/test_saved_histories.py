"""SpecStory's Markdown, Claude Code's `/export`, Antigravity's steps and Hugging Face's session traces."""

import json
import random

import pytest

from ssg.model import File, Hunk, UserMessage
from ssg.model.places import numbered
from ssg.readers import SOURCE_SUFFIXES, read
from tests.readers.helpers import FIXTURES, calls, is_side_file, parts, prompts, read_one, records, save, story, write
from tests.readers.test_any_format import read_soundly

SPECSTORY, EXPORT = FIXTURES / "specstory/history.md", FIXTURES / "claude-export/export.txt"
ANTIGRAVITY, TRACE = FIXTURES / "antigravity/transcript.jsonl", FIXTURES / "session-trace/trace.jsonl"
each_text = pytest.mark.parametrize("sample", [SPECSTORY, EXPORT], ids=lambda path: path.parent.name)


def test_specstory_in_its_old_and_new_forms():
    transcript = read_one(SPECSTORY, "specstory")
    assert story(transcript) == [
        "> Fix the basket total.",
        "(The cart is the place to start.)",
        "edit /srv/shop/cart.py: completed",
        "run make test: error",
        "subagent : completed",
        "It is rounded once now.\n\n---\n\nOne test still fails.",
        "> /review the cart",
        "read cart.py: completed",
        "run make lint: completed",
        "```bash\nmake example\n```",
    ]
    edit, run, subagents, *_ = calls(transcript)
    diff = " def total(rows):\n-    return sum(rows)\n+    return round(sum(rows)) if len(rows) > 0 else 0"
    assert edit.changes[0].hunks == (Hunk(text=diff),)
    assert (run.intent, run.exit_code) == ("Run the tests", 2) and run.output.endswith("only looks like a prompt.")
    assert story(subagents.subagent) == ["Nothing else calls it."]
    facts = (transcript.agent, transcript.id, transcript.title, transcript.models)
    assert facts == ("Cursor (SpecStory)", "sample-1", "Basket total", ("sample-model",))


def test_an_export_is_read_as_it_was_before_it_was_drawn():
    transcript = read_one(EXPORT, "claude-export")
    assert story(transcript) == [
        "[command] /model Set model to Opus",
        "> Fix the basket total.",
        "other : completed",
        "The total is added up in two places, and only one of them rounds it, so the two can differ."
        " I will keep the first, and let the other call it.",
        "edit cart.py: completed",
        "run make test: error",
        "run make clean: declined",
        "It is rounded once now.\n\n```\n┌───┐\n│ 2 │\n└───┘\n```",
        "[interrupted]",
    ]
    _, edit, run, _ = calls(transcript)
    assert edit.changes[0].hunks[0].text.endswith("\n+    return round(sum(row.price for row in rows), 2)")
    assert (run.exit_code, run.truncated) == (2, True) and run.output.endswith(
        "the edge, and so goes on below, where it is cut in two"
    )
    assert (transcript.models, transcript.cwd) == (("Opus 4.5",), "~/shop") and "sample@" not in repr(transcript)


@pytest.mark.parametrize(("before", "after"), [("❯ ", ""), ("⏺ Bash(use ", ")\n  ⎿  Done"), ("⏺ Bash(env)\n  ⎿  ", "")])
def test_a_key_that_the_terminal_cut_in_two_is_whole_again(tmp_path, before, after):
    key = "k" * 80
    room = 60 - len(before.rpartition("\n")[2])
    text = f"❯ Go on.\n\n{before}{key[:room]}\n     {key[room:]}{after}\n\n⏺ Done.\n"
    assert key in repr(read_one(save(tmp_path / "export.txt", text.encode()), "claude-export"))


def test_rows_of_one_length_are_not_taken_for_a_wrapped_line(tmp_path):
    rows = [f"-rw-r--r--  1 sample  staff  10{number} 1 Sep 10:00 a{number}.txt" for number in range(4)]
    text = "❯ List them.\n\n⏺ Bash(ls -l)\n  ⎿  " + "\n     ".join(rows)
    assert calls(read_one(save(tmp_path / "export.txt", text.encode()), "claude-export"))[0].output == "\n".join(rows)


@each_text
def test_text_is_a_source_only_when_named(sample):
    assert sample.suffix not in SOURCE_SUFFIXES


@each_text
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_text_reads_the_same_as_windows_saves_it(sample, encoding, tmp_path):
    text = sample.read_text(encoding="utf-8").replace("\n", "\r\n")
    assert read_soundly(save(tmp_path / sample.name, text.encode(encoding))) == read_soundly(sample)


@each_text
def test_damaged_text_never_gives_a_traceback(sample, tmp_path):
    rng, lines = random.Random(1), sample.read_text(encoding="utf-8").split("\n")
    for _ in range(150):
        damaged = [rng.choice([line, line, line, line[: rng.randint(0, 12)], rng.choice(lines)]) for line in lines]
        read_soundly(save(tmp_path / sample.name, "\n".join(damaged).encode()), format=sample.parent.name)


def test_antigravity_pairs_results_by_their_order_and_waits_for_a_background_command():
    transcript = read_one(ANTIGRAVITY, "antigravity")
    assert story(transcript) == [
        "> Fix the basket total.",
        "(The cart is the place to start.)",
        "read /srv/shop/cart.py: completed",
        "edit /srv/shop/cart.py: completed",
        "run make test: error",
        "It is rounded once now, and one test still fails.",
    ]
    view, edit, run = calls(transcript)
    assert (view.output, edit.changes[0].hunks[0].new_start) == ("total = sum(rows)", 1)
    assert (run.exit_code, run.output, transcript.models) == (2, "1 failed, 3 passed", ("Sample 1.5 (Low)",))


def test_steps_out_of_order_or_missing_do_not_shift_the_results(tmp_path):
    steps = records(ANTIGRAVITY)
    transcript = read_one(write(tmp_path / "log.jsonl", steps[0], steps[4], steps[2], *steps[5:]), "antigravity")
    assert [call.status for call in calls(transcript)] == [None, "completed", "error"]


def test_a_prompt_that_takes_the_place_of_another_has_rewound_it(tmp_path):
    steps = records(ANTIGRAVITY)
    again = steps[0] | {"content": "<USER_REQUEST>\nLeave it.\n</USER_REQUEST>"}
    transcript = read_one(write(tmp_path / "log.jsonl", *steps, again), "antigravity")
    assert (story(transcript), transcript.rewound) == (["> Leave it."], 1)


def test_the_two_files_give_one_page_with_the_whole_text(tmp_path):
    def written(text):
        call = {"name": "write_to_file", "args": {"TargetFile": json.dumps("/a.py"), "CodeContent": text}}
        return records(ANTIGRAVITY)[2] | {"tool_calls": [call]}

    short = write(tmp_path / "transcript.jsonl", records(ANTIGRAVITY)[0], written('"a = 1\\nb\n<truncated 5 bytes>'))
    [call] = calls(read_one(short, "antigravity"))
    assert (call.changes[0].added, call.args) == (0, {"start of content": "a = 1\nb\n<truncated 5 bytes>"})
    full = write(tmp_path / "transcript_full.jsonl", written(json.dumps("a = 1\nb = 2\n")))
    assert calls(read_one(short, "antigravity"))[0].changes[0].added == 2
    assert read_one(full, "antigravity") == read_one(short, "antigravity") and is_side_file(full, tmp_path)


def test_a_session_trace_shows_the_branch_that_was_kept_under_the_numbers_of_the_whole_file():
    transcript = read_one(TRACE, "session-trace")
    assert story(transcript)[:4] == [
        "> What is the total?",
        "(The tool adds them up.)",
        "other : completed",
        "It is 12.",
    ]
    assert [(call.tool_name, call.output) for call in calls(transcript)] == [("get_total", "twelve euros")]
    assert [turn for turn, message in numbered(transcript.messages) if isinstance(message, UserMessage)] == [1, 3]
    assert (prompts(transcript)[-1], transcript.rewound) == ("And with tax?", 1)
    assert [file.text for file in parts(transcript, File, UserMessage)] == ["pears,12"]


def test_a_trace_on_one_line_reads_the_same(tmp_path):
    assert read_one(save(tmp_path / "trace.json", records(TRACE)), "session-trace") == read_one(TRACE, "session-trace")


def test_a_session_of_pi_that_names_a_harness_is_still_pi(tmp_path):
    header, *entries = records(FIXTURES / "pi/session.jsonl")
    assert read(write(tmp_path / "session.jsonl", header | {"harness": "sample-app"}, *entries)).format == "pi"

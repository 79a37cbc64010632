import json

import pytest

from ssg.model import File, Usage, UserMessage
from ssg.readers import read
from tests.readers.helpers import FIXTURES, PNG, calls, notices, parts, passages, prompts, read_all, read_one, save


def trajectory(*steps, **fields):
    numbered = [{"step_id": number, "source": "agent"} | step for number, step in enumerate(steps, 1)]
    return {"schema_version": "1.4", "agent": {"name": "demo"}, "steps": numbered, **fields}


def user(message):
    return {"source": "user", "message": message}


def step(names, *results):
    return {"tool_calls": [{"function_name": name} for name in names], "observation": {"results": results}}


def delegating(*paths):
    return step(["delegate"], {"subagent_trajectory_ref": [{"trajectory_path": path} for path in paths]})


@pytest.fixture
def run(tmp_path):
    return lambda *steps, **fields: read_one(save(tmp_path / "trajectory.json", trajectory(*steps, **fields)), "atif")


def test_a_trajectory_gets_the_full_treatment():
    transcript = read_one(FIXTURES / "atif" / "trajectory.json", "atif")
    view, lint, delegate, finish = calls(transcript)
    assert (prompts(transcript), passages(transcript)) == (["Check the config."], ["Looking.", "One bad key."])
    assert (view.kind, view.output, view.first_line) == ("read", "port = 80", 1)
    assert (lint.status, lint.exit_code, lint.output) == ("error", 1, "bad key")
    assert (delegate.kind, delegate.target, passages(delegate.subagent)) == (
        "subagent",
        "Check the port.",
        ["It is free."],
    )
    assert (finish.status, transcript.finished, notices(transcript)) == ("completed", True, [("compaction", "")])
    assert (transcript.models, transcript.usage) == (
        ("gpt-5",),
        Usage(input_tokens=100, cached_tokens=60, output_tokens=10),
    )
    assert "PRIVATE" not in repr(transcript)


@pytest.mark.parametrize(
    ("names", "outputs", "expected"),
    [
        ("ab", "12", [("a", "1"), ("b", "2")]),
        ("ab", "1", [("a", ""), ("b", "1")]),
        ("", "1", [("observation", "1")]),
    ],
)
def test_results_without_ids_pair_by_place(run, names, outputs, expected):
    found = calls(run(step(names, *({"content": output} for output in outputs))))
    assert [(call.tool_name, call.output) for call in found] == expected
    assert {call.status for call in found} == {"completed"}


def test_terminus_shows_its_task_and_commands_without_its_prompts(run):
    opening = "You are an AI assistant tasked with solving command-line tasks. PRIVATE\nTask Description:\nList files."
    raw = {"analysis": "Empty.", "plan": "List.", "commands": [{"keystrokes": "ls\n", "duration": 1}]}
    transcript = run(
        user(f"{opening}\n\nCurrent terminal state:\n$"),
        {
            "message": json.dumps(raw),
            "observation": {"results": [{"content": "New Terminal Output:\n\n/app# ls\na.txt\n"}]},
        },
        {"source": "system", "message": "Performed context summarization."},
        user("Here are the answers the other agent provided. None."),
        {"message": "Analysis: Done.\nPlan: Stop."} | step(["mark_task_complete"], {"content": ""}),
        final_metrics={"total_prompt_tokens": 9},
    )
    listing, _ = calls(transcript)
    assert (prompts(transcript), transcript.finished, transcript.usage.input_tokens) == (["List files."], True, 9)
    assert passages(transcript) == ["Analysis: Empty.\n\nPlan: List.", "Analysis: Done.\n\nPlan: Stop."]
    assert (listing.kind, listing.target, listing.args, listing.output) == ("run", "ls", {}, "a.txt")
    assert notices(transcript) == [("compaction", "Here are the answers the other agent provided. None.")]


def test_continuations_and_subagent_files_join_their_parent(run, tmp_path):
    copied = user("Go.") | {"is_copied_context": True}
    others = [
        save(
            tmp_path / "trajectory.cont-1.json", trajectory(copied, delegating("subagents/a.json", "subagents/b.json"))
        ),
        save(tmp_path / "subagents" / "a.json", trajectory(user("Task A"), {"message": "A"})),
        save(tmp_path / "subagents" / "b.json", trajectory(user("Task B"), {"message": "B"})),
    ]
    assert prompts(read_all(others[0])[0][0]) == ["Go."]
    transcript = run(user("Go."), continued_trajectory_ref="trajectory.cont-1.json")
    assert prompts(transcript) == ["Go."]
    assert [(call.target, passages(call.subagent)) for call in calls(transcript)] == [
        ("Task A", ["A"]),
        ("Task B", ["B"]),
    ]
    for path in others:
        reading = read(path, root=tmp_path)
        assert (list(reading.transcripts), reading.side_file) == ([], True)


def test_a_trajectory_that_refers_to_itself_shows_once(run):
    transcript = run(user("Go."), delegating("./trajectory.json"), continued_trajectory_ref="trajectory.json")
    assert (prompts(transcript), calls(transcript)[0].subagent) == (["Go."], None)


def test_a_child_that_nothing_refers_to_still_shows(run):
    transcript = run(user("Go."), {"message": "Done."}, subagent_trajectories=[trajectory({"message": "Child."})])
    assert passages(calls(transcript)[0].subagent) == ["Child."]


def test_only_images_inside_the_input_are_read(tmp_path):
    paths = ["in.png", "../out.png", str(tmp_path / "out.png"), "notes.txt"]
    save(tmp_path / "out.png", PNG)
    save(tmp_path / "out.json", trajectory({"message": "PRIVATE"}))
    save(tmp_path / "run" / "in.png", PNG)
    save(tmp_path / "run" / "notes.txt", b"<svg>PRIVATE")
    images = [{"type": "image", "source": {"path": path, "media_type": "text/plain"}} for path in paths]
    [transcript], warnings = read_all(
        save(tmp_path / "run" / "a.json", trajectory(user(images), delegating("../out.json")))
    )
    assert [file.data for file in parts(transcript, File, UserMessage)] == [PNG, b"", b"", b""]
    assert "PRIVATE" not in repr(transcript)
    assert warnings == ["refers to a subagent whose file is missing or outside the input, so it is left out."]


def test_the_corpus_has_each_passage_and_call(corpus):
    for path in (corpus / "atif").glob("*/*"):
        steps = json.loads(path.read_bytes())["steps"]
        [transcript], _ = read_all(path)
        said = [each for each in steps if each["source"] == "agent" or "model_name" in each]
        raw = [json.loads(each["message"]) for each in said if each["message"].startswith("{")]
        names = [call["function_name"] for each in said for call in each.get("tool_calls", [])]
        found = [call for call in calls(transcript) if call.tool_name not in ("observation", "subagent")]
        assert len(found) == len(names) + sum(len(each["commands"]) + each["task_complete"] for each in raw), path
        assert len(passages(transcript)) == sum(bool(each["message"]) for each in said) + names.count("finish"), path
        summaries = [text for _, text in notices(transcript) if text]
        assert len(prompts(transcript) + summaries) == sum(each["source"] == "user" for each in steps), path

import json
import re

import pytest

from ssg.model import Artifact, File, Reasoning, Source, Text, UserMessage
from ssg.readers import read
from tests.readers.helpers import FIXTURES, calls, notices, parts, passages, prompts, read_all, read_one, save, save_zip

EXPORT = FIXTURES / "claude-ai" / "conversations.json"


def use(name, **input):
    return {"type": "tool_use", "name": name, "input": input}


def result(text, **fields):
    return {"type": "tool_result", "content": [{"text": text}], **fields}


@pytest.fixture
def reply(tmp_path):
    def build(*content, **fields):
        record = {"chat_messages": [{"sender": "assistant", "content": content, **fields}]}
        return read_one(save(tmp_path / "chat.json", record), "claude-ai")

    return build


@pytest.fixture(scope="module")
def kettle():
    return read_one(EXPORT, "claude-ai")


def test_only_the_kept_branch_shows_and_no_other_chat(kettle):
    assert prompts(kettle) == ["Make a timer.", "Longer."]
    assert (kettle.id, kettle.title, kettle.rewound, kettle.finished) == ("kettle", "Kettle timer", 1, True)
    assert not re.search("PRIVATE|ABANDONED", repr(kettle))


def test_an_attachment_shows_once_with_its_text(kettle):
    files = parts(kettle, File, UserMessage)
    assert [(file.name, file.text) for file in files] == [("notes.txt", "three minutes"), ("kettle.jpg", "")]


def test_calls_have_typed_fields(kettle):
    _, search, view, run, *_ = calls(kettle)
    assert (search.target, search.output, search.sources[0].title) == ("brewing time", "", "Tea")
    assert (view.kind, view.output, view.first_line) == ("read", "minutes = 3", 4)
    assert (run.intent, run.output, run.exit_code, run.status, run.args) == ("Try it", "no such file", 2, "error", {})
    assert parts(kettle, Reasoning)[0].seconds == 3


def test_a_cited_sentence_stays_one_passage(kettle):
    answer = parts(kettle, Text)[0]
    assert answer.text == "Tea needs three minutes ([example.com](https://example.com/tea)), so I used that."
    assert answer.final
    assert [(source.url, source.title) for source in parts(kettle, Source)] == [("https://example.com/tea", "Tea")]


def test_an_artifact_shows_its_last_version_of_each_turn(kettle):
    assert [(each.text, each.language) for each in parts(kettle, Artifact)] == [
        ("<p>3:00</p>", "html"),
        ("<p>4:30</p>", "html"),
    ]
    assert calls(kettle)[-1].changes[0].hunks[0].text == "-<p>4:00</p>\n+<p>4:30</p>"


def test_an_update_to_an_unknown_artifact_is_only_a_diff(reply):
    transcript = reply(use("artifacts", id="x", command="update", old_str="a", new_str="b"))
    assert (calls(transcript)[0].changes[0].hunks[0].text, parts(transcript, Artifact)) == ("-a\n+b", [])


def test_a_failed_call_makes_no_artifact(reply):
    transcript = reply(use("artifacts", id="x", content="a"), result("Bad input", is_error=True))
    assert (calls(transcript)[0].status, parts(transcript, Artifact)) == ("error", [])


def test_tags_in_older_chats_become_thinking_and_artifacts(reply):
    transcript = reply(
        text=' Use `<antArtifact>`.\n<antThinking>Yes.</antThinking>\n<antArtifact identifier="a" '
        'type="application/vnd.ant.react" title="A > B &amp; C">\n<div>```</div>\n</antArtifact>\nDone.'
    )
    assert passages(transcript) == ["Use `<antArtifact>`.", "Done."]
    assert parts(transcript, Reasoning)[0].text == "Yes."
    assert [(a.title, a.language, a.text) for a in parts(transcript, Artifact)] == [
        ("A > B & C", "jsx", "<div>```</div>")
    ]


def test_a_placeholder_says_that_something_is_missing(reply):
    transcript = reply(text="```\nThis block is not supported on your current device yet.\n```")
    assert passages(transcript) == ["*(The export leaves out what stood here.)*"]


def test_a_presented_file_is_an_answer_with_its_text_if_that_is_known(reply):
    transcript = reply(
        use("create_file", path="/out/a.py", file_text="x = 1"),
        use("create_file", path="/out/b.py", file_text="y = 1"),
        use("str_replace", path="/out/a.py", old_str="1", new_str="2"),
        use("bash_tool", command="sed -i s/1/3/ /out/b.py"),
        use("present_files", filepaths=["/out/a.py", "/out/b.py"]),
    )
    assert [(artifact.title, artifact.text) for artifact in parts(transcript, Artifact)] == [("a.py", "x = 2")]
    assert [file.name for file in parts(transcript, File)] == ["b.py"]


def test_a_result_never_shows_under_a_call_of_another_name(reply):
    transcript = reply(use("web_search", query="q"), result("PRIVATE", name="recent_chats"))
    assert "PRIVATE" not in repr(transcript)


def test_types_and_tool_names_may_be_in_any_case(reply):
    transcript = reply(use("Recent_Chats") | {"type": "TOOL_USE"}, result("PRIVATE"), use("Artifacts", content="a"))
    assert ([call.output for call in calls(transcript)], len(parts(transcript, Artifact))) == (["", ""], 1)


def test_the_analysis_tool_is_a_run(reply):
    [call] = calls(
        reply(use("repl", code="go()"), result(json.dumps({"status": "error", "logs": ["a"], "error": "b"})))
    )
    assert (call.kind, call.target, call.output, call.status) == ("run", "go()", "a\nb", "error")


def test_a_stopped_reply_leaves_its_call_unanswered(reply):
    transcript = reply(
        {"type": "voice_note", "text": "Spoken."},
        use("web_search", query="q"),
        stop_reason="user_canceled",
        compaction_summary=[{"type": "text", "text": "So far."}],
    )
    assert (passages(transcript), calls(transcript)[0].status) == (["Spoken."], None)
    assert notices(transcript) == [("interrupted", ""), ("compaction", "So far.")]


def test_without_a_leaf_the_newest_message_is_kept(tmp_path):
    messages = [
        {"uuid": text, "parent_message_uuid": "root", "sender": "Human", "text": text, "created_at": time}
        for text, time in (("new", "2026-01-02"), ("old", "2026-01-01"))
    ]
    assert prompts(read_one(save(tmp_path / "a.json", {"chat_messages": messages}), "claude-ai")) == ["new"]


@pytest.mark.parametrize("parent", [None, "deleted"])
def test_a_lost_parent_does_not_cost_the_start_of_the_chat(tmp_path, kettle, parent):
    [record] = json.loads(EXPORT.read_bytes())
    record["chat_messages"][1]["parent_message_uuid"] = parent
    assert read_one(save(tmp_path / "a.json", record), "claude-ai") == kettle


def test_unknown_blocks_and_bad_conversations_are_warnings(tmp_path):
    odd = {"chat_messages": [{"sender": "assistant", "content": [{"type": "hologram"}, "Hi"]}]}
    transcripts, warnings = read_all(save(tmp_path / "a.json", [{"chat_messages": None}, {"chat_messages": []}, odd]))
    assert [passages(transcript) for transcript in transcripts] == [["Hi"]]
    assert warnings == [
        "skipped conversation 1, which has no 'chat_messages'.",
        "skipped a block of unknown type 'hologram'.",
    ]


def test_account_files_never_show_zipped_or_not(tmp_path, kettle):
    names = ("users.json", "memories.json", "projects.json", "projects/0a1b2c3d-0000-4000-8000-000000000000.json")
    files = {name: [{"name": "PRIVATE"}] for name in names} | {"conversations.json": EXPORT.read_bytes()}
    assert read_one(save_zip(tmp_path / "export.zip", files), "claude-ai") == kettle
    for path in [save(tmp_path / name, content) for name, content in files.items()][:-1]:
        reading = read(path, root=tmp_path)
        assert (list(reading.transcripts), reading.warnings, reading.side_file) == ([], [], True)


def test_the_corpus_has_each_prompt_artifact_and_call(corpus):
    for path in (corpus / "claude-ai").glob("*/*"):
        records = json.loads(path.read_bytes())
        transcripts, warnings = read_all(path)
        assert warnings == []
        for record, transcript in zip(records if isinstance(records, list) else [records], transcripts, strict=True):
            messages = record["chat_messages"]
            content = json.dumps([message.get("content") for message in messages])
            assert len(prompts(transcript)) == sum(message["sender"] == "human" for message in messages)
            assert len(transcript.messages) == len(messages)
            assert len(calls(transcript)) == content.count('"tool_use"')
            assert len(parts(transcript, Artifact)) == content.count("<antArtifact") + content.count('"tool_use"')

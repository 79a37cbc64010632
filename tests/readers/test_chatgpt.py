import json
import re

import pytest

from ssg.model import Artifact, File, Reasoning, Source, Text, UserMessage
from ssg.readers import read
from ssg.readers.chatgpt.markers import unfence_drafts
from tests.readers.helpers import (
    FIXTURES,
    PNG,
    calls,
    notices,
    parts,
    passages,
    prompts,
    read_all,
    read_one,
    save,
    save_zip,
)

EXPORT = FIXTURES / "chatgpt" / "conversations.json"
PAGE = {"url": "https://www.example.com/a_(b)", "title": "A [page]"}
LINK = "https://www.example.com/a_%28b%29"


def message(role, content, name=None, **fields):
    content = {"content_type": "text", "parts": [content]} if isinstance(content, str) else content
    return {"author": {"role": role, "name": name}, "content": content, **fields}


def conversation(*messages, **fields):
    mapping = {f"n{at}": {"parent": f"n{at - 1}" if at else None, "message": each} for at, each in enumerate(messages)}
    return {"mapping": mapping, "current_node": f"n{len(messages) - 1}", **fields}


@pytest.fixture
def chat(tmp_path):
    return lambda *messages: read_one(save(tmp_path / "chat.json", conversation(*messages)), "chatgpt")


@pytest.fixture(scope="module")
def tides():
    return read_one(EXPORT, "chatgpt")


def test_only_the_kept_branch_shows_and_nothing_private(tides):
    assert prompts(tides) == ["When is high tide here?", "Write it up."]
    assert (tides.id, tides.title, tides.models, tides.rewound, tides.finished) == (
        "tides",
        "Tides",
        ("gpt-5",),
        1,
        True,
    )
    assert not re.search("PRIVATE|ABANDONED", repr(tides))


def test_thoughts_have_their_summary_and_duration(tides):
    [thought] = parts(tides, Reasoning)
    assert (thought.text, thought.seconds) == ("**Finding the beach**\n\nThe sign names it.", 4)


def test_calls_have_typed_fields(tides):
    memory, search, python, *_ = calls(tides)
    assert (memory.tool_name, memory.args, memory.output) == ("bio", {}, "")
    assert (search.kind, search.target, search.args, search.sources[0].title) == (
        "web",
        "tide times",
        {},
        "Tide tables",
    )
    assert (python.kind, python.target, python.status, python.output) == (
        "run",
        "plot(tides)",
        "error",
        "NameError: plot",
    )


def test_an_answer_has_links_sources_and_files(tides):
    answer = parts(tides, Text)[0]
    assert (answer.text, answer.final) == ("At noon. ([Example](https://example.com/tides)) See the table.", True)
    assert [source.title for source in parts(tides, Source)] == ["Tide tables", "The moon"]
    assert [file.name for file in parts(tides, File)] == ["out.csv"]


def test_a_canvas_shows_once_a_turn_and_its_update_is_a_diff(tides):
    [canvas] = parts(tides, Artifact)
    assert (canvas.title, canvas.language, canvas.text) == ("Tides", "markdown", "# Tides\nHigh at one.")
    assert calls(tides)[-1].changes[0].hunks[0].text == " # Tides\n-High at noon.\n+High at one."


@pytest.mark.parametrize(
    ("update", "expected"),
    [
        ({"pattern": ".*", "replacement": "new\\n"}, "new\\n"),
        ({"pattern": "a", "replacement": "x", "multiple": True}, "x b\nx b"),
        ({"pattern": "a.*?b", "replacement": "x"}, "x\na b"),
        ({"pattern": r"(?s)b\n.*b", "replacement": "x"}, "a x"),
        ({"pattern": "(a+)+$", "replacement": "x"}, None),
        ({"pattern": "missing", "replacement": "x"}, None),
        ({"pattern": "a", "replacement": "x" * 60_000, "multiple": True}, None),
    ],
)
def test_a_canvas_update_is_replayed_or_else_shown_as_arguments(chat, update, expected):
    transcript = chat(
        message("assistant", json.dumps({"name": "Doc", "content": "a b\na b"}), recipient="canmore.create_textdoc"),
        message("user", "Change it."),
        message("assistant", json.dumps({"updates": [update]}), recipient="canmore.update_textdoc"),
    )
    assert [artifact.text for artifact in parts(transcript, Artifact)[1:]] == ([expected] if expected else [])
    assert bool(calls(transcript)[1].args) == (expected is None)


@pytest.mark.parametrize(
    ("text", "metadata", "expected"),
    [
        ('Go to \ue200entity\ue202["city","Oslo",0]\ue201 now.', {}, "Go to Oslo now."),
        ("So \ue200cite\ue202turn0search9\ue201.", {}, "So."),
        ("So.\ue200cite\ue202turn0sea", {}, "So."),
        ("So【4:0†notes.pdf】:contentReference[oaicite:0]{index=0}.", {}, "So."),
        ("【重要】 stays", {}, "【重要】 stays"),
        ("\ue200url\ue202Home\ue202https://example.com\ue201", {}, "[Home](https://example.com)"),
        ("\ue200url\ue202Home\ue202javascript:go()\ue201", {}, "Home"),
        ("🙂 So【7†source】.", {"citations": [{"start_ix": 5, "metadata": PAGE}]}, f"🙂 So ([example.com]({LINK}))."),
        ("【1†a】【2†b】", {"citations": [{"start_ix": 5, "metadata": PAGE}]}, f" ([example.com]({LINK}))"),
        (
            "See {{file:file-1}}.",
            {"content_references": [{"matched_text": "{{file:file-1}}", "name": "a.pdf"}]},
            "See a.pdf.",
        ),
        (
            "So.\ue200navlist\ue202News\ue202n1\ue201",
            {"content_references": [{"matched_text": "\ue200navlist\ue202News\ue202n1\ue201", "items": [PAGE]}]},
            f"So.\n\nNews\n\n- [A \\[page\\]]({LINK})",
        ),
    ],
)
def test_no_marker_is_left_and_no_word_is_lost(chat, text, metadata, expected):
    assert passages(chat(message("assistant", text, metadata=metadata))) == [expected]


def test_the_older_browser_shows_its_query_and_the_page_opened(chat):
    quote = {"content_type": "tether_quote", "url": "https://example.com", "title": "T", "text": "A 【3†link†x.com】"}
    search, click = calls(
        chat(
            message("assistant", 'search("high \\"tide\\"")', recipient="browser"),
            message("assistant", "mclick([0])", recipient="browser"),
            message("tool", quote, "browser"),
        )
    )
    assert (search.target, search.status) == ('high "tide"', "completed")
    assert (click.target, click.output) == ("https://example.com", "T\nA link")


def test_a_generated_image_is_part_of_the_answer(chat, tmp_path):
    save(tmp_path / "dalle-generations" / "file-Abc-0a1b.webp", PNG)
    image = {"parts": [{"content_type": "image_asset_pointer", "asset_pointer": "file-service://file-Abc"}]}
    transcript = chat(
        message("assistant", '{"prompt": "A wave"}', recipient="dalle.text2im"),
        message("tool", image, "dalle.text2im", metadata={"finish_details": {"type": "interrupted"}}),
        message("tool", "DALL·E displayed 1 images. Say no more.", "dalle.text2im"),
    )
    assert [(call.target, call.output) for call in calls(transcript)] == [("A wave", "")]
    assert [file.data for file in parts(transcript, File)] == [PNG]
    assert notices(transcript) == [("interrupted", "")]


def test_tool_messages_with_no_call_are_thoughts_runs_or_nothing(chat):
    ran = {"aggregate_result": {"code": "1 + 1", "status": "success"}}
    transcript = chat(
        message("user", "Why?", metadata={"targeted_reply": "one\ntwo"}),
        message("tool", "PRIVATE upload", "file_search"),
        message("tool", "Hmm.", "a8km123", metadata={"finished_text": "Thought for 7 seconds"}),
        message("tool", {"content_type": "execution_output", "text": "2"}, "python", metadata=ran),
        message("tool", "PRIVATE memory", "personal_context"),
        message("assistant", "Becau", status="in_progress"),
    )
    assert prompts(transcript) == ["> one\n> two\n\nWhy?"]
    assert [(thought.text, thought.seconds) for thought in parts(transcript, Reasoning)] == [("Hmm.", 7)]
    assert [(call.target, call.output) for call in calls(transcript)] == [("1 + 1", "2")]
    assert transcript.finished is False
    assert "PRIVATE" not in repr(transcript)


def test_without_a_current_node_the_newest_leaf_is_kept(tmp_path, tides):
    [record] = json.loads(EXPORT.read_bytes())
    assert read_one(save(tmp_path / "a.json", {"conversations": [record | {"current_node": None}]}), "chatgpt") == tides


def test_a_ring_of_parents_ends(tmp_path):
    record = conversation(message("user", "One"), message("assistant", "Two"))
    record["mapping"]["n0"]["parent"] = "n1"
    assert passages(read_one(save(tmp_path / "a.json", record), "chatgpt")) == ["Two"]


def test_one_bad_conversation_is_a_warning(tmp_path):
    good = conversation(message("user", "Hello"))
    transcripts, warnings = read_all(save(tmp_path / "a.json", [{"title": "Bad"}, good, {"mapping": []}, good]))
    assert len(transcripts) == 2
    assert warnings == [
        "skipped conversation 1, which has no 'mapping'.",
        "skipped a malformed record (AttributeError).",
    ]


def export_files():
    return {
        "conversations-000.json": EXPORT.read_bytes(),
        "conversations-001.json": [conversation(message("user", "Hello"), id="second")],
        "file_00000000aaaabbbb1111.dat": PNG,
        "user.json": {"email": "user@example.com"},
        "message_feedback.json": [],
        "file-0123456789abcdefgh-upload.json": [{"role": "user", "content": "An uploaded log"}],
    }


def test_a_zip_gives_every_part_and_its_images(tmp_path):
    (first, second), warnings = read_all(save_zip(tmp_path / "export.zip", export_files()))
    assert (second.id, warnings) == ("second", [])
    assert [(file.name, file.data) for file in parts(first, File, UserMessage)] == [
        ("beach.png", PNG),
        ("tides.csv", b""),
    ]


def test_an_unpacked_export_reads_as_its_zip_and_its_other_files_are_silent(tmp_path):
    zipped, _ = read_all(save_zip(tmp_path / "export.zip", export_files()))
    paths = [save(tmp_path / "export" / name, content) for name, content in export_files().items()]
    assert read_one(paths[0], "chatgpt") == zipped[0]
    for path in paths[3:]:
        reading = read(path)
        assert (list(reading.transcripts), reading.warnings, reading.side_file) == ([], [], True)


def test_a_log_that_only_has_the_name_of_an_account_file_is_read(tmp_path):
    assert prompts(read_one(save(tmp_path / "user.json", [{"role": "user", "content": "Hi"}]), "messages")) == ["Hi"]


def test_the_corpus_has_each_prompt_passage_and_call_of_the_kept_branch(corpus):
    for path in (corpus / "chatgpt").glob("*/*"):
        record = json.loads(path.read_bytes())
        record = record[0] if isinstance(record, list) else record
        expected, key = [0, 0, 0], record["current_node"]
        while key:
            each, key = record["mapping"][key]["message"], record["mapping"][key].get("parent")
            if each and each.get("recipient") != "all" and each["author"]["role"] == "assistant":
                expected[2] += 1
            elif each and each["author"]["role"] in ("user", "assistant"):
                said = each["content"]["content_type"] in ("multimodal_text", "text") and any(each["content"]["parts"])
                expected[each["author"]["role"] == "assistant"] += said
        transcript = read_one(path, "chatgpt")
        assert [len(prompts(transcript)), len(passages(transcript)), len(calls(transcript))] == expected, path
        assert not re.search(r"\\ue20|†|Be terse", repr(transcript))


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ('Try:\n\n:::writing{id="1" subject="Leave"}\nDear team,\n:::\nOK?', "Try:\n\n**Leave**\n\nDear team,\n\nOK?"),
        (':::writing{id="1"}\nCut sho', "Cut sho"),
        (":::note\nKept\n:::", ":::note\nKept\n:::"),
    ],
)
def test_a_draft_loses_its_fence(text, shown):
    assert unfence_drafts(text) == shown


RESEARCH = (
    message("user", "Study tides"),
    message("assistant", '{"path": "/connector_openai_deep_research/start"}', recipient="api_tool.call_tool"),
)


def widget_state(status, text):
    cited = {
        "matched_text": "\ue200cite\ue202a\ue201",
        "items": [{"url": "https://a.test/"}, {"url": "https://b.test/"}],
    }
    report = message("assistant", text, id="r", metadata={"content_references": [cited]})
    return json.dumps({"status": status, "plan": "Not for the page", "report_message": report})


def test_a_research_report_is_once_the_answer_of_the_turn_that_asked_for_it(chat):
    state = widget_state("completed", "The moon.\ue200cite\ue202a\ue201")
    hidden = {"is_visually_hidden_from_conversation": True}
    again = message("tool", f"The latest state of the widget is: {state}", "api_tool.widget_state", metadata=hidden)
    for early in (widget_state("in_progress", "A draft"), state):
        widget = message("tool", "", "api_tool.call_tool", metadata={"chatgpt_sdk": {"widget_state": early}})
        transcript = chat(*RESEARCH, widget, message("assistant", ""), message("user", "Thanks"), again)
        [report] = parts(transcript, Text)
        assert (report.text, report.final) == ("The moon. ([a.test](https://a.test/), [b.test](https://b.test/))", True)
        assert isinstance(transcript.messages[-1], UserMessage) and "Not for the page" not in repr(transcript)


def test_research_without_a_report_is_a_warning(tmp_path):
    _, [warning] = read_all(save(tmp_path / "chat.json", conversation(*RESEARCH)))
    assert "Deep Research task whose report is not in the export" in warning

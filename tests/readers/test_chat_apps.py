"""Open WebUI, LibreChat, AI Studio and Aider."""

import json

import pytest

from ssg.errors import SourceError
from ssg.model import Artifact, Source, UserMessage
from ssg.model.places import numbered
from ssg.readers import read
from ssg.readers.stored import dumps
from tests.readers.helpers import FIXTURES, calls, parts, prompts, read_all, read_one, save, story

HISTORY = FIXTURES / "aider" / "history.md"
START = "# aider chat started at 2026-01-01 10:00:00\n\n"


def sample(name):
    """A format's sample, in which whatever must not be shown says PRIVATE."""
    [path] = (FIXTURES / name).iterdir()
    transcript = read_one(path, name)
    [instructed] = read(path, system_prompt=True).transcripts
    assert b"PRIVATE" in path.read_bytes() and b"PRIVATE" not in dumps(instructed)
    assert (transcript.system_prompt, instructed.system_prompt) == ("", "" if name == "aider" else "Be brief.")
    return transcript


def turns(transcript):
    messages = numbered(transcript.messages)
    return [(turn, message.content[0].text) for turn, message in messages if isinstance(message, UserMessage)]


def libre(id, parent, text, **fields):
    sender = {"isCreatedByUser": id[0] == "u", "sender": "User" if id[0] == "u" else "Helper"}
    return {"messageId": id, "parentMessageId": parent, "text": text} | sender | fields


def webui(*contents, **chat):
    nodes = {
        str(n): {
            "id": str(n),
            "parentId": str(n - 1) if n else None,
            "role": ("user", "assistant")[n % 2],
            "content": c,
        }
        for n, c in enumerate(contents)
    }
    return {"history": {"messages": nodes, "currentId": str(len(nodes) - 1)}} | chat


def test_open_webui():
    transcript = sample("open-webui")
    assert story(transcript) == [
        *("> When is high tide?", "(Look it up & answer.)", "web tides: completed", "At six."),
        *("> In minutes?", "run print(6*60): completed", "web https://example.com: error", "360."),
        "[error] Connection lost",
    ]
    assert calls(transcript)[0].output == "High at 6. " * 60
    assert (transcript.cost, transcript.rewound, parts(transcript, Source)[0].title) == (0.25, 1, "Tides")


def test_open_webui_details_in_code_or_of_no_known_type_are_prose(tmp_path):
    text = '```\n<details type="reasoning">x</details>\n```\n<details><summary>More</summary>y</details>'
    assert story(read_one(save(tmp_path / "a", webui("Hi", text)), "open-webui")) == ["> Hi", text]


def test_open_webui_without_its_current_message_takes_a_branch_that_has_a_root(tmp_path):
    chat = webui("Hi", "Hello")
    chat["history"]["currentId"] = "gone"
    chat["history"]["messages"]["x"] = {"parentId": "gone", "role": "user", "content": "Orphan", "timestamp": 9}
    assert story(read_one(save(tmp_path / "a", chat), "open-webui")) == ["> Hi", "Hello"]


def test_open_webui_warns_when_every_reply_is_empty(tmp_path):
    assert "replies are all empty" in read_all(save(tmp_path / "a", webui("Hi", "")))[1][0]


def test_a_bare_open_webui_chat_keeps_the_turn_numbers_of_its_list(tmp_path):
    chat = webui("One", "Yes", "", "A cat", "Two")
    chat["history"]["messages"]["2"]["files"] = [{"type": "image", "url": "/files/1"}]
    chat["messages"] = list(chat["history"]["messages"].values())
    assert turns(read_one(save(tmp_path / "a", chat), "open-webui")) == [(1, "One"), (1, ""), (2, "Two")]


def test_librechat():
    transcript = sample("librechat")
    assert story(transcript) == [
        *("> Make a page.", "(Plan it.)", "run 1/0: error", "Here.", "Done."),
        *("> Again.", "Start", "[interrupted]"),
    ]
    assert [(each.title, each.text) for each in parts(transcript, Artifact)] == [("Page", "<p>Hi</p>")]
    assert (transcript.models, turns(transcript)) == (("sample-1",), [(1, "Make a page."), (2, "Again.")])


def test_librechat_keeps_the_turn_numbers_and_anchors_of_its_flat_list(tmp_path, cli):
    messages = [libre("u1", None, "One"), libre("a1", "u1", "Yes"), libre("u2", "a1", "Draft")]
    messages += [libre("u3", "a1", "Hidden"), libre("a3", "u3", "Hidden too"), libre("u4", "a3", "Last")]
    path = save(tmp_path / "content" / "a.json", {"conversationId": "c", "messages": messages})
    transcript = read_one(path, "librechat")
    assert turns(transcript) == [(1, "One"), (3, "Hidden"), (4, "Last")]
    anchors = [each.id for each in transcript.messages if isinstance(each, UserMessage)]
    assert anchors == ["mc89623e908", "m87d8d33152", "m0c41721f80"]  # Those of the first, fourth and sixth message.
    path.with_suffix(".toml").write_text("omit_turns = [2, 3]")
    assert cli("build", "content", "-o", "out").exit_code == 0
    page = (tmp_path / "out" / "a.html").read_text(encoding="utf-8")
    assert "Last" in page and "Hidden" not in page and "Draft" not in page


def test_librechat_prompts_nested_in_a_list_take_no_number(tmp_path):
    root = libre("u1", None, "One", children=[libre("a1", "u1", "Yes", children=[libre("u2", "a1", "Two")])])
    assert turns(read_one(save(tmp_path / "a", {"messages": [root]}), "librechat")) == [(1, "One"), (1, "Two")]


def test_a_long_librechat_tree_is_not_too_deep_but_a_deep_argument_is(tmp_path):
    tree = []
    for number in reversed(range(300)):
        tree = [libre(f"{'ua'[number % 2]}{number}", None, str(number), children=tree)]
    export = {"conversationId": "c", "messagesTree": tree}
    assert prompts(read_one(save(tmp_path / "a", export), "librechat")) == [str(n) for n in range(0, 300, 2)]
    with pytest.raises(SourceError, match="nested more than"):
        read(save(tmp_path / "a", export | {"options": json.loads("[" * 200 + "]" * 200)}))


def test_ai_studio():
    transcript = sample("ai-studio")
    assert story(transcript) == ["> Sum this sample.", "(Use code.)", "run 1/0: error", "It failed."]
    assert (transcript.models, len(transcript.messages)) == (("sample-1",), 2)


def test_aider():
    transcript = sample("aider")
    lines = story(transcript)
    assert lines.pop(4).startswith("[error] The LLM did not conform to the edit format.\n# 1 SEARCH")
    assert lines == [
        *("[command] /add a.md Added a.md to the chat", "> Fix this sample.", "#### Plan\n> A quote."),
        *("edit a.md: error", "edit a.md: completed", "other 1234abc docs: Fix it: completed", "run make: completed"),
        *("> Explain,\nat length.", "(Where to)", "[interrupted]"),
    ]
    assert calls(transcript)[1].changes[0].hunks[0].text == "-```\n-old\n+new"
    assert (transcript.cost, transcript.usage.input_tokens, transcript.usage.cached_tokens) == (0.25, 3500, 1000)


@pytest.mark.parametrize("ending", ["  ", ""])
@pytest.mark.parametrize(
    ("block", "diff"),
    [
        ("a.py\n```python\nnew\n```", "+new"),
        ("```python\na.py\n<<<<<<< SEARCH\nold\n=======\nnew\n>>>>>>> REPLACE\n```", "-old\n+new"),
        ("```diff\n--- a.py\n+++ a.py\n@@ ... @@\n-old\n+new\n```", "-old\n+new"),
    ],
)
def test_an_aider_block_is_an_edit_only_once_applied(tmp_path, block, diff, ending):
    text = f"{START}#### Fix{ending}\n\nHere:\n\n{block}\n\n"
    assert story(read_one(save(tmp_path / "a", text.encode()), "aider")) == ["> Fix", f"Here:\n\n{block}"]
    transcript = read_one(save(tmp_path / "a", f"{text}> Applied edit to a.py{ending}\n".encode()), "aider")
    assert story(transcript) == ["> Fix", "Here:", "edit a.py: completed"]
    assert calls(transcript)[0].changes[0].hunks[0].text == diff
    assert transcript.finished and parts(transcript)[0].final


def test_other_markdown_is_not_aiders(tmp_path):
    with pytest.raises(SourceError, match="plain text"):
        read(save(tmp_path / "a.md", f"# Notes\n\n{START}".encode()))


def test_no_history_in_a_content_folder_is_built_unasked(tmp_path, cli):
    content = tmp_path / "content"
    save(content / "webui.json", [{"chat": webui("One")}, {"chat": webui("Two")}])
    save(content / "libre.json", [{"messagesTree": [libre("u1", None, text)]} for text in ("One", "Two")])
    save(content / "history.md", HISTORY.read_bytes())
    save(content / "runs.json", HISTORY.read_bytes() * 2)
    assert cli("build", "content", "-o", "out").output.count("whole history") == 3
    assert {path.name for path in (tmp_path / "out").rglob("*.html")} <= {"index.html", "404.html"}
    assert cli("page", HISTORY, "-o", "one.html").exit_code == 0

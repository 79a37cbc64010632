"""No text goes missing in silence: it is shown, dropped by name, or counted in a warning."""

import json
import random
import shutil
from collections import Counter

import msgspec
import pytest

from ssg.errors import SourceError, UnknownFormatError
from ssg.model import Reasoning, Text, UserMessage
from ssg.readers import FORMATS, read
from tests.readers.helpers import FIXTURES, calls, load, parts, prompts, read_all, save, write
from tests.readers.test_any_format import SAMPLES, documents, places

WORDS = ("A zebra", "zebra.", "Quagga, okapi and zebra went home.")
NEW_KEYS = ("payloadV2", "utterance", "body", "x_words")
UNSEEN = {
    # The reply is an argument of a call, and a call's arguments are accounted for together.
    "cline": {("api_conversation_history.json", "reply")},
    # These texts lie among what is dropped by name: attachments, and metadata.
    "inspect": {("log.json", "prompt")},
    "vscode-copilot": {("chat.json", "result")},
    # A subagent's log read without its session, whose prompt is also in a record that is dropped.
    "kimi": {("wire.jsonl", "prompt")},
    # One word, in an object that does not say that it is a message.
    "librechat": {("tree.json", "reply")},
    # Four in five texts under the new key are copies of what is shown.
    "messages": {("swe-agent.traj", "reply")},
}
"""Where a renamed key is known to go unseen."""
HELLO = [{"role": "user", "content": "When is high tide?"}, {"role": "assistant", "content": "At six tonight."}]


def shown_texts(transcripts):
    for transcript in transcripts:
        yield from (("prompt", part.text) for part in parts(transcript, Text, UserMessage))
        yield from (("reply", part.text) for part in parts(transcript, Text))
        yield from (("thought", part.text) for part in parts(transcript, Reasoning))
        yield from (("result", call.output) for call in calls(transcript))


def holders(records, text):
    """Each object and key under which this text stands, by itself or with some wrapping."""

    def is_text(value):
        return isinstance(value, str) and text.strip() in value and len(value) <= 3 * len(text)

    return [
        (parent, key)
        for parent, key in places(records)
        if isinstance(parent, dict)
        and any(map(is_text, parent[key] if isinstance(parent[key], list) else [parent[key]]))
    ]


def rename(records, text, new_key, words, everywhere):
    """Move a text, as `words`, to another key: where it stands, or in every object with the same keys and type."""
    found = holders(records, text)
    if everywhere:
        shapes = {(key, tuple(parent), str(parent.get("type"))) for parent, key in found}
        objects = ((parent, key) for parent, key in places(records) if isinstance(parent, dict))
        alike = [(parent, key) for parent, key in objects if (key, tuple(parent), str(parent.get("type"))) in shapes]
    for parent, key in found:
        parent[key] = [words] if isinstance(parent[key], list) else words
    for parent, key in alike if everywhere else found:
        parent[new_key] = parent.pop(key)
    return bool(found)


def silent_losses(sample, copy, rounds):
    """Try renamed keys on a copy of a log. Returns how many were tried, and those that lost text without a word."""
    transcripts, before = read_all(copy)
    rng, texts = random.Random(sample.name), sorted({pair for pair in shown_texts(transcripts) if len(pair[1]) > 3})
    tried, lost = Counter(), []
    for what, text in rng.sample(texts, min(len(texts), rounds)):
        for words in WORDS:
            records, new_key, everywhere = documents(sample), rng.choice(NEW_KEYS), rng.random() < 0.5
            if not rename(records, text, new_key, words, everywhere):
                continue
            tried[what] += 1
            copy.write_text("\n".join(map(json.dumps, records)), encoding="utf-8")
            try:
                after, warnings = read_all(copy, system_prompt=True)
            except SourceError:
                continue
            is_gone = list(shown_texts(after)).count((what, text)) < list(shown_texts(transcripts)).count((what, text))
            if is_gone and b"zebra" not in msgspec.json.encode(after) and warnings == before:
                lost.append((what, text[:40], new_key, words, everywhere))
            assert not [warning for warning in warnings if "zebra" in warning]
    return tried, lost


@pytest.mark.parametrize("format", [name for name, row in FORMATS.items() if not row.plain_text])
def test_text_under_a_renamed_key_is_shown_or_warned_of(format, tmp_path):
    shutil.copytree(FIXTURES / format, tmp_path / format)
    tried, lost = Counter(), []
    for sample in (path for path in SAMPLES if FIXTURES / format in path.parents):
        copy = tmp_path / sample.relative_to(FIXTURES)
        more, losses = silent_losses(sample, copy, 40)
        tried, lost = tried + more, lost + [(sample.name, *loss) for loss in losses]
        shutil.copy(sample, copy)
    assert tried
    assert {(name, what) for name, what, *_ in lost} <= UNSEEN.get(format, set())


@pytest.mark.parametrize("sample", ["claude-code/session.jsonl", "codex/flat.jsonl", "messages/anthropic.jsonl"])
@pytest.mark.parametrize("key", ["utterance", "content", "value"])
def test_one_word_is_enough_where_a_block_has_no_other_text(sample, key, tmp_path):
    records = documents(FIXTURES / sample)
    block = [parent for parent, name in places(records) if name == "text" and parent.get("type")][-1]
    del block["text"]
    block[key] = "zebra"
    transcripts, warnings = read_all(write(tmp_path / "log.jsonl", *records))
    assert b"zebra" in msgspec.json.encode(transcripts) or any(f"{key}' " in warning for warning in warnings)


def real_files(corpus):
    for root in (corpus, corpus.parent / "more-corpus"):
        yield from ((root, path) for path in sorted(root.glob("*/**/*")) if path.is_file())


def test_in_real_logs_hardly_any_renamed_key_goes_unseen(corpus, tmp_path):
    tried, lost = Counter(), []
    for _, path in real_files(corpus):
        if path.suffix in (".json", ".jsonl", ".ndjson", ".traj") and path.stat().st_size < 100_000:
            try:
                documents(path)
                more, losses = silent_losses(path, tmp_path / shutil.copyfile(path, tmp_path / path.name).name, 3)
            except (SourceError, ValueError):  # A near miss, or a file with damaged lines.
                continue
            tried, lost = tried + more, lost + [(path.name, *loss) for loss in losses]
    assert len(lost) < tried.total() / 100, lost
    assert min(tried[what] for what in ("prompt", "reply", "thought", "result")) > 20


def test_no_real_log_has_text_that_is_not_understood(corpus):
    unread = []
    for root, path in real_files(corpus):
        try:
            unread += [warning for warning in read_all(path, root=root)[1] if "not understand" in warning]
        except SourceError:
            continue
    # One file was given such a field on purpose.
    assert [warning for warning in unread if "unknownFutureField" not in warning] == []


def test_the_warning_says_how_much_under_which_key_and_where(tmp_path):
    odd = {"role": "assistant", "content": [{"type": "text", "words": "My password is hunter2."}]}
    path = write(tmp_path / "log.jsonl", *HELLO, odd, odd)
    message = "left out 2 texts, 46 characters in all, under 'content.words' (in 'text') that ssg does not understand."
    assert load(path)[1] == [f"{path}:3: {message}"]


def test_a_key_that_is_data_is_not_quoted(tmp_path):
    path = save(tmp_path / "log.json", {"messages": HELLO, "notes": {"ann@example.com": "She said to call back."}})
    assert read_all(path)[1] == ["left out a text of 22 characters under 'notes.*' that ssg does not understand."]


def test_bookkeeping_is_no_warning(tmp_path):
    books = {"latency": "12ms", "trace": {"region": "eu-west", "path": "/a b/c d/e f"}, "label": "Second try today"}
    assert read_all(save(tmp_path / "log.json", {"messages": [each | books for each in HELLO]} | books))[1] == []


def test_a_skipped_record_is_warned_of_once(tmp_path):
    odd = {"role": "assistant", "content": [{"type": "hologram", "text": "Look at this one."}]}
    assert read_all(write(tmp_path / "log.jsonl", *HELLO, odd))[1] == ["skipped a block of unknown type 'hologram'."]


def test_many_unread_keys_give_few_warnings(tmp_path):
    extras = {f"extra_{letter}{other}": f"Some more words, {letter}{other}." for letter in "abc" for other in "abc"}
    warnings = read_all(save(tmp_path / "log.json", {"messages": HELLO} | extras))[1]
    assert len(warnings) == 6 and "more text under other keys" in warnings[-1]


def test_text_in_a_later_conversation_is_accounted_for(tmp_path):
    odd = [HELLO[0], {"role": "assistant", "reply": "Never."}]
    path = write(tmp_path / "log.jsonl", *[{"messages": HELLO}] * 50, {"messages": odd}, {"messages": HELLO})
    reading = read(path)
    assert len(list(reading.transcripts)) == 52
    assert [(warning.line, "'messages.reply'" in warning.message) for warning in reading.warnings] == [(51, True)]


@pytest.mark.parametrize(
    ("reply", "key"),
    [
        ({"role": "assistant", "content": "", "versions": [{"steps": [{"text": "At six."}]}]}, "versions.steps.text"),
        (
            {"role": "assistant", "content": "Six.", "tool_runs": [{"tool": "tides", "stdout": "High at six pm"}]},
            "tool_runs.stdout",
        ),
        ({"role": "assistant", "content": "Six.", "scratchpad": "I should check the table."}, "scratchpad"),
        ({"sender": "bot", "blocks": [{"kind": "markdown", "md": "It is at six."}]}, "blocks.md"),
    ],
)
def test_an_unknown_app_that_passes_for_a_list_of_messages_is_warned_of(reply, key, tmp_path):
    transcript, warnings = load(save(tmp_path / "log.json", {"messages": [HELLO[0], reply]}))
    assert prompts(transcript) == ["When is high tide?"]
    assert len(warnings) == 1 and f"'messages.{key}'" in warnings[0]


@pytest.mark.parametrize(
    "log",
    [{"exchanges": [{"q": "When is high tide?", "a": "At six."}]}, [{"who": 1, "said": "Hello there, tide table."}]],
)
def test_an_unknown_app_that_passes_for_nothing_is_refused(log, tmp_path):
    with pytest.raises(UnknownFormatError):
        read(save(tmp_path / "log.json", log))

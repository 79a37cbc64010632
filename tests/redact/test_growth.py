"""A log that is redacted again as it grows comes out as it does when it is redacted once."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ssg.redact import redact, search
from ssg.settings import RedactSettings
from ssg.system.repeats import Memory
from ssg.testing import agent, run, tool, transcript, user
from tests.redact.made_up import secrets

SECRETS = secrets()
TOKEN, KEY_ID, KEY = (SECRETS[name].value for name in ("gitlab", "aws-key-id", "aws-secret"))
WORD = "Xq7mZr2Lp9Vt4Kc8"
PAIRS = {
    "a secret after its copy": (user(f"Is it {WORD}?"), agent(run(f"export DB_PASSWORD={WORD}"))),
    "a copy after its secret": (agent(run(f"export DB_PASSWORD={WORD}")), user(f"It was {WORD}.")),
    "a name after its use": (agent(run("env", "USER=sample")), agent(run("ls /home/sample/app"))),
    "a use after its name": (agent(run("ls /home/sample/app")), agent(run("env", "USER=sample"))),
    "the halves of a pair": (user(KEY_ID), user(f"aws secret access key {KEY}")),
    "a secret across two passages": (agent(TOKEN[:9]), agent(TOKEN[9:])),
    "an old text under a new key": (user(WORD), agent(tool("Login", args={"password": WORD}))),
    "an old text as a new answer": (user(WORD), agent(run("gh auth token", WORD))),
    "an address": (user("Hello"), user("Write to sample@sample-shop.org")),
}
MESSAGES = [message for pair in PAIRS.values() for message in pair]


def again(memory, messages, **options):
    with memory.in_use():
        return redact(transcript(*messages, id="sample"), RedactSettings(**options))


def once(messages, **options):
    return redact(transcript(*messages, id="sample"), RedactSettings(**options))


@pytest.mark.parametrize("pair", PAIRS.values(), ids=PAIRS)
def test_what_is_new_is_seen_together_with_what_was_there(pair):
    memory = Memory()
    before, after = again(memory, pair[:1]), again(memory, pair)
    assert after == once(pair)
    assert after[1] != before[1]


@settings(max_examples=100)
@given(st.lists(st.one_of(st.sampled_from(MESSAGES), st.none()), min_size=2, max_size=6))
def test_any_growth_or_rewind(steps):
    memory, messages = Memory(), []
    for step in steps:
        messages = [*messages, step] if step else messages[:-1]
        assert again(memory, messages) == once(messages)


def test_new_settings_hold_for_old_text():
    memory, messages = Memory(), [user("Project Heron")]
    again(memory, messages)
    assert again(memory, messages, strings=("Heron",))[0].messages[0].content[0].text == "Project [redacted:custom]"


def test_only_new_text_is_searched(monkeypatch):
    memory, messages, searched = Memory(), [user("Old, in /home/sample/app")], []
    again(memory, messages)
    hits = search._hits
    monkeypatch.setattr(
        search, "_hits", lambda readings, *rest: searched.append(readings.data) or hits(readings, *rest)
    )
    grown = again(memory, [*messages, agent("New, in /home/sample/lib")])[0]
    assert [message.content[0].text for message in grown.messages] == [
        "Old, in /home/USER/app",
        "New, in /home/USER/lib",
    ]
    assert [(b"Old" in data, b"New" in data) for data in searched] == [(False, True)]


def test_a_name_is_forgotten_with_the_message_that_gave_it():
    memory, pair = Memory(), PAIRS["a name after its use"]
    assert again(memory, pair)[1]
    assert again(memory, pair[:1]) == (transcript(pair[0], id="sample"), ())


def test_a_text_that_the_scanner_looks_at_and_lets_pass_is_not_quiet():
    looked_at, ordinary = (search.Search([text], RedactSettings()) for text in ("glpat" + "-" + "a" * 20, "Hello"))
    assert (looked_at.edits(), looked_at.is_quiet(), ordinary.edits(), ordinary.is_quiet()) == ({}, False, {}, True)

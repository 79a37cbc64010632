"""The pull requests that a log names describe the whole session, and go when a part of it is withheld."""

import json

import pytest

import ssg
from ssg.gate.cuts import cut
from ssg.gate.excerpt import excerpt
from ssg.redact import omit

URL = "https://example.com/shop/pull/7"


@pytest.fixture
def session(tmp_path):
    link = {"type": "pr-link", "sessionId": "s", "prNumber": 7, "prUrl": URL}
    prompts = [{"type": "user", "uuid": text, "message": {"content": text}} for text in ("Fix it", "Send it")]
    path = tmp_path / "session.jsonl"
    path.write_text("\n".join(map(json.dumps, [*prompts, link, link])))
    return ssg.load(path)


def test_a_link_is_read_once_and_stored(session, tmp_path):
    (tmp_path / "copy.json").write_bytes(ssg.dumps(session))
    assert session.pull_requests == ssg.load(tmp_path / "copy.json").pull_requests == (URL,)


def test_it_goes_with_any_part_that_may_have_told_of_it(session):
    assert not omit(session, (), "2").pull_requests
    assert not omit(session, ("tools",), "").pull_requests
    assert not omit(session, ("tool-output",), "").pull_requests
    assert not cut(session, [session.messages[1].id]).pull_requests
    assert not excerpt(session, "1").pull_requests


def test_it_stays_when_only_thinking_is_left_out(session):
    assert omit(session, ("thinking",), "").pull_requests == (URL,)

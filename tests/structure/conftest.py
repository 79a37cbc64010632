import json

import pytest

import ssg
from ssg import testing


@pytest.fixture
def render():
    """`ssg.testing.render`, and every page that it makes must also keep the contract."""

    def checked(*messages, **settings):
        page = testing.render(*messages, **settings)
        page.check()
        return page

    return checked


@pytest.fixture
def turn(render):
    """The one agent turn that some parts make, in a conversation that is over."""

    def of(*parts, finished=True, **settings):
        page = render(testing.transcript(testing.user("Go"), testing.agent(*parts), finished=finished), **settings)
        assert page.rail == ["user", "agent"]
        return page.turns[1]

    return of


@pytest.fixture
def load(tmp_path):
    """The transcript of some messages in the stored format."""

    def from_messages(*messages):
        file = tmp_path / "log.json"
        file.write_text(json.dumps({"ssg": 1, "messages": messages}), encoding="utf-8")
        return ssg.load(file)

    return from_messages

"""Whatever can be cut has a `#` link, which still lands once it is cut."""

import pytest

from ssg.model import File, Source
from ssg.rendering.gallery.parts import chart
from ssg.testing import agent, ask, notice, plan, run, think, tool, transcript, user

LOG = transcript(
    notice("shell", "ls", "Mark0"),
    user("Mark1", File(name="Mark2"), chart("Mark3"), File(name="a.txt", text="Mark4")),
    agent(think("Mark5"), "Mark6:", tool("Mark7"), run("ls"), plan("Mark8"), "Mark9", ask("MarkA", "Yes")),
    agent("Done", Source(url="https://example.org", title="MarkB")),
    title="Marks",
)


@pytest.mark.parametrize("mark", [f"Mark{digit}" for digit in "0123456789AB"])
def test_the_link_beside_a_thing_cuts_it_alone_and_still_lands(render, mark):
    page = render(LOG)
    targets = [page.tag.find(id=link["href"][1:]) for link in page.select(".permalink")]
    anchor = min((target for target in targets if mark in str(target)), key=lambda target: len(str(target)))["id"]
    after = render(LOG, cut=[anchor])
    assert mark not in after.html
    assert sum(f"Mark{digit}" in after.html for digit in "0123456789AB") == 11
    assert after.tag.find(id=anchor)


def test_a_note_may_be_at_a_prompts_image(render):
    page = render(LOG, notes=[{"at": "m2-3", "text": "Look"}])
    assert page.select(".turn-user + .note")


def test_the_link_is_no_part_of_an_answer_or_a_plain_prompt(render):
    assert not render(user("Go"), agent("Done")).select(".answer a, .prompt a")

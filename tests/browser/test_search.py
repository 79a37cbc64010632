import pytest
from playwright.sync_api import expect

from ssg.testing import agent, run, think, transcript, user
from tests.browser.conftest import hosted
from tests.browser.test_accessibility import violations
from tests.rendering.helpers import built

pytestmark = pytest.mark.browser


def test_search_finds_prompts_and_answers_under_a_sub_path_and_leads_to_the_turn(tmp_path, visit):
    filler = [it for n in range(30) for it in (user(f"Prompt {n}"), agent(f"Answer {n}"))]
    reply = agent(think("The narwhal"), run("ls", "narwhal"), "Ask the <b>walrus</b> & co.", id="reply")
    files = {
        "zoo/é.json": transcript(
            *filler, user("Where is the pelican?", id="asked"), reply, *filler, title="At the zoo"
        ),
        "hidden.json": transcript(user("A walrus and a flamingo")),
        "hidden.toml": "unlisted = true",
    }
    built(tmp_path, files, search=True)
    with hosted(tmp_path) as origin:
        page = visit(f"{origin}/out/index.html", java_script_enabled=True)
        page.get_by_role("link", name="Search").click()
        box, count = page.get_by_role("searchbox"), page.get_by_role("status")
        for word, found in (
            ("pelican", "1 transcript"),
            ("narwhal", "No transcripts"),
            ("zoo", "1 transcript"),
            ("flamingo", "No transcripts"),
        ):
            box.fill(word)
            expect(count).to_have_text(f"{found} found", timeout=30_000)
        box.fill("pelican")
        expect(page.locator(".hit")).to_have_attribute("href", "./zoo/%C3%A9.html#asked")
        box.fill("ask co")
        expect(page.locator(".hit")).to_have_text("Ask the <b>walrus</b> & co.")
        assert not violations(page)
        page.locator(".hit").click()
        expect(page.locator("#reply")).to_be_in_viewport()
        assert not page.complaints

from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from ssg.testing import agent, edit, run, say, think, tool, transcript, user
from tests.browser.conftest import hosted
from tests.browser.test_accessibility import fits, violations
from tests.rendering.helpers import built

pytestmark = pytest.mark.browser


def test_search_finds_prompts_and_answers_under_a_sub_path_and_leads_to_the_turn(tmp_path, visit):
    filler = [it for n in range(30) for it in (user(f"Prompt {n}"), agent(f"Answer {n}"))]
    reply = agent(think("The narwhal"), run("ls", "narwhal"), "Ask the `<b>walrus</b>` & co.", id="reply")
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


FILLER = [it for n in range(30) for it in (user(f"A red kite, number {n}"), agent(f"A blue panda, number {n}"))]
LONG_PROMPT = "\n\n".join("An **axolotl** hides here." if n == 25 else f"Paragraph {n}." for n in range(50))
LONG_ANSWER = "\n\n".join("Here a **quoll** sleeps." if n == 70 else f"Line {n}." for n in range(150))
LOGS = {
    "split.json": transcript(*FILLER, user("And last?"), agent(say("The red panda sleeps.", id="late")), title="Split"),
    "split.toml": "page_kb = 30",
    "chinese.json": transcript(
        user("请解释数据库的索引原理"), agent("東京タワーは高いです。用Python写。"), title="CJK"
    ),
    "folded.json": transcript(user(LONG_PROMPT, id="long"), agent("Read."), title="Folded"),
    "edits.json": transcript(
        user("Mend retry.py"),
        agent(
            run("ls"),
            think("Then edit"),
            run("git rebase --onto main topic", id="rebase"),
            edit("/srv/src/app/retry.py", id="edit"),
            say("Mended the retries.", id="said"),
        ),
        title="Edits",
        cwd="/srv",
        agent="Codex",
        verdict="passed",
    ),
    "edits.toml": 'description = "Of gibbons"\ntags = ["ibex"]\n[[notes]]\nat = "said"\ntext = "A **marmot** agrees."',
    "names.json": transcript(
        user("Look"),
        agent(
            run("cd /srv && pwd && rg --files"),
            run("go test ./... 2>&1 | tail", id="go"),
            run("git commit -m Tidy", "[main 9f8e7d6] Tidy\n 1 file changed", id="commit"),
            tool("cancel_reservation", "", "ok"),
            "`useSessionCard` is in chat-store.ts and main.h.\n\n"
            "| Bird |\n|---|\n| *An* ~~old~~ [emu](https://a.example) |",
        ),
        title="Names",
        cwd="/srv",
        task="28",
        trial="3",
    ),
    "names.toml": 'tags = ["IBEX"]',
    "alike.json": transcript(
        user("Cancel the reservation, and go test 2 or 1 files with rg and pwd."),
        agent("The session has a card; see main.html, domain.h, restore.ts, store.tsx and session_card."),
        title="Alike",
        task="280",
    ),
    "deep.json": transcript(user("Tell"), agent(LONG_ANSWER), title="Deep"),
    **{f"many/{n}.json": transcript(user(f"A wombat.txt, number {n}"), title=f"Many {n}") for n in range(25)},
    "mentions.json": transcript(user("What is retry.py?"), agent("retry.py waits."), title="Mentions"),
    "near.json": transcript(
        user("Should git rebase it? Mend it onto src, the app, and retry the py file."),
        agent(edit("lib/retry.py"), "No."),
        title="Near",
        agent="Pi",
        verdict="failed",
    ),
}


@pytest.fixture(scope="module")
def origin(tmp_path_factory):
    folder = tmp_path_factory.mktemp("searched")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("ssg.site.search.PART_BYTES", 5_000)
        assert "split~3.html" in built(folder, LOGS, search=True)
    assert (folder / "out/pagefind/2").is_dir()
    with hosted(folder) as address:
        yield address


@pytest.fixture
def search(origin, visit):
    def ask(text, **filters):
        page = visit(f"{origin}/out/search.html?{urlencode({'q': text} | filters)}", 375, java_script_enabled=True)
        expect(page.get_by_role("status")).to_contain_text("found", timeout=30_000)
        return page

    return ask


def titles(page):
    return page.locator(".entry h2").all_inner_texts()


def test_the_best_turn_is_first_and_a_split_transcript_is_one_result(search):
    page = search("red panda")
    expect(page.get_by_role("status")).to_have_text("1 transcript found")
    expect(page.locator(".hit")).to_have_text(["The red panda sleeps."])
    page.locator(".hit").click()
    expect(page.locator("#late")).to_be_in_viewport()


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("aardvark", []),
        ("pandas aardvark", []),
        ("pandemonium", []),
        ("pandas", ["Split"]),
        ("axolo", ["Folded"]),
        ('"panda red"', []),
        ("数据库", ["CJK"]),
        ("索", ["CJK"]),
        ("タワー", ["CJK"]),
        ("python", ["CJK"]),
        ("数库", []),
        ("src/app/retry.py", ["Edits"]),
        ("app/retry.py", ["Edits"]),
        ("retry.py", ["Edits", "Mentions", "Near"]),
        ("retry.rs", []),
        ("r++", []),
        ("git rebase --onto", ["Edits"]),
        ("gibbons", ["Edits"]),
        ("ibex", ["Edits", "Names"]),
        ("pwd && rg --files", ["Names"]),
        ('"go test ./... 2>&1"', ["Names"]),
        ('"cd /srv && pwd"', ["Names"]),
        ("9f8e7d6", ["Names"]),
        ("9f8e7d6c5b4a39281706f5e4d3c2b1a098765432", ["Names"]),
        ("SessionCard", ["Names"]),
        ("main.h", ["Names"]),
        ("store.ts", ["Names"]),
        ("cancel_reservation", ["Names"]),
        ("task 28", ["Names"]),
        ("marmot", ["Edits"]),
    ],
)
def test_what_is_there_is_found_and_nothing_else(search, text, found):
    page = search(text)
    assert sorted(titles(page)) == found
    assert page.locator(".entry:has(.hit mark)").count() == len(found)


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("axolotl", "text=An axolotl hides here."),
        ("quoll", "text=Here a quoll sleeps."),
        ("rebase --onto", "#rebase"),
        ("app/retry.py", "#edit--open"),
        ("9f8e7d6", "#commit"),
    ],
)
def test_a_hit_is_shown_with_its_folds_open(search, text, shown):
    page = search(text)
    page.locator(".hit").first.click()
    expect(page.locator("main.transcript").locator(shown)).to_be_visible()
    expect(page.locator("main.transcript").locator(shown)).to_be_in_viewport()


def test_the_edit_of_a_file_comes_before_its_mentions(search):
    page = search("retry.py")
    assert titles(page)[-1] == "Mentions"
    assert sorted(page.locator(".changed").all_inner_texts()) == ["Changed lib/retry.py", "Changed src/app/retry.py"]
    expect(page.locator(".entry", has_text="Edits").locator(".hit").first).to_have_text("Edited src/app/retry.py")


def test_a_result_names_its_run_and_shows_no_markdown(search):
    page = search("emu")
    expect(page.locator(".entry .facts")).to_contain_text("Task 28, trial 3")
    expect(page.locator(".hit")).to_have_text("An old emu")


def test_a_tag_is_one_filter_in_any_letter_case(search):
    page = search("", tag="Ibex")
    expect(page.get_by_label("Tag").locator("option")).to_have_count(2)
    assert sorted(titles(page)) == ["Edits", "Names"]


def test_back_keeps_the_results_and_the_place(search):
    page = search("wombat.txt")
    expect(page.get_by_role("status")).to_have_text("25 transcripts found")
    page.get_by_role("button", name="Show more").click()
    page.locator(".entry h2 a").nth(17).click()
    expect(page.locator("main.transcript")).to_be_visible()
    page.go_back()
    expect(page.locator(".entry").nth(17)).to_be_in_viewport(timeout=30_000)
    expect(page.locator(".entry")).to_have_count(20)


def test_filters_narrow_the_results_and_are_kept_in_the_address(search):
    page = search("mend")
    assert sorted(titles(page)) == ["Edits", "Near"]
    page.get_by_label("Verdict").select_option("Failed")
    expect(page.locator(".entry h2")).to_have_text(["Near"])
    assert page.url.endswith("?q=mend&verdict=Failed")
    assert fits(page) and not violations(page)
    assert titles(search("", agent="Codex")) == ["Edits"]


@pytest.mark.parametrize("answer", [{"status": 404}, {"body": "<p>A host's own page"}], ids=["missing", "damaged"])
@pytest.mark.parametrize("part", ["*.pf_index", "*.pf_fragment", "*.pf_filter", "*.pf_meta", "wasm.*", "*.json*"])
def test_a_part_of_the_index_that_fails_to_load_is_told(origin, visit, part, answer):
    page = visit("about:blank", java_script_enabled=True)
    page.route(f"**/{part}", lambda route: route.fulfill(**answer))
    page.goto(f"{origin}/out/search.html?q=panda")
    expect(page.get_by_role("status")).to_contain_text("failed to load", timeout=30_000)
    page.unroute_all()
    page.get_by_role("searchbox").fill("axolotl")
    expect(page.get_by_role("status")).to_have_text("1 transcript found", timeout=30_000)

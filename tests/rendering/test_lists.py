import json
from datetime import UTC, datetime
from xml.etree import ElementTree

import pytest

import ssg
from ssg.check import check
from ssg.lists.entry import IndexEntry
from ssg.lists.facets import listed
from ssg.lists.planning import index_pages
from ssg.settings import Settings
from ssg.testing import agent, edit, run, transcript, user
from tests.rendering.helpers import built, words, write


def session(title, day=1, calls=(), **facts):
    return transcript(user(title, time=datetime(2026, 1, day, tzinfo=UTC)), agent(*calls, "Done"), **facts)


def runs(tasks=3, trials=2, **facts):
    """The first task always fails, the second passes in its second trial, and the rest always pass."""
    return {
        f"runs/{task}-{trial}.json": session(
            f"Run {task}-{trial}",
            task=str(task),
            trial=str(trial),
            verdict="passed" if task + trial > 1 and task else "failed",
            **facts,
        )
        for task in range(tasks)
        for trial in range(trials)
    }


TEAM = {
    "a.json": session("Alpha", 3, agent="Codex", project="shop", cost=0.5, score=0.25),
    "b.json": session("Beta", 2, agent="Codex", project="shop", cost=2, score=0),
    "c.json": session("Gamma", 1, agent="Pi", project="blog", models=("small",)),
    "a.toml": 'author = "Team A"\n[facts]\nTicket = "<b>7</b>"',
    "c.toml": 'author = "team a"',
}


def titles(page):
    return [link.text for link in page.select(".entry h2 a, .entry th a")]


def follow(site, page, text):
    (link,) = (link for link in site[page].select("main a") if words(link) == text)
    return link["href"]


def test_an_entry_says_what_came_of_the_session(tmp_path):
    commit = run("git commit -m Mend", "[main 1a2b3c4] Mend\n 1 file changed, 1 insertion(+), 1 deletion(-)")
    calls = edit("a.py"), run("make", status="error"), commit
    site = built(tmp_path, {"a.json": session("Go", calls=calls, verdict="passed")})
    summary = site["a.html"].select_one(".outcome")["data-summary"]
    assert words(site["index.html"].select_one(".came-of")) == f"Passed {summary} 1 failed call"
    assert json.loads((tmp_path / "out/index.json").read_bytes())["transcripts"][0]["hashes"] == ["1a2b3c4"]
    assert "1 commit" in site["a.html"].select_one("meta[name=description]")["content"]


def test_a_visitor_narrows_and_orders_by_links(tmp_path):
    site = built(tmp_path, TEAM)
    assert [nav["aria-label"] for nav in site["index.html"].select("main nav")] == [
        "Agent",
        "Project",
        "Author",
        "Order",
    ]
    assert titles(site[follow(site, "index.html", "Team A 2")]) == ["Alpha", "Gamma"]
    assert titles(site[follow(site, "index.html", "Costliest")]) == ["Beta", "Alpha", "Gamma"]
    assert titles(site[follow(site, "index.html", "Best score")]) == ["Alpha", "Beta", "Gamma"]
    assert titles(site[follow(site, follow(site, "index.html", "Codex 2"), "Costliest")]) == ["Beta", "Alpha"]
    assert check(tmp_path / "out").ok


def test_the_project_of_the_site_or_the_page_replaces_the_logs(tmp_path):
    built(tmp_path, TEAM | {"c.toml": 'project = "Diary"'}, project="Store")
    listed = json.loads((tmp_path / "out/index.json").read_bytes())["transcripts"]
    assert [it["project"] for it in listed] == ["Store", "Store", "Diary"]


def test_a_small_site_of_chats_has_no_other_list(tmp_path):
    files = {f"{n}.json": session("Hi", calls=[run("ls")] * n, agent=f"App {n}", models=("one",)) for n in range(4)}
    site = built(tmp_path, files)
    assert [name for name in site if "~" in name] == []
    assert not site["index.html"].select("main nav")


def test_a_narrowed_list_in_another_order_says_that_it_stops_after_a_page(tmp_path):
    site = built(tmp_path, TEAM, index_size=1)
    assert "the first 1 are shown" in words(site["index~agent-codex~by-cost.html"].main)
    assert titles(site["index~by-cost~3.html"]) == ["Gamma"]


def test_the_pages_and_their_links_grow_no_faster_than_the_site():
    def size(count):
        entries = [
            IndexEntry(
                url=f"{n % (count // 2)}/{n}.html",
                title="",
                project=f"A project with a name so long that its start tells nothing {n // 3}",
                models=(f"m{n // 5}",),
                tags=(f"t{n // 2}",),
                task=str(n // 2),
                verdict=("passed", "failed")[n % 2],
                cost=n,
                prompts=n % 7,
            )
            for n in range(count)
        ]
        pages = list(index_pages(listed(entries), Settings()))
        assert len({page.url for page in pages}) == len(pages)
        links = sum(len(row.links) for page in pages for row in (*page.choices, *page.switches))
        cells = sum(len(row.cells) for page in pages if page.grid for row in page.grid.rows)
        return len(pages) + links + cells + sum(len(page.entries) for page in pages)

    assert size(2400) <= size(600) * 4.1


def test_a_table_has_the_columns_that_were_chosen(tmp_path):
    site = built(tmp_path, TEAM, index_layout="table", columns=["Cost", "ticket", "branch", "models"])
    rows = [[words(cell) for cell in row.select("th, td")] for row in site["index.html"].select("tr")]
    assert rows[:2] == [["Transcript", "Cost", "Ticket", "Model"], ["Alpha", "$0.50", "<b>7</b>", ""]]
    assert check(tmp_path / "out").ok


def test_an_unknown_column_is_told_at_every_build(tmp_path):
    content = write(tmp_path / "content", {"a.json": ssg.dumps(TEAM["a.json"]), "a.toml": TEAM["a.toml"]})
    for _ in range(2):
        result = ssg.build(content, tmp_path / "out", columns=["verdcit", "tiket"])
        assert [problem.message.partition(". ")[2] for problem in result.problems] == [
            "Did you mean 'verdict'?",
            "Did you mean 'ticket'?",
        ]


def test_the_grid_has_each_verdict_and_the_pass_rates(tmp_path):
    site = built(tmp_path, runs(11), index_size=10)
    grid = site[follow(site, "index.html", "Results by task")]
    rows = [" ".join(map(words, row.select("th, td"))) for row in grid.select("tr")]
    assert rows[:5] == [
        "Task Trial 0 Trial 1 Passed",
        "Pass rate 82% 9/11 91% 10/11 86% 19/22",
        "0 ✕ ✕ 0/2",
        "1 ✕ ✓ 1/2",
        "2 ✓ ✓ 2/2",
    ]
    assert [mark["href"] for mark in grid.select(".mixed .mark")] == ["runs/1-0.html", "runs/1-1.html"]
    assert [link.text for link in site["index~grid~2.html"].select("tbody th a")] == ["10"]
    assert titles(site[follow(site, "index.html", "Failed 3")]) == ["Run 0-0", "Run 0-1", "Run 1-0"]
    assert check(tmp_path / "out").ok


def test_several_models_have_a_column_each(tmp_path):
    files = runs(models=("big",)) | {f"other/{name}": log for name, log in runs(1, models=("small",)).items()}
    grid = built(tmp_path, files)["index~grid.html"]
    assert [words(cell) for cell in grid.select("thead th, .rates td")][1:] == [
        "big",
        "small",
        "Passed",
        "50% 3/6",
        "0% 0/2",
        "38% 3/8",
    ]


def test_a_folders_grid_leads_to_its_own_runs_of_a_task(tmp_path):
    other = {f"other/{n}.json": session("Other", task="0", trial=str(n), verdict="passed") for n in range(2)}
    site = built(tmp_path, runs() | other)
    assert follow(site, "runs/index~grid.html", "0") == "../runs/index~task-0.html"
    assert "0 of 2 passed" in words(site["runs/index~task-0.html"].main)
    assert follow(site, "runs/index~grid.html", "1") == "../index~task-1.html"
    assert "passed (" not in words(site["index~task-0.html"].main)
    assert titles(site[follow(site, "index~task-0.html", "0 (other) 2")]) == ["Other", "Other"]
    assert check(tmp_path / "out").ok


@pytest.mark.parametrize(
    ("folder", "project", "name"), [("shop", "", "0 (shop)"), ("runs", "retail", "0 (runs, retail)")]
)
def test_tasks_of_the_same_number_in_different_benchmarks_have_a_row_each(tmp_path, folder, project, name):
    other = {
        f"{folder}/{n}.json": session("Return my order", task="0", trial=str(n), verdict="passed", project=project)
        for n in range(2)
    }
    site = built(tmp_path, runs(2) | other)
    rows = [" ".join(map(words, row.select("th, td"))) for row in site["index~grid.html"].select("tr")]
    assert set(rows[2:]) == {"0 (runs) ✕ ✕ 0/2", f"{name} ✓ ✓ 2/2", "1 ✕ ✓ 1/2"}
    assert titles(site[follow(site, "index~grid.html", "0 (runs)")]) == ["Run 0-0", "Run 0-1"]
    assert "1 task both passed and failed" in words(site["index~grid.html"].main)
    assert check(tmp_path / "out").ok


def test_a_task_with_a_name_of_its_own_has_one_row_whatever_its_prompts(tmp_path):
    files = {f"{agent}/run.json": session(f"You are {agent}", task="django-11099", agent=agent) for agent in "ab"}
    grid = built(tmp_path, files)["index~grid.html"]
    assert [link.text for link in grid.select("tbody th a")] == ["django-11099"]


def test_a_pass_rate_says_how_many_runs_have_no_verdict(tmp_path):
    verdicts = ["passed", "passed", "passed", None, None]
    files = {
        f"{n}.json": session("Run", task="a", trial=str(n), verdict=verdict, score=1 if verdict else 0.25)
        for n, verdict in enumerate(verdicts)
    }
    site = built(tmp_path, files | {"chat.json": session("A chat")})
    for name in ("index.html", "index~grid.html", "index~task-a.html"):
        assert "3 of 3 passed (100%), 2 runs without a verdict" in words(site[name].select_one(".facts"))
    assert [words(cell) for cell in site["index~grid.html"].select(".rates tr")[1].select("td")][-2:] == [
        "0.25",
        "0.70",
    ]


def test_what_only_repeats_the_agent_or_the_verdict_has_no_list(tmp_path):
    files = {
        f"{n}.json": session(
            "Go", agent=f"A{n % 2}", models=(f"m{n % 2}",), verdict=("failed", "passed")[n % 2], score=n % 2
        )
        for n in range(12)
    }
    assert [nav["aria-label"] for nav in built(tmp_path, files)["index.html"].select("main nav")] == [
        "Agent",
        "Verdict",
    ]


@pytest.mark.parametrize("layout", ["list", "table"])
def test_a_long_list_by_date_has_a_heading_for_each_month(tmp_path, layout):
    files = {f"{n}.json": session(f"Day {n}", n, cost=n) for n in range(1, 11)}
    files |= {"1.toml": "date = 2025-12-31", "x.json": transcript(user("Undated"))}
    site = built(tmp_path, files, index_layout=layout)
    assert [words(month) for month in site["index.html"].select(".month")] == ["Jan 2026", "Dec 2025", "No date"]
    assert not site["index~by-cost.html"].select(".month")


def test_a_list_has_its_totals_and_says_if_they_are_partial():
    entries = [IndexEntry(url=f"{n}.html", title="", tokens=1500 * n, seconds=1300) for n in range(3)]
    assert next(index_pages(entries, Settings())).summary == [
        "3 transcripts",
        "4.5k tokens in 2 of them",
        "1h 5m active",
    ]


def test_entries_that_would_look_the_same_are_told_apart(tmp_path):
    def at(hour):
        return transcript(user("Continue", time=datetime(2026, 1, 1, hour, tzinfo=UTC)))

    files = {"a.json": at(9), "b.json": at(14), "c.json": session("Continue", 2)}
    files |= {"x/hi.json": transcript(user("Hi")), "y/hi.json": transcript(user("Hi"))}
    assert [words(title) for title in built(tmp_path, files)["index.html"].select(".entry h2")] == [
        "Continue",
        "Continue 1 Jan 2026, 14:00 UTC",
        "Continue 1 Jan 2026, 09:00 UTC",
        "Hi x/hi",
        "Hi y/hi",
    ]


def test_a_table_has_no_column_that_is_empty_in_its_own_list(tmp_path):
    site = built(tmp_path, TEAM | runs(), index_layout="table", columns=["task", "cost"])
    assert [words(cell) for cell in site["runs/index.html"].select("thead th")] == ["Transcript", "Task"]


def test_the_feed_has_the_dated_entries_that_are_listed(tmp_path):
    files = TEAM | {"b.toml": "unlisted = true", "c.toml": 'title = "<b> & \\uFFFF"', "d.json": transcript(user("Hi"))}
    site = built(tmp_path, files, base_url="https://example.org/x/")
    feed = ElementTree.parse(tmp_path / "out" / site["index.html"].select_one("link[rel=alternate]")["href"])
    assert [[entry.findtext(f"{{*}}{key}") for key in ("id", "updated")] for entry in feed.findall("{*}entry")] == [
        ["https://example.org/x/a.html", "2026-01-03T00:00:00+00:00"],
        ["https://example.org/x/c.html", "2026-01-01T00:00:00+00:00"],
    ]
    assert feed.findall("{*}entry")[1].findtext("{*}title").startswith("<b> &")
    assert check(tmp_path / "out").ok


def test_a_run_leads_to_its_folder_and_to_the_other_runs_of_its_task(tmp_path):
    site = built(tmp_path, runs())
    assert [link["href"] for link in site["runs/1-0.html"].select(".crumbs li a")] == [
        "../index.html",
        "../runs/index.html",
    ]
    task = follow(site, "runs/1-0.html", "All runs of this task").removeprefix("../")
    assert titles(site[task]) == ["Run 1-0", "Run 1-1"]


@pytest.mark.parametrize("layout", ["list", "table"])
@pytest.mark.parametrize("setting", ["unlisted", "draft"])
def test_a_page_that_is_held_back_changes_no_other_file(tmp_path, setting, layout):
    hidden = session("Hidden", task="hidden", trial="9", verdict="passed", agent="Other", project="hush", cost=3)
    own = f'{setting} = true\nauthor = "Hush"\ntags = ["hush"]\n[facts]\nHush = "yes"'
    built(tmp_path / "without", runs(), index_layout=layout, search=True)
    built(tmp_path / "with", runs() | {"hid/den.json": hidden, "hid/den.toml": own}, index_layout=layout, search=True)
    before, after = (
        {file.relative_to(out).as_posix(): file.read_bytes() for file in out.rglob("[!.]*") if file.is_file()}
        for out in (tmp_path / "without/out", tmp_path / "with/out")
    )
    after.pop("hid/den.html", None)
    assert after == before
    assert check(tmp_path / "with/out").ok


def test_index_json_lists_what_the_index_does(tmp_path):
    edited = session("Edits", 9, [edit("é.py")], branch="fix")
    site = built(tmp_path, TEAM | {"index.json/d é.json": edited, "u.json": edited, "u.toml": "unlisted = true"})
    data = json.loads((tmp_path / "out/index.json").read_bytes())
    assert data["ssg"] == 1
    assert [it["url"] for it in data["transcripts"]] == [link["href"] for link in site["index.html"].select("h2 a")]
    assert (data["transcripts"][0]["files"], data["transcripts"][0]["branch"]) == (["é.py"], "fix")
    assert data["transcripts"][2] == {
        "url": "b.html",
        "title": "Beta",
        "date": "2026-01-02T00:00:00Z",
        "agent": "Codex",
        "project": "shop",
        "prompts": 1,
        "tool_calls": 0,
        "cost": 2,
        "score": 0,
    }


def test_a_long_page_has_the_pager_above_and_below(tmp_path):
    log = transcript(*[it for n in range(9) for it in (user(f"Prompt {n}"), agent("Answer"))])
    page = built(tmp_path, {"a.json": log}, page_kb=20)["a~2.html"]
    assert [tag["class"][0] for tag in page.select(".pager, .rail")] == ["pager", "rail", "pager"]


def test_without_a_base_url_the_404_page_has_no_link(tmp_path):
    assert not built(tmp_path, TEAM)["404.html"].select("a")

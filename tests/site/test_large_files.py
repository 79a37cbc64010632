"""The conversations of one file are shared among processes, and nothing shows it."""

import multiprocessing

import pytest

import ssg
from ssg.errors import SsgError, ThemeError
from ssg.gate import OpenLog
from ssg.site import SiteBuilder
from ssg.system import pool
from ssg.system.worker import Worker
from tests.site.helpers import TOKEN, chat, chats, export, session, subagent, tree, write

TITLES = [f"Topic {n:02}" for n in range(12)]
PROMPTS = ["Same", f"Key {TOKEN}", "same", "Index", "Same", "Same-2", f"Key {TOKEN}", "Other"]


@pytest.fixture
def helped(eager_workers, monkeypatch):
    """The future of each batch that was given to a worker."""
    futures, submit = [], Worker.submit
    monkeypatch.setattr(Worker, "submit", lambda *args: futures.append(submit(*args)) or futures[-1])
    return futures


def same_as_alone(site, **options):
    shared = site.build(jobs=3, **options)
    assert site.build(output=site.root / "alone", **options) == shared
    assert tree(site.output) == tree(site.root / "alone")
    return shared


@pytest.mark.parametrize(
    ("files", "pages", "problems"),
    [
        ({"c.jsonl": chats(*PROMPTS)}, 8, 0),
        ({"c.jsonl": chats(*PROMPTS) + "{broken\n" + chats("Last")}, 9, 1),
        ({"c.json": export(*TITLES), "c.toml": 'conversations = ["Topic 0", "Nothing"]'}, 10, 1),
        ({"c.json": export(*TITLES)[:-100], "c.toml": 'conversations = ["all"]', "a.json": chat()}, 1, 1),
    ],
    ids=["equal names", "a damaged line", "a list", "cut short"],
)
def test_any_number_of_jobs_gives_the_same_site(site, helped, monkeypatch, files, pages, problems):
    monkeypatch.setattr("ssg.readers.common.log._HEAD_RECORDS", 2)  # So that damage is met half way.
    result = same_as_alone(site.write(files))
    assert (len(result.pages), len(result.problems)) == (pages, problems)
    assert helped
    assert not any(TOKEN.encode() in (data or b"") for data in tree(site.output).values())


def test_a_cut_is_made_before_a_worker_sees_the_conversation(site, helped):
    site.write({"c.jsonl": chats(*TITLES)})
    anchor = next(ssg.load_all(site.content / "c.jsonl")).messages[1].id
    site.write({"c.toml": f'cut = "{anchor}"'})
    pages = "".join(map(site.text, same_as_alone(site).pages))
    assert helped and "Topic 00" in pages and "On Topic 00" not in pages


def test_search_is_the_same(site, helped):
    pytest.importorskip("pagefind")
    same_as_alone(site.write({"c.json": export(*TITLES)}), all=True, search=True)
    assert helped and len(list(site.output.glob("assets/search/*"))) == len(TITLES)


def test_a_preview_is_the_same(site, helped):
    site.write({"c.jsonl": chats(*PROMPTS), "c.toml": "draft = true"})
    for jobs in (2, 1):
        assert len(SiteBuilder(jobs=jobs, preview=True).build(site.settings(output=site.root / str(jobs))).pages) == 8
    assert helped and tree(site.root / "1") == tree(site.root / "2")


def test_a_theme_fault_met_by_a_worker_is_a_theme_error(site, helped):
    write(site.root, {"theme/theme.toml": 'extends = "default"', "theme/templates/transcript.html": "{{ oops() }}"})
    with pytest.raises(ThemeError, match="oops"):
        site.write({"c.jsonl": chats(*PROMPTS)}).build(jobs=2, theme=site.root / "theme")
    assert helped


def test_a_killed_worker_stops_the_build_and_leaves_no_file(site, eager_workers, monkeypatch):
    submit = Worker.submit

    def kill_first(*args):
        for process in multiprocessing.active_children():
            process.kill()
        return submit(*args)

    monkeypatch.setattr(Worker, "submit", kill_first)
    with pytest.raises(SsgError, match=r"worker process ended while building c\.jsonl.*--jobs 1"):
        site.write({"c.jsonl": chats(*PROMPTS)}).build(jobs=2)
    assert tree(site.output) == {}


def test_only_a_few_conversations_wait_at_once(site, eager_workers, monkeypatch):
    waiting, submit = [], Worker.submit
    monkeypatch.setattr(Worker, "submit", lambda it, *args: waiting.append(it.backlog) or submit(it, *args))
    site.write({"c.jsonl": chats(*map(str, range(60)))}).build(jobs=2)
    assert max(waiting) == pool.BACKLOG - 1


def test_one_session_is_read_once_and_starts_no_worker(site, eager_workers, monkeypatch):
    reads, read = [], OpenLog._read
    monkeypatch.setattr(OpenLog, "_read", lambda log: reads.append(log) or read(log))
    monkeypatch.setattr(Worker, "__init__", None)
    site.write({"s.jsonl": session(), "s/subagents/agent-a1.jsonl": subagent("Found")})
    assert len(site.build(content=site.content / "s.jsonl", jobs=4).pages) == len(reads) == 1

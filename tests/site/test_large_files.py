"""The conversations of one file are shared among processes, and nothing shows it."""

import subprocess
import threading

import pytest

import ssg
from ssg.errors import ThemeError
from ssg.gate import OpenLog
from ssg.site import Builder
from ssg.system import pool
from tests.site.helpers import TOKEN, chat, chats, export, session, subagent, tree, write

TITLES = [f"Topic {n:02}" for n in range(12)]
PROMPTS = ["Same", f"Key {TOKEN}", "same", "Index", "Same", "Same-2", f"Key {TOKEN}", "Other"]


@pytest.fixture
def helped(eager_workers, monkeypatch):
    """What workers answered for each batch. The parent takes none back until a worker has answered one."""
    answers, answered = [], threading.Event()
    attempt, take_back = pool.worker.Worker.attempt, pool.Pool._take_back

    def noted(*args):
        answers.append(result := attempt(*args))
        answered.set()
        return result

    def after_a_worker(self):
        assert not self._workers or answered.wait(120)
        return take_back(self)

    monkeypatch.setattr(pool.worker.Worker, "attempt", noted)
    monkeypatch.setattr(pool.Pool, "_take_back", after_a_worker)
    return answers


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
    assert helped and all(helped)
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
        assert len(Builder(jobs=jobs, preview=True).build(site.settings(output=site.root / str(jobs))).pages) == 8
    assert helped and tree(site.root / "1") == tree(site.root / "2")


def test_a_theme_fault_met_by_a_worker_is_a_theme_error(site, helped):
    write(site.root, {"theme/theme.toml": 'extends = "default"', "theme/templates/transcript.html": "{{ oops() }}"})
    with pytest.raises(ThemeError, match="oops"):
        site.write({"c.jsonl": chats(*PROMPTS)}).build(jobs=2, theme=site.root / "theme")
    assert helped and not any(helped)


def test_a_killed_worker_costs_no_page(site, helped, monkeypatch):
    attempt = pool.worker.Worker.attempt
    monkeypatch.setattr(pool.worker.Worker, "attempt", lambda it, *args: it._process.kill() or attempt(it, *args))
    assert len(same_as_alone(site.write({"c.jsonl": chats(*PROMPTS)})).pages) == 8
    assert helped and not any(helped)


def test_only_a_few_conversations_wait_at_once(site, helped, monkeypatch):
    waiting, take_back = [], pool.Pool._take_back
    monkeypatch.setattr(pool.Pool, "_take_back", lambda it: waiting.append(it._offers.qsize()) or take_back(it))
    site.write({"c.jsonl": chats(*map(str, range(60)))}).build(jobs=2)
    assert 0 < max(waiting) <= 3


def test_one_session_is_read_once_and_starts_no_worker(site, eager_workers, monkeypatch):
    reads, read = [], OpenLog._read
    monkeypatch.setattr(OpenLog, "_read", lambda log: reads.append(log) or read(log))
    monkeypatch.setattr(subprocess, "Popen", None)
    site.write({"s.jsonl": session(), "s/subagents/agent-a1.jsonl": subagent("Found")})
    assert len(site.build(content=site.content / "s.jsonl", jobs=4).pages) == len(reads) == 1


def test_a_fault_in_a_piece_comes_before_a_later_one_in_reading(eager_workers):
    def pieces():
        yield from (1, 0, 2)
        raise OSError

    with pool.Pool(1, None, 1) as alone, pytest.raises(ZeroDivisionError):
        list(alone.map(lambda _, piece: 1 / piece, pieces(), lambda _: 1))

import gc
import json
import os
import random
import shutil
import subprocess
import sys

import pytest
from msgspec.structs import replace

from ssg.gate import open_log
from ssg.site import SiteBuilder, builder, state
from ssg.system import stamps
from tests.site.helpers import (
    TOKEN,
    chat,
    chat_with_image,
    chats,
    export,
    session,
    subagent,
    tree,
    write,
)

LOGS = ["a.json", "a.jsonl", "A b.json", "d/a.json", "d/index.json", "d/e/f.json", "a/one.json"]
TEXTS = [chat("one"), chat("two"), chat(TOKEN), chats("one", "two"), export("Owls", "Cats"), "{oops", "{}", ""]
PAGE_SETTINGS = ["draft = true", "unlisted = true", 'slug = "a"', 'tags = ["x"]', 'omit = "images"', "oops"]
SETTINGS = {
    "title": ["One", "Two"],
    "layout": ["answers", "timeline"],
    "omit": [[], ["images"], ["tools"]],
    "base_url": ["", "https://example.com/"],
    "index_size": [2, 100],
    "redact": [{}, {"strings": ["one"]}],
    "all": [False, True],
}


def change(site, cache, values, rng, monkeypatch):
    """Do one of the things that can happen between two builds."""

    def any_file(folder):
        return rng.choice(sorted(path for path in folder.rglob("*") if path.is_file()) or [folder / "none"])

    match rng.randrange(12):
        case 0 | 1 | 2:
            site.write({rng.choice(LOGS): rng.choice([*TEXTS, chat_with_image(rng.choice(["red", "blue"]))])})
        case 3:
            site.write({"s.jsonl": session(), "s/subagents/agent-a1.jsonl": subagent(f"Found {rng.randrange(9)}")})
        case 4:
            site.write({rng.choice(LOGS).rpartition(".")[0] + ".toml": rng.choice(PAGE_SETTINGS)})
        case 5:
            any_file(site.content).unlink(missing_ok=True)
        case 6:
            key = rng.choice(list(SETTINGS))
            values[key] = rng.choice(SETTINGS[key])
        case 7:
            name = rng.choice(["child/static/a.css", "parent/static/b.css", "parent/templates/404.html"])
            write(site.root, {name: f"/* {rng.randrange(9)} */"})
        case 8:
            any_file(site.output).unlink(missing_ok=True)
        case 9:
            (site.output / "index.html").write_text("edited", encoding="utf-8")
            if not (site.output / ".ssg-manifest").exists():
                (site.output / "index.html").unlink()
        case 10 if (site.output / ".ssg-manifest").exists():
            file = any_file(cache)
            data = bytearray(file.read_bytes())
            data[rng.randrange(len(data))] ^= 1
            file.write_bytes(data)
        case _:
            version = str(rng.random())
            monkeypatch.setattr(builder, "code_version", lambda: version)


@pytest.mark.parametrize("seed", range(int(os.environ.get("SSG_TEST_SEEDS", "4"))))
def test_after_any_changes_the_site_is_what_a_clean_build_gives(site, cache, monkeypatch, seed):
    rng = random.Random(seed)
    write(site.root, {"child/theme.toml": 'extends = "../parent"', "parent/theme.toml": 'extends = "default"'})
    values = {"theme": site.root / "child"}
    site.write({"s.jsonl": session(), **{name: rng.choice(TEXTS) for name in rng.sample(LOGS, 4)}}).build(**values)
    for step in range(12):
        change(site, cache, values, rng, monkeypatch)
        clean = site.root / f"clean-{step}"
        result, expected = site.build(**values), site.build(output=clean, **values)
        assert tree(site.output) == tree(clean)
        assert (result.pages, result.problems, result.findings) == (
            expected.pages,
            expected.problems,
            expected.findings,
        )


def test_only_what_changed_is_rebuilt(site):
    site.write({"a.json": chat(), "b.json": chat(), "s.jsonl": session()})
    assert [site.build().rebuilt, site.build().rebuilt] == [3, 0]
    (site.content / "a.json").touch()
    assert site.build().rebuilt == 0
    assert site.write({"b.toml": 'title = "B"'}).build().rebuilt == 1
    for text in ("First", "Again"):
        assert site.write({"s/subagents/agent-a1.jsonl": subagent(text)}).build().rebuilt == 1
        assert text in site.text("s.html")


def test_an_upgrade_rebuilds_everything(site, monkeypatch):
    site.write({"a.json": chat()}).build()
    (site.root / "libraries/pygments-99.dist-info").mkdir(parents=True)
    monkeypatch.syspath_prepend(site.root / "libraries")
    monkeypatch.setattr(builder, "code_version", builder.code_version.__wrapped__)
    assert site.build().rebuilt == 1


def test_an_edit_that_leaves_size_and_times_the_same_is_seen(site, monkeypatch):
    monkeypatch.setattr(stamps, "status", lambda info: info.st_size)
    monkeypatch.setattr(stamps, "_FINE_TICK_NS", 10**12)
    site.write({"a.json": chat("cat")}).build()
    site.write({"a.json": chat("dog")}).build()
    assert "dog" in site.text("a.html")


def test_a_log_that_changes_while_it_is_read_is_read_again(site, monkeypatch):
    site.write({"a.json": chat("cat")})
    real = open_log.read
    with monkeypatch.context() as patch:
        patch.setattr(open_log, "read", lambda *args, **kw: site.write({"a.json": chat("dog")}) and real(*args, **kw))
        site.build()
    site.write({"a.json": chat("cat")}).build()
    assert "dog" not in site.text("a.html")


def test_warnings_and_findings_repeat_when_nothing_changed(site):
    first = site.write({"a.json": chat(TOKEN), "b.json": '{"name": 1}'}).build()
    second = site.build()
    assert first.problems and first.findings
    assert (second.rebuilt, second.problems, second.findings) == (0, first.problems, first.findings)


def test_the_cache_is_bounded_and_may_be_unwritable(site, cache, monkeypatch):
    monkeypatch.setattr(state, "SITES_KEPT", 2)
    site.write({"a.json": chat()})
    for number in range(4):
        site.build(output=site.root / str(number))
    assert len(list(cache.iterdir())) == 2
    shutil.rmtree(cache)
    cache.touch()
    assert site.build().ok


def test_a_build_with_nothing_to_do_loads_no_heavy_library(site):
    site.write({"a.json": chat(TOKEN), "s.jsonl": session()})
    script = "import sys; from ssg.cli import main; main(['build'], standalone_mode=False); print(*sys.modules)"
    heavy = {"jinja2", "pygments", "markdown_it", "kingfisher_sdk", "rich", "filelock", "ssg.readers.stored"}
    for _ in range(3):  # A file of ssg's may be edited while the tests run.
        loaded = subprocess.check_output([sys.executable, "-c", script], cwd=site.root, text=True).split()
        if "jinja2" not in loaded:
            break
    assert not heavy & set(loaded)


def test_a_preview_shows_drafts_and_keeps_the_last_good_page(site, cache):
    preview = SiteBuilder(preview=True)
    site.write({"a.json": chat("good"), "a.toml": "draft = true"})
    assert preview.build(site.settings(search=True)).pages == ("a.html",)
    assert not (site.output / "pagefind").exists()
    site.write({"a.json": "{oops"})
    for _ in range(2):
        result = preview.build(site.settings())
        assert (result.ok, result.pages) == (False, ("a.html",))
        assert "good" in site.text("a.html")
    assert preview.build(site.write({"a.json": chat("better")}).settings()).ok
    assert "better" in site.text("a.html")
    assert not list(cache.iterdir())


def test_a_last_good_page_gives_way_to_a_sound_source(site):
    preview = SiteBuilder(preview=True)
    preview.build(site.write({"a.jsonl": chat("stale")}).settings())
    assert preview.build(site.write({"a.jsonl": "{oops", "a.json": chat("sound")}).settings()).pages == ("a.html",)
    assert "sound" in site.text("a.html")


def test_a_turn_is_live_only_in_a_preview_of_a_log_written_lately(site, monkeypatch):
    site.write({"a.json": chat(answer=[{"type": "reasoning", "text": "Hmm"}])}).build()
    assert "data-live" not in site.text("a.html")
    preview = SiteBuilder(preview=True)
    preview.build(site.settings())
    assert "data-live" in site.text("a.html")
    monkeypatch.setattr(builder, "LIVE_SECONDS", -1)
    preview.build(site.settings())
    assert "data-live" not in site.text("a.html")


def test_a_preview_refreshes_a_page_ahead_of_the_build_that_counts_it(site):
    preview = SiteBuilder(preview=True)
    preview.build(site.write({"a.json": chat("before"), "b.json": chat("other")}).settings())
    site.write({"a.json": chat("after")})
    assert preview.refresh([(site.content / "a.json").resolve()])
    assert "after" in site.text("a.html")
    assert preview.build(site.settings()).rebuilt == 1
    assert "after" in site.text("index.html")
    assert preview.build(site.settings()).rebuilt == 0


@pytest.mark.parametrize("files", [{"a.json": "{oops"}, {"a.json": chat("after"), "ssg.toml": ""}])
def test_a_refresh_leaves_a_fault_or_a_change_of_settings_to_the_build(site, files):
    preview = SiteBuilder(preview=True)
    preview.build(site.write({"a.json": chat("before")}).settings())
    site.write(files)
    assert not preview.refresh([(site.content / name).resolve() for name in files])
    assert "before" in site.text("a.html")


def test_a_build_frees_each_log_without_the_garbage_collector(site):
    site.write({"a.json": chat("See a\\_b and %41"), "s.jsonl": session()})
    gc.collect()
    gc.disable()
    try:
        site.build()
        assert not [item for item in gc.get_objects() if type(item).__name__ in ("Log", "SearchText")]
    finally:
        gc.enable()


def test_a_page_refreshed_line_by_line_is_the_page_that_a_new_preview_gives(site, tmp_path):
    preview, records = SiteBuilder(preview=True), session().splitlines(keepends=True)
    preview.build(site.write({"s.jsonl": records[0], "a.json": chat_with_image("red")}).settings())
    for count in range(2, len(records) + 1):
        image = json.loads(chat_with_image("red"))
        image["messages"].append({"role": "user", "content": f"Again, {count}"})
        site.write({"s.jsonl": "".join(records[:count]), "a.json": json.dumps(image)})
        assert preview.refresh([(site.content / name).resolve() for name in ("s.jsonl", "a.json")])
        preview.build(site.settings())
        clean = tmp_path / f"clean-{count}"
        SiteBuilder(preview=True).build(replace(site.settings(), output=str(clean)))
        assert tree(site.output) == tree(clean)

import time

from tests.add.test_add import session
from tests.readers import homes
from tests.serve.conftest import until


def test_last_follows_this_projects_newest_session_and_links_to_its_page(site, serve, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(site / "claude"))
    session(site / "claude/projects/a/s1.jsonl", "Still at work", cwd=site)
    server = serve("--last")
    assert f"Serving {server.url}/s1.html " in server.said
    assert "Still at work" in server.get("/s1.html")[1]


def test_a_broken_template_is_told_once_though_the_gallery_meets_it_too(site, serve):
    (site / "mine/templates").mkdir(parents=True)
    (site / "mine/theme.toml").touch()
    (site / "mine/templates/answer.html").write_text("{{ node.txt }}", encoding="utf-8")
    server = serve("--theme", "mine")
    until(lambda: "data-error" in server.get("/~ssg/gallery")[1])
    server.stop()
    assert server.said.count("answer.html:1") == 1


def test_last_follows_a_session_in_a_database_and_then_comes_to_rest(site, serve, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(site / ".local/share"))
    monkeypatch.setenv("SSG_DATA_DIR", str(site / "data"))
    database = homes.opencode(site, site, "Round the total")
    server = serve("--last")
    homes.opencode_message(database, "ses_a", 2, "user", *homes.text("And the tax"))
    until(lambda: "And the tax" in server.get("/ses_a.html")[1])
    time.sleep(1)
    assert server.said.count("Rebuilt") < 10

from tests.add.test_add import session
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

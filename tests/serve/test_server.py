import os
import shutil
import socket
import threading
import time

import pytest

from tests.serve.conftest import chat, until


def test_files_and_folders_can_come_go_and_be_renamed(site, serve):
    server, content = serve(), site / "content"
    (content / "deep" / "er").mkdir(parents=True)
    (content / "deep" / "er" / "b.json").write_text(chat("Second question", "Yes"), encoding="utf-8")
    until(lambda: server.get("/deep/er/b.html")[0] == 200)
    assert server.get("/deep")[0] == 307
    assert "Second question" in server.get("/deep/")[1]

    (content / "deep").rename(content / "other")
    until(lambda: server.get("/other/er/b.html")[0] == 200 and server.get("/deep/er/b.html")[0] == 404)
    (content / "other" / "er" / "b.json").write_text(chat("Edited after the move", "Yes"), encoding="utf-8")
    until(lambda: "Edited after the move" in server.get("/other/er/b.html")[1])

    shutil.rmtree(content)
    until(lambda: "does not exist" in server.said)
    content.mkdir()
    (content / "c.json").write_text(chat("A new start", "Yes"), encoding="utf-8")
    until(lambda: server.get("/c.html")[0] == 200 and server.get("/a.html")[0] == 404)
    (content / "c.json").write_text(chat("Still watched", "Yes"), encoding="utf-8")
    until(lambda: "Still watched" in server.get("/c.html")[1])


def test_saves_by_rename_are_seen_each_time_and_the_page_is_always_whole(site, serve):
    server, seen, done = serve("content/a.json"), set(), threading.Event()

    def reload():
        while not done.wait(0.005):
            status, body = server.get("/a.html")
            seen.add((status, body.rstrip().endswith("</html>")))

    reader = threading.Thread(target=reload)
    reader.start()
    try:
        for number in range(3):
            (site / "content" / "a.json.tmp").write_text(chat(f"Draft {number}", "Yes"), encoding="utf-8")
            (site / "content" / "a.json.tmp").replace(site / "content" / "a.json")
            until(lambda number=number: f"Draft {number}" in server.get("/a.html")[1])
    finally:
        done.set()
        reader.join()
    assert seen == {(200, True)}
    assert server.get("/")[0] == 307


def test_fifty_files_at_once_are_one_rebuild(site, serve):
    server = serve()
    (site / "content" / "a.json").write_text(chat("Settled", "Yes"), encoding="utf-8")
    until(lambda: "Rebuilt 1 page" in server.said)
    time.sleep(0.3)  # The server's first look may have seen that save before its event came.
    for number in range(50):
        (site / "content" / f"{number}.json").write_text(chat(f"Question {number}", "Yes"), encoding="utf-8")
    until(lambda: server.said.count("Rebuilt") > 1)
    assert "Rebuilt 50 pages" in server.said


def test_settings_are_followed_even_from_a_file_made_later(site, serve):
    server = serve()
    (site / "ssg.toml").write_text('title = "Our chats"\n', encoding="utf-8")
    until(lambda: "Our chats" in server.get("/")[1])


def test_it_serves_only_the_site_and_only_under_its_own_name(site, serve):
    (site / "private.txt").write_text("not for the web", encoding="utf-8")
    server = serve()
    outside = os.path.relpath(site / "private.txt", "/")
    for path in (
        f"/../../../../{outside}",
        f"/%2e%2e/%2e%2e/{outside}",
        f"//{outside}",
        "/.ssg-manifest",
        "/%00",
        "/~ssg/x.js",
    ):
        status, body = server.get(path)
        assert (status, "not for the web" in body) == (404, False), path
    for host in ("other.example", "localhost.other.example", "192.0.2.7", "[", ""):
        assert server.get("/a.html", Host=host)[0] == 403, host
    assert server.get("/a.html", Origin="https://other.example")[0] == 403
    upgrade = {
        "Upgrade": "websocket",
        "Connection": "Upgrade",
        "Sec-WebSocket-Version": "13",
        "Sec-WebSocket-Key": "a" * 22 + "==",
    }
    assert server.get("/~ssg/socket", Origin="https://other.example", **upgrade)[0] == 403
    for forwarded in ("localhost:9999", "127.0.0.1:1", "[::1]:8080"):
        assert server.get("/a.html", Host=forwarded)[0] == 200, forwarded
    assert server.get("/assets/style.css")[0] == 200


def test_drafts_show_marked_and_nothing_reaches_the_built_site(site, serve, cli):
    (site / "content" / "b.json").write_text(chat("Not ready", "No"), encoding="utf-8")
    (site / "content" / "b.toml").write_text("draft = true\n", encoding="utf-8")
    server = serve()
    assert 'class="draft"' in server.get("/b.html")[1]
    assert not (site / "site_out").exists()
    assert cli("build").exit_code == 0
    assert not [file for file in (site / "site_out").rglob("*.html") if "<script" in file.read_text(encoding="utf-8")]
    assert not (site / "site_out" / "b.html").exists()


def test_a_busy_port_is_named(site, cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        result = cli("serve", "--port", port)
    assert result.exit_code == 2
    assert f"port {port} is in use" in result.stderr


@pytest.mark.parametrize(
    ("args", "message"), [(["nowhere"], "does not exist"), (["--theme", "chta"], "Did you mean 'chat'")]
)
def test_a_slip_at_the_start_ends_it_with_advice(site, cli, args, message):
    result = cli("serve", "--port", "0", *args)
    assert result.exit_code == 2
    assert message in result.stderr


def test_a_string_added_to_a_file_outside_the_content_is_hidden(site, serve):
    (site / "hidden.txt").touch()
    (site / "content" / "a.toml").write_text('redact.from_file = "../hidden.txt"\n', encoding="utf-8")
    server = serve()
    assert "First answer" in server.get("/a.html")[1]
    (site / "hidden.txt").write_text("First answer\n", encoding="utf-8")
    until(lambda: "[redacted:custom]" in server.get("/a.html")[1])


def test_a_renamed_log_is_followed_only_with_its_settings(site, serve):
    (site / "content" / "a.toml").write_text('redact.strings = "answer"\n', encoding="utf-8")
    server = serve("content/a.json")
    (site / "content" / "a.json").rename(site / "content" / "b.json")
    until(lambda: "does not exist" in server.said)
    assert server.get("/b.html")[0] == 404
    (site / "content" / "a.toml").rename(site / "content" / "b.toml")
    until(lambda: "First [redacted:custom]" in server.get("/b.html")[1])

"""The review mode in a browser, and who may use it."""

import http.client
import io
import json
import re
import tomllib
from contextlib import closing

import pytest
from PIL import Image
from starlette.datastructures import Headers

import ssg
from ssg.model import AgentMessage, File, Reasoning, Text, ToolCall, Transcript, UserMessage
from ssg.serve.access import Access
from tests.add.test_add import session
from tests.readers import homes
from tests.serve.conftest import in_view, until


def picture(colour):
    data = io.BytesIO()
    Image.new("RGB", (200, 100), colour).save(data, "PNG")
    return File(id=colour, name=f"{colour}.png", media_type="image/png", data=data.getvalue())


def call(name, output):
    return ToolCall(id=name, tool_name="Bash", kind="run", target=f"make {name}", output=output, status="completed")


@pytest.fixture
def log(site):
    steps = (Reasoning(id="idea", text="Hmm"), call("one", "ok\n" * 90 + "at db1.corp.internal"), call("two", "fine"))
    messages = [
        UserMessage(id="ask", content=(Text(text="Ship *Bluebird* now"), picture("red"), picture("blue"))),
        AgentMessage(id="reply", content=(*steps, Text(id="said", text="Bluebird is out."))),
    ]
    for number in range(12):
        answer = Text(text="Use db2.corp.internal" if number == 11 else "Yes")
        messages += [UserMessage(content=(Text(text=f"Question {number}"),)), AgentMessage(content=(answer,))]
    (site / "content" / "a.json").write_bytes(ssg.dumps(Transcript(title="Release", messages=tuple(messages))))
    return site / "content" / "a.json"


def settings(log):
    return tomllib.loads(log.with_suffix(".toml").read_text(encoding="utf-8"))


@pytest.mark.browser
def test_items_are_listed_marked_and_opened_and_one_click_resolves_each(log, serve, tab):
    before = log.read_bytes()
    page = tab(serve().url + "/a.html")
    page.get_by_role("button", name="Review").click()
    page.get_by_text("4 things to look at").wait_for()
    page.locator("#one[open]").wait_for()
    assert page.evaluate("[...CSS.highlights.get('ssg-item')].map(String)") == [
        "db1.corp.internal",
        "db2.corp.internal",
    ]

    def row(words):
        return page.get_by_label("Review").get_by_role("listitem").filter(has_text=words)

    row("db1").get_by_role("button", name="Hide").click()
    page.locator("#one").get_by_text("[redacted:custom]").wait_for()
    row("db2").get_by_role("button", name="Allow").click()
    row("red.png").get_by_role("button", name="Leave out").click()
    page.get_by_text("1 thing to look at").wait_for()
    assert settings(log) == {
        "cut": ["red"],
        "redact": {"strings": ["db1.corp.internal"], "allow": ["db2.corp.internal"]},
    }

    for left in (2, 3, 4):
        page.get_by_role("button", name="Undo").click()
        page.get_by_text(f"{left} things to look at").wait_for()
    assert not log.with_suffix(".toml").exists()
    assert log.read_bytes() == before


@pytest.mark.browser
def test_anything_can_be_left_out_and_a_selection_hidden(log, serve, tab):
    page = tab(serve("--review").url + "/a.html")
    page.locator("#one[open]").wait_for()
    page.locator("#said p").dblclick(position={"x": 12, "y": 10})
    page.get_by_role("button", name="Hide “Bluebird” everywhere").click()
    page.get_by_text("Hid “Bluebird” everywhere:").wait_for()
    until(lambda: "Bluebird" not in page.locator("main").inner_text())
    for selector, noun in (
        ("img[alt='blue.png']", "image"),
        ("details#two > summary", "call"),
        ("details#idea > summary", "thought"),
        ("#said.answer", "passage"),
        ("#ask .prompt em", "prompt"),
        ("#reply:has(.tool) > .turn-header", "reply"),
    ):
        page.locator(selector).hover()
        page.get_by_role("button", name=f"Leave out this {noun}").click()
        page.locator(selector).wait_for(state="detached")
    assert settings(log)["cut"] == ["blue", "two", "idea", "said", "ask", "reply"]


@pytest.mark.browser
def test_an_item_in_another_part_is_one_click_away(log, serve, tab):
    log.with_suffix(".toml").write_text("page_kb = 30\n", encoding="utf-8")
    page = tab(serve("--review").url + "/a.html")
    page.get_by_role("button", name="db2.corp.internal").click()
    page.wait_for_url("**/a~*.html")
    page.wait_for_function("() => CSS.highlights.has('ssg-visited')")
    assert in_view(page.get_by_text("Use db2.corp.internal"))


@pytest.mark.browser
def test_with_last_it_says_where_the_settings_went(site, serve, tab, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(site / "claude"))
    session(site / "claude/projects/a/s1.jsonl", "Ask db1.corp.internal", cwd=site)
    server, file = serve("--last", "--review"), site / "claude/projects/a/s1.toml"
    page = tab(server.url)
    page.get_by_text(str(file)).wait_for()
    page.get_by_role("button", name="Allow").click()
    until(lambda: f"The review changed {file}." in server.said)


@pytest.mark.browser
def test_the_settings_of_a_session_in_a_database_go_beside_its_pointer(site, serve, tab, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(site / ".local/share"))
    monkeypatch.setenv("SSG_DATA_DIR", str(site / "data"))
    homes.opencode(site, site, "Ask db1.corp.internal")
    server, file = serve("--last", "--review"), site / "data/database-sessions/opencode/ses_a.toml"
    page = tab(server.url)
    page.get_by_role("button", name="Allow").click()
    until(lambda: f"The review changed {file}." in server.said)
    assert "db1.corp.internal" in file.read_text(encoding="utf-8")


@pytest.mark.browser
def test_a_page_of_another_origin_cannot_frame_it(serve, tab):
    server = serve()
    page = tab(server.url + "/a.html")
    page.goto(f"http://localhost:{server.port}/assets/style.css")
    frame = """src => new Promise((onload) =>
        document.body.append(Object.assign(document.createElement("iframe"), { src, onload })))"""
    page.evaluate(frame, f"http://localhost:{server.port}/a.html")
    page.evaluate(frame, server.url + "/a.html")
    assert ["First answer" in each.content() for each in page.frames[1:]] == [True, False]


def post(server, **headers):
    with closing(http.client.HTTPConnection("127.0.0.1", server.port)) as connection:
        connection.request(
            "POST", "/~ssg/review/a.html", json.dumps({"action": "strings", "values": ["First"]}), headers
        )
        return connection.getresponse().status


def test_only_its_own_page_may_make_changes(site, serve):
    server = serve()
    token = {"X-SSG-Token": re.search('data-token="([^"]+)"', server.get("/a.html")[1])[1]}
    for headers in (
        {"Origin": server.url},
        {"Origin": server.url, "X-SSG-Token": "guess\xe9"},
        token,
        token | {"Origin": "null"},
        token | {"Origin": "http://127.0.0.1:1"},
        token | {"Origin": "https://other.example"},
        token | {"Origin": "http://other.example", "Host": "other.example"},
    ):
        assert post(server, **headers) == 403, headers
    assert server.get("/~ssg/review/a.html")[0] == 403
    assert not (site / "content" / "a.toml").exists()
    assert post(server, Origin=server.url, **token) == 200
    assert (site / "content" / "a.toml").exists()


def test_it_is_off_beyond_loopback(site, cli):
    access = Access("0.0.0.0")
    own = Headers({"host": "localhost:8000", "origin": "http://localhost:8000", "x-ssg-token": access.token})
    assert access.may_read(own)
    assert not access.may_review("POST", own)
    result = cli("serve", "--review", "--host", "0.0.0.0")
    assert result.exit_code == 2
    assert "Leave out --host" in result.stderr


@pytest.mark.browser
def test_a_tab_follows_a_server_that_is_started_again_for_review(log, serve, tab):
    first = serve("--review")
    page = tab(f"{first.url}/a.html")
    page.get_by_role("button", name="Review").click()
    first.stop()
    second = serve("--review", "--port", first.port)
    allow = page.get_by_role("button", name="Allow").first
    allow.wait_for()
    second.stop()
    allow.click()
    page.get_by_text("The server does not answer.").wait_for()
    serve("--review", "--port", first.port)
    page.get_by_text("The server does not answer.").wait_for(state="detached")


@pytest.mark.browser
def test_an_error_stands_beside_the_review(log, serve, tab):
    page = tab(f"{serve('--review').url}/a.html")
    log.with_name("b.json").write_text("{oops", encoding="utf-8")
    page.get_by_role("alert").wait_for()
    error, panel = (page.locator(f"ssg-preview {it}").bounding_box() for it in ("[role=alert]", ".review"))
    assert error["x"] + error["width"] <= panel["x"]

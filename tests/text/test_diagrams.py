import base64
import json

import pytest

from ssg.rendering.text import prose
from ssg.rendering.text.prose import blocks, diagrams
from tests.text.test_markdown import soup

FLOW = "graph LR\n  A[Read] --> B[Write]"


@pytest.fixture(autouse=True)
def nothing_remembered(monkeypatch):
    monkeypatch.setattr(diagrams, "picture", diagrams.picture.__wrapped__)
    monkeypatch.setattr(prose, "_remembered", prose._render)


def fenced(source):
    return f"```mermaid\n{source}\n```\n"


def svg_of(source):
    kind, data = soup(fenced(source)).select_one(".diagram > img[alt][width][height]")["src"].split(",")
    assert kind == "data:image/svg+xml;base64"
    return base64.b64decode(data).decode()


def shows_source(source, **options):
    page = soup(fenced(source), **options)
    return not page.select("img, details") and page.pre.text == source


@pytest.mark.parametrize(
    "source",
    [
        FLOW,
        "---\ntitle: Read\n---\nstateDiagram-v2\n  [*] --> Write",
        "sequenceDiagram\n  Read->>Write: é",
        "classDiagram\n  Read <|-- Write",
        "erDiagram\n  Read ||--o{ Write : a",
        'pie\n  "Read": 1\n  "Write": 2',
        "mindmap\n  Read\n    Write",
        "gitGraph\n  commit\n  branch Read\n  commit\n  branch Write\n  commit",
        "gantt\n  dateFormat YYYY-MM-DD\n  Read :2020-01-01, 9d\n  Write :2020-02-01, 2090-01-01",
    ],
    ids=lambda source: source.split()[0],
)
def test_a_diagram_is_the_same_picture_every_time(source):
    svg = svg_of(source)
    assert "Read" in svg and "Write" in svg and 'class="today"' not in svg
    assert svg == svg_of(source)


def test_the_source_is_one_fold_away_on_a_page_that_passes_the_check(cli, tmp_path):
    messages = [{"role": "user", "content": "Draw it"}, {"role": "assistant", "content": fenced(FLOW)}]
    (tmp_path / "chat.json").write_text(json.dumps(messages), "utf-8")
    assert cli("page", "chat.json", "-o", "chat.html").exit_code == cli("check", "chat.html").exit_code == 0
    assert "data:image/svg+xml;base64" in (tmp_path / "chat.html").read_text("utf-8")
    assert soup(fenced(FLOW)).select_one(".diagram + details pre").text == FLOW


def test_a_picture_holds_no_link_or_script():
    svg = svg_of('graph LR\n  A["<script>a</script>"] --> B\n  click A "https://example.com"\n  click B "javascript:a"')
    assert not any(word in svg for word in ("example.com", "javascript:", "<script"))


@pytest.mark.parametrize(
    "inside",
    ["<script/>", "<foreignObject/>", "<g onload='a'/>", "<style>@import 'a';</style>", "<g fill='url(a.svg)'/>", "<"],
)
def test_a_picture_that_could_act_is_refused(monkeypatch, inside):
    svg = "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 9 9'>{}</svg>"
    monkeypatch.setattr(diagrams, "_draw", lambda _: svg.format("<g fill='url(#a)'/>"))
    assert not shows_source(FLOW)
    monkeypatch.setattr(diagrams, "_draw", lambda _: svg.format(inside))
    assert shows_source(FLOW)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("find_spec", lambda _: None),
        ("MAX_SOURCE", 10),
        ("MAX_SVG", 1000),
        ("MAX_SIDE", 50),
        ("MAX_SECONDS", 0.001),
        ("_DRAW", "import os; os._exit(139)"),
    ],
)
def test_without_the_extra_past_a_limit_or_after_a_crash_the_source_shows(monkeypatch, name, value):
    monkeypatch.setattr(diagrams, name, value)
    assert shows_source(FLOW)


def test_a_faulty_diagram_and_one_in_a_prompt_show_their_source():
    assert shows_source("graph LR\n  A[[[ -->") and shows_source(FLOW, breaks=True)


def test_a_message_has_only_so_many_pictures(monkeypatch):
    monkeypatch.setattr(blocks, "MAX_DIAGRAMS", 2)
    page = soup(fenced(FLOW) * 3)
    assert (len(page.select("img")), len(page.select("pre"))) == (2, 3)

import json
import re

import jsonschema

from ssg.readers import FORMATS
from ssg.readers.common.log import open_logs
from ssg.readers.common.opening.report import Report
from tests.conftest import ROOT
from tests.readers.helpers import calls, load, outline, write
from tests.readers.test_stored import CLASSES, SCHEMA


def page(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def examples(name, language):
    return re.findall(f"```{language}\n(.*?)```", page(name), re.S)


def test_the_example_reader_works(tmp_path):
    reader = {}
    exec(examples("adding-a-format.md", "python")[0], reader)
    events = [
        {"event": "asked", "text": "Hi", "notebook_bot": 1},
        {"event": "called", "tool": "ls"},
        {"event": "returned"},
    ]
    log = next(open_logs(write(tmp_path / "log.jsonl", *events), None, Report("")))
    assert reader["detect"](log)
    assert [outline(transcript) for transcript in reader["read"](log)] == [["user: Hi", "ls: completed"]]


def test_the_stored_examples_are_valid_and_read(tmp_path):
    short, turn = map(json.loads, examples("stored-format.md", "json"))
    for document in (short, {"messages": [turn]}):
        jsonschema.validate(document, SCHEMA)
        transcript, warnings = load(write(tmp_path / "t.json", document))
        assert [(call.kind, call.status) for call in calls(transcript)] == [("read", "completed")] and not warnings


def test_every_format_and_stored_field_is_documented():
    assert all(page("formats.md").count(f"| `{name}` |") >= 1 for name in FORMATS)
    names = {name for cls in CLASSES for name in cls.__struct_fields__}
    assert {name for name in names if f"`{name}`" not in page("stored-format.md")} == set()

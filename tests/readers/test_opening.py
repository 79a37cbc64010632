import gzip
import json
import pickle
import zipfile
from pathlib import Path

import msgspec
import pytest
import zstandard

from ssg.errors import SourceError, UnknownFormatError, UsageError
from ssg.readers import read
from ssg.readers.common import log as log_module
from ssg.readers.common.opening import json_text
from ssg.readers.common.opening.report import Report
from ssg.system.stamps import Stamp
from tests.readers.helpers import FIXTURES, calls, load, outline, write

RECORDS = [
    {"type": "user", "uuid": "1", "message": {"content": "Größe\u2028🙂?"}, "size": 1234.5},
    {"type": "assistant", "uuid": "2", "message": {"content": [{"type": "text", "text": "{\n{"}]}},
]
EXPECTED = ["user: Größe\u2028🙂?", "text: {\n{"]
LINES = [json.dumps(record, ensure_ascii=False) for record in RECORDS]
CLEAN = "\n".join(LINES) + "\n"
FORMS = {
    "clean": CLEAN.encode(),
    "bom": CLEAN.encode("utf-8-sig"),
    "a bom on each line": "".join(f"\ufeff{line}\n" for line in LINES).encode(),
    "crlf and blank lines": CLEAN.replace("\n", "\r\n\r\n").encode(),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16 with no mark": CLEAN.encode("utf-16-be"),
    "run together": "".join(LINES).encode(),
    "pretty-printed": "\n".join(json.dumps(record, indent=2) for record in RECORDS).encode(),
    "an array": json.dumps(RECORDS).encode(),
    "nan": CLEAN.replace("1234.5", "[NaN, 1e999]").encode(),
    "zstandard frames": b"".join(zstandard.compress(f"{line}\n".encode()) for line in LINES),
}


@pytest.fixture
def file(tmp_path):
    def save(content, name="log.TXT"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


def open_log(path, root=None):
    report = Report(str(path))
    return next(log_module.open_logs(path, root, report)), report


@pytest.mark.parametrize("chunk", [5, 1 << 18])
@pytest.mark.parametrize("form", FORMS)
def test_every_way_of_saving_a_log_gives_the_same(file, monkeypatch, form, chunk):
    monkeypatch.setattr(log_module, "_CHUNK", chunk)
    transcript, warnings = load(file(FORMS[form]))
    assert (outline(transcript), warnings) == (EXPECTED, [])
    assert transcript == load(file(CLEAN))[0]


def test_a_huge_document_is_read_piece_by_piece(file, monkeypatch):
    monkeypatch.setattr(log_module, "_CHUNK", 7)
    monkeypatch.setattr(json_text, "_WHOLE", 10)
    document = {"a": [RECORDS, 123456789.25e10, [], {}], "long key, " * 5: {"b": "text " * 20, "c": None}}
    assert list(open_log(file(json.dumps(document)))[0].documents()) == [(1, document)]


@pytest.mark.parametrize(
    ("text", "line"),
    [
        (CLEAN + LINES[0][:30], 3),
        (f"{LINES[0]}\n{LINES[0][:30]}\n{LINES[1]}", 2),
        (f'{LINES[0]}\n{{"a":\n{LINES[1]}', 2),
        (f"[info] Exporting\n{CLEAN}", 1),
        (f"// Saved today\n{json.dumps(RECORDS, indent=1)}", 1),
        (f"2 sessions found\n{CLEAN}", 1),
        (f'{CLEAN}{{"a": {"9" * 5000}}}', 3),
        (f"{CLEAN}true", 3),
    ],
    ids=range(8),
)
def test_a_damaged_line_costs_only_itself(file, text, line):
    path = file(text)
    transcript, (warning,) = load(path)
    assert outline(transcript) == EXPECTED and warning.startswith(f"{path}:{line}: skipped")


def test_half_a_surrogate_pair_is_replaced(file):
    assert outline(load(file(CLEAN.replace("🙂", "\\ud83d")))[0])[0] == "user: Größe\u2028\ufffd?"


def test_bytes_in_another_encoding_are_a_warning(file):
    transcript, (warning,) = load(file(CLEAN.encode("latin-1", "ignore")))
    assert outline(transcript)[0] == "user: Gr\ufffd\ufffde?" and "UTF-8" in warning


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{\n "messages": [\n  {"role": }]}', ":3: is not valid JSON"),
        (json.dumps(RECORDS)[:-1], "cut short"),
        ("Dear diary", "starts with plain text"),
        ("<!doctype html>\n{}", "starts with a web page"),
        (CLEAN + "{oops\n" * 1001, "more than 1,000 lines that are not JSON"),
        ("[" * 100_000, "100 levels"),
        ('{"a":' * 101 + "1" + "}" * 101, "100 levels"),
        (gzip.compress(b"{}"), "gzip"),
        (b"PK\x03\x04 and no more", "cannot be unpacked"),
        (zstandard.compress(CLEAN.encode())[:20], "cut short"),
    ],
    ids=range(10),
)
def test_a_file_that_cannot_be_read_names_the_cause(file, content, message):
    with pytest.raises(SourceError, match=message) as caught:
        load(file(content))
    assert not isinstance(caught.value, UnknownFormatError)


def test_nesting_up_to_the_limit_is_read(file):
    assert open_log(file('{"a":' * 100 + "1" + "}" * 100))[0].head


def test_missing_files_and_folders_are_errors(tmp_path):
    for path, message in ((tmp_path / "gone.json", "cannot be read"), (tmp_path, "not a regular file")):
        with pytest.raises(SourceError, match=message):
            read(path)


def test_an_unknown_format_says_what_to_do(file):
    with pytest.raises(UnknownFormatError, match=r"docs/formats.md.*--from.*docs/stored-format.md"):
        read(file('{"name": "shop"}'))
    with pytest.raises(UsageError, match="Did you mean 'claude-code'"):
        read(file(CLEAN), format="claudecode")


@pytest.mark.parametrize("content", ["", "\n", "[]", '{"type": "summary", "leafUuid": "x"}'])
def test_a_log_without_messages_says_so(file, content):
    reading = read(file(content))
    assert not list(reading.transcripts) and "holds no messages" in reading.warnings[0].message


def test_warnings_are_merged_and_capped_and_quote_no_content(tmp_path):
    strange = [{"type": "my password is x"}] * 3 + [{"type": f"kind{number}"} for number in range(30)]
    _, warnings = load(write(tmp_path / "log.jsonl", *RECORDS, *strange))
    assert warnings[0].endswith(":3: skipped a record of unknown type. (3 times)")
    assert len(warnings) == 21 and warnings[-1].endswith("11 more warnings are not shown.")


def zipped(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


def test_a_zip_of_logs_is_read_with_its_side_files(tmp_path):
    folder = FIXTURES / "claude-code"
    members = {f"logs/{path.relative_to(folder).as_posix()}": path.read_bytes() for path in folder.rglob("*.jsonl")}
    reading = read(zipped(tmp_path / "logs.zip", members | {"account.json": "{}", "__MACOSX/._a.json": "\0"}))
    session, _ = reading.transcripts
    assert calls(session)[3].subagent and not reading.warnings and not reading.side_file


def test_the_size_limit_holds_for_what_is_unpacked(file, tmp_path, monkeypatch):
    monkeypatch.setattr(log_module, "MAX_BYTES", 1000)
    big = CLEAN.encode() * 20
    for path in (file(big), file(zstandard.compress(big), "a.zst"), zipped(tmp_path / "a.zip", {"a.json": big})):
        with pytest.raises(SourceError, match="past the limit"):
            read(path)


def test_nothing_outside_the_root_is_read(tmp_path):
    root, secret = tmp_path / "content", write(tmp_path / "private" / "secret.json", {"a": 1})
    write(root / "shared.json", {"b": 2})
    log, _ = open_log(write(root / "logs" / "log.json", {}), root)
    (root / "logs" / "link.json").symlink_to(secret)
    (root / "logs" / "folder").symlink_to(secret.parent)
    for name in ("../../private/secret.json", str(secret), "link.json", "folder/secret.json", "a\0b", "x" * 5000):
        assert (log.open(name), log.read_bytes(name)) == (None, None)
    assert log.list("folder") == log.list("../..") == []
    assert log.open("../shared.json").head == [{"b": 2}]
    with pytest.raises(SourceError, match="leads outside"):
        read(root / "logs" / "link.json", root=root)


def test_a_damaged_side_file_is_a_warning(file):
    log, report = open_log(file("{}"))
    file("{oops", "side.json"), file(gzip.compress(b""), "side.png")
    assert (log.open("side.json"), log.read_bytes("side.png")) == (None, None)
    assert [Path(problem.file).name for problem in report.problems()] == ["side.json", "side.png"]


def test_inputs_survive_storage_and_notice_a_change(file):
    log, report = open_log(file("{}"))
    side = file("{}", "side.json")
    log.open("side.json")
    inputs = msgspec.json.decode(
        msgspec.json.encode(pickle.loads(pickle.dumps(report.looked_at))), type=dict[str, Stamp]
    )
    assert inputs[str(side)].matches(str(side))
    side.write_bytes(b"{ }")
    assert not inputs[str(side)].matches(str(side))


def test_a_zip_may_mix_formats_but_a_chat_export_in_it_is_not_published(tmp_path):
    names = ("codex/flat.jsonl", "pi/session.jsonl", "chatgpt/conversations.json")
    members = {f"{index}.json": (FIXTURES / name).read_bytes() for index, name in enumerate(names)}
    reading = read(zipped(tmp_path / "logs.zip", members))
    assert [transcript.agent for transcript in reading.transcripts] == ["Codex", "pi"]
    assert [warning.message.partition(",")[0] for warning in reading.warnings] == ["is a chat export among other logs"]


def test_a_forced_format_that_finds_nothing_is_named(file):
    reading = read(file(CLEAN), format="pi")
    assert not list(reading.transcripts) and "It was read as pi" in reading.warnings[-1].message

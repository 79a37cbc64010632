"""What holds for every reader. A file under fixtures/FORMAT/ is covered without being named here."""

import json
import random
import re
import shutil

import msgspec
import pytest

from ssg.errors import SourceError, UnknownFormatError
from ssg.model import ToolCall, Transcript
from ssg.readers import FORMATS, read
from ssg.readers.common.log import MALFORMED
from ssg.readers.stored import dumps
from tests.readers.helpers import FIXTURES, FROZEN, load

SAMPLES = [path for path in sorted(FIXTURES.rglob("*")) if path.suffix in (".json", ".jsonl", ".ndjson", ".traj")]
TEXT_SAMPLES = [path for path in sorted(FIXTURES.rglob("*")) if path.suffix in (".md", ".txt")]
ROUNDS = 40
ODD_VALUES = [None, True, 0, -1, 1.5, 10**30, float("nan"), "", " ", "x", "../../x", "\0", "\ud83d", [], {}]
ODD_VALUES += [[None], [[]], ["x"], [{}], {"type": None}, {"type": [], "text": {}}, [{"type": "text", "text": 7}]]

each_sample = pytest.mark.parametrize("sample", [*SAMPLES, FROZEN], ids=lambda path: f"{path.parent.name}/{path.name}")


def documents(path):
    text = path.read_text(encoding="utf-8")
    try:
        return [json.loads(text)]
    except ValueError:
        return [json.loads(line) for line in text.split("\n") if line.startswith(("{", "["))]


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


def mutate(records, rng):
    for _ in range(rng.randint(1, 6)):
        spots = list(places(records))
        if not spots:
            return
        (parent, key), (other, other_key) = rng.choice(spots), rng.choice(spots)
        if rng.random() < 0.2:
            del parent[key]
        else:
            parent[key] = json.loads(json.dumps(rng.choice(ODD_VALUES) if rng.random() < 0.75 else other[other_key]))


def anchors(transcript):
    for message in transcript.messages:
        yield message.id
        for part in getattr(message, "content", ()):
            yield part.id
            if isinstance(part, ToolCall) and part.subagent:
                yield from anchors(part.subagent)


def read_soundly(path, **options):
    """Read a file, and hold the result to the model: right types, valid Unicode, and anchors that are distinct."""
    reading = read(path, **options)
    transcripts = list(reading.transcripts)
    for transcript in transcripts:
        assert msgspec.json.decode(msgspec.json.encode(transcript), type=Transcript) == transcript
        ids = list(anchors(transcript))
        assert len(set(ids)) == len(ids) and all(re.fullmatch(r"[A-Za-z][\w-]*", id) for id in ids)
    # A reader's own slip is caught so that users see no traceback. Here it must show.
    assert not [warning for warning in reading.warnings if re.search(r"malformed record \(\w+Error", warning.message)]
    return transcripts


@pytest.fixture
def copy(sample, tmp_path):
    """The sample among copies of its side files."""
    shutil.copytree(sample.parent, tmp_path / sample.parent.name)
    return tmp_path / sample.parent.name / sample.name


def test_every_format_has_a_sample_that_is_detected_as_it():
    for name in FORMATS:
        formats = {
            read(path, root=FIXTURES).format for path in SAMPLES + TEXT_SAMPLES if FIXTURES / name in path.parents
        }
        assert formats == {name}


@each_sample
def test_a_mutated_log_never_gives_a_traceback(sample, copy):
    rng, format = random.Random(sample.name), read(sample).format
    for round in range(ROUNDS):
        records = documents(sample)
        mutate(records, rng)
        text = "\n".join(map(json.dumps, records))
        copy.write_text(text[: rng.randint(0, len(text))] if round % 10 == 9 else text, encoding="utf-8")
        try:
            read_soundly(copy, format=format if round % 2 else "")
        except SourceError as error:
            if isinstance(error.__cause__, MALFORMED):
                raise


@each_sample
def test_a_log_forced_into_any_format_never_gives_a_traceback(sample):
    for format in FORMATS:
        read_soundly(sample, format=format)


@each_sample
def test_a_log_saved_on_windows_or_pretty_printed_gives_the_same(sample, copy):
    clean = read_soundly(copy)
    text = "\n".join(json.dumps(record, indent=4, ensure_ascii=False) for record in documents(sample))
    copy.write_bytes(text.replace("\n", "\r\n").encode("utf-16"))
    assert read_soundly(copy) == clean


@each_sample
def test_a_stored_copy_reads_back_the_same(sample, tmp_path):
    for transcript in read_soundly(sample):
        (tmp_path / "stored.json").write_bytes(dumps(transcript))
        assert load(tmp_path / "stored.json") == (transcript, [])


@pytest.mark.parametrize("sample", TEXT_SAMPLES, ids=lambda path: path.name)
def test_a_text_log_reads_the_same_from_windows_and_survives_shuffled_lines(sample, copy):
    clean, text, rng = read_soundly(copy), sample.read_text(encoding="utf-8"), random.Random(sample.name)
    copy.write_bytes(text.replace("\n", "\r\n").encode("utf-16"))
    assert read_soundly(copy) == clean
    for _ in range(ROUNDS):
        lines = text.split("\n")
        for _ in range(8):
            line = rng.choice(lines)
            lines[rng.randrange(2, len(lines))] = rng.choice([line, line[: rng.randint(0, len(line))]])
        copy.write_text("\n".join(lines), encoding="utf-8")
        read_soundly(copy)


@each_sample
def test_the_format_is_told_by_content_alone(sample, tmp_path):
    reading = read(sample)
    if list(reading.transcripts):  # A side file may be known only by its name.
        assert read(shutil.copy(sample, tmp_path / "input")).format == reading.format


def test_every_real_log_is_detected_as_its_folders_format(corpus):
    sources = (corpus / "SOURCES.tsv").read_text(encoding="utf-8").split("\n")
    near_misses = {corpus / row.split("\t")[0] for row in sources if re.search("near.miss", row, re.I)}
    for path in sorted(corpus.glob("*/**/*.*")):
        if path.is_file():
            try:
                assert read(path, root=corpus).format == path.relative_to(corpus).parts[0], path
            except UnknownFormatError:
                assert path in near_misses

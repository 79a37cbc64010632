"""Whatever a log holds, and in whichever field, no secret reaches a file that ssg writes."""

import html
import json
import re
import shutil
import typing
from contextlib import suppress
from gzip import decompress
from importlib.util import find_spec
from pathlib import Path

import msgspec
import pytest

from ssg import model
from ssg.readers.stored import dumps
from ssg.system.cache import cache_folder
from tests.redact.made_up import secrets
from tests.redact.test_images import PRIVATE, picture

SECRETS = secrets(seed=1)
# The bare values come first, so that a title or preview that is cut short would still hold one.
EVERYTHING = "\n".join(
    [*(item.value for item in SECRETS.values() if item.text == item.value), *(item.text for item in SECRETS.values())]
)


def filled(hint, text, *, nested=False):
    """Values of a type that between them use every class and tool kind, with `text` in each text field."""
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if hint is str:
        return [text]
    if hint is bytes:
        return [picture("JPEG", tagged=True)]
    if origin is dict:
        return [{text: [text, {"inner": text}]}]
    if origin is tuple:
        return [tuple(filled(arguments[0], text, nested=nested))]
    if origin is typing.Literal:
        return list(arguments[:1] if nested else arguments)
    if arguments:
        return [value for argument in arguments for value in filled(argument, text, nested=nested)]
    if not issubclass(hint, model.Value) or hint is model.Omitted:
        return []
    hints = typing.get_type_hints(hint)
    fields = {
        name: filled(hints[name], text, nested=nested or name == "subagent")
        for name in hint.__struct_fields__
        if not (nested and name == "subagent")
    }
    kinds = fields.get("kind", [None])
    first = hint(**{name: values[0] for name, values in fields.items() if values})
    others = {"subagent": None} if hint is model.ToolCall else {}
    return [first, *(msgspec.structs.replace(first, kind=kind, **others) for kind in kinds[1:])]


def leaks(*folders):
    found = set()
    files = [file for folder in folders for file in Path(folder).rglob("*") if file.is_file()]
    assert files
    for file in files:
        data = file.read_bytes()
        with suppress(OSError):
            data = decompress(data)
        text = f"{file} {data.decode(errors='replace')}".lower()
        shown = html.unescape(re.sub(r"<[^<>]*>", "", text))
        values = {name: item.value[-16:].lower() for name, item in SECRETS.items()} | {"exif": PRIVATE}
        found |= {(name, file.name) for name, value in values.items() if value in text or value in shown}
    return found


@pytest.fixture
def log(tmp_path, monkeypatch):
    """A log full of secrets, in its name and settings too, and a cache that only this test writes to."""
    with suppress(FileNotFoundError):
        shutil.copytree(cache_folder("rules"), tmp_path / "cache" / "rules")
    monkeypatch.setenv("SSG_CACHE_DIR", str(tmp_path / "cache"))
    file = tmp_path / "logs" / SECRETS["email"].text / f"{SECRETS['env-password'].value}.json"
    file.parent.mkdir(parents=True)
    file.write_bytes(dumps(filled(model.Transcript, EVERYTHING)[0]))
    text = json.dumps(EVERYTHING)
    file.with_suffix(".toml").write_text(f"description = {text}\ntags = [{text}]\n", encoding="utf-8")
    assert len({name for name, _ in leaks(tmp_path / "logs")} - {"exif"}) == len(SECRETS) >= 25
    return file


def test_a_site_holds_no_secret(cli, log):
    search = "true" if find_spec("pagefind") else "false"
    Path("ssg.toml").write_text(f'base_url = "https://example.org/"\nsearch = {search}\n', encoding="utf-8")
    result = cli("build", "logs", "-o", "out", "--report")
    assert result.exit_code == 0, result.output
    Path("out/messages.txt").write_text(result.output, encoding="utf-8")
    assert "[redacted:" in Path("out/index.html").read_text(encoding="utf-8")
    assert Path("out/sitemap.xml").is_file()
    assert search == "false" or list(Path("out/pagefind/fragment").iterdir())
    assert leaks("out", "cache") == set()


def test_a_single_page_holds_no_secret(cli, log):
    result = cli("page", log, "-o", "out/", "--layout", "timeline")
    assert result.exit_code == 0, result.output
    assert leaks("out", "cache") == set()


def test_a_stored_copy_holds_no_secret(cli, log):
    result = cli("add", log)
    assert result.exit_code == 0, result.output
    assert leaks("content", "cache") == set()

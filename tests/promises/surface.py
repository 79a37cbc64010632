"""What a release promises, as data. Run with a release on the path, this writes `released/`, which is never edited."""

import inspect
import json
import re
import shutil
import tempfile
from pathlib import Path

import click
from click.testing import CliRunner

import ssg
import ssg.model
import ssg.testing
from ssg.cli import main
from ssg.settings import PageSettings, RedactSettings, Settings

RELEASED = Path(__file__).parent / "released"
FIXTURES = Path(__file__).parent.parent / "readers" / "fixtures"
COPIED = {
    "claude-code/session.jsonl": [],
    "claude-code/stream.jsonl": ["--unlisted"],
    "codex/envelope.jsonl": ["--omit-turns", "2"],
    "pi/session.jsonl": ["--omit", "thinking,file-contents,times"],
    "acp/session.ndjson": ["--omit", "tool-output"],
    "messages/openai.json": ["--omit", "tools"],
    "chatgpt/conversations.json": ["--all", "--omit", "images"],
}


def names():
    """Each public name, argument, field, flag and setting."""
    public = {
        f"{module.__name__}.{name}": getattr(module, name) for module in (ssg, ssg.testing) for name in module.__all__
    }
    public |= {f"ssg.model.{cls.__name__}": cls for cls in ssg.model.Value.__subclasses__()}
    for name, value in public.items():
        yield name
        if inspect.isfunction(value):
            for place, (key, argument) in enumerate(inspect.signature(value).parameters.items()):
                yield f"{name}({key}{f' at {place}' * (argument.kind is argument.POSITIONAL_OR_KEYWORD)})"
        else:
            yield from (
                f"{name}.{member}"
                for member in dir(value)
                if not member.startswith("_") and not hasattr(Exception, member)
            )
    for table in (Settings, PageSettings, RedactSettings):
        yield from (f"{table.__name__} {key}" for key in table.__struct_fields__)
    yield from _flags("ssg", main)


def _flags(name, command):
    yield from (f"{name} {flag}" for option in command.params for flag in option.opts if flag.startswith("-"))
    if isinstance(command, click.Group):
        for word in command.list_commands(click.Context(command)):
            yield from _flags(f"{name} {word}", command.get_command(click.Context(command), word))


def anchors(output, **settings):
    """Those of each page that the readers' fixtures give."""
    result = ssg.build(FIXTURES, output, all=True, jobs=1, **settings)
    pages = {url: (output / url).read_text(encoding="utf-8") for url in result.pages}
    return {url: " ".join(re.findall(r'<[^<>]* id="([^"_][^"]*)"', page)) for url, page in pages.items()}


def write():
    def save(name, value):
        (RELEASED / name).write_text(json.dumps(value, indent=0) + "\n", encoding="utf-8")

    save("names.json", sorted(names()))
    with tempfile.TemporaryDirectory() as folder:
        save("anchors.json", anchors(Path(folder, "whole")))
        save("anchors-without-even-turns.json", anchors(Path(folder, "cut"), omit_turns="2,4,6"))
        for log, flags in COPIED.items():
            CliRunner().invoke(main, ["add", str(FIXTURES / log), "--to", str(RELEASED / "copies"), *flags])
        site = Path(folder, "site")
        ssg.build(RELEASED / "copies", site)
        shutil.copy(site / ".ssg-manifest", RELEASED / "manifest")
        save("site.json", sorted(file.relative_to(site).as_posix() for file in site.rglob("[!.]*.*")))


if __name__ == "__main__":
    write()

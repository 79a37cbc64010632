"""Calls that show more than the work needs: private files, and dumps of an environment or a database."""

import posixpath
import re
from collections.abc import Iterable, Iterator

from ssg.group.short_text import shorten
from ssg.model import File, Notice, ToolCall
from ssg.redact.context.commands import CREDENTIAL_FILES, of_command, of_file
from ssg.redact.context.outputs import Reach
from ssg.redact.values import is_jumble, is_ordinary, is_random, is_stand_in
from ssg.review.items import Item, Occurrence
from ssg.review.page_parts import PagePart
from ssg.review.strings import masked
from ssg.shell import Command, parse, pipelines
from ssg.shell.programs import DUMPS, PRINT_FILES, SEARCHES

_SENSITIVE = re.compile(
    r"(?i)\.(?:p12|pfx|jks|kdbx|tfstate|har|ovpn)$|_history$|/\.aws/credentials$"
    r"|(?:customer|employee|patient|payroll|salar)[^/]*\.(?:csv|tsv|xlsx?)$"
)
# These hold something private now and then.
_PERSONAL_SETTINGS = re.compile(
    r"/\.(?:bashrc|zshrc|zshenv|(?:bash_|z)?profile|gitconfig|claude\.json|npmrc|envrc|env\.test)$|\.(?:pem|sqlite3?)$"
    r"|/\.(?:ssh/(?!id_\w+$)|aws/(?!credentials)|gnupg/|kube/(?!config)|azure/)"
    r"|(?i:customer|employee|patient|invoice|dump|backup)[^/]*\.(?:sql|jsonl?)$|(?i:invoice|dump|backup)[^/]*\.[ct]sv$"
)
_SELDOM_PRIVATE = frozenset({"config", "inspect", "--schema-only", "--no-data"})
# What is here is the same on every machine, or the agent put it there.
_IMPERSONAL = re.compile(
    r"^(?:/private)?/(?:tmp|usr|dev|proc|sys|nix|lib|bin|opt/homebrew|var/folders|var/tmp)/|^/etc/os-release"
    r"|/(?:node_modules|site-packages|pkg/mod|\.cargo/registry|\.rustup|\.m2|\.cache|appdata/local/temp|skills)/"
    r"|/\.(?:claude|codex|gemini|cursor)/(?:plans|plugins|tmp|.*(?:tool-results|agent-tools|terminals))/"
)
_HOME = re.compile(r"^(?:~|\$HOME|(?:[A-Za-z]:)?/(?:home|Users)/[^/]++|/root)(?=/|$)")
_WIDTH = 60


def occurrences(spots: Iterable[PagePart], cwd: str) -> Iterator[Occurrence]:
    for spot in spots:
        commands = list(_commands(spot.record))
        for command in commands:
            if what := _dumped(command):
                line = " ".join(command.typed)[:500]
                line = shorten(masked(line), _WIDTH)
                seriousness = "high" if _is_whole_dump(command) else "medium"
                yield Occurrence(Item(kind="dump", seriousness=seriousness, words=f"{line} ({what})", allow=line), spot)
        if line := _unanswered(spot.record):
            words = f"{line} (asks for a secret, and none was removed)"
            # A secret is printed alone. Longer output is mostly a message or a list of names.
            seriousness = "high" if "\n" not in getattr(spot.record, "output", "").strip() else "medium"
            yield Occurrence(Item(kind="dump", seriousness=seriousness, words=words, allow=line), spot)
        for path in dict.fromkeys(_files(spot.record, commands)):
            if item := _of_file(path, cwd, is_exposed=_is_exposed(spot, path)):
                yield Occurrence(item, spot)


def _dumped(command: Command) -> str:
    line = " ".join(command.words)[:500].lower()
    return next((what for what, pattern in DUMPS.items() if re.fullmatch(pattern, line)), "")


def _is_whole_dump(command: Command) -> bool:
    """Not a search of one, a tool's settings, or a query, whose rows are judged by what they hold."""
    is_searched = command.pipe and command.pipe.program in SEARCHES
    is_query = re.search(r"(?i)select \*|\.find\(", " ".join(command.words))
    return not (is_searched or is_query) and _SELDOM_PRIVATE.isdisjoint(command.words)


def _unanswered(record: object) -> str:
    """The command of a call that should have printed a secret, if redaction found none in its output."""
    if not isinstance(record, ToolCall) or record.kind != "run" or record.status == "error":
        return ""
    ask = (
        record.output.strip()
        and "[redacted:" not in record.output
        and of_command(record.target.encode(errors="replace"))
    )
    return shorten(masked(record.target[:500]), _WIDTH) if ask and ask.reach is Reach.WHOLE else ""


def _commands(record: object) -> Iterator[Command]:
    """Each command whose output is on the page."""
    if isinstance(record, Notice) and record.kind == "shell" and record.text:
        line = record.title
    elif isinstance(record, ToolCall) and record.output and record.kind == "run" and not record.language:
        line = record.target
    elif isinstance(record, ToolCall) and record.output and record.kind == "other":
        for key in ("sql", "query"):
            if key in record.args:
                words = [record.tool_name, str(record.args[key])]
                yield Command(words=words, typed=words)
        return
    else:
        return
    for pipeline in pipelines(parse(line)):
        if not pipeline[-1].writes and pipeline[-1].program != "wc":
            yield pipeline[0]


def _files(record: object, commands: list[Command]) -> Iterator[str]:
    """Those whose content is on the page."""
    if isinstance(record, File) and record.text:
        yield record.name
    elif isinstance(record, ToolCall):
        if record.kind == "read" and record.output and record.status != "error":
            yield record.target
        yield from (change.path for change in record.changes if change.hunks)
    if getattr(record, "status", None) == "error":
        return
    for command in commands:
        if command.program in PRINT_FILES or command.program == "sed":
            operands = command.words[3:] if command.program == "sed" else command.words[1:]
            operands += [file.text for file in command.reads]
            yield from (word for word in operands if re.fullmatch(r"[^-\s][^\s(]*", word))


def _is_exposed(spot: PagePart, path: str) -> bool:
    """Not a file that the agent wrote, nor a `.env` with only plain settings left in it."""
    if getattr(spot.record, "changes", ()):
        return False
    values = re.findall(rb"""\w=["']?([^\s"']{6,300}+)""", spot.text)
    return ".env" not in path or any(
        is_jumble(value) or is_random(value, 8) for value in values if _may_be_secret(value)
    )


def _may_be_secret(value: bytes) -> bool:
    return not (is_stand_in(value) or is_ordinary(value) or value.isdigit() or b"://" in value)


def _of_file(path: str, cwd: str, *, is_exposed: bool) -> Item | None:
    root, whole = _from_home(cwd), _from_home(path[:1000])
    if not re.match(r"[~/]|[A-Za-z]:", whole):
        whole = posixpath.normpath(posixpath.join(root, whole))
    root, whole = masked(root), masked(whole)
    shown = whole.removeprefix(root + "/")
    ask = of_file(path.encode(errors="replace"))
    holds_secrets = re.search(CREDENTIAL_FILES, whole.encode(errors="replace")) or _SENSITIVE.search("/" + whole)
    if holds_secrets or (ask and ask.name.sure) or _PERSONAL_SETTINGS.search("/" + whole):
        seriousness = (
            "high" if holds_secrets and is_exposed and not _PERSONAL_SETTINGS.search("/" + whole) else "medium"
        )
        return Item(kind="file", seriousness=seriousness, words=f"{shown} (a sensitive name)", allow=shown)
    is_outside = root and shown == whole != root and re.match(r"[~/]|[A-Za-z]:", whole)
    if not is_outside or _IMPERSONAL.search(whole.lower()):
        return None
    # One item for all that was read of another project, which is where its path parts from this one's.
    shared = len(posixpath.commonprefix([root + "/", whole]).rpartition("/")[0].split("/"))
    steps = whole.split("/")
    depth = max(shared + 1, 3)
    folder = "/".join(steps[:depth]) + "/" if len(steps) > depth else whole
    return Item(kind="file", seriousness="medium", words=f"{folder} (outside the project)", allow=folder)


def _from_home(path: str) -> str:
    return _HOME.sub("~", posixpath.normpath(path.replace("\\", "/"))) if path else ""

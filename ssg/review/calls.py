"""Calls that show more than the work needs: private files, and dumps of an environment or a database."""

import posixpath
import re
from collections.abc import Iterable, Iterator

from ssg.group.short_text import shorten
from ssg.model import File, Notice, ToolCall
from ssg.redact.context.commands import PRINT_FILES, of_command, of_file
from ssg.redact.context.outputs import Reach
from ssg.redact.shell import pipelines
from ssg.review.items import Item, Occurrence
from ssg.review.page_parts import PagePart
from ssg.review.strings import masked

_DUMPS = [
    (re.compile(pattern), what)
    for pattern, what in (
        (
            r"(?:(?:docker|podman|kubectl|oc|ssh) .* )?(?:env|printenv|export -p|declare -[px])(?: -0)?|set"
            r"|(?:get-childitem|gci|dir|ls) env:|cat /proc/\S+/environ|ps (?:aux)?e\w*"
            r"|(?:docker|podman)(?: container)? inspect(?!.* (?:-f|--format)).*|docker[ -]compose (?:-f \S+ )*config"
            r"|(?:kubectl|oc) .*(?:get (?:secret|configmap|cm)\S* .*-o ?=?(?:yaml|json)\b|config view).*"
            r"|(?:heroku config|railway variables|doppler secrets|netlify env:list|helm get values)(?: -.*)?"
            r"|dotnet user-secrets list.*"
            r"|(?:terraform|tofu) (?:show|state pull|output -json).*"
            r"|(?:git|npm|gcloud|aws) config\w* (?:-\S+ )*(?:-l|--list|list).*",
            "an environment",
        ),
        (
            r"(?:\S+ )*?(?:pg_dump(?:all)?|mysqldump|mariadb-dump|mongoexport|dumpdata|dynamodb scan)\b.*"
            r"|sqlite3 .*\.dump.*"
            r"|(?=.*\b(?:psql|mysql|mariadb|sqlite3|duckdb|sqlcmd|bq|\w*sql\w*|\w*query)\b)(?=.*select \*).*"
            r"|mongo(?:sh)? .*\.find\(.*",
            "a database",
        ),
        (r"history(?: \d+)?", "the shell's history"),
    )
]
_SENSITIVE = re.compile(
    r"(?i)(?:^|/)\.(?:ssh|aws|gnupg|kube|azure)/|\.(?:pem|p12|pfx|jks|kdbx|tfstate|har|ovpn|sqlite3?)$|_history$"
    r"|/\.(?:bashrc|zshrc|zshenv|(?:bash_|z)?profile|gitconfig|claude\.json)$"
    r"|(?:customer|employee|patient|payroll|salar|invoice|dump|backup)[^/]*\.(?:csv|tsv|xlsx?|sql|jsonl?)$"
)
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
        for words in commands:
            line = " ".join(words)[:500]
            if what := next((what for pattern, what in _DUMPS if pattern.fullmatch(line.lower())), ""):
                line = shorten(masked(line), _WIDTH)
                yield Occurrence(Item(kind="dump", seriousness="high", words=f"{line} ({what})", allow=line), spot)
        if line := _unanswered(spot.record):
            words = f"{line} (asks for a secret, and none was removed)"
            yield Occurrence(Item(kind="dump", seriousness="high", words=words, allow=line), spot)
        for path in dict.fromkeys(_files(spot.record, commands)):
            if item := _of_file(path, cwd):
                yield Occurrence(item, spot)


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


def _commands(record: object) -> Iterator[list[str]]:
    """The words of each command whose output is on the page."""
    if isinstance(record, Notice) and record.kind == "shell" and record.text:
        line = record.title
    elif isinstance(record, ToolCall) and record.output and record.kind == "run" and not record.language:
        line = record.target
    elif isinstance(record, ToolCall) and record.output and record.kind == "other":
        yield from ([record.tool_name, str(record.args[key])] for key in ("sql", "query") if key in record.args)
        return
    else:
        return
    data = line.encode(errors="replace")
    for pipeline in pipelines(data, 0, len(data)):
        if pipeline and not pipeline[-1].written and pipeline[-1].program != b"wc":
            yield [word.text.decode(errors="replace") for word in pipeline[0].words]


def _files(record: object, commands: list[list[str]]) -> Iterator[str]:
    """Those whose content is on the page."""
    if isinstance(record, File) and record.text:
        yield record.name
    elif isinstance(record, ToolCall):
        if record.kind == "read" and record.output and record.status != "error":
            yield record.target
        yield from (change.path for change in record.changes if change.hunks)
    for program, *operands in commands if getattr(record, "status", None) != "error" else ():
        if program.encode() in PRINT_FILES or program == "sed":
            yield from (word for word in operands[2 * (program == "sed") :] if re.fullmatch(r"[^-\s][^\s(]*", word))


def _of_file(path: str, cwd: str) -> Item | None:
    root, whole = _from_home(cwd), _from_home(path[:1000])
    if not re.match(r"[~/]|[A-Za-z]:", whole):
        whole = posixpath.normpath(posixpath.join(root, whole))
    root, whole = masked(root), masked(whole)
    shown = whole.removeprefix(root + "/")
    ask = of_file(path.encode(errors="replace"))
    if (ask and ask.name.sure) or _SENSITIVE.search("/" + whole):
        return Item(kind="file", seriousness="high", words=f"{shown} (a sensitive name)", allow=shown)
    is_outside = root and shown == whole != root and re.match(r"[~/]|[A-Za-z]:", whole)
    if not is_outside or _IMPERSONAL.search(whole.lower()):
        return None
    # One item for all that was read of another project, which is where its path parts from this one's.
    shared = len(posixpath.commonprefix([root + "/", whole]).rpartition("/")[0].split("/"))
    steps = whole.split("/")
    folder = "/".join(steps[: max(shared + 1, 3)]) + "/" * (len(steps) > max(shared + 1, 3))
    return Item(kind="file", seriousness="medium", words=f"{folder} (outside the project)", allow=folder)


def _from_home(path: str) -> str:
    return _HOME.sub("~", posixpath.normpath(path.replace("\\", "/"))) if path else ""

"""The sender's own name and handles, where they still stand."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from ssg.model import ToolCall, Transcript
from ssg.redact.rules import homes
from ssg.redact.search_text import SEPARATOR, encode
from ssg.redact.signs import Signs
from ssg.redact.walk import Leaves
from ssg.review.items import Item, Occurrence, toml_list
from ssg.review.page_parts import PagePart
from ssg.shell import parse

_FORGE = rb"(?:github\.com|gitlab\.com|bitbucket\.org|codeberg\.org)[:/]([\w.-]{2,40}+)/"
# How the log gives a name away, and what that makes it.
_SOURCES = [
    (re.compile(pattern), role)
    for pattern, role in (
        (rb"Logged in to \S++ (?:account|as) ([\w-]++)", "your account"),
        (rb"""user\.name(?:=| ["'])([^\n"'$<]{2,60}+)""", "your name in Git"),
        (rb"(?:Author|Committer|Signed-off-by): {1,9}+([^\n<>]{2,60}?) <", "an author in Git"),
        (rb"[0-9a-f]{7} (?:\S++ ++)?\(([^\n()]{2,60}?) ++[0-9]{4}-[0-9]{2}-[0-9]{2} ", "an author in Git"),
        (rb"\nauthor ([^\n<>]{2,60}+)\nauthor-mail ", "an author in Git"),
        (rb"(?:origin\s++|To |From |remote: {1,9}+)(?:https://|ssh://)?(?:git@)?" + _FORGE, "the owner of a remote"),
    )
]
_GENERIC_NAME = re.compile(
    r"(?i).*(?:\[|redacted|\bbot\b|\btest|example|your ?name).*|root|users?|admin|dev|developer|runner|ubuntu|node|app"
    r"|vscode|agent|me|org|owner|name|git|github|claude|codex|cursor|gemini|copilot|ec2-user|.{0,2}"
)
_GIT_FIELD = re.compile(r"%(?:[ac]\w|\w)")
_GIT_STYLE = re.compile(r"%C(?:\([^)]*\)|red|green|blue|reset)|%[<>]\([^)]*\)")
# An old project has thousands of authors. The first few are those of the newest commits.
_MOST_AUTHORS = 20


def home_names(transcript: Transcript) -> tuple[str, ...]:
    """The user names in the home paths of a transcript that is not yet redacted. Neither keep nor print them."""
    data, names = SEPARATOR.join(map(encode, Leaves(transcript).strings)), set[bytes]()
    for _ in homes.home_names(data, lower := data.lower(), Signs(lower), names):
        pass
    return tuple(sorted(name.decode(errors="replace") for name in names))


def occurrences(parts: list[PagePart], own: Iterable[str]) -> Iterator[Occurrence]:
    roles: dict[str, tuple[str, str]] = {}
    for name, role in (*((name, "yours") for name in own), *_in_log(parts), *_in_formatted_logs(parts)):
        if not _GENERIC_NAME.fullmatch(name := name.strip()):
            roles.setdefault(name.lower(), (name, role))
    if not roles:
        return
    pattern = re.compile(rf"(?<![^\W_])(?:{'|'.join(map(re.escape, sorted(roles, key=len, reverse=True)))})(?![^\W_])")
    for part in parts:
        for found, count in Counter(pattern.findall(part.text.decode().lower())).items():
            name, role = roles[found]
            item = Item(
                kind="name",
                seriousness="low",
                words=f"{name} ({role})",
                count=count,
                setting=toml_list("redact.strings", [name]),
                # The name alone would also keep it in home paths.
                allow=f"name: {name}",
                quote=name,
            )
            yield Occurrence(item, part)


def _in_log(parts: list[PagePart]) -> Iterator[tuple[str, str]]:
    for pattern, role in _SOURCES:
        names = dict.fromkeys(name for part in parts for name in pattern.findall(part.text))
        yield from ((name.decode(errors="replace"), role) for name in list(names)[:_MOST_AUTHORS])


def _in_formatted_logs(parts: list[PagePart]) -> Iterator[tuple[str, str]]:
    """The authors that `git shortlog` and `git log --format` print, where nothing in the output says what they are."""
    names: dict[str, None] = {}
    for call in (part.record for part in parts):
        if isinstance(call, ToolCall) and call.kind == "run" and re.search(r"%[ac][nN]|shortlog", call.target):
            for pattern in (_author_line(command.words) for command in parse(call.target) if command.program == "git"):
                names |= dict.fromkeys(re.findall(pattern, call.output) if pattern else ())
    yield from ((name, "an author in Git") for name in list(names)[:_MOST_AUTHORS])


def _author_line(words: list[str]) -> str:
    """A pattern for the lines that a command of Git prints, up to the author's name."""
    if "shortlog" in words:
        return r"(?m)^ *+[0-9]++\t([^\n<]{2,60})"
    layout = next((re.sub(r"^--\w+=(?:t?format:)?", "", word) for word in words if re.search("%[ac][nN]", word)), "")
    layout = _GIT_STYLE.sub("", layout[:200]).replace("%x09", "\t").replace("%n", "\n")
    before, *after = re.split("%[ac][nN]", layout)
    if not after:
        return ""
    first, *between = map(re.escape, _GIT_FIELD.split(before))
    lead = first + "".join(f"(?>.*?{text})" for text in between)
    # Where only a space follows the name, its capitals show how far it goes.
    end = _GIT_FIELD.split(after[0])[0]
    name = r"(?: [A-Z][\w.'-]++)?" if end == " " else r"(?: [\w.'-]++){0,3}"
    return rf"(?m)^{lead} *+([^\W\d][\w.'-]++{name})(?= *+{re.escape(end.strip(' ')) or ('' if end else '$')})"

"""The sender's own name and handles, where they still stand."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from ssg.model import Transcript
from ssg.redact.rules import homes
from ssg.redact.search_text import SEPARATOR, encode
from ssg.redact.signs import Signs
from ssg.redact.walk import Leaves
from ssg.review.items import Item, Occurrence, toml_list
from ssg.review.page_parts import PagePart

_FORGE = rb"(?:github\.com|gitlab\.com|bitbucket\.org|codeberg\.org)[:/]([\w.-]{2,40}+)/"
# How the log gives a name away, and what that makes it.
_SOURCES = [
    (re.compile(pattern), role)
    for pattern, role in (
        (rb"Logged in to \S++ (?:account|as) ([\w-]++)", "your account"),
        (rb"""user\.name(?:=| ["'])([^\n"'$<]{2,60}+)""", "your name in Git"),
        (rb"(?:Author|Committer|Signed-off-by): {1,9}+([^\n<>]{2,60}?) <", "an author in Git"),
        (rb"(?:origin\s++|To |From |remote: {1,9}+)(?:https://|ssh://)?(?:git@)?" + _FORGE, "the owner of a remote"),
    )
]
_GENERIC_NAME = re.compile(
    r"(?i).*(?:\[|redacted|\bbot\b|\btest|example|your ?name).*|root|users?|admin|dev|developer|runner|ubuntu|node|app"
    r"|vscode|agent|me|org|owner|name|git|github|claude|codex|cursor|gemini|copilot|ec2-user|.{0,2}"
)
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
    for name, role in (*((name, "yours") for name in own), *_in_log(parts)):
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

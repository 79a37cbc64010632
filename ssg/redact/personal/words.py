"""Which names may go wherever they stand: the user's login, and the names of the people in a record."""

import re
from collections.abc import Iterable, Iterator, Mapping

# Accounts that machines come with, and names that are also words of English or of code.
_COMMON_WORDS = """
    root user users admin administrator owner guest default home local host server client system service runner worker
    agent build builder deploy developer devel code coder work workspace project projects data test tester testuser demo
    example sample sandbox main master node python ruby java rust ubuntu debian fedora centos alpine arch linux nixos
    kali docker container vagrant vscode codespace gitpod jenkins circleci gitlab github postgres mysql redis oracle
    nginx apache django rails airflow claude codex cursor gemini copilot openhands apple macbook windows dell lenovo
    asus acer name username myuser someone alice john jane mark will bill grant page rose chase drew frank hunter mason
    miles price young long white black brown green gray grey king hall hill wood field love case chip dash echo flow
    april june august last first full true none null shadow pixel ghost cloud media share public temp info office
    entity model object machine desktop laptop computer studio design student school family engineer
"""
_COMMON = frozenset(_COMMON_WORDS.encode().split())
_SHORTEST = 4
_IN_PROSE = re.compile(rb" ([a-z]{2,20}+)(?=[ ,])")
# Nobody writes `the` before a name, unless it is that of `the kestrel account`.
_AFTER_ARTICLE = re.compile(rb" (?:the|an?) ([a-z]{4,20}+)(?! (?:user|account|login|org|group|role)|[\w/@'-])")


def is_unique(value: bytes, kind: str) -> bool:
    """Whether a value means the same wherever it stands. A name, a town or a short code does not."""
    return kind not in ("name", "account") and (kind != "address" or bool(re.search(rb"[0-9].* | .*[0-9]", value)))


def names_among(values: Mapping[bytes, str]) -> dict[bytes, str]:
    """The names of people, whole and word by word, since an answer may use either."""
    names = [value for value, kind in values.items() if kind == "name"]
    return dict.fromkeys([*names, *(word for name in names for word in re.split(rb"[ ,]+", name))], "name")


def spellings(logins: Iterable[bytes]) -> Iterator[bytes]:
    """Windows prints a login in lower case, and `ps` and `lsof` cut a long one short."""
    for login in logins:
        if login.lower() not in _COMMON:
            yield from (login, login.lower())
            yield from (login[:7] + b"+", login[:8]) if len(login) > 8 and login[:8].isalnum() else ()


def vocabulary(data: bytes) -> frozenset[bytes]:
    """The words that stand in lower case in the sentences of `data`."""
    return frozenset(_IN_PROSE.findall(data))


def uncommon(names: Iterable[bytes], data: bytes) -> list[bytes]:
    """Those of `names` that are no ordinary words, by a list and by how `data` uses them."""
    names = [name for name in names if len(name) >= _SHORTEST and name.lower() not in _COMMON and not name.isdigit()]
    nouns = frozenset(_AFTER_ARTICLE.findall(data)) if names else ()
    # A login may stand in lower case anywhere, but a word with a capital is an ordinary one if it also has none.
    words = vocabulary(data).difference(names) if any(name.istitle() for name in names) else ()
    return [name for name in names if name.lower() not in nouns and name.lower() not in words]

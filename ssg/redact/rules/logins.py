"""Passwords known by their position: in a command, a statement, a call or a file that gives them no name."""

import re
from collections.abc import Iterator
from itertools import takewhile

from ssg.redact.rules.assignments import NEXT_LINE
from ssg.redact.search_text import SEPARATOR, Hit
from ssg.redact.signs import RarePattern, Signs
from ssg.redact.values import is_path, is_random, is_stand_in

# One word of a shell. Of these three groups, the one that matched is the pattern's last.
_WORD = rb"""(?:\\?"([^"\\\n]{1,200}+)|'([^'\n]{1,200}+)|([^\s"'`\\;|&-][^\s"'`\\;|]{0,200}+))"""
_STRING = rb"""["']([^"'\s]{1,200}+)["']"""

# A program, and its flag with the value.
_FLAGS = [
    (RarePattern(program, program.lower()), rb" " + flag)
    for program, flag in (
        *((program, rb"-p" + _WORD) for program in (b"mysql", b"mariadb", b"7za? ")),
        (rb"(?:docker|podman|az|oc|registry) login |mongo(?:sh|dump|restore)? -", rb"-p ?" + _WORD),
        (rb"sshpass ", rb"(?<=sshpass )-p ?" + _WORD),
        (rb"(?:sqlcmd|bcp|ipmitool|mosquitto_[ps]ub|unzip) ", rb"-P " + _WORD),
        (rb"redis-cli ", rb"-a " + _WORD),
        (rb"ldap[a-z]{1,12} ", rb"-w " + _WORD),
        (rb"(?:sqlplus|sqlldr|expdp|impdp|rman) ", rb"""["']?\w{1,63}+/["']?([^\s"'@/]{1,200}+)"""),
        (rb"(?:SETUSER|setuser) ", rb"""["']?>([^\s"']{1,200}+)"""),
        (rb"ConvertTo-SecureString ", rb"(?:(?<=SecureString )|-String )" + _STRING),
        (rb"htpasswd ", rb"-b \S++ \S++ " + _WORD),
        (rb"curl ", rb"""(?:-u ?|--user[ =])\\?["']?[^\s:]{0,200}+:["']?([^\s"'`\\]{1,200}+)"""),
        (rb"curl ", rb"""(?:-u ?|--user[ =])\\?["']?([\w-]{16,200}+):["'\s]"""),
        (rb"curl ", rb"""-b ["']?[\w.-]{1,40}+=([^\s"';]{8,2000}+)"""),
    )
]
_REST_OF_COMMAND = rb"(?:\\\r?\n|(?! &&? | \|\|? |; |\$\().){0,400}+"
# Matched against the text in lower case.
_POSITIONS = (
    RarePattern(rb"identified (?:with \w{1,40}+ )?by " + _STRING, b"identified "),
    RarePattern(
        rb"""echo (?:-n )?["']?(?:[\w-]{1,40}+:)?([^\s"']{1,200}+)["']? ?\| ?"""
        rb"(?:sudo -s|(?:sudo )?chpasswd|[^\n|]{0,100}?--password-stdin)",
        b"sudo -s|chpasswd|--password-stdin",
    ),
    # A line of .pgpass, Go's MySQL driver, and Oracle's.
    RarePattern(
        rb":(?:[56]4[0-9]{2}|6543|\*):[a-z_*][\w-]{0,63}+:[\w*.-]{1,63}+:([^\s:]{1,200}+)(?=\r?\n)",
        rb":(?:[56][45][0-9][0-9]|\*):[a-z_*]",
    ),
    RarePattern(rb":([^\s:\"']{1,200}?)@tcp\(", rb"@tcp\("),
    RarePattern(rb"oracle:thin:\w{1,63}+/([^\s@]{1,200}+)@", b"oracle:thin:"),
    # The key of a live stream, and the password of a new Django user.
    RarePattern(rb"rtmps?://[\w.:-]{1,100}/\w{1,20}/([\w-]{16,})", b"rtmps?://"),
    RarePattern(rb"create_(?:super)?user\((?:'[^'\n]{0,80}+', ?){2}" + _STRING, rb"create_(?:super)?user\("),
    # Recovery codes, one after another.
    RarePattern(
        rb"[ _-]codes(?:(?<=recovery.codes)|(?<=backup.codes))[^\n]{0,60}+\s{1,9}+"
        rb"((?:\s{0,9}+(?=[a-z-]{0,12}+[0-9])[a-z0-9]{4,8}+(?:-[a-z0-9]{4,8}+){1,3}+(?=\s)){2,20}+)",
        b"(?:recovery|backup).codes",
    ),
    # A line of a cookie jar.
    RarePattern(rb"\t(?:true|false)\t[0-9]{1,12}+\t[^\t\n]{1,200}+\t(\S{12,4000}+)", b"e\t/"),
    # A user name and a password as a pair of strings.
    RarePattern(
        rb"""\((?=["'])(?:(?<=auth\()|(?<=auth=\()|(?<=login\()|(?<=credential\())["'][^"'\s]{1,200}+["'], ?"""
        + _STRING
        + rb"\)",
        rb"""(?:auth=?|login|credential)\(["']""",
    ),
)
_SECRET_KIND = RarePattern(rb"kind: Secret\r?\n", b"kind: secret")
_DATA = rb"\b(?:data|stringData):(?=\r?\n)"
_DATA_ENTRY = rb"""%b(?<=  )[\w.-]{1,253}+: ["']?([^\s"']++)["']?""" % NEXT_LINE


def logins(data: bytes, lower: bytes, signs: Signs) -> Iterator[Hit]:
    """The start, end and kind of each such password in `data`. `lower` is `data` in lower case."""
    positions = (match for pattern in _POSITIONS for match in signs.matches(pattern, lower))
    for match in (*_flags(data, signs), *positions):
        start, end = match.span(match.lastindex or 1)
        value = data[start:end]
        is_ports = re.fullmatch(rb"[0-9.]++(?::[0-9]++)++", value)
        if len(value) >= 4 and not (is_stand_in(value) or is_path(value) or is_ports):
            yield start, end, "password"
    yield from _kubernetes_secrets(data, signs)


def _flags(data: bytes, signs: Signs) -> Iterator[re.Match[bytes]]:
    for program, flag in _FLAGS:
        end = 0
        for name in signs.matches(program, data):
            if name.start() >= end and not data[name.start() - 1 : name.start()].isalnum():
                rest = re.compile(_REST_OF_COMMAND).match(data, name.end() - 2)
                end = rest.end() if rest else end
                values = re.compile(flag).finditer(data, name.start(), end + 200)
                yield from takewhile(lambda value, end=end: value.start() < end, values)


def _kubernetes_secrets(data: bytes, signs: Signs) -> Iterator[Hit]:
    """The values in a Secret, whatever their names. `kubectl get` prints them above its kind."""
    done = 0
    for kind in signs.matches(_SECRET_KIND, data):
        start, end = max(done, kind.start() - 20_000), kind.end() + 2000
        for edge in (SEPARATOR, b"---", b"kind: "):
            start = max(start, data.rfind(edge, start, kind.start()))
            end = cut if (cut := data.find(edge, kind.end(), end)) >= 0 else end
        done = kind.end()
        for block in re.compile(_DATA).finditer(data, start, end):
            at = block.end()
            while entry := re.compile(_DATA_ENTRY).match(data, at):
                at = entry.end()
                # Secrets also hold hosts and user names, which as plain words would go from everywhere.
                if is_random(entry[1], 8):
                    yield *entry.span(1), "secret"

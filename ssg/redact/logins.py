"""Passwords known by their position: in a command, a statement, a call or a file that gives them no name."""

import re
from collections.abc import Iterator

from ssg.redact.assignments import NEXT_LINE
from ssg.redact.readings import SEPARATOR, Hit
from ssg.redact.signs import Signs
from ssg.redact.values import is_path, is_random, is_stand_in

# One word of a shell. Of these three groups, the one that matched is the pattern's last.
_WORD = rb"""(?:\\?"([^"\\\n]{1,200}+)|'([^'\n]{1,200}+)|([^\s"'`\\;|&-][^\s"'`\\;|]{0,200}+))"""
_STRING = rb"""["']([^"'\s]{1,200}+)["']"""

_FLAG = re.compile(rb"-(?<= -)(?:[pPauwb]|-user|-body)(?=[ ='\"]|(?<=[pu])\S)")
# What must stand earlier in the command, and the flag with its value. Few logs need these, so they compile on use.
_FLAGS = (
    (rb"\b(?:mysql|mariadb|7za? )", rb"-p" + _WORD),
    (rb"sshpass $|\b(?:docker|podman|az|oc|registry) login |\bmongo(?:sh|dump|restore)? -", rb"-p ?" + _WORD),
    (rb"\b(?:sqlcmd|bcp|mosquitto_[ps]ub|unzip) ", rb"-P " + _WORD),
    (rb"redis-cli ", rb"-a " + _WORD),
    (rb"\bldap[a-z]++ ", rb"-w " + _WORD),
    (rb"gh secret set ", rb"(?:-b|--body)[ =]" + _WORD),
    (rb"htpasswd $", rb"-b \S++ \S++ " + _WORD),
    (rb"curl ", rb"""(?:-u ?|--user[ =])\\?["']?[^\s:]{0,200}+:["']?([^\s"'`\\]{1,200}+)"""),
    (rb"curl ", rb"""(?:-u ?|--user[ =])\\?["']?([\w-]{16,200}+):["'\s]"""),
    (rb"curl ", rb"""-b ["']?[\w.-]{1,40}+=([^\s"';]{8,2000}+)"""),
)
# Matched against the text in lower case, each with its signs.
_POSITIONS = (
    ([b"identified "], rb"identified (?:with \w{1,40}+ )?by " + _STRING),
    (
        [b"sudo -s", b"chpasswd", b"--password-stdin"],
        rb"""echo (?:-n )?["']?(?:[\w-]{1,40}+:)?([^\s"']{1,200}+)["']? ?\| ?"""
        rb"(?:sudo -s|(?:sudo )?chpasswd|[^\n|]{0,100}?--password-stdin)",
    ),
    # A line of .pgpass, Go's MySQL driver, and Oracle's.
    ([], rb":(?:[56]4[0-9]{2}|6543|\*):[a-z_*][\w-]{0,63}+:[\w*.-]{1,63}+:([^\s:]{1,200}+)(?=\r?\n)"),
    ([b"@tcp("], rb":([^\s:\"']{1,200}?)@tcp\("),
    ([b"oracle:thin:"], rb"oracle:thin:\w{1,63}+/([^\s@]{1,200}+)@"),
    # A line of a cookie jar.
    ([b"e\t/"], rb"\t(?:true|false)\t[0-9]{1,12}+\t[^\t\n]{1,200}+\t(\S{12,4000}+)"),
    # A user name and a password as a pair of strings.
    (
        [b"auth(", b"auth=(", b"login(", b"credential("],
        rb"""\((?=["'])(?:(?<=auth\()|(?<=auth=\()|(?<=login\()|(?<=credential\())["'][^"'\s]{1,200}+["'], ?"""
        + _STRING
        + rb"\)",
    ),
)
_SECRET_KIND = re.compile(rb"kind: Secret\r?\n")
_DATA = re.compile(rb"\b(?:data|stringData):(?=\r?\n)")
_DATA_ENTRY = re.compile(rb"""%b(?<=  )[\w.-]{1,253}+: ["']?([^\s"']++)["']?""" % NEXT_LINE)


def logins(data: bytes, lower: bytes, signs: Signs) -> Iterator[Hit]:
    """The start, end and kind of each such password in `data`. `lower` is `data` in lower case."""
    positions = (match for own, pattern in _POSITIONS for match in signs.matches(pattern, lower, *own))
    for match in (*_flags(data), *positions):
        start, end = match.span(match.lastindex or 1)
        value = data[start:end]
        is_ports = re.fullmatch(rb"[0-9.]++(?::[0-9]++)++", value)
        if len(value) >= 4 and not (is_stand_in(value) or is_path(value) or is_ports):
            yield start, end, "password"
    yield from _kubernetes_secrets(data, signs)


def _flags(data: bytes) -> Iterator[re.Match[bytes]]:
    for found in _FLAG.finditer(data):
        lead = data[max(0, found.start() - 400) : found.start()].replace(b"\\\r\n", b" ").replace(b"\\\n", b" ")
        command = re.split(rb" &&? | \|\|? |; |\$\(", lead.rpartition(b"\n")[2])[-1]
        for program, flag in _FLAGS:
            if re.search(program, command) and (match := re.compile(flag).match(data, found.start())):
                yield match


def _kubernetes_secrets(data: bytes, signs: Signs) -> Iterator[Hit]:
    """The values in a Secret, whatever their names. `kubectl get` prints them above its kind."""
    done = 0
    for kind in signs.matches(_SECRET_KIND, data, b"kind: secret"):
        start, end = max(done, kind.start() - 20_000), kind.end() + 2000
        for edge in (SEPARATOR, b"---", b"kind: "):
            start = max(start, data.rfind(edge, start, kind.start()))
            end = cut if (cut := data.find(edge, kind.end(), end)) >= 0 else end
        done = kind.end()
        for block in _DATA.finditer(data, start, end):
            at = block.end()
            while entry := _DATA_ENTRY.match(data, at):
                at = entry.end()
                # Secrets also hold hosts and user names, which as plain words would go from everywhere.
                if is_random(entry[1], 8):
                    yield *entry.span(1), "secret"

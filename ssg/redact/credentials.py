"""Our own rules for secrets: private keys, URLs, headers, and a few shapes that the scanner misses.

Every pattern starts with a literal, which `re` finds quickly, and none can backtrack without bound.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

from ssg.redact.readings import SEPARATOR, Hit
from ssg.redact.values import is_random, is_stand_in, is_wordy

_AUTHORIZATION = re.compile(
    rb"""authorization\\?["']?\]?[ \t]{0,9}[:=,][ \t]{0,9}\\?["'`]?(?:([a-z-]{3,12}) )?([\w.~+/=:|-]{6,}+)(?!\()"""
)
_BEARER = re.compile(rb"bearer ([\w.~+/=|-]{16,}+)")
_COOKIES = re.compile(
    rb"""cookie(?:\\?["']?\]?[ \t]{0,9}[:=][ \t]{0,9}| )\\?["'`]?((?:[\w.%$-]++=[^\s;"'`\\]*+;? ?)++)"""
)
_COOKIE = re.compile(rb"([\w.%$-]++)=([^\s;]*+)")
_URL_LOGIN = re.compile(rb"""://([^\s:/"'<>\\]{0,200})(?::([^\s/"'`<>\\]{1,2000}))?@(?=[\w\[$])""")
_SIGNATURE = re.compile(rb"sig(?<=[?&;-]sig)(?:nature)?=([\w%+/=-]{20,}+)")
_MYSQL = re.compile(rb"""mysql(?:dump|admin)? [^\n|;&]{0,200}?(?<= )-p["']?([^\s"'`\\]{4,200}+)""")
_SHAPES = (
    (re.compile(rb"A(?<![A-Za-z0-9]A)(?:KIA|SIA|BIA|CCA)[A-Z0-9]{16}(?![A-Za-z0-9])"), "aws-key-id"),
    # The scanner holds these to an exact length or checksum, which a key that was cut short no longer has.
    (re.compile(rb"gh[pousr]_[A-Za-z0-9]{20,}+"), "github-token"),
    (re.compile(rb"sk(?<![A-Za-z0-9]sk)(?:-|_live_|_test_)[\w-]{20,}+"), "api-key"),
)
_KEY_MARK = re.compile(rb"PRIVATE KEY(?: BLOCK)?[ ]?-{4,5}")
_KEY_LINE = re.compile(rb"\\[nr]|(?<![A-Za-z0-9/])\+|([A-Za-z0-9+/]{16,}+={0,2})")
_LAST_KEY_LINE = re.compile(
    rb"(?:\\n|[^A-Za-z0-9+/\\])\+?([A-Za-z0-9+/]{2,15}={0,2})(?:\\[nr]|[\"',+ \r])*+(?:\n[^\n]{0,80}?)?-{4,5} ?END"
)


def credentials(data: bytes, lower: bytes) -> Iterator[Hit]:
    """The start, end and kind of each secret in `data`. `lower` is `data` in lower case."""
    for pattern, kind in _SHAPES:
        for match in pattern.finditer(data):
            if not is_stand_in(match[0]) and (kind == "aws-key-id" or is_random(match[0], 20)):
                yield *match.span(), kind
    yield from _private_keys(data)
    yield from _urls(data, lower)
    yield from _headers(data, lower)
    for match in _MYSQL.finditer(data):
        if not is_stand_in(match[1]):
            yield *match.span(1), "password"


def _urls(data: bytes, lower: bytes) -> Iterator[Hit]:
    for match in _URL_LOGIN.finditer(data):
        if match[2] and not is_stand_in(match[2]) and not re.match(rb"[0-9]{1,5}[?#,]", match[2]):
            yield *match.span(2), "url-password"
        if b"@" not in match[1] and is_random(match[1], 20):
            yield *match.span(1), "token"
    for match in _SIGNATURE.finditer(lower):
        if is_random(data[slice(*match.span(1))], 20):
            yield *match.span(1), "url-signature"


def _headers(data: bytes, lower: bytes) -> Iterator[Hit]:
    for match in _AUTHORIZATION.finditer(lower):
        value = data[slice(*match.span(2))]
        if is_random(value, 8) or (match[1] in (b"basic", b"bearer", b"token") and _is_credential(value)):
            yield *match.span(2), "authorization"
    for match in _BEARER.finditer(lower):
        if is_random(value := data[slice(*match.span(1))].rstrip(b"."), 16):
            yield match.start(1), match.start(1) + len(value), "authorization"
    for match in _COOKIES.finditer(lower):
        for cookie in _COOKIE.finditer(data, *match.span(1)):
            is_attribute = cookie[1].lower() in (b"path", b"domain", b"expires", b"max-age", b"samesite")
            if not is_attribute and len(cookie[2]) >= 8 and _is_credential(cookie[2]):
                yield *cookie.span(2), "cookie"


def _is_credential(value: bytes) -> bool:
    return not is_stand_in(value) and (bool(re.search(rb"[0-9=]", value)) or (len(value) >= 12 and not is_wordy(value)))


def _private_keys(data: bytes) -> Iterator[Hit]:
    """The lines of Base64 after a key's first line or before its last, whatever stands in front of each."""
    marks = [(0, 0, False)]
    marks += (
        (*mark.span(), b"BEGIN" in data[max(0, mark.start() - 20) : mark.start()]) for mark in _KEY_MARK.finditer(data)
    )
    marks.append((len(data), len(data), True))
    for (_, start, opens), (end, _, reopens) in pairwise(marks):
        if opens:
            cut = data.find(SEPARATOR, start, end)
            end = min(end if cut < 0 else cut, start + 100_000)
        elif not reopens:
            start = max(start, end - 20_000)
            start = max(start, data.rfind(SEPARATOR, start, end))
        else:
            continue
        lines = [line.span(1) for line in _KEY_LINE.finditer(data, start, end) if line[1] and not is_wordy(line[1])]
        edge, last = (start if opens else end), 0
        for low, high in lines if opens else reversed(lines):
            if (low - edge if opens else edge - high) > 200:
                break
            if not is_stand_in(data[low:high]) or last:
                edge, last = (high if opens else low), max(last, high)
                yield low, high, "private-key"
        if last and (short := _LAST_KEY_LINE.search(data, last, min(end, last + 300))):
            yield *short.span(1), "private-key"

"""Our own rules for secrets: private keys, headers, and a few shapes that the scanner misses.

Every pattern that searches all the text starts with a literal, which `re` finds quickly. None can backtrack without
bound.
"""

import re
from base64 import b64decode
from collections.abc import Iterator
from itertools import pairwise

from ssg.redact.search_text import SEPARATOR, Hit
from ssg.redact.signs import RarePattern, Signs
from ssg.redact.values import is_mixed, is_random, is_stand_in, is_wordy, noise

_AUTHORIZATION = RarePattern(
    rb"""authorization\\?["']?\]?[ \t]{0,9}[:=,][ \t]{0,9}\\?["'`]?(?:([a-z-]{3,12}) )?([\w.~+/=:|-]{6,}+)(?!\()""",
    b"authorization",
)
_BEARER = RarePattern(rb"bearer ([\w.~+/=|-]{16,}+)", b"bearer ")
_COOKIES = RarePattern(
    rb"""cookie(?:\\?["']?\]?[ \t]{0,9}[:=][ \t]{0,9}| )\\?["'`]?((?:[\w.%$-]++=[^\s;"'`\\]*+;? ?)++)""", b"cookie"
)
_COOKIE = rb"([\w.%$-]++)=([^\s;]*+)"
# The scanner holds most of these to an exact length or checksum, which a key that was cut short no longer has.
_PREFIXES = (
    b"ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ sk_live_ sk_test_ rk_live_ whsec_ hf_ npm_ gsk_ sbp_ sb_secret_ shpat_ "
    b"sk- glpat- GOCSPX- xoxb- xoxp- xai- pplx- ya29. hvs. AIza eyJhIjoi"
).split()


def _prefixed_key(prefix: bytes) -> RarePattern:
    text = re.escape(prefix)
    if prefix.startswith(b"gh"):  # Only GitHub's may be glued to a word.
        return RarePattern(rb"%b([\w-]{16,}+)" % text, text.lower())
    return RarePattern(rb"%b(?<![A-Za-z0-9]%b)([\w-]{16,}+)" % (text, text), rb"(?:^|[^a-z0-9])" + text.lower())


_PREFIXED = {prefix: _prefixed_key(prefix) for prefix in _PREFIXES}
_AWS_KEY_ID = RarePattern(rb"A(?<![A-Za-z0-9]A)(?:KIA|SIA|BIA|CCA)[A-Z0-9]{16}(?![A-Za-z0-9])", b"a[ksb]ia|acca")
_AWS_SECRET = rb"(?<![\w+/])[A-Za-z0-9+/]{40}(?=[^\w+/=])"
_JWT = RarePattern(rb"eyJ(?<![A-Za-z0-9]eyJ)[\w-]{10,200}+\.eyJ[\w-]{16,}+(?:\.[\w-]++)?", rb"\.eyj")
# `-----BEGIN` in Base64, as Kubernetes keeps keys.
_ENCODED_BLOCK = RarePattern(rb"LS0tLS1CRUdJTi[A-Za-z0-9+/]{100,}+=*+", b"ls0tls1")
_KEY_MARK = RarePattern(rb"PRIVATE KEY(?: BLOCK)?[ ]?-{4,5}", b"private key")
_KEY_LINE = rb"\\[nr]|(?<![A-Za-z0-9/])\+|([A-Za-z0-9+/]{16,}+={0,2})"
_LAST_KEY_LINE = (
    rb"(?:\\n|[^A-Za-z0-9+/\\])\+?([A-Za-z0-9+/]{2,15}={0,2})(?:\\[nr]|[\"',+ \r])*+(?:\n[^\n]{0,80}?)?-{4,5} ?END"
)


def credentials(data: bytes, lower: bytes, signs: Signs) -> Iterator[Hit]:
    """The start, end and kind of each secret in `data`. `lower` is `data` in lower case."""
    yield from _shapes(data, signs)
    yield from _private_keys(data, signs)
    yield from _headers(data, lower, signs)


def _shapes(data: bytes, signs: Signs) -> Iterator[Hit]:
    for prefix, pattern in _PREFIXED.items():
        for match in signs.matches(pattern, data):
            body = match[1][:500]
            if is_random(body, 16) and (noise(body) > 1 or len(body) >= 20) and re.search(rb"[A-Za-z0-9]{12}", body):
                yield *match.span(), "github-token" if prefix.startswith((b"gh", b"git")) else "api-key"
    for key in signs.matches(_AWS_KEY_ID, data):
        if not is_stand_in(key[0]):
            yield *key.span(), "aws-key-id"
            halves = re.compile(_AWS_SECRET).finditer(data, key.end(), key.end() + 200)
            yield from ((*half.span(), "secret") for half in halves if is_mixed(half[0]))
    yield from ((*token.span(), "jwt") for token in signs.matches(_JWT, data))
    for block in signs.matches(_ENCODED_BLOCK, data):
        if b"PRIVATE" in b64decode(block[0][:48]):
            yield *block.span(), "private-key"


def _headers(data: bytes, lower: bytes, signs: Signs) -> Iterator[Hit]:
    for match in signs.matches(_AUTHORIZATION, lower):
        value = data[slice(*match.span(2))]
        if is_random(value, 8) or (match[1] in (b"basic", b"bearer", b"token") and _is_credential(value)):
            yield *match.span(2), "authorization"
    for match in signs.matches(_BEARER, lower):
        if is_random(value := data[slice(*match.span(1))].rstrip(b"."), 16):
            yield match.start(1), match.start(1) + len(value), "authorization"
    for match in signs.matches(_COOKIES, lower):
        for cookie in re.compile(_COOKIE).finditer(data, *match.span(1)):
            is_attribute = cookie[1].lower() in (b"path", b"domain", b"expires", b"max-age", b"samesite")
            if not is_attribute and len(cookie[2]) >= 8 and _is_credential(cookie[2]):
                yield *cookie.span(2), "cookie"


def _is_credential(value: bytes) -> bool:
    is_marked = bool(re.search(rb"[0-9]|[A-Z].*=", value[:300]))
    is_other = is_stand_in(value) or re.match(rb"[\w-]++\(", value)
    return not is_other and (is_marked or (len(value) >= 12 and not is_wordy(value)))


def _private_keys(data: bytes, signs: Signs) -> Iterator[Hit]:
    """The lines of Base64 after a key's first line or before its last, whatever stands in front of each."""
    marks = [(0, 0, False)]
    marks += (
        (*mark.span(), b"BEGIN" in data[max(0, mark.start() - 20) : mark.start()])
        for mark in signs.matches(_KEY_MARK, data)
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
        runs = re.compile(_KEY_LINE).finditer(data, start, end)
        lines = [line.span(1) for line in runs if line[1] and not is_wordy(line[1])]
        edge, last = (start if opens else end), 0
        for low, high in lines if opens else reversed(lines):
            if (low - edge if opens else edge - high) > 200:
                break
            if not is_stand_in(data[low:high]) or last:
                edge, last = (high if opens else low), max(last, high)
                yield low, high, "private-key"
        if last and (short := re.compile(_LAST_KEY_LINE).search(data, last, min(end, last + 300))):
            yield *short.span(1), "private-key"

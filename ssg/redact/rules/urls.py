"""URLs that are credentials, or hold one: a password, a signature, a key in the query, or a webhook's path."""

import re
from collections.abc import Iterator

from ssg.redact.names import as_secret_name
from ssg.redact.search_text import Hit
from ssg.redact.signs import RarePattern, Signs
from ssg.redact.values import has_random_core, is_generated, is_identifier, is_mixed, is_random, is_stand_in, is_wordy

# A password should have its slashes escaped, but often has not. What starts as a port or a path does is none.
_LOGIN = re.compile(
    rb"""://([^\s:/"'<>\\]{0,200})"""
    rb"""(?::([^\s/"'`<>\\]{1,2000}|(?![0-9]*+[/?#,]|port|[${%])[^\s"'`<>\\@:]{1,100}+(?<!/)))?@(?=[\w\[$])"""
)
_SIGNATURE = RarePattern(rb"sig(?<=[?&;-]sig)(?:nature)?=([\w%+/=-]{20,}+)", b"sig(?:nature)?=")
_URL = re.compile(rb"""://([\w.:@-]{1,260}+)([/?][^\s"'`<>\\)\]}|]{7,2000}+)""")
# After one of these, in the host or the path, what looks made up is what lets a caller in.
_BEFORE_KEY = (
    rb"(?<![a-z])(?:(?:incoming|web|deploy|build)?hooks?(?:b2)?|triggers?|tokens?|keys?|apikey|secrets?"
    rb"|invit(?:e|ation)s?|reset|magic|verify|confirm|ping|heartbeat|push|rpc|mcp|private"
    rb"|integrations/deploy|integration|bot(?=[0-9]{6})"
    # Services that put the key in the path and say nothing of it.
    rb"|alchemy(?:api)?|infura|quiknode|chainstack|moralis|getblock|blastapi|nosnch|cronitor|ntfy|pipedream|sumologic"
    rb"|exchangerate-api|macros/s)(?![a-z])"
)
# After one of these it is an id or a hash.
_BEFORE_ID = rb"/(?:commits?|blobs?|trees?|raw|compare|runs|jobs|issues|pull|docs?|assets|static|secrets/[\w-]++)/"
# Their paths are the names of repositories, files and commits.
_FORGE = re.compile(rb"(?:^|[.@])(?:github\.com|githubusercontent\.com|codeberg\.org|npmjs\.(?:org|com))$")
# An id comes after the name of a collection, and a key straight after the version.
_AFTER_VERSION = rb"/v[0-9]/([\w-]{24,}+)"
# In an API, so does what follows any other word that is not the name of a thing.
_AFTER_ACTION = (
    rb"(?:[/.]api[./-][^?]*?)(?<=/)(?!(?:user|order|item|file|job|task|session|project|account|track|document|id)/)"
    rb"(?:[a-z-]{2,30}+(?<!s)/|(?<=/api/)|(?<=\.[a-z]{3}/))([A-Za-z0-9]{22,}+)(?![\w.-])"
)
_QUERY_KEYS = frozenset(b"key code appid app_id k auth access ticket hmac sas jwt otp rlkey tk".split())


def urls(data: bytes, lower: bytes, signs: Signs) -> Iterator[Hit]:
    """The start, end and kind of each secret in a URL. `lower` is `data` in lower case."""
    for match in _LOGIN.finditer(data):
        if match[2] and not is_stand_in(match[2]) and not re.match(rb"[0-9]{1,5}[?#,]", match[2]):
            yield *match.span(2), "url-password"
        if not re.search(rb"@|^%3[cC]", match[1]) and is_random(match[1], 20):  # `%3c` starts a message's id.
            yield *match.span(1), "token"
    for match in signs.matches(_SIGNATURE, lower):
        if is_random(data[slice(*match.span(1))], 20):
            yield *match.span(1), "url-signature"
    for url in _URL.finditer(lower):
        if re.search(rb"[0-9][a-z]|[a-z][0-9]|[a-z]{10}|hook", url[2]):
            path_end = url.start(2) + len(re.split(rb"[?#]", url[2])[0])
            if not _FORGE.search(url[1]):
                yield from _in_path(data, lower, url, path_end)
            yield from _in_query(data, path_end, url.end())


def _in_path(data: bytes, lower: bytes, url: re.Match[bytes], end: int) -> Iterator[Hit]:
    if re.search(
        rb"(?:hook|rpc|(?<![a-z])ping|secret)(?:[_-]?ur[li])?\W{1,5}\w{2,5}$",
        lower[max(0, url.start() - 24) : url.start()],
    ):
        start = url.start(2)  # Its own name tells, as in `WEBHOOK_URL=`.
    elif mark := re.compile(_BEFORE_KEY).search(lower, url.start(1), end):
        start = max(mark.end(), url.start(2))
    elif key := re.compile(_AFTER_VERSION).search(data, url.start(2), end) or _after_action(data, url.start(), end):
        start, end = key.span(1)
    else:
        return
    if thing := re.compile(_BEFORE_ID).search(lower, url.start(2), end):
        end = thing.start()
    is_hook = b"hook" in lower[url.start() : start] or lower.endswith((b"/deploy", b"/push"), 0, start)
    for piece in re.compile(rb"[\w=%+~-]{6,}+(?!\.[a-z])").finditer(data, start, end):
        value = piece[0][:300]
        if _is_key(value, 6 if is_hook and piece.end() >= end - 1 else 16):
            yield *piece.span(), "url-key"


def _after_action(data: bytes, start: int, end: int) -> re.Match[bytes] | None:
    key = re.compile(_AFTER_ACTION).search(data, start, min(end, start + 300))
    return key if key and (is_mixed(key[1]) or len(key[1]) == 32) else None


def _in_query(data: bytes, start: int, end: int) -> Iterator[Hit]:
    for pair in re.compile(rb"[?&#;]([\w.-]{1,40}+)=([\w%+/=.~-]{8,}+)").finditer(data, start, end):
        name, value = as_secret_name(pair[1]), pair[2].rstrip(b".")
        is_named = (name and name.sure) or (pair[1].lower() in _QUERY_KEYS and len(value) < 200)
        if is_named and _is_key(value[:300], 10 if name else 20):
            yield pair.start(2), pair.start(2) + len(value), name.kind if name else "url-key"


def _is_key(value: bytes, shortest: int) -> bool:
    if is_identifier(value):
        return False
    if len(value) >= 12:
        return is_generated(value, shortest) and has_random_core(value)
    is_word = is_wordy(value) or is_stand_in(value) or re.fullmatch(rb"[0-9._-]++|[a-z]++[_-][a-z0-9_-]++", value)
    return len(value) >= shortest and not is_word

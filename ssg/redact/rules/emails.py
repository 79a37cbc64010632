"""The rule for email addresses."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from ssg.redact.search_text import Hit

_DOMAIN = re.compile(
    rb"@(?<=[\w+\x80-\xbf-]@)((?:[a-z0-9][a-z0-9-]{0,62}+\.(?=[a-z0-9])){1,8}+"
    rb"(?:xn--[a-z0-9-]{2,40}+|[a-z]{2,24}+))(?![\w(]|-\w)"
)
# Read backwards from the @. Accented Latin letters are two bytes.
MAILBOX = re.compile(rb"(?:[\w.+-]|[\x80-\xbf][\xc3-\xc5]|'(?=[a-z]\b))++")
# Beside the real ones: those of private networks and of examples.
_PRIVATE_ENDINGS = b"corp internal lan local example test invalid"
_FILE_ENDINGS = b"js|ts|py|md|rb|cs|go|gz|db|kt|hs|ex|el|jsonl?|ndjson|traj|zst|zip|toml|ya?ml|txt|csv|html|pdf|pem|pub"
# A package's version, an image's scale, a systemd unit, and a product of matrices.
_NO_HOST = rb"v?[0-9]++\.[0-9]|[0-9]x\.|.*\.target$|(?:self|this|np|torch)\."
# `this@` starts a label in Kotlin.
_IMPERSONAL_MAILBOX = re.compile(rb"git|hg|root|this|(?:no|do-?not)[_-]?reply")
_SAMPLE_MAILBOX = re.compile(
    rb"(?:user|you|your|test|name|email|foo|bar|someone|example|me|admin|username)(?:[._-]?(?:name|email|\d))?"
)
_SAMPLE_DOMAIN = re.compile(
    rb"(?:.*\.)?(?:example(?:\.\w+)?|test|invalid|(?:your|my)?(?:test|domain|email|company|bar|host)\.com)"
)


def emails(data: bytes, lower: bytes) -> Iterator[Hit]:
    """The start, end and kind of each address. `lower` is `data` in lower case."""
    for domain in _DOMAIN.finditer(lower):
        at, host = domain.start(), re.sub(rb"(?:\.(?:%b))+$" % _FILE_ENDINGS, b"", domain[1])
        ending = host.rpartition(b".")[2]
        if ending == host or not _is_top_level(ending) or re.match(_NO_HOST, host):
            continue
        backwards = MAILBOX.match(lower[max(0, at - 100) : at][::-1])
        mailbox = backwards[0][::-1] if backwards else b""
        before = lower[max(0, at - len(mailbox) - 100) : at - len(mailbox)]
        if before.endswith(b"\\") and mailbox[:1] in b"nrt":
            mailbox = mailbox[1:]
        elif colour := re.search(rb"(?:\x1b|001b)\[[0-9;]*$", before) and re.match(rb"[0-9]*m", mailbox):
            mailbox = mailbox[colour.end() :]
        mailbox = mailbox.lstrip(b".+-_")
        is_login = re.search(rb"://[^\s/\"',]*$", before)
        is_stand_in = _IMPERSONAL_MAILBOX.fullmatch(mailbox) or (
            _SAMPLE_MAILBOX.fullmatch(mailbox) and _SAMPLE_DOMAIN.fullmatch(host)
        )
        if mailbox and not is_login and not is_stand_in and host != b"openssh.com":
            yield at - len(mailbox), at + 1 + len(host), "email"


def _is_top_level(ending: bytes) -> bool:
    return (len(ending) == 2 and ending.isalpha()) or ending.startswith(b"xn--") or ending in _long_endings()


@cache
def _long_endings() -> frozenset[bytes]:
    """The top-level domains of three letters or more in the root zone."""
    listed = Path(__file__).with_name("top_level_domains.txt").read_bytes()
    return frozenset((*listed.split(), *_PRIVATE_ENDINGS.split()))

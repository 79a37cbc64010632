"""Which addresses may become links, and where an address ends in running text."""

import re
from urllib.parse import quote, unquote

MAX_URL = 8_000

_WEB = re.compile(
    r"(https?://)([^\W_][\w-]*(?:\.[\w-]+)*\.?|\[[0-9a-f:.]+\])(:\d{1,5})?([/?#].*)?",
    re.IGNORECASE,
)
_NUMERIC_HOST = re.compile(r"(?:^|\.)\d+\.?$")
_STRAY_PERCENT = re.compile(r"%(?![0-9a-fA-F]{2})")
_REDACTED = re.compile(r"\[redacted|(?<![^\W_])USER(?![^\W_])")
_CLOSERS = {")": "(", "]": "[", "}": "{"}


def safe_url(url: str) -> str:
    """The address, percent-encoded, if it is a sound http, https or mailto one. Any other is refused with "".

    So is one with a part redacted or a login that became `USER`, which leads astray, or with a user name, which can
    disguise the host. The result still needs escaping for HTML.
    """
    url = url.strip()
    if len(url) > MAX_URL or not url.isprintable() or _REDACTED.search(unquote(url)):
        return ""
    if url[:7].lower() == "mailto:":
        return "mailto:" + _encode(url[7:]) if url[7:8] not in ("", "/", "#") else ""
    if not (match := _WEB.fullmatch(url)):
        return ""
    scheme, host, port, rest = match.groups("")
    if int(port[1:] or 0) > 65535 or not (host := _ascii_host(host)):
        return ""
    return scheme.lower() + host + port + _encode(rest)


def trim_url(candidate: str) -> str:
    """A bare address without the punctuation and brackets of the sentence round it."""
    unopened = {close: candidate.count(close) - candidate.count(opening) for close, opening in _CLOSERS.items()}
    end = len(candidate)
    while end:
        last = candidate[end - 1]
        if unopened.get(last, 0) > 0:
            unopened[last] -= 1
        elif last not in ".,:;!?*_~'":
            break
        end -= 1
    return candidate[:end]


def _ascii_host(host: str) -> str:
    """The host as a browser would ask for it, or "" if it would not."""
    try:
        if host.startswith("[") or _NUMERIC_HOST.search(host):
            from ipaddress import IPv4Address, IPv6Address

            IPv6Address(host[1:-1]) if host.startswith("[") else IPv4Address(host)
            return host
        if len(host) > 253:
            return ""
        return host.encode("idna").decode("ascii")
    except ValueError:
        return ""


def _encode(part: str) -> str:
    before, mark, fragment = _STRAY_PERCENT.sub("%25", part).partition("#")
    safe = "%/?:@!$&'()*+,;="
    return quote(before, safe) + mark + quote(fragment, safe)

"""The names and addresses of machines that are not for the public."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from ipaddress import ip_address, ip_network

from ssg.review.items import Item, Occurrence, toml_list
from ssg.review.page_parts import PagePart

_DOTTED = re.compile(rb"(?<![\w.-])[a-z0-9][a-z0-9-]{0,62}+(?:\.[a-z0-9][a-z0-9-]{0,62}+){1,9}+(?![\w(])")
# Providers hand out a name under each of these to one customer.
_CLOUD_HOST = re.compile(
    rb"\.(?:ts\.net|home\.arpa|(?:rds|es|cache|elb|compute(?:-1)?|redshift"
    rb"|execute-api\.[\w-]+|ecr\.[\w-]+)\.amazonaws\.com"
    rb"|(?:database|core|cache)\.windows\.net|(?:database|cloudapp)\.azure\.com|vault\.azure\.net|azurecr\.io|mongodb\.net"
    rb"|supabase\.co|neon\.tech|upstash\.io|ondigitalocean\.com|snowflakecomputing\.com|atlassian\.net|okta\.com"
    rb"|ngrok(?:-free)?\.(?:io|app|dev)|trycloudflare\.com|cluster\.local)$"
)
# Code has these too, as in `settings.local`, so they count only where a host would stand.
_PRIVATE = re.compile(rb"\.(?:internal|local|localdomain|lan|corp|intranet|intra|home|private)$")
_INTERNAL_SUBDOMAIN = re.compile(
    rb"(?:^|[.-])(?:internal|corp|intranet|vpn|staging)\.(?:[\w-]++\.)+(?:com|net|org|io|co|dev|[a-z]{2})$"
)
_BEFORE_HOST = re.compile(
    rb"""(?:://|@|\b(?:ssh|ping|dig|nslookup|connect(?:ing|ed)? to|from) |(?:host|server|addr|ip)\w*+\W{1,4}|-h )\Z"""
)
_IN_A_SENTENCE = re.compile(rb"\b(?:at|on|to|via|reach|resolve|host|server|against) [`*]{0,2}\Z")
_HOST_WORDS = frozenset(
    b"corp lan intra office prod staging db nas srv svc vpn ldap printer router gateway raspberrypi homeassistant "
    b"synology macbook imac jenkins gitlab grafana".split()
)
# The first or the last but one word of a package, an attribute or a file of settings.
_CODE_WORDS = frozenset(
    b"com org net io java javax jdk sun android androidx kotlin kotlinx scala akka google self this window threading "
    b"settings config conf env claude agents compose storage path options opts args props state rc".split()
)
_WELL_KNOWN = re.compile(
    rb"(?:^|\.)(?:example(?:\.\w++)?|docker\.internal|google\.internal|localhost\.localdomain|kubernetes\.default[\w.]*+)$"
    rb"|^(?:1\.1\.1\.1|1\.2\.3\.4|8\.8\.[48]\.[48]|9\.9\.9\.9|172\.17\.0\.1|192\.168\.[01]\.1|10\.0\.0\.1)$"
)
_PRIVATE_NETWORKS = [ip_network(block) for block in ("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "100.64.0.0/10")]
_IPV6 = re.compile(rb"(?<![\w:])(?:f[cd]|2[0-9a])[0-9a-f]{2}(?::[0-9a-f]{0,4}){2,7}(?<!:)(?![\w:])")


def occurrences(parts: Iterable[PagePart]) -> Iterator[Occurrence]:
    for part in parts:
        for host, count in Counter(_hosts(part.text.lower())).items():
            name = host.decode()
            setting = toml_list("redact.strings", [name])
            item = Item(
                kind="host", seriousness="medium", words=name, count=count, setting=setting, allow=name, quote=name
            )
            yield Occurrence(item, part)


def _hosts(text: bytes) -> Iterator[bytes]:
    for match in _DOTTED.finditer(text):
        name = match[0]
        if name[-1:].isdigit():
            found = name.count(b".") == 3 and _is_own_address(text, match)
        elif _PRIVATE.search(name):
            found = _stands_as_host(text, match) or _reads_as_host(
                name, text[max(0, match.start() - 16) : match.start()]
            )
        else:
            found = name.count(b".") > 1 and (
                _CLOUD_HOST.search(name) or (_INTERNAL_SUBDOMAIN.search(name) and _stands_as_host(text, match))
            )
        if found and not _WELL_KNOWN.search(name):
            yield name
    yield from filter(_is_own_ipv6, _IPV6.findall(text))


def _reads_as_host(name: bytes, before: bytes) -> bool:
    """A name of plain words may be that of a package, an attribute or a file, so its words or its sentence decide."""
    if before.endswith(b"/"):
        return False
    if not re.fullmatch(rb"[a-z.]+\.(?:local|home|private|internal)", name):
        return True
    words = name.split(b".")
    if words[0] in _CODE_WORDS or words[-2] in _CODE_WORDS or before.endswith((b"import ", b"package ")):
        return False
    return bool(_IN_A_SENTENCE.search(before)) or not _HOST_WORDS.isdisjoint(words)


def _stands_as_host(text: bytes, match: re.Match[bytes]) -> bool:
    """Whether it stands where a host would."""
    has_port = re.match(rb":[0-9]{2,5}(?![0-9:])", text[match.end() : match.end() + 7])
    return bool(has_port or _BEFORE_HOST.search(text[max(0, match.start() - 24) : match.start()]))


def _is_own_address(text: bytes, match: re.Match[bytes]) -> bool:
    """A version has four numbers too, but mostly small ones."""
    with suppress(ValueError):
        address = ip_address(match[0].decode())
        is_version = re.search(rb"(?:version\W{1,4}|[a-z]/)\Z", text[max(0, match.start() - 12) : match.start()])
        is_likely = _stands_as_host(text, match) or (sum(part > 30 for part in address.packed) > 1 and not is_version)
        is_private = any(address in network for network in _PRIVATE_NETWORKS)
        return not match[0].endswith(b".0") and (is_private or (is_likely and address.is_global))
    return False


def _is_own_ipv6(name: bytes) -> bool:
    with suppress(ValueError):
        return ip_address(name.decode()).is_global or name.startswith(b"f")
    return False

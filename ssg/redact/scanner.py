"""Kingfisher's rules for the keys of several hundred services. Only its offline scanning is used.

Even from its cache Kingfisher is slow to start, and four fifths of that time goes to compiling each rule's filters of
false alarms. So text first goes through a sieve, which is every pattern without its filters, and only the rules
that match there are loaded whole. Filters only ever drop matches, so the result is that of the full catalog.

All calls are to Kingfisher's documented API, but nothing promises that what `Rules.detail` returns can be loaded as a
rule file. So a made-up key must be found before either way is trusted. Only `Validator` and `Revoker` reach the
network, and neither is used.
"""

from __future__ import annotations

import os
import re
import tempfile
import threading
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from ssg.cache import cache_folder
from ssg.errors import SourceError

if TYPE_CHECKING:
    from kingfisher_sdk import Finding, Scanner

_SIEVE = "sieve"
_WHOLE = "whole"
_VELES = "veles"
# Past this many rules loaded one by one, the whole catalog is the cheaper way.
_MOST_SINGLE_RULES = 16
# Our own rules for these keep line numbers and host names, and know placeholders.
_REPLACED = tuple(
    f"betterleaks.{name}"
    for name in ("private-key", "generic-credential-uri", "mongodb-connection-string", "curl-auth-user")
)
_PROBE_RULE = "betterleaks.gitlab-pat"
_PROBE = b"-".join((b"glpat", b"q7Wz2Lk9Xv4Tb8Rm3Hc6"))
# Most rules want a quote or a space after the key, so they miss one in brackets or at the end of a sentence.
_PUNCTUATION = bytes.maketrans(b"\0,()[]{}<>&|*!?#\\\xe2\xe3\xef", b" " * 20)

_lock = threading.RLock()
_scanners: dict[str, Scanner] = {}
_catalog: dict[str, bytes] = {}

if hasattr(os, "register_at_fork"):  # A child must not inherit a load that is half done.
    os.register_at_fork(before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release)


def warm_up() -> None:
    """Load the sieve in a thread. Kingfisher releases the GIL while it loads."""
    if _SIEVE not in _scanners:
        threading.Thread(target=_load_sieve, name="ssg-scanner").start()


def _load_sieve() -> None:
    with suppress(SourceError):  # The first scan tries again, and reports it.
        _scanner(_SIEVE)


def scan(data: bytes) -> Iterator[tuple[int, int, str]]:
    """The start, end and kind of each secret in `data`."""
    spaced = re.sub(rb":(?= )", b" ", re.sub(rb"\.(?=[ \n])", b" ", data.translate(_PUNCTUATION)))
    for text in (data.replace(b"\0", b" "), spaced):  # With NULs in it, text could be taken for UTF-16.
        for finding in _findings(text):
            # A rule's hidden companions are mostly account names, but some are the secret half of a pair.
            if finding.rule_id not in _REPLACED and (
                finding.visible or re.search("secret(?!-api)|passphrase", finding.rule_id)
            ):
                place = finding.location
                yield place["start_offset"], place["end_offset"], _kind(finding.rule_id)


def _findings(text: bytes) -> list[Finding]:
    sieve = _scanner(_SIEVE)
    found = sieve.scan(text)
    if sieve is _scanners.get(_WHOLE):
        return found
    # Where rules of both catalogs match, Kingfisher drops the Veles match, and the other may then be filtered out.
    rules = {finding.rule_id for finding in found if not finding.rule_id.startswith(_VELES)} | {_VELES for _ in found}
    if rules and (_WHOLE in _scanners or len(rules | _scanners.keys()) > _MOST_SINGLE_RULES):
        return _scanner(_WHOLE).scan(text)
    return [finding for rule in sorted(rules) for finding in _scanner(rule).scan(text)]


def _kind(rule: str) -> str:
    name = re.sub(r"^betterleaks\.|\.\d+$", "", rule)
    if rule.startswith(_VELES):  # These names run their words together.
        return "api-key"
    return "github-token" if name.startswith("github-") else name


def _scanner(name: str) -> Scanner:
    """The scanner for the sieve, for one rule or for the whole catalog, which also stands in if the others fail."""
    with _lock:
        if name not in _scanners:
            _scanners[name] = _load_whole() if name == _WHOLE else _load_part(name) or _scanner(_WHOLE)
        return _scanners[name]


def _load_whole() -> Scanner:
    from kingfisher_sdk import Rules, Scanner, __version__

    scanner = Scanner(Rules(cache_dir=cache_folder("rules")))
    if not _finds_probe(scanner):
        raise SourceError(
            f"kingfisher-secret-scanner {__version__} does not find a known key, so secrets cannot be removed. "
            "Install ssg again, in a new environment."
        )
    return scanner


def _load_part(name: str) -> Scanner | None:
    with suppress(OSError, ValueError, RuntimeError, KeyError):
        _catalog.update(_catalog or _load_catalog(cache_folder("rules")))
        scanner = _from_rules(_catalog[name])
        if name != _SIEVE or _finds_probe(scanner):
            return scanner
    return None


def _from_rules(content: bytes) -> Scanner:
    from kingfisher_sdk import Rules, Scanner

    with tempfile.TemporaryDirectory() as scratch:
        (file := Path(scratch, "rules.yml")).write_bytes(content)
        return Scanner(Rules([file], builtins=False, cache_dir=cache_folder("rules")))


def _finds_probe(scanner: Scanner) -> bool:
    """Whether a key is found, at the right offset in bytes."""
    places = (finding.location for finding in scanner.scan("é ".encode() + _PROBE + b" "))
    return any((place["start_offset"], place["end_offset"]) == (3, 3 + len(_PROBE)) for place in places)


def _load_catalog(folder: Path) -> dict[str, bytes]:
    """The rule files: the sieve, and each rule with its companions. Only one process at a time makes them."""
    from kingfisher_sdk import __version__

    file = folder / f"catalog-4-{__version__}"
    if catalog := _read_catalog(file):
        return catalog
    from filelock import FileLock

    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with ExitStack() as stack:
        with suppress(OSError):  # Also a timeout: the lock only saves work.
            stack.enter_context(FileLock(folder / "lock", timeout=60))
        if catalog := _read_catalog(file):
            return catalog
        catalog = _make_catalog()
        file.write_bytes(zlib.compress(msgspec.msgpack.encode(catalog)))
        return catalog


def _read_catalog(file: Path) -> dict[str, bytes]:
    """Empty if the file is missing, half written or damaged, which zlib's checksum tells."""
    try:
        return msgspec.msgpack.decode(zlib.decompress(file.read_bytes()), type=dict[str, bytes])
    except (OSError, zlib.error, msgspec.DecodeError):
        return {}


def _make_catalog() -> dict[str, bytes]:
    whole = _scanner(_WHOLE).rules
    rules: dict[str, dict[str, Any]] = {}
    for entry in whole.metadata():
        detail = whole.detail(entry["id"])
        rules[entry["id"]] = {
            key: detail[key] for key in detail.keys() - {"validation", "revocation", "detection_regex"}
        }

    def family(name: str) -> dict[str, Any]:
        companions = (family(companion["rule_id"]) for companion in rules[name]["depends_on_rule"] if companion)
        return {key: rule for group in companions for key, rule in group.items()} | {name: rules[name]}

    # The sieve keeps every pattern, so that it shares the compiled database. A path that no input has silences a rule.
    sieve = [
        {key: rule[key] for key in ("id", "name", "pattern", "path", "betterleaks_secret_group")}
        | ({} if rule["visible"] and name not in _REPLACED else {"path": "^never$"})
        for name, rule in rules.items()
    ]
    files = {name: list(family(name).values()) for name in rules} | {_SIEVE: sieve}
    files[_VELES] = [rule for name, rule in rules.items() if name.startswith(_VELES)]
    catalog = {name: msgspec.json.encode({"rules": content}, order="sorted") for name, content in files.items()}
    if not _finds_probe(_from_rules(catalog[_PROBE_RULE])):
        raise ValueError("a rule does not work on its own")
    return catalog

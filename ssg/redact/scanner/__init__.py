"""Kingfisher's rules for the keys of several hundred services. Only its offline scanning is used.

Kingfisher takes seconds to compile all its rules, and a log needs few of them or none. So text first goes through a
sieve of their patterns, and only the rules that match there are loaded, each on its own.

All calls are to Kingfisher's documented API, but nothing promises that what `Rules.detail` returns can be loaded as a
rule file. So the sieve must let a made-up key through, and before any rule is used, that key's rule must find it.
Failing that, the whole catalog is compiled.
Only `Validator` and `Revoker` reach the network, and neither is used.
"""

from __future__ import annotations

import os
import re
import tempfile
import threading
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from ssg.errors import SsgError
from ssg.redact.scanner.catalog import load_catalog
from ssg.system.cache import cache_folder

if TYPE_CHECKING:
    from kingfisher_sdk import Scanner

# Our own rules for these keep line numbers and host names, and know placeholders.
_REPLACED = tuple(
    f"betterleaks.{name}"
    for name in ("private-key", "generic-credential-uri", "mongodb-connection-string", "curl-auth-user")
)
_PROBE = b"-".join((b"glptt", b"7c1e9a04f3b8d652e0a7194cb3f8265d90e1a4c7"))
_PROBE_RULE = "betterleaks.gitlab-ptt"
_FAULTS = (ImportError, OSError, ValueError, RuntimeError, KeyError)
# Most rules want a quote or a space after the key, so they miss one in brackets or at the end of a sentence.
_PUNCTUATION = bytes.maketrans(b"\0,()[]{}<>&|*!?#\\\xe2\xe3\xef", b" " * 20)

_lock = threading.RLock()

if hasattr(os, "register_at_fork"):  # A child must not inherit a load that is half done.
    os.register_at_fork(before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release)


def scan(data: bytes) -> Iterator[tuple[int, int, str]]:
    """The start, end and kind of each secret in `data`. Raises SsgError if the scanner does not work."""
    texts = _texts(data)
    with _lock:
        rules = _load()
        scanners = rules.scanners(rules.sieve.rules_for(*texts)) if rules else [_all_rules()]
    for finding in (finding for scanner in scanners for text in texts for finding in scanner.scan(text)):
        # A rule's hidden companions are mostly account names, but some are the secret half of a pair.
        if finding.rule_id not in _REPLACED and (
            finding.visible or re.search("secret(?!-api)|passphrase", finding.rule_id)
        ):
            place = finding.location
            yield place["start_offset"], place["end_offset"], _kind(finding.rule_id)


def _texts(data: bytes) -> tuple[bytes, bytes]:
    spaced = data.translate(_PUNCTUATION).replace(b". ", b"  ").replace(b".\n", b" \n").replace(b": ", b"  ")
    return data.replace(b"\0", b" "), spaced  # With NULs in it, text could be taken for UTF-16.


def _kind(rule: str) -> str:
    name = re.sub(r"^betterleaks\.|\.\d+$", "", rule)
    if rule.startswith("veles"):  # These names run their words together.
        return "api-key"
    return "github-token" if name.startswith("github-") else name


@cache
def _load() -> _RuleByRule | None:
    """None if the rules cannot be had one by one, as where RE2 is not installed."""
    try:
        from kingfisher_sdk import __version__
    except (ImportError, OSError) as error:
        raise _broken(f"cannot be loaded ({error})") from error
    with suppress(*_FAULTS):
        rules = _RuleByRule(__version__)
        if _PROBE_RULE in rules.sieve.rules_for(_PROBE):
            return rules
    return None


@cache
def _all_rules() -> Scanner:
    from kingfisher_sdk import Rules, Scanner, __version__

    scanner = Scanner(Rules(cache_dir=cache_folder("rules")))
    if not _finds_probe(scanner):
        raise _broken(f"{__version__} does not find a known key")
    return scanner


def _broken(fault: str) -> SsgError:
    return SsgError(
        f"kingfisher-secret-scanner {fault}, so secrets cannot be removed and nothing was published. "
        "Install ssg again, in a new environment."
    )


def _finds_probe(scanner: Scanner) -> bool:
    """Whether a key is found, at the right offset in bytes."""
    places = (finding.location for finding in scanner.scan("é ".encode() + _PROBE + b" "))
    return any((place["start_offset"], place["end_offset"]) == (3, 3 + len(_PROBE)) for place in places)


class _RuleByRule:
    """Loads a rule when its pattern first matches."""

    def __init__(self, version: str) -> None:
        from ssg.redact.scanner.sieve import Sieve

        catalog = load_catalog(version)
        rules = {name: catalog.rule(name) for name in catalog.rules if name not in _REPLACED}
        # A hidden rule is loaded with the one that needs it. A rule for certain file names never applies to text.
        self.sieve = Sieve({name: rule.pattern for name, rule in rules.items() if rule.visible and not rule.path})
        self._catalog = catalog
        self._scanners: dict[str, Scanner] = {}

    def scanners(self, names: set[str]) -> list[Scanner]:
        """One for each of these rules, or one for all rules if a rule on its own does not find its key."""
        if names and not self._is_sound:
            return [_all_rules()]
        return [self._scanner(name) for name in sorted(names)]

    @cached_property
    def _is_sound(self) -> bool:
        with suppress(*_FAULTS):
            return _finds_probe(self._scanner(_PROBE_RULE))
        return False

    def _scanner(self, name: str) -> Scanner:
        from kingfisher_sdk import Rules, Scanner

        if name not in self._scanners:
            with tempfile.TemporaryDirectory() as scratch:
                (file := Path(scratch, "rules.yml")).write_bytes(self._catalog.rule_file(name))
                self._scanners[name] = Scanner(Rules([file], builtins=False, cache_dir=cache_folder("rules")))
        return self._scanners[name]

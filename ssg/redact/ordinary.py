"""What the text around a value shows it to be, whichever rule took it for a secret."""

import re
from collections.abc import Iterable, Iterator

from ssg.redact.search_text import Hit
from ssg.redact.values import is_ordinary

_COMMIT = re.compile(rb"[0-9a-f]{40}")
# Where Git and its users write a commit's name.
_NAMED_COMMIT = re.compile(
    rb"(?:\b(?:commit|pick|squash|fixup|reword|[Rr]evert|git show)s?[ /]|uses: [\w./-]{1,100}@)([0-9a-f]{7})"
    rb"|\n([0-9a-f]{7})[0-9a-f]{0,5}+ [\w(]"
)
_OF_COMMITS = re.compile(rb"(?i)\b(?:commit|sha|revert|rebase|cherry|bisect|merged?|broke|introduced|regress)")
_PUBLIC = re.compile(rb"(?i)(?:pub(?:lic)?[ _-]?key|address|mint|program[ _]?id)\W{1,6}\Z")
_ETHEREUM_ADDRESS = re.compile(rb"0x[0-9a-fA-F]{40}")
_SOLANA_ADDRESS = re.compile(rb"[1-9A-HJ-NP-Za-km-z]{43,44}")
_OF_SOLANA = re.compile(rb"(?i)solana|\bspl\b|mint\b|lamports|pubkey|publickey")


def without_public_ids(data: bytes, hits: list[Hit]) -> Iterator[Hit]:
    """Without the commits that the text names elsewhere, and the addresses of a blockchain's tokens."""
    has_hash = any(_COMMIT.fullmatch(data, start, end) for start, end, _ in hits)
    commits = {b"".join(groups) for groups in _NAMED_COMMIT.findall(data)} if has_hash else ()
    for start, end, kind in hits:
        is_commit = _COMMIT.fullmatch(data, start, end) and data[start : start + 7] in commits
        is_address = _ETHEREUM_ADDRESS.fullmatch(data, start, end) or (
            _SOLANA_ADDRESS.fullmatch(data, start, end) and _OF_SOLANA.search(data, max(0, start - 300), end + 300)
        )
        if kind == "custom" or not (is_commit or (is_address and kind == "token")):
            yield start, end, kind


def without_ordinary(data: bytes, hits: Iterable[Hit]) -> Iterator[Hit]:
    """Of hits whose only evidence is a word nearby: without those that read as code, a path or a hash."""
    for start, end, kind in hits:
        before = data[max(0, start - 100) : start]
        is_commit = (
            _COMMIT.fullmatch(data, start, end)
            and _OF_COMMITS.search(before + data[end : end + 30])
            and b"=" not in before[-3:]
        )
        if not (is_commit or _PUBLIC.search(before[-20:]) or is_ordinary(data[start : min(end, start + 300)])):
            yield start, end, kind

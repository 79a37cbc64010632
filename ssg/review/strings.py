"""Strings that look random and are no known hash or id. Only their first characters are ever given out."""

import re
from collections.abc import Collection, Iterable, Iterator

from ssg.redact.findings import PLACEHOLDER
from ssg.redact.names import as_secret_name, find_secret_words, is_harmless
from ssg.redact.signs import Signs
from ssg.redact.values import has_random_core, is_code, is_generated, is_id, is_identifier, is_path, is_wordy, noise
from ssg.review.items import Item, Occurrence
from ssg.review.page_parts import PagePart

_LETTERS = r"[\w+/!#%~-]"
_RUN = re.compile(rb"(?<!%b)%b{10,}+" % (_LETTERS.encode(), _LETTERS.encode()))
_ESCAPE = re.compile(rb"(?:\x1b|\^\[)\[[0-9;]*+[A-Za-z]|\\(?:u[0-9a-f]{4}|x[0-9a-f]{2}|[nrt])|" + PLACEHOLDER.encode())
_LABEL = re.compile(rb"""([A-Za-z][\w.-]*+)[\s\\"'`*]{0,9}+[:=/(,]?[\s\\"'`*\[(]{0,40}+\Z""")
# The length of a commit's name, of SHA-256 and of SHA-512.
_HASH_LENGTHS = (40, 64, 128)
_KNOWN = re.compile(
    rb"0[0-7][0-9A-HJKMNP-TV-Z]{24}|(?:iVBORw0KGgo|/9j/|R0lGOD|UklGR|AAAA[BCE]).*|0x[0-9a-fA-F]{40}"
    rb"|00-[0-9a-f]{32}-[0-9a-f]{16}-0[01]"
)
_BEFORE_AN_ID = re.compile(
    rb"(?:base64,|sha[0-9]{1,3}[-:]|h1:|ssh-\w++ "
    rb"|/(?:d|commits?|blob|tree|assets|gist[\w./]*|\.git/[\w/]*|var/folders/\w\w|\w\w/\w\w)/)\Z"
)
# The escapes of a URL, a time, the version of a Go module, a measurement, and a rule.
_NOTATION = re.compile(
    rb"%2[0F]|%[0-9A-F]{2}.*%[0-9A-F]{2}|[0-9]{4}-?[0-9]{2}-?[0-9]{2}[T_-][0-9]{2}|20[0-9]{12}-|^~?[0-9]++[a-z]{1,2}/|----"
)
_TYPED_IN = rb"abcdef|ABCDEF|123456|00000|a1b2c3|e5f6a7"
_OF_HASHES = rb"(?i)git|sha|sum|hash|digest|commit|uuid|docker|\bid\b|[0-9a-f]{12}"
_NEAR = 80
_SHOWN = 6
# More than this many in one place are data, and are one item.
_MANY = 4


def occurrences(parts: Iterable[PagePart], allowed: Collection[str]) -> Iterator[Occurrence]:
    known = {text.rstrip(".…=") for text in allowed}
    for part in parts:
        found = [
            (value, is_named)
            for value, is_named in _random_strings(_ESCAPE.sub(b" ", part.text))
            if known.isdisjoint((value.decode(), _start(value)))
        ]
        vague = dict.fromkeys(value for value, is_named in found if not is_named)
        if len(vague) > _MANY and part.anchor:
            first = _start(next(iter(vague)))
            words = f"{first}… and {len(vague) - 1:,} others in one place"
            item = Item(kind="random", seriousness="low", words=words, allow=f"{first}… and others", quote=first)
            yield Occurrence(item, part)
            found = [(value, is_named) for value, is_named in found if is_named]
        yield from (Occurrence(_item(value, is_named), part) for value, is_named in found)


def masked(text: str) -> str:
    """`text` with only the start of each random-looking string."""
    for value, _ in _random_strings(text.encode(errors="replace")):
        text = text.replace(value.decode(), _start(value) + "…")
    return text


def _start(value: bytes) -> str:
    """A prefix such as `shop_live_` is not counted, since it tells no two keys apart."""
    rest = re.sub(rb"^(?:[a-z]{2,10}+[_-]){1,2}(?=.{16})", b"", value)
    return value[: len(value) - len(rest) + min(_SHOWN, len(rest) // 3)].decode()


def _item(value: bytes, is_named: bool) -> Item:
    start = _start(value)
    pattern = rf"{re.escape(start)}{_LETTERS}{{{min(len(value) - len(start), 10)},}}"
    remark = ", after the name of a secret" if is_named else ""
    return Item(
        kind="random",
        seriousness="high" if is_named else "medium",
        words=f"{start}… ({len(value):,} characters{remark})",
        setting=f"redact.patterns = ['{pattern}']",
        allow=f"{start}…",
        quote=start,
    )


def _random_strings(text: bytes) -> Iterator[tuple[bytes, bool]]:
    """Each random-looking string, and whether the word before it calls it a secret."""
    for run in _RUN.finditer(text):
        if not re.search(rb"[0-9][A-Za-z]|[a-z][A-Z](?![a-z]{2})|\w[!#%]|[a-z][0-9]", run[0][:300]):
            continue
        for start, end in _pieces(text, run):
            if text[start] in b"+-" and text[start - 1 : start] in b"\n ":  # The sign of a diff
                start += 1
            value, before = text[start:end], text[max(0, start - _NEAR) : start]
            if _looks_random(value[:300]) and not _is_explained(value, before, text[end : end + 6]):
                is_named = _is_named(before + b" " + text[end : end + _NEAR // 2].partition(b"\n")[0])
                is_alone = before.endswith(b"\n") and text[end : end + 1] in b"\r\n"
                # Git prints the start of a commit's name just above it.
                is_alone = is_alone and value[:7] not in text[max(0, start - 400) : start]
                if _is_worth_a_look(value[:300], before, is_named, is_alone):
                    yield value, is_named and _is_called_secret(value, before)


def _pieces(text: bytes, run: re.Match[bytes]) -> list[tuple[int, int]]:
    """A path or a URL is judged step by step, and Base64 whole."""
    steps = list(re.compile(rb"[^/#]++").finditer(text, *run.span()))
    is_path_like = text[run.start() - 1 : run.start()] in (b".", b":") or any(map(_is_step, steps))
    return [step.span() for step in steps] if b"/" in run[0] and is_path_like else [run.span()]


def _is_step(step: re.Match[bytes]) -> bool:
    return bool(re.fullmatch(rb"[a-z_-]{3,}+|[0-9a-f-]{12,}+", step[0]))


def _looks_random(value: bytes) -> bool:
    if len(value) < 10 or _NOTATION.search(value) or is_identifier(value):
        return False
    is_plain = is_wordy(value) or is_path(value) or is_code(value) or re.search(_TYPED_IN, value)
    parts = re.split(rb"[_/+!#-]", value)
    is_name = (
        max(map(len, parts)) < 12
        and sum(bool(re.fullmatch(rb"[A-Z]?[a-z]{2,}+|[A-Z]{4,}+", part)) for part in parts) > 1
    )
    return not (is_plain or is_name) and noise(value) >= 2 and is_generated(value, 10) and has_random_core(value)


def _is_explained(value: bytes, before: bytes, after: bytes) -> bool:
    """By its own shape, by its name, or by being that of a file."""
    label = _LABEL.search(before[-50:].rpartition(b"\n")[2])
    if label and is_harmless(label[1]):
        return True
    is_file = re.match(rb"\.[a-z]{2,5}\b|  [\w./-]", after)
    is_prefixed = re.match(rb"[a-z]{2,}+[_-]", value) and (
        is_id(value) or re.fullmatch(rb"[a-z_-]++[0-9a-f]{8,20}", value)
    )
    return bool(is_file or is_prefixed or _KNOWN.fullmatch(value) or _BEFORE_AN_ID.search(before))


def _is_named(around: bytes) -> bool:
    """A word of a secret's name, on this line or the one above. `tokens` are counted, and `keys` are a dictionary's."""
    lower = b"\n".join(around.split(b"\n")[-2:]).lower()
    words = (word for search in find_secret_words(lower, Signs(lower)) for word in search)
    return any(not lower[word.end() : word.end() + 1].isalpha() and word[0] not in (b"pass", b"auth") for word in words)


def _is_called_secret(value: bytes, before: bytes) -> bool:
    label = _LABEL.search(before[-50:].rpartition(b"\n")[2])
    name = label and as_secret_name(label[1])
    return bool(name and name.sure and len(value) >= 16 and not is_id(value))


def _is_worth_a_look(value: bytes, before: bytes, is_named: bool, is_alone: bool) -> bool:
    """Hashes and UUIDs are everywhere, so they count only where they stand as a key would."""
    is_variable = bool(re.search(rb"""\b[A-Z][A-Z0-9_]{2,}+ ?[=:] *["']?\Z""", before))
    is_hex = re.fullmatch(rb"(?:0x)?[0-9a-fA-F]++", value)
    ends_url = re.search(rb"://(?!localhost|127\.|\S*git)\S*/\Z", before)
    if is_id(value) or (is_hex and len(value.removeprefix(b"0x")) in _HASH_LENGTHS):
        is_given = is_named and re.search(rb"""(?:[=:|]| is|echo|key|token|secret)[\s"'`]*+\Z""", before)
        return bool(is_variable or is_given or ((is_alone or ends_url) and not re.search(_OF_HASHES, before)))
    is_suspect = bool(is_named or is_variable or ends_url)
    if is_hex:
        return len(value) >= (16 if is_suspect else 28)
    if value in (value.lower(), value.upper()):
        return len(max(re.split(rb"[_-]", value), key=len)) >= (12 if is_suspect else 20)
    if len(value) < 12:
        return is_named or is_variable
    return is_suspect or is_alone or noise(value) >= 3 or (noise(value) == 2 and not value.isalpha())

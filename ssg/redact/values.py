"""Telling a secret from the code, words and placeholders that stand where one could."""

import re

# Words of which stand-in values are made, as in `test-password` or `mysecretkey`.
_STOCK_WORDS = (
    b"password passwd passphrase pass pwd pw secret token key api access refresh auth bearer oauth jwt session client "
    b"app db user username name admin root guest postgres mysql redis test testing my the some a new old wrong "
    b"invalid valid bad fake mock dev local default super value string str text none null nil undefined true false "
    b"required optional hidden empty unset not set no yes foo bar baz abc xyz xxx change me include omit"
)
_STOCK = re.compile(rb"(?:%b|[_. -])++" % b"|".join(sorted(_STOCK_WORDS.split(), key=len, reverse=True)))
_STAND_IN = re.compile(
    rb"""^\$[A-Za-z_]+$ | ^\$[A-Z_][A-Z0-9_]{2,}\b | \$[{(] | \{\{ | \{[\w.\[\]'"()]*\} | ^%\(?\w*\)?[%sdvq]$
    | <[\w -]+> | ^[<\[(].*[>\])]$ | \.\.\. | \xe2\x80[\xa6\xa2] | \*\*\* | [xX]{5} | ^(.)\1*$ | \[redacted:
    | EXAMPLE | ^(?i:your)[A-Za-z]+$ | ^(?:env|op|vault|secretsmanager|arn|ssm): """,
    re.VERBOSE,
)
_PRETEND = re.compile(rb"your|example|placeholder|changeme|dummy|redacted|fake|mock|sample|here|todo|x{3,4}")
_PATH = re.compile(rb"(?:~|\.{1,2})?/[\w.@-]+(?:/[\w.@-]+)*/?|[\w.@-]+(?:/[\w.@-]+)+/?")
_WORD = re.compile(rb"[A-Z]?[a-z]{3,}|[A-Z]{4,}(?![a-z])")
_UNSPEAKABLE = re.compile(rb"(?i)^[^aeiouy]+$|[^aeiouy]{5}|q[^ul]|[jvx][^aeiouyptcm]")


def is_stand_in(value: bytes) -> bool:
    """A placeholder, a reference to a variable, or a stock word such as `password`."""
    if _STAND_IN.search(value[:500]) or _STOCK.fullmatch(value.lower()):
        return True
    parts = re.split(rb"[\W_]+", value[:500].lower())
    return any(map(_PRETEND.fullmatch, parts)) and all(len(part) < 12 or part.isalpha() for part in parts)


def is_wordy(value: bytes) -> bool:
    """Made mostly of words, as names and paths are."""
    lengths = [len(word) for word in _WORD.findall(value) if not _UNSPEAKABLE.search(word)]
    share = 0.6 if re.search(rb"[_./-]", value) and not re.search(rb"[0-9][A-Za-z]", value) else 0.75
    return sum(lengths) >= max(share * len(re.sub(rb"[\W_]", b"", value)), 4 * len(lengths))


def is_path(value: bytes) -> bool:
    return bool(_PATH.fullmatch(value)) and is_wordy(value)


def is_random(value: bytes, shortest: int) -> bool:
    """Could have come from a generator of keys."""
    if len(value) < shortest or re.search(rb"\s|://", value) or is_stand_in(value) or is_wordy(value):
        return False
    has_digit = re.search(rb"[0-9]", value)
    return bool(has_digit and (len(value) >= 16 or not value.isdigit())) or bool(
        len(value) >= 12 and value not in (value.lower(), value.upper())
    )

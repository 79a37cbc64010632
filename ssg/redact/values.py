"""Telling a secret from the code, words and placeholders that stand where one could."""

import re

# Words that say something about a value, and are none: `password: str`, `TOKEN=unset`.
_NO_VALUES = (
    b"value string str text bytes bool boolean number object any none null nil undefined true false yes no on off "
    b"required optional hidden masked empty unset not set enabled disabled missing present include omit change me"
)
# Words of which stand-in values are made, as in `test-password` or `mysecretkey`.
_STOCK_WORDS = (
    b"password passwd passphrase pass pwd pw secret token key api access refresh auth bearer oauth jwt session client "
    b"app db user username name admin root guest postgres mysql redis test testing my the some a new old wrong "
    b"invalid valid bad fake mock dev local default super foo bar baz abc xyz xxx"
)


def _made_of(words: bytes) -> re.Pattern[bytes]:
    return re.compile(rb"(?:%b|[_. -])++" % b"|".join(sorted(words.split(), key=len, reverse=True)))


_NO_VALUE = _made_of(_NO_VALUES)
_STOCK = _made_of(_NO_VALUES + b" " + _STOCK_WORDS)
_REFERENCE = re.compile(
    rb"""^\$(?:[a-z_]++|[A-Z_][A-Z0-9_]++|[a-z]++(?:[A-Z][a-z]++)++[0-9]?)(?:$|[/:.]) | ^\$\{[\w{] | ^\$\([a-z<]
    | ^\{\{[ .a-z] | ^%\(?\w*\)?[%sdvq]$ | ^(?:env|op|vault|secretsmanager|arn|ssm): | ^(.)\1*$
    | ^(?:[%@]|__)[A-Z][A-Z_]*[A-Z](?:[%@]|__)$ | \[redacted: | EXAMPLE | [xX]{5} | ^(?i:your)[A-Za-z]+$""",
    re.VERBOSE,
)
# A generated password may hold any of these by chance.
_TEMPLATE = re.compile(
    rb"""\$[{(] | \{\{ | \{[\w.\[\]'"()]*\} | <[\w -]+> | ^[<\[(].*[>\])]$ | \.\.\. | \xe2\x80[\xa6\xa2] | \*\*\*""",
    re.VERBOSE,
)
_PRETEND = re.compile(rb"your|example|placeholder|changeme|dummy|redacted|fake|mock|sample|here|todo|x{3,4}")
_PATH = re.compile(rb"(?:~|\.{1,2})?/[\w.@-]++(?:/[\w.@-]++)*+/?|[\w.@-]++(?:/[\w.@-]++)++/?")
_WORD = re.compile(rb"[A-Z]?[a-z]{3,}|[A-Z]{4,}(?![a-z])")
_UNSPEAKABLE = re.compile(rb"(?i)^[^aeiouy]+$|[^aeiouy]{5}|q[^ul]|[jvx][^aeiouyptcm]")
_NOISE = re.compile(
    rb"""[0-9](?=[A-Za-z]) | [a-z](?=[A-Z](?![a-z]{2}|[A-Z]{2})) | [A-Z](?=[A-Z][a-z](?![a-z]))
    | (?<=.)[@#%^~] | (?<=\w)[!$?&*|+;](?![{.]) | [)\]}](?=[A-Za-z0-9])""",
    re.VERBOSE,
)
# Words of the trade, whose digits make no secret of them.
_TERM = re.compile(
    rb"(?i)(?:varchar|base|sha-?|utf-?|u?int|aes-?|rsa-?|oauth|md|pbkdf|argon)[0-9]{1,4}(?:id|le|be)?|(?:ed|x)25519|b64"
)
_EXPRESSION = re.compile(
    rb"[&*!@:-]{0,2}[A-Za-z_$]\w*+(?:[(\[<{]|(?:\??\.|->|::)[A-Za-z_])|[(\[{|>~]|/[\w.-]*+(?:$|/[a-z.])|/\W|\.\w|!?[0-9]++[,;)}]"
)


def noise(value: bytes) -> int:
    """How many places in `value` are as they seldom are in a name or in code: `7x`, `aB3`, `a#`."""
    return len(_NOISE.findall(value))


def without_terms(value: bytes) -> bytes:
    """`value` with a plain word for each term such as `sha256`."""
    return _TERM.sub(b"term", value)


def is_placeholder(value: bytes) -> bool:
    """A reference to a variable, a gap to fill in, or a word such as `none`."""
    value = value[:500]
    if _REFERENCE.search(value) or _NO_VALUE.fullmatch(value.lower()):
        return True
    if _TEMPLATE.search(value) and noise(value) < 3:
        return True
    parts = re.split(rb"[\W_]+", value.lower())
    return any(map(_PRETEND.fullmatch, parts)) and all(len(part) < 12 or part.isalpha() for part in parts)


def is_stand_in(value: bytes) -> bool:
    """A placeholder, or what examples and tests use, such as `my-secret`."""
    return bool(_STOCK.fullmatch(value.lower())) or is_placeholder(value)


def is_stock_word(value: bytes) -> bool:
    return value.lower() in _STOCK_WORDS.split()


def is_wordy(value: bytes) -> bool:
    """Made mostly of words, as names and paths are."""
    lengths = [len(word) for word in _WORD.findall(value) if not _UNSPEAKABLE.search(word)]
    share = 0.6 if re.search(rb"[_./-]", value) and not re.search(rb"[0-9][A-Za-z]", value) else 0.75
    return sum(lengths) >= max(share * len(re.sub(rb"[\W_]", b"", value)), 4 * len(lengths))


def is_path(value: bytes) -> bool:
    return bool(_PATH.fullmatch(value)) and is_wordy(value) and noise(value) < 3


def is_code(value: bytes) -> bool:
    """Starts as an expression does, and is not too jumbled to be one."""
    return bool(_EXPRESSION.match(value)) and noise(without_terms(value)) < 2 + len(value) // 24 + is_wordy(value)


def is_random(value: bytes, shortest: int) -> bool:
    """Could have come from a generator of keys."""
    if len(value) < shortest or re.search(rb"\s|://", value) or is_stand_in(value) or is_wordy(value):
        return False
    has_digit = re.search(rb"[0-9]", value)
    return bool(has_digit and (len(value) >= 16 or not value.isdigit())) or bool(
        len(value) >= 12 and value not in (value.lower(), value.upper())
    )

"""Telling a secret from the code, words and placeholders that stand where one could."""

import re
from base64 import b64decode
from contextlib import suppress
from functools import lru_cache

# Words that say something about a value, and are none: `password: str`, `TOKEN=unset`.
_NO_VALUES = (
    b"value string str text bytes bool boolean number object any none null nil undefined true false yes no on off "
    b"required optional hidden masked empty unset not set enabled disabled missing present include omit change me "
    b"latest"
)
# Words of which stand-in values are made, as in `test-password` or `mysecretkey`.
_STOCK_WORDS = (
    b"password passwd passphrase pass pwd pw secret token key api access refresh auth bearer oauth jwt session client "
    b"app db user username name admin root guest postgres mysql redis test testing my the some a new old wrong "
    b"invalid valid bad fake mock dev local default super foo bar baz abc xyz xxx"
)
# What a translation file has under `password`, `secret`, `token` and `key`.
_TRANSLATED = (
    "kennwort passwort wachtwoord contraseña contrasenya contrasinal clave senha palavra-passe lösenord losenord "
    "passord adgangskode kodeord salasana parool parole parola parolă slaptažodis hasło haslo heslo geslo lozinka "
    "zaporka jelszó şifre lykilorð pasahitza cyfrinair wagwoord nenosiri sandi fjalëkalimi pasvorto geheimnis geheim "
    "secreto segredo segreto hemlighet hemmelighed salaisuus jeton schlüssel sleutel chave chiave"
)
_TRANSLATIONS = frozenset(_TRANSLATED.split())
# Prose has these, and a generated phrase has not.
GRAMMAR = frozenset(b"a an the is are was be to of in on for and or not no with that this it you your has".split())
KEY_LETTERS = rb"[\w+/=.:~%-]++"
_UUID = re.compile(rb"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
# Services start the ids of their objects like this.
_ID_PREFIX = re.compile(
    rb"(?:toolu|srvtoolu|call|msg|req|resp|rs|fc|run|thread|asst|file|chatcmpl|cus|sub|pi|ch|evt|in|price|prod|acct|prj"
    rb"|dpl|team|org|user|usr|ses|prt|pk|pk_live|pk_test|sha1|sha256|sha384|sha512)[_-]"
)


def _made_of(words: bytes) -> re.Pattern[bytes]:
    return re.compile(rb"(?:%b|[]_. -])++" % b"|".join(sorted(words.split(), key=len, reverse=True)))


_NO_VALUE = _made_of(_NO_VALUES)
_STOCK = _made_of(_NO_VALUES + b" " + _STOCK_WORDS)
_REFERENCE = re.compile(
    rb"""^\$(?:[a-z_]++|[A-Z_][A-Z0-9_]++|[a-z]*+(?:[A-Z][a-z]++)++[0-9]?)(?:$|[/:.]) | ^\$\{[\w{] | ^\$\([a-z<]
    | ^\{\{[ .a-z] | ^%\(?\w*\)?[%sdvq]$ | ^(?:env|op|vault|secretsmanager|arn|ssm): | ^(.)\1*$
    | ^(?:[%@]|__)[A-Z][A-Z_]*[A-Z](?:[%@]|__)$ | \[redacted: | EXAMPLE | ^[&*][a-z]++(?:_[a-z]++)++$
    | [xX]{5} | ^(?i:your)[A-Za-z]+$ | ^0x0000 | \$(?:secret|password|token|key)\b | ^AAAA[BCE][23]
    | ^(?i: (?:sua|seu|[st]u|votre|deine?|ihre?) [_-]                              # `your-key` in other languages
            (?:api|key|token|secret|passwor|chave|clave|senha|contrase|mot.de|schl) )
            [^\d_-]{0,6}+ (?:[_-][^\d_-]{1,12}+)*+ $""",
    re.VERBOSE,
)
# A generated password may hold any of these by chance.
_TEMPLATE = re.compile(
    rb"""\$[{(] | \{\{ | \{[\w.\[\]'"()]*\} | <[\w -]+> | ^[<\[(].*[>\])]$ | \.\.\. | \xe2\x80[\xa6\xa2] | \*\*\*""",
    re.VERBOSE,
)
_PLACEHOLDER_WORD = re.compile(
    rb"your|replace|example|placeholder|changeme|dummy|redacted|fake|mock|sample|here|todo|x{3,4}"
)
_PATH = re.compile(rb"(?:~|\.{1,2})?/[\w.@-]++(?:/[\w.@-]++)*+/?|[\w.@-]++(?:/[\w.@-]++)++/?")
# What starts like this is a path, however random the rest of it is.
_ROOTED_PATH = re.compile(rb"(?:~|\.{1,2})?(?:/[A-Z]?[a-z.]{3,}+){2}/|[A-Z]:[\\/]{1,2}[A-Za-z]{3}")
_HOST = re.compile(rb"(?:[a-z_-]++@)?(?:(?:[a-z0-9-]++\.){2,}+[a-z]{2,8}|(?:[0-9]{1,3}\.){3}[0-9]{1,3})")
_OTHER_VALUE = re.compile(
    rb"""[\^~v]?[0-9]++\.[0-9]++\.[0-9]++(?:[-+]|$) | [0-9]{4}-[0-9]{2}-[0-9]{2}   # A version, a date
    | GHSA- | (?:[\w.]{1,16}+-){3,}+[0-9a-f]{32,}+$                               # An advisory, a cache's key
    | [a-z_]{2,20}+=[^=] | =*+![01][&|,;)]                                        # The next setting, a comparison
    | \(?[\w-]++/[A-Z]++_[A-Z_]++\)?$                                             # Where a secret is kept
    """,
    re.VERBOSE,
)
_IDENTIFIER = re.compile(
    rb"(?:[a-z]\.)?(?:[A-Z]?[a-z]{2,}+|To|O[nfr]|I[dns]|By|A[st]|Up|[A-Z]{2,6}(?![a-z])|[Vv]?[0-9]{1,3}+|[_.|-])++"
)
_NAMED_HASH = rb"(?:[A-Za-z][a-zOS]*+[0-9]{0,4}+[_.-])++[0-9a-f]{16,}+"
_WORD = re.compile(rb"[A-Z]?[a-z]{3,}|[A-Z]{4,}(?![a-z])")
# Its acronyms, as in `OpenSSLDSAKeyType`, are no words, but no generator spells these out.
_NAME_IN_CODE = re.compile(
    rb"(?=.*(?:Key|Token|Secret|Pass(?:word|phrase))(?![a-z]))[A-Za-z_/.]++(?:[0-9][A-Za-z_/.]++)?"
)
_UNPRONOUNCEABLE = re.compile(rb"(?i)^[^aeiouy]+$|[^aeiouy]{5}|q[^ul]|[jvx][^aeiouyptcm]")
_NOISE = re.compile(
    rb"""[0-9](?=[A-Za-z]) | [a-z](?=[A-Z](?![a-z]{2}|[A-Z]{2})) | [A-Z](?=[A-Z][a-z](?![a-z]))
    | (?<=.)[@#%^~] | (?<=\w)[!$?&*|+;](?![{.]) | [)\]}](?=[A-Za-z0-9])""",
    re.VERBOSE,
)
# Words of the trade, whose digits make no secret of them.
_TERM = re.compile(
    rb"(?i)(?:varchar|base|sha-?|utf-?|u?int|aes-?|rsa-?|oauth|md|pbkdf|argon)[0-9]{1,4}(?:id|le|be)?|(?:ed|x)(?:25519|448)|b64"
    rb"|^v[0-9](?=[a-z]{4,}$)"
)
_EXPRESSION = re.compile(
    rb"[&*!@:-]{0,2}[A-Za-z_$]\w*+(?:[(\[<{]|(?:\??\.|->|::)[A-Za-z_])|(?:null|true|false)[,;)}]"
    rb"|[(\[{|>~]|/[\w.-]*+(?:$|/[a-z.])|/\W|\.\w|!?[0-9]++[,;)}]"
)


# The tests below call one another, so each value comes to the cached ones many times in a row.
@lru_cache(maxsize=16)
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
    parts = re.split(rb"[\W_]+", value.lower()) if _PLACEHOLDER_WORD.search(value.lower()) else []
    return any(map(_PLACEHOLDER_WORD.fullmatch, parts)) and all(len(part) < 12 or part.isalpha() for part in parts)


@lru_cache(maxsize=16)
def is_stand_in(value: bytes) -> bool:
    """A placeholder, or what examples and tests use, such as `my-secret`."""
    return bool(_STOCK.fullmatch(value.lower())) or is_placeholder(value)


def is_stock_word(value: bytes) -> bool:
    return len(value) < 12 and value.lower() in _STOCK_WORDS.split()


@lru_cache(maxsize=16)
def is_wordy(value: bytes) -> bool:
    """Made mostly of words, as names and paths are."""
    if len(value) < 50 and _NAME_IN_CODE.fullmatch(value) and noise(value) < 3:
        return True
    lengths = _word_lengths(value)
    share = 0.6 if re.search(rb"[_./-]", value) and not re.search(rb"[0-9][A-Za-z]", value) else 0.75
    return sum(lengths) >= max(share * len(re.sub(rb"[\W_]", b"", value)), 4 * len(lengths))


def is_path(value: bytes) -> bool:
    return bool(_ROOTED_PATH.match(value) or (_PATH.fullmatch(value) and is_wordy(value) and noise(value) < 3))


def is_identifier(value: bytes) -> bool:
    """Words and short numbers, joined as code joins them: `fetchToStoreV1`, `assert_eq`."""
    is_joined = _IDENTIFIER.fullmatch(value) and re.search(rb"[a-z0-9][A-Z]|\w[_.|]\w", value)
    return bool(is_joined) and sum(_word_lengths(value)) * 2 > len(value)


def _word_lengths(value: bytes) -> list[int]:
    return [len(word) for word in _WORD.findall(value) if not _UNPRONOUNCEABLE.search(word)]


@lru_cache(maxsize=16)
def is_ordinary(value: bytes) -> bool:
    """Code, a path, a host or a version. People put numbers in passwords, so a name with one does not count."""
    if value.isalnum() and noise(value) > 2:  # A quick way past most keys.
        return False
    name = re.sub(rb"(?:[+-][0-9]|(?<=[a-z])!)$", b"", value)
    is_name = is_identifier(name) and not re.search(rb"(?<![Vv])[0-9]", without_terms(name))
    is_list = re.fullmatch(rb"[^|/]*+(?:[|/][A-Za-z_.*\\(-]{3,}+){2,}+[^|/]*+", value) and noise(
        value
    ) < 2 + value.count(b"|")
    return bool(is_name or is_list or is_path(value) or _HOST.fullmatch(value) or _OTHER_VALUE.match(value))


def is_code(value: bytes) -> bool:
    """Starts as an expression does, and is not too jumbled to be one."""
    if not _EXPRESSION.match(value):
        return False
    allowed = 3 if is_wordy(value) else 2
    return noise(without_terms(value)) < allowed + len(value) // 24


def is_random(value: bytes, shortest: int) -> bool:
    """Could have come from a generator of keys."""
    if (
        len(value) < shortest
        or re.search(rb"\s|://|^[0-9]++\.[0-9.]++$", value)
        or is_stand_in(value)
        or is_wordy(value)
    ):
        return False
    has_digit = re.search(rb"[0-9]", value)
    return bool(has_digit and (len(value) >= 16 or not value.isdigit())) or bool(
        len(value) >= 12 and value not in (value.lower(), value.upper())
    )


def is_notation(value: bytes) -> bool:
    """A URL, a pattern, a constant's name, a flag, a dotted number, the code between two strings, or only signs."""
    return bool(
        re.search(
            rb"://|a-z|\(\?[:=!]|required\||^\+\w++[.\[(].*[;{]"
            rb"|^(?:@?[A-Z]++[0-9]?(?:_[A-Z0-9]++)++\?*+|[\W_]++|--?[a-z-]++(?:=.*)?|string\?|[\^~]?[0-9]++(?:\.[0-9]++){2,})$",
            value,
        )
    )


def is_literal_secret(value: bytes) -> bool:
    """Of a value that cannot be a variable: whether it is more than a name or a label."""
    if is_notation(value):
        return False
    if b" " in value:
        return bool(re.fullmatch(rb"[a-z0-9]\S*+(?: \S++){1,9}", value)) and not re.search(rb"(?i)pass|[,:;=+]", value)
    return bool(re.search(rb"[0-9]", value)) or not re.search(
        rb"(?i:_pass|pass(?:word)?_|_pw)|[a-z]{6}Password$", value
    )


def is_jumble(value: bytes) -> bool:
    """Of a value that could be a variable or a type: whether it has the digits or signs of a password."""
    if len(value) < 6 or re.fullmatch(rb"[a-z_]*(?:password|pwd?|_[a-z]+)[0-9]|[a-z]+(?:8|16|32|64)", value):
        return False
    is_marked = re.search(rb"[0-9]|\w[!@#$%^*]", value) and not _NAME_IN_CODE.fullmatch(value)
    return bool(is_marked) and b" " not in value and is_literal_secret(value)


@lru_cache(maxsize=16)
def is_generated(value: bytes, shortest: int) -> bool:
    """Random, and unlike any name in camel case."""
    if len(value) < shortest or re.search(rb"\s|://", value) or is_stand_in(value):
        return False
    if noise(value) > 2 and len(value) >= 12 and value.isalnum():
        return True
    if is_wordy(value):
        return noise(value) > 2
    is_camel_case = re.search(rb"[a-z]{4}[A-Z][a-z]", value) and not re.search(rb"[0-9]", value) and noise(value) < 2
    return is_random(value, shortest) and not is_camel_case


def has_random_core(value: bytes) -> bool:
    """Of a random value: whether it is more than a long name, or one with a random end as `web-7d4b9-x7k2p` is."""
    if not re.search(rb"[0-9]", value) and len(re.findall(rb"[A-Z][a-z]{3}", value)) > max(1, len(value) // 12):
        return False
    if _UUID.search(value) or (noise(value) >= 2 and not value.islower()) or re.search(rb"[!#%^&*+]", value):
        return True
    return any(len(run) >= min(12, len(value)) and not is_wordy(run) for run in re.split(rb"[_./:=-]", value))


def is_mixed(value: bytes) -> bool:
    """Random, and in letters of both cases, which hashes and most ids are not."""
    value = value[:300]
    if len(value) < 16 or value in (value.lower(), value.upper()) or re.search(rb"^0x|[,;(\[|]", value):
        return False
    is_named = is_wordy(value) or is_id(value) or is_code(value) or re.fullmatch(_NAMED_HASH, value)
    return not is_named and noise(value) >= 3 and is_generated(value, 16) and has_random_core(value)


def decoded(value: bytes) -> bytes:
    """What `value` says, if it is one printable word in Base64."""
    with suppress(ValueError):
        if re.fullmatch(rb"[!-~]{8,}+", text := b64decode(value, validate=True).rstrip(b"\n")):
            return text
    return b""


def is_id(value: bytes) -> bool:
    """A UUID, or an id by its prefix."""
    return bool(_UUID.search(value) or _ID_PREFIX.match(value))


def is_phrase(value: bytes) -> bool:
    """Several words that make no sentence."""
    return bool(re.fullmatch(rb"[a-z]++(?: [a-z]++){2,23}", value)) and GRAMMAR.isdisjoint(value.split())


def is_plain_word(value: bytes) -> bool:
    """A word or a short name, which may well stand elsewhere with its own meaning: `airflow`, `shop_dev`."""
    is_short = re.fullmatch(rb"[A-Za-z]{2,14}+(?:[_ .-][A-Za-z]{2,14}+)?", value)
    return bool(is_short) and noise(value) == 0 and (len(value) <= 8 or is_wordy(value))


def is_translation(value: bytes) -> bool:
    """`Password` in another language, or only words in another script."""
    text = value.decode(errors="replace").casefold().rstrip(":*. ")
    words = re.split(r"[ -]", text)
    is_foreign = bool(text) and not re.search(r"[!-,.-\u024f]", text)
    return is_foreign or text in _TRANSLATIONS or (len(words) <= 3 and not _TRANSLATIONS.isdisjoint(words))

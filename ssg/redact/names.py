"""Whether a name says that its value is a secret: that of a variable, a column, a file, a tool or a label."""

import re
from collections.abc import Iterable
from functools import lru_cache
from operator import attrgetter
from typing import NamedTuple

from ssg.redact.signs import RarePattern, Signs
from ssg.redact.values import (
    KEY_LETTERS,
    has_random_core,
    is_code,
    is_generated,
    is_jumble,
    is_literal_secret,
    is_mixed,
    is_path,
    is_stand_in,
    is_translation,
    noise,
    without_terms,
)

# The words of a secret's name. One pattern for each first letter, as `re` finds a literal start much sooner than a
# choice of them.
_SEARCHES = [
    re.compile(word)
    for word in (
        rb"p(?:ass(?!e[ds]|ing)(?:word|wd|phrase|code)?|wd?|sk|(?:at|in)(?![a-z])|epper|hrase)",
        rb"s(?:e(?:cret|ed|nsitive|curestring|ssion(?==))|alt)",
        b"token(?!iz)",
        b"key(?!word|board|frame|down)",
        b"cred(?:entials?|s)",
        b"auth(?!or|entic)",
    )
]
RARE_WORDS = {
    word: RarePattern(word) for word in b"mnemonic hmac bearer jwt license_code licence_code access_code".split()
}
RARE_WORDS |= {word: RarePattern(word + rb"\b") for word in (b"_cookie", b"_sk")}
# These count at the end of a word too, as in `PGPASSWORD`.
_ENDINGS = {
    "password": re.compile(rb"(?:password|passwd|passphrase|passcode|requirepass|storepass|masterauth)s?$"),
    "secret": re.compile(rb"(?:secret|credential)s?$"),
    "token": re.compile(rb"token$"),
    "api-key": re.compile(rb"(?:api|access|secret|private|priv|master|licen[sc]e|auth)keys?$"),
}
_WORDS = {
    **dict.fromkeys(b"creds hmac pepper mnemonic totp jwt".split(), "secret"),
    **dict.fromkeys(b"pat bearer".split(), "token"),
    b"psk": "password",
}
# These say little alone. They do in a variable's name, or after one of `_QUALIFIERS`.
_VAGUE = {
    **dict.fromkeys(b"key keys".split(), "api-key"),
    **dict.fromkeys(b"pass pw pwd pin".split(), "password"),
    **dict.fromkeys(b"auth salt seed session cookie sensitive phrase".split(), "secret"),
}
_QUALIFIERS = frozenset(
    b"api access secret private auth signing encryption master license licence client app account service subscription "
    b"shared session admin role deploy consumer hmac aes jwt unseal recovery write root db vault wallet otp totp mfa "
    b"seed backup webhook stream integration ingest secure".split()
)
# Before a secret word such as `token`: it is another kind of token or key, or no secret.
_OTHER_KINDS = frozenset(
    b"page next continuation sync cursor pub public publishable cache max min num total has is idempotency partition "
    b"sort foreign object row host site gpg random render first second last multi single design cancel "
    b"cancellation csrf xsrf socket".split()
)
# After it, or at the end of any name: the value is something about a secret, or is known to be none.
_ABOUT = frozenset(
    b"id ids uid uuid guid arn sid ref name names user username login owner label title url uri urls endpoint "
    b"host hostname domain address addr port region path file filename dir folder bucket type kind format "
    b"version versions length len size count limit usage ttl expiry expires expiration timeout lifetime date "
    b"time at created updated header field param prefix suffix pattern regex policy algorithm alg method mode "
    b"provider issuer audience scope hash hashed hasher digest checksum shasum sum h sha md fingerprint "
    b"thumbprint etag integrity commit revision rev branch tag build image request trace accessor public pub "
    b"publishable cert certificate crt hint error message description status class store manager contract mint "
    b"program index example sample template identifier project tenant boundary".split()
)
SOURCE_FILE = re.compile(
    rb"\.(?:py[ic]?|[cm]?[jt]sx?|go|rs|rb|java|kt|cs|[ch](?:pp)?|php|swift|exs?|sh|md|rst|html|css|vue|svg|png|sql|tf"
    rb"|lock|map)$"
)
# The start of a path, a pattern, a colour, or a public key.
_NO_SECRET = rb"[a-z]{3,}+/[a-z]{3,}+/|\(\?[:=!]|#[0-9a-f]{6,8}+(?!\w)|.*a-z|AAAA[BCE]"
_SAME_AS_SECRET = re.compile(rb"SecureString|(?<=[A-Z]_)SK$|(?i:(?:licen[sc]e|access)_code|secret[_ -]?id$)|^tokens$")
_PIECE = re.compile(rb"[A-Z]?[a-z]++|[A-Z]++(?![a-z])|[A-Z]+(?=[A-Z][a-z])")


class SecretName(NamedTuple):
    """What a name such as `DB_PASSWORD` says of its value."""

    kind: str
    sure: bool
    """False of a name such as `key`, which ids and hashes also go by."""

    def fits(self, value: bytes) -> bool:
        """Whether `value` is the secret, where it could also be a word, a name or code."""
        value = value[:300]
        if len(value) < 7 or (value.rstrip(b"!").isalpha() and len(value) < 12):
            return False
        if is_stand_in(value) or is_path(value) or re.match(_NO_SECRET, value):
            return False
        if noise(value) < 2 and as_secret_name(value):  # Another name, in a list of them.
            return False
        if self.kind in ("token", "api-key") and not re.fullmatch(KEY_LETTERS, value) and noise(value) < 6:
            return False
        if not self.sure:
            return is_mixed(value)
        value = without_terms(value)
        if self.kind == "password" and is_jumble(value) and re.fullmatch(rb"[A-Za-z]++[\w!@#$%^&*+]*+", value):
            return not re.search(rb"_[a-z]{3}", value)
        return is_generated(value, 10 if self.kind == "password" else 12) and has_random_core(value)

    def fits_as_literal(self, value: bytes) -> bool:
        """Like `fits`, but where only a value can stand, so that a password may be a plain word."""
        if self != ("password", True) or len(value) < 6 or b" " in value:
            return self.fits(value)
        is_other = is_stand_in(value) or is_path(value) or is_code(value) or is_translation(value)
        return self.fits(value) or (is_literal_secret(value) and not is_other)


def find_secret_words(lower: bytes, signs: Signs) -> list[list[re.Match[bytes]]]:
    """Where words such as `password` and `key` stand in a text in lower case: one list for each search."""
    rare = (signs.matches(word, lower) for word in RARE_WORDS.values())
    return [*(list(pattern.finditer(lower)) for pattern in _SEARCHES), *map(list, rare)]


def words_of(name: bytes) -> list[bytes]:
    return [piece.lower() for piece in _PIECE.findall(name)]


@lru_cache(maxsize=4096)
def as_secret_name(name: bytes) -> SecretName | None:
    """What `name` says, if it names a secret. The secret word may stand anywhere in it."""
    if SOURCE_FILE.search(name) or name.startswith((b"1Password", b"PublicKeyToken")):
        return None
    words = words_of(_SAME_AS_SECRET.sub(b"Secret", name))
    for at in reversed(range(len(words))):
        word, before = words[at], words[at - 1] if at else b""
        if kind := _kind(word) or _VAGUE.get(word):
            if before in _OTHER_KINDS or (word == b"session" and not name.isupper()):
                return None
            is_variable = len(words) > 1 and name.isupper() and b" " not in name and word not in (b"seed", b"session")
            sure = word not in _VAGUE or is_variable or before in _QUALIFIERS
            return SecretName(kind, sure) if sure else as_secret_name(b" ".join(words[:at])) or SecretName(kind, False)
        if word in _ABOUT:
            return None
    return None


def surest_secret_name(names: Iterable[bytes]) -> SecretName | None:
    """Of the `names` that name a secret, one that is `sure`, or else the first."""
    return max(filter(None, (as_secret_name(name[-100:]) for name in names)), key=attrgetter("sure"), default=None)


def ends_in_secret_word(name: bytes) -> bool:
    """Whether the secret word comes last. `TOKEN_BUDGET` may hold a plain value that is no secret."""
    return any(map(as_secret_name, words_of(name)[-1:]))


def is_harmless(name: bytes) -> bool:
    """Whether `name` says that its value is no secret, as `request_id` and `PUBLIC_KEY` do."""
    words = words_of(name)
    return bool(words) and (
        words[-1] in _ABOUT
        or bool(SOURCE_FILE.search(name))
        or not {b"public", b"publishable", b"pub"}.isdisjoint(words)
    )


@lru_cache(maxsize=4096)
def _kind(word: bytes) -> str:
    endings = (kind for kind, ending in _ENDINGS.items() if ending.search(word))
    return _WORDS.get(word) or next(endings, "")

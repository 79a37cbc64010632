"""Secrets known by the name in front of them: `PASSWORD=…`, `"api_key": "…"`, `--token …`."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ssg.redact.readings import Hit
from ssg.redact.values import is_path, is_random, is_stand_in, is_wordy

# A longer value is judged by its start, and no name is looked for inside it.
_JUDGED = 300

_AFTER_NAME = rb"""
    (?: [_-]? (?: [0-9]{1,2}|prod|production|dev|staging|test|live|base|value|old|new|confirmation ) )?
    (?P<sign>
        (?: \\?["'`]\]? | \*\* )?
        (?: :[ ]?&?[a-z]{3,9}[ ]= | [ \t]{0,40}+ (?: := | => | ={1,3} | :(?!:)(?:\*\*(?=[ ]))? ) ) [ \t]{0,40}+
      | >(?=[^<\s]{1,200}+</)                       # <password>
      | ["'],[ ]?(?=["'])                           # setenv("PASSWORD", "
      | ["']?\r?\n[ \t+-]{0,40}+value:[ ]           # Kubernetes
      | [ \t](?:is:?[ ])?                           # a flag, or prose
    ) (?=[^\s=])"""
# One pattern for each word, as `re` finds a literal start much sooner than a choice of them.
_WORDS = (rb"pass(?:word|wd|phrase|code)?", rb"pwd", rb"secret", rb"token", rb"key", rb"credentials?", rb"auth")
_NAMES = [re.compile(word + _AFTER_NAME, re.VERBOSE) for word in _WORDS]
_NAME_BYTES = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-"
_KEY_PREFIX = re.compile(
    rb"(?i)(?:api|access|secret|private|auth|signing|encryption|master|licen[sc]e|client|app|account|service"
    rb"|subscription|shared|session|admin|role|deploy|consumer|hmac|aes|jwt)[_.-]?$"
)
_HARMLESS_PREFIX = re.compile(rb"(?i)(?:page|next|continuation|sync|cursor|pub|public|publishable|cache)[_.-]?$")

_QUOTED = re.compile(rb"""[bfru]?(?:"((?:[^"\\\n]|\\.)++)"|'((?:[^'\\\n]|\\.)++)'|`([^`\n]++)`|\\"([^"\\\n]++)\\")""")
_BARE = re.compile(rb"""["']?((?:[^\s"'`\\,;&<\xe2\xe3\xef]++|[,;&](?![\w.-]{1,40}=|[\s"']))++)""")
_CODE = re.compile(rb"[&*!@:-]{0,2}[A-Za-z_$][\w$]*+(?:[(\[<{]|(?:\??\.|->|::)[A-Za-z_])|[(\[{/|>~]|\.\w")
_DIGIT = re.compile(rb"[0-9]")


class _Place(NamedTuple):
    """Where a value stands."""

    before: bytes
    """The text up to the name."""
    prefix: bytes
    """The name up to its telling word: `DB_` of `DB_PASSWORD`."""
    word: bytes
    sign: bytes
    quoted: bool
    ends_line: bool

    @property
    def is_flag(self) -> bool:
        return self.prefix.startswith(b"--")

    @property
    def in_prose(self) -> bool:
        return self.sign.strip() in (b"", b"is", b"is:") and not self.is_flag and not self.before.endswith(b"ENV ")

    @property
    def in_list(self) -> bool:
        return b"," in self.sign

    @property
    def in_environment(self) -> bool:
        return (self.prefix + self.word).isupper() and self.sign in (b"=", b": ", b" ") and not self.in_prose

    @property
    def is_setting(self) -> bool:
        """A line of its own, as in YAML."""
        return self.ends_line and self.sign in (b"=", b": ") and self.before.rstrip(b" \t-+")[-1:] in (b"", b"\n")


def assignments(data: bytes, lower: bytes) -> Iterator[Hit]:
    """The start, end and kind of each such secret in `data`. `lower` is `data` in lower case."""
    for pattern in _NAMES:
        done = 0
        for name in pattern.finditer(lower):
            if name.start() < done or (name["sign"] == b" " and _is_plain_prose(lower, name)):
                continue
            if not (match := _QUOTED.match(data, name.end()) or _BARE.match(data, name.end())):
                continue
            start, end = match.span(match.lastindex or 1)
            lead = data[max(0, name.start() - 60) : name.start()]
            before = lead.rstrip(_NAME_BYTES)
            word = data[name.start() : name.start("sign")]
            place = _Place(before, lead[len(before) :], word, name["sign"], match.re is _QUOTED, data[end] in b"\r\n")
            value = data[start:end]
            if len(value) > _JUDGED:
                done = end
            if not place.quoted:
                if _is_code(value[:_JUDGED]):
                    continue
                value = value.rstrip(b",;" if place.in_environment else b".,;:)]}")
            if kind := _kind(value[:_JUDGED], place):
                done = end
                yield start, start + len(value), kind


def _is_plain_prose(lower: bytes, name: re.Match[bytes]) -> bool:
    """A quick way past the commonest match, such as `the token was`."""
    return lower[name.start() - 1] not in b"-_" and not name[0].startswith(b"passw")


def _kind(value: bytes, place: _Place) -> str:
    """The kind of secret that `value` is here, if it is one."""
    if len(value) < 4 or is_stand_in(value) or is_path(value) or _HARMLESS_PREFIX.search(place.prefix):
        return ""
    word = place.word.lower()
    ends_name = place.prefix.endswith((b"_", b"-")) or place.word == b"Pwd"
    if word.startswith((b"passw", b"passp", b"passc")) or (word[:1] == b"p" and ends_name and not place.in_prose):
        return "password" * _is_password(value, place)
    if word.startswith(b"key") and not _KEY_PREFIX.search(place.prefix):
        is_named = (place.word.isupper() and ends_name) or (not place.prefix and place.before.endswith((b"?", b"&")))
        found = is_named and is_random(value, 20)
    elif word.startswith((b"p", b"auth", b"cred")) or place.in_list or place.in_prose:
        found = (place.quoted or place.in_environment or not word.startswith(b"p")) and _is_generated(value, 16)
    elif place.quoted or place.in_environment:
        # People make up their own secrets, so here words will do.
        takes_words = place.in_environment or word.startswith(b"secret") or (value.isalnum() and not value.isalpha())
        is_made_up = takes_words and len(value) >= 8 and b" " not in value and _is_literal_secret(value)
        found = is_made_up or is_random(value, 8)
    else:
        found = _is_generated(value, 12)
    return ("api-key" if word.startswith(b"key") else "token" if word.startswith(b"token") else "secret") * found


def _is_password(value: bytes, place: _Place) -> bool:
    if place.in_prose and not (place.quoted and place.sign.strip()):
        return bool(re.search(rb"[A-Za-z]", value)) and _is_jumble(value) and bool(_DIGIT.search(value))
    is_literal = place.quoted or place.in_environment or place.is_flag or (place.is_setting and value.islower())
    if is_literal and not place.in_list:
        return _is_literal_secret(value)
    return _is_jumble(value) or (value.isalpha() and is_random(value, 12))


def _is_literal_secret(value: bytes) -> bool:
    """Of a value that cannot be a variable: whether it is more than a name, a label, a flag or a pattern."""
    if re.search(rb"://|a-z|^(?:[A-Z]+(?:_[A-Z0-9]+)+|[\W_]+|--?[a-z-]+(?:=.*)?|string\?)$", value):
        return False
    if b" " in value:
        return bool(re.fullmatch(rb"[a-z0-9]\S*(?: \S+){1,9}", value)) and not re.search(rb"(?i)pass|[,:;=+]", value)
    return bool(_DIGIT.search(value)) or not re.search(rb"(?i)_pass|pass(?:word)?_|_pw", value)


def _is_jumble(value: bytes) -> bool:
    """Of a value that could be a variable or a type: whether it has the digits or signs of a password."""
    if len(value) < 6 or re.fullmatch(rb"[a-z_]*(?:password|pwd?|_[a-z]+)[0-9]|[a-z]+(?:8|16|32|64)", value):
        return False
    return bool(re.search(rb"[0-9]|\w[!@#$%^*]", value)) and b" " not in value and _is_literal_secret(value)


def _is_generated(value: bytes, shortest: int) -> bool:
    """Random, and unlike any name in camel case."""
    return is_random(value, shortest) and bool(_DIGIT.search(value) or not re.search(rb"[a-z]{4}[A-Z][a-z]", value))


def _is_code(value: bytes) -> bool:
    """Starts as an expression does, and is not too jumbled to be one."""
    if not _CODE.match(value):
        return False
    if is_wordy(value) or not _DIGIT.search(value):
        return True
    if re.search(rb"[A-Za-z0-9][!@#%^&*]", value):
        return False
    head = re.split(rb"[(\[<{]", value)[0]
    if head != value:
        return bool(re.search(rb"[)\]>}:]|[(\[<{]$", value)) or b"." in head or not is_random(head, 5)
    return not any(_is_generated(part, 16 if b"_" in part else 8) for part in re.split(rb"[./]", value))

"""Secrets known by the name in front of them: `PASSWORD=…`, `"api_key": "…"`, `--token …`.

Three things decide: how clearly the name means a secret, whether the place could also hold a variable or an
ordinary word, and how the value looks. The less the first two say, the more random the value must be.
"""

import re
from collections.abc import Iterable, Iterator
from enum import IntEnum

from ssg.redact.names import RARE_WORDS
from ssg.redact.search_text import Hit
from ssg.redact.values import (
    is_code,
    is_generated,
    is_identifier,
    is_jumble,
    is_literal_secret,
    is_notation,
    is_ordinary,
    is_path,
    is_placeholder,
    is_random,
    is_stand_in,
    is_translation,
    noise,
    without_terms,
)

# A longer value is judged by its start, and no name is looked for inside it.
_JUDGED = 300

# A line break, and what may stand before the next line's text: its number, a diff's sign, indentation.
NEXT_LINE = rb"\r?\n[ ]{0,9}+(?:[0-9]{1,7}(?:\t|\xe2\x86\x92))?[+-]?[ \t]{0,40}+"
_AFTER_WORD = re.compile(
    rb"""
    (?: [ ][0-9](?=:) | [_-]? (?: [0-9]{1,2} | prod(?:uction)? | dev | staging | test | live | local | base | value
                                | string | data | b64 | base64 | old | new | confirmation
                                | admin | root | read_?only | r[ow] | replica | primary ) )?
    (?P<sign>
        (?P<field>                                                  # The name is one field, and the value the next.
            (?: ["'] | </[a-z]{3,4}> )? [, {]{0,3}+ (?:%b)?
            (?: ["']?(?:parameter)?value["']?[ ]?[:=][ ]? | default[ ]{1,20}=[ ] | <value> | <string> )
          | ["']?>(?=[^<\s]{1,200}+</) )
      | :[ ][|>][+-]?%b                                             # A YAML block
      | (?<=[a-z]):-(?=[^\s}]{1,200}+\})                            # ${PASSWORD:-
      | (?: \\?["'`]\]? | \*\* )?
        (?: :[ ]?&?[a-z]{3,9}[ ]= | [ \t]{0,40}+ (?: [:?]= | => | ={1,3} | :(?!:)(?:\*\*(?=[ ]))? ) ) [ \t]{0,40}+
      | (?P<argument> ["'],[ ]? | \( | ["']?[\])]?[ ](?:\|\||\?\?|or)[ ] ) (?=["'])
      | (?P<prose> (?:[ ]for(?:[ ][\w.@-]{1,40}+){1,3}?(?=[ ]is|:))?
                   (?: [ ](?:is|was|to|is[ ]now):?[ ] | :[ ] | [`*]{0,2}[ ]{1,40}+\|[ ] | [ \t]{1,40}+ ) )
    ) (?=[^\s=]|=[^\s=]{7})"""
    % (NEXT_LINE, NEXT_LINE),
    re.VERBOSE,
)
# These leave too much open for any rule but those of `layouts`.
_VAGUE = frozenset(b"pat pepper seed sensitive securestring session creds phrase".split())
NAME_BYTES = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-"
_SECRET_KEY = re.compile(
    rb"(?i)(?:api|access|secret|private|auth|signing|encryption|master|licen[sc]e|client|app|account|service"
    rb"|subscription|shared|session|admin|role|deploy|consumer|hmac|aes|jwt|unseal|recovery)[_. -]?$"
)
_HARMLESS = re.compile(
    rb"(?i)(?:page|next|continuation|sync|cursor|pub|public(?:key)?|publishable|cache|cancel|socket)[_. -]?$"
)
# `RESET_PASSWORD` is an action or a message, and `RENDER_PASS` no password at all.
_ABOUT_PASSWORDS = re.compile(
    rb"(?i)(?<![a-z])(?:reset|forgot|change|update|show|hide|enter|invalid|wrong|incorrect|ask|use|has"
    rb"|render|multi|single|first|second|last)[_.-]?$"
)
_SETS_VARIABLE = re.compile(rb"(?:\bENV|\bsetx|\bsetenv|\bset(?: -[a-zA-Z]{1,3})?) $")
_LINE_START = re.compile(rb"(?:\n|[0-9](?:[\t:]|\xe2\x86\x92))[ \t+-]*+$")
_ENVIRONMENT_LINE = re.compile(rb"%b[A-Z][A-Z0-9_]*+=" % NEXT_LINE)

_QUOTED = re.compile(rb"""[bfru]?(?:"((?:[^"\\\n]|\\.)++)"|'((?:[^'\\\n]|\\.)++)'|`([^`\n]++)`|\\"([^"\\\n]++)\\")""")
_BARE = re.compile(rb"""["']?((?:[^\s"'`\\,;&<\xe2\xe3\xef]++|[,;&](?![\w.-]{1,40}=|[\s"']))++)""")
_UNBROKEN = re.compile(rb"""([^\s"'`\\\xe2\xe3\xef]{8,64}+)(?!\S)""")
_MORE_WORDS = re.compile(rb"(?: \w[\w!'-]*+){1,9}+(?=\r?\n)")


class _Place(IntEnum):
    """What else could stand where the value does."""

    PROSE = 0
    """Any word: `the password is …`."""
    CODE = 1
    """A variable or a type, or some other string in a list: `password = …`."""
    LITERAL = 2
    """Only a value, though perhaps a label or one for a test: `password = "…"`."""
    ENVIRONMENT = 3
    """Only a value that is in use: `PASSWORD=…`."""


def assignments(data: bytes, lower: bytes, searches: Iterable[Iterable[re.Match[bytes]]]) -> Iterator[Hit]:
    """The start, end and kind of each such secret in `data`. `searches` hold its secret words."""
    for words in searches:
        done = 0
        for word in words:
            link = (
                word.start() >= done
                and word[0] not in _VAGUE
                and word[0] not in RARE_WORDS
                and _AFTER_WORD.match(lower, word.end())
            )
            if not link or not (value := _value(data, link.end())):
                continue
            if len(value[0]) > _JUDGED:
                done = value.end()
            elif link["prose"] and value[0].isalpha() and value[0].islower() and word[0][:1] != b"p":
                continue  # A quick way past the commonest match, such as `the token was`.
            if hit := _Assignment(data, word, link, value).secret():
                done = hit[1]
                yield hit


def _value(data: bytes, at: int) -> re.Match[bytes] | None:
    """The signs that end a value in a URL or in code may also be part of a generated one."""
    if quoted := _QUOTED.match(data, at):
        return quoted
    whole = _UNBROKEN.match(data, at)
    if whole and noise(whole[0]) > 1 and not re.search(rb"(?:[&,]|;\w)[\w.-]{1,40}=\w|</(?:[a-z]{2}|\w\w+>)", whole[0]):
        return whole
    return _BARE.match(data, at)


class _Assignment:
    """A secret word, what links it to a value, and that value."""

    def __init__(self, data: bytes, word: re.Match[bytes], link: re.Match[bytes], value: re.Match[bytes]) -> None:
        self.data, self.word, self.link, self.sign = data, word[0], link, link["sign"]
        self.lead = (b"\n" if word.start() < 60 else b"") + data[max(0, word.start() - 60) : word.start()]
        self.before = self.lead.rstrip(NAME_BYTES)
        self.prefix = self.lead[len(self.before) :]
        """The name up to its secret word: `DB_` of `DB_PASSWORD`."""
        self.written = data[word.start() : link.start("sign")]
        """The rest of the name, in its own letter case."""
        self.is_upper = (self.prefix.rpartition(b"-")[2] + self.written).isupper()
        self.quoted = value.re is _QUOTED
        self.start, self.end = value.span(value.lastindex or 1)
        self.value = data[self.start : min(self.end, self.start + _JUDGED)]
        self.after = data[self.end : self.end + 2]
        self.ends_line = self.after[:1] in b"\r\n" or self.after == b" #"

    def secret(self) -> Hit | None:
        if b"\x1b" in self.value:  # The same line is searched without its colours too.
            return None
        if not self.quoted and (is_code(self.value) or self._is_operand()) and not self._is_env_line():
            return None
        place, value, end = self._place(), self.value, self.end
        if not self.quoted and end - self.start == len(value):
            value = value.rstrip(b",;" if self.sign == b"=" and self.is_upper else b".,;:)]}")
            end = self.start + len(value)
            # Words after the value are a command, unless the lines around show that this is a file of settings.
            if self._is_env_line() and (more := _MORE_WORDS.match(self.data, end)):
                around = b"\n" + self.data[max(0, self.start - 200) : end + 100]
                end = more.end() if len(_ENVIRONMENT_LINE.findall(around)) > 1 else end
        kind = self._kind(value, place) if len(value) >= 4 and not is_path(value) else ""
        return (self.start, end, kind) if kind else None

    def _is_operand(self) -> bool:
        """As in `all_pass = pass_1 and pass_2`."""
        goes_on = self.sign == b" = " and self.data.startswith((b" and ", b" or ", b" && ", b" || "), self.end)
        is_of_its_kind = self.word == b"pass" and b"pass" in self.value.split(b"_")
        return goes_on and is_of_its_kind and is_identifier(self.value)

    def _is_env_line(self) -> bool:
        """`NAME=value` at the start of a line, and not plainly a call or a look-up."""
        starts_line = self.before.endswith((b"\n", b"\t", b"\x92", b"export "))
        is_plain_code = re.search(rb"[(\[,;)]$|\b(?:env|environ|settings|config|self|args)\b", self.value)
        return self.is_upper and self.sign == b"=" and starts_line and not is_plain_code

    def _place(self) -> _Place:
        if self.prefix.startswith(b"--") or self.prefix in (b"-store", b"-key"):
            place = self._after_flag()
        elif self.link["prose"]:
            place = self._after_space()
        elif self.link["argument"]:
            place = self._in_call()
        elif self.link["field"]:
            place = self._in_field()
        else:
            place = self._after_sign()
        return min(place, _Place.CODE) if _ABOUT_PASSWORDS.search(self.prefix) else place

    def _after_flag(self) -> _Place:
        if self.sign == b" " and self.before.endswith((b" and ", b" or ", b" the ")):
            return _Place.PROSE
        if self.sign == b" " and not re.search(rb" -[^\n]*+$", self.before):
            # With no other flag in sight this may be prose, as in `use --password instead`.
            goes_on = re.match(rb"[A-Za-z]++(?:[.,]\s| \w)", self.value + self.after)
            return _Place.PROSE if goes_on else _Place.LITERAL
        return _Place.LITERAL if self.sign in (b" ", b"=") or self.link["argument"] else _Place.PROSE

    def _after_space(self) -> _Place:
        if self.is_upper and _SETS_VARIABLE.search(self.before):
            return _Place.ENVIRONMENT
        is_netrc = re.search(rb"(?:machine \S++\s++|\n\W*+[0-9]*+\W*+)login \S++\s[\W0-9]*+$", self.before)
        is_sql = self.is_upper and self.after.startswith(b"'")
        is_said = self.quoted and self.sign.endswith((b" is ", b" is: ", b" now "))
        return _Place.LITERAL if is_netrc or is_sql or is_said else _Place.PROSE

    def _in_call(self) -> _Place:
        if self.sign == b"(":
            return _Place.LITERAL if self.prefix.lower().endswith((b"set", b"set_", b"with")) else _Place.PROSE
        is_quoted_word = self.sign.endswith(b'" or ') and self.before.endswith(b' "')  # Not `get("password") or`
        is_default = (b"," not in self.sign and not is_quoted_word) or (self.is_upper and self.before[-2:-1] == b"(")
        if is_default:
            return _Place.LITERAL
        return _Place.PROSE if self.value.isalpha() else _Place.CODE

    def _in_field(self) -> _Place:
        if self.sign in (b'">', b"'>"):
            return _Place.LITERAL if self.before[:-1].endswith(b" name=") else _Place.PROSE
        is_whole = self.quoted or self.ends_line or self.after.startswith(b"<")
        return _Place.LITERAL if is_whole and not self.before[:-1].endswith(b" type=") else _Place.CODE

    def _after_sign(self) -> _Place:
        sign, before, value = self.sign, self.before, self.value
        is_argument = before.endswith((b"(", b", ")) if self.quoted else re.fullmatch(rb"[a-z]++(?:_[a-z]++)++,", value)
        if self.is_upper and sign in (b"=", b":-") and not is_argument:
            return _Place.ENVIRONMENT
        if self.quoted:
            return _Place.LITERAL
        above = b"\n" + self.data[max(0, self.start - 400) : self.start]
        if self.ends_line and sign == b": " and self.is_upper and re.search(rb"env(?:ironment)?:\r?\n", above):
            return _Place.ENVIRONMENT
        if not self.ends_line or not _LINE_START.search(before):
            # Connection strings, queries and properties on a command line, but not the arguments of a call.
            is_listed = re.search(rb"(?:=[\w.-]*+[;& ]|[?=]|/:|--set )$", before) or self.prefix.startswith(b"-D")
            is_setting = sign == b"=" and bool(is_listed)
        elif sign == b": ":  # YAML, unless the value could be a type or a variable in camel case
            is_setting = value.islower() or (self.is_upper and not without_terms(value).isalpha())
        elif before.endswith(b" "):  # Settings files are not indented, and code is.
            is_setting = False
        else:
            in_ini = re.search(rb"[\n\t\x92]\[[\w .-]++\]\r?\n", above)
            is_setting = sign == b"=" or (sign == b" = " and bool(in_ini or (self.is_upper and b"_" not in value)))
        return _Place.LITERAL if is_setting else _Place.CODE

    def _kind(self, value: bytes, place: _Place) -> str:
        """The kind of secret that `value` is here, if it is one."""
        word = self.word
        if word == b"pwd" and re.match(rb"(?:[A-Z]:|~)?[\\/]", value):  # The working directory
            return ""
        if word == b"pwd" and place is _Place.PROSE and self.prefix.endswith(b"."):  # The method that returns it
            return ""
        if word == b"pin":
            is_pin = place is _Place.ENVIRONMENT and value.isdigit() and self.prefix[-1:] in b"_"
            return "password" if is_pin else ""
        if place < _Place.ENVIRONMENT and is_translation(value):
            return ""
        is_vague = word not in (b"secret", b"token", b"key") and word[:1] != b"p"
        if (place is _Place.PROSE or is_vague or (place is _Place.CODE and word[:1] != b"p")) and is_ordinary(value):
            return ""
        if place < _Place.LITERAL:
            value = without_terms(value)
        ends_name = self.prefix.endswith((b"_", b"-")) or (self.written.istitle() and self.prefix[-1:].islower())
        is_short_for_password = word[:1] == b"p" and (
            (ends_name and place > _Place.PROSE and not _ABOUT_PASSWORDS.search(self.prefix))
            or self.written in (b"Pwd", b"psk")
            or self.lead.endswith((b"db", b"require", b"-store", b"-key", b"-passin ", b"-passout "))
        )
        if word.startswith((b"passw", b"passp", b"passc")) or is_short_for_password:
            return "password" if _is_password(value, place) else ""
        if word in (b"token", b"key") and _HARMLESS.search(self.lead):
            return ""
        if word == b"key" and not _SECRET_KEY.search(self.lead):
            is_named = (self.is_upper and ends_name) or (not self.prefix and self.before.endswith((b"?", b"&")))
            found = is_named and place > _Place.PROSE and is_random(value, 16 if place is _Place.ENVIRONMENT else 20)
        elif word in (b"secret", b"token", b"key"):
            is_reference = self.prefix.endswith((b"from_", b"existing"))  # It holds the name of a secret.
            found = _is_key(value, place, made_up=word == b"secret" and not is_reference)
        else:
            shortest = 8 if self.quoted and _SECRET_KEY.search(self.lead) else 16
            is_short_word = word[:1] in b"ps"  # `pass`, `pw` and `salt` are also what other things are called.
            found = place >= (_Place.LITERAL if is_short_word else _Place.CODE) and is_generated(value, shortest)
        return {b"key": "api-key", b"token": "token"}.get(word, "secret") if found else ""


def _is_password(value: bytes, place: _Place) -> bool:
    if place is _Place.ENVIRONMENT:
        return not is_placeholder(value) and not is_notation(value)
    if is_stand_in(value):
        return False
    if place is _Place.LITERAL:
        return is_literal_secret(value)
    if re.fullmatch(rb"[a-z]{4,}+(?:-[a-z]{4,}+){2,}+", value):
        return b"pass" not in value
    if place is _Place.PROSE:
        return is_generated(value, 12) or (is_jumble(value) and bool(re.search(rb"[A-Za-z][0-9]|[0-9]\w", value)))
    return is_jumble(value) or is_generated(value, 12)


def _is_key(value: bytes, place: _Place, *, made_up: bool) -> bool:
    """Of a token, a key or a secret. People make up their own secrets, so for those words will do."""
    if place < _Place.LITERAL:
        is_name = place is _Place.PROSE and value.isalpha() and noise(value) < 3
        return not is_name and is_generated(value, 16 if place is _Place.PROSE else 12)
    if place is _Place.ENVIRONMENT and made_up:
        return len(value) >= 6 and _is_password(value, place)
    if is_stand_in(value) or b" " in value or not is_literal_secret(value):
        return False
    names_a_secret = re.search(rb"(?:^|[_-])(?:tls|cert|secrets?|creds|credentials|name)(?:$|-)", value)
    is_host = re.fullmatch(rb"[a-z0-9.-]+\.(?:com|org|net|io)", value)
    takes_words = (
        (made_up and not (names_a_secret or is_host))
        or place is _Place.ENVIRONMENT
        or (value.isalnum() and not value.isalpha())
    )
    return (takes_words and len(value) >= 8) or is_random(value, 8) or (len(value) >= 12 and noise(value) > 1)

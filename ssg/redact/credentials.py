"""Our own rules for secrets: those known by where they stand, and a few that the scanner misses.

Every pattern starts with a literal, which `re` finds quickly, and none can backtrack without bound.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

from ssg.redact.readings import SEPARATOR
from ssg.redact.values import is_path, is_random, is_stand_in, is_wordy

Hit = tuple[int, int, str]

_AFTER_NAME = (
    rb"(?:[_-]?(?:[0-9]{1,2}|prod|production|dev|staging|test|live|base|value|old|new|confirmation))?"
    rb"(?P<sign>(?:\\?[\"'`]\]?|\*\*)?(?:: ?&?[a-z]{3,9} =|[ \t]{0,40}+(?::=|=>|={1,3}|:(?!:)(?:\*\*(?= ))?))[ \t]{0,40}+"
    rb"|>(?=[^<\s]{1,200}+</)|[\"'], ?(?=[\"'])|[\"']?\r?\n[ \t+-]{0,40}+value: |[ \t](?:is:? )?)(?=[^\s=])"
)
_NAMES = [
    re.compile(word + _AFTER_NAME)
    for word in (rb"pass(?:word|wd|phrase|code)?", rb"pwd", rb"secret", rb"token", rb"key", rb"credentials?", rb"auth")
]
_NAME_START = re.compile(rb"[\w.-]*+")
_KEY_NAME = re.compile(
    rb"(?:api|access|secret|private|auth|signing|encryption|master|licen[sc]e|client|app|account|service|subscription"
    rb"|shared|session|admin|role|deploy|consumer|hmac|aes|jwt)[_.-]?$"
)
_HARMLESS_NAME = re.compile(rb"(?:page|next|continuation|sync|cursor|public|publishable|idempotency|cache|pub)[_.-]?$")
_QUOTED = re.compile(
    rb"""[bfru]?(?:"((?:[^"\\\n]|\\.){1,4096}+)"|'((?:[^'\\\n]|\\.){1,4096}+)'|`([^`\n]{1,4096}+)`|\\"([^"\\\n]{1,4096}+)\\")"""
)
_BARE = re.compile(rb"""["']?((?:[^\s"'`\\,;&<\xe2\xe3\xef]|[,;&](?![\w.-]{1,40}=|[\s"'])){1,4096}+)""")
_CODE = re.compile(rb"[&*!@:-]{0,2}[A-Za-z_$][\w$]*+(?:[(\[<{]|(?:\??\.|->|::)[A-Za-z_])|[(\[{/|>~]|\.\w")
_IDENTIFIER = re.compile(rb"[&*!]?[A-Za-z_]\w*[?!]?")

_AUTHORIZATION = re.compile(
    rb"""authorization\\?["']?\]?[ \t]{0,9}[:=,][ \t]{0,9}\\?["'`]?(?:([a-z-]{3,12}) )?([\w.~+/=:|-]{6,}+)(?!\()"""
)
_BEARER = re.compile(rb"bearer ([\w.~+/=|-]{16,}+)")
_COOKIES = re.compile(
    rb"""cookie(?:\\?["']?\]?[ \t]{0,9}[:=][ \t]{0,9}| )\\?["'`]?((?:[\w.%$-]++=[^\s;"'`\\]*+;? ?)++)"""
)
_COOKIE = re.compile(rb"([\w.%$-]++)=([^\s;]*+)")
_URL_LOGIN = re.compile(
    rb"""://([^\s:/"'<>\\]{0,200}+)(?::([^\s/"'`<>\\]{1,300})|(?<=@)|)@(?=[\w\[$])|://([\w-]{20,200}+)@"""
)
_SIGNATURE = re.compile(rb"sig(?<=[?&;-]sig)(?:nature)?=([\w%+/=-]{20,}+)")
_MYSQL = re.compile(rb"""mysql(?:dump|admin)? [^\n|;&]{0,200}?(?<= )-p["']?([^\s"'`\\]{4,200}+)""")
_SHAPES = (
    (re.compile(rb"A(?<![A-Za-z0-9]A)(?:KIA|SIA|BIA|CCA)[A-Z0-9]{16}(?![A-Za-z0-9])"), "aws-key-id"),
    # The scanner holds these to an exact length or checksum, which a key that was cut short no longer has.
    (re.compile(rb"gh(?:[pousr]_[A-Za-z0-9]{20,}+)"), "github-token"),
    (re.compile(rb"sk(?<![A-Za-z0-9]sk)(?:-|_live_|_test_)[\w-]{20,}+"), "api-key"),
)
_KEY_MARK = re.compile(rb"PRIVATE KEY(?: BLOCK)?[ ]?-{4,5}")
_KEY_LINE = re.compile(rb"\\[nr]|(?<![A-Za-z0-9/])\+|([A-Za-z0-9+/]{16,}+={0,2})")
_LAST_KEY_LINE = re.compile(
    rb"(?:\\n|[^A-Za-z0-9+/\\])\+?([A-Za-z0-9+/]{2,15}={0,2})(?:\\[nr]|[\"',+ \r])*+(?:\n[^\n]{0,80}?)?-{4,5} ?END"
)


def credentials(data: bytes, lower: bytes) -> Iterator[Hit]:
    """The start, end and kind of each secret in `data`. `lower` is `data` in lower case."""
    for pattern, kind in _SHAPES:
        for match in pattern.finditer(data):
            if not is_stand_in(match[0]) and (kind == "aws-key-id" or is_random(match[0], 20)):
                yield *match.span(), kind
    yield from _private_keys(data)
    yield from _urls(data, lower)
    yield from _headers(data, lower)
    for pattern in _NAMES:
        done = 0
        for name in pattern.finditer(lower):
            if name.start() >= done and (hit := _assignment(data, name)):
                done = hit[1]
                yield hit
    for match in _MYSQL.finditer(data):
        if not is_stand_in(match[1]):
            yield *match.span(1), "password"


def _assignment(data: bytes, name: re.Match[bytes]) -> Hit | None:
    """The value after a name such as `DB_PASSWORD`, if it is a secret and not code."""
    sign, word = name["sign"].strip(), name[0]
    before = data[max(0, name.start() - 60) : name.start()]
    prefix = before[len(before) - _NAME_START.match(before[::-1]).end() :]  # pyright: ignore[reportOptionalMemberAccess]
    full = prefix + data[name.start() : name.start("sign")]
    is_flag = prefix.startswith(b"--")
    in_prose = sign in (b"", b"is", b"is:") and not is_flag
    is_password = word.startswith((b"passw", b"passp", b"passc")) or (
        word.startswith(b"p") and (prefix.endswith((b"_", b"-")) or full == b"Pwd") and not in_prose
    )
    if full.lower() == b"pass" and not sign.startswith((b'"', b"'", b"=")):  # A test's result.
        return None
    if in_prose and not (is_password or sign or before.endswith(b"ENV " + prefix)):
        return None
    value_at = _QUOTED.match(data, name.end()) or _BARE.match(data, name.end())
    if not value_at:
        return None
    quoted = value_at.re is _QUOTED
    start, value = value_at.start(value_at.lastindex or 1), value_at[value_at.lastindex or 1]
    in_env = full.isupper() and name["sign"] in (b"=", b": ")
    if not quoted:
        if _CODE.match(value) and not _is_jumbled(value):
            return None
        value = value.rstrip(b",;" if in_env and sign == b"=" else b".,;:)]}")
    if len(value) < 4 or is_stand_in(value) or is_path(value) or _HARMLESS_NAME.search(prefix.lower()):
        return None
    is_list = sign.endswith(b",")
    if is_password:
        end = start + len(value)
        alone = data[end] in b"\r\n" and before.removesuffix(prefix).rstrip(b" \t-+")[-1:] in (b"", b"\n")
        literal = quoted or in_env or is_flag or (alone and name["sign"] in (b"=", b": ") and value.islower())
        found = _is_password(value, literal=literal and not is_list and not (in_prose and not sign))
        found = found and not (
            in_prose and not quoted and not re.search(rb"[A-Za-z][^\d]*\d|\d[^A-Za-z]*[A-Za-z]", value)
        )
        return (start, end, "password") if found else None
    if word.startswith(b"key") and not _KEY_NAME.search(prefix.lower()):
        found = (full.isupper() and prefix.endswith(b"_") or before.endswith((b"?", b"&"))) and is_random(value, 20)
    elif word.startswith((b"p", b"auth", b"cred")) or is_list or in_prose:
        found = is_random(value, 16)
    else:
        # People make up their own secrets, so in a settings file words will do.
        made_up = (
            (in_env or (quoted and (word.startswith(b"secret") or value.isalnum() and not value.isalpha())))
            and len(value) >= 8
            and b" " not in value
        )
        found = is_random(value, 8 if quoted or in_env else 12) or (made_up and _is_password(value, literal=True))
    kind = "api-key" if word.startswith(b"key") else "token" if word.startswith(b"token") else "secret"
    return (start, start + len(value), kind) if found else None


def _is_jumbled(value: bytes) -> bool:
    """Looks like the start of an expression, but is too jumbled to be one."""
    if re.search(rb"[A-Za-z0-9][!@#%^&*]", value) and re.search(rb"[0-9]", value) and not is_wordy(value):
        return True
    head = re.split(rb"[(\[<{]", value)[0]
    if head != value:
        return bool(head) and not re.search(rb"[)\]>}]|[(\[<{]$", value) and is_random(head, 5) and not is_wordy(value)
    parts = re.split(rb"[./]", value)
    return not is_wordy(value) and any(is_random(part, 16 if b"_" in part else 8) for part in parts)


def _is_password(value: bytes, *, literal: bool) -> bool:
    """`literal` says that the value cannot be the name of a variable."""
    if b"://" in value or re.fullmatch(rb"[A-Z]+(?:_[A-Z0-9]+)+|[\W_]+|--?[a-z-]+(?:=.*)?|.*\[[^\]]*a-z.*", value):
        return False
    if b" " in value:  # A passphrase, unless it is a label or a message.
        return (
            literal
            and bool(re.fullmatch(rb"[a-z0-9]\S*(?: \S+){1,9}", value))
            and not re.search(rb"(?i)pass|[,:;=]| \+", value)
        )
    if _IDENTIFIER.fullmatch(value) and not re.search(rb"[0-9]", value):
        return (literal and not re.search(rb"(?i)_pass|pass(?:word)?_|_pw", value)) or is_random(value, 12)
    if literal:
        return True
    return (
        len(value) >= 6
        and bool(re.search(rb"[0-9]|\w[!@#$%^*]", value))
        and not re.fullmatch(rb"[a-z_]*(?:password|pwd?|_[a-z]+)[0-9]|[a-z]+(?:8|16|32|64)", value)
    )


def _urls(data: bytes, lower: bytes) -> Iterator[Hit]:
    for match in _URL_LOGIN.finditer(data):
        if match[2] and not is_stand_in(match[2]) and not re.match(rb"[0-9]{1,5}[?#,]", match[2]):
            yield *match.span(2), "url-password"
        for group in (1, 3):
            if match[group] and b"@" not in match[group] and is_random(match[group], 20):
                yield *match.span(group), "token"
    for match in _SIGNATURE.finditer(lower):
        if is_random(data[slice(*match.span(1))], 20):
            yield *match.span(1), "url-signature"


def _headers(data: bytes, lower: bytes) -> Iterator[Hit]:
    for match in _AUTHORIZATION.finditer(lower):
        value = data[slice(*match.span(2))]
        if is_random(value, 8) or (match[1] in (b"basic", b"bearer", b"token") and _is_credential(value)):
            yield *match.span(2), "authorization"
    for match in _BEARER.finditer(lower):
        if is_random(value := data[slice(*match.span(1))].rstrip(b"."), 16):
            yield match.start(1), match.start(1) + len(value), "authorization"
    for match in _COOKIES.finditer(lower):
        for cookie in _COOKIE.finditer(data, *match.span(1)):
            is_attribute = cookie[1].lower() in (b"path", b"domain", b"expires", b"max-age", b"samesite")
            if not is_attribute and len(cookie[2]) >= 8 and _is_credential(cookie[2]):
                yield *cookie.span(2), "cookie"


def _is_credential(value: bytes) -> bool:
    return not is_stand_in(value) and (bool(re.search(rb"[0-9=]", value)) or (len(value) >= 12 and not is_wordy(value)))


def _private_keys(data: bytes) -> Iterator[Hit]:
    """The lines of Base64 after a key's first line or before its last, whatever stands in front of each."""
    marks = [(0, 0, False)]
    marks += (
        (*mark.span(), b"BEGIN" in data[max(0, mark.start() - 20) : mark.start()]) for mark in _KEY_MARK.finditer(data)
    )
    marks.append((len(data), len(data), True))
    for (_, start, opens), (end, _, reopens) in pairwise(marks):
        if opens:
            cut = data.find(SEPARATOR, start, end)
            end = min(end if cut < 0 else cut, start + 100_000)
        elif not reopens:
            start = max(start, end - 20_000)
            start = max(start, data.rfind(SEPARATOR, start, end))
        else:
            continue
        lines = [line.span(1) for line in _KEY_LINE.finditer(data, start, end) if line[1] and not is_wordy(line[1])]
        edge, last = (start if opens else end), 0
        for low, high in lines if opens else reversed(lines):
            if (low - edge if opens else edge - high) > 200:
                break
            if not is_stand_in(data[low:high]) or last:
                edge, last = (high if opens else low), max(last, high)
                yield low, high, "private-key"
        if last and (short := _LAST_KEY_LINE.search(data, last, min(end, last + 300))):
            yield *short.span(1), "private-key"

"""Rules for email addresses, and for the user name in a home folder's path."""

import re
from collections.abc import Iterator

from ssg.redact.readings import Hit, Span

_DOMAIN = re.compile(
    rb"@(?<=[\w+\x80-\xbf-]@)((?:[a-z0-9][a-z0-9-]{0,62}+\.(?=[a-z0-9])){1,8}+[a-z]{2,24}+)(?![\w(]|-\w)"
)
# Read backwards from the @. Accented Latin letters are two bytes.
_MAILBOX = re.compile(rb"(?:[\w.+-]|[\x80-\xbf][\xc3-\xc5]|'(?=[a-z]\b))++")
_ENDINGS = frozenset(
    b"com org net edu gov mil int info biz name pro dev app xyz tech cloud online site store shop blog email mail "
    b"live life world space website agency studio design digital systems solutions software network group team "
    b"company works tools club zone one top page social media news health law bank finance capital ventures academy "
    b"school university institute consulting engineering services global eco art cat asia berlin london nyc paris "
    b"tokyo io inc ltd llc corp internal lan local example test invalid codes science foundation games fun "
    b"engineer expert family house land link ninja rocks today work google amazon apple microsoft".split()
)
_FILE_ENDINGS = b"js|ts|py|md|rb|cs|go|gz|db|kt|hs|ex|el|jsonl?|ndjson|traj|zst|zip|toml|ya?ml|txt|csv|html|pdf|pem|pub"
_NOBODY = re.compile(rb"git|hg|(?:no|do-?not)[_-]?reply")
_ANYBODY = re.compile(
    rb"(?:user|you|your|test|name|email|foo|bar|someone|example|me|admin|username)(?:[._-]?(?:name|email|\d))?"
)
_ANYWHERE = re.compile(
    rb"(?:.*\.)?(?:example(?:\.\w+)?|test|invalid|(?:your|my)?(?:test|domain|email|company|bar|host)\.com)"
)

_NAME = rb"(?:\w|[\xc3-\xe1\xe4-\xed][\x80-\xbf]{1,2})(?:[\w-]|[.@](?=\w)|[\xc3-\xe1\xe4-\xed][\x80-\xbf]{1,2}){0,63}+"
_HOMES = (
    re.compile(rb"home(?:(?<=/home)/|(?<=\\home)\\{1,8})(%b)" % _NAME),
    re.compile(rb"users(?<=[/\\]users)(?:/|\\{1,8})(%b(?:(?: %b){1,2}(?=\\))?)" % (_NAME, _NAME)),
)
# What may stand before `/home`: anything but more of a path or URL, unless that is a known root.
_ROOT = re.compile(
    rb"(?:(?<![\w./~*}\])%-])(?:-[a-z]|[ab+-]|\.\.(?:/\.\.)*|/[a-z]|/mnt/\w+|/var|/usr|/export|/data|/host|/cygdrive/\w)?"
    rb"|(?<![/*])\*\*|\\[nrt]|\[[0-9;]*m|file:/*|/volumes/[^/\n]+|wsl[^\\]*\\+[\w.-]+)\\*$"
)
_DASHED = re.compile(rb"-(?:home|users)-(?:(?<![\w.]-home-)(?<![\w.]-users-)|(?<=-mnt-\w-users-))")
_SHARED = frozenset({b"shared", b"public", b"default", b"linuxbrew", b"all users", b"username", b"yourname", b"you"})
_FILE_NAME = re.compile(rb".*\.(?:[jt]sx?|html?|py|rb|go|json|md|css|vue|php|png|svg)")
# Where else a shell prints the name: in `env` and `id`, in its prompt, and as the owner in `ls -l`.
_VARIABLE = re.compile(rb"""=(?:(?:(?<=USER=)|(?<=USERNAME=)|(?<=LOGNAME=))"?|[0-9]{1,10}+\(|/var/mail/)(%b)""" % _NAME)
_PROMPT = re.compile(rb"@[\w.-]{1,64}+(?::[~/]| \S{1,64}+ [%$] )")
_OWNER = re.compile(rb"r(?<=[-dl]r)[-w][-xs][-r][-w][-xs][-r][-w][-xt][@+.]? {1,9}[0-9]{1,9} {1,9}(\S++) {1,20}(\S++)")


def emails(data: bytes, lower: bytes) -> Iterator[Hit]:
    """The start, end and kind of each address. `lower` is `data` in lower case."""
    for domain in _DOMAIN.finditer(lower):
        at, host = domain.start(), re.sub(rb"(?:\.(?:%b))+$" % _FILE_ENDINGS, b"", domain[1])
        ending = host.rpartition(b".")[2]
        if ending == host or not ending.isalpha() or (len(ending) != 2 and ending not in _ENDINGS):
            continue
        backwards = _MAILBOX.match(lower[max(0, at - 100) : at][::-1])
        mailbox = backwards[0][::-1] if backwards else b""
        before = lower[max(0, at - len(mailbox) - 100) : at - len(mailbox)]
        if before.endswith(b"\\") and mailbox[:1] in b"nrt":
            mailbox = mailbox[1:]
        elif colour := re.search(rb"(?:\x1b|001b)\[[0-9;]*$", before) and re.match(rb"[0-9]*m", mailbox):
            mailbox = mailbox[colour.end() :]
        mailbox = mailbox.lstrip(b".+-_")
        is_login = re.search(rb"://[^\s/\"',]*$", before)
        is_stand_in = _NOBODY.fullmatch(mailbox) or (_ANYBODY.fullmatch(mailbox) and _ANYWHERE.fullmatch(host))
        if mailbox and not is_login and not is_stand_in and host != b"openssh.com":
            yield at - len(mailbox), at + 1 + len(host), "email"


def home_names(data: bytes, lower: bytes, names: set[bytes]) -> Iterator[Hit]:
    """The user's name in each home path, and where a shell prints it. `names` gathers them."""
    unsure: list[re.Match[bytes]] = []
    for pattern in _HOMES:
        for match in pattern.finditer(lower):
            if data.startswith(b"USER", match.start(1)) and len(match[1]) == 4:
                continue
            if match[1] in names or _is_home(data, lower, match):
                names.add(match[1])
                yield *match.span(1), "home"
            else:
                unsure.append(match)
    yield from ((*match.span(1), "home") for match in unsure if match[1] in names)
    # Claude Code names a project's folder after its path, with a dash for all that is not a letter or a digit.
    dashed = {re.sub(rb"[^a-z0-9\x80-\xbf]", b"-", name).translate(None, bytes(range(0x80, 0xC0))) for name in names}
    for match in _DASHED.finditer(lower):
        start = match.end()
        rest = lower[start : start + 64]
        ends = [word.end() for word in re.finditer(rb"[a-z0-9]+", rest)]
        known = [end for end in ends if rest[:end] in dashed]
        is_flag = lower[match.start() - 1 : match.start()] == b"-" and not re.search(
            rb"(?:\b[a-z]|/)-$", lower[max(0, match.start() - 3) : match.start()]
        )
        if known or (
            ends and rest[: ends[0]].isalnum() and not is_flag and not data.startswith(b"-users", match.start())
        ):
            end = start + (known[-1] if known else ends[0])
            if data[start:end] != b"USER" and lower[start:end] not in _SHARED:
                yield start, end, "home"
    for start, end in _shell_names(data, lower) if names else ():
        if lower[start:end] in names and data[start:end] != b"USER":
            yield start, end, "home"


def _shell_names(data: bytes, lower: bytes) -> Iterator[Span]:
    yield from (match.span(group) for match in _OWNER.finditer(lower) for group in (1, 2))
    yield from (match.span(1) for match in _VARIABLE.finditer(data))
    for host in _PROMPT.finditer(data):
        if backwards := _MAILBOX.match(lower[max(0, host.start() - 64) : host.start()][::-1]):
            yield host.start() - backwards.end(), host.start()


def _is_home(data: bytes, lower: bytes, match: re.Match[bytes]) -> bool:
    start = match.start() - 1
    before = lower[max(0, start - 40) : start]
    if match[1] in _SHARED or _FILE_NAME.fullmatch(match[1]):
        return False
    if re.search(rb"(?:\b|\\[nt])[a-z]:\\*$", before):
        return True
    return data.startswith((b"/home", b"\\home", b"/Users", b"\\Users"), start) and bool(_ROOT.search(before))

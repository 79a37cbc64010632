"""Rules for the user name in a home folder's path, and in the names that tools make of such paths."""

import re
from collections.abc import Iterator

from ssg.redact.rules.emails import MAILBOX
from ssg.redact.search_text import Hit, Span
from ssg.redact.signs import RarePattern, Signs

_NAME = rb"(?:\w|[\xc3-\xe1\xe4-\xed][\x80-\xbf]{1,2})(?:[\w-]|[.@](?=\w)|[\xc3-\xe1\xe4-\xed][\x80-\xbf]{1,2}){0,63}+"
# The start of a path, with the name; or of a slug, in which a dash or an underscore stands for each slash.
_HOMES = (
    re.compile(rb"home(?:(?:(?<=/home)/|(?<=\\home)\\{1,8})(%b)|[-_](?<![a-z0-9]home.))" % _NAME),
    re.compile(rb"users(?:(?<=[/\\]users)(?:/|\\{1,8})(%b)|[-_](?<![a-z0-9]users.))" % _NAME),
)
_MORE_OF_NAME = rb"(?:\\? %b){1,3}" % _NAME
# What people keep in a home folder, and no website or source tree has under `home`.
_IN_HOME = (
    rb"(?:desktop|documents|downloads|library|appdata|onedrive|dropbox|code|dev|src|git|github|go|repos?|projects?"
    rb"|work|workspaces?|sites|source|developer|development)(?![a-z0-9])"
)
_OF_CODE = rb"(?:component|controller|model|view|hook|page|service|util|test|type|route|action|style|form)s?"
_IN_SOURCE = (
    rb"://(?!file|localhost:[0-9]+/@fs)|(?:^|/)(?:src|app|api|v[0-9]|pages|views|components|routes|features|lib)(?:/|$)"
)
# What may stand before `/home`: anything but more of a path or URL, unless that is a known root.
_ROOT = re.compile(
    rb"(?:(?<![\w./~*}\])%-])(?:-[a-z]|[ab+-]|\.\.(?:/\.\.)*|/[a-z]|/mnt/\w+|/var|/usr|/export|/data|/host|/cygdrive/\w)?"
    rb"|(?<![/*])\*\*|\\[nrt]|\[[0-9;]*m|file:/*|/volumes/[^/\n]+|wsl[^\\]*\\+[\w.-]+)\\*$"
)
_SHARED = frozenset(b"shared,public,default,linuxbrew,site,all users,username,yourname,you".split(b","))
_FILE_NAME = re.compile(rb".*\.(?:[jt]sx?|html?|py|rb|go|json|md|css|vue|php|png|svg)")
# Where else the name is printed: in `env` and `id`, as the owner in `ls -l`, in a user's own folders, and in a prompt.
_VARIABLE = RarePattern(
    rb"""=(?:(?:(?<=USER=)|(?<=USERNAME=)|(?<=LOGNAME=))"?|[0-9]{1,10}+\(|/var/mail/)(%b)""" % _NAME,
    rb"(?:user|username|logname)=|=[0-9]+\(|/var/mail/",
)
_MODE = rb"r[-w][-xs][-r][-w][-xs][-r][-w][-xt][@+.]? "
_OWNER = RarePattern(_MODE + rb" {0,8}[0-9]{1,9} {1,9}(\S++) {1,20}(\S++)", _MODE, "shapes")
_OWN_FOLDER = RarePattern(rb"(?:pytest-of-|hsperfdata_|/media/|/crontabs/)([\w.-]+)")
_PROMPT = RarePattern(rb"@[\w.-]{1,64}+(?::[~/]| \S{1,64}+ [%$] )", rb"@[\w.-]+(?::[~/]| \S+ [%$] )", "shapes")


def home_names(data: bytes, lower: bytes, signs: Signs, names: set[bytes]) -> Iterator[Hit]:
    """The user's name in each home path, and where a shell prints it. `names` gathers them."""
    unsure: list[re.Match[bytes]] = []
    slugs: list[re.Match[bytes]] = []
    for match in (match for pattern in _HOMES for match in pattern.finditer(lower)):
        if not match[1]:
            slugs.append(match)
        elif data.startswith(b"USER", match.start(1)) and len(match[1]) == 4:
            continue
        elif match[1] in names or _is_home(data, lower, match):
            end = _end_of_name(data, match) if data.startswith((b" ", b"\\ "), match.end()) else match.end()
            names.update((match[1], lower[match.start(1) : end].replace(b"\\", b"")))
            yield match.start(1), end, "home"
        else:
            unsure.append(match)
    yield from ((*match.span(1), "home") for match in unsure if match[1] in names)
    yield from ((start, end, "home") for start, end in _in_slugs(data, lower, slugs, names))
    for start, end in _shell_names(data, lower, signs) if names else ():
        if lower[start:end] in names and data[start:end] != b"USER":
            yield start, end, "home"


def _end_of_name(data: bytes, match: re.Match[bytes]) -> int:
    """A name may have spaces, but a space may also end the path."""
    if not (more := re.compile(_MORE_OF_NAME).match(data, match.end())):
        return match.end()
    after = data[more.end() : more.end() + 1]
    is_proper = data[match.start(1) : match.start(1) + 1].isupper() and not more[0].split()[-1][:1].islower()
    is_escaped = more[0].startswith(b"\\") and after == b"/"
    drive = re.search(rb"(?::|/[a-z])/$", data[max(0, match.start() - 3) : match.start()])
    has_drive = drive and after == b"/" and more[0].count(b" ") == 1
    if is_escaped or has_drive or (after == b"\\" and b"\\" in match[0]) or (is_proper and after in b"/\\\r\n\"'`>;"):
        return more.end()
    surname = re.match(rb" [A-Z][a-z]++", more[0]) if data[match.start(1) : match.end()].istitle() else None
    return match.end() + (surname.end() if surname else 0)


def _in_slugs(data: bytes, lower: bytes, slugs: list[re.Match[bytes]], names: set[bytes]) -> Iterator[Span]:
    """Agents name a project's folder after its path, with a dash for all that is not a letter or a digit."""
    dashed = {re.sub(rb"[^a-z0-9\x80-\xbf]", b"-", name).translate(None, bytes(range(0x80, 0xC0))) for name in names}
    for match in slugs:
        start, sign = match.end(), match[0][-1:]
        rest = lower[start : start + 64].replace(b"_", b"-")
        ends = [word.end() for word in re.finditer(rb"[a-z0-9]+", rest)]
        known = [end for end in ends if rest[:end] in dashed]
        before = lower[max(0, match.start() - 40) : match.start()]
        if known and (before.endswith(sign) or rest[known[-1] :].startswith(b"-")):
            end = known[-1]
        elif ends and rest[: ends[0]].isalnum() and not data.startswith(b"users", match.start()):
            # Up to a folder that homes have, the words are all the name's.
            name = re.match(rb"([a-z0-9]++(?:-[a-z]++)??)-(?:-|%b)" % _IN_HOME, rest)
            # A slug has one sign throughout, unlike `-home_folder` in a diff, or the class `home-page__title`.
            has_folder = name is not None and (sign == b"_" or b"__" not in lower[start : start + name.end()])
            is_mixed = sign == b"_" and before.endswith(b"-")
            if is_mixed or not _is_slug(before, data[match.start() : start + 64], has_folder=has_folder):
                continue
            end = name.end(1) if name and match[0].startswith(b"users") else ends[0]
        else:
            continue
        if not data.startswith(b"USER", start) and rest[:end] not in _SHARED:
            yield start, start + end


def _is_slug(before: bytes, text: bytes, *, has_folder: bool) -> bool:
    if re.search(rb"(?:(?<![\w.-])|\b[a-z]-|/-|-mnt-\w)-\Z", before):
        return True
    if re.search(rb"[\w.-]\Z", before) and not re.search(rb"(?:\b[a-z]-|\W_|\W--|\b[a-z]__?)\Z", before):
        return has_folder and text.startswith(b"Users")
    is_long = re.match(
        rb"Users([-_])[a-z][a-z0-9]++\1\w|(?:Users|home)-\w++-\w"
        if before.endswith(b"projects/")
        else rb"Users-[a-z][a-z0-9]++-\w",
        text,
    )
    return has_folder or bool(is_long)


def _shell_names(data: bytes, lower: bytes, signs: Signs) -> Iterator[Span]:
    yield from (match.span(group) for match in signs.matches(_OWNER, lower) for group in (1, 2))
    yield from (match.span(1) for rare in (_VARIABLE, _OWN_FOLDER) for match in signs.matches(rare, data))
    for host in signs.matches(_PROMPT, data):
        if backwards := MAILBOX.match(lower[max(0, host.start() - 64) : host.start()][::-1]):
            yield host.start() - backwards.end(), host.start()


def _is_home(data: bytes, lower: bytes, match: re.Match[bytes]) -> bool:
    start = match.start() - 1
    before = lower[max(0, start - 40) : start]
    if match[1] in _SHARED or _FILE_NAME.fullmatch(match[1]):
        return False
    if before.endswith(b"/users") and re.fullmatch(_IN_HOME, match[1]):  # The user is called `home`.
        return False
    if re.search(rb"(?:\b|\\[nt])[a-z]:\\*$", before):
        return True
    if not data.startswith((b"/home", b"\\home", b"/Users", b"\\Users"), start):
        return False
    if _ROOT.search(before):
        return True
    # Inside another path, as under a mount, a backup or a development server.
    path = re.split(rb"""[\s"'`=(]""", lower[max(0, start - 200) : start])[-1]
    rest = lower[match.end() : match.end() + 20]
    if re.match(rb"[/\\]++(?:\.[a-z]|%b)" % _IN_HOME, rest):
        return not path.startswith(b"http") or b"localhost" in path
    is_account = data.startswith(b"Users", match.start()) and data[match.start(1) : match.end()].islower()
    is_mounted = (
        (is_account and not re.fullmatch(_OF_CODE, match[1]))
        or path.startswith((b"/", b"vscode"))
        or path.endswith((b"@fs", b"file"))
    )
    return (
        is_mounted
        and rest.startswith((b"/", b" "))
        and not match[1].isdigit()
        and not re.search(_IN_SOURCE, re.sub(rb":///|^vscode[\w-]*+://", b"", path))
    )

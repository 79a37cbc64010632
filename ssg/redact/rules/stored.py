"""The values that a command stores as secrets, wherever it stands: in a call, a script or a passage."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from ssg import shell
from ssg.redact.context.commands import SUPPLIES, of_file
from ssg.redact.context.outputs import PASSWORD, Reach
from ssg.redact.names import SecretName, as_secret_name, is_harmless, surest_secret_name, words_of
from ssg.redact.search_text import Hit
from ssg.redact.signs import RarePattern, Signs
from ssg.redact.values import GRAMMAR, has_random_core, is_code, is_generated, is_id, is_path, is_stand_in, noise
from ssg.shell.programs import ECHOES, HANDLE_NO_SECRETS, SECRET_STORES

_KEEPS = frozenset(
    b"set put add create store insert update write save change edit login reset setx tee encrypt".split()
)
_VALUE_FLAG = rb"--?(?:value|secret-?(?:string|value)|plain-?text|string-value|body|data|w|b|v)"
# A command that makes an account or signs in to one takes a password, though nothing in it may say so.
_SIGN_INS = (
    *(b"login ", b"auth ", b"passwd ", b"alias set ", b"host add ", b"http-basic", b"bundle config "),
    *(rb"(?:add|create|new|net)[ _-]?user ", rb"user[ _-]?(?:add|create) "),
)
_SIGNS_IN = b"|".join(_SIGN_INS)
# So may any command, after a short flag.
_SHORT_FLAG = rb""" -(?:[ptkwau]|-user) ['"]?[^\s/$\[]{10}"""
# Where a command may be that has no telling word.
_UNNAMED = [*map(RarePattern, (rb"vault (?:kv|write|encrypt)", *_SIGN_INS)), RarePattern(_SHORT_FLAG, group="shapes")]
_VERB = re.compile(
    rb"\b(?:%b|echo|printf|cat)(?![a-z])|_(?:set|add)|change_| --\S*creds|%b|%b"
    % (b"|".join(sorted(_KEEPS)), _SIGNS_IN, _SHORT_FLAG)
)
_ONE_WORD_LINE = re.compile(rb"\n(\S{1,2000}+)\r?\n")
_COMMAND_START = re.compile(
    rb"[ \t]{0,20}+(?:[$%>!+-] ?|`|run: |RUN ){0,2}(?!(?:const|let|func|def|return|import|the) )"
    rb"(?=[a-z][\w./-]*+ [\w\"'$%<>/-]|[A-Z_]++=|\./|Set-)"
)


class Word(NamedTuple):
    """As it stands in the text, without the quotes around it."""

    text: bytes
    start: int

    def after(self, sign: bytes) -> "Word":
        """The part after the first `sign`."""
        rest = self.text.partition(sign)[2]
        start = self.start + len(self.text) - len(rest)
        is_quoted = len(rest) > 1 and rest[:1] in b"\"'" and rest[-1] == rest[0]
        return Word(rest[1:-1], start + 1) if is_quoted else Word(rest, start)


class Command(NamedTuple):
    """A shell's command, in the bytes that are searched."""

    program: str
    words: list[Word]
    given: list[Word]
    """What a here-string feeds it, or a here-document that starts with a line of one word."""
    written: list[Word]


def stored(data: bytes, lower: bytes, signs: Signs, places: Iterable[int]) -> Iterator[Hit]:
    """The values that commands store as secrets, on the lines of these `places`."""
    end = 0
    for place in sorted([*places, *(word.start() for rare in _UNNAMED for word in signs.matches(rare, lower))]):
        if place < end:
            continue
        start, end = data.rfind(b"\n", 0, place) + 1, data.index(b"\n", place)
        floor = max(0, start - 2000)
        while start > floor and data.endswith((b"\\\n", b"\\\r\n"), 0, start):
            start = data.rfind(b"\n", 0, start - 1) + 1
        while data.endswith((b"\\", b"\\\r"), 0, end):
            end = data.index(b"\n", end + 1)
        if (head := _COMMAND_START.match(data, start, end)) and _VERB.search(lower, start, end):
            yield from _stored_in_line(data, head.end(), end)


def _stored_in_line(data: bytes, start: int, end: int) -> Iterator[Hit]:
    line = data[start:end]
    next_line = _ONE_WORD_LINE.match(data, end) if b"<<" in line else None
    for word, kind in _stored_in_script(line, next_line and Word(next_line[1], len(line) + 1)):
        # In a script that is itself an argument, escapes move a word on.
        first = start + word.start
        if (place := data.find(word.text, first, max(end, first + len(word.text)))) >= 0:
            yield place, place + len(word.text), kind


@lru_cache(maxsize=256)  # A command stands in its call, in its arguments, and often in the output.
def _stored_in_script(line: bytes, next_line: Word | None) -> list[tuple[Word, str]]:
    pipelines = shell.pipelines(shell.parse(line.decode("latin-1")))
    return [found for each in pipelines for found in _stored_by([_in_bytes(command, next_line) for command in each])]


def _in_bytes(command: shell.Command, next_line: Word | None) -> Command:
    def located(words: list[shell.Word]) -> list[Word]:
        return [Word(word.source.encode("latin-1"), word.start) for word in words]

    given = []
    if command.stdin and command.stdin.source:
        given = located([command.stdin])
    elif command.stdin and next_line:
        given = [next_line]
    # What follows a `<` may be the rest of a password, unless it is plainly a file.
    words = command.sources + [word for word in command.reads if not re.fullmatch(r"[\w./-]+\.[a-z]{2,4}", word.text)]
    return Command(command.program, located(words), given, located(command.writes))


def _stored_by(pipeline: list[Command]) -> Iterator[tuple[Word, str]]:
    for before, command in zip([None, *pipeline], pipeline, strict=False):
        if command.program in ECHOES or command.program == "cat":
            file = next((of_file(word.text) for word in command.written), None)
            if file and file.reach is Reach.WHOLE:
                yield from ((word, file.name.kind) for word in _passed_on(command) if _is_value(word.text))
        elif kind := _kind_stored(command):
            piped = _passed_on(before) if before else []
            yield from ((word, kind) for word in (*piped, *command.given) if _is_value(word.text))
            yield from ((word, kind) for word in _arguments(command.words, kind))
        elif command.program not in HANDLE_NO_SECRETS:
            yield from ((word, "password") for word in _signed_in_with(command))


def _signed_in_with(command: Command) -> Iterator[Word]:
    """The made-up arguments that stand where a password would: alone, or after a user's name and a colon."""
    line = b" ".join(word.text for word in command.words if b" " not in word.text).lower() + b" "
    is_prose = not GRAMMAR.isdisjoint(line.split()[:8]) or re.match(rb"(?:[a-z,]++ ){5}|\w++ \w++\(", line)
    verb = None if is_prose else re.search(_SIGNS_IN, line)
    has_user = re.search(rb" -u | --user(?:name)?[ =]", line)
    # `-t` is also an image's tag, and a UUID is mostly an id.
    flags = rb"-[pPw]" if has_user else rb"-[pP]" if command.program in ("docker", "podman") else rb"-[pPtk]"
    takes_uuid = len(command.words) <= 4 and verb and verb[0] in (b"auth ", b"login ")
    for before, word in pairwise(command.words):
        if not verb and not before.text.startswith(b"-"):
            continue
        pair = re.match(rb"[\w.@-]{1,60}+(%b)(?!/)" % (b"[:%]" if before.text == b"-U" else b":"), word.text)
        value = word.after(pair[1]) if pair else word
        is_flagged = re.fullmatch(rb"-[aUu]|--(?:user|auth|[a-z-]*creds)" if pair else flags, before.text)
        if not (is_flagged or (verb and not before.text.startswith(b"-"))) or not PASSWORD.fits(value.text):
            continue
        is_other = re.search(rb"^--|[=:/]|\.[a-z]{2,}+$|^[a-z]{9,}+[0-9]$", value.text) or is_code(value.text)
        is_other = is_other or (is_id(value.text) and not (takes_uuid or before.text in (b"-t", b"-k")))
        is_commit = re.fullmatch(rb"[0-9a-f]{40}", value.text)
        if not is_other and (verb or has_user or pair or (noise(value.text) >= 2 and not is_commit)):
            yield value


def _passed_on(command: Command) -> list[Word]:
    return command.words[1:][-1:] if command.program in ECHOES else command.given


def _kind_stored(command: Command) -> str:
    texts = [word.text for word in command.words]
    verbs = {word for text in texts[:5] if not re.search(rb"[ /]", text) for word in words_of(text)}
    if command.program in HANDLE_NO_SECRETS or not verbs & _KEEPS:
        return ""
    if any(re.fullmatch(rb"\w+_(?:HOST|USER|USERNAME|NAME|REGION|PORT)", text) for text in texts[:5]):
        return ""  # People keep these among their secrets, but they stand all over the page.
    named = (
        text for text in texts if b" " not in text and (text == b"--with-token" or not re.fullmatch(SUPPLIES, text))
    )
    name = surest_secret_name(text.partition(b"=")[0] for text in named)
    if name and name.sure:
        return name.kind
    return "secret" if command.program in SECRET_STORES else ""


def _arguments(words: list[Word], kind: str) -> Iterator[Word]:
    name = SecretName(kind, True)
    for before, word in pairwise(words):
        flag = before.text if before.text.startswith(b"-") and b"=" not in before.text else b""
        if re.match(rb"--[\w-]++=", word.text):
            flag, word = word.text.partition(b"=")[0], word.after(b"=")
        label = re.match(rb"([\w.-]{1,80}+)=(?!=|$)", word.text)
        if label:
            if not is_harmless(label[1]) and name.fits(word.after(b"=").text):
                yield word.after(b"=")
        elif re.fullmatch(_VALUE_FLAG, flag.lower()):
            if _is_value(word.text) and (len(flag) > 2 or flag in (b"-w", b"-b") or name.fits(word.text)):
                yield word
        elif word is words[-1] and len(words) > 3 and words[-3].text == b"set" and before.text.isupper():
            if _is_value(word.text) and not is_harmless(before.text) and (name.fits(word.text) or len(word.text) >= 8):
                yield word
        elif (not flag or as_secret_name(flag)) and not is_code(word.text) and not is_path(word.text):
            is_named = (found := as_secret_name(before.text)) and found.sure
            if name.fits(word.text) if is_named else is_generated(word.text, 12) and has_random_core(word.text):
                yield word


def _is_value(text: bytes) -> bool:
    """Of a word in the place of a secret: whether it is one itself, and does not say where to get it."""
    is_elsewhere = re.match(rb"[@$]\D|--?[a-z-]++$|file(?:b)?://|[{\[]|\w+=[^=]", text) or is_path(text) or b" " in text
    return len(text) >= 4 and not is_stand_in(text) and not is_elsewhere

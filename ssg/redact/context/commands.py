"""Whether a command prints a secret, or a file holds one, by what they are called."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import pairwise

from ssg.redact.context.outputs import ExpectedSecret, Reach, find_expected
from ssg.redact.names import SecretName, as_secret_name, ends_in_secret_word, is_harmless, surest_secret_name, words_of
from ssg.redact.search_text import SEPARATOR, Hit
from ssg.redact.signs import RarePattern, Signs
from ssg.shell import Command, parse, pipelines
from ssg.shell.programs import COMPARE_FILES, ECHOES, FILTERS, HANDLE_NO_SECRETS, PRINT_FILES, PRINT_SECRETS, SEARCHES

SECRET = SecretName("secret", True)
_LONGEST_CODE = 2000
"""How much of a command is searched for code that makes or prints a secret."""
_STORE_NAME = re.compile(rb"(?<![\w.-])(?:%b)(?:\.exe)?(?![\w./-])" % "|".join(PRINT_SECRETS).encode())
SUPPLIES = rb"-[Hdumb]|--(?:header|data.*|user|message|title|body|json|env|[\w-]*(?:token|password|key|file))"
_PRINTING_CODE = rb"(?i)(?:^|; ?)(?:select |h?get |print|console\.log|puts |echo )"
_GENERATES = rb"randombytes\(|token_(?:hex|urlsafe)\(|securerandom\.|random_secret_key|/dev/urandom"
_RUNS_ANOTHER = frozenset(b"exec ssh run sh bash zsh".split())
_NAMES_THINGS = frozenset(b"images ps build push pull logs install pr issue workflow".split())
_LISTS = frozenset(b"list ls describe delete rm remove revoke status help".split())
_PRINTS = frozenset(
    b"get show read view print access output reveal find lookup printenv fetch auth token create generate".split()
)
CREDENTIAL_FILES = (
    rb"(?:^|/)(?:\.env(?!.*(?:example|sample|template|dist))[\w.-]*|[\w.-]*\.env|\.envrc|\.dev\.vars|[._]netrc|\.pgpass"
    rb"|\.npmrc|\.pypirc|\.my\.cnf|\.s3cfg|\.boto|rclone\.conf|[\w.-]*\.tf(?:vars|state)|(?:auth|tokens|kaggle)\.json|g?shadow"
    rb"|id_(?:rsa|dsa|ecdsa|ed25519)|kubeconfig|\.kube/config|\.docker/config\.json|gh/hosts\.yml)$"
)
# By first letter, which is far quicker than trying each word at each place.
_MAY_ASK = re.compile(
    rb"p(?:ass|sk|epper|hrase|ypirc)|_p(?:w|at)|s(?:ecret|eed|hadow|3cfg)|t(?:oken|fstate)|k(?:ey|aggle|ubeconfig)"
    rb"|c(?:red|ookie)|\.(?:env|kube/|docker/|cnf|boto)|n(?:etrc|pmrc)|h(?:mac|osts\.yml)|auth|bearer|mnemonic|jwt|vars"
    rb"|rclone|id_"
)
_PROMPT = RarePattern(
    rb"\n(?:[$%]|\xe2\x9d\xaf|[\w.-]{1,40}+@[^$%\n]{1,80}+[$%]|PS [^>\n]{1,120}+>) (?=[a-z$])",
    rb"(?m)^(?:[$%]|\xe2\x9d\xaf|[\w.-]+@[^$%\n]+[$%]|ps [^>\n]+>) [a-z$]",
    "shapes",
)


def of_file(path: bytes) -> ExpectedSecret | None:
    """What to expect in a file, if its name is that of a file of credentials."""
    path = path[-300:].replace(b"\\", b"/")
    if not _may_ask(path.lower()):
        return None
    if re.search(CREDENTIAL_FILES, path):
        return ExpectedSecret(SECRET, Reach.AMONG)
    folder, _, file = path.rpartition(b"/")
    name = as_secret_name(file)
    if name and re.search(rb"(?:[._-](?:key|pass|pw)|\.cookie|^key)(?:\.txt)?$", file):
        name = SecretName(name.kind, True)
    elif not name and not is_harmless(file) and re.search(rb"(?:^|/)\.?(?:secrets?|credentials|keys)$", folder):
        name = SecretName("secret", not folder.endswith(b"keys"))
    if not name or not name.sure:
        return name and ExpectedSecret(name, Reach.MIXED)
    is_one_value = ends_in_secret_word(file.removesuffix(b".txt")) or not (
        as_secret_name(file) or b"." in file.removesuffix(b".txt")
    )
    return ExpectedSecret(name, Reach.WHOLE if is_one_value else Reach.AMONG)


def of_command(line: bytes) -> ExpectedSecret | None:
    """What to expect in the output of a command line, if it asks for a secret."""
    lower = line.lower()
    if (b"random" in lower or b"secret" in lower) and re.search(_GENERATES, lower[:_LONGEST_CODE]):
        return ExpectedSecret(SECRET, Reach.MIXED)
    names = set(re.findall(rb"[\w./-]{3,100}+", line)) if _may_ask(lower) else ()
    if not any(map(_tells, names)) and not _STORE_NAME.search(lower):
        return None
    commands = parse(line.decode("latin-1"))
    asks = [_of_pipeline(pipeline) for pipeline in pipelines(commands) if not _prints_nothing(pipeline)]
    ask = _widest(asks) or _printed_later(line[:_LONGEST_CODE])
    if not ask and b"<(" in line:  # Any program may print the file that it is given.
        ask = _widest(map(_of_captured, commands))
        return ask and ask.at_most(Reach.MIXED)
    if not ask and any(command.is_guess for command in commands):
        return ExpectedSecret(SECRET, Reach.MIXED)
    # The first line may be that of another command.
    return ask and (ask if all(asks) else ask.at_most(Reach.AMONG))


def _prints_nothing(pipeline: list[Command]) -> bool:
    is_blank_line = len(pipeline) == 1 and pipeline[0].words == ["echo"]
    return is_blank_line or pipeline[0].program in ("cd", "source", ".", "export", "set")


def _printed_later(line: bytes) -> ExpectedSecret | None:
    """A script that prints a variable of the environment, or a shell's variable that was set to a secret."""
    name = surest_secret_name(
        re.findall(rb"""(?:print|log|puts)\b[^\n]{0,60}?(?i:env\w*)[.\[("']++(?:get\(["'])?(\w++)""", line)
    )
    if name:
        return ExpectedSecret(name, Reach.MIXED)
    settings = re.findall(rb"\b(\w++)=\"?\$\(([^()]++)\)", line)
    ask = _widest(
        of_command(inner) for variable, inner in settings if re.search(rb"echo [^\n;|]*\$\{?" + variable, line)
    )
    return ask and ask.at_most(Reach.MIXED)


def _widest(asks: Iterable[ExpectedSecret | None]) -> ExpectedSecret | None:
    return max(filter(None, asks), key=lambda ask: (ask.name.sure, ask.reach), default=None)


def _may_ask(lower: bytes) -> bool:
    """A quick way past most commands and paths."""
    return bool(_MAY_ASK.search(lower))


@lru_cache(maxsize=4096)
def _tells(word: bytes) -> bool:
    name = _may_ask(word.lower()) and as_secret_name(word.removesuffix(b"_FILE"))
    return bool((name and (name.sure or name.kind == "api-key")) or of_file(word))


def _of_pipeline(pipeline: list[Command]) -> ExpectedSecret | None:
    if pipeline[-1].writes:
        return None
    # Filters pass on what they are given, and any other program prints something of its own.
    first = max((at for at, command in enumerate(pipeline) if not _is_filter(command)), default=0)
    return _widest(_of_program(command, is_piped=at > first) for at, command in enumerate(pipeline) if at >= first)


def _of_captured(command: Command) -> ExpectedSecret | None:
    return _widest(map(_of_pipeline, pipelines(command.captured)))


def _is_filter(command: Command) -> bool:
    return command.program in FILTERS or "xargs" in command.wrappers


def _of_program(command: Command, *, is_piped: bool) -> ExpectedSecret | None:
    program, texts = command.program, [word.encode("latin-1") for word in command.words]
    texts += [file.text.encode("latin-1") for file in command.reads]
    line = b" ".join(texts[1:])
    if program in ECHOES or program.startswith("$env:"):
        variables = re.findall(rb"(?i)(?:\$env:|\$\{?|%)(\w++)(?!:\+)", b" ".join(texts))
        if name := surest_secret_name(variables):
            return ExpectedSecret(
                name, Reach.WHOLE if name.sure and any(map(ends_in_secret_word, variables)) else Reach.MIXED
            )
        return _of_captured(command)
    if program in COMPARE_FILES or (program == "git" and b"--no-index" in texts):
        ask = _widest([_of_captured(command), *(of_file(text) for text in texts[1:] if b"(" not in text)])
        return ask and ask.at_most(Reach.AMONG)._replace(is_diff=True)
    if program in HANDLE_NO_SECRETS and not line.startswith((b"credential", b"config")):
        return None
    if program in FILTERS:
        operands = [text for text in texts[1:] if not text.startswith(b"-")]
        files = operands if program in PRINT_FILES else operands[1:]
        ask = _widest(of_file(file.removesuffix(b"_FILE")) for file in files)
        name = (
            surest_secret_name(re.findall(rb"[\w.-]++", b"".join(operands[:1]))) if program not in PRINT_FILES else None
        )
        if name and name.sure and (ask or is_piped or program not in SEARCHES):
            return ExpectedSecret(name, Reach.WHOLE if ask else Reach.MIXED)
        return ask or _of_captured(command)
    if not _RUNS_ANOTHER.isdisjoint(texts[:3]):  # It may be a wrapper that is not in the table.
        for at, text in enumerate(texts[1:], 1):
            if text.decode("latin-1") in PRINT_FILES | ECHOES or (b" " in text and not re.search(_PRINTING_CODE, text)):
                return of_command(b" ".join(texts[at:]))
    return _of_tool(program, texts, line)


def _of_tool(program: str, texts: list[bytes], line: bytes) -> ExpectedSecret | None:
    """Of any other program: it asks for a secret if it names one, other than to log in with it."""
    named = list(_subjects(texts[:24]))
    name = surest_secret_name(
        piece for text in named for piece in re.findall(rb"(?<![\w$./:{-])(?:\{?\.)?[\w./:-]++(?!=)", text)
    )
    is_store = program in PRINT_SECRETS and re.match(PRINT_SECRETS[program].encode(), line)
    if is_store and not (name and name.sure):
        name = SECRET
    if not name:
        return None
    verbs = {word for text in texts if b" " not in text for word in words_of(text)}
    if not name.sure and verbs & _LISTS:
        return None
    last = named[-1] if named else b""
    if (is_harmless(last) and not is_store) or verbs & _NAMES_THINGS:  # It may print an id.
        return ExpectedSecret(SecretName(name.kind, False), Reach.MIXED)
    if not is_store and (
        not name.sure or verbs & _LISTS or not verbs & _PRINTS or program == "curl" or b"api" in texts[:2]
    ):
        return ExpectedSecret(name, Reach.MIXED)
    is_several = is_harmless(last) or verbs & _LISTS or re.match(rb"(?i)select \S++(?<=,)", last)
    return ExpectedSecret(name, Reach.AMONG if is_several else Reach.WHOLE)


def _subjects(texts: list[bytes]) -> Iterator[bytes]:
    """The arguments that say what a command is about: no flag, nothing that it logs in with, and no prose."""
    for before, text in pairwise([b"", *texts]):
        flag, _, value = text.partition(b"=") if text.startswith(b"-") else (before, b"", text)
        if not value or re.fullmatch(SUPPLIES, flag) or b"$(" in value:
            continue
        if b" " not in value or re.search(_PRINTING_CODE, value):
            yield value


def in_sessions(data: bytes, signs: Signs) -> Iterator[Hit]:
    """The secrets that commands print in a terminal's text, where each stands after a prompt."""
    # With a line break before the first line too, each match is one byte late, and starts where its line does.
    prompts = list(signs.matches(_PROMPT, b"\n" + data))
    for prompt, limit in zip(prompts, [*(prompt.start() for prompt in prompts[1:]), len(data)], strict=False):
        start = data.index(b"\n", prompt.end())
        if limit - start > 4 and (ask := of_command(data[prompt.end() - 1 : start])):
            ends = (data.find(edge, start, limit) for edge in (SEPARATOR, b"\n\n", b"\n```"))
            end = min((end for end in ends if end >= 0), default=limit)
            # What follows may be prose, so a plain word is not taken for the output.
            yield from find_expected(data, start, end, ask.at_most(Reach.AMONG))

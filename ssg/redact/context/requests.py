"""Which texts of a transcript should hold a secret, going by the call or the question that each answers."""

import re
from collections.abc import Iterator

from ssg.model import AgentMessage, File, Notice, Text, ToolCall, Transcript, UserMessage
from ssg.redact.context.commands import SECRET, of_command, of_file
from ssg.redact.context.outputs import ExpectedSecret, Reach
from ssg.redact.findings import PLACEHOLDER
from ssg.redact.names import SecretName, as_secret_name, surest_secret_name, words_of
from ssg.redact.search_text import encode
from ssg.shell import parse

Expectation = tuple[str, ExpectedSecret | None]
# The records that `expected_secrets` has something to say about.
RECORDS_WITH_EXPECTATIONS = frozenset({ToolCall, Transcript, Notice, File})

_REQUEST = rb"(?i)\b(?:what(?:'s| is| are)|which|paste|provide|send|share|give|enter|supply|need|tell me|have)\b"
_OF_IDS = rb"(?i)\b(?:commit|sha|hash|checksum|ids?|revision|trace)\b"
# Other ways to speak of a password.
_PASSWORD = (
    r"log ?in(?= with| as| using| is|:)|sign[ -]?in(?= with| as| using)"
    r"|passwort|kennwort|wachtwoord|mot de passe|contraseña|senha"
    r"|hasło|пароль|Пароль|密码|密碼|パスワード|비밀번호"
).encode()
_FETCHES = frozenset(b"get read show reveal fetch retrieve access create generate decrypt".split())
_VALUES = frozenset(("value", "text", "secret_value", "secretvalue", "secretstring", "plaintext", "payload"))
# A prompt that is longer is mostly pasted, and what it mentions says little of the rest.
_LONGEST_TYPED = 800


def expected_secrets(record: object) -> Iterator[Expectation]:
    """The texts of one record of a transcript, each with the secret that it is expected to hold, if any."""
    if isinstance(record, ToolCall):
        yield from _of_call(record)
    elif isinstance(record, Transcript):
        yield from _of_prompts(record)
    elif isinstance(record, Notice) and record.kind == "shell":
        yield record.text, of_command(encode(record.title))
    elif isinstance(record, File) and record.text:
        yield record.text, of_file(encode(record.name))


def printed_login(call: ToolCall) -> list[str]:
    """The user's login, if the call starts by asking for it on this machine."""
    commands = parse(call.target) if call.kind == "run" and "whoami" in call.target else []
    if not commands or commands[0].words != ["whoami"] or commands[0].wrappers or commands[0].pipe:
        return []
    return re.findall(r"\A(?:[\w.-]+\\)?([\w.-]{1,40})\r?(?:\n|\Z)", call.output)


def _of_call(call: ToolCall) -> Iterator[Expectation]:
    if call.output and (expectation := _of_output(call)):
        yield call.output, expectation if call.status != "error" else expectation.at_most(Reach.MIXED)
    if call.kind in ("other", "web"):
        yield from _of_arguments(call.args, encode(call.tool_name))
    for change in call.changes:
        if expectation := of_file(encode(change.path)):
            yield from ((hunk.text, expectation._replace(is_diff=True)) for hunk in change.hunks)
    for question in call.questions:
        if question.answer not in question.options and (name := _mentioned(encode(question.text[-400:]))):
            yield question.answer, ExpectedSecret(name, Reach.WHOLE if _requested(question.text) else Reach.MIXED)


def _of_arguments(args: object, tool: bytes) -> Iterator[Expectation]:
    """What a tool stores or types, where the tool's name or another argument calls it a secret."""
    if isinstance(args, list):
        yield from (pair for item in args for pair in _of_arguments(item, tool))
    elif isinstance(args, dict):
        texts = {str(key).lower(): value for key, value in args.items() if isinstance(value, str)}
        for key in texts.keys() & _VALUES:
            others = (encode(text) for label, text in texts.items() if label != key and len(text) < 80)
            labels = [re.sub(rb"(?i)field|input|\[type|\[name", b"", text) for text in others]
            name = surest_secret_name((tool, *labels))
            if name and name.sure:
                yield texts[key], ExpectedSecret(name, Reach.WHOLE if len(texts[key].split()) == 1 else Reach.MIXED)
        yield from (pair for item in args.values() for pair in _of_arguments(item, tool))


def _of_output(call: ToolCall) -> ExpectedSecret | None:
    if call.kind == "run":
        return of_command(encode(call.target))
    if call.kind == "read":
        return of_file(encode(call.target))
    if call.kind != "other":
        return None
    tool = encode(call.tool_name)
    values = [
        encode(value) for value in (call.target, *call.args.values()) if isinstance(value, str) and len(value) < 200
    ]
    commands = [encode(str(value)) for key, value in call.args.items() if re.search("command|cmd|sql|query", str(key))]
    name = surest_secret_name(text for text in (tool, *values) if b" " not in text)
    if not (name and name.sure):
        is_store = re.search(rb"(?i)vault|1password|bitwarden|keychain|doppler|infisical", tool)
        return (
            ExpectedSecret(SECRET, Reach.AMONG)
            if is_store
            else next(filter(None, (*map(of_file, values), *map(of_command, commands))), None)
        )
    return ExpectedSecret(name, Reach.MIXED if _FETCHES.isdisjoint(words_of(tool)) else Reach.WHOLE)


def _of_prompts(transcript: Transcript) -> Iterator[Expectation]:
    """A prompt that answers a request for a secret, or that speaks of one."""
    said = ""
    for message in transcript.messages:
        if isinstance(message, AgentMessage):
            said = next((part.text for part in reversed(message.content) if isinstance(part, Text)), said)
        elif isinstance(message, UserMessage):
            for text in (
                part.text for part in message.content if isinstance(part, Text) and len(part.text) < _LONGEST_TYPED
            ):
                if name := _requested(said):
                    is_grouped = "app password" in said.lower() and re.fullmatch(r"(?:[a-z]{4}\s?){4}", text)
                    is_all = len(text.split()) == 1 or len(text.split()) >= 12 or is_grouped
                    yield text, ExpectedSecret(name, Reach.WHOLE if is_all else Reach.AMONG)
                elif name := _mentioned(encode(text)) or _mentioned_at_end(said):
                    yield (
                        text,
                        ExpectedSecret(name, Reach.MIXED, is_typed=name.sure and not re.search(_OF_IDS, encode(text))),
                    )
                said = text if len(text) < 100 and text.rstrip().endswith(":") else ""


def _requested(said: str) -> SecretName | None:
    """The secret that the end of a message asks for, within a few words of the asking."""
    text = encode(said[-600:])
    for request in re.finditer(_REQUEST, text):
        words = re.split(rb"[.?!\n](?:\s|$)", text[request.end() :])[0].split()[:7]
        if words[:1] == [b"it"]:  # In `make a token and send it`, the secret comes first.
            words = re.split(rb"[.?!\n]\s", text[: request.start()])[-1].split()[-7:]
        is_other = any(word in (b"to", b"commit", b"file", b"branch", b"name", b"id") for word in words[:2])
        if not is_other and (name := _mentioned(b" ".join(words))):
            return name
    return None


def _mentioned_at_end(said: str) -> SecretName | None:
    """The secret that the end of a message speaks of, unless the reply to it may be a hash or an id."""
    name = _mentioned(text := encode(said[-300:]))
    return name and SecretName(name.kind, not re.search(_OF_IDS, text))


def _mentioned(text: bytes) -> SecretName | None:
    if re.search(_PASSWORD, text.lower()):
        text = re.sub(_PASSWORD, b" password ", text, flags=re.IGNORECASE)
    if not re.search(rb"pass|secret|token|key|cred|mnemonic|p(?<!\wp)(?:at|wd?)\b", text.lower()):
        return None
    words = [b"", *re.findall(rb"[\w-]++", re.sub(PLACEHOLDER.encode(), b"", text)), b""]
    name = surest_secret_name(
        b" ".join(words[at - 1 : at + 2]) for at in range(1, len(words) - 1) if as_secret_name(words[at])
    )
    # Between people, `the key` is a secret, and `the tests pass` is none.
    return SecretName(name.kind, True) if name and (name.sure or name.kind == "api-key" or b"pw" in words) else None

"""Sample transcripts, written as short scripts, with their secrets made up at run time.

`# NAME` starts a script. `$ ` starts a command, `! ` a shell escape, `READ ` and `WRITE ` a file, `TOOL ` a tool with
its arguments as JSON, and `ASK ` a question; the lines below each are its output, content or answer. `USER: ` and
`AGENT: ` start a message. «This» must go and ⟨this⟩ must stay. Inside either, or in single angle quotes, unchecked, a
shape and a length such as `hex 32` stand for a made-up value. `hex 32b` is another. `⇥` is a tab, and `↵`
a line break inside a command. No command here is ever run.
"""

import json
import random
import re
from base64 import b64encode
from string import ascii_lowercase, ascii_uppercase, digits
from typing import NamedTuple
from uuid import UUID

from stdnum import iban, luhn

from ssg.model import AgentMessage, FileChange, Hunk, Notice, Question, Text, ToolCall, Transcript, UserMessage
from ssg.redact.walk import Leaves
from tests.redact.made_up import ALNUM, HEX

ALPHABETS = {"num": digits, "hex": HEX, "low": ascii_lowercase + digits, "up": ascii_uppercase + "234567"}
ALPHABETS |= {"alnum": ALNUM, "b64": ALNUM + "+/", "url": ALNUM + "-_", "pw": ALNUM + "!#%+-"}
SHAPE = re.compile(rf"({'|'.join(ALPHABETS)}|uuid|encoded|[Nn]ame|words|card|iban) (\d+)[a-z]?")


class Case(NamedTuple):
    transcript: Transcript
    gone: list[str]
    stays: list[str]

    def faults(self, redacted):
        text = "\0".join(Leaves(redacted).strings)
        leaked = [f"leaked {value}" for value in self.gone if value in text]
        return leaked + [f"lost {value}" for value in self.stays if value not in text]


def scripts(file):
    parts = re.split(r"(?m)^# ([a-z0-9]+-[a-z0-9-]+)\n", file.read_text(encoding="utf-8"))
    return dict(zip(parts[1::2], parts[2::2], strict=True))


def case(script, seed=1):
    marked = {"«": [], "⟨": [], "‹": []}

    def fill(mark):
        shape = SHAPE.fullmatch(mark[2])
        value = made_up(random.Random(f"{seed} {script} {mark[2]}"), shape[1], int(shape[2])) if shape else mark[2]
        half = len(value) // 2
        marked[mark[1]] += [value[:half], value[half:]] if shape and mark[1] == "«" and half >= 10 else [value]
        return value

    return Case(transcript(re.sub(r"([«⟨‹])(.+?)[»⟩›]", fill, script)), marked["«"], marked["⟨"])


def made_up(source, shape, size):
    if shape == "uuid":
        return str(UUID(int=source.getrandbits(128), version=4))
    if shape == "encoded":
        return b64encode(made_up(source, "alnum", size).encode()).decode()
    if shape == "name":
        return "".join(source.choice("aeiou" if at % 2 else "bdfgklmnrst") for at in range(size))
    if shape == "Name":
        return made_up(source, "name", size).title()
    if shape == "card":
        body = "4" + made_up(source, "num", size - 2)
        return body + luhn.calc_check_digit(body)
    if shape == "iban":
        body = made_up(source, "num", size - 4)
        return "DE" + iban.calc_check_digits("DE00" + body) + body
    if shape == "words":
        return " ".join(made_up(source, "name", source.randint(4, 7)) for _ in range(size))
    return "".join(source.choices(ALPHABETS[shape], k=size))


def transcript(script):
    parts = re.split(r"(?m)^(\$|!|READ|WRITE|TOOL|ASK|USER:|AGENT:) ", script.replace("⇥", "\t"))
    return Transcript(cwd="/srv/shop", messages=tuple(map(_message, parts[1::2], map(str.rstrip, parts[2::2]))))


def _message(mark, text):
    first, _, rest = text.partition("\n")
    match mark:
        case "USER:":
            return UserMessage(content=(Text(text=text),))
        case "!":
            return Notice(kind="shell", title=first, text=rest)
        case "AGENT:":
            part = Text(text=text)
        case "$":
            part = ToolCall(tool_name="Bash", kind="run", target=first.replace("↵", "\n"), output=rest)
        case "READ":
            part = ToolCall(tool_name="Read", kind="read", target=first, output=rest)
        case "WRITE":
            change = FileChange(path=first, action="add", hunks=(Hunk(text=re.sub(r"(?m)^", "+", rest)),))
            part = ToolCall(tool_name="Write", kind="edit", target=first, changes=(change,))
        case "ASK":
            part = ToolCall(tool_name="Ask", kind="question", questions=(Question(text=first, answer=rest),))
        case _:
            name, _, args = first.partition(" ")
            part = ToolCall(tool_name=name, args=json.loads(args), output=rest)
    return AgentMessage(content=(part,))

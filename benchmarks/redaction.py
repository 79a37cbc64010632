"""List what redaction takes for a secret or a personal value, and measure its processor time.

    python benchmarks/redaction.py --logs FOLDER...      # Every log in these folders
    python benchmarks/redaction.py FOLDER...             # Their text files, as the reads of a log
    python benchmarks/redaction.py --misses              # How often a random value stays after a secret's name
    python benchmarks/redaction.py --hostile             # The time for text that repeats what a rule looks for

Each line that changed is printed as it was, so run this only on text that holds no real secret.
"""

import argparse
import random
import re
import string
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ssg.errors import SourceError
from ssg.model import AgentMessage, ToolCall, Transcript
from ssg.readers import read
from ssg.redact import redact
from ssg.redact.search import edits_for
from ssg.redact.walk import Leaves
from ssg.settings import RedactSettings

LARGEST_FILE = 200_000
READS_IN_A_LOG = 100
PLACEHOLDER = re.compile(r"\[redacted:[\w.-]+\]")
FRAMES = (
    "DB_PASSWORD={}",
    "API_TOKEN={}",
    "password: {}",
    "api_key: {}",
    '"password": "{}"',
    'token = "{}"',
    "--password {}",
)
ALNUM = string.ascii_letters + string.digits
SHAPES = {
    "32 hexadecimal digits": (32, "0123456789abcdef"),
    "24 letters and digits": (24, ALNUM),
    "12 letters and digits": (12, ALNUM),
    "16 characters of Base64": (16, ALNUM + "+/"),
    "16 letters, digits and 28 signs": (16, ALNUM + "!#$%&()*+,-./:;<=>?@[]^_{|}~"),
}
# Each is repeated, with another random value for each `@@`, and another digit for each `#`.
HOSTILE = (
    *("secret @@ ", "password=@@ ", "@@\n", "AKIAABCDEFGHIJKLMNOP @@ ", "TOKEN=\\n%41\r", "token: ", "password\t"),
    *("name: token\nvalue\n", "token:\nvalue:\n", '"password":{', "key,key\n", "pw|pw\n", "key\n", "api_key,b\n@@,2\n"),
    *(" -u", "curl -u a -p ", "a -u b -p @@\n", "a set token\n", "$ op read @@\n", "echo a > .token\n", "\b\n"),
    *("pw|" * 600 + "\n", "pw," * 600 + "!\n", "key  " * 300 + "\na  b" * 300, "pw_@@,a\n", "keys:[a,", "secret(a,"),
    *("a set token####\n", "echo #### > .token\n", "#\b\n"),
    *("home-", "/Users/a b", "a@b.co ", "://a/hook/@@ ", "kind: Secret\n", "authorization:", "PRIVATE KEY-----"),
    *(
        "phone: 2## 8## 9### ",
        "+49 151 ######## ",
        '{"name":"A@@","tel":"0171#######"}',
        "name,phone\nAb Cd,0171#######\n",
    ),
    *(
        "card 4############### ",
        "DE#################### ",
        "5##-##-#### ",
        "ssn: 538417726 {",
        "|Ab Cd|+1 415 837 2910",
    ),
    *(
        "log in with a / ",
        "my password is ",
        "token " + "f" * 40 + " ",
        "/home/@@/a ",
        "Ab, +1 415 837 2910 parameter\n",
    ),
)


def hostile(size: int = 100_000) -> None:
    """As the output of a call that asks for secrets, so that every rule reads it."""
    source = random.Random(0)
    redact("The scanner is loaded first.", RedactSettings())
    for unit in HOSTILE:
        text = re.sub("@@", lambda _: "".join(source.choices(ALNUM, k=16)), unit * (size // len(unit)))[:size]
        text = re.sub("#", lambda _: source.choice(string.digits), text)
        call = ToolCall(tool_name="Bash", kind="run", target="cat .env", output=text)
        started = time.process_time()
        redact(Transcript(messages=(AgentMessage(content=(call,)),)), RedactSettings())
        print(f"{(time.process_time() - started) * 1e6 / len(text):5.1f} s for each MB of {unit!r}")


def misses() -> None:
    """A value is missed if any 6 characters of it in a row stay."""
    source = random.Random(0)
    for shape, (length, alphabet) in SHAPES.items():
        rates: list[float] = []
        for frame in FRAMES:
            values = ["".join(source.choices(alphabet, k=length)) for _ in range(1000)]
            texts = redact([frame.format(value) for value in values], RedactSettings())[0]
            pairs = zip(values, texts, strict=True)
            rates.append(
                sum(any(value[at : at + 6] in text for at in range(length - 5)) for value, text in pairs) / 1000
            )
        print(f"{shape}: {sum(rates) / len(rates):.2%}, at worst {max(rates):.1%}")


def logs(files: list[Path]) -> Iterator[Transcript]:
    for file in files:
        if "subagents" not in file.parts and not file.name.startswith("agent-"):
            with suppress(SourceError):
                yield from read(file).transcripts


def reads(files: list[Path]) -> Iterator[Transcript]:
    for at in range(0, len(files), READS_IN_A_LOG):
        calls: list[ToolCall] = []
        for file in files[at : at + READS_IN_A_LOG]:
            with suppress(UnicodeDecodeError):
                if file.stat().st_size <= LARGEST_FILE and "\0" not in (text := file.read_text(encoding="utf-8")):
                    calls.append(ToolCall(tool_name="Read", kind="read", target=str(file), output=text))
        yield Transcript(messages=(AgentMessage(content=tuple(calls)),))


def removed(leaves: Leaves, settings: RedactSettings) -> Iterator[tuple[str, str]]:
    """The start of the first value that went from each line, and the text around it."""
    for text, edit in edits_for(leaves.strings, settings, leaves.context).items():
        for old, new in zip(text.split("\n"), edit.text.split("\n"), strict=True):
            if old != new and (mark := PLACEHOLDER.search(new)):
                at = mark.start()
                yield old[at : at + 12], f"{mark[0]} {old[max(0, at - 60) : at].lstrip()}«{old[at : at + 70]}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", nargs="*", type=Path)
    parser.add_argument("--logs", action="store_true", help="read the files as logs")
    parser.add_argument("--misses", action="store_true", help="count the misses among random values")
    parser.add_argument("--hostile", action="store_true", help="time the inputs that take longest")
    options = parser.parse_args()
    if options.misses or options.hostile:
        (misses if options.misses else hostile)()
        return
    files = sorted(file for folder in options.folders for file in folder.rglob("*") if file.is_file())
    found: dict[str, str] = {}
    size, seconds = 0, 0.0
    for transcript in (logs if options.logs else reads)(files):
        started = time.process_time()
        redact(transcript, RedactSettings())
        seconds += time.process_time() - started
        leaves = Leaves(transcript)
        size += sum(map(len, leaves.strings))
        found = dict(removed(leaves, RedactSettings(off=("email", "home")))) | found
    print(*sorted(found.values()), sep="\n")
    print(f"{len(found)} different values in {size / 1e6:.1f} MB of text, redacted in {seconds:.2f} s")


if __name__ == "__main__":
    main()

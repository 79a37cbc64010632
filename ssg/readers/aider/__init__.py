"""Aider's `.aider.chat.history.md`, with a conversation for each run that has a prompt.

Left out on purpose: all that Aider says before the first prompt, which holds the command line and so perhaps a key;
its questions with their subjects and answers; and the lines in `_NOISE`.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise

from ssg.model import Transcript
from ssg.readers.aider.edits import add_reply, was_read_as_prose
from ssg.readers.aider.history import QUESTION, START, Exchange, exchanges, is_partly_trimmed, runs
from ssg.readers.common.builder import TranscriptBuilder
from ssg.readers.common.log import Log
from ssg.readers.common.values import parse_time

_MODEL = re.compile(r"(?:Main model|Models?|Editor model): (\S+) with ")
_TOKENS = re.compile(r"([\d.,]{1,12})([kM]?) (sent|cache hit|received)")
_COST = re.compile(r"\$(\d{1,6}\.\d{1,12}) session")
_ERROR = re.compile(r"litellm\.|\w{0,40}Error\b|The LLM did not conform|Model \S+ has hit a token limit|Unable to ")
_COMMAND = re.compile(r"/[a-z][a-z-]*(?:\s|$)|!")
_CREATED = re.compile(r"Creating empty file (.+)|(?:Allow creation of new file|No files .* to create) (.+)\? .*y$")
_AUTOMATIC = re.compile(r"I added these files to the chat: |# Fix any errors below|# \d+ SEARCH/REPLACE blocks? failed")
"""How the prompts start that Aider writes by itself."""
_MODE = re.compile(r"/(?:ask|code|architect|context|help)\s+(?=\S)")
_ABOUT_A_NAME = ("Add file", "Add URL", "Create new", "Allow edits", "Open ")
_NOISE = re.compile(
    r"Aider v\d|(?:Main |Weak |Editor )?[Mm]odels?: |Git repo: |Repo-map|Has it been deleted|Initial repo scan"
    r"|Tokens: |Cost: \$|You can (?:use /undo|skip this)|Added \d+ lines? of output|Applied edit to |Skipping edits to "
    r"|Creating empty file |Multiline mode: |Restored previous conversation|https://aider\.chat/|\^C"
)


def detect(log: Log) -> bool:
    return bool(START.match(next((text for _, text in log.lines() if text.strip()), "")))


def read(log: Log) -> Iterator[Transcript]:
    for started, lines in runs(log):
        run = _Run(TranscriptBuilder(log))
        # Release 1.1 lost turns of such a run. Neither its numbers nor its anchors may now name something else.
        is_mended = is_partly_trimmed(lines)
        log.renumbered = log.renumbered or is_mended
        for exchange in exchanges(lines):
            is_new = is_mended or was_read_as_prose(exchange.text, exchange.notes)
            with run.builder.record(exchange.line, f"line {exchange.line}" if is_new else None):
                run.add(exchange)
        run.end_turn()
        if run.asked:
            name = "aider-" + re.sub(r"\D", "", started)
            yield run.builder.finish(agent="Aider", id=name, started=parse_time(started), finished=run.answered or None)


class _Run:
    def __init__(self, builder: TranscriptBuilder) -> None:
        self.builder = builder
        self.asked = self.answered = self._stopped = False
        self._model = self._echo = self._reply = ""
        self._created: set[str] = set()
        """The files that Aider said it would make, and has not yet written. No other file is new."""

    def add(self, exchange: Exchange) -> None:
        builder, text = self.builder, exchange.text
        notes = exchange.notes
        for before, note in pairwise(["", *notes]):
            self._count(note)
            if note.startswith("Create new file?") and note.endswith("y"):
                self._created.add(before)
            elif created := _CREATED.match(note):
                self._created.add(created[1] or created[2])
        echo, reply, self._echo, self._reply = self._echo, self._reply, "", ""
        if exchange.speaker == "user":
            self.end_turn()
        elif not (self.asked or self.answered):
            return
        if exchange.speaker == "model":
            self.asked = self.answered = True
            builder.model(self._model)
            self._reply = add_reply(builder, exchange, self._created)
        elif mode := _MODE.match(text):  # Aider writes the prompt again, without the command.
            self._echo = text[mode.end() :]
            self._ask(self._echo)
        elif _COMMAND.match(text):
            self.answered = True
            shell = re.match(r"!|/run |/test |/(?=git )", text)
            title = text[shell.end() :].strip() if shell else " ".join(text.split())
            said = (note for note in _without_questions(notes) if not _NOISE.match(note))
            builder.notice("shell" if shell else "command", title, "\n".join(said).strip())
            return
        elif text and text != echo:
            self._ask(text)
            if text.split() == reply.split():
                builder.prompt_to_notice("task", "Aider passed the architect's reply to the editor")
            elif _AUTOMATIC.match(text):
                builder.prompt_to_notice("task", "A message that the user did not type", text)
            elif notes and notes[0].startswith("Invalid command: "):
                builder.prompt_to_notice("info", "A mistyped command", text)
        if self.asked:
            self._notes(notes)

    def end_turn(self) -> None:
        """Aider notes Ctrl-C before the part of the reply that had come."""
        if self._stopped:
            self._stopped = False
            self.builder.notice("interrupted")

    def _ask(self, text: str) -> None:
        self.asked, self.answered = True, False
        self.builder.model(self._model)
        self.builder.user(text)

    def _count(self, note: str) -> None:
        if (model := _MODEL.match(note)) and not note.startswith("Editor"):
            self._model = model[1]
        if note.startswith("Tokens: "):
            counts = {
                what: float(number.replace(",", "")) * {"k": 1e3, "M": 1e6}.get(unit, 1)
                for number, unit, what in _TOKENS.findall(note)
            }
            self.builder.usage(None, *(round(counts.get(what, 0)) for what in ("sent", "cache hit", "received")))
        if note.startswith(("Tokens: ", "Cost: ")) and (cost := _COST.search(note)):
            self.builder.cost(cost[1], "session")

    def _notes(self, notes: list[str]) -> None:
        builder, said = self.builder, list[str]()

        def flush() -> None:
            if any(map(_ERROR.match, said)):
                builder.notice("error", text="\n".join(said).strip())
            elif any(said):
                builder.notice("info", "Aider said", "  \n".join(said).strip())
            said.clear()

        for note in _without_questions(notes):
            if note.startswith("Running "):
                flush()
                builder.result(builder.call("run", {"command": note.removeprefix("Running ")}, kind="run"))
            elif re.match(r"Commit [0-9a-f]{7,40} ", note):
                flush()
                builder.result(builder.call("commit"), note, intent="Committed", target=note.removeprefix("Commit "))
            elif note.startswith("^C") and not self.answered:
                self._stopped = True
            elif not _NOISE.match(note):
                said.append(note)
        flush()


def _without_questions(notes: list[str]) -> list[str]:
    """The line before a question about a file, a command or an address is its subject."""
    kept: list[str] = []
    for note in notes:
        if not QUESTION.search(note):
            kept.append(note)
        elif kept and (note.startswith("Run shell") or (note.startswith(_ABOUT_A_NAME) and " " not in kept[-1])):
            kept.pop()
    return kept

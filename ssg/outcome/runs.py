"""Shell calls as runs: each with its commands, all its output however late it came, and how it ended."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile
from typing import Generic, Literal

from msgspec.structs import replace

from ssg.model import Cut, Notice, ToolCall
from ssg.outcome.arguments import Git, git
from ssg.outcome.findings import Place
from ssg.outcome.paths import Project
from ssg.shell import Command, parse
from ssg.shell.paths import resolve
from ssg.shell.programs import ANSWER_BY_EXIT_CODE, CHANGE_FOLDER, CHANGE_NOTHING, ECHOES, SELDOM_FAIL

Event = ToolCall | Cut | Notice

STARTS_AFRESH = ("Codex", "Gemini CLI", "OpenCode", "pi")
"""Agents that start each command in the folder that its call names. Others keep one shell, which stays where it is."""
_SILENT_ON_SUCCESS = ("Claude Code", "pi")
"""Agents whose logs mark every command that fails and give no exit code otherwise. In others, no code says nothing."""
_BACKGROUND = re.compile(r"Command (?:running in|[^\n]{0,80}to the) background[^\n]{0,12}ID: ([\w-]+)")
_STILL_RUNNING = re.compile(
    r"(?i)session(?:[ _]?id)?\W{1,3}\d+\W*\Z|<command with (?:shell)?id: (\S+) is still running"
)
_OUTPUT_FILE = re.compile(r"(?:(?:sleep \d+(?:;| &&) )?(?:cat|tail(?: -n)?(?: -?\d+)?) )?\S*/([\w-]+)\.output")
_ENDED = re.compile(r'Background command "(.*)" (?:completed|failed)\D{0,20}(\d{1,3})\)?')
_REFUSED = re.compile(
    r"Permission (?:to use|for this)|[^\n]{0,60}(?:requires? approval|requested permissions|PreToolUse)"
    r"|Script error|InputValidationError|exec_command failed"
)
_POLLS = ("write_stdin", "wait")
"""Codex's. The one in which a command ends is a run of that command, with the end of its output."""
_POLL_INTENTS = ("Waited for", "Typed into")
"""Of a script of Codex's that only polls."""
_SKIPPED = ("Sibling tool call errored", "Cancelled: parallel tool call")
_TIMED_OUT = re.compile(r"[Cc]ommand timed out")
_LONGEST_NOTE = 400
"""Of those that an agent puts after a command's output."""
_MAX_SECTIONS = 50
_STOPPED = (124, 130, 137, 143)
"""The exit codes of a command that ran out of time, or was ended by a signal."""
_NO_FOLDER = re.compile(r"[^\n]{0,40}\bcd:[^\n]{0,300}[Nn]o such file")
_COMPLAINT = re.compile(r"(?m)^(?:fatal|error): (?!.*could not compile)|No such file or dir|Permission denied")
_ESCAPE = re.compile(r"\x1b\[[0-9;?]*+[A-Za-z]")


@dataclass(eq=False)
class Run(Generic[Place]):
    """A script that was run."""

    place: Place
    """The last call that told something of it."""
    commands: list[Command]
    ending: Literal["succeeded", "failed", "unknown"] = "unknown"
    is_over: bool = True
    """False if it was stopped, or may still be running."""
    truncated: bool = False
    pieces: list[str] = field(default_factory=list)
    """Of the output. There is none if the call has no result."""
    is_recorded: bool = True
    """False if its output is empty only because the log keeps none."""
    programs: dict[Command, list[str]] = field(init=False)
    """The commands that may do more than print, and do it on this machine, with their words."""
    gits: dict[Command, Git] = field(init=False)

    @cached_property
    def output(self) -> str:
        text = "\n".join(self.pieces)
        text = _ESCAPE.sub("", text) if "\x1b" in text else text
        return text.replace("\r\n", "\n").replace("\r", "\n")

    def sections(self) -> list[tuple[list[Command], str]]:
        """The commands from each label that the script echoed to the next one, and what they printed."""
        sections: list[tuple[list[Command], str]] = []
        commands: list[Command] = []
        rest = f"\n{self.output}\n"
        for command in self.commands:
            label = " ".join(command.words[1:]) if command.program in ECHOES and not command.optional else ""
            if len(label) > 1 and len(sections) < _MAX_SECTIONS and rest.count(f"\n{label}\n") == 1:
                printed, _, rest = rest.partition(f"\n{label}")
                sections.append((commands, printed))
                commands = []
            commands.append(command)
        return [*sections, (commands, rest)]

    def __post_init__(self) -> None:
        self.programs = {
            command: command.words
            for command in self.commands
            if command.words and command.program not in CHANGE_NOTHING and not command.is_remote
        }
        self.gits = {
            command: found
            for command, words in self.programs.items()
            if (found := git(list(map(command.expanded, words)), command.folder))
        }

    def end(self, exit_code: int) -> None:
        if exit_code in _STOPPED:
            self.is_over = False
        else:
            self.ending, self.is_over = "failed" if exit_code else "succeeded", True

    def succeeded(self, command: Command) -> bool:
        """The exit code shows that it ran, and went well."""
        return self.ending == "succeeded" and command.decides and not command.optional

    def went_through(self, command: Command) -> bool:
        """It ran, and nothing shows that it went wrong. For commands that seldom do."""
        is_clean = self.ending != "failed" and bool(self.pieces) and self.is_recorded and not self._has_complaint
        return self.succeeded(command) or (is_clean and self.started(command))

    def failed(self, command: Command) -> bool:
        """The script failed, and nothing else in it is likely to have."""
        return self.ending == "failed" and self._suspects == [command]

    def started(self, command: Command) -> bool:
        """Nothing before it can have kept it from running."""
        return command in self._started

    @cached_property
    def _has_complaint(self) -> bool:
        return bool(_COMPLAINT.search(self.output))

    @cached_property
    def _suspects(self) -> list[Command]:
        return [command for command in self.commands if command.decides and not self._is_reliable(command)]

    @cached_property
    def _started(self) -> set[Command]:
        started: set[Command] = set()
        for command in self.commands:
            before = command.after
            is_free = not before or self.succeeded(before) or (before in started and self._is_reliable(before))
            if is_free and not command.optional:
                started.add(command)
        return started

    def _is_reliable(self, command: Command) -> bool:
        found = self.gits.get(command)
        if found:
            return found.verb in ("add", "status")
        return not command.words or (command.program in SELDOM_FAIL and not command.wrappers)


def is_gap(event: Event) -> bool:
    """Whether calls may be missing here."""
    if isinstance(event, Notice):
        return event.kind == "omitted" or (event.cut and event.kind == "shell")
    return isinstance(event, Cut) and event.what in ("call", "turn")


def find_runs(events: Sequence[tuple[Place, Event]], project: Project, agent: str) -> dict[int, list[Run[Place]]]:
    """The runs, by the index of the event that started them."""
    runs: dict[int, list[Run[Place]]] = {}
    waiting: dict[str, Run[Place]] = {}
    away = below = ""
    for index, (place, event) in enumerate(events):
        if isinstance(event, Notice):
            if event.kind == "shell":
                folder = below if below and event.title.startswith("cd ..") else project.root
                runs[index] = [Run(place, parse(event.title, folder), pieces=[event.text])]
            elif event.kind == "task" and (ended := _ENDED.fullmatch(event.title)) and ended[1] in waiting:
                waiting[ended[1]].end(int(ended[2]))
        elif isinstance(event, Cut):
            continue
        elif waiting and (polled := _polled(event)) and polled in waiting:
            _add_poll(waiting[polled], place, event)
        elif event.kind == "run" and not event.language and _was_run(event):
            folder = away or (below if below and event.target.startswith("cd ..") else project.folder_of(event))
            runs[index] = [_start(place, call, folder, agent) for call in _separate_scripts(event)]
            run = runs[index][-1]
            if agent not in STARTS_AFRESH:
                away = _folder_left_in(run, away, project)
                if event.target.startswith("cd "):
                    below = _subfolder_left_in(run, project)
            if background := _BACKGROUND.match(event.output):
                waiting[background[1]] = waiting[event.intent or event.target] = run
            elif event.exit_code is None or agent == "Codex":
                running = _STILL_RUNNING.search(event.output[-_LONGEST_NOTE:])
                waiting[event.target] = waiting[(running and running[1]) or str(event.args.get("shellId"))] = run
    return runs


def _folder_left_in(run: Run[Place], away: str, project: Project) -> str:
    """Where a lasting shell stays, if a script has ended by taking it out of the project."""
    if run.commands and (last := run.commands[-1]).program in CHANGE_FOLDER and run.ending == "succeeded":
        away = resolve(last.words[-1], last.folder)
    elif away and run.commands:
        away = run.commands[-1].folder
    return away if away and not project.holds(away) and "cwd was reset" not in run.output else ""


def _subfolder_left_in(run: Run[Place], project: Project) -> str:
    """Where in the project a lasting shell may stay. Some are taken back, so only a later `cd ..` relies on it."""
    if not run.commands:
        return ""
    last = run.commands[-1]
    folder = resolve(last.words[-1], last.folder) if last.program in CHANGE_FOLDER else last.folder
    return folder if project.holds(folder) else ""


def _separate_scripts(call: ToolCall) -> list[ToolCall]:
    """One call of Codex's may run several. Each then stands above its output, and the exit code is the worst one."""
    if call.tool_name != "exec" or not call.output.startswith("$ "):
        return [call]
    calls, left = [], call.target.split("\n")
    for piece in f"\n{call.output}".split("\n$ ")[1:]:
        lines = piece.split("\n")
        length = len(list(takewhile(lambda pair: pair[0] == pair[1], zip(left, lines, strict=False))))
        if not length:  # The output has such a line of its own.
            calls = [call]
            break
        calls.append(replace(call, target="\n".join(lines[:length]), output="\n".join(lines[length:])))
        del left[:length]
    unsure = [replace(each, status="completed", exit_code=None) for each in calls]
    return unsure if call.exit_code else unsure[:-1] + calls[-1:]


def _was_run(call: ToolCall) -> bool:
    if call.status == "error":
        return not (_REFUSED.match(call.output) or _NO_FOLDER.match(call.output))
    return call.status != "declined" and not (call.status == "interrupted" and call.output.startswith(_SKIPPED))


def _start(place: Place, call: ToolCall, folder: str, agent: str) -> Run[Place]:
    commands = parse(call.target, folder)
    run = Run(place, commands, truncated=call.truncated, pieces=[call.output.removesuffix("\n")] if call.status else [])
    run.is_recorded = not call.unconfirmed
    if call.status not in ("completed", "error") or (call.status == "error" and _TIMED_OUT.search(call.output)):
        run.is_over = False
    elif call.status == "error" or call.exit_code is not None:
        run.end(call.exit_code or int(call.status == "error"))
    elif (
        call.args.get("run_in_background")
        or _BACKGROUND.match(call.output)
        or _STILL_RUNNING.search(call.output[-_LONGEST_NOTE:])
    ):
        run.is_over = False
    elif agent in _SILENT_ON_SUCCESS and not (commands and commands[-1].program in ANSWER_BY_EXIT_CODE):
        run.end(0)
    return run


def _polled(call: ToolCall) -> str:
    """The id or the script of the run that a call asks after."""
    if call.tool_name in _POLLS or call.intent in _POLL_INTENTS:
        return call.target
    if call.tool_name in ("read_bash", "read_powershell") and "shellId" in call.args:
        return str(call.args["shellId"])
    if call.kind in ("read", "run"):
        file = _OUTPUT_FILE.fullmatch(call.target) if call.target.endswith(".output") else None
        return file[1] if file else ""
    ids = (call.args.get(name) for name in ("task_id", "bash_id", "shell_id"))
    return next((value for value in ids if isinstance(value, str)), "") if "Output" in call.tool_name else ""


def _add_poll(run: Run[Place], place: Place, call: ToolCall) -> None:
    speaks_for_run = call.kind == "other" or call.tool_name in _POLLS or call.intent in _POLL_INTENTS
    if call.status != "completed" and (call.status != "error" or not speaks_for_run):
        return
    run.is_over &= run.ending != "unknown"
    if call.output:
        if run.ending != "unknown" and run.pieces and call.output.strip() in run.pieces[-1]:
            return
        if run.pieces and call.output.startswith(run.pieces[-1]):  # Some tools give all the output each time.
            run.pieces.pop()
        run.pieces.append(call.output.removesuffix("\n"))
        run.place = place
        run.truncated |= (
            call.truncated
            or (call.first_line or 1) > 1
            or (not speaks_for_run and call.kind == "run" and "tail " in call.target)
        )
    if call.exit_code is not None and speaks_for_run:
        run.end(call.exit_code)

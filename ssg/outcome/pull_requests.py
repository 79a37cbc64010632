"""The pull requests that a session opened, acted on, or found for its own branch. One that it only read is none."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Generic

from msgspec.structs import replace

from ssg.model import ToolCall
from ssg.outcome.arguments import Arguments, parse
from ssg.outcome.findings import Place, PullRequest
from ssg.outcome.runs import Run
from ssg.shell import Command

_URL = r"(https?://[\w.:-]{1,200}(?:/[\w.~%-]{1,100}){1,8}?/(?:pull|pulls|merge_requests|pull-requests)/(\d{1,9}))\b"
_ALONE = rf"(?m)^[ \t]*+{_URL}(?:#\S*)?[ \t]*$"
_FIELD = rf"""(?m)(?:^url:\s|"(?:html_|web_)?url": ?"){_URL}(?:"|$)"""
_PUSHED = rf"(?m)^remote: +View merge request for .{{1,300}}\nremote: +{_URL}"
_TOOL = re.compile(r"(create|update|merge)[_-]?(?:(?:pull|merge)[_-]?request|pr)(?:$|\()", re.I)
_ACTIONS = ("edit", "update", "merge", "ready", "comment", "note", "review", "close", "reopen", "checkout")
_VALUED = (
    *("-t", "--title", "-b", "--body", "-F", "--body-file", "-R", "--repo", "-H", "--head", "-B", "--base"),
    *("--json", "-q", "--jq", "-X", "--method", "-f"),
)


class PullRequests(Generic[Place]):
    """Follows a session's calls, in order."""

    def __init__(self) -> None:
        self._by_url: dict[str, PullRequest[Place]] = {}
        self._unnamed: dict[str, tuple[Place, str]] = {}
        """The calls that opened one and gave no address, with their titles, by branch."""
        self._attempts = 0

    @property
    def has_unproven(self) -> bool:
        """A command may have opened one whose address no call shows."""
        return self._attempts > sum(found.opened for found in self._by_url.values())

    def found(self, recorded: Iterable[str]) -> tuple[PullRequest[Place], ...]:
        """With those that the log's own records name."""
        self._keep(None, [found for url in recorded for found in _urls(f"^{_URL}", url)])
        return tuple(self._by_url.values())

    def add_call(self, place: Place, call: ToolCall) -> None:
        """Take in a call of a host's own tool, such as an MCP server's. Codex calls those from a script."""
        name = call.target if call.tool_name == "exec" else call.tool_name
        if call.status != "completed" or not (tool := _TOOL.search(name)):
            return
        urls = _urls(_FIELD, call.output) or _urls(_URL, call.output)
        creates = tool[1].lower() == "create" and not re.search(r"(?i)already exists|^\W*(?:error|fail)", call.output)
        title, branch = (_text(call, *names) for names in (["title"], ["head", "head_branch", "source_branch"]))
        self._keep(place, urls[:1], creates, title)
        if title and tool[1].lower() == "update":
            self._retitle(urls[0][1] if urls else "", title if urls else "")
        if creates:
            self._attempts += 1
        if creates and branch and not urls:
            self._unnamed[branch] = place, title

    def add_run(self, run: Run[Place], branches: set[str]) -> None:
        if any(git.verb == "push" for git in run.gits.values()) and "View merge request" in run.output:
            self._keep(run.place, _urls(_PUSHED, run.output))
        commands = {
            command: parse(words[1:], _VALUED) for command, words in run.programs.items() if words[0] in ("gh", "glab")
        }
        if not commands:
            return
        alone, fields = _urls(_ALONE, run.output), _urls(_FIELD, run.output)
        by_number = {number: (url, number) for url, number in alone + fields}
        only = list(by_number.values()) if len(by_number) == 1 else []
        creating = [
            arguments for command, arguments in commands.items() if _creates(arguments) and not run.failed(command)
        ]
        exists = bool(re.search(r"(?i)(?:pull|merge) request .{0,300}already exists", run.output))
        if creating and not exists:
            self._attempts += len(creating)
            others = [arguments for arguments in commands.values() if not _creates(arguments)]
            urls = _created(alone, others)[-len(creating) :] or ([] if others else fields[:1])
            for url, arguments in zip(urls, creating, strict=False):
                self._keep(
                    run.place, [url], True, arguments.value("-t", "--title") if len(urls) == len(creating) else ""
                )
        is_ours = not branches.isdisjoint(re.findall(r'"headRefName": ?"([^"]*)', run.output))
        for command, arguments in commands.items():
            head = arguments.value("-H", "--head") or "".join(arguments.operands[2:3])
            for branch in {head} if head else branches:
                if only and branch in self._unnamed and arguments.operands[1:2] in (["view"], ["list"]):
                    place, title = self._unnamed.pop(branch)
                    self._keep(place, only, True, title)
            match arguments.operands:
                case ["pr" | "mr", "create" | "new", *_] if exists:
                    self._keep(run.place, only)
                case ["pr" | "mr", verb, which, *_] if verb in _ACTIONS and not run.failed(command):
                    named = _urls(_URL, which) if run.succeeded(command) else []
                    self._keep(run.place, [by_number[which]] if which in by_number else named)
                case ["pr" | "mr", verb] if verb == "view" or verb in _ACTIONS:
                    self._keep(run.place, only)
                case ["pr", "view", _] if is_ours:
                    self._keep(run.place, only)
                case ["pr", "list"] if arguments.value("-H", "--head") in branches:
                    self._keep(run.place, only)
            if not _creates(arguments) and not run.failed(command):
                self._add_new_title(command, arguments, run.succeeded(command), only)

    def _add_new_title(
        self, command: Command, arguments: Arguments, is_sure: bool, only: list[tuple[str, str]]
    ) -> None:
        match arguments.operands:
            case ["pr" | "mr", "edit" | "update", *which] if title := arguments.value("-t", "--title"):
                number = "".join(which[:1]).rpartition("/")[2] or (only[0][1] if only else "")
                self._retitle(number, title if is_sure else "")
            case ["api", path, *_] if "/pulls/" in path and any(word.startswith("title=") for word in command.words):
                self._retitle(path.rpartition("/")[2], "")

    def _retitle(self, number: str, title: str) -> None:
        """Without a number it can be any of them, so none keeps its title."""
        for url, found in self._by_url.items():
            if not number.isdecimal():
                self._by_url[url] = replace(found, title="")
            elif number == str(found.number):
                self._by_url[url] = replace(found, title="" if "$" in title else title)

    def _keep(self, place: Place | None, urls: list[tuple[str, str]], opened: bool = False, title: str = "") -> None:
        for url, number in urls:
            found = PullRequest(place=place, number=int(number), url=url)
            if opened:
                self._by_url[url] = replace(found, opened=True, title="" if "$" in title else title)
            self._by_url.setdefault(url, found)


def _text(call: ToolCall, *names: str) -> str:
    return next((value for name in names if isinstance(value := call.args.get(name), str)), "")


def _urls(pattern: str, text: str) -> list[tuple[str, str]]:
    """Each page's address, and its number."""
    return [(url, number) for url, number in re.findall(pattern, text) if not re.search(r"//api\.|/api/v\d", url)]


def _created(urls: list[tuple[str, str]], others: list[Arguments]) -> list[tuple[str, str]]:
    """Of the addresses that a script printed, those that its other commands cannot account for."""
    named = {operand for arguments in others for operand in arguments.operands[2:]}
    printers = sum("url" in each.value("-q", "--jq") or each.operands[1:2] == ["edit"] for each in others)
    return [url for url in dict.fromkeys(urls) if named.isdisjoint(url)] if len(urls) > printers else []


def _creates(arguments: Arguments) -> bool:
    match arguments.operands:
        case ["pr" | "mr", "create" | "new", *_]:
            return not arguments.has("--dry-run", "--web", "-w", "--help")
        case ["api", path, *_] if path.endswith("/pulls"):
            return (arguments.value("-X", "--method") or ("POST" if arguments.has("-f", "-F") else "")) == "POST"
    return False

"""A transcript with a mark of its own, and hostile markup, in every text field that a page shows."""

import re
from collections.abc import Iterator
from io import BytesIO
from shlex import quote
from typing import Any

from msgspec.structs import replace

from ssg.check import markup
from ssg.check.document import Document
from ssg.model import Artifact, File, FileChange, Hunk, Source, Todo, ToolCall, Transcript
from ssg.model.compose import agent, ask, notice, plan, read, run, say, subagent, think, tool, transcript, user
from ssg.settings import NoteSettings

_MARK = r"q\d+z"


class Probe:
    """Plants text, and then looks for it in pages."""

    def __init__(self) -> None:
        self._fields: dict[str, str] = {}
        self._required: list[str] = []

    def detail(self, field: str) -> str:
        """Text that a theme may leave out. Unless escaped, it breaks out of an element or of any attribute."""
        mark = f"q{len(self._fields)}z"
        self._fields[mark] = field
        return f"{mark}\"' x-{mark}=1 <x-{mark}>"

    def content(self, field: str) -> str:
        """Text that a theme must show."""
        self._required.append(f"q{len(self._fields)}z")
        return self.detail(field)

    def passage(self, field: str) -> str:
        """Content of which a preview is not enough."""
        return f"{self.detail(f'the start of {field}')}{' word' * 45}\n\n{self.content(field)}"

    def dropped(self, document: Document) -> Iterator[str]:
        shown = {mark for node in document.by_name["transcript"] for mark in re.findall(_MARK, markup.text(node.tag))}
        yield from (f"dropped: {self._fields[mark]}" for mark in self._required if mark not in shown)
        if not any(node.tag.find("img") for node in document.by_name["prompt"]):
            yield "dropped: an attached image"
        if not any(node.tag.find("img") for node in document.by_name["card"]):
            yield "dropped: a generated image"

    def badly_escaped(self, html: str, document: Document) -> Iterator[str]:
        names = " ".join(name for tag in document.tags for name in tag.attrs)
        for mark in (*re.findall(f"<x-({_MARK})>", html), *re.findall(f"x-({_MARK})", names)):
            yield f"unescaped: {self._fields[mark]}"
        for mark in re.findall(f"&amp;lt;x-({_MARK})", html):
            yield f"escaped twice: {self._fields[mark]}"

    def transcript(self) -> Transcript:
        content, detail, passage = self.content, self.detail, self.passage
        long_prompt = "\n\n".join([passage("a prompt"), *["More words. " * 20] * 40, content("a long prompt's end")])
        return transcript(
            user(long_prompt, *self._files("an attached")),
            agent(think(passage("a thought")), passage("narration") + ":", *self._calls()),
            notice("task", content("a background task's title"), passage("a background task's text")),
            agent(
                say(passage("an early answer"), final=True),
                think(detail("a last thought")),
                plan(passage("a plan"), title=detail("a plan's title")),
                Artifact(
                    text=passage("an artifact"), title=content("an artifact's title"), language=detail("a language")
                ),
                *self._sources("a cited"),
                *self._files("a generated"),
                passage("an answer"),
                ask(
                    content("a question"), content("the reply to a question"), options=(content("a question's option"),)
                ),
            ),
            *(
                notice(
                    kind, content(f"the title of a notice of kind {kind}"), passage(f"the text of one of kind {kind}")
                )
                for kind in ("command", "shell", "compaction", "info")
            ),
            notice("shell", detail("a command with brief output"), content("a command's brief output")),
            user(content("a short prompt")),
            agent(think(passage("an unordered thought")), run(content("an unordered call")), unordered=True),
            notice("error", content("an error's title"), passage("an error's text")),
            user(content("a queued prompt"), pending=True),
            title=content("the title"),
            agent=detail("the agent's name"),
            models=(detail("a model's name"),),
            id=detail("the transcript's id"),
            cwd="/" + detail("the project's folder"),
            branch=detail("the branch"),
            task=detail("a benchmark's task"),
            trial=detail("a benchmark's trial"),
            grade=detail("a benchmark's grade"),
            system_prompt=detail("the system prompt"),
        )

    def authors_own(self) -> dict[str, Any]:
        """The fields of a page that its author fills."""
        return {
            "author": self.detail("the author"),
            "facts": {self.detail("a fact's name"): self.detail("a fact")},
            "notes": (NoteSettings(at="m1", text=self.detail("a note")),),
        }

    def _calls(self) -> list[ToolCall]:
        content, detail, passage = self.content, self.detail, self.passage
        hunk = Hunk(text=f"-{content('a removed line')}\n+{content('an added line')}")
        change = FileChange(path=content("a changed path"), moved_to=content("a new path"), hunks=(hunk,), added=1)
        arguments = {content("an argument's name"): content("an argument"), "more": [{"key": content("a nested one")}]}
        child = subagent(passage("a subagent's task"), agent(run("ls"), passage("a subagent's answer")))
        return [
            read(content("a path in a read group"), passage("a file in a read group")),
            read(detail("a failed read's path"), content("a failed read's message"), failed=True),
            run(passage("a command"), passage("a command's output"), intent=detail("a call's intent")),
            read(content("a lone read's path"), passage("a lone read's file")),
            run("make", passage("a failed command's output"), failed=True),
            tool("Edit", kind="edit", changes=(change,)),
            *self._outcome(),
            tool("Grep", content("a search pattern"), passage("a search's result"), kind="search"),
            tool(
                "WebSearch",
                content("a web query"),
                passage("a web result"),
                kind="web",
                sources=self._sources("a found"),
            ),
            tool("WebFetch", "https://example.com/" + detail("a fetched address"), kind="web"),
            tool("WebFetch", "javascript:go()", kind="web"),
            tool("TodoWrite", kind="plan", todos=(Todo(text=content("a to-do item")),)),
            tool(detail("a tool's name"), content("a tool's target"), passage("a tool's output"), args=arguments),
            tool("Screenshot", files=self._files("a returned")),
            ask(content("a question without a reply"), status="declined"),
            replace(child, subagent=replace(child.subagent or Transcript(), agent=detail("a subagent's name"))),
        ]

    def _outcome(self) -> tuple[ToolCall, ...]:
        subject, title, test = map(self.detail, ("a commit's subject", "a pull request's title", "a check's command"))
        return (
            run("git commit", f"[main 1a2b3c4] {subject}", exit_code=0),
            run(f"gh pr create --title {quote(title)}", "https://github.com/example/app/pull/1", exit_code=0),
            run(f"pytest -k {quote(test)}", "1 passed in 0.1s", exit_code=0),
        )

    def _sources(self, which: str) -> tuple[Source, ...]:
        address = "https://example.com/" + self.detail(f"{which} source's address")
        return Source(url=address, title=self.content(f"{which} source's title")), Source(url="javascript:go()")

    def _files(self, which: str) -> tuple[File, ...]:
        from PIL import Image

        Image.new("RGB", (2, 2)).save(png := BytesIO(), "PNG")
        return (
            File(name=self.content(f"{which} file's name"), text=self.passage(f"{which} file's text")),
            File(name=self.detail(f"{which} image's name"), media_type="image/png", data=png.getvalue()),
            File(name=self.content(f"{which} remote file"), media_type="image/png", url="https://example.com/a.png"),
            File(media_type=self.detail(f"{which} file's type"), url="javascript:go()"),
        )

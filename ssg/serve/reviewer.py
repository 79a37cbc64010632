"""The review mode: it reads logs through the gate, and edits only the settings beside them."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import islice
from operator import ne
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple
from urllib.parse import quote

from msgspec import Meta, Struct, structs

from ssg.errors import SsgError, UsageError
from ssg.gate import Choice, Cleared, Conversation, OpenLog, Source
from ssg.group.short_text import count, shorten
from ssg.review import Item
from ssg.serve.addresses import Origin
from ssg.serve.changes import Change, apply
from ssg.serve.editor import LIST_SUFFIX, Editor
from ssg.serve.preview import Preview
from ssg.serve.sheet import sheet
from ssg.settings import PageSettings, page_settings_file
from ssg.system.stamps import digest_of

_SHORTEST, _LONGEST = 2, 1000
_NOT_IN_THE_LOG = "The log does not have that text as the page shows it. Select less, or leave the whole thing out."
_HOLDS_BACK = "That would hold the page back, so nothing was changed."


class Click(Struct, frozen=True):
    """One click. Most actions name the list that `values` are added to."""

    action: Literal["cut", "strings", "patterns", "allow", "apart", "undo"]
    values: tuple[Annotated[str, Meta(min_length=1)], ...] = ()


class _Done(NamedTuple):
    words: str
    changes: list[Change]
    remark: str = ""


class Reviewer:
    """`review` lists a page's items, and `on_write` is told of each file that was changed.

    `everything` and `format` are as the preview's builder has them. A click that is refused raises an `SsgError`.
    """

    def __init__(
        self,
        preview: Preview,
        review: Callable[[Conversation, Cleared], Iterable[Item]],
        on_write: Callable[[Path], None],
        *,
        everything: bool = False,
        format: str = "",
        starts_on: bool = False,
    ) -> None:
        self._preview, self._on_write, self._everything, self._format = preview, on_write, everything, format
        self._review, self.starts_on = review, starts_on
        self._done: dict[Path, list[_Done]] = {}

    def look(self, url: str) -> dict[str, Any]:
        """All that a tab needs to review the page at `url`."""
        preview = self._preview
        with preview.busy:
            url, origin = self._find(url)
            editor, conversation = Editor(Path(origin.source.path)), self._conversation(origin)
            cleared = conversation.clear()
            parts = {f"/{quote(part)}": preview.read(part) or b"" for part in preview.parts(url)}
            return sheet(cleared, self._review(conversation, cleared), parts) | {
                "file": str(editor.file.absolute()),
                "list": (editor.list or editor.file.with_suffix(LIST_SUFFIX)).name,
                "isApart": editor.list is not None,
                "undo": next((done.words for done in reversed(self._done.get(editor.file, []))), ""),
            }

    def carry_out(self, url: str, click: Click) -> str:
        """Do it, and say what was done."""
        with self._preview.busy:
            origin = self._find(url)[1]
            history = self._done.setdefault(page_settings_file(Path(origin.source.path)), [])
            if click.action != "undo":
                done = self._planned(origin, click)
                self._write(done.changes)
                history.append(done)
                return done.words + done.remark
            if not history:
                raise UsageError("There is nothing to undo.")
            self._write([change.reversed() for change in reversed(history[-1].changes)])
            return f"Undone: {history.pop().words}"

    def _planned(self, origin: Origin, click: Click) -> _Done:
        editor = Editor(Path(origin.source.path))
        if click.action == "apart":
            remark = " A build elsewhere, as in CI, needs a copy of their file."
            return _Done("Hidden strings are kept apart.", editor.keeping_apart(), remark)
        values = [" ".join(value.split()) if click.action == "strings" else value for value in click.values]
        if not values or not all(_SHORTEST <= len(value) <= _LONGEST for value in values if click.action == "strings"):
            raise UsageError(f"Select from {_SHORTEST} to {_LONGEST:,} characters.")
        settings, changes = editor.adding(click.action, values)
        changed = self._pages_changed(origin.source, settings)
        if click.action != "allow" and not changed:
            raise UsageError("That is left out already." if click.action == "cut" else _NOT_IN_THE_LOG)
        remark = ""
        if click.action == "strings" and not editor.list:
            remark += f" {editor.file.name} now names it."
        if changed > 1:
            remark += f" It also changes {count(changed - 1, 'other page')} with the same settings file."
        return _Done(_words(click.action, values), changes, remark)

    def _pages_changed(self, source: Source, trial: PageSettings) -> int:
        before = self._outcome(source)
        try:
            after = self._outcome(source, trial)
        except SsgError as error:
            raise UsageError(f"{_HOLDS_BACK} The log then {error.problem.message.partition(', so')[0]}.") from error
        if len(after) != len(before):
            raise UsageError(_HOLDS_BACK)
        return sum(map(ne, before, after))

    def _find(self, url: str) -> tuple[str, Origin]:
        addresses = self._preview.snapshot.addresses
        if not (url := addresses.find(url)):
            raise UsageError("Open a transcript to review it.")
        return url, addresses.origins[url]

    def _conversation(self, origin: Origin) -> Conversation:
        if found := next(islice(self._conversations(origin.source), origin.position, None), None):
            return found
        raise UsageError("is held back, so there is no page to review.", origin.source.path)

    def _outcome(self, source: Source, trial: PageSettings | None = None) -> list[str]:
        """A digest of each page that the settings file of `source` is for. Logs of one name share theirs."""
        file, origins = page_settings_file(Path(source.path)), self._preview.snapshot.addresses.origins.values()
        logs = dict.fromkeys(it.source for it in origins if page_settings_file(Path(it.source.path)) == file)
        pages = (conversation.clear() for log in logs for conversation in self._conversations(log, trial))
        return [digest_of(structs.replace(page.transcript, omitted=None), page.page) for page in pages]

    def _conversations(self, source: Source, trial: PageSettings | None = None) -> Iterator[Conversation]:
        for problem in self._preview.snapshot.problems:
            # Only a build can stop a pattern that never ends.
            if problem.severity == "error" and Path(problem.file) == Path(source.path):
                raise UsageError("Mend the error first.")
        settings, content = self._preview.settings, Path(self._preview.settings.content)
        source = replace(source, has_settings=page_settings_file(Path(source.path)).is_file())
        log = OpenLog(source, settings, root=content if content.is_dir() else None, format=self._format, trial=trial)
        return log.discovered(Choice(everything=self._everything), drafts=True)

    def _write(self, changes: list[Change]) -> None:
        apply(changes)
        for change in changes:
            if change.before != change.after:
                self._on_write(change.file)


def _words(action: str, values: list[str]) -> str:
    if action == "cut":
        return f"Left out {count(len(values), 'thing')}."
    if action == "patterns":
        return "Hid the string everywhere."
    text = shorten(values[0], 40)
    return f"Allowed “{text}”." if action == "allow" else f"Hid “{text}” everywhere."

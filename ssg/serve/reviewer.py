"""The review mode: it reads logs through the gate, edits the settings beside them, and has that remembered."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice, product
from operator import ne
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple
from urllib.parse import quote

from msgspec import Meta, Struct, structs

from ssg.add import update_copies
from ssg.errors import SsgError, UsageError
from ssg.gate import Choice, Cleared, Conversation, OpenLog, Source, public_settings, without_hidden_text
from ssg.gate.exclusions import Exclusions
from ssg.gate.fingerprint import Fingerprint
from ssg.gate.memory import Memory, Place
from ssg.gate.receipt import read_receipt
from ssg.group import document
from ssg.group.short_text import count, shorten
from ssg.rendering import Renderer, load_theme
from ssg.rendering.readable import readable_text
from ssg.review import Item
from ssg.serve.addresses import Origin
from ssg.serve.editor import LIST_SUFFIX, Editor
from ssg.serve.preview import Preview
from ssg.serve.sheet import sheet
from ssg.settings import PageSettings, RedactSettings, page_settings, page_settings_file
from ssg.system.changes import Change, apply, undoing
from ssg.system.stamps import digest_of, is_inside

_SHORTEST, _LONGEST = 2, 1000
_NOT_IN_THE_LOG = "The log does not have that text as the page shows it. Select less, or leave the whole thing out."
_HIDDEN = "[redacted:custom]"
_HOLDS_BACK = "That would hold the page back, so nothing was changed."


class Click(Struct, frozen=True):
    """One click. Most actions name the list that `values` are added to."""

    action: Literal["cut", "strings", "patterns", "allow", "apart", "undo"]
    values: tuple[Annotated[str, Meta(min_length=1)], ...] = ()


class _Done(NamedTuple):
    words: str
    changes: list[Change]
    remark: str = ""
    remembered: Sequence[tuple[Fingerprint, Exclusions]] = ()


class Reviewer:
    """`review` lists a page's items, and `on_write` is told of each file that was changed.

    `everything` and `format` are as the preview's builder has them. A click that is refused raises an `SsgError`.
    """

    def __init__(
        self,
        preview: Preview,
        review: Callable[[Conversation, Cleared], Iterable[Item]],
        on_write: Callable[[Path], None],
        site: Place,
        *,
        everything: bool = False,
        format: str = "",
        starts_on: bool = False,
    ) -> None:
        self._preview, self._on_write, self._everything, self._format = preview, on_write, everything, format
        self._review, self._site, self.starts_on = review, site, starts_on
        self._done: dict[str, list[_Done]] = {}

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
                "undo": next((done.words for done in reversed(self._history(origin))), ""),
            }

    def carry_out(self, url: str, click: Click) -> str:
        """Do it, and say what was done."""
        with self._preview.busy:
            origin = self._find(url)[1]
            history = self._history(origin)
            if click.action != "undo":
                history.append(self._do(origin, self._planned(origin, click)))
                return history[-1].words + history[-1].remark
            if not history:
                raise UsageError("There is nothing to undo.")
            self._write(undoing(history[-1].changes))
            for fingerprint, exclusions in history[-1].remembered:
                Memory().undo(fingerprint, exclusions)
            return f"Undone: {history.pop().words}"

    def _history(self, origin: Origin) -> list[_Done]:
        """That of a settings file. A copy and its settings may be renamed, so theirs goes by the receipt."""
        log = Path(origin.source.path)
        receipt = read_receipt(log)
        return self._done.setdefault(receipt.outline if receipt else str(page_settings_file(log)), [])

    def _do(self, origin: Origin, planned: _Done) -> _Done:
        """Change the settings, have the change remembered, and take it to the conversation's copies."""
        before = [conversation.withheld.exclusions for conversation in self._sharing_settings(origin.source)]
        self._write(planned.changes)
        changes, remembered, remark = list(planned.changes), [], planned.remark
        for earlier, conversation in zip(before, list(self._sharing_settings(origin.source)), strict=False):
            if not (added := conversation.withheld.exclusions - earlier):
                continue
            remembered.append((conversation.fingerprint, added))
            memory, log = Memory(self._site), conversation.log
            if conversation.receipt and is_inside(log.path, self._site.folder):
                memory.remember_copy(conversation.fingerprint, log.path, self._site)
            try:
                updates = update_copies(memory, conversation.fingerprint, conversation.raw)
            except SsgError as error:
                updates, remark = [], f"{remark} But {error}"
            self._note(updates)
            changes += updates
        if changes != planned.changes:
            remark += " Its stored copy has lost that too."
        return planned._replace(changes=changes, remark=remark, remembered=remembered)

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
        others = (
            f" It also changes {count(changed - 1, 'other page')} with the same settings file." if changed > 1 else ""
        )
        if click.action not in ("strings", "patterns"):
            return _Done(_words(click.action, values), changes, others)
        return _Done(
            self._hiding(origin, settings, page_settings(redact={click.action: values}).redact), changes, others
        )

    def _hiding(self, origin: Origin, trial: PageSettings, rules: RedactSettings) -> str:
        """What hiding does to the page as it is drawn."""
        what = f"“{shorten(rules.strings[0], 40)}”" if rules.strings else "the string"
        before, after = (_times_readable(self._conversation(origin, it).clear(), rules) for it in (None, trial))
        if after:
            cause = "the theme or the site's settings may hold it, or the log may spell it in another way"
            return f"Hid {what}, but it can still be read in {count(after, 'place')} on this page: {cause}."
        return f"Hid {what} everywhere: {count(before, 'place')} on this page."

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

    def _conversation(self, origin: Origin, trial: PageSettings | None = None) -> Conversation:
        if found := next(islice(self._conversations(origin.source, trial), origin.position, None), None):
            return found
        raise UsageError("is held back, so there is no page to review.", origin.source.path)

    def _outcome(self, source: Source, trial: PageSettings | None = None) -> list[str]:
        """A digest of each page that the settings file of `source` is for."""
        pages = (conversation.clear() for conversation in self._sharing_settings(source, trial))
        return [digest_of(structs.replace(page.transcript, omitted=None), page.page) for page in pages]

    def _sharing_settings(self, source: Source, trial: PageSettings | None = None) -> Iterator[Conversation]:
        """The conversations that the settings file of `source` is for. Logs of one name share theirs."""
        file, origins = page_settings_file(Path(source.path)), self._preview.snapshot.addresses.origins.values()
        logs = dict.fromkeys(it.source for it in origins if page_settings_file(Path(it.source.path)) == file)
        return (conversation for log in logs for conversation in self._conversations(log, trial))

    def _conversations(self, source: Source, trial: PageSettings | None = None) -> Iterator[Conversation]:
        for problem in self._preview.snapshot.problems:
            # Only a build can stop a pattern that never ends.
            if problem.severity == "error" and Path(problem.file) == Path(source.path):
                raise UsageError("Mend the error first.")
        settings, content = self._preview.settings, Path(self._preview.settings.content)
        source = replace(source, has_settings=page_settings_file(Path(source.path)).is_file())
        root, memory = content if content.is_dir() else None, Memory(self._site)
        log = OpenLog(source, public_settings(settings)[0], root=root, format=self._format, trial=trial, memory=memory)
        return log.discovered(Choice(everything=self._everything), drafts=True)

    def _write(self, changes: list[Change]) -> None:
        apply(changes)
        self._note(changes)

    def _note(self, changes: list[Change]) -> None:
        """Tell of the files that were written, and let the preview follow a copy that was renamed."""
        copies = [change for change in changes if change.file.suffix.lower() == ".json"]
        for old, new in product(copies, copies):
            if old.after is None and new.before is None:
                self._preview.renames[old.file.resolve()] = new.file.resolve()
        for change in changes:
            if change.before != change.after:
                self._on_write(change.file)


def _times_readable(cleared: Cleared, rules: RedactSettings) -> int:
    settings = cleared.settings
    files = Renderer(load_theme(settings.theme, settings.theme_options), settings).transcript(document(cleared))
    text = "\n".join(readable_text(data.decode()) for path, data in files if path.endswith(".html"))
    return without_hidden_text(text, rules).count(_HIDDEN) - text.count(_HIDDEN)


def _words(action: str, values: list[str]) -> str:
    return f"Left out {count(len(values), 'thing')}." if action == "cut" else f"Allowed “{shorten(values[0], 40)}”."

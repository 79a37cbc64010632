"""The settings beside a copy. They come from beside its log, and from then on they are the user's."""

import re
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from ssg.gate import Cleared, Conversation, LogFile, clear_message, without_hidden_text
from ssg.gate.cuts import anchors_in, base_of
from ssg.gate.names import without_hidden
from ssg.settings import DISPLAY, PageSettings, RedactSettings, Settings, page_settings_file
from ssg.settings.parsing import spelling_in
from ssg.system.changes import Change, TextFile

_TEXTS = ("title", "description", "slug", "tags", "author", "project", "facts", "notes")


def page_table(cleared: Cleared, log: LogFile) -> dict[str, Any]:
    """The settings beside a log that go beside its copy. The others were applied."""
    page, own = cleared.page, log.own
    table = {key: getattr(page, key) for key in ("title", "description", "tags", "date", "draft", "unlisted")}
    table |= {"author": own.author and page.author, "project": own.project and page.project, "facts": page.facts}
    table["notes"] = [{"at": note.at, "text": note.text} for note in page.notes]
    # Without `allow` and `off`, the build would remove from the copy what it leaves in the original.
    rules = {"allow": _still_allowed(own.redact.allow, cleared), "off": own.redact.off}
    table["redact"] = {key: value for key, value in rules.items() if value}
    table = {key: value for key, value in ({"slug": "" if log.several else page.slug} | table).items() if value}
    return table | {key: value for key in DISPLAY if (value := getattr(own, key)) is not None}


def revision(conversation: Conversation, cleared: Cleared, beside: PageSettings) -> dict[str, Any]:
    """The settings beside an earlier copy that must change now. None is for one that goes.

    A text loses what is hidden, and any secret that the log shows it to hold. What the usual rules take out of a page
    stays as it was typed.
    """
    changes: dict[str, Any] = {"draft": True} if cleared.page.draft and not beside.draft else {}
    if beside.notes:  # One on something that is left out goes with it.
        gone = set(anchors_in(conversation.raw)) - set(anchors_in(cleared.transcript))
        notes = tuple(note for note in beside.notes if base_of(note.at) not in gone)
        if notes != beside.notes:
            beside, changes["notes"] = replace(beside, notes=notes), msgspec.to_builtins(notes) or None
    if texts := {key: msgspec.to_builtins(value) for key in _TEXTS if (value := getattr(beside, key))}:
        usual = Settings(redact=replace(cleared.settings.redact, strings=(), patterns=()))
        due, known = conversation.clear_about(list(texts.values()), cleared), clear_message(list(texts.values()), usual)
        changes |= {key: value for key, value, other in zip(texts, due, known, strict=True) if value != other}
    slug = without_hidden(changes.get("slug", beside.slug), cleared.settings.redact.strings)
    return changes | ({"slug": slug} if slug != beside.slug else {})


def settings_change(copy: Path, earlier: Path, changes: dict[str, Any], cleared: Cleared) -> Change | None:
    """Put the settings of the `earlier` copy, which may be the same, beside this one, with `changes`.

    The strings that they hide go: the copy no longer has them, they are remembered, and the file is committed.
    """
    old, new = TextFile(page_settings_file(earlier)), TextFile(page_settings_file(copy))
    if not (changes or old.text):
        return None
    import tomlkit

    table = tomlkit.parse(old.text)
    _set(table, changes)
    if (name := spelling_in(table, "redact")) in table:
        _drop_hidden(table, name, cleared)
    text = table.as_string()
    for comment in re.findall(r"(?m)(?:^|\s)#[^\n\"']*$|^\s*#.*$", text):
        text = text.replace(comment, without_hidden_text(comment, cleared.settings.redact))
    return new.changed_to(text) if text != new.text else None


def setting(copy: Path, changes: dict[str, Any]) -> Change:
    """Set some keys beside a copy, and change nothing else."""
    import tomlkit

    file = TextFile(page_settings_file(copy))
    table = tomlkit.parse(file.text)
    _set(table, changes)
    return file.changed_to(table.as_string())


def _drop_hidden(table: Any, name: str, cleared: Cleared) -> None:
    rules = table[name]
    allowed = rules.get(spelling_in(rules, "allow"), [])
    allowed = [allowed] if isinstance(allowed, str) else list(allowed)
    changes: dict[str, Any] = {"strings": None}
    if (kept := _still_allowed(allowed, cleared)) != allowed:
        changes["allow"] = kept or None
    _set(rules, changes)
    if not rules:
        del table[name]


def _still_allowed(texts: tuple[str, ...] | list[str], cleared: Cleared) -> list[str]:
    hidden = RedactSettings(strings=cleared.settings.redact.strings)
    return [str(text) for text in texts if without_hidden_text(str(text), hidden) == text]


def _set(table: Any, changes: dict[str, Any]) -> None:
    for key, value in changes.items():
        spelt = spelling_in(table, key)
        if value is not None:
            table[spelt] = value
        elif spelt in table:
            del table[spelt]

"""Works out the changes to a page's settings file that the review mode asks for. It writes nothing."""

import tomllib
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import tomlkit

from ssg.errors import SettingsError
from ssg.settings import SITE_FILE, PageSettings, combined, page_settings, page_settings_file
from ssg.settings.parsing import as_table, read_table, spelling_in
from ssg.system.changes import Change, TextFile

LIST_SUFFIX = ".hidden"


class Editor:
    """For the settings beside `log`, whose comments, layout and spellings stay."""

    def __init__(self, log: Path) -> None:
        self.file = page_settings_file(log)
        if self.file.name == SITE_FILE:
            raise SettingsError("can have no settings of its own, as they would be the site's. Rename it.", log)
        self.settings = read_table(self.file, PageSettings) if self.file.exists() else PageSettings()
        self.list = Path(self.settings.redact.from_file[0]) if self.settings.redact.from_file else None
        """The file in which the page keeps its hidden strings apart, if it does."""
        self._old = TextFile(self.file)

    def adding(self, key: str, values: Sequence[str]) -> tuple[PageSettings, list[Change]]:
        """The settings with more in `cut` or in a list under `[redact]`, and the changes that give them."""
        if key == "strings" and self.list:
            more = page_settings(redact={key: list(values)})
            return combined(self.settings, more), [TextFile(self.list).with_lines(values)]
        text = self._edited(partial(_extend, key, values))
        return as_table(tomllib.loads(text), PageSettings, str(self.file), text), [self._old.changed_to(text)]

    def keeping_apart(self) -> list[Change]:
        """Move the hidden strings to a file that Git ignores. In this order, they are hidden at every moment."""
        listed = self.list or self.file.with_suffix(LIST_SUFFIX)
        text = self._edited(*([] if self.list else [partial(_extend, "from_file", [listed.name])]), _drop_strings)
        ignoring = [] if self.list else [TextFile(listed.with_name(".gitignore")).with_lines([f"*{LIST_SUFFIX}"])]
        strings = [" ".join(text.split()) for text in self.settings.redact.strings]
        return [*ignoring, TextFile(listed).with_lines(strings), self._old.changed_to(text)]

    def _edited(self, *edits: Callable[[Any], None]) -> str:
        """The text after `edits`, held to what they do to plain data: a key in the wrong table leaves nothing out."""
        document, meant = tomlkit.parse(self._old.text), tomllib.loads(self._old.text)
        for edit in edits:
            edit(document)
            edit(meant)
            document = tomlkit.parse(document.as_string())  # It loses track of dotted keys between edits.
        if tomllib.loads(text := document.as_string()) != meant:
            raise SettingsError("is laid out in a way that the preview cannot change. Use your editor.", self.file)
        return text


def _extend(key: str, values: Sequence[str], document: Any) -> None:
    table = document if key == "cut" else _rules(document)
    name = spelling_in(table, key)
    if isinstance(table.get(name), list):
        table[name].extend([value for value in values if value not in table[name]])
    else:  # One value may stand for a list.
        table[name] = [*([str(table[name])] if name in table else []), *values]


def _drop_strings(document: Any) -> None:
    if (name := spelling_in(rules := _rules(document), "strings")) in rules:
        del rules[name]


def _rules(document: Any) -> Any:
    if (name := spelling_in(document, "redact")) not in document:
        document[name] = {}
    return document[name]

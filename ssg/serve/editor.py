"""Works out the changes to a page's settings file that the review mode asks for. It writes nothing."""

import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.items import Array

from ssg.errors import SettingsError
from ssg.serve.changes import Change, TextFile
from ssg.settings import SITE_FILE, PageSettings, page_settings, page_settings_file, tightened
from ssg.settings.parsing import as_table, key_of, read_table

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
        self._document = tomlkit.parse(self._old.text)

    def adding(self, key: str, values: Sequence[str]) -> tuple[PageSettings, list[Change]]:
        """The settings with more in `cut` or in a list under `[redact]`, and the changes that give them."""
        if key == "strings" and self.list:
            more = page_settings(redact={key: list(values)})
            return tightened(self.settings, more), [TextFile(self.list).with_lines(values)]
        self._extend(key, values)
        text = self._text()
        return as_table(tomllib.loads(text), PageSettings, str(self.file), text), [self._old.changed_to(text)]

    def keeping_apart(self) -> list[Change]:
        """Move the hidden strings to a file that Git ignores. In this order, they are hidden at every moment."""
        listed = self.list or self.file.with_suffix(LIST_SUFFIX)
        if not self.list:
            self._extend("from_file", [listed.name])
        rules = self._rules()
        rules.pop(_spelling(rules, "strings"), None)
        ignoring = [] if self.list else [TextFile(listed.with_name(".gitignore")).with_lines([f"*{LIST_SUFFIX}"])]
        strings = [" ".join(text.split()) for text in self.settings.redact.strings]
        return [*ignoring, TextFile(listed).with_lines(strings), self._old.changed_to(self._text())]

    def _rules(self) -> Any:
        name = _spelling(self._document, "redact")
        if name not in self._document:
            self._document[name] = tomlkit.table()
        return self._document[name]

    def _extend(self, key: str, values: Sequence[str]) -> None:
        table = self._document if key == "cut" else self._rules()
        name = _spelling(table, key)
        if not isinstance(table.get(name), Array):  # One value may stand for a list.
            table[name] = [table[name].unwrap()] if name in table else []
        table[name].extend([value for value in values if value not in table[name]])

    def _text(self) -> str:
        """Held to what was meant, since a key in the wrong table would leave nothing out."""
        text = self._document.as_string()
        if tomllib.loads(text) != self._document.unwrap():
            raise SettingsError(
                "is laid out in a way that the preview cannot add to. Change it in your editor.", self.file
            )
        return text


def _spelling(table: Any, key: str) -> str:
    return next((written for written in table if key_of(written) == key), key)

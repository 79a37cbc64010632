"""The settings beside a copy. They come from beside its log, and from then on they are the user's."""

from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from ssg.gate import Cleared, Conversation, LogFile, clear_message
from ssg.gate.names import without_hidden
from ssg.gate.receipt import HOLDS, Receipt
from ssg.settings import DISPLAY, PageSettings, Settings, for_page, page_settings_file, read_toml
from ssg.system.files import write_file

_TEXTS = ("title", "description", "slug", "tags", "author", "project", "facts", "notes")


def page_table(cleared: Cleared, log: LogFile) -> dict[str, Any]:
    """The settings beside a log that go beside its copy. The others were applied."""
    page, own = cleared.page, log.own
    table = {key: getattr(page, key) for key in ("title", "description", "tags", "date", "draft", "unlisted")}
    table |= {"author": own.author and page.author, "project": own.project and page.project, "facts": page.facts}
    table["notes"] = [{"at": note.at, "text": note.text} for note in page.notes]
    # Without `allow` and `off`, the build would remove from the copy what it leaves in the original.
    table["redact"] = {key: value for key in ("allow", "off") if (value := getattr(own.redact, key))}
    table = {key: value for key, value in ({"slug": "" if log.several else page.slug} | table).items() if value}
    return table | {key: value for key in DISPLAY if (value := getattr(own, key)) is not None}


def new_holds(own: PageSettings, earlier: Receipt, beside: PageSettings) -> tuple[str, ...]:
    """Which of `draft` and `unlisted` a log has gained since it was copied, and its copy lacks."""
    return tuple(key for key in HOLDS if getattr(own, key) and key not in earlier.holds and not getattr(beside, key))


def holds_remark(holds: tuple[str, ...]) -> str:
    return (
        f"The copy's settings now have {' and '.join(f'`{key}`' for key in holds)}, as the log's do." if holds else ""
    )


def revision(conversation: Conversation, cleared: Cleared, beside: PageSettings, site: Settings) -> dict[str, Any]:
    """The texts beside an earlier copy that must lose something now.

    What its own rules or the usual ones would take out of a page stays as it was typed.
    """
    texts = {key: msgspec.to_builtins(value) for key in _TEXTS if (value := getattr(beside, key))}
    if not texts:
        return {}
    built = for_page(replace(site, redact=replace(site.redact, strings=(), patterns=())), beside)
    due, known = conversation.clear_about(list(texts.values()), cleared), clear_message(list(texts.values()), built)
    changes = {key: value for key, value, other in zip(texts, due, known, strict=True) if value != other}
    slug = without_hidden(changes.get("slug", beside.slug), cleared.settings.redact.strings)
    return changes | ({"slug": slug} if slug != without_hidden(beside.slug, built.redact.strings) else {})


def write_settings(copy: Path, earlier: Path, changes: dict[str, Any], *, unlisted: bool) -> None:
    """Put the settings of the `earlier` copy, which may be the same, beside this one. All else in them stays."""
    old, new = page_settings_file(earlier), page_settings_file(copy)
    if not (unlisted or changes or (old.is_file() and old != new)):
        return
    import tomlkit

    table = tomlkit.parse(read_toml(old)[1] if old.is_file() else "")
    for key, value in (changes | ({"slug": None, "unlisted": True} if unlisted else {})).items():
        spelt = next((name for name in table if name.lower() == key), key)
        if value is None:  # A slug could be guessed.
            table.pop(spelt, None)
        else:
            table[spelt] = value
    write_file(new, table.as_string().encode())

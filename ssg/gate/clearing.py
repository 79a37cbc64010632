"""Making one transcript fit to leave: redaction, omissions, and the title and name that are left."""

from collections.abc import Container, Iterator, Sequence
from typing import TypeVar, get_args

from msgspec.structs import replace

from ssg.errors import NoSuchPlaceError, Problem
from ssg.gate import names
from ssg.gate.cleared import Cleared, Page, Remark
from ssg.gate.cuts import anchors_in, base_of, cut
from ssg.gate.echoes import without_echoes
from ssg.gate.excerpt import excerpt
from ssg.gate.follow_ups import without_follow_ups
from ssg.model import Transcript
from ssg.model.places import numbered
from ssg.redact import Finding, omit, redact
from ssg.settings import PageSettings, RedactClass, RedactSettings, Settings, for_page, turn_ranges
from ssg.urls import conversation_name, url_for

_T = TypeVar("_T")
_NO_SETTINGS = PageSettings()
_OLD_NAME = (
    "is named after text that is now left out, so its page is {}. "
    "Rename the file too, or set `slug` in a .toml file of the same name."
)
_NO_PLACE = "has nothing at '{}', so the note there is left out. Copy a # link from the page."
_PLACE_IS_OUT = " If the copy lacks that part, delete the note."


def clear(
    transcript: Transcript,
    settings: Settings,
    own: PageSettings = _NO_SETTINGS,
    *,
    name: str = "",
    warnings: Sequence[Problem] = (),
    paths: Sequence[str] = (),
    several: bool = False,
    is_copy: bool = False,
    live: bool = False,
) -> Cleared:
    """Redact `transcript`, leave out what the site's settings and the page's `own` ask, and describe its page.

    `name` is the log's path in the content folder. If it has `several` conversations, their pages share a folder.
    If it `is_copy`, `ssg add` may have named it. `paths` are any other names that the caller means to keep.
    """
    settings, before = for_page(settings, own), transcript
    if own.redact.strings or own.redact.patterns:
        settings = public_settings(settings)[0]
    if not settings.system_prompt:
        transcript = replace(transcript, system_prompt="")
    page = Page(
        title="" if several else own.title,
        description=own.description,
        slug=own.slug,
        tags=own.tags,
        date=own.date,
        draft=own.draft,
        unlisted=own.unlisted,
        live=live,
        author=own.author or settings.author,
        project=own.project or settings.project,
        facts=own.facts,
        notes=tuple(Remark(note.at, note.text) for note in own.notes),
    )
    (whole, page, labels, warnings, paths), findings = redact(
        (transcript, page, {"file name": name}, tuple(warnings), tuple(paths)), settings.redact
    )
    transcript = _left(whole, settings, own)
    if transcript.omitted and any(finding.kind == "image" for finding in findings):
        # Only the images that are left need a look from the user.
        images = [finding for finding in redact(transcript, settings.redact)[1] if finding.kind == "image"]
        findings = (*(finding for finding in findings if finding.kind != "image"), *images)
    if page.notes:  # One on something that is left out goes with it.
        known, left = set(anchors_in(whole)), set(anchors_in(transcript))
        lost = (note.at for note in page.notes if base_of(note.at) not in known and not several)
        message = _NO_PLACE + _PLACE_IS_OUT if whole.omitted else _NO_PLACE
        warnings += tuple(Problem(message.format(anchor), about_settings=True) for anchor in lost)
        page = replace(page, notes=tuple(note for note in page.notes if base_of(note.at) in left))

    stem, extension = names.split_extension(name)
    shown = names.without_hidden(labels["file name"], settings.redact.strings)
    path, slug = shown.removesuffix(extension), names.without_hidden(page.slug, settings.redact.strings)
    folder = path[: path.rfind("/") + 1]
    if is_copy and (new := names.renamed_copy(stem.split("/")[-1], before, transcript, (own.title, page.title))):
        path, shown = folder + new, f"{folder}{new[:11] if new[:4].isdigit() else ''}…{extension}"
        warnings += () if slug else (Problem(_OLD_NAME.format(url_for(path))),)
    if slug:
        path = folder + slug.removesuffix(".html")
    if several:
        title = conversation_name(names.title_of(transcript), transcript.id)
        path = f"{path}/{names.without_hidden(title, settings.redact.strings)}"
    return Cleared(
        transcript=transcript,
        page=replace(page, url=url_for(path), slug=slug),
        settings=settings,
        turns=own.turns,
        name=shown,
        warnings=warnings,
        findings=findings,
        paths=tuple(names.without_hidden(path, settings.redact.strings) for path in paths),
    )


def _left(whole: Transcript, settings: Settings, own: PageSettings) -> Transcript:
    """Cuts come after omissions, as a run that is cut is the run that the page shows."""
    done = whole.omitted.anchors if whole.omitted else ()
    due = [anchor for anchor in own.cut if anchor not in done]
    left = omit(excerpt(whole, own.turns), settings.omit, settings.omit_turns)
    if due:
        require_anchors(due, set(anchors_in(whole)))
        left = cut(left, due)
    return without_echoes(without_follow_ups(left, whole), whole, settings, due)


def require_anchors(cuts: Sequence[str], known: Container[str]) -> None:
    """A cut that matches nothing may have been meant for something that is still there."""
    if missing := [anchor for anchor in cuts if base_of(anchor) not in known]:
        raise NoSuchPlaceError(
            f"has nothing at '{missing[0]}' to cut, so it is held back. "
            "Copy the # link of the thing from its page, or take it out of `cut` or --cut.",
            "cut",
            missing[0],
        )


def clear_message(words: _T, settings: Settings) -> _T:
    """Any nest of texts that is told to the user and belongs to no page, redacted."""
    return redact(words, settings.redact)[0]


def public_settings(settings: Settings) -> tuple[Settings, tuple[Finding, ...]]:
    """`settings` with the site's own title and description redacted, and with nothing hidden in its theme's options."""
    if settings.theme_options:
        settings = replace(settings, theme_options=without_hidden_text(settings.theme_options, settings.redact))
    if (settings.title, settings.description) == (Settings().title, ""):
        return settings, ()
    shown, findings = redact({"title": settings.title, "description": settings.description}, settings.redact)
    return replace(settings, **shown), findings


def without_hidden_text(words: _T, rules: RedactSettings) -> _T:
    """Any nest of the user's own texts without what their strings and patterns hide. No other rule is applied."""
    if not (rules.strings or rules.patterns):
        return words
    return redact(words, replace(rules, off=get_args(RedactClass)))[0]


def count_turns(transcript: Transcript) -> int:
    """The highest number that a turn has."""
    return max((turn for turn, _ in numbered(transcript.messages)), default=0)


def missed_turns(omit_turns: str, turns: int, setting: str = "omit_turns") -> Iterator[Problem]:
    """A warning wherever `omit_turns` counts past the last prompt, since then what was meant is still there."""
    for first in sorted({first for first, _ in turn_ranges(omit_turns) if first > turns}):
        prompts = "1 prompt" if turns == 1 else f"{turns:,} prompts"
        message = f"has {prompts}, so {setting} {first} left nothing out. Count again."
        yield Problem(message, about_settings=True)

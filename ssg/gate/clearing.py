"""Making a transcript fit to publish. Every page, in a site or alone, comes through here."""

from collections.abc import Sequence

from msgspec.structs import replace

from ssg.errors import Problem
from ssg.gate.cleared import Cleared, Page
from ssg.model import Text, Transcript, UserMessage
from ssg.redact import Finding, omit, redact
from ssg.settings import PageSettings, Settings, for_page
from ssg.urls import conversation_name, url_for

_NO_SETTINGS = PageSettings()


def clear(
    transcript: Transcript,
    settings: Settings,
    page_settings: PageSettings = _NO_SETTINGS,
    *,
    name: str = "",
    warnings: Sequence[Problem] = (),
    paths: Sequence[str] = (),
    several: bool = False,
    live: bool = False,
) -> Cleared:
    """Redact `transcript`, leave out what the settings ask, and describe its page.

    `name` is the log's path in the content folder. If it has `several` conversations, their pages share a folder.
    `paths` are any other names that the caller means to keep.
    """
    settings = for_page(settings, page_settings)
    own = page_settings
    labels = {
        "title": "" if several else own.title,
        "description": own.description,
        "slug": own.slug,
        "file name": name,
    }
    (transcript, labels, tags, warnings, paths), findings = redact(
        (transcript, labels, own.tags, tuple(warnings), tuple(paths)), settings.redact
    )
    transcript = omit(transcript, settings.omit, settings.omit_turns)
    if (settings.omit or settings.omit_turns) and any(finding.kind == "image" for finding in findings):
        # Only the images that are left need a look from the user.
        images = [finding for finding in redact(transcript, settings.redact)[1] if finding.kind == "image"]
        findings = (*(finding for finding in findings if finding.kind != "image"), *images)
    path = _stem(labels["file name"], name)
    if labels["slug"]:
        path = f"{path.rpartition('/')[0]}/{labels['slug'].removesuffix('.html')}"
    if several:
        path = f"{path}/{conversation_name(title_of(transcript), transcript.id)}"
    page = Page(
        url=url_for(path),
        title=labels["title"],
        description=labels["description"],
        tags=tags,
        date=own.date,
        draft=own.draft,
        unlisted=own.unlisted,
        live=live,
    )
    return Cleared(
        transcript=transcript,
        page=page,
        settings=settings,
        name=labels["file name"],
        warnings=warnings,
        findings=findings,
        paths=paths,
    )


def public_settings(settings: Settings) -> tuple[Settings, tuple[Finding, ...]]:
    """`settings` with the site's own title and description redacted."""
    if (settings.title, settings.description) == (Settings().title, ""):
        return settings, ()
    shown, findings = redact({"title": settings.title, "description": settings.description}, settings.redact)
    return replace(settings, **shown), findings


def title_of(transcript: Transcript) -> str:
    """The log's own title, or else its first prompt."""
    prompts = (
        part.text
        for message in transcript.messages
        if isinstance(message, UserMessage)
        for part in message.content
        if isinstance(part, Text) and part.text.strip()
    )
    return transcript.title or next(prompts, "").strip()


def is_chosen(transcript: Transcript, choice: str) -> bool:
    """Whether `choice` is this conversation's id or a part of its title, in any letter case."""
    words = " ".join(choice.casefold().split())
    return bool(words) and (
        words == transcript.id.casefold() or words in " ".join(title_of(transcript).casefold().split())
    )


def _stem(redacted: str, name: str) -> str:
    """A redacted name without the extension that it had, if redaction left that."""
    for _ in range(2 if name.lower().endswith(".zst") else 1):
        stem, dot, extension = name.rpartition(".")
        if stem and "/" not in extension and redacted.endswith(dot + extension):
            name, redacted = stem, redacted.removesuffix(dot + extension)
    return redacted

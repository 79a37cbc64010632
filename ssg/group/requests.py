"""What was asked, without the templates and commands round it. Titles and previews are made from this."""

import re
from collections.abc import Iterator

import msgspec

from ssg.group.short_text import opening
from ssg.migrations import is_command_with_request
from ssg.model import Notice, Text, Transcript, UserMessage

_SEARCHED = 20_000
"""How far into a prompt its request is looked for."""
_HOUSEKEEPING = re.compile(r"\s*/(?:add|add-dir|drop|read|read-only|clear|reset|load|model|compact|resume|web)(?:\s|$)")
_NO_REQUEST = re.compile(r"(?i)(?:hello|test|hey|exit|quit|clear|yes|continue|resume|[a-z\d]{1,2})\W*|/[\w-]*")
_NAMES = (
    r"(?:(?:user|my)(?:'s)?[ _-]?)?(?:input|query|request|task|prompt|message|goal|objective|arguments)(?: for \w+)?"
)
_LABEL = (
    rf"(?im)^ {{0,8}}(?:(?:#{{1,6}} |\[\[ ## ){_NAMES}(?::| ## \]\])? *$|<{_NAMES}>|<h\d[^<>]{{0,80}}>{_NAMES}</h\d>)"
    r"(?:\s*\$ARGUMENTS\b)?"
)
"""The heading or tag under which a template puts the user's own words."""
_NEXT_PART = re.compile(r"(?m)^#{1,6} |^\[\[ ## |</[\w-]+>")
_FENCED = re.compile(r"\s*```\w*\n(.*?)```", re.S)
_PLAN = re.compile(r"\s*Implement the following plan:\s+(?:#+ (?:Plan: )?(.+))?")
_GENERIC_HEADING = re.compile(r"(?i)\s*#+ (?:context|instructions?|overview|background|summary|description|role):? *\n")
_LONG_MENTION = re.compile(r"\s*@\S{60,}\s+(?=\S)")
"""A path that would fill the title."""
_KEYS = ("request", "task", "prompt", "question", "query", "input", "message", "text", "content", "title")


def first_request(transcript: Transcript, limit: int) -> str:
    """The opening of the first prompt that asks for something or, if none does, of the first prompt."""
    fallback = ""
    for text in _prompts(transcript):
        request = opening(own_words(text), limit)
        if request and not _NO_REQUEST.fullmatch(request):
            return request
        fallback = fallback or request
    return fallback


def own_words(prompt: str) -> str:
    """The part of a prompt that holds the request. Empty for JSON or a template that holds none."""
    if prompt.lstrip().startswith(('{"', "{\n", '[{"', "[\n")):
        return _from_json(prompt)
    prompt = prompt[:_SEARCHED]
    if prompt.rstrip().endswith("</agent-activation>"):  # It only gives the agent a persona.
        return ""
    if plan := _PLAN.match(prompt):
        return plan[1] or prompt[plan.end() :]
    if prompt.lstrip().startswith(("#", "<", "[[", "*")) and (label := re.search(_LABEL, prompt)):
        part = _NEXT_PART.split(prompt[label.end() :].lstrip(), maxsplit=1)[0]
        if fenced := _FENCED.match(part):
            return fenced[1].strip()
        return part.strip() or prompt[label.end() :]
    heading = _GENERIC_HEADING.match(prompt) or _LONG_MENTION.match(prompt)
    return prompt[heading.end() :] if heading else prompt


def _from_json(prompt: str) -> str:
    try:
        value = msgspec.json.decode(prompt)
    except (ValueError, RecursionError):  # Words may follow the data.
        return prompt[max(prompt.rfind("}"), prompt.rfind("]")) + 1 :] if re.search(r"[}\]]\s+\w", prompt) else ""
    fields = value[-1] if isinstance(value, list) and value else value
    texts = (fields.get(key) for key in _KEYS) if isinstance(fields, dict) else ()
    return next((text for text in texts if isinstance(text, str)), "")


def _prompts(transcript: Transcript) -> Iterator[str]:
    for message in transcript.messages:
        texts = []
        if isinstance(message, UserMessage):
            texts = [part.text for part in message.content if isinstance(part, Text)]
        elif isinstance(message, Notice) and is_command_with_request(message.kind, message.title):
            texts = [message.title]
        yield from (text for text in texts if not _HOUSEKEEPING.match(text))

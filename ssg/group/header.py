"""What stands above a transcript: its title, its facts and totals, and what was left out."""

import re
from collections.abc import Iterator
from datetime import datetime

import msgspec
from msgspec.structs import asdict

from ssg.gate import Cleared, Page
from ssg.group import words
from ssg.group.figures import active_seconds, compact, day, dollars, in_zone, score_text, time_taken
from ssg.group.notes import NoteLink
from ssg.group.outcome_view import ShownOutcome
from ssg.group.requests import first_request, own_words
from ssg.group.short_text import count, opening, shorten, visible
from ssg.group.skimming import Skim
from ssg.model import AgentMessage, Cut, Notice, Omitted, Text, ToolCall, Transcript, Usage, UserMessage
from ssg.model.calls import own_calls
from ssg.model.paths import file_name

TITLE_LENGTH = 80
_NO_PROJECT = re.compile(r"(?i)~?|[a-z]:|/root|/tmp|.*/(?:home|users)(?:/[^/]*)?|(?:.*/)?\[redacted[^/]*")


class Totals(msgspec.Struct, frozen=True, kw_only=True):
    """The log's own totals, whatever was left out of the page; but of an excerpt or after cuts, those of the page."""

    first_prompt: str
    started: datetime | None
    seconds: float | None
    """Of activity: pauses are left out."""
    prompts: int
    tool_calls: int
    """Those of the main conversation."""
    usage: Usage | None
    """Subagents included."""


class Fact(msgspec.Struct, frozen=True):
    """A few words that read well alone, such as `7 prompts`, or after their `name`."""

    kind: str
    text: str
    detail: str = ""
    """More, for those who ask."""
    name: str = ""


class Header(Page, frozen=True, kw_only=True):
    """The page with its title and date settled. Templates see it as `page`."""

    totals: Totals
    about: tuple[Fact, ...]
    """Who and when."""
    sizes: tuple[Fact, ...]
    particulars: tuple[Fact, ...]
    """Those with a name: the project, a benchmark's, and the author's own."""
    verdict: str
    """`passed`, `failed` or nothing."""
    left_out: str
    """In sentences, or nothing."""
    note_links: tuple[NoteLink, ...] = ()
    """Only a `Document`'s header has them, and the fields after them."""
    outcome: ShownOutcome | None = None
    """None if nothing came of the session, as of a plain chat."""
    failures: int = 0
    """How many calls failed, those of subagents too."""
    skim: Skim = Skim()

    @property
    def preview(self) -> str:
        """The description for link previews: the author's, or else the first prompt; and what came of it."""
        about = self.description or self.totals.first_prompt
        if not (self.outcome and self.outcome.summary):
            return about
        # Previews show about 200 characters, and the outcome is not to be what they drop.
        return " — ".join(filter(None, (self.description or shorten(about, 120), self.outcome.summary)))


def header_of(cleared: Cleared) -> Header:
    """The header without its outcome and notes. It needs no grouping, so it is cheap."""
    transcript, page = cleared.transcript, cleared.page
    totals = _totals(transcript)
    date = page.date or totals.started
    date = date and in_zone(date, cleared.settings.timezone)
    title = visible(page.title).strip()
    if not title:
        title = next(filter(None, _titles(transcript, totals, date, cleared.name)), words.UNTITLED)
        title = words.EXCERPT_TITLE.format(title) if transcript.omitted and transcript.omitted.excerpt else title
    return Header(
        **asdict(page) | {"title": title, "date": date},
        totals=totals,
        about=_with_text(
            Fact("draft", words.DRAFT if page.draft else ""),
            Fact("agent", transcript.agent),
            Fact("models", ", ".join(transcript.models)),
            Fact("date", day(date) if date else ""),
        ),
        sizes=_with_text(*_sizes(transcript, totals)),
        particulars=_with_text(*_particulars(transcript, page)),
        verdict=transcript.verdict or "",
        left_out=_left_out(transcript.omitted or Omitted()),
    )


def _titles(transcript: Transcript, totals: Totals, date: datetime | None, name: str) -> Iterator[str]:
    """Possible titles, the best first. Any may be empty."""
    yield shorten(own_words(transcript.title), 200)
    yield shorten(totals.first_prompt, TITLE_LENGTH)
    if task := shorten(transcript.task, TITLE_LENGTH):
        task = words.TASK_TITLE.format(task) if task.isdigit() else task
        yield words.TRIAL_TITLE.format(task, shorten(transcript.trial, 20)) if transcript.trial else task
    replies = (message for message in transcript.messages if isinstance(message, AgentMessage))
    yield from (
        opening(part.text, TITLE_LENGTH) for reply in replies for part in reply.content if isinstance(part, Text)
    )
    agent = shorten(transcript.agent, 60)
    if agent and date:
        yield f"{agent}, {day(date)}"
    if not transcript.omitted:  # A name may have been made from what is left out.
        yield shorten(file_name(name).removesuffix(".zst").rsplit(".", 1)[0], TITLE_LENGTH)
    yield agent


def _particulars(transcript: Transcript, page: Page) -> Iterator[Fact]:
    folder = transcript.cwd.replace("\\", "/").rstrip("/")
    folder_name = "" if _NO_PROJECT.fullmatch(folder) else file_name(folder).strip(".")
    known = {
        "project": page.project or transcript.project or folder_name,
        "task": transcript.task,
        "trial": transcript.trial,
        "score": "" if transcript.score is None else score_text(transcript.score),
        "grade": transcript.grade,
        "author": page.author,
    }
    yield from (Fact(kind, shorten(text, 120), name=words.FACTS[kind]) for kind, text in known.items())
    yield from (Fact("own", text, name=name) for name, text in page.facts.items())


def _with_text(*facts: Fact) -> tuple[Fact, ...]:
    return tuple(fact for fact in facts if fact.text)


def _sizes(transcript: Transcript, totals: Totals) -> Iterator[Fact]:
    if totals.prompts:
        yield Fact("prompts", count(totals.prompts, "prompt"))
    if totals.tool_calls:
        yield Fact("calls", count(totals.tool_calls, "tool call"))
    times = list(_times(transcript))
    active, spanned = time_taken(totals.seconds), time_taken((max(times) - min(times)).total_seconds() if times else 0)
    yield Fact("duration", active, "" if spanned == active else words.ACTIVE_TIME.format(spanned))
    if usage := totals.usage:
        tokens = words.TOKENS.format(compact(usage.input_tokens), compact(usage.output_tokens))
        if usage.partial:
            tokens = words.AT_LEAST.format(tokens)
        yield Fact("tokens", tokens, words.CACHED.format(compact(usage.cached_tokens)))
    if transcript.cost:
        yield Fact("cost", dollars(transcript.cost), words.COST)
    if transcript.rewound:
        yield Fact("rewound", words.REWOUND.format(count(transcript.rewound, "rewound prompt")))


def _left_out(omitted: Omitted) -> str:
    what = [kind.replace("-", " ") for kind in omitted.kinds]
    if omitted.turns and not omitted.excerpt:
        what.append(count(omitted.turns, "turn"))
    turns = (words.TURN if omitted.excerpt.isdigit() else words.TURNS).format(omitted.excerpt.replace("-", "–"))
    sentences = (
        words.EXCERPT.format(turns) if omitted.excerpt else "",
        words.LEFT_OUT_OF_PAGE.format(", ".join(what)) if what else "",
        words.CUTS.format(count(omitted.cuts, "cut")) if omitted.cuts else "",
    )
    return " ".join(filter(None, sentences))


def _times(transcript: Transcript) -> Iterator[datetime]:
    """Every moment at which something happened, in a subagent too."""
    yield from (message.time for message in transcript.messages if message.time)
    for call in own_calls(transcript):
        yield from filter(None, (call.started, call.ended))
        if call.subagent:
            yield from _times(call.subagent)


def _is_agents(message: AgentMessage | UserMessage | Notice) -> bool:
    """A reply, or the news that a subagent in the background has ended. The time before it was spent working."""
    if isinstance(message, Notice):
        return message.kind == "task" and message.title.startswith('Agent "')
    return isinstance(message, AgentMessage)


def _waited_for_user(call: ToolCall) -> bool:
    """Reads and edits take no time, so a long one waited for permission, as did a command that asked for it."""
    if call.args.get("sandbox_permissions") == "require_escalated" or call.args.get("with_escalated_permissions"):
        return True
    return call.kind in ("question", "plan", "read", "edit") or call.status in ("declined", "interrupted")


def _totals(transcript: Transcript) -> Totals:
    prompts = [
        message
        for message in transcript.messages
        if isinstance(message, UserMessage) and not all(isinstance(part, Cut) for part in message.content)
    ]
    calls = list(own_calls(transcript))
    times = list(_times(transcript))
    asked = {message.time for message in transcript.messages if message.time and not _is_agents(message)}
    asked |= {call.ended for call in calls if call.ended and _waited_for_user(call)}
    before = transcript.omitted
    if not before or before.excerpt or before.cuts:
        before = Omitted()
    return Totals(
        first_prompt=first_request(transcript, 240),
        started=(prompts[0].time if prompts else None) or transcript.started or min(times, default=None),
        seconds=active_seconds(times, asked),
        prompts=max(len(prompts), before.prompts),
        tool_calls=max(len(calls), before.tool_calls),
        usage=_usage(transcript),
    )


def _usage(transcript: Transcript) -> Usage | None:
    children = (_usage(call.subagent) for call in own_calls(transcript) if call.subagent)
    known = [usage for usage in (transcript.usage, *children) if usage]
    total = Usage(
        input_tokens=sum(usage.input_tokens for usage in known),
        cached_tokens=sum(usage.cached_tokens for usage in known),
        output_tokens=sum(usage.output_tokens for usage in known),
        partial=any(usage.partial for usage in known),
    )
    return total if total.input_tokens or total.output_tokens else None

"""A transcript's entry in the index, and the index for programs."""

from collections.abc import Sequence
from urllib.parse import quote

import msgspec

from ssg.group import Document
from ssg.group.short_text import shorten
from ssg.lists.entry import IndexEntry
from ssg.lists.page import IndexPage
from ssg.rendering.navigation import Pager
from ssg.rendering.text import plain

_KEYS = (
    *("url", "title", "description", "date", "agent", "models", "author", "project", "branch", "tags"),
    *("prompts", "tool_calls", "seconds", "tokens", "cost", "task", "trial", "score", "verdict"),
    *("files", "commits", "hashes", "failures", "facts"),
)


def entry_of(whole: Document) -> IndexEntry:
    """What the index says of a transcript."""
    page, transcript = whole.header, whole.cleared.transcript
    totals, outcome = page.totals, page.outcome
    named = {fact.kind: fact.text for fact in page.particulars}
    commits = (*outcome.commits, *outcome.other_commits) if outcome else ()
    return IndexEntry(
        url=page.url,
        title=plain(page.title),
        description=page.description,
        prompt=totals.first_prompt,
        agent=shorten(transcript.agent, 60),
        date=page.date,
        prompts=totals.prompts,
        tool_calls=totals.tool_calls,
        tags=page.tags,
        draft=page.draft,
        unlisted=page.unlisted,
        clipped=whole.clipped,
        models=tuple(shorten(model, 120) for model in transcript.models),
        author=named.get("author", ""),
        project=shorten(page.project, 120) or named.get("project", ""),
        branch=outcome.branch if outcome else shorten(transcript.branch, 120),
        seconds=totals.seconds,
        tokens=totals.usage.input_tokens + totals.usage.output_tokens if totals.usage else 0,
        cost=_as_saved(transcript.cost),
        task=transcript.task,
        trial=named.get("trial", ""),
        score=_as_saved(transcript.score),
        verdict=page.verdict,
        outcome=outcome.summary if outcome else "",
        files=outcome.paths if outcome else (),
        commits=outcome.commits_made if outcome else 0,
        hashes=tuple(commit.hash for commit in commits if commit.hash),
        failures=page.failures,
        facts=page.facts,
    )


def list_variables(page: IndexPage) -> dict[str, object]:
    """What `index.html` is given."""
    return {"index": page, "pager": Pager(page.first_url, page.number, page.last), "trail": page.trail}


def index_json(listed: Sequence[IndexEntry]) -> bytes:
    """`index.json`, with a line for each transcript."""
    lines = b",\n".join(msgspec.json.encode(_record(entry)) for entry in listed)
    return b'{"ssg": 1, "transcripts": [\n' + lines + b"\n]}\n"


def _as_saved(number: float | None) -> float | None:
    """A log's whole number comes back from a build's saved state as a float, and must give the same JSON."""
    return None if number is None else float(number)


def _record(entry: IndexEntry) -> dict[str, object]:
    known = msgspec.to_builtins(entry)  # It leaves out what has its default.
    known |= {"url": quote(entry.url), "prompts": entry.prompts, "tool_calls": entry.tool_calls}
    return {key: known[key] for key in _KEYS if key in known}

"""A `Document` to GitHub-flavoured Markdown.

A log's text is never copied out. It is parsed as it is for a page, and written again (`prose`, `spans`), so the only
markup in the result is ours. `header`, `turns` and `calls` lay out `pieces`, which `fitting` writes within a limit.
"""

from ssg.gate import Cleared
from ssg.group import Document, as_document
from ssg.rendering.markdown.fitting import Limit, Written, fitted, length
from ssg.rendering.markdown.header import header
from ssg.rendering.markdown.turns import conversation

__all__ = ["Limit", "Written", "length", "to_markdown"]


def to_markdown(transcript: Cleared | Document, limit: Limit | int | None = None) -> Written:
    """The transcript within `limit`, a number being a `length`. Raises UsageError if even its header is longer."""
    whole = as_document(transcript, one_page=True)
    return fitted(header(whole), conversation(whole), Limit(limit) if isinstance(limit, int) else limit)

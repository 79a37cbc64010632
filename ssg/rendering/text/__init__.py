"""Untrusted text to safe HTML: Markdown, source code and terminal output.

Importing this is cheap: markdown-it-py, Pygments and latex2mathml load when a text first needs them.
"""

from ssg.rendering.text.code import highlight, highlight_lines
from ssg.rendering.text.console import plain, terminal
from ssg.rendering.text.prose import markdown
from ssg.rendering.text.prose.footnotes import unique_ids
from ssg.rendering.text.urls import safe_url

__all__ = ["highlight", "highlight_lines", "markdown", "plain", "safe_url", "terminal", "unique_ids"]

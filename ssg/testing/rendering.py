"""From messages to a page that can be queried."""

from typing import Any

import ssg
from ssg.model import Message, Transcript
from ssg.model.compose import transcript
from ssg.testing.page import Page


def render(*messages: Message | Transcript, **settings: Any) -> Page:
    """The page for some messages, or for one transcript. Keywords are the settings of `ssg.toml`, such as `theme`."""
    match messages:
        case [Transcript() as whole]:
            return Page(ssg.render(whole, **settings))
        case _:
            return Page(ssg.render(transcript(*messages), **settings))  # pyright: ignore[reportArgumentType]

"""The review of a change: of its sessions, and of git's diff and messages."""

from collections.abc import Iterable, Mapping

from msgspec.structs import replace

from ssg.change.explained import Change
from ssg.gate import Conversation
from ssg.review import Item, merged
from ssg.review.logs import review_of


def review_change(change: Change, conversations: Mapping[str, Conversation]) -> tuple[Item, ...]:
    """`conversations` are by the sessions' names."""
    pages: dict[str, Iterable[Item]] = {
        f"session {name}": review_of(conversations[name], cleared) for name, cleared in change.sessions.items()
    }
    pages["git's diff"] = map(_without_cut, review_of(next(iter(conversations.values())), change.git))
    return merged(pages)


def _without_cut(item: Item) -> Item:
    """Nothing of the diff has an anchor that can be cut."""
    setting = 'omit = ["file-contents"]' if item.setting.startswith("cut") else item.setting
    return replace(item, anchors=(), cuts=(), setting=setting)

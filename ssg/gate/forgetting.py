"""Lifting what is remembered of a conversation. What a settings file still says cannot be lifted."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, get_args

from ssg.gate.conversation import Conversation
from ssg.gate.exclusions import Exclusions
from ssg.settings import page_settings_file

Part = Literal["omit", "turns", "cuts", "strings", "draft", "edits"]
_FIELDS: dict[Part, tuple[str, ...]] = {
    "omit": ("omit",),
    "turns": ("omit_turns",),
    "cuts": ("cut",),
    "strings": ("strings", "patterns"),
    "draft": ("draft",),
    "edits": (),
}


class Forgetting:
    """What forgetting these `parts`, or else all, would lift."""

    def __init__(self, conversation: Conversation, parts: Sequence[Part] = ()) -> None:
        self._conversation, parts = conversation, parts or get_args(Part)
        withheld, fields = conversation.withheld, [field for part in parts for field in _FIELDS[part]]
        self.log = conversation.log.path
        stated = dict(withheld.stated) | {page_settings_file(self.log).absolute(): Exclusions.of(conversation.log.own)}
        self.staying: list[tuple[Path, Exclusions]] = []
        """What each settings file keeps in force."""
        self.lifted = withheld.everything.only(*fields)
        for file, exclusions in stated.items():
            if stays := exclusions.only(*fields):
                self.staying.append((file, stays))
                self.lifted -= stays
        self.lifts_edits = "edits" in parts and withheld.is_edited

    def carry_out(self) -> None:
        if memory := self._conversation.log.memory:
            memory.forget(self._conversation.fingerprint, self.lifted, edits=self.lifts_edits)

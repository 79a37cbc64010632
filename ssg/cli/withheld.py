"""Telling the user what the memory did."""

import os
from collections.abc import Mapping

from ssg.cli import console
from ssg.cli.ending import counted
from ssg.gate import Conversation
from ssg.gate.exclusions import Exclusions
from ssg.system.changes import Change


def tell_still_withheld(exclusions: Exclusions) -> None:
    if exclusions:
        console.say(f"Still withheld, as before: {exclusions.in_words()}. `ssg forget LOG` undoes that.")


def tell_still_withheld_of_site(by_log: Mapping[str, str]) -> None:
    named = [f"{name} ({words})" for name, words in list(by_log.items())[:3]]
    if len(by_log) > len(named):
        named.append(f"and {counted(len(by_log) - len(named), 'more log')}")
    if named:
        console.say(f"Still withheld, as before: {', '.join(named)}. `ssg forget LOG` undoes that.")


def pass_on_to_copies(conversation: Conversation) -> None:
    """A build knows only its own folder, so what a log's settings withhold must reach its copies when it is learned."""
    memory, withheld = conversation.log.memory, conversation.withheld
    if memory and withheld.copies and withheld.exclusions and not conversation.log.is_stored:
        from ssg.add import update_copies

        tell_updates(update_copies(memory, conversation.fingerprint, conversation.raw))


def tell_updates(changes: list[Change]) -> None:
    """Of stored copies and their settings. One that is gone may be named after what is now hidden."""
    if files := [os.path.relpath(change.file) for change in changes if change.after is not None]:
        console.say(f"What you withhold now also applies to {' and '.join(files)}.")

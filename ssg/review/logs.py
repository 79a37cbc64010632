"""The review of logs on disk: one conversation, or all of a site."""

import getpass
import subprocess
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

from ssg.errors import Problem, SettingsError, SourceError, UnknownFormatError, UsageError
from ssg.gate import Choice, Cleared, Conversation, OpenLog, Source
from ssg.gate.memory import Memory
from ssg.review import Item, home_names, merged, review
from ssg.settings import Settings, page_settings_file
from ssg.system.pool import Pool, process_count


def review_of(conversation: Conversation, cleared: Cleared) -> tuple[Item, ...]:
    """Of one conversation, as it was cleared."""
    return review(cleared, names=(*_own_names(), *home_names(conversation.raw)), stored=conversation.log.is_stored)


def is_serious(item: Item) -> bool:
    """Whether it stops a command that was told not to ask."""
    return item.unresolved and item.seriousness == "high"


def review_site(
    sources: Sequence[Source], settings: Settings, *, everything: bool, format: str = ""
) -> tuple[tuple[Item, ...], list[Problem]]:
    """Of all that a build would publish from these sources, and what it would warn of."""
    Memory().look_around(page_settings_file(Path(it.path)) for it in sources if it.has_settings)
    pages: dict[str, Iterable[Item]] = {}
    problems: list[Problem] = []
    with Pool(
        process_count([source.size for source in sources], None), _Reviewer(settings, everything, format)
    ) as pool:
        results = dict(pool.run(_Reviewer.review, sources, lambda source: source.size))
    for source in sources:
        pages |= results[source][0]
        problems += results[source][1]
    return merged(pages), problems


class _Reviewer:
    def __init__(self, settings: Settings, everything: bool, format: str) -> None:
        root = Path(settings.content) if Path(settings.content).is_dir() else None
        self._open, self._everything = partial(OpenLog, settings=settings, root=root, format=format), everything

    def review(self, source: Source) -> tuple[dict[str, tuple[Item, ...]], list[Problem]]:
        log = self._open(source, memory=Memory())
        try:
            return dict(self._pages(log)), log.problems()
        except UnknownFormatError:
            return {}, []
        except (SourceError, SettingsError, UsageError) as error:
            return {}, log.problems(error.problem)

    def _pages(self, log: OpenLog) -> Iterator[tuple[str, tuple[Item, ...]]]:
        for number, conversation in enumerate(log.discovered(Choice(everything=self._everything), drafts=False), 1):
            cleared = conversation.clear()
            name = str(log.folder / cleared.name)
            if log.several:
                name += f" (conversation {number})"
            yield name, review_of(conversation, cleared)


@cache
def _own_names() -> tuple[str, ...]:
    """What the system and Git call the sender."""
    names: list[str] = []
    with suppress(OSError, KeyError):
        names.append(getpass.getuser())
    with suppress(OSError):
        command = ["git", "config", "--get-regexp", r"^(user\.name|(github|gitlab)\.user)$"]
        found = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace", check=False).stdout
        names += (line.partition(" ")[2] for line in found.splitlines())
    return tuple(names)

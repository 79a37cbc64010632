"""What one session did that can tie it to a change: the lines that it wrote and the commits that it made."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import timedelta
from functools import cached_property

from ssg.change.targets import Target
from ssg.change.writes import Write, writes_of
from ssg.model import Transcript
from ssg.model.calls import Call, calls_of
from ssg.model.patch import Commit
from ssg.model.paths import file_name
from ssg.outcome import Outcome, outcome_of

CLOCKS_DIFFER = timedelta(seconds=30)
_LONGEST_COMMIT = timedelta(minutes=30)
"""From the start of a call to the commit that it makes. Tests and hooks may run first."""
_TELLING_SUBJECT = 20


class Work:
    def __init__(self, transcript: Transcript) -> None:
        self.transcript = transcript
        self.calls = list(calls_of(transcript))
        self.writes = [write for call in self.calls for write in writes_of(call, transcript.cwd)]
        self._by_name: defaultdict[str, list[Write]] = defaultdict(list)
        for write in self.writes:
            self._by_name[file_name(write.path)].append(write)

    def writes_to(self, target: Target) -> list[Write]:
        """In any checkout, so only the end of a path counts."""
        return [
            write
            for name in sorted(target.names)
            for write in self._by_name.get(file_name(name), ())
            if f"/{write.path}".endswith(f"/{name}")
        ]

    def call_that_made(self, commit: Commit) -> Call | None:
        """After a rebase the hash is another, so then the subject and the author's time must agree."""
        if not (commit.hash and any(commit.hash[:7] in text or commit.subject in text for text in self._of_git)):
            return None
        for made in self._outcome.commits if self._outcome else ():
            if made.status in ("failed", "retried"):
                continue
            if made.hash and commit.hash.startswith(made.hash):
                return made.place
            if made.subject and made.subject == commit.subject and _is_at(made.place, commit):
                return made.place
        return None

    def outcome(self, calls: Sequence[Call]) -> Outcome[Call] | None:
        transcript = self.transcript
        return outcome_of(((call, call.tool) for call in calls), transcript.cwd, transcript.branch, transcript.agent)

    @cached_property
    def _of_git(self) -> list[str]:
        """The texts that may name a commit. Looking through them is much quicker than finding the outcome."""
        tools = (call.tool for call in self.calls if call.tool.kind in ("run", "other"))
        return [f"{it.target} {it.output}" for it in tools if "git" in it.target or it.tool_name == "commit"]

    @cached_property
    def _outcome(self) -> Outcome[Call] | None:
        return self.outcome([call for call in self.calls if call.tool.kind in ("run", "other")])


def _is_at(call: Call, commit: Commit) -> bool:
    if not call.time:
        return len(commit.subject) >= _TELLING_SUBJECT
    return -CLOCKS_DIFFER <= commit.authored - call.time <= _LONGEST_COMMIT

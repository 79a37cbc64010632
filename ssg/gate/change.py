"""What may leave of git's diff and messages. All that is withheld of the change's sessions holds for them too."""

from collections.abc import Collection, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from msgspec.structs import replace

from ssg.gate.cleared import Cleared, Page
from ssg.gate.conversation import Conversation
from ssg.gate.cuts import cut
from ssg.gate.echoes import SHORTEST_IN_ITS_FILE, Echoes, name_of
from ssg.gate.exclusions import Exclusions
from ssg.gate.follow_ups import without_follow_ups
from ssg.model import AgentMessage, FileChange, Hunk, Text, ToolCall, Transcript
from ssg.model.calls import calls_of
from ssg.model.patch import Commit, Patch, key_of, lines_of, path_of
from ssg.redact import omit, redact
from ssg.settings import PageSettings, RedactSettings, Settings, for_page

LEFT_OUT = "[left out]"
"""Stands for a line, a path or a commit's subject."""
_UNKNOWN_TIME = datetime.min.replace(tzinfo=UTC)

LineKey = tuple[str, int]
"""`+` and a line's new number, or `-` and its old one."""


def withheld_calls(conversation: Conversation, exclusions: Exclusions) -> dict[str, ToolCall]:
    """By key, the calls that these exclusions take away, each with its time.

    Only one that was cut keeps the text that it read: a file that was looked at is no more private than the diff.
    """
    raw = conversation.raw
    uncut = omit(raw, [kind for kind in exclusions.omit if kind == "thinking"], ",".join(exclusions.omit_turns))
    uncut = without_follow_ups(uncut, raw)
    left = without_follow_ups(cut(uncut, exclusions.cut), uncut) if exclusions.cut else uncut
    in_turns, kept = ({call.key for call in calls_of(each)} for each in (uncut, left))
    cuts = in_turns - kept
    return {
        call.key: replace(call.tool, started=call.time, output=call.tool.output if call.key in cuts else "")
        for call in calls_of(raw)
        if exclusions.draft or "tools" in exclusions.omit or call.key not in kept
    }


def has_unknown_gaps(conversation: Conversation) -> bool:
    """Whether it is a copy that lacks calls. Then any line that it does not explain may be from one of those."""
    if receipt := conversation.receipt:
        return bool(receipt.omit_turns or receipt.cut or "tools" in receipt.omit or conversation.is_edited_copy)
    omitted = conversation.raw.omitted
    return bool(omitted and (omitted.turns or omitted.cuts or "tools" in omitted.kinds))


class Withholding(NamedTuple):
    """What the sessions of a change keep back."""

    exclusions: Exclusions
    """The kinds, strings and patterns of them all."""
    calls: Sequence[ToolCall] = ()
    lines: Sequence[Collection[LineKey]] = ()
    """For each file, the lines that are known to be from those calls, however they are spelled now."""
    commits: Collection[str] = ()
    """The hashes of those that the calls made."""


class ClearedPatch(NamedTuple):
    patch: Patch
    """Its files and lines are in git's order, with git's numbers. Without file contents, the files have no hunks."""
    for_review: Cleared
    """The same texts in the form of a transcript, with the settings and findings of the change as a whole."""
    sessions: list[Cleared]
    """Each now also without the secrets of the others."""


def clear_patch(
    patch: Patch, sessions: Sequence[Cleared], logs: Sequence[Transcript], held: Withholding, settings: Settings
) -> ClearedPatch:
    """`logs` are all that have a part in the change, whole and unredacted: a secret found in one goes everywhere."""
    allowed = RedactSettings(allow=tuple(text for each in sessions for text in each.settings.redact.allow))
    settings = for_page(for_page(settings, held.exclusions.as_settings()), PageSettings(redact=allowed))
    texts = [(each.transcript, each.page) for each in sessions]
    # Lines are redacted before any is left out, since one line may be all that gives the next away as a secret.
    (_, texts, redacted, calls), _ = redact((logs, texts, _as_transcript(patch), held.calls), settings.redact)
    findings = redact(_as_transcript(patch), settings.redact)[1]
    echoes = _echoes_of([*held.calls, *calls], [transcript for transcript, _ in texts])
    texts = [(echoes.removed_from(transcript), page) for transcript, page in texts]
    shown = _without_withheld(patch, _from_transcript(redacted, patch), held, echoes)
    if "file-contents" in settings.omit:
        shown = replace(shown, files=tuple(replace(file, hunks=()) for file in shown.files))
    return ClearedPatch(
        shown,
        Cleared(transcript=_as_transcript(shown), page=Page(), settings=settings, name="git", findings=findings),
        [replace(each, transcript=it, page=page) for each, (it, page) in zip(sessions, texts, strict=True)],
    )


def _as_transcript(patch: Patch) -> Transcript:
    """The rules for secrets know an edit by its file's name, so each file is given to them as one."""
    subjects = tuple(Text(text=commit.subject) for commit in patch.commits)
    edits = tuple(ToolCall(tool_name="git", kind="edit", target=path_of(it), changes=(it,)) for it in patch.files)
    return Transcript(
        messages=tuple(AgentMessage(content=(part,)) for part in (*subjects, *edits)), branch=patch.branch
    )


def _from_transcript(transcript: Transcript, patch: Patch) -> Patch:
    parts = [part for message in transcript.messages if isinstance(message, AgentMessage) for part in message.content]
    subjects = [part.text for part in parts if isinstance(part, Text)]
    return Patch(
        commits=tuple(replace(commit, subject=text) for commit, text in zip(patch.commits, subjects, strict=True)),
        files=tuple(part.changes[0] for part in parts if isinstance(part, ToolCall)),
        branch=transcript.branch,
    )


def _echoes_of(withheld: Sequence[ToolCall], shown: Sequence[Transcript]) -> Echoes:
    """Across sessions, only the clock tells whether a line was shown before it was withheld."""
    echoes = Echoes()
    earlier = [(call.time, call.tool) for each in shown for call in calls_of(each) if call.time]
    earlier.sort(key=lambda pair: pair[0], reverse=True)
    for call in sorted(withheld, key=lambda call: call.started or _UNKNOWN_TIME):
        while earlier and earlier[-1][0] < (call.started or _UNKNOWN_TIME):
            echoes.note_shown(earlier.pop()[1])
        echoes.add(call)
    return echoes


def _without_withheld(raw: Patch, redacted: Patch, held: Withholding, echoes: Echoes) -> Patch:
    files = [
        _file(before, after, echoes, known)
        for before, after, known in zip(raw.files, redacted.files, held.lines or [()] * len(raw.files), strict=True)
    ]
    typed = [call.target for call in held.calls if call.kind == "run" and "commit" in call.target]

    def is_withheld(commit: Commit) -> bool:
        return commit.hash in held.commits or bool(commit.subject and any(commit.subject in it for it in typed))

    commits = [
        replace(after, subject=LEFT_OUT) if is_withheld(before) else after
        for before, after in zip(raw.commits, redacted.commits, strict=True)
    ]
    return replace(redacted, commits=tuple(commits), files=tuple(files))


def _file(raw: FileChange, redacted: FileChange, echoes: Echoes, known: Collection[LineKey]) -> FileChange:
    """A new file of which nothing is left loses its name too."""
    hunks: list[Hunk] = []
    names = name_of(raw.path), name_of(path_of(raw))
    for before, after in zip(raw.hunks, redacted.hunks, strict=True):
        lines = after.text.split("\n")
        for index, line in enumerate(lines_of(before)):
            if echoes.has(line.text, names) or (line.sign, line.old if line.sign == "-" else line.new) in known:
                lines[index] = line.sign + LEFT_OUT
        hunks.append(replace(after, text="\n".join(lines)))
    said = {line.text for hunk in hunks for line in lines_of(hunk) if len(key_of(line.text)) >= SHORTEST_IN_ITS_FILE}
    is_gone = raw.action == "add" and said == {LEFT_OUT}
    return replace(redacted, path=LEFT_OUT if is_gone else redacted.path, hunks=tuple(hunks))

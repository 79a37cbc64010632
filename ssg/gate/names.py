"""Names of files and pages, which must give away nothing that the page itself leaves out."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence

from ssg.model import Text, Transcript, UserMessage
from ssg.model.places import gap, numbered
from ssg.redact.spellings import as_word_if_short
from ssg.urls import conversation_name

TOKEN_BYTES = 16
"""Of the random end of an unlisted copy's name."""
_COPY_NAME = rf"(\d{{4}}-\d\d-\d\d-)?(.+?)((?:-\d{{1,6}})?(?:-[0-9a-f]{{{2 * TOKEN_BYTES}}})?)"


def title_of(transcript: Transcript) -> str:
    """The log's own title, or else its first prompt. Names are made of it, so a prompt with a number comes first."""
    return transcript.title or next(_prompts(transcript), "")


def copy_name(transcript: Transcript, title: str) -> str:
    """The name for a stored copy: its date and its title or, of a benchmark's run, its task and trial."""
    return _day(transcript) + _words(title or _run_title(transcript) or title_of(transcript))


def renamed_copy(
    stem: str,
    before: Transcript,
    after: Transcript,
    titles: tuple[str, str],
    gives_away: Callable[[str], bool] = lambda words: False,
) -> str:
    """The name for a copy called `stem` if ssg made that of text which is gone `after`; otherwise nothing.

    `titles` are the one in the copy's settings, before and after. A name whose words `gives_away` is replaced too.
    """
    match = re.fullmatch(_COPY_NAME, stem)
    if not match:
        return ""
    day, words, end = match[1] or "", match[2], match[3]

    def is_made_of(transcript: Transcript, title: str) -> bool:
        texts = (title, _run_title(transcript), transcript.title, *_prompts(transcript))
        return any(_words(text) in (words, words + end, words + end.rpartition("-")[0]) for text in texts if text)

    # An agent's title changes as it works, and the one that gave the name may be in the copy no more.
    of_lost_title = bool(day) and day == _day(before) and _lacks_opening(after)
    is_of_lost_text = (of_lost_title or is_made_of(before, titles[0])) and not is_made_of(after, titles[1])
    new = _words(titles[1] or title_of(after))
    is_untitled = words == new == _words("")
    if (is_of_lost_text and not is_untitled) or (words != new and gives_away(words)):
        token = end[-2 * TOKEN_BYTES - 1 :] if len(end) > 2 * TOKEN_BYTES else ""
        return day + new + token
    return ""


def without_hidden(name: str, strings: Sequence[str]) -> str:
    """`name` without the strings that the user hides, whatever joins their words."""
    for text in strings:
        if words := re.findall(r"[^\W_]+", unicodedata.normalize("NFC", text)):
            joined = as_word_if_short(r"[\W_]*".join(map(re.escape, words)), text)
            name = re.sub(joined, "[redacted:custom]", unicodedata.normalize("NFC", name), flags=re.IGNORECASE)
    return name


def split_extension(name: str) -> tuple[str, str]:
    """`a/b` and `.jsonl.zst`."""
    match = re.fullmatch(r"(?is)(.+?)((?:\.[^./]*)?(?:\.zst)?)", name)
    return (match[1], match[2]) if match else (name, "")


def _run_title(transcript: Transcript) -> str:
    """Runs often share their first prompt. A long task is cut so that the name has room for the trial."""
    if not transcript.task:
        return ""
    task = f"task {transcript.task}" if transcript.task.isdigit() else _words(transcript.task)[:45].rstrip("-")
    return f"{task} trial {transcript.trial}" if transcript.trial else task


def _prompts(transcript: Transcript) -> Iterator[str]:
    prompts = [message for message in transcript.messages if isinstance(message, UserMessage)]
    for message in sorted(prompts, key=lambda message: not message.numbered):
        yield from (part.text.strip() for part in message.content if isinstance(part, Text) and part.text.strip())


def _lacks_opening(transcript: Transcript) -> bool:
    first = next((message for turn, message in numbered(transcript.messages) if turn), None)
    return bool(first and gap(first))


def _words(title: str) -> str:
    return conversation_name(re.sub(r"\[redacted:[^\]]{1,60}\]", " ", title), "")


def _day(transcript: Transcript) -> str:
    started = transcript.started or next(filter(None, (message.time for message in transcript.messages)), None)
    return f"{started.date().isoformat()}-" if started else ""

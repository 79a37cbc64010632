"""The paths in a transcript, which may be those of Unix or of Windows whatever system this is."""

import re
from functools import lru_cache


def relative_path(path: str, cwd: str) -> str:
    """`path` relative to the project's folder, if it is inside it. Either may be a Unix or a Windows path."""
    folder = cwd.rstrip("/\\").replace("\\", "/")
    start = path[: len(folder) + 1].replace("\\", "/")
    if folder[1:2] == ":":  # Windows ignores letter case.
        folder, start = folder.lower(), start.lower()
    if folder and start in (folder, folder + "/"):
        return path[len(folder) + 1 :] or "."
    return path.removeprefix("./") or path


def relative_paths(text: str, cwd: str) -> str:
    """`text` with the project's folder taken off the paths in it, and off a leading `cd`."""
    folder = cwd.rstrip("/\\")
    if not folder or folder not in text:
        return text
    leading_cd, in_path = _patterns_for(folder)
    return in_path.sub("", text[moves.end() :] if (moves := leading_cd.match(text)) else text)


@lru_cache(maxsize=16)
def _patterns_for(folder: str) -> tuple[re.Pattern[str], re.Pattern[str]]:
    cwd = re.escape(folder)
    in_path = rf"""{cwd}(?<![^\s"'=(](?s:.){{{len(folder)}}})[/\\](?=[\w.])"""  # Quick, as it starts with plain text.
    return re.compile(rf"""cd ["']?{cwd}/?["']? *&& *"""), re.compile(in_path)


def file_name(path: str) -> str:
    """The last part of a Unix or Windows path."""
    return re.split(r"[/\\]", path.rstrip("/\\"))[-1] or path

"""The paths that commands name."""

import posixpath
import re

_ROOTED = re.compile(r"[/~$]|[A-Za-z]:")


def resolve(path: str, folder: str) -> str:
    """`path` as seen from `folder`, with forward slashes. One that starts with a variable stays as it is."""
    path = path.replace("\\", "/")
    path = posixpath.normpath(path if _ROOTED.match(path) else posixpath.join(folder, path))
    return path[0].upper() + path[1:] if path[1:2] == ":" else path

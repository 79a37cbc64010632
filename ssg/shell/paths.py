"""The paths that commands name."""

import posixpath
import re

_ROOTED = re.compile(r"[/~$]|[A-Za-z]:")
_MOUNTED_DRIVE = re.compile(r"/(?:mnt/|cygdrive/)?([A-Za-z])(?:/|$)")
"""How Git Bash, WSL and Cygwin spell a drive of Windows."""


def resolve(path: str, folder: str) -> str:
    """`path` as seen from `folder`, with forward slashes. One that starts with a variable stays as it is."""
    path = path.replace("\\", "/")
    if folder[1:2] == ":" and (drive := _MOUNTED_DRIVE.match(path)):
        path = f"{drive[1]}:/{path[drive.end() :]}"
    path = posixpath.normpath(path if _ROOTED.match(path) else posixpath.join(folder, path))
    return path[0].upper() + path[1:] if path[1:2] == ":" else path

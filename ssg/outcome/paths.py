"""One spelling for each file and folder, whichever way a call names it."""

import posixpath
import re

from ssg.model import ToolCall
from ssg.model.paths import relative_path

_ROOTED = re.compile(r"[/~$]|[A-Za-z]:")


def resolve(path: str, folder: str) -> str:
    """`path` as seen from `folder`, with forward slashes. One that starts with a variable stays as it is."""
    path = path.replace("\\", "/")
    path = posixpath.normpath(path if _ROOTED.match(path) else posixpath.join(folder, path))
    return path[0].upper() + path[1:] if path[1:2] == ":" else path


class Project:
    """The folder that a session works in."""

    def __init__(self, cwd: str) -> None:
        self.root = resolve(cwd, "")

    def folder_of(self, call: ToolCall) -> str:
        """Where a call starts."""
        named = (call.args.get(name) for name in ("workdir", "working_directory", "cwd", "dir_path", "directory"))
        return next((resolve(path, self.root) for path in named if isinstance(path, str)), self.root)

    def holds(self, path: str) -> bool:
        """Where the log names no folder, every file counts as the project's."""
        return self.root == "." or path == self.root or path.startswith(self.root.rstrip("/") + "/")

    def relative(self, path: str) -> str:
        """Empty for the project's folder itself."""
        return "" if path == self.root else relative_path(path, self.root)

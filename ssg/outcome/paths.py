"""One spelling for each file and folder, whichever way a call names it."""

from ssg.model import ToolCall
from ssg.model.paths import relative_path
from ssg.shell.paths import resolve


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

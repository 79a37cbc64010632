"""One spelling for each file and folder, whichever way a call names it, and whether it is the project's."""

import re

from ssg.model import ToolCall
from ssg.outcome.arguments import Git
from ssg.shell.paths import resolve

_HOME = re.compile(r"(?:[A-Z]:)?/(?:home|Users)/[^/]+|/root\b")
_HOME_VARIABLE = re.compile(r"(?:~|\$HOME|\$\{HOME\})(?=/|$)")
_TEMPORARY = re.compile(r"(?i)\$|(?:/private)?/(?:tmp|var/tmp|var/folders)(?:/|$)|[a-z]:(?:.*/)?te?mp(?:/|$)")
_INNER_WORKTREE = r"/(?:\.\w+/|\.)worktrees/[^/]+"
_MAX_WORKTREES = 100


class Project:
    """The folder that a session works in, and the other worktrees of its repository."""

    def __init__(self, cwd: str) -> None:
        self.root = resolve(cwd, "")
        self._worktrees: list[str] = []
        main = re.sub(rf"{_INNER_WORKTREE}$", "", self.root)
        folder, name = re.escape(main.rstrip("/")), re.escape(main.rpartition("/")[2])
        usual_places = (
            rf"{folder}(?:{_INNER_WORKTREE}|[._-]+worktrees/[^/]+)",
            rf".*/worktrees/(?:[^/]+/{name}|{name}/[^/]+)",
            folder,
        )
        self._tops = re.compile(rf"(?:{'|'.join(usual_places)})(?=/|$)", re.I if self.root[1:2] == ":" else 0)

    def add_worktree(self, git: Git) -> None:
        """Take in a command that may add one. A worktree without a branch of its own is only for a look."""
        match git.verb, git.arguments.operands:
            case "worktree", ["add", path, *_] if self.holds(git.folder) and len(self._worktrees) < _MAX_WORKTREES:
                path = self.spelled(resolve(path, git.folder))
                is_lasting = not git.arguments.has("--detach", "-d") and not _TEMPORARY.match(path)
                if is_lasting or git.arguments.has("-b", "-B"):
                    self._worktrees.append(path)

    def folder_of(self, call: ToolCall) -> str:
        """Where a call starts."""
        named = (call.args.get(name) for name in ("workdir", "working_directory", "cwd", "dir_path", "directory"))
        return next((resolve(path, self.root) for path in named if isinstance(path, str)), self.root)

    def spelled(self, path: str) -> str:
        """With the home folder in place of `~`."""
        if (variable := _HOME_VARIABLE.match(path)) and (home := _HOME.match(self.root)):
            return home[0] + path[variable.end() :]
        return path

    def holds(self, path: str) -> bool:
        """Where the log names no folder, every file counts as the project's, but for Gemini CLI's own drafts."""
        if "/.gemini/tmp/" in f"/{path}" and "/.gemini/tmp/" not in self.root:
            return False
        return self.root == "." or self._inside(path) is not None

    def is_scratch(self, path: str) -> bool:
        """Whether it is a temporary folder, or one that a variable names, and so not known to be the project's."""
        return self._inside(path) is None and bool(_TEMPORARY.match(self.spelled(path)))

    def relative(self, path: str) -> str:
        """To the worktree that holds it. Empty for a worktree's own folder."""
        inside = self._inside(path)
        return path if inside is None else inside

    def _inside(self, path: str) -> str | None:
        path = self.spelled(path)
        for top in self._worktrees:
            if path == top or path.startswith(f"{top}/"):
                return path[len(top) + 1 :]
        top = self._tops.match(path)
        return path[top.end() + 1 :] if top else None

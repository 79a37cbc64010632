"""Running `git`, `gh` and other programs, and quoting them without credentials."""

import re
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import BinaryIO, NamedTuple

from ssg.share.errors import ShareError

_MISSING = {
    "git": "git is not installed, or not on PATH. Install it (https://git-scm.com), and run the command again.",
    "gh": "gh, the GitHub CLI, is not installed, or not on PATH. Install it (https://cli.github.com), "
    "run `gh auth login`, and run the command again.",
    "glab": "glab, the GitLab CLI, is not installed, or not on PATH. Install it (https://gitlab.com/gitlab-org/cli), "
    "run `glab auth login`, and run the command again.",
}
# Over HTTP a user name alone may be a token. Over SSH it is part of the address.
_HTTP_LOGIN = re.compile(r"(https?://)(?:[^/\s:]*:(?!\d+/)\S*|[^/\s]*)@", re.IGNORECASE)
_PASSWORD = re.compile(r"(://[^/\s:@]*):[^/\s]*@")
_QUERY = re.compile(r"(https?://[^\s?]*)\?[^\s']*", re.IGNORECASE)


class Result(NamedTuple):
    status: int
    output: bytes
    complaint: str
    """Standard error on one line, fit to be shown."""


def run(
    program: str, args: Sequence[str], *, env: Mapping[str, str], cwd: Path | None = None, input: bytes | BinaryIO = b""
) -> Result:
    """Run a program to its end, with no shell."""
    path = shutil.which(program)
    if not path:
        raise ShareError(_MISSING.get(program, f"{program} is not a program that can be run. Check its name."))
    data, stream = (input, None) if isinstance(input, bytes) else (None, input)
    done = subprocess.run([path, *args], input=data, stdin=stream, capture_output=True, cwd=cwd, env=env, check=False)
    said = without_credentials(done.stderr.decode(errors="replace"))
    return Result(done.returncode, done.stdout, " ".join(said.split())[:600])


def without_credentials(text: str) -> str:
    """`text` with no login or token in any URL."""
    return _QUERY.sub(r"\1", _PASSWORD.sub(r"\1@", _HTTP_LOGIN.sub(r"\1", text)))

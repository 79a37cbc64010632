"""GitHub's API, through `gh api`, which behaves alike in old and new versions of gh."""

import json
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from email.message import Message
from email.parser import BytesHeaderParser
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from ssg.share.errors import ShareError, UnconfirmedError
from ssg.share.programs import Result, run

_PAGE_SIZE = 100
_NOT_LOGGED_IN = 4
_DECORATING = ("GH_FORCE_TTY", "CLICOLOR_FORCE", "GH_DEBUG", "DEBUG")


class NotFoundError(ShareError):
    """GitHub's reply both for what is not there and for what this login may not see."""


class Account(NamedTuple):
    host: str
    login: str
    scopes: frozenset[str] | None
    """None for the kinds of token that do not state them."""


def gh(*args: str, cwd: Path | None = None, input: bytes = b"") -> Result:
    """Run gh so that it asks nothing and prints plain text."""
    env = {name: value for name, value in os.environ.items() if name not in _DECORATING}
    env |= {"NO_COLOR": "1", "GH_PROMPT_DISABLED": "1", "GH_NO_UPDATE_NOTIFIER": "1"}
    result = run("gh", args, env=env, cwd=cwd, input=input)
    if result.status == _NOT_LOGGED_IN:
        raise ShareError("gh is not logged in. Run `gh auth login`, and run the command again.")
    return result


@dataclass(frozen=True, slots=True)
class GitHub:
    host: str = ""
    """Empty for the host that gh uses by default."""

    def account(self) -> Account:
        """Who is logged in. Unlike `GET /user`, this query is open to a workflow's token."""
        headers, reply = self._call("POST", "graphql", {"query": "query { viewer { login url } }"}, changes=False)
        viewer, scopes = reply["data"]["viewer"], headers["X-OAuth-Scopes"]
        stated = frozenset(scopes.replace(",", " ").split()) if scopes else None
        return Account(urlsplit(viewer["url"]).netloc, viewer["login"], stated)

    def get(self, path: str) -> Any:
        """What is at `path`, or None."""
        try:
            return self._call("GET", path, None, changes=False)[1]
        except NotFoundError:
            return None

    def each(self, path: str) -> Iterator[Any]:
        """The items of a list, a page at a time."""
        for page in count(1):
            items = self._call("GET", f"{path}?per_page={_PAGE_SIZE}&page={page}", None, changes=False)[1]
            yield from items
            if len(items) < _PAGE_SIZE:
                return

    def change(self, method: str, path: str, body: object = None) -> Any:
        """Make, edit or delete something."""
        return self._call(method, path, body, changes=True)[1]

    def _call(self, method: str, path: str, body: object, *, changes: bool) -> tuple[Message, Any]:
        args = ["api", "--include", f"--method={method}"]
        args += [f"--hostname={self.host}"] if self.host else []
        args += ["--input=-"] if body else []
        result = gh(*args, "--", path, input=json.dumps(body).encode() if body else b"")
        status_line, _, rest = result.output.replace(b"\r\n", b"\n").partition(b"\n")
        head, _, text = rest.partition(b"\n\n")
        status = int(found[1]) if (found := re.match(rb"HTTP/\S+ (\d{3})", status_line)) else 0
        headers = BytesHeaderParser().parsebytes(head)
        try:
            reply = json.loads(text or b"{}")
        except ValueError:
            reply = None
        if not result.status and reply is not None:
            return headers, reply
        if 400 <= status < 500:
            raise _refusal(status, headers, reply if isinstance(reply, dict) else {})
        if status:
            cause = f"GitHub gave no usable reply (HTTP {status}). Wait a little"
        else:
            cause = f"gh could not reach GitHub ({result.complaint}). Check the network"
        if changes:
            raise UnconfirmedError(f"{cause}, and run the command again: the change was made whole or not at all.")
        raise ShareError(f"{cause}, and run the command again.")


def _refusal(status: int, headers: Message, reply: dict[str, Any]) -> ShareError:
    details = [item.get("message") if isinstance(item, dict) else item for item in reply.get("errors", ())]
    said = ": ".join(filter(None, [reply.get("message"), *details])) or f"HTTP {status}"
    if status == 401:
        advice = "The login has expired or is wrong. Run `gh auth login`, or put GH_TOKEN right if it is set."
    elif status == 429 or "rate limit" in said.lower():
        advice = "Wait a few minutes, and run the command again."
    elif status == 413 or "too long" in said or "too large" in said:
        advice = "It is too big. Share less, with --turns or --omit."
    elif headers["X-GitHub-SSO"]:
        advice = "Run `gh auth refresh` to sign in to the organisation."
    elif status in (403, 404):
        advice = "Run `gh auth status` to check that this account and its token's scopes allow it."
    else:
        advice = "Put that right, and run the command again."
    return (NotFoundError if status == 404 else ShareError)(f"GitHub refused ({said}). {advice}")

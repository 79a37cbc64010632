"""The API of GitHub or GitLab, through `gh api` or `glab api`, which take the same options in old and new versions."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from email.message import Message
from email.parser import BytesHeaderParser
from itertools import count
from typing import Any, ClassVar

from ssg.share.errors import NotFoundError, ShareError, UnconfirmedError
from ssg.share.programs import Result

_PAGE_SIZE = 100


class Api(ABC):
    """With no `host`, it is that of the host that the program uses by default."""

    name: ClassVar[str]
    program: ClassVar[str]
    token_variable: ClassVar[str]

    def __init__(self, host: str = "") -> None:
        self.host = host

    @abstractmethod
    def _request(self, options: list[str], path: str, body: bytes) -> Result:
        """Run the program's `api` command for this host."""

    def get(self, path: str) -> Any:
        """What is at `path`, or None."""
        try:
            return self._call("GET", path, None, changes=False)[1]
        except NotFoundError:
            return None

    def each(self, path: str) -> Iterator[Any]:
        """The items of a list, a page at a time."""
        for page in count(1):
            headers, items = self._call("GET", f"{path}?per_page={_PAGE_SIZE}&page={page}", None, changes=False)
            yield from items
            # GitLab takes what the user may not see out of a page, so a short one need not be the last.
            if len(items) < _PAGE_SIZE and not headers["X-Next-Page"]:
                return

    def change(self, method: str, path: str, body: object = None) -> Any:
        """Make, edit or delete something."""
        return self._call(method, path, body, changes=True)[1]

    def _call(self, method: str, path: str, body: object, *, changes: bool) -> tuple[Message, Any]:
        options = ["--include", f"--method={method}"]
        options += ["--input=-", "--header=Content-Type: application/json"] if body else []
        result = self._request(options, path, json.dumps(body).encode() if body else b"")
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
        details = reply if isinstance(reply, dict) else {}
        if 400 <= status < 500 or (status == 200 and details.get("errors")):  # GraphQL refuses with a 200.
            raise self._refusal(status, headers, details)
        if status:
            cause = f"{self.name} gave no usable reply (HTTP {status}). Wait a little"
        else:
            cause = f"{self.program} could not reach {self.name} ({result.complaint}). Check the network"
        if changes:
            raise UnconfirmedError(f"{cause}, and run the command again: the change was made whole or not at all.")
        raise ShareError(f"{cause}, and run the command again.")

    def _refusal(self, status: int, headers: Message, reply: dict[str, Any]) -> ShareError:
        details = [item.get("message") if isinstance(item, dict) else item for item in reply.get("errors", ())]
        parts = [reply.get("message"), reply.get("error"), *details]
        said = ": ".join(str(part) for part in parts if part) or f"HTTP {status}"
        if status == 401:
            advice = (
                f"The login has expired or is wrong. Run `{self.program} auth login`, "
                f"or put {self.token_variable} right if it is set."
            )
        elif status == 429 or "rate limit" in said.lower():
            advice = "Wait a few minutes, and run the command again."
        elif status == 413 or "too long" in said or "too large" in said:
            advice = "It is too big. Share less, with --turns or --omit."
        elif headers["X-GitHub-SSO"]:
            advice = "Run `gh auth refresh` to sign in to the organisation."
        elif status in (403, 404):
            advice = f"Run `{self.program} auth status` to check that this account and its token's scopes allow it."
        else:
            advice = "Put that right, and run the command again."
        return (NotFoundError if status == 404 else ShareError)(f"{self.name} refused ({said}). {advice}")

"""GitHub, through `gh`."""

import os
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from ssg.share.api import Api
from ssg.share.errors import ShareError
from ssg.share.programs import Result, run

_NOT_LOGGED_IN = 4
_DECORATING = ("GH_FORCE_TTY", "CLICOLOR_FORCE", "GH_DEBUG", "DEBUG")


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


class GitHub(Api):
    name, program, token_variable = "GitHub", "gh", "GH_TOKEN"

    def account(self) -> Account:
        """Who is logged in. Unlike `GET /user`, this query is open to a workflow's token."""
        headers, reply = self._call("POST", "graphql", {"query": "query { viewer { login url } }"}, changes=False)
        viewer, scopes = reply["data"]["viewer"], headers["X-OAuth-Scopes"]
        stated = frozenset(scopes.replace(",", " ").split()) if scopes else None
        return Account(urlsplit(viewer["url"]).netloc, viewer["login"], stated)

    def _request(self, options: list[str], path: str, body: bytes) -> Result:
        host = [f"--hostname={self.host}"] if self.host else []
        return gh("api", *options, *host, "--", path, input=body)

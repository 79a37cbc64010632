"""A git remote, reached from a scratch repository with the user's own credentials and configuration.

The user's repository is only asked for its settings, so its work tree, index, refs and objects stay as they are.
"""

import os
import re
import weakref
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

from ssg.share.errors import ShareError
from ssg.share.programs import Result, run, without_credentials

ALIAS = "ssg-destination"
"""The remote's name in the scratch repository. Its URL may hold a password, so it is in no command line or file."""

Config = list[tuple[str, str]]

_GITHUB = re.compile(
    r"(?:\w+://)?(?:[^/@]+@)?(?:www\.|ssh\.)?github\.com(?::\d+/|[:/]/?)([\w-]+/[\w.-]+?)(?:\.git)?/?", re.IGNORECASE
)
_CONNECTION = re.compile(r"(url|credential|https?|ssh|protocol)\..*|core\.(sshcommand|askpass|gitproxy)")
_REMOTE_OPTIONS = ("proxy", "proxyauthmethod", "uploadpack", "receivepack", "vcs")
_OVERRIDES: Config = [
    ("core.hookspath", os.devnull),
    ("core.ignorecase", "false"),
    ("gc.auto", "0"),
    ("maintenance.auto", "false"),
    ("push.negotiate", "false"),
]
# Git sets these for a hook or an alias, and they would lead back to the user's repository.
_OF_A_REPOSITORY = re.compile(
    r"GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|NAMESPACE|PREFIX|(SHALLOW|GRAFT)_FILE|QUARANTINE_PATH"
    r"|(ALTERNATE_)?OBJECT_DIRECTOR(Y|IES)|CONFIG(_PARAMETERS|_COUNT)?)"
)


class Remote:
    """The remote with this name, URL or path, as git would find it in `folder`."""

    def __init__(self, remote: str, folder: Path) -> None:
        top = run("git", ["rev-parse", "--show-toplevel"], env=os.environ, cwd=folder).output.removesuffix(b"\n")
        self.folder = Path(os.fsdecode(top)) if top else folder.resolve()
        config = _config(run("git", ["config", "--list", "-z"], env=os.environ, cwd=folder))
        name, url = _choose(remote, config, folder, self.folder)
        self.url = without_credentials(url)

        scratch = TemporaryDirectory(prefix="ssg-")
        weakref.finalize(self, scratch.cleanup)
        self.scratch = Path(scratch.name)
        self._env = {key: value for key, value in os.environ.items() if not _OF_A_REPOSITORY.fullmatch(key)}
        self._env |= {"GIT_DIR": str(self.scratch / "git"), "GIT_DEFAULT_HASH": "sha1", "LC_ALL": "C"}
        self.ask("init", "--quiet", "--bare", "--template=")

        options = {key.rpartition(".")[2]: value for key, value in config if key.rpartition(".")[0] == f"remote.{name}"}
        settings = [*_unseen(config, _config(self.git("config", "--list", "-z"))), *_OVERRIDES]
        target = self._push_url(settings, "pushurl" if "pushurl" in options else "url", url)
        self.real_url = without_credentials(target)
        """The URL after any `insteadOf` or `pushInsteadOf`."""
        # Read from where the push will go. Git rewrites a URL only once, so this keeps it from doing so again.
        settings += [(f"url.{target}.insteadof", f"{ALIAS}:"), (f"remote.{ALIAS}.url", f"{ALIAS}:")]
        settings += [(f"remote.{ALIAS}.{key}", options[key]) for key in _REMOTE_OPTIONS if key in options]
        self._env |= _as_variables(settings)

    def git(self, *args: str, input: bytes | BinaryIO = b"") -> Result:
        """Run git on the scratch repository, in the user's folder, where relative paths in their settings start."""
        return run("git", args, env=self._env, cwd=self.folder, input=input)

    def ask(self, *args: str, input: bytes | BinaryIO = b"") -> bytes:
        """The output of a git command that needs no network."""
        result = self.git(*args, input=input)
        if result.status:
            raise ShareError(f"`git {args[0]}` failed ({result.complaint}). Put that right, and run the command again.")
        return result.output

    def _push_url(self, settings: Config, option: str, url: str) -> str:
        env = self._env | _as_variables([*settings, (f"remote.{ALIAS}.{option}", url)])
        listing = os.fsdecode(run("git", ["remote", "--verbose"], env=env, cwd=self.folder).output)
        found = re.search(rf"^{ALIAS}\t(.+) \(push\)$", listing, re.MULTILINE)
        if not found:
            raise ShareError(f"git does not take {self.url} as a remote. Check it, and that git is 2.31 or newer.")
        return found[1]


def github_repository(url: str) -> str:
    """`OWNER/NAME` if `url` is that of a repository on github.com."""
    return found[1] if (found := _GITHUB.fullmatch(url)) else ""


def _config(listing: Result) -> Config:
    if listing.status:
        raise ShareError(f"git cannot read its settings ({listing.complaint}). Put that right.")
    entries = (entry.partition("\n") for entry in os.fsdecode(listing.output).split("\0") if entry)
    return [(key, value if has_value else "true") for key, has_value, value in entries]


def _choose(remote: str, config: Config, folder: Path, top: Path) -> tuple[str, str]:
    """The name, if it has one, and the URL that a push would go to."""
    shorthands = tuple(value for key, value in config if key.endswith("insteadof"))

    def located(url: str, start: Path) -> str:
        is_path = not (re.match(r"[^/\\]{2,}:", url) or url.startswith(shorthands))
        return str((start / os.path.expanduser(url)).resolve()) if is_path else url  # noqa: PTH111 (never raises)

    urls: dict[str, str] = {}
    for option in ("pushurl", "url"):
        for key, value in config:
            if found := re.fullmatch(rf"remote\.(.+)\.{option}", key):
                urls.setdefault(found[1], located(value, top))
    if remote in urls:
        return remote, urls[remote]
    url = located(remote, folder)
    if not remote or remote.startswith("-") or (url != remote and not Path(url).exists()):
        known = f"This repository has: {', '.join(urls)}." if urls else "This folder has none."
        advice = "Name a remote or a URL with --remote, or as `remote` under [share] in the settings."
        raise ShareError(f"There is no git remote '{without_credentials(remote)}'. {known} {advice}")
    # The list of shares keeps a URL without its credentials; the remote that it came from still has them.
    return next(((name, known) for name, known in urls.items() if without_credentials(known) == url), ("", url))


def _unseen(config: Config, seen: Config) -> Config:
    """The settings for connecting that hold only in the user's repository: its own, and any `includeIf` for it."""
    wanted, seen = ([entry for entry in entries if _CONNECTION.fullmatch(entry[0])] for entries in (config, seen))
    # Order counts, so all that follows the first difference is repeated.
    shared = next((index for index, entry in enumerate(wanted) if seen[index : index + 1] != [entry]), len(wanted))
    return wanted[shared:]


def _as_variables(config: Iterable[tuple[str, str]]) -> dict[str, str]:
    variables = {}
    for index, (key, value) in enumerate(config):
        variables |= {f"GIT_CONFIG_KEY_{index}": key, f"GIT_CONFIG_VALUE_{index}": value}
        variables["GIT_CONFIG_COUNT"] = str(index + 1)
    return variables

"""What is known of the host of a Pages branch: the site's address, who can see it, and how much it takes."""

import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from ssg.share.branch import Branch, Files
from ssg.share.errors import ShareError
from ssg.share.github import GitHub
from ssg.share.remote import github_repository

DELAY = "The host may take a few minutes to serve it."
_DOMAIN = re.compile(r"[\w-]+(\.[\w-]+)+")


class Limits(NamedTuple):
    host: str
    file_bytes: int | None = None
    site_bytes: int | None = None
    files: int | None = None


_GITHUB_LIMITS = Limits("GitHub", file_bytes=100 << 20, site_bytes=10**9)
_LIMITS_BY_DOMAIN = {
    ".gitlab.io": Limits("GitLab Pages", site_bytes=10**9, files=200_000),
    ".pages.dev": Limits("Cloudflare Pages", file_bytes=25 << 20, files=20_000),
}


@dataclass(frozen=True, slots=True)
class Hosting:
    address: str
    """The site's URL, ending in a slash. Empty if it cannot be known."""
    audience: str
    limits: tuple[Limits, ...]
    notes: tuple[str, ...]
    is_public: bool | None

    @property
    def file_bytes(self) -> int | None:
        return min((limits.file_bytes for limits in self.limits if limits.file_bytes), default=None)

    def check_fit(self, files: Files) -> None:
        """Refuse a branch that its hosts would."""
        if not files:
            return
        largest = max(files, key=lambda path: files[path].size)
        for limits in self.limits:
            for subject, amount, limit, unit in (
                (largest, files[largest].size, limits.file_bytes, "bytes"),
                ("the site", sum(file.size for file in files.values()), limits.site_bytes, "bytes"),
                ("the site", len(files), limits.files, "files"),
            ):
                if limit and amount > limit:
                    sizes = f"{subject} has {amount:,} {unit}, and {limit:,} fit"
                    raise ShareError(f"Too big for {limits.host}: {sizes}. Leave out images, tool output or some logs.")


def hosting(branch: Branch, base_url: str) -> Hosting:
    """Only GitHub is asked, and only if gh is there and logged in."""
    repository = github_repository(branch.remote.real_url) or github_repository(branch.remote.url)
    facts, pages = _ask_github(repository) if repository else ({}, {})
    serves_branch = pages.get("build_type") != "workflow" and pages.get("source") == {
        "branch": branch.name,
        "path": "/",
    }
    address = base_url or _custom_address(branch) or (serves_branch and pages["html_url"]) or _usual_address(repository)
    domain = urlsplit(address).hostname or ""
    limits = [limits for suffix, limits in _LIMITS_BY_DOMAIN.items() if domain.endswith(suffix)]
    if not repository:
        note = f"The site is up only if its host is set to serve the branch {branch.name}."
    elif serves_branch or limits:
        note = ""
    else:
        state = "is not set to serve this branch" if pages else "is off" if facts else "may be off"
        note = (
            f"GitHub Pages {state}. To switch it on after the push, open "
            f'https://github.com/{repository}/settings/pages and choose "Deploy from a branch", '
            f"{branch.name} and / (root)."
        )
        note += " That replaces the site that it serves at present." if pages else ""
        note += " A private repository needs a paid plan for it." if facts.get("private") and not pages else ""
    # What GitHub says of its own site does not hold for another host that serves the branch.
    is_githubs = serves_branch or domain.partition(".")[2] == "github.io"
    is_public = pages.get("public", True) if is_githubs else None
    return Hosting(
        address.rstrip("/") + "/" if address else "",
        _audience(facts.get("private"), is_public),
        (*limits, _GITHUB_LIMITS) if repository else tuple(limits),
        (note,) if note else (),
        is_public,
    )


def _ask_github(repository: str) -> tuple[dict[str, Any], dict[str, Any]]:
    api = GitHub("github.com")
    with suppress(ShareError):
        return api.get(f"repos/{repository}") or {}, api.get(f"repos/{repository}/pages") or {}
    return {}, {}


def _custom_address(branch: Branch) -> str:
    file = branch.tip.files.get("CNAME")
    found = _DOMAIN.search(branch.read(file)) if file else None
    return f"https://{found[0].lower()}" if found else ""


def _usual_address(repository: str) -> str:
    owner, _, name = repository.partition("/")
    domain = f"{owner.lower()}.github.io"
    return repository and f"https://{domain}/{'' if name.lower() == domain else name}"


def _audience(private: bool | None, is_public: bool | None) -> str:
    if is_public is False:
        return "The site is restricted to those with access to the repository, who can also browse the branch."
    browsing = {
        False: "The repository is public, so anyone can browse the branch and find every page, even without a link.",
        True: "That holds although the repository is private. Those with access to it can also browse the branch.",
        None: "ssg cannot tell whether the repository is public. If it is, anyone can browse the branch and find every "
        "page, even without a link.",
    }
    if is_public is None:
        branch = "Those with access to the private repository can browse the branch." if private else browsing[private]
        return f"The site's host decides who can read it. {branch}"
    return f"Anyone who has the address can read it: a Pages site is public. {browsing[private]}"

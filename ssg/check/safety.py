"""The rules that keep a page from running code or calling another host.

The policy may allow what a skipped rule allows. JSON and JSON-LD blocks are not scripts.
"""

from base64 import b64encode
from collections.abc import Iterable, Iterator
from hashlib import sha256
from itertools import takewhile

from bs4 import Tag

from ssg.check.document import Document
from ssg.check.findings import Fault, fault, quote
from ssg.check.markup import attribute
from ssg.check.references import Reference

_DATA_BLOCKS = ("application/json", "application/ld+json")
_SCRIPT_DIRECTIVES = ("script-src", "script-src-elem", "script-src-attr")
_COPY_SCRIPT = "'sha256-pUqXWVn+mOTbiqO1nM9RyyO0zGiQRQ01jRuP0tPYn3s='"
"""The default theme's `copy.js`, as a policy names it. No other script is let through."""


def faults(document: Document, skip: frozenset[str]) -> Iterator[Fault]:
    may_run = document.kind == "search" or "script" in skip
    for tag in document.tags:
        if tag.name == "script" and not may_run and not _is_harmless(tag):
            yield fault(tag, "script", "no script", "<script>")
        for name in tag.attrs:
            if name.startswith("on"):
                yield fault(tag, "event-handler", "no event handler", f"{quote(name)} on <{tag.name}>")
            elif name == "srcdoc" and not may_run:
                yield fault(tag, "script", "no embedded page, which could hold a script", f"srcdoc on <{tag.name}>")
    yield from _policy(document, scripts=may_run or "event-handler" in skip, hosts="outside-request" in skip)


def embedded_pages(document: Document) -> list[Tag]:
    """The frames of a file that is nothing but embeds. Their sandbox lets no script run."""
    frames = document.by_tag["iframe"]
    if len(document.tags) != len(frames) + len(document.by_tag["div"]):
        return []
    for frame in frames:
        if not {"srcdoc", "sandbox"} <= frame.attrs.keys() or "allow-scripts" in attribute(frame, "sandbox").lower():
            return []
    return frames


def url_faults(references: Iterable[Reference]) -> Iterator[Fault]:
    for reference in references:
        line, use, url = reference
        scheme = reference.scheme
        if scheme in ("javascript", "vbscript") or url[:14].lower() == "data:text/html":
            yield Fault(line, "javascript-link", "a URL that runs no code", quote(url))
        elif use == "asset" and scheme not in ("", "data", "about"):
            yield Fault(line, "outside-request", "a file of the site", quote(url))


def _is_harmless(script: Tag) -> bool:
    if script.attrs:
        return attribute(script, "type").strip().lower() in _DATA_BLOCKS
    code = script.get_text().replace("\r\n", "\n").encode(errors="replace")
    return f"'sha256-{b64encode(sha256(code).digest()).decode()}'" == _COPY_SCRIPT


def _policy(document: Document, *, scripts: bool, hosts: bool) -> Iterator[Fault]:
    """The first policy must do the whole job. It may allow only what a skipped rule allows."""
    metas = (
        tag for tag in takewhile(lambda tag: tag.name not in ("body", "main"), document.tags) if tag.name == "meta"
    )
    meta = next((tag for tag in metas if attribute(tag, "http-equiv").lower() == "content-security-policy"), None)
    if meta is None:
        yield Fault(1, "csp", '<meta http-equiv="Content-Security-Policy"> in the head', "none")
        return
    directives = [words for part in attribute(meta, "content").lower().split(";") if (words := part.split())]
    policy = {name: sources for name, *sources in reversed(directives)}
    if "default-src" not in policy:
        yield fault(meta, "csp", "a default-src", "none")
        return
    policy.setdefault("script-src", policy["default-src"])
    for name, sources in policy.items():
        allowed = [source for source in sources if source not in ("'none'", _COPY_SCRIPT.lower())]
        outside = [source for source in allowed if not source.startswith("'") and source not in ("data:", "blob:")]
        if name in _SCRIPT_DIRECTIVES and allowed and not scripts:
            yield fault(meta, "csp", "a policy that forbids scripts", quote(" ".join([name, *allowed])))
        elif "-src" in name and outside and not hosts:
            yield fault(meta, "csp", "a policy that allows no other host", quote(" ".join([name, *outside])))

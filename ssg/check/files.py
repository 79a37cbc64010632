"""Hold one file to the rules that need no other file."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from json import detect_encoding
from pathlib import Path
from urllib.parse import unquote

from ssg.check import change, references, safety, secrets, structure
from ssg.check.document import Document
from ssg.check.findings import Fault, fault, quote
from ssg.check.markup import MAX_DEPTH, TooDeepError, attribute
from ssg.check.references import Reference
from ssg.errors import SourceError
from ssg.settings import RedactSettings
from ssg.system.garbage import free_young_cycles

PAGE_SUFFIXES = (".html", ".htm")


@dataclass(frozen=True, slots=True)
class Scan:
    """All that is kept of a file, so that only one page's tree is in memory at a time."""

    faults: list[Fault] = field(default_factory=list)
    references: list[Reference] = field(default_factory=list)
    """Without the links that lead to one of its own anchors."""
    anchors: frozenset[str] = frozenset()
    """Empty only if the file was not read as a page."""
    kind: str = ""
    base: str = ""
    """The `href` of `<base>`."""
    canonical: str = ""

    def anchor_faults(self, reference: Reference) -> Iterator[Fault]:
        """For a link that leads to this page."""
        name = reference.url.partition("#")[2].partition(":~:")[0]
        if self.anchors and name not in self.anchors and unquote(name) not in self.anchors:
            yield Fault(reference.line, "anchor", f"an element for {quote(reference.url)}", "none")

    def lost_anchors(self) -> Iterator[Fault]:
        """For its own `#` links, where it is in no folder."""
        for reference in self.references:
            if reference.is_local:
                yield from self.anchor_faults(reference)


def read_text(file: Path) -> str:
    try:
        data = file.read_bytes()
    except OSError as error:
        raise SourceError(f"cannot be read: {error.strerror}", file) from error
    return data.decode(detect_encoding(data), "replace")


def is_page(file: Path) -> bool:
    return file.suffix.lower() in PAGE_SUFFIXES


def scan_file(file: Path, skip: frozenset[str], redact: RedactSettings) -> Scan:
    if is_page(file):
        return scan_page(read_text(file), skip, redact)
    text = read_text(file)
    faults = [] if "secret" in skip or "\0" in text else list(secrets.in_text(text, redact))
    return Scan(faults, list(references.in_css(text)) if file.suffix.lower() == ".css" else [])


def scan_page(html: str, skip: frozenset[str], redact: RedactSettings, *, is_embedded: bool = False) -> Scan:
    try:
        document = Document.without_colours(html)
    except TooDeepError as error:
        return Scan([Fault(error.problem.line or 1, "depth", f"at most {MAX_DEPTH} nested elements", "more")])
    del html
    frames = [] if is_embedded else safety.embedded_pages(document)
    embedded = [(frame.sourceline or 1, str(frame.attrs.pop("srcdoc"))) for frame in frames]
    scan, text = _scan_tree(document, skip), secrets.text_of(document)
    del document
    free_young_cycles()  # The tree, before the search for secrets needs as much again.
    if "secret" not in skip:
        scan.faults.extend(secrets.in_page(text, redact))
    if embedded:  # The pages in the frames have the `main` and the policy, and are held to every rule.
        scan.faults[:] = [it for it in scan.faults if it.rule not in ("page", "csp")]
    for line, page in embedded:
        inner = scan_page(page, skip, redact, is_embedded=True)
        scan.faults.extend(it._replace(line=line) for it in (*inner.faults, *inner.lost_anchors()))
        scan.references.extend(
            it.joined_to(inner.base)._replace(line=line) for it in inner.references if not it.is_local
        )
    return scan


def _scan_tree(document: Document, skip: frozenset[str]) -> Scan:
    anchors: dict[str, int] = {}
    faults = [
        *structure.faults(document),
        *change.faults(document),
        *safety.faults(document, skip),
        *_ids(document, anchors),
    ]
    names = (attribute(tag, "name") for tag in document.by_tag["a"])
    canonical = (tag for tag in document.by_tag["link"] if attribute(tag, "rel").lower() == "canonical")
    targets = frozenset({"", "top", *anchors, *names})
    base = next((attribute(tag, "href") for tag in document.by_tag["base"]), "")
    sound = set() if base else {f"#{name}" for name in targets}
    return Scan(
        faults,
        [it for it in references.in_page(document) if it.url not in sound],
        targets,
        document.kind,
        base,
        next((attribute(tag, "href") for tag in canonical), ""),
    )


def _ids(document: Document, lines: dict[str, int]) -> Iterator[Fault]:
    """Note the line of each id in `lines`, and report those that are there already."""
    for tag in document.tags:
        name = attribute(tag, "id")
        if name in lines:
            yield fault(tag, "unique-id", f"the id {quote(name)} once", f"it also on line {lines[name]}")
        elif name:
            lines[name] = tag.sourceline or 1

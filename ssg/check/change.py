"""The rules about the page of a change."""

from collections.abc import Iterator

from ssg.check.document import CALL, Document, Node
from ssg.check.findings import Fault, fault, quote
from ssg.check.markup import attribute


def faults(document: Document) -> Iterator[Fault]:
    for node in document.by_name["explained"]:
        lines, total = node["data-lines"], node["data-total"]
        if not (lines.isdecimal() and total.isdecimal() and float(lines) <= float(total)):
            yield fault(node.tag, "change", "data-lines of at most data-total", quote(f"{lines} of {total}"))
    if not document.by_name["change-file"]:
        return
    turns = {node["id"] for node in document.nodes if node.is_a("turn-user", "notice")}
    calls = {node["id"] for node in document.by_name[CALL]}
    for file in document.by_name["change-file"]:
        for why in file.tag.find_all(class_=_is_why):
            targets = {attribute(link, "href").partition("#")[2].removesuffix("--open") for link in why.find_all("a")}
            if targets.isdisjoint(turns) or targets.isdisjoint(calls):
                yield fault(why, "change", "links from .why to a prompt and to a call", "one of them missing")
    for session in document.by_name["session"]:
        if not _has_turn(session):
            yield fault(session.tag, "change", "a turn in each .session", "none")


def _is_why(classes: str | None) -> bool:
    return "why" in (classes or "").split()


def _has_turn(session: Node) -> bool:
    return any(part.first("turn") for part in (session, *session.all("transcript")))

"""The site's Atom feed. It is for programs, so no theme has a part in it."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime
from urllib.parse import quote
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from ssg.lists.entry import IndexEntry
from ssg.settings import Settings
from ssg.urls import FEED

FEED_SIZE = 50
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def atom_feed(listed: Sequence[IndexEntry], settings: Settings) -> bytes:
    """The newest of the `listed` entries. Atom needs a date for each, and the site's address."""
    newest = [(entry, entry.date) for entry in listed if entry.date and not entry.draft][:FEED_SIZE]
    feed = Element("feed", xmlns="http://www.w3.org/2005/Atom")
    _describe(feed, settings.title, settings.base_url, newest[0][1] if newest else datetime(1970, 1, 1, tzinfo=UTC))
    SubElement(feed, "link", rel="self", href=settings.base_url + FEED)
    SubElement(SubElement(feed, "author"), "name").text = settings.title
    for entry, date in newest:
        item = SubElement(feed, "entry")
        _describe(item, entry.title, settings.base_url + quote(entry.url), date)
        if entry.author:
            SubElement(SubElement(item, "author"), "name").text = entry.author
        SubElement(item, "summary").text = " — ".join(filter(None, (entry.description or entry.prompt, entry.outcome)))
        for tag in entry.tags:
            SubElement(item, "category", term=tag)
    indent(feed)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{_NOT_XML.sub("", tostring(feed, "unicode"))}\n'.encode()


def _describe(parent: Element, title: str, address: str, date: datetime) -> None:
    SubElement(parent, "title").text = title
    SubElement(parent, "id").text = address
    SubElement(parent, "link", href=address)
    SubElement(parent, "updated").text = date.replace(tzinfo=date.tzinfo or UTC).isoformat(timespec="seconds")

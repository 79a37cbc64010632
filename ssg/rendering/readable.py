"""What can be read on a page that has been drawn."""

_READ_ATTRIBUTES = ("href", "title", "alt", "content", "aria-label")


def readable_text(html: str) -> str:
    """Its text with the tags taken out, and then the addresses and labels in its attributes."""
    from bs4 import BeautifulSoup

    page = BeautifulSoup(html, "html.parser")
    for unseen in page.select("style, script, meta[http-equiv], meta[name=viewport], meta[name=generator], link"):
        unseen.decompose()
    attributes = (str(tag[name]) for tag in page.find_all(True) for name in _READ_ATTRIBUTES if tag.has_attr(name))
    return "\n".join([page.get_text(), *(text for text in attributes if not text.startswith(("#", "data:")))])

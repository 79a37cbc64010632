"""What the server adds to a page: its script, and what that needs to know."""

import html
import re
from collections.abc import Mapping
from zlib import crc32

OURS = "/~ssg"
"""No page's URL starts with `~`."""
BLANK = b'<!doctype html><html lang="en"><head><meta charset="utf-8"><title>ssg</title></head><body></body></html>'
_CSP = re.compile(r"""(<meta\s+http-equiv=["']Content-Security-Policy["']\s+content=")([^"]*)""", re.IGNORECASE)
_OF_THE_TRANSCRIPT = re.compile(r"""<title>[^<]*</title>|<meta (?:name|property)=[^>]*>|\s""")


def with_client(page: bytes, facts: Mapping[str, str], static: str) -> bytes:
    """The page with our script, which carries `facts`, and with its policy widened by just what that needs.

    `static` is the fingerprint of the theme's images and fonts. A tab takes in a change to those, or to more of the
    head than its title and descriptions, only by loading the page again. So both go into the fact `head`.
    """
    start, end, rest = page.partition(b"</head>")
    head = start.decode(errors="replace")
    digests = {"page": crc32(page), "head": crc32((_OF_THE_TRANSCRIPT.sub("", head) + static).encode())}
    head = _CSP.sub(lambda meta: meta[1] + html.escape(_widened(html.unescape(meta[2]))), head, count=1)
    data = "".join(f' data-{name}="{html.escape(str(fact))}"' for name, fact in {**facts, **digests}.items() if fact)
    script = f'<script type="module" id="_ssg" src="{OURS}/client.js"{data}></script>'
    return (head + script).encode(errors="replace") + end + rest


def staying_here(page: bytes, base_url: str) -> bytes:
    """The page for a missing address, with its links to the published site leading into the preview."""
    page = page.replace(b'href="index.html"', b'href="/index.html"')
    return page.replace(f'href="{html.escape(base_url)}'.encode(), b'href="/') if base_url else page


def _widened(policy: str) -> str:
    directives = {words[0]: words[1:] for words in map(str.split, policy.split(";")) if words}
    for name in ("script-src", "connect-src"):
        directives[name] = [source for source in directives.get(name, []) if source != "'none'"] + ["'self'"]
    return "; ".join(" ".join([name, *sources]) for name, sources in directives.items())

"""Whom the server answers. Any page that the user has open can send it requests."""

import ipaddress
import secrets
import socket
from urllib.parse import urlsplit

from starlette.datastructures import Headers

HEADERS = {
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Content-Security-Policy": "frame-ancestors 'self'",
}
"""Of every reply: no other site may embed it, or frame it to steer the user's clicks."""


class Access:
    """The rules of a server that listens on `host`."""

    def __init__(self, host: str) -> None:
        self._host = host.lower()
        self.token = secrets.token_urlsafe(24) if is_loopback(self._host) else ""
        """Our own pages carry it, to review with. There is none where others can fetch those pages."""

    def may_read(self, headers: Headers) -> bool:
        """Not under another site's name for this machine, and not from another site's page."""
        return all(map(self._is_ours, [f"//{headers.get('host', '')}", *headers.getlist("origin")]))

    def may_review(self, method: str, headers: Headers) -> bool:
        """Only one of our own pages: not even one from another port. Browsers send no origin with their own GET."""
        origin = urlsplit(headers.get("origin", "")).netloc
        is_own = origin == headers.get("host") or (method == "GET" and "origin" not in headers)
        sent = headers.get("x-ssg-token", "")
        return is_own and bool(self.token) and secrets.compare_digest(sent.encode(), self.token.encode())

    def _is_ours(self, url: str) -> bool:
        try:
            name = urlsplit(url).hostname or ""
        except ValueError:
            return False
        if is_loopback(name) or name == self._host:
            return True
        return not is_loopback(self._host) and (_address(name) is not None or name == socket.gethostname().lower())


def is_loopback(host: str) -> bool:
    """Whether `host` can only mean this machine."""
    address = _address(host)
    return address.is_loopback if address else host == "localhost" or host.endswith(".localhost")


def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None

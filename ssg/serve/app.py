"""The ASGI application: the preview's files, with the script that keeps them up to date."""

import asyncio
import html
import ipaddress
import mimetypes
import re
import socket
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote, urlsplit

from starlette.applications import Starlette
from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.routing import Route, WebSocketRoute
from starlette.types import Receive, Scope, Send
from starlette.websockets import WebSocket, WebSocketDisconnect

from ssg.errors import Problem
from ssg.serve.preview import Preview

OURS = "/~ssg"
"""No page's URL starts with `~`."""
_SCRIPTS = Path(__file__).parent / "static"
_HEADERS = {
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
}
_CSP = re.compile(r"""(<meta\s+http-equiv=["']Content-Security-Policy["']\s+content=")([^"]*)""", re.IGNORECASE)
_BLANK = '<!doctype html><html lang="en"><head><meta charset="utf-8"><title>ssg</title></head><body></body></html>'


class App:
    """Serves a preview. `choose_theme` and `report` are called from the server's threads."""

    def __init__(
        self, preview: Preview, host: str, choose_theme: Callable[[str], None], report: Callable[[Problem], None]
    ) -> None:
        self._preview, self._host = preview, host.lower()
        self._choose_theme, self._report = choose_theme, report
        self._tabs: dict[asyncio.Event, asyncio.AbstractEventLoop] = {}
        self._routes = Starlette(
            routes=[
                WebSocketRoute(f"{OURS}/socket", self._socket),
                Route(f"{OURS}/gallery", self._gallery),
                Route(OURS + "/{name}.js", self._script),
                Route("/{path:path}", self._file),
            ]
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Refuse another site's name for this machine, and another site's socket: either would let it read the logs."""
        headers = Headers(scope=scope)
        names = [f"//{headers.get('host', '')}", *headers.getlist("origin")]
        if all(map(self._is_ours, names)):
            await self._routes(scope, receive, send)
        elif scope["type"] == "websocket":
            await WebSocket(scope, receive, send).close()
        else:
            refusal = "ssg serve does not answer to this host name. Use localhost, or pass the name as --host.\n"
            await PlainTextResponse(refusal, 403)(scope, receive, send)

    def notify(self) -> None:
        """Tell the open tabs that there is a new snapshot. Safe from any thread."""
        for news, loop in list(self._tabs.items()):
            with suppress(RuntimeError):  # The loop has closed.
                loop.call_soon_threadsafe(news.set)

    def _is_ours(self, url: str) -> bool:
        try:
            name = urlsplit(url).hostname or ""
        except ValueError:
            return False
        if is_loopback(name) or name == self._host:
            return True
        return not is_loopback(self._host) and (_address(name) is not None or name == socket.gethostname().lower())

    async def _socket(self, tab: WebSocket) -> None:
        await tab.accept()
        news = asyncio.Event()
        self._tabs[news] = asyncio.get_running_loop()
        teller = asyncio.create_task(self._tell(tab, news))
        try:
            while (message := await tab.receive())["type"] == "websocket.receive":
                if message.get("text") in self._preview.snapshot.themes:
                    self._choose_theme(message["text"])
        finally:
            teller.cancel()
            del self._tabs[news]

    async def _tell(self, tab: WebSocket, news: asyncio.Event) -> None:
        with suppress(WebSocketDisconnect, RuntimeError):
            while True:
                news.clear()
                now = self._preview.snapshot
                errors = [str(problem) for problem in now.problems if problem.severity == "error"]
                state = {"version": now.version, "styles": now.styles, "theme": now.theme, "themes": now.themes}
                await tab.send_json(state | {"errors": [error.encode(errors="replace").decode() for error in errors]})
                await news.wait()

    def _script(self, request: Request) -> Response:
        scripts = {file.stem: file for file in _SCRIPTS.glob("*.js")}
        if file := scripts.get(request.path_params["name"]):
            return Response(file.read_bytes(), headers=_HEADERS, media_type="text/javascript")
        return Response(status_code=404)

    def _gallery(self, request: Request) -> Response:
        stamp = self._stamp()
        page, problem = self._preview.gallery()
        if problem:
            self._report(problem)
        stamp += f' data-error="{html.escape(str(problem))}"' if problem else ""
        return _page((page or _BLANK).encode(errors="replace"), stamp)

    def _file(self, request: Request) -> Response:
        stamp, path = self._stamp(), request.path_params["path"]
        result = self._preview.snapshot.result
        if not path and result and len(result.pages) == 1 and Path(self._preview.settings.content).is_file():
            return RedirectResponse(quote(result.pages[0]))
        name = path + "index.html" if path.endswith("/") or not path else path
        if (data := self._read(name)) is None:
            if self._read(f"{path}/index.html") is not None:
                return RedirectResponse(quote(path.rpartition("/")[2]) + "/")
            page = self._read("404.html") or _BLANK.encode()
            return _page(page.replace(b'href="index.html"', b'href="/index.html"'), stamp, 404)
        if name.endswith(".html"):
            return _page(data, stamp)
        return Response(data, headers=_HEADERS, media_type=mimetypes.guess_type(name)[0] or "application/octet-stream")

    def _read(self, name: str) -> bytes | None:
        """A file of the site, whole: a build replaces files, and never writes into them."""
        folder = self._preview.folder.resolve()
        with suppress(OSError, ValueError):
            file = (folder / name).resolve()
            if file.is_relative_to(folder) and not file.relative_to(folder).as_posix().startswith("."):
                return file.read_bytes()
        return None

    def _stamp(self) -> str:
        """Taken before the page is read, so that a page is never older than its stamp says."""
        now = self._preview.snapshot
        return f'data-version="{now.version}" data-styles="{now.styles}"'


def is_loopback(host: str) -> bool:
    """Whether `host` can only mean this machine."""
    address = _address(host)
    return address.is_loopback if address else host == "localhost" or host.endswith(".localhost")


def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None


def _page(page: bytes, attributes: str, status: int = 200) -> Response:
    """The page with our script, and its policy widened by just what that needs."""
    start, end, rest = page.partition(b"</head>")
    head = start.decode(errors="replace")
    head = _CSP.sub(lambda meta: meta[1] + html.escape(_widened(html.unescape(meta[2]))), head, count=1)
    script = f'<script type="module" id="_ssg" src="{OURS}/client.js" {attributes}></script>'
    return Response((head + script).encode(errors="replace") + end + rest, status, _HEADERS, "text/html")


def _widened(policy: str) -> str:
    directives = {words[0]: words[1:] for words in map(str.split, policy.split(";")) if words}
    for name in ("script-src", "connect-src"):
        directives[name] = [source for source in directives.get(name, []) if source != "'none'"] + ["'self'"]
    return "; ".join(" ".join([name, *sources]) for name, sources in directives.items())

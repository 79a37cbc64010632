"""The ASGI application: the preview's files, with the script that keeps them up to date."""

import asyncio
import dataclasses
import json
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote

import msgspec
from starlette.applications import Starlette
from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.routing import Route, WebSocketRoute
from starlette.types import Receive, Scope, Send
from starlette.websockets import WebSocket, WebSocketDisconnect

from ssg.errors import Problem, SsgError
from ssg.rendering.assets import media_type_of
from ssg.serve.access import HEADERS, Access
from ssg.serve.pages import BLANK, OURS, staying_here, with_client
from ssg.serve.preview import Preview, Snapshot
from ssg.serve.reviewer import Click, Reviewer
from ssg.site.builder import LIVE_SECONDS
from ssg.system.stamps import digest

_STATIC = Path(__file__).parent / "static"
_MOST_PROBLEMS = 100


class App:
    """Serves a preview. `choose_theme` and `report` are called from the server's threads."""

    def __init__(
        self,
        preview: Preview,
        reviewer: Reviewer,
        host: str,
        choose_theme: Callable[[str], None],
        report: Callable[[Problem], None],
    ) -> None:
        self._preview, self._reviewer, self._access = preview, reviewer, Access(host)
        self._choose_theme, self._report = choose_theme, report
        self._tabs: dict[asyncio.Event, asyncio.AbstractEventLoop] = {}
        self._routes = Starlette(
            routes=[
                WebSocketRoute(f"{OURS}/socket", self._socket),
                Route(f"{OURS}/gallery", self._gallery),
                Route(OURS + "/review/{path:path}", self._review, methods=["GET", "POST"]),
                Route(OURS + "/{name}", self._static),
                Route("/{path:path}", self._file),
            ]
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if self._access.may_read(Headers(scope=scope)):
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
                await tab.send_json(_news(self._preview.snapshot))
                await news.wait()

    async def _review(self, request: Request) -> Response:
        def answer(status: int, **content: Any) -> Response:
            return Response(json.dumps(content), status, HEADERS, "application/json")

        if not self._access.may_review(request.method, request.headers):
            return answer(403, refusal="Only the preview's own pages may review, and only on this machine.")
        url = request.path_params["path"]
        try:
            if request.method != "POST":
                return answer(200, **await asyncio.to_thread(self._reviewer.look, url))
            click = msgspec.json.decode(await request.body(), type=Click)
            return answer(200, words=await asyncio.to_thread(self._reviewer.carry_out, url, click))
        except (SsgError, OSError, ValueError) as error:
            return answer(409, refusal=str(error))

    def _static(self, request: Request) -> Response:
        file = {file.name: file for file in _STATIC.iterdir()}.get(request.path_params["name"])
        return _reply(file.read_bytes(), file.name) if file else Response(status_code=404)

    def _gallery(self, request: Request) -> Response:
        now = self._preview.snapshot
        page, problem = self._preview.gallery()
        if problem:
            self._report(problem)
        return self._page(page.encode(errors="replace") or BLANK, now, error=str(problem or ""))

    def _file(self, request: Request) -> Response:
        preview, path = self._preview, request.path_params["path"]
        now = preview.snapshot  # Taken before the page is read, so that a page is never older than it says.
        if not path and (only := preview.only_page()):
            return RedirectResponse(quote(only) + ("?end" if _is_live(now, only) else ""))
        name = path + "index.html" if path.endswith("/") or not path else path
        data = preview.read(name)
        if data is not None and not name.endswith(".html"):
            return _reply(data, name)
        parts = [f"/{quote(part)}" for part in preview.parts(now.addresses.find(name))]
        if data is not None:
            if "end" in request.query_params and parts and parts[-1] != f"/{quote(name)}":
                return RedirectResponse(f"{parts[-1]}?end")
            if name == "search.html":  # Its script reads the index and fills the page once.
                now = dataclasses.replace(now, static=now.static + now.search + digest(data))
            return self._page(data, now, parts=" ".join(parts), growing="yes" if _is_live(now, name) else "")
        if preview.read(f"{path}/index.html") is not None:
            return RedirectResponse(quote(path.rpartition("/")[2]) + "/")
        page = staying_here(preview.read("404.html") or BLANK, preview.settings.base_url)
        return self._page(page, now, 404, missing="yes", parts=" ".join(parts))

    def _page(self, page: bytes, now: Snapshot, status: int = 200, **facts: str) -> Response:
        facts |= {"version": now.version, "styles": now.styles, "token": self._access.token}
        facts["review"] = "yes" if self._reviewer.starts_on else ""
        return Response(with_client(page, facts, now.static), status, HEADERS, "text/html")


def _reply(data: bytes, name: str) -> Response:
    return Response(data, headers=HEADERS, media_type=media_type_of(name))


def _is_live(now: Snapshot, url: str) -> bool:
    origin = now.addresses.origins.get(now.addresses.find(url))
    return bool(origin and time.time() - origin.source.modified < LIVE_SECONDS)


def _news(now: Snapshot) -> dict[str, Any]:
    def listed(severity: str) -> list[str]:
        problems = [problem for problem in now.problems if problem.severity == severity]
        lines = [str(problem).encode(errors="replace").decode() for problem in problems[:_MOST_PROBLEMS]]
        if len(problems) > len(lines):
            lines.append(f"The terminal has {len(problems) - len(lines):,} more.")
        return lines

    state = {"version": now.version, "theme": now.theme, "themes": now.themes}
    return state | {"errors": listed("error"), "warnings": listed("warning")}

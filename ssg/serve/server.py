"""Runs the watch server. Builds stay in the main thread, where Ctrl-C and time limits can stop them."""

import errno
import socket
import threading
import time
from collections.abc import Callable

import uvicorn

from ssg.errors import Problem, UsageError
from ssg.serve.app import App
from ssg.serve.indexer import Indexer
from ssg.serve.preview import Preview, Snapshot
from ssg.serve.reviewer import Reviewer
from ssg.serve.watch import Watcher, scope_of

_LOOK_AGAIN_SECONDS = 20
"""A live turn also ends when its log falls silent, which no watch reports."""
_HEAD_START_SECONDS = 0.05
"""For tabs to fetch a refreshed page, before the rebuild competes with the server for the interpreter."""


def listen(host: str, port: int) -> socket.socket:
    """A listening socket. It is taken before the first build, so that a busy port is told at once."""
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise UsageError(f"port {port} is in use. Stop what uses it, or try --port {port % 65535 + 1}.") from error
        raise UsageError(f"cannot listen on {host}, port {port}: {error.strerror}. Check --host and --port.") from error


def run(
    preview: Preview,
    reviewer: Reviewer,
    listener: socket.socket,
    host: str,
    *,
    on_ready: Callable[[], None],
    on_build: Callable[[Snapshot, Snapshot, float], None],
    on_problem: Callable[[Problem], None],
) -> None:
    """Serve until interrupted. `on_build` gets the snapshots before and after each rebuild, and the seconds it took."""
    watcher = Watcher()

    def choose_theme(name: str) -> None:
        preview.chosen = name
        watcher.wake()

    app = App(preview, reviewer, host, choose_theme, on_problem)

    def index() -> None:
        if preview.index_search(on_problem):
            app.notify()

    indexer = Indexer(index)
    server = uvicorn.Server(
        uvicorn.Config(app, log_level="error", lifespan="off", ws="wsproto", timeout_graceful_shutdown=2)
    )
    serving = threading.Thread(target=server.run, args=([listener],), daemon=True)
    serving.start()
    try:
        unseen = watcher.follow(scope_of(preview))
        on_ready()
        while True:
            changed = unseen or watcher.wait(_LOOK_AGAIN_SECONDS)
            before, start = preview.snapshot, time.perf_counter()
            if (modified := watcher.take_modified()) and preview.refresh(modified):
                app.notify()
                time.sleep(_HEAD_START_SECONDS)
            after = preview.rebuild()
            if changed or after.problems != before.problems or (after.result and after.result.rebuilt):
                app.notify()
                on_build(before, after, time.perf_counter() - start)
            indexer.wake()
            unseen = watcher.follow(scope_of(preview))
    finally:
        server.should_exit = True
        watcher.close()
        indexer.close()
        serving.join()

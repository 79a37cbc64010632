"""Runs the watch server: the application in this thread, and the rebuilding in another."""

import errno
import socket
import threading
import time
from collections.abc import Callable

import uvicorn

from ssg.errors import Problem, UsageError
from ssg.serve.app import App
from ssg.serve.preview import Preview, Snapshot
from ssg.serve.watch import Watcher, scope_of

_LOOK_AGAIN_SECONDS = 20
"""A live turn also ends when its log falls silent, which no watch reports."""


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
    listener: socket.socket,
    host: str,
    *,
    on_ready: Callable[[], None],
    on_build: Callable[[Snapshot, Snapshot, float], None],
    on_problem: Callable[[Problem], None],
) -> None:
    """Serve until interrupted. `on_build` gets the snapshots before and after each rebuild, and the seconds it took."""
    watcher, over = Watcher(), threading.Event()

    def choose_theme(name: str) -> None:
        preview.chosen = name
        watcher.wake()

    def rebuild_forever() -> None:
        unseen = True
        while not over.is_set():
            changed = unseen or watcher.wait(_LOOK_AGAIN_SECONDS)
            before, start = preview.snapshot, time.perf_counter()
            try:
                after = preview.rebuild()
            except Exception as error:  # Pages that silently stop updating would be worse than any message.
                if not over.is_set():
                    on_problem(Problem(f"the rebuild failed: {type(error).__name__}: {error}", severity="error"))
                unseen = False
                continue
            if not over.is_set() and (
                changed or after.problems != before.problems or (after.result and after.result.rebuilt)
            ):
                app.notify()
                on_build(before, after, time.perf_counter() - start)
            unseen = watcher.follow(scope_of(preview))

    app = App(preview, host, choose_theme, on_problem)
    config = uvicorn.Config(app, log_level="error", lifespan="off", ws="wsproto", timeout_graceful_shutdown=2)
    try:
        watcher.follow(scope_of(preview))
        threading.Thread(target=rebuild_forever, daemon=True).start()
        on_ready()
        uvicorn.Server(config).run([listener])
    finally:
        over.set()
        watcher.close()

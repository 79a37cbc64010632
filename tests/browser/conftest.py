import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest


@pytest.fixture
def visit(chromium):
    """Open a file or URL in a new context. JavaScript is off unless asked for."""
    contexts = []

    def open_page(target, width=1280, **options):
        options = {"java_script_enabled": False, "viewport": {"width": width, "height": 800}} | options
        contexts.append(chromium.new_context(**options))
        page = contexts[-1].new_page()
        page.requested, page.complaints = [], []
        page.on("request", lambda request: page.requested.append(request.url))
        page.on("console", lambda line: line.type == "error" and page.complaints.append(line.text))
        page.goto(target if isinstance(target, str) else target.as_uri())
        return page

    yield open_page
    for context in contexts:
        context.close()


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *args):
        pass


@contextmanager
def hosted(folder):
    """The address of a plain file server for `folder`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()

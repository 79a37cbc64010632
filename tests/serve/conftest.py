import http.client
import json
import re
import signal
import subprocess
import sys
import threading
import time

import pytest

PATIENCE = 60


def until(condition):
    """Wait for something that a background rebuild brings about."""
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return value


def chat(*texts):
    """A stored transcript in which the user and the agent speak by turns."""
    return json.dumps(
        {
            "ssg": 1,
            "messages": [{"role": ("user", "assistant")[n % 2], "content": text} for n, text in enumerate(texts)],
        }
    )


class Session:
    """A Claude Code log, written a line at a time."""

    def __init__(self, file):
        self.file, self.lines = file, 0
        self.add("user", "Fix the test")

    def add(self, role, content, stop=None):
        self.lines += 1
        message = {"id": f"m{self.lines}", "role": role, "content": content, "stop_reason": stop}
        line = {"type": role, "uuid": f"u{self.lines}", "parentUuid": f"u{self.lines - 1}", "sessionId": "s"}
        with self.file.open("a", encoding="utf-8") as log:
            log.write(json.dumps(line | {"message": message}) + "\n")

    def think(self, text):
        self.add("assistant", [{"type": "thinking", "thinking": text}])

    def say(self, text, stop=None):
        self.add("assistant", [{"type": "text", "text": text}], stop)

    def call(self, command):
        self.add("assistant", [{"type": "tool_use", "id": command, "name": "Bash", "input": {"command": command}}])

    def result(self, command):
        self.add("user", [{"type": "tool_result", "tool_use_id": command, "content": "ok"}])


def in_view(locator):
    return locator.is_visible() and -2 < locator.bounding_box()["y"] < locator.page.viewport_size["height"]


class Server:
    """A real `ssg serve` on a free port."""

    def __init__(self, folder, *args):
        self.lines = []
        command = [sys.executable, "-m", "ssg", "serve", "--port", "0", *map(str, args)]
        self.process = subprocess.Popen(command, cwd=folder, stderr=subprocess.PIPE, encoding="utf-8")
        self.reader = threading.Thread(target=lambda: self.lines.extend(self.process.stderr), daemon=True)
        self.reader.start()
        until(lambda: "Serving" in self.said or self.process.poll() is not None)
        assert "Serving" in self.said, self.said
        self.port = int(re.search(r"Serving http://[^/]+:(\d+)/", self.said)[1])
        self.url = f"http://127.0.0.1:{self.port}"

    @property
    def said(self):
        return "".join(self.lines)

    def get(self, path, **headers):
        connection = http.client.HTTPConnection("127.0.0.1", self.port)
        connection.request("GET", path, headers=headers)
        response = connection.getresponse()
        body = response.read().decode(errors="replace")
        connection.close()
        return response.status, body

    def stop(self):
        if self.process.poll() is None:
            self.process.send_signal(signal.SIGINT if sys.platform != "win32" else signal.SIGTERM)
        status = self.process.wait(PATIENCE)
        self.reader.join()
        self.process.stderr.close()
        return status


@pytest.fixture
def site(tmp_path):
    (tmp_path / "content").mkdir()
    (tmp_path / "content" / "a.json").write_text(chat("First question", "First answer"), encoding="utf-8")
    return tmp_path


@pytest.fixture
def serve(site):
    servers = []

    def start(*args):
        servers.append(Server(site, *args))
        return servers[-1]

    yield start
    for server in servers:
        server.stop()
        assert "Traceback" not in server.said, server.said


@pytest.fixture
def tab(chromium):
    """Open a URL, and wait until the page is listening for changes."""
    context = chromium.new_context(viewport={"width": 1000, "height": 700}, reduced_motion="reduce")
    context.set_default_timeout(PATIENCE * 1000)
    faults = []

    def open_tab(url):
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda line: line.type == "warning" and faults.append(line.text))
        page.goto(url)
        page.locator("ssg-preview [aria-label=Theme] option").first.wait_for(state="attached")
        page.evaluate("window.sameDocument = true")
        return page

    yield open_tab
    context.close()
    assert not faults

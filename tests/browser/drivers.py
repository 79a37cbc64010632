"""Firefox and WebKit as Debian packages them, which Playwright cannot drive. Each visits only this machine."""

import json
import os
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager
from http.client import HTTPConnection
from itertools import count

import pytest
from wsproto import ConnectionType, WSConnection
from wsproto.events import Request, TextMessage

PATIENCE = 60
# Firefox's remote agent switches off updates, telemetry and the like by itself. These are what it leaves on.
FIREFOX_PREFERENCES = {
    "network.dns.disabled": True,
    "network.trr.mode": 5,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "dom.push.connection.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
}


def until(look):
    """What `look` gives, once that is true."""
    deadline = time.monotonic() + PATIENCE
    while not (seen := look()):
        assert time.monotonic() < deadline, "It never came true."
        time.sleep(0.1)
    return seen


class Browser:
    """A subclass has `visit`, `enter_frame`, `evaluate` and `act`."""

    def shows(self, selector):
        """Whether a reader sees the element without scrolling."""
        return self.evaluate(f"""(element => {{
            const box = element?.getBoundingClientRect();
            return !!element?.checkVisibility() && box.height > 0 && box.bottom > 0 && box.top < innerHeight;
        }})(document.querySelector({json.dumps(selector)}))""")

    def click(self, selector):
        """A real click, since browsers follow a text fragment only after one."""
        until(lambda: self.shows(selector))
        box = self.evaluate(f"document.querySelector({json.dumps(selector)}).getBoundingClientRect().toJSON()")
        move = {
            "type": "pointerMove",
            "x": round(box["x"] + box["width"] / 2),
            "y": round(box["y"] + box["height"] / 2),
        }
        press = [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        self.act([{"type": "pointer", "id": "mouse", "actions": [move, *press]}])


class Firefox(Browser):
    """Through WebDriver BiDi."""

    def __init__(self, port):
        self._socket = socket.create_connection(("127.0.0.1", port), PATIENCE)
        self._frames, self._numbers = WSConnection(ConnectionType.CLIENT), count(1)
        self._socket.sendall(self._frames.send(Request(host=f"127.0.0.1:{port}", target="/session")))
        self._frames.receive_data(self._socket.recv(65_536))
        list(self._frames.events())
        self.send("session.new", capabilities={})
        self._tab = self._context = self.send("browsingContext.create", type="tab")["context"]

    def send(self, method, **params):
        message = json.dumps({"id": next(self._numbers), "method": method, "params": params})
        self._socket.sendall(self._frames.send(TextMessage(message)))
        pieces = []
        while not (pieces and pieces[-1].message_finished):
            self._frames.receive_data(self._socket.recv(65_536) or None)
            pieces += self._frames.events()
        answer = json.loads("".join(piece.data for piece in pieces))
        assert answer["type"] == "success", answer
        return answer["result"]

    def visit(self, url):
        self._context = self._tab
        self.send("browsingContext.navigate", context=self._tab, url=url, wait="complete")

    def enter_frame(self):
        self._context = self.send("browsingContext.getTree", root=self._tab)["contexts"][0]["children"][0]["context"]

    def evaluate(self, expression):
        target = {"context": self._context}
        done = self.send(
            "script.evaluate", expression=f"JSON.stringify({expression})", target=target, awaitPromise=False
        )
        assert done["type"] == "success", done
        return json.loads(done["result"].get("value", "null"))

    def act(self, actions):
        self.send("input.performActions", context=self._context, actions=actions)

    def close(self):
        self._socket.close()


class WebKit(Browser):
    """Through WebDriver."""

    def __init__(self, port):
        self._connection, self._path = HTTPConnection("127.0.0.1", port, timeout=PATIENCE), "/session"
        self._path += "/" + self.send("", capabilities={})["sessionId"]

    def send(self, command, method="POST", **params):
        self._connection.request(method, self._path + command, json.dumps(params))
        response = self._connection.getresponse()
        answer = json.load(response)
        assert response.status == 200, answer
        return answer["value"]

    def visit(self, url):
        self.send("/url", url=url)

    def enter_frame(self):
        self.send("/frame", id=0)

    def evaluate(self, expression):
        return self.send("/execute/sync", script=f"return {expression}", args=[])

    def act(self, actions):
        self.send("/actions", actions=actions)

    def close(self):
        self.send("", "DELETE")
        self._connection.close()


@contextmanager
def firefox(folder):
    program, port = _program("firefox-esr", "firefox-esr"), _free_port()
    lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});" for name, value in FIREFOX_PREFERENCES.items())
    (folder / "user.js").write_text("\n".join(lines), encoding="utf-8")
    command = [program, "--headless", "--no-remote", "--profile", folder, "--remote-debugging-port", str(port)]
    with _running(command, MOZ_REMOTE_SETTINGS_DEVTOOLS="1"):
        until(lambda: (folder / "WebDriverBiDiServer.json").exists())
        browser = Firefox(port)
        yield browser
        browser.close()


@contextmanager
def webkit(folder):
    """It has no headless mode, so it gets a screen of its own. It makes no requests of its own accord."""
    program, port = _program("WebKitWebDriver", "webkit2gtk-driver"), _free_port()
    screen = [_program("Xvfb", "xvfb"), "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1280x900x24"]
    with (
        _running(screen, subprocess.PIPE) as xvfb,
        _running([program, f"--port={port}"], DISPLAY=f":{int(xvfb.stdout.readline())}"),
    ):
        until(lambda: _listens(port))
        browser = WebKit(port)
        try:
            yield browser
        finally:
            browser.close()


def _program(name, package):
    return shutil.which(name) or pytest.skip(f"needs {name} on PATH, from Debian's {package}")


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def _running(command, output=subprocess.DEVNULL, **variables):
    with subprocess.Popen(command, env=os.environ | variables, stdout=output, stderr=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.terminate()

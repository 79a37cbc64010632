"""How long `ssg serve` takes to show a line that was appended to a log."""

import json
import re
import subprocess
import sys
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from http.client import HTTPConnection
from pathlib import Path

from measure import Cost
from tools import Trial

POLL_SECONDS = 0.01
PATIENCE_SECONDS = 60


@contextmanager
def appending(trial: Trial, log: Path) -> Iterator[Callable[[], Cost]]:
    """Serve the trial's logs, and give a function that appends a message to `log` and waits until it is served."""
    log.with_suffix(".toml").write_text('slug = "growing"\n', encoding="utf-8")
    url = f"/{log.parent.relative_to(trial.logs).as_posix()}/growing.html"
    command = [trial.program, "serve", trial.logs, "--port", "0"]
    said = trial.folder / "said"
    with said.open("wb") as file:
        server = subprocess.Popen(command, cwd=trial.folder, env=trial.environment, stdout=file, stderr=file)
    try:
        while not (address := re.search(rb"Serving http://127\.0\.0\.1:(\d+)/", said.read_bytes())):
            if server.poll() is not None:
                sys.exit(f"ssg serve ended:\n{said.read_text(encoding='utf-8')}")
            time.sleep(0.1)
        yield partial(_append, log, int(address[1]), url)
    finally:
        server.terminate()
        server.wait()


def _append(log: Path, port: int, url: str) -> Cost:
    time.sleep(0.5)  # The server is at rest.
    records = (json.loads(line) for line in reversed(log.read_bytes().splitlines()) if line.strip())
    last = next(record for record in records if record.get("type") == "assistant")
    key = str(uuid.uuid4())
    text = f"Appended at {time.time_ns()}"
    message = last["message"] | {"id": f"msg_{key}", "content": [{"type": "text", "text": text}]}
    line = json.dumps(last | {"parentUuid": last["uuid"], "uuid": key, "message": message})
    with closing(HTTPConnection("127.0.0.1", port, timeout=PATIENCE_SECONDS)) as connection:
        url = _last_part(connection, url)
        start = time.perf_counter()
        with log.open("a", encoding="utf-8") as file:
            file.write(line + "\n")
        while text.encode() not in _get(connection, url):
            if time.perf_counter() - start > PATIENCE_SECONDS:
                sys.exit(f"ssg serve never showed the new line at {url}.")
            time.sleep(POLL_SECONDS)
        return Cost(time.perf_counter() - start)


def _last_part(connection: HTTPConnection, url: str) -> str:
    """A long transcript has several pages."""
    stem, number = url.removesuffix(".html"), 2
    while _get(connection, following := f"{stem}~{number}.html"):
        url, number = following, number + 1
    return url


def _get(connection: HTTPConnection, url: str) -> bytes:
    connection.request("GET", url)
    reply = connection.getresponse()
    body = reply.read()
    return body if reply.status == 200 else b""

"""SeaweedFS on loopback, and a relay in front of it that can lose a reply."""

import json
import os
import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager, suppress
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

WRITER, SECRET = "sample-writer", "sample-secret"


@contextmanager
def seaweed(folder):
    """Gives the port of its S3 gateway."""
    names = [f"{part}.port{kind}" for part in ("s3", "master", "volume", "filer") for kind in ("", ".grpc")]
    with ExitStack() as held:
        ports = {name: held.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for name in names}
    user = {"name": WRITER, "credentials": [{"accessKey": WRITER, "secretKey": SECRET}], "actions": ["Admin"]}
    (folder / "users.json").write_text(json.dumps({"identities": [user]}), encoding="utf-8")
    options = ports | {"ip": "127.0.0.1", "ip.bind": "127.0.0.1", "master.telemetry": "false", "dir": "."}
    options |= {"s3": "true", "s3.config": "users.json", "s3.port.iceberg": 0, "master.peers": "none"}
    options |= {"s3.localSocket": "s3.sock", "filer.localSocket": "filer.sock"}
    options |= {"volume.max": 1000, "master.volumeSizeLimitMB": 8, "volume.minFreeSpace": 0}
    command = ["weed", "server", *(f"-{name}={value}" for name, value in options.items())]
    env = {"PATH": os.environ["PATH"], "HOME": str(folder), "TMPDIR": str(folder)}
    with (folder / "log").open("wb") as log:
        server = subprocess.Popen(command, cwd=folder, env=env, stdout=log, stderr=log)
    try:
        deadline = time.monotonic() + 120
        while not _listens(ports["s3.port"]):
            assert server.poll() is None, (folder / "log").read_text(encoding="utf-8")
            assert time.monotonic() < deadline, "SeaweedFS did not start"
            time.sleep(0.1)
        yield ports["s3.port"]
    finally:
        server.kill()
        server.wait()


def _listens(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
        return True
    return False


class Store(ThreadingHTTPServer):
    """One new bucket. ssg reaches it at `endpoint`, and tests through `client`."""

    def __init__(self, port, name):
        import boto3

        super().__init__(("127.0.0.1", 0), Relay)
        self.port, self.name, self.endpoint = port, name, f"http://127.0.0.1:{self.server_port}"
        self.client = boto3.Session(WRITER, SECRET).client("s3", endpoint_url=f"http://127.0.0.1:{port}")
        self.client.create_bucket(Bucket=name)
        self.loses_reply = False
        """The next change is made, and not answered."""
        self.denied = ()
        """Requests whose address has one of these are refused."""

    def keep_versions(self):
        self.client.put_bucket_versioning(Bucket=self.name, VersioningConfiguration={"Status": "Enabled"})

    def versions(self):
        listing = self.client.list_object_versions(Bucket=self.name)
        return listing.get("Versions", []) + listing.get("DeleteMarkers", [])

    def pages(self):
        keys = [it["Key"] for it in self.client.list_objects_v2(Bucket=self.name).get("Contents", [])]
        return [self.client.get_object(Bucket=self.name, Key=key)["Body"].read().decode() for key in keys]


class Relay(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def relay(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if any(word in self.path for word in self.server.denied):
            self.send_error(403)
            return
        connection = HTTPConnection("127.0.0.1", self.server.port)
        connection.request(self.command, self.path, body or None, dict(self.headers))
        reply = connection.getresponse()
        data = reply.read()
        connection.close()
        self.close_connection = True
        if self.command in ("PUT", "DELETE") and self.server.loses_reply:
            self.server.loses_reply = False
            return
        self.send_response_only(reply.status)
        for name, value in [*reply.getheaders(), ("Connection", "close")]:
            if name.lower() != "transfer-encoding":
                self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    do_GET = do_HEAD = do_PUT = do_DELETE = relay

    def log_message(self, *args):
        pass

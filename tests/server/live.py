"""`mandorvol serve` as a real process on loopback."""

import http.client
import json
import re
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from urllib.parse import urlsplit


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


class Server:
    """`url` has no trailing slash, and includes the path of `public_url`."""

    def __init__(self, folder, *options, database=None, port=0, program=("-m", "mandorvol")):
        self.port = port
        self.process = None
        self._command = [sys.executable, *program, "serve", folder, *options]
        if database:
            self._command += ["--database", database]
        self._errors = tempfile.TemporaryFile("a+b")  # noqa: SIM115

    def start(self):
        """After `kill` or `stop`, it starts again on the same port."""
        self.process = subprocess.Popen(
            [*map(str, self._command), "--port", str(self.port)],
            stdout=subprocess.PIPE,
            stderr=self._errors,
            encoding="utf-8",
        )
        self.greeting = ""
        for line in self.process.stdout:
            self.greeting += line
            if "Ctrl+C" in line:
                break
        else:
            raise RuntimeError(f"The server did not start:\n{self.log}")
        local = re.search(r"Listening at +(\S+)/", self.greeting)
        self.url = (local or re.search(r"Participants +(\S+)/", self.greeting))[1]
        self.port = urlsplit(self.url).port
        return self

    @property
    def log(self):
        self._errors.seek(0)
        return self._errors.read().decode()

    def connect(self):
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)

    def call(self, method, path, body=None, token=None):
        """The status and the JSON of an answer. `body` is bytes, or a value to send as JSON."""
        if body is not None and not isinstance(body, bytes):
            body = json.dumps(body).encode()
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        with closing(self.connect()) as connection:
            connection.request(method, urlsplit(self.url).path + path, body, headers)
            response = connection.getresponse()
            return response.status, json.loads(response.read())

    def kill(self):
        self.process.kill()
        self.stop()

    def stop(self):
        if self.process is not None:
            self.process.terminate()
            try:
                self.process.wait(30)
            finally:
                self.process.kill()
                self.process.stdout.close()

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()

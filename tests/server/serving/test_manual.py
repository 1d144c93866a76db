"""The manual's configuration files are run as they are printed."""

import http.client
import json
import os
import re
import shutil
import socket
import ssl
import subprocess
import sys
import textwrap
from contextlib import closing, suppress
from pathlib import Path

import pytest
import trustme

from mandorvol.collector import limits
from mandorvol.protocol.events import DATA_TYPES
from tests.server.api import bearer, event, prepend
from tests.server.live import until

DOCS = Path(__file__).parents[3] / "docs"


def block(language):
    text = (DOCS / "hosting.md").read_text(encoding="utf-8")
    return textwrap.dedent(re.search(f"```{language}\n(.*?) *```", text, re.DOTALL)[1])


def program(name):
    found = shutil.which(name, path=os.pathsep.join([os.environ["PATH"], "/usr/sbin"]))
    return found or pytest.skip(f"{name} is not installed")


@pytest.fixture
def through_nginx(start_server, folder, tmp_path):
    """Sends a request for https://example.org to an nginx on loopback."""
    nginx = program("nginx")
    prepend(folder, block("toml"))
    server = start_server(folder)
    authority = trustme.CA()
    certificate = authority.issue_cert("example.org")
    certificate.cert_chain_pems[0].write_to_path(tmp_path / "fullchain.pem")
    certificate.private_key_pem.write_to_path(tmp_path / "privkey.pem")
    context = ssl.create_default_context()
    authority.configure_trust(context)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = probe.getsockname()
    site = (
        block("nginx")
        .replace("listen 443", f"listen 127.0.0.1:{address[1]}")
        .replace(":8000", f":{server.port}")
        .replace("/etc/letsencrypt/live/example.org", str(tmp_path))
    )
    scratch = "".join(
        f"{name}_temp_path {name};" for name in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    (tmp_path / "nginx.conf").write_text(
        "daemon off; master_process off; pid pid; error_log error.log info; events {}\n"
        f"http {{ access_log access.log; {scratch}\n{site} }}",
        encoding="utf-8",
    )

    def is_up():
        with suppress(ConnectionRefusedError), socket.create_connection(address):
            return True

    def request(method, path, body=None, headers=None):
        with closing(http.client.HTTPConnection(*address)) as connection:
            plain = socket.create_connection(address)
            connection.sock = context.wrap_socket(plain, server_hostname="example.org")
            connection.request(method, path, body, {"Host": "example.org"} | (headers or {}))
            response = connection.getresponse()
            response.text = response.read().decode()
            return response

    with subprocess.Popen([nginx, "-p", tmp_path, "-c", "nginx.conf", "-e", "error.log"]) as proxy:
        try:
            until(is_up)
            yield request
        finally:
            proxy.terminate()


def test_the_proxy_configuration(through_nginx, tmp_path):
    base = "https://example.org/search-study"
    assert through_nginx("GET", "/search-study/health").status == 200
    assert through_nginx("GET", "/search-study").headers["Location"] == f"{base}/"
    login = through_nginx("GET", "/search-study/dashboard/").headers["Location"]
    assert login.startswith("/search-study/dashboard/")
    page = through_nginx("GET", "/search-study/")
    links = re.findall(r'(?:href|src)="(/[^"]*)"', page.text)
    assert links
    assert {through_nginx("GET", link).status for link in links} <= {200, 302}

    people = [
        json.loads(through_nginx("POST", "/search-study/api/v1/enrol", '{"consent": true}').text)
        for _ in range(4)
    ]
    homes = {engine["home"] for each in people for engine in each["settings"]["engines"]}
    assert f"{base}/library/" in homes
    body = json.dumps({"events": [event(seq, text="x" * 9000) for seq in range(200)]})
    answer = through_nginx("POST", "/search-study/api/v1/events", body, bearer(people[0]["token"]))
    assert json.loads(answer.text)["stored"] == 200
    assert not any(b"127.0.0.1" in log.read_bytes() for log in tmp_path.glob("*.log"))


def test_the_service_file(tmp_path):
    unit = tmp_path / "mandorvol.service"
    text = block("ini").replace("/opt/mandorvol/bin/mandorvol", f"{sys.executable} -m mandorvol")
    unit.write_text(text, encoding="utf-8")
    result = subprocess.run([program("systemd-analyze"), "verify", unit], capture_output=True)
    assert result.returncode == 0
    assert b"mandorvol.service" not in result.stderr  # a misspelt key is only a warning


def test_every_route_event_and_limit_is_in_the_manual(app):
    text = (DOCS / "api.md").read_text(encoding="utf-8")
    for rule in app.url_map.iter_rules():
        if rule.endpoint.startswith("collector."):
            [method] = rule.methods - {"HEAD", "OPTIONS"}
            assert f"`{method} {re.sub('<.*>', 'ID', rule.rule)}`" in text
    assert all(f"| `{name}` |" in text for name in DATA_TYPES)
    table = text.partition("## Limits")[2]
    for name, value in vars(limits).items():
        if name.isupper():
            assert (f" {value // 2**20} MB" if "BYTES" in name else f" {value:,} ") in table

"""`mandorvol pilot`, run as a researcher runs it, with a window onto its browser."""

import csv
import socket
import subprocess
import sys
import time

import pytest
from playwright.sync_api import Error

from mandorvol.store import open_store
from mandorvol.study import write_template
from tests.browser.harness.chromium import chromium_program

MANDORVOL = [sys.executable, "-m", "mandorvol"]


def eventually(check):
    deadline = time.monotonic() + 90
    while time.monotonic() < deadline:
        try:
            if found := check():
                return found
        except Error:
            pass
        time.sleep(0.2)
    pytest.fail("it never happened")


def test_a_pilot_starts_recording_and_is_kept_apart(playwright, tmp_path):
    study = tmp_path / "study"
    write_template(study)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    options = [
        "--condition",
        "voluntary-controlled",
        "--skip-intro",
        "--browser",
        chromium_program(),
    ]
    offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    browser = ["--headless", f"--remote-debugging-port={port}", "--no-proxy-server", offline]
    command = [*MANDORVOL, "pilot", study, *options, "--", *browser]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as pilot:
        try:
            base = pilot.stdout.readline().split()[-1]
            window = eventually(
                lambda: playwright.chromium.connect_over_cdp(f"http://127.0.0.1:{port}")
            )
            store = open_store(study)
            (person,) = eventually(lambda: store.participants.all("pilot"))

            def recorded(kind):
                return any(event.type == kind for event in store.events.of(person.id))

            page = window.contexts[0].new_page()
            eventually(lambda: page.goto(f"{base}library/search?q=average") and recorded("search"))
            page.click("#results h3 a >> nth=1")
            eventually(lambda: recorded("visit"))
        finally:
            pilot.terminate()
    assert pilot.returncode == 0
    with socket.socket() as client:
        assert client.connect_ex(("127.0.0.1", int(base.split(":")[2].strip("/")))) != 0

    subprocess.run([*MANDORVOL, "export", study, "--out", tmp_path / "out", "--pilots"], check=True)
    with (tmp_path / "out" / "visits.csv").open(encoding="utf-8-sig") as file:
        (visit,) = csv.DictReader(file)
    assert (visit["condition"], visit["page_position"]) == ("voluntary-controlled", "1")
    assert store.participants.all("real") == []


def test_a_misspelt_condition_is_named(tmp_path):
    write_template(tmp_path)
    command = [*MANDORVOL, "pilot", tmp_path, "--condition", "mandatory-controled"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 1 and 'Did you mean "mandatory-controlled"?' in done.stderr

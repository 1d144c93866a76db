"""A study under the path of its public address, behind nginx, with the real extension."""

import re

import pytest

from tests.browser.harness.collector import Person
from tests.server.api import prepend
from tests.server.proxy import block, nginx

STUDY = """
title = "Searching and rating"
contact = "lab@example.org"
prompt = "panel"
engines = ["library"]
minutes = 15
"""


@pytest.mark.parametrize("path", ["kept", "stripped"])
def test_a_person_joins_searches_and_rates_through_a_proxy(browser, serve, tmp_path, path):
    collector = serve(STUDY)
    site = re.sub(r"\bssl_.*;", "", block("nginx")).replace(" ssl;", ";")  # loopback needs none
    if path == "stripped":
        site = site.replace("/search-study {", "/search-study/ {").replace(":8000;", ":8000/;")
    with nginx(tmp_path, site, collector.port) as (host, port):
        base = f"http://{host}:{port}/search-study"
        prepend(collector.folder, f'public_url = "{base}"')
        browser.go(f"{base}/")
        browser.click("a.button[href*=consent]")
        browser.wait_at(f"{base}/consent")
        browser.click("button[value=agree]")
        browser.wait_at(f"{base}/install")
        link = browser.wait_until("document.querySelector('a#join')?.href")
        assert link.startswith(f"{base}/mandorvol-join#")
        person = Person(collector, link.partition("#")[2])
        browser.click("a#join")
        browser.press_join()
        browser.click("form.actions button")
        person.wait("status", action="start")

        assert browser.search(person, f"{base}/library/search?q=average")["engine"] == "library"
        browser.follow(person, "#results h3 a")
        assert browser.run("location.href").startswith(f"{base}/library/doc/")
        browser.press("Yes")
        assert person.wait("rating")["value"] == "yes"

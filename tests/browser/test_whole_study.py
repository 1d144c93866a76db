"""From the consent page, through a click in a real browser, to the exported row."""

import csv
import json
import time

import pytest

from tests.browser.harness.collector import Person
from tests.browser.harness.web import DESCRIPTION, TOPICS, article, result_page, result_url

STUDY = """
title = "Searching and rating"
contact = "lab@example.org"
prompt = "{prompt}"
engines = ["google"]
minutes = 15
"""
POSITION = 2


@pytest.fixture
def google_page(request):
    """An address, its page, and the title and address of the result to click."""
    if request.param == "own":
        url = "https://www.google.com/search?q=basil"
        return url, result_page("basil"), TOPICS[POSITION], result_url(POSITION)
    saved = request.getfixturevalue("shared") / "data" / "serps" / "google-2024-ads"
    listed = json.loads(saved.with_suffix(".json").read_bytes())
    result = listed["results"][POSITION]
    return listed["url"], saved.with_suffix(".html").read_bytes(), result["title"], result["url"]


def consent_and_start(browser, collector):
    browser.go(f"{collector.base}/")
    browser.click("a.button[href*=consent]")
    browser.click("button[value=agree]")
    link = browser.wait_until("document.querySelector('a#join')?.href")
    person = Person(collector, link.partition("#")[2])
    browser.click("a#join")
    browser.press_join()
    browser.click("form.actions button")
    person.wait("status", action="start")
    return person


@pytest.mark.parametrize("prompt", ["modal", "panel"])
@pytest.mark.parametrize(
    ("browser", "google_page"),
    [("chromium", "saved"), ("firefox", "own")],
    indirect=True,
)
def test_a_rated_visit_reaches_the_export(browser, serve, web, google_page, prompt):
    address, html, title, destination = google_page
    collector = serve(STUDY.format(prompt=prompt))
    person = consent_and_start(browser, collector)
    browser.search(person, web.serve(address, html))

    before_click = time.time()
    browser.follow(person, f'#rso a[href="{destination}"] h3')
    arrived = time.time()
    time.sleep(1)  # reading
    browser.follow(person, "#next")
    followed = browser.run("location.href")
    if prompt == "panel":
        browser.press("Partially", title)
        browser.wait_for_prompt("Thank you")
        assert "Partially" not in browser.prompt()["buttons"]
        browser.press("Close")
        browser.wait_for_no_prompt()
    leaving = time.time()
    browser.run("void setTimeout(() => history.go(-2))")
    person.wait("page", step=1, exit=...)
    left = time.time()
    if prompt == "modal":
        browser.wait_for_prompt(title)
        browser.key("Escape")
        browser.key("Escape")
        browser.wait_for_prompt(title)
        browser.reload()
        browser.press("Partially", title)
    person.wait("rating")

    out = collector.export()
    with (out / "visits.csv").open(encoding="utf-8-sig", newline="") as table:
        [row] = csv.DictReader(table)
    expected = {
        "participant": person.id,
        "page": 1,
        "page_position": POSITION,
        "absolute_position": POSITION,
        "link_text_length": len(title),
        "search_result_url_length": len(destination),
        "description_length": len(DESCRIPTION),
        "file_size": len(article().encode()),
        "script_length": 0,
        "image_count": 2,
        "page_count": 2,
        "behavior_type": "browsed_away",
        "behavior_url_length": len(followed),
        "exit_type": "back",
        "feedback_option": "Partially Satisfied",
    }
    assert {name: row[name] for name in expected} == {k: str(v) for k, v in expected.items()}
    assert leaving - arrived - 0.3 <= float(row["duration_seconds"]) <= left - before_click
    assert float(row["duration_seconds"]) == pytest.approx(float(row["elapsed_seconds"]), abs=0.3)


def test_a_search_of_the_library_counts_under_the_task_at_hand(browser, join, collector):
    person = join("tasks")
    library = f"{collector.base}/library/search?q=average"
    assert browser.search(person, library)["task"] == "sow"
    browser.follow(person, "#results h3 a")

    browser.go(f"{collector.base}/enter/{person.ticket}")
    browser.click("form[data-keep-draft] button")
    browser.wait_until("document.querySelector('h1')?.textContent.includes('Task 2')")
    search = browser.search(person, library)
    assert (search["engine"], search["task"], search["period"]) == ("library", "water", 1)
    assert len(person.pages(exit=...)) == 1

"""What people do on a page is counted, and what they do to the prompt is not."""

import time

import pytest

from tests.browser.harness.waiting import wait_for
from tests.browser.harness.web import article, result_url

COUNTS = [
    "scroll_count",
    "mouse_distance",
    "mouse_ms",
    "click_count",
    "key_count",
    "selection_count",
    "copy_count",
    "print_count",
    "bookmark_count",
]


def test_each_indicator_counts_what_was_done(browser, join, web):
    web.serve(result_url(0), article("<input id='note'>"))
    person = join("none")
    browser.search(person, web.search("basil"))
    top = browser.follow(person, "#r0")["scroll_depth"]
    assert top == pytest.approx(browser.run("innerHeight / document.body.scrollHeight"), abs=0.01)
    mouse, keyboard = browser.page.mouse, browser.page.keyboard

    browser.click("#note")
    keyboard.type("Mint")
    browser.page.dblclick("h1", position={"x": 20, "y": 20})
    keyboard.press("Control+c")
    for turn in (1, 2):
        mouse.wheel(0, 50_000 if turn == 1 else -300)
        wait_for(lambda turn=turn: person.pages(scroll_count=turn), "the scroll")
    browser.devtools("Page.printToPDF", pageRanges="1")
    browser.drain(person)

    [page] = person.pages()
    assert {name: page[name] for name in COUNTS if not name.startswith("mouse")} == {
        "scroll_count": 2,
        "click_count": 3,
        "key_count": 5,
        "selection_count": 1,
        "copy_count": 1,
        "print_count": 1,
        "bookmark_count": 0,
    }
    assert page["scroll_depth"] == 1


def test_mouse_movement_is_a_distance_and_a_time(browser, join, web):
    person = join("none")
    browser.search(person, web.search("basil"))
    browser.follow(person, "#r0")
    start = time.time() + 5
    for step in range(11):
        x, y, at = 300 + 30 * step, 100 + 40 * step, start + step * 0.05
        browser.devtools("Input.dispatchMouseEvent", type="mouseMoved", x=x, y=y, timestamp=at)
    browser.drain(person)
    page = wait_for(lambda: [page for page in person.pages() if page["mouse_distance"]])[0]
    assert (page["mouse_distance"], page["mouse_ms"]) == (500, pytest.approx(500, abs=2))


@pytest.mark.parametrize("by", ["mouse", "keyboard"])
def test_using_the_prompt_adds_to_no_indicator(browser, join, web, by):
    person = join("panel")
    browser.search(person, web.search("basil"))
    browser.follow(person, "#r0")
    x, y = browser.wait_for_prompt()["buttons"]["Yes"]
    if by == "mouse":
        start = time.time()
        for step in range(10, -1, -1):
            place = {"x": x + 50 * step, "y": y, "timestamp": start - step * 0.01}
            browser.devtools("Input.dispatchMouseEvent", type="mouseMoved", **place)
        browser.click_at(x, y)
    else:
        for key in ("Tab", "Tab", "Enter"):
            browser.key(key)
    assert person.wait("rating")["value"] == "yes"
    browser.drain(person)
    [page] = person.pages()
    assert {name: page[name] for name in COUNTS} == dict.fromkeys(COUNTS, 0)

"""Main-thread CPU of a page with the extension, beside the same page in a bare Chromium.

A scripted reader opens each page, then scrolls and moves the mouse for three seconds. A short
read is the hard case, since most of the extension's cost comes once for each page.
"""

import argparse
import itertools
import statistics
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from mandorvol.builds import write_unpacked

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

from tests.browser.harness.chromium import Chromium
from tests.browser.harness.collector import Collector, Person
from tests.browser.harness.web import PARAGRAPHS, PIXEL, MockWeb, article, result_item

STUDY = """
title = "Cost"
contact = "lab@example.org"

[factors.asking]
none = { prompt = "none" }
panel = { prompt = "panel" }
"""
ROWS = "".join(
    f'<tr><td><a href="#{row}">Row {row}</a><td><img src="{PIXEL}"><td>{PARAGRAPHS[row % 3]}'
    for row in range(600)
)
PAGES = {
    "Short article": article(),
    "Long reference page": article(f"<table>{ROWS}</table>", repeats=60),
}
READING_STEPS = 30
STEP_SECONDS = 0.1

_sites = itertools.count()


def read_page(browser: Chromium) -> float:
    """Milliseconds of CPU that the page's main thread has used, from its start until now."""
    for step in range(READING_STEPS):
        browser.page.mouse.move(500 + 9 * step, 200 + 7 * step, steps=2)
        if step % 3 == 0:
            browser.page.mouse.wheel(0, 120)
        time.sleep(STEP_SECONDS)
    metrics = browser.devtools("Performance.getMetrics")["metrics"]
    return next(metric["value"] for metric in metrics if metric["name"] == "TaskDuration") * 1000


def measure(
    browser: Chromium, web: MockWeb, person: Person | None, panel: bool
) -> dict[str, float]:
    """Each page is on a site of its own, so that it gets a new process and a new count."""
    costs = {}
    for name, page in PAGES.items():
        url = web.serve(f"https://site{next(_sites)}.test/", page)
        items = [result_item(0, url), *map(result_item, range(1, 10))]
        browser.go(f"https://blank{next(_sites)}.test/")
        browser.go(web.search(url, items))
        if not costs:
            costs["Result page"] = read_page(browser)
        if person:
            person.wait("search", query=url)
        browser.click("#r0")
        browser.wait_at(url)
        costs[name] = read_page(browser)
        # Or a broken extension would look cheap.
        assert not person or person.pages()[-1]["image_count"]
        assert (browser.prompt() is not None) == panel
    browser.go(f"https://outside{next(_sites)}.test/")
    costs["Page outside the study"] = read_page(browser)
    assert not person or browser.in_content_script("true") is None
    return costs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--full", action="store_true", help="nine rounds in place of two")
    rounds = 9 if parser.parse_args().full else 2
    found: dict[str, list[dict[str, float]]] = {"bare": [], "none": [], "panel": []}
    with tempfile.TemporaryDirectory() as name, sync_playwright() as playwright:
        folder, web = Path(name), MockWeb()
        build = write_unpacked(folder / "build", browser="chromium", granted=True)
        collector = Collector(folder / "study", STUDY)
        try:
            bare = Chromium(playwright, folder / "bare", None, web.port)
            extended = Chromium(playwright, folder / "extended", build, web.port)
            for browser in (bare, extended):
                browser.devtools("Performance.enable", timeDomain="threadTicks")
            for _, kind in itertools.product(range(rounds), found):
                person = None if kind == "bare" else extended.join(collector.invite(kind))
                browser = extended if person else bare
                found[kind].append(measure(browser, web, person, kind == "panel"))
        finally:
            collector.stop()

    print("| Page | Bare (ms) | No prompt (ms) | Ratio | Panel (ms) | Ratio |")
    print("|---|--:|--:|--:|--:|--:|")
    for page in found["bare"][0]:
        base, *others = (statistics.median(run[page] for run in runs) for runs in found.values())
        cells = "".join(f" {cost:.0f} | {cost / base:.2f} |" for cost in others)
        print(f"| {page} | {base:.0f} |{cells}")


if __name__ == "__main__":
    main()

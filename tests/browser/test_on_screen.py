"""Attention, exit types and crashes, with real windows and a real keyboard."""

import shutil
import signal
import sys
import time
from contextlib import suppress
from urllib.parse import parse_qs, urlsplit

import pytest

from mandorvol.builds import write_unpacked
from tests.browser.harness.screen import Screen, signal_all
from tests.browser.harness.waiting import wait_for
from tests.browser.harness.web import TOPICS, article, result_item, result_url

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="these tests need X11")
in_both_browsers = pytest.mark.parametrize("desk", ["chromium", "firefox"], indirect=True)

EVERYWHERE = 'style="position: fixed; inset: 0"'
# The page's own account of when it was awake and had the focus. The extension uses none of it.
STOPWATCH = """<script>
let since = document.hasFocus() ? Date.now() : null;
let beat = Date.now();
setInterval(() => {
  if (since && Date.now() - beat > 4000) {
    fetch(`/span.txt?from=${since}&to=${beat}`);
    since = Date.now();
  }
  beat = Date.now();
}, 20);
addEventListener("focus", () => since ??= Date.now());
addEventListener("blur", () => {
  if (since) fetch(`/span.txt?from=${since}&to=${Date.now()}`, {keepalive: true});
  since = null;
});
</script>"""


@pytest.fixture(scope="module")
def screen():
    missing = [name for name in ("Xvfb", "openbox", "xdotool") if not shutil.which(name)]
    assert not missing, f"these tests need {', '.join(missing)}"
    screen = Screen()
    yield screen
    screen.close()


class Desk:
    """One participant at a browser on the screen."""

    def __init__(self, name, screen, web, person, folder, launch):
        self.name, self.screen, self.web, self.person = name, screen, web, person
        self._folder, self._launch = folder, launch
        self.processes = []

    def start(self, *arguments):
        profile = self._folder / "profile"
        if self.name == "chromium":
            build = self._folder / "build"
            if not build.exists():
                base, ticket = self.person.collector.base, self.person.ticket
                write_unpacked(build, base, ticket=ticket, autostart=True, browser="chromium")
            self.process = self.screen.start_chromium(
                profile, build, self.web.port, *arguments, "https://start.test/"
            )
        else:
            browser = self._launch("firefox", profile, display=self.screen.display)
            self.process = browser.process
            if not self.processes:
                browser.join(self.person)
            browser.go("https://start.test/")
        self.processes.append(self.process)
        self.window = self.screen.wait_for_title(TOPICS[0])
        self.person.wait("status", action="start")

    def go(self, address):
        """A window that is still taking the focus drops keys, so this types until it is heard."""
        for _ in range(5):
            self.screen.type_address(address)
            with suppress(AssertionError):
                return wait_for(lambda: address in self.web.requests, timeout=8)
        pytest.fail(f"the browser did not go to {address}")

    def open_result(self, query, page, button=1):
        """Search, and click the one result, which fills the window."""
        self.web.serve(result_url(0), page)
        searches, pages = len(self.person.events("search")), len(self.person.pages())
        self.go(self.web.search(query, [result_item(0, attributes=EVERYWHERE)]))
        self.person.wait("search", searches + 1)
        # A page that has not been painted yet takes no clicks.
        wait_for(lambda: self.has_painted(query), "the result page to be painted")
        self.click_until_fetched(button, result_url(0))
        return self.person.wait("page", pages + 1, image_count=2)

    def click_until_fetched(self, button, address):
        """The window can drop a click as it does keys. One that opens the link must be recorded."""
        before = self.web.requests.count(address)
        for _ in range(3):
            self.screen.click(button)
            with suppress(AssertionError):
                return wait_for(lambda: self.web.requests.count(address) > before, timeout=8)
        pytest.fail(f"no click opened {address}")

    def has_painted(self, query):
        return f"https://www.google.com/painted.txt?q={query}" in self.web.requests

    def spans(self):
        queries = [urlsplit(url).query for url in self.web.requests if "/span.txt" in url]
        return [[int(parse_qs(query)[end][0]) for end in ("from", "to")] for query in queries]

    def look_away(self, action):
        """Returns once the page has lost the focus."""
        count = len(self.spans())
        action()
        wait_for(lambda: len(self.spans()) > count, "the page to lose the focus")

    def assert_attention(self, less_ms=0):
        truth = sum(end - start for start, end in self.spans()) - less_ms
        [page] = self.person.pages()
        print("spans:", [end - start for start, end in self.spans()])
        print("checkpoints:", [report["attention_ms"] for report in self.person.events("page")])
        assert page["attention_ms"] == pytest.approx(truth, abs=300, rel=0.02)
        return page


@pytest.fixture
def desk(request, screen, web, collector, tmp_path, launch):
    person = collector.invite("none")
    desk = Desk(getattr(request, "param", "chromium"), screen, web, person, tmp_path, launch)
    yield desk
    for process in desk.processes:
        signal_all(process)


@in_both_browsers
def test_attention_stops_for_other_tabs_windows_and_programs_and_for_sleep(desk, tmp_path):
    screen, person = desk.screen, desk.person
    desk.web.serve("https://other.test/", "<title>Another program</title>")
    program = screen.start_chromium(
        tmp_path / "other", None, desk.web.port, "--app=https://other.test/"
    )
    other = screen.wait_for_title("Another program")
    try:
        desk.start()
        screen.key("ctrl+n")
        second = wait_for(lambda: {screen.do("getactivewindow")} - {desk.window, other, ""}).pop()
        desk.go("https://second.test/")
        screen.do("windowactivate", "--sync", desk.window)
        desk.open_result("basil", article(head=STOPWATCH), button=2)
        time.sleep(1)  # in a background tab
        screen.key("alt+2")
        person.wait("page", shown=True)
        for leave, come_back in [
            (["key", "alt+1"], ["key", "alt+2"]),
            (["windowactivate", second], ["windowactivate", desk.window]),
            (["windowactivate", other], ["windowactivate", desk.window]),
        ]:
            time.sleep(1.1)  # reading without touching anything, out of step with any polling
            desk.look_away(lambda leave=leave: screen.do(*leave))
            time.sleep(1.5)
            screen.do(*come_back)
        time.sleep(1)
        signal_all(desk.process, signal.SIGSTOP)
        time.sleep(5)
        signal_all(desk.process, signal.SIGCONT)
        wait_for(lambda: len(desk.spans()) == 4, "the page to wake")
        time.sleep(1)
        desk.look_away(lambda: screen.key("alt+1"))
        time.sleep(0.5)
        screen.key("ctrl+t")
        desk.go(desk.web.search("mint"))
        person.wait("search", 2)
    finally:
        signal_all(program)
    page = desk.assert_attention()
    first_shown, last_seen = desk.spans()[0][0], desk.spans()[-1][1]
    assert page["elapsed_ms"] == pytest.approx(last_seen - first_shown, abs=300, rel=0.02)


def test_attention_stops_while_the_screen_is_locked(desk):
    desk.start()
    desk.open_result("basil", article(head=STOPWATCH), button=2)
    desk.screen.key("alt+2")
    desk.person.wait("page", shown=True)
    time.sleep(1)
    desk.screen.lock(True)
    locked = time.time()
    time.sleep(2)
    desk.screen.lock(False)
    away = time.time() - locked
    time.sleep(1)
    desk.look_away(lambda: desk.screen.key("alt+1"))
    desk.go(desk.web.search("mint"))
    desk.person.wait("search", 2)
    desk.assert_attention(less_ms=away * 1000)


@in_both_browsers
def test_each_way_of_leaving_has_its_exit_type(desk):
    screen, person = desk.screen, desk.person
    desk.start()
    plain = article()
    linked = article(f'<a href="/next" {EVERYWHERE}></a>')

    desk.open_result("one", plain)
    screen.key("alt+Left")
    person.wait("page", exit="back")
    desk.open_result("two", plain)
    desk.go("https://typed.test/")
    person.wait("page", exit="typed")
    desk.open_result("three", linked)
    screen.click()
    person.wait("page", step=1, scroll_depth=...)
    desk.open_result("four", plain, button=2)
    screen.key("alt+2")
    person.wait("page", 5, shown=True)
    screen.key("ctrl+w")
    person.wait("page", exit="closed_tab")

    desk.open_result("five", plain)
    screen.key("ctrl+shift+w")
    desk.process.wait(60)
    desk.start()
    person.wait("status", action="pause", reason="closed_browser")
    assert person.exits() == ["back", "typed", "link", "new_query", "closed_tab", "closed_browser"]


@in_both_browsers
def test_a_killed_browser_loses_at_most_five_seconds(desk):
    desk.start()
    desk.open_result("basil", article())
    shown = desk.person.stored()[-1].at - desk.person.pages()[0]["attention_ms"]
    time.sleep(8.8)
    killed = time.time() * 1000
    signal_all(desk.process)
    desk.start()
    page = desk.person.wait("page", exit="closed_browser")
    assert 0 <= killed - shown - page["attention_ms"] <= 5000
    assert [event.seq for event in desk.person.stored()] == [
        *range(1, len(desk.person.stored()) + 1)
    ]
    assert desk.person.collector.store.events.rejected(desk.person.id) == []


@in_both_browsers
def test_a_bookmark_is_counted_and_a_private_window_is_not_recorded(desk):
    screen, person = desk.screen, desk.person
    desk.start()
    desk.open_result("basil", article())
    screen.key("ctrl+d")
    # Firefox saves the bookmark only when its dialog is confirmed.
    wait_for(lambda: screen.key("Return") or person.pages(bookmark_count=1), "the bookmark")

    screen.key({"chromium": "ctrl+shift+n", "firefox": "ctrl+shift+p"}[desk.name])
    screen.wait_for_title({"chromium": "Incognito", "firefox": "Private"}[desk.name])
    desk.go(desk.web.search("secret"))
    wait_for(lambda: desk.has_painted("secret"), "the private search")
    screen.do("windowactivate", "--sync", desk.window)
    desk.go(desk.web.search("mint"))
    person.wait("search", query="mint")
    assert [search["query"] for search in person.events("search")] == ["basil", "mint"]


def test_a_prerendered_page_counts_only_from_the_click(desk):
    rules = '<script type="speculationrules">{"prerender": [{"urls": ["/next"]}]}</script>'
    tell = """<script>fetch(`/prerendering.txt?${document.prerendering}`);
    document.onprerenderingchange = () => fetch("/activated.txt")</script>"""
    desk.web.serve("https://garden0.test/next", article(head=tell))
    desk.start()
    desk.open_result("basil", article(f'<a href="/next" {EVERYWHERE}></a>', head=rules))
    wait_for(lambda: "https://garden0.test/prerendering.txt?true" in desk.web.requests)
    waited = desk.person.pages()[0]["attention_ms"] + 1000
    wait_for(lambda: desk.person.pages()[0]["attention_ms"] > waited, "a checkpoint")
    assert desk.person.exits() == [None]

    desk.screen.click()
    desk.person.wait("page", step=1, shown=True, image_count=2)
    wait_for(lambda: "https://garden0.test/activated.txt" in desk.web.requests)
    assert desk.person.exits() == ["link", None]


def test_recording_stops_with_the_last_window_though_the_process_lives_on(desk):
    desk.start("--keep-alive-for-test")
    first = desk.process
    desk.open_result("basil", article())
    desk.screen.key("ctrl+shift+w")
    desk.person.wait("status", action="pause", reason="closed_browser")
    assert first.poll() is None
    assert desk.person.exits() == ["closed_browser"]

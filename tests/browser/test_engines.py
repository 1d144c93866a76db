"""The engines' rules, run by the extension's reader in a real browser."""

import json
from pathlib import Path

import msgspec
import pytest

from mandorvol.study import load_study
from mandorvol.study.engines import built_in_engines

READER = Path(__file__).resolve().parents[2] / "extension" / "content" / "results.js"
READ_WITH_EVERY_ENGINE = """(engines) => engines.flatMap((engine) => {
  const found = MandorvolResults.read(document, location.href, engine);
  found?.results.forEach((result) => result.links = result.links.map((link) => link.id));
  return found ? [{engine: engine.name, ...found}] : [];
})"""


@pytest.fixture
def read(chromium):
    """Serves HTML at an address, with all else blocked, and gives what the engines find in it."""

    def read(url, html, engines=None):
        with chromium.new_page() as page:
            page.route(
                "**/*",
                lambda route, request: (
                    route.fulfill(body=html, content_type="text/html; charset=utf-8")
                    if request.is_navigation_request()
                    else route.abort()
                ),
            )
            page.add_init_script(
                READER.read_text("utf-8") + ";self.MandorvolResults=MandorvolResults"
            )
            page.goto(url)
            rules = msgspec.to_builtins(engines or list(built_in_engines().values()))
            found = page.evaluate(READ_WITH_EVERY_ENGINE, rules)
        assert len(found) <= 1
        return found[0] if found else None

    return read


def test_every_saved_page_gives_exactly_its_listed_results(read, shared):
    ads, summaries = set(), set()
    listings = sorted((shared / "data" / "serps").glob("*.json"))
    assert listings
    for listing in listings:
        wanted = json.loads(listing.read_text("utf-8"))
        found = read(wanted["url"], listing.with_suffix(".html").read_text("utf-8"))
        for key in ("engine", "query", "page"):
            assert found[key] == wanted[key], listing.stem
        assert found["state"] == ("read" if wanted["results"] else "empty"), listing.stem
        # Two sources replaced their links with this placeholder.
        urls = {"http://test.test/": None}
        results = [
            {"position": r["position"], "title": r["title"], "url": urls.get(r["url"], r["url"])}
            for r in found["results"]
        ]
        assert results == wanted["results"], listing.stem
        assert sum(bool(r["snippet"]) for r in found["results"]) >= len(results) / 2, listing.stem
        ads |= {listing.stem} if found["hasAds"] else set()
        summaries |= {listing.stem} if found["hasSummary"] else set()
    assert ads == {
        "google-2020-page2",
        "google-2023-basic-url-links",
        "google-2023-mobile-ads",
        "google-2024-ads",
        "google-2024-place",
        "bing-2020-page2-ads",
        "duckduckgo-2026",
    }
    assert summaries == {
        "google-2026-ai-overview",
        "google-2025-portuguese",
        "bing-2026-answers",
        "duckduckgo-2026",
    }


GOOGLE = """
<div id=tads><div data-text-ad><a href=https://ad.test><h3>Buy</h3><cite>ad</cite></a></div></div>
<div data-mcpr><a href=https://source.test><h3>A source of the summary</h3></a></div>
<div id=rso>
  <div><a id=title href="/url?q=https://one.test/a%3Fb%3Dc"><h3> First
    result </h3></a><a id=picture href="https://one.test/a?b=c">picture</a>
    <div data-sncf=1>About one</div><table><td><h3><a href=https://one.test/x>Sitelink</a></h3></table>
  </div>
  <div class=related-question-pair><a href=https://ask.test><h3>Also asked</h3></a></div>
  <div hidden><a href=https://hidden.test><h3>Hidden</h3></a></div>
  <div><a id=opaque href="/goto?url=TOKEN"><h3>Second</h3></a></div>
</div>
<div id=botstuff>
  <div><a id=late href=https://three.test/><h3>Added on scroll</h3></a></div>
  <a role=button href="/search?q=x&start=20"><h3>More results</h3></a>
</div>"""


@pytest.mark.parametrize("host", ["www.google.com", "www.google.co.uk", "google.de"])
def test_google_counts_organic_results_alone(read, host):
    found = read(f"https://{host}/search?q=caf%C3%A9+au+lait&start=10", GOOGLE)
    assert (found["query"], found["page"], found["offset"]) == ("café au lait", 2, 10)
    assert found["hasAds"] and found["hasSummary"]
    assert [(r["title"], r["url"], r["snippet"], r["links"]) for r in found["results"]] == [
        ("First result", "https://one.test/a?b=c", "About one", ["title", "picture"]),
        ("Second", None, None, ["opaque"]),
        ("Added on scroll", "https://three.test/", None, ["late"]),
    ]


@pytest.mark.parametrize(
    ("url", "html", "place"),
    [
        (
            "https://www.bing.com/search?q=x&first=8",
            "<li class=b_algo><h2><a href='/ck/a?u=a1aHR0cHM6Ly9oaXQudGVzdC8'>Hit</a></h2></li>",
            (2, 7),
        ),
        (
            "https://html.duckduckgo.com/html/",
            "<input name=q value=x><div class=result>"
            "<a class=result__a href='//duckduckgo.com/l/?uddg=https://hit.test/'>Hit</a></div>"
            "<div class=nav-link><input name=nextParams><input name=dc value=30></div>",
            (2, 28),
        ),
        (
            "https://search.brave.com/search?q=x&offset=1",
            "<div id=results><div class=snippet data-type=web><a href=https://hit.test/>hit.test"
            "<div class=search-snippet-title>Hit</div></a></div></div>",
            (2, 20),
        ),
        (
            "https://scholar.google.com/scholar?q=x&start=40&num=20",
            "<div class=gs_r><div class=gs_ri><h3><span class=tag>[PDF]</span>"
            "<a href=https://hit.test/>Hit</a></h3></div></div>",
            (3, 40),
        ),
        (
            "https://hit.test/index.php?search=x&offset=50&limit=50",
            "<body class=mw-special-Search><ul class=mw-search-results>"
            "<li><a data-serp-pos=50 href=/>Hit</a></ul>",
            (2, 50),
        ),
    ],
)
def test_later_pages_and_wrapped_links(read, url, html, place):
    found = read(url, html)
    assert (found["query"], found["page"], found["offset"]) == ("x", *place)
    assert [(r["title"], r["url"]) for r in found["results"]] == [("Hit", "https://hit.test/")]


@pytest.mark.parametrize(
    "url",
    [
        "https://www.google.com/search?q=x&tbm=isch",
        "https://www.google.com/search?udm=2&q=x",
        "https://www.google.com/search?q=",
        "https://www.google.com.elsewhere.test/search?q=x",
        "https://mail.google.com/search?q=x",
        "https://shop.test/index.php?search=private",
    ],
)
def test_other_pages_are_not_searches(read, url):
    assert read(url, GOOGLE) is None


def test_a_changed_layout_is_told_from_no_results(read):
    url = "https://www.google.com/search?q=x"
    assert read(url, "<div id=res><p>Nothing matched.</p></div>")["state"] == "empty"
    changed = "<div id=res><div id=new><a href=https://one.test><b>One</b></a></div></div>"
    assert read(url, changed)["state"] == "unreadable"


def test_an_engine_of_ones_own(read, tmp_path):
    def engine(result):
        (tmp_path / "consent.md").write_text("Consent")
        (tmp_path / "study.toml").write_text(
            f'title = "T"\n[engines.help]\nurl = "https://*.help.test/find*"\nquery = "words"\n'
            f'result = "{result}"\nlink = "h2 a"'
        )
        return [load_study(tmp_path).engines["help"]]

    url = "https://en.help.test/find?words=x&page=3"
    hits = "<li class=hit><h2><a href=/one>One</a></h2></li>"
    found = read(url, hits, engine("li.hit"))
    assert (found["page"], found["results"][0]["url"]) == (3, "https://en.help.test/one")
    assert read("https://en.help.test/find#/?words=y", hits, engine("li.hit"))["query"] == "y"
    nothing = "<nav><h2><a href=/>Home</a></h2></nav><p>Nothing found</p>"
    assert read(url, nothing, engine("li.hit"))["state"] == "empty"
    assert read(url, hits, engine("li.renamed"))["state"] == "unreadable"
    assert read(url, hits, engine("li[["))["state"] == "unreadable"
    assert read("https://other.test/a.help.test/find?words=x", hits, engine("li.hit")) is None

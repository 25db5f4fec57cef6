from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from playwright.sync_api import sync_playwright


@pytest.fixture(scope="module")
def page(program):
    executable = program("chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=executable)
        yield browser.new_context(java_script_enabled=False, offline=True).new_page()
        browser.close()


def test_every_page_is_offline_linked_and_fits_a_phone(page, site):
    requests, links, anchors = [], set(), set()
    page.on("request", lambda request: requests.append(request.url))
    page.on("requestfailed", lambda request: requests.append(f"failed {request.url}"))
    page.set_viewport_size({"width": 390, "height": 800})
    for path in site.glob("*.html"):
        page.goto(path.as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") <= 390, path.name
        assert page.locator("script").count() == 0
        links |= {
            *page.evaluate(
                "[...document.querySelectorAll('a')].map(a => new URL(a.getAttribute('href'), location).href)"
            )
        }
        anchors |= {(path, name) for name in page.evaluate("[...document.querySelectorAll('[id]')].map(e => e.id)")}
    assert all(url.startswith((site.as_uri(), "data:")) for url in requests)
    assert len(links) > 20
    for link in map(urlsplit, links):
        assert Path(unquote(link.path)).is_file()
        assert not link.fragment or (Path(unquote(link.path)), unquote(link.fragment)) in anchors


def test_formulas_are_typeset_in_the_shipped_font_and_wrap(page, site):
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto((site / "hostile.html").as_uri())
    top, bottom = (page.locator(".conclusion mfrac").first.locator("> *").nth(i).bounding_box() for i in (0, 1))
    assert top["y"] + top["height"] <= bottom["y"]
    assert page.evaluate("document.fonts.ready.then(fonts => [...fonts].map(font => font.status))") == ["loaded"]
    assert page.locator(".conclusion .scroll").first.evaluate("box => box.scrollWidth <= box.clientWidth")


def test_markup_stays_text(page, site, text):
    page.goto((site / "hostile.html").as_uri())
    assert page.locator("h1 .title").inner_text() == text
    assert "<b>50%" not in "".join(path.read_text(encoding="utf-8") for path in site.glob("*.html"))


def test_the_graph_leads_to_a_step(page, site):
    page.goto((site / "index.html").as_uri())
    page.locator(".graph .chip.known-false").click()
    assert page.url.endswith("/eq-5.1.html")

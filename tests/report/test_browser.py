import io
from pathlib import Path
from urllib.parse import unquote, urlsplit

import numpy as np
import pytest
from matplotlib.image import imread
from playwright.sync_api import sync_playwright

from lemmacheck.bounds.paper import SOURCE
from lemmacheck.verification.harness.result import Conclusion, Result
from lemmacheck.verification.report.document import Report
from lemmacheck.verification.report.order import describe
from lemmacheck.verification.report.site import write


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


def test_the_first_screen_of_a_phone_says_what_stands(page, tmp_path):
    ids = {name: name for name in SOURCE.main}
    results = [Result(name, ("proved", "holds")[place % 2], source="paper") for place, name in enumerate(ids)]
    results.append(Result("eq-1", "refuted", source="paper", erratum="It fails.", weight="argument"))
    write(Report(results, sources=[describe(SOURCE, ids)]), tmp_path)
    page.set_viewport_size({"width": 390, "height": 660})
    page.goto((tmp_path / "index.html").as_uri())
    for words in (
        "Minimal Width",
        "Proved:",
        "Evidence, not proof:",
        "Errors of the argument",
        "machine transcription",
    ):
        box = page.locator("main").get_by_text(words).first.bounding_box()
        assert box["y"] + box["height"] <= 660, words


def test_what_a_phone_cuts_off_casts_a_shadow(page, tmp_path):
    wide = r"\sqrt{" + " + ".join(["a_1 b_2"] * 12) + "}"
    conclusions = [Conclusion("", "wide", wide), Conclusion("", "narrow", "a")]
    write(Report([Result("a", "holds", conclusions=conclusions)]), tmp_path)
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto((tmp_path / "a.html").as_uri())
    boxes = [imread(io.BytesIO(box.screenshot())) for box in page.locator(".conclusion .scroll").all()]
    assert [bool(np.median(box[:, -2, :3]) < 0.7) for box in boxes] == [True, False]  # grey at the right edge


def test_markup_stays_text(page, site, text):
    page.goto((site / "hostile.html").as_uri())
    assert page.locator("h1 .title").inner_text() == text
    assert "<b>50%" not in "".join(path.read_text(encoding="utf-8") for path in site.glob("*.html"))


def test_the_graph_leads_to_a_step(page, site):
    page.goto((site / "index.html").as_uri())
    page.locator(".graph .chip.known-false").click()
    assert page.url.endswith("/eq-5.1.html")

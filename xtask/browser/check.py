"""Opens reports in Chromium: on a desk, on a phone and in print. Usage: check.py FOLDER"""

import os
import shutil
import sys
from pathlib import Path

from playwright.sync_api import Browser, Page, sync_playwright

SCREENS = {"desk": (1280, 800), "phone": (360, 740)}
# The printable width of A4, in pixels.
PAPER = 680
# All that the page itself is made of. Any other tag came from a user's text.
TAGS = """html head meta title style body header main section footer nav aside h1 h2 h3 p a b i
small span code pre ul li dl dt dd div table caption tbody tr th td details summary figure
figcaption input label svg g path rect text circle polyline marker"""
# The text that sticks out of the window, where nothing scrolls to it.
CUT_OFF = """[...document.querySelectorAll('body *')].filter(it => !it.closest('.scroll, pre, svg')
    && it.getBoundingClientRect().right > innerWidth + 1).map(it => it.textContent.slice(0, 40))"""


def bottom(page: Page, selector: str) -> float:
    box = page.locator(selector).first.bounding_box()
    assert box, f"{selector} is not shown"
    return box["y"] + box["height"]


def check(browser: Browser, path: Path) -> None:
    page = browser.new_page()
    fetched: list[str] = []
    page.on("request", lambda request: fetched.append(request.url))
    page.on("console", lambda message: fetched.append(message.text))
    page.goto(path.as_uri())
    assert fetched == [path.as_uri()], fetched
    tags = page.evaluate("[...document.querySelectorAll('*')].map(it => it.localName)")
    assert set(tags) <= set(TAGS.split()), set(tags) - set(TAGS.split())
    assert page.locator("#lines .bars i").count() and page.locator("#quality svg").count() >= 2

    for screen, (width, height) in SCREENS.items():
        page.set_viewport_size({"width": width, "height": height})
        assert page.evaluate(CUT_OFF) == [], (screen, page.evaluate(CUT_OFF))
        assert page.evaluate("document.documentElement.scrollWidth") <= width, screen
        first = "#scorecard" if screen == "desk" else ".figures"
        assert bottom(page, "h1") < bottom(page, first) <= height, (screen, first)

    page.get_by_text("DuckDB", exact=True).click()
    assert "for DuckDB" in page.locator("#sql pre:visible").inner_text()

    page.emulate_media(media="print")
    page.set_viewport_size({"width": PAPER, "height": 1000})
    scrolled = (
        "[...document.querySelectorAll('.scroll, pre')].some(it => it.scrollWidth > innerWidth)"
    )
    assert page.evaluate(CUT_OFF) == [] and not page.evaluate(scrolled), "print"
    assert bottom(page, "#scorecard") <= 1000, "the card is not on the first page"
    assert page.pdf(format="A4").startswith(b"%PDF")


def main() -> None:
    paths = sorted(Path(sys.argv[1]).resolve().glob("*.html"))
    assert paths, "there is no report"
    chromium = os.environ.get("RELSEP_CHROMIUM") or shutil.which("chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        for path in paths:
            print(path.name, flush=True)
            check(browser, path)


if __name__ == "__main__":
    main()

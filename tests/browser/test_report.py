"""Drive a report in headless Chromium. Usage: report.py SPECTRAL; needs playwright and chromium."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

NAME = "</script><script>window.ran=1</script>"


def write_report(folder):
    """A path whose middle node, and best connected one, has a name that is markup."""
    (folder / "g.csv").write_text(f"source,target\na,b\nb,{NAME}\n{NAME},c\n{NAME},d\nd,e\n")
    places = {"a": "0,0", "b": "1,0", NAME: "2,1", "c": "2,2", "d": "3,0", "e": "4,0"}
    rows = "".join(f"{node},{place}\n" for node, place in places.items())
    (folder / "xy.csv").write_text(f"node,<img src=x>,y\n{rows}")
    inputs = ["--coordinates", folder / "xy.csv", "--signal", folder / "xy.csv", "--title", NAME]
    page = folder / "report.html"
    subprocess.run([sys.argv[1], "report", folder / "g.csv", *inputs, "-qo", page], check=True)
    return page.as_uri()


def state(figure):
    picture = figure.locator("canvas").evaluate("canvas => canvas.toDataURL()")
    return figure.locator("figcaption").inner_text(), picture


def check(page, address):
    complaints, requests = [], []
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", lambda error: complaints.append(str(error)))
    page.on("request", lambda request: requests.append(request.url))
    page.goto(address)
    for figure in (page.locator("#vectors"), page.locator("#filters")):
        before = state(figure)
        figure.locator("input").press("ArrowRight")
        assert all(old != new for old, new in zip(before, state(figure), strict=True))
    assert page.locator("#impulses canvas").count() == 4
    assert "Degree 1, with 2 parameters, reaches 3 of 6" in page.inner_text("#impulses")
    page.locator("#vectors canvas").hover()
    assert page.inner_text("#tip") == page.inner_text("h1") == NAME
    assert page.evaluate("window.ran") is None and page.locator("img").count() == 0
    assert not complaints and requests == [address], (complaints, requests)


with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    check(browser.new_page(), write_report(Path(scratch)))
    print("the report works in the browser")

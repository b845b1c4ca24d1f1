"""Reports, and the browsers that open them. SPECTRAL names the binary."""

import os
import shutil
import subprocess

import pytest
from playwright.sync_api import sync_playwright


@pytest.fixture(scope="session", params=["chromium", "firefox"])
def browser(request):
    with sync_playwright() as playwright:
        if request.param == "chromium":
            yield playwright.chromium.launch(executable_path=shutil.which("chromium"))
        else:
            path = shutil.which("firefox-esr") or shutil.which("firefox")
            yield playwright.firefox.launch(channel="moz-firefox", executable_path=path)


@pytest.fixture
def open_report(browser, tmp_path):
    """Opens the report on some edges. Other keywords are files for flags, or else the browser's."""
    complaints, contexts = [], []

    def open_it(edges, *flags, signal=None, coordinates=None, **settings):
        arguments = [tmp_path / "graph.csv", *flags]
        arguments[0].write_text("source,target\n" + "".join(f"{a},{b}\n" for a, b in edges))
        for flag, text in {"signal": signal, "coordinates": coordinates}.items():
            if text is not None:
                (tmp_path / f"{flag}.csv").write_text(text)
                arguments += [f"--{flag}", tmp_path / f"{flag}.csv"]
        file = tmp_path / "report.html"
        binary = os.environ.get("SPECTRAL", "target/debug/spectral")
        subprocess.run([binary, "report", *arguments, "-qo", file], check=True)

        contexts.append(browser.new_context(**settings))
        page = contexts[-1].new_page()
        page.set_default_timeout(15_000)
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(str(error)))
        page.on("request", lambda sent: "http" in sent.url[:4] and complaints.append(sent.url))
        page.goto(file.as_uri())
        return page

    yield open_it
    for context in contexts:
        context.close()
    assert not complaints

"""A real server on loopback with a fresh workspace, and a real Chromium page on it."""

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.chromium import find_chromium
from tests.serving import Server

PATIENCE_MS = 30_000


@pytest.fixture(scope="module")  # Playwright holds the thread's event loop for as long as it runs
def browser():
    with sync_playwright() as playwright:
        program = find_chromium(playwright)
        if program is None:
            pytest.skip("Chromium is missing: run `playwright install chromium`, or name it in WORKBENCH_CHROMIUM")
        expect.set_options(timeout=PATIENCE_MS)
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """Shared by the tests of one file, so they should each use names of their own."""
    with Server(tmp_path_factory.mktemp("workspace")) as server:
        yield server


@pytest.fixture
def page(browser, server):
    """A blank page. The test fails on a console error, on a request that leaves the server, and on a server crash."""
    faults = []

    def watch_address(request):
        if not request.url.startswith((server.origin + "/", f"ws://127.0.0.1:{server.port}/", "data:", "blob:")):
            faults.append(f"request to {request.url}")

    def watch_console(message):
        if message.type == "error":
            faults.append(f"console: {message.text} ({message.location['url']})")

    context = browser.new_context(viewport={"width": 1440, "height": 900})
    context.set_default_timeout(PATIENCE_MS)
    context.on("request", watch_address)
    context.on("page", lambda page: page.on("websocket", watch_address))
    context.on("console", watch_console)
    context.on("weberror", lambda error: faults.append(f"uncaught: {error.error}"))
    logged_before = len(server.output())
    yield context.new_page()
    context.close()
    assert not faults
    assert "Traceback" not in server.output()[logged_before:]

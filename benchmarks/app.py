"""The app under load: two jobs at once, a live row's way to the screen, and the page while a job runs flat out."""

import random
import socket
import statistics
import tempfile
import time
from datetime import datetime
from pathlib import Path

from playwright.sync_api import Locator, Page, expect, sync_playwright

from benchmarks.auctions import generate, read_queries
from tests.browser.chromium import find_chromium
from tests.browser.live_steps import control, expect_state, live_view
from tests.browser.notebook_steps import press
from tests.serving import Server
from workbench.runtime.engine import Engine
from workbench.session import Session

ROWS = 10_000_000
LIVE = """
CREATE TABLE live (ts TIMESTAMP(3), WATERMARK FOR ts AS ts - INTERVAL '1' SECOND)
WITH ('connector' = 'socket', 'hostname' = '127.0.0.1', 'port' = '{port}', 'format' = 'csv');
SELECT window_start, COUNT(*) AS n FROM TUMBLE(TABLE live, DESCRIPTOR(ts), INTERVAL '5' SECOND)
GROUP BY window_start, window_end
"""
SHOWS_READ = """count => document.querySelector('[data-counter="read"]').textContent == count"""
SHOWS_STATE = "state => document.querySelector('.live-state')?.textContent == state"


def script(data: Path, name: str) -> str:
    tables, queries = read_queries(data)
    return ";\n".join([*tables, queries[name]])


def rate_of_jobs(data: Path, count: int) -> float:
    """Rows a second of that many jobs together, recorded as for the page."""
    engine = Engine()
    jobs = [list(Session(data).run(script(data, "tumble")))[-1] for _ in range(count)]
    began = time.perf_counter()
    handles = [engine.submit(job) for job in jobs]
    while not all(handle.view.state.is_over for handle in handles):
        time.sleep(0.02)
    return sum(handle.view.accounting.read for handle in handles) / (time.perf_counter() - began)


def rate_unrecorded(data: Path) -> float:
    job = list(Session(data).run(script(data, "tumble")))[-1]
    began = time.perf_counter()
    job.to_arrow()
    return job.accounting.read / (time.perf_counter() - began)


def start(server: Server, page: Page, name: str, text: str) -> Locator:
    (server.root / "notebooks" / f"{name}.sql").write_text(text, "utf-8")
    page.goto(server.url(notebook=name))
    press(page, "Run all")
    expect_state(live_view(page), "Running")
    return live_view(page)


def seconds_to_screen(server: Server, page: Page) -> list[float]:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        view = start(server, page, "live", LIVE.format(port=listener.getsockname()[1]))
        delays = []
        with listener.accept()[0] as connection:
            for count in range(1, 41):
                page.wait_for_timeout(random.uniform(0, 500))  # at any point between two refreshes
                began = time.perf_counter()
                connection.sendall(f"{datetime.now():%Y-%m-%d %H:%M:%S.%f}\n".encode())
                page.wait_for_function(SHOWS_READ, arg=str(count))
                delays.append(time.perf_counter() - began)
            control(view, "Stop").click()
            expect_state(view, "Stopped")
    return delays


def seconds_to_answer(server: Server, page: Page, text: str) -> list[float]:
    """From a click on Pause or Resume to the new state on the screen."""
    view, delays = start(server, page, "clicked", text), []
    for button, state in [("Pause", "Paused"), ("Resume", "Running")] * 3:
        control(view, button).hover()
        began = time.perf_counter()
        page.mouse.down()
        page.mouse.up()
        page.wait_for_function(SHOWS_STATE, arg=state)
        delays.append(time.perf_counter() - began)
        page.wait_for_timeout(500)
    control(view, "Stop").click()
    expect_state(view, "Stopped")
    return delays


def seconds_of_job(server: Server, page: Page, text: str, *, away_for: float = 0) -> float:
    """As the page tells them at the end."""
    name = f"job_{time.monotonic_ns()}"
    view = start(server, page, name, text)
    if away_for:
        page.goto("about:blank")
        time.sleep(away_for)
        page.goto(server.url(notebook=name))
    page.wait_for_function(SHOWS_STATE, arg="Finished", polling=500, timeout=0)
    return float(view.locator(".live-elapsed").inner_text().removesuffix(" s"))


def main() -> None:
    expect.set_options(timeout=60_000)
    with tempfile.TemporaryDirectory() as folder:
        data = generate(Path(folder, "data"), ROWS)
        plain, one, two = (
            statistics.median(measure() for _ in range(3))
            for measure in (lambda: rate_unrecorded(data), lambda: rate_of_jobs(data, 1), lambda: rate_of_jobs(data, 2))
        )
        print(f"rows/s: {plain:,.0f} outside the app, {one:,.0f} as one job, {two:,.0f} as two ({two / one:.0%})")
        Path(folder, "workspace").mkdir()
        with Server(Path(folder, "workspace")) as server, sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=find_chromium(playwright))
            page = browser.new_page(viewport={"width": 1440, "height": 1400})
            delays = seconds_to_screen(server, page)
            print(f"a live row shows after {statistics.median(delays):.2f} s (median), {max(delays):.2f} s at most")
            text = script(data, "hop_top_n")
            delays = seconds_to_answer(server, page, text)
            print(f"a click answers after {statistics.median(delays):.2f} s (median), {max(delays):.2f} s at most")
            watched = statistics.median(seconds_of_job(server, page, text) for _ in range(3))
            alone = statistics.median(seconds_of_job(server, page, text, away_for=watched) for _ in range(3))
            print(f"a job takes {alone} s with the page closed, {watched} s watched ({watched / alone - 1:+.0%})")


if __name__ == "__main__":
    main()

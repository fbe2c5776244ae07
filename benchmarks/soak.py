"""Runs an endless windowed query in the real server, and prints the server's resident memory as time goes by.

    python -m benchmarks.soak --page open --minutes 20

It needs Linux, and Chromium to start the query. It exits with 1 if memory still grows in the second half of the run.
"""

# mypy: allow-untyped-calls

import argparse
import re
import statistics
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import Page, expect, sync_playwright

from tests.browser.chromium import find_chromium
from tests.browser.live_steps import counter, expect_state, live_view
from tests.browser.notebook_steps import press
from tests.serving import Server

NOTEBOOK = """
CREATE TABLE orders (
  shop INT, amount INT, ts TIMESTAMP(3), WATERMARK FOR ts AS ts - INTERVAL '3' SECOND
) WITH (
  'connector' = 'datagen', 'rows-per-second' = '{rate}',
  'fields.shop.min' = '1', 'fields.shop.max' = '10', 'fields.amount.min' = '1', 'fields.amount.max' = '500',
  'fields.ts.max-past' = '6 s'
);
SELECT window_start, window_end, shop, COUNT(*) AS orders, SUM(amount) AS total
FROM HOP(TABLE orders, DESCRIPTOR(ts), INTERVAL '2' SECOND, INTERVAL '10' SECOND)
GROUP BY window_start, window_end, shop;
"""
SAMPLE_SECONDS = 10
FLAT_MB_PER_MINUTE = 0.5


def resident_mb(process: int) -> float:
    status = Path(f"/proc/{process}/status").read_text()
    return int(re.findall(r"VmRSS:\s*(\d+)", status)[0]) / 1024


def rows_read(page: Page) -> str:
    expect_state(live_view(page), "Running")
    return str(counter(live_view(page), "read").inner_text())


def soak(server: Server, page: Page, minutes: float, *, stays_open: bool) -> list[tuple[float, float]]:
    """Minutes since the start, each with the megabytes then."""
    page.goto(server.url(notebook="soak"))
    press(page, "Run all")
    rows_read(page)
    if not stays_open:
        page.goto("about:blank")
    samples, started = [], time.monotonic()
    while (minute := (time.monotonic() - started) / 60) < minutes:
        samples.append((minute, resident_mb(server.process_id)))
        print("{:5.1f} min {:7.1f} MB".format(*samples[-1]), flush=True)
        page.wait_for_timeout(SAMPLE_SECONDS * 1000)
    if not stays_open:
        page.goto(server.url(notebook="soak"))
    print(f"The job is still running, and has read {rows_read(page)} rows.")
    return samples


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--page", choices=("open", "closed"), default="open")
    parser.add_argument("--minutes", type=float, default=20)
    parser.add_argument("--rows-per-second", type=int, default=500)
    asked = parser.parse_args()
    expect.set_options(timeout=120_000)
    with tempfile.TemporaryDirectory() as root, Server(root) as server, sync_playwright() as playwright:
        Path(root, "notebooks", "soak.sql").write_text(NOTEBOOK.format(rate=asked.rows_per_second))
        browser = playwright.chromium.launch(executable_path=find_chromium(playwright))
        page = browser.new_page(viewport={"width": 1440, "height": 1400})
        page.set_default_timeout(120_000)
        samples = soak(server, page, asked.minutes, stays_open=asked.page == "open")
        minutes, megabytes = zip(*samples[len(samples) // 2 :], strict=True)
        slope = statistics.linear_regression(minutes, megabytes).slope
        print(f"In the second half: {min(megabytes):.0f} to {max(megabytes):.0f} MB, {slope:+.2f} MB a minute.")
    sys.exit(slope > FLAT_MB_PER_MINUTE)


if __name__ == "__main__":
    main()

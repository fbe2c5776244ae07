"""Stepping and rewinding, typed rows, captures and the plan."""

from playwright.sync_api import expect

from tests.browser import notebook_steps
from tests.browser.live_steps import control, counter, expect_state, live_view, press, run_to_end, table_rows

SECONDS = [1, 8, 6, 12, 3, 11, 13, 25, 14, 26]
WINDOWS = """
CREATE TABLE t (k STRING, s BIGINT, ts AS TO_TIMESTAMP_LTZ(s, 0), WATERMARK FOR ts AS ts - INTERVAL '2' SECOND)
  WITH ('connector' = 'filesystem', 'path' = 'seconds.csv', 'format' = 'csv');
SELECT k, COUNT(*) AS n FROM TABLE(TUMBLE(TABLE t, DESCRIPTOR(ts), INTERVAL '10' SECOND))
GROUP BY k, window_start, window_end;
"""
LIVE = """
CREATE TABLE a (n INT) WITH ('connector' = 'datagen', 'rows-per-second' = '50',
  'fields.n.min' = '1', 'fields.n.max' = '3');
SELECT n, COUNT(*) FROM (SELECT n FROM a UNION ALL VALUES (7)) GROUP BY n;
"""


def run(page, server, name, script):
    (server.root / "notebooks" / f"{name}.sql").write_text(script, encoding="utf-8")
    page.goto(server.url(notebook=name))
    cell = notebook_steps.cells(page).first
    notebook_steps.press(cell, "Run")
    return cell, live_view(cell)


def go(view, name, *, read):
    control(view, name).click()
    expect(counter(view, "read")).to_have_text(str(read))
    row = view.get_by_label("Row", exact=True)
    expect(row.and_(view.locator(f'[value="{read}"]'))).to_be_visible()
    expect(row).to_have_count(1)  # the one that it replaces stays until the page is drawn to its end
    expect(row).to_have_value(str(read))


def test_a_finished_job_is_stepped_through_kept_open_and_sent_a_row(page, server):
    (server.root / "notebooks" / "seconds.csv").write_text("".join(f"a,{second}\n" for second in SECONDS))
    _, view = run(page, server, "stepping", WINDOWS)
    run_to_end(view)

    go(view, "Step through", read=0)
    go(view, "Next row", read=1)
    go(view, "Next window", read=4)
    go(view, "Next dropped row", read=5)
    expect(counter(view, "late")).to_have_text("1")
    expect(view.locator(".live-row")).to_contain_text("Row 5, from tk = ats = 1970-01-01 00:00:03")
    go(view, "Back", read=4)
    expect(counter(view, "late")).to_have_text("0")
    view.get_by_label("Row", exact=True).fill("8")
    page.keyboard.press("Enter")
    expect(counter(view, "emitted")).to_have_text("2")

    go(view, "End", read=10)
    expect_state(view, "Finished")
    view.get_by_text("Keep the input open").click()
    expect(counter(view, "waiting")).to_have_text("2")
    view.get_by_text("Type rows").click()
    view.get_by_role("textbox", name="BIGINT").fill("32")
    go(view, "Send", read=11)
    expect(counter(view, "emitted")).to_have_text("3")

    press(view, "Plan")
    windows = view.locator('[data-step="Window aggregate"]')
    expect(windows).to_contain_text("2 late3")
    expect(view.locator('[data-lane="t"] td').nth(1)).to_have_text("11")
    press(view, "Back to the job")
    expect(counter(view, "read")).to_have_text("10")


def test_the_plan_of_a_live_job_points_out_its_state_and_its_capture_replays(page, server):
    cell, view = run(page, server, "capturing", LIVE)
    press(view, "Plan")
    expect(view.get_by_text("State grows without bound")).to_be_visible()
    expect(view.locator('[data-step="Aggregate"]')).to_contain_text("+I -U +U -D")
    expect(view.locator('[data-lane="a"] td').nth(1)).not_to_have_text("0")
    press(view, "Stop")
    expect_state(view, "Stopped")
    press(view, "Table")
    expect(view.locator(".live-plan")).to_have_count(0)
    counts = table_rows(view)

    press(view, "Capture")
    page.get_by_role("button", name="Capture a").click()
    expect(page.get_by_text("captured in a.arrow")).to_be_visible()
    page.keyboard.press("Escape")
    notebook_steps.press(cell, "Run")
    expect(view.get_by_text("is read from its stand-in, a.arrow")).to_be_visible()
    run_to_end(view)
    assert table_rows(view) == counts

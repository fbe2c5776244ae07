"""The main job from end to end: a file becomes a table, and flows through two window queries."""

from playwright.sync_api import expect

from tests.browser import live_steps as live
from tests.browser.notebook_steps import add_window_query, cells, editor, press
from tests.browser.tables_steps import build_table

NOON = 1_748_865_600


def test_a_file_flows_through_tumble_and_hop_windows(page, server, tmp_path):
    # A row a second for a minute. After second 34 come two stragglers, while the watermark stands at 32.
    seconds = [*range(35), 3, 25, *range(35, 60)]
    file = tmp_path / "订单.csv"
    rows = (f"{('北京', 'Oslo')[second % 2]},{second + 1},{NOON + second}\n" for second in seconds)
    file.write_text("city,amount,paid_at\n" + "".join(rows), "utf-8")

    page.goto(server.url("tables"))
    build_table(page, file, "payments", time_column="paid_at", delay="2 s")
    press(page, "Query it in a notebook")
    expect(editor(cells(page))).to_contain_text("TUMBLE(TABLE payments")

    tumble = live.live_view(add_window_query(page, "Tumble", table="payments", size=10))
    live.watch_replay(tumble, read=62, late=2)
    live.press(tumble, "Table")
    assert [count for _, _, count in live.table_rows(tumble)] == ["10"] * 6

    # Second 25 misses the window from 10 to 30, but still counts in the one from 20 to 40.
    hop = live.live_view(add_window_query(page, "Hop", table="payments", size=20, slide=10))
    live.watch_replay(hop, read=62, late=1)
    live.press(hop, "Table")
    assert [count for _, _, count in live.table_rows(hop)] == ["10", "20", "20", "21", "20", "20", "10"]

    page.get_by_role("link", name="Jobs").click()
    expect(page.get_by_text("payments · started")).to_have_count(2)

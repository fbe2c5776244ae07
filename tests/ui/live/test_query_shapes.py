"""The live view of sessions, of steps with several tables, and of steps that are not windows."""

from random import Random

import pytest

from tests.insight.jobs import TUMBLE, tables
from workbench.runtime.standing import Wait, Waiter
from workbench.runtime.views import Fate
from workbench.ui.live.grid import why_no_rows
from workbench.ui.live.history import History, choose_stretch
from workbench.ui.live.session_lanes import session_lanes, sessions_in
from workbench.ui.live.table_watermarks import describe_tables
from workbench.ui.live.watermark_picture import watermark_picture

SESSIONS = """SELECT k, COUNT(*) AS n FROM SESSION(TABLE t PARTITION BY k, DESCRIPTOR(ts), INTERVAL '4' SECOND)
              GROUP BY k, window_start, window_end"""
RANK = "SELECT * FROM (SELECT *, ROW_NUMBER() OVER ({}) AS place FROM {}) WHERE place <= {}"


@pytest.fixture
def run_on(run, tmp_path):
    """The view of a query over tables `t` and `u`, whose rows are (key, seconds) and get an id from 1."""

    def run_on(sql, t, u=(), until=None):
        return run(sql, setup=tables(tmp_path, t, u, start=0, delay=2), until=until)

    return run_on


def disordered(count):
    random = Random(4)
    return [(random.choice("abc"), 50 + row - (random.random() < 0.25) * random.randrange(25)) for row in range(count)]


def look(view, last=None):
    history = History(view.timeline)
    return history, choose_stretch(history, last or history.newest_row, 200)


def told(sessions):
    return sorted((each.key, each.start, each.end, len(each.times), each.fired_row is not None) for each in sessions)


def test_the_drawn_sessions_are_those_of_the_result_also_when_looking_back(run_on):
    paused, finished = run_on(SESSIONS, disordered(90), until=60), run_on(SESSIONS, disordered(90))

    for view, last, same_moment in (paused, None, paused), (finished, None, finished), (finished, 60, paused):
        history, stretch = look(view, last)
        sessions, _ = sessions_in(history, stretch)
        results = same_moment.window_results
        keys, counts = results.rows.to_pydict().values()
        assert told(sessions) == sorted(zip(keys, results.starts, results.ends, counts, results.final, strict=True))
        for drawing in session_lanes(history, stretch, sessions), watermark_picture(history, stretch, sessions):
            left, right, low, high = drawing.extent
            assert all(left <= m.x <= right and low <= m.y <= high for m in (*drawing.boxes, *drawing.dots))
    assert not paused.window_results.final.all()
    assert len(finished.timeline.late) == finished.accounting.late > 0


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT id, COUNT(*) OVER (PARTITION BY k ORDER BY ts) FROM t",
        "SELECT id, COUNT(*) OVER (PARTITION BY k ORDER BY ts ROWS 1 PRECEDING) FROM t",
        "SELECT id FROM t ORDER BY ts",
        "SELECT id FROM t MATCH_RECOGNIZE (ORDER BY ts MEASURES a.id AS id PATTERN (a) DEFINE a AS a.id > 0)",
        RANK.format("PARTITION BY id ORDER BY ts", "t", 1),
        RANK.format("PARTITION BY window_start, window_end ORDER BY id", TUMBLE.format("t"), 99),
    ],
)
def test_the_rows_marked_late_are_those_that_the_result_lacks(run_on, sql):
    view = run_on(sql, disordered(80))
    arrivals = view.timeline.arrivals.to_pydict()

    missing = sorted(set(range(1, 81)) - set(view.table.page(0, 80)["id"].to_pylist()))

    assert [row for row, fate in zip(arrivals["row"], arrivals["fate"], strict=True) if fate == Fate.LATE] == missing
    assert view.timeline.late["row"].to_pylist() == missing != []


def test_the_table_that_holds_the_watermark_back_is_named(run_on):
    sql = f"""WITH all_rows AS (SELECT ts FROM t UNION ALL SELECT ts FROM u)
              SELECT COUNT(*) FROM {TUMBLE.format("all_rows")} GROUP BY window_start, window_end"""
    view = run_on(sql, [("a", 30), ("a", 31)], [("b", 5), ("b", 6), ("b", 7)])

    assert (
        describe_tables(*look(view, 3)) == "Watermarks: t is at 00:00:28; u is at 00:00:04 and holds the others back."
    )
    assert describe_tables(*look(view)) == "All tables have ended."


def test_each_step_that_waits_has_a_timeline(run_on):
    sql = f"""
        WITH pairs AS (SELECT t.ts FROM t JOIN u ON t.k = u.k AND t.ts BETWEEN u.ts - INTERVAL '1' SECOND AND u.ts)
        SELECT COUNT(*) FROM {TUMBLE.format("pairs")} GROUP BY window_start, window_end"""
    view = run_on(sql, disordered(40), disordered(40))
    windows, join = view.timelines

    assert (windows.waiter, windows.held_back, join.waiter) == (Waiter.WINDOWS, True, Waiter.INTERVAL_JOIN)
    assert [count for count in windows.windows["counted"].to_pylist() if count] == view.table.page(0, 9)[0].to_pylist()
    assert (len(join.arrivals), len(join.late)) == (80, view.accounting.late)


def test_lost_processing_time_windows_are_explained(run_on):
    view = run_on("SELECT COUNT(*) FROM t GROUP BY SESSION(pt, INTERVAL '1' DAY)", [("a", 10**9)])

    assert (view.wait, view.timeline.waiter, len(view.window_results.rows)) == (Wait.CLOCK, Waiter.NOTHING, 1)
    assert "waiting for the clock" in why_no_rows(view)


@pytest.mark.parametrize(
    ("sql", "ids"),
    [
        ("SELECT id FROM t ORDER BY s DESC LIMIT 3", [2, 4, 1]),
        (RANK.format("PARTITION BY k ORDER BY s DESC", "t", 2), [4, 1, 2, 3]),
    ],
)
def test_a_top_n_reads_in_its_order(run_on, sql, ids):
    view = run_on(sql, [("a", 5), ("b", 9), ("b", 1), ("a", 7), ("a", 2)])

    assert view.table.page(0, 9)["id"].to_pylist() == ids
    assert view.table.schema.names == [column.name for column in view.columns]

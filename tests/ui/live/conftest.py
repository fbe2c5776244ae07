"""Real jobs, stepped by the test instead of the engine's thread, so that they stop at an exact row."""

import pytest

from workbench.runtime.engine import JobHandle
from workbench.session import Session


@pytest.fixture
def run(tmp_path):
    """The view of a query: at its end, or paused after `until` rows."""

    def run(sql, *, setup="", until=None):
        session = Session(tmp_path)
        session.define(setup + ("SET 'workbench.batch-size' = '1';" if until else ""))
        handle = JobHandle(1, session.query(sql), None)
        handle.set_speed(None)
        while not handle.view.state.is_over and not (until and handle.view.accounting.read >= until):
            handle.advance()
            if until:
                handle.resume()  # publishes a view
        handle.pause()
        assert handle.view.error is None
        return handle.view

    return run


@pytest.fixture
def run_windows(run, tmp_path):
    """The view of a window aggregate over events, each a time in seconds or a (time, key, value)."""

    def run_windows(events, window, *, delay=0, select="COUNT(*) AS n", keys="", zone="UTC", until=None):
        rows = (event if isinstance(event, tuple) else (event, "a", 1) for event in events)
        lines = (f"{round(seconds * 1000)},{key},{value}\n" for seconds, key, value in rows)
        (tmp_path / "events.csv").write_text("".join(lines), encoding="utf-8")
        setup = f"""
            SET 'table.local-time-zone' = '{zone}';
            CREATE TABLE events (
                millis BIGINT, k STRING, v INT, ts AS TO_TIMESTAMP_LTZ(millis, 3),
                WATERMARK FOR ts AS ts - INTERVAL '{delay}' SECOND
            ) WITH ('connector' = 'filesystem', 'path' = 'events.csv', 'format' = 'csv');
        """
        kind, *seconds = window
        intervals = ", ".join(
            f"INTERVAL '{count // 60}' MINUTE" if count >= 100 else f"INTERVAL '{count}' SECOND" for count in seconds
        )
        sql = f"""
            SELECT {select} FROM TABLE({kind}(TABLE events, DESCRIPTOR(ts), {intervals}))
            GROUP BY window_start, window_end{keys and f", {keys}"}
        """
        return run(sql, setup=setup, until=until)

    return run_windows

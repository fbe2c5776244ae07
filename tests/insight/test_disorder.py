from datetime import UTC

import numpy as np
import pytest

from tests.tables import file_table, session_with
from workbench.insight.disorder import Scan
from workbench.insight.event_time import Encoding, EventTime, delay_of, delayed, with_event_time

START = 1_741_942_800_000


def timed_table(folder, offsets, delay=0):
    (folder / "a.csv").write_text("".join(f"{START + offset}\n" for offset in offsets))
    return with_event_time(file_table("ms BIGINT", "a.csv", "csv"), EventTime("ms", Encoding.MILLISECONDS), delay)


def late_rows(folder, offsets, delay):
    """With windows of a millisecond, which are the quickest to close."""
    job = session_with(timed_table(folder, offsets, delay), folder).query(
        "SELECT COUNT(*) FROM TUMBLE(TABLE t, DESCRIPTOR(event_time), INTERVAL '0.001' SECOND) "
        "GROUP BY window_start, window_end"
    )
    job.to_arrow()
    return job.accounting.late


@pytest.mark.parametrize(
    ("offsets", "out_of_order", "delay"),
    [([1, 2, 3], 0, 0), ([1, 2, 2], 0, 1), ([5000, 1, 6000], 1, 5000), ([5000, 0, 1, 6000], 2, 10_000)],
)
def test_the_proposed_delay_loses_no_row_and_the_largest_lag_would(tmp_path, offsets, out_of_order, delay):
    seen = Scan(timed_table(tmp_path, offsets), tmp_path, UTC).run()
    assert (seen.rows, seen.out_of_order, seen.safe_delay) == (len(offsets), out_of_order, delay)
    assert late_rows(tmp_path, offsets, delay) == 0
    assert seen.largest_lag < 0 or late_rows(tmp_path, offsets, seen.largest_lag) > 0


def test_lag_is_measured_across_batches(tmp_path):
    offsets = np.arange(200_000)
    offsets[10], offsets[150_000] = 190_000, 7
    seen = Scan(timed_table(tmp_path, offsets), tmp_path, UTC).run()
    assert (seen.largest_lag, seen.laggard, seen.out_of_order) == (189_993, 150_001, 189_989)
    assert "batch mode" in seen.warnings()[0]


def test_the_wrong_unit_is_noticed(tmp_path):
    (warning,) = Scan(timed_table(tmp_path, [START // 1000 - START]), tmp_path, UTC).run().warnings()
    assert "the year 1970" in warning


def test_a_cancelled_scan_claims_nothing(tmp_path):
    scan = Scan(timed_table(tmp_path, [1, 2]), tmp_path, UTC)
    scan.cancel()
    scan.start().join()
    assert (scan.seen.rows, scan.seen.finished) == (0, False)


@pytest.mark.parametrize(
    "delay", [0, 1, 100, 1500, 90_000, 100_500, 1_000_000, 1_000_001, 3_600_000, 4000 * 86_400_000]
)
def test_a_delay_survives_its_ddl(tmp_path, delay):
    assert delay_of(delayed("时间 `1`", delay)) == delay
    assert late_rows(tmp_path, [delay, 0, 1], delay) == 1


def test_what_ignoring_parse_errors_loses_is_counted(tmp_path):
    (tmp_path / "a.csv").write_text("1,2\nx,y\n1,2,3\n")
    table = file_table("a INT, b INT", "a.csv", "csv", {"ignore-parse-errors": "true"})
    assert Scan(table, tmp_path, UTC).run().warnings() == [
        "Ignoring parse errors skips 1 row and reads 2 fields as NULL."
    ]

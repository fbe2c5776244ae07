import pytest

from workbench.plan.windows import WindowKind, Windows
from workbench.session import Session
from workbench.ui.notebook.window_form import window_query

READINGS = """
CREATE TABLE `读数` (`user` STRING, `timestamp` TIMESTAMP(3), WATERMARK FOR `timestamp` AS `timestamp`)
WITH ('connector' = 'filesystem', 'path' = 'readings.csv', 'format' = 'csv')
"""


@pytest.mark.parametrize("slide", [1, 250, 1500, 50_000, 100_250, 6_000_000, 86_400_000, 100 * 86_400_000])
def test_the_query_has_the_windows_that_were_asked_for(tmp_path, slide):
    (tmp_path / "readings.csv").write_text("ann,2025-06-02 12:00:00\n")
    session = Session(tmp_path)
    session.define(READINGS)
    sql = window_query(session.relations()[0], Windows(WindowKind.HOP, 2 * slide, slide), ["user"])
    first, second = sorted(session.query(sql).to_arrow().to_pylist(), key=lambda row: row["window_start"])
    assert (second["window_start"] - first["window_start"]).total_seconds() == slide / 1000
    assert (first["window_end"] - first["window_start"]).total_seconds() == 2 * slide / 1000
    assert (first["user"], first["row_count"]) == ("ann", 1)

"""Real jobs over tables `t` and `u`, stepped by the test. A row is (key, seconds after 10:00). Ids start at 1."""

from workbench.insight.evidence import Evidence
from workbench.runtime.engine import JobHandle
from workbench.runtime.open_ends import keep_open
from workbench.runtime.run import Run
from workbench.runtime.views import JobState
from workbench.session import Session

TEN = 1_748_858_400
TUMBLE = "TUMBLE(TABLE {}, DESCRIPTOR(ts), INTERVAL '10' SECOND)"
COUNT = "SELECT window_start, window_end, k, COUNT(*) AS n, SUM(id) AS ids FROM {} GROUP BY window_start, window_end, k"


def tables(folder, t=(), u=(), *, time="TO_TIMESTAMP_LTZ(s, 0)", options="", start=TEN, delay=5):
    """Writes the files, and gives the SQL that declares them."""
    sql = "SET 'table.local-time-zone' = 'UTC';"
    for name, rows in {"t": t, "u": u}.items():
        lines = (f"{number},{key},{start + seconds},note {number}\n" for number, (key, seconds) in enumerate(rows, 1))
        (folder / f"{name}.csv").write_text("".join(lines), encoding="utf-8")
        sql += f"""
            CREATE TABLE {name} (
                id INT, k STRING, s BIGINT, note STRING, ts AS {time}, pt AS PROCTIME(),
                WATERMARK FOR ts AS ts - INTERVAL '{delay}' SECOND
            ) WITH ('connector' = 'filesystem', 'path' = '{name}.csv', 'format' = 'csv'{options});"""
    return sql


def job_of(folder, script):
    return list(Session(folder).run(script))[-1]


def finished(folder, script):
    """The evidence of a job that has run as far as it can."""
    handle = JobHandle(1, job_of(folder, script), None)
    handle.set_speed(None)
    while not handle.view.state.is_over:
        handle.advance()
    return Evidence(handle.view, handle.replica)


def kept_open(folder, script, *, later=0):
    """The evidence of a job whose tables have gone silent, as it stands `later` seconds after their last rows."""
    job = job_of(folder, script)
    run = Run(job, keeps_rows=True)
    sources = keep_open(job).values()
    while job.step() is not None or not all(source.is_drained for source in sources):
        pass
    clock = job.clock
    job.clock = lambda: clock() + later * 1000
    return Evidence(run.view(JobState.RUNNING, None), lambda: None)

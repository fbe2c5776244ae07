from workbench.runtime.engine import JobHandle
from workbench.session import Session
from workbench.ui.live.status import describe_files


def test_an_endless_insert_promises_its_rows_on_stop_and_then_says_where_they_are(tmp_path):
    session = Session(tmp_path)
    session.define("""
        CREATE TABLE ticks (n INT) WITH ('connector' = 'datagen');
        CREATE TABLE kept (n INT) WITH ('connector' = 'filesystem', 'path' = 'kept', 'format' = 'csv');
    """)
    (job,) = session.run("INSERT INTO kept SELECT n FROM ticks")
    handle = JobHandle(1, job, None)
    while len(handle.view.changelog) == 0 and not handle.view.state.is_over:
        handle.advance()

    assert "every 10 s, and on Stop" in describe_files(handle.view)
    handle.stop()
    assert describe_files(handle.view) == f"The files are in {tmp_path / 'kept'}"

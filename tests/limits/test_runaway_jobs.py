"""One job that runs away can be stopped, and takes no other with it."""

import gc
import sys
import threading
import time
import traceback
from contextlib import closing

import pytest

from workbench.errors import WorkbenchError
from workbench.runtime.engine import Engine
from workbench.runtime.views import JobState
from workbench.session import Session
from workbench.table import StreamTableEnvironment
from workbench.table.udf import udf

TABLES = """
CREATE TABLE ticks (i INT) WITH ('connector' = 'datagen', 'rows-per-second' = '1000');
CREATE TABLE n (i INT, ts AS PROCTIME())
WITH ('connector' = 'datagen', 'fields.i.kind' = 'sequence', 'fields.i.start' = '1', 'fields.i.end' = '2000');
"""


@pytest.fixture
def engine():
    gc.collect()  # or a stop may land in a finalizer of what earlier tests left, and then in pytest's report of that
    with closing(Engine()) as engine:
        yield engine


@pytest.fixture
def session(tmp_path):
    session = Session(tmp_path)
    session.define(TABLES)
    return session


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def is_running(function):
    frames = (frame for top in sys._current_frames().values() for frame, _ in traceback.walk_stack(top))
    return any(frame.f_code.co_name == function for frame in frames)


def start(engine, session, query):
    handle = engine.submit(session.query(query))
    handle.set_speed(None)
    return handle


def expect_progress(handle):
    read = handle.view.accounting.read
    until(lambda: handle.view.accounting.read > read)
    assert handle.view.state is JobState.RUNNING


def register(session, function):
    StreamTableEnvironment(session).create_temporary_system_function("f", udf(function, result_type="INT"))


def test_a_function_that_blocks_holds_up_neither_stop_nor_other_jobs(engine, session):
    released = threading.Event()

    def blocking(i):
        released.wait()

    register(session, blocking)
    stuck = start(engine, session, "SELECT f(i) FROM ticks")
    until(lambda: is_running("blocking"))
    expect_progress(start(engine, session, "SELECT * FROM ticks"))
    stuck.stop()
    assert stuck.view.state is JobState.STOPPED
    released.set()
    until(lambda: not is_running("blocking"))


def test_a_function_that_loops_and_catches_everything_ends(engine, session):
    def stubborn(i):
        while True:
            try:  # noqa: SIM105 - as users write it
                sum(range(1000))
            except Exception:
                pass

    register(session, stubborn)
    handle = start(engine, session, "SELECT f(i) FROM ticks")
    until(lambda: is_running("stubborn"))
    handle.stop()
    until(lambda: not is_running("stubborn"))
    assert handle.view.state is JobState.STOPPED


def test_a_pattern_that_forks_without_end_is_broken_off(engine, session):
    pattern = "ORDER BY ts MEASURES COUNT(*) AS c PATTERN (A+? B+? C+? E) DEFINE E AS i < 0"
    handle = start(engine, session, f"SELECT * FROM n MATCH_RECOGNIZE ({pattern})")
    until(lambda: is_running("_reachable"))
    handle.stop()
    until(lambda: not is_running("feed"))
    assert handle.view.state is JobState.STOPPED


def test_a_job_with_too_much_state_fails_alone(engine, session):
    other = start(engine, session, "SELECT * FROM ticks")
    session.set("workbench.limits.state-size", "20 kb")
    greedy = start(engine, session, "SELECT i, COUNT(*) FROM ticks GROUP BY i")
    until(lambda: greedy.view.state.is_over)
    assert "SET 'workbench.limits.state-size'" in greedy.view.error.fix
    expect_progress(other)


def test_only_so_many_jobs_run_at_once(engine, session):
    session.set("workbench.limits.running-jobs", "1")
    first = start(engine, session, "SELECT * FROM ticks")
    with pytest.raises(WorkbenchError, match=r"SET 'workbench.limits.running-jobs' = '4'"):
        start(engine, session, "SELECT * FROM ticks")
    first.stop()
    expect_progress(start(engine, session, "SELECT * FROM ticks"))

"""Runs operators on rows given in a test, restarting them at will, and checks the stream's rules on every edge."""

from collections import Counter
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from pathlib import Path

import numpy as np
import pyarrow as pa

from workbench.operators.batch import END_OF_INPUT, NO_WATERMARK, Batch, RowKind, Steps
from workbench.plan.nodes import chain
from workbench.runtime.pipeline import Pipeline
from workbench.session import Session

EPOCH = datetime(1970, 1, 1)


class EdgeChecker:
    def __init__(self, node):
        self.types = [column.type.arrow for column in node.columns]
        self.watermark = NO_WATERMARK
        self.sequence = 0

    def __call__(self, batch):
        assert [column.type for column in batch.columns] == self.types
        assert all(len(column) == len(batch) for column in batch.columns)
        assert (np.diff(batch.sequence, prepend=self.sequence) >= 0).all()
        assert (np.diff(batch.steps.positions, prepend=0, append=len(batch)) >= 0).all()
        assert (np.diff(batch.steps.values, prepend=self.watermark) > 0).all()
        self.watermark = batch.steps.values[-1] if len(batch.steps) else self.watermark
        self.sequence = batch.sequence[-1] if len(batch) else self.sequence


class Run:
    """A query over table `t`. Rows are dicts; times go in and come out as milliseconds."""

    def __init__(self, columns, query, *, mode="streaming", zone="UTC"):
        session = Session(Path())
        session.set("execution.runtime-mode", mode)
        session.set("table.local-time-zone", zone)
        session.define(f"CREATE TABLE t ({columns}) WITH ('connector' = 'filesystem', 'path' = 'x', 'format' = 'json')")
        self.pipeline = session.query(query).pipeline
        self.plan = self.pipeline.nodes[-1]
        self.checkers = [EdgeChecker(node) for node in chain(self.plan)]
        self.sent = 0
        self._check_edges()

    def send(self, rows):
        columns = [_array([row[column.name] for row in rows], column.type.arrow) for column in self._source.columns]
        self.sent += len(rows)
        return self._push(Batch.of_inserts(columns, np.arange(self.sent - len(rows), self.sent)))

    def end(self):
        return self._push(Batch.without_rows(self._source.fields, Steps.ending_after(self.sent)))

    def restart(self):
        """Go on with new operators that know only what the old ones wrote down."""
        old, self.pipeline = self.pipeline, Pipeline(self.plan, self.pipeline.zone)
        self.pipeline.dropped.update(old.dropped)
        for before, after in zip(old.operators, self.pipeline.operators, strict=True):
            after.restore({name: _through_bytes(table) for name, table in before.snapshot().items()})
        self._check_edges()

    def play(self, rows, cuts=(), restarts=()):
        """All output, for rows sent in batches that end at `cuts`."""
        edges = [0, *sorted(cut for cut in cuts if cut < len(rows)), len(rows)]
        output = []
        for number, (start, stop) in enumerate(pairwise(edges)):
            output += self.send(rows[start:stop])
            if number in restarts:
                self.restart()
        return output + self.end()

    @property
    def _source(self):
        return chain(self.plan)[0]

    def _check_edges(self):
        for edge, checker in enumerate(self.checkers):
            self.pipeline.tap(edge, checker)

    def _push(self, batch):
        return [change for output in self.pipeline.push(batch, now=0) for change in changes(output)]


def changes(batch):
    """Rows as (kind, *values), with ("wm", value) for each watermark step in its place."""
    columns = [map(_plain, column.to_pylist()) for column in batch.columns]
    output = [(str(RowKind(kind)), *values) for kind, *values in zip(batch.kinds, *columns, strict=True)]
    for position, value in reversed(list(zip(batch.steps.positions, batch.steps.values, strict=True))):
        output.insert(position, ("wm", "end" if value == END_OF_INPUT else int(value)))
    return output


def rows_of(output):
    return [change for change in output if change[0] != "wm"]


def folded(output):
    table = Counter()
    for kind, *values in rows_of(output):
        table[tuple(values)] += 1 if kind[0] == "+" else -1
        assert table[tuple(values)] >= 0, "a row was retracted before it was emitted"
    return +table


def play(query, story, *, delay=0, zone="UTC", time_type="TIMESTAMP(3)"):
    """Act out `in KEY SECONDS [VALUE]`, `restart` and `end`. The `out` and `wm` lines say what each brings about."""
    columns = f"k STRING, ts {time_type}, v INT, WATERMARK FOR ts AS ts - INTERVAL '{delay}' SECOND"
    run, due = Run(columns, query, zone=zone), []
    for line in story.strip().splitlines():
        verb, *words = line.partition("#")[0].split()
        if verb in ("out", "wm"):
            assert due, f"nothing came out for: {line}"
            assert _told(due.pop(0)) == [verb, *words]
            continue
        assert not due, f"unexpected output before: {line}"
        if verb == "in":
            key, seconds, value = [*words, "1"][:3]
            due = run.send([{"k": key, "ts": round(float(seconds) * 1000), "v": int(value)}])
        elif verb == "restart":
            run.restart()
        else:
            due = run.end()
    assert not due
    return run


class Millis(int):
    pass


def _told(change):
    words = [f"{value / 1000:g}" if isinstance(value, Millis) else str(value) for value in change]
    if change[0] == "wm":
        return ["wm", change[1] if change[1] == "end" else f"{change[1] / 1000:g}"]
    return ["out", *words]


def _plain(value):
    if isinstance(value, datetime):
        naive = value.astimezone(UTC).replace(tzinfo=None) if value.tzinfo else value
        return Millis((naive - EPOCH) // timedelta(milliseconds=1))
    return value


def _array(values, arrow_type):
    if pa.types.is_timestamp(arrow_type):
        return pa.array(values, pa.timestamp("ms", arrow_type.tz)).cast(arrow_type)
    return pa.array(values, arrow_type)


def _through_bytes(table):
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table)
    return pa.ipc.open_stream(sink.getvalue()).read_all()

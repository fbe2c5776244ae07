"""A planned query or INSERT. It has no thread of its own: whoever calls `step` runs it."""

import time
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from datetime import tzinfo
from pathlib import Path

import numpy as np
import pyarrow as pa

from workbench.connectors import open_sink, open_source
from workbench.connectors.base import Chunk, Sink, Source, Surroundings
from workbench.errors import WorkbenchError, located
from workbench.operators.base import Reason, RowError
from workbench.operators.batch import Batch, Steps
from workbench.plan.nodes import Node, Scan, Target, Values, arrow_schema, chain
from workbench.plan.rewrites import optimize
from workbench.runtime.pipeline import Pipeline
from workbench.runtime.results import FoldedTable
from workbench.runtime.sources import POLL_SECONDS, ReadAhead, ValuesSource
from workbench.runtime.views import Accounting
from workbench.settings import Settings
from workbench.types.names import backticked
from workbench.types.text import to_text

_COMMIT_MILLIS = 10_000
_VALUES_SHOWN, _CHARACTERS_SHOWN = 8, 60


def system_clock() -> int:
    return time.time_ns() // 1_000_000


class Job:
    """Making one checks the connectors' options, and reads and writes nothing."""

    def __init__(
        self,
        sql: str,
        plan: Node,
        settings: Settings,
        target: Target | None = None,
        clock: Callable[[], int] = system_clock,
    ) -> None:
        plan = optimize(plan)
        self.sql = sql
        self.columns = plan.fields
        self.schema = arrow_schema(self.columns)
        self.updating = plan.updated_by is not None
        self.target = target.table.name if target else None
        self.settings = settings
        self.pipeline = Pipeline(plan, settings.zone)
        self.finished = False
        self._clock = clock
        self._origin = chain(plan)[0]
        self._source_span = self._origin.span if isinstance(self._origin, Scan) else None
        self._sink_span = target.span if target else None
        self._source = self._open_source()
        self._sink = self._open_sink(target, plan) if target else None
        self._chunk = Chunk((), 0, str, progress=0.0)
        self._chunk_start = 0  # the sequence number of its first row
        self._progress_before_chunk = 0.0
        self._read = self._unparsable = self._nulled = self._written = self._committed = 0
        self._input_ended = False
        self._flowing: Iterator[Batch] | None = None
        self._committed_at = self._planned_at = clock()

    @property
    def zone(self) -> tzinfo:
        return self.settings.zone

    @property
    def bounded(self) -> bool:
        return self._source.bounded

    @property
    def progress(self) -> float | None:
        if self.finished:
            return 1.0
        if self._chunk.progress is None or not self.bounded:
            return None
        share = (self._read - self._chunk_start) / max(self._chunk.length, 1)
        return self._progress_before_chunk + share * (self._chunk.progress - self._progress_before_chunk)

    @property
    def destination(self) -> Path | None:
        return self._sink.folder if self._sink else None

    @property
    def committed(self) -> int:
        """How many of an INSERT's rows readers can see."""
        return self._committed if self.destination else self._written

    @property
    def has_found_rows(self) -> bool:
        return self._chunk.length > 0

    @property
    def rows_to_replay(self) -> int | None:
        """About how many rows there are in all, once some are read. None if the source sets its own pace."""
        if self._source.paces_itself or not (self.bounded and self._chunk.progress):
            return None
        return round((self._chunk_start + self._chunk.length) / self._chunk.progress)

    @property
    def accounting(self) -> Accounting:
        filtered, late = self.pipeline.dropped[Reason.FILTERED], self.pipeline.dropped[Reason.LATE]
        waiting = self.pipeline.waiting
        counted = self._read - filtered - late - waiting
        return Accounting(
            self._read + self._unparsable, self._unparsable, filtered, late, waiting, counted, self._nulled
        )

    def read_ahead(self) -> None:
        """From now on, `step` does not wait for the source's I/O."""
        self._source = ReadAhead(self._source)

    def step(self, max_rows: int | None = None) -> list[Batch] | None:
        """Do a bounded piece of work on at most `max_rows` new rows. Gives its output, or None if idle."""
        if self._sink and not self.bounded and self._clock() - self._committed_at >= _COMMIT_MILLIS:
            self._commit(self._sink)
        if self._flowing is None:
            batch = self._next_batch(self.settings.batch_size if max_rows is None else max_rows)
            if batch is None:
                return None
            # As in Flink, CURRENT_TIMESTAMP stands still in batch mode.
            now = self._planned_at if self.settings.batch_mode else self._clock()
            self._flowing = self.pipeline.push(batch, now)
        outputs: list[Batch] = []
        try:
            for output in self._flowing:
                if len(output):
                    self._write(output)
                    outputs.append(output)
                if sum(map(len, outputs)) > self.settings.batch_size:
                    return outputs
        except RowError as error:
            raise self._with_row(error) from None
        self._flowing = None
        if self._input_ended:
            if self._sink:
                self._commit(self._sink)
            self.finished = True
        return outputs

    def stop(self) -> None:
        """End early. Endless input has no other end, so its output is kept; half of a bounded result is not."""
        try:
            if self._sink and not self.bounded:
                self._commit(self._sink)
        finally:
            self.close()

    def close(self) -> None:
        self._source.close()
        if self._sink:
            self._sink.close()

    def steps(self) -> Generator[list[Batch]]:
        """Run on the caller's thread, and give each step's output, even if it is nothing. Closing stops the job."""
        try:
            while not self.finished:
                outputs = self.step()
                if outputs is None:
                    time.sleep(POLL_SECONDS)
                yield outputs or []
        except (GeneratorExit, KeyboardInterrupt):
            self.stop()
            raise
        finally:
            self.close()

    def batches(self) -> Generator[Batch]:
        with closing(self.steps()) as steps:
            for outputs in steps:
                yield from outputs

    def to_arrow(self) -> pa.Table:
        """Run to the end, and give the table that the changes add up to."""
        if not self.updating:
            return pa.Table.from_batches(
                [pa.record_batch(list(b.columns), schema=self.schema) for b in self.batches()], self.schema
            )
        folded = FoldedTable(self.columns)
        for batch in self.batches():
            folded.apply(batch)
        return folded.table()

    def _surroundings(self, folder: Path) -> Surroundings:
        return Surroundings(folder, self.zone, self._clock)

    def _open_source(self) -> Source:
        if isinstance(self._origin, Values):
            return ValuesSource(self._origin, self._surroundings(Path()))
        assert isinstance(self._origin, Scan)
        with located(self._source_span):
            source = open_source(self._origin.table, self._origin.wanted, self._surroundings(self._origin.folder))
            if self.settings.batch_mode and not source.bounded:
                raise WorkbenchError(
                    f"Table {backticked(self._origin.table.name)} never ends, so it cannot be read in batch mode.",
                    fix="Switch to streaming mode, or give the table an end.",
                )
        return source

    def _open_sink(self, target: Target, plan: Node) -> Sink:
        with located(target.span):
            sink = open_sink(target.table, self._surroundings(target.folder))
            if plan.updated_by and not sink.accepts_updates:
                raise WorkbenchError(
                    f"Table {backticked(target.table.name)} only takes new rows, but {plan.updated_by} updates them.",
                    fix="Group by the window_start and window_end of a window, or switch to batch mode.",
                )
        return sink

    def _next_batch(self, max_rows: int) -> Batch | None:
        start = self._read - self._chunk_start
        wanted = self.pipeline.rows_wanted
        if start == self._chunk.length or wanted == 0:
            with located(self._source_span):
                chunk = None if wanted == 0 else self._source.read()
            if chunk is None:
                return self._end_of_input()
            self._unparsable += chunk.unparsable
            self._nulled += chunk.nulled
            if chunk.length == 0:
                return None
            self._progress_before_chunk = self._chunk.progress or 0.0
            self._chunk, self._chunk_start, start = chunk, self._read, 0
        count = min(max_rows, self.settings.batch_size, self._chunk.length - start, wanted or max_rows)
        if count == 0:
            return None
        self._read += count
        columns = [column[start : start + count] for column in self._chunk.columns]
        return Batch.of_inserts(columns, np.arange(self._read - count, self._read))

    def _end_of_input(self) -> Batch:
        self._input_ended = True
        return Batch.without_rows(self._origin.fields, Steps.ending_after(self._read))

    def _write(self, batch: Batch) -> None:
        if self._sink:
            with located(self._sink_span):
                self._sink.write(batch)
            self._written += len(batch)

    def _commit(self, sink: Sink) -> None:
        with located(self._sink_span):
            sink.commit()
        self._committed, self._committed_at = self._written, self._clock()

    def _with_row(self, error: RowError) -> WorkbenchError:
        index = error.sequence - self._chunk_start
        values = []
        for column, array in zip(self._origin.columns[:_VALUES_SHOWN], self._chunk.columns, strict=False):
            text = to_text(array[index : index + 1], column.type, self.zone)[0].as_py()
            values.append(f"{column.name} = {'NULL' if text is None else repr(text[:_CHARACTERS_SHOWN])}")
        row = f" The row has {', '.join(values)}." if values else ""
        return WorkbenchError(f"{self._chunk.locate(index)}: {error.message}{row}", span=error.span, fix=error.fix)

"""The sources that belong to the runtime rather than to a connector."""

import contextvars
import queue
import threading

import pyarrow as pa

from workbench.connectors.base import Chunk, Position, Source, Surroundings
from workbench.formats.cores import IS_AHEAD
from workbench.functions import Context
from workbench.plan.evaluate import Frame
from workbench.plan.nodes import Values

POLL_SECONDS = 0.02
NOTHING_YET = Chunk((), 0, str)


class ValuesSource(Source):
    bounded = True
    paces_itself = rewinds = True

    def __init__(self, values: Values, surroundings: Surroundings) -> None:
        self._values: Values | None = values
        self._surroundings = surroundings

    def read(self) -> Chunk | None:
        values, self._values = self._values, None
        if values is None or not values.rows:
            return None
        frame = Frame({}, Context(self._surroundings.zone, self._surroundings.clock(), 1), lambda: pa.nulls(1))
        columns = (pa.concat_arrays(map(frame.evaluate, column)) for column in zip(*values.rows, strict=True))
        return Chunk(tuple(columns), len(values.rows), lambda index: f"row {index + 1}", progress=1.0, position=dict)

    def resume(self, position: Position) -> None:
        self._values = None

    def close(self) -> None:
        self._values = None


class ReadAhead(Source):
    """Reads another source on a thread of its own, so that slow I/O holds up no other job.

    `patience` is how many seconds a read waits, in case the reader is nearly there.
    """

    def __init__(self, source: Source, patience: float = 0.002) -> None:
        self.bounded, self.paces_itself, self.rewinds = source.bounded, source.paces_itself, source.rewinds
        self._source = source
        self._patience = patience
        self._ready: queue.Queue[Chunk | Exception | None] = queue.Queue(maxsize=2)
        self._closed = threading.Event()
        self._thread: threading.Thread | None = None

    def resume(self, position: Position) -> str | None:
        self._source.checkpointed |= self.checkpointed
        return self._source.resume(position)

    def acknowledge(self, rows: int) -> None:
        self._source.acknowledge(rows)

    def start(self) -> None:
        """The first `read` does this, if nothing has."""
        self._source.checkpointed |= self.checkpointed
        context = contextvars.copy_context()  # which holds the job's limits
        self._thread = threading.Thread(target=context.run, args=[self._fill], name="workbench-reader", daemon=True)
        self._thread.start()

    def read(self) -> Chunk | None:
        self.trouble = self._source.trouble
        if self._thread is None:
            self.start()
        try:
            item = self._ready.get(timeout=self._patience)
        except queue.Empty:
            return NOTHING_YET
        if isinstance(item, Exception):
            raise item
        return item

    def close(self) -> None:
        self._closed.set()
        if self._thread is None:
            self._source.close()
        while not self._ready.empty():  # wakes the reader, should it wait for room
            self._ready.get()
        if self._thread:
            self._thread.join(self._patience)  # a process that ends while a thread is inside Arrow may abort

    def _fill(self) -> None:
        try:
            while not self._closed.is_set():
                chunk = self._source.read()
                if chunk is not None and not (chunk.has_news or chunk.position):
                    self._closed.wait(POLL_SECONDS)
                    continue
                IS_AHEAD.set(not self._ready.empty())
                self._ready.put(chunk)
                if chunk is None:
                    self._closed.wait()  # the source may yet hear what has been committed
        except Exception as error:
            self._ready.put(error)
        finally:
            self._source.close()

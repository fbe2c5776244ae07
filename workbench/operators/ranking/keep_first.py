from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from workbench.operators.base import Host, Operator, Reason, Snapshot, Timer
from workbench.operators.batch import Batch
from workbench.operators.event_time import epoch_millis
from workbench.operators.state.expiry import Expiry
from workbench.operators.state.key_table import KeyTable
from workbench.operators.state.time_buffer import TimeBuffer, fired_batch
from workbench.plan import ranking
from workbench.types.arrays import Ints, Mask


class KeepFirst(Operator):
    """Pass on the first row to arrive for each key. State is the keys seen, unbounded unless a TTL is set."""

    def __init__(self, node: ranking.Deduplicate) -> None:
        self._node = node
        self._seen = KeyTable([key.type for key in node.partition])
        self._expiry = Expiry()

    def process(self, batch: Batch, host: Host) -> Iterator[Batch]:
        yield self._numbered(batch.keep(self._firsts(list(batch.columns), batch.sequence, host)))

    def snapshot(self) -> Snapshot:
        return {"seen": self._seen.snapshot(), "expiry": self._expiry.snapshot()}

    def restore(self, snapshot: Snapshot) -> None:
        self._seen.restore(snapshot["seen"])
        self._expiry.restore(snapshot["expiry"])

    def _firsts(self, columns: list[pa.Array], sequence: Ints, host: Host) -> Mask:
        self._seen.release(self._expiry.take_expired(host))
        groups, slots, new = self._seen.find_or_add([columns[key.index] for key in self._node.partition], len(sequence))
        self._expiry.touch(slots[new], host)
        firsts = np.zeros(len(sequence), np.bool_)
        firsts[groups.first_rows[new]] = True
        host.drop(sequence, firsts, Reason.FILTERED)
        return firsts

    def _numbered(self, batch: Batch) -> Batch:
        if not self._node.numbered:
            return batch
        return batch.with_columns([*batch.columns, pa.array(np.ones(len(batch), np.int64))])


class KeepEarliest(KeepFirst):
    """The same by event time. A row waits until the watermark reaches it, and is late if that has passed it."""

    def __init__(self, node: ranking.Deduplicate) -> None:
        super().__init__(node)
        self._time = node.order[0].column.index
        self._buffer = TimeBuffer([column.type.arrow for column in node.input.columns])

    def process(self, batch: Batch, host: Host) -> Iterator[Batch]:
        times = epoch_millis(batch.columns[self._time])
        punctual = times >= batch.watermarks()
        host.drop(batch.sequence, punctual, Reason.LATE)
        due = self._buffer.exchange(batch.keep(punctual), times[punctual])
        self.waiting = len(self._buffer)
        firsts = due.take(np.flatnonzero(self._firsts(due.columns, due.sequence, host)))
        yield self._numbered(fired_batch(firsts.columns, firsts.steps, batch.steps))

    def next_timer(self) -> Timer | None:
        return self._buffer.next_timer()

    def snapshot(self) -> Snapshot:
        return {**super().snapshot(), "buffer": self._buffer.snapshot()}

    def restore(self, snapshot: Snapshot) -> None:
        super().restore(snapshot)
        self._buffer.restore(snapshot["buffer"])
        self.waiting = len(self._buffer)

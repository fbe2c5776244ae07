from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from workbench.operators.accumulators import Accumulators
from workbench.operators.base import Host, Reason, Snapshot
from workbench.operators.batch import Batch
from workbench.operators.integers import inverse, run_starts
from workbench.operators.over.folding import aggregated
from workbench.operators.over.frames import Runs, range_bound
from workbench.operators.over.lives import Lives
from workbench.operators.over.timed import TimedOver
from workbench.operators.state.keyed_lanes import GREATEST
from workbench.operators.state.partitions import Opened
from workbench.operators.state.time_buffer import Released
from workbench.plan.over import Over
from workbench.plan.pruning import used_columns
from workbench.types.arrays import Ints, Mask, stored


class BoundedOver(TimedOver):
    """A frame that slides. State is the rows that a frame can still hold, marked with their time and their key's life.

    A row is late if its key has given out a row of its time or a later one, or, as in Flink, if it is not after 1970.
    """

    def __init__(self, node: Over) -> None:
        super().__init__(node, Accumulators([call.aggregate for call in node.calls if call.aggregate]), marks=2)
        self._aggregated = used_columns([each.call for each in self.accumulators.each])
        self.reach = -int(self.window.frame.start or 0)

    def admitted(self, batch: Batch, times: Ints, host: Host) -> tuple[Batch, Ints]:
        return batch.with_columns([*batch.columns, pa.array(times), pa.array(np.zeros_like(times))]), times

    def computed(self, due: Released, host: Host) -> tuple[Released, list[pa.Array]]:
        self.history.expire(host)
        opened, order = self.opened(due)
        if self.window.frame.rows:
            self.history.expiry.touch(opened.slots, host)
        ids = opened.ids.take(order)
        times, lives = (stored(column, np.int64).take(order) for column in opened.columns[-2:])
        partitions = Runs(run_starts(ids) | run_starts(lives))
        if self.by_event_time and (late := _late(opened, order, partitions, times, due.steps)).any():
            punctual = ~late[inverse(order)[opened.held :]]
            host.drop(due.sequence, punctual, Reason.LATE)
            due = due.take(np.flatnonzero(punctual))
            order, ids, times = order[~late], ids[~late], times[~late]
            partitions = Runs(run_starts(partitions.ids[~late]))

        stops = np.arange(1, len(order) + 1)
        if self.window.frame.rows:
            starts = np.maximum(stops - 1 - self.reach, partitions.first)
        else:
            starts = range_bound(partitions, times, -self.reach, is_end=False)
            stops = Runs(partitions.starts | run_starts(times)).stop if self.by_event_time else stops
        fresh = np.flatnonzero(order >= opened.held)
        columns = [
            column.take(order) if index in self._aggregated else pa.nulls(len(order))
            for index, column in enumerate(opened.columns)
        ]
        results = aggregated(self.accumulators, columns, partitions, starts[fresh], stops[fresh], host)

        last_of_key = Runs(run_starts(ids)).stop - 1
        self.history.keep(opened, order.compress(np.arange(len(order)) >= starts.take(last_of_key)))
        frames = np.full(len(opened.ids) - opened.held, -1)
        frames[order.take(fresh) - opened.held] = np.arange(len(fresh))
        frames = frames.compress(frames >= 0)
        return due, [result.take(frames) for result in results]


class RangeOver(BoundedOver):
    """A RANGE of time. No TTL applies: a key is forgotten when time has moved well past its rows."""

    def __init__(self, node: Over) -> None:
        super().__init__(node)
        self._lives = Lives([key.type for key in self.window.partition], self.reach)

    def process(self, batch: Batch, host: Host) -> Iterator[Batch]:
        yield from super().process(batch, host)
        if len(batch.steps) or not self.by_event_time:
            keys, count = self._lives.take_ended(batch.steps.after if self.by_event_time else host.now - 1)
            self.history.release(self.history.keys.find_or_add(keys, count)[1])

    def admitted(self, batch: Batch, times: Ints, host: Host) -> tuple[Batch, Ints]:
        levels = batch.watermarks() if self.by_event_time else times - 1
        lives = self._lives.admit([batch.columns[key.index] for key in self.window.partition], times, levels)
        punctual = lives >= 0
        host.drop(batch.sequence, punctual, Reason.LATE)
        return batch.with_columns([*batch.columns, pa.array(times), pa.array(lives)]).keep(punctual), times.compress(
            punctual
        )

    def snapshot(self) -> Snapshot:
        lives, timers = self._lives.snapshot()
        return {**super().snapshot(), "lives": lives, "timers": timers}

    def restore(self, snapshot: Snapshot) -> None:
        super().restore(snapshot)
        self._lives.restore(snapshot["lives"], snapshot["timers"])


def _late(opened: Opened, order: Ints, partitions: Runs, times: Ints, steps: Ints) -> Mask:
    """In `order`, the rows that are not newer than all that earlier steps have given out for their partition."""
    steps = np.concatenate((np.full(opened.held, -1), steps))[order]
    firings = Runs(partitions.starts | run_starts(steps))
    newest = np.where(partitions.starts, 0, np.roll(GREATEST.running(times, partitions.starts), 1))
    return (times <= np.maximum(newest[firings.first], 0)) & (steps >= 0)

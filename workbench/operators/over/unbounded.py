import numpy as np
import pyarrow as pa

from workbench.operators.accumulators import Accumulators
from workbench.operators.aggregation.distinct import DistinctCopies
from workbench.operators.base import Host, Reason, Snapshot, numbers_table
from workbench.operators.batch import Batch
from workbench.operators.integers import inverse, run_starts
from workbench.operators.over.frames import Runs
from workbench.operators.over.timed import TimedOver
from workbench.operators.over.whole import neighbours
from workbench.operators.state.keyed_lanes import TOTAL
from workbench.operators.state.partitions import Opened
from workbench.operators.state.time_buffer import Released
from workbench.plan.over import Over
from workbench.types.arrays import Ints

_ROWS, _LIFE = range(2)


class UnboundedOver(TimedOver):
    """From UNBOUNDED PRECEDING. A row is late if the watermark has reached it.

    State is running totals for each key, and the rows that LAG can still reach. One lane counts the key's rows,
    which is all that Flink's ranks do on a stream. Another tells the key from those that had its slot before.
    """

    def __init__(self, node: Over) -> None:
        accumulators = Accumulators([call.aggregate for call in node.calls if call.aggregate])
        super().__init__(node, accumulators, [TOTAL, TOTAL, *accumulators.lanes])
        self._reach = max((call.constant(1) for call in node.calls if call.name == "LAG"), default=0)
        self._distinct = {
            index: DistinctCopies(each.call.value.type)
            for index, each in enumerate(accumulators.each)
            if each.call.distinct
        }
        self._seen = 0

    def admitted(self, batch: Batch, times: Ints, host: Host) -> tuple[Batch, Ints]:
        if not self.by_event_time:
            return batch, times
        punctual = times > batch.watermarks()
        host.drop(batch.sequence, punctual, Reason.LATE)
        return batch.keep(punctual), times[punctual]

    def computed(self, due: Released, host: Host) -> tuple[Released, list[pa.Array]]:
        self.history.expire(host)
        opened, with_history = self.opened(due)
        self.history.expiry.touch(opened.slots, host)
        groups, totals = opened.groups, self.history.keys.totals
        totals[_LIFE][opened.slots[opened.new]] = self._seen + groups.first_rows[opened.new]

        # From here on rows lie key by key.
        partitions, slots = Runs(groups.starts), opened.slots[groups.ids[groups.order]]
        apart = self.window.frame.rows or not self.by_event_time
        ties = Runs(groups.starts | run_starts(due.times[groups.order]) | apart)
        aggregates = iter(self._aggregates(due, opened, ties, host))
        recent = Runs(run_starts(opened.ids[with_history]))
        results = []
        for call in self.node.calls:
            if call.aggregate:
                results.append(next(aggregates))
            elif call.name == "LAG":
                columns = [column.take(with_history) for column in opened.columns]
                rows = np.flatnonzero(with_history >= opened.held)[ties.stop - 1]
                results.append(neighbours(call, columns, recent, rows, host))
            else:
                results.append(pa.array(totals[_ROWS][slots] + ties.stop - partitions.first))

        np.add.at(totals[_ROWS], slots, 1)
        self._seen += len(due)
        self.history.keep(opened, with_history[recent.stop - np.arange(len(with_history)) <= self._reach])
        back = inverse(groups.order)
        return due, [result.take(back) for result in results]

    def snapshot(self) -> Snapshot:
        tables = {**super().snapshot(), "counters": numbers_table(seen=self._seen)}
        for index, copies in self._distinct.items():
            tables[f"distinct{index}"], tables[f"distinct{index}.expiry"] = copies.snapshot()
        return tables

    def restore(self, snapshot: Snapshot) -> None:
        super().restore(snapshot)
        self._seen = snapshot["counters"]["seen"][0].as_py()
        for index, copies in self._distinct.items():
            copies.restore(snapshot[f"distinct{index}"], snapshot[f"distinct{index}.expiry"])

    def _aggregates(self, due: Released, opened: Opened, ties: Runs, host: Host) -> list[pa.Array]:
        groups, state = opened.groups, self.history.keys.totals
        ordinals = np.arange(self._seen, self._seen + len(due))
        lifted = []
        for index, (values, taken) in enumerate(
            self.accumulators.inputs(Batch.of_inserts(due.columns, ordinals), host)
        ):
            weights = taken.astype(np.int64)
            if index in self._distinct:
                owners = state[_LIFE][opened.slots][groups.ids]
                weights = self._distinct[index].first_and_last(owners, values, weights, host)
            lifted += self.accumulators.each[index].lift(values, weights, ordinals)
        totals = []
        for lane, values, carried in zip(self.accumulators.lanes, lifted, state[_LIFE + 1 :], strict=True):
            running = lane.running(values[groups.order], groups.starts, carried[opened.slots])
            carried[opened.slots] = running[groups.last_places]
            totals.append(running[ties.stop - 1])
        return self.accumulators.finish(totals)

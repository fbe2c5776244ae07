"""Window aggregates.

A row counts in a run of windows, from the first that is still open when it arrives to the last that holds its time.
A *cell* aggregates the rows that share a key and such a run. For punctual rows that is a key and a slice, so each
row is aggregated once, and a late row merely lands in a cell whose run starts later. Since a cell says which windows
it belongs to, a whole batch can be aggregated before any of the windows that its watermark steps close are fired.

Sessions come here with their bounds found. Each is a window whose start is one more key.
"""

from collections.abc import Iterator
from dataclasses import replace
from datetime import tzinfo

import numpy as np
import pyarrow as pa

from workbench.operators.accumulators import Accumulators
from workbench.operators.base import Host, Operator, Reason, Snapshot, Timer, numbers_table, operator_for
from workbench.operators.batch import NO_WATERMARK, Batch, Steps
from workbench.operators.event_time import WallClock, epoch_millis, window_columns
from workbench.operators.integers import count_below, run_starts, stable_order
from workbench.operators.state.groups import Groups, with_text_encoded
from workbench.operators.state.keyed_lanes import LEAST, TOTAL, KeyedLanes
from workbench.operators.state.time_index import TimeIndex
from workbench.operators.windows.distinct import DistinctValues
from workbench.operators.windows.placement import Placement
from workbench.operators.windows.processing_time import OnProcessingTime
from workbench.plan import grouping
from workbench.plan.windows import WindowKind, Windows
from workbench.types.arrays import Ints, Values, valid_mask
from workbench.types.datatype import BIGINT

_MERGES_AT_ONCE = 1 << 18
_FIRST, _LAST = -2, -1  # a cell's run of window ends follows its key
_WAITING, _ROWS, _ORDINAL = range(3)
_OWN_LANES = (TOTAL, TOTAL, LEAST)  # before the aggregates'
_ANY_END = Windows(WindowKind.TUMBLE, 1, 1)


class WindowAggregate(Operator):
    """Give each group of a window once, when the watermark reaches the window's last millisecond.

    Output is append-only. A row or a retraction is dropped when all its windows have fired. A cell is freed when its
    last window fires. Windows come out in order of their ends, and a window's groups in order of their first rows.
    """

    def __init__(self, node: grouping.WindowAggregate, zone: tzinfo) -> None:
        self._node = node
        self._windows = _ANY_END if node.start else node.windowing.windows
        self._keys = (*node.keys, node.start) if node.start else node.keys
        self._clock = WallClock.of(node.windowing.time_type, zone)
        self._retracts = node.input.updated_by is not None
        self._cumulates = self._windows.kind is WindowKind.CUMULATE and not (node.assigned or self._retracts)
        self._newest_first = self._windows.kind is WindowKind.HOP and not node.legacy
        self._accumulators = Accumulators(node.aggregates, retracting=self._retracts)
        key_types = [key.type for key in self._keys]
        self._cells = KeyedLanes([*key_types, BIGINT, BIGINT], [*_OWN_LANES, *self._accumulators.lanes])
        self._distinct = {
            index: DistinctValues(key_types, call.value.type, self._windows, retracts=self._retracts)
            for index, call in enumerate(node.aggregates)
            if call.distinct
        }
        self._unfired = TimeIndex()  # cells by their first end
        self._firing = np.empty(0, np.int64)  # cells that are in a fired window and in an open one
        self._closed = NO_WATERMARK
        self._seen = 0

    def process(self, batch: Batch, host: Host) -> Iterator[Batch]:
        placement = self._place(batch)
        # Only batch mode has rows without a time, and only a legacy HOP has gaps between its windows.
        placed = valid_mask(batch.columns[self._node.time.index]) & (placement.slice_ends <= placement.last_ends)
        if not placed.all():
            host.drop(batch.sequence, placed, Reason.FILTERED)
            batch = batch.keep(placed)
            placement = self._place(batch)
        counted = placement.counted
        host.drop(batch.sequence, counted, Reason.LATE)
        if counted.any():
            self._add(batch.keep(counted), placement.keep(counted), host)
        yield from self._fire(batch.steps, placement.closed_ends)

    @property
    def state_size(self) -> int:
        return len(self._cells) + sum(map(len, self._distinct.values()))

    def next_timer(self) -> Timer | None:
        end = self._next_end()
        return None if end is None else self._clock.timer(end)

    def peek(self, host: Host) -> Iterator[Batch]:
        twin = WindowAggregate(self._node, host.zone)
        twin.restore(self.snapshot())
        ending = Steps.ending_after(self._seen)
        return (replace(batch, steps=Steps()) for batch in twin._fire(ending, ending.levels))

    def snapshot(self) -> Snapshot:
        counters = numbers_table(closed=self._closed, seen=self._seen, waiting=self.waiting)
        tables = {"counters": counters, "cells": self._cells.snapshot()}
        for index, values in self._distinct.items():
            tables[f"runs{index}"], tables[f"covered{index}"] = values.snapshot()
        return tables

    def restore(self, snapshot: Snapshot) -> None:
        self._closed, self._seen, self.waiting = snapshot["counters"].to_pylist()[0].values()
        cells = self._cells.restore(snapshot["cells"])
        firsts = self._cells.table.plain(_FIRST, cells)
        self._firing = cells[firsts <= self._closed]
        self._unfired.add(firsts[firsts > self._closed], cells[firsts > self._closed])
        for index, values in self._distinct.items():
            values.restore(snapshot[f"runs{index}"], snapshot[f"covered{index}"])

    def _place(self, batch: Batch) -> Placement:
        times = epoch_millis(batch.columns[self._node.time.index])
        if self._node.assigned:
            return Placement.of_ends(times, times, batch.steps, self._windows, self._clock)
        return Placement.of_times(times, batch.steps, self._windows, self._clock)

    def _add(self, batch: Batch, placement: Placement, host: Host) -> None:
        firsts, lasts = placement.first_open_ends, placement.last_ends
        keys = with_text_encoded(host.evaluate(self._keys, batch))
        ordinals = np.arange(self._seen, self._seen + len(batch))
        self._seen += len(batch)
        originals = run_starts(batch.sequence).astype(np.int64)  # of a row's copies, only the first waits
        self.waiting += int(originals.sum())
        lifted = [originals, signs := batch.weights, ordinals]
        for index, (values, taken) in enumerate(self._accumulators.inputs(batch, host)):
            weights = signs * taken
            if index in self._distinct:
                self._distinct[index].add(keys, values, firsts, lasts, ordinals, weights)
                weights = np.zeros_like(weights)
            lifted += self._accumulators.each[index].lift(values, weights, ordinals)
        if self._cumulates:  # Flink merges late rows ahead of their window's own, so their cell is put 1 ms earlier
            firsts = firsts - (firsts > placement.slice_ends)
        self._add_to_cells(keys, firsts, lasts, lifted)

    def _add_to_cells(self, keys: list[pa.Array], firsts: Ints, lasts: Ints, lifted: list[Values]) -> None:
        cells, new = self._cells.add([*keys, pa.array(firsts), pa.array(lasts)], lifted)
        self._unfired.add(self._cells.table.plain(_FIRST, cells[new]), cells[new])

    def _admit_distinct_values(self, closed: int) -> None:
        for index, distinct in self._distinct.items():
            if (due := distinct.take_due(closed)) is not None:
                own, lifted = (
                    [lane.empty(len(due.values)) for lane in lanes] for lanes in (_OWN_LANES, self._accumulators.lanes)
                )
                lifted[self._accumulators.spans[index]] = self._accumulators.each[index].lift(
                    due.values, np.ones_like(due.ordinals), due.ordinals
                )
                self._add_to_cells(due.keys, due.firsts, due.lasts, own + lifted)

    def _next_end(self) -> int | None:
        first = self._closed + self._windows.step if len(self._firing) else self._unfired.earliest()
        return None if first is None else int(self._windows.slice_end(np.array([first - 1]))[0])

    def _fire(self, steps: Steps, closed_ends: Ints) -> Iterator[Batch]:
        target, step_ends = int(closed_ends[-1]), closed_ends[1:]
        self._admit_distinct_values(target)
        sent = 0
        while (start := self._next_end()) is not None and start <= target:
            columns, ends = self._fire_from(start, target)
            passed = int(np.searchsorted(step_ends, self._closed, "right"))
            own_steps = steps.part(sent, passed, np.searchsorted(ends, step_ends[sent:passed], "right"))
            yield Batch.of_inserts(columns, steps.causes[count_below(step_ends, ends)], own_steps)
            sent = passed
        self._closed = max(self._closed, target)
        if sent < len(steps):
            rest = steps.part(sent, len(steps), np.zeros(len(steps) - sent, np.int64))
            yield Batch.without_rows(self._node.fields, rest)

    def _fire_from(self, start: int, target: int) -> tuple[list[pa.Array], Ints]:
        """Fire the windows that end from `start` on, up to `target` or as far as is reasonable at once."""
        cells = np.concatenate((self._firing, self._unfired.take_due(target)))
        firsts, lasts = self._cells.table.plain(_FIRST, cells), self._cells.table.plain(_LAST, cells)
        stop = self._reasonable_stop(np.maximum(firsts, start), lasts, start, target)
        self._unfired.add(firsts[firsts > stop], cells[firsts > stop])
        # A fixed order of merging keeps float sums the same at any batch size. Flink's shows in LISTAGG.
        due = np.flatnonzero(firsts <= stop)
        due = due[stable_order(-lasts[due] if self._newest_first else lasts[due], firsts[due])]
        cells, firsts, lasts = cells[due], self._windows.slice_end(firsts[due] - 1), lasts[due]
        self.waiting -= int(self._cells.totals[_WAITING][cells[firsts >= start]].sum())
        self._closed = stop

        keys = self._cells.table.keys(cells)[:_FIRST]
        merge = self._cumulate if self._cumulates else self._overlap
        owners, ends, totals = merge(cells, keys, np.maximum(firsts, start), lasts)
        order = np.flatnonzero(totals[_ROWS] > 0)
        order = order[stable_order(ends[order], totals[_ORDINAL][order])]
        keys, ends = [key.take(owners[order]) for key in keys], ends[order]
        results = self._accumulators.finish([values[order] for values in totals[len(_OWN_LANES) :]])
        starts = epoch_millis(keys.pop()) if self._node.start else self._windows.start(ends)
        return [*keys, *results, *window_columns(self._node.windowing, self._clock, starts, ends)], ends

    def _reasonable_stop(self, firsts: Ints, lasts: Ints, start: int, target: int) -> int:
        step = self._windows.step
        steps = (min(target, int(lasts.max())) - start) // step
        while steps:
            merges = np.maximum((np.minimum(lasts, start + steps * step) - firsts) // step + 1, 0).sum()
            if merges <= max(_MERGES_AT_ONCE, len(firsts)):
                break
            steps //= 2
        return start + steps * step

    def _overlap(self, cells: Ints, keys: list[pa.Array], firsts: Ints, lasts: Ints) -> tuple[Ints, Ints, list[Values]]:
        """Merge each cell into each of its closed windows. Gives for each result a cell's index, an end, the totals."""
        owners, ends = self._windows.between(firsts, np.minimum(lasts, self._closed))
        results = Groups.of([Groups.of(keys, len(cells)).ids[owners], ends], len(ends))
        lanes = zip(self._cells.lanes, [totals.take(owners) for totals in self._cells.at(cells)], strict=True)
        totals = [lane.fold(results.count, results.ids, values) for lane, values in lanes]
        self._firing = cells[lasts > self._closed]
        self._cells.release(cells[lasts <= self._closed])
        return owners[results.first_rows], ends[results.first_rows], totals

    def _cumulate(
        self, cells: Ints, keys: list[pa.Array], firsts: Ints, lasts: Ints
    ) -> tuple[Ints, Ints, list[Values]]:
        """Like `_overlap`, but each window builds on the one before, and one cell carries the total to the next."""
        series = Groups.of([*keys, lasts], len(cells))
        leaders = series.first_rows
        members, ends = self._windows.between(firsts[leaders], np.minimum(lasts[leaders], self._closed))
        starts = run_starts(members)
        places = np.flatnonzero(starts)[series.ids] + (firsts - firsts[leaders][series.ids]) // self._windows.step
        lanes = zip(self._cells.lanes, self._cells.at(cells), strict=True)
        totals = [lane.running(lane.fold(len(ends), places, values), starts) for lane, values in lanes]
        owners = leaders[members]

        self._cells.release(cells)
        going_on = np.flatnonzero((ends == self._closed) & (lasts[owners] > self._closed))
        run = [pa.array(np.full(len(going_on), self._closed)), pa.array(lasts[owners[going_on]])]
        carried_keys = [key.take(owners[going_on]) for key in keys]
        self._firing, _ = self._cells.add([*carried_keys, *run], [values[going_on] for values in totals])
        return owners, ends, totals


@operator_for.register
def _(node: grouping.WindowAggregate, zone: tzinfo) -> Operator:
    operator = WindowAggregate(node, zone)
    if node.windowing.processing_time:
        return OnProcessingTime(operator, node, None if node.assigned else node.time)
    return operator

"""MATCH_RECOGNIZE: puts each partition's rows in order, and feeds them to its matcher."""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import tzinfo
from itertools import repeat
from typing import Any

import numpy as np
import pyarrow as pa

from workbench.errors import WorkbenchError
from workbench.operators.base import (
    Clock,
    Host,
    Operator,
    Reason,
    RowError,
    Snapshot,
    Timer,
    numbers_table,
    operator_for,
)
from workbench.operators.batch import END_OF_INPUT, Batch
from workbench.operators.event_time import epoch_millis
from workbench.operators.patterns.conditions import Conditions
from workbench.operators.patterns.matcher import Found, Matcher, Row
from workbench.operators.patterns.measures import columns_of, measured
from workbench.operators.sorting import comparables
from workbench.operators.state.tuples import to_tuples
from workbench.plan.expressions import ColumnRef
from workbench.plan.patterns import Match
from workbench.types.arrays import valid_mask

Key = tuple[Any, ...]
Due = tuple[int, int]  # a time, and the ordinal of the row that it is for
_PENDING, _HELD = -1, -1


@dataclass
class _Partition:
    matcher: Matcher
    pending: list[tuple[int, Key, int, Row]] = field(default_factory=list)  # a heap by time, order and ordinal


class Recognize(Operator):
    """Input and output are append-only. In event time, a row at or behind the watermark is dropped.

    State is the rows that wait for the watermark, and those of matches under way, which WITHIN bounds.
    """

    def __init__(self, node: Match, zone: tzinfo) -> None:
        self._node, self._zone = node, zone
        self._conditions = Conditions(node, Host(zone))
        self._partitions: dict[Key, _Partition] = {}
        self._timers: list[tuple[int, int, Key]] = []  # a heap; some are for attempts that have ended since
        self._seen = self._latest = 0

    def process(self, batch: Batch, host: Host) -> Iterator[Batch]:
        found: list[Found] = []
        sequence: list[int] = []
        if self._node.event_time is None:
            found += self._advance(host.now)
            origins = [-1] * len(found)
            for place, (key, row) in enumerate(self._rows(batch, [host.now] * len(batch), host)):
                found += self._feed(key, [row])
                self._drop_if_idle(key)
                origins += [place] * (len(found) - len(origins))
            sequence = np.append(batch.sequence, self._latest)[origins].tolist()
            steps = batch.steps.rearranged(np.array(origins, np.int64))
        else:
            self._buffer(batch, self._node.event_time, host)
            positions = []
            for watermark, cause in zip(batch.steps.values.tolist(), batch.steps.causes.tolist(), strict=True):
                if self._timers and self._timers[0][0] <= watermark:
                    found += self._advance(watermark)
                    sequence += [cause] * (len(found) - len(sequence))
                positions.append(len(found))
            steps = replace(batch.steps, positions=np.array(positions, np.int64))
        self._latest = int(max([self._latest, *batch.sequence[-1:], *batch.steps.causes[-1:]]))
        if found:
            causes = np.array(sequence, np.int64)
            yield Batch.of_inserts(measured(self._node, found, causes, host), causes, steps)
        else:
            yield Batch.without_rows(self._node.fields, steps)

    def next_timer(self) -> Timer | None:
        if not (self._timers and self._node.streaming):
            return None
        return Timer(Clock.EVENT if self._node.event_time else Clock.PROCESSING, self._timers[0][0])

    def snapshot(self) -> Snapshot:
        placed: list[tuple[int, Row]] = []
        matches: list[tuple[int, int, Sequence[int]]] = []
        for partition in self._partitions.values():
            matcher = partition.matcher
            placed += [*matcher.rows.items(), *((_PENDING, row) for *_, row in partition.pending)]
            for turn, edges in (*matcher.attempts, *((_HELD, edges) for edges in matcher.held)):
                matches.append((matcher.rows[edges[0]].ordinal, turn, edges))
        rows = [row for _, row in placed]
        return {
            "counters": numbers_table(seen=self._seen, latest=self._latest, waiting=self.waiting),
            "rows": pa.table({str(index): column for index, column in enumerate(columns_of(rows, self._node))}),
            "places": pa.table({"place": pa.array([(p, row.time, row.ordinal) for p, row in placed], _PLACE)}),
            "matches": pa.table({"match": pa.array(matches, _MATCH)}),
        }

    def restore(self, snapshot: Snapshot) -> None:
        places = [tuple(place.values()) for place in snapshot["places"]["place"].to_pylist()]
        columns = [column.combine_chunks() for column in snapshot["rows"].columns]
        batch = Batch.of_inserts(columns, np.zeros(len(places), np.int64))
        keys = {}
        rows = self._rows(batch, [time for _, time, _ in places], Host(self._zone))
        ranks = comparables(batch.columns, self._node.order, len(batch))
        for (position, _, ordinal), (key, row), rank in zip(places, rows, ranks, strict=True):
            row.ordinal, keys[ordinal] = ordinal, key
            if position == _PENDING:
                self._hold(key, row, rank)
            else:
                self._partition(key).matcher.rows[position] = row
                self._set_deadline(key, row)
        for match in snapshot["matches"]["match"].to_pylist():
            matcher, edges = self._partitions[keys[match["first"]]].matcher, tuple(match["edges"])
            if match["turn"] == _HELD:
                matcher.held.append(edges)
            else:
                matcher.attempts.append((match["turn"], edges))
        self._seen, self._latest, self.waiting = snapshot["counters"].to_pylist()[0].values()

    def _buffer(self, batch: Batch, time: ColumnRef, host: Host) -> None:
        if batch.columns[time.index].null_count:  # only in batch mode
            error = WorkbenchError("MATCH_RECOGNIZE got a row whose time is NULL.", fix="Filter such rows out first.")
            raise RowError(error, int(batch.sequence[valid_mask(batch.columns[time.index]).argmin()]))
        times = epoch_millis(batch.columns[time.index])
        punctual = times > batch.watermarks()
        host.drop(batch.sequence, punctual, Reason.LATE)
        batch, times = batch.keep(punctual), times[punctual]
        self.waiting += len(batch)
        ranks = comparables(batch.columns, self._node.order, len(batch))
        for (key, row), rank in zip(self._rows(batch, times.tolist(), host), ranks, strict=True):
            self._hold(key, row, rank)

    def _rows(self, batch: Batch, times: list[int], host: Host) -> list[tuple[Key, Row]]:
        keys = to_tuples(host.evaluate(self._node.keys, batch), [key.type for key in self._node.keys], len(batch))
        values = zip(*(column.to_pylist() for column in batch.columns), strict=True) if batch.columns else repeat(())
        known = self._conditions.known(batch, host)
        ordinals = range(self._seen, self._seen + len(batch))
        self._seen += len(batch)
        return list(zip(keys, map(Row, times, ordinals, values, known), strict=True))

    def _partition(self, key: Key) -> _Partition:
        if key not in self._partitions:
            self._partitions[key] = _Partition(Matcher(self._node, self._conditions.each))
        return self._partitions[key]

    def _hold(self, key: Key, row: Row, rank: Key) -> None:
        heapq.heappush(self._partition(key).pending, (row.time, rank, row.ordinal, row))
        heapq.heappush(self._timers, (row.time, row.ordinal, key))

    def _set_deadline(self, key: Key, first: Row) -> None:
        if self._node.within:
            heapq.heappush(self._timers, (first.time + self._node.within, first.ordinal, key))

    def _advance(self, time: int) -> list[Found]:
        """As in Flink, a partition that is due catches up wholly before the next has its turn."""
        keys = set()
        while self._timers and self._timers[0][0] <= time:
            if (key := heapq.heappop(self._timers)[2]) in self._partitions:
                keys.add(key)
        found = []
        for key in sorted(keys, key=self._due):
            partition, rows = self._partitions[key], []
            while partition.pending and partition.pending[0][0] <= time:
                rows.append(heapq.heappop(partition.pending)[-1])
            self.waiting -= len(rows)
            found += self._feed(key, rows)
            found += partition.matcher.expire(time)
            self._drop_if_idle(key)
        return found

    def _due(self, key: Key) -> Due:
        partition = self._partitions[key]
        dues = [(time, ordinal) for time, _, ordinal, _ in partition.pending[:1]]
        if self._node.within and (first := partition.matcher.oldest):
            dues.append((first.time + self._node.within, first.ordinal))
        return min(dues, default=(END_OF_INPUT, 0))

    def _feed(self, key: Key, rows: list[Row]) -> list[Found]:
        matcher, found = self._partition(key).matcher, []
        for row in rows:
            found += matcher.expire(row.time)
            found += matcher.feed(row)
            if matcher.attempts and matcher.rows[matcher.attempts[-1][1][0]] is row:
                self._set_deadline(key, row)
        return found

    def _drop_if_idle(self, key: Key) -> None:
        if not (self._partitions[key].pending or self._partitions[key].matcher.attempts):
            del self._partitions[key]


_PLACE = pa.struct([("position", pa.int64()), ("time", pa.int64()), ("ordinal", pa.int64())])
_MATCH = pa.struct([("first", pa.int64()), ("turn", pa.int64()), ("edges", pa.list_(pa.int64()))])


@operator_for.register
def _(node: Match, zone: tzinfo) -> Operator:
    return Recognize(node, zone)

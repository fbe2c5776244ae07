"""The rows that a session window drops at any delay, from one run without a delay.

A row's fate depends on the rows near it, but only on those of its *cluster*: the session that it would be in if none
ever closed. So only the clusters in which some row comes after its own gap has passed are played again.
"""

from datetime import tzinfo
from functools import cached_property

import numpy as np
import pyarrow as pa

from workbench.operators.batch import NO_WATERMARK, Batch
from workbench.operators.event_time import WallClock, epoch_millis
from workbench.operators.integers import run_starts, stable_order
from workbench.operators.state.key_table import KeyTable
from workbench.operators.windows.session_tracker import LATE, SessionTracker
from workbench.plan.grouping import AssignSessions
from workbench.runtime.pipeline import Stage
from workbench.types.arrays import Ints
from workbench.types.datatype import BIGINT

_ROWS_AT_ONCE = 1 << 15


class LateSessions:
    def __init__(self, stage: Stage, node: AssignSessions, zone: tzinfo) -> None:
        self._node, self._host = node, stage.host
        self._gap, self._clock = node.windowing.windows.size, WallClock.of(node.windowing.time_type, zone)
        self._keys = KeyTable([key.type for key in node.partition])
        self._heard = [np.empty((3, 0), np.int64)]
        stage.inputs[0].listeners.append(self._hear)

    def dropped(self, delay: int) -> int:
        clusters, times, watermarks = self._doubtful(self._doubtful_without_delay, delay)
        closed, tracker, dropped = self._closed(watermarks, delay), SessionTracker([BIGINT], self._gap), 0
        for rows in (slice(start, start + _ROWS_AT_ONCE) for start in range(0, len(times), _ROWS_AT_ONCE)):
            progress = tracker.advance([pa.array(clusters[rows])], times[rows], closed[rows], int(closed[rows][-1]))
            dropped += int(np.count_nonzero(progress.members == LATE))
        return dropped

    def _hear(self, batch: Batch) -> None:
        if len(batch):
            groups, slots, _ = self._keys.find_or_add(self._host.evaluate(self._node.partition, batch), len(batch))
            times = self._clock.show(epoch_millis(batch.columns[self._node.time.index]))
            self._heard.append(np.stack((slots[groups.ids], times, batch.watermarks())))

    @cached_property
    def _doubtful_without_delay(self) -> Ints:
        rows, self._heard = np.hstack(self._heard), []
        order = stable_order(rows[0], rows[1])
        keys, times = rows[0][order], rows[1][order]
        rows[0][order] = np.cumsum(run_starts(keys) | (np.diff(times, prepend=times[:1]) > self._gap))
        return self._doubtful(rows, 0)

    def _doubtful(self, rows: Ints, delay: int) -> Ints:
        """`rows` are a cluster, a time and a watermark for each row, in order of arrival."""
        clusters, times, watermarks = rows
        return rows[:, np.isin(clusters, clusters[times + self._gap <= self._closed(watermarks, delay)])]

    def _closed(self, watermarks: Ints, delay: int) -> Ints:
        """As in Flink, a watermark that is not after 1970 counts for nothing."""
        return self._clock.closed(np.where(watermarks > delay, watermarks - delay, NO_WATERMARK))

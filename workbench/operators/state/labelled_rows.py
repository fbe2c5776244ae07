"""Rows that wait under a whole number, such as a session's id or a time, until that number is asked for."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from workbench.operators.integers import ascends, stable_order
from workbench.operators.state.row_log import runs_to_merge
from workbench.types.arrays import Ints, Mask, ranges

Taken = tuple[Ints, list[pa.Array]]
"""Labels and columns. Rows with the same label are in the order in which they were added."""


@dataclass
class _Run:
    """Rows in order of their labels. Those before `front` are gone, and `held` says which others are left."""

    labels: Ints
    columns: list[pa.Array]
    held: Mask
    count: int
    front: int = 0

    @staticmethod
    def of(labels: Ints, columns: Sequence[pa.Array]) -> "_Run":
        if not ascends(labels):
            order = stable_order(labels)
            labels, columns = labels.take(order), [each.take(order) for each in columns]
        return _Run(labels, list(columns), np.ones(len(labels), np.bool_), len(labels))

    def look(self, places: Ints) -> Taken:
        return self.labels[places], [column.take(places) for column in self.columns]

    def everything(self) -> Taken:
        return (self.labels, self.columns) if self.count == len(self.labels) else self.look(np.flatnonzero(self.held))

    def remove(self, places: Ints) -> Taken:
        places = places.compress(self.held.take(places))
        self.held[places] = False
        self.count -= len(places)
        self.front += int(self.held[self.front :].argmax())
        return self.look(places)


class LabelledRows:
    """The rows lie in sorted runs, oldest first, which merge as they grow many and are packed when mostly empty.

    So a call costs in proportion to the rows that it adds or takes, and not to those that wait.
    """

    def __init__(self, types: Sequence[pa.DataType]) -> None:
        self._nothing: Taken = np.empty(0, np.int64), [pa.nulls(0, each) for each in types]
        self._runs: list[_Run] = []

    def __len__(self) -> int:
        return sum(run.count for run in self._runs)

    def add(self, labels: Ints, columns: Sequence[pa.Array]) -> None:
        if not len(labels):
            return
        self._runs.append(_Run.of(labels, columns))
        while count := runs_to_merge([run.count for run in self._runs]):
            self._runs[-count:] = [_Run.of(*self._joined([run.everything() for run in self._runs[-count:]]))]

    def earliest(self) -> int | None:
        return min((int(run.labels[run.front]) for run in self._runs), default=None)

    def take(self, labels: Ints) -> Taken:
        """Remove and return the rows under these labels, each of which is named once."""
        places = []
        for run in self._runs:
            firsts = np.searchsorted(run.labels, labels)
            owners, offsets = ranges(np.searchsorted(run.labels, labels, "right") - firsts)
            places.append(firsts[owners] + offsets)
        return self._remove(places)

    def take_due(self, limit: int) -> Taken:
        """Remove and return the rows whose label is not above `limit`."""
        return self._remove([np.arange(run.front, np.searchsorted(run.labels, limit, "right")) for run in self._runs])

    def snapshot(self) -> pa.Table:
        return as_table(*self._joined([run.everything() for run in self._runs]))

    def restore(self, table: pa.Table) -> None:
        self.add(*from_table(table))

    def _remove(self, places: Sequence[Ints]) -> Taken:
        taken = self._joined([run.remove(own) for run, own in zip(self._runs, places, strict=True) if len(own)])
        self._runs = [
            run if 4 * run.count > len(run.labels) else _Run.of(*run.everything()) for run in self._runs if run.count
        ]
        return taken

    def _joined(self, parts: Sequence[Taken]) -> Taken:
        if len(parts) <= 1:
            return parts[0] if parts else self._nothing
        labels, columns = zip(*parts, strict=True)
        return np.concatenate(labels), [pa.concat_arrays(pieces) for pieces in zip(*columns, strict=True)]


def as_table(labels: Ints, columns: Sequence[pa.Array]) -> pa.Table:
    return pa.table({"label": labels} | {f"column{index}": column for index, column in enumerate(columns)})


def from_table(table: pa.Table) -> Taken:
    return table["label"].to_numpy(), [column.combine_chunks() for column in table.columns[1:]]

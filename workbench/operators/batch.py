"""What flows between operators: columns of changes, with the watermark's steps between their rows."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import numpy.typing as npt
import pyarrow as pa

from workbench.types.arrays import Ints, Mask
from workbench.types.datatype import Field
from workbench.types.row import RowKind as RowKind

# Far outside any timestamp, yet safe to add a window size to.
NO_WATERMARK = -(2**61)
END_OF_INPUT = 2**61


def _no_ints() -> Ints:
    return np.empty(0, np.int64)


@dataclass(frozen=True)
class Steps:
    """How the watermark rises from `before`, in epoch milliseconds.

    Step i comes after `positions[i]` rows of its batch, and source row `causes[i]` brought it about.
    """

    before: int = NO_WATERMARK
    positions: Ints = field(default_factory=_no_ints)
    values: Ints = field(default_factory=_no_ints)
    causes: Ints = field(default_factory=_no_ints)

    @staticmethod
    def ending_after(rows_read: int) -> Steps:
        """The end of the input, as the only step of a batch without rows."""
        return Steps(NO_WATERMARK, np.array([0]), np.array([END_OF_INPUT]), np.array([rows_read]))

    def __len__(self) -> int:
        return len(self.values)

    @property
    def after(self) -> int:
        return int(self.values[-1]) if len(self) else self.before

    @property
    def ends_input(self) -> bool:
        return len(self) > 0 and self.after == END_OF_INPUT

    @property
    def levels(self) -> Ints:
        """`before`, then each step's value."""
        return np.concatenate(([self.before], self.values))

    def passed_by(self, rows: int) -> Ints:
        """For each row, how many steps precede it: its index into `levels`."""
        return self.spread(np.arange(len(self) + 1), rows)

    def spread(self, values: Ints, rows: int) -> Ints:
        """Of a value for each of `levels`, the one that holds at each row."""
        edges = np.concatenate(([0], self.positions, [rows]))
        return np.repeat(values, edges[1:] - edges[:-1])

    def part(self, start: int, stop: int, positions: Ints) -> Steps:
        """Steps `start` to `stop`, at new positions."""
        before = int(self.values[start - 1]) if start else self.before
        return Steps(before, positions, self.values[start:stop], self.causes[start:stop])

    def rearranged(self, origins: Ints) -> Steps:
        """The same steps among new rows, where row i stands for old row `origins[i]`, in ascending order."""
        return replace(self, positions=np.searchsorted(origins, self.positions))


@dataclass(frozen=True)
class Batch:
    """`sequence` numbers the source row, from 0, that each row stems from or was set off by. It never falls."""

    columns: tuple[pa.Array, ...]
    kinds: npt.NDArray[np.int8]
    sequence: Ints
    steps: Steps = field(default_factory=Steps)

    @staticmethod
    def of_inserts(columns: Sequence[pa.Array], sequence: Ints, steps: Steps | None = None) -> Batch:
        return Batch(tuple(columns), np.zeros(len(sequence), np.int8), sequence, Steps() if steps is None else steps)

    @staticmethod
    def without_rows(fields: Sequence[Field], steps: Steps) -> Batch:
        return Batch.of_inserts([pa.nulls(0, each.type.arrow) for each in fields], _no_ints(), steps)

    def __len__(self) -> int:
        return len(self.sequence)

    @property
    def weights(self) -> Ints:
        """1 for a row that is added, -1 for one that is retracted."""
        return (1 - 2 * (self.kinds & 1)).astype(np.int64)

    def watermarks(self) -> Ints:
        """The one that each row meets."""
        return self.steps.spread(self.steps.levels, len(self))

    def kind_names(self) -> pa.Array:
        """+I, -U, +U or -D for each row."""
        return pa.array(map(str, RowKind)).take(self.kinds)

    def with_columns(self, columns: Sequence[pa.Array]) -> Batch:
        return replace(self, columns=tuple(columns))

    def take(self, rows: Ints) -> Batch:
        """The given rows, in ascending order and repeated at will, with every watermark step kept in its place."""
        columns = tuple(column.take(rows) for column in self.columns)
        return Batch(columns, self.kinds[rows], self.sequence[rows], self.steps.rearranged(rows))

    def keep(self, wanted: Mask) -> Batch:
        return self if wanted.all() else self.take(np.flatnonzero(wanted))

    def slice(self, start: int, stop: int) -> Batch:
        """A run of rows with the steps that follow them. The first run also has the steps before any row."""
        first = int(np.searchsorted(self.steps.positions, start, "right")) if start else 0
        last = int(np.searchsorted(self.steps.positions, stop, "right"))
        steps = self.steps.part(first, last, self.steps.positions[first:last] - start)
        columns = tuple(column[start:stop] for column in self.columns)
        return Batch(columns, self.kinds[start:stop], self.sequence[start:stop], steps)


def closing_batch(columns: Sequence[pa.Array], length: int, steps: Steps) -> Batch:
    """Rows that the end of the input sets off, followed by that last one of `steps`."""
    last = steps.part(len(steps) - 1, len(steps), np.array([length]))
    return Batch.of_inserts(columns, np.full(length, last.causes[0]), last)


def concatenated(batches: Sequence[Batch]) -> Batch:
    """One or more batches of an edge, as one."""
    busy = [batch for batch in batches if len(batch) or len(batch.steps)] or batches[:1]
    if len(busy) == 1:
        return busy[0]
    starts = np.cumsum([0, *map(len, busy[:-1])])
    steps = Steps(
        batches[0].steps.before,
        np.concatenate([batch.steps.positions + start for batch, start in zip(busy, starts, strict=True)]),
        np.concatenate([batch.steps.values for batch in busy]),
        np.concatenate([batch.steps.causes for batch in busy]),
    )
    columns = tuple(pa.concat_arrays(column) for column in zip(*(batch.columns for batch in busy), strict=True))
    kinds, sequence = np.concatenate([each.kinds for each in busy]), np.concatenate([each.sequence for each in busy])
    return Batch(columns, kinds, sequence, steps)

"""Which rows of one batch share a key, and running totals within each such group."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa

from workbench.types.arrays import Ints, Mask, Values, stored


@dataclass(frozen=True)
class Groups:
    """`ids` gives each row's group. Groups are numbered in order of their first row."""

    ids: Ints
    count: int

    @staticmethod
    def of(columns: Sequence[pa.Array | Ints], length: int) -> Groups:
        """NULL equals NULL."""
        if not columns:
            return Groups(np.zeros(length, np.int64), min(length, 1))
        groups = _of_column(columns[0])
        for column in columns[1:]:
            other = _of_column(column)
            if groups.count <= 1:
                groups = other
            elif other.count > 1:
                groups = _of_column(groups.ids * other.count + other.ids)
        return groups

    @cached_property
    def first_rows(self) -> Ints:
        return np.flatnonzero(np.diff(np.maximum.accumulate(self.ids), prepend=-1))

    @cached_property
    def order(self) -> Ints:
        """The rows group by group, each group's in their order of arrival."""
        return np.argsort(self.ids.astype(np.min_scalar_type(self.count)), kind="stable")

    @cached_property
    def starts(self) -> Mask:
        """True, in `order`, at each group's first row."""
        starts: Mask = np.diff(self.ids[self.order], prepend=-1) != 0
        return starts

    @cached_property
    def last_places(self) -> Ints:
        """The place in `order` of each group's last row."""
        return np.cumsum(np.bincount(self.ids, minlength=self.count)) - 1


def _of_column(column: pa.Array | Ints) -> Groups:
    if isinstance(column, np.ndarray):
        column = pa.array(column)
    elif pa.types.is_nested(column.type):
        column = pa.array([repr(value) for value in column.to_pylist()], pa.string())
    elif pa.types.is_floating(column.type):  # Flink tells keys apart by their bits
        column = column.view(pa.int64() if column.type == pa.float64() else pa.int32())
    encoded = column.dictionary_encode(null_encoding="encode")
    return Groups(stored(encoded.indices, np.int32).astype(np.int64), len(encoded.dictionary))


def running(combine: np.ufunc, values: Values, starts: Mask) -> Values:
    """`combine.accumulate`, begun anew at each start.

    Values combine strictly from left to right, so a float total is the same however the rows were batched.
    """
    firsts = np.flatnonzero(starts)
    lengths = np.diff(firsts, append=len(values))
    if combine is np.add and values.dtype == np.int64:  # wrapping sums can be taken apart again
        totals = np.cumsum(values)
        differences: Values = totals - np.repeat(totals[firsts] - values[firsts], lengths)
        return differences
    # Long runs go one by one and short runs all at once, place by place: few calls either way.
    result = values.copy()
    long = lengths > np.sqrt(len(values))
    for first, length in zip(firsts[long], lengths[long], strict=True):
        result[first : first + length] = combine.accumulate(values[first : first + length], dtype=values.dtype)
    places, left = firsts[~long], lengths[~long]
    while (more := left > 1).any():
        places, left = places[more] + 1, left[more] - 1
        result[places] = combine(result[places - 1], values[places])
    return result

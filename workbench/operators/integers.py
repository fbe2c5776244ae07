"""Sorting and searching whole numbers.

NumPy sorts plain values several times faster than it finds their order, and reads a table far faster than it
bisects. So keys are *packed* into one number with the row's, and numbers that lie close together index a table.
"""

from collections.abc import Sequence

import numpy as np

from workbench.types.arrays import Ints, Mask

FEW = 256
"""For fewer rows than this, preparing costs more than it saves."""
TABLE_CELLS_PER_ROW = 4
_SAMPLE = 32


def stable_order(*keys: Ints) -> Ints:
    """The rows in order of the first key, then of the next. Ties keep their order."""
    length = len(keys[0])
    if length < FEW:
        return np.lexsort(keys[::-1])
    while keys and ascends(keys[-1]):  # it would leave ties as they are
        keys = keys[:-1]
    return sorted_with_order(*packed(keys))[1] if keys else np.arange(length)


def packed(keys: Sequence[Ints]) -> tuple[Ints, int]:
    """Numbers from 0 that compare as the rows' keys do, and a bound above them that leaves room for a row's number."""
    room = 2**63 >> len(keys[0]).bit_length()
    codes, bound = _narrowed(keys[0], room)
    for key in keys[1:]:
        own, own_bound = _narrowed(key, room)
        if bound * own_bound > room:
            codes, bound = _ranked(codes)
        if bound * own_bound > room:
            own, own_bound = _ranked(own)
        if own_bound > 1:
            codes, bound = codes * own_bound + own, bound * own_bound
    return _ranked(codes) if bound > room else (codes, bound)


def sorted_with_order(codes: Ints, bound: int) -> tuple[Ints, Ints]:
    """What `packed` gave, sorted, and the rows that it came from."""
    bits = (len(codes) - 1).bit_length()
    dtype = np.int32 if bound << bits <= 2**31 else np.int64
    both = np.left_shift(codes, bits, dtype=dtype)
    both |= np.arange(len(codes), dtype=dtype)
    both.sort()
    return np.right_shift(both, bits, dtype=np.int64), np.bitwise_and(both, (1 << bits) - 1, dtype=np.int64)


def inverse(order: Ints) -> Ints:
    """For each row, its place in `order`."""
    places = np.empty_like(order)
    places[order] = np.arange(len(order))
    return places


def distinct(values: Ints) -> Ints:
    """Each value once, in ascending order."""
    if len(values) >= FEW and (span := int(values.max()) - (low := int(values.min()))) < _table_size(values):
        present = np.zeros(span + 1, np.bool_)
        present[values - low] = True
        return np.flatnonzero(present) + low
    ordered = np.sort(values)
    return ordered.compress(run_starts(ordered))


def count_below(ordered: Ints, values: Ints) -> Ints:
    """For each value, how many of `ordered` are less: `np.searchsorted`."""
    if len(values) < FEW or len(ordered) < _SAMPLE:
        return np.searchsorted(ordered, values)
    if len(ordered) < len(values) // 4 and ascends(values):
        stops = np.searchsorted(values, ordered, "right")
        return np.repeat(np.arange(len(ordered) + 1), np.diff(stops, prepend=0, append=len(values)))
    low, high = int(ordered[0]), int(ordered[-1])
    if max(high - low, len(ordered)) < _table_size(values):
        table = np.cumsum(np.bincount(ordered - (low - 1)))
        return table.take(np.clip(values, low, high + 1) - low)
    order, counts = stable_order(values), np.empty_like(values)
    counts[order] = np.searchsorted(ordered, values.take(order))
    return counts


def first_reaching(values: Ints, starts: Ints, stops: Ints, wanted: Ints) -> Ints:
    """In each range of `values`, which ascend within it, the first place that holds `wanted` or more, or its stop."""
    if not len(values):
        return starts
    beyond = values.take(stops - 1, mode="clip") < wanted
    found = starts + (stops - starts) * beyond
    seeking = np.flatnonzero(~beyond & (values.take(starts, mode="clip") < wanted) & (starts < stops))
    starts, stops, wanted = starts.take(seeking), stops.take(seeking), wanted.take(seeking)
    while len(seeking):
        middles = (starts + stops) >> 1
        below = values.take(middles) < wanted
        starts, stops = starts + (middles + 1 - starts) * below, middles + (stops - middles) * below
        if not (is_open := starts < stops).all():
            found[seeking] = starts
            left = np.flatnonzero(is_open)
            seeking, starts, stops, wanted = (each.take(left) for each in (seeking, starts, stops, wanted))
    return found


def run_starts(ids: Ints) -> Mask:
    """True at the first row, and at each that differs from the one before."""
    starts = np.ones(len(ids), np.bool_)
    np.not_equal(ids[1:], ids[:-1], out=starts[1:])
    return starts


def places_in_runs(starts: Mask) -> Ints:
    """Each row's place, from 0, in the run that began at the latest start."""
    rows = np.arange(len(starts))
    return rows - np.maximum.accumulate(rows * starts)


def ascends(values: Ints) -> bool:
    return bool((values[1:] >= values[:-1]).all())


def _table_size(values: Ints) -> int:
    return TABLE_CELLS_PER_ROW * len(values)


def _narrowed(values: Ints, room: int) -> tuple[Ints, int]:
    """Less the least, and divided by what all are then multiples of, as times and the ends of windows are."""
    low = int(values.min())
    span = int(values.max()) - low
    if span >= room:
        return _ranked(values)
    codes = values - low
    if span >= FEW and (unit := int(np.gcd.reduce(codes[:: len(codes) // _SAMPLE + 1], initial=span))) > 1:
        quotients = codes // unit
        if (quotients * unit == codes).all():
            return quotients, span // unit + 1
    return codes, span + 1


def _ranked(values: Ints) -> tuple[Ints, int]:
    known, ranks = np.unique(values, return_inverse=True)
    return ranks, len(known)

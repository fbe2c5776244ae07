"""The one keyed structure: a hash table that maps composite keys to dense slots, a batch at a time."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from workbench.operators.state.groups import Groups
from workbench.operators.state.plain import from_plain, is_object, to_plain
from workbench.types.arrays import Ints, Mask, Values, valid_mask
from workbench.types.datatype import DataType

_EMPTY, _RELEASED = -1, -2
_MIN_BUCKETS = 64
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


class KeyTable:
    """Open addressing with linear probing. A released slot is used again, so state columns stay dense.

    Slot numbers depend on how rows were batched. No result may depend on them.
    """

    def __init__(self, types: Sequence[DataType]) -> None:
        self._types = tuple(types)
        self._values: list[Values] = [np.empty(0, object if is_object(each) else np.int64) for each in types]
        self._valid: list[Mask] = [np.empty(0, np.bool_) for _ in types]
        self._hashes = np.empty(0, np.int64)
        self._homes = np.empty(0, np.int64)  # each slot's bucket, or _EMPTY if the slot is free
        self._free = np.empty(0, np.int64)  # a stack of height capacity - len(self)
        self._buckets = np.full(_MIN_BUCKETS, _EMPTY)
        self._touched_buckets = 0
        self._length = 0

    def __len__(self) -> int:
        return self._length

    @property
    def capacity(self) -> int:
        """Every slot is below this."""
        return len(self._homes)

    def slots(self) -> Ints:
        return np.flatnonzero(self._homes != _EMPTY)

    def find_or_add(self, columns: Sequence[pa.Array], length: int) -> tuple[Groups, Ints, Mask]:
        """The rows' groups and, for each group, its slot and whether that is new."""
        groups = Groups.of(columns, length)
        values, valid, hashes = self._encode([column.take(groups.first_rows) for column in columns], groups.count)
        slots = self._find(values, valid, hashes)
        new = slots == _EMPTY
        if count := int(new.sum()):
            if self._length + count > self.capacity:
                self._grow(max(self._length + count, 2 * self.capacity))
            top = self.capacity - self._length
            slots[new] = self._free[top - count : top][::-1]
            self._store(slots[new], [each[new] for each in values], [each[new] for each in valid], hashes[new])
        return groups, slots, new

    def keys(self, slots: Ints) -> list[pa.Array]:
        columns = zip(self._values, self._valid, self._types, strict=True)
        return [from_plain(values[slots], valid[slots], data_type) for values, valid, data_type in columns]

    def plain(self, column: int, slots: Ints) -> Values:
        return self._values[column][slots]

    def release(self, slots: Ints) -> None:
        self._buckets[self._homes[slots]] = _RELEASED
        self._homes[slots] = _EMPTY
        for values in self._values:
            values[slots] = 0
        top = self.capacity - self._length
        self._free[top : top + len(slots)] = slots
        self._length -= len(slots)

    def snapshot(self) -> pa.Table:
        slots = self.slots()
        return pa.table({"slot": slots} | {f"key{index}": keys for index, keys in enumerate(self.keys(slots))})

    def restore(self, table: pa.Table) -> Ints:
        """Put each key back in its old slot, and return the slots."""
        slots: Ints = table["slot"].to_numpy()
        self._grow(int(slots.max(initial=-1)) + 1)
        keys = [table[f"key{index}"].combine_chunks() for index in range(len(self._types))]
        self._store(slots, *self._encode(keys, len(slots)))
        self._free[: self.capacity - self._length] = np.flatnonzero(self._homes == _EMPTY)
        return slots

    def _encode(self, keys: Sequence[pa.Array], length: int) -> tuple[list[Values], list[Mask], Ints]:
        values = [to_plain(column, data_type) for column, data_type in zip(keys, self._types, strict=True)]
        hashes = np.zeros(length, np.uint64)
        for column in values:
            words = np.fromiter(map(hash, column), np.int64, length) if column.dtype == object else column
            hashes = (hashes ^ words.view(np.uint64)) * _MULTIPLIER
            hashes = (hashes ^ (hashes >> np.uint64(32))) * _MULTIPLIER
            hashes ^= hashes >> np.uint64(29)
        return values, [valid_mask(column) for column in keys], hashes.view(np.int64)

    def _find(self, values: list[Values], valid: list[Mask], hashes: Ints) -> Ints:
        found = np.full(len(hashes), _EMPTY)
        seeking = np.arange(len(hashes))
        buckets = hashes & (len(self._buckets) - 1)
        while len(seeking):
            occupants = self._buckets[buckets]
            alike = np.flatnonzero(occupants >= 0)
            alike = alike[self._hashes[occupants[alike]] == hashes[seeking[alike]]]
            for held, sought in zip((*self._values, *self._valid), (*values, *valid), strict=True):
                alike = alike[held[occupants[alike]] == sought[seeking[alike]]]
            found[seeking[alike]] = occupants[alike]
            going_on = occupants != _EMPTY
            going_on[alike] = False
            seeking, buckets = seeking[going_on], (buckets[going_on] + 1) & (len(self._buckets) - 1)
        return found

    def _store(self, slots: Ints, values: list[Values], valid: list[Mask], hashes: Ints) -> None:
        for held, given in zip((*self._values, *self._valid, self._hashes), (*values, *valid, hashes), strict=True):
            held[slots] = given
        self._length += len(slots)
        if 2 * (self._touched_buckets + len(slots)) > len(self._buckets):
            self._buckets = np.full(max(1 << (4 * self._length).bit_length(), _MIN_BUCKETS), _EMPTY)
            self._touched_buckets = 0
            slots = np.concatenate((self.slots(), slots))
        self._place(slots)

    def _place(self, slots: Ints) -> None:
        self._touched_buckets += len(slots)
        buckets = self._hashes[slots] & (len(self._buckets) - 1)
        while len(slots):
            vacant = self._buckets[buckets] < 0
            self._buckets[buckets[vacant]] = slots[vacant]  # of several that want a bucket, one wins
            placed = self._buckets[buckets] == slots
            self._homes[slots[placed]] = buckets[placed]
            slots, buckets = slots[~placed], (buckets[~placed] + 1) & (len(self._buckets) - 1)

    def _grow(self, capacity: int) -> None:
        free = self._free[: self.capacity - self._length]
        added = np.arange(capacity - 1, self.capacity - 1, -1)
        self._free = extended(np.concatenate((added, free)), capacity, 0)
        self._values = [extended(values, capacity, 0) for values in self._values]
        self._valid = [extended(valid, capacity, False) for valid in self._valid]
        self._hashes = extended(self._hashes, capacity, 0)
        self._homes = extended(self._homes, capacity, _EMPTY)


def extended(values: Values, length: int, filler: object) -> Values:
    return np.concatenate((values, np.full(length - len(values), filler, values.dtype)))

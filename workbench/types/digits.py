"""Text made of numbers with leading zeros, as in dates and times."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.types.arrays import Ints, Values


@dataclass(frozen=True)
class Digits:
    """Numbers, with leading zeros up to a width."""

    values: Ints
    width: int

    def fill_width(self) -> bool:
        return self.width <= 4 and bool(self.values.max() < 10**self.width)

    def text(self) -> pa.Array:
        return pc.ascii_lpad(pa.array(self.values).cast(pa.string()), self.width, "0")


def fixed_width(parts: Sequence[Digits | str], length: int) -> pa.Array:
    """Of parts that fill their widths. Each has its own bytes of a record, so that nothing needs joining."""
    columns = [
        part.encode() if isinstance(part, str) else _numerals(part.width).take(part.values) for part in parts if part
    ]
    records = np.empty(length, [("", np.asarray(column).dtype) for column in columns])
    for name, column in zip(records.dtype.names or (), columns, strict=True):
        records[name] = column
    bounds = np.arange(length + 1, dtype=np.int32) * records.itemsize
    return pa.StringArray.from_buffers(length, pa.py_buffer(bounds), pa.py_buffer(records.view(np.uint8)))


@cache
def _numerals(width: int) -> Values:
    return np.array([f"{value:0{width}}" for value in range(10**width)], f"S{width}")

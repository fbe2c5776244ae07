"""Helpers for kernels: NumPy views of columns, and Python for the rows that no vectorised path takes."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.types.arrays import Mask, Values, stored, valid_mask


def numbers(array: pa.Array) -> Values:
    """Integers or floats as NumPy holds them. NULL gives 0."""
    family = "f" if pa.types.is_floating(array.type) else "i"
    values = stored(array, f"{family}{array.type.byte_width}")
    return np.where(valid_mask(array), values, 0) if array.null_count else values


def all_valid(*arrays: pa.Array) -> Mask:
    """True where no array is NULL."""
    valid = valid_mask(arrays[0])
    for array in arrays[1:]:
        if array.null_count:
            valid = valid & valid_mask(array)
    return valid


def null_unless(keep: Mask, array: pa.Array) -> pa.Array:
    return array if keep.all() else array.take(pa.array(np.arange(len(array)), mask=~keep))


def map_rows(function: Callable[..., Any], arrays: Sequence[pa.Array], result: pa.DataType) -> pa.Array:
    """Call `function` on the Python values of each row. A row with a NULL gives NULL."""
    rows = zip(*(array.to_pylist() for array in arrays), strict=True)
    return pa.array([None if None in row else function(*row) for row in rows], result)


def map_distinct(function: Callable[[Any], Any], array: pa.Array, result: pa.DataType) -> pa.Array:
    """Call `function` once for each distinct value. NULL gives NULL."""
    encoded = array.dictionary_encode()
    return map_rows(function, [encoded.dictionary], result).take(encoded.indices)


def patched(result: pa.Array, rare: Mask, function: Callable[[Any], Any], source: pa.Array) -> pa.Array:
    """`result`, with its `rare` rows worked out again from `source` in Python."""
    if not rare.any():
        return result
    mask = pa.array(rare)
    return pc.replace_with_mask(result, mask, map_distinct(function, source.filter(mask), result.type))

"""Moving between Arrow arrays and the NumPy arrays that kernels and state use."""

from typing import Any

import numpy as np
import numpy.typing as npt
import pyarrow as pa

Ints = npt.NDArray[np.int64]
Mask = npt.NDArray[np.bool_]
Values = npt.NDArray[Any]

# glibc gives each freed column back to the system, and the next batch faults it in again, which took a third of a job's
# time. Once it has freed a block this large, which is never touched, it keeps smaller ones for reuse.
np.empty(31 << 20, np.uint8)


def ranges(lengths: Ints) -> tuple[Ints, Ints]:
    """`range(length)` for every length, joined, as (the length's index, the place in its range)."""
    stops = np.cumsum(lengths)
    owners = np.cumsum(np.bincount(stops)[:-1])  # np.repeat is slow where lengths are short and vary
    return owners, np.arange(len(owners)) - (stops - lengths).take(owners)


def valid_mask(array: pa.Array) -> Mask:
    """True where a value is not NULL."""
    if array.null_count == 0:
        return np.ones(len(array), np.bool_)
    mask: Mask = array.is_valid().to_numpy(zero_copy_only=False)
    return mask


def true_mask(array: pa.Array) -> Mask:
    """True where a condition holds. NULL does not."""
    mask: Mask = (array.fill_null(False) if array.null_count else array).to_numpy(zero_copy_only=False)
    return mask


def stored(array: pa.Array, dtype: npt.DTypeLike) -> Values:
    """A read-only view of a fixed-width array's memory. What lies under a NULL is arbitrary."""
    per_value = array.type.byte_width // np.dtype(dtype).itemsize
    if len(array) == 0:
        return np.empty(0, dtype)
    return np.frombuffer(array.buffers()[1], dtype, len(array) * per_value, array.offset * array.type.byte_width)


def from_stored(values: Values, arrow_type: pa.DataType, valid: Mask | None = None) -> pa.Array:
    """The inverse of `stored`: an array of a fixed-width type over the memory of `values`."""
    bitmap = None if valid is None or valid.all() else pa.py_buffer(np.packbits(valid, bitorder="little"))
    return pa.Array.from_buffers(arrow_type, len(values), [bitmap, pa.py_buffer(np.ascontiguousarray(values))])

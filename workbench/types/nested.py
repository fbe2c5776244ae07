"""Taking arrays and maps apart into columns of their entries, and putting them together again."""

import numpy as np
import pyarrow as pa

from workbench.errors import UnsupportedError
from workbench.types.arrays import Ints


def offsets(collections: pa.Array) -> Ints:
    """Where each row's entries start in `entries`, and then where the last row's end."""
    bounds: Ints = collections.offsets.to_numpy().astype(np.int64) if len(collections) else np.zeros(1, np.int64)
    return bounds - int(bounds[0])


def entries(collections: pa.Array) -> list[pa.Array]:
    """The elements of all arrays as one column, or the keys and the values of all maps as two."""
    first, last = (collections.offsets[0].as_py(), collections.offsets[-1].as_py()) if len(collections) else (0, 0)
    items = collections.values[first:last]
    return list(items.flatten()) if pa.types.is_map(collections.type) else [items]


def lists_like(collections: pa.Array, items: pa.Array) -> pa.Array:
    """Arrays of `items`, with the sizes and the NULL rows of `collections`."""
    return pa.ListArray.from_arrays(pa.array(offsets(collections), pa.int32()), items, mask=collections.is_null())


def maps_like(collections: pa.Array, keys: pa.Array, values: pa.Array) -> pa.Array:
    """Maps of `keys` and `values`, with the sizes and the NULL rows of `collections`."""
    if keys.null_count:
        raise UnsupportedError(
            "A map with a NULL key is not supported yet.", fix="Give the key a default with COALESCE."
        )
    bounds = pa.array(offsets(collections), pa.int32())
    return pa.MapArray.from_arrays(bounds, keys, values, mask=collections.is_null())

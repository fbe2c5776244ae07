"""Values as text, spelled as `CAST(value AS STRING)` spells them."""

from dataclasses import dataclass
from datetime import tzinfo

import pyarrow as pa

from workbench.types.datatype import DataType
from workbench.types.text import to_text


@dataclass(frozen=True)
class Speller:
    zone: tzinfo

    def __call__(self, column: pa.ChunkedArray, data_type: DataType) -> pa.Array:
        return to_text(column.combine_chunks(), data_type, self.zone)

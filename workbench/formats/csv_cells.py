"""The cells of a CSV file as typed columns."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.formats.csv_options import CsvOptions
from workbench.formats.values import BadValueError, ValueReader, in_collection
from workbench.types.datatype import NUMBERS, DataType, Field, Kind


@dataclass(frozen=True)
class CellReader:
    options: CsvOptions
    values: ValueReader

    def columns(
        self, cells: Sequence[pa.Array], fields: Sequence[Field], event_time: str | None
    ) -> tuple[pa.Array, ...]:
        return self.values.columns(fields, lambda place, field: self._convert(cells[place], field.type), event_time)

    def _convert(self, text: pa.Array, type: DataType) -> pa.Array:
        if self.options.nulls and type.kind is not Kind.ARRAY:
            text = pc.if_else(pc.is_in(text, pa.array(self.options.nulls)), None, text)
        if type.kind in (Kind.ARRAY, Kind.ROW):
            parts = pc.split_pattern(text, self.options.element_delimiter)
            parts = pc.if_else(pc.equal(text, ""), pa.scalar([], parts.type), parts)
            return self._array(parts, type) if type.kind is Kind.ARRAY else self._row(text, parts, type)
        with self.values.restating(lambda bad: replace(bad, text=text[bad.index].as_py())):
            return self.values.read(self.options.plain_numbers(text) if type.kind in NUMBERS else text, type)

    def _array(self, parts: pa.Array, type: DataType) -> pa.Array:
        with self.values.restating(partial(in_collection, parts.offsets)):
            items = self._convert(parts.values, type.fields[0].type)
        return pa.ListArray.from_arrays(parts.offsets, items, mask=parts.is_null())

    def _row(self, text: pa.Array, parts: pa.Array, type: DataType) -> pa.Array:
        width = len(type.fields)
        counts = pc.list_value_length(parts).fill_null(width).to_numpy()
        if (counts < width).any() and not self.options.lenient:
            index = int(np.argmax(counts < width))
            raise BadValueError(index, text[index].as_py(), type)
        padded = pc.list_slice(parts, 0, width, return_fixed_size_list=True)
        members = [self._convert(pc.list_element(padded, i), field.type) for i, field in enumerate(type.fields)]
        absent = pc.or_(parts.is_null(), pa.array(counts == 0))
        return pa.StructArray.from_arrays(members, fields=list(type.arrow), mask=absent)

"""Reading JSON: by Arrow where a block has one object a line and values of the declared kinds, else as objects."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import tzinfo
from itertools import islice
from typing import Any

import pyarrow as pa
import pyarrow.json

from workbench.formats.base import BadRowError, Decoded, Decoder, count_lines, whole_lines
from workbench.formats.json_objects import (
    Found,
    MissingKeyError,
    Number,
    ObjectReader,
    objects_by_line,
    objects_in_stream,
)
from workbench.formats.json_options import JsonOptions
from workbench.formats.values import BadValueError, ValueReader, event_time_fix, refuse_nulls, roomier_type
from workbench.types.datatype import MAX_DECIMAL_PRECISION, NUMBERS, STRINGS, DataType, Field, Kind, decimal
from workbench.types.decimals import rescale

_SKIP_IT = "To read past bad rows, add 'json.ignore-parse-errors' = 'true'."


class _IrregularError(Exception):
    """A block that has to be read as objects."""


class JsonDecoder(Decoder):
    def __init__(self, options: JsonOptions, fields: Sequence[Field], zone: tzinfo, event_time: str | None) -> None:
        self._options = options
        self._fields = fields
        self._event_time = event_time
        self._values = ValueReader(zone, options.lenient)
        exact = any(_holds(field.type, {Kind.DECIMAL}) for field in fields)
        self._objects = ObjectReader(self._values, options.refuse_missing, options.keep_number_spelling, exact)
        self._tabular = not options.multiline and not any(_holds(f.type, {Kind.MAP, Kind.MULTISET}) for f in fields)

    def decode(self, text: str, *, last: bool) -> Decoded:
        if not self._options.multiline:
            text = whole_lines(text, last=last)
            text = text if "\n" in text else text.replace("\r", "\n")

        def line_of(row: int) -> int:
            objects = (found for found in self._find(text, last) if found.value is not None)
            return count_lines(text, next(islice(objects, row, None)).start)

        if self._tabular:
            with suppress(_IrregularError, BadValueError, pa.ArrowInvalid):
                self._values.nulled = 0
                columns, length = self._read_table(text)
                return Decoded(columns, length, len(text), line_of, nulled=self._values.nulled)

        self._values.nulled = 0
        objects, used, skipped, fault = [], len(text), 0, None
        for found in self._find(text, last):
            if found.value is not None:
                objects.append(found.value)
            elif found.fault is None:
                used = found.start
            elif self._options.lenient and not self._options.multiline:
                skipped += 1
            else:
                fault = BadRowError(count_lines(text, found.start), found.fault, fix=self._line_fix(text, found))
                break

        members, bad_values = [], []
        for field in self._fields:
            try:
                members.append(self._objects.member(objects, field.name, field.type))
                refuse_nulls(members[-1], field.type)
            except BadValueError as bad:
                bad_values.append((bad, field.name))
        if bad_values:
            first, name = min(bad_values, key=lambda each: (each[1] != self._event_time, each[0].index))
            fix = _value_fix(first, name, objects[first.index], self._event_time)
            raise BadRowError(line_of(first.index), first.describe(name), fix=fix)
        if fault:
            raise fault
        return Decoded(tuple(members), len(objects), used, line_of, skipped, self._values.nulled)

    def _find(self, text: str, last: bool) -> Iterator[Found]:
        if self._options.multiline:
            return objects_in_stream(text, last=last)
        return objects_by_line(text, lenient=self._options.lenient)

    def _line_fix(self, text: str, found: Found) -> str | None:
        if self._options.multiline:
            return None
        line = text[found.start : found.start + 200].partition("\n")[0].strip()
        if line in ("[", "{", "[{") or line.startswith("[{"):
            return "If the file is one array, or its objects span several lines, add 'json.multiline' = 'true'."
        return _SKIP_IT

    def _read_table(self, text: str) -> tuple[tuple[pa.Array, ...], int]:
        first = next(objects_by_line(text, lenient=False), None)
        if first is None or first.value is None:
            raise _IrregularError
        body = text.strip()
        lines = body.count("\n") + 1
        if body.count("\n{") + body.startswith("{") != lines:
            raise _IrregularError
        data = body.encode()
        schema = pa.schema([(field.name, _carrier(field.type, first.value.get(field.name))) for field in self._fields])
        table = pyarrow.json.read_json(
            pa.BufferReader(data),
            pyarrow.json.ReadOptions(use_threads=False, block_size=len(data) + 1),
            pyarrow.json.ParseOptions(explicit_schema=schema, unexpected_field_behavior="ignore"),
        )
        if len(table) != lines:
            raise _IrregularError
        columns = tuple(self._typed(table[field.name].combine_chunks(), field.type) for field in self._fields)
        for column, field in zip(columns, self._fields, strict=True):
            refuse_nulls(column, field.type)
        return columns, lines

    def _typed(self, values: pa.Array, type: DataType) -> pa.Array:
        if self._options.refuse_missing and values.null_count:
            raise _IrregularError  # Arrow does not tell a missing key from a null
        if type.kind is Kind.ROW:
            members = [self._typed(values.field(i), field.type) for i, field in enumerate(type.fields)]
            return pa.StructArray.from_arrays(members, fields=list(type.arrow), mask=values.is_null())
        if type.kind is Kind.ARRAY:
            items = self._typed(values.values, type.fields[0].type)
            return pa.ListArray.from_arrays(values.offsets, items, mask=values.is_null())
        if values.type == pa.string():
            return self._values.read(values, replace(type, precision=3) if type.kind is Kind.TIME else type)
        if type.kind in STRINGS:
            return values.cast(pa.string())
        if values.type != type.arrow:
            rounded = rescale(values, type)
            if rounded.null_count > values.null_count:
                raise _IrregularError
            return rounded
        return values


def _carrier(type: DataType, example: Any) -> pa.DataType:
    """The type in which Arrow is to read a column, going by its value in the block's first row."""
    if type.kind is Kind.ROW:
        members = example if isinstance(example, dict) else {}
        return pa.struct([(field.name, _carrier(field.type, members.get(field.name))) for field in type.fields])
    if type.kind is Kind.ARRAY:
        return pa.list_(_carrier(type.fields[0].type, example[0] if example and isinstance(example, list) else None))
    if type.kind in STRINGS and isinstance(example, Number) and example.isdigit():
        return pa.uint64()  # such a number has only one spelling
    if example.__class__ is str or type.kind not in NUMBERS | {Kind.BOOLEAN}:
        return pa.string()
    return _wide_decimal(type).arrow if type.kind is Kind.DECIMAL else type.arrow


def _wide_decimal(type: DataType) -> DataType:
    """Arrow refuses digits beyond the scale, which Flink rounds away."""
    return decimal(MAX_DECIMAL_PRECISION, min(type.scale + 6, MAX_DECIMAL_PRECISION - type.precision + type.scale))


def _holds(type: DataType, kinds: set[Kind]) -> bool:
    return type.kind in kinds or any(_holds(field.type, kinds) for field in type.fields)


def _value_fix(bad: BadValueError, column: str, row: dict[str, Any], event_time: str | None) -> str:
    if bad.text is None or isinstance(bad, MissingKeyError):
        near = [key for key in row if key != column and key.casefold() == column.casefold()]
        return f"Letter case counts, and the row has `{near[0]}`." if near else "Fill it in, or let the column be NULL."
    if column == event_time:
        return event_time_fix(bad)
    return (not bad.type.fields and roomier_type(bad)) or _SKIP_IT

"""Reading JSON: by Arrow where a block has one object a line and values of the declared kinds, else as objects."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import tzinfo
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.json

from workbench.formats.base import BadRowError, Decoded, Decoder, Fault, count_lines, whole_lines
from workbench.formats.blocks import Block, FaultSample, MessageBlock, in_arrow_memory, shared_among_cores
from workbench.formats.json_objects import (
    Found,
    MissingKeyError,
    Number,
    ObjectReader,
    may_be_too_deep,
    objects_by_line,
    objects_in_messages,
    objects_in_stream,
)
from workbench.formats.json_options import JsonOptions
from workbench.formats.json_plain import split_plain_objects
from workbench.formats.plain_lines import NotPlainError, PlainLines, Rows, require
from workbench.formats.values import BadValueError, ValueReader, event_time_fix, pattern_fix, refuse_nulls, roomier_type
from workbench.limits import JSON_DEPTH
from workbench.types.datatype import MAX_DECIMAL_PRECISION, NUMBERS, STRINGS, DataType, Field, Kind, decimal
from workbench.types.decimals import rescale


class _IrregularError(NotPlainError):
    """A block that has to be read as objects."""


class JsonDecoder(Decoder):
    """`format` is the name that the options stand under."""

    def __init__(
        self, options: JsonOptions, fields: Sequence[Field], zone: tzinfo, event_time: str | None, format: str = "json"
    ) -> None:
        self._options = options
        self._fields = fields
        self._event_time = event_time
        self._skip_it = f"To read past bad rows, add '{format}.ignore-parse-errors' = 'true'."
        self._values = ValueReader(zone, options.lenient, options)
        self._strict_values = ValueReader(zone, lenient=False, patterns=options)
        self._format = format
        self._keys_checked = False
        self._described = FaultSample().take
        exact = any(_holds(field.type, {Kind.DECIMAL}) for field in fields)
        self._objects = ObjectReader(self._values, options.refuse_missing, options.keep_number_spelling, exact)
        self._tabular = not any(_holds(field.type, {Kind.MAP, Kind.MULTISET}) for field in fields)

    def decode(self, text: str, *, last: bool) -> Decoded:
        if self._options.multiline:
            return self.from_objects(Block(text), objects_in_stream(text, last=last), skipping=False)
        text = whole_lines(text, last=last)
        text = text if "\n" in text else text.replace("\r", "\n")
        top = count_lines(text, len(text) - len(text.lstrip()))
        if table := self._as_table(text):
            faults = self._misspelt_keys(Block(text), next(objects_by_line(text, lenient=False)), table[0])
            return Decoded(*table, lambda row: top + row, len(text), faults=faults)
        found = objects_by_line(text, lenient=self._options.lenient)
        return self.from_objects(Block(text), found, skipping=self._options.lenient)

    def decode_plain(self, lines: PlainLines) -> Rows:
        require(self._keys_checked and not self._options.multiline)
        values, length = split_plain_objects(lines, self._fields)
        return self._typed_columns(values), length

    def decode_messages(self, messages: Sequence[str]) -> Decoded:
        block = MessageBlock([message.strip() for message in messages])
        if block.is_lines and all(block.messages) and (table := self._as_table(block.text)):
            faults = self._misspelt_keys(block, next(objects_in_messages(block, lenient=False)), table[0])
            return Decoded(*table, int, faults=faults)
        found = objects_in_messages(block, lenient=self._options.lenient)
        return self.from_objects(block, found, skipping=self._options.lenient)

    def from_objects(self, block: Block, found: Iterable[Found], *, skipping: bool) -> Decoded:
        objects, starts, faults, used, skipped, error = [], [], [], len(block.text), 0, None
        for each in found:
            if each.value is not None:
                objects.append(each.value)
                starts.append(each.start)
            elif each.fault is None:
                used = each.start
            elif skipping:
                skipped += 1
                faults += self._described(block, [(each.start, each.fault)])
            else:
                error = BadRowError(block.line_at(each.start), each.fault, fix=each.fix or self._row_fix(block, each))
                break
        try:
            columns = self._values.columns(
                self._fields, lambda _, field: self._objects.member(objects, field.name, field.type), self._event_time
            )
        except BadValueError as bad:
            fix = pattern_fix(bad, self._format, self._options)
            fix = fix or _value_fix(bad, objects[bad.index], self._event_time) or self._skip_it
            raise BadRowError(block.line_at(starts[bad.index]), bad.describe(), fix=fix) from None
        if error:
            raise error
        faults += self._misspelt_keys(block, Found(starts[0], objects[0]), columns) if objects else []
        faults += self._described(block, ((starts[miss.index], miss.describe()) for miss in self._values.misses))
        return Decoded(
            columns,
            len(objects),
            lambda row: block.line_at(starts[row]),
            used,
            unparsable=skipped,
            nulled=self._values.nulled,
            faults=faults,
        )

    def _misspelt_keys(self, block: Block, first: Found, columns: Sequence[pa.Array]) -> list[Fault]:
        """As in Flink, a key in another letter case leaves its column NULL. That is told once."""
        if self._keys_checked:
            return []
        self._keys_checked = True
        keys = {key.casefold(): key for key in first.value or ()}
        causes = [
            f"Column `{field.name}` is NULL: letter case counts, and the row has `{key}`."
            for field, column in zip(self._fields, columns, strict=True)
            if column.null_count == len(column)
            and field.name not in (first.value or ())
            and (key := keys.get(field.name.casefold()))
        ]
        return [block.fault(first.start, cause)._replace(is_warning=True) for cause in causes]

    def _row_fix(self, block: Block, found: Found) -> str | None:
        if isinstance(block, MessageBlock):
            return self._skip_it
        if self._options.multiline:
            return None
        line = block.text[found.start : found.start + 200].partition("\n")[0].strip()
        if line in ("[", "{", "[{") or line.startswith("[{"):
            return "If the file is one array, or its objects span several lines, add 'json.multiline' = 'true'."
        return self._skip_it

    def _as_table(self, text: str) -> tuple[tuple[pa.Array, ...], int] | None:
        """The columns and their length, if each line is an object in which every value can be read."""
        with suppress(_IrregularError, BadValueError, pa.ArrowInvalid):
            return self._read_table(text) if self._tabular else None
        return None

    def _read_table(self, text: str) -> tuple[tuple[pa.Array, ...], int]:
        first = next(objects_by_line(text, lenient=False), None)
        if first is None or first.value is None:
            raise _IrregularError
        data = in_arrow_memory(text.strip()).as_buffer()
        characters = np.frombuffer(data, np.uint8)
        line_starts = np.append(0, np.flatnonzero(characters == ord("\n")) + 1)
        if (characters[line_starts] != ord("{")).any():
            raise _IrregularError
        if np.diff(line_starts, append=len(data)).max() > JSON_DEPTH.value and may_be_too_deep(text):
            raise _IrregularError
        lines = len(line_starts)
        schema = pa.schema([(field.name, _carrier(field.type, first.value.get(field.name))) for field in self._fields])
        table = pyarrow.json.read_json(
            pa.BufferReader(data),
            pyarrow.json.ReadOptions(**shared_among_cores(len(data))),
            pyarrow.json.ParseOptions(explicit_schema=schema, unexpected_field_behavior="ignore"),
        )
        if len(table) != lines:
            raise _IrregularError
        return self._typed_columns([table[field.name].combine_chunks() for field in self._fields]), lines

    def _typed_columns(self, values: Sequence[pa.Array]) -> tuple[pa.Array, ...]:
        columns = tuple(self._typed(each, field.type) for each, field in zip(values, self._fields, strict=True))
        for column, field in zip(columns, self._fields, strict=True):
            refuse_nulls(column, field.type)
        return columns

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
            return self._strict_values.read(values, replace(type, precision=3) if type.kind is Kind.TIME else type)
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


def _value_fix(bad: BadValueError, row: dict[str, Any], event_time: str | None) -> str | None:
    column = bad.column
    if bad.text is None or isinstance(bad, MissingKeyError):
        near = [key for key in row if key != column and key.casefold() == column.casefold()]
        return f"Letter case counts, and the row has `{near[0]}`." if near else "Fill it in, or let the column be NULL."
    if column == event_time:
        return event_time_fix(bad)
    return None if bad.type.fields else roomier_type(bad)

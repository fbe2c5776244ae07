"""Reading CSV: past the title and the header, from fields to typed columns, and what to say of a bad row."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import tzinfo
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.formats.base import BadRowError, Decoded, Decoder, count_lines, counted, shown, whole_lines
from workbench.formats.csv_options import CsvOptions
from workbench.formats.csv_splitting import BlockSplitter, Record, RecordSplitter
from workbench.formats.values import BadValueError, ValueReader, event_time_fix, refuse_nulls, roomier_type
from workbench.types.datatype import NUMBERS, STRINGS, DataType, Field, Kind
from workbench.types.names import quote_text

NULL_WORDS = ("", "NA", "N/A", "n/a", "NULL", "null", "None", "\\N", "-", "#N/A", "nan")
_SKIP_IT = "To read past bad rows, add 'csv.ignore-parse-errors' = 'true'."


class CsvDecoder(Decoder):
    def __init__(
        self, options: CsvOptions, fields: Sequence[Field], wanted: Sequence[int], zone: tzinfo, event_time: str | None
    ) -> None:
        self._options = options
        self._fields = fields
        self._wanted = wanted
        self._event_time = event_time
        self._values = ValueReader(zone, options.lenient)
        blank_is_a_row = len(fields) == 1 and (fields[0].type.kind in STRINGS or "" in self._options.nulls)
        self._records = RecordSplitter(options, keep_blank_lines=blank_is_a_row)
        self._blocks = BlockSplitter(options, len(fields))
        self._at_top = True
        self._at_first_row = True

    def decode(self, text: str, *, last: bool) -> Decoded:
        text = whole_lines(text, last=last)
        if self._options.footer:
            text = without_last_line(text)
        top = self._end_of_top(text, last) if self._at_top else 0
        if top is None:
            return replace(self._decode_rows("", 0, last), used=0)
        self._at_top = False
        decoded = self._decode_rows(text, top, last)
        self._at_first_row &= decoded.length == 0
        return decoded

    def _end_of_top(self, text: str, last: bool) -> int | None:
        """Where the rows start, or None if the text does not reach that far."""
        start = end_of_lines(text, self._options.skip_lines)
        if start is None:
            return None
        first = next(RecordSplitter(self._options).records(text[start:], last=last), None)
        if first is None or not first.fields:
            return None if first is None or not last else start
        line = count_lines(text, start + first.start)
        return start + first.end if self._is_header(first.fields, line) else start

    def _is_header(self, cells: list[str], line: int) -> bool:
        if self._options.header is False:
            return False
        names = [_gist(field.name) for field in self._fields]
        found = [_gist(cell) for cell in cells[: len(names)]]
        if found == names:
            return True
        for place, (cell, name) in enumerate(zip(found, names, strict=False)):
            moved = cell and cell != name and cell in names and name in map(_gist, cells)
            if moved and (self._options.header or set(found) <= set(names)):
                raise BadRowError(
                    line,
                    f"The header has {shown(cells[place])} where the table has `{self._fields[place].name}`.",
                    fix="CSV is matched by position. Declare the columns in the order of the file.",
                )
        matches = sum(cell == name for cell, name in zip(found, names, strict=False))
        return bool(self._options.header) or (matches > 1 and 2 * matches > len(names))

    def _decode_rows(self, text: str, top: int, last: bool) -> Decoded:
        body = text[top:]

        def line_of(row: int) -> int:
            kept = (record for record in self._records.records(body, last=last) if self._fault(record) is None)
            return count_lines(text, top + next(islice(kept, row, None)).start)

        fault, skipped, self._values.nulled = None, 0, 0
        if split := self._blocks.split(body, self._wanted, last=last):
            cells, length, used = split
        else:
            rows, used = [], len(body)
            for record in self._records.records(body, last=last):
                if record.end == record.start:
                    used = record.start
                elif (cause := self._fault(record)) is None:
                    rows.append(record.fields)
                elif self._options.lenient:
                    skipped += 1
                else:
                    fault = BadRowError(count_lines(text, top + record.start), cause, fix=self._row_fix(record))
                    break
            cells = [pa.array([row[i] if i < len(row) else None for row in rows], pa.string()) for i in self._wanted]
            length = len(rows)
            self._values.nulled += sum(column.null_count for column in cells)  # what short rows lack

        columns, bad_values = [], []
        for field, column in zip((self._fields[index] for index in self._wanted), cells, strict=True):
            try:
                columns.append(self._convert(column, field.type))
                refuse_nulls(columns[-1], field.type)
            except BadValueError as bad:
                bad_values.append((bad, field.name))
        if bad_values:
            # A bad event time comes first, since no option gets past it.
            first, name = min(bad_values, key=lambda each: (each[1] != self._event_time, each[0].index))
            raise BadRowError(line_of(first.index), first.describe(name), fix=self._value_fix(first, name))
        if fault:
            raise fault
        return Decoded(tuple(columns), length, top + used, line_of, skipped, self._values.nulled)

    def _fault(self, record: Record) -> str | None:
        options, width, count = self._options, len(self._fields), len(record.fields)
        if record.fault or count == width:
            return record.fault
        if count < width:
            fits = options.lenient and not options.refuse_short_rows
        else:
            trailing = options.trailing_delimiter and count == width + 1 and not record.fields[-1].strip()
            fits = trailing or options.surplus_fields
        if fits:
            return None
        row = shown(options.delimiter.join(record.fields))
        return f"The table has {counted(width, 'column')}, but this row has {counted(count, 'field')}: {row}."

    def _row_fix(self, record: Record) -> str:
        if record.fault:
            return "If quotes are ordinary text in this file, add 'csv.disable-quote-character' = 'true'."
        line = self._options.delimiter.join(record.fields)
        for mark, spelled in {",": ",", ";": ";", "\t": "\\t", "|": "|"}.items():
            if mark != self._options.delimiter and 0 < line.count(mark) == len(self._fields) - 1:
                return f"Add 'csv.field-delimiter' = '{spelled}'."
        if line.startswith("#"):
            return "If it is a comment, add 'csv.allow-comments' = 'true'."
        if len(record.fields) > len(self._fields):
            return "Declare a column for every field, or add 'csv.ignore-trailing-unmappable' = 'true'."
        if self._at_first_row and record.start == 0:
            return "If a title stands above the table, set 'csv.skip-lines' to the number of its lines."
        if any(field.name == self._event_time for field in self._fields[len(record.fields) :]):
            return "To skip such rows, set 'csv.ignore-parse-errors' and 'csv.fail-on-missing-columns' to 'true'."
        return _SKIP_IT

    def _value_fix(self, bad: BadValueError, column: str) -> str | None:
        at_top = self._at_first_row and bad.index == 0 and not self._options.header
        if at_top and bad.text and bad.text[0].isalpha() and bad.text not in NULL_WORDS:
            return "If this line is a header, add 'csv.ignore-first-line' = 'true'."
        if column == self._event_time:
            return event_time_fix(bad)
        if bad.text is None:
            return "Fill it in, or let the column be NULL."
        if not bad.text and self._options.null_literal is not None:
            return "To read it as NULL, add 'csv.empty-string-as-null' = 'true'."
        if bad.text in NULL_WORDS and self._options.null_literal is None:
            return f"To read it as NULL, add 'csv.null-literal' = {quote_text(bad.text)}."
        if bad.type.kind in NUMBERS and re.fullmatch(r"[+-]?\d[\d.]*,[\d,.]+", bad.text):
            return "Add 'csv.decimal-separator' = ',' or 'csv.thousands-separator' = ',', whichever the comma is."
        return roomier_type(bad) or _SKIP_IT

    def _convert(self, text: pa.Array, type: DataType) -> pa.Array:
        if self._options.nulls and type.kind is not Kind.ARRAY:
            text = pc.if_else(pc.is_in(text, pa.array(self._options.nulls)), None, text)
        if type.kind in (Kind.ARRAY, Kind.ROW):
            parts = pc.split_pattern(text, self._options.element_delimiter)
            parts = pc.if_else(pc.equal(text, ""), pa.scalar([], parts.type), parts)
            return self._array(parts, type) if type.kind is Kind.ARRAY else self._row(text, parts, type)
        marks = self._options.decimal_separator, self._options.thousands_separator
        try:
            return self._values.read(plain_numbers(text, *marks) if type.kind in NUMBERS else text, type)
        except BadValueError as bad:
            raise replace(bad, text=text[bad.index].as_py()) from None

    def _array(self, parts: pa.Array, type: DataType) -> pa.Array:
        try:
            items = self._convert(parts.values, type.fields[0].type)
        except BadValueError as bad:
            raise replace(bad, index=pc.list_parent_indices(parts)[bad.index].as_py()) from None
        return pa.ListArray.from_arrays(parts.offsets, items, mask=parts.is_null())

    def _row(self, text: pa.Array, parts: pa.Array, type: DataType) -> pa.Array:
        width = len(type.fields)
        counts = pc.list_value_length(parts).fill_null(width).to_numpy()
        if (counts < width).any() and not self._options.lenient:
            index = int(np.argmax(counts < width))
            raise BadValueError(index, text[index].as_py(), type)
        padded = pc.list_slice(parts, 0, width, return_fixed_size_list=True)
        members = [self._convert(pc.list_element(padded, i), field.type) for i, field in enumerate(type.fields)]
        absent = pc.or_(parts.is_null(), pa.array(counts == 0))
        return pa.StructArray.from_arrays(members, fields=list(type.arrow), mask=absent)


def plain_numbers(text: pa.Array, point: str, group: str | None) -> pa.Array:
    """Numbers with a decimal point and no grouping. One that breaks the given spelling is left unreadable."""
    if group is not None:
        g = f"\\x{{{ord(group):x}}}"
        grouped = pc.match_substring_regex(text, rf"^\s*[+-]?[1-9]\d{{0,2}}({g}\d{{3}})+(\{point}\d*)?\s*$")
        text = pc.if_else(grouped, pc.replace_substring(text, group, ""), text)
    return text if point == "." else pc.replace_substring(pc.replace_substring(text, ".", "?"), point, ".")


def without_last_line(text: str) -> str:
    """Blank lines at the end go with it."""
    return whole_lines(text.rstrip(), last=False)


def end_of_lines(text: str, count: int) -> int | None:
    """Where the line after the first `count` starts. None if the text has fewer."""
    ends = [0, *(match.end() for match in islice(re.finditer(r"\r\n|\r|\n", text), count))]
    return ends[-1] if len(ends) > count else None


def _gist(name: str) -> str:
    """A name without what people vary in it: case, spaces and punctuation."""
    return "".join(filter(str.isalnum, name.casefold())) or name.strip()

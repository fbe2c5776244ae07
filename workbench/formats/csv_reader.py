"""Reading CSV: past the title and the header, from text to rows, and what to say of a bad row."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import tzinfo
from itertools import islice

import pyarrow as pa

from workbench.formats.base import BadRowError, Decoded, Decoder, count_lines, counted, shown, whole_lines
from workbench.formats.blocks import Block, FaultSample, MessageBlock
from workbench.formats.csv_advice import SEVERAL_ROWS, CsvAdvice
from workbench.formats.csv_cells import CellReader
from workbench.formats.csv_options import CsvOptions
from workbench.formats.csv_splitting import BlockSplitter, Record, RecordSplitter
from workbench.formats.plain_lines import PlainLines, Rows, require
from workbench.formats.values import BadValueError, ValueReader
from workbench.types.datatype import STRINGS, Field

_LONGEST_TITLE = 30


class CsvDecoder(Decoder):
    def __init__(
        self, options: CsvOptions, fields: Sequence[Field], wanted: Sequence[int], zone: tzinfo, event_time: str | None
    ) -> None:
        self._options = options
        self._fields = fields
        self._wanted = wanted
        self._wanted_fields = [fields[index] for index in wanted]
        self._event_time = event_time
        self._values = ValueReader(zone, options.lenient, options)
        self._split_by(options)
        self._described = FaultSample().take
        self._at_top = True
        self._advice = CsvAdvice(options, fields, event_time)

    def _split_by(self, options: CsvOptions) -> None:
        fields = self._fields
        blank_is_a_row = len(fields) == 1 and (fields[0].type.kind in STRINGS or "" in options.nulls)
        self._records = RecordSplitter(options, keep_blank_lines=blank_is_a_row)
        self._blocks = BlockSplitter(options, len(fields))

    def decode(self, text: str, *, last: bool) -> Decoded:
        text = whole_lines(text, last=last)
        if self._options.footer:
            text = without_last_line(text)
        top = self._end_of_top(text, last) if self._at_top else 0
        if top is None:
            return replace(self._decode_rows("", 0, last), used=0)
        self._at_top = False
        decoded = self._decode_rows(text, top, last)
        self._advice.at_first_line &= decoded.length == 0
        return decoded

    def decode_plain(self, lines: PlainLines) -> Rows:
        require(not (self._at_top or self._advice.at_first_line or self._options.footer))
        cells, length = self._blocks.split_plain(lines, self._wanted)
        strict = CellReader(self._options, replace(self._values, lenient=False))
        return strict.columns(cells, self._wanted_fields, self._event_time), length

    def _end_of_top(self, text: str, last: bool) -> int | None:
        """Where the rows start, or None if the text does not reach that far."""
        start = end_of_lines(text, self._options.skip_lines)
        if start is None:
            return None
        records = RecordSplitter(self._options).records(text, last=last, start=start)
        first = next(records, None)
        if first is None or not first.fields:
            return None if first is None or not last else start
        line = count_lines(text, first.start)
        if not self._spells_the_names(first):
            self._refuse_a_title(text, line, records)
        if not self._is_header(first.fields, line):
            return start
        self._advice.at_first_line = False
        if self._options.trim is None and first.fields[1:] and all(cell[:1] == " " for cell in first.fields[1:]):
            self._split_by(replace(self._options, trim=True))
        return first.end

    def _spells_the_names(self, record: Record) -> bool:
        return list(map(_gist, record.fields[: len(self._fields)])) == [_gist(field.name) for field in self._fields]

    def _refuse_a_title(self, text: str, line: int, below: Iterable[Record]) -> None:
        """In columns of text, a title and the header under it would pass for rows."""
        if self._options.header is False or self._options.lenient or len(self._fields) == 1:
            return
        if header := next(filter(self._spells_the_names, islice(below, _LONGEST_TITLE)), None):
            above = count_lines(text, header.start)
            raise BadRowError(
                line,
                f"This stands above the header, which is on line {above + 1}.",
                fix=f"Set 'csv.skip-lines' = '{above}'. If it is a row, set 'csv.ignore-first-line' = 'false'.",
            )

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

    def decode_messages(self, messages: Sequence[str]) -> Decoded:
        block = MessageBlock([message.rstrip("\r\n") for message in messages])
        self._advice.at_first_line = False
        split = self._blocks.split(block.text, self._wanted, last=True) if block.is_lines else None
        if split and split[1] == len(messages):
            return self._typed(block, split[0], len(messages), lambda row: block.starts[row])
        return self._from_records(block, self._message_records(block))

    def _message_records(self, block: MessageBlock) -> Iterator[Record]:
        for start, message in zip(block.starts, block.messages, strict=True):
            if records := list(islice(self._records.records(message, last=True), 2)):
                fault = records[0].fault or (SEVERAL_ROWS if len(records) > 1 else None)
                yield Record(start, start + len(message), records[0].fields, fault)

    def _decode_rows(self, text: str, top: int, last: bool) -> Decoded:
        block, records = Block(text), self._records.records(text, last=last, start=top)
        if not (split := self._blocks.split(text[top:], self._wanted, last=last)):
            return self._from_records(block, records)
        starts: list[int] = []

        def start_of(row: int) -> int:
            starts.extend(record.start for record in islice(records, max(row + 1 - len(starts), 0)))
            return starts[row]

        cells, length, used = split
        return replace(self._typed(block, cells, length, start_of), used=top + used)

    def _from_records(self, block: Block, records: Iterable[Record]) -> Decoded:
        rows: list[Record] = []
        faults, skipped, used, error = [], 0, len(block.text), None
        for record in records:
            if record.end == record.start:
                used = record.start
            elif (cause := self._fault(record)) is None:
                rows.append(record)
            elif self._options.lenient:
                skipped += 1
                faults += self._described(block, [(record.start, cause)])
            else:
                error = BadRowError(block.line_at(record.start), cause, fix=self._advice.on_row(record))
                break
        cells = [
            pa.array([row.fields[i] if i < len(row.fields) else None for row in rows], pa.string())
            for i in self._wanted
        ]
        decoded = self._typed(block, cells, len(rows), lambda row: rows[row].start)
        if error:
            raise error
        if lacking := sum(column.null_count for column in cells):
            short = (row for row in rows if len(row.fields) <= max(self._wanted))
            faults += self._described(block, ((row.start, self._misfit(row)) for row in short))
        return replace(
            decoded, used=used, unparsable=skipped, nulled=decoded.nulled + lacking, faults=[*decoded.faults, *faults]
        )

    def _typed(self, block: Block, cells: Sequence[pa.Array], length: int, start_of: Callable[[int], int]) -> Decoded:
        try:
            columns = CellReader(self._options, self._values).columns(cells, self._wanted_fields, self._event_time)
        except BadValueError as bad:
            raise BadRowError(
                block.line_at(start_of(bad.index)),
                bad.describe(),
                fix=self._advice.on_value(bad, self._fields_at(block, start_of(bad.index))),
            ) from None
        faults = self._described(block, ((start_of(miss.index), miss.describe()) for miss in self._values.misses))
        return Decoded(
            columns, length, lambda row: block.line_at(start_of(row)), nulled=self._values.nulled, faults=faults
        )

    def _fields_at(self, block: Block, start: int) -> list[str]:
        return next(self._records.records(block.text, last=True, start=start)).fields

    def _fault(self, record: Record) -> str | None:
        options, width, count = self._options, len(self._fields), len(record.fields)
        if record.fault or count == width:
            return record.fault
        if count < width:
            fits = options.lenient and not options.refuse_short_rows
        else:
            trailing = options.trailing_delimiter and count == width + 1 and not record.fields[-1].strip()
            fits = trailing or options.surplus_fields
        return None if fits else self._misfit(record)

    def _misfit(self, record: Record) -> str:
        columns, fields = counted(len(self._fields), "column"), counted(len(record.fields), "field")
        return (
            f"The table has {columns}, but this row has {fields}: {shown(self._options.delimiter.join(record.fields))}."
        )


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

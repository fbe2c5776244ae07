"""Splitting CSV text into fields: by Arrow where a block is regular, and record by record where it is not."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from workbench.formats.blocks import in_arrow_memory, shared_among_cores
from workbench.formats.csv_options import CsvOptions
from workbench.formats.plain_lines import PlainLines, Rows, require

_LINE = re.compile(r"([^\r\n]*)(?:\r\n|\r|\n|\Z)")
_ESCAPES = {"0": "\0", "n": "\n", "r": "\r", "t": "\t"}


class Record(NamedTuple):
    start: int
    end: int
    fields: list[str]
    fault: str | None = None


class RecordSplitter:
    """Splits as Flink's parser does. A quote opens a field only at its start; elsewhere it is text."""

    def __init__(self, options: CsvOptions, *, keep_blank_lines: bool = False) -> None:
        self._options = options
        self._keep_blank_lines = keep_blank_lines
        escape = options.escape if options.escape != options.quote else None
        self._marks = [mark for mark in (options.quote, escape) if mark]
        d, q, e = (re.escape(mark or "") for mark in (options.delimiter, options.quote, escape))
        escaped = rf"|{e}." if e else ""
        spaces = rf"(?:(?!{d})[ \t])*+"
        quoted = rf"{spaces if options.trim else ''}{q}" if q else "(?!)"
        self._quoted = re.compile(rf"{quoted}((?:[^{q}{e}\n]++|\n|{q}{q}{escaped})*+)({q})?{spaces}", re.DOTALL)
        self._bare = re.compile(rf"(?:[^{d}{e}\r\n]++{escaped})*+", re.DOTALL)
        self._escaped = re.compile(rf"{e}(.)", re.DOTALL) if e else None

    def records(self, text: str, *, last: bool, start: int = 0) -> Iterator[Record]:
        """Unless `last`, a record whose quote is still open comes with no fields and ends where it starts."""
        options, position = self._options, start
        while position < len(text):
            match = _LINE.match(text, position)
            assert match
            start, position = position, match.end()
            line = match[1].lstrip(" ") if options.comments else match[1]
            if options.comments and (not line or line[0] == "#"):
                continue
            if any(map(line.__contains__, self._marks)):
                record = self._marked_record(text, match.end(1) - len(line), last)
                position = record.end
                if position == record.start:
                    yield record
                    return
            else:
                fields = line.split(options.delimiter)
                if len(fields) == 1 and not line.strip(" \t") and not self._keep_blank_lines:
                    continue
                record = Record(start, position, [field.strip() for field in fields] if options.trim else fields)
            if not options.skip_empty_rows or any(map(str.strip, record.fields)):
                yield record

    def _marked_record(self, text: str, start: int, last: bool) -> Record:
        options, position = self._options, start
        fields: list[str] = []
        while True:
            if match := self._quoted.match(text, position):
                if match[2] is None:
                    fault = "A quote opens here and never closes."
                    return Record(start, len(text), fields, fault) if last else Record(start, start, [])
                fields.append(self._unescape(match[1], quoted=True))
            else:
                match = self._bare.match(text, position)
                assert match
                fields.append(self._unescape(match[0].strip() if options.trim else match[0], quoted=False))
            position = match.end()
            if not text.startswith(options.delimiter, position):
                break
            position += 1
        rest = _LINE.match(text, position)
        assert rest
        if rest[1]:
            return Record(start, rest.end(), fields, f"Field {len(fields)} goes on after its closing quote.")
        return Record(start, rest.end(), fields)

    def _unescape(self, field: str, *, quoted: bool) -> str:
        quote = self._options.quote_character
        if self._escaped is None:
            return field.replace(quote * 2, quote) if quoted else field
        pieces = self._escaped.split(field)
        pieces[1::2] = [_ESCAPES.get(character, character) for character in pieces[1::2]]
        if quoted:
            pieces[::2] = [piece.replace(quote * 2, quote) for piece in pieces[::2]]
        return "".join(pieces)


class BlockSplitter:
    """Arrow's reader, for blocks on which it is sure to agree with `RecordSplitter`."""

    def __init__(self, options: CsvOptions, width: int) -> None:
        self._options = options
        self._width = width
        self._marks_are_bytes = (options.delimiter + options.quote_character).isascii()
        d, q = (f"\\x{ord(mark):02x}" for mark in (options.delimiter, options.quote_character))
        field = rf"(?:{q}(?:[^{q}]|{q}{q})*{q}|[^{q}{d}\r\n][^{d}\r\n]*)?"
        self._well_quoted = rf"\A{field}(?:[{d}\r\n]{field})*\z"
        irregular = []
        if options.comments:
            irregular.append(r"(?:\A|[\r\n])[ #]")
        if options.skip_empty_rows or width == 1:
            irregular += [r"(?:\A|\n)[\r\n]|\r\r", rf"(?:\A|[\r\n])[{d}{q} \t]+(?:[\r\n]|\z)"]
        self._irregular = "|".join(irregular)

    def split(self, text: str, wanted: Sequence[int], *, last: bool) -> tuple[list[pa.Array], int, int] | None:
        """The wanted columns as text, the number of rows, and the characters used. None for an irregular block."""
        options = self._options
        quoted = options.quote is not None and options.quote in text
        if not self._marks_are_bytes or options.delimiter == "\0":
            return None
        if (options.escape and options.escape in text) or (options.trim and quoted):
            return None
        data = in_arrow_memory(text)
        if quoted and not _matches(data, self._well_quoted):
            text = "" if last else _before_open_quote(text, options.quote_character)
            data = in_arrow_memory(text)
            if not _matches(data, self._well_quoted):
                return None
        if not text or text[0] == "\ufeff":  # Arrow drops a byte order mark wherever a block starts with one
            return None
        if self._irregular and _matches(data, self._irregular):
            return None
        # Where shares meet within a quoted CRLF, Arrow drops the LF.
        shares = shared_among_cores(len(data.as_buffer()), divisible=not (quoted and "\r" in text))
        read = partial(self._read, data.as_buffer(), shares, quoted)
        table = read(self._width, list(wanted) or [0])
        if table is None and (options.trailing_delimiter or options.surplus_fields):
            table = read(self._width + 1, [*wanted, self._width])
            if table is not None and not options.surplus_fields and pc.max(pc.binary_length(table[-1])).as_py():
                return None
        if table is None:
            return None
        return self._trimmed([each.combine_chunks() for each in table.columns[: len(wanted)]]), len(table), len(text)

    def split_plain(self, lines: PlainLines, wanted: Sequence[int]) -> Rows:
        """As `split`, without Arrow's reader, which copies every cell."""
        options = self._options
        require(self._marks_are_bytes and not self._irregular)
        require(not (options.escape and options.escape.encode() in lines))
        quote = options.quote_character.encode()
        quotes = 0 if options.unquoted else lines.count(quote)
        columns = lines.columns(self._width, options.delimiter.encode(), quote if quotes else None)
        if quotes:
            enclosed = [cells.enclosed_in(quote) for cells in columns]
            require(not options.trim and quotes == 2 * np.count_nonzero(enclosed))
            columns = [cells.trimmed(marks, marks) for cells, marks in zip(columns, enclosed, strict=True)]
        return self._trimmed([columns[index].text() for index in wanted]), len(columns[0].starts)

    def _trimmed(self, columns: list[pa.Array]) -> list[pa.Array]:
        return list(map(pc.utf8_trim_whitespace, columns)) if self._options.trim else columns

    def _read(
        self, data: pa.Buffer, shares: dict[str, int], quoted: bool, width: int, wanted: list[int]
    ) -> pa.Table | None:
        names = [str(index) for index in range(width)]
        try:
            return pyarrow.csv.read_csv(
                pa.BufferReader(data),
                pyarrow.csv.ReadOptions(column_names=names, **shares),
                pyarrow.csv.ParseOptions(
                    delimiter=self._options.delimiter,
                    quote_char=quoted and self._options.quote_character,
                    newlines_in_values=quoted,
                ),
                pyarrow.csv.ConvertOptions(
                    column_types=dict.fromkeys(names, pa.string()),
                    include_columns=[names[index] for index in wanted],
                    check_utf8=False,
                ),
            )
        except pa.ArrowInvalid:
            return None


def _matches(data: pa.BinaryScalar, pattern: str) -> bool:
    return bool(pc.match_substring_regex(data, pattern).as_py())


def _before_open_quote(text: str, quote: str) -> str:
    """The longest run of whole lines that has an even number of quotes."""
    end, quotes = len(text), text.count(quote)
    while quotes % 2:
        start = text.rfind("\n", 0, text.rfind(quote, 0, end)) + 1
        end, quotes = start, quotes - text.count(quote, start, end)
    return text[:end]

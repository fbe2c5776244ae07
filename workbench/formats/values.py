"""Single values from their text, as Flink's csv and json formats read them.

Where Flink would silently put another value in its place (`yes` as FALSE, too large a DECIMAL as NULL), that is a bad
value here, unless parse errors are ignored.
"""

import base64
import binascii
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, tzinfo

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.formats.base import MOST_FAULTS, shown
from workbench.formats.time_patterns import PATTERN_KEYS, TimePatterns, fitting_patterns
from workbench.formats.times import read_dates, read_times, read_timestamps
from workbench.types.arrays import Ints, valid_mask
from workbench.types.datatype import BINARIES, FLOATS, INTEGERS, STRINGS, TIMESTAMPS, DataType, Field, Kind
from workbench.types.names import quote_text
from workbench.types.parsing import parse_decimals, parse_floats, parse_integers


@dataclass
class BadValueError(Exception):
    """`index` is the value's place in its array. `text` is None for a NULL where none may be."""

    index: int
    text: str | None
    type: DataType
    column: str = ""

    def describe(self) -> str:
        if self.text is None:
            return f"Column `{self.column}` is NOT NULL, but this row has no value for it."
        value = f"holds {shown(self.text)}" if self.text else "is empty"
        return f"Column `{self.column}` {value}, which cannot be read as {self.type.with_nullable(True)}."


@dataclass
class ValueReader:
    zone: tzinfo
    lenient: bool
    """Whether a bad value becomes NULL."""
    patterns: TimePatterns = field(default_factory=TimePatterns)
    nulled: int = 0
    misses: list[BadValueError] = field(default_factory=list)
    """How many have in the last call of `columns`, and the first few."""

    def columns(
        self, fields: Sequence[Field], convert: Callable[[int, Field], pa.Array], event_time: str | None
    ) -> tuple[pa.Array, ...]:
        """Raises the first row's bad value; or a bad event time before any, since no option gets past that."""
        columns, bad_values, misses, self.nulled = [], [], [], 0
        for place, each in enumerate(fields):
            self.misses = []
            try:
                columns.append(convert(place, each))
                refuse_nulls(columns[-1], each.type)
            except BadValueError as bad:
                bad_values.append(replace(bad, column=each.name))
            misses += [replace(miss, column=each.name) for miss in self.misses]
        if bad_values:
            raise min(bad_values, key=lambda bad: (bad.column != event_time, bad.index))
        self.misses = sorted(misses, key=lambda miss: miss.index)[:MOST_FAULTS]
        return tuple(columns)

    @contextmanager
    def restating(self, restate: Callable[[BadValueError], BadValueError]) -> Iterator[None]:
        """Tells of bad values within, raised or passed over, in the terms of the array around them."""
        known = len(self.misses)
        try:
            yield
        except BadValueError as bad:
            raise restate(bad) from None
        self.misses[known:] = map(restate, self.misses[known:])

    def read(self, text: pa.Array, type: DataType) -> pa.Array:
        if type.kind in STRINGS:
            return text
        values = self._parse(self.patterns.in_iso(text, type.kind), type)
        if values.null_count > text.null_count:
            self.reject(np.flatnonzero(valid_mask(text) & ~valid_mask(values)), lambda row: text[row].as_py(), type)
        return values

    def reject(self, rows: Sequence[int] | Ints, text_of: Callable[[int], str], type: DataType) -> None:
        """Raises the first of these bad values, or if lenient counts them."""
        for row in map(int, rows[:MOST_FAULTS]):
            bad = BadValueError(row, text_of(row), type)
            if not self.lenient:
                raise bad
            self.misses.append(bad)
        self.nulled += len(rows)

    def _parse(self, text: pa.Array, type: DataType) -> pa.Array:
        if type.kind in INTEGERS:
            return _parse_integers(text, type)
        if type.kind in FLOATS:
            return parse_floats(text, type)
        if type.kind in TIMESTAMPS:
            return read_timestamps(text, type, self.zone)
        if type.kind in BINARIES:
            return pa.array(map(_from_base64, text.to_pylist()), pa.binary())
        match type.kind:
            case Kind.DECIMAL:
                return _parse_decimals(text, type)
            case Kind.DATE:
                return read_dates(text)
            case Kind.TIME:
                return read_times(text, type)
        words = pc.ascii_lower(pc.ascii_trim_whitespace(text))
        truths = pc.equal(words, "true")
        return truths if self.lenient else pc.if_else(pc.or_(truths, pc.equal(words, "false")), truths, None)


def in_collection(offsets: pa.Array, bad: BadValueError) -> BadValueError:
    """A bad element, as a fault of the array or map that holds it."""
    return replace(bad, index=int(np.searchsorted(offsets, bad.index, "right")) - 1)


def refuse_nulls(values: pa.Array, type: DataType) -> None:
    if values.null_count and not type.nullable:
        raise BadValueError(int(np.argmin(valid_mask(values))), None, type)


def event_time_fix(bad: BadValueError) -> str:
    """Reading it as NULL would only fail the job a step later."""
    fix = "Every row needs an event time, so correct this row or remove it."
    return f"{fix} {roomier}" if bad.text and (roomier := roomier_type(bad)) else fix


def pattern_fix(bad: BadValueError, format: str, known: TimePatterns) -> str | None:
    """The option that would read a date or a time in another spelling."""
    kind = Kind.TIMESTAMP if bad.type.kind in TIMESTAMPS else bad.type.kind
    if kind not in PATTERN_KEYS or not bad.text:
        return None
    text = pa.array([bad.text])
    patterns = fitting_patterns(text, kind) or (fitting_patterns(text, Kind.DATE) if kind is Kind.TIMESTAMP else [])
    if not patterns:
        return None
    key, given = f"'{format}.{PATTERN_KEYS[kind]}'", known.patterns(kind)
    choices = " or ".join(map(quote_text, patterns))
    return f"{key} does not fit it, but {choices} does." if given else f"Add {key} = {choices}."


def roomier_type(bad: BadValueError) -> str | None:
    """A fix for a bad value that another column type would hold."""
    text = pa.array([bad.text], pa.string())
    if bad.type.kind in TIMESTAMPS | {Kind.DATE, Kind.TIME}:
        if re.fullmatch(r"[2-6]\d{4}(\.\d+)?", bad.text or ""):
            return "It looks like a spreadsheet's count of days. Format the column as dates there, and save it again."
        if (bad.text or "").isdecimal():
            return "For epoch milliseconds, declare it BIGINT and add a column AS TO_TIMESTAMP_LTZ(that, 3)."
        if bad.type.kind is Kind.DATE and not read_timestamps(text, DataType(Kind.TIMESTAMP), UTC).null_count:
            return "Declare it TIMESTAMP(3)."
        if bad.type.kind in TIMESTAMPS and not read_dates(text).null_count:
            return "Declare it DATE."
        return "For another spelling, declare it STRING and add a column AS TO_TIMESTAMP(that, 'its pattern')."
    if bad.type.kind is Kind.BOOLEAN:
        return "Only true and false are booleans. Declare it STRING, and CAST that to BOOLEAN."
    if parse_floats(text, DataType(Kind.DOUBLE)).null_count:
        return None
    if bad.type.kind in INTEGERS and not _parse_integers(text, DataType(Kind.BIGINT)).null_count:
        return "Declare it BIGINT."
    return "Declare it DOUBLE, or a DECIMAL with room for it."


def _parse_integers(text: pa.Array, type: DataType) -> pa.Array:
    """Stricter than CAST, which drops a fraction, and than Arrow, which takes hexadecimal."""
    if not _may_hold(text, b"xX"):
        with suppress(pa.ArrowInvalid):
            return text.cast(type.arrow)
    trimmed = pc.ascii_trim_whitespace(text)
    return parse_integers(pc.if_else(pc.match_substring_regex(trimmed, r"^[+-]?\d+$"), trimmed, None), type)


def _parse_decimals(text: pa.Array, type: DataType) -> pa.Array:
    """Stricter than CAST, which takes `1.5d` and a lone point."""
    refused = pc.match_substring_regex(text, "[dDfF]") if _may_hold(text, b"dDfF") else pc.equal(text, ".")
    return parse_decimals(pc.if_else(refused, None, text) if refused.true_count else text, type)


def _may_hold(text: pa.Array, characters: bytes) -> bool:
    """One look through the memory of all values, which is far quicker than a look at each."""
    memory = bytes(text.buffers()[2] or b"")
    return any(character in memory for character in characters)


def _from_base64(text: str | None) -> bytes | None:
    try:
        return None if text is None else base64.b64decode(text, validate=True)
    except (binascii.Error, ValueError):
        return None

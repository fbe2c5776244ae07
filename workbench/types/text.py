"""Values as text, as `CAST(x AS STRING)` spells them."""

from datetime import tzinfo
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.types import calendar
from workbench.types.arrays import Ints, true_mask, valid_mask
from workbench.types.calendar import DAY, HOUR, MILLISECOND, MINUTE, SECOND
from workbench.types.datatype import INT, DataType, Kind
from workbench.types.digits import Digits, fixed_width
from workbench.types.elementwise import map_distinct, null_unless, numbers, patched
from workbench.types.nested import entries, lists_like
from workbench.types.parsing import Groups
from workbench.types.zones import to_local

_FOUR_DIGIT_YEARS = (-719_528 * DAY, 2_932_897 * DAY)


def to_text(array: pa.Array, source: DataType, zone: tzinfo) -> pa.Array:
    match source.kind:
        case Kind.BOOLEAN:
            return pc.if_else(array, "TRUE", "FALSE")
        case Kind.FLOAT | Kind.DOUBLE:
            return _floats(array)
        case Kind.DECIMAL if source.scale > 6:  # Arrow writes tiny decimals with an exponent
            text = array.cast(pa.string())
            return patched(text, true_mask(pc.match_substring(text, "E")), lambda tiny: f"{Decimal(tiny):f}", text)
        case Kind.BINARY | Kind.VARBINARY:
            try:
                return array.cast(pa.string())
            except pa.ArrowInvalid:
                return map_distinct(lambda data: data.decode(errors="replace"), array, pa.string())
        case Kind.TIME:
            return _times(array, source.precision)
        case Kind.TIMESTAMP | Kind.TIMESTAMP_LTZ:
            return _timestamps(array, source, zone)
        case Kind.DAY_INTERVAL:
            return map_distinct(_day_interval, array.cast(pa.int64()), pa.string())
        case Kind.MONTH_INTERVAL:
            return map_distinct(_month_interval, array, pa.string())
        case Kind.ARRAY:
            (items,) = entries(array)
            return _listed(array, _inner(items, source.fields[0].type, zone), "[", "]")
        case Kind.MAP | Kind.MULTISET:
            keys, values = entries(array)
            value_type = source.fields[1].type if source.kind is Kind.MAP else INT
            pairs = joined(_inner(keys, source.fields[0].type, zone), "=", _inner(values, value_type, zone))
            return _listed(array, pairs, "{", "}")
        case Kind.ROW:
            fields = [
                _inner(column, field.type, zone) for column, field in zip(array.flatten(), source.fields, strict=True)
            ]
            return null_unless(valid_mask(array), joined("(", pc.binary_join_element_wise(*fields, ", "), ")"))
    return array.cast(pa.string())


def joined(*parts: pa.Array | str) -> pa.Array:
    """The parts of each row as one text; NULL if any is."""
    return pc.binary_join_element_wise(*parts, "")


def _floats(array: pa.Array) -> pa.Array:
    """Java writes 0.001 up to 10,000,000 plainly and the rest with an exponent, always with a fraction."""
    values = numbers(array)
    sizes = np.abs(values).astype(np.float64)
    text = joined(array.cast(pa.string()), pc.if_else(pa.array(values == np.floor(values)), ".0", ""))
    rest = pa.array(~(((sizes >= 1e-3) & (sizes < 1e7)) | (sizes == 0)))
    return pc.replace_with_mask(text, rest, _scientific(_digits(array.filter(rest)))) if rest.true_count else text


def _digits(array: pa.Array) -> pa.Array:
    """The shortest digits that tell each number apart, but as many as Java 17 writes for one that fits a BIGINT."""
    values = numbers(array)
    spare_bits = np.frexp(values)[1] - np.finfo(values.dtype).nmant - 3
    whole = (spare_bits >= -1) & (np.abs(values) < 2.0**63)
    step = 10 ** np.where(whole & (spare_bits > 0), spare_bits * np.log10(2), 0).astype(np.int64)
    rounded = (np.where(whole, np.abs(values), 0).astype(np.int64) + step // 2) // step * step
    signed = pa.array(np.where(values < 0, -rounded, rounded))
    return pc.if_else(whole, signed.cast(pa.string()), array.cast(pa.string()))


def _scientific(shortest: pa.Array) -> pa.Array:
    parts = Groups(shortest, r"^(?P<sign>-?)(?P<whole>\d+)\.?(?P<fraction>\d*)(?:e\+?(?P<exponent>-?\d+))?$")
    digits = pc.ascii_ltrim(joined(parts.text("whole"), parts.text("fraction")), "0")
    exponent = parts.number("exponent") + numbers(pc.binary_length(digits)) - 1
    exponent -= numbers(pc.binary_length(parts.text("fraction")))
    mantissa = pc.utf8_replace_slice(pc.ascii_rpad(pc.ascii_rtrim(digits, "0"), 2, "0"), 1, 1, ".")
    finite = joined(parts.text("sign"), mantissa, "E", pa.array(exponent).cast(pa.string()))
    words = pc.if_else(pc.ends_with(shortest, "nan"), "NaN", pc.replace_substring(shortest, "inf", "Infinity"))
    return pc.if_else(parts.matched, finite, words)


def _timestamps(array: pa.Array, source: DataType, zone: tzinfo) -> pa.Array:
    micros = calendar.micros_of(array)
    if source.kind is Kind.TIMESTAMP_LTZ:
        micros = to_local(micros, zone)
    far = (micros < _FOUR_DIGIT_YEARS[0]) | (micros >= _FOUR_DIGIT_YEARS[1])
    days = micros // DAY
    clock = micros - days * DAY
    year, month, day = calendar.civil(days * ~far)
    parts: list[Digits | str] = [Digits(year, 4), "-", Digits(month, 2), "-", Digits(day, 2), " "]
    nanos = np.add(clock * 1000, calendar.nanos_of(array))
    parts += _clock(nanos, source.precision)
    text = fixed_width(parts, len(array))
    if far.any():
        dates = patched(
            pc.utf8_slice_codeunits(text, 0, 10), far, lambda day: str(np.datetime64(day, "D")), pa.array(days)
        )
        text = joined(dates, pc.utf8_slice_codeunits(text, 10))
    return null_unless(valid_mask(array), text)


def _clock(nanos: Ints, precision: int) -> list[Digits | str]:
    """Of nanoseconds since midnight, which are taken apart from the last digit on."""
    widths = [min(precision - start, 3) for start in range(0, precision, 3)]
    rest, fields = nanos // 10 ** (9 - precision), []
    for base in reversed((60, 60, *(10**width for width in widths))):
        higher = rest // base
        fields.append(rest - higher * base)
        rest = higher
    minute, second, *fraction = reversed(fields)
    point = ["."] if precision else []
    return [Digits(rest, 2), ":", Digits(minute, 2), ":", Digits(second, 2), *point, *map(Digits, fraction, widths)]


def _times(array: pa.Array, precision: int) -> pa.Array:
    """Arrow writes three digits of a fraction. Flink drops its last zeros, but for one."""
    text = pc.utf8_slice_codeunits(array.cast(pa.string()), 0, len("00:00:00") + bool(precision) + precision)
    return pc.replace_substring_regex(text, r"(\.\d+?)0+$", r"\1") if precision else text


def _day_interval(millis: int) -> str:
    size = abs(millis) * MILLISECOND
    clock = f"{size % DAY // HOUR:02}:{size % HOUR // MINUTE:02}:{size % MINUTE // SECOND:02}.{abs(millis) % 1000:03}"
    return f"{'-' if millis < 0 else '+'}{size // DAY} {clock}"


def _month_interval(months: int) -> str:
    return f"{'-' if months < 0 else '+'}{abs(months) // 12}-{abs(months) % 12:02}"


def _inner(array: pa.Array, source: DataType, zone: tzinfo) -> pa.Array:
    return to_text(array, source, zone).fill_null("NULL")


def _listed(collections: pa.Array, items: pa.Array, opening: str, closing: str) -> pa.Array:
    return joined(opening, pc.binary_join(lists_like(collections, items), ", "), closing)

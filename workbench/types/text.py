"""Values as text, as `CAST(x AS STRING)` spells them."""

from datetime import tzinfo
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.types import calendar
from workbench.types.arrays import from_stored, true_mask, valid_mask
from workbench.types.calendar import DAY, HOUR, MILLISECOND, MINUTE, SECOND
from workbench.types.datatype import INT, DataType, Kind
from workbench.types.elementwise import map_distinct, null_unless, numbers, patched
from workbench.types.nested import entries, lists_like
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
            text = _cut_fraction(array.cast(pa.string()), 3, min(source.precision, 3))
            return pc.replace_substring_regex(text, r"(\.\d+?)0+$", r"\1") if source.precision else text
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
    sizes = np.abs(values)
    shortest = array.cast(pa.string())
    text = joined(shortest, pc.if_else(pa.array(values == np.floor(values)), ".0", ""))
    plain = ((sizes >= 1e-3) & (sizes < 1e7)) | (sizes == 0)
    return patched(text, ~plain, _scientific, shortest)


def _scientific(shortest: str) -> str:
    value = Decimal(shortest)
    if not value.is_finite():
        return str(value).replace("-NaN", "NaN")
    digits = "".join(map(str, value.as_tuple().digits)).rstrip("0")
    return f"{'-' if value < 0 else ''}{digits[0]}.{digits[1:] or '0'}E{value.adjusted()}"


def _timestamps(array: pa.Array, source: DataType, zone: tzinfo) -> pa.Array:
    micros = calendar.micros_of(array)
    if source.kind is Kind.TIMESTAMP_LTZ:
        micros = to_local(micros, zone)
    local = from_stored(micros, pa.timestamp("us"), valid_mask(array))
    far = (micros < _FOUR_DIGIT_YEARS[0]) | (micros >= _FOUR_DIGIT_YEARS[1])
    text = patched(
        local.cast(pa.string()), far, lambda at: str(np.datetime64(at, "us")).replace("T", " "), pa.array(micros)
    )
    return _cut_fraction(text, 6, source.precision)


def _cut_fraction(text: pa.Array, digits: int, wanted: int) -> pa.Array:
    surplus = digits - wanted if wanted else digits + 1
    return pc.binary_slice(text.view(pa.binary()), 0, -surplus).view(pa.string()) if surplus else text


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

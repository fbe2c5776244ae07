"""Exact arithmetic on DECIMAL arrays.

A decimal is an integer, its *unscaled* value, and a scale: 12.50 is 1250 at scale 2. Unscaled values are an int64
array while the actual numbers allow it, and an array of Python integers otherwise. The same NumPy code serves both.
"""

from decimal import ROUND_DOWN, ROUND_HALF_UP, Context, Decimal

import numpy as np
import pyarrow as pa

from workbench.errors import WorkbenchError
from workbench.types.arrays import Mask, Values, from_stored, stored, valid_mask
from workbench.types.datatype import MAX_DECIMAL_PRECISION, DataType
from workbench.types.elementwise import all_valid, numbers

_ROOMY = 2**62  # below this, a sum of two values still fits an int64
_LOW_WORD = 2**64 - 1
_EXACT_FLOAT_SCALE = 22  # the greatest power of ten that a double holds exactly
_EXACT = Context(prec=1000)


def unscaled(array: pa.Array) -> Values:
    """The unscaled values of a decimal or integer array. NULL gives 0."""
    if not pa.types.is_decimal(array.type):
        return numbers(array).astype(np.int64, copy=False)
    words = stored(array, np.int64).reshape(-1, 2)
    if array.null_count:
        words = words * valid_mask(array)[:, None]
    low, high = np.ascontiguousarray(words[:, 0]), words[:, 1]
    if array.type.precision <= 18 or np.array_equal(low >> 63, high):
        return low
    wide: Values = (high.astype(object) << 64) + low.view(np.uint64).astype(object)
    return wide


def from_unscaled(values: Values, target: DataType, valid: Mask | None = None) -> pa.Array:
    """A decimal array. A value with too many digits for `target` is NULL."""
    limit = 10**target.precision
    if _magnitude(values) >= limit:
        fits = (values < limit) & (values > -limit)
        values, valid = np.where(fits, values, 0), fits if valid is None else valid & fits
    words = np.empty((len(values), 2), np.int64)
    if values.dtype == object:
        words[:, 0], words[:, 1] = (values & _LOW_WORD).astype(np.uint64).view(np.int64), values >> 64
    else:
        words[:, 0], words[:, 1] = values, values >> 63
    return from_stored(words, target.arrow, valid)


def scale_of(array: pa.Array) -> int:
    return int(array.type.scale) if pa.types.is_decimal(array.type) else 0


def shifted(values: Values, digits: int, *, truncate: bool = False) -> Values:
    """`values * 10**digits`. Digits that fall off are rounded half away from zero, or with `truncate` dropped."""
    if digits == 0:
        return values
    factor = 10 ** abs(digits)
    if digits > 0:
        grown: Values = _with_room(values, max(_magnitude(values), 1) * factor) * factor
        return grown
    values = _with_room(values, _magnitude(values) + factor)
    return _signed((abs(values) + (0 if truncate else factor // 2)) // factor, values < 0)


def rescale(array: pa.Array, target: DataType) -> pa.Array:
    """Decimals or integers as `target`."""
    return from_unscaled(shifted(unscaled(array), target.scale - scale_of(array)), target, valid_mask(array))


def wrapped(values: Values) -> Values:
    """The low 64 bits of each value, as Java narrows a number."""
    return (values & _LOW_WORD).astype(np.uint64).view(np.int64) if values.dtype == object else values


def to_floats(values: Values, scale: int) -> Values:
    """The nearest doubles."""
    if not 0 <= scale <= _EXACT_FLOAT_SCALE:
        values = values.astype(object)
    floats: Values = (values / 10**scale if scale >= 0 else values * 10**-scale).astype(np.float64, copy=False)
    return floats


def from_floats(floats: Values, scale: int, *, truncate: bool = False) -> Values:
    """Finite doubles as unscaled values, rounded on the digits that they print as: 1.005 becomes 1.01."""
    sizes = np.abs(floats)
    values = np.zeros(len(floats), np.int64)
    easy = np.zeros(len(floats), np.bool_)
    if 0 <= scale <= _EXACT_FLOAT_SCALE:
        # A boundary of at most 15 digits prints as itself, so comparing with its double compares the digits.
        factor = float(10**scale)
        easy = sizes < 1e14 / factor
        sizes = np.where(easy, sizes, 0)
        if truncate:
            nearest = np.rint(sizes * factor)
            values = nearest.astype(np.int64) - (sizes < nearest / factor)
        else:
            below = np.floor(sizes * factor)
            values = below.astype(np.int64) + (sizes >= (below + 0.5) / factor)
        values = _signed(values, floats < 0)
    if not easy.all():
        values = values.astype(object)
        rounding = ROUND_DOWN if truncate else ROUND_HALF_UP
        values[~easy] = [
            int(Decimal(repr(value)).scaleb(scale, _EXACT).to_integral_value(rounding))
            for value in floats[~easy].tolist()
        ]
    return values


def aligned(left: pa.Array, right: pa.Array) -> tuple[Values, Values, int]:
    """The unscaled values of both at one scale, and that scale."""
    scale = max(scale_of(left), scale_of(right))
    a, b = (shifted(unscaled(array), scale - scale_of(array)) for array in (left, right))
    bound = max(_magnitude(a), _magnitude(b))
    return _with_room(a, bound), _with_room(b, bound), scale


def add(left: pa.Array, right: pa.Array, target: DataType) -> pa.Array:
    a, b, scale = aligned(left, right)
    return from_unscaled(shifted(a + b, target.scale - scale), target, all_valid(left, right))


def subtract(left: pa.Array, right: pa.Array, target: DataType) -> pa.Array:
    a, b, scale = aligned(left, right)
    return from_unscaled(shifted(a - b, target.scale - scale), target, all_valid(left, right))


def multiply(left: pa.Array, right: pa.Array, target: DataType) -> pa.Array:
    a, b = unscaled(left), unscaled(right)
    product = _with_room(a, _magnitude(a) * _magnitude(b)) * b
    digits = target.scale - scale_of(left) - scale_of(right)
    return from_unscaled(shifted(product, digits), target, all_valid(left, right))


def divide(left: pa.Array, right: pa.Array, target: DataType) -> pa.Array:
    valid = all_valid(left, right)
    digits = target.scale - scale_of(left) + scale_of(right)
    a, b = shifted(unscaled(left), max(digits, 0)), shifted(divisors(unscaled(right), valid), max(-digits, 0))
    bound = _magnitude(a) + _magnitude(b)
    a, b = _with_room(a, bound), _with_room(b, bound)
    quotients = _signed((abs(a) + abs(b) // 2) // abs(b), (a < 0) != (b < 0))
    if bound >= 10 ** (MAX_DECIMAL_PRECISION - 1):
        # Flink rounds to 38 digits before it rounds to the scale, which can only show in numbers this long.
        first = Context(prec=MAX_DECIMAL_PRECISION, rounding=ROUND_HALF_UP)
        quotients[:] = [int(first.divide(x, y).to_integral_value(ROUND_HALF_UP)) for x, y in zip(a, b, strict=True)]
    return from_unscaled(quotients, target, valid)


def remainder(left: pa.Array, right: pa.Array, target: DataType) -> pa.Array:
    """What is left after dividing toward zero; it has the sign of `left`."""
    valid = all_valid(left, right)
    a, b, scale = aligned(left, right)
    rest = _signed(abs(a) % abs(divisors(b, valid)), a < 0)
    return from_unscaled(shifted(rest, target.scale - scale), target, valid)


def divisors(values: Values, valid: Mask) -> Values:
    """`values`, made safe to divide by in rows whose result is NULL anyway."""
    zero = values == 0
    if not zero.any():
        return values
    if (zero & valid).any():
        raise WorkbenchError("Division by zero.", fix="To get NULL instead, divide by NULLIF(divisor, 0).")
    return np.where(zero, 1, values)


def _magnitude(values: Values) -> int:
    return max(int(values.max()), -int(values.min())) if len(values) else 0


def _with_room(values: Values, bound: int) -> Values:
    """`values` in a form that can hold numbers up to `bound`."""
    return values.astype(np.int64 if bound < _ROOMY and _magnitude(values) < _ROOMY else object, copy=False)


def _signed(sizes: Values, negative: Mask) -> Values:
    return np.where(negative, -sizes, sizes) if negative.any() else sizes

"""Decimal arithmetic agrees with Python's `decimal`, on both sides of the switch from int64 to long integers."""

import operator
import random
from decimal import ROUND_DOWN, ROUND_HALF_UP, Context, Decimal

import numpy as np
import pyarrow as pa
import pytest

from workbench.errors import WorkbenchError
from workbench.types import decimals
from workbench.types.datatype import decimal
from workbench.types.parsing import parse_decimals

EXACT = Context(prec=200)
FLINK_DIVISION = Context(prec=38, rounding=ROUND_HALF_UP)


def random_type(rng):
    precision = rng.choice([1, 5, 9, 12, 18, 19, 20, 30, 38])
    return decimal(precision, rng.randint(0, precision))


def random_values(rng, of_type):
    limit = 10 ** rng.randint(1, of_type.precision) - 1
    edges = [each for each in (limit, 2**62, 2**63 - 1, 2**63, 5, 1) if each <= limit]
    sizes = [*rng.choices(edges, k=4), *(rng.randint(1, limit) for _ in range(6))]
    values = [Decimal(size * rng.choice([1, -1])).scaleb(-of_type.scale, EXACT) for size in sizes]
    return rng.sample([*values, None], 11)


def fitted(value, target):
    rounded = value.quantize(Decimal(1).scaleb(-target.scale), ROUND_HALF_UP, EXACT)
    return rounded if rounded.copy_abs() < 10 ** (target.precision - target.scale) else None


@pytest.mark.parametrize(
    ("kernel", "reference"),
    [
        (decimals.add, EXACT.add),
        (decimals.subtract, EXACT.subtract),
        (decimals.multiply, EXACT.multiply),
        (decimals.divide, FLINK_DIVISION.divide),
        (decimals.remainder, EXACT.remainder),
    ],
    ids=operator.attrgetter("__name__"),
)
def test_arithmetic_rounds_half_up_and_overflows_to_null(kernel, reference):
    rng = random.Random(1)
    for _ in range(300):
        left_type, right_type, target = (random_type(rng) for _ in range(3))
        left, right = random_values(rng, left_type), random_values(rng, right_type)

        result = kernel(pa.array(left, left_type.arrow)[1:], pa.array(right, right_type.arrow)[1:], target)

        pairs = zip(left[1:], right[1:], strict=True)
        assert result.to_pylist() == [None if None in pair else fitted(reference(*pair), target) for pair in pairs]


def test_text_and_other_scales_round_the_same_way():
    rng = random.Random(2)
    for _ in range(300):
        source, target = random_type(rng), random_type(rng)
        values = random_values(rng, source)
        expected = [value and fitted(value, target) for value in values]

        assert decimals.rescale(pa.array(values, source.arrow), target).to_pylist() == expected
        assert parse_decimals(pa.array([value and f"{value:f}" for value in values]), target).to_pylist() == expected


@pytest.mark.parametrize(("truncate", "rounding"), [(False, ROUND_HALF_UP), (True, ROUND_DOWN)])
@pytest.mark.parametrize("scale", [-2, 0, 2, 7, 25])
def test_doubles_round_on_their_printed_digits(scale, truncate, rounding):
    rng = random.Random(3)
    floats = [float(f"{rng.randint(-(10**6), 10**6)}5e{rng.randint(-10, 12)}") for _ in range(2000)]
    floats += [*np.nextafter(floats, 0).tolist(), 1.005, 0.29, 0.0]

    result = decimals.from_floats(np.array(floats), scale, truncate=truncate)

    assert result.tolist() == [Decimal(repr(each)).scaleb(scale).to_integral_value(rounding) for each in floats]


def test_only_a_row_with_a_result_can_divide_by_zero():
    money = decimal(5, 2)
    zero = pa.array([Decimal(0)], money.arrow)

    assert decimals.divide(pa.nulls(1, money.arrow), zero, money).to_pylist() == [None]
    with pytest.raises(WorkbenchError, match="Division by zero"):
        decimals.divide(zero, zero, money)

"""The aggregate functions: what each takes and gives. `operators/accumulators.py` computes them."""

from collections.abc import Callable
from dataclasses import dataclass

from workbench.types.datatype import (
    BIGINT,
    MAX_DECIMAL_PRECISION,
    NUMBERS,
    STRING,
    STRINGS,
    TIMESTAMPS,
    DataType,
    Kind,
    decimal,
)

_ORDERED = NUMBERS | STRINGS | TIMESTAMPS | {Kind.BOOLEAN, Kind.DATE, Kind.TIME}


@dataclass(frozen=True)
class AggregateFunction:
    name: str
    signature: str
    doc: str
    accepts: frozenset[Kind]
    result: Callable[[DataType], DataType]
    retracts: bool = False
    """Whether it can take back a row, as it must over an updating input."""
    follows_arrival: bool = False
    """Whether the order of the rows matters, so that slices of a window cannot be merged."""


def _same(argument: DataType) -> DataType:
    return argument.with_nullable(True)


def _widened(least_scale: int) -> Callable[[DataType], DataType]:
    def result(argument: DataType) -> DataType:
        if argument.kind is Kind.DECIMAL:
            return decimal(MAX_DECIMAL_PRECISION, max(argument.scale, least_scale))
        return _same(argument)

    return result


AGGREGATES = {
    function.name: function
    for function in (
        AggregateFunction(
            "COUNT",
            "COUNT(* | [DISTINCT] value) -> BIGINT",
            "The number of rows, or of values that are not NULL.",
            frozenset(Kind),
            lambda _: BIGINT.with_nullable(False),
            retracts=True,
        ),
        AggregateFunction(
            "SUM",
            "SUM([DISTINCT] number) -> number",
            "The total. An integer keeps its type, and wraps around on overflow.",
            NUMBERS,
            _widened(0),
            retracts=True,
        ),
        AggregateFunction(
            "AVG",
            "AVG([DISTINCT] number) -> number",
            "The mean. That of integers is an integer, cut toward zero.",
            NUMBERS,
            _widened(6),
            retracts=True,
        ),
        AggregateFunction("MIN", "MIN(value) -> value", "The smallest value.", _ORDERED, _same),
        AggregateFunction("MAX", "MAX(value) -> value", "The largest value.", _ORDERED, _same),
        AggregateFunction(
            "FIRST_VALUE",
            "FIRST_VALUE(value) -> value",
            "The first value to arrive that is not NULL.",
            _ORDERED,
            _same,
            follows_arrival=True,
        ),
        AggregateFunction(
            "LAST_VALUE",
            "LAST_VALUE(value) -> value",
            "The last value to arrive that is not NULL.",
            _ORDERED,
            _same,
            follows_arrival=True,
        ),
        AggregateFunction(
            "LISTAGG",
            "LISTAGG([DISTINCT] STRING [, separator]) -> STRING",
            "The values in order of arrival, joined by commas or by the separator.",
            STRINGS,
            lambda _: STRING,
            follows_arrival=True,
        ),
    )
}

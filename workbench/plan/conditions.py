"""What a condition's comparisons with constants say about the rows that pass, before any is read."""

import operator
from collections import defaultdict
from typing import Any

import pyarrow as pa

from workbench.plan.build import conjuncts
from workbench.plan.expressions import Call, Cast, ColumnRef, Expression, Literal
from workbench.types.datatype import Kind

_TESTS = {"=": operator.eq, "<>": operator.ne, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}

_Comparison = tuple[str, Any]


def pinned_columns(condition: Expression) -> set[int]:
    """The columns that can have only one value."""
    return {column.index for (column, _), tests in _comparisons(condition).items() if _only_values(tests)}


def is_never_true(condition: Expression) -> bool:
    for part in conjuncts(condition):
        if isinstance(part, Literal) and not part.value.as_py():
            return True
        if _is_comparison(part) and any(
            isinstance(side, Literal) and not side.value.is_valid for side in part.arguments
        ):
            return True
    return any(map(_contradict, _comparisons(condition).values()))


def _contradict(tests: list[_Comparison]) -> bool:
    lows, highs = ([value for name, value in tests if name in names] for names in ((">", ">="), ("<", "<=")))
    if lows and highs and max(lows) > min(highs):
        return True
    candidates = [value for name, value in tests if name == "="] + [low for low in lows if low in highs]
    return any(not _TESTS[name](candidate, value) for candidate in candidates for name, value in tests)


def _only_values(tests: list[_Comparison]) -> list[Any]:
    return [value for name, value in tests if name == "=" or (name == ">=" and ("<=", value) in tests)]


def _is_comparison(part: Expression) -> bool:
    return isinstance(part, Call) and part.name in _TESTS


def _comparisons(condition: Expression) -> dict[tuple[ColumnRef, Kind], list[_Comparison]]:
    """For each column, and each kind of constant that it is compared with."""
    found = defaultdict(list)
    for part in conjuncts(condition):
        if isinstance(part, Call) and _is_comparison(part):
            left, right = part.arguments
            for side, name, other in (left, part.name, right), (right, _MIRRORED.get(part.name, part.name), left):
                if (column := _column(side)) and isinstance(other, Literal) and other.value.is_valid:
                    found[column, other.type.kind].append((name, _comparable(other.value)))
    return found


def _column(side: Expression) -> ColumnRef | None:
    """A column as it is, or widened to meet a finer timestamp."""
    if isinstance(side, Cast) and side.type.kind is side.arguments[0].type.kind is Kind.TIMESTAMP:
        side = side.arguments[0] if side.type.precision >= side.arguments[0].type.precision else side
    return side if isinstance(side, ColumnRef) else None


def _comparable(value: pa.Scalar) -> Any:
    return value.value if pa.types.is_temporal(value.type) else value.as_py()  # Python does not hold every year

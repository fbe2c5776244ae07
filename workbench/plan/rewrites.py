"""Rewrites that Flink makes too. They are part of the answer, since they decide which values are ever computed:
a filter can guard a division in a subquery, and a bad field in a column that nothing reads is no error.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import TypeVar

from workbench.plan.build import all_of, conjuncts
from workbench.plan.expressions import ColumnRef, Expression
from workbench.plan.foregone import with_known_empty_input, without_pinned_windows
from workbench.plan.nodes import (
    AssignWatermarks,
    AssignWindows,
    Filter,
    Grouping,
    Node,
    Project,
    RequireValues,
    Scan,
    Sort,
    Step,
    WindowAggregate,
)

E = TypeVar("E", bound=Expression)

_MAX_MERGED_SIZE = 2000  # merging repeats expressions, which nested views could make grow without bound


def optimize(plan: Node) -> Node:
    """An equivalent plan with the same columns."""
    simplified = with_known_empty_input(_simplify(without_pinned_windows(plan)))
    pruned, _ = _prune(simplified, set(range(len(plan.columns))))
    return pruned


def _simplify(node: Node) -> Node:
    return _simplify_top(replace(node, input=_simplify(node.input))) if isinstance(node, Step) else node


def _simplify_top(node: Step) -> Node:
    below = node.input
    if isinstance(below, Project) and _looks_through_projections(node) and _can_merge(_expressions(node), below):
        merged = replace(_rewritten(node, lambda e: e.substitute(below.expressions)), input=below.input)
        return replace(below, input=_simplify_top(merged)) if isinstance(node, Filter) else _simplify_top(merged)
    if isinstance(node, Filter):
        return _pushed_down(node)
    if isinstance(node, WindowAggregate) and node.assigned and isinstance(below, AssignWindows):
        return _sliced(node, below)
    return node


def _looks_through_projections(node: Step) -> bool:
    return isinstance(node, Project | Filter) or (isinstance(node, WindowAggregate) and node.assigned)


def _pushed_down(node: Filter) -> Node:
    match below := node.input:
        case Filter():
            return _simplify_top(Filter(below.input, all_of([below.condition, node.condition])))
        case AssignWindows():
            return _push_below(node, below, dict(enumerate(below.input.refs())))
        case Grouping() if below.keys:
            return _push_below(node, below, {i: key for i, key in enumerate(below.keys) if key.is_repeatable})
    return node


def _can_merge(expressions: Iterable[Expression], below: Project) -> bool:
    used = [below.expressions[part.index] for e in expressions for part in e.walk() if isinstance(part, ColumnRef)]
    size = sum(1 for expression in used for _ in expression.walk())
    return size <= _MAX_MERGED_SIZE + len(used) and all(expression.is_repeatable for expression in used)


def _push_below(node: Filter, below: Step, origins: dict[int, Expression]) -> Node:
    """Filter early on the columns that `below` computes from its input row alone, as `origins` says."""
    early: list[Expression] = []
    late: list[Expression] = []
    for part in conjuncts(node.condition):
        (early if part.used_columns <= origins.keys() and part.is_repeatable else late).append(part)
    if early:
        below = replace(below, input=_simplify_top(Filter(below.input, all_of(early).substitute(origins))))
    return Filter(below, all_of(late)) if late else below


def _sliced(node: WindowAggregate, below: AssignWindows) -> Node:
    """Aggregate each row once, in its slice, unless a key or an aggregate looks at the row's window."""
    if any(index >= len(below.input.columns) for index in _used([*node.keys, *node.aggregates])):
        return node
    return replace(node, input=below.input, time=below.time, assigned=False)


def _prune(node: Node, wanted: set[int]) -> tuple[Node, dict[int, int]]:
    """The node without unwanted columns, as far as it can drop them, and the new place of each that is left."""
    kept = sorted(wanted)
    match node:
        case Scan():
            return replace(node, wanted=tuple(node.wanted[index] for index in kept)), _places(kept)
        case Project():
            expressions, names = tuple(node.expressions[i] for i in kept), tuple(node.names[i] for i in kept)
            return _prune_input(Project(node.input, expressions, names), set())[0], _places(kept)
        case Grouping():
            first = len(node.keys)
            calls = {first + i: call for i, call in enumerate(node.aggregates)}
            dropped = calls.keys() - wanted
            lean = replace(node, aggregates=tuple(call for i, call in calls.items() if i not in dropped))
            return _prune_input(lean, set())[0], _places([i for i in range(len(node.columns)) if i not in dropped])
        case Step():
            width = len(node.input.columns)
            pruned, places = _prune_input(node, {index for index in wanted if index < width})
            return pruned, _places([*places, *range(width, len(node.columns))])
    return node, _places(range(len(node.columns)))


def _prune_input(node: Step, passed_on: set[int]) -> tuple[Step, dict[int, int]]:
    source, places = _prune(node.input, passed_on | _used(_expressions(node)))

    def move(part: Expression) -> Expression | None:
        return replace(part, index=places[part.index]) if isinstance(part, ColumnRef) else None

    return replace(_rewritten(node, lambda expression: expression.rewrite(move)), input=source), places


def _places(kept: Iterable[int]) -> dict[int, int]:
    return {old: new for new, old in enumerate(kept)}


def _used(expressions: Iterable[Expression]) -> set[int]:
    return {index for expression in expressions for index in expression.used_columns}


def _expressions(node: Step) -> list[Expression]:
    found: list[Expression] = []

    def note(expression: Expression) -> Expression:
        found.append(expression)
        return expression

    _rewritten(node, note)
    return found


def _rewritten(node: Step, rule: Callable[[Expression], Expression]) -> Step:
    """The node with `rule` applied to each expression over its input."""

    def one(expression: E) -> E:
        return rule(expression)  # type: ignore[return-value]  # no rule here changes what kind of part a node needs

    def each(expressions: tuple[E, ...]) -> tuple[E, ...]:
        return tuple(map(one, expressions))

    match node:
        case Project():
            return replace(node, expressions=each(node.expressions))
        case Filter():
            return replace(node, condition=one(node.condition))
        case AssignWatermarks():
            return replace(node, time=one(node.time), expression=one(node.expression))
        case AssignWindows():
            return replace(node, time=one(node.time))
        case WindowAggregate():
            return replace(node, keys=each(node.keys), aggregates=each(node.aggregates), time=one(node.time))
        case Grouping():
            return replace(node, keys=each(node.keys), aggregates=each(node.aggregates))
        case Sort():
            return replace(node, keys=tuple(replace(key, column=one(key.column)) for key in node.keys))
        case RequireValues():
            return replace(node, required=each(node.required))
    return node

"""A condition such as `window_start = TIMESTAMP '...'` turns a window aggregate into an ordinary one.

Flink's planner takes a constant key out of GROUP BY. What is left no longer names a window, so the query updates
its result and counts late rows. That shows in the answer, so we do the same.
"""

from dataclasses import replace
from itertools import takewhile

from workbench.errors import UnsupportedError
from workbench.plan.build import conjuncts, literal
from workbench.plan.expressions import Call, Cast, ColumnRef, Expression, Literal
from workbench.plan.nodes import (
    Aggregate,
    AssignWindows,
    Bound,
    Filter,
    Node,
    Project,
    RequireValues,
    Step,
    WindowAggregate,
    chain,
)
from workbench.types.datatype import Kind


def without_pinned_windows(plan: Node) -> Node:
    """Takes the plan as it was bound, in which every window aggregate reads assigned windows."""
    nodes = chain(plan)
    for place, node in enumerate(nodes):
        if not (isinstance(node, WindowAggregate) and node.streaming):
            continue
        before = takewhile(lambda each: not isinstance(each, AssignWindows), reversed(nodes[:place]))
        after = list(takewhile(lambda each: isinstance(each, Project | Filter | RequireValues), nodes[place + 1 :]))
        if any(isinstance(each, Filter) and _pins_a_window(each) for each in (*before, *after)):
            if place + len(after) + 1 < len(nodes):
                raise UnsupportedError(
                    "Going on from a window aggregate whose start or end must equal a constant is not supported yet.",
                    fix="Select the window with a range, such as window_start >= a AND window_start < b.",
                )
            plan = _ordinary(node)
            for step in after:
                assert isinstance(step, Step)
                plan = replace(step, input=plan)
    return plan


def _pins_a_window(node: Filter) -> bool:
    def is_edge(value: Expression) -> bool:
        if isinstance(value, Cast) and value.type.kind is Kind.TIMESTAMP:
            (value,) = value.arguments
        window = node.columns[value.index].window if isinstance(value, ColumnRef) else None
        return window is not None and window[0] is not Bound.TIME

    equalities = [part.arguments for part in conjuncts(node.condition) if isinstance(part, Call) and part.name == "="]
    return any(any(map(is_edge, sides)) and any(isinstance(s, Literal) for s in sides) for sides in equalities)


def _ordinary(node: WindowAggregate) -> Project:
    found = {window[0]: ref for ref in node.input.refs() if (window := node.input.columns[ref.index].window)}
    edges = [found.get(bound) or literal(None, node.columns[-1].type) for bound in Bound]
    aggregate = Aggregate(node.input, (*edges, *node.keys), node.aggregates, streaming=True)
    refs = aggregate.refs()
    return Project(aggregate, (*refs[len(edges) :], *refs[: len(edges)]), tuple(c.name for c in node.columns))

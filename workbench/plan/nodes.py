"""The relational plan. Nodes are immutable, and derive their columns and whether they update."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from enum import Enum
from functools import cached_property
from pathlib import Path

import pyarrow as pa

from workbench.errors import Span
from workbench.plan.expressions import AggregateCall, ColumnRef, Expression
from workbench.plan.table_spec import TableSpec
from workbench.plan.windows import Windows
from workbench.types.datatype import DataType, Field, Kind, timestamp
from workbench.types.names import quote_name


class Bound(Enum):
    START = "window_start"
    END = "window_end"
    TIME = "window_time"


@dataclass(frozen=True)
class Windowing:
    """Windows over a time column of a given type."""

    windows: Windows
    time_type: DataType

    @property
    def follows_zone(self) -> bool:
        return self.time_type.kind is Kind.TIMESTAMP_LTZ

    def columns(self, streaming: bool) -> tuple[Column, ...]:
        edge = timestamp(3).with_nullable(False)
        advice = "To window the results of a window, select window_time, also in GROUP BY, and use that."
        time = DataType(self.time_type.kind, max(self.time_type.precision, 3), nullable=False)
        return (
            Column(Bound.START.value, edge, window=(Bound.START, self), rowtime_advice=advice),
            Column(Bound.END.value, edge, window=(Bound.END, self), rowtime_advice=advice),
            Column(Bound.TIME.value, time, streaming, (Bound.TIME, self)),
        )


@dataclass(frozen=True)
class Column:
    name: str
    type: DataType
    rowtime: bool = False
    """Whether the watermark speaks of this column, so that it can drive a window."""
    window: tuple[Bound, Windowing] | None = None
    rowtime_advice: str | None = field(default=None, compare=False)
    """What to do if the column should drive a window but cannot."""


class Node:
    @cached_property
    def columns(self) -> tuple[Column, ...]:
        raise NotImplementedError

    @property
    def updated_by(self) -> str | None:
        """The clause that makes Flink plan for updates here. None if it only inserts."""
        return None

    @property
    def retracts(self) -> bool:
        """Whether updates really come: Flink plans for them after SELECT DISTINCT too, where they do not."""
        return any(isinstance(node, Aggregate) and node.streaming and node.aggregates for node in chain(self))

    @property
    def fields(self) -> tuple[Field, ...]:
        return tuple(Field(column.name, column.type) for column in self.columns)

    def refs(self) -> list[ColumnRef]:
        return [ColumnRef(column.type, index) for index, column in enumerate(self.columns)]


@dataclass(frozen=True)
class Scan(Node):
    """`wanted` indexes the table's physical columns, and relative paths start at `folder`."""

    table: TableSpec
    folder: Path
    wanted: tuple[int, ...]
    span: Span | None = None

    @cached_property
    def columns(self) -> tuple[Column, ...]:
        fields = self.table.physical_fields
        return tuple(Column(fields[index].name, fields[index].type) for index in self.wanted)


@dataclass(frozen=True)
class Values(Node):
    """Rows of expressions that use no column."""

    schema: tuple[Field, ...]
    rows: tuple[tuple[Expression, ...], ...]

    @cached_property
    def columns(self) -> tuple[Column, ...]:
        return tuple(Column(each.name, each.type) for each in self.schema)


@dataclass(frozen=True)
class Step(Node):
    """A node with one input, whose columns and updates it passes on unless it says otherwise."""

    input: Node

    @cached_property
    def columns(self) -> tuple[Column, ...]:
        return self.input.columns

    @property
    def updated_by(self) -> str | None:
        return self.input.updated_by


@dataclass(frozen=True)
class Project(Step):
    expressions: tuple[Expression, ...]
    names: tuple[str, ...]

    @cached_property
    def columns(self) -> tuple[Column, ...]:
        return tuple(derived_column(e, name, self.input) for e, name in zip(self.expressions, self.names, strict=True))


@dataclass(frozen=True)
class Filter(Step):
    condition: Expression


@dataclass(frozen=True)
class AssignWatermarks(Step):
    """`text` is the expression as the table declares it."""

    time: ColumnRef
    expression: Expression
    text: str

    @cached_property
    def columns(self) -> tuple[Column, ...]:
        columns = list(self.input.columns)
        in_millis = replace(self.time.type, precision=3)  # whatever the table declares
        columns[self.time.index] = Column(columns[self.time.index].name, in_millis, rowtime=True)
        return tuple(columns)


@dataclass(frozen=True)
class AssignWindows(Step):
    """A window table function: each row once for each of its windows, followed by the window's three columns."""

    time: ColumnRef
    windowing: Windowing
    streaming: bool

    @cached_property
    def columns(self) -> tuple[Column, ...]:
        passed = (replace(column, window=None) for column in self.input.columns)
        return (*passed, *self.windowing.columns(self.streaming))


@dataclass(frozen=True)
class Grouping(Step):
    """Gives the keys, then the aggregates."""

    keys: tuple[Expression, ...]
    aggregates: tuple[AggregateCall, ...]
    streaming: bool

    @cached_property
    def columns(self) -> tuple[Column, ...]:
        advice = "GROUP BY ends event time. Only window_time of a window aggregate can drive another window."
        types = (part.type for part in (*self.keys, *self.aggregates))
        return tuple(Column(f"${index}", each, rowtime_advice=advice) for index, each in enumerate(types))


@dataclass(frozen=True)
class Aggregate(Grouping):
    """In streaming mode it updates a group's row as rows come; in batch mode it gives each once, at the end."""

    @property
    def updated_by(self) -> str | None:
        if not self.streaming:
            return None
        if not self.keys:
            return "an aggregate over all rows"
        return f"a {'GROUP BY' if self.aggregates else 'DISTINCT or GROUP BY'} without window_start and window_end"


@dataclass(frozen=True)
class WindowAggregate(Grouping):
    """Gives each group of a window once, when the window fires, followed by the window's three columns.

    `time` is the event time or, if `assigned`, the end of the one window that the row has been assigned to.
    """

    time: ColumnRef
    windowing: Windowing
    assigned: bool

    @cached_property
    def columns(self) -> tuple[Column, ...]:
        return (*super().columns, *self.windowing.columns(self.streaming))


@dataclass(frozen=True)
class SortKey:
    column: ColumnRef
    descending: bool
    nulls_first: bool


@dataclass(frozen=True)
class Sort(Step):
    keys: tuple[SortKey, ...]


@dataclass(frozen=True)
class Limit(Step):
    offset: int
    count: int | None


@dataclass(frozen=True)
class RequireValues(Step):
    """Fails on a NULL in one of `required`, which are a sink's NOT NULL columns."""

    required: tuple[ColumnRef, ...]


@dataclass(frozen=True)
class Target:
    """The table that an INSERT fills."""

    table: TableSpec
    folder: Path
    span: Span | None


def derived_column(expression: Expression, name: str, source: Node) -> Column:
    """A column keeps its part in event time only if it is passed on as it is."""
    if isinstance(expression, ColumnRef):
        return replace(source.columns[expression.index], name=name)
    advice = None
    for index in expression.used_columns:
        if (origin := source.columns[index]).rowtime:
            advice = (
                f"It is computed from {quote_name(origin.name)}, and any expression, even a CAST, loses the watermark. "
                "Use that column as it is, or compute the new one in CREATE TABLE and declare the WATERMARK for it."
            )
    return Column(name, expression.type, rowtime_advice=advice)


def chain(node: Node) -> list[Node]:
    """The nodes from the source up to `node`."""
    return [*chain(node.input), node] if isinstance(node, Step) else [node]


def arrow_schema(fields: tuple[Field, ...]) -> pa.Schema:
    return pa.schema([(each.name, each.type.arrow) for each in fields])

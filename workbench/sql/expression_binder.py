"""Gives the names in an expression their columns, and the expression its type."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from sqlglot import exp

from workbench.catalog import DEFAULT_PATH
from workbench.errors import UnsupportedError, WorkbenchError, did_you_mean, located
from workbench.functions.aggregates import AGGREGATES
from workbench.plan.build import TRUE, UNTYPED_NULL, Builder
from workbench.plan.expressions import AggregateCall, ColumnRef, CurrentWatermark, Expression, Literal
from workbench.plan.nodes import Bound, Column
from workbench.sql import literals
from workbench.sql.syntax import Constant, Conversion, Path, span_of
from workbench.types.datatype import NUMBERS, STRING, STRINGS, DataType, Kind
from workbench.types.names import backticked

_NOT_YET: dict[type, str] = {exp.Window: "OVER", exp.Subquery: "A subquery in an expression", exp.Exists: "EXISTS"}
_GROUP_WINDOWS = {
    f"{kind}{part}" for kind in ("TUMBLE", "HOP", "SESSION") for part in ("", "_START", "_END", "_ROWTIME", "_PROCTIME")
}


@dataclass(frozen=True)
class Scope:
    """The columns that names can mean. `table` qualifies them, and `aliases` are those that SELECT defines."""

    columns: Sequence[Column]
    table: str | None = None
    aliases: Sequence[str] = ()

    def without_qualifier(self, names: Sequence[str]) -> Sequence[str]:
        full = (*DEFAULT_PATH, self.table)
        for length in range(min(len(full), len(names) - 1), 0, -1):
            if tuple(names[:length]) == full[-length:]:
                return names[length:]
        return names

    def column(self, name: str, whole: str) -> ColumnRef:
        """`whole` is the dotted path that starts with `name`."""
        found = [index for index, column in enumerate(self.columns) if column.name == name]
        if len(found) > 1:
            raise WorkbenchError(f"Several columns are called {backticked(name)}.", fix="Rename one with AS.")
        if not found:
            owner = f" in {backticked(self.table)}" if self.table else ""
            raise WorkbenchError(f"There is no column {backticked(whole)}{owner}.", fix=self._advice(name, whole))
        return ColumnRef(self.columns[found[0]].type, found[0])

    def _advice(self, name: str, whole: str) -> str | None:
        names = [column.name for column in self.columns]
        if whole in names:
            return f"A name with dots stands in one pair of backticks: {backticked(whole)}."
        if name in self.aliases:
            return "A name that SELECT gives with AS cannot be used here. Repeat its expression instead."
        if name in (bound.value for bound in Bound):
            return "It comes from a window: FROM TABLE(TUMBLE(TABLE t, DESCRIPTOR(time), INTERVAL '10' SECOND))."
        return did_you_mean(whole, names)


@dataclass(frozen=True)
class ExpressionBinder:
    """In ORDER BY, what is `selected` under a name hides the column of that name, except from aggregates."""

    scope: Scope
    build: Builder
    selected: Mapping[str, Expression] = field(default_factory=dict)

    def bind(self, node: exp.Expr) -> Expression:
        """An expression that may hold aggregates."""
        span = span_of(node)
        with located(span):
            return replace(self._bind(node), span=span)

    def scalar(self, node: exp.Expr, clause: str) -> Expression:
        """An expression that holds none."""
        expression = self.bind(node)
        for part in expression.walk():
            if isinstance(part, AggregateCall):
                fix = "Use HAVING for a condition on an aggregate." if clause == "WHERE" else None
                raise WorkbenchError(f"{part.function.name} cannot be used in {clause}.", span=part.span, fix=fix)
        return expression

    def _bind(self, node: exp.Expr) -> Expression:
        match node:
            case Constant():
                constant: Literal = node.this
                if constant.type.kind is Kind.DAY_INTERVAL and node.meta["leading_digits"] > 3:
                    raise WorkbenchError(
                        "Except as a window's size, Flink takes an INTERVAL of at most 3 digits.",
                        fix="Use a larger unit, or multiply, as in 1000 * INTERVAL '1' SECOND.",
                    )
                return constant
            case Path():
                return self._path(node)
            case exp.Paren():
                return self.bind(node.this)
            case exp.Tuple():
                return self.build.call("ROW", *map(self.bind, node.expressions))
            case Conversion():
                return self.build.cast(self.bind(node.this), node.args["to"], safe=node.args["safe"])
            case exp.Case():
                return self._case(node)
            case exp.Filter():
                return self._aggregate(node.this, self.bind(node.expression))
            case exp.Anonymous():
                return self._aggregate(node, TRUE) if node.name in AGGREGATES else self._call(node)
        raise UnsupportedError(f"{_NOT_YET.get(type(node), 'This expression')} is not supported yet.")

    def _path(self, path: Path) -> Expression:
        if isinstance(path.expressions[-1], exp.Star):
            raise WorkbenchError("A star stands only by itself in SELECT, or in COUNT(*).")
        if len(path.names) == 1 and path.names[0] in self.selected:
            return self.selected[path.names[0]]
        if [name.upper() for name in path.names] == ["PI"] and all(c.name != path.names[0] for c in self.scope.columns):
            return self.build.call("PI")
        name, *fields = names = self.scope.without_qualifier(path.names)
        value: Expression = self.scope.column(name, ".".join(names))
        for field_name in fields:
            value = self.build.call("FIELD", value, literals.text(field_name))
        return value

    def _case(self, node: exp.Case) -> Expression:
        subject = node.this and self.bind(node.this)
        branches = []
        for branch in node.args["ifs"]:
            test = branch.this
            condition = self.build.is_in(subject, [*map(self.bind, test.expressions)]) if subject else self.bind(test)
            branches.append((condition, self.bind(branch.args["true"])))
        default = node.args.get("default")
        return self.build.case(branches, self.bind(default) if default else UNTYPED_NULL, "CASE")

    def _aggregate(self, call: exp.Expr, condition: Expression) -> Expression:
        if call.name not in AGGREGATES:
            self.bind(call)  # says so if it is an aggregate that we lack
            raise WorkbenchError("FILTER follows only an aggregate.")
        nodes = call.expressions
        distinct = bool(nodes) and isinstance(nodes[0], exp.Distinct)
        if distinct:
            nodes = nodes[0].expressions
            if call.name == "COUNT" and len(nodes) > 1:
                raise UnsupportedError("COUNT(DISTINCT) of several values is not supported yet.")
        elif call.name == "COUNT" and nodes and isinstance(nodes[0], exp.Star):
            nodes = []
        elif not nodes or isinstance(nodes[0], exp.Star):
            raise WorkbenchError(f"{call.name} needs a value.", fix=AGGREGATES[call.name].signature)
        arguments = [replace(self, selected={}).bind(argument) for argument in nodes]
        return self.build.aggregate(AGGREGATES[call.name], arguments, distinct=distinct, condition=condition)

    def _call(self, call: exp.Anonymous) -> Expression:
        name, nodes = call.name, call.expressions
        if name in _GROUP_WINDOWS:
            raise UnsupportedError(
                f"{name} as a group window is not supported yet.",
                fix="Write FROM TABLE(TUMBLE(TABLE t, DESCRIPTOR(time), size)) GROUP BY window_start, window_end.",
            )
        if nodes and isinstance(nodes[0], exp.Distinct | exp.Star):
            self.build.call(name, *map(self.bind, nodes[0].expressions))  # says so if it is an aggregate that we lack
            raise WorkbenchError(f"{name} is not an aggregate, so it takes neither DISTINCT nor a star.")
        build = self.build
        match name, [self.bind(node) for node in nodes]:
            case "AND" | "OR", operands:
                return build.connective(name, operands)
            case "IN", [value, *candidates]:
                return self._is_in(value, candidates)
            case "BETWEEN", [value, low, high]:
                return build.between(value, low, high)
            case "BETWEEN SYMMETRIC", [value, low, high]:
                return build.connective("OR", [build.between(value, low, high), build.between(value, high, low)])
            case "IF", [condition, then, otherwise]:
                return build.case([(condition, require_type(then))], require_type(otherwise), name)
            case ("COALESCE", [_, *_] as values) | ("IFNULL", [_, _] as values):
                return build.coalesce(values, name)
            case "NULLIF", [value, other]:
                return build.null_if(value, other)
            case "CURRENT_WATERMARK", [time]:
                return self._current_watermark(time)
            case "IF" | "COALESCE" | "IFNULL" | "NULLIF" | "CURRENT_WATERMARK", values:
                raise WorkbenchError(f"{name} cannot take {len(values)} arguments.")
            case _, arguments:
                return build.call(name, *arguments)
        raise AssertionError

    def _is_in(self, value: Expression, candidates: Sequence[Expression]) -> Expression:
        """Unlike `=`, IN converts listed text and numbers to the value's type. The list must be all of one sort."""
        listed = self.build.unify([each for each in candidates if each.type.kind is not Kind.NULL] or [value], "IN")
        if {value.type.kind, listed[0].type.kind} <= STRINGS | NUMBERS:
            wanted = STRING if value.type.kind in STRINGS else value.type
            candidates = [
                self.build.coerce(each, wanted)
                if isinstance(each, Literal) and each.type.kind is not wanted.kind
                else each
                for each in candidates
            ]
        return self.build.is_in(value, candidates)

    def _current_watermark(self, time: Expression) -> Expression:
        if not (isinstance(time, ColumnRef) and self.scope.columns[time.index].rowtime):
            raise WorkbenchError("CURRENT_WATERMARK takes the column that a table's WATERMARK is for.")
        return CurrentWatermark(DataType(time.type.kind, 3))


def require_type(value: Expression) -> Expression:
    if value.type.kind is Kind.NULL:
        raise WorkbenchError("A bare NULL has no type here.", span=value.span, fix="Write CAST(NULL AS type).")
    return value

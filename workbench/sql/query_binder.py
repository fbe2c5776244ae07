"""Turns a query into a plan. Syntax that is not consumed here is refused, so that nothing is silently ignored."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count

from sqlglot import exp

from workbench.catalog import Catalog, Table, View
from workbench.errors import Span, UnsupportedError, WorkbenchError, located
from workbench.plan import relations
from workbench.plan.build import Builder
from workbench.plan.expressions import AggregateCall, ColumnRef, Expression, Literal
from workbench.plan.nodes import Filter, Limit, Node, Project, Sort, SortKey, Values
from workbench.settings import Settings
from workbench.sql.expression_binder import ExpressionBinder, Scope, require_type
from workbench.sql.statement_parser import parse_query, table_name
from workbench.sql.syntax import Constant, Name, Path, TableFunction, span_of
from workbench.sql.table_binder import bind_table
from workbench.sql.tokens import Text
from workbench.sql.window_binder import bind_window
from workbench.types.datatype import INTEGERS, NESTED, Field, Kind
from workbench.types.names import backticked

_SORTING = ("order", "limit", "offset")
_SELECT_CLAUSES = ("with_", "expressions", "distinct", "from_", "where", "group", "having", *_SORTING)
_CLAUSE_NAMES = {"joins": "JOIN", "windows": "WINDOW", "qualify": "QUALIFY", "recursive": "WITH RECURSIVE"}
_NO_TABLE = Values((), ((),))

Item = tuple[Expression, str]


@dataclass(frozen=True)
class QueryBinder:
    """`named` holds the tables of WITH, and `views` the views that are being expanded."""

    catalog: Catalog
    settings: Settings
    named: Mapping[str, Node] = field(default_factory=dict)
    views: tuple[str, ...] = ()

    @property
    def build(self) -> Builder:
        return Builder(self.settings.zone)

    @property
    def _streaming(self) -> bool:
        return not self.settings.batch_mode

    def result(self, query: exp.Expr) -> Node:
        """A whole query, whose columns get names that differ."""
        plan = self.query(query)
        names: list[str] = []
        for column in plan.columns:
            names.append(_unused(column.name, names))
        return renamed(plan, names)

    def query(self, query: exp.Expr) -> Node:
        with located(span_of(query)):
            binder = self._with(query.args.get("with_"))
            match query:
                case exp.Select():
                    return binder._select(query)
                case exp.Values():
                    return binder._values(query)
                case exp.Subquery():
                    _consumed(query, ("this", "alias", "with_", *_SORTING))
                    inner = binder.query(query.this)
                    items: list[Item] = [(ref, inner.columns[ref.index].name) for ref in inner.refs()]
                    keys = binder._sort_keys(query, items, ExpressionBinder(Scope(inner.columns), self.build))
                    return binder._sorted(_project(inner, items), keys, len(inner.columns), query)
            raise UnsupportedError(f"{query.key.upper()} is not supported yet.")

    def table(self, name: Name) -> Node:
        if name.text in self.named:
            return self.named[name.text]
        with located(name.span):
            entry = self.catalog.find(name.text)
            if isinstance(entry, Table):
                used = name.span or Span(0, 0)
                return bind_table(
                    entry, self.build, used, lambda _, sql: Text(sql, used=used), streaming=self._streaming
                )
            return self._view(name, entry)

    def _view(self, name: Name, view: View) -> Node:
        if name.text in self.views:
            raise WorkbenchError(f"The view {backticked(name.text)} is defined in terms of itself.")
        try:
            query = parse_query(Text(view.query, used=name.span))
            plan = QueryBinder(self.catalog, self.settings, views=(*self.views, name.text)).result(query)
            return renamed(plan, view.column_names) if view.column_names else plan
        except WorkbenchError as error:
            raise type(error)(f"In view {backticked(name.text)}: {error.message}", fix=error.fix) from None

    def _with(self, clause: exp.With | None) -> QueryBinder:
        binder = self
        if clause:
            _consumed(clause, ("expressions",))
            for definition in clause.expressions:
                _consumed(definition, ("this", "alias"))
                plan = _aliased(binder.query(definition.this), definition)
                binder = replace(binder, named={**binder.named, definition.alias: plan})
        return binder

    def _relation(self, node: exp.Expr) -> Node:
        with located(span_of(node)):
            if isinstance(node, TableFunction):
                return _aliased(bind_window(node, self._relation, streaming=self._streaming), node)
            return _aliased(
                self.table(table_name(node.this)) if isinstance(node, exp.Table) else self.query(node.this), node
            )

    def _values(self, values: exp.Values) -> Node:
        columns = list(zip(*self._rows(values), strict=True))
        unified = [self.build.unify([require_type(value) for value in column], "VALUES") for column in columns]
        types = [column[0].type.with_nullable(any(value.type.nullable for value in column)) for column in unified]
        return Values(
            tuple(Field(f"EXPR${i}", each) for i, each in enumerate(types)), tuple(zip(*unified, strict=True))
        )

    def _rows(self, values: exp.Values) -> list[list[Expression]]:
        _consumed(values, ("expressions",))
        binder = ExpressionBinder(Scope(()), self.build)
        rows: list[list[Expression]] = []
        for row in values.expressions:
            is_row = isinstance(row, exp.Tuple) or (isinstance(row, exp.Anonymous) and row.name == "ROW")
            rows.append([binder.scalar(node, "VALUES") for node in (row.expressions if is_row else [row])])
            if len(rows[-1]) != len(rows[0]):
                raise WorkbenchError(
                    f"This row has {len(rows[-1])} values, and the first {len(rows[0])}.", span=span_of(row)
                )
        return rows

    def _select(self, select: exp.Select) -> Node:
        _consumed(select, _SELECT_CLAUSES)
        source = select.args["from_"].this if select.args.get("from_") else None
        plan = self._relation(source) if source else _NO_TABLE
        qualifier = source and (source.alias or (source.this.names[-1] if isinstance(source, exp.Table) else None))
        aliases = [node.alias for node in select.expressions if isinstance(node, exp.Alias)]
        binder = ExpressionBinder(Scope(plan.columns, qualifier, aliases), self.build)
        if where := select.args.get("where"):
            plan = Filter(plan, self.build.condition(binder.scalar(where.this, "WHERE"), "WHERE"))

        items = _items(select.expressions, binder)
        shown = len(items)
        for expression, _ in items:
            require_type(expression)
        keys = self._sort_keys(select, items, binder)
        plan = self._projected(plan, items, select, binder)
        if distinct := select.args.get("distinct"):
            _consumed(distinct, ())
            if len(items) > shown:
                raise WorkbenchError("With DISTINCT, ORDER BY can use only what is selected.", span=items[-1][0].span)
            refs = plan.refs()
            plan, outputs = relations.aggregate(plan, refs, [], streaming=self._streaming)
            plan = _project(plan, [(outputs[ref], name) for ref, (_, name) in zip(refs, items, strict=True)])
        return self._sorted(plan, keys, shown, select)

    def _projected(self, plan: Node, items: list[Item], select: exp.Select, binder: ExpressionBinder) -> Node:
        """The items, computed from the rows or, if the query aggregates, from their groups."""
        group, having = select.args.get("group"), select.args.get("having")
        conditions = [self.build.condition(binder.bind(having.this), "HAVING")] if having else []
        expressions = [*(expression for expression, _ in items), *conditions]
        calls = list(dict.fromkeys(part for e in expressions for part in e.walk() if isinstance(part, AggregateCall)))
        if not (group or having or calls):
            return _project(plan, items)
        keys = list(dict.fromkeys(require_type(binder.scalar(node, "GROUP BY")) for node in _group_keys(group)))
        with located(select.args.get("from_") and span_of(select.args["from_"])):
            grouped, outputs = relations.aggregate(plan, keys, calls, streaming=self._streaming)

        def over_groups(part: Expression) -> Expression | None:
            if isinstance(part, ColumnRef) and part not in outputs:
                name = backticked(plan.columns[part.index].name)
                raise WorkbenchError(
                    f"{name} is neither grouped nor aggregated.",
                    span=part.span,
                    fix=f"Add {name} to GROUP BY, or use an aggregate such as MAX({name}).",
                )
            return None if isinstance(part, Literal) else outputs.get(part)

        for condition in conditions:
            grouped = Filter(grouped, condition.rewrite(over_groups))
        return _project(grouped, [(expression.rewrite(over_groups), name) for expression, name in items])

    def _sort_keys(self, query: exp.Expr, items: list[Item], binder: ExpressionBinder) -> list[tuple[int, exp.Expr]]:
        """The item that each part of ORDER BY sorts on. Those that are not selected are added to `items`."""
        keys = []
        shown = list(items)
        for ordered in query.args["order"].expressions if query.args.get("order") else ():
            _consumed(ordered, ("this", "desc", "nulls_first"))
            expression = _sort_expression(ordered.this, shown, binder)
            if expression not in (known for known, _ in items):
                items.append((expression, f"${len(items)}"))
            keys.append(([known for known, _ in items].index(expression), ordered))
        return keys

    def _sorted(self, plan: Node, keys: list[tuple[int, exp.Expr]], shown: int, query: exp.Expr) -> Node:
        limit, offset = query.args.get("limit"), query.args.get("offset")
        if keys and (limit or offset or _is_outermost(query)):  # as in Flink, a subquery's order alone means nothing
            with located(span_of(query.args["order"])):
                refs = plan.refs()
                self._check_sort([refs[index] for index, _ in keys], plan, limited=bool(limit))
            directions = [(refs[i], bool(key.args.get("desc")), key.args["nulls_first"]) for i, key in keys]
            plan = Sort(plan, tuple(SortKey(*direction) for direction in directions))
        if clause := limit or offset:
            with located(span_of(clause)):
                if plan.retracts:
                    raise UnsupportedError(f"LIMIT on rows that {plan.updated_by} updates is not supported yet.")
                if self._streaming and not limit:
                    raise WorkbenchError("In streaming mode, OFFSET needs a LIMIT.")
                plan = Limit(plan, _row_count(offset) if offset else 0, _row_count(limit) if limit else None)
        return _project(plan, [(ref, plan.columns[ref.index].name) for ref in plan.refs()[:shown]])

    def _check_sort(self, keys: list[ColumnRef], plan: Node, *, limited: bool) -> None:
        if any(key.type.kind in NESTED for key in keys):
            raise UnsupportedError("Sorting by a nested value is not supported yet.")
        fix = "Switch to batch mode: SET 'execution.runtime-mode' = 'batch'."
        if self._streaming and (limited or plan.columns[keys[0].index].rowtime):
            raise UnsupportedError("ORDER BY in streaming mode is not supported yet.", fix=fix)
        if self._streaming:
            raise WorkbenchError("A stream has no end, so Flink sorts it only by event time or with a LIMIT.", fix=fix)


def renamed(plan: Node, names: Sequence[str]) -> Node:
    if len(names) != len(plan.columns):
        raise WorkbenchError(f"There are {len(names)} names for {len(plan.columns)} columns.")
    return Project(plan, tuple(plan.refs()), tuple(names))


def _is_outermost(query: exp.Expr) -> bool:
    return query.find_ancestor(exp.Select) is None


def _aliased(plan: Node, node: exp.Expr) -> Node:
    return renamed(plan, node.alias_column_names) if node.alias_column_names else plan


def _project(plan: Node, items: Sequence[Item]) -> Project:
    return Project(plan, tuple(expression for expression, _ in items), tuple(name for _, name in items))


def _items(nodes: Sequence[exp.Expr], binder: ExpressionBinder) -> list[Item]:
    items: list[Item] = []
    for node in nodes:
        if isinstance(node, Path) and isinstance(node.expressions[-1], exp.Star):
            with located(span_of(node)):
                for expression, name in _star(node, binder):
                    items.append((replace(expression, span=span_of(node)), _unused(name, [n for _, n in items])))
        else:
            items.append((binder.bind(node.unalias()), node.alias or _default_name(node, len(items))))
    return items


def _star(path: Path, binder: ExpressionBinder) -> list[Item]:
    scope = binder.scope
    if len(scope.without_qualifier(path.names)) == 1:
        if not scope.columns:
            raise WorkbenchError("SELECT * needs a FROM.")
        return [(scope.column(column.name, column.name), column.name) for column in scope.columns]
    names = path.expressions[:-1]
    row = binder.bind(Path(expressions=names))
    if row.type.kind is not Kind.ROW:
        raise WorkbenchError(f"{backticked(names[-1].name)} is {row.type}, which has no fields.")
    return [(binder.bind(Path(expressions=[*names, exp.Identifier(this=f.name)])), f.name) for f in row.type.fields]


def _default_name(node: exp.Expr, position: int) -> str:
    while isinstance(node, exp.Paren):
        node = node.this
    if isinstance(node, Path):
        return node.names[-1]
    return node.name if isinstance(node, exp.Anonymous) and node.meta.get("bare") else f"EXPR${position}"


def _unused(name: str, taken: Collection[str]) -> str:
    return name if name not in taken else next(f"{name}{n}" for n in count() if f"{name}{n}" not in taken)


def _group_keys(group: exp.Group | None) -> list[exp.Expr]:
    keys: list[exp.Expr] = []
    if group:
        _consumed(group, ("expressions",))
        for node in group.expressions:
            if isinstance(node, exp.GroupingSets | exp.Rollup | exp.Cube):
                raise UnsupportedError("GROUPING SETS, ROLLUP and CUBE are not supported yet.", span=span_of(group))
            keys += node.expressions if isinstance(node, exp.Tuple) else [node]
    return keys


def _sort_expression(node: exp.Expr, items: Sequence[Item], binder: ExpressionBinder) -> Expression:
    """A number is a place in SELECT, and a name that SELECT gives hides a column of that name."""
    if isinstance(node, Constant) and node.this.type.kind in INTEGERS:
        if not 1 <= (place := node.this.value.as_py()) <= len(items):
            raise WorkbenchError(f"There is no column number {place}.", span=span_of(node))
        return items[int(place) - 1][0]
    return replace(binder, selected={name: expression for expression, name in items}).bind(node)


def _row_count(clause: exp.Expr) -> int:
    _consumed(clause, ("expression", "count", "direction", "limit_options"))
    node = clause.args.get("expression") or clause.args.get("count")
    if not isinstance(node, Constant) or node.this.type.kind not in INTEGERS or node.this.value.as_py() < 0:
        raise WorkbenchError("Expected a number of rows.")
    return int(node.this.value.as_py())


def _consumed(node: exp.Expr, known: Collection[str]) -> None:
    for key, value in node.args.items():
        if value and key not in known:
            part = value[0] if isinstance(value, list) else value
            span = span_of(part if isinstance(part, exp.Expr) else node)
            if key in _CLAUSE_NAMES:
                raise UnsupportedError(f"{_CLAUSE_NAMES[key]} is not supported yet.", span=span)
            raise WorkbenchError(f"Flink has no such form of {node.key.upper()}.", span=span)

"""Turns a query into a plan."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from sqlglot import exp

from workbench.catalog import Catalog, Table, View
from workbench.errors import Span, UnsupportedError, WorkbenchError, located
from workbench.plan import relations
from workbench.plan.build import Builder
from workbench.plan.expressions import AggregateCall, ColumnRef, Expression, Literal
from workbench.plan.nodes import Filter, Node, Project, Values
from workbench.settings import Settings
from workbench.sql.expression_binder import ExpressionBinder, Scope, require_type
from workbench.sql.order_binder import sort_keys, sorted_and_cut
from workbench.sql.select_list import Item, project, select_items, unused_name
from workbench.sql.statement_parser import parse_query, table_name
from workbench.sql.syntax import Name, TableFunction, require_only, span_of
from workbench.sql.table_binder import bind_table
from workbench.sql.tokens import Text
from workbench.sql.window_binder import bind_window
from workbench.types.datatype import Field
from workbench.types.names import backticked

_SORTING = ("order", "limit", "offset")
_SELECT_CLAUSES = ("with_", "expressions", "distinct", "from_", "where", "group", "having", *_SORTING)
_NO_TABLE = Values((), ((),))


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
        return renamed(plan, _distinct_names(plan))

    def view_columns(self, query: exp.Expr, given_names: Sequence[str]) -> tuple[str, ...]:
        """Check a new view's query, and give the names of its result."""
        plan = self.query(query)
        names = [column.name for column in (renamed(plan, given_names) if given_names else plan).columns]
        if repeated := next((name for name in names if names.count(name) > 1), None):
            raise WorkbenchError(f"The view has several columns called {backticked(repeated)}.", fix="Rename with AS.")
        return _distinct_names(plan)

    def query(self, query: exp.Expr) -> Node:
        with located(span_of(query)):
            binder = self._with(query.args.get("with_"))
            match query:
                case exp.Select():
                    return binder._select(query)
                case exp.Values():
                    return binder._values(query)
                case exp.Subquery():
                    require_only(query, ("this", "alias", "with_", *_SORTING))
                    inner = binder.query(query.this)
                    items: list[Item] = [(ref, inner.columns[ref.index].name) for ref in inner.refs()]
                    keys = sort_keys(query, items, ExpressionBinder(Scope(inner.columns), self.build))
                    return sorted_and_cut(
                        project(inner, items), keys, len(inner.columns), query, streaming=self._streaming
                    )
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
            if view.selected:
                plan = project(plan, [(Scope(plan.columns).column(each, each), each) for each in view.selected])
            return renamed(plan, view.column_names) if view.column_names else plan
        except WorkbenchError as error:
            raise type(error)(f"In view {backticked(name.text)}: {error.message}", fix=error.fix) from None

    def _with(self, clause: exp.With | None) -> QueryBinder:
        binder = self
        if clause:
            require_only(clause, ("expressions",))
            for definition in clause.expressions:
                require_only(definition, ("this", "alias"))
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
        require_only(values, ("expressions",))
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
        require_only(select, _SELECT_CLAUSES)
        source = select.args["from_"].this if select.args.get("from_") else None
        plan = self._relation(source) if source else _NO_TABLE
        qualifier = source and (source.alias or (source.this.names[-1] if isinstance(source, exp.Table) else None))
        aliases = [node.alias for node in select.expressions if isinstance(node, exp.Alias)]
        binder = ExpressionBinder(Scope(plan.columns, qualifier, aliases), self.build)
        if where := select.args.get("where"):
            plan = Filter(plan, self.build.condition(binder.scalar(where.this, "WHERE"), "WHERE"))

        items = select_items(select.expressions, binder)
        shown = len(items)
        for expression, _ in items:
            require_type(expression)
        keys = sort_keys(select, items, binder)
        plan = self._projected(plan, items, select, binder)
        if distinct := select.args.get("distinct"):
            require_only(distinct, ())
            if len(items) > shown:
                raise WorkbenchError("With DISTINCT, ORDER BY can use only what is selected.", span=items[-1][0].span)
            refs = plan.refs()
            plan, outputs = relations.aggregate(plan, refs, [], streaming=self._streaming)
            plan = project(plan, [(outputs[ref], name) for ref, (_, name) in zip(refs, items, strict=True)])
        return sorted_and_cut(plan, keys, shown, select, streaming=self._streaming)

    def _projected(self, plan: Node, items: list[Item], select: exp.Select, binder: ExpressionBinder) -> Node:
        """The items, computed from the rows or, if the query aggregates, from their groups."""
        group, having = select.args.get("group"), select.args.get("having")
        conditions = [self.build.condition(binder.bind(having.this), "HAVING")] if having else []
        expressions = [*(expression for expression, _ in items), *conditions]
        calls = list(dict.fromkeys(part for e in expressions for part in e.walk() if isinstance(part, AggregateCall)))
        if not (group or having or calls):
            return project(plan, items)
        keys = list(dict.fromkeys(require_type(binder.scalar(node, "GROUP BY")) for node in _group_keys(group)))
        with located(select.args.get("from_") and span_of(select.args["from_"])):
            grouped, outputs = relations.aggregate(plan, keys, calls, streaming=self._streaming)

        def over_groups(part: Expression) -> Expression | None:
            if isinstance(part, ColumnRef) and part not in outputs:
                name = backticked(plan.columns[part.index].name)
                fix = f"Add {name} to GROUP BY, or use an aggregate such as MAX({name})."
                if any(isinstance(key, Literal) for key in keys):
                    fix += " In Flink, a number in GROUP BY is a constant, not a column's place."
                raise WorkbenchError(f"{name} is neither grouped nor aggregated.", span=part.span, fix=fix)
            return None if isinstance(part, Literal) else outputs.get(part)

        for condition in conditions:
            grouped = Filter(grouped, condition.rewrite(over_groups))
        return project(grouped, [(expression.rewrite(over_groups), name) for expression, name in items])


def renamed(plan: Node, names: Sequence[str]) -> Node:
    if len(names) != len(plan.columns):
        raise WorkbenchError(f"There are {len(names)} names for {len(plan.columns)} columns.")
    return Project(plan, tuple(plan.refs()), tuple(names))


def _distinct_names(plan: Node) -> tuple[str, ...]:
    names: list[str] = []
    for column in plan.columns:
        names.append(unused_name(column.name, names))
    return tuple(names)


def _aliased(plan: Node, node: exp.Expr) -> Node:
    return renamed(plan, node.alias_column_names) if node.alias_column_names else plan


def _group_keys(group: exp.Group | None) -> list[exp.Expr]:
    keys: list[exp.Expr] = []
    if group:
        require_only(group, ("expressions",))
        for node in group.expressions:
            if isinstance(node, exp.GroupingSets | exp.Rollup | exp.Cube):
                raise UnsupportedError("GROUPING SETS, ROLLUP and CUBE are not supported yet.", span=span_of(group))
            keys += node.expressions if isinstance(node, exp.Tuple) else [node]
    return keys

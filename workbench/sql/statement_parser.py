"""Statements."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from sqlglot import exp
from sqlglot.tokenizer_core import Token

from workbench.catalog import DEFAULT_PATH
from workbench.errors import UnsupportedError, WorkbenchError, did_you_mean
from workbench.plan.table_spec import (
    ColumnSpec,
    ComputedColumn,
    MetadataColumn,
    PhysicalColumn,
    TableSpec,
    WatermarkSpec,
)
from workbench.sql import syntax
from workbench.sql.query_parser import QueryParser
from workbench.sql.syntax import Name, Statement, span_of
from workbench.sql.tokens import Text, split_statements
from workbench.types.datatype import DataType
from workbench.types.names import backticked

_DEFINING = ("CREATE", "DROP", "SET", "RESET", "ALTER", "USE")
_NOT_YET = (
    *("ALTER", "USE", "DESCRIBE", "DESC", "EXPLAIN", "EXECUTE", "BEGIN", "STATEMENT", "COMPILE", "ANALYZE", "CALL"),
    *("ADD", "REMOVE", "LOAD", "UNLOAD", "STOP", "UPDATE", "DELETE", "TRUNCATE", "REPLACE", "TABLE", "UPSERT"),
)
_OTHER_OBJECTS = ("DATABASE", "CATALOG", "FUNCTION", "SYSTEM", "MATERIALIZED", "MODEL", "CONNECTION", "OR")


def parse_script(script: str, *, definitions_only: bool = False) -> Iterator[Statement]:
    text = Text(script)
    for tokens in split_statements(text):
        if not definitions_only or tokens[0].text.upper() in _DEFINING:
            parser = StatementParser(text, tokens)
            yield parser.whole(parser.statement)


def parse_query(text: Text) -> exp.Expr:
    parser = _parser_of(text)
    return parser.whole(parser.query)


def parse_expression(text: Text) -> exp.Expr:
    parser = _parser_of(text)
    return parser.whole(parser.value)


def parse_type(sql: str) -> DataType:
    parser = _parser_of(Text(sql))
    return parser.whole(parser.data_type)


def table_name(path: syntax.Path) -> Name:
    *prefix, name = path.names
    if tuple(prefix) != DEFAULT_PATH[len(DEFAULT_PATH) - len(prefix) :]:
        raise WorkbenchError(
            f"There is no database {backticked('.'.join(prefix))}.",
            span=span_of(path),
            fix=f"If the dot is part of the name, write {backticked('.'.join(path.names))}.",
        )
    return Name(name, span_of(path.expressions[-1]))


def _parser_of(text: Text) -> "StatementParser":
    first, *others = [*split_statements(text)] or [[]]
    if others:
        raise WorkbenchError("Unexpected semicolon.", span=text.span(first[-1].end + 1, others[0][0].start))
    return StatementParser(text, first)


@dataclass
class _TableElements:
    columns: dict[str, ColumnSpec] = field(default_factory=dict)
    watermark: WatermarkSpec | None = None
    key: list[Name] = field(default_factory=list)
    references: list[Name] = field(default_factory=list)
    offsets: dict[str | None, int] = field(default_factory=dict)


class StatementParser(QueryParser):
    def statement(self) -> Statement:
        first, last = self._tokens[0], self._tokens[-1]
        whole = Statement(self._written(first, last), self._span(first, last))
        if self._at_query() or self._word() == "(":
            return syntax.Query(whole.sql, whole.span, self.query())
        if self._word() in _NOT_YET:
            self.unsupported(f"The statement {self._word()}")
        parsers = {"CREATE": self._create, "DROP": self._drop, "INSERT": self._insert, "SHOW": self._show}
        parsers |= {"SET": self._set, "RESET": self._reset}
        word = self._accept_any(parsers) or self.fail("a statement", did_you_mean(self._word(), [*parsers, "SELECT"]))
        return parsers[word](whole)

    def _set(self, whole: Statement) -> Statement:
        if not self._curr:
            self.unsupported("SET without a key")
        if self._word():
            self.fail("a key in single quotes", "Write SET 'key' = 'value'.")
        key = self._quoted_text()
        self._expect("=")
        return syntax.SetOption(whole.sql, whole.span, key, self._quoted_text())

    def _reset(self, whole: Statement) -> Statement:
        return syntax.SetOption(whole.sql, whole.span, self._quoted_text() if self._curr else None, None)

    def _show(self, whole: Statement) -> Statement:
        what = self._accept_any(("TABLES", "VIEWS"))
        if what is None or self._curr:
            self.unsupported("This form of SHOW")
        return syntax.Show(whole.sql, whole.span, views_only=what == "VIEWS")

    def _insert(self, whole: Statement) -> Statement:
        if self._word() == "OVERWRITE":
            self.unsupported("INSERT OVERWRITE")
        self._expect("INTO")
        table = self._object_name()
        if self._word() == "PARTITION":
            self.unsupported("INSERT with PARTITION")
        listed = self._word() == "(" and not self._at_query(1) and self._word(1) != "("
        return syntax.Insert(whole.sql, whole.span, table, self._names() if listed else (), self.query())

    def _drop(self, whole: Statement) -> Statement:
        temporary, kind = self._object_kind("DROP")
        if_exists = self._accept("IF", "EXISTS")
        return syntax.Drop(whole.sql, whole.span, self._object_name(), kind.lower(), temporary, if_exists)

    def _create(self, whole: Statement) -> Statement:
        temporary, kind = self._object_kind("CREATE")
        if_not_exists = self._accept("IF", "NOT", "EXISTS")
        name = self._object_name()
        head = (whole.sql, whole.span, name, temporary, if_not_exists)
        if kind == "TABLE":
            return syntax.CreateTable(*head, *self._table(name))
        columns = self._names() if self._word() == "(" else ()
        self._comment()
        self._expect("AS")
        first = self._curr
        query = self.query()
        return syntax.CreateView(*head, columns, self._written(first, self._prev), query)

    def _object_kind(self, verb: str) -> tuple[bool, str]:
        temporary = self._accept("TEMPORARY")
        if self._word() in _OTHER_OBJECTS:
            self.unsupported(f"{verb} {'OR REPLACE' if self._word() == 'OR' else self._word()}")
        return temporary, self._accept_any(("TABLE", "VIEW")) or self.fail("TABLE or VIEW")

    def _table(self, name: Name) -> tuple[TableSpec, dict[str | None, int]]:
        elements = _TableElements()
        if self._word() == "(":
            self._bracketed(lambda: self._table_element(elements))
        comment = self._comment()
        if self._word() == "DISTRIBUTED":
            self.unsupported("DISTRIBUTED")
        partitions = self._names() if self._accept("PARTITIONED", "BY") else ()
        options = dict(self._bracketed(self._option)) if self._accept("WITH") and not self._accept("(", ")") else {}
        if self._word() in ("LIKE", "AS"):
            self.unsupported(f"CREATE TABLE ... {self._word()}")
        if not elements.columns:
            raise UnsupportedError("A table without columns is not supported yet.", span=name.span)
        for reference in (*elements.references, *elements.key, *partitions):
            if reference.text not in elements.columns:
                raise WorkbenchError(
                    f"The table has no column {backticked(reference.text)}.",
                    span=reference.span,
                    fix=did_you_mean(reference.text, elements.columns),
                )
        key, partitioned_by = (tuple(each.text for each in names) for names in (elements.key, partitions))
        columns = tuple(elements.columns.values())
        return TableSpec(
            name.text, columns, options, elements.watermark, key, partitioned_by, comment
        ), elements.offsets

    def _table_element(self, elements: _TableElements) -> None:
        first = self._curr
        if self._accept("WATERMARK", "FOR"):
            if elements.watermark:
                raise WorkbenchError("A table has only one WATERMARK.", span=self._since(first))
            column = self._column_name()
            self._expect("AS")
            elements.references.append(column)
            elements.watermark = WatermarkSpec(column.text, self._expression_text(elements, None))
        elif self._at_key():
            self._key(elements, None)
        else:
            self._column(elements)

    def _column(self, elements: _TableElements) -> None:
        name = self._column_name()
        if name.text in elements.columns:
            raise WorkbenchError(f"The table already has a column {backticked(name.text)}.", span=name.span)
        column: ColumnSpec
        if self._accept("AS"):
            column = ComputedColumn(name.text, self._expression_text(elements, name.text), self._comment())
        elif (data_type := self.data_type()) and self._accept("METADATA"):
            key = self._quoted_text() if self._accept("FROM") else None
            column = MetadataColumn(name.text, data_type, key, self._accept("VIRTUAL"), self._comment())
        else:
            if self._at_key():
                self._key(elements, name)
            column = PhysicalColumn(name.text, data_type, self._comment())
        elements.columns[name.text] = column

    def _at_key(self) -> bool:
        return self._word() in ("CONSTRAINT", "PRIMARY")

    def _key(self, elements: _TableElements, column: Name | None) -> None:
        first = self._curr
        if self._accept("CONSTRAINT"):
            self._name()
        self._expect("PRIMARY", "KEY")
        if elements.key:
            raise WorkbenchError("A table has only one PRIMARY KEY.", span=self._since(first))
        elements.key += [column] if column else self._names()
        if not self._accept("NOT", "ENFORCED"):
            raise WorkbenchError("Flink does not enforce keys.", span=self._since(first), fix="Add NOT ENFORCED.")

    def _expression_text(self, elements: _TableElements, column: str | None) -> str:
        first: Token = self._curr
        self.value()
        elements.offsets[column] = first.start
        return self._written(first, self._prev)

    def _option(self) -> tuple[str, str]:
        key = self._quoted_text()
        self._expect("=")
        return key, self._quoted_text()

    def _comment(self) -> str | None:
        return self._quoted_text() if self._accept("COMMENT") else None

    def _object_name(self) -> Name:
        return table_name(self._table_name().this)

    def _column_name(self) -> Name:
        identifier = self._name()
        return Name(identifier.name, span_of(identifier))

    def _names(self) -> tuple[Name, ...]:
        names = self._bracketed(self._column_name)
        for index, name in enumerate(names):
            if name.text in (earlier.text for earlier in names[:index]):
                raise WorkbenchError(f"{backticked(name.text)} is listed twice.", span=name.span)
        return tuple(names)

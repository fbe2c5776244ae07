"""A table as its CREATE TABLE statement declares it. Expressions stay SQL text, and are bound on use."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from workbench.types.datatype import DataType, Field
from workbench.types.names import quote_name, quote_text


@dataclass(frozen=True)
class PhysicalColumn:
    name: str
    type: DataType
    comment: str | None = None


@dataclass(frozen=True)
class ComputedColumn:
    name: str
    expression: str
    comment: str | None = None


@dataclass(frozen=True)
class MetadataColumn:
    name: str
    type: DataType
    key: str | None = None
    virtual: bool = False
    comment: str | None = None


ColumnSpec = PhysicalColumn | ComputedColumn | MetadataColumn


@dataclass(frozen=True)
class WatermarkSpec:
    column: str
    expression: str


@dataclass(frozen=True)
class TableSpec:
    name: str
    columns: tuple[ColumnSpec, ...]
    options: Mapping[str, str] = field(default_factory=dict)
    watermark: WatermarkSpec | None = None
    primary_key: tuple[str, ...] = ()
    partitioned_by: tuple[str, ...] = ()
    comment: str | None = None

    @property
    def physical_fields(self) -> tuple[Field, ...]:
        """What the connector stores. Key columns are NOT NULL, whatever they declare."""
        return tuple(
            Field(column.name, column.type.with_nullable(column.type.nullable and column.name not in self.primary_key))
            for column in self.columns
            if isinstance(column, PhysicalColumn)
        )

    def ddl(self) -> str:
        """The CREATE TABLE statement, with its closing semicolon."""
        elements = [_column_ddl(column) for column in self.columns]
        if self.watermark:
            elements.append(f"WATERMARK FOR {quote_name(self.watermark.column)} AS {self.watermark.expression}")
        if self.primary_key:
            elements.append(f"PRIMARY KEY ({_name_list(self.primary_key)}) NOT ENFORCED")
        statement = f"CREATE TABLE {quote_name(self.name)} {_block(elements)}{_comment(self.comment)}"
        if self.partitioned_by:
            statement += f" PARTITIONED BY ({_name_list(self.partitioned_by)})"
        if self.options:
            statement += " WITH " + _block([f"{quote_text(k)} = {quote_text(v)}" for k, v in self.options.items()])
        return statement + ";"


def _column_ddl(column: ColumnSpec) -> str:
    match column:
        case PhysicalColumn():
            definition = str(column.type)
        case ComputedColumn():
            definition = f"AS {column.expression}"
        case MetadataColumn():
            source = f" FROM {quote_text(column.key)}" if column.key else ""
            definition = f"{column.type} METADATA{source}{' VIRTUAL' if column.virtual else ''}"
    return f"{quote_name(column.name)} {definition}{_comment(column.comment)}"


def _comment(text: str | None) -> str:
    return "" if text is None else f" COMMENT {quote_text(text)}"


def _name_list(names: tuple[str, ...]) -> str:
    return ", ".join(map(quote_name, names))


def _block(lines: list[str]) -> str:
    return "(\n  " + ",\n  ".join(lines) + "\n)"

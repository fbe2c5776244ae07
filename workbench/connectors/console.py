"""The print and blackhole connectors, which store nothing."""

import sys
from dataclasses import dataclass
from datetime import UTC

import pyarrow as pa
import pyarrow.compute as pc

from workbench.connectors.base import Connector, Sink, Surroundings, lines_as_text
from workbench.operators.batch import Batch
from workbench.options import option
from workbench.plan.table_spec import TableSpec
from workbench.types.datatype import BINARIES, INT, TIMESTAMPS, DataType, Kind, timestamp
from workbench.types.elementwise import map_distinct
from workbench.types.nested import entries, lists_like
from workbench.types.text import joined, to_text


@dataclass(frozen=True)
class PrintOptions:
    identifier: str = option("print-identifier", help="Text to put before each line.", default="")
    standard_error: bool = option("standard-error", help="Print to standard error.", default=False)


@dataclass(frozen=True)
class NoOptions:
    pass


class BlackholeSink(Sink):
    accepts_updates = True

    def write(self, batch: Batch) -> None:
        pass

    def commit(self) -> None:
        pass

    def close(self) -> None:
        pass


class PrintSink(BlackholeSink):
    """Prints each change as Flink does: `+I[1, Ada, 2025-03-04T09:00]`."""

    def __init__(self, options: PrintOptions, table: TableSpec, surroundings: Surroundings) -> None:
        self._options = options
        self._fields = table.physical_fields

    def write(self, batch: Batch) -> None:
        if len(batch) == 0:
            return
        cells = [_java_text(values, field.type) for values, field in zip(batch.columns, self._fields, strict=True)]
        prefix = f"{self._options.identifier}> " if self._options.identifier else ""
        lines = joined(prefix, batch.kind_names(), "[", pc.binary_join_element_wise(*cells, ", "), "]")
        stream = sys.stderr if self._options.standard_error else sys.stdout
        stream.write(lines_as_text(lines))
        stream.flush()


def _java_text(values: pa.Array, type: DataType) -> pa.Array:
    """What `toString` gives for the Java object that holds each value."""
    inner = [field.type for field in type.fields]
    if type.kind is Kind.ROW:
        members = map(_java_text, values.flatten(), inner)
        text = joined("+I[", pc.binary_join_element_wise(*members, ", "), "]")
    elif type.kind is Kind.ARRAY:
        text = joined("[", pc.binary_join(lists_like(values, _java_text(entries(values)[0], inner[0])), ", "), "]")
    elif type.kind in (Kind.MAP, Kind.MULTISET):
        keys, items = map(_java_text, entries(values), [*inner, INT])
        text = joined("{", pc.binary_join(lists_like(values, joined(keys, "=", items)), ", "), "}")
    elif type.kind in BINARIES:
        text = map_distinct(lambda data: str(memoryview(data).cast("b").tolist()), values, pa.string())
    elif type.kind in TIMESTAMPS or type.kind is Kind.TIME:
        text = _java_times(values, type)
    elif type.kind in (Kind.BOOLEAN, Kind.DECIMAL):
        text = values.cast(pa.string())
    else:
        text = to_text(values, type, UTC)
    return pc.if_else(values.is_valid(), text, "null")


def _java_times(values: pa.Array, type: DataType) -> pa.Array:
    """Fractions come in threes, and all but an instant leave out seconds that are zero."""
    if type.kind is Kind.TIME:
        text = values.cast(pa.string())
    else:
        text = pc.replace_substring(to_text(values.view(pa.timestamp("us")), timestamp(6), UTC), " ", "T")
    if type.kind is Kind.TIMESTAMP_LTZ:
        return joined(pc.replace_substring_regex(text, r"\.0+$|000$", ""), "Z")
    return pc.replace_substring_regex(text, r"(:00)?\.0+$|000$", "")


PRINT = Connector(
    "print",
    "every change, shown in the terminal",
    PrintOptions,
    sink=PrintSink,
    inert_options=("sink.parallelism",),
)
BLACKHOLE = Connector("blackhole", "takes rows and keeps none", NoOptions, sink=lambda *_: BlackholeSink())

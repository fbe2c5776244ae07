"""Text to and from Arrow columns, with the values that Flink's formats give."""

from collections.abc import Mapping, Sequence
from datetime import tzinfo

from workbench.errors import UnsupportedError, WorkbenchError, did_you_mean
from workbench.formats.base import Format
from workbench.formats.csv_format import CsvFormat
from workbench.formats.json_format import JsonFormat
from workbench.formats.raw_format import RawFormat
from workbench.options import declared, read_options
from workbench.types.datatype import Field

FORMATS: Mapping[str, type[Format]] = {each.name: each for each in (CsvFormat, JsonFormat, RawFormat)}

_ONLY_IN_FLINK = (
    "avro avro-confluent canal-json debezium-avro-confluent debezium-json maxwell-json ogg-json orc parquet protobuf"
)


def find_format(name: str) -> type[Format]:
    if name in FORMATS:
        return FORMATS[name]
    available = f"The formats are {', '.join(FORMATS)}."
    if name in _ONLY_IN_FLINK.split():
        raise UnsupportedError(f"The {name} format is not supported yet.", fix=available)
    raise WorkbenchError(f"There is no format '{name}'.", fix=did_you_mean(name, FORMATS) or available)


def format_keys(name: str) -> list[str]:
    """The table options that belong to a format."""
    kind = find_format(name)
    return [f"{name}.{key}" for key in (*(each.key for each in declared(kind.options_type)), *kind.inert_options)]


def open_format(name: str, options: Mapping[str, str], fields: Sequence[Field], zone: tzinfo) -> Format:
    kind = find_format(name)
    return kind(read_options(kind.options_type, options, f"{name}."), fields, zone)

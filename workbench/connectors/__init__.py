"""Sources and sinks, each with its declared options."""

from collections.abc import Mapping, Sequence
from typing import Any

from workbench.connectors.base import Connector, Sink, Source, Surroundings
from workbench.connectors.console import BLACKHOLE, PRINT
from workbench.connectors.datagen import DATAGEN
from workbench.connectors.filesystem import FILESYSTEM
from workbench.errors import UnsupportedError, WorkbenchError, did_you_mean
from workbench.options import declared, read_options, refuse_unknown
from workbench.plan.table_spec import MetadataColumn, TableSpec

CONNECTORS: Mapping[str, Connector] = {each.name: each for each in (FILESYSTEM, DATAGEN, PRINT, BLACKHOLE)}

_ONLY_IN_FLINK = (
    "cassandra clickhouse doris dynamodb elasticsearch faker firehose hbase hive hudi iceberg jdbc kafka kinesis "
    "mongodb opensearch paimon pulsar rabbitmq redis socket starrocks upsert"
)


def open_source(table: TableSpec, wanted: Sequence[int], surroundings: Surroundings) -> Source:
    """`wanted` indexes the table's physical fields."""
    connector, options = check_options(table)
    if connector.source is None:
        raise WorkbenchError(f"Table `{table.name}` cannot be read: the {connector.name} connector only takes rows.")
    return connector.source(options, table, wanted, surroundings)


def open_sink(table: TableSpec, surroundings: Surroundings) -> Sink:
    connector, options = check_options(table)
    if connector.sink is None:
        raise WorkbenchError(f"Table `{table.name}` cannot be written: the {connector.name} connector only gives rows.")
    return connector.sink(options, table, surroundings)


def check_options(table: TableSpec) -> tuple[Connector, Any]:
    """The table's connector, and the options that it declares."""
    connector = _find_connector(table)
    keys = ["connector", *(each.key for each in declared(connector.options)), *connector.inert_options]
    owner = f"The {connector.name} connector of table `{table.name}`"
    refuse_unknown(table.options, [*keys, *connector.more_keys(table)], owner)
    options: Any = read_options(connector.options, table.options)
    for column in table.columns:
        if isinstance(column, MetadataColumn):
            raise UnsupportedError(f"Metadata columns, such as `{column.name}`, are not supported yet.")
    if table.partitioned_by:
        raise UnsupportedError(f"Partitioned tables, such as `{table.name}`, are not supported yet.")
    return connector, options


def _find_connector(table: TableSpec) -> Connector:
    name = table.options.get("connector")
    available = f"The connectors are {', '.join(CONNECTORS)}."
    if name is not None and name in CONNECTORS:
        return CONNECTORS[name]
    if name is None and "connector.type" in table.options:
        raise UnsupportedError(
            "The older 'connector.type' keys are not supported yet.", fix="Use 'connector', 'path' and 'format'."
        )
    if name is None:
        raise WorkbenchError(f"Table `{table.name}` has no 'connector' option.", fix=available)
    if name.partition("-")[0] in _ONLY_IN_FLINK.split() or name.endswith("-cdc"):
        raise UnsupportedError(f"The {name} connector is not supported yet.", fix=available)
    raise WorkbenchError(f"There is no connector '{name}'.", fix=did_you_mean(name, CONNECTORS) or available)

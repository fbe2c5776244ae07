"""Trying a table out: whether its DDL is sound, and its first rows."""

from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

import pyarrow as pa

from workbench.connectors import CONNECTORS, check_options
from workbench.errors import UnsupportedError, WorkbenchError
from workbench.plan.table_spec import TableSpec
from workbench.session import Session, parse_table
from workbench.types.datatype import Field
from workbench.types.names import quote_name

PREVIEW_ROWS = 50
_GENERATED_ROWS = 10


@dataclass(frozen=True)
class Trial:
    """With a `mistake` the table cannot be saved. With an `obstacle` it can, but cannot be read here and now."""

    mistake: WorkbenchError | None = None
    obstacle: WorkbenchError | None = None
    columns: tuple[Field, ...] = ()
    rows: pa.Table | None = None


def is_readable(table: TableSpec) -> bool:
    connector = CONNECTORS.get(table.options.get("connector", ""))
    return connector is not None and connector.source is not None


def try_out(table: TableSpec, folder: Path) -> Trial:
    query = f"SELECT * FROM {quote_name(table.name)}"
    try:
        parse_table(table.ddl())
        session = _session(table, folder)
        check_options(table)
        if not is_readable(table):
            return Trial()
        try:
            session.query(query)
        except WorkbenchError as error:
            error.span = None  # it points into the query
            raise
    except UnsupportedError as error:
        return Trial(obstacle=error)
    except WorkbenchError as error:
        return Trial(mistake=error)
    try:
        return _first_rows(_session(_at_once(table), folder), query)
    except WorkbenchError as error:
        return Trial(obstacle=error)


def _session(table: TableSpec, folder: Path) -> Session:
    session = Session(folder)
    session.define(table.ddl())
    return session


def _at_once(table: TableSpec) -> TableSpec:
    """The table without what would make a preview wait."""
    options = {key: value for key, value in table.options.items() if key != "source.monitor-interval"}
    if options["connector"] == "datagen":
        rows = min(int(options.get("number-of-rows", _GENERATED_ROWS)), _GENERATED_ROWS)
        options |= {"rows-per-second": "100000", "number-of-rows": str(rows)}
    return replace(table, options=options)


def _first_rows(session: Session, query: str) -> Trial:
    session.set("execution.runtime-mode", "batch")  # in which a NULL time is no error
    session.define(f"SET 'workbench.batch-size' = '{PREVIEW_ROWS}'")
    job = session.query(query)
    schema = pa.schema([(column.name, column.type.arrow) for column in job.columns])
    rows = schema.empty_table()
    with closing(job.batches()) as batches:
        for batch in batches:
            rows = pa.concat_tables([rows, pa.table(list(batch.columns), schema=schema)])
            if len(rows) >= PREVIEW_ROWS:
                break
    return Trial(columns=job.columns, rows=rows[:PREVIEW_ROWS])

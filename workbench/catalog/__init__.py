"""The tables and views that a script can name."""

from collections import ChainMap
from dataclasses import dataclass
from pathlib import Path

from workbench.errors import WorkbenchError, did_you_mean
from workbench.plan.table_spec import TableSpec
from workbench.types.names import backticked

DEFAULT_PATH = ("default_catalog", "default_database")


@dataclass(frozen=True)
class Table:
    """Relative paths in its options start at `folder`."""

    spec: TableSpec
    folder: Path


@dataclass(frozen=True)
class View:
    """A query that is bound anew on each use. Empty `column_names` keep the query's own.

    `selected` are the columns that the query had at first, which a star goes on meaning if a table is replaced.
    """

    query: str
    selected: tuple[str, ...]
    column_names: tuple[str, ...]


Entry = Table | View


def kind_of(entry: Entry) -> str:
    return "table" if isinstance(entry, Table) else "view"


class Catalog:
    """A temporary object shadows a permanent one, which shadows a table that the workspace shares."""

    def __init__(self) -> None:
        self._temporary: dict[str, Entry] = {}
        self._permanent: dict[str, Entry] = {}
        self._shared: dict[str, Entry] = {}
        self._visible = ChainMap(self._temporary, self._permanent, self._shared)

    def entries(self) -> dict[str, Entry]:
        return dict(sorted(self._visible.items()))

    def is_shared(self, name: str) -> bool:
        return name in self._shared and self._visible[name] is self._shared[name]

    def find(self, name: str) -> Entry:
        if name not in self._visible:
            raise WorkbenchError(
                f"There is no table or view {backticked(name)}.",
                fix=did_you_mean(name, self._visible) or "Create it first, with CREATE TABLE or on the Tables page.",
            )
        return self._visible[name]

    def share(self, table: Table) -> None:
        self._shared[table.spec.name] = table

    def create(self, name: str, entry: Entry, *, temporary: bool, if_not_exists: bool) -> bool:
        """Whether it was created."""
        layer = self._temporary if temporary else self._permanent
        if name in layer and not if_not_exists:
            kind = kind_of(layer[name])
            raise WorkbenchError(
                f"There is already a {kind} {backticked(name)}.",
                fix=f"Choose another name, or DROP {'TEMPORARY ' * temporary}{kind.upper()} it first.",
            )
        return layer.setdefault(name, entry) is entry

    def drop(self, name: str, kind: str, *, temporary: bool, if_exists: bool) -> bool:
        """Whether it was dropped. A shared table only leaves this catalog; the workspace keeps it."""
        if not temporary and name in self._temporary:
            shadow = kind_of(self._temporary[name])
            raise WorkbenchError(
                f"{backticked(name)} is a temporary {shadow}.", fix=f"Write DROP TEMPORARY {shadow.upper()}."
            )
        layer = self._temporary if temporary else self._permanent if name in self._permanent else self._shared
        if name in layer and kind_of(layer[name]) == kind:
            del layer[name]
            return True
        if not if_exists:
            raise WorkbenchError(
                f"There is no {'temporary ' * temporary}{kind} {backticked(name)}.",
                fix=did_you_mean(name, (other for other, entry in layer.items() if kind_of(entry) == kind)),
            )
        return False

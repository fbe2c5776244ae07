"""The tables that are open in the form. They belong to the server, so a reload or another page loses no edit."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache

from workbench.connectors.filesystem import FileOptions, table_files
from workbench.errors import WorkbenchError
from workbench.insight.disorder import Disorder, Scan
from workbench.options import read_options
from workbench.plan.table_spec import TableSpec
from workbench.settings import Settings
from workbench.ui.tables.checks import Trial, try_out
from workbench.ui.tables.draft import Draft
from workbench.workspace import Workspace
from workbench.workspace.files import SqlFolder, folded

_SHORT_SCAN_SECONDS = 0.5


class ClashError(WorkbenchError):
    """Saving would replace something that the form has not shown."""


@dataclass
class Sheet:
    """A draft, and the stored table that it came from, if any."""

    workspace: Workspace
    stored_name: str | None = None
    stored_ddl: str = ""
    draft: Draft = field(default_factory=Draft)
    unreadable: WorkbenchError | None = None
    """Why the stored DDL does not go into the form."""
    sql: str | None = None
    """DDL that was typed by hand and is not in the form yet."""
    scan: Scan | None = None
    _opened: tuple[object, ...] = ()
    _scanned: TableSpec | None = None
    _scanned_files: object = None
    _trial: tuple[object, Trial] | None = None

    @staticmethod
    def open(workspace: Workspace, name: str | None) -> Sheet:
        sheet = Sheet(workspace, name)
        if name is not None:
            try:
                sheet.stored_ddl = workspace.read_table(name)
                sheet.draft = Draft.of(sheet.stored_ddl)
            except WorkbenchError as error:
                sheet.unreadable = error
        sheet._opened = sheet._content()
        return sheet

    @property
    def edited(self) -> bool:
        return self._content() != self._opened

    @property
    def seen(self) -> Disorder | None:
        return self.scan.seen if self.scan else None

    def table(self) -> TableSpec:
        delay = self.draft.delay_ms if self.draft.time else 0
        if delay is None:
            delay = self.seen.safe_delay if self.seen else 0
        return self.draft.table(delay)

    def ddl(self) -> str:
        """The stored text, comments and layout included, for as long as nothing is edited."""
        return self.table().ddl() if self.edited or not self.stored_ddl else self.stored_ddl

    def trial(self) -> Trial:
        table = self.table()
        tried = table, self._files()
        if self._trial is None or self._trial[0] != tried:
            self._trial = tried, try_out(table, self.workspace.tables_folder)
        return self._trial[1]

    def keep_scanning(self) -> None:
        """Start a scan of the files if what it would read has changed."""
        table = None
        with suppress(WorkbenchError):
            if self.draft.connector == "filesystem":
                table = replace(self.draft.table(0), name="scanned")
        if table != self._scanned:
            self.close()
            self._scanned, self._scanned_files = table, self._files()
            if table is not None:
                self.scan = Scan(table, self.workspace.tables_folder, Settings().zone)
                self.scan.start().join(_SHORT_SCAN_SECONDS)

    @property
    def data_has_changed(self) -> bool:
        return self._files() != self._scanned_files

    def take_over_scan(self, other: Sheet) -> None:
        self.scan, self._scanned, self._scanned_files = other.scan, other._scanned, other._scanned_files
        self.draft.times = other.draft.times

    def close(self) -> None:
        if self.scan:
            self.scan.cancel()
        self.scan = self._scanned = None

    def apply_sql(self) -> None:
        if self.sql is not None:
            self.draft, self.unreadable = Draft.of(self.sql), None
            self.sql = None

    def save(self, *, replacing: bool = False) -> str:
        """Returns the table's name. Only with `replacing` does it replace another table, or a change made outside."""
        if mistake := self.trial().mistake:
            raise mistake
        workspace, name, ddl = self.workspace, self.table().name, self.ddl()
        names = workspace.table_names()
        own = self.stored_name if self.stored_name in names else None
        if not replacing and name != own and name in names:
            raise ClashError(f"There is already a table called `{name}`.", fix="Choose another name, or replace it.")
        if not replacing and own and self.is_stale:
            raise ClashError(f"`{own}` was changed elsewhere since it was opened here.", fix="Revert to see that.")
        if own and own != name and folded(own) == folded(name):
            SqlFolder(workspace.tables_folder, "table").rename(own, name)
            own = name
        workspace.write_table(name, ddl.rstrip() + "\n" if self.edited else ddl)
        if own and own != name:
            workspace.delete_table(own)
        return name

    @property
    def is_stale(self) -> bool:
        try:
            return self.stored_name is not None and self.workspace.read_table(self.stored_name) != self.stored_ddl
        except WorkbenchError:
            return self.unreadable is None

    def _files(self) -> object:
        """Something that differs whenever the table's files do."""
        with suppress(WorkbenchError, OSError):
            _, files = table_files(read_options(FileOptions, self.draft.options), self.workspace.tables_folder)
            return [(file, (status := file.stat()).st_size, status.st_mtime_ns) for file in files]
        return None

    def _content(self) -> tuple[object, ...]:
        draft = self.draft
        return draft.name, dict(draft.options), list(draft.rows), list(draft.key), draft.time, draft.delay, draft.rest


class Desk:
    """A sheet for each table that was opened, and one, under None, for a new table."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._sheets: dict[str | None, Sheet] = {}

    def names(self) -> list[str]:
        """The stored tables, and those whose file has gone while they were being edited."""
        edited = [name for name in self._sheets if name is not None and self.is_edited(name)]
        return list(dict.fromkeys(self.workspace.table_names() + edited))

    def is_edited(self, name: str | None) -> bool:
        return name in self._sheets and self._sheets[name].edited

    def sheet(self, name: str | None) -> Sheet:
        if name in self._sheets and not self._sheets[name].edited and self._sheets[name].is_stale:
            self.revert(name)
        if name not in self._sheets:
            self._sheets[name] = Sheet.open(self.workspace, name)
        return self._sheets[name]

    def save(self, sheet: Sheet, *, replacing: bool = False) -> str:
        name = sheet.save(replacing=replacing)
        self._sheets.pop(sheet.stored_name, None)
        self.revert(name)
        self.sheet(name).take_over_scan(sheet)
        return name

    def revert(self, name: str | None) -> None:
        if sheet := self._sheets.pop(name, None):
            sheet.close()

    def delete(self, name: str) -> None:
        self.workspace.delete_table(name)
        self.revert(name)


@cache
def desk_of(workspace: Workspace) -> Desk:
    return Desk(workspace)

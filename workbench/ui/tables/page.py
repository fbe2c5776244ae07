"""The page's layout: the workspace's tables, the form, and beside it what the form amounts to."""

from pathlib import Path

import streamlit as st

from workbench.connectors import CONNECTORS
from workbench.ui.live.markup import show_styles
from workbench.ui.shared import workspace
from workbench.ui.tables.column_fields import show_columns
from workbench.ui.tables.desk import Desk, Sheet, desk_of
from workbench.ui.tables.outcome import OPEN_TABLE, show_outcome
from workbench.ui.tables.source_fields import show_source
from workbench.ui.tables.time_fields import show_event_time
from workbench.ui.text import literal, show_note


def show_tables() -> None:
    show_styles()
    st.html(Path(__file__).with_name("tables.css"))
    desk = desk_of(workspace())
    names = desk.names()
    name = st.query_params.get(OPEN_TABLE)
    sheet = desk.sheet(name if name in names else None)
    sheet.keep_scanning()

    listing, form, outcome = st.columns([2, 8, 7], gap="medium")
    with listing, st.container(key="tables-list", gap="xxsmall"):
        _show_list(desk, names, sheet.stored_name)
    with form, st.container(key="tables-form"):
        if not sheet.unreadable:
            _show_form(sheet)
    with outcome, st.container(key="tables-outcome"):
        show_outcome(desk, sheet)


def _show_list(desk: Desk, names: list[str], current: str | None) -> None:
    for index, name in enumerate([None, *names]):
        st.button(
            ("New table" if name is None else literal(name)) + " •" * desk.is_edited(name),
            key=f"tables-{'current' if name == current else 'other'}-{index}",
            type="tertiary",
            width="stretch",
            on_click=st.query_params.from_dict,
            args=({} if name is None else {OPEN_TABLE: name},),
        )
    if not names:
        show_note("Tables that you save are listed here, and every notebook sees them.", "quiet")


def _show_form(sheet: Sheet) -> None:
    draft = sheet.draft
    with st.container():
        show_source(sheet)
    if draft.connector == "filesystem" and not draft.rows and "path" not in draft.options:
        return
    with st.container():
        show_columns(draft, sheet.workspace.tables_folder)
    connector = CONNECTORS.get(draft.connector)
    if connector is None or connector.source or draft.time:
        with st.container():
            show_event_time(sheet)

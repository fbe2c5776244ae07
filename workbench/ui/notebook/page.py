"""Lays out the Notebook page."""

import streamlit as st

from workbench.plan.windows import WindowKind, Windows
from workbench.types.names import quote_name
from workbench.ui import shared
from workbench.ui.app import STATIC, page
from workbench.ui.notebook.catalog import show_catalog
from workbench.ui.notebook.cells import Cells
from workbench.ui.notebook.editor import take_edits
from workbench.ui.notebook.toolbar import choose, chosen_name, show_new_button, show_toolbar
from workbench.ui.notebook.window_form import show_window_form, window_query
from workbench.ui.text import show_error, show_note
from workbench.workspace.checking import HEADER, Script, check


def show_notebook() -> None:
    st.html(STATIC / "notebook.css")
    take_edits()
    desk, name = shared.desk(), chosen_name()
    if name is None:
        show_note("This workspace has no notebooks.", "quiet")
        show_new_button()
        return
    notebook = desk.open(name)
    script = Script.of(desk.workspace, notebook)
    found = check(script)

    with st.container(key="notebook-layout", horizontal=True, wrap=False, gap="medium"):
        with st.container(key="notebook-main", gap="small"):
            show_toolbar(notebook)
            with st.container(key="notebook-errors"):
                for error in filter(None, (notebook.error, found.problems.get(HEADER))):
                    show_error(error)
            Cells(notebook, script, found, dict(desk.runner(notebook).runs)).show()
        with st.container(key="notebook-side", width=280):
            catalog, form = st.tabs(["Catalog", "Window query"])
            with catalog:
                show_catalog(script, found.relations, found.broken_tables)
            with form:
                show_window_form(notebook, found.relations)


def open_window_query(table_name: str, size_ms: int) -> None:
    """Go to a new notebook that holds a tumbling window over a workspace table, or its rows if it has no event time."""
    workspace = shared.workspace()
    relations = workspace.session(workspace.notebooks.path).relations()
    table = next((each for each in relations if each.name == table_name and each.time_column), None)
    windows = Windows(WindowKind.TUMBLE, size_ms, size_ms)
    sql = window_query(table, windows) if table else f"SELECT * FROM {quote_name(table_name)};"
    choose(shared.desk().create(workspace.notebooks.free_name(table_name), sql).name)
    st.switch_page(page("notebook"))

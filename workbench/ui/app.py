"""The frame around every page."""

from pathlib import Path

import streamlit as st

from workbench.errors import WorkbenchError
from workbench.ui.text import show_error
from workbench.workspace.bundled import PAGES

STATIC = Path(__file__).parent / "static"

PAGE_NAMES = ("notebook", "tables", "jobs")


def page(name: str) -> st.Page:
    """A page of the app, for `st.switch_page` and `st.page_link`."""
    # No icon: Streamlit would fetch it from Google as the tab's icon.
    return st.Page(PAGES / f"{name}.py", title=name.capitalize(), default=name == PAGE_NAMES[0])


def show_app() -> None:
    current = st.navigation([page(name) for name in PAGE_NAMES], position="top")
    st.set_page_config(f"{current.title} · Flink SQL Workbench", str(STATIC / "logo.svg"), layout="wide")
    st.logo(str(STATIC / "logo.svg"), size="medium")
    st.html(STATIC / "app.css")
    if "token" in st.query_params:
        del st.query_params["token"]  # the cookie has it now, and an address bar gets shared
    current.run()


def show_failure(error: Exception) -> bool:
    """Stand in for Streamlit's traceback, which still goes to the terminal."""
    if not isinstance(error, WorkbenchError):
        error = WorkbenchError(
            f"The workbench has a bug here ({type(error).__name__}). What you saved is safe.",
            fix="Reload the page. The terminal that runs the workbench has the details for a bug report.",
        )
    show_error(error)
    return True

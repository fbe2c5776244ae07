"""Widgets that show a draft's value and report changes, and keep no state of their own."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from workbench.ui.shared import workspace
from workbench.ui.tables.desk import desk_of
from workbench.ui.text import show_heading, show_note


def bound(name: str, value: Any, on_change: Callable[[Any], object]) -> dict[str, Any]:
    """The `key` and `on_change` arguments for a widget that is to show `value`."""
    key = f"tables-{name}"
    # Setting an unchanged value would wipe what is being typed.
    if key not in st.session_state or st.session_state[key] != value:
        st.session_state[key] = value

    def change() -> None:
        on_change(st.session_state[key])
        desk_of(workspace()).keep_drafts()  # the run that follows may be of another page

    return {"key": key, "on_change": change}


def section(title: str, hint: str) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom", key=f"tables-section-{title}"):
        with st.container(width="content"):
            show_heading(title)
        show_note(hint, "quiet")

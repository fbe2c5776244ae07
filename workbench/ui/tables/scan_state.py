"""How far the scan of the data has come, and what it found."""

from contextlib import suppress

import streamlit as st

from workbench.errors import WorkbenchError
from workbench.formats.base import counted
from workbench.insight.disorder import Disorder, duration_text
from workbench.ui.tables.sheet import Sheet
from workbench.ui.text import show_error, show_note


def show_scan(sheet: Sheet) -> None:
    with st.container(key="tables-scan"):
        if (seen := sheet.seen) is None:
            return
        if sheet.is_scanning or sheet.waiting:
            _show_progress(sheet, seen.safe_delay)
        else:
            _show_findings(sheet, seen)


@st.fragment(run_every=0.5)
def _show_progress(sheet: Sheet, proposal_in_form: int) -> None:
    seen = sheet.seen
    if seen is None or not sheet.is_scanning or seen.safe_delay != proposal_in_form:
        st.rerun()
    with st.container(horizontal=True, vertical_alignment="center"):
        so_far = f" need a delay of {duration_text(seen.safe_delay)}" if sheet.draft.time and seen.rows else ""
        st.progress(seen.progress, f"Checking the data: {counted(seen.rows, 'row')} so far{so_far}.")
        st.button("Stop checking", type="tertiary", on_click=sheet.stop_scanning)
    if sheet.waiting:
        show_note("The table saves itself when the check has found a safe delay. To save now, type a delay.")


def _show_findings(sheet: Sheet, seen: Disorder) -> None:
    draft = sheet.draft
    if not seen.finished or sheet.data_has_changed:
        stopped = f"The check stopped after {counted(seen.rows, 'row')}. Later ones may be further out of order."
        with st.container(horizontal=True, vertical_alignment="center"):
            show_note("The data has changed since it was checked." if seen.finished else stopped, "warning")
            st.button("Check again", on_click=sheet.close)
        return
    if seen.error:
        with suppress(WorkbenchError):
            if not (sheet.trial().mistake or sheet.trial().obstacle):  # which is shown anyway
                show_error(seen.error)
        return
    if draft.time is None and seen.rows:
        show_note(f"Checked all the data: {counted(seen.rows, 'row')}.", "quiet")
    elif draft.time and seen.rows > seen.timeless:
        _show_disorder(sheet, seen)
    for warning in seen.warnings():
        show_note(warning, "warning")


def _show_disorder(sheet: Sheet, seen: Disorder) -> None:
    try:
        delay = sheet.draft.delay_ms
    except WorkbenchError:
        delay = None
    too_short = delay is not None and delay <= seen.largest_lag
    with st.container(horizontal=True, vertical_alignment="center"):
        risk = f" With {duration_text(delay or 0)}, a window may drop rows as late." if too_short else ""
        show_note(seen.summary() + risk, "warning" if too_short else "success")
        if too_short:
            proposal = duration_text(seen.safe_delay)
            st.button(f"Use {proposal}", on_click=setattr, args=(sheet.draft, "delay", proposal))

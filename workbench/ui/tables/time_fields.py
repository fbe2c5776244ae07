"""The event-time column and the watermark's delay, with what the scan of the data proposes."""

from contextlib import suppress
from dataclasses import replace

import streamlit as st

from workbench.errors import WorkbenchError
from workbench.insight.disorder import Disorder, duration_text
from workbench.insight.event_time import Encoding, EventTime
from workbench.ui.tables.desk import Sheet
from workbench.ui.tables.draft import Draft
from workbench.ui.tables.widgets import bound, section
from workbench.ui.text import show_error, show_note

_NONE = "No event time"


def show_event_time(sheet: Sheet) -> None:
    draft, time, seen = sheet.draft, sheet.draft.time, sheet.seen
    section("Event time", "Windows wait as long as the delay for rows that are out of order.")
    likely = [each.column for each in draft.times]
    names = list(
        dict.fromkeys([*likely, *(row.name for row in draft.rows if row.name), *([time.column] if time else [])])
    )
    left, middle, right = st.columns([5, 4, 3])
    left.selectbox(
        "Event-time column",
        names,
        index=None,
        placeholder=_NONE,
        **bound("time", time and time.column, draft.choose_time),
    )
    if time:
        encoding = bound("encoding", time.encoding.value, lambda value: _change(draft, Encoding(value), time.pattern))
        middle.selectbox("It holds", [each.value for each in Encoding], **encoding)
        right.text_input(
            "Watermark delay",
            placeholder=f"{duration_text(seen.safe_delay if seen else 0)} (proposed)",
            help="Such as 0, 100 ms, 5 s or 2 min. Left empty, it is the shortest round delay that loses no row.",
            autocomplete="off",
            **bound("delay", draft.delay, lambda text: setattr(draft, "delay", text)),
        )
    with st.container():
        if time and time.encoding is Encoding.TEXT:
            _show_pattern(draft, time)
        if watermark := draft.rest.watermark:
            show_note(
                f"The watermark for `{watermark.column}` is {watermark.expression}. Choose a column to replace it."
            )
    with st.container(key="tables-scan"):
        if sheet.scan and not sheet.scan.seen.finished and not sheet.scan.cancelled:
            _show_progress(sheet, sheet.scan.seen.safe_delay)
        elif seen:
            _show_findings(sheet, seen)


def _change(draft: Draft, encoding: Encoding, pattern: str) -> None:
    draft.time = draft.time and replace(draft.time, encoding=encoding, pattern=pattern)


def _show_pattern(draft: Draft, time: EventTime) -> None:
    found = [each.pattern for each in draft.times if each.column == time.column and each.encoding is Encoding.TEXT]
    st.selectbox(
        "Pattern",
        list(dict.fromkeys([*found, time.pattern])),
        accept_new_options=True,
        help="As Java spells it: yyyy year, M month, d day, H hour, mm minute, ss second, SSS millisecond.",
        **bound("pattern", time.pattern, lambda pattern: _change(draft, time.encoding, pattern or time.pattern)),
    )
    if len(found) > 1:
        show_note("The values fit both with the day first and with the month first. Check the pattern.", "warning")


@st.fragment(run_every=0.5)
def _show_progress(sheet: Sheet, proposal_in_form: int) -> None:
    scan = sheet.scan
    if scan is None or scan.cancelled or scan.seen.finished or scan.seen.safe_delay != proposal_in_form:
        st.rerun()
    seen = scan.seen
    with st.container(horizontal=True, vertical_alignment="center"):
        so_far = f", and a delay of {duration_text(seen.safe_delay)} would do" if sheet.draft.time else ""
        st.progress(seen.progress, f"Checking the whole file: {seen.rows:,} rows so far{so_far}.")
        st.button("Stop checking", type="tertiary", on_click=scan.cancel)


def _show_findings(sheet: Sheet, seen: Disorder) -> None:
    draft = sheet.draft
    if not seen.finished or sheet.data_has_changed:
        stopped = f"Only the first {seen.rows:,} rows were checked. Later ones may be further out of order."
        with st.container(horizontal=True, vertical_alignment="center"):
            show_note("The data has changed since it was checked." if seen.finished else stopped, "warning")
            st.button("Check again", on_click=sheet.close)
        return
    if seen.error:
        with suppress(WorkbenchError):
            if not (sheet.trial().mistake or sheet.trial().obstacle):  # which stands beside the form
                show_error(seen.error)
        return
    if draft.time is None:
        show_note(f"All {seen.rows:,} rows can be read.", "quiet")
        return
    try:
        delay = draft.delay_ms
    except WorkbenchError:
        delay = None
    if seen.rows > seen.timeless:
        too_short = delay is not None and delay <= seen.largest_lag
        with st.container(horizontal=True, vertical_alignment="center"):
            risk = f" With {duration_text(delay or 0)}, a window may drop rows as late." if too_short else ""
            show_note(seen.summary() + risk, "warning" if too_short else "success")
            if too_short:
                proposal = duration_text(seen.safe_delay)
                st.button(f"Use {proposal}", on_click=setattr, args=(draft, "delay", proposal))
    for warning in seen.warnings():
        show_note(warning, "warning")

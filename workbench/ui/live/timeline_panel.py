"""The watermark picture with its headings, and the means to look back."""

from collections.abc import Iterator

import numpy as np
import streamlit as st

from workbench.plan.windows import Windows
from workbench.runtime.views import Fate, JobState, JobView, Timeline
from workbench.ui.live import palette
from workbench.ui.live.drawing import CROSS
from workbench.ui.live.grid import why_no_rows
from workbench.ui.live.history import History, Stretch, choose_stretch
from workbench.ui.live.markup import Html, show_caption, show_chart_heading, show_placeholder, swatch
from workbench.ui.live.watermark_picture import STYLES, rows_drawn, watermark_picture
from workbench.ui.live.window_bars import window_bars, windows_in

_ROW_COUNTS = (50, 200, 1000, 20_000)


def show_timeline(view: JobView, timeline: Timeline, key: str) -> None:
    history = History(timeline)
    if history.newest_row == 0:
        show_placeholder(why_no_rows(view), for_a_chart=not view.state.is_over)
        return

    picture = st.container(gap="xxsmall")
    with st.container(horizontal=True, vertical_alignment="center"):
        note = st.container()
        last = history.newest_row if view.state is JobState.RUNNING else _look_back(history, key)
        row_count = st.selectbox(
            "Stretch to show",
            (0, *_ROW_COUNTS) if history.assigner else _ROW_COUNTS,
            format_func=lambda count: f"{count:,} rows" if count else "A few windows",
            key=f"{key}-zoom",
            label_visibility="collapsed",
            width=150,
        )
    stretch = choose_stretch(history, last, row_count or None)
    with picture:
        _show_picture(history, stretch, key)
    with note:
        show_caption(describe_stretch(history, stretch, view.accounting.late))


def describe_stretch(history: History, stretch: Stretch, late_in_all: int) -> str:
    """Counts of the stretch's rows, whether or not each has a dot."""
    fates = history.fates[history.between(stretch.first, stretch.last)]
    parts = [f"Rows {stretch.first:,} to {stretch.last:,}"]
    if late_in_all:
        some_forgotten = late_in_all > len(history.dropped_rows) > 0 and stretch.first < history.dropped_rows[0]
        here = f"{'at least ' * bool(some_forgotten)}{np.count_nonzero(fates == Fate.LATE):,}"
        parts.append(f"{here} dropped here, {late_in_all:,} in all")
    if stretch.first < history.complete_from:
        parts.append(f"before row {history.complete_from:,}, only dropped rows are kept")
    elif (drawn := len(rows_drawn(history, stretch))) < len(fates):
        parts.append(f"{drawn:,} of {len(fates):,} drawn")
    return " · ".join(parts)


def _show_picture(history: History, stretch: Stretch, key: str) -> None:
    assigner, windows = history.assigner, windows_in(history, stretch)
    rows = watermark_picture(history, stretch, windows)
    rows_key, rows_description = f"live-rows-{key}", "Rows by arrival order and event time, with the watermark"
    expression = f"watermark = {history.timeline.watermark_expression}"
    if assigner is None:
        show_chart_heading("This query closes no windows, so it drops no row", expression, _legend(None))
        rows.show(rows_key, rows_description)
        return

    subtitle = f"{assigner.kind.value}: {assigner.in_words()} · {expression}"
    show_chart_heading("A window fires when the watermark passes its end", subtitle, _legend(assigner))
    with st.container(horizontal=True, wrap=False, gap=None):
        rows.show(rows_key, rows_description)
        window_bars(history, stretch, windows).show(f"live-windows-{key}", "The number of rows in each window")


def _legend(assigner: Windows | None) -> Iterator[Html]:
    overlapping = assigner is not None and assigner.size > assigner.step
    for fate, (words, color, shape) in STYLES.items():
        if {Fate.PARTLY_LATE: overlapping, Fate.LATE: assigner is not None}.get(fate, True):
            yield swatch("cross" if shape == CROSS else shape, color, words)
    yield swatch("line", palette.INK, "watermark")
    if assigner is None:
        return
    yield swatch("band", palette.OPEN_BAND, "all open" if overlapping else "window open")
    if overlapping:
        yield swatch("band", palette.PARTLY_FIRED_BAND, "some fired")
    yield swatch("band", palette.FIRED_BAND, "all fired" if overlapping else "window fired")
    if overlapping:
        yield swatch("span", palette.FINAL_BAR, "a window's span")
    else:
        yield swatch("bar", palette.FINAL_BAR, "final")
        yield swatch("outline", palette.OPEN, "open, not emitted")


def _look_back(history: History, key: str) -> int:
    """The row at which the picture ends."""
    oldest, newest, dropped = history.oldest_row, history.newest_row, history.dropped_rows
    if oldest == newest:
        return newest
    # A jump makes a new slider that starts there. Setting the old one's value is lost if two runs come close together.
    jump_key = f"{key}-jump-{newest}"
    jumps, start = map(int, st.session_state.get(jump_key, (0, newest)))
    slider_key = f"{key}-row-{newest}-{jumps}"
    row = st.session_state.get(slider_key, start)

    def jump(rows: list[int]) -> None:
        st.session_state[jump_key] = jumps + 1, rows[0]

    if len(dropped):
        for label, icon, rows in (
            ("Previous drop", ":material/chevron_left:", dropped[dropped < row][-1:].tolist()),
            ("Next drop", ":material/chevron_right:", dropped[dropped > row][:1].tolist()),
        ):
            st.button(
                label, key=f"{key}-{label}", icon=icon, size="small", disabled=not rows, on_click=jump, args=[rows]
            )
    return st.slider(
        "Look back to row",
        oldest,
        newest,
        start,
        key=slider_key,
        format="row %,d",
        label_visibility="collapsed",
        width=200,
    )

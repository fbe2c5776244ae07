"""The chart of window results with its heading, and the choice of a measure."""

import numpy as np
import streamlit as st

from workbench.runtime.views import JobView, WindowResults
from workbench.ui.live import palette
from workbench.ui.live.cells import Speller
from workbench.ui.live.grid import why_no_rows
from workbench.ui.live.markup import counted, show_caption, show_chart_heading, show_placeholder, swatch
from workbench.ui.live.series import Series, choose_series, series_chart


def show_series(view: JobView, results: WindowResults, key: str) -> None:
    if len(results.rows) == 0:
        show_placeholder(why_no_rows(view), for_a_chart=not view.state.is_over)
        return

    chart = st.container(gap="xxsmall")
    with st.container(horizontal=True, vertical_alignment="center"):
        note = st.container()
        measure = results.measures[0]
        if len(results.measures) > 1:
            labels = _labels(results)
            measure = st.selectbox(
                "Measure",
                results.measures,
                format_func=labels.__getitem__,
                key=f"{key}-measure",
                label_visibility="collapsed",
                width=220,
            )
    spell = Speller(view.zone)
    series = choose_series(results, measure, spell)
    name = results.columns[measure].name
    with chart:
        if len(series.places) == 0:
            show_placeholder(f"{name} has no value to draw: it is NULL or not finite in every window.")
            return
        keys = ", ".join(results.columns[column].name for column in results.keys)
        legend = [swatch("bar", series.color(member), text) for member, text in enumerate(series.names) if keys]
        if not results.final.all():
            legend.append(swatch("outline", palette.OPEN, "open, not emitted"))
        title = f"{name} by {keys}" if keys else f"{name} in each window"
        show_chart_heading(title, f"{results.assigner.kind.value}: {results.assigner.in_words()}", legend)
        series_chart(results, measure, series, spell).show(f"live-series-{key}", "Window results over time")
    with note:
        show_caption(describe_series(results, series, len(view.table)))


def describe_series(results: WindowResults, series: Series, emitted: int) -> str:
    """What the chart holds, and so what it leaves out."""
    shown = len(np.unique(results.ends[series.places]))
    complete = shown == series.window_count and np.count_nonzero(results.final) >= emitted
    windows = (
        counted(shown, "window")
        if complete
        else f"Only {counted(shown, 'window')} drawn; the table has every final one"
    )
    if len(series.names) == series.key_count:
        return windows
    return f"{windows} · the {len(series.names)} keys with the largest totals, of {series.key_count:,}"


def _labels(results: WindowResults) -> dict[int, str]:
    """A select box needs labels that differ, and column names may not."""
    names = [results.columns[measure].name for measure in results.measures]
    return {
        measure: name if names.count(name) == 1 else f"{name} (column {measure + 1})"
        for measure, name in zip(results.measures, names, strict=True)
    }

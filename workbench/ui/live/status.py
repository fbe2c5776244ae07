"""A job's state, counters and progress in one line, and hints at why its result may surprise."""

from collections.abc import Iterator

import streamlit as st

from workbench.runtime.views import JobView
from workbench.ui.live.clock import DAY, date_and_time, full_time, rough_duration
from workbench.ui.live.markup import Html, tag

_START_OF_1971 = 365 * DAY
_START_OF_10000 = 2_932_897 * DAY


def show_status(view: JobView, target: str | None) -> None:
    state = view.state.value
    badge = tag("span", f"live-state live-{state}", state.capitalize())
    elapsed = rough_duration(view.seconds * 1000)
    share = "" if view.progress is None or view.progress == 1 else f"{int(view.progress * 100)}% · "
    line = tag(
        "div", "live-status", badge, *_counters(view, target), tag("span", "live-counter live-elapsed", share + elapsed)
    )
    if view.progress is None:
        st.html(tag("div", "", line, tag("div", "live-progress")))
        return
    percent = f"{view.progress * 100:.1f}"
    done = tag("div", "", style=f"width: {percent}%")
    bar = tag("div", "live-progress", done, role="progressbar", aria_label="Input read", aria_valuenow=percent)
    st.html(tag("div", "", line, bar))


def hints(view: JobView) -> Iterator[str]:
    timeline, accounting = view.timeline, view.accounting
    if timeline is None or timeline.watermark is None:
        return
    if abs(timeline.watermark) < _START_OF_1971 or timeline.watermark >= _START_OF_10000:
        year = date_and_time(timeline.watermark)[0][:-6]
        yield (
            f"The times in {timeline.time_column} fall in the year {year}. If they come from an epoch number, check "
            "its unit: TO_TIMESTAMP_LTZ(n, 0) takes seconds, and TO_TIMESTAMP_LTZ(n, 3) takes milliseconds."
        )
    if accounting.late >= 10 and accounting.late * 4 >= accounting.read:
        yield (
            f"{accounting.late / accounting.read:.0%} of the rows came after their windows had fired. "
            "Give the watermark a longer delay, or run in batch mode, where no row is late."
        )


def _counters(view: JobView, target: str | None) -> Iterator[Html]:
    def counter(name: str, count: int, label: str, meaning: str, *, alarm: bool = False) -> Html:
        css_class = "live-counter live-alarm" if alarm and count else "live-counter"
        return tag("span", css_class, tag("b", "", f"{count:,}", data_counter=name), f" {label}", title=meaning)

    rows = view.accounting
    yield counter("read", rows.read, "read", "Rows taken from the source")
    emitted = "emitted" if target is None else f"written to {target}"
    yield counter("emitted", len(view.changelog), emitted, "Rows and changes that the query has given out")
    if view.timeline is not None or rows.late:
        yield counter("late", rows.late, "dropped late", "Rows that came after all their windows had fired", alarm=True)
    if rows.unparsable:
        yield counter("unparsable", rows.unparsable, "unparsable", "Rows that the format skipped", alarm=True)
    if rows.filtered:
        yield counter("filtered", rows.filtered, "filtered out", "Rows that did not meet the WHERE clause")
    if view.timeline is not None:
        watermark = view.timeline.watermark
        time = tag("b", "", "none yet" if watermark is None else date_and_time(watermark)[1], data_counter="watermark")
        meaning = "" if watermark is None else f"{full_time(watermark)} ({view.timeline.zone or 'no time zone'})"
        yield tag("span", "live-counter", "watermark ", time, title=meaning)
    if rows.waiting:
        yield counter("waiting", rows.waiting, "waiting", "Rows in windows that have not fired yet")

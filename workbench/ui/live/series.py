"""Window results over time, with a series for each key."""

from dataclasses import dataclass

import numpy as np
import numpy.typing as npt
import pyarrow as pa
import pyarrow.compute as pc

from workbench.plan.windows import WindowKind
from workbench.runtime.views import WindowResults
from workbench.types.arrays import Ints
from workbench.ui.live import palette
from workbench.ui.live.cells import Speller
from workbench.ui.live.clock import Ticks, axis_title, time_range
from workbench.ui.live.drawing import Box, Dot, Drawing, Extent, Label, Layout, Rule, Vertex

_LAYOUT = Layout(400, left=84, right=44, y_axis=True)
_MOST_VALUES = 800
_MOST_BARS = 64
_MOST_OPEN = 12  # overlapping windows can be open a whole day ahead, and would crowd out the final ones


@dataclass(frozen=True)
class Series:
    """The results that a chart shows: `places` in the window results, each in the series that `members` gives."""

    names: list[str]
    places: Ints
    members: Ints
    values: npt.NDArray[np.float64]
    key_count: int
    window_count: int
    """Like `key_count`, it includes those that were left out."""

    def color(self, member: int) -> str:
        return palette.SERIES[member]


def choose_series(results: WindowResults, measure: int, spell: Speller) -> Series:
    """The keys with the largest totals, over as many of the newest windows as stay legible."""
    values = results.rows.column(measure).cast(pa.float64(), safe=False).to_numpy()
    keys = [spell(results.rows.column(key), results.columns[key].type).fill_null("NULL") for key in results.keys]
    names = pc.binary_join_element_wise(*keys, " · ") if keys else pa.repeat("", len(values))
    encoded = names.dictionary_encode()
    codes = encoded.indices.to_numpy()
    drawable = np.isfinite(values)
    totals = np.bincount(codes[drawable], np.abs(values[drawable]), len(encoded.dictionary))
    largest = np.argsort(-totals, kind="stable")[: len(palette.SERIES)]
    # Colours go by name, not by rank, so that they stay put while the job runs.
    largest = largest[pc.sort_indices(encoded.dictionary.take(largest)).to_numpy()]
    members = np.full(len(totals), -1)
    members[largest] = np.arange(len(largest))

    places = np.flatnonzero(drawable & (members[codes] >= 0))
    places = places[np.argsort(results.ends[places], kind="stable")]
    open_ends = results.ends[~results.final]
    if results.assigner.size > results.assigner.step and len(open_ends):
        places = places[results.ends[places] < open_ends.min() + _MOST_OPEN * results.assigner.step]
    if len(places) > _MOST_VALUES:
        places = places[-_MOST_VALUES:]
        whole = results.ends[places] > results.ends[places[0]]
        places = places[whole] if whole.any() else places
    shown_names = encoded.dictionary.take(largest).to_pylist()
    return Series(
        shown_names, places, members[codes[places]], values[places], len(totals), len(np.unique(results.ends))
    )


def series_chart(results: WindowResults, measure: int, series: Series, spell: Speller) -> Drawing:
    """Bars for a few tumbling windows. Lines for many, and for windows that overlap."""
    assigner, places = results.assigner, series.places
    ends = results.ends[places]
    low = int(ends[0]) - assigner.step
    high = max(int(ends[-1]), low + 6 * assigner.step)
    slots = (high - low) // assigner.step
    told_apart = len(set(zip(ends, series.members, strict=True))) == len(ends)  # not if a key was left unselected
    as_bars = assigner.kind is WindowKind.TUMBLE and told_apart and slots * len(series.names) <= _MOST_BARS

    least, most = float(series.values.min()), float(series.values.max())
    if as_bars or 0 <= least <= most / 2:
        least, most = min(least, 0), max(most, 0)
    margin = (most - least) * 0.08 or abs(most) * 0.08 or 1
    floor, ceiling = least - margin * (least != 0), most + margin
    drawing = Drawing(_LAYOUT, Extent(low, high, floor, ceiling))

    edges = list(range(low, high + 1, assigner.step)) if slots <= 10 else None
    ticks = Ticks.at(edges, low, high) if edges else Ticks.round(low, high, 8)
    for time, label in zip(ticks.times, ticks.labels, strict=True):
        drawing.labels.append(Label(time, floor, label, dy=14, align="center"))
        drawing.rules.append(Rule(time, time, floor, ceiling, palette.GRID, 0.6))
    title = axis_title("Window" if as_bars else "Window end", results.zone, low, high)
    column = results.columns[measure]
    drawing.labels.append(Label((low + high) / 2, floor, title, dy=36, align="center"))
    drawing.labels.append(Label(low, (floor + ceiling) / 2, column.name[:50], dy=-76, align="center", angle=270))

    open_ends = ends[~results.final[places]]
    if len(open_ends):
        since = int(open_ends[0]) - assigner.step * (1 if as_bars else 0.5)
        drawing.boxes.append(Box(since, min(int(ends[-1]), high), floor, ceiling, palette.OPEN_BAND))

    exact = spell(results.rows.column(measure).take(places), column.type).to_pylist()
    tips = [
        f"{'Final' if final else 'Open'} window {time_range(start, end)} · "
        f"{series.names[member] + ' · ' if results.keys else ''}{column.name} = {text}{'' if final else ' so far'}"
        for start, end, final, member, text in zip(
            results.starts[places], ends, results.final[places], series.members, exact, strict=True
        )
    ]
    (_add_bars if as_bars else _add_lines)(drawing, results, series, tips)
    return drawing


def _add_bars(drawing: Drawing, results: WindowResults, series: Series, tips: list[str]) -> None:
    step = results.assigner.step
    width = 0.8 * step / len(series.names)
    for place, member, value, tip in zip(series.places, series.members, series.values, tips, strict=True):
        left = results.starts[place] + 0.1 * step + member * width
        color = series.color(member)
        fill, stroke = (color, palette.NONE) if results.final[place] else (palette.NONE, color)
        drawing.boxes.append(Box(left + 0.06 * width, left + 0.94 * width, 0, value, fill, stroke, 2, tip))


def _add_lines(drawing: Drawing, results: WindowResults, series: Series, tips: list[str]) -> None:
    """A line breaks where a key has no result, and where cumulating starts over. It is dashed into open windows."""
    assigner = results.assigner
    size = 42 if len(tips) <= 150 else 10
    latest: dict[int, tuple[int, Vertex]] = {}
    for line, (place, member, value) in enumerate(zip(series.places, series.members, series.values, strict=True)):
        start, end, final = int(results.starts[place]), int(results.ends[place]), bool(results.final[place])
        color = series.color(member)
        vertex = Vertex(end, value, line, color, dashed=not final)
        if member in latest:
            previous_start, previous = latest[member]
            starts_over = assigner.kind is WindowKind.CUMULATE and start != previous_start
            if 0 < end - previous.x <= assigner.step and not starts_over:
                if previous.dashed == vertex.dashed:
                    vertex = vertex._replace(line=previous.line)
                else:
                    drawing.vertices.append(previous._replace(line=line, dashed=vertex.dashed))
        latest[member] = start, vertex
        drawing.vertices.append(vertex)
        fill, stroke = (color, palette.NONE) if final else (palette.PAPER, color)
        drawing.dots.append(Dot(end, value, fill, size, stroke=stroke, tip=tips[line]))

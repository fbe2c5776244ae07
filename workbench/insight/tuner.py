"""How many rows a query drops as late, for any delay of its watermarks.

The query really runs, without its sinks. For most, one run tells the answer for every delay (`lateness.py`).
The others run once for each delay that is asked about, on the rows that the first run has read.
"""

import re
import threading
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from datetime import timedelta
from fractions import Fraction
from functools import cached_property, partial

from workbench.connectors.base import Chunk, Source
from workbench.errors import WorkbenchError, did_you_mean
from workbench.insight.disorder import duration_text, round_above
from workbench.insight.lateness import Forecast, Needs, forecasts
from workbench.limits import STATE_SIZE
from workbench.operators.base import Reason
from workbench.operators.batch import END_OF_INPUT, Batch
from workbench.operators.event_time import epoch_millis
from workbench.options import parse_duration
from workbench.plan.build import Builder, literal
from workbench.plan.grouping import WindowAggregate
from workbench.plan.nodes import AssignWatermarks, Node, Scan, chain
from workbench.plan.table_spec import TableSpec
from workbench.runtime.guarded import Recipe
from workbench.runtime.job import Job
from workbench.runtime.watches import waiter_of
from workbench.types.arrays import Ints, valid_mask
from workbench.types.datatype import DAY_INTERVAL
from workbench.types.durations import DAY, SECOND
from workbench.types.names import backticked

SHARES = {"99%": Fraction(99, 100), "99.9%": Fraction(999, 1000), "all": Fraction(1)}
PERIODIC = (
    "Here every row moves the watermark. A cluster moves it only periodically, every 200 ms by default, so it may "
    "drop fewer."
)
_ROUND_DELAYS_SHOWN = 10
_LONGEST_DELAY = 36_500 * DAY


class CancelledError(WorkbenchError):
    pass


@dataclass(frozen=True)
class Curve:
    """`dropped` goes by ascending delay, in milliseconds. `smallest` has the delay for each of `SHARES`, or None."""

    rows: int
    dropped: dict[int, int]
    smallest: dict[str, int | None]

    @property
    def marks(self) -> dict[int, str]:
        """Each of the smallest delays, with what it keeps, such as `99.9% and all`."""
        delays = (delay for delay in self.smallest.values() if delay is not None)
        names = {delay: [name for name, own in self.smallest.items() if own == delay] for delay in delays}
        return {delay: " and ".join(kept).replace(" and ", ", ", len(kept) - 2) for delay, kept in names.items()}


def parse_delay(text: str) -> int:
    """In milliseconds. It is spelled as in Flink's settings, but may have a fraction."""
    number, unit = re.sub(r"[^\d.].*", "", text.strip()), text.strip().lstrip("0123456789.")
    try:
        millis = Fraction(number) * Fraction(parse_duration(f"1{unit}") // timedelta(microseconds=1), 1000)
    except ValueError:
        raise ValueError(f"'{text}' is not a delay such as 0ms, 500ms, 1.5s or 2min.") from None
    if millis.denominator != 1 or millis > _LONGEST_DELAY:
        raise ValueError(f"'{text}' is not a whole number of milliseconds below 100 years.")
    return int(millis)


def delay_text(millis: int) -> str:
    """Exact, and as `parse_delay` reads it."""
    if millis > SECOND and millis % SECOND:
        return f"{millis // SECOND}.{millis % SECOND:03}".rstrip("0") + " s"
    return duration_text(millis) if millis else "0 ms"


def share_text(kept: int, rows: int) -> str:
    """Rounded down, so that 100% means all."""
    return "100%" if kept == rows else f"{max(kept, 0) * 10_000 // rows / 100:.2f}%"


def watermarked_tables(plan: Node) -> dict[str, TableSpec]:
    """By name, those whose watermark some step waits for."""
    marks = (each for node in plan.walk() if waiter_of(node) for each in node.walk())
    return {table.name: table for each in marks if (table := _watermarked_by(each))}


class Tuner:
    """The delay is that of the table named `only`, or else of all, in place of their own."""

    def __init__(self, recipe: Recipe, only: str | None = None) -> None:
        job = recipe.detached()
        self._recipe = recipe
        self._plan = _up_to_the_last_waiter(job.pipeline.root.node)
        self.tables = _tables_to_tune(job, only)
        self.runs = 0
        self._trial: Job | None = None
        self._cancelled = threading.Event()
        self._kept: list[list[Chunk]] = []
        self._dropped: dict[int, int] = {}

    @property
    def rows(self) -> int:
        """Those that were read and not filtered out."""
        return self._first_run.rows

    @property
    def knows_every_delay(self) -> bool:
        """Whether asking about one more costs next to nothing."""
        found = self._first_run.forecasts
        return found is not None and all(isinstance(each, Needs) for each in found)

    @property
    def progress(self) -> float:
        """Of the present run. Any thread may ask."""
        return (self._trial.progress if self._trial else None) or 0.0

    def cancel(self) -> None:
        """From any thread: what is being asked raises CancelledError."""
        self._cancelled.set()

    def dropped(self, delay: int) -> int:
        found = self._first_run.forecasts
        self._heed_cancel()
        if delay not in self._dropped and found is not None:
            self._dropped[delay] = sum(each.dropped(delay) for each in found)
        elif delay not in self._dropped:
            trial = self._new_trial(delay)
            for feed, chunks in zip(trial.feeds.each, self._kept, strict=True):
                feed.source = _Again(feed.source, iter(chunks))
            self._dropped[delay] = self._run(trial)
        return self._dropped[delay]

    def smallest(self, share: Fraction) -> int | None:
        """The least delay that keeps this share of the rows. None if no delay does."""
        allowed = int(self.rows * (1 - share))
        while not (enough := [delay for delay, dropped in self._dropped.items() if dropped <= allowed]):
            if (longest := max(self._dropped)) > self._first_run.span:
                return None
            self.dropped(max(4 * longest, self._first_run.largest_lag + 1))
        high = min(enough)
        low = max((delay for delay in self._dropped if delay < high), default=-1)
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (low, middle) if self.dropped(middle) <= allowed else (middle, high)
        return high

    def curve(self) -> Curve:
        """At the round delays between which it falls, and at the smallest for each share."""
        smallest = {name: self.smallest(share) for name, share in SHARES.items()}
        marks = {delay for delay in smallest.values() if delay is not None}
        round_delays, end = [0], self._first_run.largest_lag if smallest["all"] is None else smallest["all"]
        while round_delays[-1] < end:
            round_delays.append(round_above(round_delays[-1] * 3 // 2))
        del round_delays[:-_ROUND_DELAYS_SHOWN]
        while len(round_delays) > 2 and self.dropped(round_delays[1]) == self.dropped(0):
            del round_delays[0]
        delays = sorted({0, *round_delays, *marks})
        return Curve(self.rows, {delay: self.dropped(delay) for delay in delays}, smallest)

    @cached_property
    def _first_run(self) -> "_Seen":
        trial = self._new_trial(0)
        seen = _Seen(trial)
        if len(self.tables) == len(watermarked_tables(self._plan)):  # or the watermarks would not all move alike
            seen.forecasts = forecasts(trial.pipeline)
        for feed in trial.feeds.each if seen.forecasts is None else ():
            self._kept.append([])
            feed.source = _Again(feed.source, _keeping(feed.source, self._kept[-1]))
        self._dropped[0] = self._run(trial)
        seen.rows += trial.accounting.read - trial.accounting.unparsable
        return seen

    def _new_trial(self, delay: int) -> Job:
        return replace(self._recipe, plan=self._with_delay(self._plan, delay)).detached()

    def _with_delay(self, node: Node, delay: int) -> Node:
        node = node.with_inputs([self._with_delay(each, delay) for each in node.inputs])
        if isinstance(node, AssignWatermarks) and (table := _watermarked_by(node)) and table.name in self.tables:
            build = Builder(self._recipe.settings.zone)
            return replace(node, expression=build.call("-", node.time, literal(delay, DAY_INTERVAL)))
        return node

    def _run(self, trial: Job) -> int:
        self._trial, self.runs = trial, self.runs + 1
        with closing(trial.steps()) as steps:
            for _ in steps:
                self._heed_cancel()
        return sum(stage.late for stage in trial.pipeline.stages)

    def _heed_cancel(self) -> None:
        if self._cancelled.is_set():
            raise CancelledError("The tuning was stopped.")


class _Seen:
    """What a run without a delay tells of the rows."""

    def __init__(self, trial: Job) -> None:
        self.rows = self.largest_lag = 0
        self.forecasts: list[Forecast] | None = None
        self._earliest, self._latest = END_OF_INPUT, 0
        for stage in trial.pipeline.stages:
            if isinstance(node := stage.node, AssignWatermarks):
                stage.listeners.append(partial(self._hear_times, node.time.index))
            elif not node.collects:
                stage.drop_listeners.append(self._hear_drop)

    @property
    def span(self) -> int:
        """With a longer delay, no watermark reaches any row."""
        return self._latest - self._earliest + 1

    def _hear_times(self, column: int, batch: Batch) -> None:
        timed = valid_mask(batch.columns[column])
        if timed.any():
            times = epoch_millis(batch.columns[column])[timed]
            lags = batch.watermarks()[timed] - times
            self.largest_lag = max(self.largest_lag, int(lags.max()))
            self._earliest, self._latest = min(self._earliest, int(times.min())), max(self._latest, int(times.max()))

    def _hear_drop(self, rows: Ints, reason: Reason) -> None:
        self.rows -= len(rows) * (reason is Reason.FILTERED)


class _Again(Source):
    """Gives these chunks in place of a source's own."""

    def __init__(self, source: Source, chunks: Iterator[Chunk]) -> None:
        self.bounded, self.paces_itself = source.bounded, source.paces_itself
        self._source, self._chunks = source, chunks

    def read(self) -> Chunk | None:
        return next(self._chunks, None)

    def close(self) -> None:
        self._source.close()


def _keeping(source: Source, kept: list[Chunk]) -> Iterator[Chunk]:
    size = 0
    for chunk in iter(source.read, None):
        size += sum(column.nbytes for column in chunk.columns)
        STATE_SIZE.check(size, "To tune this query, more than {} of a table would be kept in memory")
        if chunk.length or chunk.partitions:
            kept.append(chunk)
        yield chunk


def _watermarked_by(node: Node) -> TableSpec | None:
    origin = chain(node)[0] if isinstance(node, AssignWatermarks) else None
    return origin.table if isinstance(origin, Scan) else None


def _up_to_the_last_waiter(node: Node) -> Node:
    """What comes after it makes no row late. Nor do a window's aggregates, unless they keep an earlier step alive."""
    while len(node.inputs) == 1 and not waiter_of(node):
        node = node.inputs[0]
    is_only_waiter = sum(waiter_of(each) is not None for each in node.walk()) == 1
    return node.with_only(set())[0] if isinstance(node, WindowAggregate) and is_only_waiter else node


def _tables_to_tune(job: Job, only: str | None) -> dict[str, TableSpec]:
    tables = watermarked_tables(job.pipeline.root.node)
    if job.settings.batch_mode:
        raise WorkbenchError("In batch mode no row is late, so there is no delay to tune.", fix="Switch to streaming.")
    if not tables:
        raise WorkbenchError(
            "Nothing in this query waits for a watermark, so no delay makes it drop a row.",
            fix="Tune a query with a window, OVER, a join or a pattern that goes by event time.",
        )
    if only is not None and only not in tables:
        raise WorkbenchError(
            f"This query waits for the watermark of no table {backticked(only)}.",
            fix=did_you_mean(only, tables) or f"It waits for {', '.join(map(backticked, tables))}.",
        )
    for feed in job.feeds.each:
        if isinstance(feed.origin, Scan) and not feed.source.bounded:
            raise WorkbenchError(
                f"Table {backticked(feed.origin.table.name)} never ends, and the tuner needs rows that it can replay.",
                span=feed.origin.span,
                fix="Capture some of it, or give it an end. The app tunes a running job on what it has read so far.",
            )
    return tables if only is None else {only: tables[only]}

"""Time zones: their names, and moving between instants and wall clocks.

Offsets come from `zoneinfo`, because Arrow's own database is missing on Windows and ends its rules in 2037.
"""

import re
from bisect import bisect_left
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

import numpy as np

from workbench.errors import WorkbenchError, did_you_mean
from workbench.types.arrays import Ints
from workbench.types.calendar import DAY, SECOND

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_OFFSET = re.compile(r"(?:GMT|UTC|UT)?([+-])([0-9]{2}|[0-9]$)(?::?([0-5][0-9]))?")
_MAX_OFFSET = timedelta(hours=18)

_DAY_SECONDS = DAY // SECOND
_CYCLE = 146_097 * _DAY_SECONDS  # the calendar repeats every 400 years, and with it a zone's last rule
_BEFORE_ANY_RULE = -_CYCLE // 2
_SPAN = 256 * _DAY_SECONDS  # clock changes are looked for, and remembered, a span at a time


def find_zone(name: str) -> tzinfo | None:
    """The zone that Java's `ZoneId.of` knows by this name: a region, or an offset such as `+08:00` or `UTC+8`."""
    if name in {"UTC", "GMT", "UT", "Z"}:
        return timezone(timedelta(0), name)
    if match := _OFFSET.fullmatch(name):
        offset = timedelta(hours=int(match[2]), minutes=int(match[3] or 0))
        return timezone(-offset if match[1] == "-" else offset, name) if offset <= _MAX_OFFSET else None
    return ZoneInfo(name) if name in _regions() else None


def parse_zone(name: str) -> tzinfo:
    """A zone as `table.local-time-zone` takes it: a region, UTC, or an offset from GMT."""
    zone = find_zone(name)
    if zone is not None and (name in _regions() or name.startswith("GMT")):
        return zone
    cities = {region.rpartition("/")[2].lower(): region for region in sorted(_regions())}
    nearest = did_you_mean(cities.get(name.lower(), name), [r for r in _regions() if "/" in r and "GMT" not in r])
    raise WorkbenchError(
        f"`{name}` is not a time zone that Flink accepts.",
        fix=f"{nearest or ''} Name a region, such as 'Europe/Berlin', or an offset, such as 'GMT+08:00'.".lstrip(),
    )


def to_local(micros: Ints, zone: tzinfo) -> Ints:
    """The wall clock in `zone` at each instant."""
    return micros + _offsets(micros, zone)


def to_instant(micros: Ints, zone: tzinfo, *, later: bool = False) -> Ints:
    """The instant at which `zone` shows each wall clock.

    A time that the clocks skip moves forward. A time that they show twice is the earlier instant, unless `later`.
    """
    before, after = _offsets(micros - DAY, zone), _offsets(micros + DAY, zone)
    if np.array_equal(before, after):
        return micros - before
    fits_before = _offsets(micros - before, zone) == before
    fits_after = _offsets(micros - after, zone) == after
    return micros - np.where(fits_after & (later | ~fits_before), after, before)


@cache
def _regions() -> frozenset[str]:
    return frozenset(available_timezones() - {"localtime", "Factory", "EST", "MST", "HST", "ROC"})


def _offsets(micros: Ints, zone: tzinfo) -> Ints | np.int64:
    if (fixed := zone.utcoffset(None)) is not None:
        return np.int64(fixed // timedelta(microseconds=1))
    if len(micros) == 0:
        return micros
    seconds = np.maximum(micros // SECOND, _BEFORE_ANY_RULE)
    if seconds.max() >= 2 * _CYCLE:
        seconds = np.where(seconds >= _CYCLE, _CYCLE + seconds % _CYCLE, seconds)
    first, last = int(seconds.min()) // _SPAN, int(seconds.max()) // _SPAN
    spans = range(first, last + 1) if last - first < 8 else np.unique(seconds // _SPAN).tolist()
    starts, offsets = np.array([step for span in spans for step in _steps(zone, span)], np.int64).T
    found: Ints = offsets[np.searchsorted(starts, seconds, side="right") - 1]
    return found


@cache
def _steps(zone: tzinfo, span: int) -> list[tuple[int, int]]:
    """(The second from which it holds, an offset in microseconds), for the span's start and each change in it."""

    def offset_at(second: int) -> int:
        offset = (_EPOCH + timedelta(seconds=second)).astimezone(zone).utcoffset() or timedelta(0)
        return offset // timedelta(microseconds=1)

    steps = [(span * _SPAN, offset_at(span * _SPAN))]
    for day in range(span * _SPAN, (span + 1) * _SPAN, _DAY_SECONDS):
        if (offset := offset_at(day + _DAY_SECONDS)) != steps[-1][1]:
            seconds = range(day, day + _DAY_SECONDS + 1)
            steps.append((day + bisect_left(seconds, True, key=lambda s: offset_at(s) != steps[-1][1]), offset))
    return steps

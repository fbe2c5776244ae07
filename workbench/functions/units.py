"""The units of time that functions take by name."""

from collections.abc import Collection

import numpy as np

from workbench.errors import WorkbenchError
from workbench.types import calendar
from workbench.types.arrays import Ints

MONTHS = {"MILLENNIUM": 12_000, "CENTURY": 1200, "DECADE": 120, "YEAR": 12, "QUARTER": 3, "MONTH": 1}
SPANS = {
    "WEEK": calendar.WEEK,
    "DAY": calendar.DAY,
    "HOUR": calendar.HOUR,
    "MINUTE": calendar.MINUTE,
    "SECOND": calendar.SECOND,
    "MILLISECOND": calendar.MILLISECOND,
}


def check_unit(unit: str, allowed: Collection[str], use: str) -> None:
    if unit not in allowed:
        raise WorkbenchError(f"{use} cannot take the unit {unit}.", fix=f"Use one of {', '.join(allowed)}.")


def toward_zero(values: Ints, unit: int) -> Ints:
    """How many whole units each value holds."""
    count: Ints = (values - np.fmod(values, unit)) // unit
    return count

"""The Julian calendar, which the legacy dialect follows before 15 October 1582."""

from workbench.types.arrays import Ints

FIRST_GREGORIAN_DAY = -141_427
_FIRST_OF_MARCH_IN_YEAR_0 = -719_470  # counting from March puts the leap day last


def julian_days(months: Ints, day: Ints) -> Ints:
    """The day number of a Julian date, whose month is counted from January 1970."""
    year, month = divmod(months + 1970 * 12 - 2, 12)
    return _FIRST_OF_MARCH_IN_YEAR_0 + year * 1461 // 4 + (153 * month + 2) // 5 + day - 1


def julian_date(days: Ints) -> tuple[Ints, Ints, Ints]:
    """Year, month and day of the month."""
    days = days - _FIRST_OF_MARCH_IN_YEAR_0
    year = (4 * days + 3) // 1461
    days = days - year * 1461 // 4
    month = (5 * days + 2) // 153
    return year + (month >= 10), (month + 2) % 12 + 1, days - (153 * month + 2) // 5 + 1

"""Lengths of time in milliseconds, and how SQL and prose spell them."""

SECOND, MINUTE, HOUR, DAY = 1000, 60_000, 3_600_000, 86_400_000
UNITS = {"DAY": DAY, "HOUR": HOUR, "MINUTE": MINUTE, "SECOND": SECOND}


def largest_unit(millis: int) -> str:
    """The largest unit that gives a whole number, or else SECOND."""
    return next((unit for unit, length in UNITS.items() if millis % length == 0), "SECOND")


def interval_literal(millis: int) -> str:
    """Flink takes two digits before the point, unless the unit declares more."""
    unit = largest_unit(millis)
    whole, rest = divmod(millis, UNITS[unit])
    fraction = f".{rest:03}".rstrip("0") if rest else ""
    return f"INTERVAL '{whole}{fraction}' {unit}{f'({len(str(whole))})' if whole > 99 else ''}"


def duration_in_words(millis: int) -> str:
    """Such as `90 seconds`: the largest unit that gives a whole number."""
    unit = largest_unit(millis)
    count, name = (millis // UNITS[unit], unit.lower()) if millis and millis % SECOND == 0 else (millis, "millisecond")
    return f"{count} {name}{'' if abs(count) == 1 else 's'}"

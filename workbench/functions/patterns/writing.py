"""Times to text by a pattern. Names are English and weeks American, as in a JVM with its default locale."""

from collections.abc import Sequence
from datetime import UTC, datetime, tzinfo

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.errors import WorkbenchError
from workbench.functions.patterns.julian import FIRST_GREGORIAN_DAY, julian_date
from workbench.functions.patterns.tokens import DAY_NAMES, HALVES_OF_DAY, MONTH_NAMES, Letters, tokenize
from workbench.types import calendar
from workbench.types.arrays import Ints
from workbench.types.calendar import DAY, HOUR, MILLISECOND, MINUTE, SECOND
from workbench.types.digits import Digits, fixed_width
from workbench.types.elementwise import map_distinct
from workbench.types.text import joined


def write(days: Ints, clock: Ints, nanos: Ints | int, pattern: str) -> pa.Array:
    """Spell days since 1970, microseconds since midnight and the nanoseconds left over, as DateTimeFormatter does."""
    return _Writer(days, clock, nanos, None, UTC).write(tokenize(pattern, legacy=False))


def write_legacy(days: Ints, clock: Ints, offsets: Ints, zone: tzinfo, pattern: str) -> pa.Array:
    """Spell them as SimpleDateFormat does, which also knows their offsets from UTC."""
    return _Writer(days, clock, 0, offsets, zone).write(tokenize(pattern, legacy=True))


class _Writer:
    def __init__(self, days: Ints, clock: Ints, nanos: Ints | int, offsets: Ints | None, zone: tzinfo) -> None:
        self.days, self.clock, self.nanos, self.offsets = days, clock, nanos, offsets
        self.zone = zone
        self.legacy = offsets is not None
        date = calendar.civil(days)
        if self.legacy and (old := days < FIRST_GREGORIAN_DAY).any():
            date = tuple(np.where(old, julian_date(days), date))
        self.year, self.month, self.day = date

    def write(self, tokens: Sequence[Letters | str]) -> pa.Array:
        parts = [token if isinstance(token, str) else self._field(token) for token in tokens]
        if all(isinstance(part, str) for part in parts):
            return pa.repeat("".join(map(str, parts)), len(self.days))
        if all(isinstance(part, str) or (isinstance(part, Digits) and part.fill_width()) for part in parts):
            return fixed_width(parts, len(self.days))
        return joined(*(part.text() if isinstance(part, Digits) else part for part in parts))

    def _field(self, field: Letters) -> pa.Array | Digits | str:
        count = field.count
        match field.letter:
            case "[" | "]":
                return ""
            case "M" | "L" if count >= 3:
                return self._name(MONTH_NAMES, self.month - 1, count)
            case "E" | "e" | "c" if field.letter == "E" or count >= 3:
                return self._name(DAY_NAMES, calendar.iso_weekday(self.days) - 1, count)
            case "a":
                return pa.array(HALVES_OF_DAY).take(self.clock // (12 * HOUR))
            case "G":
                eras = ("BC", "AD") if self.legacy or count <= 3 else ("Before Christ", "Anno Domini")
                return self._name(eras, (self.year > 0).astype(np.int64), count)
            case "Q" | "q" if count == 4:
                return self._name([f"{nth} quarter" for nth in ("1st", "2nd", "3rd", "4th")], (self.month - 1) // 3, 4)
            case "Q" | "q" if count == 3:
                return joined("Q", Digits(self._number(field), 1).text())
            case "S" if not self.legacy:
                return Digits(self._number(Letters("n", 1)) // 10 ** (9 - count), count)
            case "X" | "x" | "Z" | "z" | "O" | "V" | "v":
                return self._offset(field)
            case "y" | "Y" | "u" if count == 2:
                return Digits(self._number(field) % 100, 2)
            case "y" | "Y" | "u" if count >= 4 and not self.legacy and (year := self._number(field)).max() >= 10**count:
                return joined(pc.if_else(year >= 10**count, "+", ""), Digits(year, count).text())
        return Digits(self._number(field), count)

    def _number(self, field: Letters) -> Ints:
        since_sunday = calendar.days_since_sunday
        match field.letter:
            case "u" if self.legacy:
                return calendar.iso_weekday(self.days)
            case "y" | "u":
                return np.where(self.year > 0, self.year, 1 - self.year)
            case "Y" | "w":
                return calendar.year_and_week(self.days - since_sunday(self.days) + 6)[field.letter == "w"]
            case "Q" | "q" if field.count <= 3:
                return (self.month + 2) // 3
            case "M" | "L":
                return self.month
            case "W":
                return (self.day - 1 + since_sunday(self.days - self.day + 1)) // 7 + 1
            case "D":
                return calendar.day_of_year(self.days)
            case "d":
                return self.day
            case "F" if self.legacy:
                return (self.day + 6) // 7
            case "g":
                return self.days + 40_587
            case "e" | "c":
                return since_sunday(self.days) + 1
            case "H":
                return self.clock // HOUR
            case "k":
                return (self.clock // HOUR - 1) % 24 + 1
            case "K":
                return self.clock // HOUR % 12
            case "h":
                return (self.clock // HOUR - 1) % 12 + 1
            case "m":
                return self.clock // MINUTE % 60
            case "s":
                return self.clock // SECOND % 60
            case "S":
                return self.clock % SECOND // MILLISECOND
            case "A":
                return self.clock // MILLISECOND
            case "n":
                return self.clock % SECOND * 1000 + self.nanos
            case "N":
                return self.clock * 1000 + self.nanos
        raise field.unsupported("Writing")

    def _name(self, names: Sequence[str], indices: Ints, count: int) -> pa.Array:
        length = 3 if count <= 3 else 1 if count == 5 and not self.legacy else None
        return pa.array([name[:length] for name in names]).take(indices)

    def _offset(self, field: Letters) -> pa.Array:
        if self.offsets is None:
            raise WorkbenchError(
                f"DATE_FORMAT cannot write `{field.letter * field.count}`: Flink drops the time zone first.",
                fix="Write the zone as quoted text in the pattern, or use FROM_UNIXTIME.",
            )
        if field.letter in "zX" and field.count > 3:
            raise field.unsupported("Writing")
        if field.letter == "z":
            seconds = (self.days * DAY + self.clock - self.offsets) // SECOND
            return map_distinct(lambda second: self._zone_name(second, field), pa.array(seconds), pa.string())

        def spell(offset: int) -> str:
            hours, minutes = f"{'-' if offset < 0 else '+'}{abs(offset) // HOUR:02}", f"{abs(offset) // MINUTE % 60:02}"
            if field.letter == "Z":
                return hours + minutes
            return (hours, hours + minutes, f"{hours}:{minutes}")[field.count - 1] if offset else "Z"

        return map_distinct(spell, pa.array(self.offsets), pa.string())

    def _zone_name(self, second: int, field: Letters) -> str:
        name = datetime.fromtimestamp(min(max(second, 0), 2**37), self.zone).tzname() or ""
        if not name[:1].isalpha():  # where the zone database has only a number, Java has names of its own
            raise field.unsupported(f"In the zone {self.zone}, writing")
        return name

"""Splitting a pattern into fields and literal text."""

import re
from dataclasses import dataclass
from functools import lru_cache

from workbench.errors import UnsupportedError, WorkbenchError
from workbench.types.names import quote_text

MONTH_NAMES = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
DAY_NAMES = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
HALVES_OF_DAY = ("AM", "PM")

_LEGACY_LETTERS = "GyYMLwWDdFEuaHkKhmsSzZX"
_LONGEST = {  # DateTimeFormatter's letters, and how often each may be repeated
    **dict.fromkeys("aFW", 1),
    **dict.fromkeys("dHhKkmswV", 2),
    **dict.fromkeys("D", 3),
    **dict.fromkeys("zOv", 4),
    **dict.fromkeys("GMLQqEecXxZB", 5),
    **dict.fromkeys("S", 9),
    **dict.fromkeys("uyYgAnNp", 19),
}
_PIECE = re.compile(r"([A-Za-z])\1*|'(?:[^']|'')*'|.", re.DOTALL)


class BadPatternError(WorkbenchError):
    """A pattern that Java refuses."""


@dataclass(frozen=True)
class Letters:
    """A field, such as `MMM`. The brackets of an optional section are fields too."""

    letter: str
    count: int

    def unsupported(self, use: str) -> UnsupportedError:
        return UnsupportedError(f"{use} `{self.letter * self.count}` in a date pattern is not supported yet.")


@lru_cache(256)
def tokenize(pattern: str, *, legacy: bool) -> tuple[Letters | str, ...]:
    tokens: list[Letters | str] = []
    depth = 0
    for match in _PIECE.finditer(pattern):
        piece = match[0]
        if match[1]:
            if not (match[1] in _LEGACY_LETTERS if legacy else len(piece) <= _LONGEST.get(match[1], 0)):
                raise _bad(pattern, f"`{piece}` means nothing")
            tokens.append(Letters(match[1], len(piece)))
        elif piece == "'":
            raise _bad(pattern, "a quote is not closed")
        elif piece[0] == "'":
            tokens.append(piece[1:-1].replace("''", "'") or "'")
        elif legacy or piece not in "[]{}#":
            tokens.append(piece)
        elif piece == "[" or (piece == "]" and depth):
            depth += 1 if piece == "[" else -1
            tokens.append(Letters(piece, 1))
        else:
            raise _bad(pattern, f"`{piece}` is reserved")
    return (*tokens, *[Letters("]", 1)] * depth)


def _bad(pattern: str, cause: str) -> BadPatternError:
    return BadPatternError(
        f"In the date pattern {quote_text(pattern)}, {cause}.",
        fix="Patterns are Java's. Plain letters go in doubled quotes, as in 'yyyy-MM-dd''T''HH:mm:ss'.",
    )

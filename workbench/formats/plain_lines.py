"""The quick way through a long file, whose lines are mostly *plain*: UTF-8, a row each, with nothing escaped.

Such a block never becomes a Python string, and only its wanted cells are copied. Whatever is not plain, or holds a
value that has to be told of, is left to the format's own reader.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pyarrow as pa

from workbench.formats.cores import count_shares, side_by_side
from workbench.limits import ROW_SIZE
from workbench.types.arrays import Ints, Mask

_CR, _LF = b"\r\n"

Rows = tuple[Sequence[pa.Array], int]
"""Columns, and their length."""


class NotPlainError(Exception):
    """The block has to be read as text."""


def require(is_plain: object) -> None:
    if not is_plain:
        raise NotPlainError


@dataclass(frozen=True)
class Cells:
    """A stretch of `data` in each line."""

    data: memoryview
    starts: Ints
    stops: Ints

    @property
    def first(self) -> bytes:
        return bytes(self.data[self.starts[0] : self.stops[0]])

    def trimmed(self, front: Mask | int, back: Mask | int) -> "Cells":
        """Without so many bytes at either end."""
        return Cells(self.data, self.starts + front, self.stops - back)

    def within(self, prefix: bytes, suffix: bytes) -> "Cells":
        """What stands between the two, which every cell must have."""
        inner = self.trimmed(len(prefix), len(suffix))
        require((inner.starts <= inner.stops).all())
        for places, expected in ((self.starts, prefix), (inner.stops, suffix)):
            if size := len(expected):
                windows = np.ndarray(len(self.data) - size + 1, f"V{size}", self.data, strides=(1,))
                require(windows[places].tobytes() == expected * len(places))
        return inner

    def enclosed_in(self, quote: bytes) -> Mask:
        codes, mark = np.frombuffer(self.data, np.uint8), ord(quote)
        enclosed: Mask = codes.take(self.starts) == mark
        if enclosed.any():
            lasts = self.stops - 1
            enclosed &= (codes.take(lasts) == mark) & (lasts > self.starts)
        return enclosed

    def text(self) -> pa.Array:
        """Arrow sees the block as strings that are in turn a cell and a gap, and picks the former."""
        edges = np.empty(2 * len(self.starts), np.int32)
        edges[::2], edges[1::2] = self.starts, self.stops
        pieces = pa.StringArray.from_buffers(len(edges) - 1, pa.py_buffer(edges), pa.py_buffer(self.data))
        return pieces.take(np.arange(0, len(edges), 2, dtype=np.int32))


class PlainLines:
    """The whole lines of a block from `start` to `stop`. They have to end alike."""

    def __init__(self, block: bytes, start: int, stop: int) -> None:
        self._block, self._start, self._stop = block, start, stop
        self._data = memoryview(block)[start:stop]
        self._codes = np.frombuffer(self._data, np.uint8)
        require(len(self._data) < 2**31 and (self._codes.max() < 0x80 or _is_utf8(self._data)))

    def __contains__(self, mark: bytes) -> bool:
        return self._block.find(mark, self._start, self._stop) >= 0

    @property
    def first(self) -> str:
        return self._block[self._start : self._block.index(_LF, self._start)].decode()

    def count(self, character: bytes) -> int:
        return int(np.count_nonzero(self._codes == ord(character))) if character in self else 0

    def columns(self, width: int, delimiter: bytes, quote: bytes | None) -> list[Cells]:
        """Each line has to have `width` cells. The caller is to make sure that quotes only enclose whole values."""
        separates = self._codes == _LF
        lines = int(np.count_nonzero(separates))
        separates |= self._codes == ord(delimiter)
        if quote and np.count_nonzero(separates) > lines * width:
            marks = np.flatnonzero(separates | (self._codes == ord(quote)))
            is_quote = self._codes.take(marks) == ord(quote)
            marks = marks.compress(~(is_quote | np.logical_xor.accumulate(is_quote)))
        else:
            marks = np.flatnonzero(separates)
        require(len(marks) == lines * width)
        *stops, ends = marks.reshape(lines, width).T
        firsts = np.append(0, ends[:-1] + 1)
        require((self._codes.take(ends) == _LF).all() and (ends - firsts).max() < ROW_SIZE.value)
        if returns := self.count(b"\r"):
            ends = ends - 1
            require(returns == lines and (self._codes.take(ends) == _CR).all())
        starts = [firsts, *(each + 1 for each in stops)]
        return [Cells(self._data, *span) for span in zip(starts, [*stops, ends], strict=True)]


def read_in_shares(block: bytes, stop: int, read: Callable[[PlainLines], Rows]) -> Rows:
    """The rows in the lines before `stop`. `read` may run on several threads at once."""
    shares = count_shares(stop)
    edges = sorted({0, *(block.index(_LF, (stop - 1) * share // shares) + 1 for share in range(1, shares + 1))})
    parts = side_by_side(lambda span: read(PlainLines(block, *span)), list(pairwise(edges)))
    if len(parts) == 1:
        return parts[0]
    columns, lengths = zip(*parts, strict=True)
    return [pa.concat_arrays(pieces) for pieces in zip(*columns, strict=True)], sum(lengths)


def _is_utf8(data: memoryview) -> bool:
    edges = np.array([0, len(data)], np.int32)
    try:
        pa.StringArray.from_buffers(1, pa.py_buffer(edges), pa.py_buffer(data)).validate(full=True)
    except pa.ArrowInvalid:
        return False
    return True

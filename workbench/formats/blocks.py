"""Text to be split into rows: a stretch of a file, or messages laid end to end."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import accumulate, islice

import pyarrow as pa

from workbench.formats.base import MOST_FAULTS, Fault, count_lines
from workbench.formats.cores import count_shares


def in_arrow_memory(text: str) -> pa.BinaryScalar:
    """Arrow's threads may let go of their input while Python exits, which aborts the process if it is Python's."""
    return pa.scalar(text, pa.binary())


def shared_among_cores(size: int, *, divisible: bool = True) -> dict[str, int]:
    """Options for Arrow's readers. They refuse a row that spans three shares, and the block is then read by rows."""
    shares = count_shares(size) if divisible else 1
    return {"use_threads": shares > 1, "block_size": size // shares + 1}


class Block:
    """A stretch of a file, whose places are lines."""

    def __init__(self, text: str) -> None:
        self.text = text

    def line_at(self, position: int) -> int:
        return count_lines(self.text, position)

    def fault(self, position: int, cause: str) -> Fault:
        """Of the row that starts at `position`."""
        return Fault(self.line_at(position), self.text[position : position + 1000].splitlines()[0], cause)


class MessageBlock(Block):
    """Each message counts as one line, whatever it holds, and no row reaches from one into the next."""

    def __init__(self, messages: Sequence[str]) -> None:
        super().__init__("\n".join(messages) + "\n")
        self.messages = messages

    @cached_property
    def starts(self) -> list[int]:
        return list(accumulate((len(message) + 1 for message in self.messages), initial=0))[:-1]

    @property
    def is_lines(self) -> bool:
        """Whether each message really is one line of the text."""
        return self.text.count("\n") == len(self.messages) and "\r" not in self.text

    def line_at(self, position: int) -> int:
        return bisect_right(self.starts, position) - 1

    def fault(self, position: int, cause: str) -> Fault:
        return Fault(line := self.line_at(position), self.messages[line], cause)


class FaultSample:
    """Describes the first faults of a file, or of some messages, and spends nothing on the rest."""

    def __init__(self) -> None:
        self._room = MOST_FAULTS

    def take(self, block: Block, found: Iterable[tuple[int, str]]) -> list[Fault]:
        """`found` has a row's position and a cause for each fault."""
        faults = [block.fault(position, cause) for position, cause in islice(found, self._room)]
        self._room -= len(faults)
        return faults

"""The contract that every operator keeps."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import tzinfo
from enum import Enum
from functools import singledispatch
from typing import Any

import pyarrow as pa

from workbench.errors import UnsupportedError, WorkbenchError
from workbench.functions import Context
from workbench.functions.user_running import close_functions
from workbench.operators.batch import NO_WATERMARK, Batch, Steps
from workbench.operators.footprint import footprint
from workbench.operators.merge import Merged
from workbench.plan.evaluate import Frame
from workbench.plan.expressions import Expression
from workbench.plan.nodes import Node
from workbench.types.arrays import Ints, Mask

Snapshot = Mapping[str, pa.Table]

STALLED = Batch.without_rows((), Steps())
"""What an operator gives in place of a batch while it waits for an answer from outside. It is no output."""


class Reason(Enum):
    FILTERED = "filtered"
    LATE = "late"


class Clock(Enum):
    EVENT = "event time"
    PROCESSING = "processing time"


@dataclass(frozen=True)
class Timer:
    """The operator has something to emit when `clock` reaches `time`, in epoch milliseconds."""

    clock: Clock
    time: int


class RowError(WorkbenchError):
    """An error that one row caused. The job knows where that row came from."""

    def __init__(self, error: WorkbenchError, sequence: int) -> None:
        super().__init__(error.message, span=error.span, fix=error.fix)
        self.sequence = sequence


class Host:
    """What an operator may ask of its job. This one keeps no books.

    `now` is processing time, and `ttl` how long state that no watermark frees is kept after its last change, or 0
    for ever. Both are in milliseconds.
    """

    def __init__(self, zone: tzinfo, now: int = 0, ttl: int = 0) -> None:
        self.zone = zone
        self.now = now
        self.ttl = ttl
        self.is_endless = False
        self.memory: dict[Any, Any] = {}

    def drop(self, sequence: Ints, kept: Mask, reason: Reason) -> None:
        """Hear that of these rows only the kept ones go on."""

    def close(self) -> None:
        close_functions(self.memory)

    def evaluate(self, expressions: Sequence[Expression], batch: Batch) -> list[pa.Array]:
        if len(batch) == 0:
            return [pa.nulls(0, expression.type.arrow) for expression in expressions]
        context = Context(self.zone, self.now, len(batch), self.memory)
        frame = Frame(dict(enumerate(batch.columns)), context, lambda: _watermarks(batch))
        try:
            return [frame.evaluate(expression) for expression in expressions]
        except WorkbenchError:
            failures = [failure for expression in expressions if (failure := frame.first_failure(expression))]
            if not failures:
                raise
            row, error = min(failures, key=lambda failure: failure[0])
            if isinstance(error, UnsupportedError):
                raise error from None
            raise RowError(error, int(batch.sequence[row])) from None


class Stateful:
    """What every operator tells of its state."""

    waiting = 0
    """How many of the rows taken in have had no effect on the output yet."""

    @property
    def nbytes(self) -> int:
        """About how large the state is."""
        return footprint(self)

    def next_timer(self) -> Timer | None:
        return None

    def next_output(self) -> Timer | None:
        """To tell the user. The next timer may go off before it, and set nothing off."""
        return self.next_timer()

    def peek(self, host: Host) -> Iterator[Batch]:
        """What the open windows would give if they fired now. It changes nothing."""
        return iter(())

    def snapshot(self) -> Snapshot:
        """The state between two batches. It stays as it is while the operator goes on."""
        return {}

    def restore(self, snapshot: Snapshot) -> None:
        """Take up the state of `snapshot`. The operator must be new."""


class Operator(Stateful, ABC):
    """Batches in, batches out. How the rows are cut into batches never changes what comes out."""

    @abstractmethod
    def process(self, batch: Batch, host: Host) -> Iterator[Batch]:
        """What a watermark step sets off comes out before that step. The iterator must be used up.

        When a processing-time timer is due and no rows come, it gets a batch without any.
        """


class MergingOperator(Stateful, ABC):
    """An operator with several inputs."""

    @abstractmethod
    def process(self, merged: Merged, host: Host) -> Iterator[Batch]:
        """As `Operator.process`."""


@singledispatch
def operator_for(node: Node, zone: tzinfo) -> Operator | MergingOperator:
    """Each operator's module registers the nodes that it runs, and `homes.py` says which module that is."""
    raise AssertionError(f"nothing runs {type(node).__name__}")


def numbers_table(**numbers: int) -> pa.Table:
    """An operator's counters, for its snapshot."""
    return pa.table({name: pa.array([number], pa.int64()) for name, number in numbers.items()})


def _watermarks(batch: Batch) -> pa.Array:
    millis = batch.watermarks()
    return pa.array(millis, pa.timestamp("ms"), mask=millis == NO_WATERMARK)

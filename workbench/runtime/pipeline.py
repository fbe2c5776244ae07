"""A plan's operators in a row, with the books on what became of each source row."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from datetime import tzinfo

import numpy as np

from workbench.errors import WorkbenchError
from workbench.operators.aggregate import FinalAggregate, UpdatingAggregate
from workbench.operators.assign_windows import AssignWindows
from workbench.operators.base import Host, Operator, Reason, RowError
from workbench.operators.batch import Batch
from workbench.operators.filter import Filter
from workbench.operators.limit import Limit
from workbench.operators.project import Project
from workbench.operators.require_values import RequireValues
from workbench.operators.sort import Sort
from workbench.operators.watermarks import AssignWatermarks
from workbench.operators.window_aggregate import WindowAggregate
from workbench.plan import nodes
from workbench.types.arrays import Ints, Mask


def operator_for(node: nodes.Node, zone: tzinfo) -> Operator:
    match node:
        case nodes.Project():
            return Project(node)
        case nodes.Filter():
            return Filter(node)
        case nodes.AssignWatermarks():
            return AssignWatermarks(node)
        case nodes.AssignWindows():
            return AssignWindows(node)
        case nodes.WindowAggregate():
            return WindowAggregate(node, zone)
        case nodes.Aggregate():
            return UpdatingAggregate(node) if node.streaming else FinalAggregate(node)
        case nodes.Sort():
            return Sort(node)
        case nodes.Limit():
            return Limit(node)
        case nodes.RequireValues():
            return RequireValues(node)
    raise AssertionError(f"{type(node).__name__} is a source")


class _Bookkeeper(Host):
    """Counts dropped source rows. Behind a window function a row has copies, and is dropped only with the last."""

    def __init__(self, zone: tzinfo, dropped: Counter[Reason], *, sees_copies: bool) -> None:
        super().__init__(zone)
        self._dropped = dropped
        self._sees_copies = sees_copies

    def drop(self, sequence: Ints, kept: Mask, reason: Reason) -> None:
        lost = sequence[~kept]
        self._dropped[reason] += len(np.setdiff1d(lost, sequence[kept]) if self._sees_copies else lost)


class Pipeline:
    """`nodes[i]` runs as `operators[i]`. Edge i leads into it, and the last edge leads out of the pipeline."""

    def __init__(self, plan: nodes.Node, zone: tzinfo) -> None:
        self.zone = zone
        self.nodes = nodes.chain(plan)[1:]
        self.operators = [operator_for(node, zone) for node in self.nodes]
        self.dropped: Counter[Reason] = Counter()
        self._taps: defaultdict[int, list[Callable[[Batch], None]]] = defaultdict(list)
        # Source rows end in the first operator that collects them. What follows are rows of its making.
        collectors = [i for i, node in enumerate(self.nodes) if isinstance(node, nodes.Grouping | nodes.Sort)]
        self._stages_of_source_rows = collectors[0] + 1 if collectors else len(self.nodes)
        self._hosts = [self._host(stage) for stage in range(len(self.nodes))]

    @property
    def waiting(self) -> int:
        return sum(operator.waiting for operator in self.operators[: self._stages_of_source_rows])

    @property
    def rows_wanted(self) -> int | None:
        """How many more source rows can have an effect, if a LIMIT tells."""
        one_for_one = True
        for operator in self.operators:
            if isinstance(operator, Limit) and (one_for_one or operator.room == 0):
                return operator.room
            one_for_one &= isinstance(operator, Project | AssignWatermarks)
        return None

    def tap(self, edge: int, listener: Callable[[Batch], None]) -> None:
        self._taps[edge].append(listener)

    def push(self, batch: Batch, now: int, edge: int = 0) -> Iterator[Batch]:
        """What comes out at the end when `batch` goes in, in parts of bounded size."""
        for listener in self._taps.get(edge, ()):
            listener(batch)
        if edge == len(self.operators):
            yield batch
            return
        self._hosts[edge].now = now
        try:
            for output in self.operators[edge].process(batch, self._hosts[edge]):
                yield from self.push(output, now, edge + 1)
        except RowError as error:
            if edge < self._stages_of_source_rows:
                raise
            raise WorkbenchError(error.message, span=error.span, fix=error.fix) from None

    def _host(self, stage: int) -> Host:
        if stage >= self._stages_of_source_rows:
            return Host(self.zone)
        copied = any(isinstance(node, nodes.AssignWindows) for node in self.nodes[:stage])
        return _Bookkeeper(self.zone, self.dropped, sees_copies=copied)

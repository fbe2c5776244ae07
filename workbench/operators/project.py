from collections.abc import Iterator

from workbench.operators.base import Host, Operator
from workbench.operators.batch import Batch
from workbench.plan import nodes


class Project(Operator):
    """Compute new columns. Rows, their kinds and the watermark pass unchanged, and there is no state."""

    def __init__(self, node: nodes.Project) -> None:
        self._expressions = node.expressions

    def process(self, batch: Batch, host: Host) -> Iterator[Batch]:
        yield batch.with_columns(host.evaluate(self._expressions, batch))

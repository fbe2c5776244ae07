"""What a job asks of a source and of a sink. Opening one checks its options; I/O starts with the first call."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import tzinfo
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import numpy.typing as npt
import pyarrow as pa
import pyarrow.compute as pc

from workbench.connectors.exploring import Explorer
from workbench.errors import WorkbenchError
from workbench.formats.base import Skip
from workbench.operators.batch import Batch
from workbench.plan.expressions import Expression
from workbench.plan.nodes import Changelog, Insert
from workbench.plan.table_spec import TableSpec
from workbench.settings import Settings
from workbench.types.arrays import Ints, Mask
from workbench.types.datatype import DataType, Field

if TYPE_CHECKING:
    from workbench.connectors.lookups import Lookup

Position = Mapping[str, Any]
"""Where a source stands, in values that JSON can hold. Later releases must read it, and it holds no secret."""

Pending = Mapping[str, pa.Table]
"""What a sink needs to finish a commit in another process."""


@dataclass(frozen=True)
class Surroundings:
    """Where a connector runs. Relative paths start at `folder`, and `clock` gives epoch milliseconds."""

    folder: Path
    zone: tzinfo
    clock: Callable[[], int]
    settings: Settings = field(default_factory=Settings)


@dataclass(frozen=True)
class Partitions:
    """The partitions of a source that keeps a watermark for each. New ones are added at the end."""

    names: tuple[str, ...]
    of_rows: Ints
    counted: Mask
    """Those that the watermark waits for after these rows: not idle, and not at their end."""
    silent: Mask
    """Those that have been read as far as they go for now."""


@dataclass(frozen=True)
class Recording:
    """When an endless table gave the rows that were captured of it, in epoch milliseconds."""

    since: int | None
    """None if neither a row nor a partition tells."""
    moments: Ints
    """One for each row, and last the end of the capture."""
    idle_millis: int


@dataclass(frozen=True)
class Chunk:
    """Rows in the order of their arrival. `length` counts them even when no column was asked for."""

    columns: tuple[pa.Array, ...]
    length: int
    locate: Callable[[int], str]
    """Names the origin of the row at an index, such as `orders.csv:17`. Only errors call it, so it may be slow."""
    unparsable: int = 0
    """Rows that were skipped as told, and are not among `length`."""
    progress: float | None = None
    """The share of a bounded source that has been read, this chunk included."""
    nulled: int = 0
    """Fields, of the columns asked for, that could not be read and were made NULL as told."""
    skips: tuple[Skip, ...] = ()
    """Some of what was skipped or made NULL."""
    kinds: npt.NDArray[np.int8] | None = None
    """Each row's RowKind, unless all are inserts."""
    partitions: Partitions | None = None
    """A chunk without rows has them only if they have changed."""
    position: Callable[[], Position] | None = None
    """Where the source stood after this chunk. It is asked later, on any thread. None if that has not changed."""
    recording: Recording | None = None
    """Of the whole capture that it is a part of."""

    @property
    def has_news(self) -> bool:
        """Other than its position."""
        return bool(self.length or self.unparsable or self.skips or self.partitions or self.recording)


class Source(ABC):
    bounded: bool
    """Whether the rows come to an end."""
    paces_itself: bool
    """Whether rows come at a rate of their own, so that there is nothing to replay."""
    wants_partition: Callable[[Mapping[str, pa.Scalar]], bool] | None = None
    """Tells by its columns' values whether a partition has rows of use. The others need not be read."""
    wants_rows: Expression | None = None
    """A condition on the columns that are read. Rows for which it is not TRUE need not be read."""
    wants_at_most: int | None = None
    """How many of the wanted rows are of use."""
    trouble: str | None = None
    """What went wrong, while it tries again."""
    rewinds = False
    """Whether its chunks have a `position`, at which it can `resume`."""
    checkpointed = False
    """Set before the first call, if its positions will be kept on disk."""

    def resume(self, position: Position) -> str | None:
        """Before the first `read`: go on after the chunk that had this position. It may give a remark for the user.

        It raises if the input is no longer what was read. The job itself keeps the rows of a chunk that is half used.
        """
        raise NotImplementedError

    @abstractmethod
    def read(self) -> Chunk | None:
        """The next rows, as many as is efficient; an empty chunk if none are there yet; None at the end.

        It never waits for rows to come.
        """

    def acknowledge(self, rows: int) -> None:  # noqa: B027
        """Hear, on any thread, that the sinks have committed what came of the first `rows` rows that it gave.

        It never waits.
        """

    @abstractmethod
    def close(self) -> None: ...


class Sink(ABC):
    accepts_updates: bool
    update_advice = "Switch to batch mode, which gives each row once"
    """The first way out, should it get updates and not accept them."""
    needs_old_rows = False
    """Whether it wants -U rows even if its table has a key."""
    needs_checkpoints: WorkbenchError | None = None
    """Why it cannot start, should the job take no checkpoints."""
    exactly_once = False
    """Whether a job that resumes leaves it as an undisturbed one would. If not, it may get rows a second time."""
    folder: Path | None = None
    """Where a sink of files puts them. Only such a sink holds rows back until `commit`."""
    target: str | None = None
    """The live system that it writes to, in words, such as `topic orders on broker:9092`."""
    trouble: str | None = None
    """What went wrong, while it tries again."""
    delivered: int | None = None
    """How many rows have arrived, if it sends them in the background."""
    holds_earlier_output = True
    """False if `recover` has found nothing that this job wrote."""

    @property
    def is_busy(self) -> bool:
        """Whether the job must wait before it writes more. It is asked at every step, and raises what has failed."""
        return False

    @property
    def is_full(self) -> bool:
        """Whether it holds so much back that a checkpoint is due."""
        return False

    def flush(self) -> bool:
        """Start to send what is buffered, and say whether all has been sent. It never waits."""
        return True

    @abstractmethod
    def write(self, batch: Batch) -> None:
        """Take rows whose columns are the table's `written_fields`."""

    def recover(self, lineage: str, checkpoint: int, pending: Pending) -> None:  # noqa: B027
        """The first call in a job that takes checkpoints: commit `pending`, unless that has been done.

        `lineage` is letters and digits that name this sink of this job in all its runs. A new job has checkpoint 0 and
        nothing pending. Later checkpoints may have been committed and then damaged: their rows will come again.
        It may go on in the background, as long as `flush` says so.
        """

    def prepare(self, checkpoint: int) -> Pending:
        """What `recover` would need to commit the rows written since the last checkpoint. `flush` has said yes.

        `commit` follows once the checkpoint is on disk, with no `write` between. A sink that keeps nothing pending
        commits now, so that a crash can repeat its rows, but not lose them.
        """
        self.commit()
        return {}

    @abstractmethod
    def commit(self) -> None:
        """Make what was written visible. Called when a job ends; on endless input, now and then and on a stop.

        Only on a stop may `flush` have something left, which this then waits a few seconds for.
        After `prepare` it may go on in the background, as long as `flush` says so.
        """

    @abstractmethod
    def close(self) -> None:
        """Let go, discarding what was not committed."""


@dataclass(frozen=True)
class Connector:
    """A connector's declaration. `source` and `sink` are given the options as read into `options`."""

    name: str
    summary: str
    options: type
    source: Callable[[Any, TableSpec, Sequence[int], Surroundings], Source] | None = None
    sink: Callable[[Any, Insert, Surroundings], Sink] | None = None
    more_keys: Callable[[TableSpec], Iterable[str]] = lambda table: ()
    """The keys that depend on the table: on its format, or on its columns."""
    inert_options: tuple[str, ...] = ()
    """Flink's tuning options, which are accepted and change no answer."""
    metadata: Mapping[str, DataType] = field(default_factory=dict)
    """What METADATA columns can read."""
    writable_metadata: tuple[str, ...] = ()
    format_metadata: Callable[[TableSpec], Mapping[str, DataType]] = lambda table: {}
    """What METADATA columns can read from the table's format."""
    open_prefixes: tuple[str, ...] = ()
    """Any key that starts with one of these is accepted."""
    changelog: Callable[[TableSpec], Changelog | None] = lambda table: None
    """How the table's rows change, if they do. It is asked while planning, before the options are checked."""
    partitioned: bool = False
    """Whether its chunks have `partitions`."""
    lookup: Callable[[Any, TableSpec, Sequence[int], Sequence[int], Surroundings], "Lookup"] | None = None
    """Given the options, the table, its key columns and the wanted ones."""
    explorer: Callable[[Mapping[str, str], Surroundings], Explorer] | None = None
    """Given the options as text, of which some may be missing."""
    name_key: str | None = None
    """The option that takes one of the explorer's names, such as 'topic'."""
    extra: str | None = None
    """The extra that installs its driver."""
    format_keys: tuple[str, ...] = ()
    """The options that name a format."""
    harmless: bool = False
    """Whether an INSERT changes no live system."""
    privately: Callable[[Mapping[str, str], str], Mapping[str, str]] = lambda options, token: options
    """The options with which a job, known by a token, leaves alone any other that runs with the given ones."""
    at_once: Callable[[Mapping[str, str]], Mapping[str, str]] = lambda options: options
    """The options with which a read starts where there is something to see, and ends at what is there now."""


def no_rows(fields: Sequence[Field]) -> Chunk:
    """What a source gives while it waits."""
    return Chunk(tuple(pa.array([], each.type.arrow) for each in fields), 0, str)


def lines_as_text(lines: pa.Array) -> str:
    """All lines as one text, each with its line end."""
    text: str = pc.binary_join(pa.ListArray.from_arrays([0, len(lines)], lines), "\n")[0].as_py()
    return text + "\n"

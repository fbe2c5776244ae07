"""The filesystem connector: a file, or the files below a folder."""

import codecs
import os
import re
import time
import uuid
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import timedelta
from itertools import compress
from pathlib import Path
from typing import BinaryIO

import pyarrow as pa
import pyarrow.compute as pc

from workbench.connectors.base import Chunk, Connector, Sink, Source, Surroundings, lines_as_text, no_rows
from workbench.connectors.file_reader import BLOCK_SIZE, FileReader
from workbench.connectors.folder_watch import FolderWatch
from workbench.connectors.paths import data_files, file_errors, resolve_path
from workbench.errors import WorkbenchError
from workbench.formats import FORMATS, format_keys, open_format
from workbench.operators.batch import Batch
from workbench.options import option
from workbench.plan.table_spec import ComputedColumn, TableSpec


def _parse_pattern(text: str) -> str:
    pattern = f"^(?:{text})$"
    try:
        pc.match_substring_regex("", pattern)
    except pa.ArrowInvalid:
        raise ValueError("a regular expression without look-around or back-references") from None
    return pattern


@dataclass(frozen=True)
class FileOptions:
    path: str = option("path", help="A file or a folder. A relative path starts at the script's folder.")
    format: str = option("format", help=f"How the files spell their rows: {', '.join(FORMATS)}.")
    monitor_interval: timedelta | None = option(
        "source.monitor-interval",
        help="Keep watching for new files, looking at least this often. If unset, the files are read once.",
        default=None,
    )
    pattern: str | None = option(
        "source.path.regex-pattern",
        help="Read only the files whose whole absolute path matches this regular expression.",
        default=None,
        parse=_parse_pattern,
    )


def table_files(options: FileOptions, folder: Path) -> tuple[Path, list[Path]]:
    """The table's path, and its files in the order in which they are read."""
    root = _root(options, folder)
    files = data_files(root)
    if options.pattern is not None:
        names = pa.array([os.fsencode(file.as_posix()) for file in files], pa.binary()).view(pa.string())
        files = list(compress(files, pc.match_substring_regex(names, options.pattern).to_pylist()))
    return root, files


def _root(options: FileOptions, folder: Path) -> Path:
    return Path(os.path.normpath(resolve_path(options.path, folder).absolute()))


def _event_time_field(table: TableSpec) -> str | None:
    """The field that the watermark is for, or that its column merely converts."""
    if table.watermark is None:
        return None
    column = next(each for each in table.columns if each.name == table.watermark.column)
    if not isinstance(column, ComputedColumn):
        return column.name
    converted = re.fullmatch(r"(?i)TO_TIMESTAMP(?:_LTZ)?\(\s*(`[^`]+`|\w+)\s*(,[^()]*)?\)", column.expression)
    return converted[1].strip("`") if converted else None


class FileSource(Source):
    """Reads files in the order of their names, and when watching, then in the order in which they are completed."""

    def __init__(
        self,
        options: FileOptions,
        table: TableSpec,
        wanted: Sequence[int],
        surroundings: Surroundings,
        block_size: int = BLOCK_SIZE,
    ) -> None:
        self._options = options
        self._folder = surroundings.folder
        self._root = _root(options, surroundings.folder)
        self._format = open_format(options.format, table.options, table.physical_fields, surroundings.zone)
        self._wanted = wanted
        self._event_time = _event_time_field(table)
        self._no_rows = no_rows([table.physical_fields[index] for index in wanted])
        self._clock = surroundings.clock
        self._block_size = block_size
        self.bounded = options.monitor_interval is None
        self.paces_itself = not self.bounded
        self._started = False
        self._watch: FolderWatch | None = None
        self._files: deque[Path] = deque()
        self._reader: FileReader | None = None
        self._bytes_read = self._bytes_in_all = 0

    def read(self) -> Chunk | None:
        if not self._started:
            self._start()
        if self._reader is None:
            if self._watch and not self._files:
                self._files.extend(self._watch.complete_files())
            if not self._files:
                return None if self.bounded else self._no_rows
            path = self._files.popleft()
            label = path.relative_to(self._root.parent).as_posix()
            decoder = self._format.decoder(self._wanted, self._event_time)
            self._reader = FileReader(path, label, self._format, decoder, self._block_size)
        chunk = self._reader.read()
        position = self._bytes_read + self._reader.position
        if self._reader.finished:
            self._reader.close()
            self._reader, self._bytes_read = None, position
        if not self.bounded:
            return chunk
        more = self._reader is not None or self._files
        return replace(chunk, progress=min(position / max(self._bytes_in_all, 1), 0.999) if more else 1.0)

    def close(self) -> None:
        for resource in (self._reader, self._watch):
            if resource is not None:
                resource.close()
        self._reader = self._watch = None

    def _start(self) -> None:
        files = self._list()
        if self._options.monitor_interval is None:
            self._files.extend(files)
            with file_errors(self._root, "read"):
                self._bytes_in_all = sum(file.stat().st_size for file in files)
        else:
            interval = self._options.monitor_interval // timedelta(milliseconds=1)
            self._watch = FolderWatch(self._root, self._list, interval, self._clock)
        self._started = True

    def _list(self) -> list[Path]:
        return table_files(self._options, self._folder)[1]


class FileSink(Sink):
    """Writes to a hidden file in the folder, and on commit gives it a new name that sorts after the earlier ones."""

    accepts_updates = False

    def __init__(self, options: FileOptions, table: TableSpec, surroundings: Surroundings) -> None:
        self.folder: Path = _root(options, surroundings.folder)
        self._format = open_format(options.format, table.options, table.physical_fields, surroundings.zone)
        self._encoder = codecs.getincrementalencoder(self._format.encoding)()
        self._file: BinaryIO | None = None

    def write(self, batch: Batch) -> None:
        if len(batch) == 0:
            return
        text = lines_as_text(self._format.encode(batch.columns))
        with file_errors(self.folder, "write"):
            if self._file is None:
                self._make_folder()
                self._file = (self.folder / f".part-{uuid.uuid4().hex}.inprogress").open("xb")
                self._encoder.reset()
                text = self._format.preamble() + text
            try:
                self._file.write(self._encoder.encode(text))
            except UnicodeEncodeError as error:
                character = error.object[error.start]
                raise WorkbenchError(f"{self._format.encoding} cannot hold {character!r}.", fix="Use UTF-8.") from None

    def commit(self) -> None:
        with file_errors(self.folder, "write"):
            self._make_folder()
            if self._file is not None:
                self._file.flush()
                os.fsync(self._file.fileno())
                self._file.close()
                name = f"part-{time.time_ns()}-{uuid.uuid4().hex[:12]}{self._format.suffix}"
                Path(self._file.name).rename(self.folder / name)
                self._file = None

    def close(self) -> None:
        if self._file is not None:
            with suppress(OSError):
                self._file.close()
            with suppress(OSError):
                Path(self._file.name).unlink()
            self._file = None

    def _make_folder(self) -> None:
        if self.folder.is_file():
            raise WorkbenchError(
                f"Cannot insert into {self.folder}: it is a file, and a table is written as a folder of files.",
                fix="Set 'path' to a folder, new or old.",
            )
        self.folder.mkdir(parents=True, exist_ok=True)


def _format_keys(table: TableSpec) -> list[str]:
    """With no format named, the keys of all pass, so that the error is about the format."""
    names = [table.options["format"]] if "format" in table.options else FORMATS
    return [key for name in names for key in format_keys(name)]


FILESYSTEM = Connector(
    "filesystem",
    "a file, or a folder of files",
    FileOptions,
    source=FileSource,
    sink=FileSink,
    more_keys=_format_keys,
    inert_options=(
        "auto-compaction",
        "compaction.file-size",
        "partition.default-name",
        "partition.time-extractor.class",
        "partition.time-extractor.kind",
        "partition.time-extractor.timestamp-formatter",
        "partition.time-extractor.timestamp-pattern",
        "sink.parallelism",
        "sink.partition-commit.delay",
        "sink.partition-commit.policy.class",
        "sink.partition-commit.policy.class.parameters",
        "sink.partition-commit.policy.kind",
        "sink.partition-commit.success-file.name",
        "sink.partition-commit.trigger",
        "sink.partition-commit.watermark-time-zone",
        "sink.rolling-policy.check-interval",
        "sink.rolling-policy.file-size",
        "sink.rolling-policy.inactivity-interval",
        "sink.rolling-policy.rollover-interval",
        "sink.shuffle-by-partition.enable",
        "source.report-statistics",
    ),
)

"""All that has come into a job from outside, so that a replay meets the very same, whatever has changed since.

It has a track of chunks for each table. A job and its replay each have their place on it, and whoever is first at its
end reads on from the source. Where the answer depends on timing, it also has the time and the extent of each round.
It is bounded: once it is full, it holds the job's first rows.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import tzinfo
from typing import NamedTuple

import pyarrow as pa

from workbench.connectors.base import Chunk, Source
from workbench.connectors.capture_file import Capture
from workbench.plan.nodes import Scan
from workbench.plan.table_spec import TableSpec
from workbench.runtime.feed import Feed
from workbench.runtime.job import Job, system_clock
from workbench.runtime.pace import follows_the_clock
from workbench.runtime.recall import Recall, Values, is_recalled
from workbench.runtime.shelf import Shelf, Shelved
from workbench.runtime.sources import NOTHING_YET
from workbench.types.text import to_text

MOST_BYTES, MOST_ENDLESS_BYTES = 1 << 30, 64 << 20
MOST_ROUNDS = 10_000


class TimedRound(NamedTuple):
    now: int
    turn: int
    rows: int
    """How many had been numbered after it."""
    places: tuple[int, ...]
    """How far each track had been read."""


@dataclass(frozen=True)
class _Entry:
    chunk: Chunk
    columns: Shelved
    arrived: int
    first_row: int


class Track:
    """The chunks of one table."""

    def __init__(self, feed: Feed, shelf: Shelf) -> None:
        self.name, self.origin, self.is_live = feed.name, feed.origin, feed.is_live
        self.bounded, self.paces_itself = feed.source.bounded, feed.source.paces_itself
        self.source: Source | None = feed.source
        """None once no more is recorded."""
        self.rows = self.taken = 0
        """How many it has, and how many of those the job has taken."""
        self.partitions: tuple[str, ...] = ()
        self._last_row: tuple[pa.Array, ...] = ()
        self._entries: list[_Entry | Exception | None] = []
        self._shelf = shelf

    def __len__(self) -> int:
        return len(self._entries)

    def chunk(self, place: int) -> Chunk | None:
        entry = self._entries[place]
        if isinstance(entry, Exception):
            raise entry
        if entry is None:
            return None
        return replace(
            entry.chunk,
            columns=self._shelf.get(entry.columns),
            locate=lambda index: f"row {entry.first_row + index + 1} of {self.name}",
        )

    def read_on(self) -> Chunk | None:
        """As the source gives it. The track grows unless there is no news."""
        assert self.source is not None
        try:
            chunk = self.source.read()
        except Exception as error:
            self._entries.append(error)
            raise
        if chunk is None:
            self._entries.append(None)
        elif chunk.has_news:
            bare = replace(chunk, columns=(), locate=str, position=None)  # those may hold on to a block of a file
            self._entries.append(_Entry(bare, self._shelf.put(chunk.columns), system_clock(), self.rows))
            self.rows += chunk.length
            if chunk.length:
                self._last_row = tuple(column.take([chunk.length - 1]) for column in chunk.columns)
            self.partitions = chunk.partitions.names if chunk.partitions else self.partitions
        return chunk

    def example(self, zone: tzinfo) -> list[str | None]:
        """The newest row, as text. Any thread may ask."""
        row, fields = self._last_row, self.origin.fields
        texts = [to_text(value, field.type, zone)[0].as_py() for value, field in zip(row, fields, strict=False)]
        return texts or [None] * len(fields)

    def taken_chunks(self) -> Iterator[tuple[int, Chunk]]:
        for place, entry in enumerate(self._entries):
            if isinstance(entry, _Entry) and entry.first_row + bool(entry.chunk.length) <= self.taken:
                yield entry.arrived, first_rows(self.chunk(place) or NOTHING_YET, self.taken - entry.first_row)


def first_rows(chunk: Chunk, rows: int) -> Chunk:
    if chunk.length <= rows:
        return chunk
    return replace(
        chunk,
        columns=tuple(column[:rows] for column in chunk.columns),
        length=rows,
        kinds=None if chunk.kinds is None else chunk.kinds[:rows],
        partitions=chunk.partitions and replace(chunk.partitions, of_rows=chunk.partitions.of_rows[:rows]),
    )


class _Recorded(Source):
    """The job's own place on a track."""

    def __init__(self, track: Track, source: Source) -> None:
        self.bounded, self.paces_itself = source.bounded, source.paces_itself
        self.place = 0
        self._track, self._source = track, source

    def read(self) -> Chunk | None:
        if self.place < len(self._track):
            self.place += 1
            return self._track.chunk(self.place - 1)
        chunk = self._track.read_on() if self._track.source else self._source.read()
        self.place, self.trouble = len(self._track), self._source.trouble
        return chunk

    def acknowledge(self, rows: int) -> None:
        self._source.acknowledge(rows)

    def close(self) -> None:
        self._source.close()


class Tape:
    """Make it before the job's first step. It must be used by one thread at a time."""

    def __init__(self, job: Job) -> None:
        self.shelf = Shelf()
        self.tracks = [Track(feed, self.shelf) for feed in job.feeds.each]
        self._readers = [_Recorded(track, feed.source) for track, feed in zip(self.tracks, job.feeds.each, strict=True)]
        for feed, reader in zip(job.feeds.each, self._readers, strict=True):
            feed.source = reader
        self.values = {
            place: Recall(Values(self.shelf, stage.host), stage).values
            for place, stage in enumerate(job.pipeline.stages)
            if is_recalled(stage.node)
        }
        is_live = any(track.is_live for track in self.tracks)
        takes_turns = is_live and len(self.tracks) > 1
        is_timed = takes_turns or follows_the_clock(job.pipeline.root.node, job.settings.state_ttl, is_live=is_live)
        self.rounds: list[TimedRound] | None = [] if is_timed else None
        self.full_at: int | None = None
        """The last row that it holds, if it could not hold all."""
        self.rows = 0
        """About how many rows a replay can reach."""
        self._most_bytes = MOST_BYTES if job.bounded else MOST_ENDLESS_BYTES
        self._turn, self._followed_at = job.feeds.turn, system_clock()

    def follow(self, job: Job) -> None:
        """After each step of the job."""
        if self.full_at is not None:
            return
        for track, feed in zip(self.tracks, job.feeds.each, strict=True):
            track.taken = feed.read
        self.rows = job.feeds.numbered
        if self.rounds is not None and job.rounds > len(self.rounds):
            places = tuple(reader.place for reader in self._readers)
            self.rounds.append(TimedRound(job.pipeline.root.host.now, self._turn, self.rows, places))
        elif self.rounds is None and not job.feeds.ended:
            self.rows = max(self.rows, job.rows_to_replay or 0)
        self._turn, self._followed_at = job.feeds.turn, system_clock()
        self.check_room(job)

    def check_room(self, job: Job) -> None:
        """After each step of the job or of a replay."""
        has_room = self.shelf.nbytes < self._most_bytes and not self.shelf.is_out_of_disk
        rounds = max([len(self.rounds or ()), *(len(track) for track in self.tracks if not track.bounded)])
        if self.full_at is None and job.is_between_rounds and not (has_room and rounds < MOST_ROUNDS):
            self.rows = self.full_at = max(job.feeds.numbered, sum(track.taken for track in self.tracks))
            self.close()
            for values in self.values.values():
                values.is_recording = False

    def close(self) -> None:
        """Read on no more, and let go of the job."""
        self._readers = []
        for track in self.tracks:
            track.source = None
        for values in self.values.values():
            values.host = None
        if self.full_at is None:
            self.rows = min(self.rows, sum(track.rows for track in self.tracks))

    def captures(self) -> list[tuple[TableSpec, Capture]]:
        """What the job has taken of each live table, in the columns that it reads."""
        return [
            (scan.table, Capture.of_chunks(scan.fields, track.taken_chunks(), self._followed_at, ends=track.bounded))
            for track in self.tracks
            if track.is_live and isinstance(scan := track.origin, Scan)
        ]

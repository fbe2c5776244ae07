"""A format turns messages, or the content of a file, into columns, and columns back. It opens no file."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import tzinfo
from functools import cached_property
from typing import Any, BinaryIO, ClassVar, NamedTuple

import numpy as np
import numpy.typing as npt
import pyarrow as pa
import pyarrow.compute as pc

from workbench.errors import WorkbenchError
from workbench.formats.plain_lines import NotPlainError, PlainLines, Rows
from workbench.options import option
from workbench.types.arrays import Ints
from workbench.types.datatype import DataType, Field

MOST_FAULTS = 100
"""How many of the rows and fields that it passes over a decoder describes. It counts them all."""
_LONGEST_EXCERPT = 500
_PIECE = 2**18
_OPTION_IN_ADVICE = re.compile(r"'([a-z-]+\.[a-z._-]+)'")

Kinds = npt.NDArray[np.int8]
Messages = Sequence[bytes | None]


class BadRowError(WorkbenchError):
    """A row that cannot be read. `line` counts lines in a block, or messages, from 0; the connector knows the rest."""

    def __init__(self, line: int, message: str, *, fix: str | None = None) -> None:
        super().__init__(message, fix=fix)
        self.line = line

    def at(self, place: str, prefix: str = "") -> WorkbenchError:
        """The error as the user is to see it. `prefix` stands before the format's options in their table."""
        fix = self.fix and _OPTION_IN_ADVICE.sub(lambda key: f"'{prefix}{key[1]}'", self.fix)
        return WorkbenchError(f"{place}: {self.message}", fix=fix)


class UnreadableFileError(WorkbenchError):
    """A file that is not of its format, or is damaged. The connector knows its name."""


class DroppedOutError(WorkbenchError):
    """A service that a format needs has stopped answering. The same call can be made again."""


class Fault(NamedTuple):
    """A row that was skipped, or a field that was made NULL, since parse errors are ignored."""

    line: int
    text: str
    cause: str
    is_warning: bool = False


@dataclass(frozen=True)
class Skip:
    """Something that a source passed over, as it is shown: where, the raw text, and why."""

    place: str
    text: str
    cause: str
    is_warning: bool = False
    """Whether it is a loss that no option has asked for, and that no counter shows."""


@dataclass(frozen=True)
class Decoded:
    """The rows in some messages, or in the first `used` characters of a block, whose rest starts the next."""

    columns: tuple[pa.Array, ...]
    length: int
    line_of: Callable[[int], int]
    """The message that holds a row, or the line within the block on which it starts. For a block it may be slow."""
    used: int = 0
    kinds: Kinds | None = None
    """None if every row is an insert."""
    unparsable: int = 0
    nulled: int = 0
    faults: Sequence[Fault] = ()

    @cached_property
    def origins(self) -> Ints:
        """Each row's message."""
        return np.fromiter(map(self.line_of, range(self.length)), np.int64, self.length)

    def skips(self, place: Callable[[int], str]) -> tuple[Skip, ...]:
        """`place` names a line or a message."""
        faults = sorted(self.faults, key=lambda fault: fault.line)[:MOST_FAULTS]
        return tuple(
            Skip(place(line), text[:_LONGEST_EXCERPT].rstrip("\r\n"), cause, is_warning)
            for line, text, cause, is_warning in faults
        )

    def also_skipping(self, faults: Sequence[Fault]) -> "Decoded":
        return replace(self, unparsable=self.unparsable + len(faults), faults=[*self.faults, *faults])


class Decoder(ABC):
    """Reads one text file, block by block."""

    @abstractmethod
    def decode(self, text: str, *, last: bool) -> Decoded: ...

    def decode_plain(self, lines: PlainLines) -> Rows:
        """A quicker way, which several threads may take at once. After any refusal, `decode` gets the same lines."""
        raise NotPlainError


class Format(ABC):
    """A format with its options, for one table. Creating it checks that it can hold the table's types.

    It has to know only messages. Unless it says otherwise, its files hold a message on each line.
    """

    name: ClassVar[str]
    options_type: ClassVar[type]
    suffix: ClassVar[str] = ""
    encoding_key: ClassVar[str] = "encoding"
    inert_options: ClassVar[tuple[str, ...]] = ()
    """Flink's options that are accepted, and have nothing to do here."""
    older_keys: ClassVar[Mapping[str, str]] = {}
    """The keys that Flink still takes, each with today's."""
    carries_updates: ClassVar[bool] = False
    metadata: ClassVar[Mapping[str, DataType]] = {}
    """What a message tells besides its rows."""
    in_files: ClassVar[bool] = True
    in_messages: ClassVar[bool] = True

    def __init__(self, options: Any, fields: Sequence[Field], zone: tzinfo) -> None:
        self.options = options
        self.fields = tuple(fields)
        self.zone = zone

    @abstractmethod
    def decode_messages(
        self, messages: Messages, wanted: Sequence[int], metadata: Sequence[str] = (), event_time: str | None = None
    ) -> Decoded:
        """The wanted fields, and then the metadata. A message that is None is a tombstone.

        `event_time` names the field that a watermark needs, which no advice should turn to NULL.
        """

    @abstractmethod
    def encode_messages(self, columns: Sequence[pa.Array], kinds: Kinds) -> list[bytes | None]:
        """A message for each row."""

    @classmethod
    def without_messages(cls) -> WorkbenchError:
        return WorkbenchError(f"The {cls.name} format is for files, not for messages.", fix="Use avro or json.")

    def check_writable(self) -> None:  # noqa: B027 - most options serve both ways
        """Refuses options with which the table can only be read."""

    @property
    def encoding(self) -> str:
        """How its files store text. In Latin-1, any bytes are text."""
        return "Latin-1"

    def decoder(self, wanted: Sequence[int], event_time: str | None) -> Decoder:
        return _MessageLines(self, wanted, event_time)

    def lines(self, columns: Sequence[pa.Array], kinds: Kinds) -> pa.Array:
        """A line of a file for each row, without its line end."""
        messages = [message or b"" for message in self.encode_messages(columns, kinds)]
        if any(b"\n" in message or message.endswith(b"\r") for message in messages):
            raise WorkbenchError(
                f"In the {self.name} format, a row has the byte of a line end, so its file could not be read back.",
                fix="Use the avro or the parquet format.",
            )
        return pa.array([message.decode(self.encoding) for message in messages], pa.string())

    def preamble(self) -> str:
        """What a file holds before its first row."""
        return ""


class TextFormat(Format):
    """A format whose messages are text, in the encoding that its options name."""

    @property
    def encoding(self) -> str:
        encoding: str = self.options.encoding
        return encoding

    @abstractmethod
    def lines(self, columns: Sequence[pa.Array], kinds: Kinds) -> pa.Array: ...

    def encode_messages(self, columns: Sequence[pa.Array], kinds: Kinds) -> list[bytes | None]:
        return encoded(self.lines(columns, kinds), self.encoding)

    def texts(self, messages: Messages) -> tuple[list[str], list[Fault]]:
        """The messages as text, and those that are none. These and the tombstones are left empty."""
        texts, faults, encoding = [], [], self.encoding
        for index, message in enumerate(messages):
            try:
                texts.append(message.decode(encoding).removeprefix("\ufeff") if message else "")
            except UnicodeError:
                texts.append("")
                faults.append(Fault(index, repr(message)[2:-1], f"This message is not {encoding} text."))
        if faults and not self.options.lenient:
            fix = f"Check the table's format, or set '{self.name}.{self.encoding_key}'."
            raise BadRowError(faults[0].line, faults[0].cause, fix=fix)
        return texts, faults


class ContainerFormat(Format):
    """A format whose files are not lines, and carry a schema of their own."""

    def decode_messages(
        self, messages: Messages, wanted: Sequence[int], metadata: Sequence[str] = (), event_time: str | None = None
    ) -> Decoded:
        raise self.without_messages()

    def encode_messages(self, columns: Sequence[pa.Array], kinds: Kinds) -> list[bytes | None]:
        raise self.without_messages()

    @abstractmethod
    def read_file(self, file: BinaryIO, wanted: Sequence[int]) -> Iterator[tuple[Decoded, float]]:
        """Runs of rows, each with the share of the file that is then read. Their rows count as lines."""

    @abstractmethod
    def write_file(self, file: BinaryIO, batches: Iterable[Sequence[pa.Array]]) -> None: ...


@dataclass(frozen=True)
class _MessageLines(Decoder):
    format: Format
    wanted: Sequence[int]
    event_time: str | None

    def decode(self, text: str, *, last: bool) -> Decoded:
        text = text if last else text[: text.rfind("\n") + 1]
        lines = text.replace("\r\n", "\n").removesuffix("\n").split("\n") if text else []
        encoding = self.format.encoding
        decoded = self.format.decode_messages(
            [line.encode(encoding) for line in lines], self.wanted, (), self.event_time
        )
        return replace(decoded, used=len(text))


def encoded(texts: pa.Array, encoding: str) -> list[bytes | None]:
    with unwritable_characters(encoding):
        return [None if text is None else text.encode(encoding) for text in texts.to_pylist()]


@contextmanager
def unwritable_characters(encoding: str) -> Iterator[None]:
    try:
        yield
    except UnicodeEncodeError as error:
        raise WorkbenchError(f"{encoding} cannot hold {error.object[error.start]!r}.", fix="Use UTF-8.") from None


def parse_count(text: str) -> int:
    if not text.strip().isdecimal():
        raise ValueError("a whole number, 0 or more")
    return int(text)


def parse_encoding(text: str) -> str:
    try:
        "\n".encode(text).decode(text, "surrogateescape")
    except (LookupError, ValueError):
        raise ValueError("an encoding such as UTF-8, UTF-16, GBK or Windows-1252") from None
    return text


def parse_whole_pattern(text: str) -> str:
    pattern = f"^(?:{text})$"
    try:
        pc.match_substring_regex("", pattern)
    except pa.ArrowInvalid:
        raise ValueError("a regular expression without look-around or back-references") from None
    return pattern


def encoding_option() -> Any:
    return option(
        "encoding",
        help="How text is stored, such as UTF-16, GBK or Windows-1252.",
        default="UTF-8",
        parse=parse_encoding,
        portable=False,
    )


def whole_lines(text: str, *, last: bool) -> str:
    """`text` up to its last line end. A final CR waits, since it may be half of a CRLF."""
    return text if last else text[: text.rfind("\n") + 1 or text.rfind("\r", 0, -1) + 1]


def count_lines(text: str, stop: int) -> int:
    """How many lines end before `stop`."""
    # Quicker than str.count, the more so in pieces that stay in the cache.
    pieces = (text[start : min(start + _PIECE, stop)] for start in range(0, stop, _PIECE))
    codes = (np.frombuffer(piece.encode(errors="surrogatepass"), np.uint8) for piece in pieces)
    return sum(int(np.count_nonzero(each == ord("\n"))) for each in codes) or text.count("\r", 0, stop)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def shown(value: str) -> str:
    """A value as a message quotes it: short, and with nothing invisible in it."""
    return repr(value if len(value) <= 80 else value[:80] + "…")

"""A format turns blocks of text into columns, and columns into lines. It does no I/O."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import tzinfo
from typing import Any, ClassVar

import pyarrow as pa

from workbench.errors import WorkbenchError
from workbench.options import option
from workbench.types.datatype import Field


class BadRowError(WorkbenchError):
    """A row that cannot be read. `line` counts from 0 within its block; the connector knows the file."""

    def __init__(self, line: int, message: str, *, fix: str | None = None) -> None:
        super().__init__(message, fix=fix)
        self.line = line


@dataclass(frozen=True)
class Decoded:
    """The rows in the first `used` characters of a block. The rest starts the next block."""

    columns: tuple[pa.Array, ...]
    length: int
    used: int
    line_of: Callable[[int], int]
    """The line within the block on which a row starts. It may be slow."""
    unparsable: int = 0
    nulled: int = 0


class Decoder(ABC):
    """Reads one file, block by block."""

    @abstractmethod
    def decode(self, text: str, *, last: bool) -> Decoded: ...


class Format(ABC):
    """A format with its options, for one table. Creating it checks that it can hold the table's types."""

    name: ClassVar[str]
    suffix: ClassVar[str]
    options_type: ClassVar[type]
    encoding_key: ClassVar[str] = "encoding"
    inert_options: ClassVar[tuple[str, ...]] = ()
    """Flink's options that are accepted, and have nothing to do here."""

    def __init__(self, options: Any, fields: Sequence[Field], zone: tzinfo) -> None:
        self.options = options
        self.fields = tuple(fields)
        self.zone = zone

    @property
    def encoding(self) -> str:
        encoding: str = self.options.encoding
        return encoding

    @abstractmethod
    def decoder(self, wanted: Sequence[int], event_time: str | None) -> Decoder:
        """`event_time` names the field that a watermark needs, which no advice should turn to NULL."""

    @abstractmethod
    def encode(self, columns: Sequence[pa.Array]) -> pa.Array:
        """A line for each row, without its line end."""

    def preamble(self) -> str:
        """What a file holds before its first row."""
        return ""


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


def encoding_option() -> Any:
    return option(
        "encoding",
        help="How the file stores text, such as UTF-16, GBK or Windows-1252.",
        default="UTF-8",
        parse=parse_encoding,
        portable=False,
    )


def whole_lines(text: str, *, last: bool) -> str:
    """`text` up to its last line end. A final CR waits, since it may be half of a CRLF."""
    return text if last else text[: text.rfind("\n") + 1 or text.rfind("\r", 0, -1) + 1]


def count_lines(text: str, stop: int) -> int:
    """How many lines end before `stop`."""
    return text.count("\n", 0, stop) or text.count("\r", 0, stop)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def shown(value: str) -> str:
    """A value as a message quotes it: short, and with nothing invisible in it."""
    return repr(value if len(value) <= 80 else value[:80] + "…")

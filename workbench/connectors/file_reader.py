"""One file, read a block at a time."""

import bz2
import codecs
import gzip
import lzma
import zlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from encodings import utf_8
from pathlib import Path
from typing import Any, BinaryIO, cast

import pyarrow as pa

from workbench.connectors.base import Chunk, no_rows
from workbench.connectors.paths import file_errors
from workbench.errors import UnsupportedError, WorkbenchError
from workbench.formats.base import BadRowError, ContainerFormat, Decoded, Format, UnreadableFileError, count_lines
from workbench.formats.plain_lines import NotPlainError, read_in_shares
from workbench.formats.sizes import check_lines, too_long
from workbench.formats.unpacking import Unpacked
from workbench.formats.values import BadValueError
from workbench.limits import ROW_SIZE

BLOCK_SIZE = 2**23
_FIRST_BLOCK = 2**20  # the job waits for it, and it is never read as plain lines
_PLAIN_TRIES = 3  # after so many blocks in a row that are not plain, the rest of a file is not likely to be

_DECOMPRESSORS: dict[str, Callable[[BinaryIO], Any]] = {
    ".gz": gzip.open,
    ".gzip": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": lambda file: pa.CompressedInputStream(file, "zstd"),
}
ARCHIVE_SUFFIXES = tuple(_DECOMPRESSORS)
_SIGNATURES = {
    b"\x1f\x8b": "It is packed with gzip. Give its name the ending `.gz`.",
    b"PAR1": "It is a Parquet file. Set 'format' = 'parquet'.",
    b"Obj\x01": "It is an Avro file. Set 'format' = 'avro'.",
    b"PK\x03\x04": "It is a spreadsheet or a zip archive. Save the table in it as CSV.",
}


def advice_by_signature(head: bytes) -> str | None:
    """For a file whose first bytes show that it is no text."""
    return next((advice for signature, advice in _SIGNATURES.items() if head.startswith(signature)), None)


@contextmanager
def unpacking(path: Path, label: str) -> Iterator[None]:
    """Words what goes wrong in reading a file, packed or not."""
    try:
        with file_errors(path, "read"):
            yield
    except (EOFError, zlib.error, lzma.LZMAError) as error:
        raise WorkbenchError(f"Cannot unpack {label}: {error}.") from None
    except UnreadableFileError as error:
        fix = error.fix or "Check the file, and the table's 'format'."
        raise WorkbenchError(f"{label}: {error.message}", fix=fix) from None


def decompressed(file: BinaryIO, path: Path) -> BinaryIO:
    """As in Flink, the name of a file says how it is compressed."""
    suffix = path.suffix.lower()
    if suffix == ".deflate":
        raise UnsupportedError(f"{path.name}: {suffix} files are not supported yet.", fix="Unpack it, or use gzip.")
    if suffix not in _DECOMPRESSORS:
        return file
    return cast("BinaryIO", Unpacked(_DECOMPRESSORS[suffix](file), path.stat().st_size))


class TextRows:
    """The rows of a text file whose bytes are fed to it. `label` is how errors name the file."""

    def __init__(self, label: str, format: Format, wanted: Sequence[int], event_time: str | None) -> None:
        self.label = label
        self.line = 1
        self.rest = ""
        """The text that waits for the rest of its row."""
        self._format = format
        self._decoder = format.decoder(wanted, event_time)
        self._head = b""
        self._encoding = format.encoding
        self._characters: codecs.IncrementalDecoder | None = None
        self._plain_tries_left = _PLAIN_TRIES

    def feed(self, data: bytes, *, last: bool) -> Chunk:
        first_line = self.line

        def place(line: int) -> str:
            return f"{self.label}:{first_line + line}"

        try:
            decoded = self._as_plain_lines(data, last) or self._as_text(data, last)
        except BadRowError as bad:
            raise bad.at(f"{self.label}:{self.line + bad.line}") from None
        return _chunk(decoded, place)

    def _as_plain_lines(self, data: bytes, last: bool) -> Decoded | None:
        if not (isinstance(self._characters, utf_8.IncrementalDecoder) and self._plain_tries_left):
            return None
        data = self.rest.encode() + self._characters.getstate()[0] + data
        end = data.rfind(b"\n") + 1
        if not end or (last and end < len(data)):
            return None
        try:
            columns, length = read_in_shares(data, end, self._decoder.decode_plain)
        except (NotPlainError, BadValueError):
            self._plain_tries_left -= 1
            return None
        self._plain_tries_left = _PLAIN_TRIES
        self._characters.reset()
        self.line, self.rest = self.line + length, ""
        self.rest = self._text(data[end:], last)
        return Decoded(tuple(columns), length, int)

    def _as_text(self, data: bytes, last: bool) -> Decoded:
        text = self._text(data, last)
        if not getattr(self._format.options, "multiline", False):
            check_lines(text)
        decoded = self._decoder.decode(text, last=last)
        self.line += count_lines(text, decoded.used)
        self.rest = text[decoded.used :]
        return decoded

    def _text(self, data: bytes, last: bool) -> str:
        if len(self.rest) > ROW_SIZE.value:
            raise too_long(0)
        if self._characters is None:
            self._head = data[:4]
            # As in Flink, that mark needs no option. Bytes that are no text become surrogates, found below.
            if self._encoding == "UTF-8" and data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
                self._encoding = "UTF-16"
            self._characters = codecs.getincrementaldecoder(self._encoding)("surrogateescape")
        try:
            block = self._characters.decode(data, last)
            if not block.isascii():
                block.encode()
        except UnicodeError as error:
            raise self._not_text(self.rest + _text_before(error, data, self._characters)) from None
        return self.rest + block if self.rest or self.line > 1 else block.removeprefix("\ufeff")

    def _not_text(self, before: str) -> BadRowError:
        key = f"{self._format.name}.{self._format.encoding_key}"
        fix = f"Set '{key}' to its encoding, such as 'GBK', 'UTF-16' or 'Windows-1252'. `workbench infer` finds it."
        return BadRowError(
            count_lines(before, len(before)),
            f"The file is not {self._encoding} text.",
            fix=advice_by_signature(self._head) or fix,
        )


class FileReader(ABC):
    def __init__(self, path: Path, label: str) -> None:
        self._path = path
        self._label = label
        with file_errors(path, "read"):
            self._file = path.open("rb")
            self._size = path.stat().st_size
        self.position = 0
        self.finished = False

    @abstractmethod
    def read(self) -> Chunk: ...

    def close(self) -> None:
        self._file.close()


class TextFileReader(FileReader):
    def __init__(self, path: Path, rows: TextRows, block_size: int) -> None:
        super().__init__(path, rows.label)
        self._rows = rows
        self._block_size = max(block_size, 4)
        self._stream = decompressed(self._file, path)

    def read(self) -> Chunk:
        size = max(self._block_size if self.position else min(self._block_size, _FIRST_BLOCK), len(self._rows.rest))
        with unpacking(self._path, self._label):
            size += self._rest_of_line(size) if self._stream is self._file else 0
            data = self._stream.read(size)
        self.position, self.finished = self._file.tell(), len(data) < size
        return self._rows.feed(data, last=self.finished)

    def _rest_of_line(self, size: int) -> int:
        """A block that ends with a line need not be copied to cut off its end, nor the next to put that in front."""
        start = self._file.tell()
        self._file.seek(start + size)
        rest = self._file.readline(size >> 10)
        self._file.seek(start)
        return len(rest)


class ContainerReader(FileReader):
    def __init__(self, path: Path, label: str, format: ContainerFormat, wanted: Sequence[int]) -> None:
        super().__init__(path, label)
        self._runs = format.read_file(decompressed(self._file, path), wanted) if self._size else iter(())
        self._no_rows = no_rows([format.fields[index] for index in wanted])
        self._rows = 0

    def read(self) -> Chunk:
        first_row = self._rows + 1

        def place(row: int) -> str:
            return f"{self._label}, row {first_row + row:,}"

        try:
            with unpacking(self._path, self._label):
                run = next(self._runs, None)
        except BadRowError as bad:
            raise bad.at(place(bad.line)) from None
        if run is None:
            self.position, self.finished = self._size, True
            return self._no_rows
        self._rows += run[0].length
        self.position = int(run[1] * self._size)
        return _chunk(run[0], place)


def _text_before(error: UnicodeError, data: bytes, characters: codecs.IncrementalDecoder) -> str:
    if isinstance(error, UnicodeEncodeError):
        return error.object[: error.start]
    with suppress(UnicodeError):
        if isinstance(error, UnicodeDecodeError):  # its bytes start with those that the block before left over
            return characters.decode(data[: max(error.start - len(error.object) + len(data), 0)])
    return ""


def _chunk(decoded: Decoded, place: Callable[[int], str]) -> Chunk:
    return Chunk(
        decoded.columns,
        decoded.length,
        lambda row: place(decoded.line_of(row)),
        decoded.unparsable,
        nulled=decoded.nulled,
        kinds=decoded.kinds,
        skips=decoded.skips(place),
    )

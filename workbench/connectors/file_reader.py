"""One file, read a block at a time."""

import bz2
import codecs
import gzip
import io
import lzma
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, BinaryIO

from workbench.connectors.base import Chunk
from workbench.connectors.paths import file_errors
from workbench.errors import UnsupportedError, WorkbenchError
from workbench.formats.base import BadRowError, Decoder, Format, count_lines

BLOCK_SIZE = 2**21
LONGEST_ROW = 2**26

_DECOMPRESSORS: dict[str, Callable[[BinaryIO], Any]] = {
    ".gz": gzip.open,
    ".gzip": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
}
DAMAGED_ARCHIVE = (EOFError, zlib.error, lzma.LZMAError)


def decompressed(file: BinaryIO, path: Path) -> BinaryIO:
    """As in Flink, the name of a file says how it is compressed."""
    suffix = path.suffix.lower()
    stream: BinaryIO = _DECOMPRESSORS[suffix](file) if suffix in _DECOMPRESSORS else file
    return stream


class FileReader:
    """`label` is how errors name the file."""

    def __init__(self, path: Path, label: str, format: Format, decoder: Decoder, block_size: int) -> None:
        self._path = path
        self._label = label
        self._format = format
        self._decoder = decoder
        self._block_size = block_size
        if path.suffix.lower() in (".zst", ".deflate"):
            raise UnsupportedError(
                f"{label}: {path.suffix} files are not supported yet.", fix="Unpack it, or use gzip."
            )
        with file_errors(path, "read"):
            self._file = path.open("rb")
            is_utf_16 = self._file.peek(2).startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        # As in Flink, that mark needs no option. Bytes that are not text become surrogates, to be found in their line.
        encoding = "UTF-16" if is_utf_16 and format.encoding == "UTF-8" else format.encoding
        self._text = io.TextIOWrapper(decompressed(self._file, path), encoding, "surrogateescape", "")
        self._rest: str | None = None
        self._line = 1
        self.finished = False

    @property
    def position(self) -> int:
        return self._file.tell()

    def read(self) -> Chunk:
        first_line = self._line
        try:
            text = self._next_text()
            decoded = self._decoder.decode(text, last=self.finished)
        except BadRowError as bad:
            raise WorkbenchError(f"{self._label}:{first_line + bad.line}: {bad.message}", fix=bad.fix) from None
        self._line += count_lines(text, decoded.used)
        self._rest = text[decoded.used :]

        def locate(row: int) -> str:
            return f"{self._label}:{first_line + decoded.line_of(row)}"

        return Chunk(decoded.columns, decoded.length, locate, decoded.unparsable, nulled=decoded.nulled)

    def close(self) -> None:
        self._text.close()
        self._file.close()

    def _next_text(self) -> str:
        rest = self._rest or ""
        if len(rest) > LONGEST_ROW:
            raise BadRowError(
                0,
                f"This row is longer than {LONGEST_ROW >> 20} MB.",
                fix="Look for a quote that never closes. For one large JSON array, add 'json.multiline' = 'true'.",
            )
        size = max(self._block_size, len(rest))
        try:
            with file_errors(self._path, "read"):
                block = self._text.read(size)
            if not block.isascii():
                block.encode()
        except UnicodeEncodeError as error:
            raise self._not_text(count_lines(rest + block, len(rest) + error.start)) from None
        except UnicodeError:
            raise self._not_text(0) from None
        except DAMAGED_ARCHIVE as error:
            raise WorkbenchError(f"Cannot unpack {self._label}: {error}.") from None
        self.finished = len(block) < size
        return block.removeprefix("\ufeff") if self._rest is None else rest + block

    def _not_text(self, line: int) -> BadRowError:
        key = f"{self._format.name}.{self._format.encoding_key}"
        return BadRowError(
            line,
            f"The file is not {self._format.encoding} text.",
            fix=f"Set '{key}' to its encoding, such as 'GBK', 'UTF-16' or 'Windows-1252'. `workbench infer` finds it.",
        )

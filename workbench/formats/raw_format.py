"""The raw format: each line is the value of the table's one column."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import tzinfo

import pyarrow as pa
import pyarrow.compute as pc

from workbench.errors import UnsupportedError, WorkbenchError
from workbench.formats.base import Decoded, Decoder, Format, parse_encoding
from workbench.options import option
from workbench.types.datatype import STRINGS, Field


@dataclass(frozen=True)
class RawOptions:
    encoding: str = option("charset", help="How the file stores text.", default="UTF-8", parse=parse_encoding)


class RawFormat(Format):
    """Each line of the file is the value of the table's one STRING column."""

    name = "raw"
    suffix = ".txt"
    options_type = RawOptions
    encoding_key = "charset"
    inert_options = ("endianness",)

    def __init__(self, options: RawOptions, fields: Sequence[Field], zone: tzinfo) -> None:
        super().__init__(options, fields, zone)
        if len(fields) != 1:
            raise WorkbenchError(f"The raw format takes one physical column, but the table has {len(fields)}.")
        if fields[0].type.kind not in STRINGS:
            raise UnsupportedError(f"The raw format does not read or write {fields[0].type} yet, only text.")

    def decoder(self, wanted: Sequence[int], event_time: str | None) -> Decoder:
        return _LineDecoder(len(wanted))

    def encode(self, columns: Sequence[pa.Array]) -> pa.Array:
        return columns[0].fill_null("")


@dataclass(frozen=True)
class _LineDecoder(Decoder):
    columns: int

    def decode(self, text: str, *, last: bool) -> Decoded:
        text = text if last else text[: text.rfind("\n") + 1]
        lines = pc.split_pattern(pa.array([text.replace("\r\n", "\n").removesuffix("\n")]), "\n").values
        lines = lines if text else lines[:0]
        return Decoded((lines,) * self.columns, len(lines), len(text), lambda row: row)

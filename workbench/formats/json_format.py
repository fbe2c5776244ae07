"""The json format, and how it writes rows."""

import json
from collections.abc import Sequence
from datetime import tzinfo

import pyarrow as pa
import pyarrow.compute as pc

from workbench.errors import WorkbenchError
from workbench.formats.base import Decoder, Format
from workbench.formats.json_options import JsonOptions
from workbench.formats.json_reader import JsonDecoder
from workbench.formats.spelling import spell
from workbench.types.arrays import true_mask
from workbench.types.datatype import FLOATS, INT, NUMBERS, STRINGS, DataType, Field, Kind
from workbench.types.elementwise import patched
from workbench.types.nested import entries, lists_like
from workbench.types.text import joined

_SHORT_ESCAPES = {"\b": "\\b", "\t": "\\t", "\n": "\\n", "\f": "\\f", "\r": "\\r"}


class JsonFormat(Format):
    """An object a line. Keys are matched to columns by name, and letter case counts."""

    name = "json"
    suffix = ".json"
    options_type = JsonOptions
    inert_options = ("map-null-key.mode", "map-null-key.literal")  # no MAP here has a NULL key
    options: JsonOptions

    def __init__(self, options: JsonOptions, fields: Sequence[Field], zone: tzinfo) -> None:
        super().__init__(options, fields, zone)
        for field in fields:
            _check_keys(field.name, field.type)

    def decoder(self, wanted: Sequence[int], event_time: str | None) -> Decoder:
        return JsonDecoder(self.options, [self.fields[index] for index in wanted], self.zone, event_time)

    def encode(self, columns: Sequence[pa.Array]) -> pa.Array:
        return self._objects(columns, self.fields)

    def _objects(self, columns: Sequence[pa.Array], fields: Sequence[Field]) -> pa.Array:
        members = []
        for values, field in zip(columns, fields, strict=True):
            key, text = f",{json.dumps(field.name, ensure_ascii=False)}:", self._json(values, field.type)
            members += [joined(key, text).fill_null("")] if self.options.omit_nulls else [key, _or_null(text)]
        return joined("{", pc.ascii_ltrim(joined(*members), ","), "}")

    def _json(self, values: pa.Array, type: DataType) -> pa.Array:
        """The JSON of each value. NULL stays NULL."""
        match type.kind:
            case Kind.ROW:
                return pc.if_else(values.is_valid(), self._objects(values.flatten(), type.fields), None)
            case Kind.ARRAY:
                items = _or_null(self._json(entries(values)[0], type.fields[0].type))
                return joined("[", pc.binary_join(lists_like(values, items), ","), "]")
            case Kind.MAP | Kind.MULTISET:
                keys, items = entries(values)
                items = self._json(items, type.fields[1].type if type.kind is Kind.MAP else INT)
                pairs = joined(_quoted(keys), ":", _or_null(items))
                return joined("{", pc.binary_join(lists_like(values, pairs), ","), "}")
        separator = " " if self.options.timestamp_standard == "SQL" else "T"
        text = spell(values, type, self.zone, exponents=not self.options.plain_decimals, time_separator=separator)
        if type.kind in STRINGS:
            return _quoted(text)
        if type.kind in FLOATS and not pc.all(finite := pc.is_finite(values)).as_py():
            return pc.if_else(finite, text, joined('"', text, '"'))
        return text if type.kind in NUMBERS or type.kind is Kind.BOOLEAN else joined('"', text, '"')


def _or_null(text: pa.Array) -> pa.Array:
    return text.fill_null("null")


def _quoted(text: pa.Array) -> pa.Array:
    special = true_mask(pc.match_substring_regex(text, r'[\x00-\x1f"\\\x{10000}-\x{10ffff}]'))
    return joined('"', patched(text, special, lambda value: value.translate(_ESCAPES), text), '"')


class _Escapes(dict[int, str]):
    """Flink escapes control characters, and those beyond the basic plane as surrogate pairs."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        if code < 0x20 or code > 0xFFFF:
            character = "\\u" + character.encode("utf-16-be").hex(" ", 2).upper().replace(" ", "\\u")
        self[code] = character
        return character


_ESCAPES = _Escapes(str.maketrans({**_SHORT_ESCAPES, '"': '\\"', "\\": "\\\\"}))


def _check_keys(column: str, type: DataType) -> None:
    if type.kind in (Kind.MAP, Kind.MULTISET) and type.fields[0].type.kind not in STRINGS:
        raise WorkbenchError(f"JSON cannot hold column `{column}`: the keys of {type} are not text.")
    for field in type.fields:
        _check_keys(column, field.type)

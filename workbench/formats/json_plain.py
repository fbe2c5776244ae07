"""Splitting plain JSON: flat objects that all have the keys of the first, in its order and its spacing."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.formats.json_objects import objects_by_line
from workbench.formats.plain_lines import Cells, NotPlainError, PlainLines, Rows, require
from workbench.types.arrays import Mask, true_mask
from workbench.types.datatype import NUMBERS, DataType, Field, Kind

_MOST_KEYS = 24  # each takes passes of its own, so beyond about this many, Arrow is quicker
_FIRST_KEY = re.compile(rb' *\{ *"([^"]*)" *: *')
_LATER_KEY = re.compile(rb' *"([^"]*)" *: *')
_BARE = r"(?:-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?|true|false|null)"


def split_plain_objects(lines: PlainLines, fields: Sequence[Field]) -> Rows:
    """The values of these fields as text, and the number of rows."""
    require(b"\\" not in lines and not any(field.type.fields for field in fields))
    types, members = {field.name: field.type for field in fields}, _members(lines)
    texts, quotes = {}, 0
    for key, values in members.items():
        is_string = values.enclosed_in(b'"')
        length, strings = len(is_string), int(np.count_nonzero(is_string))
        quotes += 2 * (length + strings)
        if strings < length:
            unquoted = values.trimmed(is_string, is_string) if strings else values
            texts[key] = _partly_bare(unquoted.text(), is_string, types.get(key))
        elif key in types:
            texts[key] = values.trimmed(1, 1).text()
    require(lines.count(b'"') == quotes)
    return [texts.get(field.name, pa.nulls(length, pa.string())) for field in fields], length


def _members(lines: PlainLines) -> dict[str, Cells]:
    """Each key's values, with their quotes."""
    first = next((found.value for found in objects_by_line(lines.first, lenient=False)), None)
    if not first or len(first) > _MOST_KEYS or any(isinstance(value, list | dict) for value in first.values()):
        raise NotPlainError
    members = {}
    for place, cells in enumerate(lines.columns(len(first), b",", b'"')):
        key = (_LATER_KEY if place else _FIRST_KEY).match(cells.first)
        if key is None:
            raise NotPlainError
        members[key[1].decode()] = cells.within(key[0], _closing(cells.first) if place == len(first) - 1 else b"")
    return members


def _closing(cell: bytes) -> bytes:
    """The brace at its end, with the spaces around it."""
    value, brace, rest = cell.rpartition(b"}")
    require(brace and not rest.strip(b" "))
    return cell[len(value.rstrip(b" ")) :]


def _partly_bare(text: pa.Array, is_string: Mask, type: DataType | None) -> pa.Array:
    """Even a value that no column takes has to be JSON. One search goes over them all."""
    bare = text.filter(~is_string) if is_string.any() else text
    listed = pc.binary_join(pa.ListArray.from_arrays([0, len(bare)], bare), ",")
    require(pc.match_substring_regex(listed, rf"\A{_BARE}(?:,{_BARE})*\z").true_count)
    if type is None:
        return text
    is_null = true_mask(pc.equal(text, "null")) & ~is_string
    require(type.kind in NUMBERS | {Kind.BOOLEAN} or (is_null | is_string).all())
    return pc.if_else(pa.array(is_null), None, text) if is_null.any() else text

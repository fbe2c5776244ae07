"""Splitting plain JSON: flat objects that all have the keys of the first, in its order and its spacing."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.formats.json_objects import objects_by_line
from workbench.formats.plain_lines import Cells, PlainLines, Rows, require
from workbench.types.arrays import Mask, true_mask
from workbench.types.datatype import NUMBERS, DataType, Field, Kind

_FIRST_KEY = re.compile(rb' *\{ *"([^"]*)" *: *')
_LATER_KEY = re.compile(rb' *"([^"]*)" *: *')
_LAST_BRACE = re.compile(rb" *\} *\Z")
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
            texts[key] = _partly_bare(values.trimmed(is_string, is_string).text(), is_string, types.get(key))
        elif key in types:
            texts[key] = values.trimmed(1, 1).text()
    require(lines.count(b'"') == quotes)
    return [texts.get(field.name, pa.nulls(length, pa.string())) for field in fields], length


def _members(lines: PlainLines) -> dict[str, Cells]:
    """Each key's values, with their quotes."""
    first = next(objects_by_line(lines.first, lenient=False), None)
    require(first and first.value and not any(isinstance(value, list | dict) for value in first.value.values()))
    assert first and first.value
    columns = lines.columns(len(first.value), b",", b'"')
    members = {}
    for cells in columns:
        example = bytes(cells.data[cells.starts[0] : cells.stops[0]])
        key = (_FIRST_KEY if cells is columns[0] else _LATER_KEY).match(example)
        brace = _LAST_BRACE.search(example) if cells is columns[-1] else None
        require(key and (brace or cells is not columns[-1]))
        assert key
        members[key[1].decode()] = cells.within(key[0], brace[0] if brace else b"")
    return members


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

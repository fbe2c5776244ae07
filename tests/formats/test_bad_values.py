from dataclasses import replace

import pytest

from tests.tables import chunks, file_table, read
from workbench.errors import WorkbenchError
from workbench.session import parse_table

LENIENT = {"ignore-parse-errors": "true"}
STORED_TIME = "v INT, ts TIMESTAMP(3), WATERMARK FOR ts AS ts"
EPOCH_TIME = "v INT, ts BIGINT, t AS TO_TIMESTAMP_LTZ(`ts`, 3), WATERMARK FOR t AS t"


def refusal(folder, columns, format, content, options=None):
    (folder / "data").write_text(content)
    spec = replace(
        parse_table(f"CREATE TABLE t ({columns})"), options=file_table("v INT", "data", format, options).options
    )
    with pytest.raises(WorkbenchError) as raised:
        chunks(spec, folder)
    return raised.value


@pytest.mark.parametrize(
    ("columns", "format", "content"),
    [
        (STORED_TIME, "csv", "1,2024-01-01 00:00:01\noops,2024-01-01 00:00:02\n3,garbage\n"),
        (STORED_TIME, "csv", "1,2024-01-01 00:00:01\n2,2024-01-01 00:00:02\n3,\n"),
        (EPOCH_TIME, "csv", "1,1\n2,2\n3,garbage\n"),
        (EPOCH_TIME, "json", '{"ts":1}\n{"ts":2,"v":"oops"}\n{"ts":"garbage"}\n'),
    ],
)
def test_a_bad_event_time_comes_first_and_is_not_to_be_made_null(tmp_path, columns, format, content):
    error = refusal(tmp_path, columns, format, content)
    assert error.message.startswith("data:3: Column `ts`")
    assert "needs an event time" in error.fix
    assert f"'{format}." not in error.fix


def test_a_row_that_ends_before_its_event_time_is_to_be_skipped(tmp_path):
    assert "csv.fail-on-missing-columns" in refusal(tmp_path, EPOCH_TIME, "csv", "1,1\n2\n").fix


@pytest.mark.parametrize(
    ("format", "content"),
    [
        ("csv", "1,1,1\nx,y,1\nNA,2,1\n3,4\n"),
        ("json", '{"a":"x","b":"y"}\n{"a":null,"c":7}\n'),
        ("json", '{"a":"x","b":"y"}\n{"a":"z","b":"1"}\n'),
    ],
)
@pytest.mark.parametrize("block_size", [8, 1000])
def test_fields_that_become_null_are_counted(tmp_path, format, content, block_size):
    (tmp_path / "data").write_text(content)
    options = LENIENT | ({"null-literal": "NA"} if format == "csv" else {})
    spec = file_table("a INT, b INT, c ARRAY<INT>", "data", format, options)
    assert sum(chunk.nulled for chunk in chunks(spec, tmp_path, block_size=block_size)) == 3


def test_one_column_is_singular(tmp_path):
    with pytest.raises(WorkbenchError, match="has 1 column, but this row has 2 fields"):
        read(tmp_path, "a INT", "1,2\n")

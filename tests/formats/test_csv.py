from unittest.mock import patch
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.tables import chunks, file_table, insert, read, select
from workbench.errors import WorkbenchError
from workbench.formats.csv_options import CsvOptions
from workbench.formats.csv_splitting import BlockSplitter, RecordSplitter

PEOPLE = "id INT, user_name STRING, price DECIMAL(6, 2)"
CLEAN = [("1", "Zoë", "1234.50"), ("2", "Bo", "-3.00")]


@pytest.mark.parametrize("block_size", [1, 7, 4096])
@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("1,Zoë,1234.5\n2,Bo,-3\n", {}),
        ("\ufeff1,Zoë,1234.5\r\n2,Bo,-3", {}),
        ("1,Zoë,1234.5\r2,Bo,-3\r", {}),
        ("\n1,Zoë,1234.5\n\n  \n2,Bo,-3\n\n", {}),
        ('\ufeff"ID", User Name ,price\n1,Zoë,1234.5\n2,Bo,-3\n', {}),
        ("1,Zoë,1234.5,\n2,Bo,-3,\n", {}),
        ("nr,who,cost\n1,Zoë,1234.5\n2,Bo,-3\n", {"ignore-first-line": "true"}),
        ('A 5" report\n\nid,user_name,price\n1,Zoë,1234.5\n2,Bo,-3\n', {"skip-lines": "2"}),
        ("1,Zoë,1234.5\n2,Bo,-3\nTotal,,1231.5\n\n", {"ignore-last-line": "true"}),
        ("1,Zoë,1234.5\n,,\n2,Bo,-3\n", {"skip-empty-rows": "true"}),
        ("1;Zoë;1.234,5\n2;Bo;-3\n", {"field-delimiter": ";", "decimal-separator": ",", "thousands-separator": "."}),
        ("1¦Zoë¦1234.5\n2¦Bo¦-3\n", {"field-delimiter": "¦"}),
        ('1, "Zoë" , 1234.5\n2, Bo , -3\n', {"trim-spaces": "true"}),
        ("1,Zoë,1234.5\n2,Bo,-3\n".encode("utf-16"), {}),
        ("1,Zoë,1234.5\n2,Bo,-3\n".encode("utf-16-be"), {"encoding": "UTF-16BE"}),
        ("1,Zoë,1234.5\n2,Bo,-3\n".encode("cp1252"), {"encoding": "Windows-1252"}),
    ],
)
def test_files_as_people_save_them(tmp_path, content, options, block_size):
    assert read(tmp_path, PEOPLE, content, "csv", options, block_size=block_size) == CLEAN


@pytest.mark.parametrize("block_size", [5, 4096])
@pytest.mark.parametrize(
    ("content", "place", "cause", "fix"),
    [
        ('1,"a\nb",1\n\nx,c,2\n', 4, "Column `id` holds 'x'", "csv.ignore-parse-errors"),
        ("1,a,1\n2,b,y\nx,c,3\n1,2\n", 2, "Column `price` holds 'y'", "csv.ignore-parse-errors"),
        ("1,a,\n", 1, "Column `price` is empty", "'csv.null-literal' = ''"),
        ("1,a,NA\n", 1, "holds 'NA'", "'csv.null-literal' = 'NA'"),
        ("nr,who,cost\n1,a,1\n", 1, "holds 'nr'", "csv.ignore-first-line"),
        ("id,price,user_name\n", 1, "The header has 'price' where the table has `user_name`", "by position"),
        ("1;a;1\n", 1, "this row has 1 field", "'csv.field-delimiter' = ';'"),
        ("Report\n1,a,1\n", 1, "this row has 1 field", "csv.skip-lines"),
        ("1,a,1\n2,b,2,9\n", 2, "this row has 4 fields", "csv.ignore-trailing-unmappable"),
        ('1,a,"1,5"\n', 1, "holds '1,5'", "csv.decimal-separator"),
        ("3000000000,a,1\n", 1, "cannot be read as INT", "BIGINT"),
        ("0x10,a,1\n", 1, "holds '0x10'", "csv.ignore-parse-errors"),
        ("1,a,12345\n", 1, "cannot be read as DECIMAL(6, 2)", "room"),
        ('1,a,1\n2,"b,2\n3,c,3\n', 2, "never closes", "csv.disable-quote-character"),
        ('1,"a"b,1\n', 1, "after its closing quote", "csv.disable-quote-character"),
        (b"1,a,1\n2,caf\xe9,2\n", 2, "not UTF-8", "csv.encoding"),
    ],
)
def test_a_bad_row_is_named(tmp_path, content, place, cause, fix, block_size):
    with pytest.raises(WorkbenchError) as raised:
        read(tmp_path, PEOPLE, content, block_size=block_size)
    assert raised.value.message.startswith(f"data.csv:{place}: ")
    assert cause in raised.value.message
    assert fix in raised.value.fix


def test_null_in_a_not_null_column_is_a_bad_row(tmp_path):
    with pytest.raises(WorkbenchError, match=r"data.csv:2: Column `n` is NOT NULL"):
        read(tmp_path, "n INT NOT NULL, s STRING", "1,a\n,b\n", "csv", {"null-literal": ""})


def test_a_point_is_no_decimal_mark_where_the_comma_is(tmp_path):
    with pytest.raises(WorkbenchError, match=r"holds '1\.5'"):
        read(tmp_path, "x DOUBLE", "1.5\n", "csv", {"field-delimiter": ";", "decimal-separator": ","})


def test_yes_is_not_silently_false(tmp_path):
    with pytest.raises(WorkbenchError, match="holds 'yes'"):
        read(tmp_path, "ok BOOLEAN", "true\nyes\n")


def test_a_header_is_data_when_told(tmp_path):
    assert read(tmp_path, "a STRING, b STRING", "a,b\n", "csv", {"ignore-first-line": "false"}) == [("a", "b")]


@pytest.mark.parametrize("block_size", [1, 4096])
@pytest.mark.parametrize("type", ["TIMESTAMP(3)", "TIMESTAMP_LTZ(3)"])
def test_iso_times_are_read_in_the_session_zone(tmp_path, type, block_size):
    spellings = ["2025-03-04 17:00:00.1239", "2025-03-04T17:00:00.123", "2025-03-04T09:00:00.123456789Z"]
    spellings += ["2025-03-04T10:00:00.123+0100", "2025-03-04 05:30:00.123-03:30"]
    rows = read(tmp_path, f"ts {type}", "\n".join(spellings), zone=ZoneInfo("Asia/Shanghai"), block_size=block_size)
    assert rows == [("2025-03-04 17:00:00.123",)] * 5


@pytest.mark.parametrize("text", ["2025-02-30 00:00:00", "2025-03-04", "04/03/2025 09:00:00", "1741078801"])
def test_other_times_are_refused(tmp_path, text):
    with pytest.raises(WorkbenchError, match="cannot be read as TIMESTAMP"):
        read(tmp_path, "ts TIMESTAMP(3)", text)


def test_rows_are_counted_and_located_without_any_column(tmp_path):
    (tmp_path / "a.csv").write_text('id,user_name,price\n1,"two\nlines",1\n1,2,3,4\n\n2,b,2\n')
    spec = file_table(PEOPLE, "a.csv", "csv", {"ignore-parse-errors": "true"})
    (chunk,) = chunks(spec, tmp_path, wanted=[])
    assert (chunk.length, chunk.unparsable, chunk.locate(0), chunk.locate(1)) == (2, 1, "a.csv:2", "a.csv:6")


@settings(max_examples=1500, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from(['"', '"', ",", ",", "\n", "\n", "\r", " ", "#", "a", "é", "\ufeff"]), max_size=12),
    st.builds(CsvOptions, trim=st.booleans(), comments=st.booleans(), skip_empty_rows=st.booleans()),
    st.integers(1, 2),
    st.booleans(),
    st.sampled_from([3, 1000]),
)
def test_arrow_splits_a_block_only_as_the_exact_splitter_does(characters, options, width, keep_blank_lines, share):
    text = "".join(characters)
    with patch("workbench.formats.cores._LEAST_SHARE", share):
        split = BlockSplitter(options, width).split(text, range(width), last=True)
    if split:
        records = list(
            RecordSplitter(options, keep_blank_lines=keep_blank_lines and width == 1).records(text, last=True)
        )
        assert not any(record.fault for record in records)
        rows = zip(*(column.to_pylist() for column in split[0]), strict=True)
        assert list(map(list, rows)) == [record.fields[:width] for record in records]


@pytest.mark.parametrize("padding", range(6))
def test_a_line_end_within_quotes_stays_whole_wherever_cores_would_share_the_block(padding):
    text = f'"a\r\nb",{"c" * padding}\n'
    with patch("workbench.formats.cores._LEAST_SHARE", 1), patch("pyarrow.cpu_count", lambda: 2):
        columns, _, _ = BlockSplitter(CsvOptions(), 2).split(f"x,y\n{text}", [0], last=True)
    assert columns[0].to_pylist() == ["x", "a\r\nb"]


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.tuples(*[st.text('",\n\r a李', max_size=5)] * 2), max_size=8), st.integers(1, 30))
def test_blocks_may_end_anywhere(tmp_path_factory, rows, block_size):
    quoted = "".join(",".join('"' + cell.replace('"', '""') + '"' for cell in row) + "\r\n" for row in rows)
    assert read(tmp_path_factory.mktemp("csv"), "x STRING, y STRING", quoted, block_size=block_size) == rows


def test_what_is_written_with_the_workbench_options_reads_back(tmp_path):
    options = {"ignore-first-line": "true", "decimal-separator": ",", "encoding": "UTF-16", "skip-lines": "1"}
    spec = file_table("`名 字` STRING, x DOUBLE", "out", "csv", options)
    insert(spec, tmp_path, "VALUES ('李雷', 1.5e0)")
    (file,) = (tmp_path / "out").iterdir()
    assert file.read_text("utf-16") == '\n"名 字",x\n李雷,"1,5"\n'
    assert select(spec, tmp_path) == [("李雷", 1.5)]


@pytest.mark.parametrize("block_size", [7, 50, 1000])
@pytest.mark.parametrize(("damage", "rows_after"), [(b"\x00\xd8", 5), (b"\x00", 0)])
def test_damage_in_utf_16_is_told_with_its_line(tmp_path, block_size, damage, rows_after):
    row = "1,北京\r\n"
    content = (row * 20).encode("utf-16") + damage + (row * rows_after).encode("utf-16")[2:]
    with pytest.raises(WorkbenchError, match=r"data\.csv:21: The file is not UTF-16 text"):
        read(tmp_path, "id INT, city STRING", content, block_size=block_size)

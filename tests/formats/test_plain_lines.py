"""The quick way through a file gives what the text readers give: rows, places, counts and errors."""

import gzip
import random
import subprocess
import sys
from unittest.mock import patch

import pytest

from tests.tables import chunks, file_table
from workbench.connectors.file_reader import read_in_shares
from workbench.errors import WorkbenchError
from workbench.limits import ROW_SIZE, in_force

COLUMNS = "n INT, name STRING, price DECIMAL(6, 2), rate DOUBLE, ok BOOLEAN, ts TIMESTAMP(3)"
NAMES = [column.split()[0] for column in COLUMNS.replace("6, 2", "").split(", ")]
TIMES = ["2025-03-04 09:00:01", "2025-03-04T09:00:01.5"]
CSV_CELLS = [["1", "-20"], ["ann", "李 雷", '"a,b"', '"c"', ""], ["1.5", "2.005"], ["0.1", "1e3"], ["true"], TIMES]
ODD_CSV = [
    *("", " ", " 7", "0x1A", "1,2", "NULL", "#", "\\,", "\ufeff", "\r", "\n", "\0", "\udcff", "1e9"),
    *('"', '""', '"7"', '"a""b"', '"a\nb"', 'a"b', '"a"b', ' "a"', '"a,', 'b"'),
]
JSON_VALUES = [
    ["1", "-20", '"3"', "null"],
    ['"ann"', '"李 雷"', '"a,b"', '"null"', '"}"', '""', "null"],
    ["1.5", "2.005", "1e2", '"7"', "null"],
    ["0.1", "-1E-3", "5", "null"],
    ["true", "false", "null"],
    [*(f'"{time}"' for time in TIMES), "null"],
]
ODD_JSON = [
    *(
        "",
        " 1",
        "1 ",
        "1 2",
        "1}2",
        "01",
        "+1",
        "1.",
        ".5",
        "1.5",
        "-",
        "1e999",
        "NaN",
        "True",
        "true",
        "nul",
        "9" * 30,
        "1}",
    ),
    *('"', '"a', '"a"b', '"a""b"', '"a\\"b"', '"\\u00e9"', '"\t"', '"\udcff"', '"x"', '""', '1,"n":2', '"a","n":2'),
    *("[]", "[1,2]", '{"a":1}', '{"a":1,"b":2}', "1}\n{", "'a'"),
]
LENIENT = {"ignore-parse-errors": "true"}
CSV_OPTIONS = [
    *({}, {}, LENIENT, {"null-literal": "NULL"}, {"trim-spaces": "true"}, {"escape-character": "\\"}),
    *({"allow-comments": "true"}, {"disable-quote-character": "true"}, {"ignore-last-line": "true"}),
]


def csv_line(cells, draw):
    return ",".join(cells)


def json_line(values, draw):
    members = [f'"{name}":{value}' for name, value in zip(NAMES, values, strict=True)]
    if draw.random() < 0.02:
        members[:2] = draw.choice([members[1::-1], members[:1], [f'"N":{values[0]}', members[1]]])
    return "{" + ",".join(members) + "}"


def spaced_json_line(values, draw):
    return "{ " + ", ".join(f'"{name}": {value}' for name, value in zip(NAMES, values, strict=True)) + " }"


def outcome(spec, folder, **how):
    try:
        read = chunks(spec, folder, **how)
    except WorkbenchError as error:
        return error.message, error.fix
    rows = [
        (chunk.locate(row), *(repr(column[row].as_py()) for column in chunk.columns))
        for chunk in read
        for row in range(chunk.length)
    ]
    return rows, [(chunk.unparsable, chunk.nulled, chunk.skips) for chunk in read]


def both_ways(spec, folder, **how):
    """Checks that they agree, and gives the outcome and how many rows were read as plain."""
    plain_rows = []

    def counting(*arguments):
        columns, length = read_in_shares(*arguments)
        plain_rows.append(length)
        return columns, length

    with patch("workbench.connectors.file_reader.read_in_shares", counting):
        quick = outcome(spec, folder, **how)
    with patch("workbench.connectors.file_reader._PLAIN_TRIES", 0):
        assert quick == outcome(spec, folder, **how)
    return quick, sum(plain_rows)


def compare_mangled_files(folder, format, line, usual, odd, options, seeds):
    plain_rows = 0
    for seed in seeds:
        draw = random.Random(seed)
        rows = [[draw.choice(choices) for choices in usual] for _ in range(12)]
        place = draw.randrange(len(usual))
        for row in rows[draw.randrange(6, 12) :][: draw.choice([0, 1, 1, 2, 9])]:
            row[place] = draw.choice(odd)
        end = draw.choice(["\n", "\n", "\r\n"])
        text = end.join(line(row, draw) for row in rows) + draw.choice([end, end, "", end * 2])
        name, pack = draw.choice([("data", bytes), ("data.gz", gzip.compress)])
        (folder / name).write_bytes(pack(text.encode(errors="surrogateescape")))
        spec = file_table(COLUMNS, name, format, draw.choice(options))
        wanted = sorted(draw.sample(range(len(usual)), draw.randint(0, len(usual))))
        with patch("workbench.formats.cores._LEAST_SHARE", draw.choice([60, 10_000])):
            plain_rows += both_ways(spec, folder, wanted=wanted, block_size=len(text) // draw.randint(2, 4))[1]
    assert plain_rows > len(seeds)


def test_mangled_csv(tmp_path):
    compare_mangled_files(tmp_path, "csv", csv_line, CSV_CELLS, ODD_CSV, CSV_OPTIONS, range(150))


@pytest.mark.parametrize("line", [json_line, spaced_json_line])
def test_mangled_json(tmp_path, line):
    options = [{}, {}, LENIENT, {"fail-on-missing-field": "true"}]
    compare_mangled_files(tmp_path, "json", line, JSON_VALUES, ODD_JSON, options, range(80))


@pytest.mark.parametrize(
    ("format", "line"),
    [
        ("csv", "7,Zoë\n"),
        ("csv", "7,Zoë\r\n"),
        ("csv", '"7","Zoë"\n'),
        ("json", '{"n":7,"name":"Zoë"}\n'),
        ("json", '{"name": "Zoë", "note": "a, b", "n": 7}\r\n'),
    ],
)
def test_files_as_programs_write_them_are_plain_after_the_first_block(tmp_path, format, line):
    (tmp_path / "data").write_bytes(line.encode() * 100)
    spec = file_table("n INT, name STRING", "data", format)
    (rows, _), plain_rows = both_ways(spec, tmp_path, block_size=9 * len(line.encode()) + 1)
    assert rows == [(f"data:{number}", "7", "'Zoë'") for number in range(1, 101)]
    assert plain_rows == 91


def test_a_plain_line_is_held_to_the_limit_on_rows(tmp_path):
    (tmp_path / "data").write_text("1,a\n" * 100 + f"2,{'b' * 60}\n" + "3,c\n" * 100)
    with in_force({ROW_SIZE.key: 50}):
        (message, _), _ = both_ways(file_table("n INT, name STRING", "data", "csv"), tmp_path, block_size=300)
    assert message.startswith("data:101: This row is longer than")


def test_a_long_file_is_read_on_a_thread_that_outlives_the_main_one(tmp_path):
    (tmp_path / "data").write_text("1,ann\n" * 400_000)
    script = file_table("n INT, name STRING", "data", "csv").ddl() + "; SELECT n FROM t"
    program = f"""
import pathlib, threading
from workbench.session import Session

def count():
    threading.main_thread().join()
    *_, job = Session(pathlib.Path()).run({script!r})
    print(len(job.to_arrow()))

threading.Thread(target=count).start()
"""
    assert subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True) == "400000\n"

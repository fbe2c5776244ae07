import pytest

from tests.tables import insert, select, table
from workbench.errors import WorkbenchError


def test_print_spells_values_as_flink_does(tmp_path, capsys):
    columns = """y BYTES, t TIME(3), l TIMESTAMP_LTZ(3), a ARRAY<STRING>, r ROW<x INT, y STRING>, m DECIMAL(12, 10),
        b BOOLEAN, ts TIMESTAMP(3), fine TIMESTAMP(6), pairs MAP<STRING, INT>, n INT"""
    values = """x'6869', TIME '07:08:09.120', TO_TIMESTAMP_LTZ(1500, 3), ARRAY['a', CAST(NULL AS STRING)], ROW(1, 'a'),
        0.00000012, TRUE, TIMESTAMP '2024-01-01 10:00:00', TIMESTAMP '2024-01-01 10:00:01.1234', MAP['a', 1],
        CAST(NULL AS INT)"""
    insert(table(columns, {"connector": "print", "print-identifier": "id"}), tmp_path, f"SELECT {values}")
    assert capsys.readouterr().out == (
        "id> +I[[104, 105], 07:08:09.120, 1970-01-01T00:00:01.500Z, [a, null], +I[1, a], 1.200E-7, "
        "true, 2024-01-01T10:00, 2024-01-01T10:00:01.123400, {a=1}, null]\n"
    )


def test_print_shows_every_change(tmp_path, capsys):
    spec = table("total INT", {"connector": "print", "standard-error": "true"})
    insert(spec, tmp_path, "SELECT SUM(n) FROM (VALUES (1), (2)) AS v (n)")
    assert capsys.readouterr().err == "+I[1]\n-U[1]\n+U[3]\n"


def test_blackhole_cannot_be_read(tmp_path):
    with pytest.raises(WorkbenchError, match="cannot be read"):
        select(table("n INT", {"connector": "blackhole"}), tmp_path)

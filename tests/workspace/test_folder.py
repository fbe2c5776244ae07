from io import BytesIO

import pytest

from workbench.errors import WorkbenchError
from workbench.workspace import Workspace

ORDERS = (
    "CREATE TABLE `订单` (id INT) WITH ('connector' = 'filesystem', 'path' = '../uploads/o.csv', 'format' = 'csv');"
)


def test_demos_are_copied_once(workspace):
    assert "shop_clicks" in workspace.notebooks.names()
    workspace.notebooks.delete("shop_clicks")
    assert "shop_clicks" not in Workspace.open(workspace.root).notebooks.names()


def test_a_demo_does_not_replace_a_file_that_was_there(tmp_path):
    (tmp_path / "notebooks").mkdir()
    (tmp_path / "notebooks/shop_clicks.sql").write_text("SELECT 1;")
    assert Workspace.open(tmp_path).notebooks.read("shop_clicks") == "SELECT 1;"


def test_a_script_finds_the_workspace_around_it(workspace):
    assert Workspace.containing(workspace.root / "notebooks/sensors.sql") == workspace
    assert Workspace.containing(workspace.root.parent) is None


@pytest.mark.parametrize(
    ("marker", "message"), [("format = 2", "has format 2"), ("format =", "does not name a format")]
)
def test_an_unknown_format_is_refused(workspace, marker, message):
    (workspace.root / "workbench.toml").write_text(marker)
    with pytest.raises(WorkbenchError, match=message):
        Workspace.open(workspace.root)


def test_a_broken_table_file_leaves_the_others_working(workspace):
    workspace.save_upload("o.csv", BytesIO(b"7\n"))
    workspace.write_table("订单", ORDERS)
    workspace.write_table("typo", "CREATE TABEL typo (")
    (workspace.tables_folder / "gbk.sql").write_bytes(ORDERS.encode("gbk"))
    session = workspace.session(workspace.notebooks.path)
    assert session.query("SELECT id FROM `订单`").to_arrow().to_pylist() == [{"id": 7}]


def test_a_file_with_a_bom_and_crlf_reads_as_a_clean_one(workspace):
    (workspace.tables_folder / "t.sql").write_bytes("\ufeff-- 注释\r\nCREATE\r\n".encode())
    assert workspace.read_table("t") == "-- 注释\nCREATE\n"


def test_another_encoding_is_named_as_the_cause(workspace):
    (workspace.tables_folder / "t.sql").write_bytes(ORDERS.encode("utf-16"))
    with pytest.raises(WorkbenchError, match="not UTF-8"):
        workspace.read_table("t")


@pytest.mark.parametrize("name", ["", " ", "../out", "a\\b", "C:x", ".hidden", "nul", "COM1.x", "a\0", "长" * 70])
def test_a_name_that_cannot_be_a_file_is_refused(workspace, name):
    before = set(workspace.root.parent.rglob("*"))
    with pytest.raises(WorkbenchError, match="name cannot"):
        workspace.write_table(name, ORDERS)
    assert set(workspace.root.parent.rglob("*")) == before


@pytest.mark.parametrize(("first", "second"), [("orders", "ORDERS"), ("caf\u00e9", "cafe\u0301")])
def test_names_that_some_file_systems_confuse_are_refused(workspace, first, second):
    workspace.write_table(first, "first")
    with pytest.raises(WorkbenchError, match="already a table"):
        workspace.write_table(second, "second")
    assert workspace.read_table(first) == "first"


def test_a_rename_may_change_case_but_not_replace_a_notebook(workspace):
    workspace.notebooks.rename("sensors", "Sensors")
    with pytest.raises(WorkbenchError, match="already a notebook"):
        workspace.notebooks.rename("Sensors", "shop_clicks")
    assert {"Sensors", "shop_clicks"} <= set(workspace.notebooks.names())


def test_a_failed_save_keeps_the_old_text(workspace, monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    workspace.write_table("t", "old")
    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(WorkbenchError, match="No space left"):
        workspace.write_table("t", "new")
    assert [file.read_text() for file in workspace.tables_folder.iterdir()] == ["old"]


@pytest.mark.parametrize(
    ("given", "kept"),
    [
        ("../../x.csv", "x.csv"),
        ("C:\\数据\\订单.csv", "订单.csv"),
        ("..", "upload"),
        ("_a?.csv.gz", "a_.csv.gz"),
        ("con.csv", "con_.csv"),
    ],
)
def test_an_upload_stays_in_the_workspace(workspace, given, kept):
    assert workspace.save_upload(given, BytesIO(b"1")) == workspace.uploads_folder / kept


def test_an_upload_never_replaces_other_content(workspace):
    uploads = [("a.csv", b"1"), ("A.CSV", b"2"), ("a.csv", b"1"), ("a.csv", b"2")]
    names = [workspace.save_upload(name, BytesIO(content)).name for name, content in uploads]
    assert names == ["a.csv", "A-2.CSV", "a.csv", "A-2.CSV"]
    assert sorted(file.read_bytes() for file in workspace.uploads_folder.iterdir()) == [b"1", b"2"]

import pytest
from playwright.sync_api import expect

from tests.browser.tables_steps import (
    build_table,
    button,
    choose,
    choose_event_time,
    ddl,
    save,
    set_delay,
    settle,
    type_in,
    upload,
)

PINGS = '"S.Device";"S.Seen.Time";"S.Sent.Time";"量"\n' + "".join(
    f'"![x](http://127.0.0.1/x)";{1741942800000 + millis};{1741942900000 + row};{row or "NA"}\n'
    for row, millis in enumerate([0, 4000, 500, 9000, 12000])
)
HAND_WRITTEN = """-- kept as it is
create table hand (n int comment 'a number', ts timestamp(3),
  watermark for ts as ts - interval '120' second(3)) with ('connector'='datagen', 'scan.parallelism'='2')"""


@pytest.fixture
def form(page, server):
    page.goto(server.url("tables"))
    expect(page.get_by_role("textbox", name="Table name")).to_be_visible()
    settle(page)
    if button(page, "Start over").count():
        button(page, "Start over").click()
        expect(ddl(page)).to_have_count(0)
    return page


def write(folder, name, text):
    (folder / name).write_text(text, encoding="utf-8")
    return folder / name


def stored(server, name):
    return (server.root / "tables" / f"{name}.sql").read_text("utf-8")


def preview(page):
    return page.locator(".st-key-live-grid-tables-preview")


def open_table(page, name):
    page.locator(".st-key-tables-list").get_by_role("button", name=name).click()
    expect(page.get_by_role("textbox", name="Table name")).to_have_value(name)
    settle(page)


def edit_cell(page, row, column, text):
    """The grid is a canvas, so it is driven by keyboard from its first cell."""
    page.get_by_test_id("stDataFrame").click(position={"x": 80, "y": 50})
    for key in ["ArrowDown"] * row + ["ArrowRight"] * column + ["Enter"]:
        page.keyboard.press(key, delay=80)
    editor = page.locator("#portal textarea")
    editor.fill(text)
    editor.press("Enter", delay=80)


def test_from_an_upload_to_a_notebook(form, server, tmp_path):
    upload(form, write(tmp_path, "pings.csv", PINGS))
    expect(preview(form)).to_contain_text("![x](http://127.0.0.1/x)")
    choose_event_time(form, "S.Sent.Time")
    expect(form.get_by_text("All 5 rows are in order")).to_be_visible()
    choose_event_time(form, "S.Seen.Time")
    expect(form.get_by_text("1 of 5 rows is out of order, by up to 3.5 s")).to_be_visible()
    expect(ddl(form)).to_contain_text("INTERVAL '5' SECOND")
    set_delay(form, "100")
    expect(form.get_by_role("alert")).to_contain_text("needs a whole number and a unit")
    set_delay(form, "100 ms")
    expect(form.get_by_text("a window may drop rows as late")).to_be_visible()
    type_in(form, "Table name", "心跳")
    save(form)
    assert "event_time AS TO_TIMESTAMP_LTZ(`S.Seen.Time`, 3)" in stored(server, "心跳")
    assert "event_time - INTERVAL '0.1' SECOND" in stored(server, "心跳")
    button(form, "Query it in a notebook").click()
    expect(form.locator(".cm-content").first).to_contain_text("TUMBLE")


def test_a_file_without_a_header_by_its_path(form, server, tmp_path):
    file = write(tmp_path, "bare.csv", "1,2.5,1741942801\n2,4.5,1741942802\n")
    type_in(form, "Or the path of a file or a folder", '"' + str(file).replace("/", "\\") + '"')
    type_in(form, "The file has no header. Paste its column names", "id, price, ts")
    expect(ddl(form)).to_contain_text("TO_TIMESTAMP_LTZ(ts, 0)")
    edit_cell(form, 2, 0, "seen")
    expect(ddl(form)).to_contain_text("TO_TIMESTAMP_LTZ(seen, 0)")
    expect(form.get_by_text("the event time is the column `event_time`, computed from `seen`")).to_be_visible()
    edit_cell(form, 0, 1, "INTT")
    expect(form.locator(".st-key-tables-ddl-outdated")).to_contain_text("id BIGINT")
    expect(preview(form)).to_contain_text("4.5")
    edit_cell(form, 0, 1, "INT")
    expect(ddl(form)).to_contain_text("id INT")
    button(form, "Add a column").click()
    form.get_by_role("textbox", name="Column name", exact=True).fill("twice")
    type_in(form, "Or computed as", "price * 2")
    expect(preview(form)).to_contain_text("9.0")
    form.keyboard.press("Escape")
    edit_cell(form, 1, 0, "cost")
    expect(ddl(form)).to_contain_text("twice AS cost * 2")
    form.get_by_test_id("stMultiSelect").get_by_role("combobox").click()
    form.get_by_role("option", name="id", exact=True).click()
    expect(ddl(form)).to_contain_text("PRIMARY KEY (id) NOT ENFORCED")
    form.keyboard.press("Escape")

    before = ddl(form).text_content()
    form.reload()
    expect(ddl(form)).to_have_text(before)
    save(form)
    assert stored(server, "bare").strip() == before.strip()


def test_a_stored_table_is_unchanged_until_it_is_edited(page, server):
    write(server.root / "tables", "hand.sql", HAND_WRITTEN)
    page.goto(server.url("tables", table="hand"))
    expect(ddl(page)).to_have_text(HAND_WRITTEN)
    expect(preview(page).locator("tbody tr")).to_have_count(10)
    expect(button(page, "Save table")).to_have_count(0)
    type_in(page, "rows-per-second", "5")
    button(page, "New table").click()
    open_table(page, "hand")
    expect(page.get_by_role("textbox", name="rows-per-second", exact=True)).to_have_value("5")
    assert stored(server, "hand") == HAND_WRITTEN
    save(page)
    assert all(part in stored(server, "hand") for part in ("'a number'", "'scan.parallelism'", "'rows-per-second'"))
    button(page, "Delete").click()
    button(page, "Delete the table").click()
    expect(page.get_by_role("textbox", name="Table name")).to_have_value("")
    assert not (server.root / "tables" / "hand.sql").exists()


def test_another_table_is_replaced_only_when_asked(form, server, tmp_path):
    build_table(form, write(tmp_path, "first.csv", PINGS), "taken", "S.Seen.Time", "0")
    button(form, "New table").click()
    expect(ddl(form)).to_have_count(0)
    upload(form, write(tmp_path, "second.csv", "a;b\n1;2\n"))
    type_in(form, "Table name", "taken")
    choose(form, "ignore-first-line", "false")
    expect(ddl(form)).to_contain_text("column_1 STRING")
    button(form, "Save table").click()
    expect(form.get_by_role("alert")).to_contain_text("There is already a table called `taken`")
    assert "first.csv" in stored(server, "taken")
    button(form, "Replace it").click()
    expect(form.get_by_text("Saved in the workspace")).to_be_visible()
    assert "second.csv" in stored(server, "taken")


def test_a_sink_is_built_without_an_error_and_its_draft_survives_a_restart(form, server):
    type_in(form, "Or the path of a file or a folder", "out")
    expect(form.get_by_text(f"Nothing is at {server.root / 'tables' / 'out'} yet")).to_be_visible()
    expect(form.get_by_role("alert")).to_have_count(0)
    button(form, "Add a column").click()
    type_in(form, "Column name", "k")
    expect(ddl(form)).to_contain_text("'format' = 'csv'")
    expect(form.get_by_role("alert")).to_have_count(0)
    before = ddl(form).text_content()

    form.goto("about:blank")
    server.stop()
    server.start()
    form.goto(server.url("tables"))
    expect(ddl(form)).to_have_text(before)
    save(form)
    assert stored(server, "out").strip() == before.strip()

"""Steps on the Tables page."""

from playwright.sync_api import expect


def settle(page):
    """Wait until the page has drawn the effect of the last step."""
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
    expect(page.locator('[data-stale="true"]')).to_have_count(0)


def ddl(page):
    return page.locator(".st-key-tables-ddl code")


def button(page, name):
    return page.get_by_role("button", name=name, exact=True).filter(visible=True)


def type_in(page, label, text):
    field = page.get_by_role("textbox", name=label, exact=True)
    field.fill(text)
    field.press("Enter")
    settle(page)


def choose(page, label, option):
    box = page.get_by_test_id("stSelectbox").filter(has=page.get_by_text(label, exact=True)).get_by_role("combobox")
    box.click()
    box.fill(option)
    page.get_by_role("option", name=option).first.click()
    settle(page)


def upload(page, file):
    page.get_by_test_id("stFileUploaderDropzoneInput").set_input_files(file)
    expect(ddl(page)).to_contain_text(f"../uploads/{file.stem}")
    settle(page)


def choose_event_time(page, column):
    choose(page, "Event-time column", column)
    expect(ddl(page)).to_contain_text("WATERMARK FOR")


def set_delay(page, delay):
    type_in(page, "Watermark delay", delay)


def save(page):
    button(page, "Save table").click()
    expect(page.get_by_text("Saved in the workspace")).to_be_visible()
    settle(page)


def build_table(page, file, name, time_column=None, delay=None):
    """From an empty form to a saved table. What is left out stays as the form proposes it."""
    upload(page, file)
    type_in(page, "Table name", name)
    expect(ddl(page)).to_contain_text(name)
    if time_column is not None:
        choose_event_time(page, time_column)
    if delay is not None:
        set_delay(page, delay)
    save(page)

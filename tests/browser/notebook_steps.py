"""What a user does on the Notebook page."""

from playwright.sync_api import expect

from workbench.types.durations import duration_in_words


def cells(page):
    return page.locator('[class*="st-key-cell-"]')


def toolbar(page):
    return page.locator(".st-key-toolbar")


def editor(cell):
    return cell.locator(".cm-content")


def press(scope, label):
    """A button's accessible name may start with that of its icon."""
    scope.get_by_role("button").filter(has=getattr(scope, "page", scope).get_by_text(label, exact=True)).click()


def use_tool(cell, label):
    cell.hover()
    press(cell, label)


def retype(cell, text):
    editor(cell).click()
    cell.page.keyboard.press("ControlOrMeta+a")
    cell.page.keyboard.insert_text(text)


def choose(scope, label, option):
    box = scope.get_by_role("combobox", name=label)
    box.click()
    box.fill(option)
    scope.page.get_by_role("option", name=option, exact=True).click()


def add_window_query(page, kind, *, table, size, slide=None):
    """Fill in the window form, with lengths in seconds. Returns the new cell, which is running."""
    before = cells(page).count()
    form = page.locator(".st-key-notebook-side")
    form.get_by_role("tab", name="Window query").click()
    choose(form, "Table", table)
    form.get_by_text(kind, exact=True).click()
    for label, seconds in {"Size": size, "Slide": slide}.items():
        if seconds:
            form.get_by_role("spinbutton", name=label).fill(str(seconds))
    press(form, "Add and run")
    rhythm = f"a new one every {duration_in_words(slide * 1000)}" if slide else "back to back"
    expect(form).to_contain_text(f"Windows of {duration_in_words(size * 1000)}, {rhythm}")
    expect(cells(page)).to_have_count(before + 1)
    return cells(page).nth(before)

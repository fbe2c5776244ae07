"""A field for each option, made from its declaration."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import streamlit as st

from workbench.connectors import CONNECTORS
from workbench.connectors.generators import ColumnOptions, applicable_keys
from workbench.errors import WorkbenchError
from workbench.formats import FORMATS
from workbench.options import Option, declared
from workbench.plan.table_spec import PhysicalColumn
from workbench.ui.tables.draft import Draft
from workbench.ui.tables.widgets import bound
from workbench.ui.text import literal

_FIRST_FORMAT_OPTIONS = 3
_EMPTY_TEXT = "''"


def show_options(draft: Draft, folder: Path) -> None:
    """Every option of the connector and its format but 'path', and any other that the table has."""
    connector = CONNECTORS.get(draft.connector)
    own = [(each.key, each) for each in declared(connector.options) if each.key != "path"] if connector else []
    first, more = own, []
    if draft.connector == "filesystem":
        format = FORMATS.get(draft.options.get("format", ""))
        of_format = [(f"{format.name}.{each.key}", each) for each in declared(format.options_type)] if format else []
        first = own[:1] + of_format[:_FIRST_FORMAT_OPTIONS]
        more = own[1:] + of_format[_FIRST_FORMAT_OPTIONS:]
    _show_grid(first, draft, folder, 4 if len(first) > 2 else 2)

    shown = {"connector", *(key for key, _ in first + more), *["path"] * (draft.connector == "filesystem")}
    shown |= {key for _, keyed in _generated_columns(draft) for key, _ in keyed}
    others = [key for key in draft.options if key not in shown]
    if more or others:
        with st.expander("More options", expanded=connector is None):
            _show_grid([each for each in more if each[1].value_type is not bool], draft, folder, 2)
            _show_grid([each for each in more if each[1].value_type is bool], draft, folder, 2)
            for key in others:
                _show_other(key, draft, folder)


def show_generated_values(draft: Draft, folder: Path) -> None:
    for name, keyed in _generated_columns(draft):
        with st.expander(f"Values of {literal(name)}"):
            _show_grid(keyed, draft, folder, 4)


def _generated_columns(draft: Draft) -> list[tuple[str, list[tuple[str, Option]]]]:
    columns = {}
    for row in draft.rows if draft.connector == "datagen" else ():
        with suppress(WorkbenchError):
            if isinstance(column := row.column(), PhysicalColumn):
                prefix = f"fields.{column.name}."
                keys = applicable_keys(column.type, draft.options.get(prefix + "kind", "random"))
                columns[row.name] = [(prefix + each.key, each) for each in declared(ColumnOptions) if each.key in keys]
    return list(columns.items())


def _show_grid(options: Sequence[tuple[str, Option]], draft: Draft, folder: Path, across: int) -> None:
    for start in range(0, len(options), across):
        for (key, option), cell in zip(options[start : start + across], st.columns(across), strict=False):
            with cell:
                _show_field(key, option, draft, folder)


def _show_field(key: str, option: Option, draft: Draft, folder: Path) -> None:
    label, value = option.key, draft.options.get(key)
    hint = re.sub(r"[\\#]", r"\\\g<0>", option.help) + ("" if option.portable else " Only the workbench has it.")
    choices = list(FORMATS) if key == "format" else list(option.choices)

    def change(text: str | None) -> None:
        draft.set_option(key, text, folder)

    if option.value_type is bool and option.default is not None:
        checked = option.default if value is None else value.lower() == "true"
        binding = bound(key, checked, lambda on: change(None if on == option.default else str(on).lower()))
        st.checkbox(label, help=hint, **binding)
    elif choices or option.value_type is bool:
        choices = choices or ["true", "false"]
        choices += [value] if value is not None and value not in choices else []
        unset = "" if option.required else "auto" if option.default is None else str(option.default)
        index = 0 if option.required and value is not None else None  # None lets it be cleared
        st.selectbox(label, choices, index=index, placeholder=unset, help=hint, **bound(key, value, change))
    else:
        if option.value_type is str and option.default is None and option.parse is None:
            hint += f" Type {_EMPTY_TEXT} for an empty text."
        shown = _EMPTY_TEXT if value == "" else value or ""
        binding = bound(key, shown, lambda text: change("" if text == _EMPTY_TEXT else text or None))
        default = "" if option.required or option.default is None else str(option.default)
        st.text_input(label, placeholder=default, help=hint, autocomplete="off", **binding)


def _show_other(key: str, draft: Draft, folder: Path) -> None:
    binding = bound(key, draft.options[key], lambda text: draft.set_option(key, text or None, folder))
    st.text_input(literal(key), help="Empty it to remove the option.", autocomplete="off", **binding)

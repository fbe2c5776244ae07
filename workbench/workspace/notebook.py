"""The notebook file: a SQL script whose cells start at `-- %%` lines.

    SET 'table.local-time-zone' = 'Asia/Shanghai';

    -- %% md
    -- Text, as **Markdown**.

    -- %%
    SELECT 1;

SQL is stored exactly as typed, so it means the same on the command line. A cell may itself hold lines that look
like markers. Its own marker then counts them, as in `-- %% +2`.
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from enum import Enum
from itertools import takewhile

from workbench.types.names import quote_text

_ZONE_KEY = "table.local-time-zone"
_MODE_KEY = "execution.runtime-mode"
_SETTING = re.compile(
    rf"\s*(?i:SET) +'(?P<key>{re.escape(_ZONE_KEY)}|{re.escape(_MODE_KEY)})' *= *'(?P<value>[^'\n]+)' *; *(\n+|\Z)"
)
_MARKER = re.compile(r"-- %%(?P<markdown> md)?(?: \+(?P<inner>[0-9]{1,9}))?(?:\s+(?P<title>.*))?")


class CellKind(Enum):
    SQL = "sql"
    MARKDOWN = "markdown"


@dataclass(frozen=True)
class Cell:
    """Lines of `text` end in a bare line feed."""

    kind: CellKind
    text: str


@dataclass(frozen=True)
class Header:
    """The settings at the top of a notebook. None leaves one at its default."""

    zone: str | None = None
    mode: str | None = None

    def sql(self) -> str:
        settings = {_ZONE_KEY: self.zone, _MODE_KEY: self.mode}
        return "".join(f"SET '{key}' = {quote_text(value)};\n" for key, value in settings.items() if value)


@dataclass(frozen=True)
class Notebook:
    header: Header
    cells: tuple[Cell, ...]

    @staticmethod
    def parse(script: str) -> Notebook:
        """Any script is a notebook: one without markers has a single cell."""
        settings = {}
        while setting := _SETTING.match(script):
            settings[setting["key"]] = setting["value"]
            script = script[setting.end() :]
        header = Header(settings.get(_ZONE_KEY), settings.get(_MODE_KEY))
        return Notebook(header, tuple(_parse_cells(script.removesuffix("\n").split("\n"))))

    def script(self) -> str:
        return "\n".join(part for part in (self.header.sql(), *map(_format_cell, self.cells)) if part)


def _format_cell(cell: Cell) -> str:
    marker, lines = "-- %%", cell.text.split("\n")
    if cell.kind is CellKind.MARKDOWN:
        marker, lines = "-- %% md", [f"-- {line}" if line else "--" for line in lines]
    if inner := sum(1 for line in lines if _MARKER.fullmatch(line)):
        marker += f" +{inner}"
    return "\n".join([marker, *lines, ""])


def _parse_cells(lines: list[str]) -> list[Cell]:
    opening: list[str] = []
    sections: list[tuple[bool, list[str]]] = []
    body, inner = opening, 0
    for line in lines:
        marker = _MARKER.fullmatch(line)
        if marker and not inner:
            if body and not body[-1]:
                body.pop()  # the blank line between cells
            body, inner = [f"-- {marker['title']}"] if marker["title"] else [], int(marker["inner"] or 0)
            sections.append((bool(marker["markdown"]), body))
        else:
            inner -= bool(marker)
            body.append(line)
    cells = _unmarked_sql(opening)
    for is_markdown, body in sections:
        cells += _markdown_cells(body) if is_markdown else [Cell(CellKind.SQL, "\n".join(body))]
    return cells


def _markdown_cells(lines: list[str]) -> list[Cell]:
    """SQL after the comments would run from the command line, so it becomes a cell of its own."""
    comments = list(takewhile(lambda line: line.startswith("--") or not line.strip(), lines))
    text = "\n".join(line.removeprefix("--").removeprefix(" ") for line in "\n".join(comments).strip("\n").split("\n"))
    return [Cell(CellKind.MARKDOWN, text), *_unmarked_sql(lines[len(comments) :])]


def _unmarked_sql(lines: list[str]) -> list[Cell]:
    text = "\n".join(lines).strip("\n")
    return [Cell(CellKind.SQL, text)] if text.strip() else []

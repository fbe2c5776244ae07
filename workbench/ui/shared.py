"""What belongs to the server, and so outlives a page reload and is the same in every tab and thread."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from workbench.workspace import Workspace

_served: list[Workspace] = []


@contextmanager
def serving(workspace: Workspace) -> Iterator[None]:
    _served.append(workspace)
    try:
        yield
    finally:
        _served.pop()


def workspace() -> Workspace:
    return _served[-1]


@cache
def engine():
    from workbench.runtime.engine import Engine

    return Engine()


def origin_of(handle) -> str:
    return ""

"""Refuses, by name, what `pyflink.table.window` offers."""

from workbench.table.missing import not_yet

__getattr__ = not_yet(__name__)

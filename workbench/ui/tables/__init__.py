"""The Tables page: a form that builds a CREATE TABLE statement."""

from workbench.ui.tables.page import show_tables

__all__ = ["show_tables"]

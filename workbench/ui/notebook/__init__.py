"""The Notebook page."""

from workbench.ui.notebook.page import open_window_query, show_notebook

__all__ = ["open_window_query", "show_notebook"]

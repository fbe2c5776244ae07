from workbench.ui.tables import show_tables

show_tables()
